"""From an agent's tool call to Actions, by a table of its tools; and the reply that several agents share."""

import json
import os
import shlex
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fence.action import Action, Edit, Kind
from fence.agents import Event, Labels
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
        session_id=text_or_none(session),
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


_EVENTS = {
    "SessionStart": Event.START,
    "UserPromptSubmit": Event.PROMPT,
    "BeforeAgent": Event.PROMPT,
    "PreToolUse": Event.TOOL,
    "BeforeTool": Event.TOOL,
    "PostToolUse": Event.RESULT,
    "PostToolUseFailure": Event.RESULT,
    "AfterTool": Event.RESULT,
    "PostToolBatch": Event.BATCH,
    "Stop": Event.STOP,
    "AfterAgent": Event.STOP,
}
# In Claude Code and in Copilot CLI.
_SENT_BY_THE_AGENT = ("<task-notification>", "<system_notification>")


def event_named(name: object) -> Event:
    return _EVENTS.get(str(name), Event.OTHER)


def event(envelope: dict[str, Any]) -> Event:
    found = event_named(envelope.get("hook_event_name", "PreToolUse"))
    if found in (Event.PROMPT, Event.STOP) and is_a_subagents(envelope):
        return Event.OTHER
    if found is Event.PROMPT and is_a_notification(envelope):
        return Event.OTHER
    return found


def is_a_subagents(envelope: dict[str, Any]) -> bool:
    return "agent_id" in envelope or "agentId" in envelope


def is_a_notification(envelope: dict[str, Any]) -> bool:
    """The end of something in the background arrives as a prompt, but no person typed it."""
    return str(envelope.get("prompt")).lstrip().startswith(_SENT_BY_THE_AGENT)


def call_key(given_id: object, tool: object, arguments: object) -> str:
    """An agent that gives its calls no id repeats the tool and its arguments after the call."""
    if isinstance(given_id, str):
        return given_id
    return f"{zlib.crc32(json.dumps([tool, arguments], sort_keys=True).encode()):x}"


def labels(envelope: dict[str, Any], inert_tools: Collection[str] = (), background_flag: str = "") -> Labels:
    tool = envelope.get("tool_name")
    arguments = envelope.get("tool_input")
    milliseconds = envelope.get("duration_ms")
    turn = None
    if not is_a_subagents(envelope):
        turn = text_or_none(envelope.get("prompt_id", envelope.get("turn_id")))
    return Labels(
        session=text_or_none(envelope.get("session_id")),
        call=call_key(envelope.get("tool_use_id"), tool, arguments),
        turn=turn,
        seconds_run=milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
        is_inert=str(tool) in inert_tools,
        goes_on=bool(_by_name(arguments).get(background_flag)),
        is_unseen=is_a_subagents(envelope),
    )


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) else None


def started_in(envelope: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
    """For an agent whose calls all name the folder in which it was started."""
    return envelope.get("cwd") or cwd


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


def reply(decision: Decision, reason: str, notice: str, context: str = "") -> str:
    output = {**hook_output(decision, reason), **context_output("PreToolUse", context)}
    return line({"systemMessage": notice, "hookSpecificOutput": output})


def context_output(event_name: object, context: str) -> dict[str, object]:
    if not context:
        return {}
    return {"hookEventName": event_name, "additionalContext": context}


def refusal(decision: Decision, reason: str, notice: str, context: str = "") -> str:
    """For an agent that knows no ask, and shows the model nothing else before a call."""
    answer = "deny" if decision.stops else None
    return line({"decision": answer, "reason": reason, "systemMessage": notice})


def tell(envelope: dict[str, Any], notice: str, context: str) -> str:
    return line({"systemMessage": notice, "hookSpecificOutput": context_output(envelope["hook_event_name"], context)})


def shell_probe(command: str, cwd: str, session: str, event: str = "PreToolUse", tool: str = "Bash") -> dict[str, Any]:
    return {
        "hook_event_name": event,
        "tool_name": tool,
        "tool_input": {"command": command},
        "session_id": session,
        "cwd": cwd,
    }


def as_text(result: object) -> str:
    """For an agent that takes only text in place of a result. A picture is lost."""
    if isinstance(result, dict) and isinstance(result.get("content"), list) and "structuredContent" not in result:
        result = result["content"]
    if isinstance(result, list):
        return "\n".join(map(as_text, result))
    if isinstance(result, dict) and ("data" in result or "inlineData" in result):
        return "[A picture or a sound is left out.]"
    if isinstance(result, dict) and isinstance(result.get("text"), str):
        return str(result["text"])
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
