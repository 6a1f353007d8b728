"""One line of the log, and its place in the chain.

A line is a JSON object that ends with its `signature`, if any, and its `hash`. Each covers the
very bytes before it, so there is no canonical form to agree on.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple

VERSION = 1
NO_HASH = "0" * 64
OPENING = b'{"version":'
_HEAD = re.compile(rb'\{"version":(\d{1,9}),"seq":(\d{1,18}),"prev":"([0-9a-f]{64})"')
_TAIL = re.compile(rb',"hash":"([0-9a-f]{64})"\}\Z')
_TAIL_LENGTH = 75
_SIGNATURE = b',"signature":"'
_COMPACT = json.JSONEncoder(separators=(",", ":"))

Signer = Callable[[bytes], str]
Checker = Callable[[str, bytes], bool]


class Link(NamedTuple):
    seq: int = 0
    hash: str = NO_HASH
    prev: str = NO_HASH


def seal(fields: dict[str, Any], after: Link, sign: Signer | None) -> bytes:
    record = {"version": VERSION, "seq": after.seq + 1, "prev": after.hash, **fields}
    body = _COMPACT.encode(record).encode()[:-1]
    if sign:
        body += _SIGNATURE + sign(body).encode() + b'"'
    return body + b',"hash":"%s"}\n' % hashlib.sha256(body).hexdigest().encode()


def link_of(line: bytes) -> Link | None:
    """What a line claims. None if it is not a whole record."""
    head, tail = _HEAD.match(line), _TAIL.match(line[-_TAIL_LENGTH:])
    return Link(int(head[2]), tail[1].decode(), head[3].decode()) if head and tail else None


def is_intact(line: bytes, link: Link) -> bool:
    return hashlib.sha256(line[:-_TAIL_LENGTH]).hexdigest() == link.hash


def is_signed(line: bytes, check: Checker) -> bool:
    body, found, signature = line[:-_TAIL_LENGTH].rpartition(_SIGNATURE)
    return bool(found) and check(signature[:-1].decode(errors="replace"), body)


def could_be_torn(line: bytes) -> bool:
    """A write that was cut off leaves the start of a record, and never its end."""
    return bool(line) and OPENING.startswith(line[: len(OPENING)]) and not re.search(rb'"hash":"\w{64}"\}', line[-400:])


def files_of(path: str) -> list[str]:
    """The log's rotated files, the oldest first, and then the log itself."""
    folder, name = os.path.split(os.path.abspath(path))
    endings = (each.removeprefix(f"{name}.") for each in os.listdir(folder) if each.startswith(f"{name}."))
    numbers = sorted((int(ending) for ending in endings if re.fullmatch(r"[1-9]\d{0,3}", ending)), reverse=True)
    return [f"{path}.{number}" for number in numbers] + ([path] if os.path.exists(path) else [])
