"""The answer to an action."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from fence.facts import Fact


class Decision(StrEnum):
    ALLOW = "allow"
    WARN = "warn"
    ASK = "ask"
    DENY = "deny"

    @property
    def severity(self) -> int:
        return _SEVERITY[self]

    @property
    def stops(self) -> bool:
        return self in (Decision.ASK, Decision.DENY)


_SEVERITY = {decision: rank for rank, decision in enumerate(Decision)}


APPROVED_BEFORE = "approved_before"
MASKED = "masked"
UNDO_HOLDS = "undo_holds"
"""The code of an ask that the setting `ask: irreversible` has made a notice."""


class Finding(NamedTuple):
    """One rule that holds for one fact."""

    rule: str
    decision: Decision
    message: str
    fact: Fact
    instead: str = ""
    layer: str = ""
    preview: str = ""
    """The loss, in figures and names."""
    excepted_by: str = ""
    """The layer whose exception lets this one through."""
    code: str = "rule_match"
    """Why the rule spoke, for the audit log."""

    @property
    def reason(self) -> str:
        return " ".join(filter(None, [self.preview, self.message, self.route]))

    @property
    def route(self) -> str:
        """Names the scripts and tasks that lead to the command."""
        if self.fact.run and self.fact.run.via:
            return f"(via {', then '.join(self.fact.run.via)})"
        return ""


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...] = ()
    """The most severe first."""
    facts: tuple[Fact, ...] = ()
    failures: tuple[str, ...] = ()
    """What went wrong inside Fence or with a pack."""
    notices: tuple[str, ...] = ()

    @property
    def decision(self) -> Decision:
        return self.findings[0].decision if self.findings else Decision.ALLOW

    @property
    def objections(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.decision is not Decision.ALLOW)

    @property
    def rule(self) -> str | None:
        return self.objections[0].rule if self.objections else None

    @property
    def reason(self) -> str:
        return self.objections[0].reason if self.objections else ""


def with_findings(verdict: Verdict, findings: Sequence[Finding]) -> Verdict:
    """With no findings to add, it returns the very same verdict."""
    if not findings:
        return verdict
    return replace(verdict, findings=by_severity([*verdict.findings, *findings]))


def with_failure(verdict: Verdict, failure: str) -> Verdict:
    return replace(verdict, failures=(*verdict.failures, failure))


def combined(verdicts: Sequence[Verdict]) -> Verdict:
    """One verdict for the parts of one call."""
    if len(verdicts) == 1:
        return verdicts[0]
    findings: list[Finding] = []
    facts: list[Fact] = []
    failures: list[str] = []
    for verdict in verdicts:
        findings += verdict.findings
        facts += verdict.facts
        failures += verdict.failures
    distinct_failures = tuple(dict.fromkeys(failures))
    return Verdict(by_severity(findings), tuple(facts), distinct_failures, verdicts[0].notices)


def by_severity(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.decision.severity, reverse=True))
