"""What enforcing adds where Fence itself holds the call: previews, taint, redaction and the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from fence.action import Action
from fence.enforce import effects, mutations, tracing
from fence.enforce.enforcer import Case
from fence.enforce.ledger import PREVIEWED, Ledger
from fence.enforce.terms import Fate, Mode, Ruling
from fence.facts import CallTool, ChangeMode, Delete, Fact, Send, Tag, Write
from fence.guard import guarding
from fence.policy.layers import SESSION_LAYER
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.text.redaction import redact, scrub_value
from fence.verdict import Decision, Finding, Verdict, with_findings

APPROVE_RULE = "approve-mutation"
TAINT_RULE = "tainted-data"
_LONGEST_QUOTE = 200


def with_objections(case: Case, verdict: Verdict) -> Verdict:
    """Adds the findings that come from no rule. It also settles whether the call is a change."""
    call = case.call
    if "arguments" in _parts_to_redact(case, verdict):
        verdict = replace(verdict, findings=tuple(filter(_outlasts_redaction, verdict.findings)))
    if _treats_reads_apart(case):
        case.is_mutation = mutations.is_mutation(call.action, verdict, call.listed)
    is_in_taint_scope = case.is_mutation or case.settings.taint_scope == "everything"
    if not is_in_taint_scope and not call.objections:
        return verdict

    changes = [fact for fact in verdict.facts if isinstance(fact, Write | Delete | ChangeMode) and not fact.host]
    objections = list(call.objections)
    objections += _objections_for_own_files(case, changes)
    if case.follows_taint and is_in_taint_scope:
        objections += _objections_for_tainted_data(case, verdict, changes)
    if case.terms.mode is Mode.CONFIRMED and case.is_mutation:
        objections.append(_ask_for_each_change(call.action, verdict))
    return with_findings(verdict, objections)


def _outlasts_redaction(finding: Finding) -> bool:
    """A secret that is spelled out in the arguments is taken out of them, and so is not sent."""
    fact = finding.fact
    return not (isinstance(fact, Send) and Tag.SECRET in fact.stake.tags and not fact.paths and fact.run is None)


def _treats_reads_apart(case: Case) -> bool:
    terms = case.terms
    if terms.mode in (Mode.PREVIEWED, Mode.CONFIRMED) or case.call.listed.annotations:
        return True
    return terms.ledger is not None or terms.records_reads_later or case.follows_taint


def _objections_for_own_files(case: Case, changes: Sequence[Fact]) -> Iterator[Finding]:
    own_files = []
    if case.terms.ledger:
        own_files.append(case.terms.ledger.path)
    if changes and case.settings.audit_log:
        own_files.append(case.enforcer.trail(case.machine).log.path)
    return guarding(own_files, changes, case.machine)


def _objections_for_tainted_data(case: Case, verdict: Verdict, changes: Sequence[Fact]) -> Iterator[Finding]:
    if hit := tracing.carried_by(case, verdict, changes):
        data = redact(hit.data, case.secrets)[:_LONGEST_QUOTE]
        message = f"It carries {data!r}, which came from the result of {hit.source.name}."
        yield tainted(case.call.action, message, Decision(case.settings.taint))


def tainted(action: Action, message: str, decision: Decision) -> Finding:
    return Finding(TAINT_RULE, decision, message, CallTool(action.tool_name), layer=SESSION_LAYER, code="tainted")


def _ask_for_each_change(action: Action, verdict: Verdict) -> Finding:
    message = f"Each change needs a yes. Risk: {mutations.risk(action, verdict)}."
    return Finding(APPROVE_RULE, Decision.ASK, message, CallTool(action.tool_name), layer=SESSION_LAYER, code="approve")


def completed(case: Case, ruling: Ruling) -> Ruling:
    """Adds what the entry point needs to carry the ruling out, and enters the call in the ledger."""
    if ruling.verdict.failures:
        case.enforcer.log_works = False
    elif ruling.runs:
        case.enforcer.log_works = True
    ruling = ruling._replace(
        settings=case.settings,
        secrets=case.secrets,
        is_mutation=case.is_mutation,
        redacts=_parts_to_redact(case, ruling.verdict),
        effect=_effect(case, ruling),
    )
    if case.terms.ledger and not ruling.waits:
        _enter(case.terms.ledger, ruling)
    return ruling


def _parts_to_redact(case: Case, verdict: Verdict) -> frozenset[str]:
    parts: frozenset[str] = frozenset()
    if verdict.findings and not case.is_rehearsed:
        for rule, _ in case.rules_behind(verdict):
            parts |= rule.redact
    return parts


def _effect(case: Case, ruling: Ruling) -> list[str]:
    """It is worked out only if somebody will read it."""
    is_shown = ruling.fate in (Fate.ASKED, Fate.PREVIEWED)
    is_kept = case.terms.ledger is not None and case.is_mutation
    if not (is_shown or is_kept):
        return []
    return effects.of(ruling.action, ruling.verdict, case.machine, lambda path: _may_show(case, path), case.secrets)


def _may_show(case: Case, path: str) -> bool:
    """A diff must not show the agent a file that the server would never let it read."""
    served = case.enforcer.served
    if any(within(path, folder) for folder in [case.machine.workspace, *served] if folder):
        return True
    return not served and is_scratch(case.machine, path)


def outgoing(ruling: Ruling, value: Any, key: str = "") -> Any:
    """Arguments as the tool gets them."""
    if "arguments" not in ruling.redacts:
        return value
    return scrub_value(value, ruling.secrets, key)


def _enter(ledger: Ledger, ruling: Ruling) -> None:
    action = ruling.action
    verdict = ruling.verdict
    ledger.add(
        id=ruling.call.id,
        tool=action.subject,
        arguments=outgoing(ruling, action.arguments),
        kind="mutation" if ruling.is_mutation else "read",
        outcome=_outcome(ruling),
        rule=verdict.rule,
        risk=mutations.risk(action, verdict) if ruling.is_mutation else None,
        effect=ruling.effect,
        taint=_taint_message(verdict),
        agent=action.agent,
        cwd=action.cwd,
        paths=changed_paths(verdict.facts),
    )


def _outcome(ruling: Ruling) -> str:
    if ruling.fate is Fate.PREVIEWED:
        return PREVIEWED
    if not ruling.runs:
        return "denied"
    if ruling.is_mutation:
        return "executed"
    return "forwarded"


def _taint_message(verdict: Verdict) -> str | None:
    for finding in verdict.findings:
        if finding.rule == TAINT_RULE:
            return finding.message
    return None


def changed_paths(facts: Iterable[Fact]) -> list[str]:
    changes = [fact for fact in facts if isinstance(fact, Write | Delete)]
    return sorted({path for change in changes for path in change.paths})
