"""Brings a snapshot back. Whatever is in the way is snapshotted first."""

import math
import time
from contextlib import suppress
from dataclasses import replace

from fence.errors import FenceError
from fence.facts import StagedVersion
from fence.stakes import database_files
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards
from fence.system import locks, subtrees
from fence.system.portable import native, os
from fence.undo import databases, git_objects, restore_git
from fence.undo.checkpoints.tree import is_in_git_folder
from fence.undo.contents import Contents
from fence.undo.draft import Draft, TooLarge
from fence.undo.files import FileSaver
from fence.undo.plan import Plan
from fence.undo.restore_git import FAULTS
from fence.undo.store import ID_LENGTH, REWIND, UNDO, Item, Snapshot, Staged, Store

SECONDS = 3600
"""How long a restore may take."""
_FILES_FETCHED_AT_ONCE = 200


def apply(plan: Plan, store: Store, machine: Machine) -> None:
    """Restores all that it can, and lists the rest in `plan.problems`."""
    contents = Contents(plan.snapshot, store, machine)
    with locks.locked(store.folder, shared=True):
        obstacles = _obstacles(plan, contents)
        plan.tips += restore_git.later_branches(plan, machine)
        _save_what_is_replaced(plan, obstacles, contents)
        _remove_all(plan, obstacles)
        _restore_files(plan, obstacles, contents)
        # A repository may have come back with the files.
        restore_git.apply(plan, Contents(plan.snapshot, store, machine.again()))
        if not plan.problems:
            _mark_as_undone(plan.settles, store)


def _mark_as_undone(snapshot_ids: list[str], store: Store) -> None:
    with suppress(OSError):  # A full disk must not make a restore look failed.
        for snapshot in filter(None, map(store.load, snapshot_ids)):
            store.save(replace(snapshot, undone=True))


def _obstacles(plan: Plan, contents: Contents) -> set[str]:
    """The paths that restoring would overwrite or remove."""
    were_folders = {item.path for item in plan.snapshot.items if item.type == "folder"}
    obstacles = set()
    for item in plan.items:
        if obstacle := _obstacle_to(item, were_folders):
            obstacles.add(obstacle)
        journals = database_files.journals_of(item.path)
        if journals and contents.is_database(item):
            obstacles.update(journals)
    return obstacles


