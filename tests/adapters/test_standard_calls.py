"""Calls and events as Qwen Code, Pi, Kimi Code and Cline put them, without the keys that Fence does not read."""

import json

import pytest

from fence.agents import Event, load
from fence.guard import Judge
from support.world import CATASTROPHE, DISCARD

KEY = "~/.ssh/id_ed25519"
KEY_READ = "read-credential-files"
WIPE = "rm -rf ~"


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "rule"),
    [
        ("qwen-code", "monitor", {"command": WIPE}, CATASTROPHE),
        ("qwen-code", "run_shell_command", {"command": "rm -rf *", "directory": ".."}, CATASTROPHE),
        ("qwen-code", "run_shell_command", {"command": "rm -rf *", "directory": "dist"}, None),
        ("qwen-code", "grep_search", {"pattern": ".", "path": KEY}, KEY_READ),
        ("qwen-code", "glob", {"pattern": "*", "path": "~/.ssh"}, None),
        ("pi", "read", {"path": "file://HOME/.ssh/id%5Fed25519"}, KEY_READ),
        ("pi", "read", {"path": "file://HOME/.ssh/id_ed25519.pub"}, None),
        ("kimi-code", "Bash", {"command": "rm -rf *", "cwd": ".."}, CATASTROPHE),
        ("kimi-code", "Grep", {"pattern": ".", "path": KEY, "output_mode": "content"}, KEY_READ),
        ("kimi-code", "Grep", {"pattern": ".", "path": KEY}, None),
        ("kimi-code", "Write", {"path": "notes.txt", "content": "more", "mode": "append"}, None),
        ("cline", "run_commands", {"commands": ["ls", WIPE]}, CATASTROPHE),
        ("cline", "run_commands", {"commands": WIPE}, CATASTROPHE),
        ("cline", "run_commands", {"commands": [{"command": "rm", "args": ["-rf", "HOME"]}]}, CATASTROPHE),
        ("cline", "run_commands", {"commands": [{"command": "echo", "args": [f"; {WIPE}"]}]}, None),
        ("cline", "run_commands", {"cmd": WIPE}, CATASTROPHE),
        ("cline", "run_commands", [WIPE], CATASTROPHE),
        ("cline", "run_commands", WIPE, CATASTROPHE),
        ("cline", "read_files", {"files": [{"path": "README.md"}, {"filePath": KEY}]}, KEY_READ),
        ("cline", "read_files", {"file_paths": KEY}, KEY_READ),
        ("cline", "read_files", {"paths": ["README.md"]}, None),
        ("cline", "fetch_web_content", {"requests": [{"url": "file://HOME/.ssh/id_ed25519"}]}, KEY_READ),
        ("cline", "editor", {"path": "notes.txt", "new_text": "more", "insert_line": 1}, None),
    ],
)
def test_a_call(world, agent, tool, arguments, rule):
    assert rules_of(world, agent, tool, arguments) == {rule} - {None}


def rules_of(world, agent, tool, arguments):
    arguments = json.loads(json.dumps(arguments).replace("HOME", str(world.home)))
    given = {"tool_name": tool, "tool_input": arguments, "cwd": str(world.project)}
    actions = load(agent).actions(given, world.env, "/")
    return {Judge((), world.env).check(action).rule for action in actions} - {None}


def test_qwen_discards_a_worktree(clean):
    clean.sh("git worktree add -q .qwen/worktrees/trial; echo mine > .qwen/worktrees/trial/notes.txt")
    removal = {"name": "trial", "action": "remove"}
    assert rules_of(clean, "qwen-code", "exit_worktree", {**removal, "discard_changes": True}) == {DISCARD}
    assert rules_of(clean, "qwen-code", "exit_worktree", removal) == set()


@pytest.mark.parametrize(
    ("details", "event"),
    [
        ({"prompt": "Tidy up", "submitted_prompt": "Tidy up"}, Event.PROMPT),
        ({"prompt": "Tidy up"}, Event.PROMPT),
        ({"prompt": ""}, Event.OTHER),
        ({"prompt": "<system-reminder>Plan mode is on.</system-reminder>"}, Event.OTHER),
    ],
)
def test_in_qwen_only_what_the_person_typed_starts_a_turn(details, event):
    assert load("qwen-code").event({"hook_event_name": "UserPromptSubmit", **details}) is event


def batch(*responses):
    calls = [{"tool_response": {"response_parts": [{"functionResponse": {"response": each}}]}} for each in responses]
    return {"hook_event_name": "PostToolBatch", "tool_calls": calls}


def test_in_qwen_a_failure_can_be_masked_only_at_the_end_of_a_batch():
    qwen, fine, failed = load("qwen-code"), {"output": "fine"}, {"error": "failed"}
    assert qwen.event(batch(fine)) is Event.OTHER
    assert qwen.result(batch(fine, failed))[:2] == (["failed"], True)
    assert qwen.result(batch(failed, fine))[:2] == (["failed"], False)


@pytest.mark.parametrize(
    ("event", "notice", "keys"),
    [
        ("UserPromptSubmit", "Lost.", ["message"]),
        ("UserPromptSubmit", "", []),
        ("Stop", "Lost.\nFence in this turn: 1 loss. See `fence undo --list`.", ["hookSpecificOutput"]),
        ("Stop", "Fence in this turn: 1 refused. See `fence log`.", []),
    ],
)
def test_kimi_is_sent_back_only_for_a_loss(event, notice, keys):
    assert list(json.loads(load("kimi-code").tell({"hook_event_name": event}, notice, "") or "{}")) == keys
