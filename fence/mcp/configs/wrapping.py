"""Plans the changes that wrap or unwrap an agent's servers.

Every file's change is planned before any is made, so that one unreadable file leaves them all untouched.
"""

import json
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import NamedTuple

from fence.agents import FileChange
from fence.errors import FenceError
from fence.mcp.configs import jsonc, portable, toml
from fence.mcp.configs.hosts import HOSTS, Table
from fence.mcp.configs.jsonc import Keys
from fence.mcp.configs.servers import Server, find_servers
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.system import commands
from fence.system.portable import native, open, os


class Selection(NamedTuple):
    """Which servers are meant."""

    agent: str
    names: Sequence[str]
    """Empty for all."""
    only_global: bool
    only_project: bool
    leaves_outer_folders: bool = False
    """A file in a folder above the project serves other projects too."""
    only_in: str | None = None
    """Only the files in this folder."""

    def includes_table(self, table: Table) -> bool:
        if self.leaves_outer_folders and table.is_for_the_project and table.is_unusual:
            return False
        if self.only_in and not within(table.file, self.only_in):
            return False
        if self.only_project and not self.only_global:
            return table.is_for_the_project
        if self.only_global and not self.only_project:
            return not table.is_for_the_project
        return True

    def includes_server(self, server: Server) -> bool:
        return not self.names or server.name in self.names


class Wrap(NamedTuple):
    flags: list[str]
    """The proxy's. With none, a server that is already wrapped keeps those that it has. `--mask` is always added."""
    project: str | None
    is_portable: bool
    """Without it, a server of the project that is portable stays so."""

    def wrapper_for(self, server: Server, file: str) -> list[str]:
        flags = self.flags or server.proxy_flags
        # Under another name, its tools would be accepted anew.
        if "--name" not in flags and (name := server.value_of("--name")):
            flags = [*flags, "--name", name]
        if "--mask" not in flags:
            flags = [*flags, "--mask"]
        if self.project and within(file, self.project) and (self.is_portable or server.is_portable):
            return [portable.PROGRAM, "proxy", *portable.flags_for(self.project, flags), "--"]
        return [_own_program(), "proxy", *flags, "--"]

    def describe(self, names: str) -> str:
        if self.flags:
            return f"wrapped {names}, with only {shlex.join(self.flags)} and --mask"
        return f"wrapped {names}"


class Unwrap(NamedTuple):
    keeps_portable: bool = False
    """Those are the team's, and not one person's."""

    def wrapper_for(self, server: Server, file: str) -> list[str]:
        if self.keeps_portable and server.is_portable:
            return server.wrapper
        return []

    def describe(self, names: str) -> str:
        return f"unwrapped {names}"


class Rewrite(NamedTuple):
    """What becomes of one file."""

    file: str
    servers: list[Server]
    change: FileChange | None


class Plan(NamedTuple):
    agent: str
    tables: list[Table]
    """Where servers were looked for."""
    rewrites: list[Rewrite]

    @property
    def servers(self) -> list[Server]:
        """As they are before the changes."""
        return [server for rewrite in self.rewrites for server in rewrite.servers]

    @property
    def changes(self) -> list[FileChange]:
        return [rewrite.change for rewrite in self.rewrites if rewrite.change]

    @property
    def is_already_done(self) -> bool:
        return not self.changes and any(server.words for server in self.servers)

    @property
    def proxy_commands(self) -> list[str]:
        """The different `proxy FLAGS` that the servers are wrapped with."""
        return sorted({shlex.join(["proxy", *server.proxy_flags]) for server in self.servers if server.wrapper})

    def usual_files(self, machine: Machine) -> list[str]:
        """Where a person would set a server up."""
        files = [machine.shorten(table.file) for table in self.tables if not table.is_unusual]
        return list(dict.fromkeys(files))

    def warnings(self, machine: Machine, goal: Wrap) -> Iterator[str]:
        """What to know after wrapping."""
        if goal.is_portable and not shutil.which(portable.PROGRAM, path=machine.env.get("PATH")):
            yield "`fence` is not on your PATH, and a portable server starts only for those who have it there."
        for file, servers, change in self.rewrites:
            for server in servers:
                if server.why_not:
                    yield f"{self.agent}: {server.name} is NOT guarded: {server.why_not}"
            if change and _git_would_share(machine, file):
                yield from _about_sharing(machine, file, servers, goal)


