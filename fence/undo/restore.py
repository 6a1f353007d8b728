"""Brings a snapshot back. Whatever is in the way is snapshotted first."""

import hashlib
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fence import storage
from fence.errors import FenceError
from fence.stakes.git import Repository, Unanswered
from fence.stakes.machine import Machine
from fence.stakes.paths import below, upwards, within
from fence.undo.capture import Capture, TooLarge, blob_id
from fence.undo.store import DELETION, UNDO, Item, SavedTip, Snapshot, Store

SECONDS = 3600


@dataclass
class Plan:
    snapshot: Snapshot
    items: list[Item]
    tips: list[SavedTip]
    is_partial: bool = False
    problems: list[str] = field(default_factory=list)
    saved_as: str | None = None
    """The snapshot of what was overwritten."""


def concerns(snapshot: Snapshot, path: str) -> bool:
    places = (*(item.path for item in snapshot.items), *(tip.repository for tip in snapshot.tips))
    return snapshot.worktree == path or any(within(place, path) for place in places)


def find(store: Store, prefix: str) -> Snapshot:
    found = [snapshot for snapshot in store.snapshots() if prefix and snapshot.id.startswith(prefix)]
    if len(found) != 1:
        which = "several snapshots start" if found else "no snapshot starts"
        raise FenceError(f"{which} with {prefix!r}; `fence undo --list` shows them")
    return found[0]


def newest(store: Store, machine: Machine) -> Plan | None:
    """The last deletion here that really happened, and has not been undone."""
    here = machine.workspace or machine.started_in
    for snapshot in store.snapshots():
        # A proxy that was started in the home folder takes the folder that it serves for its workspace.
        is_here = concerns(snapshot, here) or (machine.workspace and below(here, snapshot.worktree))
        if snapshot.kind == DELETION and not snapshot.undone and is_here:
            found = plan(snapshot, machine)
            if found.items or found.tips:
                return found
    return None


def plan(snapshot: Snapshot, machine: Machine, paths: Sequence[str] = ()) -> Plan:
    for path in paths:
        if not any(within(item.path, path) for item in snapshot.items):
            raise FenceError(f"the snapshot {snapshot.id} holds nothing at {path}")
    wanted = (item for item in snapshot.items if not paths or any(within(item.path, path) for path in paths))
    items = sorted((item for item in wanted if _differs(item)), key=lambda item: item.path)
    tips = [] if paths else [tip for tip in snapshot.tips if _is_gone(machine.repository(tip.repository), tip)]
    return Plan(snapshot, items, tips, is_partial=bool(paths))


def _differs(item: Item) -> bool:
    try:
        status = os.lstat(item.path)
        if item.type == "link":
            return os.readlink(item.path) != item.content
        if item.type == "folder":
            return not stat.S_ISDIR(status.st_mode)
        if not stat.S_ISREG(status.st_mode) or (status.st_size, stat.S_IMODE(status.st_mode)) != (item.size, item.mode):
            return True
        return blob_id(item.path, len(item.blob)) != item.blob if item.blob else _sha256(item.path) != item.content
    except OSError:
        return True


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_gone(repository: Repository | None, tip: SavedTip) -> bool:
    if repository is None:
        return True
    if tip.ref == "refs/stash":
        return tip.commit not in (repository.text("log", "--walk-reflogs", "--format=%H", tip.ref, "--") or "")
    return repository.output("merge-base", "--is-ancestor", tip.commit, tip.ref) is None


def apply(plan: Plan, store: Store, machine: Machine) -> None:
    """Restores all that it can, and lists the rest in `plan.problems`."""
    folders = [item for item in plan.items if item.type == "folder"]
    with storage.locked(store.folder, shared=True):
        obstacles = _save_obstacles(plan, store, machine)
        for item in plan.items:
            try:
                _restore(item, obstacles, store, machine)
            except (OSError, Unanswered, FenceError) as error:
                plan.problems.append(f"{item.path}: {error}")
        # A read-only folder gets its mode only once it is filled.
        for item in reversed(folders):
            with suppress(FileNotFoundError):
                os.chmod(item.path, item.mode)
        rebuilt = Machine(machine.started_in, machine.env, seconds=SECONDS)
        for tip in reversed(plan.tips):
            if not _restore_tip(tip, plan.snapshot.id, store, rebuilt.repository(tip.repository)):
                plan.problems.append(f"{tip.ref} could not be set to {tip.commit} in {tip.repository}")
        _restore_index(plan, store, rebuilt)
        if not plan.is_partial and not plan.problems:
            store.save(replace(plan.snapshot, undone=True))


