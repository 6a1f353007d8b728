"""Codex. It runs the command after an `ask` or one unknown key, so replies stay minimal."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from fence.action import Action, Kind
from fence.agents import AGENTS, Event, FileChange, Labels, Masking, Progress, Registration, Site, ToolResult
from fence.calls import arguments
from fence.hook import wiring
from fence.stakes.disk import real_text
from fence.system.portable import native

from . import envelope, hook_table, tool_table, transcript

NAME = "codex"
HONOURS_ASK = False


def _attachments(call: Action) -> list[Action]:
    """A subagent's task can have pictures and skills with it, which Codex reads from these paths."""
    paths = arguments.texts(call.arguments.get("items"), ["path"])
    reads = [replace(call, kind=Kind.FILE_READ, subject=path) for path in paths]
    return reads or tool_table.HARMLESS.describe(call)


# `shell` only chooses among the shells that Codex knows.
_SHELL = tool_table.shell("workdir", ["command", "cmd"]).ignoring("prefix_rule", "shell")
_TASK = tool_table.Tool(_attachments, ("path",), ("audio_url", "image_url"), is_inert=True)
_HARMLESS = tool_table.HARMLESS
_BY_NAMESPACE = {
    "": dict.fromkeys(("list_agent_models", "request_user_input_async", "tool_search", "update_plan"), _HARMLESS),
    "clock": dict.fromkeys(("curr_time", "sleep"), _HARMLESS),
    "collaboration": {
        **dict.fromkeys(("followup_task", "interrupt_agent", "send_message", "wait_agent"), _HARMLESS),
        "list_agents": _HARMLESS.ignoring("path_prefix"),
        "spawn_agent": _TASK,
    },
    "goals": dict.fromkeys(("create_goal", "get_goal", "update_goal"), _HARMLESS),
    "message_user": {"request_user_input": _HARMLESS},
    "multi_agent_v1": {
        **dict.fromkeys(("close_agent", "resume_agent", "wait_agent"), _HARMLESS),
        **dict.fromkeys(("send_input", "spawn_agent"), _TASK),
    },
}
TOOLS = {
    # A hook sees `Bash`; a transcript has the model's own names.
    **dict.fromkeys(("Bash", "exec_command", "shell", "shell_command"), _SHELL),
    "apply_patch": tool_table.patch("command", "input"),
    "view_image": tool_table.plain(Kind.FILE_READ, "path"),
    **dict.fromkeys(("list_mcp_resources", "list_mcp_resource_templates"), tool_table.guessed()),
    "read_mcp_resource": tool_table.guessed("uri"),
    # These never reach the hook. `exec` and `wait` run JavaScript, whose own calls do.
    **dict.fromkeys(("exec", "wait", "web_search"), tool_table.guessed()),
    "write_stdin": tool_table.guessed().ignoring("chars"),
    # A hook gets some names bare, and others after their namespace with nothing between.
    **{name: tool for tools in _BY_NAMESPACE.values() for name, tool in tools.items()},
    **{namespace + name: tool for namespace, tools in _BY_NAMESPACE.items() for name, tool in tools.items()},
}
INERT_TOOLS = tool_table.inert(TOOLS)
# Each with its name in Codex's record of what is trusted.
EVENTS = {
    "PreToolUse": "pre_tool_use",
    "PostToolUse": "post_tool_use",
    "UserPromptSubmit": "user_prompt_submit",
    "Stop": "stop",
}
TRUST_NAMES = {**EVENTS, "SessionStart": "session_start"}
event = envelope.event
reply = envelope.reply
tell = envelope.tell
probe = envelope.shell_probe

_SECONDS_BEFORE_EARLY_OUTPUT = 10
"""Unless the model has chosen another wait, which a hook is not told."""
_HANDLER_TYPES = ("command", "mcp_tool", "prompt", "agent")


def labels(given: dict[str, Any]) -> Labels:
    found = envelope.labels(given, INERT_TOOLS)
    # A patch in a shell command starts as two calls, and only the inner one is said to end.
    shell_call = envelope.text_or_none(given.get("parent_tool_use_id"))
    if shell_call and given.get("tool_name") == "apply_patch":
        return found._replace(call=shell_call)
    return found


