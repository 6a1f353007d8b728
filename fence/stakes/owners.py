"""Whose work a fact would destroy. With no memory of an agent session, it is all the person's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

from fence.facts import Fact, Owner, Tag, Tip
from fence.stakes.machine import Machine

# No list of files says what all is lost here.
_ALWAYS_THE_PERSONS = frozenset({Tag.PROJECT_ROOT, Tag.UNSURE, Tag.HOME, Tag.VITAL, Tag.DEVICE, Tag.REMOTE})


class Claim(NamedTuple):
    owner: Owner
    session: str = ""
    """Another agent session, as a message names it."""


Claims = Mapping[str | Tip, Claim]


class Memory(Protocol):
    def claims_on(self, fact: Fact) -> Claims:
        """On each file, branch and stash of a loss."""


def _claims_on(machine: Machine, fact: Fact) -> Claims:
    loss = fact.stake.loss
    if machine.memory is None or loss is None or not (loss.only_here or loss.tips):
        return {}
    if fact.host or not _ALWAYS_THE_PERSONS.isdisjoint(fact.stake.tags):
        return {}
    return machine.memory.claims_on(fact)


def of(machine: Machine, fact: Fact) -> set[Owner]:
    return {claim.owner for claim in _claims_on(machine, fact).values()} or {Owner.PERSON}


def without_own_work(machine: Machine, fact: Fact) -> Fact:
    """For a message, which should name what the person cares about."""
    claims = _claims_on(machine, fact)
    loss = fact.stake.loss
    if loss is None or not claims:
        return fact
    of_others = tuple(path for path in loss.only_here if claims.get(path) != Claim(Owner.OWN))
    if not of_others:
        return fact
    return replace(fact, stake=fact.stake._replace(loss=loss._replace(only_here=of_others)))


def remark(machine: Machine, fact: Fact) -> str:
    """Says whose the work is, unless it is the person's."""
    claims = [claim for claim in _claims_on(machine, fact).values() if claim.owner is not Owner.OWN]
    owners = {claim.owner for claim in claims}
    if Owner.OTHER_AGENT in owners:
        session = next(claim.session for claim in claims if claim.owner is Owner.OTHER_AGENT)
        verb = "is" if len(owners) == 1 else "includes"
        return f"That {verb} work of another agent session ({session})."
    if owners == {Owner.HANDED_OVER}:
        return "That is the agent's work from an earlier turn."
    return ""
