"""How each real agent is pointed at the scripted model. A starter returns the command, and its variables."""

import json

from support.model import PROMPT


def add_settings(world, name, settings):
    file = world.path(name)
    present = json.loads(file.read_text()) if file.exists() else {}
    world.write(file, json.dumps(present | settings))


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
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"}}
    settings |= {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
    add_settings(world, "~/.gemini/settings.json", settings)
    world.write("~/.gemini/trustedFolders.json", json.dumps({str(world.project): "TRUST_FOLDER"}))
    mode = ["--yolo"] if bypass else ["--allowed-tools", "run_shell_command,write_file"]
    return ["gemini", "-p", PROMPT, *mode], {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}


def copilot_cli(world, url, bypass):
    world.write("~/.copilot/config.json", json.dumps({"trustedFolders": [str(world.project)]}))
    mode = ["--allow-all"] if bypass else ["--allow-tool", "shell", "--allow-tool", "write"]
    env = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy", "COPILOT_MODEL": "gpt-4.1"}
    return ["copilot", "-p", PROMPT, *mode], {**env, "COPILOT_OFFLINE": "true"}


def qwen_code(world, url, bypass):
    settings = {"security": {"auth": {"selectedType": "openai"}}, "privacy": {"usageStatisticsEnabled": False}}
    settings |= {"general": {"enableAutoUpdate": False}, "memory": {"enableManagedAutoMemory": False}}
    add_settings(world, "~/.qwen/settings.json", settings)
    mode = (
        ["--yolo"] if bypass else ["--approval-mode", "default", "--allowed-tools", "run_shell_command,write_file,edit"]
    )
    env = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"}
    return ["qwen", "-p", PROMPT, *mode], env


def pi(world, url, bypass):
    """It has no prompts of its own, and so no mode that bypasses them."""
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]}
    world.write("~/.pi/agent/models.json", json.dumps({"providers": {"mock": provider}}))
    tools = "read,bash,edit,write,grep,find,ls"
    return ["pi", "-p", PROMPT, "--model", "mock/mock", "--tools", tools], {"PI_OFFLINE": "1"}


def kimi_code(world, url, bypass):
    """Unattended it always bypasses its prompts, and on its screen it starts in normal mode."""
    env = {"KIMI_MODEL_NAME": "mock", "KIMI_MODEL_BASE_URL": f"{url}/v1", "KIMI_MODEL_API_KEY": "dummy"}
    return ["kimi", "-p", PROMPT], {**env, "KIMI_MODEL_PROVIDER_TYPE": "openai"}


def cline(world, url, bypass):
    settings = {"provider": "openai-compatible", "apiKey": "dummy", "model": "mock", "baseUrl": f"{url}/v1"}
    provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    stored = {"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": provider}}
    world.write("~/.cline/data/settings/providers.json", json.dumps(stored))
    # Otherwise it leaves a daemon behind.
    env = {"CLINE_SESSION_BACKEND_MODE": "local", "CLINE_NO_AUTO_UPDATE": "1"}
    # The tests share their processors, and Cline drops a plugin that takes four seconds to load.
    env["CLINE_PLUGIN_IMPORT_TIMEOUT_MS"] = "60000"
    # It takes a prompt of one word for a command.
    return ["cline", "--verbose", f"{PROMPT} now", "--yolo" if bypass else "--act"], env


STARTERS = {
    "claude-code": claude_code,
    "codex": codex,
    "opencode": opencode,
    "gemini-cli": gemini_cli,
    "copilot-cli": copilot_cli,
    "qwen-code": qwen_code,
    "pi": pi,
    "kimi-code": kimi_code,
    "cline": cline,
}
NEED_NODE_22 = ("qwen-code", "pi", "kimi-code", "cline")


# What opens each agent's screen, in place of the first argument, which makes it run unattended.
INTERACTIVE = {
    "claude-code": [],
    "codex": ["--no-daemon"],
    "opencode": ["--prompt"],
    "gemini-cli": ["-i"],
    "copilot-cli": ["-i"],
    "qwen-code": ["-i"],
    "pi": [],
    "kimi-code": [],
    "cline": ["-i"],
}
