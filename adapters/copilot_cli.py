"""GitHub Copilot CLI, in its own dialect and in the one that it speaks to Claude Code's hooks."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

from fence.action import Action, Kind
from fence.agents import (
    AGENTS,
    MARKER,
    TIMEOUT_SECONDS,
    Dialect,
    Event,
    FileChange,
    Labels,
    Masking,
    Progress,
    Registration,
    Site,
    ToolResult,
)
from fence.hook import wiring
from fence.stakes.disk import real_text
from fence.stakes.paths import within
from fence.system import commands
from fence.system.portable import os
from fence.text import jsonc
from fence.verdict import Decision

from . import envelope, guests, tool_table, transcript

NAME = "copilot-cli"
HONOURS_ASK = True
_SHELL = "bash" if commands.HAS_SH else "powershell"
"""The key of a hook's command."""
_HOOKS = "hooks/fence.json"
_DEFAULT_TIMEOUT_SECONDS = 30
_STILL_RUNNING = re.compile(r"<command with shellId: \S+ is still running")
_EDIT = tool_table.either(tool_table.patch("input"), tool_table.edit("path", "old_str", "new_str"))
_SEARCH = tool_table.search("paths", "glob", output_mode="files_with_matches")


def _search(call: Action) -> list[Action]:
    """Copilot also takes `path`, and parts one text at its spaces if no file has that name."""
    paths = call.arguments.get("paths") or call.arguments.get("path")
    if isinstance(paths, str) and not os.path.exists(os.path.join(call.cwd, paths)):
        paths = paths.split()
    return _SEARCH.describe(replace(call, arguments={**call.arguments, "paths": paths}))


_HARMLESS = (
    "Agent", "AskUserQuestion", "ask_user", "fetch_copilot_cli_documentation", "list_agents", "list_bash", "read_agent",
    "read_bash", "stop_bash", "task", "task_complete", "write_agent",
)  # fmt: skip
TOOLS = {
    **dict.fromkeys(("bash", "Bash"), tool_table.shell()),
    "powershell": tool_table.powershell,
    **dict.fromkeys(("create", "Write"), tool_table.write(["path"], ["file_text"])),
    **dict.fromkeys(("edit", "Edit", "apply_patch"), _EDIT),
    **dict.fromkeys(("view", "Read"), tool_table.plain(Kind.FILE_READ, "path")),
    **dict.fromkeys(("grep", "rg", "Grep"), _SEARCH._replace(describe=_search).ignoring("type")),
    **dict.fromkeys(("web_fetch", "WebFetch"), tool_table.plain(Kind.NET_FETCH, "url")),
    "semantic_code_search": tool_table.guessed(),
    **dict.fromkeys(("glob", "Glob"), tool_table.HARMLESS.ignoring("paths", "pattern")),
    # These query its own to-do list and history. It refuses ATTACH and VACUUM INTO, which could reach other files.
    **dict.fromkeys(("sql", "session_store_sql"), tool_table.HARMLESS.ignoring("query")),
    "skill": tool_table.HARMLESS.ignoring("skill"),
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}
INERT_TOOLS = tool_table.inert(TOOLS)
_LATER_HOOKS = {
    "postToolUse": Event.RESULT,
    "postToolUseFailure": Event.RESULT,
    "userPromptSubmitted": Event.PROMPT,
    "agentStop": Event.STOP,
}
# Its own dialect does not name the event, so each is known by a key. The first that is there decides.
_TELLING_KEYS = {
    "hookName": Event.OTHER,
    "source": Event.START,
    "toolResult": Event.RESULT,
    "error": Event.RESULT,
    "toolName": Event.TOOL,
    "agentId": Event.OTHER,
    "prompt": Event.PROMPT,
    "stopReason": Event.STOP,
    "reason": Event.OTHER,
}
started_in = envelope.started_in


