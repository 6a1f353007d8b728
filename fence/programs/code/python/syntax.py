"""Reads Python that the interpreter under Fence rejects, which may be older than the one that will run it.

tree-sitter knows the newer syntax. Each statement is spelled the older way and then handed to `ast`.
"""

import ast
import warnings
from typing import TYPE_CHECKING, NamedTuple

from fence.shell.holes import HOLE

if TYPE_CHECKING:
    from tree_sitter import Node

_DEFINITIONS = ("function_definition", "class_definition")


class Program(NamedTuple):
    statements: list[ast.stmt]
    unread: list[str]
    """The pieces that could not be understood."""


def read(code: str) -> Program:
    statements = _parsed(code)
    if statements is not None:
        return Program(statements, [])

    import tree_sitter
    import tree_sitter_python

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    program = Program([], [])
    for node in parser.parse(code.encode(errors="replace")).root_node.named_children:
        _add_statement(program, node)
    return program


def _parsed(code: str) -> list[ast.stmt] | None:
    # A hole outside a string stood for a number or a name; inside one it is just a character.
    for text in (code, HOLE.sub("_", code)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def _add_statement(program: Program, node: "Node") -> None:
    if node.type == "comment":
        return
    # Under a heading of its own, a statement keeps the indentation that it has.
    code = _older_spelling(node)
    if indentation := " " * node.start_point.column:
        code = f"if True:\n{indentation}{code}"
    statements = _parsed(code)
    if statements is not None:
        program.statements.extend(statements)
    elif _has_a_body(node):
        _add_bodies(program, node)
    else:
        program.unread.append(_text(node))


def _has_a_body(node: "Node") -> bool:
    return any(child.type in ("block", *_DEFINITIONS) for child in node.children)


def _add_bodies(program: Program, node: "Node") -> None:
    """The statement as a whole cannot be read, so whatever it holds is taken to run."""
    for child in node.named_children:
        if child.type == "block":
            for statement in child.named_children:
                _add_statement(program, statement)
        elif _has_a_body(child):
            _add_bodies(program, child)
        elif child.type != "comment":
            program.unread.append(_text(child))


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _older_spelling(node: "Node") -> str:
    if node.type == "type_alias_statement":
        return "pass"
    if node.type == "type_parameter" and node.parent and node.parent.type in _DEFINITIONS:
        return ""
    if node.type == "string":
        return _as_a_sum(node)
    if node.type == "concatenated_string":
        strings = [_as_a_sum(child) for child in node.named_children if child.type == "string"]
        return f"({' + '.join(strings)})"
    # Anything else keeps its own text, with each child respelled.
    source = node.text or b""
    pieces = []
    done = 0
    for child in node.children:
        pieces.append(source[done : child.start_byte - node.start_byte].decode(errors="replace"))
        pieces.append(_older_spelling(child))
        done = child.end_byte - node.start_byte
    pieces.append(source[done:].decode(errors="replace"))
    return "".join(pieces)


def _as_a_sum(string: "Node") -> str:
    """`f"a{b["c"]}"` becomes `("a" + str(b["c"]))`."""
    opening, *parts, closing = string.children
    if not any(part.type == "interpolation" for part in parts):
        return _text(string)
    quote = _text(closing)
    prefix = "r" if "r" in _text(opening).lower() else ""
    terms = []
    for part in parts:
        if expression := part.child_by_field_name("expression"):
            terms.append(f"str(({_older_spelling(expression)}))")
        else:
            content = _text(part).replace("{{", "{").replace("}}", "}")
            terms.append(f"{prefix}{quote}{content}{quote}")
    return f"({' + '.join(terms)})"
