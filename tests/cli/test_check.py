import json
import os
import pty
import subprocess

import pytest

from fence import __version__
from support.world import CATASTROPHE, FENCE


@pytest.mark.parametrize(
    ("words", "status", "start"),
    [
        (["rm -rf ~"], 1, "DENY  rm -rf ~\n"),
        (["rm", "-rf", "/"], 1, "DENY  rm -rf /\n"),
        (["git reset --hard"], 0, "ASK  git reset --hard\n     Discards"),
        (["git reset --hard", "--fail-on", "deny,ask"], 1, "ASK"),
        (["ls"], 0, "ALLOW  ls\n"),
        (["--path", "~/.bashrc"], 0, "ASK  write"),
        (["--path", "~/.bashrc", "--read"], 0, "ALLOW  read"),
        (["--url", "https://example.com"], 0, "ALLOW  fetch"),
        (["--tool", "note", "--args", '{"a": 1}'], 0, "ALLOW  call"),
        ([], 2, ""),
        (["ls", "--url", "a"], 2, ""),
        (["ls -l", "--outptu", "json"], 2, ""),
        (["--tool", "a", "--args", "{"], 2, ""),
        (["ls", "--fail-on", "never"], 2, ""),
        (["ls", "--rules", "missing.yaml"], 2, ""),
        (["--call", "missing.jsonl"], 2, ""),
    ],
)
def test_forms(world, words, status, start):
    done = world.fence("check", *words)
    assert (done.returncode, done.stdout[: len(start)]) == (status, start)
    assert bool(done.stderr) == (status == 2) and "Traceback" not in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_call_file_is_answered_line_by_line(clean, encoding):
    lines = [
        json.dumps({"id": "a", "command": "rm -rf *", "cwd": str(clean.home)}),
        "",
        "{cut",
        json.dumps({"id": 7, "tool": "note", "arguments": {}}),
        json.dumps({"id": "c"}),
    ]
    file = clean.write("calls.jsonl", "\r\n".join(lines).encode(encoding))
    done = clean.fence("check", "--call", file, "--output", "jsonl")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    expected = [
        ("a", "deny", CATASTROPHE, False),
        ("line-3", "deny", None, True),
        (7, "allow", None, False),
        ("c", "deny", None, True),
    ]
    assert [(a["id"], a["decision"], a["rule"], "error" in a) for a in answers] == expected
    assert json.loads(clean.fence("check", "--call", file, "--output", "json").stdout) == answers
    assert done.returncode == 1
    assert not clean.state.exists()


def test_a_terminal_gets_a_card_and_obeys_nothing_in_the_command(world):
    reader, terminal = pty.openpty()
    subprocess.run(
        [FENCE, "check", "rm -rf ~ '\x1b]0;x\x07 [red]a[/red]'"],
        stdout=terminal,
        cwd=world.project,
        env={**world.env, "TERM": "xterm"},
    )
    os.close(terminal)
    shown = os.read(reader, 100_000).decode()
    os.close(reader)
    assert "╭" in shown and "\x1b]0;" not in shown and "[red]a[/red]" in shown


def test_explain(world):
    shown = world.fence("explain", "cd src && sudo sh -c 'rm app.py'").stdout
    assert f"rm app.py  (in {world.project}/src)" in shown
    assert "delete src/app.py  (named; stake: only-here, uncommitted, workspace)" in shown
    assert "(layer: recommended)" in shown
    explained = json.loads(world.fence("explain", "rm -rf docs", "--output", "json").stdout)
    assert (explained["decision"], explained["facts"][0]["stake"]) == ("allow", ["committed", "workspace"])


def test_version_help_and_completion(world):
    assert world.fence("version").stdout == world.fence("--version").stdout == f"fence {__version__}\n"
    assert "fence init claude-code" in world.fence("--help").stdout
    asking = {"_FENCE_COMPLETE": "complete_bash", "COMP_WORDS": "fence init co", "COMP_CWORD": "2"}
    assert world.fence(env=asking).stdout.split() == ["codex", "copilot-cli"]
