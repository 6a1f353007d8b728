"""Takes the snapshot of what an action is about to destroy."""

import time
from collections.abc import Sequence, Set
from dataclasses import replace

from fence.action import Action, Kind
from fence.facts import Delete, DiscardWork, Fact, How, Loss, Write
from fence.policy.settings import Settings
from fence.stakes import own_secrets
from fence.stakes.machine import Machine
from fence.system import locks
from fence.system.budget import Budget, OutOfTime, Unanswered, has_passed, seconds_until
from fence.system.portable import os
from fence.undo import expiry, git_objects, losses
from fence.undo.draft import MEGABYTE, TAKES_TOO_LONG, Draft, TooLarge
from fence.undo.files import FileSaver
from fence.undo.naming import command_of
from fence.undo.selection import Selection
from fence.undo.store import DELETION, EDIT, REFUSED, Snapshot, Store, id_of


def before(
    action: Action,
    facts: Sequence[Fact],
    machine: Machine,
    settings: Settings,
    request_id: str,
    verdict: str,
    *,
    again: bool = False,
) -> Snapshot | None:
    """None if there was nothing to save. `again` replaces this request's earlier snapshot."""
    store = Store(machine.folders.snapshots)
    snapshot_id = id_of(request_id)
    if not again and (earlier := store.load(snapshot_id)):
        return earlier
    store.check_version()

    to_save = [*losses.worth_saving(facts), *losses.moved_onto_files(facts)]
    snapshot = Snapshot(
        id=snapshot_id,
        time=time.time(),
        kind=_kind_of(action, to_save),
        agent=action.agent,
        command=command_of(action, to_save, own_secrets.known(machine, settings.redact)),
        worktree=machine.workspace or machine.started_in,
        verdict=verdict,
    )
    most_bytes = min(settings.snapshot_max_mb, settings.snapshot_max_total_mb) * MEGABYTE
    deadline = machine.budget.saving_ends
    try:
        with machine.budget.until(deadline), locks.locked(store.folder, shared=True, seconds=seconds_until(deadline)):
            # Looking may have used up its own share of the time, and saving has another.
            fresh_machine = machine.again(Budget(seconds_until(deadline)))
            _fill(Draft(snapshot, store, fresh_machine, most_bytes), to_save, _new_contents(facts))
            if snapshot.is_empty:
                return None
            store.save(snapshot)
            return snapshot
    except (OutOfTime, Unanswered) as error:
        if has_passed(deadline):
            raise TooLarge(TAKES_TOO_LONG) from error
        raise
    finally:
        expiry.expire(store, settings, machine.budget, keeping=snapshot_id)


def note_refusal(machine: Machine, request_id: str) -> None:
    """The snapshot stays, in case the person runs the command themselves."""
    store = Store(machine.folders.snapshots)
    if snapshot := store.load(id_of(request_id)):
        store.save(replace(snapshot, verdict=REFUSED))


def _kind_of(action: Action, facts: Sequence[Fact]) -> str:
    for fact in facts:
        is_edit = isinstance(fact, Write) and (How.EDIT in fact.how or action.kind is Kind.FILE_WRITE)
        if not is_edit:
            return DELETION
    return EDIT


def _new_contents(facts: Sequence[Fact]) -> dict[str, str]:
    """Git's id for the content that the call leaves at a path, where that is known."""
    blobs: dict[str, str] = {}
    for fact in facts:
        if fact.stake.loss:
            blobs.update(fact.stake.loss.becomes)
    return blobs


def _fill(draft: Draft, facts: Sequence[Fact], new_contents: dict[str, str]) -> None:
    at_stake = [(fact, fact.stake.loss) for fact in facts if fact.stake.loss]
    all_roots = {root for _, loss in at_stake for root in loss.roots}
    files = FileSaver(draft)
    unlinked: set[str] = set()
    for fact, loss in at_stake:
        git_objects.save_tips(draft, loss.tips)
        git_objects.save_staged(draft, loss.staged)
        reached = _add_files(draft, files, fact, loss, all_roots)
        unlinked.update(_unlinked_among(reached, fact, loss))
    files.copy()

    items = []
    for item in draft.snapshot.items:
        unlinks = True if item.path in unlinked else None  # A manifest leaves out what is None.
        items.append(item._replace(unlinks=unlinks, becomes=new_contents.get(item.path)))
    draft.snapshot.items = items


def _add_files(draft: Draft, files: FileSaver, fact: Fact, loss: Loss, all_roots: Set[str]) -> list[str]:
    """Adds the paths that one fact destroys, and returns them."""
    reached = []
    if isinstance(fact, Write) or losses.is_discard(fact) or How.MOVE in fact.how:
        reached += files.add_whole(loss.roots)
    elif loss.roots:
        reached += files.add_each(Selection(draft, loss.pick, all_roots).under(loss.roots))
        # A file with no other copy is saved even if the selection passed it by.
        reached += files.add_whole(path for path in loss.only_here if os.path.islink(path) or os.path.isfile(path))
    if How.WORKTREE in fact.how:
        reached += files.add_whole(_git_dirs_of_linked_worktrees(draft.machine, loss.roots))
    return reached


def _git_dirs_of_linked_worktrees(machine: Machine, roots: Sequence[str]) -> list[str]:
    trees = [machine.work_tree(root) for root in roots]
    return [tree.git_dir for tree in trees if tree and tree.git_dir != tree.common_dir]


def _unlinked_among(paths: list[str], fact: Fact, loss: Loss) -> list[str]:
    if not isinstance(fact, Delete | DiscardWork):
        return []
    removes_folders = How.RECURSIVE in fact.how and loss.pick is None
    if removes_folders:
        return paths
    return [path for path in paths if not os.path.isdir(path)]
