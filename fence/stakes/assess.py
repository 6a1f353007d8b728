"""Works out what is at stake when a path is deleted, moved, written or read."""

from typing import NamedTuple

from fence.facts import How, Loss, Pick, Stake, Tag
from fence.stakes import names, protection, secrets, windows
from fence.stakes.disk import Disk, Shape, real_shape
from fence.stakes.generated import has_generated_part
from fence.stakes.git import blob_of_bytes
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, within
from fence.stakes.places import grave_tags, is_scratch, is_temporary, place
from fence.stakes.survey import Survey
from fence.system.portable import os

REMOTE_HOME = "/~"
"""Stands for the home on another machine, whose real path is not known."""
_REMOTE_CACHES = (*names.SYSTEM_CACHES, f"{REMOTE_HOME}/.cache")
_REMOTE_OUTPUT = names.BUILD_OUTPUT | {"cache", ".cache", "tmp"}
_WINDOWS_OUTPUT = ("bin", "obj", ".vs")


class Target(NamedTuple):
    """One path, or the set of them that a glob or a search stands for."""

    shown: str
    paths: tuple[str, ...]
    pick: Pick | None = None
    whole: bool = False
    """Folders among `paths` go with all, or all visible, entries."""
    named: bool = True
    """Spelled out by the command, not swept up."""

    @property
    def reaches_everything(self) -> bool:
        """False for a glob or a search that picks only some of the files."""
        return self.pick is None or self.whole


def of_delete(machine: Machine, disk: Disk, target: Target) -> Stake:
    tags = _of_removal(machine, disk, target)
    if target.whole and any(_is_project_root(machine, disk, path) for path in target.paths):
        tags.add(Tag.PROJECT_ROOT)
    empties_temp = target.whole and not machine.temp_folders.isdisjoint(target.paths)
    if empties_temp or tags & {Tag.HOME, Tag.VITAL, Tag.DEVICE}:
        return Stake(frozenset(tags | {Tag.ONLY_HERE}), Loss(target.paths, target.pick))
    if any(_may_hold_work_out_of_sight(machine, disk, path) for path in target.paths):
        return Stake(frozenset(tags | {Tag.UNSURE}))
    survey = Survey(machine, disk, target.pick).look(target.paths, named=target.named)
    loss = survey.loss
    if loss.only_here and _is_only_links(loss):
        # No content goes with a link, so it is saved without a question wherever it lies.
        return Stake(frozenset(tags | {Tag.NOTHING}), loss)
    if loss.only_here:
        # What was moved first keeps the stake of the place that it came from.
        tags |= {place(machine, root) for root in loss.roots}
    return Stake(frozenset(tags | survey.tags), loss)


def _may_hold_work_out_of_sight(machine: Machine, disk: Disk, path: str) -> bool:
    """On a drive that is not mounted here, names are all there is to go by."""
    if not windows.is_out_of_sight(path) or disk.origin(path) is None:
        return False
    is_output = _looks_like_output(path) or name_of(path) in _WINDOWS_OUTPUT or path.endswith(".tmp")
    in_output = not names.BUILD_OUTPUT.isdisjoint(path.split("/"))
    return not (is_output or in_output or is_scratch(machine, path))


def _is_only_links(loss: Loss) -> bool:
    return all(real_shape(root) is Shape.LINK for root in loss.roots) and not loss.edited


def of_move(machine: Machine, disk: Disk, target: Target) -> Stake:
    tags = _of_removal(machine, disk, target) | {Tag.NOTHING}
    moved_files = []
    for path in target.paths:
        origin = disk.origin(path)
        if origin and real_shape(origin) is Shape.FILE:
            moved_files.append(origin)
    return Stake(frozenset(tags), Loss(tuple(moved_files)))


def _of_removal(machine: Machine, disk: Disk, target: Target) -> set[Tag]:
    tags: set[Tag] = set()
    for path in target.paths:
        tags |= _describe(machine, path, whole=target.whole)
        if disk.shape(path) is Shape.MISSING:
            tags.discard(Tag.POLICY)
        if _removes_fence(machine, disk, path, target):
            tags.add(Tag.FENCE)
    return tags


def _removes_fence(machine: Machine, disk: Disk, path: str, target: Target) -> bool:
    if protection.is_own(machine, path):
        return True
    return target.reaches_everything and protection.is_removed_with(machine, disk, path, target.pick)


