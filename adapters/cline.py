"""Cline's command line. A plugin relays each call, since a refusal by a hook script would end the whole run."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fence.action import Action, Edit, Kind
from fence.agents import Masking, Progress
from fence.stakes.disk import real_text
from fence.system.portable import open, os

from . import tool_table, transcript
from .plugin_file import PluginFile, WithPlugin
from .standard import setting

_PATHS = ("files", "file_paths", "paths", "path", "file_path", "filePath")


def _items(value: object, names: tuple[str, ...]) -> Iterator[str]:
    """Cline takes a text, a list or an object almost wherever its schema asks for one of them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _items(item, names)
    elif isinstance(value, dict) and "command" in value and isinstance(value.get("args"), list):
        yield shlex.join(map(str, [value["command"], *value["args"]]))
        yield from _items(value.get("commands"), names)
    elif isinstance(value, dict):
        for name in (*names, "input"):
            yield from _items(value.get(name), names)


def _each(kind: Kind, *names: str) -> tool_table.Tool:
    def describe(call: Action) -> list[Action]:
        return [replace(call, kind=kind, subject=item) for item in _items(call.arguments, names)]

    return tool_table.Tool(describe, names)


def _search(call: Action) -> list[Action]:
    queries = _items(call.arguments, ("queries",))
    return [replace(call, kind=Kind.FILE_READ, subject=call.cwd, pattern=query) for query in queries]


def _edit(call: Action) -> list[Action]:
    """With neither a line nor an old text it makes a new file, and leaves one that exists alone."""
    write = replace(call, kind=Kind.FILE_WRITE, subject=tool_table.text(call, "path"))
    new_text = tool_table.text(call, "new_text")
    if call.arguments.get("insert_line") is not None:
        return [replace(write, edits=(Edit("", new_text),))]
    return [replace(write, edits=(Edit(str(call.arguments.get("old_text") or ""), new_text),))]


_HARMLESS = (
    "ask_question", "spawn_agent", "team_attach_outcome_fragment", "team_await_runs",
    "team_broadcast", "team_cancel_run", "team_cleanup", "team_create_outcome", "team_finalize_outcome",
    "team_list_outcomes", "team_list_runs", "team_mission_log", "team_read_mailbox", "team_review_outcome_fragment",
    "team_run_task", "team_send_message", "team_shutdown_teammate", "team_spawn_teammate", "team_status", "team_task",
    "ux_verifier",
)  # fmt: skip
_TOOLS = {
    "run_commands": _each(Kind.SHELL, "commands", "command", "cmd"),
    "editor": tool_table.Tool(_edit, ("path", "old_text", "new_text")),
    "apply_patch": tool_table.patch("input"),
    "read_files": _each(Kind.FILE_READ, *_PATHS),
    "search_codebase": tool_table.Tool(_search, ("queries",), is_inert=True),
    "fetch_web_content": _each(Kind.NET_FETCH, "requests", "url"),
    "submit_and_exit": tool_table.HARMLESS.ignoring("summary"),
    "skills": tool_table.HARMLESS.ignoring("skill", "args"),
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}


class Cline(WithPlugin):
    NAME = "cline"
    TOOLS = _TOOLS
    SHELL = "run_commands"
    PLUGIN = PluginFile(NAME, "plugins/fence.js", "cline_plugin.js", ("`fence init cline`",), "beforeTool(", False)
    TRANSCRIPTS = ("data/sessions/*/*.messages.json",)

    def actions_of(
        self, tool: object, arguments: object, folder: str, session: object = None, root: str = ""
    ) -> list[Action]:
        if isinstance(arguments, list):
            arguments = {"input": arguments}
        return super().actions_of(tool, arguments, folder, session, root)

    def masking(self, given: dict[str, Any]) -> Masking:
        """Results are masked, but not for certain: Cline does not wait for an answer that is late."""
        return Masking.NEVER

    def past_calls(self, path: str, progress: Progress) -> transcript.Calls:
        session_folder = os.path.dirname(path)
        manifest = os.path.join(session_folder, f"{os.path.basename(session_folder)}.json")
        folder = str(setting(real_text(manifest), "cwd") or "/")
        progress(os.path.getsize(path))
        try:
            for part in _parts_of(path, "tool_use"):
                yield self.actions_of(part["name"], part["input"], folder)
        except transcript.UNREADABLE:
            yield None

    def past_results(self, path: str) -> Iterator[Any]:
        with suppress(*transcript.UNREADABLE):
            yield from (part.get("content") for part in _parts_of(path, "tool_result"))

    def obstacle(self, path: str, text: str) -> str | None:
        disabled = setting(text, "disabledPlugins") if path.endswith(".json") else None
        for plugin in disabled if isinstance(disabled, list) else ():
            if str(plugin).strip().endswith(f"/{self.PLUGIN.name}"):
                return f'Remove {plugin} from "disabledPlugins" in {path}. Until then Cline does not load it.'
        return None


def _parts_of(path: str, kind: str) -> Iterator[dict[str, Any]]:
    """A conversation is one JSON document."""
    with open(path, "rb") as file:
        messages = json.load(file)["messages"]
    for message in messages:
        if isinstance(message["content"], list):
            yield from (part for part in message["content"] if part["type"] == kind)


ADAPTER = Cline()
