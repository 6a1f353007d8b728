"""One line of the log, and its place in the chain.

A line is a JSON object that ends with its `signature`, if any, and its `hash`. Each covers the
very bytes before it, so there is no canonical form to agree on.
"""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from fence.system.portable import os
from fence.system.regexes import compiled

VERSION = 1
NO_HASH = "0" * 64
OPENING = b'{"version":'
_HEAD = compiled(rb'\{"version":\d{1,9},"seq":(?P<seq>\d{1,18}),"prev":"(?P<prev>[0-9a-f]{64})"')
_TAIL = compiled(rb',"hash":"(?P<hash>[0-9a-f]{64})"\}\Z')
_TAIL_LENGTH = len(f',"hash":"{NO_HASH}"}}')
_BYTES_SEARCHED_FOR_A_TAIL = 400
_SIGNATURE = b',"signature":"'
_COMPACT = json.JSONEncoder(separators=(",", ":"))

Signer = Callable[[bytes], str]
Checker = Callable[[str, bytes], bool]


class Link(NamedTuple):
    """A record's number, its hash, and the hash of the record before it."""

    seq: int = 0
    hash: str = NO_HASH
    prev: str = NO_HASH


def seal(fields: dict[str, Any], after: Link, sign: Signer | None) -> bytes:
    """The line that puts these fields next in the chain."""
    record = {"version": VERSION, "seq": after.seq + 1, "prev": after.hash, **fields}
    body = _COMPACT.encode(record).encode().removesuffix(b"}")
    if sign:
        body += _SIGNATURE + sign(body).encode() + b'"'
    return body + b',"hash":"%s"}\n' % hashlib.sha256(body).hexdigest().encode()


def link_of(line: bytes) -> Link | None:
    """What a line claims. None if it is not a whole record."""
    head = _HEAD.match(line)
    tail = _TAIL.match(line[-_TAIL_LENGTH:])
    if head is None or tail is None:
        return None
    return Link(int(head["seq"]), tail["hash"].decode(), head["prev"].decode())


def is_intact(line: bytes, link: Link) -> bool:
    return hashlib.sha256(line[:-_TAIL_LENGTH]).hexdigest() == link.hash


def is_signed(line: bytes, check: Checker) -> bool:
    body, found, rest = line[:-_TAIL_LENGTH].rpartition(_SIGNATURE)
    if not found:
        return False
    signature = rest[:-1]  # Without its closing quote.
    return check(signature.decode(errors="replace"), body)


def could_be_torn(line: bytes) -> bool:
    """A write that was cut off leaves the start of a record, and never its end."""
    if not line:
        return False
    starts_like_a_record = line.startswith(OPENING) or OPENING.startswith(line)
    return starts_like_a_record and not re.search(rb'"hash":"\w{64}"\}', line[-_BYTES_SEARCHED_FOR_A_TAIL:])


def rotated_files(path: str) -> list[str]:
    """The oldest first, which has the highest number."""
    folder, name = os.path.split(os.path.abspath(path))
    numbers = []
    for other in os.listdir(folder):
        stem, _, ending = other.rpartition(".")
        if stem == name and re.fullmatch(r"[1-9]\d{0,3}", ending):
            numbers.append(int(ending))
    return [f"{path}.{number}" for number in sorted(numbers, reverse=True)]


def files_of(path: str) -> list[str]:
    """The log's rotated files, the oldest first, and then the log itself."""
    files = rotated_files(path)
    if os.path.exists(path):
        files.append(path)
    return files
