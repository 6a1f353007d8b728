"""Writes a report as report.json and report.md."""

import json
import re
from collections.abc import Sequence
from typing import Any

from fence.review.report import NOT_EVALUATED
from fence.system import storage
from fence.system.portable import os
from fence.text.wording import printable

_MOST_ROWS = 500
_LONGEST_CELL = 200
_DIGITS_OF_A_DIGEST = 12


def write(report: dict[str, Any], folder: str) -> None:
    as_json = json.dumps(report, indent=1) + "\n"
    storage.write_atomically(os.path.join(folder, "report.json"), as_json.encode(), 0o644)
    storage.write_atomically(os.path.join(folder, "report.md"), markdown(report).encode(), 0o644)


def markdown(report: dict[str, Any]) -> str:
    policy = report["policy"]
    checks = [[check["id"], check["status"], _code(check["summary"])] for check in report["checks"]]
    decisions = [_decision_row(decision) for decision in report["decisions"]]
    failed_tests = [_test_row(test) for test in report["tests"] if not test["passed"]]
    unused_rules = [[_code(rule)] for rule in report["rules_never_exercised"]]
    paragraphs = [
        f"# Fence report: {report['status']}",
        f"Policy {_code(policy['file'])}, digest {_code(policy['digest'] or 'none')}, Fence {report['fence']}.",
        "## Checks",
        _table(["Check", "Status", "Summary"], checks),
        "## Decisions",
        _table(["Id", "Action", "Decision", "Rule", "Action digest", "Policy digest"], decisions),
        "## Failed tests",
        _table(["Rule", "Expects", "Example"], failed_tests),
        "## Rules never exercised",
        _table(["Rule"], unused_rules),
        "## Limitations",
        "\n".join(f"- {limitation}" for limitation in report["limitations"]),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _decision_row(decision: dict[str, Any]) -> list[str]:
    was_judged = bool(decision["action_digest"])
    return [
        _code(decision["id"]),
        _code(decision["action"]["subject"]),
        decision["decision"] if was_judged else NOT_EVALUATED,
        _code(decision["rule"] or decision["reason"]),
        _abbreviated(decision["action_digest"]),
        _abbreviated(decision["policy_digest"]),
    ]


def _test_row(test: dict[str, Any]) -> list[str]:
    return [_code(test["rule"]), test["expects"], _code(test["example"])]


def _abbreviated(digest: str | None) -> str:
    if digest is None:
        return ""
    return digest[:_DIGITS_OF_A_DIGEST]


def _code(value: object) -> str:
    """A code span, in which Markdown, HTML, links and mentions are all inert."""
    if not value:
        return ""
    # A bar would end the table's cell even inside a span.
    text = printable(str(value), _LONGEST_CELL).replace("|", "¦")
    longest_run = max((len(run) for run in re.findall("`+", text)), default=0)
    delimiter = "`" * (longest_run + 1)
    return f"{delimiter} {text} {delimiter}"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return "None."
    lines = [_table_row(headings), "|---" * len(headings) + "|"]
    lines += [_table_row(row) for row in rows[:_MOST_ROWS]]
    if len(rows) > _MOST_ROWS:
        lines += ["", f"{len(rows) - _MOST_ROWS} more are in report.json."]
    return "\n".join(lines)


def _table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
