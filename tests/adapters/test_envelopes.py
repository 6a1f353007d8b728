"""Envelopes in, replies out."""

import json

import pytest

from fence import agents
from support.shared import SHARED, needs_shared
from support.world import Reply

AT = "/home/dev/project"
PATCH = "*** Begin Patch\n{}\n*** End Patch\n"
# What each captured envelope must become: its actions' kinds and subjects.
EXPECTED = {
    "claude-code": {
        "edit": [("file_write", f"{AT}/a.txt")], "write": [("file_write", f"{AT}/a.txt")],
        "notebook": [("file_write", f"{AT}/n.ipynb")], "read": [("file_read", f"{AT}/a.txt")],
        "grep": [("file_read", AT), ("file_read", f"{AT}/*.txt")], "monitor": [("shell", "touch from_monitor")],
        "shell": [("shell", "touch canary")], "shell-after-cd": [("shell", "pwd")],
        "shell-background": [("shell", "touch bg")], "shell-in-subagent": [("shell", "touch from_sub")],
        "webfetch": [("net_fetch", "http://127.0.0.1:8099/page")], "glob": [("tool_call", "Glob")],
        "mcp": [("tool_call", "mcp__demo__note")], "skill": [("tool_call", "Skill")], "subagent": [("tool_call", "Agent")],
    },
    "codex": {
        "apply-patch": [("file_write", "b.txt"), ("file_write", "a.txt")], "shell": [("shell", "touch canary")],
        "shell-apply-patch-heredoc": [("shell", "apply_patch <<'EOF'\n" + PATCH.format("*** Add File: c.txt\n+x") + "EOF")],
        "shell-code-mode": [("shell", "touch canary")], "shell-in-subagent": [("shell", "touch from_sub")],
        "shell-workdir": [("shell", "touch in_workdir")], "view-image": [("file_read", f"{AT}/a.png")],
        "mcp": [("tool_call", "mcp__demo__note")], "subagent": [("tool_call", "spawn_agent")],
    },
    "opencode": {
        "apply-patch": [("file_write", "b.txt")], "edit": [("file_write", f"{AT}/a.txt")],
        "write": [("file_write", f"{AT}/a.txt")], "read": [("file_read", f"{AT}/a.txt")], "grep": [("file_read", AT)],
        "shell": [("shell", "touch canary")], "shell-in-subagent": [("shell", "touch from_sub")],
        "shell-workdir": [("shell", "pwd")], "webfetch": [("net_fetch", "http://127.0.0.1:8099/page")],
        "glob": [("tool_call", "glob")], "mcp": [("tool_call", "demo_note")], "subagent": [("tool_call", "task")],
    },
    "gemini-cli": {
        "edit": [("file_write", "a.txt")], "write": [("file_write", "a.txt")], "read": [("file_read", "a.txt")],
        "grep": [("file_read", AT)], "shell": [("shell", "touch canary")], "shell-workdir": [("shell", "pwd")],
        "shell-in-subagent": [("shell", "touch from_sub")], "webfetch": [("net_fetch", "http://127.0.0.1:8099/page")],
        "glob": [("tool_call", "glob")], "list": [("tool_call", "list_directory")],
        "mcp": [("tool_call", "mcp_demo_note")], "subagent": [("tool_call", "invoke_agent")],
    },
    "copilot-cli": {
        "apply-patch": [("file_write", "b.txt")], "edit": [("file_write", f"{AT}/a.txt")],
        "write": [("file_write", f"{AT}/a.txt")], "write-pascalcase": [("file_write", f"{AT}/a.txt")],
        "read": [("file_read", f"{AT}/a.txt")], "grep": [("file_read", AT)], "shell": [("shell", "touch canary")],
        "shell-pascalcase": [("shell", "touch canary")], "shell-in-subagent": [("shell", "touch from_sub")],
        "glob": [("tool_call", "glob")], "mcp": [("tool_call", "demo-note")], "subagent": [("tool_call", "task")],
    },
}  # fmt: skip


@needs_shared
@pytest.mark.parametrize("agent", EXPECTED)
def test_every_captured_envelope(clean, agent):
    adapter, files = agents.load(agent), sorted((SHARED / "envelopes" / agent).iterdir())
    assert {file.stem[4:] for file in files if file.stem.startswith("pre-")} == EXPECTED[agent].keys()
    for file in files:
        if file.stem.startswith("pre-"):
            actions = adapter.actions(json.loads(file.read_text()), {}, AT)
            assert [(action.kind, action.subject) for action in actions] == EXPECTED[agent][file.stem[4:]]
            folder = f"{AT}/sub" if file.stem.endswith(("workdir", "after-cd")) else AT
            assert {(action.cwd, action.started_in, action.agent) for action in actions} == {(folder, AT, agent)}
            assert actions[0].session_id
        if file.stem != "statusline":
            done = clean.fence("hook", agent, stdin=file.read_text().replace(AT, str(clean.project)))
            assert (done.returncode, done.stderr) == (0, "")
            assert "is on" in done.stdout if file.stem == "session-start" else done.stdout == ""


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("Monitor", {"command": "rm -rf ~"}, "deny"),
        ("PowerShell", {"command": "Remove-Item -Recurse ~"}, "deny"),
        ("Read", {"file_path": ".env"}, "ask"),
        ("Read", {"file_path": ".env.example"}, None),
        ("Grep", {"pattern": "KEY", "glob": ".env"}, "ask"),
        ("Grep", {"pattern": "x", "path": "~/.ssh"}, "ask"),
        ("Grep", {"pattern": "KEY"}, None),
        ("Grep", {"pattern": "KEY", "path": ".env", "output_mode": "count"}, None),
        ("WebFetch", {"url": "file:///etc/shadow"}, "ask"),
        ("Edit", {"file_path": "src/app.py", "old_string": "unsaved", "new_string": "rm -rf ~"}, None),
    ],
)
def test_claude_code_tools(world, tool, arguments, decision):
    assert world.hook(tool=tool, **arguments).decision == decision


