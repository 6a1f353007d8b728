"""Evidence for CI about a policy, calls and tests. What was not shown never passes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fence.audit import verify
from fence.guard import Judge
from fence.policy import layers
from fence.policy.document import Problem
from fence.policy.pack import Pack
from fence.review import batch, examples
from fence.review.batch import Judged, Totals
from fence.review.examples import TestResult
from fence.stakes.machine import Machine
from fence.system.portable import open, os
from fence.system.release import RELEASE
from fence.text.redaction import redact

VERSION = 1
OBSERVED, PARTIAL, NOT_EVALUATED, FAILED = "observed", "partial", "not_evaluated", "failed"
LIMITATIONS = (
    "Only the calls given were judged. Nothing here shows that an agent's real calls pass through Fence.",
    "Stakes were judged from the disk of the machine that made this report.",
)
NO_DEFAULT = (
    "The policy names no default, so calls that no rule matches were allowed here. A proxy would deny them:"
    " write `default: deny` to report on that."
)
_KEYS_OF_A_DECISION = ("action", "decision", "rule", "reason_code", "reason", "action_digest", "policy_digest")
_CHECKS_THAT_NEED_A_POLICY = ("call_decisions", "action_policy_binding", "policy_tests", "rule_coverage")


class _Check(NamedTuple):
    id: str
    status: str
    summary: str


@dataclass
class _Evidence:
    checks: list[_Check]
    policy_digest: str | None = None
    decisions: list[dict[str, Any]] = field(default_factory=list)
    tests: list[TestResult] = field(default_factory=list)
    rules_never_exercised: list[str] = field(default_factory=list)
    limitations: tuple[str, ...] = LIMITATIONS


def build(
    machine: Machine, policy_file: str, calls_file: str, tests_file: str | None, audit_log: str | None, totals: Totals
) -> dict[str, Any]:
    """The content of report.json."""
    chain, problems = layers.examined(machine, policy_file)
    if problems:
        evidence = _of_invalid_policy(problems)
    else:
        judge = _judge_for(machine, policy_file, chain)
        evidence = _of_valid_policy(machine, judge, chain, calls_file, tests_file, totals)
    checks = [*evidence.checks, _about_log(audit_log)]
    return {
        "version": VERSION,
        "fence": RELEASE,
        "policy": {"file": policy_file, "digest": evidence.policy_digest},
        "decisions": evidence.decisions,
        "tests": [test._replace(example=redact(test.example))._asdict() for test in evidence.tests],
        "rules_never_exercised": evidence.rules_never_exercised,
        "limitations": evidence.limitations,
        "status": _overall_status(checks),
        "summary": totals.summary(),
        "checks": [check._asdict() for check in checks],
    }


def _judge_for(machine: Machine, policy_file: str, chain: Sequence[Pack]) -> Judge:
    """Another tool's policy denies by default. A file of Fence's own does what it says."""
    if chain[-1].translation:
        return Judge(env=machine.env, policy_file=policy_file)
    return Judge(rule_files=[policy_file], env=machine.env)


def _of_invalid_policy(problems: list[Problem]) -> _Evidence:
    validation = _Check("policy_validation", FAILED, "; ".join(map(str, problems)))
    skipped = [_Check(name, NOT_EVALUATED, "The policy is not valid.") for name in _CHECKS_THAT_NEED_A_POLICY]
    return _Evidence([validation, *skipped])


def _of_valid_policy(
    machine: Machine, judge: Judge, chain: Sequence[Pack], calls_file: str, tests_file: str | None, totals: Totals
) -> _Evidence:
    digest = judge.policy(machine).digest
    decisions, exercised = _judge_calls(judge, calls_file, machine.started_in, totals)

    tests = examples.run_inline(chain)
    if tests_file:
        tests += examples.run_file(tests_file, judge, machine.started_in)
    exercised.update(test.rule for test in tests if test.passed and test.expects != examples.PASSES)

    rules = examples.rule_ids(chain)
    never_exercised = [rule for rule in rules if rule not in exercised]
    checks = [
        _Check("policy_validation", OBSERVED, f"The policy is valid, with {len(rules)} rule(s) of its own."),
        *_about_calls(totals),
        _about_tests(tests),
        _about_coverage(len(rules), len(never_exercised)),
    ]
    evidence = _Evidence(checks, digest, decisions, tests, never_exercised)
    if not any("default" in each.fields for each in chain):
        evidence.limitations = (*LIMITATIONS, NO_DEFAULT)
    return evidence


def _judge_calls(judge: Judge, calls_file: str, cwd: str, totals: Totals) -> tuple[list[dict[str, Any]], set[str]]:
    """The decision on each call, and the ids of all the rules that matched one."""
    decisions = []
    matched_rules: set[str] = set()
    with open(calls_file, "rb") as stream:
        for judged in batch.judge_file(judge, stream, cwd):
            totals.count(judged)
            decisions.append(_decision(judged, judge))
            if judged.verdict:
                matched_rules.update(finding.rule for finding in judged.verdict.findings)
    return decisions, matched_rules


def _decision(judged: Judged, judge: Judge) -> dict[str, Any]:
    record = batch.record_of(judged, judge)
    fields = {key: record.get(key) for key in _KEYS_OF_A_DECISION}
    return {"id": redact(str(judged.line.id)), **fields}


def _about_calls(totals: Totals) -> list[_Check]:
    judged = totals.decisions.total() - totals.parse_errors
    if not judged:
        status = NOT_EVALUATED
    elif totals.parse_errors or totals.failures:
        status = PARTIAL
    else:
        status = OBSERVED
    gate_status = FAILED if totals.matched else status
    summary = (
        f"{judged} call(s) were judged, and {totals.matched} failed the gate;"
        f" {totals.parse_errors} line(s) could not be read."
    )
    return [
        _Check("call_decisions", gate_status, summary),
        _Check("action_policy_binding", status, f"{judged} decision(s) carry the digests of their action and policy."),
    ]


def _about_tests(tests: list[TestResult]) -> _Check:
    if not tests:
        return _Check("policy_tests", NOT_EVALUATED, "There are no tests.")
    failed = [test for test in tests if not test.passed]
    status = FAILED if failed else OBSERVED
    return _Check("policy_tests", status, f"{len(failed)} of {len(tests)} test(s) failed.")


def _about_coverage(rules: int, unused: int) -> _Check:
    if unused == rules:
        status = NOT_EVALUATED
    elif unused:
        status = PARTIAL
    else:
        status = OBSERVED
    summary = f"{rules - unused} of the policy's {rules} rule(s) matched a call or a test."
    return _Check("rule_coverage", status, summary)


def _about_log(path: str | None) -> _Check:
    no_log = _Check("audit_chain", NOT_EVALUATED, "No audit log with records was given.")
    if not path or not os.path.exists(path):
        return no_log
    proof = verify.verify(path)
    if proof.problem:
        return _Check("audit_chain", FAILED, proof.problem)
    if not proof.records:
        return no_log
    status = PARTIAL if proof.torn else OBSERVED
    summary = f"{proof.records} record(s) form one chain, with {proof.torn} torn line(s). No signature was checked."
    return _Check("audit_chain", status, summary)


def _overall_status(checks: list[_Check]) -> str:
    if any(check.status == FAILED for check in checks):
        return FAILED
    if all(check.status == OBSERVED for check in checks):
        return OBSERVED
    return PARTIAL
