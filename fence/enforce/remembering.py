"""Enters each event of an agent session in its memory."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from fence.enforce.enforcer import Case
from fence.enforce.memory import Event
from fence.enforce.terms import Approval, Fate, Ruling
from fence.facts import Fact, Tag, Write
from fence.stakes.paths import within
from fence.system.portable import os
from fence.undo.store import id_of
from fence.verdict import Decision

_MOST_WRITES = 50
_SECONDS_OF_SLACK = 3
"""Between a call's end and the hook's hearing of it."""


def call_starts(case: Case, ruling: Ruling) -> None:
    memory = case.memory
    if memory is None:
        return
    call_id = id_of(case.call.id)
    if ruling.decision.stops:
        memory.note(Event.STOPPED, id=call_id, decision=ruling.decision)
    approves = []
    if ruling.verdict.decision is Decision.ASK:
        from fence.enforce import consent

        approves = consent.asked_for(ruling.verdict)
    if ruling.approval is Approval.GRANTED:
        memory.note(Event.YES, approves=approves)
    # An agent that gives its calls no id may repeat a declined one, and the repeat must not pass for a yes.
    if ruling.fate is Fate.ASKED or (ruling.runs and (ruling.observed_in or not case.terms.holds_the_call)):
        memory.note(
            Event.START,
            id=call_id,
            key=case.key,
            turn=case.call.labels.turn,
            is_asked=ruling.waits,
            approves=ruling.waits and approves,
            writes=_writes_elsewhere(case, ruling.verdict.facts),
        )
    if ruling.runs and ruling.told:
        memory.note(Event.LOSS, id=call_id, is_foreseen=True)


def _writes_elsewhere(case: Case, facts: Sequence[Fact]) -> dict[str, float | None]:
    """The files outside the workspace that the call writes, each with the time of its last change."""
    workspace = case.machine.workspace
    writes = [fact for fact in facts if isinstance(fact, Write) and not fact.host]
    paths = [path for fact in writes if Tag.SCRATCH not in fact.stake.tags for path in fact.paths]
    outside = [path for path in paths if not (workspace and within(path, workspace)) and not path.startswith("/dev/")]
    return {path: _last_change(path) for path in outside[:_MOST_WRITES]}


def _last_change(path: str) -> float | None:
    with suppress(OSError):
        return os.lstat(path).st_ctime
    return None


def call_ends(case: Case) -> None:
    if case.memory is None:
        return
    seconds = case.call.labels.seconds_run
    began = None if seconds is None else time.time() - seconds - _SECONDS_OF_SLACK
    case.memory.note(Event.END, key=case.key, began=began)


def losses(case: Case, snapshot_ids: Iterable[str]) -> None:
    if case.memory:
        for snapshot_id in snapshot_ids:
            case.memory.note(Event.LOSS, id=snapshot_id)


def turn_starts(case: Case) -> None:
    if case.memory:
        case.memory.note(Event.PROMPT)
        case.memory.forget_old_sessions(case.settings.snapshot_max_days)
