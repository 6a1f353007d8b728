"""Saves and restores a database that an app may have open."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import quote

from fence.errors import FenceError
from fence.stakes import database_files
from fence.system import subtrees
from fence.system.portable import native, os

_SECONDS_TO_WAIT_FOR_AN_APP = 3
_SECONDS_PER_ATTEMPT = 0.1
_SECONDS_BETWEEN_ATTEMPTS = 0.02
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_MOST_ROWS_COMPARED = 100_000


class Locked(FenceError):
    pass


def _opened(path: str, mode: str) -> closing[sqlite3.Connection]:
    uri = f"file:{quote(os.fsencode(native(path)))}?mode={mode}"
    return closing(sqlite3.connect(uri, uri=True, timeout=_SECONDS_PER_ATTEMPT))


def _back_up(source: sqlite3.Connection, destination: sqlite3.Connection, deadline: float) -> None:
    def give_up_in_time(status: int, _remaining: int, _total: int) -> None:
        if status in _BUSY and time.monotonic() > deadline:
            raise Locked("a program keeps the database locked; stop it and try again")

    source.backup(destination, progress=give_up_in_time, sleep=_SECONDS_BETWEEN_ATTEMPTS)


@contextmanager
def steady_copy(path: str, scratch: str, deadline: float) -> Iterator[str]:
    """One file with all that is committed, taken through SQLite's own locks."""
    with subtrees.scratch(scratch) as folder:
        copy = os.path.join(folder, "copy")
        with _opened(path, "ro") as source, _opened(copy, "rwc") as destination:
            _back_up(source, destination, deadline)
        yield copy


def restore_in_place(saved: str, path: str) -> bool:
    """Writes through SQLite, so that an app which has the database open sees the rows come back.

    False if SQLite cannot do that, as when the file there now is damaged.
    """
    if os.path.islink(path) or not (database_files.is_sqlite(saved) and database_files.is_sqlite(path)):
        return False
    try:
        with _opened(saved, "rw") as source, _opened(path, "rw") as destination:
            _back_up(source, destination, time.monotonic() + _SECONDS_TO_WAIT_FOR_AN_APP)
    except sqlite3.Error:
        return False
    return True


class Table(NamedTuple):
    columns: list[str]
    rows: list[tuple[object, ...]]

    def rows_of(self, columns: Sequence[str]) -> set[tuple[object, ...]]:
        """The distinct rows, with only these columns."""
        positions = [self.columns.index(column) for column in columns]
        return {tuple(row[position] for position in positions) for row in self.rows}


def tables(path: str) -> dict[str, Table] | None:
    """Each table with its first rows. It may change the files, so `path` must be a copy. None if it cannot be read."""
    try:
        with _opened(path, "rw") as database:
            database.text_factory = bytes
            listed = database.execute(
                "select name from sqlite_master where type = 'table' and name not like 'sqlite_%'"
            )
            names = [os.fsdecode(name) for (name,) in listed]
            return {name: _table(database, name) for name in names}
    except sqlite3.Error:
        return None


def _table(database: sqlite3.Connection, name: str) -> Table:
    quoted = name.replace('"', '""')
    cursor = database.execute(f'select * from "{quoted}" limit {_MOST_ROWS_COMPARED}')
    return Table([column[0] for column in cursor.description], cursor.fetchall())
