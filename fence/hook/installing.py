"""Puts Fence's hook into agents' settings, and takes it out again.

Every agent's changes are planned before any is made, so that one unreadable file leaves them all untouched.
"""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from fence import agents
from fence.agents import FileChange, Site
from fence.errors import FenceError
from fence.hook.changes import carry_out
from fence.hook.wiring import names_the_client
from fence.stakes.disk import real_text
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.system.portable import os

_EXCLUDE_COMMENT = "# Fence's hook names paths on this machine"


class Plan(NamedTuple):
    site: Site
    changes: list[FileChange]

    @property
    def title(self) -> str:
        return agents.AGENTS[self.site.agent].title

    def carry_out(self, machine: Machine, *, dry_run: bool) -> Iterator[str]:
        """Yields a line for each change."""
        changes = list(self.changes)
        # This one is not planned ahead, since all the agents' plans change the same file.
        if self.site.project:
            changes += _keep_out_of_git(machine, self.changes)
        yield from carry_out(changes, machine, dry_run=dry_run)

    def steps_left(self) -> list[str]:
        return agents.load(self.site.agent).steps_left(self.site)

    def leaves_a_global_hook(self) -> bool:
        with suppress(FenceError):  # The user's own settings need not be readable for this.
            return bool(self.site.project and agents.load(self.site.agent).registered(self.site.user_site))
        return False


def plan_install(machine: Machine, agent: str | None, *, everywhere: bool) -> list[Plan]:
    """For one agent, or for each that is installed."""
    names = [agent] if agent else installed_agents(machine.env)
    if not names:
        raise FenceError(f"no supported agent was found. Name one: {', '.join(agents.AGENTS)}")
    sites = [_site(name, machine, everywhere=everywhere) for name in names]
    return [Plan(site, agents.load(site.agent).install(site)) for site in sites]


def plan_uninstall(machine: Machine, agent: str | None, *, everywhere: bool) -> list[Plan]:
    """For one agent, or for all."""
    names = [agent] if agent else list(agents.AGENTS)
    sites = [_site(name, machine, everywhere=everywhere) for name in names]
    return [Plan(site, agents.load(site.agent).uninstall(site)) for site in sites]


def _site(agent: str, machine: Machine, *, everywhere: bool) -> Site:
    agents.load(agent)  # An unknown name is an error.
    if everywhere:
        return Site(agent, None, machine.env)
    if machine.workspace is None:
        raise FenceError(f"{machine.started_in} is not a project folder. Run this in a project, or add --global.")
    return Site(agent, machine.workspace, machine.env)


def installed_agents(env: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, agent in agents.AGENTS.items()
        if shutil.which(agent.program, path=env.get("PATH")) or os.path.isdir(agent.folder(env))
    ]


def known_here(machine: Machine) -> list[str]:
    """The agents that are installed, or for which this project has Fence's hook."""
    installed = installed_agents(machine.env)
    return [name for name in agents.AGENTS if name in installed or _is_hooked(machine, name)]


def _is_hooked(machine: Machine, agent: str) -> bool:
    site = Site(agent, machine.workspace, machine.env)
    return any(_holds_the_hook(site.file(name)) for name in agents.AGENTS[agent].settings)


def _holds_the_hook(path: str) -> bool:
    text = real_text(path)
    return text is not None and names_the_client(text)


def _keep_out_of_git(machine: Machine, changes: list[FileChange]) -> list[FileChange]:
    """Adds each new file with the hook to git's list of excluded files, and takes off each that loses the hook."""
    tree = machine.work_tree(machine.started_in)
    if tree is None:
        return []
    path = os.path.join(tree.common_dir, "info", "exclude")
    before = real_text(path) or ""
    after = before
    for change in changes:
        if within(change.path, tree.root):
            after = _updated_exclusions(after, tree, change)
    if after == before:
        return []
    if len(after) > len(before):
        return [FileChange(path, after.encode(), "kept the hook's file out of git")]
    return [FileChange(path, after.encode(), "removed its entry")]


def _updated_exclusions(text: str, tree: Repository, change: FileChange) -> str:
    name = os.path.relpath(change.path, tree.root)
    entry = f"{_EXCLUDE_COMMENT}\n/{name}\n"
    will_hold_the_hook = change.content is not None and names_the_client(os.fsdecode(change.content))
    # All worktrees share one list.
    if not will_hold_the_hook and not _is_hooked_in_another_worktree(tree, name):
        return text.replace(entry, "")
    is_new_file = bool(change.content) and not os.path.lexists(change.path)
    if not is_new_file or entry in text:
        return text
    if text and not text.endswith("\n"):
        text += "\n"
    return text + entry


def _is_hooked_in_another_worktree(tree: Repository, name: str) -> bool:
    return any(_holds_the_hook(os.path.join(root, name)) for root in worktrees(tree) if root != tree.root)


def worktrees(tree: Repository) -> list[str]:
    """The main one, and then the linked ones."""
    return [os.path.dirname(tree.common_dir), *tree.linked_worktrees]