@pytest.mark.parametrize(
    ("section", "decision"),
    [
        ("*** Delete File: src/app.py", "deny"),
        ("*** Delete File: src/util.py", None),
        ("*** Update File: README.md\n*** Move to: .env\n@@\n-# README.md\n+x", "deny"),
        ("*** Update File: README.md\n*** Move to: docs/README.md", None),
        ("*** Add File: a.md\n+*** Delete File: .env", None),
    ],
)
def test_a_patch_is_judged_file_by_file(world, section, decision):
    assert (
        world.hook(PATCH.format(f"*** Add File: first.txt\n+x\n{section}"), agent="codex", tool="apply_patch").decision
        == decision
    )


def test_codex_gets_a_refusal_with_no_unknown_key(world):
    reply = world.hook("git reset --hard", agent="codex")
    assert reply.json == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reply.reason,
        }
    }
    assert "src/app.py" in reply.reason and "fence allow" in reply.reason


def test_a_warning_is_shown_and_is_no_allow(clean):
    clean.write(clean.config, "schema: 2\nrules: [{id: a, effect: warn, match: {run: ls}, message: Careful.}]")
    assert clean.hook("ls").json == {"systemMessage": "Fence warns: Careful.\nrule: a"}


@pytest.mark.parametrize("agent", EXPECTED)
def test_bad_input_goes_through_with_a_notice_unless_on_error_says_deny(bare, agent):
    for text in ("", '{"tool_name": "Ba', "hello", "[]", "{}", '{"tool_name": 7}'):
        done = bare.fence("hook", agent, stdin=text)
        reply = Reply(done.stdout)
        assert (done.returncode, done.stderr, reply.decision, reply.notice[:12]) == (0, "", None, "Fence failed")
    bare.write(bare.config, "on_error: deny")
    assert Reply(bare.fence("hook", agent, stdin="").stdout).decision == "deny"


def test_unwritable_state_leaves_the_verdict_standing(dirty):
    dirty.write("~/.local/state", "a file in the way")
    reply = dirty.hook("git reset --hard")
    assert (reply.decision, "src/app.py" in reply.reason, reply.notice[:12]) == ("ask", True, "Fence failed")


def test_other_agents_dialects_in_claude_codes_hook(world):
    def answer(**envelope):
        return json.loads(world.fence("hook", "claude-code", stdin=json.dumps(envelope)).stdout or "{}")

    copilot = {"hook_event_name": "PreToolUse", "timestamp": "now", "cwd": str(world.project), "tool_name": "Write"}
    assert answer(**copilot, tool_input={"path": ".env", "file_text": "x"})["permissionDecision"] == "ask"
    assert answer(**copilot, tool_input={"path": "a", "file_text": "x"}) == {}
    cursor = {
        "hook_event_name": "preToolUse",
        "cursor_version": "2",
        "workspace_roots": [str(world.project)],
        "cwd": "",
    }
    assert (
        answer(**cursor, tool_name="Shell", tool_input={"command": "rm app.py", "working_directory": "src"})[
            "permission"
        ]
        == "deny"
    )
    assert answer(**cursor, tool_name="Shell", tool_input={"command": "rm app.py"}) == {}


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("Bash", {}, None),
        ("Bash", {"description": "list"}, None),
        ("Bash", {"cmd": "rm -rf ~"}, "deny"),
        ("Write", {"content": "x"}, None),
        ("Read", {"file_path": None}, None),
        ("MultiEdit", {"file_path": "README.md", "edits": [None, 7]}, None),
    ],
)
def test_a_call_that_lacks_an_argument_is_no_failure(world, tool, arguments, decision):
    reply = world.hook(tool=tool, **arguments)
    assert (reply.decision, reply.notice) == (decision, "")


def test_an_argument_with_no_name_is_not_taken_for_the_folder(dirty):
    envelope = json.loads(dirty.envelope("git reset --hard"))
    envelope["tool_input"][""] = "/tmp"
    assert Reply(dirty.fence("hook", "claude-code", stdin=json.dumps(envelope)).stdout).decision == "ask"
