"""The syntax of cmd and its batch files. Variables stay as they are written, since the walk expands them."""

from __future__ import annotations

import re
from typing import NamedTuple

from fence.shell.syntax.tree import MAX_DEPTH, Unread


class Redirect(NamedTuple):
    descriptor: str
    operator: str
    file: str


class Command(NamedTuple):
    text: str
    """With its quotes. Each command splits its own line."""


class Redirected(NamedTuple):
    body: Node
    redirects: list[Redirect]


class Group(NamedTuple):
    items: list[Node]


class Chain(NamedTuple):
    """Commands with `&`, `&&` or `||` between them."""

    first: Node
    rest: list[tuple[str, Node]]


class Pipeline(NamedTuple):
    stages: list[Node]


class If(NamedTuple):
    test: str
    """`exist`, `defined`, `errorlevel`, or an operator that compares."""
    operands: tuple[str, ...]
    negated: bool
    ignores_case: bool
    body: Node
    otherwise: Node | None


class For(NamedTuple):
    switches: frozenset[str]
    option: str
    """The folder after `/r`, or the settings after `/f`."""
    variable: str
    items: str
    body: Node


class Label(NamedTuple):
    name: str


Node = Command | Redirected | Group | Chain | Pipeline | If | For | Label | Unread

_QUOTED = r'"[^"\n]*"?'
_WORD = rf'(?:{_QUOTED}|[^\s"&|<>()=])++'
_SPACE = re.compile(r"(?:[^\S\n]|\^\n)*+")
_BEFORE_A_COMMAND = re.compile(r"(?:[^\S\n]|[@,;]|\^\n)*+")
_REMARK = re.compile(r"(?:rem(?![^\s./])|::)[^\n]*", re.IGNORECASE)
_LABEL = re.compile(r":([^\s:]*)[^\n]*")
_OPERATOR = re.compile(r"&&|\|\||&")
_PIPE = re.compile(r"\|(?!\|)")
_REDIRECT = re.compile(
    rf'(?P<descriptor>(?<![^\s)"])\d)?(?P<operator>>>|>|<)(?:&\d|[^\S\n]*(?P<file>(?:{_QUOTED}|[^\s"&|<>)])*+))'
)
_PIECE = re.compile(rf"\^\n?(?P<escaped>.?)|{_QUOTED}|[^\s\"^&|<>)]+|[^\S\n]+|\)", re.DOTALL)
_IF = re.compile(
    rf"if\s+(?P<caseless>/i\s+)?(?P<not>not\s+)?(?:(?P<test>exist|defined|errorlevel)\s+(?P<operand>{_WORD})"
    rf"|(?P<left>{_WORD})\s*(?P<operator>==|\b(?:equ|neq|lss|leq|gtr|geq)\b)\s*(?P<right>{_WORD}))",
    re.IGNORECASE,
)
_ELSE = re.compile(r"else(?=[\s(])", re.IGNORECASE)
_FOR = re.compile(
    rf"for\s+(?P<switches>(?:/[dlrf]\s*)*+)(?:(?P<option>{_QUOTED}|\S+)\s+)??%%?(?P<variable>[^\s%])\s+in\s*"
    r"""\((?P<items>(?:"[^"\n]*"|\^.|[^)]){0,8191}+)\)\s*do(?=[\s(@])""",
    re.IGNORECASE,
)
_REST_OF_LINE = re.compile(r"[^\n]*")
_ARGUMENT_PART = re.compile(r'(?P<slashes>\\*+)(?P<quote>")|(?P<space>\s+)|\\+|[^\\"\s]+')
_BUILT_INS_WORD = re.compile(rf'(?:{_QUOTED}|[^\s",;=])+')


class _TooDeep(Exception):
    pass


def parse(text: str) -> list[Node]:
    """One node for each line, or for the lines that parentheses hold together."""
    return _Scanner(text).lines()