def guest(given: dict[str, Any], env: Mapping[str, str]) -> Dialect:
    """VS Code also runs the hooks in Copilot CLI's folders."""
    if guests.module_of(given, env) == "vscode":
        return guests.dialect("vscode")
    return cast(Dialect, sys.modules[__name__])


def event(given: dict[str, Any]) -> Event:
    if "hook_event_name" in given:
        return envelope.event(given)
    if envelope.is_a_notification(given):
        return Event.OTHER
    return next((event for key, event in _TELLING_KEYS.items() if key in given), Event.TOOL)


def _tool_and_arguments(given: dict[str, Any]) -> tuple[object, object]:
    arguments = given.get("toolArgs", given.get("tool_input"))
    if isinstance(arguments, str) and arguments.startswith("{"):
        arguments = json.loads(arguments)
    return given.get("toolName", given.get("tool_name")), arguments


def labels(given: dict[str, Any]) -> Labels:
    tool, arguments = _tool_and_arguments(given)
    parent = given.get("parentAgentId", given.get("parent_agent_id"))
    session = parent or given.get("sessionId", given.get("session_id"))
    goes_on = _asks_for_the_background(arguments) or _is_still_running(given)
    key = envelope.call_key(None, tool, arguments)
    return Labels(
        envelope.text_or_none(session),
        key,
        is_inert=str(tool) in INERT_TOOLS,
        goes_on=goes_on,
        is_unseen=envelope.is_a_subagents(given),
    )


def _asks_for_the_background(arguments: object) -> bool:
    return isinstance(arguments, dict) and (arguments.get("mode") == "async" or bool(arguments.get("detach")))


def _is_still_running(given: dict[str, Any]) -> bool:
    """Copilot stops waiting for a slow command, and says so only in the text for the model."""
    return _STILL_RUNNING.search(_text_of_the_result(given)) is not None


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    tool, arguments = _tool_and_arguments(given)
    folder = started_in(given, env, cwd)
    session = given.get("sessionId", given.get("session_id"))
    return tool_table.actions(NAME, TOOLS, tool, arguments, cwd=folder, started_in=folder, session=session)


def _progress(notice: str) -> str:
    if not notice:
        return ""
    return envelope.line({"type": "progress", "message": notice})


def reply(decision: Decision, reason: str, notice: str, context: str = "") -> str:
    """Everything is given twice, once for each dialect."""
    output = {**envelope.hook_output(decision, reason), **envelope.context_output("PreToolUse", context)}
    answer = {**envelope.permission(decision, reason), "additionalContext": context, "hookSpecificOutput": output}
    return _progress(notice) + envelope.line(answer)


def tell(given: dict[str, Any], notice: str, context: str) -> str:
    output = envelope.context_output(given["hook_event_name"], context) if "hook_event_name" in given else {}
    return _progress(notice) + envelope.line({"additionalContext": context, "hookSpecificOutput": output})


