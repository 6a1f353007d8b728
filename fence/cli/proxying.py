"""fence proxy, proxy-http, exec and demo."""

import os
import re
from typing import Annotated

import typer

from fence.audit import syslog
from fence.cli.judging import Policy, Rules
from fence.cli.output import AuditLog, Format, Output, SignKey, emit_json, say, warn
from fence.enforce.enforcer import Enforcer
from fence.enforce.ledger import Ledger
from fence.enforce.terms import Approval, Asker, Mode, Terms
from fence.errors import FenceError
from fence.guard import Judge
from fence.policy import user_config

app = typer.Typer()
TAKES_A_PROGRAM = {"allow_interspersed_args": False}
Server = Annotated[
    list[str], typer.Argument(metavar="SERVER", help="The server's command, after --.", show_default=False)
]
Agent = Annotated[str, typer.Option("--agent", metavar="NAME", help="The caller's name, for rules and the log.")]
Cwd = Annotated[str | None, typer.Option("--cwd", metavar="FOLDER", help="Where the server starts relative paths.")]
Timeout = Annotated[str, typer.Option("--approval-timeout", metavar="2m", help="Deny a call that nobody answers for.")]
NoInteractive = Annotated[bool, typer.Option("--no-interactive", help="Never ask: refuse, with a code.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Record the verdicts, and enforce nothing.")]
Preview = Annotated[bool, typer.Option("--preview", help="Answer each change with its effect, and do not run it.")]
Approve = Annotated[bool, typer.Option("--approve", help="Show each change, and run it after a yes; beats --preview.")]
LedgerFile = Annotated[str | None, typer.Option("--ledger", metavar="FILE", help="Record whole calls, for replay.")]
Taint = Annotated[bool, typer.Option("--taint", help="Ask when data from a result turns up in a change.")]
MostMb = Annotated[float, typer.Option("--max-message-mb", min=0.001, help="The largest message that is passed on.")]


def seconds(text: str) -> float:
    return user_config.duration(f"{text}s" if re.fullmatch(r"[\d.]+", text) else text).total_seconds()


def new_judge(policy: str | None, rules: list[str] | None, audit_log: str | None, sign_key: str | None) -> Judge:
    log, key = (file and os.path.abspath(file) for file in (audit_log, sign_key))
    return Judge(rules or (), None, policy, audit_log=log, audit_sign_key=key)


def _mode(*, preview: bool = False, approve: bool = False, dry_run: bool = False) -> Mode:
    if dry_run and (preview or approve):
        raise FenceError("--dry-run runs every call, while --preview and --approve hold changes back; choose one")
    if dry_run:
        return Mode.REHEARSED
    if approve:
        return Mode.CONFIRMED
    return Mode.PREVIEWED if preview else Mode.REAL


def _terms(
    source: str, mode: Mode, no_interactive: bool, timeout: str, ledger: str | None = None, *, taint: bool = False
) -> Terms:
    asker = Asker.NOBODY if no_interactive else Asker.FENCE
    return Terms(
        source, asker, mode, taint=taint, approval_timeout=seconds(timeout), ledger=Ledger(ledger) if ledger else None
    )


def tell(text: str) -> None:
    for line in text.split("\n"):
        warn(line)


@app.command(context_settings=TAKES_A_PROGRAM)
def proxy(
    server: Server,
    policy: Policy = None,
    rules: Rules = None,
    preview: Preview = False,
    approve: Approve = False,
    ledger: LedgerFile = None,
    taint: Taint = False,
    approval_timeout: Timeout = "2m",
    no_interactive: NoInteractive = False,
    dry_run: DryRun = False,
    agent: Agent = "mcp",
    cwd: Cwd = None,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
    most_mb: MostMb = 32,
) -> None:
    """Guard an MCP server that speaks over standard input and output.

    \b
    Examples:
      fence proxy -- npx -y @modelcontextprotocol/server-filesystem .
      fence proxy --policy fence-policy.yaml --taint -- uvx mcp-server-fetch
    """
    from fence.mcp import opening, stdio

    mode = _mode(preview=preview, approve=approve, dry_run=dry_run)
    terms = _terms("proxy", mode, no_interactive, approval_timeout, ledger, taint=taint)
    judge = new_judge(policy, rules, audit_log, sign_key)
    gate = opening.open_gate(judge, terms._replace(records_reads_later=True), agent, cwd, server, tell)
    status = stdio.Proxy(gate, server, int(most_mb * 1e6)).run()
    syslog.flush()
    raise typer.Exit(status)


