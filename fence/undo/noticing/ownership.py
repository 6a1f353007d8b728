"""Whether what a call has destroyed was its own agent session's."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from fence.stakes.git import Repository
from fence.undo.authorship import Authorship, Hand
from fence.undo.checkpoints.git_state import IndexLine
from fence.undo.checkpoints.journal import Journal
from fence.undo.store import SavedTip, Store


class Ownership:
    def __init__(self, journal: Journal, store: Store, session: str, up_to: int) -> None:
        """It goes by the steps up to that number."""
        self._journal = journal
        self._store = store
        self._session = session
        self._up_to = up_to

    @cached_property
    def _authorship(self) -> Authorship:
        return Authorship(self._journal, self._store, self._up_to)

    def _is_the_sessions(self, hands: Iterable[Hand]) -> bool:
        return all(any(call.session == self._session for call in hand) for hand in hands)

    def is_own(self, path: str, committed: Sequence[str | None] = ()) -> bool:
        return self._authorship.is_all_by(self._session, path, committed)

    def owns_a_tip(self, repository: Repository | None, tip: SavedTip) -> bool:
        if repository is None:
            return False
        return self._is_the_sessions(self._authorship.of_a_tip(repository, tip.ref, tip.commit))

    def has_made_the_repository(self, root: str) -> bool:
        return self._is_the_sessions(self._authorship.of_a_repository(root))

    def has_staged(self, root: str, line: IndexLine) -> bool:
        return self._is_the_sessions([self._authorship.hand_that_added(root, lambda state: line in state.staged)])

    def is_made_by_commands(self, path: str) -> bool:
        """Has it only ever been written by programs that agents ran, in any session?"""
        return all(hand and all(call.paths is None for call in hand) for hand in self._authorship.of_a_file(path))

    def has_a_copy(self, path: str, blob: str) -> bool:
        """Has the session put this content into another file, which still has it?"""
        return any(other != path and self._has_written(other) for other in self._changed_by_blob.get(blob, ()))

    def _has_written(self, path: str) -> bool:
        link = self._authorship.last_change(path)
        return link is not None and self._is_the_sessions([self._authorship.hand_in(link.step, path)])

    @cached_property
    def _changed_by_blob(self) -> dict[str, list[str]]:
        changed: dict[str, list[str]] = {}
        for path in self._authorship.paths:
            entry = self._journal.tree.get(path)
            if entry and entry.blob:
                changed.setdefault(entry.blob, []).append(path)
        return changed
