"""Previews a batch of tool calls, with no server and no record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fence.action import Action, Kind
from fence.enforce import effects, mutations
from fence.enforce.terms import Listed
from fence.errors import FenceError
from fence.guard import Judge
from fence.mcp import wire
from fence.text import wording
from fence.text.scrubbing import scrub_value
from fence.verdict import Decision

VERSION = 1
_NOT_BLANK = re.compile(r"\S")


def read(data: bytes, cwd: str, agent: str | None) -> Iterator[Action]:
    """A JSON array or JSON Lines, of calls or of whole `tools/call` requests."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    decoder, given, at = json.JSONDecoder(), [], 0
    try:
        while start := _NOT_BLANK.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            given += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise FenceError(f"the calls are neither a JSON array nor JSON Lines: {error}") from error
    for number, call in enumerate(given, 1):
        call = wire.part(call, "params") or (call if isinstance(call, dict) else {})
        name = call.get("name", call.get("tool"))
        if not isinstance(name, str) or not isinstance(call.get("arguments"), dict | None):
            raise FenceError(f'call {number} needs a "name" or "tool" as text, and its "arguments" as an object')
        yield Action(Kind.TOOL_CALL, name, cwd, agent=agent, arguments=call.get("arguments") or {})


def entry(judge: Judge, action: Action) -> dict[str, Any]:
    verdict, machine = judge.check(action), judge.machine(action)
    secrets, is_mutation = judge.settings(machine).redact, mutations.is_mutation(action, verdict, Listed())
    effect = effects.of(action, verdict, machine, lambda _: True, secrets) or wording.arguments(action, secrets)
    return {
        "tool": action.subject,
        "verdict": "deny" if verdict.decision is Decision.DENY else "intercept" if is_mutation else "run",
        "mutating": is_mutation,
        "risk": mutations.risk(action, verdict) if is_mutation else None,
        "effect": "\n".join(effect) if is_mutation else None,
        "arguments": scrub_value(action.arguments, secrets),
        **wording.as_json(verdict),
    }


def summary(entries: list[dict[str, Any]]) -> dict[str, Any]:
    names = {"read_only": "run", "intercepted": "intercept", "denied": "deny"}
    counts = {name: sum(each["verdict"] == verdict for each in entries) for name, verdict in names.items()}
    return {"version": VERSION, "entries": entries, **counts}
