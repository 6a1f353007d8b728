"""Puts Fence's hook into an agent's settings, and takes it out again."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

from fence import agents
from fence.agents import MARKER, FileChange, Site
from fence.errors import FenceError
from fence.stakes.disk import real_text
from fence.stakes.machine import Machine
from fence.system import storage
from fence.system.folders import PACKAGE

NOT_INSTALLED = "Fence is not installed here, so tool calls are not checked. Install it and run fence init."
NOT_TRUSTED = "NOT PROTECTED YET"
_EXCLUDE_COMMENT = "# Fence's hook names paths on this machine"


def sites(agent: str, env: Mapping[str, str], cwd: str) -> list[Site]:
    """The settings that hold in a folder: the user's, and the project's if it is in one."""
    machine, everywhere = Machine(cwd, env), Site(agent, None, env)
    if machine.workspace is None:
        return [everywhere]
    project = machine.workspace if agents.AGENTS[agent].covers_subfolders else machine.started_in
    return [everywhere, Site(agent, project, env)]


def subfolder_warning(agent: str) -> str:
    title = agents.AGENTS[agent].title
    return f"{title} reads a project's settings only from the folder in which it starts, so a subfolder is unguarded."


def is_guarding(agent: str, env: Mapping[str, str], cwd: str) -> bool:
    """Does a hook from `fence init` surely judge this agent's calls here?"""
    adapter = agents.load(agent)
    try:
        return any(
            MARKER in hook.command
            and hook.covers_every_tool
            and not hook.missing_files
            and not adapter.steps_left(site)
            for site in sites(agent, env, cwd)
            for hook in adapter.registered(site)
        )
    except FenceError:
        return False


def client_command() -> list[str]:
    return [os.path.abspath(sys.executable), os.path.join(PACKAGE, "client.py")]


def hook_line(agent: str, if_missing: str, *flags: str, client: list[str] | None = None) -> str:
    """The registered command. Codex drops its trust when this changes, so its form is final.

    It looks for its files first: Python exits with 2 for a missing script, which agents take as
    a refusal of every call.
    """
    run = f'[ -x "$1" ] && [ -f "$2" ] && exec "$1" -I -S "$2" {" ".join([agent, *flags])}'
    guard = f'{run}; while read -r _; do :; done; echo "$3"'
    words = [MARKER, *(client or client_command()), if_missing]
    if agents.AGENTS[agent].runs_sh:
        return f"set -- {shlex.join(words)}; shift; {guard}"
    return shlex.join(["/bin/sh", "-c", guard, *words])


def site(agent: str, machine: Machine, *, everywhere: bool) -> Site:
    agents.load(agent)
    if not everywhere and machine.workspace is None:
        raise FenceError(f"{machine.started_in} is not a project folder. Run this in a project, or add --global.")
    return Site(agent, None if everywhere else machine.workspace, machine.env)


def installed_agents(env: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, agent in agents.AGENTS.items()
        if shutil.which(agent.program, path=env.get("PATH")) or os.path.isdir(agent.folder(env))
    ]


def keep_out_of_git(machine: Machine, changes: list[FileChange]) -> list[FileChange]:
    """New hook files are excluded from git, and removed ones no longer."""
    tree = machine.work_tree(machine.started_in)
    if tree is None:
        return []
    path = os.path.join(tree.common_dir, "info", "exclude")
    text = before = real_text(path) or ""
    for change in changes:
        inner = os.path.relpath(change.path, tree.root)
        entry = f"{_EXCLUDE_COMMENT}\n/{inner}\n"
        # All worktrees share one list.
        others = {os.path.dirname(tree.common_dir), *tree.linked_worktrees} - {tree.root}
        texts = [os.fsdecode(change.content or b""), *(real_text(os.path.join(root, inner)) or "" for root in others)]
        if not any("client.py" in each for each in texts):
            text = text.replace(entry, "")
        elif change.content and not os.path.lexists(change.path) and entry not in text:
            text += entry if text[-1:] in ("", "\n") else f"\n{entry}"
    description = "kept the hook's file out of git" if len(text) > len(before) else "removed its entry"
    return [] if text == before else [FileChange(path, text.encode(), description)]


def write_own_file(path: str, content: str, is_fence: Callable[[str | None], bool]) -> list[FileChange]:
    """For an agent in which Fence's hook has a file to itself."""
    current = real_text(path)
    if os.path.exists(path) and not is_fence(current):
        raise FenceError(f"{path} is not Fence's, so it was left as it is. Rename it and try again.")
    return (
        [] if current == content else [FileChange(path, content.encode(), "hooked every tool, with a banner at start")]
    )


def remove_own_file(path: str, is_fence: Callable[[str | None], bool]) -> list[FileChange]:
    return [FileChange(path, None, "removed the hook")] if is_fence(real_text(path)) else []


def apply(change: FileChange) -> None:
    if change.content is not None:
        storage.write_atomically(change.path, change.content, 0o644)
        return
    os.unlink(change.path)
    with suppress(OSError):
        os.rmdir(folder := os.path.dirname(change.path))
        if os.path.basename(folder) in ("plugins", "hooks"):
            os.rmdir(os.path.dirname(folder))


def known_here(machine: Machine) -> list[str]:
    """The agents that are installed, or for which this project has Fence's hook."""

    def is_hooked(name: str) -> bool:
        files = (Site(name, machine.workspace, machine.env).file(file) for file in agents.AGENTS[name].settings)
        return any("client.py" in (real_text(path) or "") for path in files)

    return [name for name in agents.AGENTS if name in installed_agents(machine.env) or is_hooked(name)]
