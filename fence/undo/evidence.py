"""Tells from the disk whether a call ran. A hook fires before a call, and never hears whether it was declined.

A file that differs from its snapshot proves nothing: the person may have said no, and carried on working.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence, Set

from fence.errors import FenceError
from fence.stakes import database_files
from fence.stakes.git import Repository, blob_id, blob_of_bytes
from fence.stakes.paths import name_of, upwards
from fence.system import birth, storage
from fence.undo import databases
from fence.undo.contents import Contents
from fence.undo.store import ASKED, Item, Staged

_MOST_BYTES_COMPARED = 20_000_000
# File times come from a coarser clock than the snapshot's.
_CLOCK_SLACK = 0.02


class Evidence:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.snapshot = contents, contents.snapshot

    def lost_among(self, items: Sequence[Item]) -> list[Item]:
        """Of the items that differ from the disk, those that the call itself has destroyed."""
        spared = self._in_spared_folders()
        return [item for item in items if item.path not in spared and self._is_lost(item)]

    def _in_spared_folders(self) -> set[str]:
        """If a folder was to go whole and half of its files are untouched, the rest went some other way."""
        whole = {item.path for item in self.snapshot.items if item.type == "folder" and item.unlinks}
        contents: dict[str, list[Item]] = {}
        for item in self.snapshot.items:
            if folders := [above for above in upwards(item.path) if above in whole]:
                contents.setdefault(folders[-1], []).append(item)
        spared: set[str] = set()
        for items in contents.values():
            files = [item for item in items if item.type != "folder"]
            if files and 2 * sum(map(self._is_untouched, files)) >= len(files):
                spared.update(item.path for item in items)
        return spared

    def _is_untouched(self, item: Item) -> bool:
        return os.path.lexists(item.path) and os.lstat(item.path).st_ctime < self.snapshot.time - _CLOCK_SLACK

    def _is_lost(self, item: Item) -> bool:
        if item.type != "file" or os.path.islink(item.path) or not os.path.isfile(item.path):
            return True
        try:
            if self.contents.is_database(item) and database_files.is_sqlite(item.path):
                return self._has_lost_rows(item)
            return self._has_lost_content(item)
        # Restoring it will name the damage.
        except (OSError, FenceError):
            return True

    def _was_never_removed(self, item: Item) -> bool:
        born = birth.time_of(item.path)
        return bool(item.unlinks) and born is not None and born < self.snapshot.time - _CLOCK_SLACK

    def _has_lost_content(self, item: Item) -> bool:
        if self._was_never_removed(item):
            return False
        is_as_foreseen = item.becomes is not None and blob_id(item.path, len(item.becomes)) == item.becomes
        if max(item.size, os.path.getsize(item.path)) > _MOST_BYTES_COMPARED:
            return True
        saved = self.contents.read(item)
        repository = self.contents.machine.repository(os.path.dirname(item.path))
        if repository and not item.blob and self._was_committed_since(repository, saved):
            return False
        if is_as_foreseen:
            return True
        with open(item.path, "rb") as file:
            present = _lines(file.read())
        in_git = _lines(_version_in_git(repository, item.path, item.becomes)) if repository else set()
        at_stake = _lines(saved) - in_git or _lines(saved)
        if not item.unlinks:
            holds_nothing_newer = present <= _lines(saved) | in_git
            if holds_nothing_newer or (self.snapshot.verdict != ASKED and not at_stake <= present):
                return True
        return _is_mostly_gone(at_stake, present)

    def _was_committed_since(self, repository: Repository, content: bytes) -> bool:
        """Into a commit or a stash, which is the person's own way of putting work aside."""
        head = repository.commit("HEAD")
        if head is None:
            return False
        blob = blob_of_bytes(content, len(head))
        since = f"--since=@{int(self.snapshot.time)}"
        search = ("log", "--all", "-m", "-1", "--format=%H", "--no-patch", since, f"--find-object={blob}")
        return bool(repository.line(*search))

    def _has_lost_rows(self, item: Item) -> bool:
        """An app that goes on writing changes a database all the time, and that is no loss."""
        if self._was_never_removed(item) and not self._has_lost_a_journal(item):
            return False
        scratch = storage.private_folder(self.contents.store.scratch)
        with self.contents.unpacked(item) as saved, tempfile.TemporaryDirectory(dir=scratch) as folder:
            for path in (item.path, *database_files.journals_of(item.path)):
                shutil.copyfile(path, os.path.join(folder, name_of(path)))
            before, now = databases.rows(saved), databases.rows(os.path.join(folder, name_of(item.path)))
        if before is None or now is None:
            return True
        words = set(re.findall(r"\w+", self.snapshot.command.lower()))
        tables = [name for name in before if name.lower() in words] or list(before)
        return any(name not in now or _is_mostly_gone(before[name], now[name]) for name in tables)

    def _has_lost_a_journal(self, item: Item) -> bool:
        return any(journal.unlinks for journal in self.contents.journals_of(item))

    def is_unstaged_by_the_call(self, entry: Staged) -> bool:
        repository = self.contents.machine.repository(entry.repository)
        try:
            saved = self.contents.stored(entry.content)
        except (OSError, FenceError):
            return True
        if repository is None:
            return True
        if self._was_committed_since(repository, saved):
            return False
        now = self.contents.staged_now(entry)
        path = os.path.join(entry.repository, entry.path)
        in_git = _version_in_git(repository, path, None)
        present = repository.blob(now[1]) if now else b""
        return present == in_git or _is_mostly_gone(_lines(saved) - _lines(in_git), _lines(present))


def _version_in_git(repository: Repository, path: str, blob: str | None) -> bytes:
    return repository.blob(blob) or repository.blob(f"HEAD:{os.path.relpath(path, repository.root)}")


def _lines(content: bytes) -> set[bytes]:
    return {line.strip() for line in content.splitlines()} - {b""}


def _is_mostly_gone(before: Set[object], now: Set[object]) -> bool:
    return 2 * len(before & now) < len(before)
