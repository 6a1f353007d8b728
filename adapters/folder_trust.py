"""For an agent that loads a project's hook only once the person has trusted the folder."""

from collections.abc import Mapping

from fence.agents import AGENTS, Site
from fence.hook import wiring
from fence.stakes.paths import within
from fence.system.portable import os

Decisions = Mapping[str, bool]
"""Whether each folder is trusted, with all that lies in it."""


def decision_on(folder: str, decisions: Decisions) -> bool | None:
    """The nearest decision holds."""
    above = [each for each in decisions if within(os.path.realpath(folder), each)]
    return decisions[max(above, key=len)] if above else None


def is_withdrawn(before: Decisions, after: Decisions) -> bool:
    return any(decision_on(folder, before) and not decision_on(folder, after) for folder in {*before, *after})


def step(site: Site) -> str:
    title = AGENTS[site.agent].title
    return (
        f"{wiring.NOT_TRUSTED}: {title} skips this project's hook until you trust the folder. "
        f"Start {AGENTS[site.agent].program} here and trust it, or run: {site.user_site.init_command}"
    )
