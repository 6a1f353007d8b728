"""The CI gate, the report and the GitHub Action."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from support.shared import CHECKOUT
from support.world import FENCE

POLICY = "schema: 2\nrules:\n- {id: no-deploy, effect: ask, match: {run: deploy}}\n- {id: unused, effect: deny, match: {run: never}}\n"
HOSTILE = "echo '` | <img src=x> [a](http://example.com) **b**\n# c ``'"
ACTION = CHECKOUT / ".ci/report-action"


@pytest.fixture
def ci(clean):
    clean.write("policy.yaml", POLICY)
    clean.write(
        "calls.jsonl",
        "".join(json.dumps({"id": HOSTILE, "command": command}) + "\n" for command in (HOSTILE, "deploy")),
    )
    return clean


def test_the_gate(ci):
    words = (
        "check",
        "--rules",
        "policy.yaml",
        "--call",
        "calls.jsonl",
        "--summary",
        "s.json",
        "--audit-log",
        "ci.jsonl",
    )
    assert ci.fence(*words).returncode == 0
    ci.write("calls.jsonl", "{cut\n" + ci.path("calls.jsonl").read_text())
    assert [ci.fence(*words, *flags).returncode for flags in ([], ["--fail-on", "ask", "--dry-run"])] == [2, 0]
    done = ci.fence(*words, "--fail-on", "deny,ask")
    assert (done.returncode, "line 1 is not JSON" in done.stderr) == (1, True)
    summary = json.loads(ci.path("s.json").read_text())
    assert [summary[key] for key in ("total", "parse_errors", "matched", "failed")] == [3, 1, 1, True]
    marks = [json.loads(line).get("dry_run", False) for line in ci.path("ci.jsonl").read_text().splitlines()]
    assert marks == [False] * 5 + [True] * 3 + [False] * 3
    assert ci.fence("audit", "verify", "--log", "ci.jsonl").returncode == 0
    assert not ci.state.exists()


def report(ci, *flags):
    done = ci.fence("report", "--policy", "policy.yaml", "--calls", "calls.jsonl", "--out", "out", *flags)
    built = json.loads(ci.path("out/report.json").read_text())
    return done.returncode, {check["id"]: check["status"] for check in built["checks"]}, built


def test_missing_evidence_never_passes(ci):
    status, checks, built = report(ci)
    assert (status, built["status"], built["rules_never_exercised"]) == (0, "partial", ["unused"])
    assert [checks[name] for name in ("call_decisions", "rule_coverage", "policy_tests", "audit_chain")] == [
        "observed",
        "partial",
        "not_evaluated",
        "not_evaluated",
    ]
    ci.write("calls.jsonl", "")
    assert report(ci)[1]["call_decisions"] == "not_evaluated"
    ci.write("policy.yaml", "rulez: []")
    assert report(ci)[0] == 1
    assert set(report(ci)[1].values()) == {"failed", "not_evaluated"}


def test_full_evidence_is_bound_to_the_log(ci):
    ci.fence("check", "--rules", "policy.yaml", "--call", "calls.jsonl", "--audit-log", "ci.jsonl")
    ci.write("tests.yaml", "tests: [{id: a, command: never, expect: deny}]")
    status, _, built = report(ci, "--tests", "tests.yaml", "--audit-log", "ci.jsonl")
    assert (status, built["status"]) == (0, "observed")
    logged = map(json.loads, ci.path("ci.jsonl").read_text().splitlines())
    assert [(r["action_digest"], r["policy_digest"]) for r in logged] == [
        (d["action_digest"], built["policy"]["digest"]) for d in built["decisions"]
    ]
    ci.write("tests.yaml", "tests: [{command: ls, expect: deny}]")
    assert (
        report(ci, "--tests", "tests.yaml")[1]["policy_tests"]
        == report(ci, "--fail-on", "ask")[1]["call_decisions"]
        == "failed"
    )


def test_text_from_calls_stays_text(ci):
    report(ci)
    html = MarkdownIt().enable("table").render(ci.path("out/report.md").read_text())
    assert "&lt;img src=x&gt;" in html and html.count("<h1>") == 1
    assert not any(tag in html for tag in ("<img", "<a ", "<strong>"))


@pytest.mark.parametrize(
    ("raw", "files"), [(None, {"report.md", "report.json"}), ("true", {"report.md", "report.json", "audit.jsonl"})]
)
def test_the_actions_step(ci, raw, files):
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    step, temp = action["runs"]["steps"][1], ci.root / "runner temp"
    (temp / "fence").mkdir(parents=True)
    (temp / "fence/bin").symlink_to(Path(FENCE).parent)
    inputs = {name: spec.get("default") for name, spec in action["inputs"].items()}
    inputs |= {
        "policy": "policy.yaml",
        "calls": "calls.jsonl",
        "fail-on": "ask",
        **({"include-raw-audit": raw} if raw else {}),
    }
    env = {name: inputs[value.split()[1].removeprefix("inputs.")] for name, value in step["env"].items()}
    env |= {**ci.env, "RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    assert subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=ci.project, env=env).returncode == 1
    assert {path.name for path in (temp / "fence-report").iterdir()} == files
    assert "no-deploy" in (temp / "summary").read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize(("key", "status"), [("calls", 0), ("cals", 1)])
def test_actionlint(clean, key, status):
    shutil.copytree(ACTION, clean.path("action"))
    job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "./action", "with": {"policy": "a", key: "b"}}]}
    clean.write(".github/workflows/ci.yml", yaml.safe_dump({"on": "push", "jobs": {"report": job}}))
    assert subprocess.run(["actionlint"], cwd=clean.project).returncode == status
