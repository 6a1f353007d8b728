"""Reads a YAML file into values that remember their line. Scalars stay text until a shape types them."""

import codecs
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import yaml

from fence.errors import FenceError

MOST_BYTES = 1_000_000
_MOST_NODES = 100_000
_MOST_LEVELS = 32
_ESCAPE = re.compile(rb"\\(u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})|\\.")
# Word processors and chat windows curl quotes. A backslash between double ones could be meant either way.
_IN_CURLY_QUOTES = re.compile(r"[\u201c-\u201e][^\u201c-\u201e\\]*[\u201c\u201d]|[\u2018\u2019][^\u2018\u2019]*\u2019")
_NULLS = ("", "~", "null", "Null", "NULL")


class Problem(NamedTuple):
    file: str
    line: int | None
    text: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.text}"


def error_for(problems: Iterable[Problem]) -> FenceError:
    return FenceError("\n".join(map(str, problems)))


class Unreadable(Exception):
    def __init__(self, line: int | None, text: str) -> None:
        self.line, self.text = line, text


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node] | None"
    line: int
    size: int = 1
    """How many nodes it would be with every alias written out."""
    key_line: int = 0
    is_quoted: bool = False


def read_bytes(path: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(None, "this is not a regular file")
        with open(path, "rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Unreadable(None, f"it cannot be read ({error.strerror})") from error


def parse(data: bytes) -> Node:
    if len(data) > MOST_BYTES:
        raise Unreadable(None, "it is larger than 1 MB")
    is_json = data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    data = _ESCAPE.sub(_as_one_character, data) if is_json else data
    try:
        events = yaml.parse(data, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        starts = (event for event in events if isinstance(event, yaml.NodeEvent))
        documents = [node for event in starts if (node := _node(event, events, {}, 0)).value is not None]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else None
        hint = _hint(b"".join(data.splitlines()[line - 1 : line]) if line else b"")
        raise Unreadable(
            line, f"this is not valid {'JSON' if is_json else 'YAML'}: {error.problem}{'' if is_json else hint}"
        ) from error
    except yaml.YAMLError as error:
        raise Unreadable(None, "this is not UTF-8 text, or UTF-16 with a byte order mark; save it as UTF-8") from error
    if len(documents) > 1:
        raise Unreadable(documents[1].line, "a second YAML document starts here; a file holds one")
    return documents[0] if documents else Node(None, 1)


def _as_one_character(escape: re.Match[bytes]) -> bytes:
    """JSON escapes an emoji as two halves, which YAML refuses."""
    return b"\\U%08x" % ord(json.loads(b'"%s"' % escape[0])) if escape[1] else escape[0]


def _hint(line: bytes) -> str:
    if b"\t" in line:
        return "; indent with spaces, not tabs"
    if any(quote.encode() in line for quote in "\u2018\u201c\u201d"):
        return "; it has curly quotes, and YAML needs straight ones"
    return "; put quotes around text that starts with *" if re.search(rb"[\s\[,]\*", line) else ""


def _node(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Node], level: int) -> Node:
    line = event.start_mark.line + 1 if event.start_mark else 1
    if level > _MOST_LEVELS:
        raise Unreadable(line, f"it is nested more than {_MOST_LEVELS} levels deep")
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise Unreadable(line, f"*{event.anchor} names no anchor; put quotes around text that starts with *")
        return anchors[str(event.anchor)]
    if isinstance(event, yaml.ScalarEvent):
        node = _scalar(event, line)
    else:
        children, size = [], 1
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            children.append(_node(child, events, anchors, level + 1))
            if (size := size + children[-1].size) > _MOST_NODES:
                raise Unreadable(line, f"it holds more than {_MOST_NODES:,} values once its aliases are expanded")
        node = Node(_mapping(children) if isinstance(event, yaml.MappingStartEvent) else children, line, size)
    if anchor := getattr(event, "anchor", None):
        anchors[anchor] = node
    return node


def _scalar(event: yaml.ScalarEvent, line: int) -> Node:
    if event.style:
        return Node(event.value, line, is_quoted=True)
    if curly := _IN_CURLY_QUOTES.fullmatch(event.value):
        return Node(curly[0][1:-1], line, is_quoted=True)
    return Node(None if event.value in _NULLS else event.value, line)


def _mapping(children: list[Node]) -> dict[str, Node]:
    own: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise Unreadable(key.line, "a key must be text")
        if key.value in own:
            raise Unreadable(key.line, f"duplicate key {key.value!r}, first given on line {own[key.value].key_line}")
        if key.value == "<<" and isinstance(value.value, dict):
            merged |= value.value
        else:
            own[key.value] = value._replace(key_line=key.line)
    return merged | own
