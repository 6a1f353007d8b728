"""From an agent's tool call to Actions, by a table of its tools; and the reply that several agents share."""

import json
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fence.action import Action, Edit, Kind
from fence.errors import FenceError
from fence.verdict import Decision

Tool = Callable[[Action], list[Action]]


class MissingArgument(FenceError):
    pass


def text(call: Action, names: str) -> str:
    """The argument of the first of these space-separated names that is given."""
    for name in names.split():
        if isinstance(value := call.arguments.get(name), str):
            return value
    raise MissingArgument(f"the {call.tool} call has no {names.split()[0]!r} as text")


def actions(
    agent: str, tools: Mapping[str, Tool], tool: object, arguments: object, cwd: str, started_in: str, session: object
) -> list[Action]:
    if not isinstance(tool, str):
        raise FenceError("the hook's input names no tool")
    given = arguments if isinstance(arguments, dict) else {"input": arguments} if isinstance(arguments, str) else {}
    session_id = session if isinstance(session, str) else None
    call = Action(Kind.TOOL_CALL, tool, os.path.join(started_in, cwd), started_in, agent, session_id, tool, given)
    if tool not in tools:
        return [call]
    try:
        return tools[tool](call) or [call]
    # The agent rejects such a call itself. If it has renamed the argument, the usual names still count.
    except MissingArgument:
        return [call]


def shell(folder: str = "", names: str = "command") -> Tool:
    def describe(call: Action) -> list[Action]:
        words = call.arguments.get("command")
        command = shlex.join(map(str, words)) if isinstance(words, list) else text(call, names)
        cwd = os.path.normpath(os.path.join(call.cwd, str(call.arguments.get(folder) or ".")))
        return [replace(call, kind=Kind.SHELL, subject=command, cwd=cwd)]

    return describe


def powershell(call: Action) -> list[Action]:
    return [replace(call, kind=Kind.SHELL, subject=shlex.join(["pwsh", "-Command", text(call, "command")]))]


def write(path: str, content: str) -> Tool:
    def describe(call: Action) -> list[Action]:
        given = (call.arguments.get(name) for name in content.split())
        new = next((value for value in given if isinstance(value, str)), None)
        return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, path), content=new)]

    return describe


def edit(path: str, old: str = "", new: str = "", everywhere: str = "") -> Tool:
    def describe(call: Action) -> list[Action]:
        several = call.arguments.get("edits")
        parts = several if isinstance(several, list) else [call.arguments]
        given = [part for part in parts if isinstance(part, dict) and old in part]
        edits = tuple(Edit(str(part[old]), str(part.get(new, "")), bool(part.get(everywhere))) for part in given)
        return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, path), edits=edits)]

    return describe


def plain(kind: Kind, subject: str, *, removes: bool = False) -> Tool:
    return lambda call: [replace(call, kind=kind, subject=text(call, subject), removes=removes)]


def patch(name: str) -> Tool:
    def describe(call: Action) -> list[Action]:
        from fence.calls.patch import split

        return split(text(call, name), call)

    return describe


def search(folder: str, glob: str) -> Tool:
    """A search shows the matching lines of its path, and of the files that it singles out there."""

    def describe(call: Action) -> list[Action]:
        if call.arguments.get("output_mode", "content") != "content":
            return []
        path, names = str(call.arguments.get(folder) or call.cwd), call.arguments.get(glob)
        paths = [path, os.path.join(path, names.rpartition("/")[2])] if isinstance(names, str) and names else [path]
        return [replace(call, kind=Kind.FILE_READ, subject=each, pattern=text(call, "pattern")) for each in paths]

    return describe


def event(envelope: dict[str, Any]) -> str:
    name = envelope.get("hook_event_name", "PreToolUse")
    return "tool" if name in ("PreToolUse", "BeforeTool") else "start" if name == "SessionStart" else str(name)


def line(answer: dict[str, Any]) -> str:
    given = {key: value for key, value in answer.items() if value}
    return json.dumps(given) + "\n" if given else ""


def permission(decision: Decision, reason: str) -> dict[str, str]:
    """Never `allow`, which would skip the agent's own prompt."""
    return {"permissionDecision": decision, "permissionDecisionReason": reason} if decision.stops else {}


def reply(decision: Decision, reason: str, notice: str) -> str:
    output = {"hookEventName": "PreToolUse", **permission(decision, reason)} if decision.stops else None
    return line({"systemMessage": notice, "hookSpecificOutput": output})


def refusal(decision: Decision, reason: str, notice: str) -> str:
    """For the agents that know no ask."""
    return line({"decision": decision.stops and "deny", "reason": reason, "systemMessage": notice})


def shell_probe(command: str, cwd: str, session: str, event: str = "PreToolUse", tool: str = "Bash") -> dict[str, Any]:
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": {"command": command}}
    return {**call, "session_id": session, "cwd": cwd}
