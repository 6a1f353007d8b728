"""A script's keywords and operators, with an `x` wherever a run of words stood.

bashlex and tree-sitter-bash both go wrong on heredocs, substitutions, mixed quotes and the place
of a redirect. An outline has none of these, so they get the grammar alone. Outlines also repeat,
which lets one parse serve many commands.
"""

from collections.abc import Iterable

from fence.shell.syntax.tree import AndOr, Command, Node, Pipeline, Redirect, Redirected, Sequence, Subshell

SEPARATORS = frozenset({";", "&", "&&", "||", "|", "!"})


class Rejected(Exception):
    """A parser cannot read the outline."""


class Outline:
    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.slots: dict[int, Command] = {}
        """The words behind each `x`, by its offset in `text`."""
        self.trailing: dict[int, list[Redirect]] = {}
        """The redirects of a compound command, by the offset at which it ends."""
        self.flat: list[Node | str] = []
        """Commands and separators alone, for text that no parser accepts."""
        self._length = 0

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    @property
    def last(self) -> str:
        return self.tokens[-1] if self.tokens else ";"

    def add(self, token: str) -> None:
        self.tokens.append(token)
        self._length += len(token) + 1
        if token != "x":
            self.flat.append(token if token in SEPARATORS else ";")

    def add_slot(self, *, runs: bool) -> Command:
        command = self.slots[self._length] = Command([], [], [])
        self.add("x")
        if runs:
            self.flat.append(command)
        return command

    def add_trailing(self, redirect: Redirect) -> None:
        self.trailing.setdefault(self._length - 1, []).append(redirect)
        self.flat.append(Command([], [], [redirect]))

    def redirected(self, node: Node, end: int) -> Node:
        return Redirected(node, self.trailing[end]) if end in self.trailing else node


def chain(items: Iterable[Node | str]) -> Node:
    """Groups commands and the separators between them by the shell's precedence."""
    statements: list[Node] = []
    links: list[tuple[str, Node]] = []
    stages: list[Node] = []
    joiner, negated = "", False
    for item in (*items, ";"):
        if not isinstance(item, str):
            stages.append(item)
        elif item == "!":
            negated = not negated
        elif item != "|":
            if stages:
                links.append((joiner, Pipeline(stages, negated) if negated or stages[1:] else stages[0]))
            stages, joiner, negated = [], item, False
            if links and item in (";", "&"):
                statement = AndOr(links[0][1], links[1:]) if links[1:] else links[0][1]
                statements.append(Subshell(statement, background=True) if item == "&" else statement)
                links = []
    return statements[0] if len(statements) == 1 else Sequence(statements)
