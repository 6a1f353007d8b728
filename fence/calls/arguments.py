"""Finds values in a tool's arguments."""

import functools
import json
import math
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from fence.errors import FenceError

URLS = ("url", "urls", "uri", "endpoint")
_PROSE = frozenset(
    {
        "content",
        "contents",
        "text",
        "body",
        "string",
        "str",
        "patch",
        "diff",
        "prompt",
        "message",
        "description",
        "title",
        "pattern",
        "patterns",
        "query",
        "comment",
        "code",
        "old",
        "new",
        "search",
        "replace",
        "replacement",
        "regex",
        "line",
        "lines",
    }
)
# Only the end of a longer name is read, which keeps the caches small.
LONGEST_NAME = 200
# A huge number is slow to spell out.
_MOST_BITS = 200


class CutShort(FenceError):
    """The agent has passed on only a part of the arguments, and would run the call with all of them."""


@functools.lru_cache(maxsize=1024)
def _split(name: str) -> tuple[str, ...]:
    snake_case = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return tuple(re.findall(r"[a-z0-9]+", snake_case))


def words(name: str) -> tuple[str, ...]:
    """`filePath`, `file_path` and `file-path` are the same two words."""
    return _split(name[-LONGEST_NAME:])


def own_words(tool: str) -> tuple[str, ...]:
    """Without the server's name that an agent puts in front."""
    _, _, own_name = tool.rpartition("__")
    return words(own_name)


@functools.lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return "_".join(words(name))


def strings(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string at any depth, in order, with the words of the nearest key joined by `_`."""
    pending = [(key, value)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, list | tuple):
            pending += ((key, item) for item in reversed(value))
        elif isinstance(value, dict | Mapping):  # The test for a dict is much the quicker one.
            members = [(_key(str(name)[-LONGEST_NAME:]), item) for name, item in value.items()]
            pending += reversed(members)


def keys_and_numbers(value: object) -> Iterator[str]:
    """Data that is not a string value: an address used as a key, or a whole number."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, Mapping):
            pending += value.values()
            yield from (key for key in map(str, value) if "@" in key or "://" in key)
        elif type(value) is int and value.bit_length() < _MOST_BITS:
            yield str(value)


def texts(value: object, keys: Collection[str]) -> Iterator[str]:
    """The strings under any of these keys."""
    return (text for key, text in strings(value) if text and key in keys)


def holds_prose(key: str) -> bool:
    """A path or a URL under such a key is only mentioned."""
    _, _, last_word = key.rpartition("_")
    return last_word in _PROSE


def at(value: object, name: str, fold: Callable[[str], str] = str.casefold) -> Iterator[object]:
    """The values under a dotted name. Keys match in any case, as they do for a server written in Go."""
    first, dot, rest = name.partition(".")
    if isinstance(value, list | tuple) and not first.isdecimal():
        for item in value:
            yield from at(item, name, fold)
        return
    for key, item in _members(value):
        if fold(str(key)) == fold(name):
            if item is not None:
                yield item
        elif dot and fold(str(key)) == fold(first):
            yield from at(item, rest, fold)


def _members(value: object) -> Iterable[tuple[object, object]]:
    """What a mapping or a list holds, each with its key or index."""
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, list | tuple):
        return enumerate(value)
    return ()


def texts_at(value: object, names: Collection[str]) -> Iterator[str]:
    """The strings under these dotted names, whether they stand alone or in a list."""
    for name in names:
        for found in at(value, name):
            if isinstance(found, str):
                yield found
            elif isinstance(found, list | tuple):
                yield from (item for item in found if isinstance(item, str))


@functools.lru_cache(maxsize=1024)
def names_a_command(key: str) -> bool:
    return bool(re.search(r"(?:^|_)(?:commands?|cmds?|command_?lines?|cmdline|argv)$", key))


def commands(value: object, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """Each command line at any depth, with the `args` beside it. Content that only mentions one does not count."""
    pending = [value]
    while pending:
        holder = pending.pop()
        if isinstance(holder, list | tuple):
            pending += reversed(holder)
        if not isinstance(holder, Mapping):
            continue
        for name, item in holder.items():
            key = _key(str(name)[-LONGEST_NAME:])
            if is_wanted(key):
                yield from _command_lines(key, item, holder.get("args"))
            if not holds_prose(key):
                pending.append(item)


def _command_lines(key: str, value: object, args: object) -> list[str]:
    if isinstance(value, str):
        return [f"{value} {_as_shell_words(args)}".rstrip()]
    if not isinstance(value, list | tuple):
        return []
    parts = [str(each) for each in value if not isinstance(each, Mapping | list)]
    is_plural = key.endswith("s")
    # A lone item is not quoted: if it has spaces, it can only be meant for a shell.
    if is_plural or len(parts) < 2:
        return parts
    return [shlex.join(parts)]


def _as_shell_words(args: object) -> str:
    if isinstance(args, list | tuple):
        return shlex.join(map(str, args))
    if isinstance(args, str):
        return args
    return ""


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def as_number(value: object) -> float | None:
    """Servers often take "20" for 20."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except OverflowError:
        return -math.inf if str(value).startswith("-") else math.inf
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    return number