def words(line: str) -> list[str]:
    """As cmd's own commands split their line: a backslash escapes nothing, and a comma parts words too."""
    return [word.replace('"', "") for word in _BUILT_INS_WORD.findall(line)]


def arguments(line: str) -> list[str]:
    """As other programs split their line, where a backslash escapes a quote."""
    found: list[list[str]] = [[]]
    is_quoted = False
    for part in _ARGUMENT_PART.finditer(line):
        if part["quote"]:
            pairs, is_escaped = divmod(len(part["slashes"]), 2)
            found[-1].append("\\" * pairs + '"' * is_escaped)
            if not is_escaped:
                is_quoted = not is_quoted
        elif part["space"] and not is_quoted:
            found.append([])
        else:
            found[-1].append(part[0])
    return ["".join(pieces) for pieces in found if pieces]


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text.replace("\r", "")
        self.at = 0
        self.depth = 0
        self.open_groups = 0

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def _accept(self, start: str) -> bool:
        is_there = self.text.startswith(start, self.at)
        self.at += is_there
        return is_there

    def lines(self) -> list[Node]:
        nodes: list[Node] = []
        while self.at < len(self.text):
            start = self.at
            try:
                nodes.append(self._chain())
            except _TooDeep:
                self.depth = self.open_groups = 0
                self._take(_REST_OF_LINE)
                nodes.append(Unread(self.text[start : self.at], too_deep=True))
            self._accept("\n")
        return nodes

    def _group(self) -> Group:
        self.open_groups += 1
        items = []
        while self.at < len(self.text) and not self._accept(")"):
            items.append(self._chain())
            self._accept("\n")
        self.open_groups -= 1
        return Group(items)

    def _chain(self) -> Node:
        if self.depth >= MAX_DEPTH:
            raise _TooDeep
        self.depth += 1
        first = self._pipeline()
        rest = []
        while operator := self._take(_OPERATOR):
            rest.append((operator[0], self._pipeline()))
        self.depth -= 1
        return Chain(first, rest) if rest else first

    def _pipeline(self) -> Node:
        stages = [self._command()]
        while self._take(_PIPE):
            stages.append(self._command())
        return Pipeline(stages) if len(stages) > 1 else stages[0]

    def _command(self) -> Node:
        self._take(_BEFORE_A_COMMAND)
        if self._take(_REMARK):
            return Group([])
        if label := self._take(_LABEL):
            return Label(label[1].lower())
        if found := self._take(_IF):
            return self._if(found)
        if found := self._take(_FOR):
            switches = frozenset(re.findall(r"[dlrf]", found["switches"].lower()))
            return For(switches, found["option"] or "", found["variable"], found["items"], self._chain())
        redirects: list[Redirect] = []
        body: Node
        if self._accept("("):
            body = self._group()
            self._take(_SPACE)
            while self._redirect(redirects):
                self._take(_SPACE)
        else:
            body = self._simple_command(redirects)
        return Redirected(body, redirects) if redirects else body

    def _if(self, found: re.Match[str]) -> If:
        body = self._chain()
        otherwise = self._chain() if self._take(_ELSE) else None
        test = (found["test"] or found["operator"]).lower()
        operands = (found["operand"],) if found["test"] else (found["left"], found["right"])
        return If(test, operands, bool(found["not"]), bool(found["caseless"]), body, otherwise)

    def _redirect(self, redirects: list[Redirect]) -> bool:
        found = self._take(_REDIRECT)
        if found and found["file"]:
            redirects.append(Redirect(found["descriptor"] or "", found["operator"], found["file"]))
        return found is not None

    def _simple_command(self, redirects: list[Redirect]) -> Command:
        pieces = []
        while not (self.open_groups and self.text.startswith(")", self.at)):
            if self._redirect(redirects):
                continue
            piece = self._take(_PIECE)
            if piece is None:
                break
            pieces.append(piece[0] if piece["escaped"] is None else piece["escaped"])
        return Command("".join(pieces).lstrip())
