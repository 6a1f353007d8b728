"""The neutral syntax tree. Nothing above it knows which parser ran."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

MAX_DEPTH = 64


class Text(NamedTuple):
    text: str
    quoted: bool = False


class Flags(NamedTuple):
    """What only zsh allows in a parameter, as in `${(s:,:)^${list}[2]}`."""

    letters: str = ""
    """Those in parentheses, and the signs `^=~#+` that may follow them."""
    split_at: str | None = None
    join_with: str | None = None
    inner: Word = ()
    """An expansion that stands in place of the name."""
    subscripts: tuple[Word, ...] = ()


class Parameter(NamedTuple):
    source: str
    name: str
    quoted: bool
    operator: str = ""
    argument: Word = ()
    subscript: Word | None = None
    flags: Flags = Flags()


class Substitution(NamedTuple):
    source: str
    body: Node
    quoted: bool
    sigil: str = "$"
    """`$` for a command's output; `<`, `>` or zsh's `=` for a process that stands in for a file."""


class Arithmetic(NamedTuple):
    source: str
    inner: Word


class Array(NamedTuple):
    items: tuple[Word, ...]


Part = Text | Parameter | Substitution | Arithmetic | Array
Word = tuple[Part, ...]


class Redirect:
    """Mutable, because a heredoc's body is read after the line that opens it."""

    __slots__ = ("descriptor", "operator", "word")

    def __init__(self, descriptor: str, operator: str, word: Word) -> None:
        self.descriptor, self.operator, self.word = descriptor, operator, word


class Assignment(NamedTuple):
    name: str
    value: Word
    appends: bool = False
    subscript: Word | None = None
    """Only for zsh."""


class Command(NamedTuple):
    assignments: list[Assignment]
    words: list[Word]
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    stages: list[Node]
    negated: bool


class AndOr(NamedTuple):
    first: Node
    rest: list[tuple[str, Node]]
    """Each further command, with the `&&` or `||` before it."""


class Sequence(NamedTuple):
    items: list[Node]


class Subshell(NamedTuple):
    body: Node
    background: bool = False


class If(NamedTuple):
    branches: list[tuple[Node, Node]]
    otherwise: Node | None


class While(NamedTuple):
    condition: Node
    body: Node
    until: bool


class For(NamedTuple):
    name: str
    words: list[Word] | None
    """None without `in`: the loop then goes over the script's arguments."""
    body: Node
    further_names: tuple[str, ...] = ()
    """In zsh, `for key value in …` takes several words in each round."""


class Case(NamedTuple):
    word: Word
    arms: list[tuple[list[Word], Node]]
    falls_through: bool


class Function(NamedTuple):
    name: str
    body: Node


class Redirected(NamedTuple):
    body: Node
    redirects: list[Redirect]


class Unread(NamedTuple):
    """Text that could not be parsed."""

    text: str
    too_deep: bool = False


Node = Command | Pipeline | AndOr | Sequence | Subshell | If | While | For | Case | Function | Redirected | Unread


def literal(word: Word) -> str | None:
    """The word's text, if nothing in it expands."""
    texts = [part.text for part in word if isinstance(part, Text)]
    if len(texts) != len(word):
        return None
    return "".join(texts)


def descendants(root: object) -> Iterator[object]:
    """Every node and word part below `root`, those inside substitutions too."""
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Redirect):
            pending.append(item.word)
        elif isinstance(item, tuple | list):
            yield item
            pending.extend(reversed(item))
