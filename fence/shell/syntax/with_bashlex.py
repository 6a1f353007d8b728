"""Lowers bashlex's reading of an outline to the neutral tree."""

import functools
import threading
from collections.abc import Iterator
from typing import Any

import bashlex

from fence.shell.syntax.outline import Outline, Rejected, chain
from fence.shell.syntax.tree import For, Function, If, Node, Subshell, While, literal

_parser_lock = threading.Lock()


def lower(outline: Outline) -> Node:
    nodes = _parse(outline.text)
    if nodes is None:
        raise Rejected
    return _block(nodes, outline)


@functools.lru_cache(maxsize=1024)
def _parse(text: str) -> list[Any] | None:
    try:
        with _parser_lock:
            return list(bashlex.parse(text))
    # bashlex reports what it cannot read in all of these ways.
    except (bashlex.errors.ParsingError, NotImplementedError, AssertionError, AttributeError, TypeError):
        return None


def _block(nodes: list[Any], outline: Outline) -> Node:
    return chain(item for node in nodes for item in _items(node, outline))


def _items(node: Any, outline: Outline) -> Iterator[Node | str]:
    match node.kind:
        case "list" | "pipeline":
            for part in node.parts:
                yield from _items(part, outline)
        case "operator":
            yield node.op
        case "pipe":
            yield "|"
        case "reservedword":
            yield node.word
        case "command" if len(node.parts) == 1 and node.pos[0] in outline.slots:
            yield outline.slots[node.pos[0]]
        case "function":
            name = literal(outline.slots[node.pos[0]].words[0])
            yield Function(name or "", _block([node.body], outline))
        case "compound":
            yield outline.redirected(_compound(node.list, outline), node.pos[1])
        case _:
            raise Rejected


def _compound(parts: list[Any], outline: Outline) -> Node:
    first = parts[0]
    if first.kind == "reservedword":
        body = _block(parts[1:-1], outline)
        return Subshell(body) if first.word == "(" else body
    blocks = [_block([part], outline) for part in first.parts if part.kind not in ("reservedword", "word")]
    if first.kind == "if":
        branches = list(zip(blocks[::2], blocks[1::2], strict=False))
        return If(branches, blocks[-1] if len(blocks) % 2 else None)
    if first.kind == "for":
        name, *values = (outline.slots[part.pos[0]].words for part in first.parts if part.kind == "word")
        return For(literal(name[0]) or "", values[0] if values else None, blocks[-1])
    return While(blocks[0], blocks[1], until=first.kind == "until")
