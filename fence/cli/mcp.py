"""fence mcp wrap, unwrap, replay and plan."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fence import agents
from fence.audit import syslog
from fence.cli import pins
from fence.cli.options import (
    Approve,
    AuditLog,
    Caller,
    Cwd,
    LedgerFile,
    NoInteractive,
    Pin,
    Policy,
    Preview,
    Rules,
    SignKey,
    Taint,
    WriteNothing,
    file_flags,
    input_file,
    new_judge,
    seconds,
)
from fence.cli.output import Format, Output, emit_json, here, report, say, warn, warn_lines
from fence.enforce.ledger import Ledger
from fence.errors import FenceError
from fence.hook.changes import carry_out
from fence.stakes.machine import Machine
from fence.system.portable import open, os

if TYPE_CHECKING:
    from fence.mcp.configs.wrapping import Plan
    from fence.mcp.replay import Replayed

app = typer.Typer(help="Wrap MCP servers, approve their tools, and replay calls.", no_args_is_help=True)
app.add_typer(pins.app)


def _host_named(given: str) -> str:
    from fence.mcp.configs.hosts import HOSTS

    return agents.full_name(given, HOSTS)


_HOSTS = "claude-code, codex, opencode, gemini-cli, copilot-cli, qwen-code or cursor."
Host = Annotated[str, typer.Argument(metavar="AGENT", help=_HOSTS, callback=_host_named)]
Names = Annotated[list[str] | None, typer.Option("--server", metavar="NAME", help="Only this server.")]
OnlyGlobal = Annotated[bool, typer.Option("--global", help="Only your own servers, which hold in every project.")]
OnlyProject = Annotated[bool, typer.Option("--project", help="Only this project's servers.")]
_NOTHING_WAITS = "No previewed call is waiting."
_MOST_LINES_OF_A_RESULT = 20


@app.command()
def wrap(
    agent: Host,
    names: Names = None,
    only_global: OnlyGlobal = False,
    only_project: OnlyProject = False,
    policy: Policy = None,
    preview: Preview = False,
    approve: Approve = False,
    ledger: LedgerFile = None,
    taint: Taint = False,
    pin: Pin = False,
    no_interactive: NoInteractive = False,
    portable: Annotated[
        bool, typer.Option("--portable", help="Only the project's files, in a form that a team can commit.")
    ] = False,
    dry_run: WriteNothing = False,
) -> None:
    """Put `fence proxy` in front of each local server that an agent uses here.

    \b
    Examples:
      fence mcp wrap claude-code --taint --pin
      fence mcp wrap claude-code --portable --policy fence-policy.yaml
    """
    from fence.mcp.configs import wrapping

    machine = here()
    if portable and (only_global or machine.workspace is None):
        raise FenceError("--portable is for a project's files. Run this in a project, and without --global.")
    new_judge(policy, None).policy(machine)  # With a broken policy, no wrapped server would start.
    flags = file_flags({"--policy": policy, "--ledger": ledger})
    switches = {
        "--preview": preview,
        "--approve": approve,
        "--taint": taint,
        "--pin": pin,
        "--no-interactive": no_interactive,
    }
    flags += [switch for switch, is_on in switches.items() if is_on]

    selection = wrapping.Selection(agent, names or (), only_global, only_project)
    if portable:
        selection = selection._replace(only_in=machine.workspace)
    goal = wrapping.Wrap(flags, machine.workspace, portable)
    planned = wrapping.plan(machine, selection, goal)
    for line in carry_out(planned.changes, machine, dry_run=dry_run):
        say(f"{agent}: {line}")
    for warning in planned.warnings(machine, goal):
        warn(warning)
    already_done = f"already wrapped, with: {'; '.join(planned.proxy_commands)}. To drop the flags, unwrap first."
    _say_outcome(planned, machine, already_done, dry_run=dry_run)


@app.command()
def unwrap(
    agent: Host,
    names: Names = None,
    only_global: OnlyGlobal = False,
    only_project: OnlyProject = False,
    dry_run: WriteNothing = False,
) -> None:
    """Take `fence proxy` out of an agent's servers again."""
    from fence.mcp.configs import wrapping

    machine = here()
    selection = wrapping.Selection(agent, names or (), only_global, only_project)
    planned = wrapping.plan(machine, selection, wrapping.Unwrap())
    for line in carry_out(planned.changes, machine, dry_run=dry_run):
        say(f"{agent}: {line}")
    _say_outcome(planned, machine, "no server is wrapped", dry_run=dry_run)


def _say_outcome(planned: "Plan", machine: Machine, already_done: str, *, dry_run: bool) -> None:
    if not planned.servers:
        say(f"{planned.agent}: no MCP server is set up in {', '.join(planned.usual_files(machine))}")
    elif planned.is_already_done:
        say(f"{planned.agent}: {already_done}")
    elif planned.changes and not dry_run:
        say("Restart the agent if it is running.")


