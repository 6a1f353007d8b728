"""A verdict in words and as JSON: the loss, the rule, the way forward."""

import re
from collections.abc import Sequence
from typing import Any

from fence.action import Action, Kind
from fence.calls.arguments import as_text
from fence.facts import Run
from fence.text.scrubbing import Cleaner, scrub, scrub_value
from fence.verdict import Finding, Verdict

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_FINDINGS = 4
_MOST_ARGUMENTS = 200
LONGEST_VALUE = 3000


def printable(text: str, most: int = 2000) -> str:
    """One line that a terminal shows and does not obey."""
    shown = _UNPRINTABLE.sub(lambda character: ascii(character[0])[1:-1], text[:most])
    return shown + "…" if len(text) > most else shown


def abridged(text: str) -> str:
    hidden = len(text) - LONGEST_VALUE
    return printable(text, LONGEST_VALUE) + (f" ({hidden:,} more characters are not shown)" if hidden > 0 else "")


def arguments(action: Action, secrets: Sequence[Any], clean: Cleaner = scrub) -> list[str]:
    """A tool's arguments, for the person who approves the call."""
    given = scrub_value(dict(action.arguments), secrets, clean=clean) if action.kind is Kind.TOOL_CALL else {}
    told = [f"  {abridged(f'{key}: {as_text(given[key])}')}" for key in list(given)[:_MOST_ARGUMENTS]]
    return told + ([f"  … and {len(given) - _MOST_ARGUMENTS} more arguments."] if len(given) > _MOST_ARGUMENTS else [])


def distinct(verdict: Verdict) -> list[Finding]:
    """The findings worth telling, without repeats of one loss."""
    first: dict[object, Finding] = {}
    for finding in verdict.objections:
        first.setdefault(finding.preview or finding.rule, finding)
    told = list(first.values())
    return [
        finding for finding in told if finding.preview or not any(o.rule == finding.rule and o.preview for o in told)
    ]


def lines(verdict: Verdict) -> list[str]:
    findings, told = distinct(verdict), []
    for finding in findings[:_MOST_FINDINGS]:
        told += [finding.reason, f"rule: {finding.rule}", *([f"instead: {finding.instead}"] if finding.instead else [])]
    if more := len(findings[_MOST_FINDINGS:]):
        told.append(f"… and {more} more; `fence explain` shows them all.")
    return [printable(line) for line in told if line]


def warnings(verdict: Verdict) -> list[str]:
    """What the person should hear about Fence itself."""
    failures = [f"Fence failed: {failure}" for failure in verdict.failures[:5]]
    return [printable(line) for line in (*failures, *verdict.notices)]


def as_json(verdict: Verdict) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "decision": verdict.decision,
        "rule": verdict.rule,
        "reason": verdict.reason,
        "findings": [finding_as_json(finding) for finding in verdict.objections[:100]],
    }
    if verdict.failures:
        answer["error"] = "; ".join(verdict.failures)
    if verdict.notices:
        answer["notices"] = verdict.notices
    return answer


def finding_as_json(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "decision": finding.decision,
        "reason": finding.reason,
        "instead": finding.instead or None,
        "stake": sorted(finding.fact.stake.tags),
        "layer": finding.layer,
    }


def explanation(verdict: Verdict) -> dict[str, list[dict[str, Any]]]:
    """Every command found, every other fact, and every rule that matched one."""
    runs = [(fact.run, fact.reached) for fact in verdict.facts if isinstance(fact, Run) and fact.run]
    effects = [fact for fact in verdict.facts if not isinstance(fact, Run)]
    return {
        "commands": [
            {"command": str(run), "cwd": run.cwd, "via": run.via, "host": run.host, "reached": reached}
            for run, reached in runs
        ],
        "facts": [
            {
                "does": f.does,
                "subject": f.subject,
                "how": sorted(f.how),
                "stake": sorted(f.stake.tags),
                "paths": f.paths,
                "host": f.host,
            }
            for f in effects
        ],
        "matches": [
            {**finding_as_json(f), "fact": f"{f.fact.does} {f.fact.subject}", "excepted_by": f.excepted_by or None}
            for f in verdict.findings
        ],
    }
