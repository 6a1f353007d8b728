"""Reads the files that a scan has found changed, and copies those that git does not hold."""

import os
import stat
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from fence.errors import FenceError
from fence.stakes import database_files
from fence.stakes.git import Repository, blob_id, blob_of_bytes
from fence.system import open_files, storage
from fence.system.budget import has_passed
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.limits import LARGE_FILE, Limits
from fence.undo.checkpoints.repositories import Repositories
from fence.undo.checkpoints.scan import Found
from fence.undo.checkpoints.tree import FILE, NO_STAMP, Entry, is_in_git_folder, stamp_of
from fence.undo.checkpoints.updates import Updates
from fence.undo.store import Store

# Copying this many files takes less time than asking git which of them it holds.
_MOST_FILES_COPIED_UNASKED = 64
# A file can be written twice within one tick of the disk's clock, and then keeps its stamp.
_NANOSECONDS_OF_A_TICK = 20_000_000
_NANOSECONDS_OF_A_COARSE_TICK = 2_000_000_000
_NANOSECONDS_A_SECOND = 1_000_000_000
_SECONDS_FOR_A_BUSY_DATABASE = 1


class Reader:
    def __init__(
        self, updates: Updates, repositories: Repositories, store: Store, limits: Limits, deadline: float
    ) -> None:
        self._updates = updates
        self._tree = updates.tree
        self._repositories = repositories
        self._store = store
        self._limits = limits
        self._deadline = deadline
        self._committed: dict[str, str] = {}
        """The last commit's blob, for files that may well be equal to it."""

    def read(self, files: Collection[Found]) -> None:
        if self._is_worth_asking_git(files):
            files = self._without_committed(files)
        # What was just changed matters most, and then as many files as possible.
        for found in sorted(files, key=lambda found: (found.is_discovery, found.status.st_size)):
            self._read_one(found)
        for main in self._busy_databases(files):
            self._copy_through_sqlite(main)

    def _is_worth_asking_git(self, files: Collection[Found]) -> bool:
        if len(files) > _MOST_FILES_COPIED_UNASKED:
            return True
        return any(found.is_discovery or self._is_large_and_new(found) for found in files)

    def _is_large_and_new(self, found: Found) -> bool:
        return found.status.st_size > LARGE_FILE and self._tree.get(found.path) is None

    def _without_committed(self, files: Collection[Found]) -> list[Found]:
        """Enters the files that are as the last commit has them, without reading them, and returns the others."""
        by_repository: dict[Repository | None, dict[str, Found]] = {}
        for found in files:
            repository = None
            if not is_in_git_folder(found.path, self._tree.root):
                repository = self._repositories.around(os.path.dirname(found.path))
            by_repository.setdefault(repository, {})[found.path] = found
        for repository, unread in by_repository.items():
            if repository:
                self._enter_committed(repository, unread)
        return [found for unread in by_repository.values() for found in unread.values()]

    def _enter_committed(self, repository: Repository, unread: dict[str, Found]) -> None:
        record = self._tree.repositories.get(repository.root)
        state = git_state.load(self._store, record.state) if record else None
        if state is None or state.commit is None:
            return
        doubted = git_state.possibly_edited(repository, state.commit)
        for path, committed in git_state.files_of(repository, state.commit, list(unread)):
            found = unread.get(path)
            # A rule for line endings makes the bytes differ from the blob, though git sees no edit.
            if found is None or found.status.st_size != committed.size:
                continue
            if path in doubted:
                self._committed[path] = committed.blob
            else:
                self._enter(found, found.status, committed.blob, None)
                del unread[path]

    def _read_one(self, found: Found) -> None:
        if has_passed(self._deadline):
            self._enter_without_a_copy(found, NO_STAMP)
            return
        try:
            with self._readable(found) as source:
                if found.status.st_size > LARGE_FILE:
                    self._read_large(found, source)
                else:
                    self._read_small(found, source)
        except (FileNotFoundError, NotADirectoryError):
            if os.path.lexists(found.path):
                raise
            self._updates.remove(found.path)
        except (PermissionError, IsADirectoryError):
            self._enter_without_a_copy(found, stamp_of(found.status))

    @contextmanager
    def _readable(self, found: Found) -> Iterator[str]:
        """Closing a file drops this process's locks on it, and under the Python API they may guard a database."""
        if (found.status.st_dev, found.status.st_ino) not in self._open_here:
            yield found.path
            return
        with open_files.copied_by_a_child(found.path, storage.private_folder(self._store.scratch)) as copy:
            yield copy

    @cached_property
    def _open_here(self) -> set[tuple[int, int]]:
        return open_files.of_this_process()

    def _read_small(self, found: Found, source: str) -> None:
        descriptor = os.open(source, os.O_RDONLY | os.O_NONBLOCK)
        try:
            content = os.read(descriptor, found.status.st_size + 1)
        finally:
            os.close(descriptor)
        if len(content) > found.status.st_size:
            self._read_large(found, source)  # It is growing.
            return
        blob = blob_of_bytes(content, self._repositories.id_length_for(found.path))
        if self._enter_if_held(found, blob):
            return
        if self._has_room_for(found):
            self._enter(found, found.status, blob, self._store.put_bytes(content), size=len(content))
        else:
            self._enter_without_a_copy(found, stamp_of(found.status))

    def _read_large(self, found: Found, source: str) -> None:
        id_length = self._repositories.id_length_for(found.path)
        old = self._tree.get(found.path)
        may_be_held = found.path in self._committed or (old and old.is_held and old.size == found.status.st_size)
        if may_be_held and self._enter_if_held(found, blob_id(source, id_length)):
            return
        if self._has_room_for(found):
            self._enter_copy(found, source)
        else:
            self._enter_without_a_copy(found, stamp_of(found.status))

    def _enter_copy(self, found: Found, source: str) -> None:
        with open(source, "rb") as file:
            digest = self._store.put(file)
            size = file.tell()
        blob = blob_id(self._store.object_path(digest), self._repositories.id_length_for(found.path))
        self._enter(found, found.status, blob, digest, size=size)

    def _enter_if_held(self, found: Found, blob: str | None) -> bool:
        old = self._tree.get(found.path)
        if blob is None:
            return False
        if old and old.type == FILE and old.blob == blob:
            self._enter(found, found.status, blob, old.content, size=old.size)
            return True
        if self._committed.get(found.path) == blob:
            self._enter(found, found.status, blob, None)
            return True
        return False

    def _has_room_for(self, found: Found) -> bool:
        room = self._limits.copied_bytes - self._tree.stored_bytes
        if old := self._tree.get(found.path):
            room += old.stored_bytes
        is_everyday_work = found.status.st_size <= LARGE_FILE and not found.is_discovery
        if is_everyday_work and found.path not in self._tree.not_held:
            room += self._limits.spare_bytes
        return found.status.st_size <= room

    def _enter(
        self, found: Found, status: os.stat_result, blob: str | None, digest: str | None, size: int | None = None
    ) -> None:
        if size is None:
            size = status.st_size
        entry = Entry(FILE, stat.S_IMODE(status.st_mode), size, blob, digest, _trusted_stamp(status))
        self._updates.put(found.path, entry, is_discovery=found.is_discovery)

    def _enter_without_a_copy(self, found: Found, stamp: int) -> None:
        entry = Entry(FILE, stat.S_IMODE(found.status.st_mode), found.status.st_size, stamp=stamp)
        self._updates.put(found.path, entry, is_discovery=found.is_discovery)

    def _busy_databases(self, files: Collection[Found]) -> set[str]:
        """Those that were written to while they were copied. A copy of one at rest is what a crash would leave."""
        busy = set()
        for found in files:
            main = database_files.without_ending(found.path)
            entry = self._tree.get(main)
            if entry and entry.content and _may_be_sqlite(entry) and _has_changed_since(found):
                busy.add(main)
        return {main for main in busy if database_files.is_sqlite(self._copy_of(main))}

    def _copy_of(self, path: str) -> str:
        entry = self._tree.get(path)
        return self._store.object_path(str(entry and entry.content))

    def _copy_through_sqlite(self, main: str) -> None:
        """The one copy has all the committed rows, so the journals are kept as empty."""
        import sqlite3

        from fence.undo import databases

        deadline = min(self._deadline, time.monotonic() + _SECONDS_FOR_A_BUSY_DATABASE)
        try:
            status = os.lstat(main)
            with databases.steady_copy(main, storage.private_folder(self._store.scratch), deadline) as copy:
                self._enter_copy(Found(main, status, is_discovery=False), copy)
        except (FileNotFoundError, FenceError, sqlite3.Error):
            return  # The plain copy is the best there is, and its stamp has it read again next time.
        for path in (main, *(main + ending for ending in database_files.JOURNALS)):
            entry = self._tree.get(path)
            if entry and entry.type == FILE:
                if path != main:
                    entry = entry._replace(size=0, blob=blob_of_bytes(b""), content=self._store.put_bytes(b""))
                self._updates.put(path, entry._replace(stamp=NO_STAMP), is_discovery=False)


def _may_be_sqlite(entry: Entry) -> bool:
    """Its pages are multiples of 512 bytes."""
    return entry.type == FILE and entry.size > 0 and entry.size % 512 == 0


def _has_changed_since(found: Found) -> bool:
    try:
        return stamp_of(os.lstat(found.path)) != stamp_of(found.status)
    except OSError:
        return True


def _trusted_stamp(status: os.stat_result) -> int:
    tick = _NANOSECONDS_OF_A_TICK
    if status.st_ctime_ns % _NANOSECONDS_A_SECOND == 0:
        tick = _NANOSECONDS_OF_A_COARSE_TICK
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return NO_STAMP
    return stamp_of(status)
