"""Codex. It runs the command after an `ask` or one unknown key, so replies stay minimal."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fence import patch
from fence.action import Action, Kind
from fence.stakes.disk import real_text

from . import envelope
from .envelope import text

if TYPE_CHECKING:
    from fence.wiring import Change, Site

NAME = "codex"
HONOURS_ASK = False
event, reply = envelope.event, envelope.reply


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    call = envelope.tool_call(
        NAME, given.get("tool_name"), given.get("tool_input"), given.get("cwd") or cwd, cwd, given.get("session_id")
    )
    match call.tool:
        case "Bash":
            words = call.arguments.get("command")
            return [
                replace(
                    call,
                    kind=Kind.SHELL,
                    subject=shlex.join(words) if isinstance(words, list) else text(call, "command"),
                )
            ]
        case "apply_patch":
            return patch.split(text(call, "command"), call) or [call]
        case "view_image":
            return [replace(call, kind=Kind.FILE_READ, subject=text(call, "path"))]
    return [call]


def install(site: "Site") -> list["Change"]:
    from . import hook_table

    file = hook_table.SettingsFile(site.file("hooks.json"))
    file.set_hook("PreToolUse", hook_table.handler(NAME, "PreToolUse"), "*")
    file.set_hook("SessionStart", hook_table.handler(NAME, "SessionStart"))
    return file.changes("hooked every tool, with a banner at start")


def uninstall(site: "Site") -> list["Change"]:
    from . import hook_table

    file = hook_table.SettingsFile(site.file("hooks.json"))
    file.remove_fence()
    return file.changes("removed the hook")


def _config(content: str | None) -> dict[str, Any] | None:
    import tomllib

    try:
        return tomllib.loads(content or "")
    except tomllib.TOMLDecodeError:
        return None


def _table(config: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        inner = config.get(key)
        config = inner if isinstance(inner, dict) else {}
    return config


def trust_hash(handler: dict[str, Any]) -> str:
    """What Codex stores when the person trusts a hook for every tool."""
    import hashlib

    hook = {"event_name": "pre_tool_use", "hooks": [{"async": False, **handler}], "matcher": "*"}
    canonical = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def steps_left(site: "Site") -> list[str]:
    from . import hook_table

    own, here = (_config(real_text(each.file("config.toml"))) or {} for each in (site._replace(project=None), site))
    wanted = trust_hash(hook_table.handler(NAME, "PreToolUse"))
    states = (
        _table(own, "hooks", "state", key)
        for key in _table(own, "hooks", "state")
        if key.startswith(site.file("hooks.json"))
    )
    steps = []
    if not any(state.get("trusted_hash") == wanted and state.get("enabled", True) for state in states):
        project = "trust this project, then " if site.project else ""
        steps.append(
            f"Codex is NOT PROTECTED YET. It silently skips a hook until you trust it: start `codex`, {project}"
            'choose "Trust all and continue" (or use /hooks).'
        )
    if _hooks_are_off(own) or _hooks_are_off(here):
        steps.append("Remove `hooks = false` from [features] in Codex's config.toml. Until then no hook runs.")
    return steps


def _hooks_are_off(config: dict[str, Any]) -> bool:
    tables = [
        _table(config, "features"),
        *(_table(config, "profiles", name, "features") for name in _table(config, "profiles")),
    ]
    return any(table.get(key) is False for table in tables for key in ("hooks", "codex_hooks"))


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    return (_breaks_config if path.endswith(".toml") else _breaks_hooks)(before, after)


def _breaks_config(before: str | None, after: str | None) -> bool:
    old, new = _config(before) or {}, _config(after) or {}
    trusted = _table(old, "hooks", "state")
    loses_trust = any(_table(new, "hooks", "state").get(key) != state for key, state in trusted.items())
    projects = (key for key in _table(old, "projects") if _table(old, "projects", key).get("trust_level") == "trusted")
    loses_project = bool(trusted) and any(
        _table(new, "projects", key).get("trust_level") != "trusted" for key in projects
    )
    return loses_trust or loses_project or (_hooks_are_off(new) and not _hooks_are_off(old))


def _breaks_hooks(before: str | None, after: str | None) -> bool:
    from . import hook_table

    old, new = hook_table.parse_if_sound(before) or {}, hook_table.parse_if_sound(after) or {}
    own = [entry for entry in hook_table.handlers(old, "PreToolUse") if hook_table.is_fence(entry[2])]
    # A hook that moves loses its trust, and one handler of an unknown type drops the whole file.
    is_moved = any(entry not in list(hook_table.handlers(new, "PreToolUse")) for entry in own)
    types = (each.get("type") if isinstance(each, dict) else None for *_, each in hook_table.handlers(new))
    return is_moved or (bool(own) and any(kind not in ("command", "mcp_tool", "prompt", "agent") for kind in types))
