"""Wildcards and braces."""

import fnmatch
import functools
import itertools
import re
from typing import NamedTuple

from fence.shell import glob_groups
from fence.shell.holes import ALSO_HIDDEN, ANY_CHARACTER, BRACKET, GROUP, STAR, WILDCARDS
from fence.stakes.disk import Disk, Shape
from fence.system.budget import Look, Unanswered
from fence.system.portable import os
from fence.system.regexes import compiled

MOST_MATCHES = 20_000
MOST_BRACE_WORDS = 1024
# Words that still hold a group take a step too.
_MOST_BRACE_STEPS = 4 * MOST_BRACE_WORDS
_GLOBSTAR = STAR * 2
_CHARACTER_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:ascii:]": "\x00-\x7f",
    "[:blank:]": " \t",
    "[:cntrl:]": "\x00-\x1f\x7f",
    "[:digit:]": "0-9",
    "[:graph:]": '"-~!',
    "[:lower:]": "a-z",
    "[:print:]": " -~",
    "[:punct:]": '"-/!:-@[-`{-~',
    "[:space:]": " \t-\r",
    "[:upper:]": "A-Z",
    "[:word:]": "a-zA-Z0-9_",
    "[:xdigit:]": "0-9a-fA-F",
}
PATTERN_PART = compiled(r"\[[!^]?+\]?+(?:\[:\w+:\]|[^\]])*+\]|\\?.", re.DOTALL)
"""A set in brackets, or one character with the backslash that quotes it."""
_MARKS = {ord("*"): STAR, ord("?"): ANY_CHARACTER}
_WILDCARD = compiled(f"[{STAR}{ANY_CHARACTER}{BRACKET}{GROUP}]")
_NUMBER_RANGE = compiled(r"(-?\d{1,9})\.\.(-?\d{1,9})(?:\.\.-?\d+)?")
_LETTER_RANGE = compiled(r"([A-Za-z])\.\.([A-Za-z])")
_BRACE_SYNTAX = compiled(r"[{},]")
_LONGEST_SPELLED_RANGE = 26


class TooMany(Exception):
    """A pattern or a brace expansion stands for more than can be listed."""


class _BraceGroup(NamedTuple):
    start: int
    end: int
    options: list[str]


def activate(text: str) -> str:
    """Marks the wildcards in unquoted text."""
    if "(" in text:
        text = glob_groups.marked(text)
    if "[" in text and "]" in text:
        text = text.replace("[", BRACKET)
    if "*" in text or "?" in text:
        text = text.translate(_MARKS)
    return text


def has_wildcards(text: str) -> bool:
    return not text.isascii() and bool(_WILDCARD.search(text))


def with_hidden(pattern: str) -> list[str]:
    """The pattern, and those for the hidden names that it also matches under `dotglob`."""
    folder, slash, name = pattern.rstrip("/").rpartition("/")
    ending = "/" * pattern.endswith("/")
    if glob_groups.starts_with_one(name):
        return [f"{folder}{slash}{ALSO_HIDDEN}{name}{ending}"]
    if name.startswith(STAR):
        return [pattern, f"{folder}{slash}.{name}{ending}", *_spelled_with_a_dot(folder + slash, name, ending)]
    return [pattern]


def _spelled_with_a_dot(folder: str, name: str, ending: str) -> list[str]:
    """`*.env` then also matches `.env`."""
    rest = name.lstrip(STAR)
    return [folder + rest + ending] if rest.startswith(".") else []


def matches(text: str, pattern: str) -> bool:
    if GROUP in pattern:
        return glob_groups.matches(text, pattern, _matches_simply)
    return _matches_simply(text, pattern)


def _matches_simply(text: str, pattern: str) -> bool:
    return bool(_compiled(pattern).match(text))


def leads_to(parts: list[str], names: list[str], *, or_inside: bool) -> bool:
    """Do a pattern's parts match the names along a path, or with `or_inside` those of a folder above it?"""
    if not parts:
        return or_inside or not names
    if not names:
        return False
    part, *later_parts = parts
    if part == _GLOBSTAR and later_parts:
        return any(leads_to(later_parts, names[skipped:], or_inside=or_inside) for skipped in range(len(names)))
    return _matches_name(names[0], part) and leads_to(later_parts, names[1:], or_inside=or_inside)


def _matches_name(name: str, part: str) -> bool:
    """A hidden name is matched only by a pattern that spells out its dot."""
    if name.startswith(".") and not (part.startswith(".") or glob_groups.reaches_hidden_names(part)):
        return False
    return matches(name, part)


def fits(text: str, pattern: str, *, caseless: bool = False) -> bool:
    """For a pattern that a program reads itself, as find does. Its `*` also matches a slash and a leading dot."""
    return bool(_compiled_as_written(pattern, caseless).match(text))


