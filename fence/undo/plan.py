"""Chooses a snapshot, and works out what restoring it would change."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fence.errors import FenceError
from fence.stakes import database_files
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import below, within
from fence.undo.contents import Contents
from fence.undo.evidence import Evidence
from fence.undo.store import DELETION, REFUSED, Item, SavedTip, Snapshot, Staged, Store


@dataclass
class Plan:
    snapshot: Snapshot
    items: list[Item] = field(default_factory=list)
    """Of a database, only the main file is listed."""
    tips: list[SavedTip] = field(default_factory=list)
    staged: list[Staged] = field(default_factory=list)
    is_partial: bool = False
    left_alone: list[Item] = field(default_factory=list)
    """Files that still hold their saved work, and newer work too."""
    passed_over: list[Snapshot] = field(default_factory=list)
    """Newer snapshots that differ from the disk, though their calls seem not to have run."""
    problems: list[str] = field(default_factory=list)
    saved_as: str | None = None
    """The snapshot of what was overwritten."""

    @property
    def has_work(self) -> bool:
        return bool(self.items or self.tips or self.staged)


def concerns(snapshot: Snapshot, path: str) -> bool:
    places = [item.path for item in snapshot.items]
    places += [tip.repository for tip in snapshot.tips]
    places += [entry.file for entry in snapshot.staged]
    return snapshot.worktree == path or any(within(place, path) for place in places)


def find(store: Store, prefix: str) -> Snapshot:
    found = [snapshot for snapshot in store.snapshots() if prefix and snapshot.id.startswith(prefix)]
    if len(found) != 1:
        which = "several snapshots start" if found else "no snapshot starts"
        raise FenceError(f"{which} with {prefix!r}; `fence undo --list` shows them")
    return found[0]


def newest(store: Store, machine: Machine) -> Plan:
    """The last deletion here that really happened, and has not been undone. Without one, the plan is empty."""
    here = machine.workspace or machine.started_in
    passed_over: list[Snapshot] = []
    for snapshot in store.snapshots():
        # A proxy that was started in the home folder takes the folder that it serves for its workspace.
        is_here = concerns(snapshot, here) or (machine.workspace and below(here, snapshot.worktree))
        if snapshot.kind != DELETION or snapshot.undone or not is_here:
            continue
        plan = of(snapshot, store, machine)
        if not plan.has_work:
            continue
        if snapshot.verdict != REFUSED and _narrow_to_real_losses(plan, Contents(snapshot, store, machine)):
            plan.passed_over = passed_over
            return plan
        passed_over.append(snapshot)
    return Plan(Snapshot("", 0, "", None, "", ""), passed_over=passed_over)


def _narrow_to_real_losses(plan: Plan, contents: Contents) -> bool:
    """Tells whether there are any."""
    evidence = Evidence(contents)
    lost = evidence.lost_among(plan.items)
    plan.left_alone = sorted(set(plan.items) - set(lost), key=lambda item: item.path)
    plan.items = lost
    kept = {item.path for item in plan.left_alone}
    plan.staged = [entry for entry in plan.staged if entry.file not in kept and evidence.is_unstaged_by_the_call(entry)]
    plan.tips = [tip for tip in plan.tips if evidence.is_dropped_by_the_call(tip)]
    return plan.has_work


def of(snapshot: Snapshot, store: Store, machine: Machine, paths: Sequence[str] = ()) -> Plan:
    """All of the snapshot that differs from the disk, or only these paths."""
    contents = Contents(snapshot, store, machine)
    held = [*contents.by_path, *(entry.file for entry in snapshot.staged)]
    for path in paths:
        if not any(within(each, path) for each in held):
            raise FenceError(f"the snapshot {snapshot.id} holds nothing at {path}")

    def is_wanted(file: str) -> bool:
        return not paths or any(within(file, path) for path in paths)

    wanted = {_standing_for(item, contents) for item in snapshot.items if is_wanted(item.path)}
    items = sorted(filter(contents.differs, wanted), key=lambda item: item.path)
    staged = [entry for entry in snapshot.staged if is_wanted(entry.file) and contents.is_unstaged(entry)]
    tips = [] if paths else [tip for tip in snapshot.tips if _is_gone(machine.repository(tip.repository), tip)]
    return Plan(snapshot, items, tips, staged, is_partial=bool(paths))


def _standing_for(item: Item, contents: Contents) -> Item:
    if database_files.without_ending(item.path) == item.path:
        return item
    return contents.database_of(item) or item


def _is_gone(repository: Repository | None, tip: SavedTip) -> bool:
    if repository is None:
        return True
    if tip.ref == "refs/stash":
        return tip.commit not in (repository.text("log", "--walk-reflogs", "--format=%H", tip.ref, "--") or "")
    return repository.output("merge-base", "--is-ancestor", tip.commit, tip.ref) is None
