"""What `fence undo` says about snapshots and plans, as lines of text and as JSON."""

from collections.abc import Iterator

from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.preview import count
from fence.system.portable import os
from fence.undo.plan import Plan
from fence.undo.restore_git import later_branches, restored_ref
from fence.undo.store import REWIND, Snapshot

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
        "staged": [entry.file for entry in (*plan.staged, *plan.unstaged)],
        "removed": plan.removals,
        "merged": sorted(plan.merged),
        "left_alone": list(plan.left_alone),
        "git_commands": plan.advice,
        "passed_over": [snapshot.id for snapshot in plan.passed_over],
        "restored": restored,
        "saved_as": plan.saved_as,
        "problems": plan.problems,
    }


def passed_over(plan: Plan) -> Iterator[str]:
    for snapshot in plan.passed_over[:_MOST_PASSED_OVER]:
        command = snapshot.command[:_LONGEST_COMMAND_PASSED_OVER]
        reason = "seems to have taken nothing of yours" if snapshot.is_minor else "seems not to have run"
        yield f"Passed over `{command}`, which {reason}. If it did: fence undo {snapshot.id}"


def steps(plan: Plan, machine: Machine) -> Iterator[str]:
    """What restoring would do, one line for each thing."""
    of_git = [folder for saved in plan.repositories for folder in (f"{saved.root}/.git", saved.common_dir)]

    def is_shown(path: str) -> bool:
        return not any(within(path, folder) for folder in of_git)

    for saved in plan.repositories:
        yield f"{_verb(f'{saved.root}/.git', plan)}  {machine.shorten(f'{saved.root}/.git')}, with its history"
    paths = [item.path for item in plan.items if item.type != "folder"]
    removals = [path for path in plan.removals if os.path.islink(path) or not os.path.isdir(path)]
    if not (paths or removals):  # Folders are listed only if there is nothing else.
        paths = [item.path for item in plan.items]
        removals = plan.removals
    yield from _first_few([_line_for(path, plan, machine) for path in paths if is_shown(path)])
    yield from _first_few([f"remove   {machine.shorten(path)}" for path in removals if is_shown(path)])
    yield from _first_few([f"stage    {machine.shorten(entry.file)}" for entry in plan.staged])
    yield from _first_few([f"unstage  {machine.shorten(entry.file)}" for entry in plan.unstaged])
    yield from _first_few([f"leave    {machine.shorten(path)}, {why}" for path, why in plan.left_alone.items()])
    for tip in later_branches(plan, machine):
        yield f"keep     the commits that were made since, as the branch {tip.ref.removeprefix('refs/heads/')}"
    for tip in plan.tips:
        ref = restored_ref(tip, plan.snapshot.id, machine.repository(tip.repository))
        name = ref.removeprefix("refs/").removeprefix("heads/")
        yield f"restore  {name} at {tip.commit[:_SHORT_COMMIT]} {tip.label}"


def _line_for(path: str, plan: Plan, machine: Machine) -> str:
    line = f"{_verb(path, plan)}  {machine.shorten(path)}"
    if path in plan.changed_since:
        return f"{line}, which has changed since"
    return line


def _verb(path: str, plan: Plan) -> str:
    if path in plan.merged:
        return "merge  "
    return "replace" if os.path.lexists(path) else "restore"


def _first_few(lines: list[str]) -> Iterator[str]:
    yield from lines[:_MOST_LISTED]
    if len(lines) > _MOST_LISTED:
        yield f"… and {count(len(lines) - _MOST_LISTED, 'more file')}"


def restored(plan: Plan) -> str:
    if plan.saved_as and plan.snapshot.kind == REWIND:
        return f"Restored. To take this back: fence undo {plan.saved_as}"
    if plan.saved_as:
        return f"Restored. What it replaced is saved: fence undo {plan.saved_as}"
    return "Restored."
