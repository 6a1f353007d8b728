"""fence mcp wrap, unwrap, replay and plan."""

import os
import shlex
import sys
from typing import Annotated

import typer

from fence.audit import syslog
from fence.cli import proxying
from fence.cli.judging import Policy, Rules
from fence.cli.output import AuditLog, Format, Output, SignKey, emit_json, here, report, say, warn
from fence.cli.proxying import Approve, Cwd, LedgerFile, NoInteractive, Preview, Taint
from fence.cli.setup import DryRun, carry_out
from fence.enforce.terms import Approval, Asker, Mode, Ruling, Terms
from fence.errors import FenceError
from fence.guard import Judge
from fence.policy.shapes import suggest

app = typer.Typer(help="Wrap an agent's MCP servers; preview and replay calls.", no_args_is_help=True)
Host = Annotated[
    str, typer.Argument(metavar="AGENT", help="claude-code, codex, opencode, gemini-cli, copilot-cli or cursor.")
]
Names = Annotated[list[str] | None, typer.Option("--server", metavar="NAME", help="Only this server.")]
OnlyGlobal = Annotated[bool, typer.Option("--global", help="Only your own servers, which hold in every project.")]
OnlyProject = Annotated[bool, typer.Option("--project", help="Only this project's servers.")]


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
    no_interactive: NoInteractive = False,
    dry_run: DryRun = False,
) -> None:
    """Put `fence proxy` in front of each local server that an agent uses here.

    \b
    Example:
      fence mcp wrap claude-code --taint
    """
    Judge(policy_file=policy).policy(here())
    files = {"--policy": policy, "--ledger": ledger}
    flags = {"--preview": preview, "--approve": approve, "--taint": taint, "--no-interactive": no_interactive}
    options = [word for flag, file in files.items() if file for word in (flag, os.path.abspath(file))]
    _rewrite(agent, names, only_global, only_project, [*options, *filter(flags.get, flags)], dry_run)


@app.command()
def unwrap(
    agent: Host,
    names: Names = None,
    only_global: OnlyGlobal = False,
    only_project: OnlyProject = False,
    dry_run: DryRun = False,
) -> None:
    """Take `fence proxy` out of an agent's servers again."""
    _rewrite(agent, names, only_global, only_project, None, dry_run)


