"""fence init, uninstall and hook."""

from typing import Annotated

import typer

from fence import agents
from fence.cli import packs
from fence.cli.options import ONE_OF_THE_AGENTS, AuditLog, HookedAgent, SignKey, WriteNothing, file_flags
from fence.cli.output import here, say
from fence.hook import installing, wiring
from fence.hook.installing import Plan
from fence.resident import relay
from fence.system import drives

app = typer.Typer()
Everywhere = Annotated[bool, typer.Option("--global", help="Use your own settings, which hold in every project.")]


@app.command()
def init(
    agent: HookedAgent = None,
    everywhere: Everywhere = False,
    dry_run: WriteNothing = False,
    import_packs: Annotated[bool, typer.Option("--import-packs", help="Import the packs in ~/.fence/packs.")] = False,
) -> None:
    """Hook Fence into an agent, or into each one that is installed.

    \b
    Examples:
      fence init claude-code
      fence init --global
    """
    machine = here()
    plans = installing.plan_install(machine, agent, everywhere=everywhere)
    for plan in plans:
        for line in plan.carry_out(machine, dry_run=dry_run):
            say(f"{plan.title}: {line}")
        if not plan.changes:
            say(f"{plan.title}: the hook is already in place")
    if not everywhere:
        say("This covers this folder only. With --global, Fence also covers new worktrees and every other project.")
    packs.offer_import(machine, yes=import_packs, dry_run=dry_run)
    packs.suggest_fitting(machine)
    for plan in plans:
        _say_what_is_left(plan)
    if not dry_run and any(plan.changes for plan in plans):
        say("Restart the agent if it is running.")


def _say_what_is_left(plan: Plan) -> None:
    site = plan.site
    if wiring.misses_subfolders(site):
        say(f"{wiring.subfolder_warning(site.agent)} Recommended: {site.init_command} --global", colour="yellow")
    for step in plan.steps_left():
        say(f"ACTION NEEDED: {drives.in_a_sentence(step)}", colour="red", bold=True)


@app.command()
def uninstall(
    agent: HookedAgent = None,
    everywhere: Everywhere = False,
    dry_run: WriteNothing = False,
    keep_wrapped: Annotated[bool, typer.Option("--keep-wrapped", help="Leave the MCP servers wrapped.")] = False,
) -> None:
    """Take Fence's hook and proxies out of an agent, or out of all. Packs, config and snapshots stay."""
    from fence.mcp.configs import removing

    machine = here()
    plans = installing.plan_uninstall(machine, agent, everywhere=everywhere)
    for plan in plans:
        for line in plan.carry_out(machine, dry_run=dry_run):
            say(f"{plan.title}: {line}")
        if plan.changes and plan.leaves_a_global_hook():
            say(f"{plan.title}: the hook in your own settings still guards this project; --global takes that out.")
    # These are planned only now, since an agent may keep its hooks and its servers in one file.
    for line in removing.unwrap(machine, agent, everywhere=everywhere, keeps_all=keep_wrapped, dry_run=dry_run):
        say(line)
    if any(plan.changes for plan in plans):
        return
    if everywhere:
        say("No Fence hook was found in your own settings.")
    else:
        say("No Fence hook was found in this project; --global looks in your own settings.")


@app.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
def hook(
    agent: Annotated[str, typer.Argument(help=ONE_OF_THE_AGENTS)],
    context: typer.Context,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
) -> None:
    """Answer one hook call on standard input. Agents call this; `fence init` sets that up."""
    agents.load(agent)  # An unknown name is an error.
    arguments = [agent, *file_flags({"--audit-log": audit_log, "--sign-key": sign_key})]
    if "statusline" in context.args:
        arguments.append("status")
    relay.main(arguments)
