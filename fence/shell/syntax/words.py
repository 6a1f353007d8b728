"""Reads one word's quoting and expansions, which neither parser reports reliably."""

import re
from abc import ABC, abstractmethod
from typing import Self

from fence.shell.syntax.tree import MAX_DEPTH, Arithmetic, Node, Parameter, Part, Substitution, Text, Word
from fence.system.regexes import compiled

_BARE = compiled(r"""[^ \t\n|&;()<>'"\\$`]+""")
_IN_QUOTES = compiled(r'[^"\\$`]+')
_IN_HEREDOC = compiled(r"[^\\$`]+")
_IN_BRACES = compiled(r"""[^}'"\\$`]+""")
_NAME = compiled(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED_NAME = compiled(r"(?P<name>[#!]?(?:[A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-]))(?:\[(?P<subscript>[^\]}]*)\])?")
_OPERATOR = compiled(r":?[-=?+]|##?|%%?|//?|\^\^?|,,?|[:@]")
_ANSI_BODY = compiled(r"((?:[^'\\]|\\.)*+)'", re.DOTALL)
_ANSI_ESCAPE = compiled(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|(.))", re.DOTALL)
_ANSI_LETTERS = {
    "a": "\a",
    "b": "\b",
    "e": "\x1b",
    "f": "\f",
    "n": "\n",
    "r": "\r",
    "t": "\t",
    "v": "\v",
    "\\": "\\",
    "'": "'",
    '"': '"',
}
_BACKTICKS = compiled(r"((?:[^`\\]|\\.)*+)`", re.DOTALL)
_PARENTHESIS = compiled(r"[()]")
_CONTINUATION = "\\\n"


class Unterminated(Exception):
    """A quote or a bracket is never closed."""


class TooDeep(Exception):
    """Substitutions or brackets are nested more than MAX_DEPTH levels deep."""


def unescape(text: str) -> str:
    """Backslash escapes as `$'…'`, `printf` and `echo -e` read them."""

    def character(escape: re.Match[str]) -> str:
        octal, byte, code_point, letter = escape.groups()
        if letter:
            return _ANSI_LETTERS.get(letter, escape[0])
        if octal:
            return chr(int(octal, 8))
        return chr(int(byte or code_point, 16))

    return _ANSI_ESCAPE.sub(character, text)


class WordReader(ABC):
    def __init__(self, text: str, depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise TooDeep
        self.text = text
        self.at = 0
        self.depth = depth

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
        start = self.at
        inner_start = start + len(opening)
        inner_end = self._closing_parenthesis(inner_start, most_levels=MAX_DEPTH)
        if not self.text.startswith("))", inner_end):
            return None
        self.at = inner_end + len("))")
        return Arithmetic(self.text[start : self.at], self.heredoc_body(self.text[inner_start:inner_end]))

    def _closing_parenthesis(self, start: int, *, most_levels: int | None = None) -> int:
        """Where the parenthesis that was opened just before `start` is closed."""
        level = 0
        for bracket in _PARENTHESIS.finditer(self.text, start):
            if bracket[0] == "(":
                level += 1
                if most_levels is not None and level > most_levels:
                    raise TooDeep
            elif level == 0:
                return bracket.start()
            else:
                level -= 1
        raise Unterminated

    def _nested(self, text: str) -> Self:
        return type(self)(text, self.depth + 1)

    def _extended_glob(self, before: str) -> str:
        """Reads the parentheses of a pattern such as `!(a|b)`, if they start here."""
        if before[-1] not in "?*+@!" or not self.text.startswith("(", self.at):
            return ""
        start = self.at
        self.at = self._closing_parenthesis(start + 1) + 1
        return self.text[start : self.at]

    def _special(self, parts: list[Part], *, quoted: bool) -> bool:
        """Reads the quote, escape or expansion that starts here, if one does."""
        match self.text[self.at]:
            case "'":
                parts.append(self._single_quoted())
            case '"':
                parts.extend(self._double_quoted())
            case "\\":
                self._backslash(parts)
            case "$" if self.text.startswith("$'", self.at):
                body = self._quoted_body("$'", _ANSI_BODY)
                before_any_nul, _, _ = unescape(body).partition("\0")
                parts.append(Text(before_any_nul, quoted=True))
            case "$" if self.text.startswith('$"', self.at):
                self.at += 1  # A string to translate reads like any other in double quotes.
            case "$" | "`":
                parts.append(self._expansion(quoted=quoted))
            case _:
                return False
        return True

    def _single_quoted(self) -> Text:
        start = self.at + 1
        end = self.text.find("'", start)
        if end < 0:
            raise Unterminated
        self.at = end + 1
        return Text(self.text[start:end], quoted=True)

    def _double_quoted(self) -> list[Part]:
        self.at += 1
        parts: list[Part] = []
        self._expanding(parts, _IN_QUOTES, escapable='$`\\"')
        if self.at >= len(self.text):
            raise Unterminated
        self.at += 1
        if not parts:
            return [Text("", quoted=True)]
        return parts

    def _backslash(self, parts: list[Part]) -> None:
        pair = self.text[self.at : self.at + 2]
        if pair != _CONTINUATION:
            # At the very end of the text, the last character is the backslash itself.
            parts.append(Text(pair[-1], quoted=True))
        self.at += 2

    def _quoted_body(self, opening: str, body: re.Pattern[str]) -> str:
        """Reads from an opening quote to past the closing one, and returns what stands between."""
        found = body.match(self.text, self.at + len(opening))
        if not found:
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
                if pair[-1] in escapable:
                    parts.append(Text(pair[-1], quoted=True))
                elif pair != _CONTINUATION:
                    parts.append(Text(pair, quoted=True))
                self.at += 2
            elif self.text[self.at] == '"':
                return
            else:
                parts.append(self._expansion(quoted=True))

    def _expansion(self, *, quoted: bool) -> Part:
        start = self.at
        if self.text[start] == "`":
            return self._backticks(quoted=quoted)
        if self.text.startswith("$((", start) and (arithmetic := self.arithmetic("$((")):
            return arithmetic
        if self.text.startswith("$(", start):
            return self._substitution(quoted=quoted)
        if self.text.startswith("${", start):
            return self._braced(quoted=quoted)
        if name := _NAME.match(self.text, start + 1):
            self.at = name.end()
            return Parameter(f"${name[0]}", name[0], quoted)
        self.at += 1
        return Text("$", quoted=True)

    def _backticks(self, *, quoted: bool) -> Substitution:
        start = self.at
        escape = r'\\([$`\\"])' if quoted else r"\\([$`\\])"
        script = re.sub(escape, r"\1", self._quoted_body("`", _BACKTICKS))
        body = self._nested(script).commands(until_parenthesis=False)
        return Substitution(self.text[start : self.at], body, quoted)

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
        return Substitution(self.text[start : self.at], body, quoted, sigil=self.text[start])

    def _braced(self, *, quoted: bool) -> Parameter:
        start = self.at
        self.at += 2
        self._descend()
        name = ""
        operator = ""
        subscript = None
        if head := _BRACED_NAME.match(self.text, self.at):
            self.at = head.end()
            name = head["name"]
            if head["subscript"] is not None:
                subscript = self.heredoc_body(head["subscript"])
            if found := _OPERATOR.match(self.text, self.at):
                self.at = found.end()
                operator = found[0]
        argument = self._until_closing_brace(quoted=quoted)
        self.depth -= 1
        return Parameter(self.text[start : self.at], name, quoted, operator, argument, subscript)

    def _until_closing_brace(self, *, quoted: bool) -> Word:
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
        return tuple(parts)
