"""Reads one word's quoting and expansions, which neither parser reports reliably."""

import re
from abc import ABC, abstractmethod
from typing import Self

from fence.shell.syntax.tree import MAX_DEPTH, Arithmetic, Node, Parameter, Part, Substitution, Text, Word

_BARE = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_HEREDOC = re.compile(r"[^\\$`]+")
_IN_BRACES = re.compile(r"""[^}'"\\$`]+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED_NAME = re.compile(r"([#!]?)([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])(?:\[([^\]}]*)\])?")
_OPERATOR = re.compile(r":?[-=?+]|##?|%%?|//?|\^\^?|,,?|[:@]")
_ANSI_BODY = re.compile(r"((?:[^'\\]|\\.)*+)'", re.DOTALL)
_ANSI_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|(.))", re.DOTALL)
_ANSI_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))
_BACKTICKS = re.compile(r"((?:[^`\\]|\\.)*+)`", re.DOTALL)
_PARENTHESIS = re.compile(r"[()]")


class Unterminated(Exception):
    """A quote or a bracket is never closed."""


class TooDeep(Exception):
    pass


def unescape(text: str) -> str:
    """Backslash escapes as `$'…'`, `printf` and `echo -e` read them."""

    def character(escape: re.Match[str]) -> str:
        octal, byte, point, letter = escape.groups()
        if letter:
            return _ANSI_LETTERS.get(letter, escape[0])
        return chr(int(octal, 8) if octal else int(byte or point, 16))

    return _ANSI_ESCAPE.sub(character, text)


class WordReader(ABC):
    def __init__(self, text: str, depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise TooDeep
        self.text, self.at, self.depth = text, 0, depth

    @abstractmethod
    def commands(self, *, until_parenthesis: bool) -> Node:
        """The commands from here to the end, or to the `)` that closes a substitution."""

    def word(self) -> Word:
        parts: list[Part] = []
        while self.at < len(self.text):
            if bare := _BARE.match(self.text, self.at):
                self.at = bare.end()
                parts.append(Text(bare[0] + self._extended_glob(bare[0])))
            elif self.text.startswith(("<(", ">("), self.at):
                parts.append(self._substitution(quoted=False))
            elif not self._special(parts, quoted=False):
                break
        return tuple(parts)

    def heredoc_body(self, body: str) -> Word:
        reader = self._nested(body)
        parts: list[Part] = []
        try:
            reader._expanding(parts, _IN_HEREDOC, escapable="$`\\")
        except Unterminated:
            parts.append(Text(body[reader.at :], quoted=True))
        return tuple(parts)

    def arithmetic(self, opening: str) -> Arithmetic | None:
        """Reads `((…))`, unless the parentheses turn out to be two subshells."""
        start, level = self.at + len(opening), 0
        for bracket in _PARENTHESIS.finditer(self.text, start):
            level += 1 if bracket[0] == "(" else -1
            if level > MAX_DEPTH:
                raise TooDeep
            if level < 0:
                if not self.text.startswith("))", bracket.start()):
                    return None
                source, self.at = self.text[self.at : bracket.end() + 1], bracket.end() + 1
                return Arithmetic(source, self.heredoc_body(self.text[start : bracket.start()]))
        raise Unterminated

    def _nested(self, text: str) -> Self:
        return type(self)(text, self.depth + 1)

    def _extended_glob(self, before: str) -> str:
        if before[-1] not in "?*+@!" or not self.text.startswith("(", self.at):
            return ""
        start, level = self.at, 0
        for bracket in _PARENTHESIS.finditer(self.text, start):
            level += 1 if bracket[0] == "(" else -1
            if level == 0:
                self.at = bracket.end()
                return self.text[start : self.at]
        raise Unterminated

    def _special(self, parts: list[Part], *, quoted: bool) -> bool:
        """Reads the quote, escape or expansion that starts here, if one does."""
        match self.text[self.at]:
            case "'":
                end = self.text.find("'", self.at + 1)
                if end < 0:
                    raise Unterminated
                parts.append(Text(self.text[self.at + 1 : end], quoted=True))
                self.at = end + 1
            case '"':
                self.at += 1
                count = len(parts)
                self._expanding(parts, _IN_QUOTES, escapable='$`\\"')
                if self.at >= len(self.text):
                    raise Unterminated
                self.at += 1
                if len(parts) == count:
                    parts.append(Text("", quoted=True))
            case "\\":
                if (escaped := self.text[self.at + 1 : self.at + 2]) != "\n":
                    parts.append(Text(escaped or "\\", quoted=True))
                self.at += 2
            case "$" if self.text.startswith("$'", self.at):
                parts.append(Text(unescape(self._take(_ANSI_BODY, skip=2)), quoted=True))
            case "$" if self.text.startswith('$"', self.at):
                self.at += 1
            case "$" | "`":
                parts.append(self._expansion(quoted=quoted))
            case _:
                return False
        return True

    def _take(self, body: re.Pattern[str], skip: int) -> str:
        if not (found := body.match(self.text, self.at + skip)):
            raise Unterminated
        self.at = found.end()
        return found[1]

    def _expanding(self, parts: list[Part], plain: re.Pattern[str], escapable: str) -> None:
        """Text in which only `$`, backticks and a few escapes count."""
        while self.at < len(self.text):
            if run := plain.match(self.text, self.at):
                parts.append(Text(run[0], quoted=True))
                self.at = run.end()
            elif self.text[self.at] == "\\":
                pair = self.text[self.at : self.at + 2]
                if pair != "\\\n":
                    parts.append(Text(pair[-1] if pair[-1] in escapable else pair, quoted=True))
                self.at += 2
            elif self.text[self.at] == '"':
                return
            else:
                parts.append(self._expansion(quoted=True))

    def _expansion(self, *, quoted: bool) -> Part:
        start = self.at
        if self.text[start] == "`":
            escaped = r'\\([$`\\"])' if quoted else r"\\([$`\\])"
            inner = re.sub(escaped, r"\1", self._take(_BACKTICKS, skip=1))
            body = self._nested(inner).commands(until_parenthesis=False)
            return Substitution(self.text[start : self.at], body, quoted)
        if self.text.startswith("$((", start) and (sum_ := self.arithmetic("$((")):
            return sum_
        if self.text.startswith("$(", start):
            return self._substitution(quoted=quoted)
        if self.text.startswith("${", start):
            return self._braced(quoted=quoted)
        if name := _NAME.match(self.text, start + 1):
            self.at = name.end()
            return Parameter(f"${name[0]}", name[0], quoted)
        self.at += 1
        return Text("$", quoted=True)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooDeep

    def _substitution(self, *, quoted: bool) -> Substitution:
        start = self.at
        self.at += 2
        self._descend()
        body = self.commands(until_parenthesis=True)
        self.depth -= 1
        return Substitution(self.text[start : self.at], body, quoted, self.text[start])

    def _braced(self, *, quoted: bool) -> Parameter:
        start = self.at
        self.at += 2
        self._descend()
        name, operator, index = "", "", None
        if head := _BRACED_NAME.match(self.text, self.at):
            name, self.at = head[1] + head[2], head.end()
            index = None if head[3] is None else self.heredoc_body(head[3])
            if found := _OPERATOR.match(self.text, self.at):
                operator, self.at = found[0], found.end()
        parts: list[Part] = []
        while not self.text.startswith("}", self.at):
            if self.at >= len(self.text):
                raise Unterminated
            if run := _IN_BRACES.match(self.text, self.at):
                parts.append(Text(run[0]))
                self.at = run.end()
            else:
                self._special(parts, quoted=quoted)
        self.at += 1
        self.depth -= 1
        return Parameter(self.text[start : self.at], name, quoted, operator, tuple(parts), index)
