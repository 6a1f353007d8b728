"""What a workspace's checkpoints do not cover, though it is somebody's work."""

from collections import Counter
from collections.abc import Iterable

from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.preview import count, some
from fence.system.portable import os
from fence.undo.checkpoints.limits import MOST_ENTRIES
from fence.undo.checkpoints.tree import BUSY_STAMP, UNSEEN, Tree

_MOST_NAMED_IN_ONE_FOLDER = 3


def of(tree: Tree, machine: Machine) -> dict[str, str]:
    """Each gap as a sentence, by a key that stays the same while it grows."""
    files = []
    folders = []
    for path in sorted(tree.not_held - tree.waiting):
        entry = tree.get(path)
        if entry and entry.type == UNSEEN:
            folders.append(path)
        else:
            files.append(path)

    gaps = {}
    for place, number in _grouped(files, tree.root).items():
        name = machine.shorten(place)
        if place in tree.not_held:
            what = name
        else:
            what = f"{count(number, 'file')} in {name}"
        gaps[place] = f"Checkpoints do not cover {what}: {_why_not_copied(tree, place)}."
    if folders:
        listed = some([machine.shorten(place) for place in _grouped(folders, tree.root)])
        cause = f"the workspace has more than {MOST_ENTRIES:,} files, or they cannot be listed in time"
        gaps["folders"] = f"Checkpoints do not cover all of {listed}: {cause}."
    for record in tree.repositories.values():
        if not record.is_mirrored:
            name = machine.shorten(record.common_dir)
            gaps[record.common_dir] = (
                f"Checkpoints do not cover the older history in {name}: it is too large, or was slow to copy."
            )
    return gaps


def _why_not_copied(tree: Tree, path: str) -> str:
    places = [path] if path in tree.not_held else (each for each in tree.not_held if within(each, path))
    entries = map(tree.get, places)
    if all(entry and entry.stamp == BUSY_STAMP for entry in entries):
        return "another program has it open, and lets nobody read it"
    if os.path.exists(path) and not os.access(path, os.R_OK):
        return "it cannot be read"
    return "too large for the setting snapshot_max_mb, or for the disk"


def _grouped(paths: Iterable[str], root: str) -> dict[str, int]:
    """Many paths in one top-level folder stand as that folder, with their number."""
    tops = {path: _top_level(path, root) for path in paths}
    numbers = Counter(tops.values())
    places = [top if numbers[top] > _MOST_NAMED_IN_ONE_FOLDER else path for path, top in tops.items()]
    return Counter(places)


def _top_level(path: str, root: str) -> str:
    first, slash, _ = path.removeprefix(root + "/").partition("/")
    return f"{root}/{first}" if slash and first else root


def no_workspace(machine: Machine) -> str:
    folder = machine.shorten(machine.started_in)
    return f"Checkpoints do not cover {folder}, which is too wide for a project. Start the agent in a project's folder."
