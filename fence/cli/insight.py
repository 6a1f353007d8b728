"""fence doctor and fence history."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from fence.cli.options import HookedAgent
from fence.cli.output import Format, Output, emit_json, here, say, warn
from fence.guard import Judge
from fence.hook import doctor as examination
from fence.hook.doctor import Check, Status
from fence.review import exposure
from fence.review import history as past
from fence.stakes.preview import count
from fence.verdict import Decision

app = typer.Typer()
_MARKS = {Status.OK: ("ok", "green"), Status.WARNING: ("WARNING", "yellow"), Status.UNPROTECTED: ("UNPROTECTED", "red")}
_MOST_SECRETS_LISTED = 20
_MOST_REDRAWS_OF_THE_BAR = 200


@app.command()
def doctor(agent: HookedAgent = None, output: Output = Format.TEXT) -> None:
    """Prove that each installed agent is protected here. The exit status is 1 if one is not."""
    from fence.mcp import checkup

    checks = [*examination.examine(here(), agent), *checkup.examine(here(), agent)]
    is_protected = examination.is_protected(checks)
    if output is Format.TEXT:
        for check in checks:
            _say_check(check)
    else:
        emit_json({"protected": is_protected, "checks": [check._asdict() for check in checks]})
    if not is_protected:
        raise typer.Exit(1)


def _say_check(check: Check) -> None:
    mark, colour = _MARKS[check.status]
    say(f"{mark:11}  {check.subject}: {check.message}", colour=colour)
    if check.remedy:
        say(f"{'':11}  remedy: {check.remedy}")


@app.command()
def history(
    agent: HookedAgent = None,
    rules: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Show what this draft would change.")] = None,
    output: Output = Format.TEXT,
) -> None:
    """Report what Fence would have said about your agents' past calls. It only reads.

    \b
    Examples:
      fence history
      fence history claude-code --rules draft.yaml
    """
    judge = Judge()
    draft = None
    if rules:
        draft = Judge(rules)
        draft.policy(here())  # A broken draft is an error, even if there are no calls to judge.
    transcripts = past.find_transcripts(judge, agent)
    size = past.total_bytes(transcripts)
    with typer.progressbar(
        length=size,
        label="Reading",
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
        update_min_steps=max(size // _MOST_REDRAWS_OF_THE_BAR, 1),
    ) as bar:
        tally = past.replay(transcripts, judge, draft, bar.update)
    exposed = exposure.in_transcripts(transcripts, here())

    for problem in tally.problems:
        warn(f"fence: {problem}")
    if output is not Format.TEXT:
        emit_json({**tally.as_json(), "secrets": [asdict(secret) for secret in exposed]})
        return
    _say_totals(tally)
    if draft:
        say()
        say(f"The draft changes the verdict of {tally.changes.total():,} call(s).", bold=True)
        _say_groups(tally.changes)
    else:
        _say_groups(tally.rules)
        _say_exposed(exposed)


def _say_exposed(exposed: list[exposure.Exposed]) -> None:
    if exposed:
        say()
        say(f"The model has seen {count(len(exposed), 'secret')} in results. Rotate those that are real.", bold=True)
    for secret in exposed[:_MOST_SECRETS_LISTED]:
        say(f"    {secret.name}: {count(secret.results, 'result')}, first in {here().shorten(secret.transcripts[0])}")
    if len(exposed) > _MOST_SECRETS_LISTED:
        say("    `--output json` lists the rest.")


def _say_totals(tally: past.Tally) -> None:
    counts = tally.decisions
    if counts.total():
        objections = f"{counts[Decision.DENY]:,} denied, {counts[Decision.ASK]:,} asked"
        if counts[Decision.WARN]:
            objections += f", {counts[Decision.WARN]:,} warned"
        say(f"{count(counts.total(), 'call')}, {tally.silent_percent:g}% silent; {objections}", bold=True)
        say(f"From {tally.transcripts:,} transcript(s) of {', '.join(tally.by_agent)}.")
        say("Stakes are judged from today's disk, not from the disk as it was then.")
    else:
        say(f"No tool calls were found, in {tally.transcripts} transcript(s).")
    if tally.skipped_lines:
        say(f"{tally.skipped_lines:,} line(s) could not be read, and were skipped.")


def _say_groups(groups: past.Groups) -> None:
    for group in groups.ranked():
        decision = str(group.decision)
        if group.before:
            decision = f"{group.before} -> {group.decision}"
        say()
        say(f"{group.count:,}  {decision}  {group.rule}", bold=True)
        for example in group.examples:
            say(f"    {example}")
