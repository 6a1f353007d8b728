"""Runs a pack's inline tests, and files of tests. They are judged, never executed."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fence.action import Action, Kind
from fence.errors import FenceError
from fence.facts import Fact, Loss, Owner
from fence.guard import Judge, verdict_on
from fence.policy import document, extending, pack, validation
from fence.policy.document import Problem, Unreadable, error_for
from fence.policy.engine import GUARD_FAILED
from fence.policy.layers import Layer, Policy
from fence.policy.pack import Pack, Rule
from fence.policy.schema import TEST_FILE
from fence.policy.shapes import Located
from fence.review.sample import Sample, sample_machine
from fence.stakes.machine import Machine
from fence.stakes.owners import Claim, Claims
from fence.system.portable import os
from fence.verdict import Verdict

CATCHES, PASSES, REFUSES = "catches", "passes", "refuses"
_KINDS = {
    "command": Kind.SHELL,
    "write": Kind.FILE_WRITE,
    "read": Kind.FILE_READ,
    "url": Kind.NET_FETCH,
    "tool": Kind.TOOL_CALL,
}


class TestResult(NamedTuple):
    rule: str
    line: int
    expects: str
    example: str
    passed: bool
    id: str = ""
    """Set for a test from a file of tests."""
    got: str = ""
    reason: str = ""
    file: str = ""
    """The pack that holds an inline test."""

    def as_json(self) -> dict[str, Any]:
        """With the names that AgentFence's reports use too."""
        return {**self._asdict(), "tool": self.example, "expect": self.expects, "pass": self.passed}


class TestRun(NamedTuple):
    results: list[TestResult]
    untested: list[str]
    """The ids of the rules that have no test."""

    @property
    def passed(self) -> int:
        return len([result for result in self.results if result.passed])

    @property
    def failed(self) -> int:
        return len(self.results) - self.passed

    def as_json(self) -> dict[str, Any]:
        return {
            "total": len(self.results),
            "passed": self.passed,
            "failed": self.failed,
            "untested": self.untested,
            "cases": [result.as_json() for result in self.results],
        }


def run_all(machine: Machine, file: str, tests_file: str | None, *, as_policy: bool) -> TestRun:
    """A pack's or a policy's inline tests, and then those in `tests_file`."""
    chain = validation.load_valid(machine, file)
    results = run_inline(chain)
    if not tests_file:
        return TestRun(results, _untested_rules(chain, results))
    is_policy = as_policy or chain[-1].translation
    judge = Judge(policy_file=file) if is_policy else Judge(rule_files=[file])
    results += run_file(tests_file, judge, machine.started_in)
    return TestRun(results, untested=[])


def _untested_rules(chain: Sequence[Pack], results: list[TestResult]) -> list[str]:
    tested = {result.rule for result in results}
    return [rule for rule in dict.fromkeys(rule_ids(chain)) if rule not in tested]


def rule_ids(chain: Sequence[Pack]) -> list[str]:
    return [rule.id for each in chain for rule in each.rules]


def run_inline(chain: Sequence[Pack]) -> list[TestResult]:
    """The tests of a pack and of all that it extends, judged on a sample machine."""
    if not any(rule.tests for each in chain for rule in each.rules):
        return []
    results: list[TestResult] = []
    with sample_machine() as sample:
        for position, tested in enumerate(chain, 1):
            # A pack may lift or redefine what it extends, and that is no failure of the earlier pack's tests.
            policy = _policy_of(chain[:position])
            for rule in tested.rules:
                with sample.with_files(rule.tests.get("files", ())):
                    results += _test_rule(rule, tested.file, policy, sample)
    return results


def _policy_of(chain: Sequence[Pack]) -> Policy:
    policy = Policy()
    if os.path.realpath(chain[-1].file) != os.path.realpath(extending.RECOMMENDED):
        policy.add([pack.load(extending.RECOMMENDED)], Layer("recommended"))
    policy.add(chain, Layer("tested pack"))
    return policy


class _AllOf(NamedTuple):
    """Stands for the memory of an agent session."""

    owner: Owner

    def claims_on(self, fact: Fact) -> Claims:
        loss = fact.stake.loss or Loss()
        return dict.fromkeys([*loss.only_here, *loss.tips], Claim(self.owner, "sample"))


def _test_rule(rule: Rule, file: str, policy: Policy, sample: Sample) -> Iterator[TestResult]:
    for expects in (CATCHES, PASSES, REFUSES):
        for example in rule.tests.get(expects, ()):
            action = _action(example, sample.project)
            machine = Machine(sample.project, sample.env, action.agent)
            if not isinstance(example, str) and "whose" in example:
                machine.memory = _AllOf(example["whose"])
            verdict = verdict_on(action, machine, policy)
            does, refusal = _what_the_rule_does(rule, verdict)
            yield TestResult(
                rule.id, rule.line, expects, action.subject, passed=does == expects, reason=refusal, file=file
            )


def _what_the_rule_does(rule: Rule, verdict: Verdict) -> tuple[str, str]:
    """One of the three expectations, and the message if one of the rule's guards refuses the call."""
    findings = [finding for finding in verdict.findings if finding.rule == rule.id and not finding.excepted_by]
    for finding in findings:
        if finding.code == GUARD_FAILED:
            return REFUSES, finding.message
    if findings:
        return CATCHES, ""
    return PASSES, ""


def run_file(path: str, judge: Judge, cwd: str) -> list[TestResult]:
    """A file of calls with their expected decisions, judged here."""
    results = []
    for test in _read_tests(path):
        action = _action(test, cwd)
        verdict = judge.check(action)
        result = TestResult(
            rule=_deciding_rule(verdict),
            line=test.line,
            expects=test["expect"],
            example=action.subject,
            passed=verdict.decision == test["expect"],
            id=test.get("id", f"line-{test.line}"),
            got=verdict.decision,
            reason=verdict.reason,
        )
        results.append(result)
    return results


def _read_tests(path: str) -> list[Located]:
    problems: list[Problem] = []

    def report(line: int, text: str) -> None:
        problems.append(Problem(path, line, text))

    try:
        root = document.parse(document.read_bytes(path))
    except Unreadable as error:
        raise error_for([Problem(path, error.line, error.text)]) from error
    fields = TEST_FILE.read(root, "the file", report)
    if problems:
        raise error_for(problems)
    return list(fields["tests"])


def _deciding_rule(verdict: Verdict) -> str:
    """Unlike `verdict.rule`, it may be one that allows."""
    if verdict.rule:
        return verdict.rule
    if verdict.findings:
        return verdict.findings[0].rule
    return ""


def _action(example: str | dict[str, Any], cwd: str) -> Action:
    if isinstance(example, str):
        example = {"command": example}
    key = next(key for key in _KINDS if key in example)
    subject = example[key]
    arguments = example.get("arguments") or {}
    if not isinstance(arguments, dict):
        raise FenceError(f"the arguments of the test of {subject} must be a mapping")
    return Action(
        _KINDS[key], subject, cwd, agent=example.get("agent"), content=example.get("content"), arguments=arguments
    )
