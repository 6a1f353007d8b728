"""Which project files the person has allowed to loosen the rules."""

import os
from collections.abc import Sequence

from fence.policy.pack import Pack
from fence.stakes.machine import Machine
from fence.system import locks, storage

VERSION = 1


def _record_file(machine: Machine) -> str:
    return os.path.join(machine.folders.data, "trust.json")


def _identity(machine: Machine, path: str) -> str:
    """The same in every worktree of a repository, and different in every clone."""
    tree = machine.work_tree(os.path.dirname(path))
    return f"{tree.common_dir}:{os.path.relpath(path, tree.root)}" if tree else path


def _digest(machine: Machine, chain: Sequence[Pack]) -> str:
    import hashlib

    own = (pack.data for pack in chain if os.path.dirname(pack.file) != machine.folders.packs)
    return hashlib.sha256(b"".join(hashlib.sha256(data.replace(b"\r\n", b"\n")).digest() for data in own)).hexdigest()


def is_trusted(machine: Machine, path: str, chain: Sequence[Pack]) -> bool:
    trusted = storage.read_record(_record_file(machine), VERSION).get("projects", {})
    return bool(trusted) and _digest(machine, chain) in trusted.get(_identity(machine, path), {}).values()


def set_trust(machine: Machine, path: str, chain: Sequence[Pack] | None) -> None:
    """Trusts this content in place of what this worktree had before; None withdraws all trust."""
    with locks.locked(machine.folders.data):
        projects = storage.read_record(_record_file(machine), VERSION).get("projects", {})
        if chain is None:
            projects.pop(_identity(machine, path), None)
        else:
            projects.setdefault(_identity(machine, path), {})[path] = _digest(machine, chain)
        storage.write_record(_record_file(machine), VERSION, {"projects": projects})
