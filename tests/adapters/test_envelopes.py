"""Envelopes in, replies out."""

import json

import pytest

from fence import agents
from fence.agents import Event
from support.shared import SHARED, needs_shared
from support.world import Reply

AT = "/home/dev/project"
PATCH = "*** Begin Patch\n{}\n*** End Patch\n"
# What each captured envelope must become: its actions' kinds and subjects.
EXPECTED = {
    "claude-code": {
        "edit": [("file_write", f"{AT}/a.txt")], "write": [("file_write", f"{AT}/a.txt")],
        "notebook": [("file_write", f"{AT}/n.ipynb")], "read": [("file_read", f"{AT}/a.txt")],
        "grep": [("tool_call", "Grep")], "monitor": [("shell", "touch from_monitor")],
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
        "read": [("file_read", f"{AT}/a.txt")], "grep": [("tool_call", "grep")], "shell": [("shell", "touch canary")],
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


# The envelopes below are the real agents', without the keys that Fence does not read.
CLAUDE = {"session_id": "main", "transcript_path": "main.jsonl", "cwd": AT, "prompt_id": "p"}
CODEX = {"session_id": "main", "transcript_path": "main.jsonl", "cwd": AT, "turn_id": "t"}
GEMINI = {"session_id": "main", "transcript_path": "main.jsonl", "cwd": AT, "timestamp": "2026-01-01T00:00:00Z"}
COPILOT = {"sessionId": "main", "cwd": AT, "timestamp": 1}
COPILOT_SUB = {**COPILOT, "sessionId": "sub", "agentId": "sub", "parentAgentId": "main"}
GUEST = {"session_id": "main", "cwd": AT, "timestamp": "2026-01-01T00:00:00Z"}
GUEST_SUB = {**GUEST, "session_id": "sub", "agent_id": "sub", "parent_agent_id": "main"}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "Tidy up"}
STOP = {"hook_event_name": "Stop", "stop_hook_active": False}
GUEST_STOP = {**STOP, "transcript_path": "events.jsonl", "stop_reason": "end_turn"}
NOTIFICATION = '<system_notification>\nShell command "d" (shellId: 0) has completed successfully.'
BEFORE = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
AFTER = {**BEFORE, "hook_event_name": "PostToolUse"}
FAILED = {**BEFORE, "hook_event_name": "PostToolUseFailure", "error": "Exit code 1"}
COPILOT_CALL = {"toolName": "bash", "toolArgs": {"command": "make"}}
GEMINI_CALL = {**GEMINI, "tool_name": "write_file", "tool_input": {"file_path": "a", "content": "x"}}
OPENCODE_CALL = {"session": "main", "input": {"tool": "bash", "sessionID": "sub", "callID": "c"}}
SLOW = "<command with shellId: 0 is still running after 30 seconds. The command is still running>"
DONE = "\n<shellId: 0 completed with exit code 0>"


@pytest.fixture
def read(bare):
    def event_and_labels(agent, envelope):
        dialect = agents.speaker(agent, envelope, bare.env)
        return dialect.event(envelope), dialect.labels(envelope)

    return event_and_labels


@pytest.mark.parametrize(("agent", "envelope", "event"), [
    ("claude-code", CLAUDE | PROMPT, Event.PROMPT),
    ("claude-code", CLAUDE | PROMPT | {"prompt": "<task-notification>\n<task-id>b1</task-id>"}, Event.OTHER),
    ("claude-code", CLAUDE | STOP | {"background_tasks": []}, Event.STOP),
    ("claude-code", CLAUDE | STOP | {"background_tasks": [{"type": "shell", "status": "running"}]}, Event.STOP),
    ("claude-code", CLAUDE | STOP | {"background_tasks": [{"type": "subagent", "status": "running"}]}, Event.OTHER),
    ("claude-code", GUEST | PROMPT, Event.PROMPT),
    ("claude-code", GUEST | PROMPT | {"prompt": NOTIFICATION}, Event.OTHER),
    ("claude-code", GUEST_SUB | PROMPT, Event.OTHER),
    ("claude-code", GUEST | GUEST_STOP, Event.STOP),
    ("claude-code", GUEST_SUB | GUEST_STOP, Event.OTHER),
    ("codex", CODEX | PROMPT, Event.PROMPT),
    ("codex", CODEX | PROMPT | {"agent_id": "sub"}, Event.OTHER),
    ("codex", CODEX | STOP, Event.STOP),
    ("gemini-cli", GEMINI | {"hook_event_name": "BeforeAgent", "prompt": "Tidy up"}, Event.PROMPT),
    ("gemini-cli", GEMINI | {"hook_event_name": "AfterAgent", "prompt": "Tidy up"}, Event.STOP),
    ("copilot-cli", COPILOT | {"source": "new", "initialPrompt": "Tidy up"}, Event.START),
    ("copilot-cli", COPILOT | {"prompt": "Tidy up"}, Event.PROMPT),
    ("copilot-cli", COPILOT | {"prompt": NOTIFICATION}, Event.OTHER),
    ("copilot-cli", COPILOT_SUB | {"prompt": "Tidy up"}, Event.OTHER),
    ("copilot-cli", COPILOT | {"stopReason": "end_turn"}, Event.STOP),
    ("copilot-cli", COPILOT_SUB | {"stopReason": "end_turn"}, Event.OTHER),
    ("opencode", {"event": "chat.message", "session": "main", "input": {"sessionID": "main"}}, Event.PROMPT),
    ("opencode", {"event": "event", "session": "main", "input": {"type": "session.idle"}}, Event.STOP),
])  # fmt: skip
def test_only_the_persons_turns_count(read, agent, envelope, event):
    found, labels = read(agent, envelope)
    assert (found, labels.session) == (event, "main")


@pytest.mark.parametrize(("agent", "before", "after"), [
    ("claude-code", CLAUDE | BEFORE | {"tool_use_id": "c"}, CLAUDE | FAILED | {"tool_use_id": "c"}),
    ("claude-code", GUEST | BEFORE, GUEST | FAILED),
    ("claude-code", GUEST_SUB | BEFORE, GUEST_SUB | AFTER | {"tool_result": {"text_result_for_llm": DONE}}),
    ("codex", CODEX | BEFORE | {"tool_use_id": "c"}, CODEX | AFTER | {"tool_use_id": "c", "tool_response": ""}),
    (
        "codex",
        CODEX | BEFORE | {"tool_use_id": "shell"},
        CODEX | AFTER | {"tool_name": "apply_patch", "tool_use_id": "patch", "parent_tool_use_id": "shell"},
    ),
    (
        "gemini-cli",
        GEMINI_CALL | {"hook_event_name": "BeforeTool"},
        GEMINI_CALL | {"hook_event_name": "AfterTool", "tool_response": {"error": {"type": "file_write_failure"}}},
    ),
    ("copilot-cli", COPILOT | COPILOT_CALL, COPILOT | COPILOT_CALL | {"error": "No match found"}),
    ("copilot-cli", COPILOT_SUB | COPILOT_CALL, COPILOT_SUB | COPILOT_CALL | {"toolResult": {"textResultForLlm": DONE}}),
    ("opencode", OPENCODE_CALL | {"event": "tool.execute.before"}, OPENCODE_CALL | {"event": "tool.execute.after"}),
])  # fmt: skip
def test_the_end_of_a_call_is_matched_to_its_start(read, agent, before, after):
    (first, start), (second, end) = read(agent, before), read(agent, after)
    assert (first, second) == (Event.TOOL, Event.RESULT)
    assert (start.session, end.session, start.call) == ("main", "main", end.call)


@pytest.mark.parametrize(("agent", "envelope", "goes_on"), [
    ("claude-code", CLAUDE | BEFORE, False),
    ("claude-code", CLAUDE | BEFORE | {"tool_input": {"command": "make", "run_in_background": True}}, True),
    ("claude-code", CLAUDE | BEFORE | {"tool_name": "Monitor"}, True),
    ("claude-code", CLAUDE | AFTER | {"tool_response": {"stdout": ""}}, False),
    ("claude-code", CLAUDE | AFTER | {"tool_response": {"backgroundTaskId": "b1", "timedOutAfterMs": 1000}}, True),
    ("claude-code", GUEST | AFTER | {"tool_result": {"text_result_for_llm": SLOW}}, True),
    ("gemini-cli", GEMINI | {"tool_name": "run_shell_command", "tool_input": {"is_background": True}}, True),
    ("gemini-cli", GEMINI | {"tool_name": "run_shell_command", "tool_input": {"is_background": False}}, False),
    ("copilot-cli", COPILOT | {"toolName": "bash", "toolArgs": {"mode": "async"}}, True),
    ("copilot-cli", COPILOT | {"toolName": "bash", "toolArgs": {"mode": "sync"}}, False),
    ("copilot-cli", COPILOT | COPILOT_CALL | {"toolResult": {"textResultForLlm": SLOW}}, True),
    ("copilot-cli", COPILOT | COPILOT_CALL | {"toolResult": {"textResultForLlm": DONE}}, False),
])  # fmt: skip
def test_a_command_in_the_background(read, agent, envelope, goes_on):
    _, labels = read(agent, envelope)
    assert labels.goes_on == goes_on


@pytest.mark.parametrize(("agent", "common", "tool", "is_inert"), [
    ("claude-code", CLAUDE, "Agent", True),
    ("claude-code", CLAUDE, "Skill", False),
    ("claude-code", GUEST, "Agent", True),
    ("codex", CODEX, "spawn_agent", True),
    ("codex", CODEX, "multi_agent_v1wait_agent", True),
    ("codex", CODEX, "collaborationwait_agent", True),
    ("codex", CODEX, "mcp__demo__wait_agent", False),
    ("gemini-cli", GEMINI, "invoke_agent", True),
    ("gemini-cli", GEMINI, "replace", False),
])  # fmt: skip
def test_tools_that_change_no_file_themselves(read, agent, common, tool, is_inert):
    _, labels = read(agent, common | BEFORE | {"tool_name": tool})
    assert labels.is_inert == is_inert


def test_copilot_gets_its_own_reply_to_the_end_of_a_turn_in_claude_codes_hook(bare):
    envelope = GUEST | GUEST_STOP
    reply = agents.speaker("claude-code", envelope, bare.env).tell(envelope, "Lost.", "")
    assert json.loads(reply) == {"type": "progress", "message": "Lost."}
