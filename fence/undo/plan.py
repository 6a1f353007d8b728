"""Chooses a snapshot, and works out what restoring it would change."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from fence.errors import FenceError
from fence.stakes import database_files
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import below, within
from fence.undo.contents import Contents
from fence.undo.evidence import Evidence
from fence.undo.store import DELETION, REFUSED, STASH, Item, SavedTip, Snapshot, Staged, Store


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


def place_to_list(machine: Machine, typed_path: str | None) -> str:
    """The path that the person gave, or else this project."""
    if typed_path:
        return _resolved(typed_path)
    return machine.workspace or machine.started_in


def _resolved(typed_path: str) -> str:
    """The path as a snapshot has it. Its last part is not followed, since a snapshot can hold a link."""
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(typed_path)))
    return os.path.join(os.path.realpath(folder), name)


def snapshots_concerning(store: Store, path: str) -> list[Snapshot]:
    return [snapshot for snapshot in store.snapshots() if _concerns(snapshot, path)]


def _concerns(snapshot: Snapshot, path: str) -> bool:
    places = [item.path for item in snapshot.items]
    places += [tip.repository for tip in snapshot.tips]
    places += [entry.file for entry in snapshot.staged]
    return snapshot.worktree == path or any(within(place, path) for place in places)


def requested(store: Store, machine: Machine, id_prefix: str | None, typed_paths: Sequence[str]) -> Plan:
    """The plan for the snapshot that the person named, or else for the newest loss."""
    if not id_prefix:
        return newest(store, machine)
    snapshot = _find(store, id_prefix)
    return of(snapshot, store, machine, [_resolved(path) for path in typed_paths])


def _find(store: Store, prefix: str) -> Snapshot:
    found = [snapshot for snapshot in store.snapshots() if snapshot.id.startswith(prefix)]
    if not found:
        raise FenceError(f"no snapshot starts with {prefix!r}; `fence undo --list` shows them")
    if len(found) > 1:
        raise FenceError(f"several snapshots start with {prefix!r}; `fence undo --list` shows them")
    return found[0]


def newest(store: Store, machine: Machine) -> Plan:
    """The last deletion here that really happened, and has not been undone. Without one, the plan is empty."""
    passed_over: list[Snapshot] = []
    for snapshot in store.snapshots():
        if not _is_from_here(snapshot, machine) or snapshot.kind != DELETION or snapshot.undone:
            continue
        plan = of(snapshot, store, machine)
        if not plan.has_work:
            continue
        if snapshot.verdict != REFUSED:
            _narrow_to_real_losses(plan, Contents(snapshot, store, machine))
            if plan.has_work:
                plan.passed_over = passed_over
                return plan
        passed_over.append(snapshot)
    no_snapshot = Snapshot(id="", time=0, kind="", agent=None, command="", worktree="")
    return Plan(no_snapshot, passed_over=passed_over)


def _is_from_here(snapshot: Snapshot, machine: Machine) -> bool:
    if not machine.workspace:
        return _concerns(snapshot, machine.started_in)
    # A proxy that was started in the home folder takes the folder that it serves for its workspace.
    return _concerns(snapshot, machine.workspace) or below(machine.workspace, snapshot.worktree)


def _narrow_to_real_losses(plan: Plan, contents: Contents) -> None:
    evidence = Evidence(contents)
    lost = evidence.lost_among(plan.items)
    plan.left_alone = sorted(set(plan.items) - set(lost), key=lambda item: item.path)
    plan.items = lost
    kept = {item.path for item in plan.left_alone}
    plan.staged = [entry for entry in plan.staged if entry.file not in kept and evidence.is_unstaged_by_the_call(entry)]
    plan.tips = [tip for tip in plan.tips if evidence.is_dropped_by_the_call(tip)]


def of(snapshot: Snapshot, store: Store, machine: Machine, paths: Sequence[str] = ()) -> Plan:
    """All of the snapshot that differs from the disk, or only these paths."""
    contents = Contents(snapshot, store, machine)
    held = [*contents.by_path, *(entry.file for entry in snapshot.staged)]
    for path in paths:
        if not any(within(each, path) for each in held):
            raise FenceError(f"the snapshot {snapshot.id} holds nothing at {path}")

    def is_wanted(file: str) -> bool:
        return not paths or any(within(file, path) for path in paths)

    wanted = {_main_file_of(item, contents) for item in snapshot.items if is_wanted(item.path)}
    changed = [item for item in wanted if contents.differs(item)]
    plan = Plan(snapshot, is_partial=bool(paths))
    plan.items = sorted(changed, key=lambda item: item.path)
    plan.staged = [entry for entry in snapshot.staged if is_wanted(entry.file) and contents.is_unstaged(entry)]
    if not plan.is_partial:
        plan.tips = [tip for tip in snapshot.tips if _is_gone(machine.repository(tip.repository), tip)]
    return plan


def _main_file_of(item: Item, contents: Contents) -> Item:
    """The item itself, unless it is a journal or an index of a saved database."""
    if database_files.without_ending(item.path) == item.path:
        return item
    return contents.database_of(item) or item


def _is_gone(repository: Repository | None, tip: SavedTip) -> bool:
    if repository is None:
        return True
    if tip.ref == STASH:
        stashed = repository.text("log", "--walk-reflogs", "--format=%H", STASH, "--") or ""
        return tip.commit not in stashed
    return repository.output("merge-base", "--is-ancestor", tip.commit, tip.ref) is None
