"""Fence as a user gets it: built, and installed far from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from fence import agents
from fence.hook import wiring
from support.agents import LOSS, add_work_and_a_script_that_wipes_it, trust_in_codex, work_in
from support.shared import CHECKOUT
from support.world import Reply, wait_until


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def copy_the_source(copy):
    shutil.copytree(
        CHECKOUT,
        copy,
        ignore=shutil.ignore_patterns(".*", "tests", "build", "*.egg-info", "__pycache__", "native_client"),
    )


@pytest.mark.parametrize(("source", "has_a_compiler"), [("wheel", True), ("git", True), ("git", False)])
def test_installed_fence(clean, source, has_a_compiler, monkeypatch):
    if not has_a_compiler:
        monkeypatch.setenv("CC", "/no/such/compiler")
    elif not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    copy, venv = clean.root / "source", clean.root / "my tools" / "it's a venv"
    copy_the_source(copy)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", copy)
        wanted = next((copy / "dist").glob("*.whl"))
    else:
        clean.sh("git init -q; git add -A; git commit -qm source", cwd=copy)
        wanted = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-compile", wanted)
    shutil.rmtree(copy)

    def run_fence(*words):
        command = [venv / "bin/python", venv / "bin/fence", *words]
        return subprocess.run(command, cwd=clean.project, env=clean.env, capture_output=True, text=True)

    def fence(*words):
        done = run_fence(*words)
        return done.returncode, done.stdout.partition(" ")[0]

    assert fence("check", "rm -rf ~") == (1, "DENY")
    assert fence("check", "rm -rf node_modules") == (0, "ALLOW")
    assert fence("check", "kubectl drain node-1") == (0, "ALLOW")
    assert fence("add", "k8s-safety") == (0, "Installed")
    assert fence("check", "kubectl drain node-1") == (0, "ASK")
    assert fence("init", "opencode")[0] == fence("init", "claude-code")[0] == 0

    settings = json.loads(clean.path(".claude/settings.local.json").read_text())
    line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def hook(command):
        env = {**clean.env, "PATH": "/nowhere"}
        done = subprocess.run(
            ["/bin/sh", "-c", line],
            input=clean.envelope(command),
            cwd=clean.project,
            env=env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0
        return Reply(done.stdout)

    assert hook("rm -rf ~").decision == "deny"
    assert ("native client" in run_fence("doctor", "claude-code").stdout) == has_a_compiler
    assert "protect-fence" in hook(f'rm -rf "{venv}"').reason
    # A resident that is still starting writes bytecode into the folder that is about to go.
    wait_until(lambda: "Running" in run_fence("resident", "status").stdout)
    assert run_fence("resident", "stop").returncode == 0
    shutil.rmtree(venv)
    assert (hook("rm -rf ~").decision, "not installed" in hook("ls").notice) == (None, True)


@pytest.mark.parametrize("release", ["af64abc"])
def test_hooks_of_a_release_go_on_protecting_after_an_upgrade_in_place(clean, release):
    old, new, venv = clean.root / "old.tar", clean.root / "new", clean.root / "venv"
    if subprocess.run(["git", "archive", "-o", old, release], cwd=CHECKOUT, capture_output=True).returncode:
        pytest.skip(f"this checkout lacks the commit {release}")
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--quiet"]
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(*pip, old)

    def fence(*words):
        command = [venv / "bin/fence", *words]
        return subprocess.run(command, cwd=clean.project, env=clean.env, capture_output=True, text=True)

    def registered(agent):
        (registration,) = agents.load(agent).registered(agents.Site(agent, str(clean.project), clean.env))
        return registration

    def problems(agent):
        done = fence("doctor", agent, "--output", "json")
        assert done.returncode == 0, done.stdout
        return [
            (check["status"], check["cause"]) for check in json.loads(done.stdout)["checks"] if check["status"] != "ok"
        ]

    def hook(agent, command):
        registration = registered(agent)
        envelope = json.dumps(agents.load(agent).probe(command, str(clean.project), f"session of {agent}"))
        options = {"cwd": clean.project, "env": clean.env, "capture_output": True, "text": True}
        return subprocess.run(["/bin/sh", "-c", registration.command], input=envelope, **options).stdout

    hooked = ["claude-code", "codex", "opencode", "gemini-cli", "copilot-cli"]
    assert [fence("init", agent).returncode for agent in hooked] == [0] * len(hooked)
    trust_in_codex(clean, clean.path(".codex/hooks.json"))
    clean.write("~/.copilot/config.json", json.dumps({"trustedFolders": [str(clean.project)]}))
    assert "deny" in hook("claude-code", "rm -rf ~")
    wait_until(lambda: "Running" in fence("resident", "status").stdout)

    copy_the_source(new)
    run(*pip, "--upgrade", new)
    assert not list(venv.glob("lib/*/site-packages/fence/wiring.py")), "a module of the old layout is left"
    for agent in hooked:
        assert ("deny" in hook(agent, "rm -rf ~"), "Fence" in hook(agent, "ls")) == (True, False), agent
    # The release itself let this one through, so the reply cannot come from its resident.
    clean.sh("echo mine >> README.md; git add README.md")
    assert Reply(hook("claude-code", "git reset --merge")).decision == "ask"

    # With no hook after a call, the loss is told before the next one.
    add_work_and_a_script_that_wipes_it(clean)
    work = work_in(clean)
    for agent in hooked:
        assert "Fence" not in hook(agent, "./tidy 0"), agent
        clean.sh("./tidy 0")
        assert LOSS[0] in hook(agent, "ls"), agent
        assert fence("undo", "--yes").returncode == 0
        assert work_in(clean) == work, agent

    for agent in hooked:
        assert problems(agent) == [("warning", "missing-events")], agent
        before_a_call = registered(agent)
        assert fence("init", agent).returncode == 0
        assert (wiring.NATIVE_CLIENT in registered(agent).command) == (agent != "codex")
        if agent == "codex":
            assert registered(agent) == before_a_call
            # The hook before a call is still trusted, and the new ones are not yet.
            assert problems(agent) == [("warning", "missing-events")]
            trust_in_codex(clean, clean.path(".codex/hooks.json"))
        assert problems(agent) == [], agent

    settings_files = [registered(agent).file for agent in hooked]
    wait_until(lambda: "Running" in fence("resident", "status").stdout)
    assert fence("resident", "stop").returncode == 0
    assert fence("uninstall").returncode == 0
    assert list(filter(os.path.exists, settings_files)) == []
