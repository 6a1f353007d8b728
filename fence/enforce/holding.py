"""What enforcing adds where Fence itself holds the call: previews, taint, redaction and the ledger."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from fence.action import Action
from fence.calls import arguments
from fence.enforce import effects, mutations
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.ledger import PREVIEWED, Ledger
from fence.enforce.taint import Source
from fence.enforce.terms import Fate, Mode, Ruling
from fence.facts import CallTool, ChangeMode, Delete, Fact, Read, Write
from fence.guard import guarding
from fence.policy import patterns
from fence.policy.layers import SESSION_LAYER
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.text.redaction import redact
from fence.text.scrubbing import scrub_value
from fence.verdict import Decision, Finding, Verdict, with_findings

APPROVE_RULE, TAINT_RULE = "approve-mutation", "tainted-data"
_NAMES_A_PATH = re.compile(r"(?:path|file|source|destination|directory)s?$")


def with_objections(case: Case, verdict: Verdict) -> Verdict:
    """Adds the findings that come from no rule. It also settles whether the call is a change."""
    terms, call = case.terms, case.call
    treats_changes_apart = terms.mode in (Mode.PREVIEWED, Mode.CONFIRMED) or terms.ledger or terms.records_reads_later
    if treats_changes_apart or case.follows_taint:
        case.is_mutation = mutations.is_mutation(call.action, verdict, call.listed)
    if not (case.is_mutation or call.objections or case.settings.taint_scope == "everything"):
        return verdict
    changes = [fact for fact in verdict.facts if isinstance(fact, Write | Delete | ChangeMode) and not fact.host]
    objections = [*call.objections, *_to_own_files(case, changes), *_to_tainted_data(case, verdict, changes)]
    if terms.mode is Mode.CONFIRMED and case.is_mutation:
        message = f"Each change needs a yes. Risk: {mutations.risk(call.action, verdict)}."
        fact = CallTool(call.action.tool_name)
        objections.append(Finding(APPROVE_RULE, Decision.ASK, message, fact, layer=SESSION_LAYER, code="approve"))
    return with_findings(verdict, objections)


def _to_own_files(case: Case, changes: list[Any]) -> Iterator[Finding]:
    own = []
    if case.terms.ledger:
        own.append(case.terms.ledger.path)
    if changes and case.settings.audit_log:
        own.append(case.enforcer.trail(case.machine).log.path)
    return guarding(own, changes, case.machine)


def _to_tainted_data(case: Case, verdict: Verdict, changes: list[Any]) -> Iterator[Finding]:
    settings, taint, action = case.settings, case.enforcer.taint, case.call.action
    if not case.follows_taint or not (case.is_mutation or settings.taint_scope == "everything"):
        return
    targets: frozenset[str] = frozenset()
    if all(isinstance(fact, CallTool | Write) for fact in verdict.facts):
        targets = frozenset(path for fact in changes for path in fact.paths)
    paths, others = _said(action)
    hit = taint.find(others, targets, settings)
    hit = hit or taint.find(paths, targets, settings, are_paths=settings.taint_scope == "mutations")
    if hit:
        data = redact(hit.data, settings.redact)[:200]
        message = f"It carries {data!r}, which came from the result of {hit.source.name}."
        yield tainted(action, message, Decision(settings.taint))


def tainted(action: Action, message: str, decision: Decision) -> Finding:
    return Finding(TAINT_RULE, decision, message, CallTool(action.tool_name), layer=SESSION_LAYER, code="tainted")


def _said(action: Action) -> tuple[list[str], list[str]]:
    """The paths in a call, and all its other data."""
    whole = [action.arguments, action.metadata]
    paths, others = [], []
    for key, text in arguments.strings(whole):
        if _NAMES_A_PATH.search(key) and "://" not in text:
            paths.append(text)
        else:
            others.append(text)
    return paths, [*others, *arguments.keys_and_numbers(whole)]


def remember(enforcer: Enforcer, ruling: Ruling, texts: Iterable[str]) -> None:
    """Takes in what a call's result says, to find it again in later calls."""
    action, settings = ruling.action, ruling.settings
    if patterns.fits(action.tool_name, list(settings.taint_trusted)):
        return
    facts = [fact for fact in ruling.verdict.facts if isinstance(fact, Read | Write)]
    subject = next(arguments.texts(action.arguments, ("path", "paths", "query", *arguments.URLS)), "")
    name = redact(f"{action.tool_name} {subject[:200]}".strip(), settings.redact)
    paths, others = _said(action)
    is_listing = not facts and any(os.path.isdir(os.path.join(action.cwd, path)) for path in paths[:10])
    source = Source(name, frozenset(path for fact in facts[:100] for path in fact.paths), is_listing)
    own = [*paths, *others] if ruling.is_mutation else paths
    enforcer.taint.remember(texts, source, settings, [*own, *source.paths])


def completed(case: Case, ruling: Ruling) -> Ruling:
    """Adds what the entry point needs to carry the ruling out, and enters the call in the ledger."""
    enforcer, ledger = case.enforcer, case.terms.ledger
    if ruling.verdict.failures:
        enforcer.log_works = False
    elif ruling.runs:
        enforcer.log_works = True
    redacts: frozenset[str] = frozenset()
    if ruling.verdict.findings and not case.is_rehearsed:
        redacts = redacts.union(*(rule.redact for rule, _ in case.policy.matched(ruling.verdict)))
    effect: list[str] = []
    if ruling.fate in (Fate.ASKED, Fate.PREVIEWED) or (ledger and case.is_mutation):
        effect = effects.of(
            ruling.action, ruling.verdict, case.machine, lambda path: _may_show(case, path), case.settings.redact
        )
    ruling = replace(ruling, settings=case.settings, is_mutation=case.is_mutation, effect=effect, redacts=redacts)
    if ledger and not ruling.waits:
        _enter(ledger, ruling)
    return ruling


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
    return scrub_value(value, ruling.settings.redact, key)


def _enter(ledger: Ledger, ruling: Ruling) -> None:
    action, verdict = ruling.action, ruling.verdict
    ledger.add(
        id=ruling.call.id,
        tool=action.subject,
        arguments=outgoing(ruling, action.arguments),
        kind="mutation" if ruling.is_mutation else "read",
        outcome=_outcome(ruling),
        rule=verdict.rule,
        risk=mutations.risk(action, verdict) if ruling.is_mutation else None,
        effect=ruling.effect,
        taint=next((finding.message for finding in verdict.findings if finding.rule == TAINT_RULE), None),
        agent=action.agent,
        cwd=action.cwd,
        paths=changed_paths(verdict.facts),
    )


def _outcome(ruling: Ruling) -> str:
    if ruling.fate is Fate.PREVIEWED:
        return PREVIEWED
    if not ruling.runs:
        return "denied"
    return "executed" if ruling.is_mutation else "forwarded"


def changed_paths(facts: Iterable[Fact]) -> list[str]:
    return sorted({path for fact in facts if isinstance(fact, Write | Delete) for path in fact.paths})
