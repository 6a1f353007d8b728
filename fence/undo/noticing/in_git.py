"""What one call did to a repository, and what the repository holds after it."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from fence.stakes import commits, stashes
from fence.stakes.disk import real_text
from fence.stakes.git import Repository
from fence.stakes.paths import within
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.git_state import GitState, IndexLine
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.tree import GitRecord
from fence.undo.noticing.likeness import Traces
from fence.undo.store import STASH, SavedRepository, SavedTip

_MOST_STASHED_FILES_COMPARED = 5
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
        # `git gc` after a rewrite of the history also takes the old commit away.
        is_the_same = self.before.born is not None and self.before.born == self.after.born
        commit = (is_the_same and self.new.commit) or self.old.commit
        return self.repository.output("cat-file", "-e", commit + "^{tree}") is None

    @cached_property
    def has_lost_its_history(self) -> bool:
        """The commits of a linked worktree or a submodule live on in a folder elsewhere."""
        return self.is_destroyed and self._history_elsewhere is None

    @cached_property
    def _history_elsewhere(self) -> Repository | None:
        if self.before is None or self.repository or within(self.before.common_dir, self.root):
            return None
        folder = self.before.common_dir
        if not os.path.exists(f"{folder}/HEAD"):
            return None
        return Repository(folder, folder, self._occasion.machine.env, self._occasion.deadline)

    @property
    def destroyed_folders(self) -> list[str]:
        """Where git's own files lay. A linked worktree that goes leaves the shared folder as it was."""
        if self.before is None:
            return []
        folders = [f"{self.root}/.git", self.before.git_dir]
        if self._history_elsewhere is None:
            folders.append(self.before.common_dir)
        return folders

    @property
    def saved(self) -> SavedRepository | None:
        if self.before is None:
            return None
        tips = sorted(self.old.tips | self.new.tips)
        return SavedRepository(self.root, self.before.common_dir, self.old.commit, self.before.state, tips)

    def blobs_in(self, commit: str | None, paths: Sequence[str]) -> dict[str, str]:
        repository = self.repository or self._history_elsewhere
        if commit is None or repository is None:
            return {}
        asked = [repository.root + path.removeprefix(self.root) for path in paths]
        files = git_state.files_of(repository, commit, asked)
        return {self.root + path.removeprefix(repository.root): file.blob for path, file in files}

    @cached_property
    def was_staged(self) -> dict[str, IndexLine]:
        return self._staged_in(self.old)

    @cached_property
    def is_staged(self) -> dict[str, IndexLine]:
        return self._staged_in(self.new)

    def _staged_in(self, state: GitState) -> dict[str, IndexLine]:
        return {os.path.join(self.root, line.path): line for line in state.staged if line.is_a_file}

    @cached_property
    def was_merging(self) -> set[str]:
        """The files that git itself had staged, or had left with conflicts."""
        return {os.path.join(self.root, name) for name in self.old.merging}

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
        revisions = [*tips, f"^{self.old.commit}"] if self.old.commit else [*tips]
        command = ("rev-list", "--objects", "--ignore-missing", "--stdin")
        listed = self.repository.output(*command, stdin="\n".join(revisions).encode())
        return blobs | {line.partition(b" ")[0].decode() for line in (listed or b"").splitlines()}

    def dropped_tips(self) -> Iterator[SavedTip]:
        """The branches and stashes that are gone. A branch that has only moved has its reflog, until git prunes it."""
        if self.is_destroyed or self.new is _NOTHING:
            return
        renamed = {commit for ref, commit in self.new.branches.items() if ref not in self.old.branches}
        for ref, commit in self.old.branches.items():
            is_deleted = ref not in self.new.branches and commit not in renamed
            if is_deleted or (self.new.branches.get(ref, commit) != commit and not self._has(commit)):
                yield SavedTip(self.root, ref, commit, "")
        for stash in self.old.stashes:
            if stash.commit not in self.new.tips:
                yield SavedTip(self.root, STASH, stash.commit, stash.label)

    def _has(self, commit: str) -> bool:
        return self.repository is not None and self.repository.commit(commit) is not None

    def stashed_versions(self, path: str) -> Iterator[bytes]:
        """The file as each stash holds it that the call has made."""
        name = os.path.relpath(path, self.root)
        for stash in self.new.stashes:
            if self.repository and stash not in self.old.stashes:
                yield self.repository.blob(f"{stash.commit}:{name}") or self.repository.blob(f"{stash.commit}^3:{name}")

    def lives_on(self, tip: SavedTip, changed_paths: Set[str]) -> bool:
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


def _was_popped(repository: Repository, stash: str, changed_paths: Set[str]) -> bool:
    stashed = repository.records("diff-tree", "-r", "-z", "--name-only", f"{stash}^", stash)
    untracked = []
    if commit := repository.commit(f"{stash}^3"):
        untracked = repository.records("ls-tree", "-r", "-z", "--name-only", commit)
    if not all(os.path.join(repository.root, name) in changed_paths for name in (*stashed, *untracked)):
        return stashes.is_in_work_tree(repository, stash)
    # Something else may have changed the very same files.
    return all(_has_its_edits(repository, stash, name) for name in stashed[:_MOST_STASHED_FILES_COMPARED])


def _has_its_edits(repository: Repository, stash: str, name: str) -> bool:
    base = Traces.of(repository.blob(f"{stash}^:{name}"))
    edits = Traces.of(repository.blob(f"{stash}:{name}")).without(base)
    text = real_text(os.path.join(repository.root, name))
    return text is None or edits.is_empty or edits.live_on_in(Traces.of(os.fsencode(text)).without(base))
