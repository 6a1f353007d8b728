"""JSON-RPC as MCP uses it. The server must see exactly what the policy saw, so reading is strict."""

import json
import math
import re
from typing import Any

Message = dict[str, Any]
Id = str | int

MOST_BYTES = 32_000_000
EDGE_BYTES = 300
"""How much of each end of an oversized message is searched for its id."""
LEGACY = "2025-11-25"
"""The revision of MCP in which a session opens with a handshake."""
MODERN = "2026-07-28"
"""The revision of MCP in which each request carries its own version and capabilities."""
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"

NOT_JSON = -32700
BAD_ENVELOPE = -32600
NO_METHOD = -32601
BAD_PARAMS = -32602
INTERNAL = -32603
HEADER_MISMATCH = -32020
REFUSED = 403
"""Outside the range that JSON-RPC reserves."""

_MOST_LEVELS = 100
_LONGEST_ID = 1000
_ID_MEMBER = rb'"id"\s*:\s*(-?(?:0|[1-9]\d{0,30})(?![\d.eE])|"[\w .:/-]*")'
_METHOD_MEMBER = rb'"method"\s*:\s*"'
_PARAMS_KEY = rb'"params"\s*:'
_BEFORE_ALL_NESTING = rb"\s*\{[^{\[]*?"
_AFTER_ALL_NESTING = rb"[^}\]]*\}\s*$"
_ENVELOPE_KEYS = frozenset({"jsonrpc", "id", "method", "params", "result", "error"})
_PARAMS_KEYS = frozenset({"name", "arguments", "uri", "_meta", "requestState", "inputResponses", "task"})
_FOLDED_PARAMS_KEYS = frozenset(map(str.casefold, _PARAMS_KEYS))


class Malformed(Exception):
    def __init__(self, code: int, text: str, request_id: Id | None = None) -> None:
        self.code = code
        self.text = text
        self.request_id = request_id

    @property
    def reply(self) -> Message:
        return error(self.request_id, self.code, f"Fence did not pass this on: {self.text}.")


class TooLarge(Malformed):
    pass


def too_large(start: bytes, end: bytes, most_bytes: int) -> TooLarge:
    text = f"it is larger than {most_bytes / 1e6:g} MB; see --max-message-mb"
    if not has_a_method(start, end):
        return TooLarge(BAD_ENVELOPE, text)
    return TooLarge(BAD_ENVELOPE, text, id_at_the_edges(start, end))


def too_much_from_the_server(most_bytes: int) -> str:
    return f"the server sent more than {most_bytes / 1e6:g} MB at once; see --max-message-mb"


def _at_the_edges(member: bytes, start: bytes, end: bytes) -> re.Match[bytes] | None:
    """Finds a member of a message that is too large to read, if it stands before or after everything nested."""
    return re.match(_BEFORE_ALL_NESTING + member, start[:EDGE_BYTES]) or re.search(member + _AFTER_ALL_NESTING, end)


def has_a_method(start: bytes, end: bytes) -> bool:
    """Is this oversized message a request or a notification, and no response?"""
    return any(_at_the_edges(member, start, end) for member in (_METHOD_MEMBER, _PARAMS_KEY))


def id_at_the_edges(start: bytes, end: bytes) -> Id | None:
    found = _at_the_edges(_ID_MEMBER, start, end)
    if found is None:
        return None
    request_id: Id = json.loads(found[1])
    return request_id


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> Message:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise Malformed(BAD_ENVELOPE, "a key is given twice")
    return members


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


_STRICT = json.JSONDecoder(object_pairs_hook=_without_repeated_keys, parse_constant=_finite, parse_float=_finite)


def decode(data: bytes) -> Any:
    try:
        return _STRICT.decode(data.decode())
    except RecursionError as problem:
        raise Malformed(BAD_ENVELOPE, "it is nested too deep") from problem
    except ValueError as problem:
        raise Malformed(NOT_JSON, f"it is not JSON in UTF-8 ({str(problem)[:100]})") from problem


def is_id(value: object) -> bool:
    if type(value) is str:
        return len(value) <= _LONGEST_ID
    return type(value) is int  # isinstance would let a bool through.


def id_of_request(message: Message) -> Id | None:
    """None for a notification or a response, which get no answer."""
    if "method" in message and is_id(message.get("id")):
        return message.get("id")
    return None


