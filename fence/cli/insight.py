"""fence doctor and fence history."""

import os
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from fence import agents
from fence.cli.output import Format, Output, emit_json, here, say, warn
from fence.cli.setup import Agent
from fence.guard import Judge
from fence.hook import doctor as examination
from fence.hook import wiring
from fence.hook.doctor import Status
from fence.review import history as past
from fence.verdict import Decision

app = typer.Typer()
_MARKS = {Status.OK: ("ok", "green"), Status.WARNING: ("WARNING", "yellow"), Status.UNPROTECTED: ("UNPROTECTED", "red")}


@app.command()
def doctor(agent: Agent = None, output: Output = Format.TEXT) -> None:
    """Prove that each installed agent is protected here. The exit status is 1 if one is not."""
    machine = here()
    if agent:
        agents.load(agent)
    checks = examination.examine(machine, [agent] if agent else wiring.known_here(machine))
    is_protected = all(check.status is not Status.UNPROTECTED for check in checks)
    if output is not Format.TEXT:
        emit_json({"protected": is_protected, "checks": [check._asdict() for check in checks]})
    for check in checks if output is Format.TEXT else ():
        mark, colour = _MARKS[check.status]
        say(f"{mark:11}  {check.subject}: {check.message}", colour=colour)
        if check.remedy:
            say(f"{'':11}  remedy: {check.remedy}")
    raise typer.Exit(0 if is_protected else 1)


@app.command()
def history(
    agent: Agent = None,
    rules: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Show what this draft would change.")] = None,
    output: Output = Format.TEXT,
) -> None:
    """Report what Fence would have said about your agents' past calls. It only reads.

    \b
    Examples:
      fence history
      fence history claude-code --rules draft.yaml
    """
    judge, draft = Judge(), Judge(rules) if rules else None
    if draft:
        draft.policy(here())
    found = past.transcripts(judge, [agent] if agent else list(agents.AGENTS))
    size = sum(os.path.getsize(path) for _, path in found if os.path.exists(path))
    steps = max(size // 200, 1)
    with typer.progressbar(
        length=size, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty(), update_min_steps=steps
    ) as bar:
        tally = past.replay(found, judge, draft, bar.update)
    for problem in tally.problems:
        warn(f"fence: {problem}")
    if output is Format.TEXT:
        _describe(tally, len(found), has_draft=draft is not None)
        return
    emit_json(
        {
            "transcripts": len(found),
            "calls": tally.decisions.total(),
            "decisions": {decision: tally.decisions[decision] for decision in Decision},
            "agents": tally.by_agent,
            "skipped_lines": tally.skipped_lines,
            "rules": [asdict(group) for group in _ranked(tally.rules.values())],
            "changes": [asdict(group) for group in _ranked(tally.changes.values())],
        }
    )


def _ranked(groups: Iterable[past.Group]) -> list[past.Group]:
    return sorted(groups, key=lambda group: (-group.decision.severity, -group.count))


def _describe(tally: past.Tally, transcripts: int, *, has_draft: bool) -> None:
    counts, total = tally.decisions, tally.decisions.total()
    if total:
        silent = int(1000 * counts[Decision.ALLOW] / total) / 10
        stopped = f"{counts[Decision.DENY]:,} denied, {counts[Decision.ASK]:,} asked"
        warned = f", {counts[Decision.WARN]:,} warned" if counts[Decision.WARN] else ""
        say(f"{total:,} calls, {silent:g}% silent; {stopped}{warned}", bold=True)
        say(f"From {transcripts:,} transcript(s) of {', '.join(tally.by_agent)}.")
        say("Stakes are judged from today's disk, not from the disk as it was then.")
    else:
        say(f"No tool calls were found, in {transcripts} transcript(s).")
    if tally.skipped_lines:
        say(f"{tally.skipped_lines:,} line(s) could not be read, and were skipped.")
    if has_draft:
        say()
        say(
            f"The draft changes the verdict of {sum(group.count for group in tally.changes.values()):,} call(s).",
            bold=True,
        )
    for group in _ranked((tally.changes if has_draft else tally.rules).values()):
        say()
        say(
            f"{group.count:,}  {f'{group.before} -> ' if group.before else ''}{group.decision}  {group.rule}", bold=True
        )
        for example in group.examples:
            say(f"    {example}")
