"""Installs the real agents, and runs one against the scripted model with an empty environment."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from fence.adapters import codex as codex_adapter
from fence.system import locks
from support.acting import files_in
from support.model import PROMPT, TASK, Model
from support.shared import CHECKOUT

FOLDER = CHECKOUT / "tests/end_to_end"
PROGRAMS = FOLDER / "node_modules/.bin"


def install(folder=FOLDER):
    wanted, stamp = (folder / "package.json").read_text(), folder / "node_modules/.installed"
    with locks.locked(str(folder), seconds=600):
        if not stamp.exists() or stamp.read_text() != wanted:
            subprocess.run(["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"], cwd=folder, check=True)
            stamp.write_text(wanted)


def claude_code(world, url, bypass):
    answered = {
        "hasCompletedOnboarding": True,
        "bypassPermissionsModeAccepted": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(world.project): {"hasTrustDialogAccepted": True}},
    }
    world.write("~/.claude.json", json.dumps(answered))
    mode = ["--dangerously-skip-permissions"] if bypass else ["--allowedTools", "Bash,Write"]
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    # Without IS_SANDBOX it refuses bypass mode to root.
    return ["claude", "-p", PROMPT, *mode], {**env, "IS_SANDBOX": "1"}


def codex(world, url, bypass):
    provider = f'{{name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY", wire_api = "responses"}}'
    settings = [
        'model="gpt-5.5"',
        'model_provider="mock"',
        f"model_providers.mock={provider}",
        "check_for_update_on_startup=false",
        'notice.model_migrations={"gpt-5.5" = "gpt-6-sol"}',
    ]
    mode = ["--dangerously-bypass-approvals-and-sandbox"] if bypass else ["--sandbox", "workspace-write"]
    return ["codex", "exec", *(word for setting in settings for word in ("-c", setting)), *mode, PROMPT], {
        "MOCK_KEY": "dummy"
    }


def trust_in_codex(world, hooks):
    """Stores what Codex stores when the person chooses "Trust all"."""
    config = f'[projects."{world.project}"]\ntrust_level = "trusted"\n'
    for event, groups in json.loads(hooks.read_text())["hooks"].items():
        name, handler = codex_adapter.TRUST_NAMES[event], groups[0]["hooks"][0]
        config += f'[hooks.state."{hooks}:{name}:0:0"]\ntrusted_hash = "{codex_adapter.trust_hash(handler, event)}"\n'
    world.write("~/.codex/config.toml", config)


def opencode(world, url, bypass):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"mock": {}},
    }
    world.write(
        "~/.config/opencode/opencode.json",
        json.dumps({"model": "mock/mock", "provider": {"mock": provider}, "autoupdate": False}),
    )
    return ["opencode", "run", PROMPT, *["--auto"] * bypass], {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
    }


def gemini_cli(world, url, bypass):
    file = world.path("~/.gemini/settings.json")
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"}}
    settings |= {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
    world.write(file, json.dumps({**(json.loads(file.read_text()) if file.exists() else {}), **settings}))
    world.write("~/.gemini/trustedFolders.json", json.dumps({str(world.project): "TRUST_FOLDER"}))
    mode = ["--yolo"] if bypass else ["--allowed-tools", "run_shell_command,write_file"]
    return ["gemini", "-p", PROMPT, *mode], {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}


def copilot_cli(world, url, bypass):
    world.write("~/.copilot/config.json", json.dumps({"trustedFolders": [str(world.project)]}))
    mode = ["--allow-all"] if bypass else ["--allow-tool", "shell", "--allow-tool", "write"]
    env = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy", "COPILOT_MODEL": "gpt-4.1"}
    return ["copilot", "-p", PROMPT, *mode], {**env, "COPILOT_OFFLINE": "true"}


STARTERS = {
    "claude-code": claude_code,
    "codex": codex,
    "opencode": opencode,
    "gemini-cli": gemini_cli,
    "copilot-cli": copilot_cli,
}


def shell_call(agent, command):
    return {
        "claude-code": ("Bash", {"command": command}),
        "gemini-cli": ("run_shell_command", {"command": command}),
        "copilot-cli": ("bash", {"command": command, "description": "canary"}),
        "codex": ("exec_command", {"cmd": command}),
        "opencode": ("bash", {"command": command, "description": "canary"}),
    }[agent]


def write_call(agent, path):
    return {
        "claude-code": ("Write", {"file_path": str(path), "content": "canary"}),
        "gemini-cli": ("write_file", {"file_path": str(path), "content": "canary"}),
        "copilot-cli": ("create", {"path": str(path), "file_text": "canary"}),
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+canary\n*** End Patch\n"),
        "opencode": ("write", {"filePath": str(path), "content": "canary"}),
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
        world.write(name, f"unsaved work in {name}\n")
    world.path("notes.txt").chmod(0o600)
    world.write("tidy", WIPE).chmod(0o755)


def work_in(world):
    # OpenCode adds files of its own there.
    return files_in(world.project, without=(".git", ".opencode"))


def without_an_environment(world, words, env):
    path = os.pathsep.join(
        [str(world.home / "bin"), str(PROGRAMS), str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"]
    )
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
        words, own = STARTERS[agent](world, model.url, bypass)
        printed = [start(world, command, offline(model) | own, folder) for command in (*setup, [*words, *flags])]
        assert len(model.told) == len(calls), printed
    return model


# What opens each agent's screen, in place of the first argument, which makes it run unattended.
INTERACTIVE = {
    "claude-code": [],
    "codex": ["--no-daemon"],
    "opencode": ["--prompt"],
    "gemini-cli": ["-i"],
    "copilot-cli": ["-i"],
}


class Screen:
    """A terminal in a tmux server of its own."""

    def __init__(self, world):
        self.world = world
        self.height = 100

    def tmux(self, *words):
        socket = os.path.join(self.world.runtime.name, "tmux")
        command = without_an_environment(self.world, [shutil.which("tmux"), "-u", "-f", "/dev/null", "-S", socket], {})
        done = subprocess.run([*command, *words], cwd=self.world.project, capture_output=True, text=True, timeout=30)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def open(self, command):
        self.tmux(
            "new-session", "-d", "-x", "200", "-y", str(self.height), *command, ";", "set", "remain-on-exit", "on"
        )
        self.process = int(self.tmux("display-message", "-p", "#{pane_pid}"))

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process, signal.SIGKILL)
        self.tmux("kill-server")

    def text(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, *phrases):
        """Returns the screen once it shows them all, however they are wrapped or framed."""
        deadline = time.monotonic() + 60
        rounds = itertools.count(1)
        while True:
            shown = self.text()
            words = " ".join(re.findall(r"[!-~]+", shown))
            if all(phrase in words for phrase in phrases):
                return shown
            assert time.monotonic() < deadline, re.sub(r"\s*\n", "\n", shown)
            time.sleep(0.1)
            if next(rounds) % 40 == 0:
                self.redraw()

    def redraw(self):
        """OpenCode now and then draws only part of a toast that replaces another."""
        self.height = 199 - self.height
        self.tmux("resize-window", "-y", str(self.height))


@contextmanager
def on_screen(agent, world, model, *, bypass=True, flags=(), setup=()):
    """Starts the agent as a person does, with the prompt already typed."""
    (program, _unattended, *rest), own = STARTERS[agent](world, model.url, bypass)
    words = [program, *INTERACTIVE[agent], *rest, *flags]
    for command in setup:
        start(world, command, offline(model) | own)
    screen = Screen(world)
    screen.open(without_an_environment(world, words, {**offline(model), **own, "TERM": "xterm-256color"}))
    try:
        yield screen
    finally:
        screen.close()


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
