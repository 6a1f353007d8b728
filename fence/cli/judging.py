"""fence check and fence explain."""

import json
import sys
from typing import Annotated, Any

import typer

from fence import agents
from fence.action import Action, Kind
from fence.cli import cards
from fence.cli.options import AuditLog, FailOn, Policy, Rules, SignKey, decisions, input_file, new_judge
from fence.cli.output import Format, JsonStream, Output, emit_json, here, say, warn
from fence.errors import FenceError
from fence.review.batch import Batch, Judged, Totals, judge_file
from fence.system.portable import open, os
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
Agent = Annotated[str | None, typer.Option("--agent", help="Judge it as this agent's call.")]


def _action(
    words: list[str] | None,
    path: str | None,
    read: bool,
    url: str | None,
    tool: str | None,
    arguments: str | None,
    agent: str | None,
) -> Action:
    """The one action that the command line describes."""
    subjects = []
    if words:
        subjects.append((Kind.SHELL, _command_line(words)))
    if path is not None:
        subjects.append((Kind.FILE_READ if read else Kind.FILE_WRITE, path))
    if url is not None:
        subjects.append((Kind.NET_FETCH, url))
    if tool is not None:
        subjects.append((Kind.TOOL_CALL, tool))

    read_lacks_a_path = read and path is None
    arguments_lack_a_tool = arguments and tool is None
    if len(subjects) != 1 or read_lacks_a_path or arguments_lack_a_tool:
        raise FenceError("give exactly one of: a command, --path P [--read], --url U, --tool NAME [--args JSON]")
    kind, subject = subjects[0]
    return Action(kind, subject, os.getcwd(), agent=agent, arguments=_tool_arguments(arguments))


def _command_line(words: list[str]) -> str:
    """Unknown options count as words of the command, so a misspelt one of Fence's has to be caught here."""
    first, *others = words
    advice = "put the whole command in one pair of quotes"
    if first.startswith("--"):
        raise FenceError(f"unexpected {first!r}; {advice}")
    if " " in first and others:
        raise FenceError(f"unexpected {others[0]!r}; {advice}")
    return " ".join(words)


def _tool_arguments(text: str | None) -> dict[str, Any]:
    if not text:
        return {}
    try:
        arguments = json.loads(text)
    except ValueError as error:
        raise FenceError(f"--args is not JSON: {error}") from error
    if not isinstance(arguments, dict):
        raise FenceError("--args must be a JSON object")
    return arguments


def _agent_name(agent: str | None, policy: str | None) -> str | None:
    """A policy may name any caller. Without one, an agent that Fence does not hook is a mistake."""
    if agent and not policy:
        agent = agents.full_name(agent)
        agents.load(agent)
    return agent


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
      fence check --call calls.jsonl --output jsonl --fail-on deny,ask
    """
    if (sign_key or hmac_key) and not audit_log:
        raise FenceError("a key needs --audit-log; without that, check writes no records")
    if call is None:
        agent = _agent_name(agent, policy)
    elif any([command, path, url, tool]):
        raise FenceError("--call takes its calls from the file alone")

    judge = new_judge(policy, rules, audit_log, sign_key, hmac_key)
    totals = Totals(decisions(fail_on), dry_run)
    batch = Batch(judge, here(), totals, keeps_records=bool(audit_log))
    if call is None:
        _check_one(batch, _action(command, path, read, url, tool, arguments, agent), output)
    else:
        _check_file(batch, call, agent, output)
    if totals.overlooks_a_denial:
        warn("fence: a call was denied, but --fail-on does not list deny; you may want --fail-on deny,ask")
    batch.finish(summary)
    raise typer.Exit(totals.exit_status)


def _check_one(batch: Batch, action: Action, output: Format) -> None:
    verdict = batch.judge.check(action)
    judged = Judged.alone(action, verdict)
    if output is Format.TEXT:
        cards.show(action, verdict)
    else:
        emit_json(judged.as_json())
    _add_and_warn(batch, judged)


def _check_file(batch: Batch, file: str, agent: str | None, output: Format) -> None:
    answers = JsonStream(as_array=output is Format.JSON)
    with open(input_file(file), "rb") as stream:
        for judged in judge_file(batch.judge, stream, os.getcwd(), agent):
            if output is Format.TEXT:
                say(_in_one_line(judged))
            else:
                answers.add(judged.as_json())
                # The caller may wait for this answer before it sends the next line.
                sys.stdout.flush()
            _add_and_warn(batch, judged)
    if output is Format.TEXT:
        counts = batch.totals.decisions
        say(f"{counts.total()} calls: " + ", ".join(f"{counts[decision]} {decision}" for decision in Decision))
    else:
        answers.close()


def _in_one_line(judged: Judged) -> str:
    answer = judged.as_json()
    line = f"{judged.decision.upper():5}  {answer['id']}  {answer['reason']}"
    if answer["rule"]:
        line += f" ({answer['rule']})"
    return line.rstrip()


def _add_and_warn(batch: Batch, judged: Judged) -> None:
    batch.add(judged)
    for warning in batch.new_warnings(judged):
        warn(warning)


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
    action = _action(command, path, read, url, tool, arguments, agent)
    agent = _agent_name(agent, policy)
    verdict = new_judge(policy, rules).check(action)
    if output is Format.TEXT:
        cards.explain(action, verdict)
    else:
        emit_json({**wording.as_json(verdict), **wording.explanation(verdict)})
    for line in wording.warnings(verdict):
        warn(line)
