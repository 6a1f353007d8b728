"""The resident is only a cache: whatever happens to it, the verdict is the same."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fence.guard import Judge
from fence.hook import answering
from fence.resident import relay
from fence.system import locks
from support.clients import python_client
from support.shared import CHECKOUT, incidents, needs_shared
from support.world import Reply, wait_until


def client(world, envelope, *flags, package=CHECKOUT / "fence", env=None, words=None):
    done = subprocess.run(
        words or python_client(*flags, package=package),
        input=envelope,
        cwd=world.project,
        env={**world.env, **(env or {})},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 0
    return done


def decide(world, command, **options):
    return Reply(client(world, world.envelope(command), **options).stdout).decision


def socket_of(world):
    return relay.socket_path(world.env["XDG_RUNTIME_DIR"])


def residents(world):
    listing = subprocess.check_output(["ps", "-eww", "-o", "stat=,args="], text=True)
    return [line for line in listing.splitlines() if world.env["XDG_RUNTIME_DIR"] in line and "server.main" in line]


@pytest.fixture
def warm(dirty):
    decide(dirty, "true")
    dirty.wait_for_resident()
    return dirty


@needs_shared
def test_warm_and_cold_verdicts_are_equal_on_the_shared_cases(warm):
    envelopes = [warm.envelope(case["command"].replace("/home/dev", str(warm.home))) for case in incidents()]
    for number, envelope in enumerate(envelopes):
        request = answering.Request(["claude-code"], envelope.encode(), str(warm.project), warm.env, str(number))
        cold, hot = Reply(answering.answer(request, Judge(env=warm.env))), Reply(client(warm, envelope).stdout)
        # A count of the home's files takes in the snapshots made meanwhile.
        assert (cold.decision, cold.reason.partition("rule:")[2]) == (hot.decision, hot.reason.partition("rule:")[2])
    assert warm.resident()["calls"] == len(envelopes)


def test_32_clients_from_a_cold_start_leave_one_resident(clean):
    with ThreadPoolExecutor(32) as pool:
        # A hook that a crowded machine leaves no time to judge asks.
        assert set(pool.map(lambda _: decide(clean, "rm -rf ~"), range(32))) <= {"deny", "ask"}
    clean.wait_for_resident()
    assert decide(clean, "rm -rf ~") == "deny"
    assert len(residents(clean)) == 1
    assert "Running as process" in clean.fence("resident", "status").stdout
    assert clean.fence("resident", "stop").stdout == "Stopped.\n"
    wait_until(lambda: not residents(clean))


def test_one_that_is_still_starting_is_stopped_too(clean):
    assert decide(clean, "rm -rf ~") == "deny"
    assert clean.fence("resident", "stop").stdout == "Stopped.\n"
    wait_until(lambda: not residents(clean))


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_killing_or_freezing_it_under_load_loses_no_verdict(warm, blow, either_client):
    pid, commands = warm.resident()["pid"], ["rm -rf ~", "git reset --hard", "rm notes.txt"] * 12
    try:
        with ThreadPoolExecutor(6) as pool:
            decisions = [pool.submit(decide, warm, command, words=either_client) for command in commands]
            decisions[5].result()
            os.kill(pid, blow)
        assert [decision.result() for decision in decisions] == ["deny", "ask", None] * 12
        wait_until(lambda: decide(warm, "true") is None and warm.resident())
        assert warm.resident()["pid"] != pid
    finally:
        if blow == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
    wait_until(lambda: len(residents(warm)) == 1)
    assert len(json.loads(warm.fence("undo", "--list", "--output", "json").stdout)) == 24
    requests = [record["request"] for record in json.loads(warm.fence("log", "--output", "json").stdout)]
    assert len(requests) == len(set(requests)) > 0


@pytest.mark.parametrize("blow", ["kill", "freeze", "replace"])
def test_a_blow_in_the_middle_of_a_call_loses_no_verdict(warm, blow, either_client):
    pid, gate = warm.resident()["pid"], warm.root / "gate"
    git = f'#!/bin/sh\nmkdir {gate} 2>/dev/null && sleep 1\nexec {shutil.which("git")} "$@"\n'
    warm.write("~/slow/git", git).chmod(0o755)
    env = {"PATH": f"{warm.home}/slow:/usr/bin:/bin"}
    try:
        with ThreadPoolExecutor(1) as pool:
            decision = pool.submit(decide, warm, "git reset --hard; rm -rf ~", env=env, words=either_client)
            wait_until(gate.exists)
            if blow == "replace":
                os.unlink(socket_of(warm))
                decide(warm, "true")
            else:
                os.kill(pid, signal.SIGKILL if blow == "kill" else signal.SIGSTOP)
            assert decision.result() == "deny"
    finally:
        if blow == "freeze":
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: decide(warm, "true") is None and warm.resident())
    assert warm.resident()["pid"] != pid
    assert [record["decision"] for record in json.loads(warm.fence("log", "--output", "json").stdout)].count(
        "deny"
    ) == 1


def test_a_frozen_holder_of_the_logs_lock_loses_no_verdict(clean):
    with locks.locked(str(clean.state)):
        reply = clean.hook("rm -rf ~")
    assert (reply.decision, "keeps" in reply.notice) == ("deny", True)


def test_a_request_that_is_tried_twice_happens_once(dirty):
    def attempt(request_id):
        request = answering.Request(
            ["codex"], dirty.envelope("rm -rf src").encode(), str(dirty.project), dirty.env, request_id
        )
        return Reply(answering.answer(request, Judge(env=dirty.env))).decision

    dirty.write(dirty.config, "mistyped: key")
    attempt("first")
    dirty.fence("allow", json.loads(dirty.fence("allow", "--output", "json").stdout)[0]["code"])
    assert [attempt("second"), attempt("second"), attempt("third")] == [None, None, "deny"]
    assert len(json.loads(dirty.fence("undo", "--list", "--output", "json").stdout)) == 3
    assert len((dirty.state / "audit.jsonl").read_text().splitlines()) == 3
    assert len((dirty.state / "failures.jsonl").read_text().splitlines()) == 3


def test_each_request_brings_its_environment_and_sees_todays_packs(warm):
    assert [decide(warm, "rm -rf $D", env={"D": folder}) for folder in ("build", "/etc")] == [None, "deny"]
    warm.write("~/other/fence/config.yaml", "schema: 2\nrules: [{id: a, effect: deny, match: {run: aa}}]")
    other = {"XDG_CONFIG_HOME": f"{warm.home}/other"}
    assert [decide(warm, "aa", env=other), decide(warm, "aa")] == ["deny", None]
    warm.write("~/other/fence/config.yaml", "schema: 2\nrules: [{id: a, effect: deny, match: {run: bb}}]")
    assert decide(warm, "aa", env=other) is None
    assert warm.resident()["calls"] == 5


def test_an_upgrade_holds_from_the_next_call(clean):
    package = clean.root / "site/fence"
    shutil.copytree(CHECKOUT / "fence", package)
    for name in ("adapters", "packs", "registry"):
        shutil.copytree(CHECKOUT / name, package / name)
    decide(clean, "true", package=package)
    wait_until(lambda: any(path.is_socket() for path in Path(socket_of(clean)).parent.iterdir()))
    assert decide(clean, "newtool -r ~", package=package) is None
    table = package / "programs/catalogue/files.yaml"
    table.write_text(table.read_text().replace("[rm, unlink", "[rm, newtool, unlink"))
    assert decide(clean, "newtool -r ~", package=package) == "deny"


def test_a_slow_request_holds_up_no_other(warm):
    gate = warm.root / "gate"
    os.mkfifo(gate)
    warm.write(
        "~/slow/git",
        f'#!/bin/sh\n[ -p {gate} ] && touch {gate}.reached && cat {gate} && rm {gate}\nexec {shutil.which("git")} "$@"\n',
    ).chmod(0o755)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(decide, warm, "git reset --hard", env={"PATH": f"{warm.home}/slow:/usr/bin:/bin"})
        wait_until(Path(f"{gate}.reached").exists)
        assert (decide(warm, "rm -rf ~"), slow.done()) == ("deny", False)
        gate.write_text("")
    assert (slow.result(), warm.resident()["calls"]) == ("ask", 2)


@pytest.mark.parametrize("flaw", ["open to others", "owned by another"])
def test_nobody_else_can_stand_in_for_it(clean, flaw, either_client):
    if flaw == "owned by another" and os.getuid():
        pytest.skip("only root can give a folder away")
    folder = Path(socket_of(clean)).parent
    folder.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as impostor:
        impostor.bind(socket_of(clean))
        impostor.listen()
        impostor.setblocking(False)
        folder.chmod(0o777) if flaw == "open to others" else os.chown(folder, 12345, -1)
        assert decide(clean, "rm -rf ~", words=either_client) == "deny"
        with pytest.raises(BlockingIOError):
            impostor.accept()


def test_the_setting_turns_it_off_and_the_cold_path_imports_little(warm):
    assert Path(socket_of(warm)).parent.stat().st_mode & 0o777 == 0o700
    warm.write(warm.config, "resident: false")
    assert decide(warm, "rm -rf ~") == "deny"
    wait_until(lambda: not residents(warm))

    def imported(envelope):
        return {line.split()[-1] for line in client(warm, envelope, "-X", "importtime").stderr.splitlines()}

    heavy = {"bashlex", "tree_sitter", "typer", "rich", "sqlglot", "cryptography", "re2"}
    assert heavy.isdisjoint(imported(warm.envelope(tool="Read", file_path="README.md")))
    assert heavy & imported(warm.envelope("if a; then b; fi")) == {"bashlex"}
    assert not residents(warm)


def test_a_resident_that_is_alive_but_never_answers_is_given_up(clean, either_client):
    def keep_beating():
        connection, _ = stuck.accept()
        with connection, pytest.raises(OSError):
            while True:
                connection.send(relay.ALIVE)
                time.sleep(0.2)

    clean.write(clean.config, "resident: false")
    Path(socket_of(clean)).parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as stuck, ThreadPoolExecutor(1) as pool:
        stuck.bind(socket_of(clean))
        stuck.listen()
        beating = pool.submit(keep_beating)
        assert decide(clean, "rm -rf ~", words=either_client) == "deny"
        beating.result()
