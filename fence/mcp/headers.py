"""What the HTTP proxy demands of a request's headers, and which headers it passes on."""

import base64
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
    {
        # These hold for one hop.
        "connection",
        "keep-alive",
        "proxy-authenticate",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
        # The proxy deals with these itself.
        "host",
        "content-length",
        "content-encoding",
        "accept-encoding",
        "expect",
        "origin",
        "date",
        "server",
        # These could make the server see another request than Fence did.
        "x-http-method",
        "x-http-method-override",
        "x-method-override",
        "x-original-url",
        "x-rewrite-url",
    }
)
_LOOPBACK = r"(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?"
_ENCODED = re.compile(r"=\?base64\?(.*)\?=")
_UNPADDED_ASCII = re.compile(r"[!-~](?:[ -~]*[!-~])?")


class Rejected(Exception):
    def __init__(self, status: int, text: str) -> None:
        self.status = status
        self.text = text


class Door(NamedTuple):
    """Who may come in."""

    origins: Sequence[str] = ()
    token: str | None = None

    def check(self, headers: Headers) -> None:
        # A web page can reach loopback too, under its own name or from its own origin.
        host = headers.get("host", "")
        if not re.fullmatch(_LOOPBACK, host, re.IGNORECASE):
            raise Rejected(403, "the Host is not a loopback address")
        if not self._admits_origin(headers.get("origin"), host):
            raise Rejected(403, "this Origin is not approved; see --allow-origin")
        authorization = headers.get("authorization", "").encode("latin-1")
        if self.token and not hmac.compare_digest(authorization, f"Bearer {self.token}".encode()):
            raise Rejected(401, "the proxy's bearer token is missing or wrong")

    def _admits_origin(self, origin: str | None, host: str) -> bool:
        if origin is None or origin in self.origins:
            return True
        is_loopback = re.fullmatch(f"http://{_LOOPBACK}", origin) is not None
        return is_loopback and _port_of(origin) == _port_of(host)


def _port_of(address: str) -> str:
    return address.rpartition(":")[2]


def of(raw: Iterable[tuple[bytes, bytes]]) -> Headers:
    """A repeated header becomes one, so that the server cannot pick another of them than Fence did."""
    headers: Headers = {}
    for raw_name, raw_value in raw:
        name = raw_name.decode("latin-1").lower()
        value = raw_value.decode("latin-1").strip()
        if name in headers:
            headers[name] += f", {value}"
        else:
            headers[name] = value
    return headers


def given(lines: Sequence[str]) -> Headers:
    """The headers that `--header` flags give."""
    headers = {}
    for line in lines:
        found = re.fullmatch(r"([\w-]+): *([ -~]*)", line.strip(), re.ASCII)
        if found is None:
            raise FenceError("each --header must be 'Name: value', in ASCII")
        name, value = found.groups()
        headers[name.lower()] = value
    return headers


def passed_on(pairs: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    pairs = [(name.lower(), value) for name, value in pairs]
    dropped = set(_NOT_PASSED_ON)
    for name, value in pairs:
        # `Connection` names further headers that hold for one hop.
        if name == "connection":
            dropped.update(word.strip().lower() for word in value.split(","))
    return [
        (name.encode("latin-1"), value.encode("latin-1", errors="replace"))
        for name, value in pairs
        if name not in dropped
    ]


def check_body(headers: Headers) -> None:
    """The server must decode the same text as Fence."""
    kind, *parameters = (part.strip() for part in headers.get("content-type", "").lower().split(";"))
    is_utf8 = all(re.fullmatch(r'charset="?utf-?8"?', each) for each in parameters if each)
    is_compressed = headers.get("content-encoding", "identity") != "identity"
    if kind != "application/json" or not is_utf8 or is_compressed:
        raise Rejected(415, "the body must be plain application/json in UTF-8")


def _decoded(value: str) -> str | None:
    """None if the value claims to be base64 and is not."""
    found = _ENCODED.fullmatch(value)
    if found is None:
        return value
    try:
        return base64.b64decode(found[1], validate=True).decode()
    except ValueError:
        return None


def _encoded(text: str) -> str:
    if _UNPADDED_ASCII.fullmatch(text) and not _ENCODED.fullmatch(text):
        return text
    payload = base64.b64encode(text.encode(errors="replace")).decode()
    return f"=?base64?{payload}?="


def check_agreement(headers: Headers, message: Message) -> None:
    """Something between here and the server may route by the headers, while Fence judged the body."""
    if message.get("method") is None:
        return
    are_required = "id" in message and wire.is_modern(message)
    for name, value in _headers_implied_by(message).items():
        must_agree = isinstance(value, str) and (are_required or name in headers)
        if must_agree and _decoded(headers.get(name, "")) != value:
            problem = f"its {name} header is missing, or differs from its body"
            raise Malformed(wire.HEADER_MISMATCH, problem, message.get("id"))


def _headers_implied_by(message: Message) -> dict[str, object]:
    method = message["method"]
    params = wire.part(message, "params")
    implied = {"mcp-method": method}
    if method in GATED:
        implied["mcp-name"] = params.get(GATED[method])
    if wire.is_modern(message):
        implied["mcp-protocol-version"] = params["_meta"][wire.VERSION_KEY]
    return implied


def for_a_listing(headers: Headers) -> Headers:
    """Those of a call, for a `tools/list` in the same session and with the same credentials."""
    kept = {name: value for name, value in headers.items() if name != "mcp-name" and not name.startswith("mcp-param-")}
    if "mcp-method" in kept:
        kept["mcp-method"] = "tools/list"
    return kept


def redacted(headers: Headers, replaced: Mapping[str, str]) -> Headers:
    """A copy with the same replacements as the arguments, which `Mcp-Param-` headers may repeat."""
    result = dict(headers)
    for name, value in headers.items():
        if name.startswith("mcp-param-"):
            argument = _decoded(value) or ""
            if argument in replaced:
                result[name] = _encoded(replaced[argument])
    return result
