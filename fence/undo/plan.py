"""Chooses a snapshot, and works out what restoring it would change."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fence.errors import FenceError
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import below, within
from fence.system.portable import os
from fence.undo.checkpoints.tree import is_in_git_folder
from fence.undo.contents import Contents
from fence.undo.evidence import Evidence
from fence.undo.store import (
    CHANGED,
    DELETION,
    LOST,
    REFUSED,
    REWIND,
    SPARED,
    STASH,
    Item,
    SavedRepository,
    SavedTip,
    Snapshot,
    Staged,
    Store,
)

_SECONDS_THAT_A_REAL_LOSS_COMES_FIRST = 3600
_CHANGED_SINCE = "which was changed some other way"


@dataclass
class Plan:
    snapshot: Snapshot
    """For a rewind, one that is made up for the purpose and never saved."""
    items: list[Item] = field(default_factory=list)
    """Of a database, only the main file is listed."""
    tips: list[SavedTip] = field(default_factory=list)
    staged: list[Staged] = field(default_factory=list)
    unstaged: list[Staged] = field(default_factory=list)
    """To be taken out of the index. Their mode and content are empty."""
    repositories: list[SavedRepository] = field(default_factory=list)
    removals: list[str] = field(default_factory=list)
    settles: list[str] = field(default_factory=list)
    """The ids of the snapshots that count as undone afterwards."""
    merged: set[str] = field(default_factory=set)
    """The paths of the items that keep somebody else's changes."""
    changed_since: set[str] = field(default_factory=set)
    """The paths of the items that replace later work."""
    left_alone: dict[str, str] = field(default_factory=dict)
    """Paths that are not restored, each with the reason."""
    advice: list[str] = field(default_factory=list)
    """Git commands that Fence leaves to the person."""
    passed_over: list[Snapshot] = field(default_factory=list)
    """Newer snapshots that differ from the disk, though their calls seem not to have run, or lost little."""
    problems: list[str] = field(default_factory=list)
    saved_as: str | None = None
    """The snapshot of what was overwritten."""

    @property
    def has_work(self) -> bool:
        return bool(self.items or self.tips or self.staged or self.unstaged or self.repositories or self.removals)


def made_up(command: str, worktree: str, moment: float = 0) -> Snapshot:
    return Snapshot(id="", time=moment, kind=REWIND, agent=None, command=command, worktree=worktree)


def place_to_list(machine: Machine, typed_path: str | None) -> str:
    """The path that the person gave, or else this project."""
    if typed_path:
        return resolved(typed_path)
    return machine.workspace or machine.started_in


def resolved(typed_path: str) -> str:
    """The path as a snapshot has it. Its last part is not followed, since a snapshot can hold a link."""
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(typed_path)))
    return os.path.join(os.path.realpath(folder), name)


def snapshots_concerning(store: Store, path: str) -> list[Snapshot]:
    return [snapshot for snapshot in store.snapshots() if _concerns(snapshot, path)]


def _concerns(snapshot: Snapshot, path: str) -> bool:
    places = [item.path for item in snapshot.items]
    places += [tip.repository for tip in snapshot.tips]
    places += [entry.file for entry in snapshot.staged]
    places += snapshot.created
    return snapshot.worktree == path or any(within(place, path) for place in places)


def newest(store: Store, machine: Machine) -> Plan:
    """The last loss here that really happened, and has not been undone. Without one, the plan is empty."""
    snapshots = [snapshot for snapshot in store.snapshots() if _is_from_here(snapshot, machine)]
    passed_over: list[Snapshot] = []
    minor: Plan | None = None
    for snapshot in snapshots:
        if snapshot.kind != DELETION or snapshot.undone:
            continue
        # An agent that tidies its own files away must not hide the loss just before.
        if minor and not comes_first(snapshot, minor.snapshot.time):
            continue
        plan = of(snapshot, store, machine)
        if not plan.has_work:
            continue
        if snapshot.verdict != REFUSED:
            _narrow_to_real_losses(plan, Contents(snapshot, store, machine))
        if snapshot.verdict == REFUSED or not plan.has_work:
            passed_over.append(snapshot)
        elif snapshot.is_minor:
            minor = replace(plan, passed_over=list(passed_over))
            passed_over.append(snapshot)
        else:
            return replace(plan, passed_over=passed_over)
    return minor or Plan(made_up("", ""), passed_over=passed_over)


