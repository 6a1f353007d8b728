"""What the HTTP proxy demands of a request's headers, and which headers it passes on."""

import base64
import binascii
import hmac
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fence.errors import FenceError
from fence.mcp import wire
from fence.mcp.gate import GATED
from fence.mcp.wire import Malformed, Message

Headers = dict[str, str]

SESSION = "mcp-session-id"
_NOT_PASSED_ON = frozenset(
    "connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer transfer-encoding "
    "upgrade host content-length content-encoding accept-encoding expect origin date server "
    "x-http-method x-http-method-override x-method-override x-original-url x-rewrite-url".split()
)
_LOOPBACK = r"(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?"
_ENCODED = re.compile(r"=\?base64\?(.*)\?=")


class Rejected(Exception):
    def __init__(self, status: int, text: str) -> None:
        self.status, self.text = status, text


class Door(NamedTuple):
    """Who may come in."""

    origins: Sequence[str] = ()
    token: str | None = None

    def check(self, headers: Headers) -> None:
        # A web page can reach loopback too, under its own name or from its own origin.
        host, origin = headers.get("host", ""), headers.get("origin")
        if not re.fullmatch(_LOOPBACK, host, re.IGNORECASE):
            raise Rejected(403, "the Host is not a loopback address")
        port = host.rpartition(":")[2]
        is_own = origin and re.fullmatch(f"http://{_LOOPBACK}", origin) and origin.rpartition(":")[2] == port
        if origin is not None and not is_own and origin not in self.origins:
            raise Rejected(403, "this Origin is not approved; see --allow-origin")
        given = headers.get("authorization", "").encode("latin-1")
        if self.token and not hmac.compare_digest(given, f"Bearer {self.token}".encode()):
            raise Rejected(401, "the proxy's bearer token is missing or wrong")


def of(raw: Iterable[tuple[bytes, bytes]]) -> Headers:
    """A repeated header becomes one, so that the server cannot pick another of them than Fence did."""
    headers: Headers = {}
    for name, value in ((name.decode("latin-1").lower(), value.decode("latin-1").strip()) for name, value in raw):
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def given(lines: Sequence[str]) -> Headers:
    found = [re.fullmatch(r"([\w-]+): *([ -~]*)", line.strip(), re.ASCII) for line in lines]
    if not all(found):
        raise FenceError("each --header must be 'Name: value', in ASCII")
    return {each[1].lower(): each[2] for each in found if each}


def passed_on(pairs: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    pairs = [(name.lower(), value) for name, value in pairs]
    local = {word.strip().lower() for name, value in pairs if name == "connection" for word in value.split(",")}
    return [
        (name.encode("latin-1"), value.encode("latin-1", errors="replace"))
        for name, value in pairs
        if name not in _NOT_PASSED_ON and name not in local
    ]


def check_body(headers: Headers) -> None:
    """The server must decode the same text as Fence."""
    kind, *parameters = (part.strip() for part in headers.get("content-type", "").lower().split(";"))
    is_utf8 = all(re.fullmatch(r'charset="?utf-?8"?', each) for each in parameters if each)
    if kind != "application/json" or not is_utf8 or headers.get("content-encoding", "identity") != "identity":
        raise Rejected(415, "the body must be plain application/json in UTF-8")


def _decoded(value: str) -> str | None:
    try:
        return base64.b64decode(found[1], validate=True).decode() if (found := _ENCODED.fullmatch(value)) else value
    except (binascii.Error, ValueError):
        return None


def check_agreement(headers: Headers, message: Message) -> None:
    """Something between here and the server may route by the headers, while Fence judged the body."""
    method, params = message.get("method"), wire.part(message, "params")
    if method is None:
        return
    is_required = "id" in message and wire.is_modern(message)
    wanted = {"mcp-method": method, **({"mcp-name": params.get(GATED[method])} if method in GATED else {})}
    if wire.is_modern(message):
        wanted["mcp-protocol-version"] = params["_meta"][wire.VERSION_KEY]
    for name, value in wanted.items():
        if isinstance(value, str) and (is_required or name in headers) and _decoded(headers.get(name, "")) != value:
            problem = f"its {name} header is missing, or differs from its body"
            raise Malformed(wire.HEADER_MISMATCH, problem, message.get("id"))


def mirroring(headers: Headers, replaced: Mapping[str, str]) -> Headers:
    """A redacted argument would otherwise still go out in its header."""

    def encoded(text: str) -> str:
        is_plain = re.fullmatch(r"[!-~](?:[ -~]*[!-~])?", text) and not _ENCODED.fullmatch(text)
        return text if is_plain else f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="

    old = {name: _decoded(value) or "" for name, value in headers.items() if name.startswith("mcp-param-")}
    return headers | {name: encoded(replaced[value]) for name, value in old.items() if value in replaced}
