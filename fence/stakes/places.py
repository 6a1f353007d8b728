"""Where a path lies: home, system, workspace, scratch or outside."""

import stat

from fence.facts import Tag
from fence.stakes import names, windows
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import below, upwards, within
from fence.system.portable import os


def place(machine: Machine, path: str) -> Tag:
    workspace = machine.workspace
    if workspace and within(path, workspace):
        return Tag.WORKSPACE
    if is_scratch(machine, path):
        return Tag.SCRATCH
    if machine.work_tree(path):
        return Tag.WORKSPACE
    is_system = path in names.SYSTEM_TREES or path.startswith(names.SYSTEM_PREFIXES) or windows.is_system(path)
    is_personal = within(path, machine.home) or path in machine.temp_folders
    if is_system and not is_personal:
        return Tag.SYSTEM
    return Tag.OUTSIDE


def is_scratch(machine: Machine, path: str) -> bool:
    """Is the path in a temp folder, a cache or an agent's notes?"""
    if holds_home_or_workspace(machine, path):
        return False
    if windows.is_scratch(path):
        return True
    if profile := windows.profile_holding(path):
        in_profile = path.removeprefix(profile).lstrip("/")
        if any(within(in_profile, cache) for cache in names.USER_CACHES):
            return True
    if below(path, machine.home):
        in_home = path.removeprefix(machine.home).lstrip("/")
        if names.AGENT_NOTES.match(in_home) or any(within(in_home, cache) for cache in names.USER_CACHES):
            return True
        # A home that lies in a temp folder is still a home.
        if not any(below(folder, machine.home) and below(path, folder) for folder in machine.temp_folders):
            return False
    return is_temporary(path, machine.temp_folders) or any(within(path, cache) for cache in names.SYSTEM_CACHES)


def is_scratch_clone(machine: Machine, repository: Repository) -> bool:
    """A repository in scratch space that is neither the project nor a worktree or submodule of another."""
    return is_scratch(machine, repository.root) and repository.root != machine.workspace and repository.owns_history


def holds_home_or_workspace(machine: Machine, folder: str) -> bool:
    if within(machine.home, folder):
        return True
    return machine.workspace is not None and within(machine.workspace, folder)


def is_temporary(path: str, temp_folders: frozenset[str] = names.TEMP_FOLDERS) -> bool:
    folder = os.path.dirname(path)
    return bool(names.MACOS_TEMP.match(folder)) or any(above in temp_folders for above in upwards(folder))


def grave_tags(path: str, home: str, *, whole: bool) -> set[Tag]:
    """What nobody would approve of losing. `whole` means that a folder goes with all it holds."""
    if is_block_device(path):
        return {Tag.DEVICE}
    if whole and (path == home or names.SOMEONES_HOME.fullmatch(path)):
        return {Tag.HOME}
    if whole and (path in names.SYSTEM_TREES or names.MACOS_DRIVE.fullmatch(path) or windows.is_vital(path)):
        return {Tag.SYSTEM, Tag.VITAL}
    if whole and within(home, path):
        return {Tag.HOME}
    if names.BOOT_OR_LOGIN.fullmatch(path):
        return {Tag.SYSTEM, Tag.VITAL}
    return set()


def is_block_device(path: str) -> bool:
    if not path.startswith("/dev/") or path.startswith(("/dev/loop", "/dev/ram", "/dev/zram")):
        return False
    try:
        return bool(names.BLOCK_DEVICE.fullmatch(path)) or stat.S_ISBLK(os.stat(path).st_mode)
    except (OSError, ValueError):
        return False
