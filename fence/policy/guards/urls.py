"""Keeps requests on the public internet. No name is looked up: judging uses no network."""

import ipaddress
import re
import socket
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from fence.action import Kind
from fence.calls import arguments
from fence.facts import Connect, Fetch, Send
from fence.policy import patterns
from fence.policy.matching import Scene

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_NAMES_A_URL = frozenset("url urls uri uris endpoint webhook href link host hostname".split())
_LOOKS_LIKE_A_URL = re.compile(r"\s*[A-Za-z][\w+.-]*://[^\n]*\s*")
_RELATIVE_OR_PROSE = re.compile(r"[/#?](?![\s/\\]).*|[A-Za-z]+(?: [A-Za-z]+)+")
# Browsers take any number of slashes after these schemes, even none.
_SCHEME = re.compile(r"(https?|wss?):[/\\]*|([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$)|[^/?#]*@)[/\\]*|//", re.IGNORECASE)
_PRIVATE_NAME = re.compile(
    r"(?:.*\.)?(?:localhost|local|localdomain[46]?|internal|intranet|lan|corp|home|home\.arpa|svc|metadata\.goog"
    r"|kubernetes\.default"
    r"|metadata\.tencentyun\.com|localtest\.me|lvh\.me|vcap\.me|localhost\.direct|lacolhost\.com)|[^.]*"
)
# These answer with whatever address is spelled in the name.
_WILDCARD_DNS = re.compile(r"(?:.*\.)?(?:nip\.io|sslip\.io|xip\.io|traefik\.me|1u\.ms|rbndr\.us)")
_LABEL = r"[\w\x80-\U0010ffff-]+"
_ALSO_PRIVATE = [
    ipaddress.ip_network(network)
    for network in ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "fec0::/10", "64:ff9b:1::/48")
]
_HOLDS_IPV4 = [
    ipaddress.ip_network(network) for network in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    given = arguments.texts_at(scene.action.arguments, wanted["from"]) if "from" in wanted else _found(scene)
    for url in dict.fromkeys(given):
        if problem := _problem(url, wanted):
            yield f"The URL {url[:200]!r} {problem}."


def _found(scene: Scene) -> Iterator[str]:
    for key, text in arguments.strings(scene.action.arguments):
        is_named = key.rpartition("_")[2] in _NAMES_A_URL and not _RELATIVE_OR_PROSE.fullmatch(text)
        if text and (is_named or (_LOOKS_LIKE_A_URL.fullmatch(text) and not arguments.holds_prose(key))):
            yield text
    if scene.action.kind is Kind.NET_FETCH:
        yield scene.action.subject
    for fact in scene.facts:
        if isinstance(fact, Fetch | Send | Connect) and fact.run and fact.host:
            yield fact.subject if isinstance(fact, Fetch) and "://" in fact.subject else fact.host


def _problem(url: str, wanted: Mapping[str, Any]) -> str | None:
    text = re.sub(r"[\t\r\n]", "", url).strip("".join(map(chr, range(33))))
    scheme = None if address(text) else _SCHEME.match(text)
    if scheme and scheme[2] and (wanted.get("public") or scheme[2].lower() == "file"):
        return "is not an http or https URL"
    for host in [text] if address(text) else _hosts(text[scheme.end() if scheme else 0 :]):
        number = address(host)
        if number is None and not re.fullmatch(f"(?:{_LABEL}\\.)*(?![0-9]+$|0x[0-9a-f]*$){_LABEL}", host):
            return "names no host that Fence can read"
        if wanted.get("public") and not (is_public(number) if number else _is_public_name(host)):
            return f"leads to {number or host}, which is not a public address"
        if wanted.get("by_name") and number:
            return "names its host by number"
        if "hosts" in wanted and not _is_among(host, wanted["hosts"]):
            return f"leads to {host}, which is not one of {', '.join(wanted['hosts'])}"
        if _is_among(host, wanted.get("without_hosts", [])):
            return f"leads to {host}, which is off limits"
    return None


def _hosts(rest: str) -> Iterator[str]:
    """Parsers disagree about a backslash and a second `@`, so every reading counts."""
    for authority in dict.fromkeys(re.split(ends, rest)[0] for ends in (r"[/?#\\]", r"[/?#]")):
        for place in authority.split("@")[1:] or [authority]:
            host = re.sub(r":\d*$", "", place.partition("\\")[0])
            # As IDNA does: wide and circled characters become plain ones, and invisible ones vanish.
            host = unicodedata.normalize("NFKC", unquote(host)).replace("\u3002", ".").lower()
            yield "".join(character for character in host if unicodedata.category(character) != "Cf").rstrip(".")


def address(host: str) -> Address | None:
    """Also in the decimal, octal, hexadecimal and shortened forms that resolvers accept."""
    try:
        if ":" in host:
            return ipaddress.IPv6Address(host.removeprefix("[").removesuffix("]").partition("%")[0])
        if re.fullmatch(r"[0-9a-fx.]+", host):
            return ipaddress.IPv4Address(socket.inet_aton(re.sub(r"\b0x(?=\.|$)", "0", host)))
    except (OSError, ValueError):
        pass
    return None


def is_public(number: Address) -> bool:
    if isinstance(number, ipaddress.IPv6Address):
        holds_ipv4 = any(number in network for network in _HOLDS_IPV4)
        if inner := ipaddress.IPv4Address(int(number) & 0xFFFFFFFF) if holds_ipv4 else number.sixtofour:
            return is_public(inner)
    return number.is_global and not number.is_multicast and not any(number in network for network in _ALSO_PRIVATE)


def _is_public_name(host: str) -> bool:
    return not (_PRIVATE_NAME.fullmatch(host) or _WILDCARD_DNS.fullmatch(host))


def _is_among(host: str, globs: list[str]) -> bool:
    """A domain covers its subdomains."""
    return patterns.fits(host, [start + glob.lower().rstrip(".") for glob in globs for start in ("", "*.")])
