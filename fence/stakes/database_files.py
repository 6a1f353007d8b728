"""A database in a file is one thing with the files beside it, which may hold its newest rows."""

from fence.stakes import names
from fence.stakes.paths import name_of
from fence.system.portable import open, os

JOURNALS = ("-wal", "-journal", ".wal")
"""SQLite's two, and DuckDB's."""
INDEX = "-shm"
"""SQLite builds it again from the `-wal` file."""
_SQLITE_HEADER = b"SQLite format 3\0"


def is_sqlite(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError:
        return False


def journals_of(path: str) -> list[str]:
    return [path + ending for ending in JOURNALS if os.path.isfile(path + ending)]


def has_rows_in_a_journal(path: str) -> bool:
    return any(os.path.getsize(journal) for journal in journals_of(path))


def without_ending(path: str) -> str:
    """The database that a file of this name would belong to."""
    for ending in (*JOURNALS, INDEX):
        if path.endswith(ending):
            return path.removesuffix(ending)
    return path


def database_of(path: str) -> str | None:
    """The main file of the database that this file is, or is a part of."""
    main = without_ending(path)
    if names.is_database(name_of(main)):
        is_a_database = os.path.isfile(main) and not os.path.islink(main)
    else:
        has_several_files = main != path or bool(journals_of(main))
        is_a_database = has_several_files and is_sqlite(main)
    return main if is_a_database else None
