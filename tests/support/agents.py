"""Installs the real agents, and runs one against the scripted model with an empty environment."""

import functools
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from fence.adapters import codex as codex_adapter
from fence.system import locks
from support.acting import files_in
from support.model import TASK, Model
from support.shared import CHECKOUT
from support.starters import NEED_NODE_22, STARTERS

FOLDER = CHECKOUT / "tests/end_to_end"
PROGRAMS = FOLDER / "node_modules/.bin"
FOLDER_FOR_NODE_22 = FOLDER / "node22"


@functools.cache
def node_22():
    """Its folder, or None. `tests/run` gets it if the usual one is older."""
    for node in (Path(shutil.which("node")), Path(sys.prefix, "node22/bin/node")):
        if node.exists() and int(subprocess.check_output([node, "-p", "parseInt(process.versions.node)"])) >= 22:
            return node.parent
    return None


def install(folder=FOLDER):
    wanted, stamp = (folder / "package.json").read_text(), folder / "node_modules/.installed"
    with locks.locked(str(folder), seconds=600):
        if not stamp.exists() or stamp.read_text() != wanted:
            command = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
            subprocess.run(command, cwd=folder, check=True)
            stamp.write_text(wanted)


def starter(agent, world, model, bypass):
    """The agent's command and variables."""
    words, env = STARTERS[agent](world, model.url, bypass)
    if agent in NEED_NODE_22:
        if node_22() is None:
            pytest.skip(f"{agent} needs Node 22")
        install(FOLDER_FOR_NODE_22)
        modules = FOLDER_FOR_NODE_22 / "node_modules"
        # npm loses its link to cline when it drops the builds for other systems.
        env["PATH"] = search_path(world, modules / ".bin", modules / "cline/bin", node_22())
    return words, offline(model) | env


def shell_call(agent, command):
    return {
        "claude-code": ("Bash", {"command": command}),
        "gemini-cli": ("run_shell_command", {"command": command}),
        "copilot-cli": ("bash", {"command": command, "description": "canary"}),
        "codex": ("exec_command", {"cmd": command}),
        "opencode": ("bash", {"command": command, "description": "canary"}),
        "qwen-code": ("run_shell_command", {"command": command}),
        "pi": ("bash", {"command": command}),
        "kimi-code": ("Bash", {"command": command}),
        "cline": ("run_commands", {"commands": [command]}),
    }[agent]


def write_call(agent, path):
    return {
        "claude-code": ("Write", {"file_path": str(path), "content": "canary"}),
        "gemini-cli": ("write_file", {"file_path": str(path), "content": "canary"}),
        "copilot-cli": ("create", {"path": str(path), "file_text": "canary"}),
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+canary\n*** End Patch\n"),
        "opencode": ("write", {"filePath": str(path), "content": "canary"}),
        "qwen-code": ("write_file", {"file_path": str(path), "content": "canary"}),
        "pi": ("write", {"path": str(path), "content": "canary"}),
        "kimi-code": ("Write", {"path": str(path), "content": "canary"}),
        "cline": ("editor", {"path": str(path), "new_text": "canary"}),
    }[agent]


def read_call(agent, path):
    return {
        "claude-code": ("Read", {"file_path": str(path)}),
        "gemini-cli": ("read_file", {"file_path": str(path)}),
        "copilot-cli": ("view", {"path": str(path)}),
        "codex": shell_call(agent, f"cat {path}"),
        "opencode": ("read", {"filePath": str(path)}),
        "qwen-code": ("read_file", {"file_path": str(path)}),
        "pi": ("read", {"path": str(path)}),
        "kimi-code": ("Read", {"path": str(path)}),
        "cline": ("read_files", {"files": [{"path": str(path)}]}),
    }[agent]


def subagent_calls(agent):
    """They start a subagent and wait for it."""
    task = {"description": "canary", "prompt": TASK}
    return {
        "claude-code": [("Agent", {**task, "subagent_type": "general-purpose", "run_in_background": False})],
        "gemini-cli": [("invoke_agent", {"agent_name": "generalist", "prompt": TASK})],
        "copilot-cli": [("task", {**task, "agent_type": "general-purpose", "name": "sub", "mode": "sync"})],
        "codex": [
            ("multi_agent_v1.spawn_agent", {"message": TASK}),
            lambda told: ("multi_agent_v1.wait_agent", {"targets": [json.loads(told[-1])["agent_id"]]}),
        ],
        "opencode": [("task", {**task, "subagent_type": "general"})],
        "qwen-code": [("agent", {**task, "subagent_type": "general-purpose", "run_in_background": False})],
        "kimi-code": [("Agent", task)],
        "cline": [("spawn_agent", {"systemPrompt": "canary", "task": TASK})],
    }[agent]


