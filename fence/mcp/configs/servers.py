"""The MCP servers in an agent's settings, and their command lines."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from fence.mcp.configs import portable
from fence.mcp.configs.jsonc import Keys
from fence.system.portable import os

_KEYS_OF_A_URL = ("url", "httpUrl")
_STARTS_OF_A_PATH = ("/", "$", "~", ".")


class Server(NamedTuple):
    keys: Keys
    words: list[str]
    """Its command line. Empty if it cannot be wrapped."""
    why_not: str = ""
    """Why it cannot be wrapped."""

    @property
    def name(self) -> str:
        return self.keys[-1]

    @property
    def wrapper(self) -> list[str]:
        """The `fence proxy FLAGS --` in front of the server's own words. Empty if it is not wrapped."""
        match self.words:
            case [program, "proxy", *arguments, _last] if _is_fence(program) and "--" in arguments:
                return self.words[: self.words.index("--") + 1]
        return []

    @property
    def proxy_flags(self) -> list[str]:
        if not self.wrapper:
            return []
        _program, _proxy, *flags, _dashes = self.wrapper
        return flags

    @property
    def is_portable(self) -> bool:
        return self.wrapper[:1] == [portable.PROGRAM]

    def value_of(self, flag: str) -> str | None:
        return dict(pairwise(self.proxy_flags)).get(flag)

    @property
    def own_words(self) -> list[str]:
        return self.words[len(self.wrapper) :]


def find_servers(settings: Any, tables: Sequence[Keys]) -> Iterator[Server]:
    for keys in dict.fromkeys(tables):
        for name, entry in _table_at(settings, keys).items():
            if not isinstance(entry, dict):
                continue
            if isinstance(entry.get("command"), str | list):
                yield _local_server((*keys, name), entry)
            elif any(isinstance(entry.get(key), str) for key in _KEYS_OF_A_URL):
                yield Server((*keys, name), [], "it is remote; put `fence proxy-http` in front of it")


def _table_at(settings: Any, keys: Keys) -> dict[str, Any]:
    """Empty if there is none."""
    table = settings
    for key in keys:
        if not isinstance(table, dict):
            return {}
        table = table.get(key)
    if not isinstance(table, dict):
        return {}
    return table


def _local_server(keys: Keys, entry: dict[str, Any]) -> Server:
    words = _command_line(entry)
    is_all_text = all(isinstance(word, str) for word in words)
    if not words or not words[0] or not is_all_text:
        return Server(keys, [], "its command or its args are not all text")
    program, *arguments = words
    holds_several_words = " " in program and not program.startswith(_STARTS_OF_A_PATH)
    if holds_several_words and not arguments:
        return Server(keys, [], "its command holds its arguments too; move them to args")
    return Server(keys, words)


def _command_line(entry: dict[str, Any]) -> list[Any]:
    """Some agents take one list, and others a program with its `args`."""
    command = entry["command"]
    if isinstance(command, list):
        return command
    args = entry.get("args", [])
    if isinstance(args, list):
        return [command, *args]
    return []


def _is_fence(program: str) -> bool:
    return os.path.basename(program).lower().removesuffix(".exe") == "fence"
