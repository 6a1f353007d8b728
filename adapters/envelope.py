"""Reading a tool's arguments, and the reply that Claude Code and Codex share."""

import os
from dataclasses import replace
from typing import Any

from fence.action import Action, Kind
from fence.errors import FenceError
from fence.verdict import Decision


def text(call: Action, name: str) -> str:
    value = call.arguments.get(name)
    if not isinstance(value, str):
        raise FenceError(f"the {call.tool} call has no {name!r} as text")
    return value


def tool_call(agent: str, tool: object, arguments: object, cwd: str, started_in: str, session: object) -> Action:
    if not isinstance(tool, str):
        raise FenceError("the hook's input names no tool")
    given = arguments if isinstance(arguments, dict) else {}
    return Action(
        Kind.TOOL_CALL,
        tool,
        os.path.join(started_in, cwd),
        started_in,
        agent,
        session if isinstance(session, str) else None,
        tool,
        given,
    )


def search(call: Action, glob: object) -> list[Action]:
    """A search shows the matching lines of its path, and of the files that it singles out there."""
    path = str(call.arguments.get("path") or call.cwd)
    paths = [path, os.path.join(path, glob.rpartition("/")[2])] if isinstance(glob, str) and glob else [path]
    return [replace(call, kind=Kind.FILE_READ, subject=each, pattern=text(call, "pattern")) for each in paths]


def event(envelope: dict[str, Any]) -> str:
    name = envelope.get("hook_event_name", "PreToolUse")
    return {"PreToolUse": "tool", "SessionStart": "start"}.get(name, name)


def reply(decision: Decision, reason: str, notice: str) -> dict[str, Any]:
    """Never `allow`, which would skip the agent's own prompt."""
    answer: dict[str, Any] = {"systemMessage": notice} if notice else {}
    if decision.stops:
        output = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
        answer["hookSpecificOutput"] = output
    return answer