def _rewrite(
    agent: str, names: list[str] | None, only_global: bool, only_project: bool, options: list[str] | None, dry_run: bool
) -> None:
    from fence.mcp import configs
    from fence.mcp.configs.hosts import HOSTS

    if agent not in HOSTS:
        raise FenceError(f"unknown agent {agent!r}{suggest(agent, HOSTS)}")
    machine = here()
    tables = [
        table
        for table in HOSTS[agent](machine)
        if only_global == only_project or table.is_for_the_project == only_project
    ]
    # Everything is worked out first, so that one unreadable file leaves them all untouched.
    plans = configs.plan(tables, names or (), options)
    changes = [plan.change for plan in plans if plan.change]
    carry_out(agent, changes, machine, dry_run)
    for plan in plans if options is not None else ():
        for server in plan.servers:
            if server.why_not:
                warn(f"{agent}: {server.name} is NOT guarded: {server.why_not}")
        tree = machine.work_tree(os.path.dirname(plan.file))
        shared = ("ls-files", "--cached", "--others", "--exclude-standard", "--")
        if plan.change and tree and tree.text(*shared, tree.pathspec(plan.file)):
            warn(f"{machine.shorten(plan.file)} would name a path on this machine to others. Do not commit that.")
    if not any(plan.servers for plan in plans):
        files = dict.fromkeys(machine.shorten(table.file) for table in tables if not table.is_unusual)
        say(f"{agent}: no MCP server is set up in {', '.join(files)}")
    elif not changes and any(server.words for plan in plans for server in plan.servers):
        wrappers = {shlex.join(server.wrapper[1:-1]) for plan in plans for server in plan.servers if server.wrapper}
        wrapped = f"already wrapped, with: {'; '.join(sorted(wrappers))}. To drop the flags, unwrap first."
        say(f"{agent}: {'no server is wrapped' if options is None else wrapped}")
    elif changes and not dry_run:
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
    from fence.enforce.ledger import Ledger
    from fence.mcp import opening
    from fence.mcp import replay as replaying

    ledger = Ledger(file)
    if dry_run:
        with ledger.claimed():
            waiting = [
                {key: call[key] for key in ("id", "tool", "risk", "effect", "taint")} for call in ledger.waiting()
            ]
        rows = ((call["id"], call["tool"], call["risk"], "".join(call["effect"][:1])) for call in waiting)
        report(output, waiting, rows, "No previewed call is waiting.")
        return
    if not server:
        raise FenceError("name the server after --, or pass --dry-run to list the calls")
    can_ask = sys.stdin.isatty() and output is Format.TEXT
    terms = Terms("replay", Asker.FENCE, Mode.CONFIRMED if can_ask and not yes else Mode.REAL)
    judge = proxying.new_judge(policy, rules, audit_log, sign_key)
    gate, done = opening.open_gate(judge, terms, "mcp", cwd, server, proxying.tell), []
    for each in replaying.run(ledger, gate, server, lambda call: _ask(call, yes, can_ask), proxying.seconds(timeout)):
        done.append(each)
        if output is Format.TEXT:
            say(f"{each.outcome:8}  {each.tool}", bold=True)
            for line in each.detail.splitlines()[:20]:
                say(f"          {line}")
    syslog.flush()
    is_stopped = any(each.outcome not in (replaying.DONE, replaying.DECLINED) for each in done)
    if output is not Format.TEXT or not done:
        report(output, [each._asdict() for each in done], [], "No previewed call is waiting.")
    elif is_stopped:
        again = "tries it again" if done[-1].outcome == replaying.WAITING else "skips it"
        warn(f"fence: stopped here, since later calls may count on this one. Another replay {again}, and goes on.")
    raise typer.Exit(1 if is_stopped else 0)


def _ask(ruling: Ruling, yes: bool, can_ask: bool) -> Approval:
    from fence.session import questions

    if yes and not ruling.call.objections:
        return Approval.GRANTED
    if not can_ask:
        return Approval.REFUSED
    for line in questions.question(ruling).split("\n"):
        say(line)
    # Unlike a no, Ctrl-C must leave this call and the rest waiting.
    return Approval.GRANTED if typer.confirm("Run it?") else Approval.DECLINED


@app.command()
def plan(
    file: Annotated[str, typer.Argument(metavar="CALLS", help="A JSON array or JSON Lines; - is standard input.")],
    policy: Policy = None,
    rules: Rules = None,
    agent: proxying.Agent = "mcp",
    output: Output = Format.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --output json.")] = False,
) -> None:
    """Show what a batch of tool calls would do. Nothing is run.

    \b
    Example:
      echo '[{"name": "delete_file", "arguments": {"path": "notes.txt"}}]' | fence mcp plan -
    """
    from fence.mcp import plan as planning

    judge = Judge(rules or (), None, policy)
    judge.policy(here())
    with open(sys.stdin.fileno() if file == "-" else file, "rb") as stream:
        entries = [planning.entry(judge, action) for action in list(planning.read(stream.read(), os.getcwd(), agent))]
    summary = planning.summary(entries)
    if as_json or output is not Format.TEXT:
        for value in entries if output is Format.JSONL else [summary]:
            emit_json(value)
        return
    for entry in entries:
        risk = f"  (risk: {entry['risk']})" if entry["risk"] else ""
        say(f"{entry['verdict'].upper():9}  {entry['tool']}{risk}", bold=True)
        objection = [f"{entry['decision']}: {entry['reason']} ({entry['rule']})"] if entry["rule"] else []
        for line in [*(entry["effect"] or "").splitlines(), *objection]:
            say(f"           {line}")
    say(f"{summary['read_only']} would run, {summary['intercepted']} would be previewed, {summary['denied']} denied.")
