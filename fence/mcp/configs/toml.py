"""Changes servers' command lines in TOML, and keeps its comments and layout."""

import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from fence.mcp.configs.jsonc import Keys

_ADDED = "added by fence mcp wrap"
"""This comment marks an `args` that `prepend` added, so that `strip` can take it out again."""


def read(text: str) -> Any:
    return tomllib.loads(text)


def _server(document: Any, keys: Keys) -> Any:
    table = document
    for key in keys:
        table = table[key]
    return table


def _has_only_windows_line_endings(text: str) -> bool:
    return "\r\n" in text and text.count("\r\n") == text.count("\n")


def _opened(text: str) -> tomlkit.TOMLDocument:
    if _has_only_windows_line_endings(text):
        text = text.replace("\r\n", "\n")
    return tomlkit.parse(text)


def _saved(document: tomlkit.TOMLDocument, before: str) -> str:
    """With the line endings that it had before."""
    text = document.as_string()
    if not before.endswith("\n"):
        text = text.removesuffix("\n")
    if _has_only_windows_line_endings(before):
        text = text.replace("\n", "\r\n")
    return text


def _copy_of(word: Any) -> Any:
    """With its quotes, but without the comment that stood beside it."""
    return tomlkit.value(word.as_string())


def prepend(text: str, prefixes: Mapping[Keys, Sequence[str]]) -> str:
    """Puts words in front of each command line."""
    if not prefixes:
        return text
    document = _opened(text)
    for keys, (program, *options) in prefixes.items():
        server = _server(document, keys)
        items = [*options, _copy_of(server["command"])]
        server["command"] = program
        if "args" in server:
            for index, item in enumerate(items):
                server["args"].insert(index, item)
        else:
            server["args"] = items
            if isinstance(server, tomlkit.items.Table):
                server["args"].comment(_ADDED)
    return _saved(document, text)


def strip(text: str, counts: Mapping[Keys, int]) -> str:
    """Takes so many words off the front of each command line."""
    if not counts:
        return text
    document = _opened(text)
    for keys, count in counts.items():
        server = _server(document, keys)
        # The first word is in `command`, so the last of the `count` items that go is the server's own program.
        server["command"] = _copy_of(server["args"][count - 1])
        for _ in range(count):
            del server["args"][0]
        if not server["args"] and _ADDED in server["args"].trivia.comment:
            del server["args"]
    return _saved(document, text)
