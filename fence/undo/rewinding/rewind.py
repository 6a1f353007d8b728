"""The plan that takes the chosen changes back."""

from collections.abc import Sequence

from fence.stakes import database_files
from fence.stakes.paths import upwards, within
from fence.undo.checkpoints.tree import FOLDER, Change
from fence.undo.contents import Contents
from fence.undo.plan import Plan, made_up
from fence.undo.rewinding.choice import Choice
from fence.undo.rewinding.files import Files, Rewound
from fence.undo.rewinding.git import Repositories
from fence.undo.rewinding.workspace import Workspace
from fence.undo.saved_items import Items

_IN_THE_WAY = "since newer work stands in its place"


def plan_for(workspace: Workspace, choice: Choice, command: str) -> Plan:
    """`command` is what the person typed."""
    plan = Plan(made_up(command, workspace.root, choice.since))
    files = Files(workspace, choice)
    rewound = files.rewound()
    _leave_what_has_no_place(rewound, workspace)
    plan.left_alone = {each.path: each.why_left for each in rewound if each.why_left}
    plan.merged = {each.path for each in rewound if each.is_merged and not each.why_left}
    Repositories(workspace, choice, files, workspace.occasion()).add_to(plan)
    changes = [Change(each.path, each.wanted, each.now) for each in rewound if not each.why_left]
    fill(plan, changes, files.items, workspace)
    if not (choice.paths or plan.left_alone):
        plan.settles = [call.id for call in workspace.history.calls().values() if choice.has_call(call)]
    return plan


def fill(plan: Plan, changes: Sequence[Change], items: Items, workspace: Workspace) -> None:
    """Has each path go back to its state `before`."""
    by_path = {change.path: change for change in changes}
    snapshot = plan.snapshot
    snapshot.items += [items.of(path, before) for path, before, _ in changes if before]
    to_write = list(snapshot.items)
    snapshot.items += items.unchanged_parts_of_databases(by_path, by_path)
    contents = Contents(snapshot, workspace.store, workspace.machine)
    for path, before, _ in changes:
        main = contents.by_path.get(database_files.without_ending(path))
        if before is None and main and contents.is_database(main):
            to_write.append(main)  # Restoring a database deals with its journals.
        elif before is None:
            plan.removals.append(path)
    plan.items = sorted({contents.main_file_of(item) for item in to_write}, key=lambda item: item.path)
    plan.removals = _without_folders_in_use(plan, workspace)


def _without_folders_in_use(plan: Plan, workspace: Workspace) -> list[str]:
    going = set(plan.removals)
    needed = {folder for item in plan.items for folder in upwards(item.path)}
    removals = []
    for path in plan.removals:
        inside = [inner for inner, _ in workspace.tree.below(path)]
        entry = workspace.tree.get(path)
        is_needed = entry is not None and entry.type == FOLDER and path in needed
        if going.issuperset(inside) and not is_needed:
            removals.append(path)
    return removals


def _leave_what_has_no_place(rewound: Sequence[Rewound], workspace: Workspace) -> None:
    """A file must not replace a folder that holds somebody else's work, nor a folder somebody else's file."""
    changing = {each.path for each in rewound if not each.why_left}
    for each in rewound:
        if each.why_left or each.wanted is None:
            continue
        replaces_a_folder = each.wanted.type != FOLDER
        inside = [path for path, _ in workspace.tree.below(each.path)] if replaces_a_folder else []
        above = [path for path in upwards(each.path) if path != each.path and within(path, workspace.root)]
        files_above = [path for path in above if _is_no_folder(path, workspace)]
        if not changing.issuperset([*inside, *files_above]):
            each.why_left = _IN_THE_WAY
            changing.discard(each.path)


def _is_no_folder(path: str, workspace: Workspace) -> bool:
    entry = workspace.tree.get(path)
    return entry is not None and entry.type in ("file", "link")