def comes_first(snapshot: Snapshot, later_time: float) -> bool:
    """Is it a real loss, and recent enough to go before something of less weight that happened later?"""
    is_a_real_loss = snapshot.kind == DELETION and not snapshot.is_minor
    return is_a_real_loss and later_time - snapshot.time < _SECONDS_THAT_A_REAL_LOSS_COMES_FIRST


def _is_from_here(snapshot: Snapshot, machine: Machine) -> bool:
    if not machine.workspace:
        return _concerns(snapshot, machine.started_in)
    # A proxy that was started in the home folder takes the folder that it serves for its workspace.
    return _concerns(snapshot, machine.workspace) or below(machine.workspace, snapshot.worktree)


def _narrow_to_real_losses(plan: Plan, contents: Contents) -> None:
    """What a checkpoint saw is certain while the file stays as the call left it. The rest is told from the disk."""
    certain = {item for item in plan.items if item.fate and _is_surely_lost(item, contents)}
    doubtful = [item for item in plan.items if item not in certain]
    evidence = Evidence(contents)
    lost = certain.union(evidence.lost_among(doubtful))
    plan.left_alone.update((item.path, _CHANGED_SINCE) for item in doubtful if item not in lost)
    plan.items = [item for item in plan.items if item in lost]
    staged = [entry for entry in plan.staged if entry.file not in plan.left_alone]
    plan.staged = [entry for entry in staged if evidence.is_unstaged_by_the_call(entry)]
    plan.tips = [tip for tip in plan.tips if evidence.is_dropped_by_the_call(tip)]


def _is_surely_lost(item: Item, contents: Contents) -> bool:
    return is_in_git_folder(item.path, contents.snapshot.worktree) or contents.is_as_the_call_left_it(item)


def holds(snapshot: Snapshot, path: str) -> bool:
    held = [*(item.path for item in snapshot.items), *(entry.file for entry in snapshot.staged), *snapshot.created]
    return any(within(each, path) for each in held)


def of(snapshot: Snapshot, store: Store, machine: Machine, paths: Sequence[str] = ()) -> Plan:
    """All of the snapshot that differs from the disk, or only these paths."""
    contents = Contents(snapshot, store, machine)
    for path in paths:
        if not holds(snapshot, path):
            raise FenceError(f"the snapshot {snapshot.id} holds nothing at {path}")

    def is_wanted(file: str) -> bool:
        return not paths or any(within(file, path) for path in paths)

    plan = Plan(snapshot)
    wanted = {contents.main_file_of(item) for item in snapshot.items if is_wanted(item.path)}
    for item in sorted(filter(contents.differs, wanted), key=lambda item: item.path):
        if item.path not in paths and _has_other_changes(item, contents):
            plan.left_alone[item.path] = _CHANGED_SINCE
        else:
            plan.items.append(item)
            if item.fate == LOST and os.path.isfile(item.path) and not contents.is_as_the_call_left_it(item):
                plan.changed_since.add(item.path)
    plan.removals = [path for path in snapshot.created if is_wanted(path) and os.path.lexists(path)]
    plan.staged = [entry for entry in snapshot.staged if is_wanted(entry.file) and contents.is_unstaged(entry)]
    repositories = [saved for saved in snapshot.repositories if is_wanted(f"{saved.root}/.git")]
    plan.repositories = [saved for saved in repositories if _needs_rebuilding(saved, plan, machine)]
    if not paths:
        plan.tips = [tip for tip in snapshot.tips if is_gone(machine.repository(tip.repository), tip)]
        plan.settles = [snapshot.id]
    return plan


def _has_other_changes(item: Item, contents: Contents) -> bool:
    """The call did not destroy it, and somebody has worked on it since."""
    if item.fate == CHANGED:
        return not contents.is_as_the_call_left_it(item)
    return item.fate == SPARED


def _needs_rebuilding(saved: SavedRepository, plan: Plan, machine: Machine) -> bool:
    if any(within(item.path, f"{saved.root}/.git") for item in plan.items):
        return True
    repository = machine.repository(saved.root)
    return repository is None or (saved.commit is not None and repository.commit(saved.commit) is None)


def is_gone(repository: Repository | None, tip: SavedTip) -> bool:
    if repository is None:
        return True
    if tip.ref == STASH:
        stashed = repository.text("log", "--walk-reflogs", "--format=%H", STASH, "--") or ""
        return tip.commit not in stashed
    return repository.output("merge-base", "--is-ancestor", tip.commit, tip.ref) is None
