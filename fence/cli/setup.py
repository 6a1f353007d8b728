"""fence init, uninstall and hook."""

import os
import sys
from typing import Annotated

import typer

from fence import agents
from fence.agents import FileChange
from fence.cli import packs
from fence.cli.output import AuditLog, SignKey, agrees, here, say, warn
from fence.errors import FenceError
from fence.hook import wiring
from fence.policy import layers
from fence.resident import relay
from fence.stakes.machine import Machine

app = typer.Typer()
_AGENTS = f"One of: {', '.join(agents.AGENTS)}."
Agent = Annotated[
    str | None, typer.Argument(help=_AGENTS, autocompletion=lambda: list(agents.AGENTS), show_default=False)
]
Everywhere = Annotated[bool, typer.Option("--global", help="Use your own settings, which hold in every project.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]


def carry_out(title: str, changes: list[FileChange], machine: Machine, dry_run: bool) -> None:
    for change in changes:
        if not dry_run:
            wiring.apply(change)
        verb = ("would remove", "would write", "removed", "wrote")[2 * (not dry_run) + (change.content is not None)]
        say(f"{title}: {verb} {machine.shorten(change.path)} ({change.description})")


@app.command()
def init(
    agent: Agent = None,
    everywhere: Everywhere = False,
    dry_run: DryRun = False,
    import_packs: Annotated[bool, typer.Option("--import-packs", help="Import the packs in ~/.fence/packs.")] = False,
) -> None:
    """Hook Fence into an agent, or into each one that is installed.

    \b
    Examples:
      fence init claude-code
      fence init --global
    """
    machine = here()
    sites = [
        wiring.site(name, machine, everywhere=everywhere)
        for name in ([agent] if agent else wiring.installed_agents(machine.env))
    ]
    if not sites:
        raise FenceError(f"no supported agent was found. Name one: {', '.join(agents.AGENTS)}")
    # Everything is worked out first, so that one unreadable file leaves them all untouched.
    plans = [(site, agents.load(site.agent).install(site)) for site in sites]
    for site, changes in plans:
        title = agents.AGENTS[site.agent].title
        carry_out(title, changes + (wiring.keep_out_of_git(machine, changes) if site.project else []), machine, dry_run)
        if not changes:
            say(f"{title}: the hook is already in place")
    if not everywhere:
        say("This covers this folder only. With --global, Fence also covers new worktrees and every other project.")
    _offer_packs(machine, import_packs, dry_run)
    for site in sites:
        if site.project and not agents.AGENTS[site.agent].covers_subfolders:
            say(f"{wiring.subfolder_warning(site.agent)} Recommended: {site.init_command} --global", colour="yellow")
        for step in agents.load(site.agent).steps_left(site):
            say(f"ACTION NEEDED: {step}", colour="red", bold=True)
    if not dry_run and any(changes for _, changes in plans):
        say("Restart the agent if it is running.")


def _offer_packs(machine: Machine, import_packs: bool, dry_run: bool) -> None:
    from fence.store import installed, registries

    folders = machine.folders
    if theirs := installed.left_by_peer(machine.home, folders):
        question = f"Import the {len(theirs)} pack(s) in ~/.fence/packs?"
        if not dry_run and (import_packs or (sys.stdin.isatty() and agrees(question))):
            for path in theirs:
                try:
                    packs.install(folders, installed.from_file(folders, path), yes=False)
                except FenceError as error:
                    warn(f"{path} was not imported: {error}")
        else:
            say(f"{len(theirs)} pack(s) in ~/.fence/packs are not active. To import them: fence init --import-packs")
    for entry in registries.fitting(folders, machine.workspace) if machine.workspace else ():
        if entry.name not in layers.installed(folders):
            say(f"Fits this project: fence add {entry.name}  ({entry.description})")


@app.command()
def uninstall(agent: Agent = None, everywhere: Everywhere = False, dry_run: DryRun = False) -> None:
    """Take Fence's hook out of an agent, or out of all. Packs, config, snapshots and wrapped MCP servers stay."""
    machine = here()
    sites = [wiring.site(name, machine, everywhere=everywhere) for name in ([agent] if agent else agents.AGENTS)]
    plans = [(site, agents.load(site.agent).uninstall(site)) for site in sites]
    for site, changes in plans:
        tidying = wiring.keep_out_of_git(machine, changes) if site.project else []
        carry_out(agents.AGENTS[site.agent].title, changes + tidying, machine, dry_run)
    if not any(changes for _, changes in plans):
        say(
            "No Fence hook was found "
            + ("in your own settings." if everywhere else "in this project; --global looks in your own settings.")
        )


@app.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
def hook(
    agent: Annotated[str, typer.Argument(help=_AGENTS)],
    context: typer.Context,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
) -> None:
    """Answer one hook call on standard input. Agents call this; `fence init` sets that up."""
    agents.load(agent)
    files = {"--audit-log": audit_log, "--sign-key": sign_key}
    flags = [word for flag, file in files.items() if file for word in (flag, os.path.abspath(file))]
    relay.main([agent, *flags, *("status" for word in context.args if word == "statusline")])
