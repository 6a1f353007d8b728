"""What `fence undo` says about snapshots and plans, as lines of text and as JSON."""

import os
from collections.abc import Iterator

from fence.stakes.machine import Machine
from fence.stakes.preview import count
from fence.undo.plan import Plan
from fence.undo.restore import restored_ref
from fence.undo.store import Snapshot

_MOST_LISTED = 20
_MOST_PASSED_OVER = 3
_LONGEST_COMMAND_PASSED_OVER = 80
_SHORT_COMMIT = 10


def snapshot_record(snapshot: Snapshot) -> dict[str, object]:
    files = [item for item in snapshot.items if item.type != "folder"]
    return {
        "id": snapshot.id,
        "time": snapshot.time,
        "kind": snapshot.kind,
        "agent": snapshot.agent,
        "command": snapshot.command,
        "undone": snapshot.undone,
        "files": len(files),
        "refs": [tip.ref for tip in snapshot.tips],
    }


def plan_record(plan: Plan, *, restored: bool) -> dict[str, object]:
    return {
        "id": plan.snapshot.id or None,
        "paths": [item.path for item in plan.items],
        "refs": [tip.ref for tip in plan.tips],
        "staged": [entry.file for entry in plan.staged],
        "left_alone": [item.path for item in plan.left_alone],
        "passed_over": [snapshot.id for snapshot in plan.passed_over],
        "restored": restored,
        "saved_as": plan.saved_as,
        "problems": plan.problems,
    }


def passed_over(plan: Plan) -> Iterator[str]:
    for snapshot in plan.passed_over[:_MOST_PASSED_OVER]:
        command = snapshot.command[:_LONGEST_COMMAND_PASSED_OVER]
        yield f"Passed over `{command}`, which seems not to have run. If it did: fence undo {snapshot.id}"


def nothing_to_undo(plan: Plan) -> str:
    if plan.passed_over:
        return "Nothing to undo. `fence undo --list` shows every snapshot."
    return "Nothing to undo: the disk matches the snapshots. `fence undo --list` shows them."


def steps(plan: Plan, machine: Machine) -> Iterator[str]:
    """What restoring would do, one line for each thing."""
    files = [item for item in plan.items if item.type != "folder"]
    # Folders are listed only if there is nothing else.
    items = files or plan.items
    for item in items[:_MOST_LISTED]:
        verb = "replace" if os.path.lexists(item.path) else "restore"
        yield f"{verb}  {machine.shorten(item.path)}"
    if len(items) > _MOST_LISTED:
        yield f"… and {count(len(items) - _MOST_LISTED, 'more file')}"
    for entry in plan.staged[:_MOST_LISTED]:
        yield f"stage    {machine.shorten(entry.file)}"
    for item in plan.left_alone[:_MOST_LISTED]:
        yield f"leave    {machine.shorten(item.path)}, which was changed some other way"
    for tip in plan.tips:
        ref = restored_ref(tip, plan.snapshot.id, machine.repository(tip.repository))
        name = ref.removeprefix("refs/").removeprefix("heads/")
        yield f"restore  {name} at {tip.commit[:_SHORT_COMMIT]} {tip.label}"


def restored(plan: Plan) -> str:
    if plan.saved_as:
        return f"Restored. What it replaced is saved: fence undo {plan.saved_as}"
    return "Restored."
