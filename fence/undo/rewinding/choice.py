"""Which of the agents' changes are meant."""

from collections.abc import Sequence
from typing import NamedTuple

from fence.stakes.paths import within
from fence.undo.checkpoints.steps import Caller


class Choice(NamedTuple):
    since: float
    """Only the calls that started then or later."""
    session: str | None = None
    call_id: str | None = None
    paths: Sequence[str] = ()

    def has_call(self, call: Caller) -> bool:
        return call.started >= self.since and self.session in (None, call.session) and self.call_id in (None, call.id)

    def has_path(self, path: str) -> bool:
        return not self.paths or any(within(path, wanted) for wanted in self.paths)

    def is_in_doubt(self, authors: Sequence[Caller]) -> bool:
        """Could another agent session just as well have made this change?"""
        return self.session is not None and any(call.is_hooked and call.session != self.session for call in authors)