def started_in(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
    """The envelope has the folder of the one call."""
    return cwd


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    return tool_table.actions(
        NAME,
        TOOLS,
        given.get("tool_name"),
        given.get("tool_input"),
        cwd=given.get("cwd") or cwd,
        started_in=cwd,
        session=given.get("session_id"),
    )


def masking(given: dict[str, Any]) -> Masking:
    return Masking.ALWAYS


def result(given: dict[str, Any]) -> ToolResult | None:
    streams_after = _SECONDS_BEFORE_EARLY_OUTPUT if given.get("tool_name") == "Bash" else None
    return ToolResult(given.get("tool_response"), streams_after=streams_after)


def replace_result(given: dict[str, Any], value: Any, notice: str, context: str) -> str:
    answer = {"decision": "block", "reason": envelope.as_text(value), "systemMessage": notice}
    return envelope.line({**answer, "hookSpecificOutput": envelope.context_output("PostToolUse", context)})


def past_results(path: str) -> Iterator[Any]:
    def results_in(record: dict[str, Any]) -> list[Any]:
        return [record["payload"]["output"]] if record["type"] == "response_item" else []

    return transcript.results(path, b'_call_output"', results_in)


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "*sessions/**/*.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    cwd = "/"

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        nonlocal cwd
        payload = record.get("payload", {})
        item = payload.get("item", {})
        if record["type"] in ("session_meta", "turn_context"):
            cwd = payload.get("cwd") or cwd
        elif payload.get("type") in ("function_call", "custom_tool_call") and payload["name"] != "exec":
            yield tool_table.actions(NAME, TOOLS, payload["name"], _arguments_in(payload), cwd=cwd, started_in=cwd)
        # A command that the JavaScript tool `exec` ran appears only as this event.
        elif item.get("type") == "CommandExecution" and item["id"].startswith("exec-"):
            folder = unquote(item["cwd"].removeprefix("file://"))
            yield tool_table.actions(NAME, TOOLS, "Bash", {"command": item["command"][-1]}, cwd=folder, started_in=cwd)

    markers = (b'_call"', b'"session_meta"', b'"turn_context"', b'"CommandExecution"')
    return transcript.read_lines(path, markers, calls_in, progress)


def _arguments_in(payload: dict[str, Any]) -> object:
    if payload["type"] == "function_call":
        return json.loads(payload["arguments"])
    return payload["input"]


def install(site: Site) -> list[FileChange]:
    return hook_table.hook_everything(hook_table.SettingsFile(site.file("hooks.json")), NAME, list(EVENTS))


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(hook_table.SettingsFile(site.file("hooks.json")))


def registered(site: Site) -> list[Registration]:
    registrations = hook_table.registered(hook_table.SettingsFile(site.file("hooks.json")), "PreToolUse")
    if _has_our_plugin(_config_at(site)):
        command = f"PLUGIN_ROOT=. {hook_table.PLUGIN_COMMAND}"
        registrations.append(Registration(site.file("config.toml"), command, is_plugin=True))
    return registrations


def _has_our_plugin(config: dict[str, Any]) -> bool:
    plugins = _table(config, "plugins")
    return any(name.startswith("fence@") and _is_enabled(plugins, name) for name in plugins)


def _is_enabled(entries: dict[str, Any], key: str) -> bool:
    return bool(_table(entries, key).get("enabled", True))


def _config_at(site: Site) -> dict[str, Any]:
    return _config(real_text(site.file("config.toml")))


def _config(content: str | None) -> dict[str, Any]:
    """Empty if there is no file, or a broken one."""
    import tomllib

    try:
        return tomllib.loads(content or "")
    except tomllib.TOMLDecodeError:
        return {}


def _table(config: dict[str, Any], *keys: str) -> dict[str, Any]:
    """The table below these keys, or an empty one."""
    table = config
    for key in keys:
        inner = table.get(key)
        if not isinstance(inner, dict):
            return {}
        table = inner
    return table


def trust_hash(handler: dict[str, Any], event: str = "PreToolUse") -> str:
    """What Codex stores when the person trusts one of Fence's hooks."""
    import hashlib

    hook = {"event_name": TRUST_NAMES[event], "hooks": [{"async": False, **handler}]}
    if envelope.event_named(event) in (Event.TOOL, Event.RESULT):
        hook["matcher"] = "*"
    canonical = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def later_events(site: Site) -> set[Event]:
    states = _table(_config_at(site.user_site), "hooks", "state")
    hooked = [event for event in EVENTS if _hashes_of_our_hooks(site.file("hooks.json"), event)]
    return {envelope.event_named(event) for event in hooked if _is_trusted(site, states, event)} - {Event.TOOL}


def steps_left(site: Site) -> list[str]:
    user_config = _config_at(site.user_site)
    steps = []
    if not _is_trusted(site, _table(user_config, "hooks", "state")):
        first = "trust this project, then " if site.project else ""
        steps.append(
            f"Codex is {wiring.NOT_TRUSTED}. It silently skips a hook until you trust it: start `codex`, {first}"
            'choose "Trust all and continue" (or use /hooks).'
        )
    if _hooks_are_off(user_config) or _hooks_are_off(_config_at(site)):
        steps.append("Remove `hooks = false` from [features] in Codex's config.toml. Until then no hook runs.")
    return steps


def _is_trusted(site: Site, states: dict[str, Any], event: str = "PreToolUse") -> bool:
    """`states` is what Codex has stored about each hook that the person has trusted."""
    hashes = _hashes_of_our_hooks(site.file("hooks.json"), event)
    if hashes:
        trusted = [key for key in hashes if _table(states, key).get("trusted_hash") == hashes[key]]
    else:
        # A plugin's hash has a form that cannot be worked out here.
        trusted = [key for key in states if key.startswith("fence@") and f":{EVENTS[event]}:" in key]
    return any(_is_enabled(states, key) for key in trusted)


def _hashes_of_our_hooks(path: str, event: str) -> dict[str, str]:
    """By the keys under which Codex stores them."""
    settings = hook_table.parse_if_sound(real_text(path)) or {}
    return {
        f"{native(path)}:{EVENTS[event]}:{hook.group_index}:{hook.index_in_group}": trust_hash(hook.handler, event)
        for hook in hook_table.fence_hooks(settings, event)
    }


def _hooks_are_off(config: dict[str, Any]) -> bool:
    tables = [_table(config, "features")]
    for profile in _table(config, "profiles"):
        tables.append(_table(config, "profiles", profile, "features"))
    return any(features.get("hooks") is False or features.get("codex_hooks") is False for features in tables)


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    if path.endswith(".toml"):
        return _breaks_config(_config(before), _config(after))
    return _breaks_hooks(hook_table.parse_if_sound(before) or {}, hook_table.parse_if_sound(after) or {})


def _breaks_config(old: dict[str, Any], new: dict[str, Any]) -> bool:
    old_states = _table(old, "hooks", "state")
    new_states = _table(new, "hooks", "state")
    if any(new_states.get(key) != state for key, state in old_states.items()):
        return True
    loses_a_project = not _trusted_projects(old).issubset(_trusted_projects(new))
    if old_states and loses_a_project:
        return True
    return _hooks_are_off(new) and not _hooks_are_off(old)


def _trusted_projects(config: dict[str, Any]) -> set[str]:
    projects = _table(config, "projects")
    return {folder for folder in projects if _table(projects, folder).get("trust_level") == "trusted"}


def _breaks_hooks(old: hook_table.Settings, new: hook_table.Settings) -> bool:
    ours = [(event, hook) for event in EVENTS for hook in hook_table.fence_hooks(old, event)]
    if not ours:
        return False
    # A hook that changes or moves loses its trust.
    if any(hook not in hook_table.fence_hooks(new, event) for event, hook in ours):
        return True
    # One handler of an unknown type makes Codex drop the whole file.
    return not all(map(_has_a_known_type, hook_table.all_handlers(new)))


def _has_a_known_type(handler: object) -> bool:
    return isinstance(handler, dict) and handler.get("type") in _HANDLER_TYPES
