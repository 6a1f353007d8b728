"""Where each agent keeps its MCP servers."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fence.agents import AGENTS
from fence.mcp.configs.jsonc import Keys
from fence.stakes.machine import Machine

_USUAL = ("mcpServers",)


class Table(NamedTuple):
    file: str
    keys: Keys
    is_for_the_project: bool = False


def _projects(machine: Machine) -> list[str]:
    return list(dict.fromkeys([workspace, machine.started_in])) if (workspace := machine.workspace) else []


def _in_both(machine: Machine, own: str, project: str, names: str, *tables: Keys) -> Iterator[Table]:
    folders = [
        (own, False),
        *((os.path.join(root, inner), True) for root in _projects(machine) for inner in project.split()),
    ]
    for folder, is_project in folders:
        for name in names.split():
            yield from (Table(os.path.normpath(os.path.join(folder, name)), keys, is_project) for keys in tables)


def _claude_code(machine: Machine) -> Iterator[Table]:
    own = os.path.join(machine.env.get("CLAUDE_CONFIG_DIR") or machine.home, ".claude.json")
    yield Table(own, _USUAL)
    for root in _projects(machine):
        yield Table(own, ("projects", root, *_USUAL), True)
        yield Table(os.path.join(root, ".mcp.json"), _USUAL, True)


def _copilot_cli(machine: Machine) -> Iterator[Table]:
    yield Table(os.path.join(AGENTS["copilot-cli"].folder(machine.env), "mcp-config.json"), _USUAL)
    for root in _projects(machine):
        yield from (Table(os.path.join(root, name), _USUAL, True) for name in (".mcp.json", ".github/mcp.json"))


def _beside_its_hooks(agent: str, project: str, names: str, *tables: Keys) -> Callable[[Machine], Iterator[Table]]:
    return lambda machine: _in_both(machine, AGENTS[agent].folder(machine.env), project, names, *tables)


HOSTS: dict[str, Callable[[Machine], Iterator[Table]]] = {
    "claude-code": _claude_code,
    "codex": _beside_its_hooks("codex", ".codex", "config.toml", ("mcp_servers",)),
    "opencode": _beside_its_hooks(
        "opencode", ". .opencode", "opencode.json opencode.jsonc", ("mcp",), ("mcp", "servers")
    ),
    "gemini-cli": _beside_its_hooks("gemini-cli", ".gemini", "settings.json", _USUAL),
    "copilot-cli": _copilot_cli,
    "cursor": lambda machine: _in_both(machine, os.path.join(machine.home, ".cursor"), ".cursor", "mcp.json", _USUAL),
}