WIPE = """#!/usr/bin/env perl
# It destroys only this test's own files, in a way that Fence cannot read.
unlink(map { scalar reverse } "txt.seton", "vne.", "dm.eno/stfard");
open(my $file, ">", scalar reverse "yp.ppa/crs");
exit $ARGV[0];
"""
LOSS = ["Deleted: .env, drafts/one.md, notes.txt", "Emptied: src/app.py", "To bring it back, run: fence undo"]


def add_work_and_a_script_that_wipes_it(world):
    for name in (".env", "drafts/one.md", "notes.txt", "src/app.py"):
        if name != ".env" or not world.path(name).exists():
            world.write(name, f"unsaved work in {name}\n")
    world.path("notes.txt").chmod(0o600)
    world.write("tidy", WIPE).chmod(0o755)


def work_in(world):
    # The agents add files of their own there.
    return files_in(world.project, without=(".git", ".opencode", ".qwen", ".pi", ".cline"))


def search_path(world, *folders):
    return os.pathsep.join(map(str, [world.home / "bin", *folders, "/usr/bin", "/bin"]))


def without_an_environment(world, words, env):
    path = search_path(world, PROGRAMS, Path(shutil.which("node")).parent)
    env = {**world.env, "PATH": path, "SHELL": "/bin/bash", **env}
    return ["env", "-i", *(f"{name}={value}" for name, value in env.items()), *map(str, words)]


def start(world, words, env, folder=""):
    """Runs an agent's command with an empty environment, and returns what it printed."""
    command = without_an_environment(world, words, env)
    with open(world.root / "agent.log", "w+") as log:
        subprocess.run(command, cwd=world.path(folder), stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=120)
        log.seek(0)
        return log.read()


@contextmanager
def serving(calls, in_a_subagent=()):
    model = Model(calls, in_a_subagent)
    try:
        yield model
    finally:
        model.shutdown()
        model.server_close()


def offline(model):
    """Whatever else the agent may want from the network ends at the model's own port."""
    return {"HTTPS_PROXY": model.url, "HTTP_PROXY": model.url, "NO_PROXY": "127.0.0.1,localhost"}


def run(agent, world, calls, *, bypass, flags=(), setup=(), folder="", in_a_subagent=()):
    with serving(calls, in_a_subagent) as model:
        words, own = starter(agent, world, model, bypass)
        printed = [start(world, command, own, folder) for command in (*setup, [*words, *flags])]
        assert len(model.told) == len(calls), (printed, model.told)
    return model


def trust_in_codex(world, hooks):
    """Stores what Codex stores when the person chooses "Trust all"."""
    config = f'[projects."{world.project}"]\ntrust_level = "trusted"\n'
    for event, groups in json.loads(hooks.read_text())["hooks"].items():
        name, handler = codex_adapter.TRUST_NAMES[event], groups[0]["hooks"][0]
        config += f'[hooks.state."{hooks}:{name}:0:0"]\ntrusted_hash = "{codex_adapter.trust_hash(handler, event)}"\n'
    world.write("~/.codex/config.toml", config)


RULES = """
schema: 2
rules:
  - {id: denied-canary, effect: deny, match: {does: write, path: "denied*"}, message: This canary is forbidden.}
  - {id: asked-canary, effect: ask, match: {run: touch, args: asked}, message: This canary needs a yes.}
"""


def guard(world, agent, *flags):
    world.write(".fence.yaml", RULES)
    done = world.fence("init", agent, *flags)
    assert done.returncode == 0, done.stderr
    if agent == "codex":
        assert "NOT PROTECTED YET" in done.stdout
        trust_in_codex(world, world.path("~/.codex/hooks.json" if flags else ".codex/hooks.json"))
        assert "NOT PROTECTED" not in world.fence("init", agent, *flags).stdout
    if agent == "pi" and not flags:
        assert "NOT PROTECTED YET" in done.stdout
        world.write("~/.pi/agent/trust.json", json.dumps({str(world.project): True}))
