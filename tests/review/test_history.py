import json
import sqlite3

import pytest

from support.shared import SHARED, needs_shared
from support.world import CATASTROPHE, DISCARD

DRAFT = "schema: 2\nrules: [{id: draft, effect: deny, match: {run: [touch, make]}}]"


def report(world, *words):
    done = world.fence("history", *words, "--output", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_report_by_rule_with_examples(dirty):
    def line(command):
        part = {"type": "tool_use", "name": "Bash", "input": {"command": command}}
        return json.dumps({"type": "assistant", "cwd": str(dirty.project), "message": {"content": [part]}})

    lines = [
        *map(line, ["ls", "make", "rm -rf ~ \x1b[2J", "git reset --hard"]),
        "",
        line("cut")[:-20],
        "not json",
        '{"type": "assistant", "a": "tool_use"}',
    ]
    dirty.write("~/.claude/projects/p/session/subagents/a.jsonl", "\r\n".join(lines))
    before = sorted(dirty.home.rglob("*"))
    shown = dirty.fence("history").stdout
    assert shown.startswith("4 calls, 50% silent; 1 denied, 1 asked\n")
    assert "today's disk" in shown and "3 line(s) could not be read" in shown and "\x1b" not in shown
    assert [(group["rule"], group["count"]) for group in report(dirty)["rules"]] == [(CATASTROPHE, 1), (DISCARD, 1)]
    assert sorted(dirty.home.rglob("*")) == before
    changes = report(dirty, "--rules", dirty.write("draft.yaml", DRAFT))["changes"]
    assert changes == [{"rule": "draft", "decision": "deny", "before": "allow", "count": 1, "examples": ["make"]}]


def test_nothing_to_read(bare):
    bare.write("~/.local/share/opencode/opencode.db", "not a database")
    done = bare.fence("history")
    assert (done.returncode, "No tool calls" in done.stdout, "was skipped" in done.stderr) == (0, True, True)


@needs_shared
@pytest.mark.parametrize(
    ("sample", "place", "calls", "touch"),
    [
        ("claude-code.jsonl", ".claude/projects/p/a.jsonl", 3, "touch c_deny"),
        ("codex.jsonl", ".codex/sessions/2026/12/25/rollout-a.jsonl", 3, "touch c_deny"),
        ("codex.code-mode.jsonl", ".codex/sessions/2026/12/25/rollout-a.jsonl", 1, "touch canary"),
        ("gemini-cli.jsonl", ".gemini/tmp/p/chats/session-a.jsonl", 3, "touch c_deny"),
        ("copilot-cli.jsonl", ".copilot/session-state/a/events.jsonl", 3, "touch c_deny"),
        ("opencode.sql", ".local/share/opencode/opencode.db", 3, "touch c_deny"),
    ],
)
def test_the_captured_transcripts(bare, sample, place, calls, touch):
    text = (SHARED / "transcripts" / sample).read_text()
    path = bare.write(f"~/{place}", "" if sample.endswith(".sql") else text)
    if sample.endswith(".sql"):
        sqlite3.connect(path).executescript(text).connection.close()
    found = report(bare, "--rules", bare.write("draft.yaml", DRAFT))
    assert (found["calls"], found["skipped_lines"], found["changes"][0]["examples"]) == (calls, 0, [touch])
