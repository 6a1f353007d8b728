"""Which facts are no more than a loss on this disk, so that a snapshot makes them harmless."""

from collections.abc import Sequence

from fence.facts import CallTool, ChangeMode, Fact, How, Read, Run, Tag, Write

_NO_LOSS = frozenset({Tag.NOTHING, Tag.REGENERABLE})
_CHANGES_THE_GUARD = frozenset({Tag.FENCE, Tag.POLICY, Tag.HOOK_SETTINGS})
# What is written there takes effect before anybody could undo it.
_TAKES_EFFECT = frozenset({Tag.PROFILE, Tag.STARTUP, Tag.KEY, Tag.SYSTEM, Tag.VITAL})


def losses_of(fact: Fact, facts: Sequence[Fact]) -> list[Fact]:
    """A rule on a whole command, or a whole tool call, is about all that it does."""
    if not isinstance(fact, Run | CallTool):
        return [fact]
    effects = [effect for effect in facts if not isinstance(effect, Run | CallTool | Read)]
    if isinstance(fact, Run):
        effects = [effect for effect in effects if effect.run == fact.run]
    return [effect for effect in effects if _NO_LOSS.isdisjoint(effect.stake.tags)]


def is_undoable(fact: Fact, facts: Sequence[Fact]) -> bool:
    losses = losses_of(fact, facts)
    return bool(losses) and all(map(_is_a_plain_loss, losses))


def _is_a_plain_loss(fact: Fact) -> bool:
    loss = fact.stake.loss
    if loss is None or not (loss.roots or loss.tips or loss.staged) or fact.host or isinstance(fact, ChangeMode):
        return False
    if not _CHANGES_THE_GUARD.isdisjoint(fact.stake.tags):
        return False
    if isinstance(fact, Write):
        return _TAKES_EFFECT.isdisjoint(fact.stake.tags) and fact.how.isdisjoint({How.APPEND, How.INSTALL_SCRIPT})
    return True