@functools.lru_cache(maxsize=512)
def _compiled(pattern: str) -> re.Pattern[str]:
    # Only the marked wildcards count. A plain `*`, `?`, `[` or backslash was quoted.
    parts = []
    for part in PATTERN_PART.findall(re.sub(r"[*?[\\]", r"\\\g<0>", pattern).translate(WILDCARDS)):
        is_a_set = part.startswith("[")
        parts.append(re.sub(r"\\(.)", r"\1", part) if is_a_set else part)
    return re.compile(fnmatch.translate("".join(map(_in_fnmatch_syntax, parts))))


@functools.lru_cache(maxsize=512)
def _compiled_as_written(pattern: str, caseless: bool) -> re.Pattern[str]:
    translated = "".join(map(_in_fnmatch_syntax, PATTERN_PART.findall(pattern)))
    return re.compile(fnmatch.translate(translated), re.IGNORECASE if caseless else re.NOFLAG)


def _in_fnmatch_syntax(part: str) -> str:
    """Python's patterns know no backslash, no `[^…]` and no `[:class:]`."""
    if part.startswith("\\"):
        character = part[-1]
        return f"[{character}]" if character in "*?[" else character
    if part == "[":
        return "[[]"
    if part.startswith("[^"):
        part = "[!" + part.removeprefix("[^")
    return re.sub(r"(?<!^)\[:\w+:\]", lambda name: _CHARACTER_CLASSES.get(name[0], name[0]), part)


def expand(disk: Disk, pattern: str) -> list[str]:
    """The existing paths that an absolute pattern matches."""
    try:
        paths = _candidates(disk, pattern, Look(disk.budget))
    except Unanswered as error:
        raise TooMany from error
    only_folders = pattern.endswith("/")
    found = []
    for candidate in paths:
        path = disk.resolve(candidate, follow=only_folders)
        shape = disk.shape(path)
        if shape is Shape.MISSING or (only_folders and shape is not Shape.FOLDER):
            continue
        found.append(path)
    return found


def _candidates(disk: Disk, pattern: str, look: Look) -> list[str]:
    parts = [part for part in pattern.split("/") if part]
    paths = ["/"]
    for number, part in enumerate(parts, 1):
        is_last = number == len(parts)
        if part == _GLOBSTAR and not is_last:
            paths = _with_subfolders(disk, paths, look)
        elif has_wildcards(part):
            paths = _matching_entries(disk, paths, part, look)
        else:
            look.count(len(paths))
            paths = [os.path.join(folder, part) for folder in paths]
        if len(paths) > MOST_MATCHES:
            raise TooMany
    return paths


def _matching_entries(disk: Disk, folders: list[str], part: str, look: Look) -> list[str]:
    found = []
    for folder in folders:
        for name in disk.names(disk.resolve(folder), look):
            if _matches_name(name, part):
                found.append(os.path.join(folder, name))
    return found


def _with_subfolders(disk: Disk, folders: list[str], look: Look) -> list[str]:
    """`**` as zsh and globstar read it, which covers what a plain `*` would match."""
    found = list(folders)
    for folder in found:  # The list grows on the way, so this reaches every depth.
        inner = (os.path.join(folder, name) for name in disk.names(folder, look) if not name.startswith("."))
        found += [path for path in inner if disk.shape(path) is Shape.FOLDER and "node_modules" not in path]
        if len(found) > MOST_MATCHES:
            raise TooMany
    return found


def braces(text: str, any_number: str) -> list[str]:
    """Brace expansion. A long range of numbers becomes `any_number`."""
    done: list[str] = []
    pending = [text]
    for _ in range(_MOST_BRACE_STEPS):
        if not pending:
            return done
        word = pending.pop()
        if group := _first_group(word, any_number):
            before, after = word[: group.start], word[group.end :]
            pending.extend(before + option + after for option in reversed(group.options))
        else:
            done.append(word)
    raise TooMany


def _first_group(word: str, any_number: str) -> _BraceGroup | None:
    """The first pair of braces to close that holds a list or a range."""
    # For each brace that is still open: where it stands, and where its commas do.
    opened: list[list[int]] = []
    for sign in _BRACE_SYNTAX.finditer(word):
        if sign[0] == "{":
            opened.append([sign.start()])
        elif opened and sign[0] == ",":
            opened[-1].append(sign.start())
        elif opened:
            cuts = [*opened.pop(), sign.start()]
            options = [word[left + 1 : right] for left, right in itertools.pairwise(cuts)]
            if len(options) == 1:
                options = _range_members(options[0], any_number)
            if options:
                return _BraceGroup(cuts[0], sign.end(), options)
    return None


def _range_members(text: str, any_number: str) -> list[str]:
    """What `a..e` or `1..5` stands for. Empty if the text is not a range."""
    if letters := _LETTER_RANGE.fullmatch(text):
        low, high = sorted(map(ord, letters.groups()))
        return [chr(code) for code in range(low, high + 1)]
    numbers = _NUMBER_RANGE.fullmatch(text)
    if not numbers:
        return []
    first, last = numbers.groups()
    low, high = sorted((int(first), int(last)))
    if high - low >= _LONGEST_SPELLED_RANGE:
        return [any_number]
    width = len(first) if first.startswith("0") else 0
    return [str(number).zfill(width) for number in range(low, high + 1)]
