"""What every enforcing entry point does with a call: limits, a snapshot, approval, and the record."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from fence.action import Action
from fence.audit import trail
from fence.errors import FenceError
from fence.facts import Loss, Stake, Unknown
from fence.guard import Judge, verdict_on
from fence.policy.engine import Engine
from fence.policy.layers import NO_UNDO_RULE
from fence.stakes.machine import Machine
from fence.stakes.preview import some
from fence.system.budget import OutOfTime, seconds_until
from fence.text import wording
from fence.text.redaction import redact
from fence.undo import losses
from fence.verdict import Decision, Finding, Verdict, by_severity, with_findings

if TYPE_CHECKING:
    from fence.enforce.limits import Counters
    from fence.undo.store import Snapshot

FAILED_RULE = "fence-failed"
_MENDABLE = ("limit_reached", "failure")


class Approval(StrEnum):
    PROMPTED = "prompted"
    """The agent puts the question, and does not tell how it was answered."""
    GRANTED = "granted"
    REFUSED = "refused"
    """There was nobody to ask."""
    DECLINED = "declined"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"


class Answer(NamedTuple):
    approval: Approval
    digest: str
    """Of the call and the findings that were shown."""


class Terms(NamedTuple):
    """How one entry point enforces."""

    source: str = "hook"
    agent_asks: bool = False
    """Whether the agent puts an ask to the person."""
    can_ask: Callable[[], bool] | None = None
    """If the entry point can ask, an ask goes back unrecorded, for it to return with the answer."""
    answer: Answer | None = None
    refuses_on_failure: bool = False
    dry_run: bool = False
    previews: bool = False
    """The call is shown and not run, so there is nothing to ask, save or count."""
    counters: "Counters | None" = None
    """Without them, limits are counted on disk."""
    is_counted: bool = False
    """A later round of a call that has been counted."""
    records_later: bool = False
    """For a read: with no objection it is not recorded yet, and the entry point calls `Enforcement.record`."""
    is_awaited: Callable[[], bool] = lambda: True
    """False once another attempt at the call has taken over."""


class Abandoned(BaseException):
    """The attempt that answers the agent is the one that uses up approvals and writes the record."""


class Outcome(NamedTuple):
    decision: Decision
    verdict: Verdict
    reason: str = ""
    """Why the call is stopped, for the agent."""
    notice: str = ""
    """For the person."""
    approval: Approval | None = None


def enforce(judge: Judge, actions: Sequence[Action], request_id: str, terms: Terms) -> Outcome:
    """`actions` are the parts of one call, which runs whole or not at all."""
    if not actions:
        return Outcome(Decision.ALLOW, Verdict())
    machine = judge.machine(actions[0])
    verdict = _combined([verdict_on(action, machine, judge.policy(machine)) for action in actions])
    enforcement = Enforcement(judge, machine, actions, request_id, terms)
    try:
        return enforcement.of(verdict)
    except OutOfTime:
        return enforcement.cut_short(verdict)


def _combined(verdicts: list[Verdict]) -> Verdict:
    if len(verdicts) == 1:
        return verdicts[0]
    return Verdict(
        by_severity([finding for verdict in verdicts for finding in verdict.findings]),
        tuple(fact for verdict in verdicts for fact in verdict.facts),
        tuple(dict.fromkeys(failure for verdict in verdicts for failure in verdict.failures)),
        verdicts[0].notices,
    )


def _failed(verdict: Verdict, failure: str) -> Verdict:
    return replace(verdict, failures=(*verdict.failures, failure))


class Enforcement:
    def __init__(
        self, judge: Judge, machine: Machine, actions: Sequence[Action], request_id: str, terms: Terms
    ) -> None:
        self.judge, self.machine = judge, machine
        self.actions, self.request_id, self.terms = actions, request_id, terms
        self.policy, self.settings = judge.policy(machine), judge.settings(machine)
        self.snapshot: Snapshot | None = None
        self.owes_a_record = False

    def of(self, verdict: Verdict) -> Outcome:
        if self.terms.records_later and not (verdict.findings or verdict.failures):
            self.owes_a_record = True
            return Outcome(Decision.ALLOW, verdict)
        verdict = self._limited(verdict, counting=False)
        if self._may_run(verdict) and self.settings.snapshots and losses.worth_saving(verdict.facts):
            verdict = self._saved(verdict)
        if not self.terms.is_awaited():
            raise Abandoned
        outcome = self._decided(verdict)
        if outcome.decision is Decision.ASK and self.terms.can_ask:
            return outcome
        if outcome.decision is not Decision.DENY and not self.terms.previews:
            # Calls may race for the last place, and only here is it taken.
            counted = self._limited(outcome.verdict, counting=True)
            outcome = outcome if counted is outcome.verdict or self.terms.dry_run else self._decided(counted)
        if outcome.decision is Decision.DENY and (self.snapshot or self.terms.answer):
            self._note_refusal()
        self.owes_a_record = self.terms.records_later and outcome.verdict.decision is Decision.ALLOW
        if not self.owes_a_record and (problem := self.record(outcome)):
            verdict = _failed(outcome.verdict, problem)
            if self.terms.refuses_on_failure:
                return self._decided(verdict)
            notice = "\n".join(filter(None, [outcome.notice, wording.printable(f"Fence failed: {problem}")]))
            return outcome._replace(notice=notice, verdict=verdict)
        return outcome

    def cut_short(self, verdict: Verdict) -> Outcome:
        """The findings stand, and nothing that may be unsaved or uncounted goes through unasked."""
        finding = Finding(FAILED_RULE, Decision.ASK, "Fence ran out of time.", Unknown(), code="failure")
        verdict = with_findings(verdict, [finding])
        if verdict.decision is Decision.ASK and self.terms.agent_asks and self.settings.on_ask == "prompt":
            outcome = self._outcome(verdict, Decision.ASK, Approval.PROMPTED, "Fence asks:", "")
        else:
            outcome = self._outcome(verdict, Decision.DENY, None, "Fence refused this.", "")
        self.record(outcome)
        return outcome

    @property
    def _seconds_for_a_lock(self) -> float:
        """A record that was owed is written after the call's own time is over."""
        return min(max(seconds_until(self.machine.budget.recording_ends) - 0.1, 0.2), 5)

    def _note_refusal(self) -> None:
        from fence.undo import capture

        # Undo can also tell from the disk that the call did not run.
        with suppress(OSError):
            capture.note_refusal(self.machine, self.request_id)

    def _may_run(self, verdict: Verdict) -> bool:
        return self.terms.dry_run or not (self.terms.previews or self._lacks_a_yes or verdict.decision is Decision.DENY)

    @property
    def _lacks_a_yes(self) -> bool:
        """Once asked about, a call needs its yes, even if the objection has gone meanwhile."""
        return self.terms.answer is not None and self.terms.answer.approval is not Approval.GRANTED

    def _limited(self, verdict: Verdict, *, counting: bool) -> Verdict:
        limited = [(rule, finding) for rule, finding in self.policy.matched(verdict) if rule.limit]
        if not limited or self.terms.is_counted or verdict.decision is Decision.DENY:
            return verdict
        from fence.enforce.limits import StoredCounters

        counters = self.terms.counters or StoredCounters(self.machine.folders, self._seconds_for_a_lock / 2)
        try:
            return with_findings(
                verdict, counters.exceeded(limited, self.actions[0], self.request_id, counting=counting)
            )
        except (OSError, FenceError) as error:
            return verdict if counting else _failed(verdict, f"the limits could not be counted ({error})")

    def _saved(self, verdict: Verdict) -> Verdict:
        from fence.undo import capture, store

        is_asked = verdict.decision is Decision.ASK and not (self.terms.dry_run or self.terms.answer)
        said = store.ASKED if is_asked else store.SILENT
        action = self.actions[0]
        try:
            # The files may have changed while the person made up their mind.
            again = self.terms.answer is not None
            self.snapshot = capture.before(
                action, verdict.facts, self.machine, self.settings, self.request_id, said, again=again
            )
            return verdict
        except capture.TooLarge as limit:
            cause = str(limit)
        # A snapshot's failure must leave the findings standing.
        except Exception as error:
            cause = "the snapshot could not be saved"
            verdict = _failed(verdict, f"{cause} ({error})")
        unsaved = losses.worth_saving(verdict.facts)
        paths = tuple(path for fact in unsaved for path in fact.paths)
        # An exception for a search must not come to cover the whole folder that it searches.
        picks = [fact.stake.loss.pick for fact in unsaved if fact.stake.loss and fact.stake.loss.pick]
        stake = Stake(loss=Loss(pick=picks[0]) if picks else None)
        message = f"There is no undo for this: {cause}."
        finding = Finding(NO_UNDO_RULE, Decision.ASK, message, Unknown(stake=stake, paths=paths), code="no_undo")
        return with_findings(verdict, list(Engine(self.policy, self.machine, action, verdict.facts).lifted(finding)))

    def _decided(self, verdict: Verdict) -> Outcome:
        if self.terms.refuses_on_failure and verdict.failures and verdict.decision is not Decision.DENY:
            message = f"Fence failed: {verdict.failures[0]}."
            verdict = with_findings(verdict, [Finding(FAILED_RULE, Decision.DENY, message, Unknown(), code="failure")])
        if self.terms.dry_run:
            would = [f"Fence would {verdict.decision} this:", *wording.lines(verdict)] if verdict.objections else []
            notice = "\n".join([*would, *wording.warnings(verdict)])
            return Outcome(Decision.ALLOW, verdict, notice=notice)
        if verdict.decision is Decision.DENY or not (verdict.decision is Decision.ASK or self._lacks_a_yes):
            can_be_mended = all(f.code in _MENDABLE for f in verdict.findings if f.decision is Decision.DENY)
            ending = "" if can_be_mended else "Do not try to get round this refusal."
            return self._outcome(verdict, verdict.decision, None, "Fence refused this.", ending)
        return Outcome(Decision.ALLOW, verdict) if self.terms.previews else self._asked(verdict)

    def _asked(self, verdict: Verdict) -> Outcome:
        from fence.enforce import approvals

        folders, answer, code = self.machine.folders, self.terms.answer, None
        granted = Outcome(Decision.ALLOW, verdict, approval=Approval.GRANTED)
        approval = answer.approval if answer else Approval.REFUSED
        opening = "Fence needs the person's approval, so this did not run."
        if answer and approval is Approval.GRANTED:
            if answer.digest == approvals.digest_of(self.actions, verdict):
                return granted
            approval, opening = (
                Approval.REFUSED,
                "What is at stake changed after the person approved, so this did not run.",
            )
        elif approval in (Approval.DECLINED, Approval.CANCELLED):
            opening = f"The person {approval} this, so it did not run."
            return self._outcome(verdict, Decision.DENY, approval, opening, "Do not try it another way.")
        elif approval is Approval.TIMED_OUT:
            opening = "The person did not answer in time, so this did not run."
        may_prompt = self.settings.on_ask == "prompt"
        try:
            if approvals.use(folders, self.actions, verdict, self.request_id):
                return granted._replace(notice="Fence: you allowed this once.")
            if may_prompt and self.terms.can_ask and self.terms.can_ask():
                return self._outcome(verdict, Decision.ASK, Approval.PROMPTED, "Fence asks:", self._about_undo(verdict))
            if verdict.decision is Decision.ASK:
                code = approvals.offer(self.machine, self.actions, verdict, self.settings.redact)
        except (OSError, FenceError) as error:
            verdict = _failed(verdict, f"no approval code could be stored ({error})")
        if may_prompt and self.terms.agent_asks:
            closing = self._about_undo(verdict) + (f"To stop being asked: fence allow {code} --always" if code else "")
            return self._outcome(verdict, Decision.ASK, Approval.PROMPTED, "Fence asks:", closing)
        how = f"`fence allow {code}` in their own terminal, then repeat the very same call" if code else "it"
        return self._outcome(
            verdict, Decision.DENY, approval, opening, f"If it is really needed, ask them to run {how}."
        )

    def _about_undo(self, verdict: Verdict) -> str:
        """Undo is promised for each loss by itself, and only if the snapshot holds it."""
        if self.snapshot is None:
            return ""
        from fence.undo.store import DELETION

        holdings = losses.Holdings(self.snapshot, verdict.facts)
        held = [finding for finding in verdict.objections if holdings.covers(finding.fact)]
        # A bare undo passes over edits.
        undo = "fence undo" if self.snapshot.kind == DELETION else f"fence undo {self.snapshot.id}"
        if len(held) == len(verdict.objections):
            return f"A snapshot is saved, so `{undo}` can bring it back. "
        if not held:
            return ""
        subjects = list(dict.fromkeys(redact(finding.fact.subject, self.settings.redact) for finding in held))
        return wording.printable(f"`{undo}` can bring back only {some(subjects)}, and not the rest. ")

    def _outcome(
        self, verdict: Verdict, decision: Decision, approval: Approval | None, opening: str, closing: str
    ) -> Outcome:
        if not (decision.stops or verdict.objections or verdict.failures):
            return Outcome(decision, verdict)
        # An untrusted project file is worth a word only when it may explain an objection.
        notices = wording.warnings(verdict if verdict.objections else replace(verdict, notices=()))
        told = wording.lines(verdict)
        if decision is Decision.WARN:
            notices = ["Fence warns: " + "\n".join(told), *notices]
        reason = "\n".join(filter(None, [opening, *told, closing.strip()])) if decision.stops else ""
        return Outcome(decision, verdict, reason, "\n".join(notices), approval)

    def record(self, outcome: Outcome) -> str | None:
        """Returns what went wrong."""
        if not self.settings.audit:
            return None
        try:
            fields = trail.record(self.actions, outcome.verdict, self.policy)
            fields |= {"snapshot": self.snapshot and self.snapshot.id, "approval": outcome.approval}
            if self.terms.dry_run:
                fields["dry_run"] = True
            elif self.terms.previews and outcome.decision is not Decision.DENY:
                fields["previewed"] = True
            log = self.judge.trail(self.machine)
            seconds = self._seconds_for_a_lock
            with self.machine.budget.until(time.monotonic() + seconds):
                log.add(self.terms.source, {"request": self.request_id, **fields}, seconds)
            return log.problem
        except OutOfTime:
            return "the audit log could not be written in time"
        # The log's failure must leave the verdict standing.
        except Exception as error:
            return f"the audit log could not be written ({error})"
