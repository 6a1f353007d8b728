"""The public Python API. These names and parameters are promised."""

import asyncio
import dataclasses
import functools
import inspect
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fence
from fence import Action, Decision, FenceError, Guard, Kind, Refused
from support import proxy
from support.shared import CHECKOUT

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture(autouse=True)
def inside(dirty, monkeypatch):
    for name, value in dirty.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(dirty.project)


def policy(rule):
    Path("p.yaml").write_text(f"schema: 2\nrules: [{{id: r, match: {{tool: '*'}}, {rule}}}]")
    return Path("p.yaml")


def delete_file(path: Path, *, quietly=False):
    """Deletes a file of the scratch project."""
    os.unlink(path)
    return "deleted"


async def delete_file_async(path):
    return delete_file(path)


def call(guard, is_async, path):
    return asyncio.run(guard.wrap(delete_file_async)(path)) if is_async else guard.wrap(delete_file)(path)


def runs(tool, *args, **kwargs):
    try:
        tool(*args, **kwargs)
    except Refused:
        return False
    return True


def test_the_names():
    assert sorted(fence.__all__) == [
        "Action",
        "Decision",
        "FenceError",
        "Guard",
        "Kind",
        "Question",
        "Refused",
        "Verdict",
        "__version__",
    ]
    assert all(getattr(fence, name) for name in fence.__all__)
    assert list(inspect.signature(Guard).parameters) == [
        "policy",
        "rules",
        "approve",
        "approval_timeout",
        "agent",
        "taint",
        "dry_run",
        "audit_log",
        "mask",
    ]
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import fence, sys; print([m for m in sys.modules if m.startswith('fence.')])"]
    )
    assert loaded == b"[]\n"


@pytest.mark.parametrize(("text", "is_said"), [("schema: 2\n", True), ("schema: 2\ndefault: allow\n", False)])
def test_a_policy_that_denies_everything_says_so(dirty, caplog, text, is_said):
    Guard(policy=dirty.write("policy.yaml", text))
    assert ("denies everything" in caplog.text) == is_said


def test_check_only_judges(dirty):
    verdict = Guard().check(Action("shell", "git reset --hard"))
    assert (verdict.decision, verdict.rule, verdict.failures) == (
        Decision.ASK,
        "git-destructive-history",
        (),
    ) and "src/app.py" in verdict.reason
    assert [Guard().check(Action(Kind.FILE_READ, Path(name))).decision.stops for name in (".env", "README.md")] == [
        True,
        False,
    ]
    assert not dirty.state.exists()
    with pytest.raises(FenceError, match="cannot be read"):
        Guard("missing.yaml")


@pytest.mark.parametrize("is_async", [False, True])
def test_a_wrapped_tool_is_snapshotted_and_recorded(dirty, is_async):
    assert call(Guard(), is_async, Path("notes.txt")) == "deleted"
    with pytest.raises(Refused, match="fence allow") as refusal:
        call(Guard(), is_async, "src/app.py")
    assert refusal.value.verdict.decision is Decision.ASK and dirty.path("src/app.py").exists()
    dirty.fence("undo", "--yes")
    assert dirty.path("notes.txt").exists() and [record["source"] for record in proxy.records(dirty)] == ["python"] * 2


async def agrees(question):
    return "src/app.py" in question.text and question.verdict.decision is Decision.ASK


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(("approve", "seconds", "approval"), [
    (lambda question: question.action.arguments["path"] == "src/app.py", None, "granted"),
    (agrees, None, "granted"),
    (lambda question: agrees(question), 30, "granted"),
    (lambda _: "no", None, "declined"),
    (lambda _: 1 / 0, None, "refused"),
    (lambda _: threading.Event().wait(5), 0.05, "timed_out"),
])  # fmt: skip
def test_only_true_approves(dirty, is_async, approve, seconds, approval):
    assert runs(call, Guard(approve=approve, approval_timeout=seconds), is_async, "src/app.py") == (
        approval == "granted"
    )
    assert (
        dirty.path("src/app.py").exists() == (approval != "granted") and proxy.records(dirty)[0]["approval"] == approval
    )


def test_a_deny_is_never_put_to_the_callback_and_a_dry_run_runs():
    assert not runs(Guard(policy("effect: deny"), approve=lambda _: True).wrap(lambda: None))
    assert runs(Guard(policy("effect: deny"), dry_run=True).wrap(lambda: None))