def _about_sharing(machine: Machine, file: str, servers: list[Server], goal: Wrap) -> Iterator[str]:
    local = [server for server in servers if server.words]
    wrappers = [goal.wrapper_for(server, file) for server in local]
    if any(wrapper[0] != portable.PROGRAM for wrapper in wrappers):
        yield f"{machine.shorten(file)} would name a path on this machine. Do not commit that, or use --portable."
        return
    own_places = [place for place in (machine.home, machine.workspace) if place]
    for server, wrapper in zip(local, wrappers, strict=True):
        if any(place in word for place in own_places for word in [*wrapper, *server.own_words]):
            yield f"{machine.shorten(file)}: the command of {server.name} still names a path on this machine."


def plan(machine: Machine, selection: Selection, goal: Wrap | Unwrap) -> Plan:
    agent = selection.agent
    if agent not in HOSTS:
        raise FenceError(f"Fence does not know where {agent!r} keeps its servers; it does for {', '.join(HOSTS)}")
    tables = [table for table in HOSTS[agent](machine) if selection.includes_table(table)]

    rewrites = []
    for same_file in _grouped_by_file(tables):
        file = same_file[0].file
        with _explaining(f"{file} cannot be read, so nothing was changed"):
            rewrites.append(_plan_file(file, [table.keys for table in same_file], selection, goal))

    planned = Plan(agent, tables, rewrites)
    missing = set(selection.names) - {server.name for server in planned.servers}
    if missing:
        raise FenceError(f"there is no server named {', '.join(sorted(missing))}")
    return planned


def servers_of(machine: Machine, agent: str) -> Iterator[tuple[str, Server]]:
    """All that the agent uses here, each with its file."""
    for same_file in _grouped_by_file(list(HOSTS[agent](machine))):
        file = same_file[0].file
        with _explaining(f"{file} cannot be read"):
            text, _, syntax = _opened(file)
            settings = syntax.read(text)
        for server in find_servers(settings, [table.keys for table in same_file]):
            yield file, server


@contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise FenceError(f"{failure}: {error}") from error


def _opened(file: str) -> tuple[str, str, ModuleType]:
    """Its text, its encoding, and the module that reads and edits it."""
    with open(file, "rb") as stream:
        data = stream.read()
    encoding = json.detect_encoding(data)
    return data.decode(encoding), encoding, toml if file.endswith(".toml") else jsonc


def _grouped_by_file(tables: list[Table]) -> list[list[Table]]:
    """Those whose file exists. Two paths that lead to one file count as one."""
    groups: dict[str, list[Table]] = {}
    for table in tables:
        if os.path.exists(table.file):
            groups.setdefault(os.path.realpath(table.file), []).append(table)
    return list(groups.values())


def _plan_file(file: str, tables: list[Keys], selection: Selection, goal: Wrap | Unwrap) -> Rewrite:
    text, encoding, syntax = _opened(file)
    servers = [server for server in find_servers(syntax.read(text), tables) if selection.includes_server(server)]
    wrappers = {server.keys: goal.wrapper_for(server, file) for server in servers}
    changing = [server for server in servers if server.words and server.wrapper != wrappers[server.keys]]
    if not changing:
        return Rewrite(file, servers, None)

    lengths_to_strip = {server.keys: len(server.wrapper) for server in changing if server.wrapper}
    words_to_prepend = {server.keys: wrappers[server.keys] for server in changing if wrappers[server.keys]}
    text = syntax.strip(text, lengths_to_strip)
    text = syntax.prepend(text, words_to_prepend)

    words_after = {server.keys: server.words for server in find_servers(syntax.read(text), tables)}
    for server in changing:
        if words_after[server.keys] != wrappers[server.keys] + server.own_words:
            raise ValueError("its layout is one that Fence cannot edit safely")
    description = goal.describe(", ".join(server.name for server in changing))
    return Rewrite(file, servers, FileChange(file, text.encode(encoding), description))


def _own_program() -> str:
    """Absolute, since a desktop app starts its servers with a bare PATH."""
    beside_python = os.path.join(os.path.dirname(os.path.abspath(sys.executable)), "fence" + commands.ENDING)
    if os.path.exists(beside_python):
        return native(beside_python)
    if on_the_path := shutil.which("fence"):
        return native(os.path.abspath(on_the_path))
    raise FenceError("the fence command is neither beside this Python nor on the PATH")


def _git_would_share(machine: Machine, file: str) -> bool:
    """Is it in a repository, and tracked or at least not ignored?"""
    tree = machine.work_tree(os.path.dirname(file))
    if tree is None:
        return False
    return bool(tree.text("ls-files", "--cached", "--others", "--exclude-standard", "--", tree.pathspec(file)))
