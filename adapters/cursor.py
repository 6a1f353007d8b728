"""Cursor, when it runs the hook in Claude Code's settings. Written from its documentation, and untested."""

from collections.abc import Mapping
from typing import Any

from fence.action import Action, Kind
from fence.agents import Event, Labels
from fence.verdict import Decision

from . import envelope, tool_table

HONOURS_ASK = False
TOOLS = {
    "Shell": tool_table.shell("working_directory"),
    "Write": tool_table.write(["file_path", "path"], ["content", "contents"]),
    "Delete": tool_table.plain(Kind.FILE_WRITE, "file_path", "path", removes=True),
    "Read": tool_table.plain(Kind.FILE_READ, "file_path", "path"),
    "Grep": tool_table.search("path", "glob"),
}


def event(given: dict[str, Any]) -> Event:
    if str(given.get("hook_event_name")).lower() == "pretooluse":
        return Event.TOOL
    return Event.OTHER


def labels(given: dict[str, Any]) -> Labels:
    return Labels(turn=envelope.text_or_none(given.get("generation_id")), is_inert=given.get("tool_name") == "Task")


def started_in(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
    roots: list[str] = given.get("workspace_roots") or [cwd]
    return roots[0]


def tell(given: dict[str, Any], notice: str, context: str) -> str:
    """Fence has no opinion on any of its later events."""
    return ""


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    root = started_in(given, env, cwd)
    return tool_table.actions(
        "cursor",
        TOOLS,
        given.get("tool_name"),
        given.get("tool_input"),
        cwd=given.get("cwd") or root,
        started_in=root,
        session=given.get("conversation_id"),
    )


def reply(decision: Decision, reason: str, notice: str, context: str = "") -> str:
    if not decision.stops:
        return ""
    output = envelope.hook_output(decision, reason)
    return envelope.line(
        {"permission": "deny", "user_message": reason, "agent_message": reason, "hookSpecificOutput": output}
    )
