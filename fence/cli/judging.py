"""fence check and fence explain."""

import json
import os
import sys
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated

import typer

from fence import calls, wording
from fence.action import Action, Kind
from fence.agents import load
from fence.cli import cards
from fence.cli.output import Format, Output, emit_json, say, warn
from fence.errors import FenceError
from fence.guard import Guard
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
Agent = Annotated[str | None, typer.Option("--agent", help="Judge it as this agent's call.")]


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
    if agent:
        load(agent)
    return Action(*chosen[0], os.getcwd(), agent=agent, arguments=parsed)


def _decisions(text: str) -> set[Decision]:
    try:
        return {Decision(word.strip().lower()) for word in text.split(",") if word.strip()}
    except ValueError as error:
        raise FenceError(f"--fail-on takes a list of {', '.join(Decision)}, not {text!r}") from error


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
    agent: Agent = None,
    fail_on: Annotated[str, typer.Option(help="The decisions that give exit status 1.")] = "deny",
    output: Output = Format.TEXT,
) -> None:
    """Judge a command, a file access, a URL or a tool call. Nothing is run.

    \b
    Examples:
      fence check 'git reset --hard'
      fence check --path ~/.ssh/id_ed25519 --read
      fence check --call calls.jsonl --output jsonl --fail-on deny,ask
    """
    guard, failing = Guard(rules or ()), _decisions(fail_on)
    if call is not None:
        if command or path or url or tool:
            raise FenceError("--call takes its calls from the file alone")
        seen, has_errors = _check_file(guard, call, agent, output)
    else:
        action = _action(command or [], path, read, url, tool, arguments, agent)
        verdict = guard.check(action)
        seen, has_errors = {verdict.decision}, bool(verdict.failures)
        if output is Format.TEXT:
            cards.show(action, verdict)
        else:
            emit_json({"id": None, **wording.as_json(verdict)})
        for line in wording.warnings(verdict):
            warn(line)
    raise typer.Exit(1 if seen & failing else 2 if has_errors else 0)


def _check_file(guard: Guard, file: str, agent: str | None, output: Format) -> tuple[set[Decision], bool]:
    totals: Counter[Decision] = Counter()
    warned: set[str] = set()
    seen, has_errors = set(), False
    with nullcontext(sys.stdin.buffer) if file == "-" else open(file, "rb") as stream:
        for line in calls.read(stream, os.getcwd()):
            if line.action is None:
                answer = {"decision": Decision.DENY, "rule": None, "reason": line.problem, "error": line.problem}
                warn(f"fence: {line.problem}")
            else:
                verdict = guard.check(replace(line.action, agent=agent) if agent else line.action)
                answer = wording.as_json(verdict)
                seen.add(verdict.decision)
                for warning in wording.warnings(verdict):
                    if warning not in warned and len(warned) < 100:
                        warned.add(warning)
                        warn(warning)
            has_errors |= "error" in answer
            if output is Format.TEXT:
                because = (
                    f"  {answer['reason']}" + f" ({answer['rule']})" * bool(answer["rule"]) if answer["reason"] else ""
                )
                say(f"{str(answer['decision']).upper():5}  {line.id}{because}")
            else:
                sys.stdout.write("" if output is Format.JSONL else "," if totals else "[")
                emit_json({"id": line.id, **answer})
                sys.stdout.flush()
            totals[Decision(str(answer["decision"]))] += 1
    if output is Format.JSON:
        sys.stdout.write("]\n" if totals else "[]\n")
    elif output is Format.TEXT:
        say(f"{totals.total()} calls: " + ", ".join(f"{totals[decision]} {decision}" for decision in Decision))
    return seen, has_errors


@app.command(context_settings=_TAKES_A_COMMAND)
def explain(
    command: Command = None,
    path: Path = None,
    read: Reads = False,
    url: Url = None,
    tool: Tool = None,
    arguments: Arguments = None,
    rules: Rules = None,
    agent: Agent = None,
    output: Output = Format.TEXT,
) -> None:
    """Show the commands, facts, stakes and rules behind a verdict.

    \b
    Example:
      fence explain 'cd build && npm run clean'
    """
    action = _action(command or [], path, read, url, tool, arguments, agent)
    verdict = Guard(rules or ()).check(action)
    if output is Format.TEXT:
        cards.explain(action, verdict)
    else:
        emit_json({**wording.as_json(verdict), **wording.explanation(verdict)})
    for line in wording.warnings(verdict):
        warn(line)
