"""Reads what a snapshot holds, and compares it with the disk."""

import hashlib
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from fence.errors import FenceError
from fence.stakes import database_files, names
from fence.stakes.git import blob_id, blob_of_bytes, is_checkout_of
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of
from fence.system import storage, subtrees
from fence.system.portable import open, os
from fence.undo import blobs
from fence.undo.store import UNDO, Item, Snapshot, Staged, Store


class IndexEntry(NamedTuple):
    mode: str
    blob: str


class Contents:
    def __init__(self, snapshot: Snapshot, store: Store, machine: Machine) -> None:
        self.snapshot = snapshot
        self.store = store
        self.machine = machine
        self._fetched: dict[str, bytes] = {}

    @cached_property
    def by_path(self) -> dict[str, Item]:
        return {item.path: item for item in self.snapshot.items}

    def write(self, item: Item, path: str) -> None:
        """Makes a new file with a saved file's content and mode."""
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            if item.blob:
                file.write(self.read(item))
            else:
                with open(self.store.object_path(str(item.content)), "rb") as saved:
                    shutil.copyfileobj(saved, file)
        if not item.blob and sha256_of(path) != item.content:
            raise FenceError("its saved copy is damaged")
        os.chmod(path, item.mode)

    def read(self, item: Item) -> bytes:
        if not (item.blob and item.git_dir):
            return self.stored(str(item.content))
        if item.blob not in self._fetched:
            self.fetch([item])
        if item.blob not in self._fetched:
            raise FenceError(f"git no longer holds its content (blob {item.blob} in {item.git_dir})")
        return self._fetched[item.blob]

    def fetch(self, items: Sequence[Item]) -> None:
        """Reads the committed ones among these in one go, in place of those that were fetched before."""
        wanted: dict[str, set[str]] = {}
        for item in items:
            if item.blob and item.git_dir:
                wanted.setdefault(item.git_dir, set()).add(item.blob)
        self._fetched = {}
        for git_dir, ids in wanted.items():
            self._fetched.update(blobs.read(self.store, self.machine, git_dir, ids))

    def stored(self, digest: str) -> bytes:
        return self.store.read(digest)

    def is_database(self, item: Item) -> bool:
        if item.type != "file":
            return False
        if names.is_database(name_of(item.path)):
            return True
        return item.content is not None and database_files.is_sqlite(self.store.object_path(item.content))

    def database_of(self, item: Item) -> Item | None:
        """The main file of the saved database that this item is, or is a part of."""
        main = self.by_path.get(database_files.without_ending(item.path))
        if main and self.is_database(main):
            return main
        return None

    def main_file_of(self, item: Item) -> Item:
        """The item itself, unless it is a journal or an index of a saved database."""
        if database_files.without_ending(item.path) == item.path:
            return item
        return self.database_of(item) or item

    def is_as_the_call_left_it(self, item: Item) -> bool:
        if item.becomes is None:
            return not os.path.isfile(item.path)
        return is_checkout_of(item.path, item.becomes)

    def journals_of(self, main: Item) -> list[Item]:
        found = (self.by_path.get(main.path + ending) for ending in database_files.JOURNALS)
        return [item for item in found if item and item.type == "file"]

    @contextmanager
    def unpacked(self, main: Item) -> Iterator[str]:
        """A scratch copy of a saved database, with its journals."""
        with subtrees.scratch(storage.private_folder(self.store.scratch)) as folder:
            for item in (main, *self.journals_of(main)):
                path = os.path.join(folder, name_of(item.path))
                self.write(item, path)
                os.chmod(path, 0o600)
            yield os.path.join(folder, name_of(main.path))

    def differs(self, item: Item) -> bool:
        """A database differs if any of its files does, or if it has a journal that it did not have."""
        if _differs(item):
            return True
        if item.type == "folder":
            # Without a record of what happened, another mode is more likely the person's doing.
            is_known = item.fate is not None or self.snapshot.kind == UNDO
            return is_known and stat.S_IMODE(os.lstat(item.path).st_mode) != item.mode
        present = database_files.journals_of(item.path)
        saved = self.journals_of(item)
        has_journals = bool(present or saved)
        if not has_journals or not self.is_database(item):
            return False
        if any(path not in self.by_path and os.path.getsize(path) > 0 for path in present):
            return True
        return any(journal.size and _differs(journal) for journal in saved)

    def staged_now(self, entry: Staged) -> IndexEntry | None:
        """What the index has for this path today."""
        repository = self.machine.repository(entry.repository)
        if repository is None:
            return None
        listed = repository.text("ls-files", "-z", "--stage", "--", f":(top,literal){entry.path}") or ""
        for record in listed.split("\0"):
            about, _, name = record.partition("\t")
            if name != entry.path:
                continue
            mode, blob, stage = about.split()
            if stage == "0":  # The other stages are the sides of a conflict.
                return IndexEntry(mode, blob)
        return None

    def is_unstaged(self, entry: Staged) -> bool:
        now = self.staged_now(entry)
        if now is None:
            return True
        try:
            return now.blob != blob_of_bytes(self.stored(entry.content), len(now.blob))
        except (OSError, FenceError):
            return True


def _differs(item: Item) -> bool:
    try:
        status = os.lstat(item.path)
        if item.type == "link":
            return os.readlink(item.path) != item.content
        if item.type == "folder":
            return not stat.S_ISDIR(status.st_mode)
        return _file_differs(item, status)
    except OSError:
        return True


def _file_differs(item: Item, status: os.stat_result) -> bool:
    if not stat.S_ISREG(status.st_mode):
        return True
    if status.st_size != item.size or stat.S_IMODE(status.st_mode) != item.mode:
        return True
    if item.blob:
        return blob_id(item.path, len(item.blob)) != item.blob
    return sha256_of(item.path) != item.content


def sha256_of(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
