"""Cursor cannot be run here. These run its registered hooks as its manual says that it does."""

import itertools
import json
import subprocess

import pytest

from fence.hook import wiring
from support.agents import LOSS, add_work_and_a_script_that_wipes_it, work_in
from support.undoing import undo
from support.world import code_in

HOOKS = ".cursor/hooks.json"
OTHER = {"command": "./audit.sh"}
SECRET = "sk-Zq81vTx0Lm4Rb7Kd92Wc"
CLAUDES_NAMES = {"preToolUse": "PreToolUse", "postToolUse": "PostToolUse"}
NUMBERS = itertools.count()


def call(tool="Shell", **arguments):
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(NUMBERS)}", "cwd": ""}


def registered(world, event):
    """Each command, with the folder in which it runs."""
    files = [(HOOKS, ""), ("~/" + HOOKS, "~/.cursor"), (".claude/settings.local.json", "")]
    for name, folder in [*files, ("~/.claude/settings.json", "")]:
        if world.path(name).exists():
            table = json.loads(world.path(name).read_text())["hooks"]
            grouped = [handler for group in table.get(CLAUDES_NAMES.get(event), []) for handler in group["hooks"]]
            yield from ((handler["command"], world.path(folder)) for handler in [*table.get(event, []), *grouped])


def fire(world, event, **fields):
    """The replies of all the hooks, each of which must be JSON."""
    common = {"conversation_id": "c", "generation_id": "g", "cursor_version": "3", "hook_event_name": event}
    envelope = json.dumps({**common, "workspace_roots": [str(world.project)], **fields})
    env = {**world.env, "CURSOR_PROJECT_DIR": str(world.project), "CLAUDE_PROJECT_DIR": str(world.project)}
    replies = []
    for command, folder in registered(world, event):
        done = subprocess.run(command, shell=True, input=envelope, cwd=folder, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        replies.append(json.loads(done.stdout))
    assert not (world.state / "failures.jsonl").exists()
    return replies


def permissions(world, fields):
    return [reply.get("permission") for reply in fire(world, "preToolUse", **fields)]


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_its_own_hook_refuses_or_has_no_opinion(dirty, scope):
    assert dirty.fence("init", "cursor", *scope).returncode == 0
    assert fire(dirty, "preToolUse", **call(command="rm app.py")) == [{}]
    (reply,) = fire(dirty, "preToolUse", **call(command="rm app.py", working_directory="src"))
    assert reply["permission"] == "deny" and "fence allow" in reply["agent_message"] == reply["user_message"]
    checks = json.loads(dirty.fence("doctor", "cursor", "--output", "json").stdout)["checks"]
    assert checks[0]["cause"] == "protected" and "missing-events" not in str(checks)


def test_its_other_tools(dirty):
    dirty.fence("init", "cursor")
    stopped = [
        call("Delete", file_path=".env"),
        call("Write", file_path=".env", content=""),
        call("Read", file_path=".env"),
        {**call("MCP:execute_sql"), "tool_input": '{"sql": "DROP TABLE users"}'},
        call("Delete", file_path=HOOKS),
    ]
    passed = [
        call("Delete", file_path="README.md"),
        call("Write", file_path="notes.txt", content="ideas\nmore\n"),
        call("Write", file_path=".env", old_string="3000", new_string="80"),
        call("Read", file_path="README.md"),
        call("MCP:execute_sql", sql="SELECT 1"),
    ]
    assert [permissions(dirty, each) for each in [*stopped, *passed]] == [["deny"]] * 5 + [[None]] * 5


@pytest.mark.parametrize("fails", [False, True])
def test_a_loss_is_told_in_the_next_reply_that_is_heard_and_comes_back(clean, fails):
    clean.fence("init", "cursor")
    add_work_and_a_script_that_wipes_it(clean)
    before = work_in(clean)
    assert fire(clean, "beforeSubmitPrompt", prompt="Tidy up") == [{}]
    last = call(command="./tidy 0")
    assert fire(clean, "preToolUse", **last) == [{}]
    clean.sh("./tidy 0")
    if fails:
        assert fire(clean, "postToolUseFailure", **last, error_message="It timed out.") == [{}]
        last = call(command="true")
        assert fire(clean, "preToolUse", **last) == [{}]
    (reply,) = fire(clean, "postToolUse", **last, tool_output='{"exitCode": 0, "stdout": ""}', duration=5000)
    assert LOSS[0] in reply["additional_context"]
    # A `followup_message` would start another turn.
    assert fire(clean, "stop", status="completed") == [{}]
    undo(clean, "--turn")
    assert work_in(clean) == before


def test_a_secret_is_masked_only_in_an_mcp_tools_result(clean):
    clean.write(".env", f"API_KEY={SECRET}\n")
    clean.fence("init", "cursor")
    output = json.dumps({"content": [{"type": "text", "text": f"key: {SECRET}"}]})
    (reply,) = fire(clean, "postToolUse", **call("MCP:get_note"), tool_output=output)
    assert reply["updated_mcp_tool_output"]["content"][0]["text"].startswith("key: ") and SECRET not in str(reply)
    (reply,) = fire(clean, "postToolUse", **call(command="make"), tool_output=json.dumps({"stdout": SECRET}))
    assert list(reply) == ["additional_context"] and "API_KEY" in reply["additional_context"]


@pytest.mark.parametrize(("own", "claudes", "expected"), [
    ([], [], ["deny", None]),
    (["--global"], ["--global"], ["deny", None]),
    # Cursor skips the project's hook in a workspace that is not trusted, so the user's must not rely on it.
    ([], ["--global"], ["deny", "deny"]),
])  # fmt: skip
def test_a_call_counts_once_beside_claude_codes_hook(dirty, own, claudes, expected):
    dirty.fence("init", "claude-code", *claudes)
    dirty.fence("init", "cursor", *own)
    replies = fire(dirty, "preToolUse", **call(command="git reset --hard"))
    assert [reply.get("permission") for reply in replies] == expected
    assert len(json.loads(dirty.fence("log", "--output", "json").stdout)) == 1
    dirty.fence("allow", code_in(replies[0]["agent_message"]))
    assert permissions(dirty, call(command="git reset --hard")) == [None, None]

    dirty.fence("uninstall", "cursor", *own)
    assert permissions(dirty, call(command="git reset --hard")) == ["deny"]


def test_a_missing_install_stops_nothing_and_tells_the_model(clean):
    clean.fence("init", "cursor")
    clean.write(HOOKS, clean.path(HOOKS).read_text().replace("client.py", "gone.py"))
    assert fire(clean, "preToolUse", **call(command="true")) == [{}]
    assert fire(clean, "postToolUse", **call(command="true")) == [{"additional_context": wiring.NOT_INSTALLED}]


def test_other_hooks_and_the_files_style_are_kept(clean):
    theirs = {"version": 1, "hooks": {"preToolUse": [OTHER], "afterFileEdit": [{"type": "prompt", "prompt": "Safe?"}]}}
    file = clean.write(HOOKS, "\ufeff" + json.dumps(theirs, indent="\t").replace("\n", "\r\n"))
    clean.fence("init", "cursor")
    assert json.loads(file.read_bytes())["hooks"]["preToolUse"][0] == OTHER and b'\r\n\t"' in file.read_bytes()
    clean.fence("uninstall", "cursor")
    assert json.loads(file.read_bytes()) == theirs


@pytest.mark.parametrize(("content", "cause"), [
    ("// ours\n{}", "comments"),
    ('{"hooks": {"stop": [{"hooks": []}]}}', "hooks.stop must be"),
    ('{"hooks": {}, "hooks": {}}', "twice"),
])  # fmt: skip
def test_a_file_that_cannot_be_read_is_left_alone(clean, content, cause):
    file = clean.write(HOOKS, content)
    done = clean.fence("init", "cursor")
    assert done.returncode != 0 and cause in done.stderr and file.read_text() == content


@pytest.mark.parametrize(("change", "cause"), [
    (lambda settings: settings["hooks"]["preToolUse"][0].update(matcher="Shell"), "matcher-misses-tools"),
    (lambda settings: settings["hooks"].pop("postToolUseFailure"), "missing-events"),
    (lambda settings: settings.pop("version"), "hooks-disabled"),
    (lambda settings: settings["hooks"]["stop"].append(7), "unreadable-settings"),
    (lambda settings: settings["hooks"]["stop"].append(OTHER), "protected"),
])  # fmt: skip
def test_an_agent_may_not_make_a_change_that_doctor_would_report(clean, change, cause):
    clean.fence("init", "cursor")
    settings = json.loads(clean.path(HOOKS).read_text())
    change(settings)
    expected = None if cause == "protected" else "deny"
    assert permissions(clean, call("Write", file_path=HOOKS, content=json.dumps(settings))) == [expected]
    clean.write(HOOKS, json.dumps(settings))
    assert f'"{cause}"' in clean.fence("doctor", "cursor", "--output", "json").stdout
