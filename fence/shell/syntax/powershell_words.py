"""PowerShell's strings, variables and bare words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from fence.shell.syntax.powershell_tree import Block, Literal, Node, Template, Variable
from fence.shell.syntax.tree import MAX_DEPTH

# PowerShell takes the quotes of a word processor for plain ones.
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e", "''''\"\"\"")
_SPACE = re.compile(r"(?:[^\S\n]+|`\n|<#.*?(?:#>|\Z)|#[^\n]*)*+", re.DOTALL)
_SPACE_AND_LINES = re.compile(r"(?:\s+|`\n|<#.*?(?:#>|\Z)|#[^\n]*)*+", re.DOTALL)
VARIABLE = re.compile(r"\$(?:\{(?P<braced>[^{}\n]*)\}|(?P<name>\w+:(?!:)[\w?]+|\w[\w?]*|[$?^]))")
_SINGLE_QUOTED = re.compile(r"'((?:[^']+|'')*+)'")
_HERE_STRING = re.compile(r"@(['\"])[^\S\n]*(?=\n)")
_PLAIN_IN_STRING = re.compile(r'[^"`$\n]+|.', re.DOTALL)
_PLAIN_IN_WORD = re.compile(r"""[^\s;|&(){},'"`$]+|\$""")
WORD_END = re.compile(r"[\s;|&(){},]|\Z")
_ESCAPE = re.compile(r"`(?:u\{(?P<code>[0-9a-fA-F]{1,4})\}|(?P<character>.?))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "0": "", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "v": "\v"}


class Unreadable(Exception):
    """The text is not PowerShell, or not a form that is known here."""


class TooDeep(Exception):
    pass


class WordScanner(ABC):
    def __init__(self, text: str) -> None:
        self.text = text.translate(_PLAIN_QUOTES).replace("\r\n", "\n").replace("\r", "\n")
        self.at = 0
        self.depth = 0

    @abstractmethod
    def block(self, closer: str) -> Block:
        """The statements up to this bracket, which is used up too."""

    # Moving through the text

    def sees(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.at)

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.at)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = self.peek(pattern)
        if found:
            self.at = found.end()
        return found

    def accept(self, start: str) -> bool:
        is_there = self.sees(start)
        if is_there:
            self.at += len(start)
        return is_there

    def need(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = self.take(pattern)
        if found is None:
            raise Unreadable
        return found

    def expect(self, start: str) -> None:
        self.skip_lines()
        if not self.accept(start):
            raise Unreadable

    def skip_space(self) -> None:
        self.take(_SPACE)

    def skip_lines(self) -> None:
        self.take(_SPACE_AND_LINES)

    def take_on_any_line(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Stays on this line unless it is found."""
        start = self.at
        self.skip_lines()
        found = self.take(pattern)
        if found is None:
            self.at = start
        return found

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= MAX_DEPTH:
            raise TooDeep
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    # Words

    def variable(self) -> Variable | None:
        found = self.take(VARIABLE)
        if found is None:
            return None
        return Variable(found["name"] or found["braced"])

    def string(self) -> Node | None:
        """None if no quoted string starts here."""
        if opening := self.take(_HERE_STRING):
            return self._here_string(opening[1])
        if self.sees("'"):
            return Literal(self.need(_SINGLE_QUOTED)[1].replace("''", "'"))
        if self.accept('"'):
            return _joined(self._expanding('"'), quoted=True)
        return None

    def _here_string(self, quote: str) -> Node:
        closer = f"\n{quote}@"
        if self.accept(closer):
            return Literal("")
        self.at += 1
        if quote == '"':
            return _joined(self._expanding(closer), quoted=True)
        start, end = self.at, self.text.find(closer, self.at)
        if end < 0:
            self.at = len(self.text)
            raise Unreadable
        self.at = end + len(closer)
        return Literal(self.text[start:end])

    def _expanding(self, closer: str) -> list[Node]:
        parts: list[Node] = []
        while True:
            if closer == '"' and self.accept('""'):
                parts.append(Literal('"'))
            elif self.accept(closer):
                return parts
            else:
                parts.append(self._expansion() or Literal(self.need(_PLAIN_IN_STRING)[0]))

    def _expansion(self) -> Node | None:
        if escape := self.take(_ESCAPE):
            if escape["code"]:
                return Literal(chr(int(escape["code"], 16)))
            return Literal(_ESCAPED.get(escape["character"], escape["character"]))
        if self.accept("$("):
            return self.block(")")
        return self.variable()

    def bare_word(self) -> Node:
        """A word that does not start with a quote. One that comes later does not end it."""
        parts: list[Node] = []
        while not self.peek(WORD_END):
            if self.sees("'"):
                parts.append(Literal(self.need(_SINGLE_QUOTED)[1].replace("''", "'")))
            elif self.accept('"'):
                parts += self._expanding('"')
            else:
                parts.append(self._expansion() or Literal(self.need(_PLAIN_IN_WORD)[0]))
        if not parts:
            raise Unreadable
        return _joined(parts, quoted=False)


def _joined(parts: list[Node], *, quoted: bool) -> Node:
    texts = [part.text for part in parts if isinstance(part, Literal)]
    if len(texts) == len(parts):
        return Literal("".join(texts), quoted)
    return Template(parts, quoted)
