"""The few kinds of node into which every language is translated. Statements and expressions are not told apart."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

THIS = "<this>"
CONSTRUCTOR = "constructor"
EXPORTS = "exports"


class Exit(IntEnum):
    """The ways to leave the ordinary flow, from the nearest to the farthest."""

    CONTINUE = 1
    BREAK = 2
    RETURN = 3
    RAISE = 4
    END = 5


class Node:
    pass


@dataclass
class Constant(Node):
    value: str | float | None


@dataclass
class Name(Node):
    name: str


@dataclass
class Member(Node):
    """Both `owner.key` and `owner[key]`."""

    owner: Node
    key: Node


@dataclass
class Template(Node):
    parts: list[Node]


@dataclass
class Items(Node):
    items: list[Node]


@dataclass
class Spread(Node):
    value: Node


@dataclass
class Pair(Node):
    key: Node
    value: Node


@dataclass
class Fields(Node):
    """Holds pairs and spreads."""

    entries: list[Node]


@dataclass
class Default(Node):
    """A target of an assignment, with the value that it takes if it is given none."""

    target: Node
    value: Node


@dataclass
class Operation(Node):
    operator: str
    operands: list[Node]


@dataclass
class Logical(Node):
    """`and`, `or` or `??`, whose right side may not be reached."""

    operator: str
    left: Node
    right: Node


@dataclass
class Invoke(Node):
    function: Node
    arguments: list[Node]
    keywords: Fields | None = None


@dataclass
class Function(Node):
    name: str
    parameters: list[Node]
    body: Node
    yields: bool = False
    takes_this: bool = False
    is_getter: bool = False
    hints: dict[str, str] = field(default_factory=dict)
    """The types of the parameters, as they are written."""


@dataclass
class Class(Node):
    bases: list[Node]
    body: list[Node]


@dataclass
class Import(Node):
    module: str
    member: str | None = None


@dataclass
class Assign(Node):
    target: Node
    value: Node
    declares: bool = True
    """False if the name may belong to a scope further out."""


@dataclass
class Declare(Node):
    """Makes a name belong to the function, as JavaScript's `var` does."""

    name: str


@dataclass
class Breakable(Node):
    """What a `break` leaves, though it is no loop."""

    body: Node


@dataclass
class Block(Node):
    """Its value is that of its last node."""

    nodes: list[Node]
    has_scope: bool = False


@dataclass
class If(Node):
    test: Node
    then: Node
    otherwise: Node


@dataclass
class For(Node):
    target: Node
    source: Node
    body: Node


@dataclass
class While(Node):
    test: Node
    body: Node
    step: Node


@dataclass
class Try(Node):
    body: Node
    handler: Node | None
    final: Node


@dataclass
class Jump(Node):
    exit: Exit
    value: Node


@dataclass
class Yield(Node):
    value: Node


@dataclass
class Opaque(Node):
    """Something whose value is not worked out. What it holds still runs."""

    parts: list[Node]


NOTHING = Constant(None)


def member(owner: Node, name: str) -> Member:
    return Member(owner, Constant(name))


def inherited(method: Node) -> tuple[Node, list[Node]]:
    """The function and the first argument with which a base's method is called on the object at hand."""
    return member(method, "call"), [Name(THIS)]


def within(node: Node) -> Iterator[Node]:
    """The node and all that it holds."""
    pending: list[object] = [node]
    while pending:
        found = pending.pop()
        if isinstance(found, list):
            pending.extend(found)
        elif isinstance(found, Node):
            yield found
            pending.extend(vars(found).values())
