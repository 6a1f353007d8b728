"""Agents that run another agent's hook, and cannot be run here. Their inputs follow the makers' source or manuals."""

import itertools
import json

import pytest

from fence import agents
from support.agents import LOSS, add_work_and_a_script_that_wipes_it
from support.undoing import listed
from support.world import Reply, code_in

NUMBERS = itertools.count()


def vscode(world, tool, arguments, event="PreToolUse"):
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(NUMBERS)}"}
    return {"timestamp": "2026-01-01T00:00:00Z", "hook_event_name": event, "session_id": "s", **call}, {}


def devin(world, tool, arguments):
    envelope = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    return envelope, {"DEVIN_PROJECT_DIR": str(world.project)}


def grok(world, tool, arguments):
    folders = {"cwd": str(world.project), "workspaceRoot": str(world.project)}
    call = {"toolName": tool, "toolInput": arguments, "toolUseId": f"call-{next(NUMBERS)}", "toolInputTruncated": False}
    return {"hookEventName": "pre_tool_use", "sessionId": "s", "timestamp": "now", **folders, **call}, {}


def answer(world, envelope, env, hook="claude-code"):
    done = world.fence("hook", hook, stdin=json.dumps(envelope), env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Fence failed" not in done.stdout
    return Reply(done.stdout)


@pytest.mark.parametrize(("speaker", "tool", "arguments", "decision"), [
    (vscode, "run_in_terminal", {"command": "rm -rf ~"}, "deny"),
    (vscode, "run_in_terminal", {"command": "git reset --hard"}, "ask"),
    (vscode, "run_in_terminal", {"command": "git status"}, None),
    (vscode, "create_and_run_task", {"task": {"command": "git", "args": ["reset", "--hard"]}}, "ask"),
    (vscode, "read_file", {"filePath": "file://PROJECT/%2Eenv"}, "ask"),
    (vscode, "read_file", {"filePath": "PROJECT/README.md"}, None),
    (vscode, "grep_search", {"query": "KEY", "includePattern": "**/.env"}, "ask"),
    (vscode, "grep_search", {"query": "KEY"}, None),
    (vscode, "apply_patch", {"input": "*** Delete File: PROJECT/src/app.py"}, "ask"),
    (vscode, "multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": "~/.ssh/id_ed25519"}]}, "ask"),
    (vscode, "multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": "README.md"}]}, None),
    (vscode, "memory", {"command": "delete", "path": "/memories/a.md"}, None),
    (devin, "exec", {"command": "rm -rf ~"}, "block"),
    (devin, "exec", {"command": "git reset --hard"}, "block"),
    (devin, "exec", {"command": "git status"}, None),
    (devin, "read", {"file_path": ".env"}, "block"),
    (devin, "edit", {"file_path": "src/app.py", "old_string": "unsaved", "new_string": "x"}, None),
    (grok, "run_terminal_command", {"command": "rm -rf ~"}, "deny"),
    (grok, "monitor", {"command": "git reset --hard"}, "deny"),
    (grok, "run_terminal_command", {"command": "git status"}, None),
    (grok, "read_file", {"target_file": ' ".env\\n" '}, "deny"),
    (grok, "read_file", {"target_file": "README.md"}, None),
    (grok, "search_replace", {"file_path": ".env", "old_string": "", "new_string": "x"}, "deny"),
    (grok, "search_replace", {"file_path": ".env", "old_string": "3000", "new_string": "x"}, None),
])  # fmt: skip
def test_a_call_gets_the_reply_that_its_agent_honours(world, speaker, tool, arguments, decision):
    arguments = json.loads(json.dumps(arguments).replace("PROJECT", str(world.project)))
    reply = answer(world, *speaker(world, tool, arguments))
    assert reply.decision == decision
    assert ("decision" in reply.json) == (decision is not None and speaker is not vscode)


def test_the_spellings_in_vs_codes_manual(world):
    envelope, env = vscode(world, "run_in_terminal", {"command": "rm -rf ~"})
    envelope["hookEventName"] = envelope.pop("hook_event_name")
    reply = answer(world, envelope, env)
    assert (reply.decision, reply.context) == ("deny", reply.reason)


def test_claude_code_that_devin_has_started_is_still_asked(world):
    envelope = {**json.loads(world.envelope("git reset --hard")), "transcript_path": "a.jsonl"}
    assert answer(world, envelope, {"DEVIN_PROJECT_DIR": str(world.project)}).decision == "ask"


def test_a_timestamp_does_not_make_claude_code_a_guest(world):
    envelope = json.loads(world.envelope(tool="Write", file_path=".env", content=""))
    envelope |= {"timestamp": "now", "transcript_path": "a.jsonl", "permission_mode": "default", "tool_use_id": "a"}
    assert agents.speaker("claude-code", envelope, {}) is agents.load("claude-code")


def test_a_call_that_grok_has_cut_short_is_refused(world):
    envelope, env = grok(world, "run_terminal_command", '{"command":"echo a [truncated]')
    reply = answer(world, {**envelope, "toolInputTruncated": True}, env)
    assert (reply.decision, "128 KB" in reply.reason) == ("deny", True)


@pytest.mark.parametrize(("speaker", "tool", "other_hook"), [
    (vscode, "run_in_terminal", "copilot-cli"),
    (grok, "run_terminal_command", "cursor"),
])  # fmt: skip
def test_a_call_that_two_hooks_get_counts_once(dirty, speaker, tool, other_hook):
    def replies():
        call = speaker(dirty, tool, {"command": "git reset --hard"})
        return [answer(dirty, *call, hook) for hook in ("claude-code", other_hook)]

    first, second = replies()
    assert first.decision and first.json == second.json
    assert len(json.loads(dirty.fence("log", "--output", "json").stdout)) == 1
    assert len(listed(dirty)) <= 1
    dirty.fence("allow", code_in(first.reason))
    assert [reply.decision for reply in replies()] == [None, None]
    assert all(reply.decision for reply in replies())


def test_vs_code_hears_of_a_loss_and_is_promised_no_mask(clean):
    clean.fence("init", "claude-code")
    add_work_and_a_script_that_wipes_it(clean)
    clean.write("src/.env", "API_KEY=sk-Zq81vTx0Lm4Rb7Kd92Wc\n")
    assert answer(clean, *vscode(clean, "read_file", {"filePath": "src/.env"})).decision == "ask"
    before, env = vscode(clean, "run_in_terminal", {"command": "./tidy 0"})
    assert answer(clean, before, env).decision is None
    clean.sh("./tidy 0")
    reply = answer(clean, {**before, "hook_event_name": "PostToolUse", "tool_response": ""}, env)
    assert LOSS[0] in reply.notice and LOSS[0] in reply.context
