"""The snapshot before a call, and what may be promised because of it."""

import errno
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from fence.enforce.enforcer import Case
from fence.enforce.messages import Undo
from fence.facts import Fact, Loss, Owner, Stake, Unknown
from fence.policy.engine import Engine
from fence.policy.layers import NO_UNDO_RULE
from fence.stakes import owners
from fence.stakes.preview import some
from fence.stakes.undoable import is_undoable
from fence.system.portable import from_native
from fence.text.redaction import redact
from fence.undo import losses
from fence.verdict import UNDO_HOLDS, Decision, Finding, Verdict, by_severity, with_failure, with_findings

if TYPE_CHECKING:
    from fence.undo.store import Snapshot


def save(case: Case, verdict: Verdict) -> tuple[Verdict, "Snapshot | None"]:
    """If what the call would destroy cannot be saved, the verdict gains an ask that says so."""
    verdict, snapshot = _take_the_snapshot(case, verdict)
    if any(finding.code == UNDO_HOLDS for finding in verdict.findings):
        verdict = _asking_unless_held(verdict, snapshot)
    return verdict, snapshot


def _asking_unless_held(verdict: Verdict, snapshot: "Snapshot | None") -> Verdict:
    holdings = snapshot and losses.Holdings(snapshot, verdict.facts)
    findings = []
    for finding in verdict.findings:
        if finding.code == UNDO_HOLDS and not (holdings and holdings.covers(finding.fact)):
            findings.append(finding._replace(decision=Decision.ASK, code="no_undo"))
        else:
            findings.append(finding)
    return replace(verdict, findings=by_severity(findings))


def _take_the_snapshot(case: Case, verdict: Verdict) -> tuple[Verdict, "Snapshot | None"]:
    if not (case.settings.snapshots and losses.worth_saving(verdict.facts)):
        return verdict, None
    from fence.undo import capture, draft, store

    call = case.call
    # An answered call is saved again, since the files may have changed while the person made up their mind.
    is_answered = call.answer is not None
    is_asked = verdict.decision is Decision.ASK and not (case.is_rehearsed or is_answered)
    said = store.ASKED if is_asked else store.SILENT
    try:
        snapshot = capture.before(
            call.action, verdict.facts, case.machine, case.settings, call.id, said, again=is_answered
        )
    except draft.TooLarge as limit:
        return _without_undo(case, verdict, str(limit)), None
    # A snapshot's failure must leave the findings standing.
    except Exception as error:
        return _after_a_failure(case, verdict, error), None
    return verdict, snapshot


def _after_a_failure(case: Case, verdict: Verdict, error: Exception) -> Verdict:
    if isinstance(error, PermissionError) and error.errno == errno.EBUSY:
        file = case.machine.shorten(from_native(error.filename))
        return _without_undo(case, verdict, f"another program has {file} open, and lets nobody read it")
    cause = "the snapshot could not be saved"
    return _without_undo(case, with_failure(verdict, f"{cause} ({error})"), cause)


def _without_undo(case: Case, verdict: Verdict, cause: str) -> Verdict:
    unsaved = losses.worth_saving(verdict.facts)
    if all(owners.of(case.machine, fact) == {Owner.OWN} for fact in unsaved):
        return verdict
    paths = tuple(path for fact in unsaved for path in fact.paths)
    fact = Unknown(stake=_stake_of_a_search(unsaved), paths=paths)
    finding = Finding(NO_UNDO_RULE, Decision.ASK, f"There is no undo for this: {cause}.", fact, code="no_undo")
    engine = Engine(case.policy, case.machine, case.call.action, verdict.facts)
    return with_findings(verdict, list(engine.lifted(finding)))


def _stake_of_a_search(facts: list[Fact]) -> Stake:
    """Keeps the mark of a search, so that an exception for it does not come to cover the whole folder."""
    for fact in facts:
        if fact.stake.loss and fact.stake.loss.pick:
            return Stake(loss=Loss(pick=fact.stake.loss.pick))
    return Stake()


def note_refusal(case: Case) -> None:
    from fence.undo import capture

    # Undo can also tell from the disk that the call did not run.
    with suppress(OSError):
        capture.note_refusal(case.machine, case.call.id)


def promise(case: Case, verdict: Verdict, snapshot: "Snapshot | None") -> Undo:
    """Undo is promised for each loss by itself, and only if the snapshot holds it."""
    if snapshot is None:
        return Undo()
    from fence.undo.store import DELETION

    holdings = losses.Holdings(snapshot, verdict.facts)
    held = [finding for finding in verdict.objections if holdings.covers(finding.fact)]
    if not held:
        return Undo()
    settled = [finding for finding in held if is_undoable(finding.fact, verdict.facts)]
    undo = "fence undo"
    # Without an id, undo passes over edits. A notice may be read much later.
    if snapshot.kind != DELETION or verdict.decision is Decision.WARN:
        undo += f" {snapshot.id}"
    if len(held) < len(verdict.objections):
        subjects = list(dict.fromkeys(redact(finding.fact.subject, case.secrets) for finding in held))
        return Undo(f"`{undo}` can bring back only {some(subjects)}, and not the rest.", settled)
    if verdict.decision is Decision.WARN:
        return Undo(f"To bring it back, run: {undo}", settled)
    return Undo(f"A snapshot is saved, so `{undo}` can bring it back.", settled)
