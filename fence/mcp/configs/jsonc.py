"""Changes servers' command lines in JSON with comments, and leaves every other byte alone."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fence.text.jsonc import Value, parse, read

__all__ = ["Keys", "prepend", "read", "strip"]

Keys = tuple[str, ...]
"""The way from the top of a file to one of its values."""
_AFTER_ADDED_ARGS = " , "
"""The odd space marks an `args` that `prepend` added, so that `strip` can take it out again."""


class _Splice(NamedTuple):
    """Replaces a stretch of the text."""

    start: int
    end: int
    new: str


def _insertion(position: int, new: str) -> _Splice:
    return _Splice(position, position, new)


def _deletion(start: int, end: int) -> _Splice:
    return _Splice(start, end, "")


def _spliced(text: str, splices: list[_Splice]) -> str:
    # From the back, so that each leaves the positions of the others as they are.
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _server(root: Value, keys: Keys) -> dict[str, Value]:
    value = root
    for key in keys:
        value = value.content[key]
    return dict(value.content)


def prepend(text: str, prefixes: Mapping[Keys, Sequence[str]]) -> str:
    """Puts words in front of each command line."""
    root = parse(text)
    splices: list[_Splice] = []
    for keys, prefix in prefixes.items():
        splices += _splices_to_prepend(text, _server(root, keys), prefix)
    return _spliced(text, splices)


def _splices_to_prepend(text: str, server: dict[str, Value], prefix: Sequence[str]) -> Iterator[_Splice]:
    words = [json.dumps(word, ensure_ascii=False) for word in prefix]
    command = server["command"]
    if isinstance(command.content, list):
        yield _in_front(text, command, words)
        return
    program, *new_args = words
    new_args.append(text[command.start : command.end])
    yield _Splice(command.start, command.end, program)
    if "args" in server:
        yield _in_front(text, server["args"], new_args)
    else:
        yield _insertion(command.key_start, f'"args": [{", ".join(new_args)}]{_AFTER_ADDED_ARGS}')


def _in_front(text: str, array: Value, items: Sequence[str]) -> _Splice:
    """If the array's first item has a line of its own, so has each new one."""
    if not array.content:
        return _insertion(array.start + 1, ", ".join(items))
    first_item = array.content[0]
    line_break = re.search(r"\r?\n[ \t]*\Z", text[array.start : first_item.start])
    space = line_break[0] if line_break else " "
    return _insertion(first_item.start, "".join(f"{item},{space}" for item in items))


def strip(text: str, counts: Mapping[Keys, int]) -> str:
    """Takes so many words off the front of each command line."""
    root = parse(text)
    splices: list[_Splice] = []
    for keys, count in counts.items():
        splices += _splices_to_strip(text, _server(root, keys), count)
    return _spliced(text, splices)


def _splices_to_strip(text: str, server: dict[str, Value], count: int) -> Iterator[_Splice]:
    command = server["command"]
    if isinstance(command.content, list):
        yield _deletion(command.content[0].start, command.content[count].start)
        return
    args = server["args"]
    items = args.content
    # The first word is in `command`, so the last of the `count` items that go is the server's own program.
    program = items[count - 1]
    yield _Splice(command.start, command.end, text[program.start : program.end])
    if len(items) > count:
        yield _deletion(items[0].start, items[count].start)
    elif text[args.end : command.key_start] == _AFTER_ADDED_ARGS:
        yield _deletion(args.key_start, command.key_start)
    else:
        end = program.end
        if trailing_comma := re.match(r"\s*,", text[program.end : args.end]):
            end += trailing_comma.end()
        yield _deletion(items[0].start, end)
