"""What the person means by `fence undo` with an id, with paths, or with neither."""

import re
import shlex
from collections.abc import Sequence

from fence.errors import FenceError
from fence.stakes import database_files
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.undo import plan as plans
from fence.undo.checkpoints.steps import Caller, Step, net_changes, net_repositories
from fence.undo.checkpoints.tree import Change, is_same, is_workspace_file
from fence.undo.noticing.lost_files import is_emptied_or_deleted
from fence.undo.plan import Plan
from fence.undo.rewinding import rewind
from fence.undo.rewinding.choice import Choice
from fence.undo.rewinding.workspace import Workspace
from fence.undo.saved_items import Items
from fence.undo.store import LOST, REFUSED, UNDO, Snapshot, Store

_ID = re.compile(r"[0-9a-f]+")


class Request:
    def __init__(self, store: Store, machine: Machine, workspace: Workspace | None) -> None:
        self._store = store
        self._machine = machine
        self._workspace = workspace

    def plan_for(self, words: Sequence[str]) -> Plan:
        """The first word may be an id. All others are paths."""
        if not words:
            return plans.newest(self._store, self._machine)
        paths = [plans.resolved(word) for word in words]
        found = None if self._is_known_path(paths[0]) else self.find(words[0])
        if isinstance(found, Snapshot):
            return plans.of(found, self._store, self._machine, paths[1:])
        if found and self._workspace:
            choice = Choice(found.started, call_id=found.id, paths=paths[1:])
            return rewind.plan_for(self._workspace, choice, f"fence undo {found.id}")
        return _joined([self._plan_for_a_path(word, path) for word, path in zip(words, paths, strict=True)])

    def _is_known_path(self, path: str) -> bool:
        """A name such as `db` could also be the start of an id."""
        if self._workspace is None:
            return False
        changed = (change.path for step in self._workspace.history.steps for change in step.changes)
        return self._workspace.tree.get(path) is not None or path in changed

    def find(self, prefix: str) -> Snapshot | Caller | None:
        """The snapshot whose id starts so, or else the call."""
        if not _ID.fullmatch(prefix):
            return None
        found: dict[str, Snapshot | Caller] = {}
        if self._workspace:
            found.update(self._workspace.history.calls())
        found.update((snapshot.id, snapshot) for snapshot in self._store.snapshots())
        matching = [found[name] for name in found if name.startswith(prefix)]
        if len(matching) > 1:
            raise FenceError(f"several snapshots start with {prefix!r}; `fence undo --list` shows them")
        return matching[0] if matching else None

    def _plan_for_a_path(self, word: str, path: str) -> Plan:
        """Takes back the last loss or the agent's last change there."""
        step = self._last_step_at(path)
        for snapshot in self._store.snapshots():
            if snapshot.kind == UNDO or snapshot.verdict == REFUSED or not plans.holds(snapshot, path):
                continue
            if step and not plans.comes_first(snapshot, step.time) and snapshot.time < step.time:
                continue
            plan = plans.of(snapshot, self._store, self._machine, [path])
            if step is None or (plan.has_work and not snapshot.undone and _is_seen_as_lost(plan)):
                return plan
        if step is None or self._workspace is None:
            raise FenceError(self._why_nothing_is_saved(word, path))
        return self._back_to_before(step, word, path, self._workspace)

    def _why_nothing_is_saved(self, word: str, path: str) -> str:
        if self._workspace:
            history = self._workspace.history
            for step in reversed(history.steps):
                is_made_here = any(change.path == path and change.before is None for change in step.changes)
                if is_made_here and (authors := history.authors(step, path)):
                    return f"an agent made {word}; to remove it: fence undo --to {authors[0].id} {shlex.quote(word)}"
        hint = f"no snapshot starts with {word!r}, and " if _ID.fullmatch(word) else ""
        return f"{hint}no earlier version of {word} is saved; `fence undo --list` shows the snapshots"

    def _last_step_at(self, path: str) -> Step | None:
        if self._workspace is None:
            return None
        history = self._workspace.history
        for step in reversed(history.steps):
            for change in self._restorable(step.changes, path):
                if is_emptied_or_deleted(change) or history.authors(step, change.path):
                    return step
        return None

    def _restorable(self, changes: Sequence[Change], path: str) -> list[Change]:
        root = self._workspace.root if self._workspace else "/"
        here = [change for change in changes if within(database_files.without_ending(change.path), path)]
        return [
            change
            for change in here
            if change.before and change.before.is_held and is_workspace_file(change.path, root)
        ]

    def _back_to_before(self, step: Step, word: str, path: str, workspace: Workspace) -> Plan:
        later = [each for each in workspace.history.steps if each.number >= step.number]
        since = net_changes(change for each in later for change in each.changes)
        mains = {database_files.without_ending(change.path) for change in self._restorable(step.changes, path)}
        changes = []
        for change in since.values():
            now = workspace.tree.get(change.path)
            is_held = change.before is None or change.before.is_held
            if database_files.without_ending(change.path) in mains and is_held and not is_same(change.before, now):
                changes.append(change)
        plan = Plan(plans.made_up(f"fence undo {word}", workspace.root, step.time))
        rewind.fill(plan, changes, Items(workspace.tree, net_repositories(later)), workspace)
        return plan


def _is_seen_as_lost(plan: Plan) -> bool:
    """Where there are checkpoints, a snapshot of a call that never ran has nothing to add."""
    return bool(plan.staged or plan.repositories) or any(item.fate == LOST for item in plan.items)


def _joined(parts: Sequence[Plan]) -> Plan:
    if len(parts) == 1:
        return parts[0]
    first = parts[0].snapshot
    plan = Plan(
        plans.made_up("fence undo, of several paths", first.worktree, min(part.snapshot.time for part in parts))
    )
    for part in parts:
        paths = {database_files.without_ending(item.path) for item in part.items}
        plan.snapshot.items += [
            item for item in part.snapshot.items if database_files.without_ending(item.path) in paths
        ]
        plan.items += part.items
        plan.staged += part.staged
        plan.removals += part.removals
        plan.repositories += part.repositories
        plan.left_alone.update(part.left_alone)
    plan.items.sort(key=lambda item: item.path)
    return plan
