"""Puts `fence proxy` in front of the servers in an agent's config, and takes it away again."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fence.agents import FileChange
from fence.errors import FenceError
from fence.mcp.configs import jsonc, toml
from fence.mcp.configs.hosts import Table
from fence.mcp.configs.jsonc import Keys


class Server(NamedTuple):
    keys: Keys
    words: list[str]
    """Empty if it cannot be wrapped."""
    why_not: str = ""

    @property
    def name(self) -> str:
        return self.keys[-1]

    @property
    def wrapper(self) -> list[str]:
        """Fence's words in front of the server's own."""
        is_fence = self.words[1:2] == ["proxy"] and os.path.basename(self.words[0]) == "fence"
        return self.words[: self.words.index("--") + 1] if is_fence and "--" in self.words[:-1] else []


class Rewrite(NamedTuple):
    file: str
    servers: list[Server]
    change: FileChange | None


def own_program() -> str:
    """Absolute, since a desktop app starts its servers with a bare PATH."""
    beside = os.path.join(os.path.dirname(os.path.abspath(sys.executable)), "fence")
    if found := beside if os.path.exists(beside) else shutil.which("fence"):
        return os.path.abspath(found)
    raise FenceError("the fence command is neither beside this Python nor on the PATH")


def _servers(settings: Any, tables: Sequence[Keys]) -> Iterator[Server]:
    for keys in dict.fromkeys(tables):
        table = settings
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        for name, entry in table.items() if isinstance(table, dict) else ():
            if isinstance(entry, dict) and isinstance(entry.get("command"), str | list):
                yield _local((*keys, name), entry["command"], entry.get("args", []))
            elif isinstance(entry, dict) and any(isinstance(entry.get(key), str) for key in ("url", "httpUrl")):
                yield Server((*keys, name), [], "it is remote; put `fence proxy-http` in front of it")


def _local(keys: Keys, command: str | list[Any], args: object) -> Server:
    words = command if isinstance(command, list) else [command, *args] if isinstance(args, list) else []
    if not (words and words[0] and all(isinstance(word, str) for word in words)):
        return Server(keys, [], "its command or its args are not all text")
    if " " in words[0] and not words[1:] and not words[0].startswith(("/", "$", "~", ".")):
        return Server(keys, [], "its command holds its arguments too; move them to args")
    return Server(keys, words)


def plan(tables: Sequence[Table], names: Sequence[str], options: list[str] | None) -> list[Rewrite]:
    """`options` None unwraps. With no options, a server that is wrapped keeps those that it has."""
    files: dict[str, list[Table]] = {}
    for table in (table for table in tables if os.path.exists(table.file)):
        files.setdefault(os.path.realpath(table.file), []).append(table)
    plans = []
    for same in files.values():
        try:
            plans.append(_plan_file(same[0].file, [table.keys for table in same], names, options))
        except (OSError, ValueError, RecursionError) as error:
            raise FenceError(f"{same[0].file} cannot be read, so nothing was changed: {error}") from error
    if missing := set(names) - {server.name for each in plans for server in each.servers}:
        raise FenceError(f"there is no server named {', '.join(sorted(missing))}")
    return plans


def _plan_file(file: str, tables: list[Keys], names: Sequence[str], options: list[str] | None) -> Rewrite:
    with open(file, "rb") as stream:
        data = stream.read()
    encoding = json.detect_encoding(data)
    text, form = data.decode(encoding), toml if file.endswith(".toml") else jsonc
    servers = [server for server in _servers(form.read(text), tables) if not names or server.name in names]
    wanted = {
        server.keys: [] if options is None else [own_program(), "proxy", *(options or server.wrapper[2:-1]), "--"]
        for server in servers
    }
    changed = [server for server in servers if server.words and wanted[server.keys] != server.wrapper]
    if not changed:
        return Rewrite(file, servers, None)
    text = form.strip(text, {server.keys: len(server.wrapper) for server in changed if server.wrapper})
    text = form.prepend(text, {server.keys: wanted[server.keys] for server in changed if wanted[server.keys]})
    after = {server.keys: server.words for server in _servers(form.read(text), tables)}
    if any(after[each.keys] != wanted[each.keys] + each.words[len(each.wrapper) :] for each in changed):
        raise ValueError("its layout is one that Fence cannot edit safely")
    description = f"{'unwrapped' if options is None else 'wrapped'} {', '.join(server.name for server in changed)}"
    description += f", with only {shlex.join(options)}" if options else ""
    return Rewrite(file, servers, FileChange(file, text.encode(encoding), description))
