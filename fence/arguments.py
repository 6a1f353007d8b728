"""Finds values in a tool's arguments."""

import functools
import json
import math
import re
import shlex
from collections.abc import Collection, Iterator, Mapping

COMMANDS = ("command", "cmd", "shell_command", "command_line")
URLS = ("url", "urls", "uri", "endpoint")
_PROSE = frozenset(
    "content contents text body data string str patch diff prompt message description title pattern patterns "
    "query comment value code".split()
)


@functools.lru_cache(maxsize=1024)
def _split(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def words(name: str) -> tuple[str, ...]:
    """`filePath`, `file_path` and `file-path` are the same two words."""
    return _split(name[-200:])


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
        elif isinstance(value, dict | Mapping):
            pending += reversed([(_key(str(name)[-200:]), item) for name, item in value.items()])


def texts(value: object, keys: Collection[str]) -> Iterator[str]:
    """The strings under any of these keys."""
    return (text for key, text in strings(value) if text and key in keys)


def holds_prose(key: str) -> bool:
    """A path or a URL under such a key is only mentioned."""
    return key.rpartition("_")[2] in _PROSE


def at(value: object, name: str) -> Iterator[object]:
    """The values under a dotted name. Keys match in any case, as they do for a server written in Go."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from at(item, name)
    elif isinstance(value, Mapping):
        first, dot, rest = name.partition(".")
        for key, item in value.items():
            if str(key).casefold() == name.casefold():
                yield from () if item is None else (item,)
            elif dot and str(key).casefold() == first.casefold():
                yield from at(item, rest)


def texts_at(value: object, names: Collection[str]) -> Iterator[str]:
    for found in (found for name in names for found in at(value, name)):
        yield from (item for item in (found if isinstance(found, list | tuple) else [found]) if isinstance(item, str))


def commands(arguments: Mapping[str, object], names: Collection[str] = COMMANDS) -> Iterator[str]:
    extra = arguments.get("args")
    for value in (value for name in names for value in at(arguments, name)):
        if isinstance(value, list | tuple):
            yield shlex.join(map(str, value))
        elif isinstance(value, str):
            yield f"{value} {shlex.join(map(str, extra))}" if isinstance(extra, list | tuple) else value


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def as_number(value: object) -> float | None:
    """Servers often take "20" for 20."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        return number if math.isfinite(number := float(value)) else None
    except OverflowError:
        return -math.inf if str(value).startswith("-") else math.inf
    except ValueError:
        return None
