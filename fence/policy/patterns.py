"""Globs in rules. None of them can take more than polynomial time."""

import fnmatch
import functools
import re

from fence.shell.globs import TooMany, braces
from fence.system import drives
from fence.system.portable import os
from fence.system.spelling import real_path

_SPECIAL = frozenset("*?[{")


@functools.lru_cache(maxsize=4096)
def _alternatives(pattern: str) -> tuple[str, ...]:
    if "{" not in pattern:
        return (pattern,)
    # `[{]` is a brace that stands for itself.
    shielded = pattern.replace("[{]", "\0")
    try:
        return tuple(option.replace("\0", "[{]") for option in braces(shielded, "*"))
    except TooMany:
        return (pattern,)


def fits(text: str, patterns: list[str]) -> bool:
    return bool(patterns) and _any_of(tuple(patterns)).match(text) is not None


@functools.lru_cache(maxsize=4096)
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    regexes = [fnmatch.translate(option) for pattern in patterns for option in _alternatives(pattern)]
    return re.compile("|".join(regexes))


def may_fit(start: str, end: str, patterns: list[str]) -> bool:
    """Could some text with this start and this end fit one of them?"""
    for option in (option for pattern in patterns for option in _alternatives(pattern)):
        fixed_parts = re.split(r"[*?]|\[.+?\]", option)
        if len(fixed_parts) == 1:
            if option.startswith(start) and option.removeprefix(start).endswith(end):
                return True
            continue
        head, tail = fixed_parts[0], fixed_parts[-1]
        if (head.startswith(start) or start.startswith(head)) and (tail.endswith(end) or end.endswith(tail)):
            return True
    return False


def escape(text: str) -> str:
    return "".join(f"[{character}]" if character in "*?[{," else character for character in text)


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name]


def anchored(pattern: str, base: str, home: str, *, any_depth: bool) -> list[list[str]]:
    """A path glob's alternatives, each as the names along an absolute path."""
    results = []
    for option in _alternatives(drives.rooted(pattern) or pattern):
        start, glob = _start_and_rest(option, base, home, any_depth=any_depth)
        fixed, wild = _split_at_first_wildcard(_names(glob))
        # Facts have their symlinks resolved, so the fixed part of a glob must be too.
        written = os.path.normpath(os.path.join(start, *fixed))
        for folder in {written, real_path(written)}:
            results.append([*map(escape, _names(folder)), *wild])
    return results


def _start_and_rest(glob: str, base: str, home: str, *, any_depth: bool) -> tuple[str, str]:
    """The folder in which a glob starts, and the glob from there on."""
    if glob.endswith("/"):
        glob += "**"
    if glob == "~" or glob.startswith("~/"):
        return home, glob.removeprefix("~")
    if glob.startswith(("/", "**")):
        return "/", glob
    if any_depth and "/" not in glob:
        return base, f"**/{glob}"
    return base, glob


def _split_at_first_wildcard(names: list[str]) -> tuple[list[str], list[str]]:
    for index, name in enumerate(names):
        if not _SPECIAL.isdisjoint(name):
            return names[:index], names[index:]
    return names, []


def path_fits(path: str, globs: list[list[str]]) -> bool:
    names = _names(path)
    return any(_has_last_name_of(glob, names) and len(glob) in _positions_reached(names, glob) for glob in globs)


def _has_last_name_of(glob: list[str], names: list[str]) -> bool:
    """A quick way to rule most paths out."""
    for pattern in reversed(glob):
        if pattern != "**":
            return bool(fnmatch.filter(names, pattern))
    return True


def may_fit_below(folder: str, globs: list[list[str]]) -> bool:
    names = _names(folder)
    return any(_positions_reached(names, glob) for glob in globs)


def _positions_reached(names: list[str], glob: list[str]) -> set[int]:
    """How far into the glob these names can lead. `**` takes any number of names, so there may be several answers."""
    positions = _with_double_stars_skipped({0}, glob)
    for name in names:
        reached = set()
        for position in positions:
            if position == len(glob):
                continue
            if glob[position] == "**":
                reached.add(position)
            elif fnmatch.fnmatchcase(name, glob[position]):
                reached.add(position + 1)
        positions = _with_double_stars_skipped(reached, glob)
    return positions


def _with_double_stars_skipped(positions: set[int], glob: list[str]) -> set[int]:
    result = set(positions)
    for position in positions:
        while position < len(glob) and glob[position] == "**":
            position += 1
            result.add(position)
    return result
