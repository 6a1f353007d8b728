"""Whether unsaved work is an agent session's own."""

from collections.abc import Callable, Container
from functools import cached_property

from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.git_state import GitState, IndexLine
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.steps import History, Step
from fence.undo.checkpoints.tree import FILE, Change, Entry
from fence.undo.store import Store


class Ownership:
    def __init__(self, journal: Journal, store: Store, session: str, up_to: int) -> None:
        """It goes by the steps up to that number."""
        self._journal = journal
        self._store = store
        self._session = session
        self._up_to = up_to

    @cached_property
    def _history(self) -> History:
        return History(self._journal.steps())

    @cached_property
    def _steps(self) -> list[Step]:
        return [step for step in self._history.steps if step.number <= self._up_to]

    @cached_property
    def _by_path(self) -> dict[str, list[tuple[Step, Change]]]:
        by_path: dict[str, list[tuple[Step, Change]]] = {}
        for step in self._steps:
            for change in step.changes:
                by_path.setdefault(change.path, []).append((step, change))
        return by_path

    @cached_property
    def _by_blob_before(self) -> dict[str, list[tuple[Step, Change]]]:
        by_blob: dict[str, list[tuple[Step, Change]]] = {}
        for step in self._steps:
            for change in step.changes:
                if change.before and change.before.blob and change.before.size:
                    by_blob.setdefault(change.before.blob, []).append((step, change))
        return by_blob

    def _is_by_the_session(self, step: Step, path: str) -> bool:
        return any(call.session == self._session for call in self._history.authors(step, path))

    def is_own(self, path: str, committed: Container[str | None] = (), before: float = float("inf")) -> bool:
        """Has nobody else changed the file since it was made, or was last as `committed`?"""
        changes = [(step, change) for step, change in self._by_path.get(path, ()) if step.number < before]
        for step, change in reversed(changes):
            if not self._is_by_the_session(step, path):
                return False
            if origin := self._origin_of(change, step):
                return self.is_own(origin[1].path, committed, before=origin[0].number)
            if self._takes_from_a_stash(step):
                return False
            if change.before is None or _is_committed(change.before, committed):
                return True
        return False

    def _origin_of(self, change: Change, step: Step) -> tuple[Step, Change] | None:
        """Where the new content last went away, if it was moved here, or was stashed and has come back."""
        if change.after is None or change.after.blob is None:
            return None
        for earlier_step, earlier in reversed(self._by_blob_before.get(change.after.blob, ())):
            is_earlier = earlier_step.number <= step.number and earlier is not change
            if is_earlier and earlier.before and earlier.before.content:
                return earlier_step, earlier
        return None

    def _takes_from_a_stash(self, step: Step) -> bool:
        for before, after in step.repositories.values():
            old = git_state.load(self._store, before and before.state)
            new = git_state.load(self._store, after and after.state)
            if old and new and not set(old.stashes) <= set(new.stashes):
                return True
        return False

    def has_a_copy(self, path: str, blob: str) -> bool:
        """Has the session put this content into another file, which still has it?"""
        for other, changes in self._by_path.items():
            step, _ = changes[-1]
            entry = self._journal.tree.get(other)
            if other != path and entry and entry.blob == blob and self._is_by_the_session(step, other):
                return True
        return False

    def has_made(self, root: str, tip: str | None = None) -> bool:
        """Did this repository, or this commit of a branch or a stash, come about during one of its calls?"""
        return self._has_added(root, lambda state: tip is None or tip in state.tips)

    def has_staged(self, root: str, line: IndexLine) -> bool:
        return self._has_added(root, lambda state: line in state.staged)

    def _has_added(self, root: str, is_there: Callable[[GitState], bool]) -> bool:
        for step in reversed(self._steps):
            if root in step.repositories:
                before, _ = step.repositories[root]
                state = git_state.load(self._store, before and before.state)
                if state is None or not is_there(state):
                    return self._is_by_the_session(step, f"{root}/.git")
        return False


def _is_committed(entry: Entry, committed: Container[str | None]) -> bool:
    is_held_by_git = entry.type == FILE and entry.is_held and entry.content is None
    return is_held_by_git or (entry.blob is not None and entry.blob in committed)
