"""Tells when a change to a file would switch Fence off."""

import re
import sys
from collections.abc import Iterator

from fence import agents
from fence.facts import Pick, Tag
from fence.stakes.disk import Disk, Shape
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, within
from fence.system import commands
from fence.system.folders import PACKAGE, bundled
from fence.system.portable import os
from fence.system.spelling import real_path

_MCP_CONFIGS = frozenset(
    {
        ".mcp.json",
        "mcp.json",
        "mcp-config.json",
        ".claude.json",
        "opencode.json",
        "opencode.jsonc",
        "config.toml",
        "settings.json",
    }
)
_WRAPPER = re.compile(r"""["'/\\]fence(?:\.exe)?["']""")


def own_folders(machine: Machine) -> Iterator[str]:
    yield from map(real_path, machine.folders)
    code = real_path(PACKAGE)
    is_checkout = not os.path.isdir(os.path.join(code, "packs"))
    # Someone who works on Fence itself has to be able to edit it.
    if is_checkout and machine.workspace and within(code, machine.workspace):
        return
    yield code
    for name in ("adapters", "packs", "registry"):
        yield real_path(bundled(name))
    programs = real_path(os.path.dirname(sys.executable))
    yield os.path.join(programs, "fence" + commands.ENDING)
    is_in_a_venv = sys.prefix != sys.base_prefix
    if is_in_a_venv:
        yield os.path.join(programs, os.path.basename(sys.executable))


def is_own(machine: Machine, path: str) -> bool:
    return any(within(path, folder) for folder in machine.remember(own_folders))


def _snapshots(machine: Machine) -> list[str]:
    return [real_path(machine.folders.snapshots)]


def holds_copies_of_secrets(machine: Machine, path: str) -> bool:
    (snapshots,) = machine.remember(_snapshots)
    return within(path, snapshots)


def of_change(machine: Machine, disk: Disk, path: str, content: str | None) -> set[Tag]:
    """A settings file is judged by what it would hold afterwards."""
    if is_own(machine, path):
        return {Tag.FENCE}
    for adapter in agents.reading(path, machine.env):
        if content is None:
            return {Tag.HOOK_SETTINGS}
        before = None
        if disk.shape(path) is not Shape.MISSING:
            before = disk.read(path)
        if adapter.switches_off(path, before, content):
            return {Tag.FENCE}
    if _unwraps_a_server(disk, path, content):
        return {Tag.HOOK_SETTINGS}
    return set()


def _unwraps_a_server(disk: Disk, path: str, content: str | None) -> bool:
    """Would fewer MCP servers be started through Fence afterwards, or would one lose its pins?"""
    if name_of(path) not in _MCP_CONFIGS:
        return False
    before = disk.read(path) or ""
    after = content or ""
    wrapped_before = _WRAPPER.findall(before)
    if not wrapped_before or "proxy" not in before:
        return False
    if len(_WRAPPER.findall(after)) < len(wrapped_before):
        return True
    # With another command line or environment, a server has a new first use, at which every tool is accepted.
    pinned_after = _pinned_servers(path, after)
    return any(server not in pinned_after for server in _pinned_servers(path, before))


def _pinned_servers(path: str, text: str) -> list[object]:
    """The whole entry of each."""
    if "--pin" not in text:
        return []
    import tomllib

    from fence.text import jsonc

    read = tomllib.loads if path.endswith(".toml") else jsonc.read
    try:
        return list(_entries_with_a_pin(read(text.removeprefix("\ufeff"))))
    except (ValueError, RecursionError):
        return []


def _entries_with_a_pin(table: object) -> Iterator[object]:
    if not isinstance(table, dict):
        return
    for value in table.values():
        if isinstance(value, list) and "--pin" in value:
            yield table
        yield from _entries_with_a_pin(value)


def _settings_files(machine: Machine) -> Iterator[str]:
    return agents.settings_files(machine.workspace, machine.env)


def is_removed_with(machine: Machine, disk: Disk, path: str, pick: Pick | None) -> bool:
    """Would Fence or its hook go when this file or folder does?"""

    def goes(inner: str) -> bool:
        if not within(inner, path) or not os.path.lexists(inner):
            return False
        return pick is None or pick(inner, True)

    # Whoever deletes the whole project is asked about that, not accused of removing a hook.
    if machine.workspace and within(machine.workspace, path):
        return False
    if any(goes(folder) for folder in machine.remember(own_folders)):
        return True
    settings = [file for file in machine.remember(_settings_files) if goes(file)]
    return any(holds_hook(machine, disk, file) for file in (path, *settings))


def holds_hook(machine: Machine, disk: Disk, path: str) -> bool:
    return any(adapter.switches_off(path, disk.read(path), None) for adapter in agents.reading(path, machine.env))
