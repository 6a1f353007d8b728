"""Tells when a change to a file would switch Fence off."""

import os
import re
import sys
from collections.abc import Iterator

from fence import agents
from fence.facts import Pick, Tag
from fence.stakes.disk import Disk, Shape
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, within
from fence.system.folders import PACKAGE, bundled

_MCP_CONFIGS = frozenset(
    ".mcp.json mcp.json mcp-config.json .claude.json opencode.json opencode.jsonc config.toml settings.json".split()
)
_WRAPPER = re.compile(r"""/fence["']""")


def own_folders(machine: Machine) -> Iterator[str]:
    yield from map(os.path.realpath, machine.folders)
    code = os.path.realpath(PACKAGE)
    is_checkout = not os.path.isdir(os.path.join(code, "packs"))
    # Someone who works on Fence itself has to be able to edit it.
    if not (is_checkout and machine.workspace and within(code, machine.workspace)):
        yield code
        yield from (os.path.realpath(bundled(name)) for name in ("adapters", "packs", "registry"))
        yield os.path.join(os.path.realpath(os.path.dirname(sys.executable)), "fence")
        if sys.prefix != sys.base_prefix:
            yield os.path.join(os.path.realpath(os.path.dirname(sys.executable)), os.path.basename(sys.executable))


def is_own(machine: Machine, path: str) -> bool:
    return any(within(path, folder) for folder in machine.remember(own_folders))


def _snapshots(machine: Machine) -> list[str]:
    return [os.path.realpath(machine.folders.snapshots)]


def holds_copies_of_secrets(machine: Machine, path: str) -> bool:
    return within(path, machine.remember(_snapshots)[0])


def of_change(machine: Machine, disk: Disk, path: str, content: str | None) -> set[Tag]:
    """A settings file is judged by what it would hold afterwards."""
    if is_own(machine, path):
        return {Tag.FENCE}
    unwraps = _unwraps_a_server(disk, path, content)
    for adapter in agents.reading(path, machine.env):
        before = disk.read(path) if disk.shape(path) is not Shape.MISSING else None
        if content is None:
            return {Tag.HOOK_SETTINGS}
        if adapter.switches_off(path, before, content):
            return {Tag.FENCE}
    return {Tag.HOOK_SETTINGS} if unwraps else set()


def _unwraps_a_server(disk: Disk, path: str, content: str | None) -> bool:
    if name_of(path) not in _MCP_CONFIGS:
        return False
    return len(_WRAPPER.findall(content or "")) < len(_WRAPPER.findall(disk.read(path) or ""))


def _settings_files(machine: Machine) -> Iterator[str]:
    return agents.settings_files(machine.workspace, machine.env)


def is_removed_with(machine: Machine, disk: Disk, path: str, pick: Pick | None) -> bool:
    """Would Fence or its hook go when this file or folder does?"""

    def goes(inner: str) -> bool:
        return within(inner, path) and os.path.lexists(inner) and (pick is None or pick(inner, True))

    # Whoever deletes the whole project is asked about that, not accused of removing a hook.
    if machine.workspace and within(machine.workspace, path):
        return False
    settings = filter(goes, machine.remember(_settings_files))
    return any(map(goes, machine.remember(own_folders))) or any(
        holds_hook(machine, disk, file) for file in (path, *settings)
    )


def holds_hook(machine: Machine, disk: Disk, path: str) -> bool:
    return any(adapter.switches_off(path, disk.read(path), None) for adapter in agents.reading(path, machine.env))