@app.command("proxy-http")
def proxy_http(
    upstream: Annotated[str, typer.Option(metavar="URL", help="The server's MCP endpoint.", show_default=False)],
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="A loopback address.")] = "127.0.0.1:8787",
    policy: Policy = None,
    rules: Rules = None,
    preview: Preview = False,
    approve: Approve = False,
    ledger: LedgerFile = None,
    taint: Taint = False,
    approval_timeout: Timeout = "2m",
    no_interactive: NoInteractive = False,
    dry_run: DryRun = False,
    agent: Agent = "mcp",
    cwd: Cwd = None,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
    most_mb: MostMb = 32,
    origins: Annotated[
        list[str] | None, typer.Option("--allow-origin", metavar="ORIGIN", help="Admit a web page.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option("--auth-token", envvar="FENCE_PROXY_TOKEN", help="Demand this bearer token of clients."),
    ] = None,
    header: Annotated[list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Send this to the server.")] = None,
) -> None:
    """Guard an MCP server that speaks streamable HTTP.

    \b
    Example:
      fence proxy-http --upstream http://127.0.0.1:3001/mcp --listen 127.0.0.1:8787
    """
    from fence.mcp import headers, http, listening, opening

    mode = _mode(preview=preview, approve=approve, dry_run=dry_run)
    terms = _terms("proxy-http", mode, no_interactive, approval_timeout, ledger, taint=taint)
    url, extra = listening.checked_upstream(upstream), headers.given(header or [])
    gate = opening.open_gate(new_judge(policy, rules, audit_log, sign_key), terms, agent, cwd, [], tell)
    door = headers.Door([origin.rstrip("/") for origin in origins or ()], token)
    listening.serve(http.Proxy(gate, url, door, extra, int(most_mb * 1e6)), listening.bind(listen), warn)


@app.command("exec", context_settings=TAKES_A_PROGRAM)
def exec_(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="A program and its arguments, after --.")],
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="Judge it as this tool's `command`.")] = None,
    policy: Policy = None,
    rules: Rules = None,
    approval_timeout: Timeout = "2m",
    no_interactive: NoInteractive = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Record the verdict, and run it whatever that is.")
    ] = False,
    agent: Agent = "exec",
    session: Annotated[str | None, typer.Option(metavar="ID", help="The session whose quotas it uses.")] = None,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
) -> None:
    """Judge a command, ask if need be, take a snapshot, and run it. A refusal exits with 1.

    \b
    Examples:
      fence exec -- git clean -fd
      fence exec -- sh -c 'rm -r build/* && make'
    """
    from fence.session import command as running
    from fence.session import questions

    terms = _terms("exec", _mode(dry_run=dry_run), no_interactive, approval_timeout)
    enforcer = Enforcer(new_judge(policy, rules, audit_log, sign_key), terms)
    ruling = running.rule_on(enforcer, running.action_of(command, tool, agent, session))
    syslog.hand_over()
    if not ruling.runs:
        tell("Not run." if ruling.approval is Approval.DECLINED else questions.refusal(ruling))
        raise typer.Exit(1)
    if ruling.notice:
        tell(ruling.notice)
    try:
        running.become(command)
    except (OSError, ValueError) as error:
        hint = "; for a shell line, use: fence exec -- sh -c '…'" if " " in command[0] else ""
        warn(f"fence: {command[0]}: {getattr(error, 'strerror', 'not a program')}{hint}")
        raise typer.Exit(127 if isinstance(error, FileNotFoundError) else 126) from error


@app.command()
def demo(output: Output = Format.TEXT) -> None:
    """Watch a real proxy stop a prompt injection. It runs offline, in a temporary folder."""
    from fence.mcp import demo as showing

    steps = []
    for number, step in enumerate(showing.run(), 1):
        steps.append(step)
        if output is Format.TEXT:
            say(f"{number}. {step.title}" if step.is_as_expected else f"{number}. FAILED: {step.title}", bold=True)
            for line in [*(f"   {line}" for line in step.lines), ""]:
                say(line)
    is_sound = all(step.is_as_expected for step in steps)
    if output is not Format.TEXT:
        emit_json(
            {"ok": is_sound, "steps": [{"title": s.title, "lines": s.lines, "ok": s.is_as_expected} for s in steps]}
        )
    elif is_sound:
        say("To guard your own servers: fence mcp wrap claude-code --taint")
    raise typer.Exit(0 if is_sound else 1)
