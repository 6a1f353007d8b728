"""OpenCode. It has no command hooks, so a small plugin relays each call."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote

from fence.action import Action, Kind
from fence.agents import LATER_EVENTS, Event, Labels, Masking, Progress, Site, ToolResult
from fence.system.folders import home_of
from fence.system.portable import native, os
from fence.verdict import Decision

from . import envelope, tool_table, transcript
from .plugin_file import PluginFile

NAME = "opencode"
HONOURS_ASK = False
TOOLS = {
    "bash": tool_table.shell("workdir"),
    "write": tool_table.write(["filePath"], ["content"]),
    "edit": tool_table.edit("filePath", "oldString", "newString", "replaceAll"),
    **dict.fromkeys(("apply_patch", "patch"), tool_table.patch("patchText")),
    "read": tool_table.plain(Kind.FILE_READ, "filePath"),
    "grep": tool_table.search("path", "include"),
    "webfetch": tool_table.plain(Kind.NET_FETCH, "url"),
    "websearch": tool_table.SENDS,
    "glob": tool_table.HARMLESS.ignoring("path", "pattern"),
    "lsp": tool_table.HARMLESS.ignoring("filePath"),
    # `command` names the slash command that started the task.
    "task": tool_table.HARMLESS.ignoring("command"),
    **dict.fromkeys(("plan_exit", "question", "skill", "todowrite"), tool_table.HARMLESS),
}
INERT_TOOLS = tool_table.inert(TOOLS)
_EVENTS = {
    "session.created": Event.START,
    "chat.message": Event.PROMPT,
    "tool.execute.before": Event.TOOL,
    "tool.execute.after": Event.RESULT,
    "session.idle": Event.STOP,
}
# The plugin that hoophq/fence leaves has these words too.
PLUGIN = PluginFile(
    NAME, "plugins/fence.js", "opencode_plugin.js", ("fence", "hook", "opencode"), '"tool.execute.before"'
)
install = PLUGIN.install
uninstall = PLUGIN.uninstall
registered = PLUGIN.registered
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
    plugin = PLUGIN.text(site)
    events = {event for name, event in _EVENTS.items() if event in LATER_EVENTS and f'"{name}"' in plugin}
    if "masks: true" not in plugin:
        events.discard(Event.RESULT)
    return events


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    folder = started_in(given, env, cwd)
    about = given.get("input", {})
    arguments = given.get("output", {}).get("args") or about.get("args")
    return tool_table.actions(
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
        with closing(sqlite3.connect(f"file:{quote(native(path))}?{mode}", uri=True)) as database:
            yield from database.execute(_PARTS)
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from error


def _calls_in(data: str, folder: str) -> transcript.Calls:
    try:
        part = json.loads(data)
        if part["type"] == "tool":
            yield tool_table.actions(NAME, TOOLS, part["tool"], part["state"]["input"], cwd=folder, started_in=folder)
    except transcript.UNREADABLE:
        yield None


def steps_left(site: Site) -> list[str]:
    return []


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    return PLUGIN.is_changed(before, after)
