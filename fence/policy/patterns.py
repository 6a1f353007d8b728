"""Globs in rules. None of them can take more than polynomial time."""

import fnmatch
import functools
import os
import re
from fnmatch import fnmatchcase, translate

from fence.shell.globs import TooMany, braces

_SPECIAL = frozenset("*?[{")


@functools.lru_cache(maxsize=4096)
def _alternatives(pattern: str) -> tuple[str, ...]:
    try:
        return tuple(braces(pattern, "*")) if "{" in pattern else (pattern,)
    except TooMany:
        return (pattern,)


def fits(text: str, patterns: list[str]) -> bool:
    return bool(patterns) and _any_of(tuple(patterns)).match(text) is not None


@functools.lru_cache(maxsize=4096)
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(option) for pattern in patterns for option in _alternatives(pattern)))


def escape(text: str) -> str:
    return "".join(f"[{character}]" if character in "*?[{," else character for character in text)


def anchored(pattern: str, base: str, home: str, *, any_depth: bool) -> list[list[str]]:
    """A path glob's alternatives, each as the names along an absolute path."""
    results = []
    for option in _alternatives(pattern):
        option = option + "**" if option.endswith("/") else option
        if option == "~" or option.startswith("~/"):
            start, option = home, option[2:]
        elif option.startswith(("/", "**")):
            start = "/"
        else:
            start, option = base, f"**/{option}" if any_depth and "/" not in option else option
        names = [name for name in option.split("/") if name]
        fixed = next((n for n, name in enumerate(names) if not _SPECIAL.isdisjoint(name)), len(names))
        # Facts have their symlinks resolved, so the fixed part of a glob must be too.
        written = os.path.normpath(os.path.join(start, *names[:fixed]))
        for folder in {written, os.path.realpath(written)}:
            results.append([*(escape(name) for name in folder.split("/") if name), *names[fixed:]])
    return results


def path_fits(path: str, globs: list[list[str]]) -> bool:
    names = [name for name in path.split("/") if name]
    return any(_ends_among(names, glob) and len(glob) in _progress(names, glob) for glob in globs)


def _ends_among(names: list[str], glob: list[str]) -> bool:
    """A quick way to rule most paths out."""
    last = next((name for name in reversed(glob) if name != "**"), None)
    return last is None or bool(fnmatch.filter(names, last))


def may_fit_below(folder: str, globs: list[list[str]]) -> bool:
    names = [name for name in folder.split("/") if name]
    return any(_progress(names, glob) for glob in globs)


def _progress(names: list[str], glob: list[str]) -> set[int]:
    """How far into the glob these names can lead."""

    def with_skips(positions: set[int]) -> set[int]:
        for position in sorted(positions):
            while glob[position : position + 1] == ["**"]:
                positions.add(position := position + 1)
        return positions

    positions = with_skips({0})
    for name in names:
        open_ = (position for position in positions if position < len(glob))
        positions = with_skips({at + (glob[at] != "**") for at in open_ if fnmatchcase(name, glob[at])})
    return positions
