"""Reads a YAML file into values that remember their line. Scalars stay text until a shape types them."""

import stat
from collections.abc import Iterable
from typing import Any, NamedTuple

from fence.errors import FenceError
from fence.system import cache
from fence.system.portable import native, open, os

MOST_BYTES = 1_000_000


class Problem(NamedTuple):
    file: str
    line: int | None
    text: str

    def __str__(self) -> str:
        if self.line:
            return f"{native(self.file)}:{self.line}: {self.text}"
        return f"{native(self.file)}: {self.text}"


def error_for(problems: Iterable[Problem]) -> FenceError:
    return FenceError("\n".join(map(str, problems)))


class Unreadable(Exception):
    def __init__(self, line: int | None, text: str) -> None:
        self.line = line
        self.text = text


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
    if not cache.is_in_use():
        return _parse(data)
    return _from_tuples(cache.remembered(("document", data), lambda: _as_tuples(_parse(data))))


def _parse(data: bytes) -> Node:
    from fence.policy import from_yaml

    return from_yaml.parse(data)


def _as_tuples(node: Node) -> tuple[Any, ...]:
    """The cache takes no classes."""
    value: object = node.value
    if isinstance(node.value, dict):
        value = {key: _as_tuples(child) for key, child in node.value.items()}
    elif isinstance(node.value, list):
        value = [_as_tuples(child) for child in node.value]
    return (value, *node[1:])


def _from_tuples(stored: tuple[Any, ...]) -> Node:
    value, line, size, key_line, is_quoted = stored
    if isinstance(value, dict):
        value = {key: _from_tuples(child) for key, child in value.items()}
    elif isinstance(value, list):
        value = [_from_tuples(child) for child in value]
    return Node(value, line, size, key_line, is_quoted)
