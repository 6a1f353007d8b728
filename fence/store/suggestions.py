"""The packs that `fence init` offers, none of which is installed yet."""

from fence.policy import extending
from fence.stakes.machine import Machine
from fence.store import registries
from fence.store.index import Entry
from fence.system import subtrees
from fence.system.portable import os


def left_by_peer(machine: Machine) -> list[str]:
    """The files of the packs that hoophq/fence installed."""
    their_folders = machine.folders._replace(data=os.path.join(machine.home, ".fence"))
    theirs = extending.installed(their_folders)
    return [path for name, path in theirs.items() if name not in extending.installed(machine.folders)]


def fitting(machine: Machine) -> list[Entry]:
    """The bundled packs that suit what the project holds."""
    if machine.workspace is None:
        return []
    bundled, *_added = registries.configured(machine.folders)
    offered = registries.read_index(machine.folders, bundled).entries
    suitable = [entry for entry in offered if _fits(entry, machine.workspace)]
    return [entry for entry in suitable if entry.name not in extending.installed(machine.folders)]


def _fits(entry: Entry, project: str) -> bool:
    return any(any(subtrees.matching(pattern, project)) for pattern in entry.fits)
