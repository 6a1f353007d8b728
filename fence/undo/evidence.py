"""Tells from the disk whether a call ran. A hook fires before a call, and never hears whether it was declined.

A file that differs from its snapshot proves nothing: the person may have said no, and carried on working.
"""

import re
import shutil
from collections.abc import Iterable, Sequence, Set

from fence.errors import FenceError
from fence.stakes import database_files, stashes, trees
from fence.stakes.git import Repository, blob_of_bytes, blob_with_lf, is_checkout_of
from fence.stakes.paths import name_of, upwards
from fence.system import birth, storage, subtrees
from fence.system.portable import native, open, os
from fence.undo import databases
from fence.undo.contents import Contents
from fence.undo.store import ASKED, STASH, Item, SavedTip, Staged

_MOST_BYTES_COMPARED = 20_000_000
# File times come from a coarser clock than the snapshot's.
_CLOCK_SLACK = 0.02


class Evidence:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.snapshot = contents.snapshot
        self._committed: dict[str, dict[str, set[str]]] = {}

    def lost_among(self, items: Sequence[Item]) -> list[Item]:
        """Of the items that differ from the disk, those that the call itself has destroyed."""
        spared = self._in_spared_folders()
        for item in items:
            if self._was_put_aside(item):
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
        for item in at_stake:
            if item.path not in changed or self._was_never_removed(item):
                return False
        return any(not os.path.lexists(item.path) for item in at_stake)

    def _in_spared_folders(self) -> set[str]:
        """If a folder was to go whole and half of its files are untouched, the rest went some other way."""
        spared: set[str] = set()
        for items in self._by_removed_folder().values():
            files = [item for item in items if item.type == "file"]
            untouched = [item for item in files if self._is_untouched(item)]
            if files and len(untouched) >= len(files) / 2:
                spared.update(item.path for item in items)
        return spared

    def _by_removed_folder(self) -> dict[str, list[Item]]:
        """The items of each outermost folder that the call was to remove whole."""
        removed = {item.path for item in self.snapshot.items if item.type == "folder" and item.unlinks}
        groups: dict[str, list[Item]] = {}
        for item in self.snapshot.items:
            around = [folder for folder in upwards(item.path) if folder in removed]
            if around:
                outermost = around[-1]
                groups.setdefault(outermost, []).append(item)
        return groups

    def _is_untouched(self, item: Item) -> bool:
        return os.path.lexists(item.path) and self._is_before_the_snapshot(os.lstat(item.path).st_ctime)

    def _is_before_the_snapshot(self, file_time: float) -> bool:
        return file_time < self.snapshot.time - _CLOCK_SLACK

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
        """The call was to remove the file, and yet the one on the disk is older than the call."""
        born = birth.time_of(item.path)
        if born is None or not item.unlinks:
            return False
        return self._is_before_the_snapshot(born)

    def _has_lost_content(self, item: Item) -> bool:
        if self._was_never_removed(item):
            return False
        if item.becomes is not None and self.contents.is_as_the_call_left_it(item):
            return True
        if max(item.size, os.path.getsize(item.path)) > _MOST_BYTES_COMPARED:
            return True
        repository = self.contents.machine.repository(os.path.dirname(item.path))
        if repository and self._is_back_at_an_older_commit(repository, item.path):
            return True
        return self._has_lost_lines(item, repository)

    def _has_lost_lines(self, item: Item, repository: Repository | None) -> bool:
        """Compares three versions of a file: the saved one, git's, and the one on the disk."""
        saved = _lines(self.contents.read(item))
        with open(item.path, "rb") as file:
            present = _lines(file.read())
        in_git: set[bytes] = set()
        if repository:
            in_git = _lines(_version_in_git(repository, item.path, item.becomes))
        added = saved - in_git
        removed = in_git - saved

        if item.becomes and removed:
            # Had git put its own version back, the lines that the edit removed would be there again.
            if _is_mostly_gone(removed, present):
                return False
            if not added:
                return True
        at_stake = added or saved
        if not item.unlinks:
            holds_nothing_newer = present <= (saved | in_git)
            was_not_asked_about = self.snapshot.verdict != ASKED
            lacks_a_line = not at_stake.issubset(present)
            if holds_nothing_newer or (was_not_asked_about and lacks_a_line):
                return True
        return _is_mostly_gone(at_stake, present)

    def _is_back_at_an_older_commit(self, repository: Repository, path: str) -> bool:
        """The file is as the last commit has it, and that version was not committed after the snapshot."""
        relative_path = os.path.relpath(path, repository.root)
        committed = repository.line("rev-parse", "--quiet", "--verify", f"HEAD:{relative_path}")
        if committed is None or not is_checkout_of(path, committed):
            return False
        return committed not in self._committed_since(repository).get(path, ())

    def _was_put_aside(self, item: Item) -> bool:
        """Has the person put the saved content into a commit or a stash since?"""
        if item.type != "file" or item.blob or item.size > _MOST_BYTES_COMPARED:
            return False
        is_missing = not os.path.lexists(item.path)
        if self.contents.is_database(item):
            return False
        if is_missing and self.snapshot.verdict != ASKED:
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
        return any(blob in (blob_of_bytes(content, len(blob)), blob_with_lf(content, len(blob))) for blob in blobs)

    def _committed_since(self, repository: Repository) -> dict[str, set[str]]:
        """For each path, the blobs that were committed or stashed after the snapshot."""
        if repository.root not in self._committed:
            self._committed[repository.root] = trees.committed_since(repository, self.snapshot.time)
        return self._committed[repository.root]

    def _has_lost_rows(self, item: Item) -> bool:
        """An app that goes on writing changes a database all the time, and that is no loss."""
        if self._was_never_removed(item) and not self._was_to_lose_a_journal(item):
            return False
        scratch = storage.private_folder(self.contents.store.scratch)
        with self.contents.unpacked(item) as saved, subtrees.scratch(scratch) as folder:
            for path in (item.path, *database_files.journals_of(item.path)):
                shutil.copyfile(native(path), native(os.path.join(folder, name_of(path))))
            before = databases.tables(saved)
            now = databases.tables(os.path.join(folder, name_of(item.path)))
        if before is None or now is None:
            return True
        at_stake = self._named_in_the_command(before) or list(before)
        return any(table not in now or _has_lost_data(before[table], now[table]) for table in at_stake)

    def _named_in_the_command(self, tables: Iterable[str]) -> list[str]:
        words = set(re.findall(r"\w+", self.snapshot.command.lower()))
        return [table for table in tables if table.lower() in words]

    def _was_to_lose_a_journal(self, item: Item) -> bool:
        return any(journal.unlinks for journal in self.contents.journals_of(item))

    def is_dropped_by_the_call(self, tip: SavedTip) -> bool:
        """A stash also goes when it is popped, and then its changes are in the files."""
        repository = self.contents.machine.repository(tip.repository)
        if repository is None or tip.ref != STASH or self.snapshot.verdict != ASKED:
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
        present = repository.blob(now.blob) if now else b""
        if present == in_git:
            return True
        added = _lines(saved) - _lines(in_git)
        return _is_mostly_gone(added, _lines(present))


def _has_lost_data(before: databases.Table, now: databases.Table) -> bool:
    """Most rows have gone or changed, or a column has come to hold one value throughout, as after a bare UPDATE."""
    if not set(before.columns) <= set(now.columns):
        return True
    if _is_mostly_gone(before.rows_of(before.columns), now.rows_of(before.columns)):
        return True
    if len(now.rows) < len(before.rows):
        return False
    return any(_has_become_uniform(column, before, now) for column in before.columns)


def _has_become_uniform(column: str, before: databases.Table, now: databases.Table) -> bool:
    return len(now.rows_of([column])) == 1 and len(before.rows_of([column])) > 1


def _version_in_git(repository: Repository, path: str, blob: str | None) -> bytes:
    """The content of this blob, or else the file as the last commit has it."""
    return repository.blob(blob) or repository.blob(f"HEAD:{os.path.relpath(path, repository.root)}")


def _lines(content: bytes) -> set[bytes]:
    return {line.strip() for line in content.splitlines()} - {b""}


def _is_mostly_gone(before: Set[object], now: Set[object]) -> bool:
    return len(before & now) < len(before) / 2
