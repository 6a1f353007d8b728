"""Bash's extended patterns, such as `!(a|b)` and `*.@(c|h)`."""

from collections.abc import Callable

from fence.shell.holes import ALSO_HIDDEN, ANY_CHARACTER, GROUP, STAR
from fence.system.regexes import compiled

Matches = Callable[[str, str], bool]
"""Holds a text against a pattern that has no group."""

_WRITTEN = compiled(r"([?*+@!])\(([^()]*)\)")
_MARKED = compiled(f"([{ANY_CHARACTER}{STAR}+@!]){GROUP}([^)]*)\\)")
_STARTS_WITH_ONE = compiled(f"[{ANY_CHARACTER}{STAR}+@!]{GROUP}")
_SPELLS_A_DOT = compiled(f"[{ANY_CHARACTER}{STAR}+@]{GROUP}(?:[^)]*\\|)?\\.")
_NESTED = compiled(r"\([^)]*\(")
_NEEDS_EXPANDING = compiled(r"""[$`"'\\/{]""")
_MOST_LEVELS = 8
_LONGEST_TEXT = 255


def marked(text: str) -> str:
    """A group with a variable, a quote or another group in it becomes a wider pattern, so that nothing is missed."""
    has_plain_groups = not any(_NEEDS_EXPANDING.search(options) for _, options in _WRITTEN.findall(text))
    if has_plain_groups and not _NESTED.search(text):
        return _WRITTEN.sub(rf"\1{GROUP}\2)", text)
    for _ in range(_MOST_LEVELS):
        text = _WRITTEN.sub("?*", text)
    return text


def starts_with_one(pattern: str) -> bool:
    return bool(_STARTS_WITH_ONE.match(pattern))


def reaches_hidden_names(pattern: str) -> bool:
    return pattern.startswith(ALSO_HIDDEN) or bool(_SPELLS_A_DOT.match(pattern))


def matches(text: str, pattern: str, matches_simply: Matches) -> bool:
    pattern = pattern.removeprefix(ALSO_HIDDEN)
    if len(text) > _LONGEST_TEXT:
        return matches_simply(text, _MARKED.sub(STAR, pattern))
    first, *rest = _MARKED.split(pattern)
    reached = _ends_of_one(text, {0}, [first], matches_simply)
    for sign, options, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        reached = _ends_of_a_group(text, reached, sign, options.split("|"), matches_simply)
        reached = _ends_of_one(text, reached, [after], matches_simply)
    return len(text) in reached


def _ends_of_a_group(text: str, starts: set[int], sign: str, options: list[str], matches_simply: Matches) -> set[int]:
    """Where the group can end, if it begins at one of `starts`."""
    reached: set[int] = set()
    if sign == "!":
        for start in starts:
            reached |= set(range(start, len(text) + 1)) - _ends_of_one(text, {start}, options, matches_simply)
        return reached
    reached = fresh = _ends_of_one(text, starts, options, matches_simply)
    while fresh and sign in (STAR, "+"):
        fresh = _ends_of_one(text, fresh, options, matches_simply) - reached
        reached = reached | fresh
    if sign in (STAR, ANY_CHARACTER):
        return reached | starts
    return reached


def _ends_of_one(text: str, starts: set[int], options: list[str], matches_simply: Matches) -> set[int]:
    if options == [""]:
        return starts
    spans = ((start, end) for start in starts for end in range(start, len(text) + 1))
    return {end for start, end in spans if any(matches_simply(text[start:end], option) for option in options)}
