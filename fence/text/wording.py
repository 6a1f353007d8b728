"""A verdict in words and as JSON: the loss, the rule, the way forward."""

import re
from typing import Any

from fence.action import Action, Kind
from fence.calls.arguments import as_text
from fence.facts import Fact, Invocation, Run
from fence.system.regexes import compiled
from fence.text.redaction import Cleaner, scrub, scrub_value
from fence.text.secrets.finding import Known
from fence.verdict import Finding, Verdict

_UNPRINTABLE = compiled("[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_FINDINGS = 4
_MOST_FINDINGS_IN_JSON = 100
_MOST_FAILURES = 5
_MOST_ARGUMENTS = 200
_SESSION_CHARACTERS = 8
LONGEST_VALUE = 3000


def printable(text: str, most: int = 2000) -> str:
    """One line that a terminal shows and does not obey."""
    shown = _UNPRINTABLE.sub(_as_escape, text[:most])
    if len(text) > most:
        return shown + "…"
    return shown


def _as_escape(character: re.Match[str]) -> str:
    return ascii(character[0]).strip("'")


def short_session(session: str) -> str:
    """Its end, since some agents' ids start with the time."""
    if len(session) <= 2 * _SESSION_CHARACTERS:
        return session
    return session[-_SESSION_CHARACTERS:].lstrip("-")


def abridged(text: str) -> str:
    shown = printable(text, LONGEST_VALUE)
    hidden = len(text) - LONGEST_VALUE
    if hidden > 0:
        return f"{shown} ({hidden:,} more characters are not shown)"
    return shown


def arguments(action: Action, secrets: Known, clean: Cleaner = scrub) -> list[str]:
    """A tool's arguments, for the person who approves the call."""
    if action.kind is not Kind.TOOL_CALL:
        return []
    given = scrub_value(dict(action.arguments), secrets, clean=clean)
    told = []
    for key, value in list(given.items())[:_MOST_ARGUMENTS]:
        told.append("  " + abridged(f"{key}: {as_text(value)}"))
    if len(given) > _MOST_ARGUMENTS:
        told.append(f"  … and {len(given) - _MOST_ARGUMENTS} more arguments.")
    return told


def distinct(verdict: Verdict) -> list[Finding]:
    """The findings worth telling: one for each preview, and one for each rule that has no preview."""
    first: dict[object, Finding] = {}
    for finding in verdict.objections:
        first.setdefault(finding.preview or finding.rule, finding)
    rules_with_preview = {finding.rule for finding in first.values() if finding.preview}
    return [finding for finding in first.values() if finding.preview or finding.rule not in rules_with_preview]


def lines(verdict: Verdict) -> list[str]:
    findings = distinct(verdict)
    told = []
    for finding in findings[:_MOST_FINDINGS]:
        told += [finding.reason, f"rule: {finding.rule}"]
        if finding.instead:
            told.append(f"instead: {finding.instead}")
    if len(findings) > _MOST_FINDINGS:
        told.append(f"… and {len(findings) - _MOST_FINDINGS} more; `fence explain` shows them all.")
    return [printable(line) for line in told if line]


def warnings(verdict: Verdict) -> list[str]:
    """What the person should hear about Fence itself."""
    failures = [f"Fence failed: {failure}" for failure in verdict.failures[:_MOST_FAILURES]]
    return [printable(line) for line in (*failures, *verdict.notices)]


def as_json(verdict: Verdict) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "decision": verdict.decision,
        "rule": verdict.rule,
        "reason": verdict.reason,
        "findings": [finding_as_json(finding) for finding in verdict.objections[:_MOST_FINDINGS_IN_JSON]],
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
    commands = []
    facts = []
    for fact in verdict.facts:
        if not isinstance(fact, Run):
            facts.append(_fact_as_json(fact))
        elif fact.run:
            commands.append(_command_as_json(fact.run, reached=fact.reached))
    matches = [_match_as_json(finding) for finding in verdict.findings]
    return {"commands": commands, "facts": facts, "matches": matches}


def _command_as_json(run: Invocation, *, reached: bool) -> dict[str, Any]:
    return {"command": str(run), "cwd": run.cwd, "via": run.via, "host": run.host, "reached": reached}


def _fact_as_json(fact: Fact) -> dict[str, Any]:
    return {
        "does": fact.does,
        "subject": fact.subject,
        "how": sorted(fact.how),
        "stake": sorted(fact.stake.tags),
        "paths": fact.paths,
        "host": fact.host,
    }


def _match_as_json(finding: Finding) -> dict[str, Any]:
    return {
        **finding_as_json(finding),
        "fact": f"{finding.fact.does} {finding.fact.subject}",
        "excepted_by": finding.excepted_by or None,
    }
