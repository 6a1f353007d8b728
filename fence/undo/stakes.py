"""Which facts call for a snapshot."""

from collections.abc import Iterable, Sequence

from fence.facts import DiscardWork, Fact, How, Tag, Write

_NOT_REGENERABLE = frozenset({Tag.ONLY_HERE, Tag.COMMITTED, Tag.UNSURE, Tag.DATABASE})


def worth_saving(facts: Iterable[Fact]) -> list[Fact]:
    return [
        fact
        for fact in facts
        if fact.stake.loss
        and (fact.stake.loss.roots or fact.stake.loss.tips)
        and How.APPEND not in fact.how
        and (not _NOT_REGENERABLE.isdisjoint(fact.stake.tags) or fact.stake.loss.tips or is_discard(fact))
    ]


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
