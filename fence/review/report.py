"""Evidence for CI: a policy, calls and tests, as JSON and as Markdown. What was not shown never passes."""

import os
import re
from collections.abc import Iterable
from typing import Any

from fence.audit import verify
from fence.guard import Judge
from fence.policy import layers
from fence.review import batch, examples
from fence.review.batch import Totals
from fence.stakes.machine import Machine
from fence.system.release import RELEASE
from fence.text.redaction import redact
from fence.text.wording import printable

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
_MOST_ROWS = 500


def _check(name: str, status: str, summary: str) -> dict[str, str]:
    return {"id": name, "status": status, "summary": summary}


def build(
    machine: Machine, policy_file: str, calls_file: str, tests_file: str | None, audit_log: str | None, totals: Totals
) -> dict[str, Any]:
    chain, problems = layers.examined(machine, policy_file)
    report: dict[str, Any] = {"version": VERSION, "fence": RELEASE, "policy": {"file": policy_file, "digest": None}}
    report |= {"decisions": [], "tests": [], "rules_never_exercised": [], "limitations": LIMITATIONS}
    if problems:
        checks = [_check("policy_validation", FAILED, "; ".join(map(str, problems)))]
        later = ("call_decisions", "action_policy_binding", "policy_tests", "rule_coverage")
        checks += [_check(name, NOT_EVALUATED, "The policy is not valid.") for name in later]
    else:
        judge = Judge((), machine.env, policy_file) if chain[-1].translation else Judge([policy_file], machine.env)
        if not any("default" in each.fields for each in chain):
            report["limitations"] = (*LIMITATIONS, NO_DEFAULT)
        report["policy"]["digest"] = judge.policy(machine).digest
        exercised: set[str] = set()
        with open(calls_file, "rb") as stream:
            for judged in batch.judge_file(judge, stream, machine.started_in):
                totals.count(judged)
                exercised.update(finding.rule for finding in (judged.verdict.findings if judged.verdict else ()))
                record = batch.record_of(judged, judge)
                keys = ("action", "decision", "rule", "reason_code", "reason", "action_digest", "policy_digest")
                report["decisions"].append(
                    {"id": redact(str(judged.line.id)), **{key: record.get(key) for key in keys}}
                )
        outcomes = examples.run(chain) + (
            examples.run_file(tests_file, judge, machine.started_in) if tests_file else []
        )
        report["tests"] = [outcome._replace(example=redact(outcome.example))._asdict() for outcome in outcomes]
        exercised.update(outcome.rule for outcome in outcomes if outcome.passed and outcome.expects != "passes")
        rules = [rule.id for each in chain for rule in each.rules]
        report["rules_never_exercised"] = [rule for rule in rules if rule not in exercised]
        checks = [
            _check("policy_validation", OBSERVED, f"The policy is valid, with {len(rules)} rule(s) of its own."),
            *_about_calls(totals),
            _about_tests(outcomes),
            _about_coverage(len(rules), len(report["rules_never_exercised"])),
        ]
    checks.append(_about_log(audit_log))
    statuses = {check["status"] for check in checks}
    status = FAILED if FAILED in statuses else OBSERVED if statuses == {OBSERVED} else PARTIAL
    return {**report, "status": status, "summary": totals.summary(), "checks": checks}


def _about_calls(totals: Totals) -> list[dict[str, str]]:
    judged = totals.decisions.total() - totals.parse_errors
    evidence = NOT_EVALUATED if not judged else PARTIAL if totals.parse_errors or totals.failures else OBSERVED
    summary = f"{judged} call(s) were judged, and {totals.matched} failed the gate"
    summary += f"; {totals.parse_errors} line(s) could not be read."
    return [
        _check("call_decisions", FAILED if totals.matched else evidence, summary),
        _check(
            "action_policy_binding", evidence, f"{judged} decision(s) carry the digests of their action and policy."
        ),
    ]


def _about_tests(outcomes: list[examples.TestResult]) -> dict[str, str]:
    failed = sum(not outcome.passed for outcome in outcomes)
    status = FAILED if failed else OBSERVED if outcomes else NOT_EVALUATED
    return _check(
        "policy_tests", status, f"{failed} of {len(outcomes)} test(s) failed." if outcomes else "There are no tests."
    )


def _about_coverage(rules: int, unused: int) -> dict[str, str]:
    status = NOT_EVALUATED if unused == rules else PARTIAL if unused else OBSERVED
    return _check(
        "rule_coverage", status, f"{rules - unused} of the policy's {rules} rule(s) matched a call or a test."
    )


def _about_log(path: str | None) -> dict[str, str]:
    proof = verify.verify(path) if path and os.path.exists(path) else None
    if proof and proof.problem:
        return _check("audit_chain", FAILED, proof.problem)
    if not proof or not proof.records:
        return _check("audit_chain", NOT_EVALUATED, "No audit log with records was given.")
    summary = f"{proof.records} record(s) form one chain, with {proof.torn} torn line(s). No signature was checked."
    return _check("audit_chain", PARTIAL if proof.torn else OBSERVED, summary)


def _text(value: object) -> str:
    """A code span, in which Markdown, HTML, links and mentions are all inert."""
    text = printable(str(value), 200).replace("|", "¦")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if value else ""


def _table(title: str, headings: str, rows: Iterable[Iterable[str]]) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    more = ["", f"{len(lines) - _MOST_ROWS} more are in report.json."] if len(lines) > _MOST_ROWS else []
    head = [f"| {' | '.join(headings.split(','))} |", "|---" * len(headings.split(",")) + "|"]
    return ["", f"## {title}", "", *([*head, *lines[:_MOST_ROWS], *more] if lines else ["None."])]


def markdown(report: dict[str, Any]) -> str:
    policy = report["policy"]
    checks = ((check["id"], check["status"], _text(check["summary"])) for check in report["checks"])
    decisions = (
        (
            _text(d["id"]),
            _text(d["action"]["subject"]),
            d["decision"] if d["action_digest"] else NOT_EVALUATED,
            _text(d["rule"] or d["reason"]),
            *((d[key] or "")[:12] for key in ("action_digest", "policy_digest")),
        )
        for d in report["decisions"]
    )
    failed = (
        (_text(test["rule"]), test["expects"], _text(test["example"])) for test in report["tests"] if not test["passed"]
    )
    lines = [
        f"# Fence report: {report['status']}",
        "",
        f"Policy {_text(policy['file'])}, digest {_text(policy['digest'] or 'none')}, Fence {report['fence']}.",
        *_table("Checks", "Check,Status,Summary", checks),
        *_table("Decisions", "Id,Action,Decision,Rule,Action digest,Policy digest", decisions),
        *_table("Failed tests", "Rule,Expects,Example", failed),
        *_table("Rules never exercised", "Rule", ([_text(rule)] for rule in report["rules_never_exercised"])),
        *["", "## Limitations", "", *(f"- {limitation}" for limitation in report["limitations"])],
    ]
    return "\n".join(lines) + "\n"
