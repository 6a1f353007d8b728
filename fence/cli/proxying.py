"""fence proxy, proxy-http, exec and demo."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from fence.audit import syslog
from fence.cli.options import (
    Approve,
    AuditLog,
    Caller,
    Cwd,
    LedgerFile,
    Mask,
    NoInteractive,
    Pin,
    Policy,
    Preview,
    Rules,
    SignKey,
    Taint,
    new_judge,
    seconds,
)
from fence.cli.output import Format, Output, emit_json, here, say, warn, warn_lines
from fence.enforce.enforcer import Enforcer
from fence.enforce.ledger import Ledger
from fence.enforce.terms import Approval, Asker, Mode, Terms
from fence.errors import FenceError

if TYPE_CHECKING:
    from fence.mcp.demo import Step

app = typer.Typer()
_TAKES_A_PROGRAM = {"allow_interspersed_args": False}
Server = Annotated[
    list[str], typer.Argument(metavar="SERVER", help="The server's command, after --.", show_default=False)
]
Timeout = Annotated[str, typer.Option("--approval-timeout", metavar="2m", help="Deny a call that nobody answers for.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Record the verdicts, and enforce nothing.")]
MostMb = Annotated[float, typer.Option("--max-message-mb", min=0.001, help="The largest message that is passed on.")]
Name = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="Remember its tools under this name, however it is reached."),
]
_BYTES_IN_A_MB = 1e6
# As a shell has them.
_STATUS_CANNOT_RUN = 126
_STATUS_NOT_FOUND = 127


def _mode(*, preview: bool = False, approve: bool = False, dry_run: bool = False) -> Mode:
    if dry_run and (preview or approve):
        raise FenceError("--dry-run runs every call, while --preview and --approve hold changes back; choose one")
    if dry_run:
        return Mode.REHEARSED
    if approve:
        return Mode.CONFIRMED
    if preview:
        return Mode.PREVIEWED
    return Mode.REAL


def _terms(
    source: str, mode: Mode, no_interactive: bool, timeout: str, ledger_file: str | None = None, *, taint: bool = False
) -> Terms:
    asker = Asker.NOBODY if no_interactive else Asker.FENCE
    ledger = Ledger(ledger_file) if ledger_file else None
    return Terms(source, asker, mode, taint=taint, approval_timeout=seconds(timeout), ledger=ledger)


@app.command(context_settings=_TAKES_A_PROGRAM)
def proxy(
    server: Server,
    policy: Policy = None,
    project_policy: Annotated[
        str | None, typer.Option(metavar="FILE", help="Like --policy, with a path from the top of the project.")
    ] = None,
    rules: Rules = None,
    preview: Preview = False,
    approve: Approve = False,
    ledger: LedgerFile = None,
    taint: Taint = False,
    mask: Mask = False,
    pin: Pin = False,
    name: Name = None,
    approval_timeout: Timeout = "2m",
    no_interactive: NoInteractive = False,
    dry_run: DryRun = False,
    agent: Caller = "mcp",
    cwd: Cwd = None,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
    most_mb: MostMb = 32,
) -> None:
    """Guard an MCP server that speaks over standard input and output.

    \b
    Examples:
      fence proxy -- npx -y @modelcontextprotocol/server-filesystem .
      fence proxy --policy fence-policy.yaml --taint --pin -- uvx mcp-server-fetch
    """
    from fence.mcp import opening, stdio
    from fence.mcp.configs import portable

    if policy and project_policy:
        raise FenceError("give --policy or --project-policy, not both")
    if project_policy:
        policy = portable.policy_file(here(), project_policy)
    mode = _mode(preview=preview, approve=approve, dry_run=dry_run)
    terms = _terms("proxy", mode, no_interactive, approval_timeout, ledger, taint=taint)._replace(masks=mask)
    judge = new_judge(policy, rules, audit_log, sign_key)
    terms = terms._replace(records_reads_later=True)
    gate = opening.open_gate(judge, terms, agent, cwd, server, warn_lines, name=name, pin=pin)
    status = stdio.Proxy(gate, server, int(most_mb * _BYTES_IN_A_MB)).run()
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
    mask: Mask = False,
    pin: Pin = False,
    name: Name = None,
    approval_timeout: Timeout = "2m",
    no_interactive: NoInteractive = False,
    dry_run: DryRun = False,
    agent: Caller = "mcp",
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
    from fence.mcp import headers, http, listening, naming, opening

    mode = _mode(preview=preview, approve=approve, dry_run=dry_run)
    terms = _terms("proxy-http", mode, no_interactive, approval_timeout, ledger, taint=taint)._replace(masks=mask)
    url = listening.checked_upstream(upstream)
    extra_headers = headers.given(header or [])
    judge = new_judge(policy, rules, audit_log, sign_key)
    gate = opening.open_gate(judge, terms, agent, cwd, [], warn_lines, name=name or naming.of_url(url), pin=pin)
    door = headers.Door([origin.rstrip("/") for origin in origins or ()], token)
    http_proxy = http.Proxy(gate, url, door, extra_headers, int(most_mb * _BYTES_IN_A_MB))
    listening.serve(http_proxy, listening.bind(listen), warn)


@app.command("exec", context_settings=_TAKES_A_PROGRAM)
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
    agent: Caller = "exec",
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
        if ruling.approval is Approval.DECLINED:
            warn("Not run.")
        else:
            warn_lines(questions.refusal(ruling))
        raise typer.Exit(1)
    if ruling.notice:
        warn_lines(ruling.notice)
    try:
        running.run(enforcer, ruling, command, tell=warn_lines)
    except (OSError, ValueError) as error:
        _fail_to_start(command[0], error)


def _fail_to_start(program: str, error: OSError | ValueError) -> NoReturn:
    cause = getattr(error, "strerror", "not a program")
    message = f"fence: {program}: {cause}"
    if " " in program:
        message += "; for a shell line, use: fence exec -- sh -c '…'"
    warn(message)
    if isinstance(error, FileNotFoundError):
        raise typer.Exit(_STATUS_NOT_FOUND) from error
    raise typer.Exit(_STATUS_CANNOT_RUN) from error


@app.command()
def demo(output: Output = Format.TEXT) -> None:
    """Watch a real proxy stop a prompt injection. It runs offline, in a temporary folder."""
    from fence.mcp import demo as showing

    steps = []
    for number, step in enumerate(showing.run(), 1):
        steps.append(step)
        if output is Format.TEXT:
            _say_step(number, step)
    is_sound = all(step.is_as_expected for step in steps)
    if output is not Format.TEXT:
        records = [{"title": step.title, "lines": step.lines, "ok": step.is_as_expected} for step in steps]
        emit_json({"ok": is_sound, "steps": records})
    elif is_sound:
        say("To guard your own servers: fence mcp wrap claude-code --taint")
    if not is_sound:
        raise typer.Exit(1)


def _say_step(number: int, step: "Step") -> None:
    if step.is_as_expected:
        say(f"{number}. {step.title}", bold=True)
    else:
        say(f"{number}. FAILED: {step.title}", bold=True)
    for line in step.lines:
        say(f"   {line}")
    say()
