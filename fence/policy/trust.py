"""Which of a project file's loosenings the person has accepted.

Version 1 of the format trusted a file's whole content, by its digest. Those entries hold as long as that content does.
"""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from fence.policy import extending
from fence.policy.pack import Pack
from fence.stakes.machine import Machine
from fence.system import locks, storage
from fence.system.portable import os

VERSION = 2
# Both tables go by a file's identity, and then by its path in each worktree.
_DIGESTS = "projects"
_LOOSENINGS = "loosenings"


class Trust(NamedTuple):
    loosenings: frozenset[str] = frozenset()
    """Their fingerprints."""
    is_whole: bool = False
    """An entry of version 1 covers this very content."""


def _record_file(machine: Machine) -> str:
    return os.path.join(machine.folders.data, "trust.json")


def _read(machine: Machine) -> dict[str, Any]:
    return {_DIGESTS: {}, _LOOSENINGS: {}, **storage.read_record(_record_file(machine), VERSION)}


def identity(machine: Machine, path: str) -> str:
    """The same in every worktree of a repository, and different in every clone."""
    tree = machine.work_tree(os.path.dirname(path))
    if tree is None:
        return path
    return f"{tree.common_dir}:{os.path.relpath(path, tree.root)}"


def _digest(machine: Machine, chain: Sequence[Pack]) -> str:
    """Of a file and all that it extends. Line endings do not count, and neither do packs that are named."""
    digest = hashlib.sha256()
    for pack in chain:
        if os.path.dirname(pack.file) not in (machine.folders.packs, extending.SHIPPED):
            content = pack.data.replace(b"\r\n", b"\n")
            digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


def of(machine: Machine, path: str, chain: Sequence[Pack]) -> Trust:
    record = _read(machine)
    if not (record[_DIGESTS] or record[_LOOSENINGS]):
        return Trust()
    name = identity(machine, path)
    by_worktree = record[_LOOSENINGS].get(name, {})
    loosenings = frozenset(fingerprint for trusted in by_worktree.values() for fingerprint in trusted)
    digests = record[_DIGESTS].get(name, {}).values()
    return Trust(loosenings, is_whole=bool(digests) and _digest(machine, chain) in digests)


def grant(machine: Machine, path: str, fingerprints: Collection[str]) -> None:
    """Trusts these in place of what this worktree had before."""
    name = identity(machine, path)
    with locks.locked(machine.folders.data):
        record = _read(machine)
        record[_DIGESTS].get(name, {}).pop(path, None)
        record[_LOOSENINGS].setdefault(name, {})[path] = sorted(fingerprints)
        storage.write_record(_record_file(machine), VERSION, record)


def withdraw(machine: Machine, path: str) -> None:
    """In every worktree."""
    name = identity(machine, path)
    with locks.locked(machine.folders.data):
        record = _read(machine)
        record[_DIGESTS].pop(name, None)
        record[_LOOSENINGS].pop(name, None)
        storage.write_record(_record_file(machine), VERSION, record)
