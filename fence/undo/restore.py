"""Brings a snapshot back. Whatever is in the way is snapshotted first."""

import math
import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace

from fence.errors import FenceError
from fence.facts import StagedVersion
from fence.stakes import database_files
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import upwards
from fence.system import locks
from fence.system.budget import Unanswered
from fence.undo import databases, git_objects
from fence.undo.contents import Contents
from fence.undo.draft import Draft, TooLarge
from fence.undo.files import FileSaver
from fence.undo.plan import Plan
from fence.undo.store import ID_LENGTH, STASH, UNDO, Item, SavedTip, Snapshot, Staged, Store

SECONDS = 3600
"""How long a restore may take."""
_FAULTS = (OSError, Unanswered, FenceError)


def apply(plan: Plan, store: Store, machine: Machine) -> None:
    """Restores all that it can, and lists the rest in `plan.problems`."""
    contents = Contents(plan.snapshot, store, machine)
    with locks.locked(store.folder, shared=True):
        obstacles = _obstacles(plan, contents)
        _save_what_is_replaced(plan, obstacles, contents)
        _restore_files(plan, obstacles, contents)
        # A repository may have come back with the files.
        _restore_in_git(plan, Contents(plan.snapshot, store, machine.again()))
        if not plan.is_partial and not plan.problems:
            store.save(replace(plan.snapshot, undone=True))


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
    if os.path.lexists(item.path):
        return item.path
    return None


def _save_what_is_replaced(plan: Plan, obstacles: set[str], contents: Contents) -> None:
    staged_since = []
    for entry in plan.staged:
        if version := _staged_since(entry, contents):
            staged_since.append(version)
    if not obstacles and not staged_since:
        return
    snapshot = Snapshot(
        id=os.urandom(ID_LENGTH // 2).hex(),
        time=time.time(),
        kind=UNDO,
        agent=None,
        command=f"fence undo {plan.snapshot.id}",
        worktree=plan.snapshot.worktree,
    )
    draft = Draft(snapshot, contents.store, contents.machine, most_bytes=math.inf)
    files = FileSaver(draft)
    try:
        files.add_whole(obstacles)
        git_objects.save_staged(draft, staged_since)
        files.copy()
        contents.store.save(snapshot)
    except (*_FAULTS, TooLarge) as error:
        raise FenceError(
            f"nothing was restored, because what is in the way could not be saved first: {error}"
        ) from error
    plan.saved_as = snapshot.id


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
    for item in plan.items:
        try:
            _restore_item(item, obstacles, contents)
        except _FAULTS as error:
            plan.problems.append(f"{item.path}: {error}")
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
            if item.path in obstacles and os.path.isdir(item.path) and not os.path.islink(item.path):
                shutil.rmtree(item.path)
            os.replace(partial, item.path)
    finally:
        _unlink_all(partials)


def _unlink_all(paths: list[str]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            os.unlink(path)


def _restore_in_git(plan: Plan, contents: Contents) -> None:
    for tip in reversed(plan.tips):
        try:
            _restore_tip(tip, contents)
        except _FAULTS as error:
            plan.problems.append(f"{tip.ref} could not be set to {tip.commit} in {tip.repository}: {error}")
    for entry in plan.staged:
        try:
            _stage(entry, contents)
        except _FAULTS as error:
            plan.problems.append(f"{entry.file} could not be staged again: {error}")


def restored_ref(tip: SavedTip, snapshot_id: str, repository: Repository | None) -> str:
    """The name under which a tip comes back. A branch that has been made or moved since stays as it is."""
    if repository is not None and tip.ref in repository.refs and tip.ref != STASH:
        return f"{tip.ref}-{snapshot_id}"
    return tip.ref


def _repository_at(folder: str, contents: Contents) -> Repository:
    repository = contents.machine.repository(folder)
    if repository is None or repository.root != folder:
        raise FenceError("the repository is gone")
    return repository


def _git(repository: Repository, *arguments: str, stdin: bytes = b"") -> str:
    answer = repository.output(*arguments, stdin=stdin)
    if answer is None:
        raise FenceError(f"git {arguments[0]} failed")
    return answer.decode().strip()


def _restore_tip(tip: SavedTip, contents: Contents) -> None:
    repository = _repository_at(tip.repository, contents)
    if tip.pack:
        # Git may still hold the commit, even if the saved copy is of no use.
        with suppress(*_FAULTS):
            _git(repository, "unpack-objects", "-q", stdin=contents.stored(tip.pack))
    if tip.ref == STASH:
        _git(repository, "update-ref", "--create-reflog", "-m", tip.label or "restored", tip.ref, tip.commit)
    else:
        ref = restored_ref(tip, contents.snapshot.id, repository)
        # With an empty old value, git refuses to move a ref that exists.
        _git(repository, "update-ref", "-m", "fence undo", ref, tip.commit, "")


def _stage(entry: Staged, contents: Contents) -> None:
    repository = _repository_at(entry.repository, contents)
    blob = _git(repository, "hash-object", "-w", "--no-filters", "--stdin", stdin=contents.stored(entry.content))
    _git(repository, "update-index", "--add", "--replace", "--cacheinfo", entry.mode, blob, entry.path)
