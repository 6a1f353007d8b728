"""fence check and fence explain."""

import json
import os
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from fence.action import Action, Kind
from fence.agents import load
from fence.audit import syslog
from fence.audit.trail import Trail
from fence.calls import call_files
from fence.cli import cards
from fence.cli.output import AuditLog, Format, Output, SignKey, emit_json, here, say, warn
from fence.errors import FenceError
from fence.guard import Judge
from fence.review import batch
from fence.review.batch import Judged, Totals
from fence.system import storage
from fence.text import wording
from fence.verdict import Decision

app = typer.Typer()
_TAKES_A_COMMAND = {"ignore_unknown_options": True}
Command = Annotated[list[str] | None, typer.Argument(help="A shell command, in quotes.", show_default=False)]
Path = Annotated[str | None, typer.Option("--path", help="Judge a write to this file.")]
Reads = Annotated[bool, typer.Option("--read", help="With --path: judge a read instead.")]
Url = Annotated[str | None, typer.Option("--url", help="Judge a fetch of this URL.")]
Tool = Annotated[str | None, typer.Option("--tool", help="Judge a call of this tool.")]
Arguments = Annotated[str | None, typer.Option("--args", metavar="JSON", help="With --tool: its arguments.")]
Rules = Annotated[list[str] | None, typer.Option("--rules", metavar="FILE", help="Add a pack as the last layer.")]
Policy = Annotated[
    str | None,
    typer.Option(
        "--policy",
        metavar="FILE",
        help="Add a policy, which denies by default: Fence's, AgentFence's or AgentShield's.",
    ),
]
Agent = Annotated[str | None, typer.Option("--agent", help="Judge it as this agent's call.")]
FailOn = Annotated[str, typer.Option("--fail-on", help="The decisions that give exit status 1.")]


