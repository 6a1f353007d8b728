"""OpenCode. It has no command hooks, so a small plugin relays each call."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote

from fence.action import Action, Kind
from fence.agents import (
    LATER_EVENTS,
    TIMEOUT_SECONDS,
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
from fence.system.folders import home_of
from fence.verdict import Decision

from . import envelope, transcript

NAME = "opencode"
HONOURS_ASK = False
TOOLS = {
    "bash": envelope.shell("workdir"),
    "write": envelope.write(["filePath"], ["content"]),
    "edit": envelope.edit("filePath", "oldString", "newString", "replaceAll"),
    "apply_patch": envelope.patch("patchText"),
    "patch": envelope.patch("patchText"),
    "read": envelope.plain(Kind.FILE_READ, "filePath"),
    "grep": envelope.search("path", "include"),
    "webfetch": envelope.plain(Kind.NET_FETCH, "url"),
}
INERT_TOOLS = ("glob", "question", "skill", "task", "todowrite", "websearch")
_EVENTS = {
    "session.created": Event.START,
    "chat.message": Event.PROMPT,
    "tool.execute.before": Event.TOOL,
    "tool.execute.after": Event.RESULT,
    "session.idle": Event.STOP,
}
_PLUGIN = "plugins/fence.js"
_PARTS = "SELECT part.data, session.directory FROM part JOIN session ON session.id = part.session_id"


def event(given: dict[str, Any]) -> Event:
    name = given.get("event", "tool.execute.before")
    if name == "event":
        name = given.get("input", {}).get("type")
    return _EVENTS.get(str(name), Event.OTHER)


def labels(given: dict[str, Any]) -> Labels:
    """The plugin adds `session`, which for a subagent is that of the agent that started it."""
    about = given.get("input", {})
    session = given.get("session") or about.get("sessionID") or about.get("properties", {}).get("sessionID")
    key = envelope.call_key(about.get("callID"), about.get("tool"), None)
    return Labels(envelope.text_or_none(session), key, is_inert=about.get("tool") in INERT_TOOLS)


def started_in(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
    return given.get("directory") or cwd


def reply(decision: Decision, reason: str, notice: str, context: str = "") -> str:
    answer = "deny" if decision.stops else None
    # The screen shows a refused call without the reason.
    if decision.stops and reason != notice:
        notice = f"{reason}\n{notice}".strip()
    return envelope.line({"decision": answer, "reason": reason, "systemMessage": notice, "context": context})


def tell(given: dict[str, Any], notice: str, context: str) -> str:
    return envelope.line({"systemMessage": notice, "context": context})


def masking(given: dict[str, Any]) -> Masking:
    """The plugin that an earlier release wrote relays no results."""
    return Masking.ALWAYS if given.get("masks") else Masking.NEVER


def result(given: dict[str, Any]) -> ToolResult | None:
    output = given.get("output", {})
    if "error" in output:
        return ToolResult(output["error"], can_be_replaced=False)
    return ToolResult({name: output[name] for name in ("output", "content", "structuredContent") if name in output})


def replace_result(given: dict[str, Any], value: Any, notice: str, context: str) -> str:
    return envelope.line({"output": value, "systemMessage": notice, "context": context})


def later_events(site: Site) -> set[Event]:
    plugin = real_text(site.file(_PLUGIN)) or ""
    events = {event for name, event in _EVENTS.items() if event in LATER_EVENTS and f'"{name}"' in plugin}
    if "masks: true" not in plugin:
        events.discard(Event.RESULT)
    return events


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    folder = started_in(given, env, cwd)
    about = given.get("input", {})
    arguments = given.get("output", {}).get("args") or about.get("args")
    return envelope.actions(
        NAME, TOOLS, about.get("tool"), arguments, cwd=folder, started_in=folder, session=about.get("sessionID")
    )


def probe(command: str, cwd: str, session: str) -> dict[str, Any]:
    return {"directory": cwd, "input": {"tool": "bash", "sessionID": session}, "output": {"args": {"command": command}}}


def transcripts(env: Mapping[str, str]) -> list[str]:
    data_folder = env.get("XDG_DATA_HOME") or os.path.join(home_of(env), ".local/share")
    return transcript.files(data_folder, "opencode/opencode.db")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    for data, folder in _parts(path):
        progress(len(data))
        yield from _calls_in(data, folder)


def past_results(path: str) -> Iterator[Any]:
    for data, _ in _parts(path):
        with suppress(*transcript.UNREADABLE):
            state = json.loads(data)["state"]
            yield [state.get("output"), state.get("error")]


def _parts(path: str) -> Iterator[tuple[str, str]]:
    """Each part of a message as JSON, with its session's folder."""
    import sqlite3

    # Even a reader makes files beside a database that is not in use, unless it is called immutable.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"file:{quote(path)}?{mode}", uri=True)) as database:
            yield from database.execute(_PARTS)
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from error


def _calls_in(data: str, folder: str) -> transcript.Calls:
    try:
        part = json.loads(data)
        if part["type"] == "tool":
            yield envelope.actions(NAME, TOOLS, part["tool"], part["state"]["input"], cwd=folder, started_in=folder)
    except transcript.UNREADABLE:
        yield None


def registered(site: Site) -> list[Registration]:
    path = site.file(_PLUGIN)
    plugin = real_text(path) or ""
    if not _is_fence(plugin):
        return []
    covers_every_tool = '"tool.execute.before"' in plugin
    return [Registration(path, _command_of(plugin), covers_every_tool, starts_no_process='"node:net"' in plugin)]


def _command_of(plugin: str) -> str:
    """A command line that does what the plugin does."""
    if found := re.search(r"(?m)^const settings = (.*)$", plugin):
        with suppress(IndexError, KeyError, TypeError, ValueError):
            return wiring.hook_line(NAME, "{}", client=json.loads(found[1])["command"])
    return f"fence hook {NAME}"


def _is_fence(plugin: str | None) -> bool:
    """Ours, or the one that hoophq/fence leaves."""
    return plugin is not None and all(word in plugin for word in ("fence", "hook", "opencode"))


def install(site: Site) -> list[FileChange]:
    settings = {"command": wiring.client_command(), "seconds": TIMEOUT_SECONDS, "missing": wiring.NOT_INSTALLED}
    with open(os.path.join(os.path.dirname(__file__), "opencode_plugin.js")) as template:
        plugin = template.read().replace("__SETTINGS__", json.dumps(settings))
    return wiring.write_own_file(site.file(_PLUGIN), plugin, _is_fence)


def uninstall(site: Site) -> list[FileChange]:
    return wiring.remove_own_file(site.file(_PLUGIN), _is_fence)


def steps_left(site: Site) -> list[str]:
    return []


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    return _is_fence(before) and after != before
