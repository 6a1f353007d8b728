"""Saves files, links, folders and databases into a snapshot."""

import stat
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from fence.stakes import database_files
from fence.stakes.disk import listing
from fence.stakes.git import blob_id
from fence.system import storage
from fence.system.portable import open, os
from fence.undo.draft import Draft, TooLarge
from fence.undo.store import Item


class Committed(NamedTuple):
    """Where git keeps the last committed version of a file."""

    blob: str
    git_dir: str


class FileSaver:
    """Paths are added first and copied last, so that no file is copied until it is known that all of them fit."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._snapshot = draft.snapshot
        self._seen: set[str] = set()
        self._files_to_copy: dict[str, os.stat_result] = {}
        self._databases_to_copy: set[str] = set()

    def add_whole(self, paths: Iterable[str]) -> list[str]:
        """Adds these paths with everything in them, and returns all that it found."""
        found = []
        pending = list(paths)
        while pending:
            path = pending.pop()
            if not os.path.lexists(path):
                continue
            status = os.lstat(path)
            self._add(path, status, None)
            found.append(path)
            if stat.S_ISDIR(status.st_mode):
                pending += [os.path.join(path, name) for name in listing(path)]
        return found

    def add_each(self, selected: Iterable[tuple[str, Committed | None]]) -> list[str]:
        """Adds only these very paths, and returns those that it found."""
        found = []
        for path, committed in selected:
            if os.path.lexists(path):
                self._add(path, os.lstat(path), committed)
                found.append(path)
        return found

    def _add(self, path: str, status: os.stat_result, committed: Committed | None) -> None:
        if path in self._seen:
            return
        self._seen.add(path)
        self._draft.check_time()
        self._draft.count_file()
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISDIR(status.st_mode):
            self._snapshot.items.append(Item(path, "folder", mode))
        elif stat.S_ISLNK(status.st_mode):
            self._snapshot.items.append(Item(path, "link", mode, content=os.readlink(path)))
        elif stat.S_ISREG(status.st_mode):
            self._add_file(path, status, committed)

    def _add_file(self, path: str, status: os.stat_result, committed: Committed | None) -> None:
        database = database_files.database_of(path)
        is_all_in_one_file = database is None or not database_files.journals_of(database)
        if committed and is_all_in_one_file and blob_id(path, len(committed.blob)) == committed.blob:
            mode = stat.S_IMODE(status.st_mode)
            item = Item(path, "file", mode, status.st_size, blob=committed.blob, git_dir=committed.git_dir)
            self._snapshot.items.append(item)
        elif database is None:
            self._draft.count_bytes(status.st_size)
            self._files_to_copy[path] = status
        elif database not in self._databases_to_copy:
            self._databases_to_copy.add(database)
            parts = [database, *database_files.journals_of(database)]
            with suppress(FileNotFoundError):
                self._draft.count_bytes(sum(os.path.getsize(part) for part in parts))

    def copy(self) -> None:
        for database in self._databases_to_copy:
            self._snapshot.items += self._copy_database(database)
        self._snapshot.items += [self._copy_file(path, status) for path, status in self._files_to_copy.items()]

    def _copy_file(self, path: str, status: os.stat_result, source: str | None = None) -> Item:
        """With a `source`, the content is read from there instead."""
        self._draft.check_time()
        with open(source or path, "rb") as file:
            digest = self._draft.store.put(file)
            return Item(path, "file", stat.S_IMODE(status.st_mode), size=file.tell(), content=digest)

    def _copy_database(self, main: str) -> list[Item]:
        status = os.lstat(main)
        if items := self._copy_if_at_rest(main):
            return items
        machine = self._draft.machine
        if not database_files.is_sqlite(main):
            raise TooLarge(f"a program keeps writing to {machine.shorten(main)}")
        from fence.undo import databases

        scratch = storage.private_folder(self._draft.store.scratch)
        with databases.steady_copy(main, scratch, machine.deadline) as copy:
            return [self._copy_file(main, status, source=copy)]

    def _copy_if_at_rest(self, main: str) -> list[Item] | None:
        """None if the database changed meanwhile. Otherwise the copy is what a crash would leave, and so is sound."""
        from fence.undo.contents import sha256_of

        journals = database_files.journals_of(main)
        with suppress(FileNotFoundError):
            items = [self._copy_file(path, os.lstat(path)) for path in (main, *journals)]
            is_unchanged = all(sha256_of(item.path) == item.content for item in items)
            if is_unchanged and journals == database_files.journals_of(main):
                return items
        return None