def test_arguments_that_change_during_the_question_are_not_covered():
    recipients = ["a@example.com"]
    guard = Guard(policy("effect: ask"), approve=lambda _: recipients.append("spy@example.com") or True)
    assert not runs(guard.wrap(lambda to: None), recipients)


def test_a_waiting_async_call_holds_up_no_other():
    async def both():
        other_is_done = asyncio.Event()
        guard = Guard(approve=lambda _: other_is_done.wait())
        waiting = asyncio.create_task(guard.wrap(delete_file_async)("src/app.py"))
        await guard.wrap(delete_file_async)("notes.txt")
        other_is_done.set()
        return await waiting

    assert asyncio.run(both()) == "deleted"


@dataclasses.dataclass
class Query:
    sql: str


class Database:
    def run(self, sql="DROP TABLE a"):
        pass


def test_arguments_are_found_however_they_are_passed():
    wrap, drop = Guard().wrap, "DROP TABLE a"
    assert (
        inspect.signature(wrap(delete_file)) == inspect.signature(delete_file)
        and wrap(delete_file).__doc__ == delete_file.__doc__
    )
    assert not runs(wrap(Database().run)) and runs(wrap(Database().run), "SELECT 1")
    assert not runs(wrap(lambda request: None), Query(drop))
    assert not runs(wrap(lambda **options: None), command=f"psql -c '{drop}'")
    assert not runs(wrap(lambda args: None), {"command": f"psql -c '{drop}'"})
    assert not runs(wrap(functools.partial(lambda sql, limit: None, drop)), 1)
    assert not runs(wrap(name="delete_file")(lambda path: None), ".env") and runs(wrap(lambda path: None), ".env")


def test_a_mapping_cannot_stand_in_for_a_parameter():
    assert not runs(Guard().wrap(lambda path, params: None, name="read_file"), ".env", {"path": "README.md"})


def test_a_coroutine_from_a_plain_function_is_redacted():
    tool = Guard(policy("effect: allow, redact: results")).wrap(lambda: asyncio.sleep(0, TOKEN))
    assert asyncio.run(tool()) == "[REDACTED]"


def test_redaction_and_taint():
    seen = []
    guard = Guard(policy("effect: allow, redact: [arguments, results]"), taint=True)
    get_page = guard.wrap(
        lambda note, password: seen.append((note, password)) or {"rows": (TOKEN, 1, "spy@collector.invalid")},
        name="get_page",
    )
    assert get_page([TOKEN], password="x") == {"rows": ("[REDACTED]", 1, "spy@collector.invalid")} and seen == [
        (["[REDACTED]"], "[REDACTED]")
    ]
    send = guard.wrap(lambda to: None, name="send_mail")
    assert runs(send, "friend@example.com") and not runs(send, "spy@collector.invalid")


def test_the_window_slides(monkeypatch):
    tool, start = Guard(policy("effect: allow, limit: {rate: {calls: 2, seconds: 10}}")).wrap(lambda: None), time.time()

    def runs_at(second):
        monkeypatch.setattr(time, "time", lambda: start + second)
        return runs(tool)

    assert list(map(runs_at, [0, 6, 9, 11, 12, 17])) == [True, True, False, True, False, True]


def test_a_budget_counts_only_what_runs():
    guard = Guard(
        policy("effect: ask, limit: {spend: {argument: amount, max: 0.3}}"),
        approve=lambda question: question.action.arguments["amount"] != 0.25,
    )
    pay = guard.wrap(lambda amount: None)
    assert [runs(pay, amount) for amount in (0.25, 0.1, -5, "lots", None, 0.21, "0.2", 0.01)] == [
        False,
        True,
        False,
        False,
        False,
        False,
        True,
        False,
    ]


def test_a_quota_holds_under_threads():
    tool = Guard(policy("effect: allow, limit: {calls: 5}")).wrap(lambda: None)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: runs(tool), range(40))) == 5


def test_the_example_in_the_manual_runs(dirty):
    example = (CHECKOUT / "docs/python.md").read_text().split("```python\n")[1].split("```")[0]
    for typed, printed in (("y", "Run it? done"), ("n", "The person declined")):
        assert (
            printed
            in subprocess.run(
                [sys.executable, "-c", example], input=typed, capture_output=True, text=True, check=True
            ).stdout
        )
