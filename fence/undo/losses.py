"""Which facts call for a snapshot, and which of them a snapshot holds."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from fence.facts import CallTool, ChangeMode, DiscardWork, Fact, How, Read, Run, Tag, Write

if TYPE_CHECKING:
    from fence.undo.store import Snapshot

_NOT_REGENERABLE = frozenset({Tag.ONLY_HERE, Tag.COMMITTED, Tag.UNSURE, Tag.DATABASE})
_NO_LOSS = frozenset({Tag.NOTHING, Tag.REGENERABLE})


def worth_saving(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if _is_worth_saving(fact)]


def _is_worth_saving(fact: Fact) -> bool:
    loss = fact.stake.loss
    if loss is None or How.APPEND in fact.how or isinstance(fact, ChangeMode):
        return False
    if loss.tips or loss.staged:
        return True
    is_lasting = bool(loss.only_here) or not _NOT_REGENERABLE.isdisjoint(fact.stake.tags)
    return bool(loss.roots) and (is_lasting or is_discard(fact))


def is_discard(fact: Fact) -> bool:
    return isinstance(fact, DiscardWork) and not fact.how.isdisjoint({How.CHANGES, How.STASH})


def moved_onto_files(facts: Sequence[Fact]) -> list[Fact]:
    """Undo puts the overwritten file back, and the moved one then needs its old place again."""
    overwriting = {fact.run for fact in worth_saving(facts) if isinstance(fact, Write)}
    return [
        fact
        for fact in facts
        if How.MOVE in fact.how and fact.run in overwriting and fact.stake.loss and fact.stake.loss.roots
    ]


class Holdings:
    """What undo may be promised for."""

    def __init__(self, snapshot: "Snapshot", facts: Sequence[Fact]) -> None:
        self._facts = facts
        self._paths = {item.path for item in snapshot.items} | {entry.file for entry in snapshot.staged}
        self._commits = {tip.commit for tip in snapshot.tips}

    def covers(self, fact: Fact) -> bool:
        """A rule on a whole command, or a whole tool call, is about all that it does."""
        if not isinstance(fact, Run | CallTool):
            return self._holds(fact)
        own = (other for other in self._facts if other.run == fact.run or isinstance(fact, CallTool))
        effects = [other for other in own if not isinstance(other, Run | CallTool | Read)]
        losses = [effect for effect in effects if _NO_LOSS.isdisjoint(effect.stake.tags)]
        return bool(losses) and all(map(self._holds, losses))

    def _holds(self, fact: Fact) -> bool:
        loss = fact.stake.loss
        if loss is None or not _is_worth_saving(fact):
            return False
        has_the_files = all(path in self._paths or _has_no_content(path) for path in loss.only_here)
        return has_the_files and all(tip.commit in self._commits for tip in loss.tips)


def _has_no_content(path: str) -> bool:
    """A socket or a pipe."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