def _action(
    words: list[str],
    path: str | None,
    read: bool,
    url: str | None,
    tool: str | None,
    arguments: str | None,
    agent: str | None,
) -> Action:
    if words and (words[0].startswith("--") or (" " in words[0] and words[1:])):
        raise FenceError(
            f"unexpected {words[0 if words[0].startswith('--') else 1]!r}; put the whole command in one pair of quotes"
        )
    given = {
        Kind.SHELL: " ".join(words) if words else None,
        Kind.FILE_READ if read else Kind.FILE_WRITE: path,
        Kind.NET_FETCH: url,
        Kind.TOOL_CALL: tool,
    }
    chosen = [(kind, subject) for kind, subject in given.items() if subject is not None]
    if len(chosen) != 1 or (read and path is None) or (arguments and tool is None):
        raise FenceError("give exactly one of: a command, --path P [--read], --url U, --tool NAME [--args JSON]")
    try:
        parsed = json.loads(arguments or "{}")
    except ValueError as error:
        raise FenceError(f"--args is not JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise FenceError("--args must be a JSON object")
    return Action(*chosen[0], os.getcwd(), agent=agent, arguments=parsed)


def decisions(text: str) -> frozenset[Decision]:
    try:
        return frozenset(Decision(word.strip().lower()) for word in text.split(",") if word.strip())
    except ValueError as error:
        raise FenceError(f"{text!r} is not a list of decisions; they are {', '.join(Decision)}") from error


@app.command(context_settings=_TAKES_A_COMMAND)
def check(
    command: Command = None,
    path: Path = None,
    read: Reads = False,
    url: Url = None,
    tool: Tool = None,
    arguments: Arguments = None,
    call: Annotated[
        str | None, typer.Option(metavar="FILE", help="Judge each line of a JSON Lines file; - is standard input.")
    ] = None,
    rules: Rules = None,
    policy: Policy = None,
    agent: Agent = None,
    fail_on: FailOn = "deny",
    summary: Annotated[str | None, typer.Option(metavar="FILE", help="Write the totals here, as JSON.")] = None,
    audit_log: AuditLog = None,
    sign_key: SignKey = None,
    hmac_key: Annotated[str | None, typer.Option(metavar="FILE", help="Sign them with this HMAC key.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Mark the records, and never fail the gate.")] = False,
    output: Output = Format.TEXT,
) -> None:
    """Judge a command, a file access, a URL or a tool call. Nothing is run.

    \b
    Examples:
      fence check 'git reset --hard'
      fence check --path ~/.ssh/id_ed25519 --read
      fence check --call call_files.jsonl --output jsonl --fail-on deny,ask
    """
    if (sign_key or hmac_key) and not audit_log:
        raise FenceError("a key needs --audit-log; without that, check writes no records")
    if call is not None and (command or path or url or tool):
        raise FenceError("--call takes its calls from the file alone")
    files = {"audit_log": audit_log, "audit_sign_key": sign_key, "audit_hmac_key": hmac_key}
    if agent and not policy and call is None:
        load(agent)
    judge = Judge(rules or (), None, policy, **{name: file and os.path.abspath(file) for name, file in files.items()})
    totals = Totals(decisions(fail_on), dry_run)
    judge.policy(here())
    trail = Trail(here(), judge.settings(here())) if audit_log else None
    if trail and trail.problem:
        raise FenceError(trail.problem)
    if call is None:
        action = _action(command or [], path, read, url, tool, arguments, agent)
        answered = _answer_one(Judged(call_files.Line(1, None, action), judge.check(action)), output)
    else:
        answered = _answer_file(judge, call, agent, output)
    warned: set[str] = set()
    for judged in answered:
        totals.count(judged)
        if trail:
            trail.add("check", {**batch.record_of(judged, judge), **({"dry_run": True} if dry_run else {})})
        for warning in wording.warnings(judged.verdict) if judged.verdict else [f"fence: {judged.line.problem}"]:
            if warning not in warned:
                warned.update([warning] if len(warned) < 100 else [])
                warn(warning)
    if call is not None and output is Format.TEXT:
        say(f"{totals.decisions.total()} calls: " + ", ".join(f"{totals.decisions[each]} {each}" for each in Decision))
    if totals.decisions[Decision.DENY] > totals.parse_errors and totals.fail_on == {Decision.ASK}:
        warn("fence: a call was denied, but --fail-on does not list deny; you may want --fail-on deny,ask")
    if summary:
        storage.write_atomically(summary, json.dumps(totals.summary(), indent=1).encode() + b"\n", 0o644)
    syslog.hand_over()
    raise typer.Exit(totals.exit_status)


def _as_json(judged: Judged) -> dict[str, Any]:
    unread = {"decision": judged.decision, "rule": None, "reason": judged.line.problem, "error": judged.line.problem}
    action = judged.line.action
    tool = {"tool": action.subject} if action and action.kind is Kind.TOOL_CALL else {}
    return {"id": judged.line.id, **tool, **(wording.as_json(judged.verdict) if judged.verdict else unread)}


def _answer_one(judged: Judged, output: Format) -> Iterator[Judged]:
    if output is Format.TEXT and judged.line.action and judged.verdict:
        cards.show(judged.line.action, judged.verdict)
    else:
        emit_json(_as_json(judged))
    yield judged


def _answer_file(judge: Judge, file: str, agent: str | None, output: Format) -> Iterator[Judged]:
    separator = "["
    with open(sys.stdin.fileno() if file == "-" else file, "rb") as stream:
        for judged in batch.judge_file(judge, stream, os.getcwd(), agent):
            answer = _as_json(judged)
            if output is Format.TEXT:
                rule = f" ({answer['rule']})" if answer["rule"] else ""
                say(f"{judged.decision.upper():5}  {answer['id']}  {answer['reason']}{rule}".rstrip())
            else:
                sys.stdout.write(separator if output is Format.JSON else "")
                emit_json(answer)
                sys.stdout.flush()
            separator = ","
            yield judged
    if output is Format.JSON:
        sys.stdout.write("]\n" if separator == "," else "[]\n")


@app.command(context_settings=_TAKES_A_COMMAND)
def explain(
    command: Command = None,
    path: Path = None,
    read: Reads = False,
    url: Url = None,
    tool: Tool = None,
    arguments: Arguments = None,
    rules: Rules = None,
    policy: Policy = None,
    agent: Agent = None,
    output: Output = Format.TEXT,
) -> None:
    """Show the commands, facts, stakes and rules behind a verdict.

    \b
    Example:
      fence explain 'cd build && npm run clean'
    """
    action = _action(command or [], path, read, url, tool, arguments, agent)
    if agent and not policy:
        load(agent)
    verdict = Judge(rules or (), None, policy).check(action)
    if output is Format.TEXT:
        cards.explain(action, verdict)
    else:
        emit_json({**wording.as_json(verdict), **wording.explanation(verdict)})
    for line in wording.warnings(verdict):
        warn(line)
