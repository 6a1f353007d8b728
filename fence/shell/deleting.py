"""Deleting and moving away, by one set of rules, whichever program or tool does it."""

import re

from fence.facts import Delete, How, Loss, Stake, Tag
from fence.shell import files, globs, targets
from fence.shell.call import Call
from fence.shell.holes import ANY_CHARACTER, HOLE, STAR, as_written, is_known
from fence.stakes import assess, names
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.stakes.generated import has_generated_part
from fence.stakes.paths import name_of
from fence.stakes.places import is_scratch

# The model of the disk records no more than this of what one command removes.
_MOST_REMOVALS_RECORDED = 100
_STEPS_PER_DELETE = 20
_ALARMING = {Tag.HOME, Tag.VITAL, Tag.DEVICE, Tag.FENCE, Tag.PROJECT_ROOT, Tag.UNSURE, Tag.POLICY}
_UNSAVED = {Tag.UNCOMMITTED, Tag.PRECIOUS, Tag.SWEPT}


def delete(call: Call, word: str, *, recursive: bool = False) -> None:
    if word in ("", call.holes.blank):
        return
    how = (How.RECURSIVE,) if recursive else ()
    target = files.target_of(call, word, recursive=recursive)
    if target is None:
        _delete_unknown(call, call.absolute(word), how)
    else:
        delete_target(call, target, *how)


def delete_target(call: Call, target: Target, *how: How) -> None:
    call.emit(Delete, call.describe(target.shown), *how, stake=_stake_of_delete(call, target), paths=target.paths)
    if not call.frame.host and target.pick is None and len(target.paths) <= _MOST_REMOVALS_RECORDED:
        for gone in target.paths:
            call.disk = call.disk.with_entry(gone, Shape.MISSING)


def move_away(call: Call, word: str) -> None:
    """The content lives on, so only the loss of its place counts."""
    target = files.target_of(call, word, recursive=True)
    if target and target.paths and not call.frame.host:
        shown = call.describe(target.shown)
        stake = assess.of_move(call.machine, call.disk, target)
        call.emit(Delete, shown, How.MOVE, stake=stake, paths=target.paths, summary=f"Moves {shown} away.")


def remove_committed(call: Call, word: str) -> None:
    """A removal that git itself refuses if it would lose work."""
    target = files.target_of(call, globs.activate(word), recursive=True)
    if target and target.paths and not call.frame.host:
        tags = assess.of_move(call.machine, call.disk, target).tags
        tags = (tags - {Tag.NOTHING}) | {Tag.COMMITTED}
        stake = Stake(tags, Loss(target.paths, target.pick))
        call.emit(Delete, call.describe(target.shown), stake=stake, paths=target.paths)


def _stake_of_delete(call: Call, target: Target) -> Stake:
    if not call.frame.host:
        call.walk.spend(_STEPS_PER_DELETE)
        return assess.of_delete(call.machine, call.disk, target)
    if not target.paths:
        return Stake()
    return assess.of_remote(target.paths[0], whole=target.whole, deletes=True)


# Deleting a path that has holes


def _delete_unknown(call: Call, path: str, how: tuple[How, ...]) -> None:
    """The known part of a path still counts, but nothing is refused on a guess.

    A guess that is harmless stands. Otherwise the fact says only that the target is unknown.
    """
    recursive = How.RECURSIVE in how
    shown = call.describe(path)
    stake = _guess_stake(call, path, recursive=recursive)
    if call.frame.stored and (stake is None or _is_alarming(stake)):
        stake = _stake_in_stored_script(call, path, recursive=recursive)
    if stake is None or _is_alarming(stake):
        call.emit(Delete, shown, *how, Tag.UNKNOWN, summary=_summary_of_unknown(call, path))
    elif path.startswith("/"):
        call.emit(Delete, shown, *how, stake=stake, paths=[path])
    else:
        call.emit(Delete, shown, *how, stake=stake)


def _guess_stake(call: Call, path: str, *, recursive: bool) -> Stake | None:
    """What the known parts of the path tell of its stake. None if they tell nothing."""
    after_last_hole = HOLE.split(path)[-1]
    tail = as_written(after_last_hole).removesuffix("/*").rstrip("/")
    is_build_output = "/" in tail and name_of(tail) in names.BUILD_OUTPUT
    if has_generated_part(files.SOME_NAME + tail, "") or is_build_output:
        return Stake.of(Tag.REGENERABLE)
    if all(hole.blank for hole in call.holes.within(path)):
        return _stake_of_path(call, _with_holes_empty(call, path), recursive=recursive)
    if not path.startswith("/") or ".." in tail:
        return None
    shortest = _fill_holes(call, path, plain=files.SOME_NAME, other="").removesuffix(STAR)
    if is_scratch(call.machine, call.walk.lexical(shortest)):
        return Stake.of(Tag.SCRATCH, Tag.REGENERABLE)
    widest = _fill_holes(call, path, plain=ANY_CHARACTER + STAR, other=STAR)
    return _stake_of_path(call, widest, recursive=recursive)


def _stake_in_stored_script(call: Call, path: str, *, recursive: bool) -> Stake:
    """A project's own script knows its variables. What counts there is the slip of an empty one."""
    if_empty = _with_holes_empty(call, path)
    may_be_empty = any(hole.unset or hole.blank for hole in call.holes.within(path))
    could_slip = may_be_empty or if_empty.endswith(STAR)
    if could_slip and is_known(if_empty) and is_known(call.state.cwd):
        return _stake_of_path(call, if_empty, recursive=recursive)
    return Stake()


def _stake_of_path(call: Call, path: str, *, recursive: bool) -> Stake:
    if not path:
        return Stake()
    return _stake_of_delete(call, files.known_target(call, path, recursive=recursive))


def _is_alarming(stake: Stake) -> bool:
    is_personal = Tag.ONLY_HERE in stake.tags and Tag.WORKSPACE not in stake.tags
    return is_personal or not stake.tags.isdisjoint(_ALARMING | _UNSAVED)


def _summary_of_unknown(call: Call, path: str) -> str:
    summary = f"Deletes {call.describe(path)}, which cannot be worked out"
    if_empty = _with_holes_empty(call, path)
    if if_empty and is_known(call.state.cwd) and is_known(if_empty):
        summary += f"; if that part is empty, it is {call.describe(call.walk.lexical(if_empty))}"
    return summary + "."


def _with_holes_empty(call: Call, path: str) -> str:
    """The absolute path that is left if every hole is empty; empty itself if nothing is left."""
    rest = HOLE.sub("", path)
    if not rest:
        return ""
    return targets.absolute(rest, call.state.cwd)


def _fill_holes(call: Call, path: str, *, plain: str, other: str) -> str:
    """Puts `plain` for each hole that is never empty and never a path, and `other` for the rest."""

    def filling(found: re.Match[str]) -> str:
        (hole,) = call.holes.within(found[0])
        return plain if hole.plain else other

    return HOLE.sub(filling, path)