@app.command()
def replay(
    file: Annotated[str, typer.Argument(metavar="LEDGER", help="What `fence proxy --preview --ledger` wrote.")],
    server: Annotated[
        list[str] | None, typer.Argument(metavar="SERVER", help="The server's command, after --.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, except about tainted calls.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the calls that wait, and run none.")] = False,
    policy: Policy = None,
    rules: Rules = None,
    cwd: Cwd = None,
    timeout: Annotated[str, typer.Option(metavar="10m", help="How long one call may take.")] = "10m",
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
    output: Output = Format.TEXT,
) -> None:
    """Run a ledger's previewed calls, in order and once. On a terminal, each is confirmed first.

    \b
    Example:
      fence mcp replay calls.ledger -- npx -y @modelcontextprotocol/server-filesystem .
    """
    from fence.mcp import opening, replay_control
    from fence.mcp import replay as replaying

    ledger = Ledger(file)
    if dry_run:
        waiting = replay_control.waiting_calls(ledger)
        report(output, waiting, map(_waiting_row, waiting), _NOTHING_WAITS)
        return
    if not server:
        raise FenceError("name the server after --, or pass --dry-run to list the calls")

    consent = replay_control.Consent(yes, can_ask=sys.stdin.isatty() and output is Format.TEXT, ask=_ask)
    judge = new_judge(policy, rules, audit_log, sign_key)
    gate = opening.open_gate(judge, consent.terms, "mcp", cwd, server, warn_lines)
    replayed = []
    for call in replaying.run(ledger, gate, server, consent.approval, seconds(timeout)):
        replayed.append(call)
        if output is Format.TEXT:
            _say_replayed(call)
    syslog.flush()

    stopped_at = replay_control.stopped_at(replayed)
    if output is not Format.TEXT or not replayed:
        report(output, [call._asdict() for call in replayed], [], _NOTHING_WAITS)
    elif stopped_at:
        again = "tries it again" if stopped_at.outcome == replaying.WAITING else "skips it"
        warn(f"fence: stopped here, since later calls may count on this one. Another replay {again}, and goes on.")
    if stopped_at:
        raise typer.Exit(1)


def _waiting_row(call: dict[str, Any]) -> list[str]:
    first_effect = call["effect"][0] if call["effect"] else ""
    return [call["id"], call["tool"], call["risk"], first_effect]


def _ask(question: str) -> bool:
    for line in question.split("\n"):
        say(line)
    # Unlike a no, Ctrl-C must leave this call and the rest waiting.
    return typer.confirm("Run it?")


def _say_replayed(call: "Replayed") -> None:
    say(f"{call.outcome:8}  {call.tool}", bold=True)
    for line in call.detail.splitlines()[:_MOST_LINES_OF_A_RESULT]:
        say(f"{'':8}  {line}")


@app.command()
def plan(
    file: Annotated[str, typer.Argument(metavar="CALLS", help="A JSON array or JSON Lines; - is standard input.")],
    policy: Policy = None,
    rules: Rules = None,
    agent: Caller = "mcp",
    output: Output = Format.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --output json.")] = False,
) -> None:
    """Show what a batch of tool calls would do. Nothing is run.

    \b
    Example:
      echo '[{"name": "delete_file", "arguments": {"path": "notes.txt"}}]' | fence mcp plan -
    """
    from fence.mcp import plan as planning

    judge = new_judge(policy, rules)
    judge.policy(here())  # A broken policy is an error, even if there are no calls.
    with open(input_file(file), "rb") as stream:
        actions = list(planning.read(stream.read(), os.getcwd(), agent))
    entries = [planning.entry(judge, action) for action in actions]
    summary = planning.summary(entries)
    if output is Format.JSONL:
        for entry in entries:
            emit_json(entry)
    elif output is Format.JSON or as_json:
        emit_json(summary)
    else:
        _say_plan(summary)


def _say_plan(summary: dict[str, Any]) -> None:
    for entry in summary["entries"]:
        heading = f"{entry['verdict'].upper():9}  {entry['tool']}"
        if entry["risk"]:
            heading += f"  (risk: {entry['risk']})"
        say(heading, bold=True)
        details = []
        if entry["effect"]:
            details += entry["effect"].splitlines()
        if entry["rule"]:
            details.append(f"{entry['decision']}: {entry['reason']} ({entry['rule']})")
        for line in details:
            say(f"{'':9}  {line}")
    say(f"{summary['read_only']} would run, {summary['intercepted']} would be previewed, {summary['denied']} denied.")
