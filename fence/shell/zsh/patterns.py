"""zsh's patterns. Here a pattern is plain text, in which a backslash stands before whatever was quoted."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from fence.shell import globs
from fence.shell.holes import ANY_CHARACTER, BRACKET, STAR, as_written
from fence.shell.syntax.tree import MAX_DEPTH, Text
from fence.system.regexes import compiled

_SPECIAL = compiled(r"[\\*?[()|<^~#]")
_ESCAPED = compiled(r"\\(.)", re.DOTALL)
_TOKEN = compiled(r"\(#[a-zA-Z]\)|<\d{0,18}-\d{0,18}>|\[[!^]?+\]?+(?:\[:\w+:\]|[^\]]){0,200}+\]|\\?.", re.DOTALL)
_DIGITS = compiled(r"\d{1,18}")
_EXTENDED_SIGNS = frozenset("^~#")
_MOST_TOKENS = 2000
_MOST_ALTERNATIVES = 64


class Unreadable(Exception):
    """The parentheses do not pair, or the pattern is too large to match."""


def of_parts(parts: Iterable[Text]) -> str:
    """A wildcard that a variable holds, such as a loop's, counts even in quotes."""
    return as_written("".join(quoted(part.text) if part.quoted else part.text for part in parts))


def quoted(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def unquoted(pattern: str) -> str:
    return _ESCAPED.sub(r"\1", pattern)


def tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(pattern)


def marked(pattern: str) -> str:
    """In the form that the rest of the walk reads, which knows only `*`, `?` and `[…]`."""
    return "".join(map(_marked_token, tokens(pattern)))


def _marked_token(token: str) -> str:
    if _is_a_set(token):
        return BRACKET + unquoted(token[1:])
    return {"*": STAR, "?": ANY_CHARACTER}.get(token) or unquoted(token)


def _is_a_set(token: str) -> bool:
    return len(token) > 1 and token.startswith("[")


def _is_a_range(token: str) -> bool:
    return len(token) > 1 and token.startswith("<")


def needs_matching(token: str, *, extended: bool) -> bool:
    """Is it more than the simple wildcards and their alternatives can say?"""
    return _is_a_range(token) or (extended and (token in _EXTENDED_SIGNS or token.startswith("(#")))


def alternatives(pattern: str, *, extended: bool) -> list[str] | None:
    """`*.(c|h)` as `*.c` and `*.h`, marked. None if simple wildcards cannot say it."""
    found = tokens(pattern)
    if any(needs_matching(token, extended=extended) for token in found):
        return None
    if "(" not in found and "|" not in found:
        return [marked(pattern)]
    try:
        return _spelled_out(_parsed(pattern, extended=False))
    except Unreadable:
        return None


class _Choice(NamedTuple):
    options: tuple[tuple["_Piece", ...], ...]


class _Repeated(NamedTuple):
    piece: "_Piece"
    at_least_once: bool


class _Without(NamedTuple):
    """`kept~excluded`. `^excluded` keeps a `*`."""

    kept: _Choice
    excluded: _Choice


_Piece = str | _Choice | _Repeated | _Without
_ANYTHING = _Choice((("*",),))


def _spelled_out(choice: _Choice) -> list[str]:
    texts: list[str] = []
    for option in choice.options:
        starts = [""]
        for piece in option:
            endings = _spelled_out(piece) if isinstance(piece, _Choice) else [_marked_token(str(piece))]
            starts = [start + ending for start in starts for ending in endings]
            if len(texts) + len(starts) > _MOST_ALTERNATIVES:
                raise Unreadable
        texts += starts
    return texts


@functools.lru_cache(maxsize=256)
def _parsed(pattern: str, *, extended: bool) -> _Choice:
    pending = [token for token in reversed(tokens(pattern)) if not (extended and token.startswith("(#"))]
    nesting_signs = sum(token in ("(", "^", "~", "#") for token in pending)
    if len(pending) > _MOST_TOKENS or nesting_signs > MAX_DEPTH:
        raise Unreadable
    choice = _choice(pending, extended=extended)
    if pending:
        raise Unreadable
    return choice


def _choice(pending: list[str], *, extended: bool) -> _Choice:
    options = []
    while True:
        pieces = _sequence(pending, extended=extended)
        while pending and pending[-1] == "~":
            pending.pop()
            pieces = (_Without(_Choice((pieces,)), _Choice((_sequence(pending, extended=extended),))),)
        options.append(pieces)
        if not pending or pending[-1] != "|":
            return _Choice(tuple(options))
        pending.pop()


def _sequence(pending: list[str], *, extended: bool) -> tuple[_Piece, ...]:
    pieces: list[_Piece] = []
    while pending and pending[-1] not in ("|", ")"):
        if extended and pending[-1] == "~" and len(pending) > 1:
            break
        token = pending.pop()
        if token == "(":
            pieces.append(_choice(pending, extended=extended))
            if not pending:
                raise Unreadable
            pending.pop()
        elif extended and token == "^":
            pieces.append(_Without(_ANYTHING, _Choice((_sequence(pending, extended=extended),))))
        elif extended and token == "#" and pieces:
            last = pieces.pop()
            pieces.append(_Repeated(last.piece, True) if isinstance(last, _Repeated) else _Repeated(last, False))
        else:
            pieces.append(token)
    return tuple(pieces)


class Matcher:
    """Holds one pattern against one text. It follows every way at once, so no pattern takes exponential time."""

    def __init__(self, pattern: str, text: str, *, extended: bool, caseless: bool = False) -> None:
        if caseless or (extended and "(#i)" in pattern):
            pattern, text = pattern.lower(), text.lower()
        self._pattern = _parsed(pattern, extended=extended)
        self._text = text
        self._known: dict[tuple[int, int], set[int]] = {}

    def matches(self) -> bool:
        return len(self._text) in self.ends(0)

    def ends(self, start: int) -> set[int]:
        """Where a match that starts here can end."""
        return self._ends(self._pattern, start)

    def _ends(self, piece: _Piece, start: int) -> set[int]:
        if isinstance(piece, str):
            return self._token_ends(piece, start)
        key = id(piece), start
        if key not in self._known:
            self._known[key] = self._group_ends(piece, start)
        return self._known[key]

    def _group_ends(self, group: _Choice | _Repeated | _Without, start: int) -> set[int]:
        if isinstance(group, _Without):
            return self._ends(group.kept, start) - self._ends(group.excluded, start)
        if isinstance(group, _Choice):
            return {end for option in group.options for end in self._sequence_ends(option, start)}
        reached = set() if group.at_least_once else {start}
        fresh = {start}
        while fresh:
            fresh = {end for at in fresh for end in self._ends(group.piece, at)} - reached
            reached |= fresh
        return reached

    def _sequence_ends(self, pieces: tuple[_Piece, ...], start: int) -> set[int]:
        reached = {start}
        for piece in pieces:
            if not reached:
                break
            starts = [min(reached)] if piece == "*" else reached
            reached = {end for at in starts for end in self._ends(piece, at)}
        return reached

    def _token_ends(self, token: str, start: int) -> set[int]:
        if token == "*":
            return set(range(start, len(self._text) + 1))
        if _is_a_range(token):
            return self._number_ends(token, start)
        character = self._text[start : start + 1]
        if _is_a_set(token):
            fits = globs.matches(character, _marked_token(token))
        else:
            fits = token == "?" or character == token[-1]
        return {start + 1} if fits and character else set()

    def _number_ends(self, token: str, start: int) -> set[int]:
        low, high = token[1:-1].split("-")
        digits = _DIGITS.match(self._text, start)
        numbers = {end: int(self._text[start:end]) for end in range(start + 1, digits.end() + 1)} if digits else {}
        return {end for end, number in numbers.items() if int(low or 0) <= number <= int(high or number)}
