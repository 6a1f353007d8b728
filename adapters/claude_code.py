"""Claude Code."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, cast

from fence.action import Action, Kind
from fence.agents import AGENTS, Dialect, FileChange, Progress, Registration, Site
from fence.hook import wiring

from . import envelope, hook_table, transcript

NAME = "claude-code"
HONOURS_ASK = True
TOOLS = {
    "Bash": envelope.shell(),
    "Monitor": lambda call: envelope.shell()(call) if "command" in call.arguments else [],
    "PowerShell": envelope.powershell,
    "Write": envelope.write("file_path", "content"),
    **dict.fromkeys(("Edit", "MultiEdit"), envelope.edit("file_path", "old_string", "new_string", "replace_all")),
    "NotebookEdit": envelope.edit("notebook_path"),
    "Read": envelope.plain(Kind.FILE_READ, "file_path"),
    "Grep": envelope.search("path", "glob"),
    "WebFetch": envelope.plain(Kind.NET_FETCH, "url"),
}
event, reply, probe = envelope.event, envelope.reply, envelope.shell_probe
# One value of the wrong type makes Claude Code drop the whole file, hooks and all.
_TYPES = {
    "permissions": dict, "env": dict, "statusLine": dict, "enabledPlugins": dict, "sandbox": dict, "model": str,
    "outputStyle": str, "apiKeyHelper": str, "disableAllHooks": bool, "includeCoAuthoredBy": bool,
    "enableAllProjectMcpServers": bool, "alwaysThinkingEnabled": bool, "cleanupPeriodDays": int,
}  # fmt: skip
# These reach the hook, and would point Fence at another config or switch hooks off.
_STEERING = "HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME CLAUDE_CODE_SIMPLE CLAUDE_CODE_SHELL_PREFIX".split()


def guest(given: dict[str, Any], env: Mapping[str, str]) -> Dialect | None:
    """Cursor and Copilot CLI also run the hooks in Claude Code's settings."""
    if "cursor_version" in given:
        from . import cursor

        return cast(Dialect, cursor)
    if "timestamp" in given and "transcript_path" not in given:
        from . import copilot_cli

        return None if wiring.is_guarding(copilot_cli.NAME, env, given["cwd"]) else cast(Dialect, copilot_cli)
    return cast(Dialect, sys.modules[__name__])


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    where = given.get("cwd") or cwd, AGENTS[NAME].started_in(env, cwd)
    return envelope.actions(
        NAME, TOOLS, given.get("tool_name"), given.get("tool_input"), *where, given.get("session_id")
    )


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "projects/**/*.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    first: dict[str, str] = {}

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        started_in = first.setdefault("cwd", record["cwd"]) if "cwd" in record else "/"
        for part in record["message"]["content"] if record.get("type") == "assistant" else ():
            if isinstance(part, dict) and part.get("type") == "tool_use":
                yield envelope.actions(NAME, TOOLS, part["name"], part["input"], record["cwd"], started_in, None)

    return transcript.read_lines(path, (b'"tool_use"',), calls_in, progress)


def _files(site: Site) -> list[str]:
    """The personal file first."""
    return [site.file(name) for name in (["settings.local.json"] if site.project else []) + ["settings.json"]]


def install(site: Site) -> list[FileChange]:
    personal, *shared = map(hook_table.SettingsFile, _files(site))
    for file in shared:
        file.remove_fence()
    everywhere = hook_table.SettingsFile(site._replace(project=None).file("settings.json"))
    lines = [file.settings["statusLine"] for file in (personal, *shared, everywhere) if "statusLine" in file.settings]
    is_slot_free = all(map(hook_table.is_fence, lines))
    if is_slot_free:
        personal.settings["statusLine"] = {
            "type": "command",
            "command": wiring.hook_line(NAME, "Fence is not installed", "status"),
        }
    elif hook_table.is_fence(personal.settings.get("statusLine")):
        del personal.settings["statusLine"]
    personal.set_hook("PreToolUse", hook_table.handler(NAME, "PreToolUse"), "*")
    personal.set_hook("SessionStart", None if is_slot_free else hook_table.handler(NAME, "SessionStart"))
    sign = "a status line" if is_slot_free else "a banner at start"
    replaced = [change for file in shared for change in file.changes("removed an earlier Fence hook")]
    return [*personal.changes(f"hooked every tool, with {sign}"), *replaced]


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(*map(hook_table.SettingsFile, _files(site)))


def registered(site: Site) -> list[Registration]:
    files = [hook_table.SettingsFile(path) for path in _files(site)]
    hooks = [hook for file in files for hook in hook_table.registered(file, "PreToolUse")]
    enabling = [file.path for file in files if _plugins(file.settings)]
    return hooks + [Registration(path, hook_table.PLUGIN_COMMAND, is_plugin=True) for path in enabling[:1]]


def steps_left(site: Site) -> list[str]:
    steps = []
    for path in dict.fromkeys([*_files(site), site._replace(project=None).file("settings.json")]):
        settings = hook_table.SettingsFile(path).settings
        if settings.get("disableAllHooks"):
            steps.append(f'Remove "disableAllHooks" from {path}. Until then no hook runs.')
        if (key := _mistyped(settings)) and _protection(settings):
            steps.append(f'Correct the type of "{key}" in {path}. Until then Claude Code ignores the whole file.')
    return steps


def _plugins(settings: dict[str, Any]) -> list[str]:
    plugins = settings.get("enabledPlugins")
    return (
        [name for name, on in plugins.items() if on and name.startswith("fence@")] if isinstance(plugins, dict) else []
    )


def _protection(settings: dict[str, Any]) -> list[object]:
    return [*hook_table.protection(settings, "PreToolUse"), *_plugins(settings)]


def _mistyped(settings: dict[str, Any]) -> str | None:
    if not all(isinstance(each, dict) and "type" in each for *_, each in hook_table.handlers(settings)):
        return "hooks"
    return next((key for key, kind in _TYPES.items() if key in settings and not isinstance(settings[key], kind)), None)


def _steering(settings: dict[str, Any]) -> dict[str, object]:
    env = settings.get("env")
    return {name: value for name, value in env.items() if name in _STEERING} if isinstance(env, dict) else {}


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    old, new = hook_table.parse_if_sound(before) or {}, hook_table.parse_if_sound(after)
    if new is None:
        return bool(_protection(old)) or "disableAllHooks" in (after or "")
    is_dropped = bool(_protection(old) and _mistyped(new) and not _mistyped(old))
    is_disabled = bool(new.get("disableAllHooks")) and not old.get("disableAllHooks")
    is_steered = any(_steering(old).get(name) != value for name, value in _steering(new).items())
    return is_dropped or is_disabled or is_steered or any(part not in _protection(new) for part in _protection(old))
