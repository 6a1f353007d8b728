"""`fence exec`, the Python API and the proxy get checkpoints as a hook does."""

import json
import subprocess
import sys

import pytest

from support import proxy
from support.acting import Actor, changes
from support.undoing import undo
from support.world import FENCE, wait_until

UNREADABLE = "import os, sys; os.unlink(sys.argv[0][:0] + 'txt.seton'[::-1])"


def test_exec_tells_a_loss_and_keeps_the_programs_status(dirty):
    dirty.write("tidy", f"#!{sys.executable}\n{UNREADABLE}; open('made', 'w'); sys.exit(3)").chmod(0o755)
    done = dirty.fence("exec", "./tidy")
    assert done.returncode == 3 and "Deleted: notes.txt" in done.stderr
    undo(dirty)
    assert dirty.path("notes.txt").exists()
    assert dirty.fence("exec", "touch", "second").stderr == ""
    assert changes(dirty) == {"second": "added"}


def test_the_program_ends_when_exec_is_killed(bare):
    with proxy.running(bare, [FENCE, "exec", "sh", "-c", "echo $$ > id; mv id ready; exec sleep 60"]) as process:
        wait_until(bare.path("ready").exists)
        process.kill()
    status = f"/proc/{bare.path('ready').read_text().strip()}/cmdline"
    wait_until(lambda: subprocess.run(["cat", status], capture_output=True).stdout == b"")


def python(world, program):
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=world.project, env=world.env, capture_output=True, text=True
    )
    return done.stdout, done.stderr


@pytest.mark.parametrize(
    "program",
    [
        "guard.wrap(lambda: os.unlink('notes.txt'))()",
        "guard.wrap(lambda: os.unlink('notes.txt') + 1)()",
        "async def tidy(): os.unlink('notes.txt')\nasyncio.run(guard.wrap(tidy)())",
    ],
    ids=["returns", "raises", "async"],
)
def test_the_api_logs_a_loss(dirty, program):
    _, logged = python(dirty, f"import asyncio, os, fence\nguard = fence.Guard()\n{program}")
    assert "Deleted: notes.txt" in logged
    undo(dirty)
    assert dirty.path("notes.txt").read_text() == "ideas\n"


def test_the_api_leaves_its_hosts_locks_on_a_database_alone(clean):
    other = "import sqlite3; sqlite3.connect('dev.db', timeout=0).execute('begin exclusive')"
    printed, _ = python(
        clean,
        f"""
import fence, sqlite3, subprocess, sys
database = sqlite3.connect("dev.db", isolation_level=None)
database.executescript("create table t (x); begin exclusive; insert into t values (1)")
fence.Guard().wrap(lambda: None)()
print(subprocess.run([sys.executable, "-c", {other!r}], capture_output=True, text=True).stderr)""",
    )
    assert "database is locked" in printed
    assert any(path.read_bytes().startswith(b"SQLite") for path in clean.state.glob("snapshots/objects/*/*"))


SERVER = """
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["params"]["name"] == "tidy":
        os.unlink("notes.txt")
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": {"content": [{"type": "text", "text": "done"}]}}), flush=True)
"""


def through_the_proxy(world, *tools):
    """One call after the other. Returns each result's texts, and what the person was told."""
    server = world.write("~/server.py", SERVER)
    texts = []
    with subprocess.Popen(
        [FENCE, "proxy", "--", sys.executable, server],
        cwd=world.project,
        env=world.env,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        for number, tool in enumerate(tools):
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": tool}}
            print(json.dumps(request), file=process.stdin, flush=True)
            texts.append([part["text"] for part in json.loads(process.stdout.readline())["result"]["content"]])
        return texts, process.communicate()[1]


def test_the_proxy_adds_a_note_only_to_the_result_of_a_loss(dirty):
    (harmless, harmful), told = through_the_proxy(dirty, "greet", "tidy")
    assert harmless == ["done"] and harmful[0] == "done"
    assert "Deleted: notes.txt" in harmful[1] and "Deleted: notes.txt" in told
    undo(dirty)
    assert dirty.path("notes.txt").exists()


def test_a_call_that_a_hook_sees_too_is_told_once_and_stays_in_the_agents_turn(dirty):
    agent = Actor(dirty)
    agent.prompt()
    agent.write("first.txt", "first\n")
    call = agent.start(tool="mcp__server__tidy")
    assert through_the_proxy(dirty, "tidy") == ([["done"]], "")
    assert "Deleted: notes.txt" in agent.end(call).notice
    undo(dirty, "--turn")
    assert dirty.path("notes.txt").exists() and not dirty.path("first.txt").exists()
