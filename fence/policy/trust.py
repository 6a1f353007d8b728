"""Which project files the person has allowed to loosen the rules."""

import os
from collections.abc import Sequence

from fence.policy.pack import Pack
from fence.stakes.machine import Machine
from fence.system import locks, storage

VERSION = 1


def _record_file(machine: Machine) -> str:
    return os.path.join(machine.folders.data, "trust.json")


def _trusted_projects(machine: Machine) -> dict[str, dict[str, str]]:
    """For each project file's identity: its path in each worktree, and the digest that was trusted there."""
    record = storage.read_record(_record_file(machine), VERSION)
    projects: dict[str, dict[str, str]] = record.get("projects", {})
    return projects


def _identity(machine: Machine, path: str) -> str:
    """The same in every worktree of a repository, and different in every clone."""
    tree = machine.work_tree(os.path.dirname(path))
    if tree is None:
        return path
    return f"{tree.common_dir}:{os.path.relpath(path, tree.root)}"


def _digest(machine: Machine, chain: Sequence[Pack]) -> str:
    """Of a file and all that it extends. Line endings do not count, and neither do installed packs."""
    import hashlib

    digest = hashlib.sha256()
    for pack in chain:
        if os.path.dirname(pack.file) != machine.folders.packs:
            content = pack.data.replace(b"\r\n", b"\n")
            digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


def is_trusted(machine: Machine, path: str, chain: Sequence[Pack]) -> bool:
    projects = _trusted_projects(machine)
    if not projects:
        return False
    by_worktree = projects.get(_identity(machine, path), {})
    return _digest(machine, chain) in by_worktree.values()


def set_trust(machine: Machine, path: str, chain: Sequence[Pack] | None) -> None:
    """Trusts this content in place of what this worktree had before; None withdraws all trust."""
    with locks.locked(machine.folders.data):
        projects = _trusted_projects(machine)
        identity = _identity(machine, path)
        if chain is None:
            projects.pop(identity, None)
        else:
            by_worktree = projects.setdefault(identity, {})
            by_worktree[path] = _digest(machine, chain)
        storage.write_record(_record_file(machine), VERSION, {"projects": projects})
