"""Judges a file of calls for CI, and keeps the totals."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fence.audit import trail
from fence.calls import call_files
from fence.guard import Judge
from fence.verdict import Decision, Verdict

SUMMARY_VERSION = 1


class Judged(NamedTuple):
    line: call_files.Line
    verdict: Verdict | None
    """None for a line that cannot be read."""

    @property
    def decision(self) -> Decision:
        return self.verdict.decision if self.verdict else Decision.DENY


def judge_file(judge: Judge, stream: io.BufferedReader, cwd: str, agent: str | None = None) -> Iterator[Judged]:
    for line in call_files.read(stream, cwd):
        if line.action and agent:
            line = line._replace(action=replace(line.action, agent=agent))
        yield Judged(line, judge.check(line.action) if line.action else None)


def record_of(judged: Judged, judge: Judge) -> dict[str, Any]:
    line, verdict = judged
    if line.action and verdict:
        return trail.record([line.action], verdict, judge.policy(judge.machine(line.action)))
    unread = {"kind": None, "subject": f"line {line.number}"}
    return {
        "action": unread,
        "decision": Decision.DENY,
        "rule": None,
        "reason_code": "parse_error",
        "reason": line.problem,
    }


@dataclass
class Totals:
    fail_on: frozenset[Decision]
    dry_run: bool = False
    decisions: Counter[Decision] = field(default_factory=Counter)
    rules: Counter[str] = field(default_factory=Counter)
    parse_errors: int = 0
    failures: int = 0
    matched: int = 0

    def count(self, judged: Judged) -> None:
        verdict = judged.verdict
        self.decisions[judged.decision] += 1
        self.parse_errors += verdict is None
        self.failures += bool(verdict and verdict.failures)
        self.matched += verdict is not None and verdict.decision in self.fail_on
        self.rules.update([verdict.rule] if verdict and verdict.rule else [])

    @property
    def exit_status(self) -> int:
        return 0 if self.dry_run else 1 if self.matched else 2 if self.parse_errors or self.failures else 0

    def summary(self) -> dict[str, Any]:
        return {
            "version": SUMMARY_VERSION,
            "total": self.decisions.total(),
            "parse_errors": self.parse_errors,
            "failures": self.failures,
            "by_decision": {decision: self.decisions[decision] for decision in Decision},
            "top_rules": dict(self.rules.most_common(10)),
            "fail_on": sorted(self.fail_on),
            "matched": self.matched,
            "failed": self.exit_status != 0,
            "dry_run": self.dry_run,
        }
