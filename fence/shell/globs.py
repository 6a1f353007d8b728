"""Wildcards and braces."""

import fnmatch
import functools
import itertools
import os
import re

from fence.shell.holes import ANY_CHARACTER, BRACKET, STAR, WILDCARDS
from fence.stakes.disk import Disk, Shape
from fence.system.budget import Look, Unanswered

MOST_MATCHES = 20_000
MOST_BRACE_WORDS = 1024
_MARKS = {ord("*"): STAR, ord("?"): ANY_CHARACTER}
_WILDCARD = re.compile(f"[{STAR}{ANY_CHARACTER}{BRACKET}]")
_EXTENDED = re.compile(r"[?*+@!]\([^()]*\)")
_RANGE = re.compile(r"(-?\d{1,9})\.\.(-?\d{1,9})(?:\.\.-?\d+)?|([A-Za-z])\.\.([A-Za-z])")
_BRACE_SYNTAX = re.compile(r"[{},]")
_LONGEST_SPELLED_RANGE = 26


class TooMany(Exception):
    pass


def activate(text: str) -> str:
    """Marks the wildcards in unquoted text."""
    if "(" in text:
        text = _EXTENDED.sub("?*", text)  # Wider than the pattern, so nothing is missed.
    if "[" in text and "]" in text:
        text = text.replace("[", BRACKET)
    return text.translate(_MARKS) if "*" in text or "?" in text else text


def has_wildcards(text: str) -> bool:
    return not text.isascii() and bool(_WILDCARD.search(text))


def matches(text: str, pattern: str) -> bool:
    return bool(_compiled(pattern).match(text))


def leads_to(parts: list[str], names: list[str], *, or_inside: bool) -> bool:
    """Do a pattern's parts match the names along a path, or with `or_inside` those of a folder above it?"""
    if not parts:
        return or_inside or not names
    if not names:
        return False
    if parts[0] == STAR * 2 and parts[1:]:
        return any(leads_to(parts[1:], names[skipped:], or_inside=or_inside) for skipped in range(len(names)))
    is_visible = parts[0].startswith(".") or not names[0].startswith(".")
    return is_visible and matches(names[0], parts[0]) and leads_to(parts[1:], names[1:], or_inside=or_inside)


@functools.lru_cache(maxsize=512)
def _compiled(pattern: str) -> re.Pattern[str]:
    escaped = re.sub(r"[*?[]", r"[\g<0>]", pattern).translate(WILDCARDS).replace("[^", "[!")
    for name, members in {"digit": "0-9", "alpha": "a-zA-Z", "upper": "A-Z", "lower": "a-z"}.items():
        escaped = escaped.replace(f"[:{name}:]", members)
    return re.compile(fnmatch.translate(escaped))


def expand(disk: Disk, pattern: str) -> list[str]:
    """The existing paths that an absolute pattern matches."""
    try:
        paths = _candidates(disk, pattern, Look(disk.budget))
    except Unanswered as error:
        raise TooMany from error
    only_folders = pattern.endswith("/")
    found = (disk.resolve(path, follow=only_folders) for path in paths)
    shapes = ((path, disk.shape(path)) for path in found)
    return [path for path, shape in shapes if shape is Shape.FOLDER or not (only_folders or shape is Shape.MISSING)]


def _candidates(disk: Disk, pattern: str, look: Look) -> list[str]:
    paths, parts = ["/"], [part for part in pattern.split("/") if part]
    for index, part in enumerate(parts):
        if part == STAR * 2 and index + 1 < len(parts):
            paths = _with_subfolders(disk, paths, look)
        elif has_wildcards(part):
            paths = [
                os.path.join(folder, name)
                for folder in paths
                for name in disk.names(disk.resolve(folder), look)
                if (part.startswith(".") or not name.startswith(".")) and matches(name, part)
            ]
        else:
            look.count(len(paths))
            paths = [os.path.join(folder, part) for folder in paths]
        if len(paths) > MOST_MATCHES:
            raise TooMany
    return paths


def _with_subfolders(disk: Disk, folders: list[str], look: Look) -> list[str]:
    """`**` as zsh and globstar read it, which covers what a plain `*` would match."""
    found = list(folders)
    for folder in found:
        inner = (os.path.join(folder, name) for name in disk.names(folder, look) if not name.startswith("."))
        found += [path for path in inner if disk.shape(path) is Shape.FOLDER and "node_modules" not in path]
        if len(found) > MOST_MATCHES:
            raise TooMany
    return found


def braces(text: str, any_number: str) -> list[str]:
    """Brace expansion. A long range of numbers becomes `any_number`."""
    done: list[str] = []
    pending = [text]
    for _ in range(4 * MOST_BRACE_WORDS):
        if not pending:
            return done
        word = pending.pop()
        if group := _first_group(word, any_number):
            start, end, options = group
            pending.extend(word[:start] + option + word[end:] for option in reversed(options))
        else:
            done.append(word)
    raise TooMany


def _first_group(word: str, any_number: str) -> tuple[int, int, list[str]] | None:
    opened: list[list[int]] = []
    for sign in _BRACE_SYNTAX.finditer(word):
        if sign[0] == "{":
            opened.append([sign.start()])
        elif opened and sign[0] == ",":
            opened[-1].append(sign.start())
        elif opened:
            cuts = [*opened.pop(), sign.start()]
            options = [word[left + 1 : right] for left, right in itertools.pairwise(cuts)]
            if len(options) > 1:
                return cuts[0], sign.end(), options
            if span := _RANGE.fullmatch(options[0]):
                return cuts[0], sign.end(), _members(span, any_number)
    return None


def _members(span: re.Match[str], any_number: str) -> list[str]:
    if span[3]:
        low, high = sorted((ord(span[3]), ord(span[4])))
        return [chr(code) for code in range(low, high + 1)]
    low, high = sorted((int(span[1]), int(span[2])))
    width = len(span[1]) if span[1].startswith("0") else 0
    is_long = high - low >= _LONGEST_SPELLED_RANGE
    return [any_number] if is_long else [str(number).zfill(width) for number in range(low, high + 1)]
