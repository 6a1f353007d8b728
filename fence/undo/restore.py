"""Brings a snapshot back. Whatever is in the way is snapshotted first."""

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
from fence.undo import databases
from fence.undo.capture import Capture, TooLarge
from fence.undo.contents import Contents
from fence.undo.plan import Plan
from fence.undo.store import UNDO, Item, SavedTip, Snapshot, Staged, Store

SECONDS = 3600
_FAULTS = (OSError, Unanswered, FenceError)


def apply(plan: Plan, store: Store, machine: Machine) -> None:
    """Restores all that it can, and lists the rest in `plan.problems`."""
    contents = Contents(plan.snapshot, store, machine)
    with locks.locked(store.folder, shared=True):
        obstacles = _save_obstacles(plan, contents)
        for item in plan.items:
            try:
                _restore(item, obstacles, contents)
            except _FAULTS as error:
                plan.problems.append(f"{item.path}: {error}")
        # A read-only folder gets its mode only once it is filled.
        for item in reversed(plan.items):
            if item.type == "folder":
                with suppress(FileNotFoundError):
                    os.chmod(item.path, item.mode)
        # A repository may have come back with the files.
        _restore_in_git(plan, Contents(plan.snapshot, store, machine.again()))
        if not plan.is_partial and not plan.problems:
            store.save(replace(plan.snapshot, undone=True))


def _obstacle_to(item: Item, were_folders: set[str]) -> str | None:
    for folder in reversed(list(upwards(os.path.dirname(item.path)))):
        is_now_a_link = os.path.islink(folder) and folder in were_folders
        if os.path.lexists(folder) and (not os.path.isdir(folder) or is_now_a_link):
            return folder
    return item.path if os.path.lexists(item.path) else None


def _save_obstacles(plan: Plan, contents: Contents) -> set[str]:
    were_folders = {item.path for item in plan.snapshot.items if item.type == "folder"}
    obstacles = set(filter(None, (_obstacle_to(item, were_folders) for item in plan.items)))
    for item in plan.items:
        journals = database_files.journals_of(item.path)
        if journals and contents.is_database(item):
            obstacles.update(journals)
    staged_since = [version for entry in plan.staged if (version := _staged_since(entry, contents))]
    if not (obstacles or staged_since):
        return obstacles
    command = f"fence undo {plan.snapshot.id}"
    saved = Snapshot(os.urandom(5).hex(), time.time(), UNDO, None, command, plan.snapshot.worktree)
    capture = Capture(contents.store, saved, contents.machine, float("inf"))
    try:
        capture.whole(obstacles)
        capture.index(staged_since)
        capture.copy()
        contents.store.save(saved)
    except (*_FAULTS, TooLarge) as error:
        raise FenceError(
            f"nothing was restored, because what is in the way could not be saved first: {error}"
        ) from error
    plan.saved_as = saved.id
    return obstacles


def _staged_since(entry: Staged, contents: Contents) -> StagedVersion | None:
    repository, now = contents.machine.repository(entry.repository), contents.staged_now(entry)
    if repository is None or now is None:
        return None
    committed = repository.line("rev-parse", "--quiet", "--verify", f"HEAD:{entry.path}")
    return None if now[1] == committed else StagedVersion(entry.repository, entry.file, *now)


def _restore(item: Item, obstacles: set[str], contents: Contents) -> None:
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
        for path in stale:
            with suppress(FileNotFoundError):
                os.unlink(path)
        for item, partial in zip(items, partials, strict=True):
            if item.path in obstacles and os.path.isdir(item.path) and not os.path.islink(item.path):
                shutil.rmtree(item.path)
            os.replace(partial, item.path)
    finally:
        for partial in partials:
            with suppress(FileNotFoundError):
                os.unlink(partial)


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
    """A branch that has been made or moved since stays as it is."""
    is_taken = repository is not None and tip.ref in repository.refs and tip.ref != "refs/stash"
    return f"{tip.ref}-{snapshot_id}" if is_taken else tip.ref


def _repository_at(folder: str, contents: Contents) -> Repository:
    repository = contents.machine.repository(folder)
    if repository is None or repository.root != folder:
        raise FenceError("the repository is gone")
    return repository


def _run(repository: Repository, *arguments: str, stdin: bytes = b"") -> str:
    answer = repository.output(*arguments, stdin=stdin)
    if answer is None:
        raise FenceError(f"git {arguments[0]} failed")
    return answer.decode().strip()


def _restore_tip(tip: SavedTip, contents: Contents) -> None:
    repository = _repository_at(tip.repository, contents)
    if tip.pack:
        # Git may still hold the commit, even if the saved copy is of no use.
        with suppress(*_FAULTS):
            _run(repository, "unpack-objects", "-q", stdin=contents.stored(tip.pack))
    if tip.ref == "refs/stash":
        _run(repository, "update-ref", "--create-reflog", "-m", tip.label or "restored", tip.ref, tip.commit)
    else:
        ref = restored_ref(tip, contents.snapshot.id, repository)
        _run(repository, "update-ref", "-m", "fence undo", ref, tip.commit, "")


def _stage(entry: Staged, contents: Contents) -> None:
    repository = _repository_at(entry.repository, contents)
    blob = _run(repository, "hash-object", "-w", "--no-filters", "--stdin", stdin=contents.stored(entry.content))
    _run(repository, "update-index", "--add", "--replace", "--cacheinfo", entry.mode, blob, entry.path)
