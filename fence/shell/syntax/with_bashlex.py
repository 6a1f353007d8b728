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
    items: list[Node | str] = []
    for node in nodes:
        items.extend(_items(node, outline))
    return chain(items)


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
        case "function" if outline.slots[node.pos[0]].words:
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
        if first.word == "(":
            return Subshell(body)
        return body
    blocks = [_block([part], outline) for part in first.parts if part.kind not in ("reservedword", "word")]
    if first.kind == "if":
        return _if(blocks)
    if first.kind == "for":
        return _for(first.parts, blocks[-1], outline)
    return While(blocks[0], blocks[1], until=first.kind == "until")


def _if(blocks: list[Node]) -> If:
    """Conditions and bodies alternate. A block that is left over is the `else`."""
    branches = list(zip(blocks[::2], blocks[1::2], strict=False))
    if len(blocks) % 2 == 1:
        return If(branches, otherwise=blocks[-1])
    return If(branches, otherwise=None)


def _for(parts: list[Any], body: Node, outline: Outline) -> For:
    """The first slot holds the variable. A second one holds the words after `in`."""
    variable, *after_in = [outline.slots[part.pos[0]] for part in parts if part.kind == "word"]
    name = literal(variable.words[0]) or ""
    if after_in:
        return For(name, after_in[0].words, body)
    return For(name, None, body)
