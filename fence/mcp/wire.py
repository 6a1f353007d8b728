"""JSON-RPC as MCP uses it. The server must see exactly what the policy saw, so reading is strict."""

import json
import math
import re
from typing import Any

Message = dict[str, Any]
Id = str | int

MOST_BYTES = 32_000_000
LEGACY, MODERN = "2025-11-25", "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
NOT_JSON, BAD_ENVELOPE, NO_METHOD, BAD_PARAMS, INTERNAL, HEADER_MISMATCH = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
    -32020,
)
REFUSED = 403
"""Outside the range that JSON-RPC reserves."""
_MOST_LEVELS = 100
_ENVELOPE_KEYS = frozenset({"jsonrpc", "id", "method", "params", "result", "error"})
_PARAMS_KEYS = frozenset("name arguments uri _meta requestState inputResponses task".split())
_FOLDED_PARAMS_KEYS = frozenset(map(str.casefold, _PARAMS_KEYS))


class Malformed(Exception):
    def __init__(self, code: int, text: str, request_id: Id | None = None) -> None:
        self.code, self.text, self.request_id = code, text, request_id

    @property
    def reply(self) -> Message:
        return error(self.request_id, self.code, f"Fence did not pass this on: {self.text}.")


class TooLarge(Malformed):
    pass


def too_large(start: bytes, end: bytes, most_bytes: int) -> TooLarge:
    text = f"it is larger than {most_bytes / 1e6:g} MB; see --max-message-mb"
    return TooLarge(BAD_ENVELOPE, text, id_at_the_edges(start, end) if b'"method"' in start + end else None)


def too_much_from_the_server(most_bytes: int) -> str:
    return f"the server sent more than {most_bytes / 1e6:g} MB at once; see --max-message-mb"


def id_at_the_edges(start: bytes, end: bytes) -> Id | None:
    """The id of a message that is too large to read, if it stands before or after everything nested."""
    member = rb'"id"\s*:\s*(-?(?:0|[1-9]\d{0,30})(?![\d.eE])|"[\w .:/-]*")'
    found = re.match(rb"\s*\{[^{\[]*?" + member, start[:300]) or re.search(member + rb"[^}\]]*\}\s*$", end)
    request_id: Id | None = json.loads(found[1]) if found else None
    return request_id


def _once_each(pairs: list[tuple[str, Any]]) -> Message:
    if len(found := dict(pairs)) < len(pairs):
        raise Malformed(BAD_ENVELOPE, "a key is given twice")
    return found


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


_STRICT = json.JSONDecoder(object_pairs_hook=_once_each, parse_constant=_finite, parse_float=_finite)


def decode(data: bytes) -> Any:
    try:
        return _STRICT.decode(data.decode())
    except RecursionError as problem:
        raise Malformed(BAD_ENVELOPE, "it is nested too deep") from problem
    except ValueError as problem:
        raise Malformed(NOT_JSON, f"it is not JSON in UTF-8 ({str(problem)[:100]})") from problem


def is_id(value: object) -> bool:
    return type(value) is int or (type(value) is str and len(value) <= 1000)


def id_of_request(message: Message) -> Id | None:
    """None for a notification or a response, which get no answer."""
    return message["id"] if "method" in message and is_id(message.get("id")) else None


def from_client(data: bytes) -> Message:
    try:
        message = decode(data)
    except Malformed as problem:
        problem.request_id = _readable_id(data)
        raise
    if not isinstance(message, dict):
        raise Malformed(BAD_ENVELOPE, "batches are not part of MCP" if isinstance(message, list) else "it is no object")
    if problem_text := _problem(message, data):
        raise Malformed(BAD_ENVELOPE, problem_text, id_of_request(message))
    return message


def _readable_id(data: bytes) -> Id | None:
    """So that the client need not wait for a request that was refused."""
    try:
        pairs = json.loads(data.decode(errors="replace"), object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    pairs = pairs if isinstance(pairs, tuple) else ()
    ids = [value for key, value in pairs if key == "id"]
    return ids[0] if len(ids) == 1 and is_id(ids[0]) and "method" in dict(pairs) else None


def _problem(message: Message, data: bytes) -> str | None:
    params = message.get("params")
    if message.get("jsonrpc") != "2.0":
        return 'its jsonrpc is not "2.0"'
    # Go matches keys in any case, and would read another message than Fence did.
    if not _ENVELOPE_KEYS.isdisjoint(map(str.casefold, message.keys() - _ENVELOPE_KEYS)):
        return "a key is written in the wrong case"
    if "method" not in message:
        is_answer = ("result" in message) != ("error" in message) and (is_id(message.get("id")) or "error" in message)
        return None if is_answer else "it is neither a request, a notification nor a response"
    if not isinstance(message["method"], str) or "result" in message or "error" in message:
        return "its method is not text, or it is a response too"
    if "id" in message and not is_id(message["id"]):
        return "its id is neither a string nor an integer"
    if params is not None and not isinstance(params, dict):
        return "its params are not an object"
    others = [key.casefold() for key in params or () if key not in _PARAMS_KEYS]
    if others and (len(set(others)) < len(others) or not _FOLDED_PARAMS_KEYS.isdisjoint(others)):
        return "a key of its params is written in the wrong case"
    if data.count(b"{") + data.count(b"[") > _MOST_LEVELS and _is_too_deep(message):
        return "it is nested too deep"
    return None


def _is_too_deep(message: Message) -> bool:
    level: list[Any] = [message]
    for _ in range(_MOST_LEVELS):
        children = (child for each in level for child in (each.values() if isinstance(each, dict) else each))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return False
    return True


def part(value: object, key: str) -> Message:
    """An object inside another, or an empty one."""
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def is_modern(message: Message) -> bool:
    return VERSION_KEY in part(part(message, "params"), "_meta")


def encode(message: Message) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def error(request_id: Id | None, code: int, text: str) -> Message:
    known = {} if request_id is None else {"id": request_id}
    return {"jsonrpc": "2.0", **known, "error": {"code": code, "message": text}}


def no_answer(request_id: Id | None, cause: str) -> Message:
    return error(request_id, INTERNAL, f"Fence has no answer for this: {cause}.")


def result(request_id: Id, value: Message) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "result": value}


def refusal(request: Message, text: str) -> Message:
    """A tool's refusal is a result, which the model reads. Other methods, and tasks, have only errors."""
    if request["method"] != "tools/call" or "task" in request["params"]:
        return error(request["id"], REFUSED, text)
    return result(
        request["id"], {"resultType": "complete", "isError": True, "content": [{"type": "text", "text": text}]}
    )
