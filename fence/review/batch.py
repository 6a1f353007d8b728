"""Judges a file of calls for CI, and keeps the totals."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fence.action import Action, Kind
from fence.audit import syslog, trail
from fence.audit.trail import Trail
from fence.calls import call_files
from fence.errors import FenceError
from fence.guard import Judge
from fence.stakes import own_secrets
from fence.stakes.machine import Machine
from fence.system import storage
from fence.text import wording
from fence.verdict import Decision, Verdict

SUMMARY_VERSION = 1
_MOST_RULES_IN_A_SUMMARY = 10
_MOST_WARNINGS_REMEMBERED = 100


class Judged(NamedTuple):
    line: call_files.Line
    verdict: Verdict | None
    """None for a line that cannot be read."""

    @staticmethod
    def alone(action: Action, verdict: Verdict) -> "Judged":
        """A call that comes from no file."""
        return Judged(call_files.Line(number=1, id=None, action=action), verdict)

    @property
    def decision(self) -> Decision:
        if self.verdict is None:
            return Decision.DENY
        return self.verdict.decision

    @property
    def warnings(self) -> list[str]:
        if self.verdict is None:
            return [f"fence: {self.line.problem}"]
        return wording.warnings(self.verdict)

    def as_json(self) -> dict[str, Any]:
        answer = {"id": self.line.id}
        action = self.line.action
        if action and action.kind is Kind.TOOL_CALL:
            answer["tool"] = action.subject
        if self.verdict is None:
            answer.update(decision=self.decision, rule=None, reason=self.line.problem, error=self.line.problem)
        else:
            answer.update(wording.as_json(self.verdict))
        return answer


def judge_file(judge: Judge, stream: io.BufferedReader, cwd: str, agent: str | None = None) -> Iterator[Judged]:
    for line in call_files.read(stream, cwd):
        action = line.action
        if action is None:
            yield Judged(line, None)
            continue
        if agent:
            action = replace(action, agent=agent)
            line = line._replace(action=action)
        yield Judged(line, judge.check(action))


def record_of(judged: Judged, judge: Judge) -> dict[str, Any]:
    """Its fields in the audit log."""
    line, verdict = judged
    if line.action and verdict:
        machine = judge.machine(line.action)
        policy = judge.policy(machine)
        return trail.record([line.action], verdict, policy, own_secrets.known(machine, policy.settings.redact))
    return {
        "action": {"kind": None, "subject": f"line {line.number}"},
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
    """Calls on which Fence itself failed."""
    matched: int = 0
    """Calls whose decision is in `fail_on`."""

    def count(self, judged: Judged) -> None:
        self.decisions[judged.decision] += 1
        verdict = judged.verdict
        if verdict is None:
            self.parse_errors += 1
            return
        if verdict.failures:
            self.failures += 1
        if verdict.decision in self.fail_on:
            self.matched += 1
        if verdict.rule:
            self.rules[verdict.rule] += 1

    @property
    def overlooks_a_denial(self) -> bool:
        """`--fail-on ask` reads as "ask or worse", but lets a denied call pass."""
        denied_calls = self.decisions[Decision.DENY] - self.parse_errors
        return denied_calls > 0 and self.fail_on == {Decision.ASK}

    @property
    def exit_status(self) -> int:
        if self.dry_run:
            return 0
        if self.matched:
            return 1
        if self.parse_errors or self.failures:
            return 2
        return 0

    def summary(self) -> dict[str, Any]:
        return {
            "version": SUMMARY_VERSION,
            "total": self.decisions.total(),
            "parse_errors": self.parse_errors,
            "failures": self.failures,
            "by_decision": {decision: self.decisions[decision] for decision in Decision},
            "top_rules": dict(self.rules.most_common(_MOST_RULES_IN_A_SUMMARY)),
            "fail_on": sorted(self.fail_on),
            "matched": self.matched,
            "failed": self.exit_status != 0,
            "dry_run": self.dry_run,
        }


class Batch:
    """One run of `fence check`: its totals, its records in the audit log, and what it has warned of."""

    def __init__(self, judge: Judge, machine: Machine, totals: Totals, *, keeps_records: bool) -> None:
        """A broken pack or key is an error here, before any call is answered."""
        self.judge = judge
        self.totals = totals
        self._warned: set[str] = set()
        self._trail: Trail | None = None
        judge.policy(machine)
        if keeps_records:
            self._trail = Trail(machine, judge.settings(machine))
            if self._trail.problem:
                raise FenceError(self._trail.problem)

    def add(self, judged: Judged) -> None:
        self.totals.count(judged)
        if self._trail:
            record = record_of(judged, self.judge)
            if self.totals.dry_run:
                record["dry_run"] = True
            self._trail.add("check", record)

    def new_warnings(self, judged: Judged) -> Iterator[str]:
        for warning in judged.warnings:
            if warning in self._warned:
                continue
            if len(self._warned) < _MOST_WARNINGS_REMEMBERED:
                self._warned.add(warning)
            yield warning

    def finish(self, summary_file: str | None) -> None:
        if summary_file:
            summary = json.dumps(self.totals.summary(), indent=1) + "\n"
            storage.write_atomically(summary_file, summary.encode(), 0o644)
        syslog.hand_over()
