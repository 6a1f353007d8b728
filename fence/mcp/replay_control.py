"""What `fence mcp replay` decides around a replay: which calls wait, who agrees to them, and whether it stopped."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fence.enforce.ledger import Ledger
from fence.enforce.terms import Approval, Asker, Mode, Ruling, Terms
from fence.mcp.replay import DECLINED, DONE, Replayed
from fence.session import questions

_LISTED_KEYS = ("id", "tool", "risk", "effect", "taint")


def waiting_calls(ledger: Ledger) -> list[dict[str, Any]]:
    """Without their arguments, which may hold secrets."""
    with ledger.claimed():
        return [{key: call[key] for key in _LISTED_KEYS} for call in ledger.waiting()]


class Consent(NamedTuple):
    yes: bool
    """The person has agreed in advance, to every call but a tainted one."""
    can_ask: bool
    ask: Callable[[str], bool]

    @property
    def terms(self) -> Terms:
        if self.can_ask and not self.yes:
            return Terms("replay", Asker.FENCE, Mode.CONFIRMED)
        return Terms("replay", Asker.FENCE, Mode.REAL)

    def approval(self, ruling: Ruling) -> Approval:
        is_tainted = bool(ruling.call.objections)
        if self.yes and not is_tainted:
            return Approval.GRANTED
        if not self.can_ask:
            return Approval.REFUSED
        if self.ask(questions.question(ruling)):
            return Approval.GRANTED
        return Approval.DECLINED


def stopped_at(replayed: Sequence[Replayed]) -> Replayed | None:
    """The call that failed or was refused, if the replay did not reach its end."""
    for call in replayed:
        if call.outcome not in (DONE, DECLINED):
            return call
    return None
