"""Whether unsaved work is an agent session's own."""

import bisect
from collections.abc import Callable, Container, Iterator, Mapping, Set
from functools import cached_property

from fence.undo.checkpoints import git_state
from fence.undo.checkpoints.git_state import GitState, IndexLine
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.steps import History, Step
from fence.undo.checkpoints.tree import FILE, Change, Entry, GitRecord
from fence.undo.store import STASH, SavedTip, Store


class Ownership:
    def __init__(self, journal: Journal, store: Store, session: str, up_to: int) -> None:
        """It goes by the steps up to that number."""
        self._journal = journal
        self._store = store
        self._session = session
        self._up_to = up_to
        self._states: dict[str | None, GitState | None] = {}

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
                if change.before and change.before.blob and change.before.stored_bytes:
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
        went_away = self._by_blob_before.get(change.after.blob, [])
        up_to_here = bisect.bisect(went_away, step.number, key=lambda pair: pair[0].number)
        for earlier_step, earlier in reversed(went_away[max(up_to_here - 2, 0) : up_to_here]):
            if earlier is not change:
                return earlier_step, earlier
        return None

    def _takes_from_a_stash(self, step: Step) -> bool:
        for before, after in step.repositories.values():
            old = self._state(before)
            new = self._state(after)
            if old and new and not set(old.stashes) <= set(new.stashes):
                return True
        return False

    def is_made_by_commands(self, path: str) -> bool:
        """Has it only ever been written by programs that agents ran, in any session?"""
        for step, change in reversed(self._by_path.get(path, ())):
            authors = self._history.authors(step, path)
            if not authors or any(call.paths is not None for call in authors) or self._origin_of(change, step):
                return False
            if change.before is None:
                return True
        return False

    def has_a_copy(self, path: str, blob: str) -> bool:
        """Has the session put this content into another file, which still has it?"""
        return any(other != path for other in self._written_by_blob.get(blob, ()))

    @cached_property
    def _written_by_blob(self) -> dict[str, list[str]]:
        written: dict[str, list[str]] = {}
        for path, changes in self._by_path.items():
            step, _ = changes[-1]
            entry = self._journal.tree.get(path)
            if entry and entry.blob and self._is_by_the_session(step, path):
                written.setdefault(entry.blob, []).append(path)
        return written

    def has_made_the_repository(self, root: str) -> bool:
        return self._step_that_added(root, lambda state: True) is not None

    def has_staged(self, root: str, line: IndexLine) -> bool:
        return self._step_that_added(root, lambda state: line in state.staged) is not None

    def owns_a_tip(self, tip: SavedTip, commits: Set[str], files: Mapping[str, str | None]) -> bool:
        """It alone holds `commits`. These change `files`, each of which is given with its committed blob."""
        if tip.ref != STASH and not self._step_that_added(tip.repository, lambda state: tip.ref in state.branches):
            return False
        made = self._step_that_began(tip.repository, commits)
        # A session can stash or commit the person's work.
        return made is not None and all(self._was_own_when_put_away(path, blob, made) for path, blob in files.items())

    def _step_that_began(self, root: str, commits: Set[str]) -> Step | None:
        """The one that made the first of these commits. None if anybody else has made one of them."""
        first = None
        seen: set[str] = set()
        for step, old, new in reversed(list(self._states_of(root))):
            if old and (old.tips & commits) - seen:
                return None
            if new and (appeared := (new.tips & commits) - seen):
                if not self._is_by_the_session(step, f"{root}/.git"):
                    return None
                first = first or step
                seen |= appeared
        return first

    def _was_own_when_put_away(self, path: str, committed: str | None, since: Step) -> bool:
        for step, change in self._by_path.get(path, ()):
            if step.number >= since.number:
                held_no_work = change.before is None or _is_committed(change.before, [committed])
                return held_no_work or self.is_own(path, [committed], before=step.number)
        return True

    def _step_that_added(self, root: str, is_there: Callable[[GitState], bool]) -> Step | None:
        """None unless that was one of the session's."""
        for step, old, _ in self._states_of(root):
            if old is None or not is_there(old):
                return step if self._is_by_the_session(step, f"{root}/.git") else None
        return None

    def _states_of(self, root: str) -> Iterator[tuple[Step, GitState | None, GitState | None]]:
        """Before and after each change to a repository, the newest first."""
        for step in reversed(self._steps):
            if root in step.repositories:
                old, new = (self._state(record) for record in step.repositories[root])
                yield step, old, new

    def _state(self, record: GitRecord | None) -> GitState | None:
        digest = record.state if record else None
        if digest not in self._states:
            self._states[digest] = git_state.load(self._store, digest)
        return self._states[digest]


def _is_committed(entry: Entry, committed: Container[str | None]) -> bool:
    is_held_by_git = entry.type == FILE and entry.is_held and entry.content is None
    return is_held_by_git or (entry.blob is not None and entry.blob in committed)
