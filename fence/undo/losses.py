"""Which facts call for a snapshot, and which of them a snapshot holds."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from fence.facts import ChangeMode, DiscardWork, Fact, How, Tag, Write
from fence.stakes.undoable import losses_of
from fence.system.portable import os

if TYPE_CHECKING:
    from fence.undo.store import Snapshot

_NOT_REGENERABLE = frozenset({Tag.ONLY_HERE, Tag.COMMITTED, Tag.UNSURE, Tag.DATABASE})


def worth_saving(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if _is_worth_saving(fact)]


def _is_worth_saving(fact: Fact) -> bool:
    loss = fact.stake.loss
    if loss is None or How.APPEND in fact.how or isinstance(fact, ChangeMode):
        return False
    if loss.tips or loss.staged:
        return True
    if not loss.roots:
        return False
    cannot_be_made_again = bool(loss.only_here) or not _NOT_REGENERABLE.isdisjoint(fact.stake.tags)
    return cannot_be_made_again or is_discard(fact)


def is_discard(fact: Fact) -> bool:
    return isinstance(fact, DiscardWork) and (How.CHANGES in fact.how or How.STASH in fact.how)


def moved_onto_files(facts: Sequence[Fact]) -> list[Fact]:
    """The moves that overwrite a file. Undo puts that file back, and the moved one then needs its old place again."""
    overwriting_runs = {fact.run for fact in worth_saving(facts) if isinstance(fact, Write)}
    moves = [fact for fact in facts if How.MOVE in fact.how and fact.run in overwriting_runs]
    return [move for move in moves if move.stake.loss and move.stake.loss.roots]


class Holdings:
    """What undo may be promised for."""

    def __init__(self, snapshot: "Snapshot", facts: Sequence[Fact]) -> None:
        self._facts = facts
        self._paths = {item.path for item in snapshot.items} | {entry.file for entry in snapshot.staged}
        self._commits = {tip.commit for tip in snapshot.tips}

    def covers(self, fact: Fact) -> bool:
        losses = losses_of(fact, self._facts)
        return bool(losses) and all(self._holds(loss) for loss in losses)

    def _holds(self, fact: Fact) -> bool:
        loss = fact.stake.loss
        if loss is None or not _is_worth_saving(fact):
            return False
        has_the_files = all(path in self._paths or _is_special_file(path) for path in loss.only_here)
        return has_the_files and all(tip.commit in self._commits for tip in loss.tips)


def _is_special_file(path: str) -> bool:
    """Such as a socket or a pipe, which has no content to save."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
