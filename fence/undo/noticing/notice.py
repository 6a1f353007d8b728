"""What the person and the model are told about a loss."""

from collections.abc import Collection
from dataclasses import dataclass, field

from fence.stakes.machine import Machine
from fence.stakes.paths import upwards
from fence.text.wording import printable
from fence.undo.checkpoints.activity import OpenCall
from fence.undo.checkpoints.tree import Change
from fence.undo.noticing.lost_files import is_emptied_or_deleted
from fence.undo.store import STASH, SavedTip, Snapshot

_MOST_NAMED = 10
_LONGEST_COMMAND = 80


@dataclass
class Harm:
    """Lost work that the agent did not make."""

    files: list[Change] = field(default_factory=list)
    staged: list[str] = field(default_factory=list)
    tips: list[SavedTip] = field(default_factory=list)
    repositories: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.staged or self.tips or self.repositories)

    def without(self, told: Collection[str]) -> "Harm":
        """`told` are paths and commits."""
        known = set(told)
        if not known:
            return self
        return Harm(
            files=[change for change in self.files if known.isdisjoint(upwards(change.path))],
            staged=[path for path in self.staged if path not in known],
            tips=[tip for tip in self.tips if tip.commit not in known],
            repositories=[root for root in self.repositories if known.isdisjoint(upwards(f"{root}/.git"))],
        )


def of(harm: Harm, call: OpenCall, snapshot: Snapshot, machine: Machine, *, is_certain: bool) -> str:
    if harm.is_empty:
        return ""
    command = printable(" ".join(call.caller.command.split()), _LONGEST_COMMAND)
    if is_certain:
        opening = f"Fence: `{command}` destroyed unsaved work that the agent did not make."
    elif call.has_returned:
        opening = f"Fence: unsaved work was lost while `{command}` may have been running in the background."
    else:
        opening = f"Fence: unsaved work was lost after `{command}` was let through."

    names: dict[str, list[str]] = {}
    for change in sorted(harm.files):
        names.setdefault(_fate_of(change), []).append(machine.shorten(change.path))
    for root in harm.repositories:
        names.setdefault("Deleted", []).insert(0, machine.shorten(f"{root}/.git") + " with its history")
    for path in harm.staged:
        names.setdefault("Dropped", []).append(f"the staged version of {machine.shorten(path)}")
    for tip in harm.tips:
        names.setdefault("Dropped", []).append(_name_of(tip))
    lines = [opening, *(f"{fate}: {_listed(listed)}" for fate, listed in names.items())]

    without_a_copy = [
        machine.shorten(change.path) for change in harm.files if change.before and not change.before.is_held
    ]
    if without_a_copy:
        lines.append(f"Fence has no copy of: {_listed(without_a_copy)}")
    if len(without_a_copy) < sum(map(len, names.values())):
        what = "the rest" if without_a_copy else "it"
        lines.append(f"To bring {what} back, run: fence undo {snapshot.id}")
    return "\n".join(map(printable, lines))


def _fate_of(change: Change) -> str:
    if not is_emptied_or_deleted(change):
        return "Put back to the committed state"
    if change.before and change.after and change.after.type == change.before.type:
        return "Emptied"
    return "Deleted"


def _name_of(tip: SavedTip) -> str:
    if tip.ref == STASH:
        return f'the stash "{tip.label}"'
    return f"the branch {tip.ref.removeprefix('refs/heads/')}"


def _listed(names: list[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        return f"{listed} and {len(names) - _MOST_NAMED:,} more"
    return listed