def from_client(data: bytes) -> Message:
    try:
        message = decode(data)
    except Malformed as problem:
        problem.request_id = _readable_id(data)
        raise
    if isinstance(message, list):
        raise Malformed(BAD_ENVELOPE, "batches are not part of MCP")
    if not isinstance(message, dict):
        raise Malformed(BAD_ENVELOPE, "it is no object")
    if problem_text := _problem(message, data):
        raise Malformed(BAD_ENVELOPE, problem_text, id_of_request(message))
    return message


def _readable_id(data: bytes) -> Id | None:
    """The id of a request that strict reading refused, so that the client need not wait for it."""
    try:
        # An object becomes a tuple of pairs, in which a repeated key can be seen.
        pairs = json.loads(data.decode(errors="replace"), object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    if not isinstance(pairs, tuple):
        return None
    keys = [key for key, _ in pairs]
    if keys.count("id") != 1:
        return None
    return id_of_request(dict(pairs))


def _problem(message: Message, data: bytes) -> str | None:
    if message.get("jsonrpc") != "2.0":
        return 'its jsonrpc is not "2.0"'
    # Go matches keys in any case, and would read another message than Fence did.
    other_keys = message.keys() - _ENVELOPE_KEYS
    if not _ENVELOPE_KEYS.isdisjoint(map(str.casefold, other_keys)):
        return "a key is written in the wrong case"
    if "method" in message:
        return _problem_of_request(message, data)
    if not _is_response(message):
        return "it is neither a request, a notification nor a response"
    return None


def _is_response(message: Message) -> bool:
    # An error has no id when the request could not be read.
    if "error" in message:
        return "result" not in message
    return "result" in message and is_id(message.get("id"))


def _problem_of_request(message: Message, data: bytes) -> str | None:
    if not isinstance(message["method"], str) or "result" in message or "error" in message:
        return "its method is not text, or it is a response too"
    if "id" in message and not is_id(message["id"]):
        return "its id is neither a string nor an integer"
    params = message.get("params")
    if params is not None and not isinstance(params, dict):
        return "its params are not an object"
    if params and _has_keys_that_differ_only_in_case(params):
        return "a key of its params is written in the wrong case"
    # Counting brackets is much cheaper than walking the message.
    may_be_too_deep = data.count(b"{") + data.count(b"[") > _MOST_LEVELS
    if may_be_too_deep and _is_too_deep(message):
        return "it is nested too deep"
    return None


def _has_keys_that_differ_only_in_case(params: Message) -> bool:
    """From each other, or from a key that Fence reads."""
    others = [key.casefold() for key in params if key not in _PARAMS_KEYS]
    return len(set(others)) < len(others) or not _FOLDED_PARAMS_KEYS.isdisjoint(others)


def _is_too_deep(message: Message) -> bool:
    level: list[Any] = [message]
    for _ in range(_MOST_LEVELS):
        children: list[Any] = []
        for container in level:
            if isinstance(container, dict):
                children.extend(container.values())
            else:
                children.extend(container)
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def part(value: object, key: str) -> Message:
    """An object inside another, or an empty one."""
    if isinstance(value, dict):
        found = value.get(key)
        if isinstance(found, dict):
            return found
    return {}


def name_of(tool: object) -> str | None:
    if isinstance(tool, dict):
        name = tool.get("name")
        if isinstance(name, str):
            return name
    return None


def is_modern(message: Message) -> bool:
    return VERSION_KEY in part(part(message, "params"), "_meta")


def encode(message: Message) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def error(request_id: Id | None, code: int, text: str) -> Message:
    details = {"code": code, "message": text}
    if request_id is None:
        return {"jsonrpc": "2.0", "error": details}
    return {"jsonrpc": "2.0", "id": request_id, "error": details}


def no_answer(request_id: Id | None, cause: str) -> Message:
    return error(request_id, INTERNAL, f"Fence has no answer for this: {cause}.")


def result(request_id: Id, value: Message) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "result": value}


def refusal(request: Message, text: str) -> Message:
    """A tool's refusal is a result, which the model reads. Other methods, and tasks, have only errors."""
    if request["method"] != "tools/call" or "task" in request["params"]:
        return error(request["id"], REFUSED, text)
    content = [{"type": "text", "text": text}]
    return result(request["id"], {"resultType": "complete", "isError": True, "content": content})
