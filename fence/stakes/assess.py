"""Gives a fact its stake."""

import os
from typing import NamedTuple

from fence.facts import How, Loss, Pick, Stake, Tag
from fence.stakes import names, protection, secrets
from fence.stakes.disk import Disk, Shape, real_shape
from fence.stakes.generated import has_generated_part
from fence.stakes.git import blob_of_bytes
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, within
from fence.stakes.places import grave_tags, is_temporary, place
from fence.stakes.survey import Survey

REMOTE_HOME = "/~"


class Target(NamedTuple):
    """One path, or the set of them that a glob or a search stands for."""

    shown: str
    paths: tuple[str, ...]
    pick: Pick | None = None
    whole: bool = False
    """Folders among `paths` go with all, or all visible, entries."""
    named: bool = True
    """Spelled out by the command, not swept up."""


def of_delete(machine: Machine, disk: Disk, target: Target) -> Stake:
    tags = _of_removal(machine, disk, target)
    if target.whole and any(_is_project_root(machine, disk, path) for path in target.paths):
        tags.add(Tag.PROJECT_ROOT)
    empties_temp = target.whole and not machine.temp_folders.isdisjoint(target.paths)
    if empties_temp or tags & {Tag.HOME, Tag.VITAL, Tag.DEVICE}:
        return Stake(frozenset(tags | {Tag.ONLY_HERE}), Loss(target.paths, target.pick))
    survey = Survey(machine, disk, target.pick).look(target.paths, named=target.named)
    loss = survey.loss
    if loss.only_here and all(real_shape(root) is Shape.LINK for root in loss.roots) and not loss.edited:
        # No content goes with a link, so it is saved without a question wherever it lies.
        return Stake(frozenset(tags | {Tag.NOTHING}), loss)
    if loss.only_here:
        # What was moved first keeps the stake of the place that it came from.
        tags |= {place(machine, root) for root in loss.roots}
    return Stake(frozenset(tags | survey.tags), loss)


def of_move(machine: Machine, disk: Disk, target: Target) -> Stake:
    moved = (origin for path in target.paths if (origin := disk.origin(path)) and real_shape(origin) is Shape.FILE)
    return Stake(frozenset(_of_removal(machine, disk, target) | {Tag.NOTHING}), Loss(tuple(moved)))


def _of_removal(machine: Machine, disk: Disk, target: Target) -> set[Tag]:
    tags: set[Tag] = set()
    for path in target.paths:
        tags |= _describe(machine, path, whole=target.whole)
        if disk.shape(path) is Shape.MISSING:
            tags.discard(Tag.POLICY)
        if protection.is_own(machine, path) or (
            (target.pick is None or target.whole) and protection.is_removed_with(machine, disk, path, target.pick)
        ):
            tags.add(Tag.FENCE)
    return tags


def of_write(machine: Machine, disk: Disk, path: str, how: How, content: str | None) -> Stake:
    """`content` is the file's whole text afterwards, if that is known."""
    tags = _describe(machine, path, whole=False) | protection.of_change(machine, disk, path, content)
    if any(within(path, os.path.join(machine.home, folder)) for folder in names.CREDENTIAL_FOLDERS):
        tags |= set() if name_of(path).startswith("known_hosts") else {Tag.SECRET, Tag.KEY}
    if how is How.CREATE or Tag.DEVICE in tags or path.startswith(("/dev/", "/proc/", "/sys/")):
        # If an earlier command on the line deleted this file, its new content shows undo that the call ran.
        is_made_anew = how is How.CREATE and content is not None and real_shape(path) is Shape.FILE
        foreseen = Loss(becomes=_becomes(path, content)) if is_made_anew else None
        return Stake(frozenset((tags - {Tag.POLICY}) | {Tag.NOTHING}), foreseen)
    survey = Survey(machine, disk, hidden=how is How.DISCARD).look([path], named=True)
    if how is How.EDIT and content is not None and Tag.KEY not in tags and Tag.SECRET in tags:
        before = secrets.secret_lines(disk.read(path) or "")
        if before and set(before) <= set(content.splitlines()):
            tags.remove(Tag.SECRET)  # The edit leaves every secret as it is.
    loss = survey.loss
    if loss.roots and how in (How.REPLACE, How.DISCARD):
        loss = loss._replace(becomes=_becomes(path, content))
    return Stake(frozenset(tags | survey.tags), loss)


def _becomes(path: str, content: str | None) -> tuple[tuple[str, str], ...]:
    if content is None:
        return ()
    return ((path, blob_of_bytes(content.encode(errors="replace"))),)


def of_mode_change(machine: Machine, disk: Disk, target: Target) -> Stake:
    tags: set[Tag] = set()
    for path in target.paths:
        # A folder's own mode is enough to lock people out or to let everyone in.
        tags |= _describe(machine, path, whole=target.pick is None or target.whole)
        tags |= {Tag.FENCE} if protection.is_own(machine, path) or protection.holds_hook(machine, disk, path) else set()
    return Stake(frozenset(tags), Loss(target.paths, target.pick) if target.pick else None)


def of_read(machine: Machine, path: str) -> Stake:
    return Stake.of(place(machine, path))


def of_remote(path: str, *, whole: bool, deletes: bool) -> Stake:
    """Another machine's disk cannot be seen, so names are all there is to go by."""
    tags = {Tag.REMOTE} | grave_tags(path, REMOTE_HOME, whole=whole) | names.nature(path, REMOTE_HOME)
    name = name_of(path)
    is_cache = any(within(path, folder) for folder in (*names.SYSTEM_CACHES, f"{REMOTE_HOME}/.cache"))
    is_output = name in names.BUILD_OUTPUT | {"cache", ".cache", "tmp"} or name.endswith((".log", ".lock"))
    if is_temporary(path) or is_cache:
        return Stake.of(Tag.REMOTE, Tag.SCRATCH, Tag.REGENERABLE)
    if deletes:
        tags.add(Tag.REGENERABLE if is_output or has_generated_part(path, "/") else Tag.ONLY_HERE)
    return Stake(frozenset(tags - {Tag.POLICY}))


def _describe(machine: Machine, path: str, *, whole: bool) -> set[Tag]:
    where = place(machine, path)
    if where is Tag.SCRATCH:
        return {where}
    grave = set() if where is Tag.WORKSPACE else grave_tags(path, machine.home, whole=whole)
    return (grave or {where}) | names.nature(path, machine.home)


def _is_project_root(machine: Machine, disk: Disk, path: str) -> bool:
    workspace = machine.workspace
    if workspace is None or real_shape(workspace) is Shape.MISSING:
        return False
    return any(within(workspace, origin) for origin in disk.origins_within(path))
