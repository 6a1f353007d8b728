"""What one call did to a repository, and what the repository holds after it."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from fence.stakes import commits, stashes
from fence.stakes.git import Repository
from fence.stakes.paths import within
from fence.system.budget import Unanswered
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.git_state import GitState, IndexLine
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.tree import GitRecord
from fence.undo.store import STASH, SavedRepository, SavedTip

_NOTHING = GitState(None, None, {}, [], [])


class RepositoryAround:
    """One repository, before and after a call."""

    def __init__(self, root: str, before: GitRecord | None, after: GitRecord | None, occasion: Occasion) -> None:
        self.root = root
        self.before = before
        self.after = after
        self._occasion = occasion

    @cached_property
    def old(self) -> GitState:
        return git_state.load(self._occasion.store, self.before and self.before.state) or _NOTHING

    @cached_property
    def new(self) -> GitState:
        return git_state.load(self._occasion.store, self.after and self.after.state) or _NOTHING

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.at(self.root, self._occasion.machine.env, self._occasion.deadline)

    @property
    def has_moved(self) -> bool:
        """Was anything committed, checked out or stashed?"""
        return (self.old.commit, self.old.stashes) != (self.new.commit, self.new.stashes)

    @cached_property
    def is_destroyed(self) -> bool:
        was_broken = self.before and self.before.state is None and self.after
        if self.before is None or self.before == self.after or was_broken:
            return False
        if self.after is None or self.repository is None:
            return True
        if self.old.commit is None:
            return False
        return self.repository.output("cat-file", "-e", self.old.commit + "^{tree}") is None

    @property
    def destroyed_folders(self) -> list[str]:
        """Where git's own files lay. A linked worktree that goes leaves the shared folder as it was."""
        if self.before is None:
            return []
        folders = [f"{self.root}/.git", self.before.git_dir]
        is_shared = not within(self.before.common_dir, self.root) and os.path.exists(f"{self.before.common_dir}/HEAD")
        if self.repository or not is_shared:
            folders.append(self.before.common_dir)
        return folders

    @property
    def saved(self) -> SavedRepository | None:
        if self.before is None:
            return None
        return SavedRepository(self.root, self.before.common_dir, self.old.commit, self.before.state)

    def blobs_in(self, commit: str | None, paths: Sequence[str]) -> dict[str, str]:
        if commit is None or self.repository is None:
            return {}
        return {path: file.blob for path, file in git_state.files_of(self.repository, commit, paths)}

    def staged(self, state: GitState) -> dict[str, IndexLine]:
        return {os.path.join(self.root, line.path): line for line in state.staged if line.is_a_file}

    @cached_property
    def put_away(self) -> set[str]:
        """The ids of what the call has committed, stashed or staged, or has checked out."""
        blobs = {line.blob for line in self.new.staged} - {line.blob for line in self.old.staged}
        tips = {commit for ref, commit in self.new.branches.items() if self.old.branches.get(ref) != commit}
        tips.update(stash.commit for stash in self.new.stashes)
        if self.new.commit and self.new.commit != self.old.commit:
            tips.add(self.new.commit)
        if self.repository is None or not tips:
            return blobs
        revisions = [*tips, f"^{self.old.commit}"] if self.old.commit and not self.is_destroyed else [*tips]
        listed = self.repository.output("rev-list", "--objects", "--stdin", stdin="\n".join(revisions).encode())
        return blobs | {line.partition(b" ")[0].decode() for line in (listed or b"").splitlines()}

    def dropped_tips(self) -> Iterator[SavedTip]:
        """The branches and stashes that are gone. A branch that has only moved has its reflog."""
        if self.is_destroyed or self.new is _NOTHING:
            return
        renamed = {commit for ref, commit in self.new.branches.items() if ref not in self.old.branches}
        for ref, commit in self.old.branches.items():
            if ref not in self.new.branches and commit not in renamed:
                yield SavedTip(self.root, ref, commit, "")
        for stash in self.old.stashes:
            if stash.commit not in self.new.tips:
                yield SavedTip(self.root, STASH, stash.commit, stash.label)

    def lives_on(self, tip: SavedTip, changed_paths: set[str]) -> bool:
        """Was this branch merged, or this stash popped?"""
        repository = self.repository
        if repository is None:
            return False
        try:
            if tip.ref == STASH:
                return _was_popped(repository, tip.commit, changed_paths)
            holders = [*repository.refs.values(), *filter(None, [self.new.commit])]
            return commits.unmerged(repository, tip.commit, holders, going=[]) == 0
        except Unanswered:
            return False  # Git no longer has the commit.

    def has_filter_for(self, path: str) -> bool:
        """Through a filter, a file's bytes are never those that git holds."""
        return path in self._filtered

    @cached_property
    def _filtered(self) -> set[str]:
        if self.repository is None or self.old.commit is None:
            return set()
        listed = self.repository.text("ls-files", "-z", f"--with-tree={self.old.commit}", ":(exclude,attr:!filter)")
        return {os.path.join(self.root, name) for name in (listed or "").split("\0")}


def _was_popped(repository: Repository, stash: str, changed_paths: set[str]) -> bool:
    stashed = repository.records("diff-tree", "-r", "-z", "--name-only", f"{stash}^", stash)
    if untracked := repository.commit(f"{stash}^3"):
        stashed += repository.records("ls-tree", "-r", "-z", "--name-only", untracked)
    if all(os.path.join(repository.root, name) in changed_paths for name in stashed):
        return True
    return stashes.is_in_work_tree(repository, stash)
