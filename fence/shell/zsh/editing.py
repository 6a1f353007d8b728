"""The operators of `${name…}` that take a pattern."""

from typing import NamedTuple

from fence.shell.syntax.tree import Text, Word
from fence.shell.zsh.patterns import Matcher


def trimmed(matcher: Matcher, text: str, operator: str) -> tuple[str, str]:
    """What `#`, `##`, `%` or `%%` leaves, and what it takes off."""
    is_greedy = len(operator) == 2
    if operator.startswith("#"):
        cut = (max if is_greedy else min)(matcher.ends(0), default=0)
        return text[cut:], text[:cut]
    starts = [start for start in range(len(text) + 1) if len(text) in matcher.ends(start)]
    cut = (min if is_greedy else max)(starts, default=len(text))
    return text[:cut], text[cut:]


class Replacement(NamedTuple):
    """What follows the slash in `${name/old/new}`."""

    old: Word
    new: Word
    at_start: bool
    at_end: bool


def replacement_in(argument: Word, operator: str) -> Replacement:
    """Only a slash that is neither quoted nor in a value ends the pattern. A `#` or `%` ties it to one end."""
    parts = list(argument)
    anchors = "#%" if operator == ":/" else ""
    match parts:
        case [Text(text, quoted=False), *_] if not anchors:
            rest = text.removeprefix("#").removeprefix("%")
            anchors, parts[0] = text.removesuffix(rest), Text(rest)
    for at, part in enumerate(parts):
        if isinstance(part, Text) and not part.quoted and "/" in part.text:
            old, _, new = part.text.partition("/")
            return Replacement((*parts[:at], Text(old)), (Text(new), *parts[at + 1 :]), "#" in anchors, "%" in anchors)
    return Replacement(tuple(parts), (), "#" in anchors, "%" in anchors)


def replaced(matcher: Matcher, text: str, how: Replacement, replacement: str, *, everywhere: bool) -> str:
    at_start, at_end = how.at_start, how.at_end
    pieces = []
    done = 0
    for start in range(1 if at_start else len(text) + 1):
        if start < done:
            continue
        end = max(matcher.ends(start), default=-1)
        fits = end == len(text) if at_end else end > start or (end == start and at_start)
        if fits:
            pieces += [text[done:start], replacement]
            done = end
            if not everywhere or done == len(text):
                break
    return "".join(pieces) + text[done:]
