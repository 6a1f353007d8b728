"""Gemini CLI is asked only when a person surely is there. The files below have the form of the real ones."""

import json

import pytest

from support.world import Reply


def at(seconds):
    return f"2026-01-01T00:{seconds // 60:02}:{seconds % 60:02}.000Z"


def typed(seconds, text="Go on", session="s"):
    return {"sessionId": session, "messageId": 0, "type": "user", "message": text, "timestamp": at(seconds)}


def sent(seconds, text="Go on"):
    return {"id": f"m{seconds}", "timestamp": at(seconds), "type": "user", "content": [{"text": text}]}


RESULT = {**sent(20), "content": [{"functionResponse": {"name": "read_file"}}]}


@pytest.mark.parametrize(("log", "transcript", "tool", "decision"), [
    ([typed(1, "Hi"), typed(10), typed(30, session="other")], [sent(2, "Hi"), sent(11), RESULT], "run_shell_command", "ask"),
    ([typed(10)], [sent(11)], "mcp_trusted_run_command", "deny"),
    (None, [sent(11)], "run_shell_command", "deny"),
    ("[{", [sent(11)], "run_shell_command", "deny"),
    ([typed(10, session="other")], [sent(11)], "run_shell_command", "deny"),
    # An unattended run has resumed the session.
    ([typed(10)], [sent(11), sent(30)], "run_shell_command", "deny"),
    ([typed(10), typed(20, "/quit")], [sent(11), sent(30)], "run_shell_command", "deny"),
    ([typed(10)], [sent(600)], "run_shell_command", "deny"),
])  # fmt: skip
def test_who_is_there(dirty, log, transcript, tool, decision):
    if log:
        dirty.write("~/.gemini/tmp/project/logs.json", log if isinstance(log, str) else json.dumps(log))
    lines = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in transcript)
    path = dirty.write("~/.gemini/tmp/project/chats/session.jsonl", lines)
    call = json.loads(dirty.envelope("git reset --hard", tool))
    envelope = {**call, "hook_event_name": "BeforeTool", "transcript_path": str(path)}
    reply = Reply(dirty.fence("hook", "gemini-cli", stdin=json.dumps(envelope)).stdout)
    assert reply.decision == decision
    assert "src/app.py" in (reply.notice if decision == "ask" else reply.reason)
