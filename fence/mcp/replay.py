"""Runs the calls that a ledger holds as previewed. Each is judged again, and sent at most once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from fence.enforce.enforcement import Approval
from fence.enforce.ledger import Ledger
from fence.errors import FenceError
from fence.mcp.client import Client
from fence.mcp.gate import Gate
from fence.session import changed_paths, tainted
from fence.session.passage import Passage
from fence.verdict import Decision

DONE, DECLINED = "done", "declined"


class Replayed(NamedTuple):
    id: str
    tool: str
    outcome: str
    """`done`, `failed`, `declined` or `denied`; or `waiting`, if a later replay may still run it."""
    detail: str


def run(
    ledger: Ledger, gate: Gate, command: Sequence[str], ask: Callable[[Passage], Approval], seconds: float
) -> Iterator[Replayed]:
    """Stops at the first call that fails or is refused, since the later ones may count on it."""
    with ledger.claimed():
        if not (entries := ledger.waiting()):
            return
        with closing(Client(command)) as client:
            client.start()
            for entry in entries:
                outcome, detail = _replay(entry, ledger, gate, client, ask, seconds)
                if outcome != "waiting":
                    ledger.add(replays=entry["id"], outcome=outcome)
                yield Replayed(entry["id"], entry["tool"], outcome, detail)
                if outcome not in (DONE, DECLINED):
                    return


def _replay(
    entry: dict[str, Any],
    ledger: Ledger,
    gate: Gate,
    client: Client,
    ask: Callable[[Passage], Approval],
    seconds: float,
) -> tuple[str, str]:
    session, action = gate.session, gate.action(entry["tool"], entry["arguments"])
    if entry["cwd"] != action.cwd and changed_paths(session.judge.check(action)) != entry["paths"]:
        return "waiting", f"Its paths started at {entry['cwd']}, and would now start at {action.cwd}. See --cwd."
    objections = [tainted(action, entry["taint"], Decision.ASK)] if entry["taint"] else []
    passage = session.admit(Passage(action, objections=objections), can_ask=lambda: True)
    if passage.waits:
        passage = session.admit(passage, answer=passage.answer(ask(passage)))
    if not passage.runs:
        is_denied = passage.outcome.verdict.decision is Decision.DENY and not passage.outcome.verdict.failures
        return (
            DECLINED if passage.outcome.approval is Approval.DECLINED else "denied" if is_denied else "waiting",
            passage.refusal,
        )
    # On record before it is sent: after a crash, not at all is safer than twice.
    ledger.add(replays=entry["id"], outcome="started")
    try:
        succeeded, said = client.call(action.subject, passage.outgoing(action.arguments), seconds)
    except FenceError as error:
        return "failed", f"{error}. It may have run, so it will not be sent again."
    return DONE if succeeded else "failed", said[:2000]
