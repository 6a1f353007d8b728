"""What every enforcing entry point does with a call: judge it, honour an approval, take a snapshot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fence import wording
from fence.action import Action
from fence.audit import trail
from fence.errors import FenceError
from fence.facts import Unknown
from fence.guard import Guard, judge
from fence.policy.engine import Engine
from fence.policy.layers import NO_UNDO_RULE, Policy, Settings
from fence.stakes.machine import Machine
from fence.undo import stakes
from fence.verdict import Decision, Finding, Verdict, by_severity


class Outcome(NamedTuple):
    decision: Decision
    verdict: Verdict
    reason: str = ""
    """Why the call is stopped, for the agent."""
    notice: str = ""
    """For the person."""
    approval: str | None = None
    """For an ask: `prompted`, `refused` or `granted`."""


def enforce(
    guard: Guard, actions: Sequence[Action], request_id: str, *, can_prompt: bool, source: str = "hook"
) -> Outcome:
    """`actions` are the parts of one call, which runs whole or not at all."""
    if not actions:
        return Outcome(Decision.ALLOW, Verdict())
    machine = guard.machine(actions[0])
    policy, settings = guard.policy(machine), guard.settings(machine)
    verdict, snapshot = _combined([judge(action, machine, policy) for action in actions]), None
    if verdict.decision is not Decision.DENY and settings.snapshots and stakes.worth_saving(verdict.facts):
        verdict, snapshot = _with_snapshot(verdict, actions[0], machine, policy, request_id)
    if verdict.decision is Decision.ASK:
        prompts = can_prompt and settings.on_ask == "prompt"
        outcome = _ask(verdict, actions, machine, settings, request_id, prompts=prompts, is_saved=bool(snapshot))
    else:
        outcome = _outcome(verdict, verdict.decision, "Fence refused this.", "Do not try to get round this refusal.")
    if not settings.audit:
        return outcome
    try:
        fields = {**trail.record(actions, outcome.verdict, policy), "snapshot": snapshot, "approval": outcome.approval}
        log = trail.Trail(machine, settings)
        log.add(source, {"request": request_id, **fields})
        problem = log.problem
    # The log's failure must leave the verdict standing.
    except Exception as error:
        problem = f"the audit log could not be written ({error})"
    if problem is None:
        return outcome
    notice = "\n".join(filter(None, [outcome.notice, wording.printable(f"Fence failed: {problem}")]))
    return outcome._replace(
        notice=notice, verdict=replace(outcome.verdict, failures=(*outcome.verdict.failures, problem))
    )


def _combined(verdicts: list[Verdict]) -> Verdict:
    if len(verdicts) == 1:
        return verdicts[0]
    return Verdict(
        by_severity([finding for verdict in verdicts for finding in verdict.findings]),
        tuple(fact for verdict in verdicts for fact in verdict.facts),
        tuple(dict.fromkeys(failure for verdict in verdicts for failure in verdict.failures)),
        verdicts[0].notices,
    )


def _with_snapshot(
    verdict: Verdict, action: Action, machine: Machine, policy: Policy, request_id: str
) -> tuple[Verdict, str | None]:
    from fence.undo import capture

    try:
        return verdict, capture.before(action, verdict.facts, machine, policy.settings, request_id)
    except capture.TooLarge as limit:
        cause, failures = str(limit), verdict.failures
    # A snapshot's failure must leave the findings standing.
    except Exception as error:
        cause = "the snapshot could not be saved"
        failures = (*verdict.failures, f"{cause} ({error})")
    paths = tuple(path for fact in stakes.worth_saving(verdict.facts) for path in fact.paths)
    finding = Finding(NO_UNDO_RULE, Decision.ASK, f"There is no undo for this: {cause}.", Unknown(paths=paths))
    findings = [*verdict.findings, *Engine(policy, machine, action, verdict.facts).lifted(finding)]
    return replace(verdict, findings=by_severity(findings), failures=failures), None


def _ask(
    verdict: Verdict,
    actions: Sequence[Action],
    machine: Machine,
    settings: Settings,
    request_id: str,
    *,
    prompts: bool,
    is_saved: bool,
) -> Outcome:
    from fence import approvals

    code = None
    try:
        if approvals.use(machine.folders, actions, verdict, request_id):
            return Outcome(Decision.ALLOW, verdict, notice="Fence: you allowed this once.", approval="granted")
        code = approvals.offer(machine.folders, actions, verdict, settings.redact)
    except (OSError, FenceError) as error:
        verdict = replace(verdict, failures=(*verdict.failures, f"no approval code could be stored ({error})"))
    undo = "A snapshot is saved, so `fence undo` can bring it back. " if is_saved else ""
    if prompts:
        return _outcome(
            verdict,
            Decision.ASK,
            "Fence asks:",
            undo + (f"To stop being asked: fence allow {code} --always" if code else ""),
        )
    how = (
        f"ask them to run `fence allow {code}` in their own terminal, then repeat the very same call"
        if code
        else "ask them to run it"
    )
    return _outcome(
        verdict,
        Decision.DENY,
        "Fence needs the person's approval, so this did not run.",
        f"If it is really needed, {how}.",
    )


def _outcome(verdict: Verdict, decision: Decision, opening: str = "", closing: str = "") -> Outcome:
    # An untrusted project file is worth a word only when it may explain an objection.
    notices = wording.warnings(verdict if verdict.objections else replace(verdict, notices=()))
    told = wording.lines(verdict)
    if decision is Decision.WARN:
        notices = ["Fence warns: " + "\n".join(told), *notices]
    reason = "\n".join(filter(None, [opening, *told, closing.strip()])) if decision.stops else ""
    approval = ("prompted" if decision is Decision.ASK else "refused") if verdict.decision is Decision.ASK else None
    return Outcome(decision, verdict, reason, "\n".join(notices), approval)