def of_write(machine: Machine, disk: Disk, path: str, how: How, content: str | None) -> Stake:
    """`content` is the file's whole text afterwards, if that is known."""
    tags = _describe(machine, path, whole=False) | protection.of_change(machine, disk, path, content)
    if _is_credential(machine, path):
        tags |= {Tag.SECRET, Tag.KEY}

    is_special_file = Tag.DEVICE in tags or path.startswith(("/dev/", "/proc/", "/sys/"))
    if how is How.CREATE or is_special_file:
        # If an earlier command on the line deleted this file, its new content shows undo that the call ran.
        foreseen = None
        if how is How.CREATE and content is not None and real_shape(path) is Shape.FILE:
            foreseen = Loss(becomes=_becomes(path, content))
        return Stake(frozenset((tags - {Tag.POLICY}) | {Tag.NOTHING}), foreseen)

    survey = Survey(machine, disk, hidden=how is How.DISCARD).look([path], named=True)
    holds_secret_settings = Tag.SECRET in tags and Tag.KEY not in tags
    if how is How.EDIT and holds_secret_settings and _keeps_every_secret(disk, path, content):
        tags.remove(Tag.SECRET)
    loss = survey.loss
    if loss.roots and how in (How.REPLACE, How.DISCARD):
        loss = loss._replace(becomes=_becomes(path, content))
    return Stake(frozenset(tags | survey.tags), loss)


def _is_credential(machine: Machine, path: str) -> bool:
    if name_of(path).startswith("known_hosts"):
        return False
    home = windows.profile_holding(path) or machine.home
    return any(within(path, os.path.join(home, folder)) for folder in names.CREDENTIAL_FOLDERS)


def _keeps_every_secret(disk: Disk, path: str, content: str | None) -> bool:
    """Does the file hold secret lines, all of which are in its new content too?"""
    if content is None:
        return False
    before = secrets.secret_lines(disk.read(path) or "")
    return bool(before) and set(before) <= set(content.splitlines())


def _becomes(path: str, content: str | None) -> tuple[tuple[str, str], ...]:
    if content is None:
        return ()
    return ((path, blob_of_bytes(content.encode(errors="replace"))),)


def of_mode_change(machine: Machine, disk: Disk, target: Target) -> Stake:
    tags: set[Tag] = set()
    for path in target.paths:
        # A folder's own mode is enough to lock people out or to let everyone in.
        tags |= _describe(machine, path, whole=target.reaches_everything)
        if protection.is_own(machine, path) or protection.holds_hook(machine, disk, path):
            tags.add(Tag.FENCE)
    if target.pick is None:
        return Stake(frozenset(tags))
    return Stake(frozenset(tags), Loss(target.paths, target.pick))


def of_read(machine: Machine, path: str) -> Stake:
    return Stake.of(place(machine, path))


def of_remote(path: str, *, whole: bool, deletes: bool) -> Stake:
    """Another machine's disk cannot be seen, so names are all there is to go by."""
    if is_temporary(path) or any(within(path, folder) for folder in _REMOTE_CACHES):
        return Stake.of(Tag.REMOTE, Tag.SCRATCH, Tag.REGENERABLE)
    tags = {Tag.REMOTE} | grave_tags(path, REMOTE_HOME, whole=whole) | names.nature(path, REMOTE_HOME)
    if deletes:
        tags.add(Tag.REGENERABLE if _looks_like_output(path) else Tag.ONLY_HERE)
    return Stake(frozenset(tags - {Tag.POLICY}))


def _looks_like_output(path: str) -> bool:
    name = name_of(path)
    return name in _REMOTE_OUTPUT or name.endswith((".log", ".lock")) or has_generated_part(path, "/")


def _describe(machine: Machine, path: str, *, whole: bool) -> set[Tag]:
    """The tags for where a path lies and for what it is."""
    where = place(machine, path)
    if where is Tag.SCRATCH:
        return {where}
    nature = names.nature(path, machine.home)
    if where is not Tag.WORKSPACE and (grave := grave_tags(path, machine.home, whole=whole)):
        return grave | nature
    return {where} | nature


def _is_project_root(machine: Machine, disk: Disk, path: str) -> bool:
    workspace = machine.workspace
    if workspace is None or real_shape(workspace) is Shape.MISSING:
        return False
    return any(within(workspace, origin) for origin in disk.origins_within(path))
