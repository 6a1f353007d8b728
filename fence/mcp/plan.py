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
from fence.stakes import own_secrets
from fence.text import wording
from fence.text.redaction import scrub_value
from fence.verdict import Decision, Verdict

VERSION = 1
_NOT_BLANK = re.compile(r"\S")


def read(data: bytes, cwd: str, agent: str | None) -> Iterator[Action]:
    """A JSON array or JSON Lines, of calls or of whole `tools/call` requests."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    for number, item in enumerate(_items_in(text), 1):
        call = _call_in(item)
        name = call.get("name", call.get("tool"))
        if not isinstance(name, str) or not isinstance(call.get("arguments"), dict | None):
            raise FenceError(f'call {number} needs a "name" or "tool" as text, and its "arguments" as an object')
        yield Action(Kind.TOOL_CALL, name, cwd, agent=agent, arguments=call.get("arguments") or {})


def _items_in(text: str) -> list[object]:
    """The JSON values that follow each other in the text, with each array unpacked."""
    decoder = json.JSONDecoder()
    items = []
    position = 0
    while start := _NOT_BLANK.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise FenceError(f"the calls are neither a JSON array nor JSON Lines: {error}") from error
        if isinstance(value, list):
            items.extend(value)
        else:
            items.append(value)
    return items


def _call_in(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {}
    return wire.part(item, "params") or item


def entry(judge: Judge, action: Action) -> dict[str, Any]:
    verdict = judge.check(action)
    machine = judge.machine(action)
    secrets = own_secrets.known(machine, judge.settings(machine).redact)
    is_mutation = mutations.is_mutation(action, verdict, Listed())
    effect = effects.of(action, verdict, machine, lambda _: True, secrets) or wording.arguments(action, secrets)
    return {
        "tool": action.subject,
        "verdict": _outcome(verdict, is_mutation),
        "mutating": is_mutation,
        "risk": mutations.risk(action, verdict) if is_mutation else None,
        "effect": "\n".join(effect) if is_mutation else None,
        "arguments": scrub_value(action.arguments, secrets),
        **wording.as_json(verdict),
    }


def _outcome(verdict: Verdict, is_mutation: bool) -> str:
    if verdict.decision is Decision.DENY:
        return "deny"
    if is_mutation:
        return "intercept"
    return "run"


def summary(entries: list[dict[str, Any]]) -> dict[str, Any]:
    outcomes = [each["verdict"] for each in entries]
    return {
        "version": VERSION,
        "entries": entries,
        "read_only": outcomes.count("run"),
        "intercepted": outcomes.count("intercept"),
        "denied": outcomes.count("deny"),
    }
