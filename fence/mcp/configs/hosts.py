"""Where each agent keeps its MCP servers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fence.agents import AGENTS
from fence.mcp.configs.jsonc import Keys
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards, within
from fence.system.portable import native, os

_USUAL_KEYS = ("mcpServers",)
_TOP_LEVEL = ()


class Table(NamedTuple):
    """A place in a file that may hold servers, by their names."""

    file: str
    keys: Keys
    is_for_the_project: bool = False
    is_unusual: bool = False
    """It is read, but not named to a person who has no servers."""


def _tables_in(folder: str, names: Sequence[str], places: Sequence[Keys]) -> list[Table]:
    return [Table(os.path.join(folder, name), keys) for name in names for keys in places]


def _of_user(machine: Machine, agent: str, names: Sequence[str], *places: Keys) -> list[Table]:
    return _tables_in(AGENTS[agent].folder(machine.env), names, places)


def _of_project(machine: Machine, names: Sequence[str], *places: Keys, above_it_too: bool = False) -> Iterator[Table]:
    """In each folder from here up to the workspace."""
    for folder in upwards(machine.started_in):
        is_inside = machine.workspace is not None and within(folder, machine.workspace)
        if is_inside or above_it_too:
            for table in _tables_in(folder, names, places):
                yield table._replace(is_for_the_project=True, is_unusual=not is_inside)


def _claude_code(machine: Machine) -> Iterator[Table]:
    user_file = os.path.join(machine.env.get("CLAUDE_CONFIG_DIR") or machine.home, ".claude.json")
    yield Table(user_file, _USUAL_KEYS)
    for project in {machine.workspace, machine.started_in}:
        if project:
            # On Windows it has used slashes of either kind.
            for key in {native(project), native(project).replace("\\", "/")}:
                yield Table(user_file, ("projects", key, *_USUAL_KEYS), is_for_the_project=True)
    yield from _of_project(machine, [".mcp.json"], _USUAL_KEYS, above_it_too=True)


def _codex(machine: Machine) -> Iterator[Table]:
    keys = ("mcp_servers",)
    yield from _of_user(machine, "codex", ["config.toml"], keys)
    yield from _of_project(machine, [".codex/config.toml"], keys)


def _opencode(machine: Machine) -> Iterator[Table]:
    places = [("mcp",), ("mcp", "servers")]
    yield from _of_user(machine, "opencode", ["opencode.json", "opencode.jsonc", "config.json"], *places)
    for table in _tables_in(f"{machine.home}/.opencode", ["opencode.json", "opencode.jsonc"], places):
        yield table._replace(is_unusual=True)
    project_files = ["opencode.json", ".opencode/opencode.json", "opencode.jsonc", ".opencode/opencode.jsonc"]
    yield from _of_project(machine, project_files, *places)


def _gemini_cli(machine: Machine) -> Iterator[Table]:
    yield from _of_user(machine, "gemini-cli", ["settings.json"], _USUAL_KEYS)
    yield from _of_project(machine, [".gemini/settings.json"], _USUAL_KEYS)


def _qwen_code(machine: Machine) -> Iterator[Table]:
    yield from _of_user(machine, "qwen-code", ["settings.json"], _USUAL_KEYS)
    yield from _of_project(machine, [".qwen/settings.json"], _USUAL_KEYS)


def _copilot_cli(machine: Machine) -> Iterator[Table]:
    yield from _of_user(machine, "copilot-cli", ["mcp-config.json"], _USUAL_KEYS)
    yield from _of_project(machine, [".mcp.json", ".github/mcp.json"], _USUAL_KEYS, _TOP_LEVEL)


def _cursor(machine: Machine) -> Iterator[Table]:
    yield Table(os.path.join(machine.home, ".cursor/mcp.json"), _USUAL_KEYS)
    yield from _of_project(machine, [".cursor/mcp.json"], _USUAL_KEYS)


HOSTS: dict[str, Callable[[Machine], Iterator[Table]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "opencode": _opencode,
    "gemini-cli": _gemini_cli,
    "copilot-cli": _copilot_cli,
    "qwen-code": _qwen_code,
    "cursor": _cursor,
}
