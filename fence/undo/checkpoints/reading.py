"""Reads the files that a scan has found changed, and copies those that git does not hold."""

import errno
import stat
import time
from contextlib import suppress
from functools import cached_property

from fence.errors import FenceError
from fence.stakes import database_files
from fence.stakes.git import blob_id, blob_of_bytes
from fence.stakes.paths import below
from fence.system import open_files, storage
from fence.system.budget import Unanswered, has_passed
from fence.system.portable import native, open, os
from fence.system.stamps import is_older, stamp_of
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.limits import LARGE_FILE
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.polling import Polled
from fence.undo.checkpoints.repositories import Repositories
from fence.undo.checkpoints.scan import Found, Unread
from fence.undo.checkpoints.tree import BUSY_STAMP, FILE, NO_STAMP, Entry, is_in_git_folder
from fence.undo.checkpoints.updates import Updates

# Copying this many files takes less time than asking git which of them it holds.
_MOST_FILES_COPIED_UNASKED = 64
_SECONDS_FOR_A_BUSY_DATABASE = 1
_MOST_PATHS_NAMED = 200
_SHARED_MODES: dict[int, int] = {}
"""So that each entry does not have a number object of its own."""


class Reader:
    def __init__(
        self, updates: Updates, repositories: Repositories, occasion: Occasion, polled: Polled, deadline: float
    ) -> None:
        self._updates = updates
        self._tree = updates.tree
        self._repositories = repositories
        self._store = occasion.store
        self._limits = occasion.limits
        self._is_embedded = occasion.is_embedded
        self._polled = polled
        self._deadline = deadline
        self._started = time.time_ns()
        self._parts_of_databases: list[Found] = []
        self._committed: dict[str, str] = {}
        """The last commit's blob, for files that may well be equal to it."""

    def read(self, unread: Unread) -> None:
        if self._is_worth_asking_git(unread):
            for root in list(self._tree.repositories):
                # Without git's answer, every file is copied.
                with suppress(Unanswered):
                    self._enter_committed(root, unread)
        # What was just changed matters most, and then as many files as possible.
        for sizes in (unread.changed, unread.discovered):
            for path in sorted(sizes, key=sizes.__getitem__):
                if found := self._found_at(path, unread):
                    self._read_one(found)
                    self._note_read(found)
        for main, is_discovery in self._busy_databases().items():
            self._copy_through_sqlite(main, is_discovery=is_discovery)

    def _is_worth_asking_git(self, unread: Unread) -> bool:
        if unread.discovered or len(unread.changed) > _MOST_FILES_COPIED_UNASKED:
            return True
        return any(size > LARGE_FILE and self._tree.get(path) is None for path, size in unread.changed.items())

    def _found_at(self, path: str, unread: Unread) -> Found | None:
        is_discovery = unread.take(path)
        folder, _, _ = path.rpartition("/")
        if folder not in self._tree.folders:
            return None
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            self._updates.remove(path)
            return None
        # What has become something else meanwhile is for the next checkpoint.
        return Found(path, status, is_discovery) if stat.S_ISREG(status.st_mode) else None

    def _enter_committed(self, root: str, unread: Unread) -> None:
        """Enters the files that are as the last commit has them, without reading them."""
        repository = self._repositories.around(root)
        paths = [path for path in unread if below(path, root) and not is_in_git_folder(path, self._tree.root)]
        state = git_state.load(self._store, self._tree.repositories[root].state) if paths else None
        if repository is None or state is None or state.commit is None:
            return
        doubted = git_state.possibly_edited(repository, state.commit)
        if len(paths) > _MOST_PATHS_NAMED:
            paths = [root]
        for path, committed in git_state.files_of(repository, state.commit, paths):
            found = self._found_at(path, unread) if path in unread else None
            if found is None:
                continue
            # A rule for line endings makes the bytes differ from the blob, though git sees no edit.
            has_its_size = found.status.st_size == committed.size
            if has_its_size and path not in doubted and is_older(found.status, self._started):
                self._enter(found, committed.blob, None, committed.size)
            else:
                self._committed[path] = committed.blob
                unread.add(path, found.status.st_size, is_discovery=found.is_discovery)

    def _note_read(self, found: Found) -> None:
        entry = self._tree.get(found.path)
        if entry is None or is_in_git_folder(found.path, self._tree.root):
            return
        if entry.content or found.status.st_nlink > 1:
            self._polled.add(found.path, stamp_of(found.status), is_hard_linked=found.status.st_nlink > 1)
        if _may_be_sqlite(entry) or found.path.endswith(database_files.JOURNALS):
            self._parts_of_databases.append(found)

    def _read_one(self, found: Found) -> None:
        if has_passed(self._deadline):
            self._enter_without_a_copy(found, NO_STAMP)
            return
        try:
            if (found.status.st_dev, found.status.st_ino) in self._open_here:
                with open_files.copied_by_a_child(found.path, storage.private_folder(self._store.scratch)) as copy:
                    self._read_from(found, copy)
            else:
                self._read_from(found, found.path)
        except (FileNotFoundError, NotADirectoryError):
            if os.path.lexists(found.path):
                raise
            self._updates.remove(found.path)
        except (PermissionError, IsADirectoryError) as error:
            self._enter_without_a_copy(found, BUSY_STAMP if error.errno == errno.EBUSY else stamp_of(found.status))

    @cached_property
    def _open_here(self) -> set[tuple[int, int]]:
        """Closing a file drops this process's locks on it, and under the Python API they may guard a database."""
        return open_files.of_this_process() if self._is_embedded else set()

    def _read_from(self, found: Found, source: str) -> None:
        if found.status.st_size > LARGE_FILE:
            self._read_large(found, source)
        else:
            self._read_small(found, source)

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
            self._enter(found, blob, self._store.put_bytes(content), size=len(content))
        else:
            self._enter_without_a_copy(found, stamp_of(found.status))

    def _read_large(self, found: Found, source: str) -> None:
        id_length = self._repositories.id_length_for(found.path)
        old = self._tree.get(found.path)
        may_be_held = found.path in self._committed or (old and old.is_held and old.size == found.status.st_size)
        if may_be_held and self._enter_if_held(found, blob_id(source, id_length)):
            return
        if self._has_room_for(found) and self._leaves_room_on_the_disk(found):
            self._enter_copy(found, source)
        else:
            self._enter_without_a_copy(found, stamp_of(found.status))

    def _enter_copy(self, found: Found, source: str) -> None:
        with open(source, "rb") as file:
            digest = self._store.put(file)
            size = file.tell()
        blob = blob_id(self._store.object_path(digest), self._repositories.id_length_for(found.path))
        self._enter(found, blob, digest, size=size)

    def _enter_if_held(self, found: Found, blob: str | None) -> bool:
        old = self._tree.get(found.path)
        if blob is None:
            return False
        if old and old.type == FILE and old.blob == blob:
            self._enter(found, blob, old.content, size=old.size)
            return True
        if self._committed.get(found.path) == blob:
            self._enter(found, blob, None, found.status.st_size)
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

    def _leaves_room_on_the_disk(self, found: Found) -> bool:
        """A copy may take half of what is free, so that it never is what fills the disk."""
        import shutil

        return found.status.st_size * 2 <= shutil.disk_usage(native(self._store.folder)).free

    def _enter(self, found: Found, blob: str | None, digest: str | None, size: int) -> None:
        stamp = stamp_of(found.status) if is_older(found.status, self._started) else NO_STAMP
        entry = Entry(FILE, _mode_of(found.status), size, blob, digest, stamp)
        self._updates.put(found.path, entry, is_discovery=found.is_discovery)

    def _enter_without_a_copy(self, found: Found, stamp: int) -> None:
        entry = Entry(FILE, _mode_of(found.status), found.status.st_size, stamp=stamp)
        self._updates.put(found.path, entry, is_discovery=found.is_discovery)

    def _busy_databases(self) -> dict[str, bool]:
        """Those that were written to while they were copied. A copy of one at rest is what a crash would leave."""
        busy = {}
        for found in self._parts_of_databases:
            main = database_files.without_ending(found.path)
            entry = self._tree.get(main)
            if entry and entry.content and _has_changed_since(found) and database_files.is_sqlite(self._copy_of(main)):
                busy[main] = found.is_discovery
        return busy

    def _copy_of(self, path: str) -> str:
        entry = self._tree.get(path)
        return self._store.object_path(str(entry and entry.content))

    def _copy_through_sqlite(self, main: str, *, is_discovery: bool) -> None:
        """The one copy has all the committed rows, so the journals are kept as empty."""
        import sqlite3

        from fence.undo import databases

        deadline = min(self._deadline, time.monotonic() + _SECONDS_FOR_A_BUSY_DATABASE)
        try:
            status = os.lstat(main)
            with databases.steady_copy(main, storage.private_folder(self._store.scratch), deadline) as copy:
                self._enter_copy(Found(main, status, is_discovery), copy)
        except (FileNotFoundError, FenceError, sqlite3.Error):
            return  # The plain copy is the best there is, and its stamp has it read again next time.
        for path in (main, *(main + ending for ending in database_files.JOURNALS)):
            entry = self._tree.get(path)
            if entry and entry.type == FILE:
                if path != main:
                    entry = entry._replace(size=0, blob=blob_of_bytes(b""), content=self._store.put_bytes(b""))
                self._updates.put(path, entry._replace(stamp=NO_STAMP), is_discovery=is_discovery)


def _mode_of(status: os.stat_result) -> int:
    return _SHARED_MODES.setdefault(status.st_mode, stat.S_IMODE(status.st_mode))


def _may_be_sqlite(entry: Entry) -> bool:
    """Its pages are multiples of 512 bytes."""
    return entry.type == FILE and entry.size > 0 and entry.size % 512 == 0


def _has_changed_since(found: Found) -> bool:
    try:
        return stamp_of(os.lstat(found.path)) != stamp_of(found.status)
    except OSError:
        return True
