"""Changes servers' command lines in TOML, and keeps its comments and layout."""

import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from fence.mcp.configs.jsonc import Keys

_ADDED = "added by fence mcp wrap"


def read(text: str) -> Any:
    return tomllib.loads(text)


def _server(document: Any, keys: Keys) -> Any:
    for key in keys:
        document = document[key]
    return document


def _is_from_windows(text: str) -> bool:
    return text.count("\r\n") == text.count("\n") > 0


def _opened(text: str) -> tomlkit.TOMLDocument:
    return tomlkit.parse(text.replace("\r\n", "\n") if _is_from_windows(text) else text)


def _saved(document: tomlkit.TOMLDocument, before: str) -> str:
    text = document.as_string()
    text = text if before.endswith("\n") else text.removesuffix("\n")
    return text.replace("\n", "\r\n") if _is_from_windows(before) else text


def _item(word: Any) -> Any:
    """With its quotes, but without the comment that stood beside it."""
    return tomlkit.value(word.as_string())


def prepend(text: str, prefixes: Mapping[Keys, Sequence[str]]) -> str:
    if not prefixes:
        return text
    document = _opened(text)
    for keys, (program, *options) in prefixes.items():
        server = _server(document, keys)
        items = [*options, _item(server["command"])]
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
    if not counts:
        return text
    document = _opened(text)
    for keys, count in counts.items():
        server = _server(document, keys)
        server["command"] = _item(server["args"][count - 1])
        for _ in range(count):
            del server["args"][0]
        if not server["args"] and _ADDED in server["args"].trivia.comment:
            del server["args"]
    return _saved(document, text)
