"""Which facts call for a snapshot."""

from collections.abc import Iterable

from fence.facts import DiscardWork, Fact, How, Tag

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
