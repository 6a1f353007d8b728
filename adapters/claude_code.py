"""Claude Code."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fence.action import Action, Edit, Kind

from . import envelope
from .envelope import text

if TYPE_CHECKING:
    from fence.wiring import Change, Site

NAME = "claude-code"
HONOURS_ASK = True
event, reply = envelope.event, envelope.reply
# One value of the wrong type makes Claude Code drop the whole file, hooks and all.
_TYPES = {
    "permissions": dict, "env": dict, "statusLine": dict, "enabledPlugins": dict, "sandbox": dict, "model": str,
    "outputStyle": str, "apiKeyHelper": str, "disableAllHooks": bool, "includeCoAuthoredBy": bool,
    "enableAllProjectMcpServers": bool, "alwaysThinkingEnabled": bool, "cleanupPeriodDays": int,
}  # fmt: skip
# These reach the hook, and would point Fence at another config or switch hooks off.
_STEERING = (
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SHELL_PREFIX",
)


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    started_in = env.get("CLAUDE_PROJECT_DIR") or cwd
    call = envelope.tool_call(
        NAME,
        given.get("tool_name"),
        given.get("tool_input"),
        given.get("cwd") or cwd,
        started_in,
        given.get("session_id"),
    )
    arguments = call.arguments
    match call.tool:
        case "Bash":
            return [replace(call, kind=Kind.SHELL, subject=text(call, "command"))]
        case "Monitor" if "command" in arguments:
            return [replace(call, kind=Kind.SHELL, subject=text(call, "command"))]
        case "PowerShell":
            return [replace(call, kind=Kind.SHELL, subject=shlex.join(["pwsh", "-Command", text(call, "command")]))]
        case "Write":
            return [
                replace(
                    call,
                    kind=Kind.FILE_WRITE,
                    subject=text(call, "file_path"),
                    content=str(arguments.get("content", "")),
                )
            ]
        case "Edit" | "MultiEdit":
            parts = given["tool_input"].get("edits") or [arguments]
            edits = tuple(
                Edit(p.get("old_string", ""), p.get("new_string", ""), bool(p.get("replace_all"))) for p in parts
            )
            return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, "file_path"), edits=edits)]
        case "NotebookEdit":
            return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, "notebook_path"), edits=())]
        case "Read":
            return [replace(call, kind=Kind.FILE_READ, subject=text(call, "file_path"))]
        case "Grep" if arguments.get("output_mode", "content") == "content":
            return envelope.search(call, arguments.get("glob"))
        case "WebFetch":
            return [replace(call, kind=Kind.NET_FETCH, subject=text(call, "url"))]
    return [call]


def _files(site: "Site") -> list[str]:
    """The personal file first."""
    return [site.file(name) for name in (["settings.local.json"] if site.project else []) + ["settings.json"]]


def install(site: "Site") -> list["Change"]:
    from fence import wiring

    from . import hook_table

    personal, *shared = map(hook_table.SettingsFile, _files(site))
    for file in shared:
        file.remove_fence()
    everywhere = hook_table.SettingsFile(site._replace(project=None).file("settings.json"))
    lines = [file.settings["statusLine"] for file in (personal, *shared, everywhere) if "statusLine" in file.settings]
    is_slot_free = all(map(hook_table.is_fence, lines))
    if is_slot_free:
        personal.settings["statusLine"] = {
            "type": "command",
            "command": wiring.hook_line(f"{NAME} status", "Fence is not installed"),
        }
    elif hook_table.is_fence(personal.settings.get("statusLine")):
        del personal.settings["statusLine"]
    personal.set_hook("PreToolUse", hook_table.handler(NAME, "PreToolUse"), "*")
    personal.set_hook("SessionStart", None if is_slot_free else hook_table.handler(NAME, "SessionStart"))
    sign = "a status line" if is_slot_free else "a banner at start"
    replaced = [change for file in shared for change in file.changes("removed an earlier Fence hook")]
    return [*personal.changes(f"hooked every tool, with {sign}"), *replaced]


def uninstall(site: "Site") -> list["Change"]:
    from . import hook_table

    files = list(map(hook_table.SettingsFile, _files(site)))
    for file in files:
        file.remove_fence()
    return [change for file in files for change in file.changes("removed the hook")]


def steps_left(site: "Site") -> list[str]:
    from . import hook_table

    paths = dict.fromkeys([*_files(site), site._replace(project=None).file("settings.json")])
    disabled = [
        path for path in paths if os.path.exists(path) and hook_table.SettingsFile(path).settings.get("disableAllHooks")
    ]
    return [f'Remove "disableAllHooks" from {path}. Until then no hook runs.' for path in disabled]


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    from . import hook_table

    def protection(settings: dict[str, Any]) -> list[object]:
        hooks = [
            (matcher, each)
            for _, matcher, each in hook_table.handlers(settings, "PreToolUse")
            if hook_table.is_fence(each)
        ]
        plugins = settings.get("enabledPlugins")
        return (
            [*hooks, *(name for name, on in plugins.items() if on and name.startswith("fence@"))]
            if isinstance(plugins, dict)
            else [*hooks]
        )

    def steering(settings: dict[str, Any]) -> dict[str, object]:
        env = settings.get("env")
        return {name: value for name, value in env.items() if name in _STEERING} if isinstance(env, dict) else {}

    def is_well_typed(settings: dict[str, Any]) -> bool:
        are_handlers = all(isinstance(each, dict) and "type" in each for *_, each in hook_table.handlers(settings))
        return are_handlers and all(isinstance(settings[key], kind) for key, kind in _TYPES.items() if key in settings)

    old, new = hook_table.parse_if_sound(before) or {}, hook_table.parse_if_sound(after)
    if new is None:
        return bool(protection(old)) or "disableAllHooks" in (after or "")
    is_dropped = bool(protection(old)) and is_well_typed(old) and not is_well_typed(new)
    is_disabled = bool(new.get("disableAllHooks")) and not old.get("disableAllHooks")
    is_steered = any(steering(old).get(name) != value for name, value in steering(new).items())
    return is_dropped or is_disabled or is_steered or any(part not in protection(new) for part in protection(old))
