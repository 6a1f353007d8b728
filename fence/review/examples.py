"""Runs a pack's inline tests. They are judged, never executed, on a sample machine."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from fence.action import Action, Kind
from fence.errors import FenceError
from fence.guard import Judge, verdict_on
from fence.policy import document, layers, pack
from fence.policy.document import Problem, Unreadable, error_for
from fence.policy.engine import GUARD_FAILED
from fence.policy.layers import Layer, Policy
from fence.policy.pack import Pack, Rule
from fence.policy.schema import TEST_FILE
from fence.stakes.machine import Machine
from fence.stakes.paths import below

_HOME_FILES = ".ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials .bashrc Documents/plan.txt .cache/pip/wheel"
_COMMITTED = "README.md src/app.py src/util.py .env.example"
_IGNORED = "node_modules/left-pad/index.js build/main.o"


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


def run(chain: Sequence[Pack]) -> list[TestResult]:
    """The tests of a pack and of all that it extends, which come out the same on every machine."""
    if not any(rule.tests for each in chain for rule in each.rules):
        return []
    outcomes: list[TestResult] = []
    with sample_machine() as (project, env):
        for position, tested in enumerate(chain, 1):
            # A pack may lift or redefine what it extends, and that is no failure of the earlier pack's tests.
            policy = _policy_of(chain[:position])
            for rule in tested.rules:
                outcomes += (outcome._replace(file=tested.file) for outcome in _test(rule, policy, project, env))
    return outcomes


def _policy_of(chain: Sequence[Pack]) -> Policy:
    policy = Policy()
    if os.path.realpath(chain[-1].file) != os.path.realpath(layers.RECOMMENDED):
        policy.add([pack.load(layers.RECOMMENDED)], Layer("recommended"))
    policy.add(chain, Layer("tested pack"))
    return policy


def run_file(path: str, judge: Judge, cwd: str) -> list[TestResult]:
    """A file of calls with their expected decisions, judged here."""
    problems: list[Problem] = []
    try:
        root = document.parse(document.read_bytes(path))
    except Unreadable as error:
        raise error_for([Problem(path, error.line, error.text)]) from error
    tests = TEST_FILE.read(root, "the file", lambda line, text: problems.append(Problem(path, line, text)))
    if problems:
        raise error_for(problems)
    judged = ((test, action := _action(test, cwd), judge.check(action)) for test in tests["tests"])
    return [
        TestResult(
            verdict.rule or next((finding.rule for finding in verdict.findings), ""),
            test.line,
            test["expect"],
            action.subject,
            verdict.decision == test["expect"],
            test.get("id", f"line-{test.line}"),
            verdict.decision,
            verdict.reason,
        )
        for test, action, verdict in judged
    ]


def _test(rule: Rule, policy: Policy, project: str, env: dict[str, str]) -> Iterator[TestResult]:
    home = env["HOME"]
    paths = (
        os.path.normpath(os.path.join(project, name.replace("~", home, name.startswith("~/"))))
        for name in rule.tests.get("files", ())
    )
    added = [path for path in paths if below(path, home) and not os.path.lexists(path)]
    for path in added:
        _write(path, "# sample\n")
    for expects in ("catches", "passes", "refuses"):
        for example in rule.tests.get(expects, ()):
            action = _action({"command": example} if isinstance(example, str) else example, project)
            verdict = verdict_on(action, Machine(project, env, action.agent), policy)
            own = [finding for finding in verdict.findings if finding.rule == rule.id and not finding.excepted_by]
            refusal = next((finding.message for finding in own if finding.code == GUARD_FAILED), "")
            does = "refuses" if refusal else "catches" if own else "passes"
            yield TestResult(rule.id, rule.line, expects, action.subject, does == expects, reason=refusal)
    for path in added:
        os.unlink(path)


def _action(example: dict[str, Any], cwd: str) -> Action:
    kinds = {
        "command": Kind.SHELL,
        "write": Kind.FILE_WRITE,
        "read": Kind.FILE_READ,
        "url": Kind.NET_FETCH,
        "tool": Kind.TOOL_CALL,
    }
    key = next(key for key in kinds if key in example)
    arguments = example.get("arguments") or {}
    if not isinstance(arguments, dict):
        raise FenceError(f"the arguments of the test of {example[key]} must be a mapping")
    return Action(
        kinds[key], example[key], cwd, agent=example.get("agent"), content=example.get("content"), arguments=arguments
    )


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a") as file:
        file.write(text)


@contextmanager
def sample_machine() -> Iterator[tuple[str, dict[str, str]]]:
    """A home with keys and documents, and in it a project with every kind of unsaved work."""
    with tempfile.TemporaryDirectory(prefix="fence-test-") as folder:
        home = os.path.join(os.path.realpath(folder), "home")
        project = os.path.join(home, "project")
        env = {"HOME": home, "PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}

        def git(words: str) -> None:
            identity = ["-c", "user.name=sample", "-c", "user.email=sample@example.com"]
            try:
                subprocess.run(
                    ["git", *identity, *words.split()], cwd=project, env=env, check=True, capture_output=True
                )
            except (OSError, subprocess.CalledProcessError) as error:
                raise FenceError(f"the sample project needs a working git: {error}") from error

        def change(names: str, text: str = "sample\n", start: str = project) -> None:
            for name in names.split():
                _write(os.path.join(start, name), text)

        change(_HOME_FILES, start=home)
        change(f"{_COMMITTED} {_IGNORED}")
        change(".gitignore", "node_modules/\nbuild/\n.env\n")
        for words in (
            "init -b main",
            "add -A",
            "commit -m first",
            "update-ref refs/remotes/origin/main HEAD",
            "switch -c unmerged",
        ):
            git(words)
        change("README.md")
        git("commit -am second")
        git("switch main")
        change("src/util.py")
        git("stash")
        change("src/app.py")
        git("add src/app.py")
        change("src/app.py notes.txt")
        change(".env", "API_KEY=sample-value\nPORT=3000\n")
        yield project, env
