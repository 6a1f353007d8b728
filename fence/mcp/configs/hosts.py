"""Where each agent keeps its MCP servers."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fence.agents import AGENTS
from fence.mcp.configs.jsonc import Keys
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards, within

_USUAL = ("mcpServers",)


class Table(NamedTuple):
    file: str
    keys: Keys
    is_for_the_project: bool = False
    is_unusual: bool = False


def _in_project(machine: Machine, names: str, *tables: Keys, above_it_too: bool = False) -> Iterator[Table]:
    """In each folder from here up to the workspace."""
    for folder in upwards(machine.started_in):
        is_inside = within(folder, machine.workspace or "//")
        for name in names.split() if is_inside or above_it_too else ():
            yield from (Table(os.path.join(folder, name), keys, True, not is_inside) for keys in tables)


def _own(machine: Machine, agent: str, names: str, *tables: Keys) -> Iterator[Table]:
    folder = AGENTS[agent].folder(machine.env)
    return (Table(os.path.join(folder, name), keys) for name in names.split() for keys in tables)


def _claude_code(machine: Machine) -> Iterator[Table]:
    own = os.path.join(machine.env.get("CLAUDE_CONFIG_DIR") or machine.home, ".claude.json")
    yield Table(own, _USUAL)
    yield from (
        Table(own, ("projects", root, *_USUAL), True) for root in {machine.workspace, machine.started_in} if root
    )
    yield from _in_project(machine, ".mcp.json", _USUAL, above_it_too=True)


def _codex(machine: Machine) -> Iterator[Table]:
    yield from _own(machine, "codex", "config.toml", ("mcp_servers",))
    yield from _in_project(machine, ".codex/config.toml", ("mcp_servers",))


def _opencode(machine: Machine) -> Iterator[Table]:
    tables, names = (("mcp",), ("mcp", "servers")), ["opencode.json", "opencode.jsonc"]
    yield from _own(machine, "opencode", " ".join([*names, "config.json"]), *tables)
    yield from (Table(f"{machine.home}/.opencode/{name}", keys, False, True) for name in names for keys in tables)
    yield from _in_project(machine, " ".join(f"{name} .opencode/{name}" for name in names), *tables)


def _gemini_cli(machine: Machine) -> Iterator[Table]:
    yield from _own(machine, "gemini-cli", "settings.json", _USUAL)
    yield from _in_project(machine, ".gemini/settings.json", _USUAL)


def _copilot_cli(machine: Machine) -> Iterator[Table]:
    yield from _own(machine, "copilot-cli", "mcp-config.json", _USUAL)
    yield from _in_project(machine, ".mcp.json .github/mcp.json", _USUAL, ())


def _cursor(machine: Machine) -> Iterator[Table]:
    yield Table(os.path.join(machine.home, ".cursor/mcp.json"), _USUAL)
    yield from _in_project(machine, ".cursor/mcp.json", _USUAL)


HOSTS: dict[str, Callable[[Machine], Iterator[Table]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "opencode": _opencode,
    "gemini-cli": _gemini_cli,
    "copilot-cli": _copilot_cli,
    "cursor": _cursor,
}
