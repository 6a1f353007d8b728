"""The events, labels and replies that several agents share."""

import json
import zlib
from collections.abc import Collection, Mapping
from typing import Any

from fence.agents import Event, Labels
from fence.verdict import Decision

from .tool_table import by_name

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
        goes_on=bool(by_name(arguments).get(background_flag)),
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
