"""Runs the calls that a ledger holds as previewed. Each is judged again, and sent at most once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from fence.enforce import before, holding
from fence.enforce.ledger import Ledger
from fence.enforce.terms import Approval, Ruling, ToolCall
from fence.errors import FenceError
from fence.mcp.client import Client
from fence.mcp.gate import Gate
from fence.session import questions
from fence.verdict import Decision

DONE = "done"
FAILED = "failed"
DECLINED = "declined"
DENIED = "denied"
WAITING = "waiting"
_LONGEST_DETAIL = 2000


class Replayed(NamedTuple):
    id: str
    tool: str
    outcome: str
    """`done`, `failed`, `declined` or `denied`; or `waiting`, if a later replay may still run it."""
    detail: str


def run(
    ledger: Ledger, gate: Gate, command: Sequence[str], ask: Callable[[Ruling], Approval], seconds: float
) -> Iterator[Replayed]:
    """Stops at the first call that fails or is refused, since the later ones may count on it."""
    with ledger.claimed():
        entries = ledger.waiting()
        if not entries:
            return
        with closing(Client(command)) as client:
            client.start()
            for entry in entries:
                outcome, detail = _replay(entry, ledger, gate, client, ask, seconds)
                if outcome != WAITING:
                    ledger.add(replays=entry["id"], outcome=outcome)
                yield Replayed(entry["id"], entry["tool"], outcome, detail)
                if outcome not in (DONE, DECLINED):
                    return


def _replay(
    entry: dict[str, Any],
    ledger: Ledger,
    gate: Gate,
    client: Client,
    ask: Callable[[Ruling], Approval],
    seconds: float,
) -> tuple[str, str]:
    """Returns the outcome and its detail."""
    enforcer = gate.enforcer
    action = gate.action(entry["tool"], entry["arguments"])
    if entry["cwd"] != action.cwd and holding.changed_paths(enforcer.judge.check(action).facts) != entry["paths"]:
        return WAITING, f"Its paths started at {entry['cwd']}, and would now start at {action.cwd}. See --cwd."
    objections = []
    if entry["taint"]:
        objections.append(holding.tainted(action, entry["taint"], Decision.ASK))
    ruling = before(enforcer, ToolCall([action], objections=objections))
    if ruling.waits:
        ruling = before(enforcer, ruling.answered(ask(ruling)))
    if not ruling.runs:
        return _why_not(ruling), questions.refusal(ruling)
    # On record before it is sent: after a crash, not at all is safer than twice.
    ledger.add(replays=entry["id"], outcome="started")
    try:
        succeeded, said = client.call(action.subject, holding.outgoing(ruling, action.arguments), seconds)
    except FenceError as error:
        return FAILED, f"{error}. It may have run, so it will not be sent again."
    outcome = DONE if succeeded else FAILED
    return outcome, said[:_LONGEST_DETAIL]


def _why_not(ruling: Ruling) -> str:
    if ruling.approval is Approval.DECLINED:
        return DECLINED
    if ruling.verdict.decision is Decision.DENY and not ruling.verdict.failures:
        return DENIED
    return WAITING
