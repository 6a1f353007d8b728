"""From an agent's tool call to Actions, by a table of its tools; and the reply that several agents share."""

import json
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fence.action import Action, Edit, Kind
from fence.errors import FenceError
from fence.verdict import Decision

Tool = Callable[[Action], list[Action]]
"""Says what a call of one tool does. The functions below make one from the names of that tool's arguments."""


class MissingArgument(FenceError):
    pass


def text(call: Action, *names: str) -> str:
    """The first of these arguments that is given as text."""
    value = _optional_text(call, names)
    if value is None:
        raise MissingArgument(f"the {call.tool} call has no {names[0]!r} as text")
    return value


def _optional_text(call: Action, names: Sequence[str]) -> str | None:
    for name in names:
        value = call.arguments.get(name)
        if isinstance(value, str):
            return value
    return None


def actions(
    agent: str,
    tools: Mapping[str, Tool],
    tool: object,
    arguments: object,
    *,
    cwd: str,
    started_in: str,
    session: object = None,
) -> list[Action]:
    if not isinstance(tool, str):
        raise FenceError("the hook's input names no tool")
    call = Action(
        Kind.TOOL_CALL,
        tool,
        cwd=os.path.join(started_in, cwd),
        started_in=started_in,
        agent=agent,
        session_id=session if isinstance(session, str) else None,
        tool=tool,
        arguments=_by_name(arguments),
    )
    if tool not in tools:
        return [call]
    try:
        return tools[tool](call) or [call]
    except MissingArgument:
        # The agent rejects such a call itself. If it has renamed the argument, the usual names still count.
        return [call]


def _by_name(arguments: object) -> dict[str, Any]:
    if isinstance(arguments, dict):
        return arguments
    if isinstance(arguments, str):
        return {"input": arguments}
    return {}


def shell(folder: str | None = None, command: Sequence[str] = ("command",)) -> Tool:
    def describe(call: Action) -> list[Action]:
        given_folder = call.arguments.get(folder) if folder else None
        cwd = os.path.normpath(os.path.join(call.cwd, str(given_folder or ".")))
        return [replace(call, kind=Kind.SHELL, subject=_command_line(call, command), cwd=cwd)]

    return describe


def _command_line(call: Action, names: Sequence[str]) -> str:
    words = call.arguments.get("command")
    if isinstance(words, list):
        return shlex.join(map(str, words))
    return text(call, *names)


def powershell(call: Action) -> list[Action]:
    return [replace(call, kind=Kind.SHELL, subject=shlex.join(["pwsh", "-Command", text(call, "command")]))]


def write(path: Sequence[str], content: Sequence[str]) -> Tool:
    def describe(call: Action) -> list[Action]:
        return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, *path), content=_optional_text(call, content))]

    return describe


def edit(path: str, old: str = "", new: str = "", everywhere: str = "") -> Tool:
    def describe(call: Action) -> list[Action]:
        parts = call.arguments.get("edits")
        if not isinstance(parts, list):
            parts = [call.arguments]
        edits = []
        for part in parts:
            if old and isinstance(part, dict) and old in part:
                edits.append(Edit(str(part[old]), str(part.get(new, "")), bool(part.get(everywhere))))
        return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, path), edits=tuple(edits))]

    return describe


def plain(kind: Kind, *subject: str, removes: bool = False) -> Tool:
    """For a tool of which only the path or the URL matters."""

    def describe(call: Action) -> list[Action]:
        return [replace(call, kind=kind, subject=text(call, *subject), removes=removes)]

    return describe


def patch(*names: str) -> Tool:
    def describe(call: Action) -> list[Action]:
        from fence.calls.patch import split

        return split(text(call, *names), call)

    return describe


def search(folder: str, glob: str) -> Tool:
    """A search shows the matching lines of its path, and of the files that it singles out there."""

    def describe(call: Action) -> list[Action]:
        if call.arguments.get("output_mode", "content") != "content":
            return []
        searched = str(call.arguments.get(folder) or call.cwd)
        paths = [searched]
        if files := _optional_text(call, [glob]):
            paths.append(os.path.join(searched, os.path.basename(files)))
        pattern = text(call, "pattern")
        return [replace(call, kind=Kind.FILE_READ, subject=path, pattern=pattern) for path in paths]

    return describe


def event(envelope: dict[str, Any]) -> str:
    name = envelope.get("hook_event_name", "PreToolUse")
    if name in ("PreToolUse", "BeforeTool"):
        return "tool"
    if name == "SessionStart":
        return "start"
    return str(name)


def line(answer: dict[str, Any]) -> str:
    """The answer as a line of JSON, without its empty fields; nothing at all if none is left."""
    given = {key: value for key, value in answer.items() if value}
    if not given:
        return ""
    return json.dumps(given) + "\n"


def permission(decision: Decision, reason: str) -> dict[str, str]:
    """Never `allow`, which would skip the agent's own prompt."""
    if not decision.stops:
        return {}
    return {"permissionDecision": decision, "permissionDecisionReason": reason}


def hook_output(decision: Decision, reason: str) -> dict[str, str]:
    """The permission as it stands under `hookSpecificOutput`."""
    if not decision.stops:
        return {}
    return {"hookEventName": "PreToolUse", **permission(decision, reason)}


def reply(decision: Decision, reason: str, notice: str) -> str:
    return line({"systemMessage": notice, "hookSpecificOutput": hook_output(decision, reason)})


def refusal(decision: Decision, reason: str, notice: str) -> str:
    """For the agents that know no ask."""
    answer = "deny" if decision.stops else None
    return line({"decision": answer, "reason": reason, "systemMessage": notice})


def shell_probe(command: str, cwd: str, session: str, event: str = "PreToolUse", tool: str = "Bash") -> dict[str, Any]:
    return {
        "hook_event_name": event,
        "tool_name": tool,
        "tool_input": {"command": command},
        "session_id": session,
        "cwd": cwd,
    }
