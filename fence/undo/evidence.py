"""Tells from the disk whether a call ran. A hook fires before a call, and never hears whether it was declined.

A file that differs from its snapshot proves nothing: the person may have said no, and carried on working.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence, Set

from fence.errors import FenceError
from fence.stakes import database_files, stashes, trees
from fence.stakes.git import Repository, blob_id, blob_of_bytes
from fence.stakes.paths import name_of, upwards
from fence.system import birth, storage
from fence.undo import databases
from fence.undo.contents import Contents
from fence.undo.store import ASKED, Item, SavedTip, Staged

_MOST_BYTES_COMPARED = 20_000_000
# File times come from a coarser clock than the snapshot's.
_CLOCK_SLACK = 0.02


class Evidence:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.snapshot = contents, contents.snapshot
        self._committed: dict[str, dict[str, set[str]]] = {}

    def lost_among(self, items: Sequence[Item]) -> list[Item]:
        """Of the items that differ from the disk, those that the call itself has destroyed."""
        spared = self._in_spared_folders()
        for item in filter(self._was_put_aside, items):
            spared.update(upwards(item.path))  # Git takes an emptied folder along.
        suspects = [item for item in items if item.path not in spared]
        lost = [item for item in suspects if self._is_lost(item)]
        if lost and self._has_all_happened(suspects):
            return suspects
        return lost

    def _has_all_happened(self, suspects: Sequence[Item]) -> bool:
        """If a file is gone, and every other file that the call was to touch has changed too, then it ran."""
        changed = {item.path for item in suspects}
        at_stake = [item for item in self.snapshot.items if item.type == "file"]
        if not all(item.path in changed and not self._was_never_removed(item) for item in at_stake):
            return False
        return any(not os.path.lexists(item.path) for item in at_stake)

    def _in_spared_folders(self) -> set[str]:
        """If a folder was to go whole and half of its files are untouched, the rest went some other way."""
        whole = {item.path for item in self.snapshot.items if item.type == "folder" and item.unlinks}
        contents: dict[str, list[Item]] = {}
        for item in self.snapshot.items:
            if folders := [above for above in upwards(item.path) if above in whole]:
                contents.setdefault(folders[-1], []).append(item)
        spared: set[str] = set()
        for items in contents.values():
            files = [item for item in items if item.type == "file"]
            untouched = [item for item in files if self._is_untouched(item)]
            if files and len(untouched) >= len(files) / 2:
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
        if item.becomes is not None and blob_id(item.path, len(item.becomes)) == item.becomes:
            return True
        if max(item.size, os.path.getsize(item.path)) > _MOST_BYTES_COMPARED:
            return True
        repository = self.contents.machine.repository(os.path.dirname(item.path))
        if repository and self._is_back_at_an_older_commit(repository, item.path):
            return True
        saved = _lines(self.contents.read(item))
        with open(item.path, "rb") as file:
            present = _lines(file.read())
        in_git = _lines(_version_in_git(repository, item.path, item.becomes)) if repository else set()
        added, removed = saved - in_git, in_git - saved
        if item.becomes and in_git and removed:
            # Had git put its own version back, the lines that the edit removed would be there again.
            are_removed_lines_back = not _is_mostly_gone(removed, present)
            if not added or not are_removed_lines_back:
                return are_removed_lines_back
        at_stake = added or saved
        if not item.unlinks:
            holds_nothing_newer = present <= saved | in_git
            if holds_nothing_newer or (self.snapshot.verdict != ASKED and not at_stake <= present):
                return True
        return _is_mostly_gone(at_stake, present)

    def _is_back_at_an_older_commit(self, repository: Repository, path: str) -> bool:
        inner = os.path.relpath(path, repository.root)
        committed = repository.line("rev-parse", "--quiet", "--verify", f"HEAD:{inner}")
        if committed is None or blob_id(path, len(committed)) != committed:
            return False
        return committed not in self._committed_since(repository).get(path, ())

    def _was_put_aside(self, item: Item) -> bool:
        """Into a commit or a stash, which is the person's own way of putting work aside."""
        if item.type != "file" or item.blob or item.size > _MOST_BYTES_COMPARED:
            return False
        is_missing = not os.path.lexists(item.path)
        if self.contents.is_database(item) or (is_missing and self.snapshot.verdict != ASKED):
            return False
        repository = self.contents.machine.repository(os.path.dirname(item.path))
        if repository is None or item.path not in self._committed_since(repository):
            return False
        if is_missing and repository.text("ls-files", "--", repository.pathspec(item.path)):
            return False  # Git expects it here, so it was not git that took it away.
        try:
            return self._was_committed_since(repository, item.path, self.contents.read(item))
        except (OSError, FenceError):
            return False

    def _was_committed_since(self, repository: Repository, path: str, content: bytes) -> bool:
        blobs = self._committed_since(repository).get(path, ())
        return any(blob == blob_of_bytes(content, len(blob)) for blob in blobs)

    def _committed_since(self, repository: Repository) -> dict[str, set[str]]:
        if repository.root not in self._committed:
            self._committed[repository.root] = trees.committed_since(repository, self.snapshot.time)
        return self._committed[repository.root]

    def _has_lost_rows(self, item: Item) -> bool:
        """An app that goes on writing changes a database all the time, and that is no loss."""
        if self._was_never_removed(item) and not self._has_lost_a_journal(item):
            return False
        scratch = storage.private_folder(self.contents.store.scratch)
        with self.contents.unpacked(item) as saved, tempfile.TemporaryDirectory(dir=scratch) as folder:
            for path in (item.path, *database_files.journals_of(item.path)):
                shutil.copyfile(path, os.path.join(folder, name_of(path)))
            before, now = databases.tables(saved), databases.tables(os.path.join(folder, name_of(item.path)))
        if before is None or now is None:
            return True
        words = set(re.findall(r"\w+", self.snapshot.command.lower()))
        named = [name for name in before if name.lower() in words] or list(before)
        return any(name not in now or _has_lost_data(before[name], now[name]) for name in named)

    def _has_lost_a_journal(self, item: Item) -> bool:
        return any(journal.unlinks for journal in self.contents.journals_of(item))

    def is_dropped_by_the_call(self, tip: SavedTip) -> bool:
        """A stash also goes when it is popped, and then its changes are in the files."""
        repository = self.contents.machine.repository(tip.repository)
        if repository is None or tip.ref != "refs/stash" or self.snapshot.verdict != ASKED:
            return True
        return not stashes.is_in_work_tree(repository, tip.commit)

    def is_unstaged_by_the_call(self, entry: Staged) -> bool:
        repository = self.contents.machine.repository(entry.repository)
        try:
            saved = self.contents.stored(entry.content)
        except (OSError, FenceError):
            return True
        if repository is None:
            return True
        if self._was_committed_since(repository, entry.file, saved):
            return False
        now = self.contents.staged_now(entry)
        in_git = _version_in_git(repository, entry.file, None)
        present = repository.blob(now[1]) if now else b""
        return present == in_git or _is_mostly_gone(_lines(saved) - _lines(in_git), _lines(present))


def _has_lost_data(before: databases.Table, now: databases.Table) -> bool:
    """Most rows have gone or changed, or a column has come to hold one value throughout, as after a bare UPDATE."""
    if not set(before.columns) <= set(now.columns):
        return True
    if _is_mostly_gone(before.rows_of(before.columns), now.rows_of(before.columns)):
        return True
    if len(now.rows) < len(before.rows):
        return False
    return any(len(now.rows_of([column])) == 1 < len(before.rows_of([column])) for column in before.columns)


def _version_in_git(repository: Repository, path: str, blob: str | None) -> bytes:
    return repository.blob(blob) or repository.blob(f"HEAD:{os.path.relpath(path, repository.root)}")


def _lines(content: bytes) -> set[bytes]:
    return {line.strip() for line in content.splitlines()} - {b""}


def _is_mostly_gone(before: Set[object], now: Set[object]) -> bool:
    return 2 * len(before & now) < len(before)
