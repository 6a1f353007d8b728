"""fence proxy, proxy-http, exec and demo."""

import os
import re
import shlex
import signal
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fence.action import Action, Kind
from fence.audit import syslog
from fence.cli.judging import Policy, Rules
from fence.cli.output import AuditLog, Format, Output, SignKey, emit_json, say, warn
from fence.errors import FenceError
from fence.guard import Judge
from fence.policy import user_config
from fence.policy.document import error_for

if TYPE_CHECKING:
    from fence.mcp.gate import Gate
    from fence.session import Mode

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


def _mode(source: str, timeout: str, ledger_file: str | None = None, **flags: Any) -> "Mode":
    from fence.enforce.ledger import Ledger
    from fence.session import Mode

    mode = Mode(source, approval_timeout=seconds(timeout), ledger=Ledger(ledger_file) if ledger_file else None, **flags)
    if mode.dry_run and (mode.preview or mode.approve):
        raise FenceError("--dry-run runs every call, while --preview and --approve hold changes back; choose one")
    return mode


def tell(text: str) -> None:
    for line in text.split("\n"):
        warn(line)


def new_gate(judge: Judge, mode: "Mode", agent: str, cwd: str | None, command: list[str]) -> "Gate":
    """Fails now for what would otherwise refuse every call."""
    from fence.mcp.gate import Gate, served_folders
    from fence.session import Session

    if cwd is not None and not os.path.isdir(cwd):
        raise FenceError(f"--cwd {cwd} is not a folder")
    gate = Gate(Session(judge, mode, served_folders(command)), agent, tell, cwd and os.path.realpath(cwd))
    machine = judge.machine(gate.action("", {}))
    if (problems := judge.policy(machine).problems) and not mode.dry_run:
        raise error_for(problems)
    if problem := judge.trail(machine).problem:
        raise FenceError(problem)
    if mode.ledger:
        if os.path.realpath(mode.ledger.path) == os.path.realpath(judge.trail(machine).log.path):
            raise FenceError("the ledger holds secrets, so it cannot be the audit log too")
        mode.ledger.prepare()
    syslog.in_background = True
    return gate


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
    from fence.mcp import stdio

    flags = {"preview": preview, "approve": approve, "taint": taint, "dry_run": dry_run}
    mode = _mode("proxy", approval_timeout, ledger, interactive=not no_interactive, overlaps_reads=True, **flags)
    gate = new_gate(new_judge(policy, rules, audit_log, sign_key), mode, agent, cwd, server)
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
    from fence.mcp import headers, http, listening

    flags = {"preview": preview, "approve": approve, "taint": taint, "dry_run": dry_run}
    mode = _mode("proxy-http", approval_timeout, ledger, interactive=not no_interactive, **flags)
    url, extra = listening.checked_upstream(upstream), headers.given(header or [])
    gate = new_gate(new_judge(policy, rules, audit_log, sign_key), mode, agent, cwd, [])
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
    from fence.enforce.enforcement import Approval
    from fence.enforce.limits import StoredCounters
    from fence.session import Session, terminal
    from fence.session.passage import Passage

    judge, line = new_judge(policy, rules, audit_log, sign_key), shlex.join(command)
    kind, given = (Kind.TOOL_CALL, {"command": line}) if tool else (Kind.SHELL, {})
    action = Action(kind, tool or line, agent=agent, session_id=session, arguments=given)
    judge.policy(machine := judge.machine(action))
    mode = _mode("exec", approval_timeout, dry_run=dry_run, interactive=not no_interactive)
    checkpoint = Session(judge, mode, counters=StoredCounters(machine.folders))
    passage = checkpoint.admit(Passage(action), can_ask=terminal.is_free)
    if passage.waits:
        approval = terminal.ask(passage.question, mode.approval_timeout)
        passage = checkpoint.admit(passage, answer=passage.answer(approval))
    syslog.hand_over()
    if passage.outcome.approval is Approval.DECLINED:
        warn("Not run.")
    elif told := passage.outcome.notice if passage.runs else passage.refusal:
        tell(told)
    raise typer.Exit(_become(command) if passage.runs else 1)


def _become(command: list[str]) -> int:
    """Fence is gone from here on, so signals and the exit status are the program's own."""
    sys.stderr.flush()
    # Python ignores these two, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        hint = "; for a shell line, use: fence exec -- sh -c '…'" if " " in command[0] else ""
        warn(f"fence: {command[0]}: {getattr(error, 'strerror', 'not a program')}{hint}")
        return 127 if isinstance(error, FileNotFoundError) else 126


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
