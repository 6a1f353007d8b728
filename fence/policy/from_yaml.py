"""Turns the events of the YAML parser into nodes."""

import codecs
import json
import re
from collections.abc import Iterator

import yaml

from fence.policy.document import Node, Unreadable

_MOST_NODES = 100_000
_MOST_LEVELS = 32
_ESCAPE = re.compile(rb"\\(?P<surrogate_pair>u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})|\\.")
# Word processors and chat windows curl quotes. A backslash between double ones could be meant either way.
_IN_CURLY_QUOTES = re.compile(r"[\u201c-\u201e][^\u201c-\u201e\\]*[\u201c\u201d]|[\u2018\u2019][^\u2018\u2019]*\u2019")
_NULLS = ("", "~", "null", "Null", "NULL")


def parse(data: bytes) -> Node:
    is_json = data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    if is_json:
        data = _ESCAPE.sub(_as_one_character, data)
    try:
        documents = _documents(data)
    except yaml.MarkedYAMLError as error:
        line = _line_of(error)
        if is_json:
            raise Unreadable(line, f"this is not valid JSON: {error.problem}") from error
        raise Unreadable(line, f"this is not valid YAML: {error.problem}{_hint(data, line)}") from error
    except yaml.YAMLError as error:
        raise Unreadable(None, "this is not UTF-8 text, or UTF-16 with a byte order mark; save it as UTF-8") from error
    if not documents:
        return Node(None, 1)
    if len(documents) > 1:
        raise Unreadable(documents[1].line, "a second YAML document starts here; a file holds one")
    return documents[0]


def _documents(data: bytes) -> list[Node]:
    """Those that are not empty."""
    events = yaml.parse(data, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    documents = []
    for event in events:
        if isinstance(event, yaml.NodeEvent):
            root = _node(event, events, anchors={}, level=0)
            if root.value is not None:
                documents.append(root)
    return documents


def _line_of(error: yaml.MarkedYAMLError) -> int | None:
    mark = error.problem_mark or error.context_mark
    if mark is None:
        return None
    return mark.line + 1


def _as_one_character(escape: re.Match[bytes]) -> bytes:
    """JSON escapes an emoji as two halves, which YAML refuses."""
    if not escape["surrogate_pair"]:
        return escape[0]
    character = json.loads(b'"%s"' % escape[0])
    return b"\\U%08x" % ord(character)


def _hint(data: bytes, line_number: int | None) -> str:
    lines = data.splitlines()
    if line_number is None or line_number > len(lines):
        return ""
    line = lines[line_number - 1]
    if b"\t" in line:
        return "; indent with spaces, not tabs"
    if any(quote.encode() in line for quote in "\u2018\u201c\u201d"):
        return "; it has curly quotes, and YAML needs straight ones"
    if re.search(rb"[\s\[,]\*", line):
        return "; put quotes around text that starts with *"
    return ""


def _node(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Node], level: int) -> Node:
    """The value that starts with `event`. The rest of it is taken from `events`."""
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
        children, size = _children(events, anchors, level + 1, line)
        if isinstance(event, yaml.MappingStartEvent):
            node = Node(_mapping(children), line, size)
        else:
            node = Node(children, line, size)
    if anchor := getattr(event, "anchor", None):
        anchors[anchor] = node
    return node


def _children(events: Iterator[yaml.Event], anchors: dict[str, Node], level: int, line: int) -> tuple[list[Node], int]:
    """The values up to the end of the collection that starts on `line`, and that collection's size."""
    children = []
    size = 1
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            break
        child = _node(event, events, anchors, level)
        children.append(child)
        size += child.size
        if size > _MOST_NODES:
            raise Unreadable(line, f"it holds more than {_MOST_NODES:,} values once its aliases are expanded")
    return children, size


def _scalar(event: yaml.ScalarEvent, line: int) -> Node:
    if event.style:
        return Node(event.value, line, is_quoted=True)
    if _IN_CURLY_QUOTES.fullmatch(event.value):
        return Node(event.value[1:-1], line, is_quoted=True)
    if event.value in _NULLS:
        return Node(None, line)
    return Node(event.value, line)


def _mapping(children: list[Node]) -> dict[str, Node]:
    """Keys and values take turns in `children`."""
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
