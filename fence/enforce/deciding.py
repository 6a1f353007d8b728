"""From a verdict to a ruling: whether the call runs, who is asked, and in what words."""

import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fence.enforce import saving
from fence.enforce.enforcer import Case
from fence.enforce.messages import Undo, compose
from fence.enforce.terms import Approval, Asker, Fate, Mode, Ruling, Terms, ToolCall
from fence.errors import FenceError
from fence.facts import Unknown
from fence.system import once
from fence.text import wording
from fence.verdict import Decision, Finding, Verdict, with_failure, with_findings

if TYPE_CHECKING:
    from fence.undo.store import Snapshot

FAILED_RULE = "fence-failed"
# A refusal with one of these codes may be temporary, so the agent is free to try again.
_TEMPORARY_CODES = ("limit_reached", "failure")
ASKS = "Fence asks:"
_REFUSES = "Fence refused:"
_WARNS = "Fence warns:"
# Why a call that needed a yes does not run, by what the person said.
_WITHOUT_A_YES = {
    Approval.REFUSED: "Fence needs the person's approval:",
    Approval.TIMED_OUT: "The person did not answer in time, so this did not run:",
    Approval.GRANTED: "What is at stake changed after the person approved, so this did not run:",
}
_MOST_LOSSES_TOLD = 100


def decide(case: Case, verdict: Verdict, snapshot: "Snapshot | None") -> Ruling:
    call = case.call
    if case.terms.holds_the_call and verdict.failures and verdict.decision is not Decision.DENY:
        verdict = with_findings(verdict, [_failure(f"Fence failed: {verdict.failures[0]}.", Decision.DENY)])
    if case.is_rehearsed:
        return _rehearsed(call, verdict)
    if verdict.decision is Decision.DENY:
        return _refused(call, verdict)
    if case.is_previewed:
        return _previewed(case, verdict)
    if verdict.decision is Decision.ASK or case.lacks_a_yes:
        return _needing_a_yes(case, verdict, snapshot)
    if verdict.decision is Decision.WARN:
        undo = saving.promise(case, verdict, snapshot)
        return Ruling(call, Fate.RUNS, verdict, notice=_warning(verdict, undo), told=_lost_in(undo.settles))
    return Ruling(call, Fate.RUNS, verdict, notice=_warning(verdict, Undo()))


def _lost_in(findings: Sequence[Finding]) -> list[str]:
    losses = [finding.fact.stake.loss for finding in findings if finding.fact.stake.loss]
    lost: list[str] = []
    for loss in losses:
        lost += loss.roots if loss.is_partial else loss.only_here
        lost += [tip.commit for tip in loss.tips]
    if len(lost) > _MOST_LOSSES_TOLD:
        return [root for loss in losses for root in loss.roots][:_MOST_LOSSES_TOLD]
    return lost


def _failure(message: str, decision: Decision) -> Finding:
    return Finding(FAILED_RULE, decision, message, Unknown(), code="failure")


def _about_fence(verdict: Verdict) -> list[str]:
    """What the person should know about Fence's own state."""
    # An untrusted project file is worth a word only when it may explain an objection.
    if verdict.objections:
        return wording.warnings(verdict)
    if verdict.failures:
        return wording.warnings(Verdict(failures=verdict.failures))
    return []


def _warning(verdict: Verdict, undo: Undo) -> str:
    """For a call that nothing stops."""
    lines = _about_fence(verdict)
    if verdict.decision is Decision.WARN:
        lines.insert(0, compose(_WARNS, verdict, undo))
    return "\n".join(lines)


def _stopped(call: ToolCall, fate: Fate, verdict: Verdict, approval: Approval | None, reason: str) -> Ruling:
    return Ruling(call, fate, verdict, reason=reason, notice="\n".join(_about_fence(verdict)), approval=approval)


def _rehearsed(call: ToolCall, verdict: Verdict) -> Ruling:
    lines = wording.warnings(verdict)
    if verdict.objections:
        lines = [f"Fence would {verdict.decision} this:", *wording.lines(verdict), *lines]
    return Ruling(call, Fate.RUNS, verdict, notice="\n".join(lines))


def _previewed(case: Case, verdict: Verdict) -> Ruling:
    if verdict.decision is Decision.WARN and not case.lacks_a_yes:
        return Ruling(case.call, Fate.PREVIEWED, verdict, notice=_warning(verdict, Undo()))
    return Ruling(case.call, Fate.PREVIEWED, verdict)


def _refused(call: ToolCall, verdict: Verdict) -> Ruling:
    refusals = [finding for finding in verdict.findings if finding.decision is Decision.DENY]
    closing = "Do not try to get round this refusal."
    if all(finding.code in _TEMPORARY_CODES for finding in refusals):
        closing = ""
    return _stopped(call, Fate.REFUSED, verdict, None, compose(_REFUSES, verdict, closing=closing))