def _obstacle_to(item: Item, were_folders: set[str]) -> str | None:
    """The topmost thing that stands where the item needs a folder, or else what stands in its own place."""
    for folder in reversed(list(upwards(os.path.dirname(item.path)))):
        has_become_a_link = os.path.islink(folder) and folder in were_folders
        if os.path.lexists(folder) and (not os.path.isdir(folder) or has_become_a_link):
            return folder
    is_the_folder_itself = item.type == "folder" and _is_folder(item.path)
    if os.path.lexists(item.path) and not is_the_folder_itself:
        return item.path
    return None


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _save_what_is_replaced(plan: Plan, obstacles: set[str], contents: Contents) -> None:
    staged_since = []
    for entry in [*plan.staged, *plan.unstaged]:
        if version := _staged_since(entry, contents):
            staged_since.append(version)
    snapshot = Snapshot(
        id=os.urandom(ID_LENGTH // 2).hex(),
        time=time.time(),
        kind=UNDO,
        agent=None,
        command=plan.snapshot.command if plan.snapshot.kind == REWIND else f"fence undo {plan.snapshot.id}",
        worktree=plan.snapshot.worktree,
    )
    if plan.snapshot.kind in (REWIND, UNDO):
        snapshot.created = _to_be_created(plan)
    folders = [item.path for item in plan.items if item.type == "folder" and _is_folder(item.path)]
    if not (obstacles or staged_since or plan.removals or snapshot.created or folders):
        return
    draft = Draft(snapshot, contents.store, contents.machine, most_bytes=math.inf)
    files = FileSaver(draft)
    try:
        files.add_whole(obstacles)
        files.add_each((path, None) for path in (*plan.removals, *folders))
        git_objects.save_staged(draft, staged_since)
        files.copy()
        contents.store.save(snapshot)
    except (*FAULTS, TooLarge) as error:
        raise FenceError(
            f"nothing was restored, because what is in the way could not be saved first: {error}"
        ) from error
    plan.saved_as = snapshot.id


def _to_be_created(plan: Plan) -> list[str]:
    """Taking an undo back removes these again, but never a repository."""
    needed = {path for item in plan.items for path in upwards(item.path)}
    missing = sorted(path for path in needed if not os.path.lexists(path))
    return [path for path in missing if not is_in_git_folder(path, plan.snapshot.worktree)]


def _remove_all(plan: Plan, obstacles: set[str]) -> None:
    """A folder goes only once it is empty."""
    for path in sorted(plan.removals, reverse=True):
        try:
            if not _is_folder(path):
                os.unlink(path)
            elif not os.listdir(path):
                os.rmdir(path)
            else:
                continue
            obstacles.discard(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            plan.problems.append(_problem(path, error))


def _problem(path: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.filename == native(path):
        return f"{native(path)}: {error.strerror}"
    return f"{native(path)}: {error}"


def _staged_since(entry: Staged, contents: Contents) -> StagedVersion | None:
    """What the index holds for this file today, unless the last commit holds the same."""
    repository = contents.machine.repository(entry.repository)
    now = contents.staged_now(entry)
    if repository is None or now is None:
        return None
    committed = repository.line("rev-parse", "--quiet", "--verify", f"HEAD:{entry.path}")
    if now.blob == committed:
        return None
    return StagedVersion(entry.repository, entry.file, now.mode, now.blob)


def _restore_files(plan: Plan, obstacles: set[str], contents: Contents) -> None:
    for start in range(0, len(plan.items), _FILES_FETCHED_AT_ONCE):
        items = plan.items[start : start + _FILES_FETCHED_AT_ONCE]
        with suppress(*FAULTS):  # Each file then names its own fault.
            contents.fetch(items)
        for item in items:
            try:
                _restore_item(item, obstacles, contents)
            except FAULTS as error:
                plan.problems.append(_problem(item.path, error))
    # A read-only folder gets its mode only once it is filled.
    for item in reversed(plan.items):
        if item.type == "folder":
            with suppress(FileNotFoundError):
                os.chmod(item.path, item.mode)


def _restore_item(item: Item, obstacles: set[str], contents: Contents) -> None:
    for above in obstacles.intersection(upwards(os.path.dirname(item.path))):
        os.unlink(above)
        obstacles.remove(above)
    os.makedirs(os.path.dirname(item.path), exist_ok=True)
    if item.type == "folder":
        if item.path in obstacles:
            os.unlink(item.path)
            obstacles.remove(item.path)
        os.makedirs(item.path, 0o700, exist_ok=True)
    elif contents.is_database(item):
        _restore_database(item, obstacles, contents)
    else:
        _put_in_place([item], [], obstacles, contents)


def _restore_database(item: Item, obstacles: set[str], contents: Contents) -> None:
    if database_files.is_sqlite(item.path):
        with contents.unpacked(item) as saved:
            if databases.restore_in_place(saved, item.path):
                os.chmod(item.path, item.mode)
                return
    # SQLite would replay a journal of the newer database onto the older one.
    stale = [*database_files.journals_of(item.path), item.path + database_files.INDEX]
    _put_in_place([*contents.journals_of(item), item], stale, obstacles, contents)


def _put_in_place(items: list[Item], stale: list[str], obstacles: set[str], contents: Contents) -> None:
    """Nothing is touched until every one of the items has been written out whole."""
    partials = [os.path.join(os.path.dirname(item.path), f".fence-{os.urandom(6).hex()}") for item in items]
    try:
        for item, partial in zip(items, partials, strict=True):
            if item.type == "link":
                os.symlink(str(item.content), partial)
            else:
                contents.write(item, partial)
        _unlink_all(stale)
        for item, partial in zip(items, partials, strict=True):
            if item.path in obstacles and _is_folder(item.path):
                subtrees.remove(item.path)
            os.replace(partial, item.path)
    finally:
        _unlink_all(partials)


def _unlink_all(paths: list[str]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            os.unlink(path)
