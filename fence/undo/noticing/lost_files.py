"""Which files a call has deleted, emptied or put back to their committed state, and which of those were unsaved."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from fence.errors import FenceError
from fence.stakes import database_files, names
from fence.stakes.git import blob_of_bytes
from fence.stakes.paths import within
from fence.undo.checkpoints.keeper import Keeper
from fence.undo.checkpoints.tree import FILE, FOLDER, LINK, Change, Entry
from fence.undo.noticing import likeness
from fence.undo.noticing.in_git import RepositoryAround
from fence.undo.store import Store

_MOST_BYTES_COMPARED = 2_000_000
_MOST_FILES_COMPARED = 200
_MOST_REMEMBERED_BLOBS = 2000
_COMES_AND_GOES = re.compile(r".*(?:~|\.tmp|\.lock|\.lck|\.sample)|\.#.*|#.*#|\.~lock\..*|~\$.*|\.nfs\w+|\.fence-\w+")


class LostFiles:
    """For the changes in one work tree, or outside any."""

    def __init__(
        self, changes: Sequence[Change], git: RepositoryAround | None, keeper: Keeper, store: Store, moves: "Moves"
    ) -> None:
        self._git = git
        self._keeper = keeper
        self._store = store
        self._moves = moves
        self._changes = changes
        self._emptied_or_deleted = [change for change in changes if is_emptied_or_deleted(change)]
        self._edited = [change for change in changes if _may_be_put_back(change)]

    @cached_property
    def destroyed(self) -> list[Change]:
        """Whether or not there is another copy."""
        return [*self._emptied_or_deleted, *filter(self._is_put_back, self._edited)]

    def unsaved(self) -> list[Change]:
        """Those of `destroyed` whose content is now nowhere else."""
        suspects = [change for change in self.destroyed if _held_work(change) and not self._is_in_git(change)]
        return [change for change in suspects if not self._moves.has_taken(change)]

    def replaced_by_a_checkout(self) -> list[str]:
        git = self._git
        if git is None or git.is_destroyed or git.old.commit == git.new.commit:
            return []
        replaced = []
        for path, before, _ in self._changes:
            if before and before.blob and (before.content is None or before.blob == self.committed.get(path)):
                replaced.append(path)
        return replaced

    @cached_property
    def committed(self) -> dict[str, str | None]:
        """The blob of each changed file in the commit that the call started from."""
        commit = self._git.old.commit if self._git else None
        if self._git is None or commit is None:
            return {}
        remembered = self._keeper.committed_blobs
        paths = [change.path for change in (*self._emptied_or_deleted, *self._edited)]
        blobs = {path: remembered[commit, path] for path in paths if (commit, path) in remembered}
        unknown = [path for path in paths if path not in blobs]
        found = self._git.blobs_in(commit, unknown)
        blobs.update((path, found.get(path)) for path in unknown)
        if len(remembered) + len(unknown) > _MOST_REMEMBERED_BLOBS:
            remembered.clear()
        elif not self._git.is_destroyed:
            remembered.update(((commit, path), found.get(path)) for path in unknown)
        return blobs

    @cached_property
    def _checked_out(self) -> dict[str, str]:
        if self._git is None or self._git.new.commit == self._git.old.commit:
            return {}
        return self._git.blobs_in(self._git.new.commit, [change.path for change in self._edited])

    def _is_put_back(self, change: Change) -> bool:
        path, before, after = change
        if self._git is None or before is None or after is None:
            return False
        now = self._ids_of(after)
        staged = self._git.staged(self._git.old).get(path)
        if self.committed.get(path) in now or (staged and staged.blob in now):
            return not likeness.differs_only_in_spacing(self._content(before) or b"?", self._content(after) or b"")
        if self._checked_out.get(path) not in now or self._is_in_git(change):
            return False
        # A commit whose hook formats the file also ends with the file as it is committed.
        base = likeness.words(self._committed_content(self.committed.get(path)))
        edits = likeness.words(self._content(before)) - base
        result = self._content(after) or self._committed_content(after.blob)
        return bool(edits) and not likeness.lives_on(edits, likeness.words(result) - base)

    def _committed_content(self, blob: str | None) -> bytes:
        repository = self._git.repository if self._git else None
        return repository.blob(blob) if repository else b""

    def _is_in_git(self, change: Change) -> bool:
        path, before, _ = change
        git = self._git
        if git is None or before is None:
            return False
        if git.is_destroyed:
            return before.type == FILE and before.is_held and before.content is None
        ids = self._ids_of(before)
        if not before.is_held and self.committed.get(path):
            return True  # Nothing more is known about a tracked file that was too large to read.
        if self.committed.get(path) in ids or not ids.isdisjoint(git.put_away):
            return True
        return git.has_moved and git.has_filter_for(path)

    def _ids_of(self, entry: Entry) -> set[str]:
        """What git may call this content. It may have changed the line endings."""
        record = self._git and (self._git.before or self._git.after)
        if not record:
            return set()
        if entry.type == LINK:
            return {blob_of_bytes(os.fsencode(entry.content or ""), record.id_length)}
        ids = {entry.blob} if entry.blob else set()
        content = self._content(entry)
        if b"\r\n" in content:
            ids.add(blob_of_bytes(content.replace(b"\r\n", b"\n"), record.id_length))
        return ids

    def _content(self, entry: Entry) -> bytes:
        return stored_content(self._store, entry)


class Moves:
    """Where the content of a deleted file may have gone."""

    def __init__(self, changes: Mapping[str, Change], predicted: Sequence[str], store: Store) -> None:
        self._changes = changes
        self._predicted = predicted
        self._store = store

    def has_taken(self, change: Change) -> bool:
        path, before, after = change
        if before is None:
            return False
        if _identity(before) in self._arrived:
            return True
        if after is not None and after.type == FILE and after.size:
            return False  # It was put back, and not moved.
        if any(within(path, source) for source in self._predicted):
            return True
        own = likeness.words(stored_content(self._store, before))
        return bool(own) and likeness.lives_on(own, self._words_added)

    @cached_property
    def _arrived(self) -> set[object]:
        return {_identity(change.after) for change in self._changes.values() if change.after}

    @cached_property
    def _words_added(self) -> Counter[bytes]:
        """A file may be renamed and edited, split, or merged into another, all in one call."""
        added = Counter[bytes]()
        written = [change for change in self._changes.values() if change.after and change.after.stored_bytes]
        for _, before, after in written[:_MOST_FILES_COMPARED]:
            if after and (before is None or before.content):
                earlier = stored_content(self._store, before) if before else b""
                added += likeness.words(stored_content(self._store, after)) - likeness.words(earlier)
        return added


def _identity(entry: Entry) -> object:
    """Without a copy, the size is all that is known of a file."""
    if entry.type == LINK:
        return LINK, entry.content
    return entry.blob or (entry.type, entry.size)


def stored_content(store: Store, entry: Entry) -> bytes:
    """Empty if it is not in the store, or is too large to compare."""
    if entry.type == FILE and entry.content and entry.size <= _MOST_BYTES_COMPARED:
        with suppress(OSError, FenceError):
            return store.read(entry.content)
    return b""


def is_emptied_or_deleted(change: Change) -> bool:
    _, before, after = change
    if before is None:
        return False
    if after is None or after.type != before.type:
        return True
    return before.type == FILE and before.size > 0 and after.size == 0


def _may_be_put_back(change: Change) -> bool:
    _, before, after = change
    if before is None or after is None or is_emptied_or_deleted(change):
        return False
    return before.stored_bytes > 0 and after.is_held and after.blob != before.blob


def _held_work(change: Change) -> bool:
    path, before, _ = change
    if before is None or before.type == FOLDER or (before.type == FILE and before.size == 0):
        return False
    name = os.path.basename(path)
    if names.is_lock_file(name) or _COMES_AND_GOES.fullmatch(name):
        return False
    # A database empties and removes its journals all the time.
    main = database_files.without_ending(path)
    return main == path or not (os.path.exists(main) or names.is_database(os.path.basename(main)))
