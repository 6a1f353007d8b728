"""Which facts count when they come from a script that was on disk before the command.

Agents run a project's scripts all day. So only what can be worked out counts, and only what no checkpoint covers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from fence.facts import ChangeMode, Delete, DiscardWork, Fact, How, Stake, Tag, Unknown, Write
from fence.shell.walk import Walk
from fence.stakes.machine import Machine
from fence.stakes.paths import below, within
from fence.system.portable import os

# These lie in the workspace, but a checkpoint does not make them harmless.
_NOT_COVERED = {Tag.PROJECT_ROOT, Tag.GIT_DIR, Tag.FENCE, Tag.POLICY, Tag.HOOK_SETTINGS, Tag.REMOTE}
_MORE_THAN_A_SETTING = {Tag.SECRET, Tag.KEY, Tag.PROFILE, Tag.STARTUP, *_NOT_COVERED}
_PLACES_OF_SETTINGS = (".", "Library/")


def is_covered(machine: Machine, path: str) -> bool:
    return machine.workspace is not None and below(path, machine.workspace)


@contextmanager
def sifted(walk: Walk) -> Iterator[None]:
    before, walk.facts = walk.facts, {}
    try:
        yield
    finally:
        found, walk.facts = walk.facts, before
        for fact in found:
            if not isinstance(fact, Unknown) and Tag.UNKNOWN not in fact.stake.tags:
                walk.facts[_weighed(walk.machine, fact)] = None


def _weighed(machine: Machine, fact: Fact) -> Fact:
    """A harmless fact stays, without its stake, for a team's own rules about paths."""
    if not isinstance(fact, Delete | Write | ChangeMode | DiscardWork) or fact.host:
        return fact
    tags = fact.stake.tags
    if fact.how & {How.FORCE_PUSH, How.REMOTE_BRANCH, How.HISTORY, How.MASK} or tags & _NOT_COVERED:
        return fact
    paths = fact.paths or (fact.stake.loss.roots if fact.stake.loss else ())
    if not paths and fact.run:
        paths = (fact.run.cwd,)
    if machine.workspace and all(within(path, machine.workspace) for path in paths):
        return replace(fact, stake=Stake.of(Tag.WORKSPACE), how=fact.how - {How.NAMED, How.STAGED, How.INSTALL_SCRIPT})
    if (
        isinstance(fact, Write)
        and not tags & _MORE_THAN_A_SETTING
        and all(_is_setting(machine, path) for path in paths)
    ):
        return replace(fact, stake=Stake.of(Tag.OUTSIDE))
    return fact


def _is_setting(machine: Machine, path: str) -> bool:
    """A program rewrites its own state, such as `~/.config/tool/state.json`, on every run."""
    return below(path, machine.home) and os.path.relpath(path, machine.home).startswith(_PLACES_OF_SETTINGS)
