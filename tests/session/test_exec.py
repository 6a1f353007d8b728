"""`fence exec` really runs these, so each is harmless or touches only the scratch project."""

import signal
import subprocess

from support import proxy
from support.terminal import Terminal
from support.world import FENCE, code_in, wait_until


def test_streams_arguments_and_the_status_are_the_programs(bare):
    done = bare.fence("exec", "sh", "-c", 'cat; echo "$1" >&2; yes | head -1; exit 7', "-", "--help $(x)", stdin="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, "in\ny\n", "--help $(x)\n")
    assert [bare.fence("exec", "--", program).returncode for program in ("no-such-program", "/dev/null")] == [127, 126]


def test_signals_reach_the_program(bare):
    with proxy.running(
        bare, [FENCE, "exec", "--", "sh", "-c", "trap 'exit 9' TERM; : > ready; while :; do sleep 0.05; done"]
    ) as process:
        wait_until(bare.path("ready").exists)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 9
    assert bare.fence("exec", "--", "sh", "-c", "kill -HUP $$").returncode == -signal.SIGHUP


def test_a_deletion_is_snapshotted_and_an_ask_gives_a_code(dirty):
    assert dirty.fence("exec", "--", "rm", "notes.txt").returncode == 0 and not dirty.path("notes.txt").exists()
    dirty.fence("undo", "--yes")
    assert dirty.path("notes.txt").read_text() == "ideas\n"
    refused = dirty.fence("exec", "--", "rm", "src/app.py")
    assert refused.returncode == 1 and dirty.path("src/app.py").exists()
    dirty.fence("allow", code_in(refused.stderr))
    assert dirty.fence("exec", "--", "rm", "src/app.py").returncode == 0 and not dirty.path("src/app.py").exists()


def test_the_terminal_is_asked(dirty):
    for flags, typed, status in [([], "n", 1), (["--approval-timeout", "200ms"], None, 1), ([], "y", 0)]:
        with Terminal() as terminal:
            process = terminal.fence(dirty, "exec", *flags, "--", "rm", "src/app.py")
            assert "fence undo" in terminal.until("[y/N]")
            if typed:
                terminal.type(typed)
            assert (process.wait(30), dirty.path("src/app.py").exists()) == (status, bool(status))
    assert [record["approval"] for record in proxy.records(dirty)] == ["declined", "timed_out", "granted"]


def test_a_policy_a_dry_run_and_a_failure(bare):
    bare.write(
        "p.yaml", "schema: 2\nrules: [{id: a, effect: allow, match: {tool: greet}, require: {commands: {allow: echo}}}]"
    )
    tries = [["--tool", "greet", "echo"], ["--tool", "greet", "true"], ["echo"], ["--dry-run", "echo"]]
    assert [bare.fence("exec", "--policy", "p.yaml", *words).returncode for words in tries] == [0, 1, 1, 0]
    bare.write(".fence.yaml", "rules: [")
    done = bare.fence("exec", "touch", "canary")
    assert done.returncode == 1 and "fence-failed" in done.stderr and not bare.path("canary").exists()


def test_limits_outlast_the_process(bare):
    bare.write(".fence.yaml", "schema: 2\nrules: [{id: few, effect: allow, match: {run: 'true'}, limit: {calls: 2}}]")
    started = [
        subprocess.Popen([FENCE, "exec", "true"], cwd=bare.project, env=bare.env, stderr=subprocess.DEVNULL)
        for _ in range(4)
    ]
    assert sorted(process.wait(60) for process in started) == [0, 0, 1, 1]
    assert bare.fence("exec", "--session", "next", "true").returncode == bare.fence("check", "true").returncode == 0
    assert [bare.hook(command).decision for command in ("true", "true", "false", "true")] == [None, None, None, "deny"]


def test_limits_are_counted_again_after_their_file_was_left_empty(bare):
    bare.write(bare.config, "schema: 2\nrules: [{id: few, effect: allow, match: {run: 'true'}, limit: {calls: 1}}]")
    bare.write(bare.state / "limits/counters.json", "")
    assert [bare.fence("exec", "true").returncode for _ in range(2)] == [0, 1]