def _who_asks(case: Case) -> Asker:
    if case.settings.on_ask != "prompt":
        return Asker.NOBODY
    if case.terms.asker is Asker.NOBODY or case.call.answer or not case.call.can_ask_now():
        return Asker.NOBODY
    return case.terms.asker


def _needing_a_yes(case: Case, verdict: Verdict, snapshot: "Snapshot | None") -> Ruling:
    from fence.enforce import approvals

    call = case.call
    if call.answer is None:
        return _without_a_yes(case, verdict, snapshot, Approval.REFUSED)
    said = call.answer.approval
    if said is Approval.GRANTED and call.answer.digest == approvals.digest_of(call.actions, verdict):
        return Ruling(call, Fate.RUNS, verdict, approval=Approval.GRANTED)
    if said in (Approval.DECLINED, Approval.CANCELLED):
        reason = compose(f"The person {said} this, so it did not run:", verdict, closing="Do not try it another way.")
        return _stopped(call, Fate.REFUSED, verdict, said, reason)
    return _without_a_yes(case, verdict, snapshot, said)


def _without_a_yes(case: Case, verdict: Verdict, snapshot: "Snapshot | None", said: Approval) -> Ruling:
    """The call runs if `fence allow` has let it through. Otherwise it is asked about, or refused if nobody can ask."""
    from fence.enforce import approvals

    call = case.call
    asker = _who_asks(case)
    code = None
    try:
        if approvals.use(case.machine.folders, call.actions, verdict, call.id):
            return Ruling(call, Fate.RUNS, verdict, notice="Fence: you allowed this once.", approval=Approval.GRANTED)
        if asker is not Asker.FENCE and verdict.decision is Decision.ASK:
            code = approvals.offer(case.machine, call.actions, verdict, case.secrets)
    except (OSError, FenceError) as error:
        verdict = with_failure(verdict, f"no approval code could be stored ({error})")
        if asker is Asker.FENCE:
            asker = Asker.NOBODY
    undo = saving.promise(case, verdict, snapshot)
    if asker is Asker.NOBODY:
        return _refused_with_a_code(call, verdict, said, code, undo)
    hint = f"to stop being asked: fence allow {code} --always" if code else ""
    return _stopped(call, Fate.ASKED, verdict, Approval.PROMPTED, compose(ASKS, verdict, undo, hint=hint))


def _refused_with_a_code(call: ToolCall, verdict: Verdict, said: Approval, code: str | None, undo: Undo) -> Ruling:
    closing = "It did not run. If it is really needed, ask them to run it."
    if code:
        closing = f"If it is needed, ask them to run `fence allow {code}` in their own terminal, then repeat this call."
    # Nothing has run, so there is nothing to undo.
    reason = compose(_WITHOUT_A_YES[said], verdict, undo._replace(sentence=""), closing=closing)
    approval = Approval.TIMED_OUT if said is Approval.TIMED_OUT else Approval.REFUSED
    return _stopped(call, Fate.REFUSED, verdict, approval, reason)


def cut_short(case: Case, verdict: Verdict) -> Ruling:
    """The time is up. The findings stand, and nothing that may be unsaved or uncounted goes through unasked."""
    verdict = with_findings(verdict, [_failure("Fence ran out of time.", Decision.ASK)])
    if verdict.decision is Decision.ASK and _who_asks(case) is Asker.AGENT:
        return _stopped(case.call, Fate.ASKED, verdict, Approval.PROMPTED, compose(ASKS, verdict))
    return _stopped(case.call, Fate.REFUSED, verdict, None, compose(_REFUSES, verdict))


def unrecorded(case: Case, ruling: Ruling, problem: str) -> Ruling:
    """The log could not be written."""
    verdict = with_failure(ruling.verdict, problem)
    if case.terms.holds_the_call:
        return decide(case, verdict, None)
    notices = [ruling.notice]
    # A full disk fails every record, and the person is told once a day.
    if once.is_first_time(case.machine.env, f"{datetime.date.today()} {problem}"):
        notices.append(wording.printable(f"Fence failed: {problem}"))
    return ruling._replace(verdict=verdict, notice="\n".join(filter(None, notices)))


def after_a_fault(terms: Terms, call: ToolCall, cause: str) -> Ruling:
    verdict = Verdict((_failure(f"Fence failed: {cause}.", Decision.DENY),), failures=(cause,))
    reason = "\n".join(wording.lines(verdict))
    fate = Fate.RUNS if terms.mode is Mode.REHEARSED else Fate.REFUSED
    return Ruling(call, fate, verdict, reason=reason, notice=reason)
