"""The syntax tree of PowerShell. Statements and expressions are one kind, since each has a value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fence.shell.syntax.tree import Unread


class Literal(NamedTuple):
    text: str
    quoted: bool = True


class Template(NamedTuple):
    """Text with variables in it."""

    parts: list[Node]
    quoted: bool = True


class Variable(NamedTuple):
    name: str
    """With its scope or drive, as in `env:PATH`."""
    splats: bool = False


class Array(NamedTuple):
    """`a, b` or `@(…)`"""

    items: list[Node]


class Table(NamedTuple):
    pairs: list[tuple[Node, Node]]


class Block(NamedTuple):
    statements: list[Node]


class Declared(NamedTuple):
    """A parameter of a script or a function."""

    name: str
    is_switch: bool
    default: Node | None


class Script(NamedTuple):
    """A whole file, a function's body, or code in braces that is passed around as a value."""

    source: str
    parameters: list[Declared]
    body: Block


class TypeName(NamedTuple):
    name: str


class Cast(NamedTuple):
    type: str
    operand: Node


class Member(NamedTuple):
    target: Node
    name: Node
    arguments: list[Node] | None
    """None for a property."""


class Index(NamedTuple):
    target: Node
    key: Node


class Unary(NamedTuple):
    operator: str
    operand: Node


class Operation(NamedTuple):
    """Operators that are applied from left to right."""

    first: Node
    rest: list[tuple[str, Node]]


class Flag(NamedTuple):
    """`-Name`, or `-Name:value`"""

    name: str
    value: Node | None = None


class Verbatim(NamedTuple):
    """What follows `--%`."""

    text: str


class Command(NamedTuple):
    name: Node
    arguments: list[Node]
    dotted: bool = False
    """Run with `.`, and so in the caller's scope."""


class Redirect(NamedTuple):
    stream: str
    appends: bool
    file: Node


class Redirected(NamedTuple):
    body: Node
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    stages: list[Node]


class Chain(NamedTuple):
    """Pipelines with `&&` and `||` between them."""

    first: Node
    rest: list[tuple[str, Node]]


class Assignment(NamedTuple):
    target: Node
    operator: str
    """The `+` of `+=`; empty for a plain one."""
    value: Node


class If(NamedTuple):
    branches: list[tuple[Node, Node]]
    otherwise: Node | None


class ForEach(NamedTuple):
    variable: str
    items: Node
    body: Node


class Loop(NamedTuple):
    """`for`, `while` and `do`"""

    start: Node
    body: Node


class Switch(NamedTuple):
    subject: Node
    arms: list[tuple[Node, Node]]
    is_exact: bool


class Try(NamedTuple):
    body: Node
    handlers: list[Node]
    last: Node | None


class Function(NamedTuple):
    name: str
    script: Script


class Process(NamedTuple):
    """The part of a function that runs once for each object piped to it."""

    body: Node


class Jump(NamedTuple):
    keyword: str
    value: Node | None


Node = (
    Literal | Template | Variable | Array | Table | Block | Script | TypeName | Cast | Member | Index | Unary
    | Operation | Flag | Verbatim | Command | Redirected | Pipeline | Chain | Assignment | If | ForEach | Loop
    | Switch | Try | Function | Process | Jump | Unread
)  # fmt: skip


def descendants(node: Node) -> Iterator[object]:
    """The node and everything in it, in the order of the text."""
    pending: list[object] = [node]
    while pending:
        item = pending.pop()
        yield item
        if isinstance(item, tuple | list):
            pending.extend(reversed(item))
