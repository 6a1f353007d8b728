"""The one way to enforce: judge a call, save what it would destroy, decide, count and record it, take a checkpoint."""

from typing import TYPE_CHECKING

from fence.audit import failures
from fence.enforce import deciding, observing, remembering, saving
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.recording import Record
from fence.enforce.terms import Abandoned, Asker, Fate, Ruling, ToolCall
from fence.errors import FenceError, cause_of
from fence.guard import verdict_on
from fence.policy import loosening
from fence.system.budget import OutOfTime
from fence.verdict import Decision, Verdict, combined, with_failure, with_findings

if TYPE_CHECKING:
    from fence.undo.store import Snapshot


def before(enforcer: Enforcer, call: ToolCall) -> Ruling:
    """If Fence is the asker and the ruling waits, put the question and hand in `ruling.answered(…)`."""
    terms = enforcer.terms
    if terms.holds_the_call:
        ruling = _rule_on_a_held_call(enforcer, call)
    else:
        case = Case(enforcer, call)
        ruling = _enforce(case, _judge(case))
    failures.record(enforcer.judge.env, terms.hooked_agent or terms.source, call.id, ruling.verdict.failures)
    return ruling


def _rule_on_a_held_call(enforcer: Enforcer, call: ToolCall) -> Ruling:
    """The same steps, with what only the holder of a call can add."""
    from fence.enforce import holding

    try:
        enforcer.refresh()
        case = Case(enforcer, call)
        verdict = holding.with_objections(case, _judge(case))
        ruling = holding.completed(case, _enforce(case, verdict))
    # A proxy must outlive a fault in one call, and must not let that call through.
    except Exception as error:
        ruling = deciding.after_a_fault(enforcer.terms, call, cause_of(error))
    if not ruling.runs:
        enforcer.refresh_next_time()  # The person may now add an exception, or mend a pack.
    return ruling


def _judge(case: Case) -> Verdict:
    loosening.carry_trust_over(case.machine, case.policy)
    verdicts = [
        verdict_on(action, case.machine, case.policy, follows_reads=case.follows_taint) for action in case.call.actions
    ]
    verdict = combined(verdicts)
    if case.failures:
        verdict = with_failure(verdict, case.failures[0])
    if verdict.decision is Decision.ASK:
        verdict = _without_needless_asks(case, verdict)
    if case.settings.taint != "off" and not case.terms.holds_the_call:
        from fence.enforce import stored_taint

        verdict = with_findings(verdict, list(stored_taint.objections(case, verdict)))
    return verdict


def _without_needless_asks(case: Case, verdict: Verdict) -> Verdict:
    from fence.enforce import consent, masked_reads

    verdict = masked_reads.with_certain_ones_passed(case, verdict)
    if case.memory:
        return consent.with_earlier_ones(verdict, case.memory)
    return verdict


def _enforce(case: Case, verdict: Verdict) -> Ruling:
    try:
        return _save_decide_and_record(case, verdict)
    except OutOfTime:
        ruling = deciding.cut_short(case, verdict)
        Record(case, ruling, None).write()
        return ruling


def _save_decide_and_record(case: Case, verdict: Verdict) -> Ruling:
    snapshot = None
    verdict = _with_limits(case, verdict, counting=False)
    if _may_run(case, verdict):
        verdict, snapshot = saving.save(case, verdict)
    if not case.call.is_awaited():
        raise Abandoned

    ruling = deciding.decide(case, verdict, snapshot)
    if ruling.waits and case.terms.asker is Asker.FENCE:
        return ruling  # It is counted and recorded when it comes back with the answer.
    if ruling.fate in (Fate.RUNS, Fate.ASKED):
        ruling = _counted(case, ruling, snapshot)
    if ruling.fate is Fate.REFUSED and (snapshot or case.call.answer):
        saving.note_refusal(case)
    ruling = observing.call_starts(case, _recorded(case, ruling, snapshot), snapshot)
    remembering.call_starts(case, ruling)
    return ruling


def _may_run(case: Case, verdict: Verdict) -> bool:
    if case.is_rehearsed:
        return True
    return not (case.is_previewed or case.lacks_a_yes or verdict.decision is Decision.DENY)


def _counted(case: Case, ruling: Ruling, snapshot: "Snapshot | None") -> Ruling:
    """Counts the call against its limits. Another call may have taken the last place since they were checked."""
    verdict = _with_limits(case, ruling.verdict, counting=True)
    exceeds_a_limit = verdict is not ruling.verdict
    if exceeds_a_limit and not case.is_rehearsed:
        return deciding.decide(case, verdict, snapshot)
    return ruling


def _with_limits(case: Case, verdict: Verdict, *, counting: bool) -> Verdict:
    """Adds a refusal for each limit that the call would exceed. With none, it returns the very same verdict."""
    if not verdict.findings or case.call.is_counted or verdict.decision is Decision.DENY:
        return verdict
    limited = [(rule, finding) for rule, finding in case.rules_behind(verdict) if rule.limit]
    if not limited:
        return verdict
    from fence.enforce.limits import StoredCounters

    counters = case.enforcer.counters or StoredCounters(case.machine.folders, case.seconds_for_a_lock / 2)
    try:
        refusals = counters.exceeded(limited, case.call.action, case.call.id, counting=counting)
    except (OSError, FenceError) as error:
        if counting:
            return verdict  # The check before the counting has reported it.
        return with_failure(verdict, f"the limits could not be counted ({error})")
    return with_findings(verdict, refusals)


def _recorded(case: Case, ruling: Ruling, snapshot: "Snapshot | None") -> Ruling:
    record = Record(case, ruling, snapshot)
    is_silent_read = not case.is_mutation and ruling.verdict.decision is Decision.ALLOW
    if is_silent_read and case.terms.records_reads_later and case.enforcer.log_works:
        return ruling._replace(owed=record)
    if problem := record.write():
        return deciding.unrecorded(case, ruling, problem)
    return ruling