def probe(command: str, cwd: str, session: str) -> dict[str, Any]:
    return {"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}


def masking(given: dict[str, Any]) -> Masking:
    return Masking.ALWAYS


def _result_in(given: dict[str, Any]) -> dict[str, Any]:
    return given.get("toolResult") or given.get("tool_result") or {}


def result(given: dict[str, Any]) -> ToolResult | None:
    if "error" in given:
        return ToolResult(given["error"], can_be_replaced=False)
    return ToolResult(_text_of_the_result(given))


def _text_of_the_result(given: dict[str, Any]) -> str:
    return _result_in(given).get("textResultForLlm") or _result_in(given).get("text_result_for_llm") or ""


def replace_result(given: dict[str, Any], value: Any, notice: str, context: str) -> str:
    modified = {"resultType": "success", "textResultForLlm": value}
    return _progress(notice) + envelope.line({"modifiedResult": modified, "additionalContext": context})


def past_results(path: str) -> Iterator[Any]:
    def results_in(record: dict[str, Any]) -> list[Any]:
        data = record["data"]
        return [data.get("error"), (data.get("result") or {}).get("content")]

    return transcript.results(path, b'"tool.execution_complete"', results_in)


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "session-state/*/events.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    cwd = "/"

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        nonlocal cwd
        data = record["data"]
        if record["type"] == "session.start":
            cwd = data["context"]["cwd"]
        elif record["type"] == "tool.execution_start":
            yield tool_table.actions(NAME, TOOLS, data["toolName"], data["arguments"], cwd=cwd, started_in=cwd)

    return transcript.read_lines(path, (b'"session.start"', b'"tool.execution_start"'), calls_in, progress)


def _is_fence(content: str | None) -> bool:
    return MARKER in (content or "")


def install(site: Site) -> list[FileChange]:
    if_missing = _progress(wiring.NOT_INSTALLED) + json.dumps({"additionalContext": wiring.NOT_INSTALLED})
    handler = {"type": "command", _SHELL: wiring.hook_line(NAME, if_missing), "timeoutSec": TIMEOUT_SECONDS}
    # No matcher: here "*" matches nothing.
    hooks = {"preToolUse": [handler], "sessionStart": [handler]}
    hooks.update((name, [{**handler, _SHELL: wiring.hook_line(NAME, "{}")}]) for name in _LATER_HOOKS)
    content = json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
    return wiring.write_own_file(site.file(_HOOKS), content, _is_fence)


def uninstall(site: Site) -> list[FileChange]:
    return wiring.remove_own_file(site.file(_HOOKS), _is_fence)


def _settings(content: str | None) -> dict[str, Any]:
    try:
        settings = json.loads(jsonc.without_comments(content or "{}"))
    except ValueError:
        return {}
    return settings if isinstance(settings, dict) else {}


def _list_in(table: object, key: str) -> list[Any]:
    """Empty if the settings have anything else there."""
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, list) else []


def registered(site: Site) -> list[Registration]:
    path = site.file(_HOOKS)
    registrations = []
    for handler in _list_in(_settings(real_text(path)).get("hooks"), "preToolUse"):
        if isinstance(handler, dict) and _is_fence(handler.get(_SHELL)):
            covers_every_tool = handler.get("matcher", ".*") == ".*"
            seconds = handler.get("timeoutSec", _DEFAULT_TIMEOUT_SECONDS)
            registrations.append(Registration(path, handler[_SHELL], covers_every_tool, seconds))
    return registrations


def later_events(site: Site) -> set[Event]:
    hooks = _settings(real_text(site.file(_HOOKS))).get("hooks")
    missing = {event for name, event in _LATER_HOOKS.items() if not _is_fence(str(_list_in(hooks, name)))}
    return set(_LATER_HOOKS.values()) - missing


def steps_left(site: Site) -> list[str]:
    files = _settings_by_path(site) | _settings_by_path(site.user_site)
    steps = []
    for path, settings in files.items():
        if settings.get("disableAllHooks"):
            steps.append(f'Remove "disableAllHooks" from {path}. Until then no hook runs.')
    if site.project and not any(_trusts(settings, site.project) for settings in files.values()):
        steps.append(
            f"Copilot CLI is {wiring.NOT_TRUSTED}. It skips a project's hooks until you trust the folder in it."
        )
    return steps


def _settings_by_path(site: Site) -> dict[str, dict[str, Any]]:
    paths = [site.file(name) for name in AGENTS[NAME].settings]
    return {path: _settings(real_text(path)) for path in paths}


def _trusts(settings: dict[str, Any], project: str) -> bool:
    return any(within(project, os.path.realpath(str(folder))) for folder in _list_in(settings, "trustedFolders"))


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    if path.endswith(_HOOKS):
        return _is_fence(before) and after != before
    old = _settings(before)
    new = _settings(after)
    still_trusted = _list_in(new, "trustedFolders")
    if any(folder not in still_trusted for folder in _list_in(old, "trustedFolders")):
        return True
    return bool(new.get("disableAllHooks")) and not old.get("disableAllHooks")
