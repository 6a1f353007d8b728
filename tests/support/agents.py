"""Installs the real agents, and runs one against the scripted model with an empty environment."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from fence.system import locks
from support.model import PROMPT, Model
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
    world.write("~/.claude.json", json.dumps({"hasCompletedOnboarding": True}))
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
    ]
    mode = ["--dangerously-bypass-approvals-and-sandbox"] if bypass else ["--sandbox", "workspace-write"]
    return ["codex", "exec", *(word for setting in settings for word in ("-c", setting)), *mode, PROMPT], {
        "MOCK_KEY": "dummy"
    }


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


def start(world, words, env, folder=""):
    """Runs an agent's command with an empty environment, and returns what it printed."""
    path = os.pathsep.join(
        [str(world.home / "bin"), str(PROGRAMS), str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"]
    )
    env = {**world.env, "PATH": path, "SHELL": "/bin/bash", **env}
    command = ["env", "-i", *(f"{name}={value}" for name, value in env.items()), *map(str, words)]
    with open(world.root / "agent.log", "w+") as log:
        subprocess.run(command, cwd=world.path(folder), stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=120)
        log.seek(0)
        return log.read()


def run(agent, world, calls, *, bypass, flags=(), setup=(), folder=""):
    model = Model(calls)
    # Whatever else the agent may want from the network ends at the model's own port.
    offline = {"HTTPS_PROXY": model.url, "HTTP_PROXY": model.url, "NO_PROXY": "127.0.0.1,localhost"}
    try:
        words, own = STARTERS[agent](world, model.url, bypass)
        printed = [start(world, command, offline | own, folder) for command in (*setup, [*words, *flags])]
        model.printed = printed[-1]
        assert len(model.told) == len(calls), printed
    finally:
        model.shutdown()
        model.server_close()
    return model
