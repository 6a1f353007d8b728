"""Which files a call has deleted, emptied or put back to their committed state, and which of those were unsaved."""

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property

from fence.stakes import database_files, names
from fence.stakes.git import blob_of_bytes, blob_with_lf
from fence.system.portable import os
from fence.undo.checkpoints.keeper import Keeper
from fence.undo.checkpoints.tree import FILE, FOLDER, LINK, Change, Entry
from fence.undo.noticing import likeness
from fence.undo.noticing.in_git import RepositoryAround
from fence.undo.noticing.likeness import Traces
from fence.undo.noticing.moves import Moves, stored_content
from fence.undo.store import Store

_MOST_REMEMBERED_BLOBS = 2000
_MOST_COMPARED_WITH_A_STASH = 50
_COMES_AND_GOES = re.compile(r".*(?:~|\.tmp|\.lock|\.lck|___jb_\w+)|\.#.*|#.*#|\.~lock\..*|~\$.*|\.nfs\w+|\.fence-\w+")
_ONE_LINE_BREAK = hashlib.sha256(b"\n").hexdigest()


class LostFiles:
    """For the changes in one work tree, or outside any."""

    def __init__(
        self, changes: Sequence[Change], git: RepositoryAround | None, keeper: Keeper, store: Store, moves: Moves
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
        suspects = [change for change in suspects if not self._moves.has_taken(change)]
        stashed = {change.path for change in suspects[:_MOST_COMPARED_WITH_A_STASH] if self._was_stashed(change)}
        return [change for change in suspects if change.path not in stashed]

    def _was_stashed(self, change: Change) -> bool:
        """One call may edit a file and then stash it."""
        if self._git is None or change.before is None:
            return False
        for stashed in self._git.stashed_versions(change.path):
            base = Traces.of(self._committed_content(self.committed.get(change.path)))
            if Traces.of(self._content(change.before)).without(base).live_on_in(Traces.of(stashed).without(base)):
                return True
        return False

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
        staged = self._git.was_staged.get(path)
        if self.committed.get(path) in now or (staged and staged.blob in now):
            return not likeness.differs_only_in_format(self._content(before) or b"?", self._content(after) or b"")
        if self._checked_out.get(path) not in now or self._is_in_git(change):
            return False
        # A commit whose hook formats the file also ends with the file as it is committed.
        base = Traces.of(self._committed_content(self.committed.get(path)))
        edits = Traces.of(self._content(before)).without(base)
        result = Traces.of(self._content(after) or self._committed_content(after.blob))
        return not (edits.is_empty or edits.live_on_in(result.without(base)))

    def _committed_content(self, blob: str | None) -> bytes:
        repository = self._git.repository if self._git else None
        return repository.blob(blob) if repository else b""

    def _is_in_git(self, change: Change) -> bool:
        path, before, _ = change
        git = self._git
        if git is None or before is None:
            return False
        if git.has_lost_its_history:
            return before.type == FILE and before.is_held and before.content is None
        committed = self.committed.get(path)
        if not (committed or git.put_away):
            return False
        if committed and not before.is_held:
            return True  # Nothing more is known about a tracked file that was too large to read.
        if (committed and before.blob == committed) or before.blob in git.put_away:
            return True
        ids = self._ids_of(before)
        if committed in ids or not ids.isdisjoint(git.put_away):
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
        if with_lf := blob_with_lf(self._content(entry), record.id_length):
            ids.add(with_lf)
        return ids

    def _content(self, entry: Entry) -> bytes:
        return stored_content(self._store, entry)


def is_emptied_or_deleted(change: Change) -> bool:
    _, before, after = change
    if before is None:
        return False
    if after is None or after.type != before.type:
        return True
    # `echo > file` leaves a line break.
    is_empty = after.size == 0 or after.content == _ONE_LINE_BREAK
    return before.type == FILE and is_empty and before.size > after.size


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