def _save_obstacles(plan: Plan, store: Store, machine: Machine) -> set[str]:
    were_folders = {item.path for item in plan.snapshot.items if item.type == "folder"}
    obstacles = set()
    for item in plan.items:
        above = reversed(list(upwards(os.path.dirname(item.path))))
        blocking = (
            f
            for f in above
            if os.path.lexists(f) and (not os.path.isdir(f) or (os.path.islink(f) and f in were_folders))
        )
        if obstacle := next(blocking, item.path if os.path.lexists(item.path) else None):
            obstacles.add(obstacle)
    if obstacles:
        saved = Snapshot(
            os.urandom(5).hex(), time.time(), UNDO, None, f"fence undo {plan.snapshot.id}", plan.snapshot.worktree
        )
        capture = Capture(store, saved, machine, float("inf"))
        try:
            capture.whole(obstacles)
            capture.copy()
            store.save(saved)
        except (OSError, TooLarge) as error:
            raise FenceError(
                f"nothing was restored, because what is in the way could not be saved first: {error}"
            ) from error
        plan.saved_as = saved.id
    return obstacles


def _restore(item: Item, obstacles: set[str], store: Store, machine: Machine) -> None:
    for above in obstacles.intersection(upwards(os.path.dirname(item.path))):
        os.unlink(above)
        obstacles.remove(above)
    folder = os.path.dirname(item.path)
    os.makedirs(folder, exist_ok=True)
    if item.type == "folder":
        if item.path in obstacles:
            os.unlink(item.path)
            obstacles.remove(item.path)
        os.makedirs(item.path, 0o700, exist_ok=True)
        return
    partial = os.path.join(folder, f".fence-{os.urandom(6).hex()}")
    try:
        if item.type == "link":
            os.symlink(str(item.content), partial)
        else:
            _write_content(item, partial, store, machine)
        if item.path in obstacles and os.path.isdir(item.path) and not os.path.islink(item.path):
            shutil.rmtree(item.path)
        os.replace(partial, item.path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def _write_content(item: Item, path: str, store: Store, machine: Machine) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        if item.blob and item.git_dir:
            content = Repository("/", item.git_dir, machine.env, machine.deadline).output("cat-file", "blob", item.blob)
            if content is None:
                raise FenceError(f"git no longer holds its content (blob {item.blob} in {item.git_dir})")
            file.write(content)
        else:
            with open(store.object_path(str(item.content)), "rb") as saved:
                shutil.copyfileobj(saved, file)
    if not item.blob and _sha256(path) != item.content:
        raise FenceError("its saved copy is damaged")
    os.chmod(path, item.mode)


def _stored(store: Store, digest: str) -> bytes:
    with suppress(OSError), open(store.object_path(digest), "rb") as file:
        return file.read()
    return b""


def restored_ref(tip: SavedTip, snapshot_id: str, repository: Repository | None) -> str:
    """A branch that has been made or moved since stays as it is."""
    is_taken = repository is not None and tip.ref in repository.refs and tip.ref != "refs/stash"
    return f"{tip.ref}-{snapshot_id}" if is_taken else tip.ref


def _restore_tip(tip: SavedTip, snapshot_id: str, store: Store, repository: Repository | None) -> bool:
    if repository is None:
        return False
    if tip.pack:
        repository.output("unpack-objects", "-q", stdin=_stored(store, tip.pack))
    if tip.ref == "refs/stash":
        return (
            repository.output("update-ref", "--create-reflog", "-m", tip.label or "restored", tip.ref, tip.commit)
            is not None
        )
    ref = restored_ref(tip, snapshot_id, repository)
    return repository.output("update-ref", "-m", "fence undo", ref, tip.commit, "") is not None


def _restore_index(plan: Plan, store: Store, machine: Machine) -> None:
    restored = {item.path for item in plan.items}
    for entry in plan.snapshot.staged:
        repository = machine.repository(entry.repository)
        if repository is None or os.path.join(entry.repository, entry.path) not in restored:
            continue
        # Something staged since then is newer work, and stays.
        if (
            repository.output("diff-index", "--cached", "--quiet", "HEAD", "--", f":(top,literal){entry.path}")
            is not None
        ):
            blob = repository.output(
                "hash-object", "-w", "--no-filters", "--stdin", stdin=_stored(store, entry.content)
            )
            repository.output(
                "update-index", "--add", "--cacheinfo", entry.mode, (blob or b"").decode().strip(), entry.path
            )
