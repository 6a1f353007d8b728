"""Codex. It runs the command after an `ask` or one unknown key, so replies stay minimal."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from fence.action import Action, Kind
from fence.agents import AGENTS, FileChange, Progress, Registration, Site
from fence.hook import wiring
from fence.stakes.disk import real_text

from . import envelope, hook_table, transcript

NAME = "codex"
HONOURS_ASK = False
TOOLS = {
    # A hook sees `Bash`; a transcript has the model's own names.
    **dict.fromkeys(("Bash", "exec_command", "shell", "shell_command"), envelope.shell("workdir", "command cmd")),
    "apply_patch": envelope.patch("command input"),
    "view_image": envelope.plain(Kind.FILE_READ, "path"),
}
event, reply, probe = envelope.event, envelope.reply, envelope.shell_probe


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    call = given.get("tool_name"), given.get("tool_input")
    return envelope.actions(NAME, TOOLS, *call, given.get("cwd") or cwd, cwd, given.get("session_id"))


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "*sessions/**/*.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    session = {"cwd": "/"}

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        payload = record.get("payload", {})
        kind, item, cwd = payload.get("type"), payload.get("item", {}), session["cwd"]
        if record["type"] in ("session_meta", "turn_context"):
            session["cwd"] = payload.get("cwd") or cwd
        elif kind in ("function_call", "custom_tool_call") and payload["name"] != "exec":
            arguments = json.loads(payload["arguments"]) if kind == "function_call" else payload["input"]
            yield envelope.actions(NAME, TOOLS, payload["name"], arguments, cwd, cwd, None)
        # A command that the JavaScript tool ran appears only as this event.
        elif item.get("type") == "CommandExecution" and item["id"].startswith("exec-"):
            folder = unquote(item["cwd"].removeprefix("file://"))
            yield envelope.actions(NAME, TOOLS, "Bash", {"command": item["command"][-1]}, folder, cwd, None)

    markers = (b'_call"', b'"session_meta"', b'"turn_context"', b'"CommandExecution"')
    return transcript.read_lines(path, markers, calls_in, progress)


def install(site: Site) -> list[FileChange]:
    return hook_table.hook_everything(hook_table.SettingsFile(site.file("hooks.json")), NAME, "PreToolUse")


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(hook_table.SettingsFile(site.file("hooks.json")))


def registered(site: Site) -> list[Registration]:
    config = _config(real_text(site.file("config.toml"))) or {}
    plugins = [name for name in _table(config, "plugins") if name.startswith("fence@")]
    enabled = [name for name in plugins if _table(config, "plugins", name).get("enabled", True)]
    through_plugin = Registration(
        site.file("config.toml"), f"PLUGIN_ROOT=. {hook_table.PLUGIN_COMMAND}", is_plugin=True
    )
    return hook_table.registered(hook_table.SettingsFile(site.file("hooks.json")), "PreToolUse") + (
        [through_plugin] if enabled else []
    )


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


def steps_left(site: Site) -> list[str]:
    own, here = (_config(real_text(each.file("config.toml"))) or {} for each in (site._replace(project=None), site))
    path, states = site.file("hooks.json"), _table(own, "hooks", "state")
    present = hook_table.handlers(hook_table.parse_if_sound(real_text(path)) or {}, "PreToolUse")
    wanted = {
        f"{path}:pre_tool_use:{g}:{n}": trust_hash(each) for (g, n), _, each in present if hook_table.is_fence(each)
    }
    # A plugin's hash has a form that cannot be worked out here.
    keys = wanted or [key for key in states if key.startswith("fence@") and ":pre_tool_use:" in key]
    trusted = [
        key for key in keys if key in states and wanted.get(key) in (None, _table(states, key).get("trusted_hash"))
    ]
    steps = []
    if not any(_table(states, key).get("enabled", True) for key in trusted):
        project = "trust this project, then " if site.project else ""
        steps.append(
            f"Codex is {wiring.NOT_TRUSTED}. It silently skips a hook until you trust it: start `codex`, {project}"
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
    old, new = hook_table.parse_if_sound(before) or {}, hook_table.parse_if_sound(after) or {}
    own = [entry for entry in hook_table.handlers(old, "PreToolUse") if hook_table.is_fence(entry[2])]
    # A hook that moves loses its trust, and one handler of an unknown type drops the whole file.
    is_moved = any(entry not in list(hook_table.handlers(new, "PreToolUse")) for entry in own)
    types = (each.get("type") if isinstance(each, dict) else None for *_, each in hook_table.handlers(new))
    return is_moved or (bool(own) and any(kind not in ("command", "mcp_tool", "prompt", "agent") for kind in types))
