"""Changes servers' command lines in JSON with comments, and leaves every other byte alone."""

import json
import re
from collections.abc import Mapping, Sequence

from fence.text.jsonc import Value, parse, read

__all__ = ["Keys", "prepend", "read", "strip"]

Keys = tuple[str, ...]
Splice = tuple[int, int, str]


def _spliced(text: str, splices: list[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _server(root: Value, keys: Keys) -> dict[str, Value]:
    for key in keys:
        root = root.content[key]
    return dict(root.content)


def _in_front(text: str, array: Value, items: Sequence[str]) -> Splice:
    if not array.content:
        return array.start + 1, array.start + 1, ", ".join(items)
    start = array.content[0].start
    margin = re.search(r"\r?\n[ \t]*\Z", text[array.start : start])
    return start, start, "".join(f"{item},{margin[0] if margin else ' '}" for item in items)


def prepend(text: str, prefixes: Mapping[Keys, Sequence[str]]) -> str:
    root, splices = parse(text), []
    for keys, prefix in prefixes.items():
        server, words = _server(root, keys), [json.dumps(word, ensure_ascii=False) for word in prefix]
        command = server["command"]
        if isinstance(command.content, list):
            splices.append(_in_front(text, command, words))
            continue
        items = [*words[1:], text[command.start : command.end]]
        splices.append((command.start, command.end, words[0]))
        if "args" in server:
            splices.append(_in_front(text, server["args"], items))
        else:
            splices.append((command.key_start, command.key_start, f'"args": [{", ".join(items)}] , '))
    return _spliced(text, splices)


def strip(text: str, counts: Mapping[Keys, int]) -> str:
    """Takes so many words off the front of each command line."""
    root, splices = parse(text), []
    for keys, count in counts.items():
        server = _server(root, keys)
        command = server["command"]
        if isinstance(command.content, list):
            splices.append((command.content[0].start, command.content[count].start, ""))
            continue
        args = server["args"]
        items, program = args.content, args.content[count - 1]
        splices.append((command.start, command.end, text[program.start : program.end]))
        if items[count:]:
            splices.append((items[0].start, items[count].start, ""))
        # The odd space marks a list that `prepend` added.
        elif text[args.end : command.key_start] == " , ":
            splices.append((args.key_start, command.key_start, ""))
        else:
            comma = re.match(r"\s*,", text[program.end : args.end])
            splices.append((items[0].start, program.end + (comma.end() if comma else 0), ""))
    return _spliced(text, splices)
