"""A script's keywords and operators, with an `x` wherever a run of words stood.

bashlex and tree-sitter-bash both go wrong on heredocs, substitutions, mixed quotes and the place
of a redirect. An outline has none of these, so they get the grammar alone. Outlines also repeat,
which lets one parse serve many commands.
"""

from collections.abc import Iterable

from fence.shell.syntax.tree import AndOr, Command, Node, Pipeline, Redirect, Redirected, Sequence, Subshell

SLOT = "x"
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

    def add(self, token: str) -> None:
        self.tokens.append(token)
        self._length += len(token) + 1
        if token in SEPARATORS:
            self.flat.append(token)
        elif token != SLOT:
            self.flat.append(";")

    def add_slot(self, *, runs: bool) -> Command:
        """A place for words. They are a command if it `runs`, and else a name, a list or patterns."""
        command = Command([], [], [])
        self.slots[self._length] = command
        self.add(SLOT)
        if runs:
            self.flat.append(command)
        return command

    def add_trailing(self, redirect: Redirect) -> None:
        self.trailing.setdefault(self._length - 1, []).append(redirect)
        self.flat.append(Command([], [], [redirect]))

    def redirected(self, node: Node, end: int) -> Node:
        if end in self.trailing:
            return Redirected(node, self.trailing[end])
        return node


def chain(items: Iterable[Node | str]) -> Node:
    """Groups commands and the separators between them by the shell's precedence."""
    statements: list[Node] = []
    links: list[tuple[str, Node]] = []
    stages: list[Node] = []
    joiner = ""
    negated = False
    for item in (*items, ";"):
        if not isinstance(item, str):
            stages.append(item)
        elif item == "!":
            negated = not negated
        elif item != "|":
            if stages:
                links.append((joiner, _pipeline(stages, negated=negated)))
            stages = []
            joiner = item
            negated = False
            if links and item in (";", "&"):
                statements.append(_statement(links, background=item == "&"))
                links = []
    if len(statements) == 1:
        return statements[0]
    return Sequence(statements)


def _pipeline(stages: list[Node], *, negated: bool) -> Node:
    if len(stages) == 1 and not negated:
        return stages[0]
    return Pipeline(stages, negated)


def _statement(links: list[tuple[str, Node]], *, background: bool) -> Node:
    """`links` are pipelines, each with the operator that stood before it."""
    (_, statement), *rest = links
    if rest:
        statement = AndOr(statement, rest)
    if background:
        return Subshell(statement, background=True)
    return statement
