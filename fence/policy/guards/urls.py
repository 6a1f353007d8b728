"""Keeps requests on the public internet. No name is looked up: judging uses no network."""

import ipaddress
import re
import socket
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from fence.action import Kind
from fence.calls import arguments
from fence.facts import Connect, Fetch, Send
from fence.policy import patterns
from fence.policy.matching import Scene

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_MOST_SHOWN = 200
_NAMES_A_URL = frozenset({"url", "urls", "uri", "uris", "endpoint", "webhook", "href", "link", "host", "hostname"})
_LOOKS_LIKE_A_URL = re.compile(r"\s*[A-Za-z][\w+.-]*://[^\n]*\s*")
_RELATIVE_OR_PROSE = re.compile(r"[/#?](?![\s/\\]).*|[A-Za-z]+(?: [A-Za-z]+)+")
# Browsers take any number of slashes after these schemes, even none.
_WEB_SCHEME = r"(?:https?|wss?):[/\\]*"
# What stands before the colon in `host:8080` or `user:password@host` is not a scheme.
_OTHER_SCHEME = r"(?P<other>[a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$)|[^/?#]*@)[/\\]*"
_SCHEME = re.compile(f"{_WEB_SCHEME}|{_OTHER_SCHEME}|//", re.IGNORECASE)
_CONTROLS_AND_SPACE = "".join(chr(code) for code in range(ord(" ") + 1))
_PRIVATE_NAME = re.compile(
    r"(?:.*\.)?(?:localhost|local|localdomain[46]?|internal|intranet|lan|corp|home|home\.arpa|svc|metadata\.goog"
    r"|kubernetes\.default"
    r"|metadata\.tencentyun\.com|localtest\.me|lvh\.me|vcap\.me|localhost\.direct|lacolhost\.com)|[^.]*"
)
# These answer with whatever address is spelled in the name.
_WILDCARD_DNS = re.compile(r"(?:.*\.)?(?:nip\.io|sslip\.io|xip\.io|traefik\.me|1u\.ms|rbndr\.us)")
_LABEL = r"[\w\x80-\U0010ffff-]+"
# With a number as its last label, it would be an address.
_HOST_NAME = rf"(?:{_LABEL}\.)*(?![0-9]+$|0x[0-9a-f]*$){_LABEL}"
_ALSO_PRIVATE = [
    ipaddress.ip_network(network)
    for network in ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "fec0::/10", "64:ff9b:1::/48")
]
_HOLDS_IPV4 = [
    ipaddress.ip_network(network) for network in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    for url in dict.fromkeys(_urls(wanted, scene)):
        if problem := _problem(url, wanted):
            yield f"The URL {url[:_MOST_SHOWN]!r} {problem}."


def _urls(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    if "from" in wanted:
        yield from arguments.texts_at(scene.action.arguments, wanted["from"])
        return
    for key, text in arguments.strings(scene.action.arguments):
        if text and _is_a_url(key, text):
            yield text
    if scene.action.kind is Kind.NET_FETCH:
        yield scene.action.subject
    for fact in scene.facts:
        if not (fact.run and fact.host):
            continue
        if isinstance(fact, Fetch) and "://" in fact.subject:
            yield fact.subject
        elif isinstance(fact, Fetch | Send | Connect):
            yield fact.host


def _is_a_url(key: str, text: str) -> bool:
    last_word = key.rpartition("_")[2]
    if last_word in _NAMES_A_URL and not _RELATIVE_OR_PROSE.fullmatch(text):
        return True
    return _LOOKS_LIKE_A_URL.fullmatch(text) is not None and not arguments.holds_prose(key)


def _problem(url: str, wanted: Mapping[str, Any]) -> str | None:
    # Browsers drop these characters before they read a URL.
    text = re.sub(r"[\t\r\n]", "", url).strip(_CONTROLS_AND_SPACE)
    if address(text):
        return _problem_with_host(text, wanted)
    if scheme := _SCHEME.match(text):
        other = scheme["other"]
        if other and (wanted.get("public") or other.lower() == "file"):
            return "is not an http or https URL"
        text = text[scheme.end() :]
    for host in _hosts(text):
        if problem := _problem_with_host(host, wanted):
            return problem
    return None


def _problem_with_host(host: str, wanted: Mapping[str, Any]) -> str | None:
    number = address(host)
    if number is None and not re.fullmatch(_HOST_NAME, host):
        return "names no host that Fence can read"
    if wanted.get("public"):
        if number and not is_public(number):
            return f"leads to {number}, which is not a public address"
        if not number and not _is_public_name(host):
            return f"leads to {host}, which is not a public address"
    if wanted.get("by_name") and number:
        return "names its host by number"
    if "hosts" in wanted and not _is_among(host, wanted["hosts"]):
        return f"leads to {host}, which is not one of {', '.join(wanted['hosts'])}"
    if _is_among(host, wanted.get("without_hosts", [])):
        return f"leads to {host}, which is off limits"
    return None


def _hosts(after_scheme: str) -> Iterator[str]:
    """Parsers disagree about a backslash and a second `@`, so every reading counts."""
    ended_by_backslash = re.split(r"[/?#\\]", after_scheme)[0]
    not_ended_by_backslash = re.split(r"[/?#]", after_scheme)[0]
    for authority in dict.fromkeys([ended_by_backslash, not_ended_by_backslash]):
        if "@" in authority:
            _user, *places = authority.split("@")
        else:
            places = [authority]
        for place in places:
            without_port = re.sub(r":\d*$", "", place.partition("\\")[0])
            yield _normalised(without_port)


def _normalised(host: str) -> str:
    """As IDNA does: wide and circled characters become plain ones, and invisible ones vanish."""
    plain = unicodedata.normalize("NFKC", unquote(host)).replace("\u3002", ".").lower()
    visible = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    return visible.rstrip(".")


def address(host: str) -> Address | None:
    """Also in the decimal, octal, hexadecimal and shortened forms that resolvers accept."""
    with suppress(OSError, ValueError):
        if ":" in host:
            bare, _, _zone = host.removeprefix("[").removesuffix("]").partition("%")
            return ipaddress.IPv6Address(bare)
        if re.fullmatch(r"[0-9a-fx.]+", host):
            # Browsers take a bare `0x` for zero.
            digits = re.sub(r"\b0x(?=\.|$)", "0", host)
            return ipaddress.IPv4Address(socket.inet_aton(digits))
    return None


def is_public(number: Address) -> bool:
    if isinstance(number, ipaddress.IPv6Address):
        inner = _ipv4_inside(number)
        if inner is not None:
            return is_public(inner)
    return number.is_global and not number.is_multicast and not any(number in network for network in _ALSO_PRIVATE)


def _ipv4_inside(number: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    if any(number in network for network in _HOLDS_IPV4):
        last_four_bytes = number.packed[-4:]
        return ipaddress.IPv4Address(last_four_bytes)
    return number.sixtofour


def _is_public_name(host: str) -> bool:
    return not (_PRIVATE_NAME.fullmatch(host) or _WILDCARD_DNS.fullmatch(host))


def _is_among(host: str, globs: list[str]) -> bool:
    """A domain covers its subdomains."""
    domains = [glob.lower().rstrip(".") for glob in globs]
    subdomains = [f"*.{domain}" for domain in domains]
    return patterns.fits(host, domains + subdomains)
