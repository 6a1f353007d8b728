"""fence undo and fence diff."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from fence.cli.output import Format, Output, Yes, confirm, emit_json, here, moment, report, say, say_printable, warn
from fence.errors import FenceError
from fence.system.portable import native
from fence.text.wording import printable
from fence.undo import plan as plans
from fence.undo import restore, summary
from fence.undo.store import REWIND, Snapshot, Store

if TYPE_CHECKING:
    from fence.review.undoing import Undoing
    from fence.undo.rewinding.differences import Difference, Differences

app = typer.Typer()
_LONGEST_COMMAND = 200
_LONGEST_CALL = 60
_LONGEST_LINE_OF_A_PATCH = 100_000
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@app.command()
def undo(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[ID] [PATH]...", help="A snapshot or a call, and what to restore.")
    ] = None,
    turn: Annotated[bool, typer.Option("--turn", help="Take back what the agent did since the last prompt.")] = False,
    to: Annotated[str | None, typer.Option(metavar="WHEN", help="Take back what agents did since then.")] = None,
    list_: Annotated[bool, typer.Option("--list", help="List the snapshots of this project, or of a path.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would come back.")] = False,
    yes: Yes = False,
    output: Output = Format.TEXT,
) -> None:
    """Bring back what an agent destroyed, or take back all that it did. Your own changes stay.

    WHEN is 13:00, 2h, today, an ISO time or an id.

    \b
    Examples:
      fence undo                       the newest loss in this project
      fence undo src/app.py            the last thing that happened to one file
      fence undo --turn                everything since your last prompt
      fence undo --to 13:00 src        everything in src since one o'clock
      fence undo --list src/app.py     every snapshot that holds a file
      fence undo 3fa9c1 src/app.py     one file from one snapshot
    """
    from fence.review.undoing import Undoing

    words = words or []
    if [turn, to is not None, list_].count(True) > 1:
        raise FenceError("give at most one of --turn, --to and --list")
    undoing = Undoing(here(restore.SECONDS))
    if undoing.trouble:
        warn(f"fence: {undoing.trouble}")
    if list_:
        _list_snapshots(undoing.store, plans.place_to_list(undoing.machine, next(iter(words), None)), output)
        return
    is_a_rewind = turn or to is not None
    plan = undoing.rewind(to, words) if is_a_rewind else undoing.plan(words)
    if output is Format.TEXT:
        _show_plan(plan, undoing, is_a_rewind=is_a_rewind)
    if is_a_rewind:
        _warn_if_incomplete(undoing, plan.snapshot.time)
    if turn and not words and undoing.has_changes_beside_the_turn():
        warn("fence: another agent session has made changes too, and they stay; `fence diff` shows them")
    restores = plan.has_work and not dry_run
    if restores:
        confirm("Restore this?", yes)
        undoing.apply(plan)
    if output is not Format.TEXT:
        emit_json(summary.plan_record(plan, restored=restores))
    else:
        _say_the_outcome(plan, was_restored=restores)
    for problem in plan.problems:
        warn(f"fence: not restored: {problem}")
    raise typer.Exit(1 if plan.problems else 0)


def _warn_if_incomplete(undoing: "Undoing", since: float) -> None:
    if until := undoing.forgotten_until(since):
        warn(f"fence: changes up to {moment(until)} are left out, since their checkpoints expired or had no room")


def _list_snapshots(store: Store, path: str, output: Format) -> None:
    snapshots = plans.snapshots_concerning(store, path)
    records = [summary.snapshot_record(snapshot) for snapshot in snapshots]
    rows = (_snapshot_row(snapshot) for snapshot in snapshots)
    report(output, records, rows, f"No snapshot holds anything at {native(path)}. `fence diff` shows edits.")
    for damaged in dict.fromkeys(store.damaged):
        warn(f"fence: {damaged} cannot be read, and was skipped")


def _snapshot_row(snapshot: Snapshot) -> list[str]:
    state = "undone" if snapshot.undone else snapshot.kind
    return [snapshot.id, moment(snapshot.time), snapshot.agent or "-", state, snapshot.command]


def _show_plan(plan: plans.Plan, undoing: "Undoing", *, is_a_rewind: bool) -> None:
    for line in summary.passed_over(plan):
        say(line)
    snapshot = plan.snapshot
    if not plan.has_work:
        say(_nothing_to_undo(plan, undoing, is_a_rewind=is_a_rewind))
    elif snapshot.kind == REWIND:
        say(f"Back to how it was at {moment(snapshot.time)}:", bold=True)
    else:
        who = snapshot.agent or "you"
        say(f"Snapshot {snapshot.id}, {moment(snapshot.time)}, {who}: {snapshot.command[:_LONGEST_COMMAND]}", bold=True)
    for line in summary.steps(plan, undoing.machine):
        say(f"  {line}")


def _nothing_to_undo(plan: plans.Plan, undoing: "Undoing", *, is_a_rewind: bool) -> str:
    if plan.left_alone:
        return "Nothing to undo but the files below. To restore one over its later changes: fence undo PATH"
    if is_a_rewind:
        return "Nothing to undo. " + _why_no_changes(undoing, plan.snapshot.time, "fence undo --to")
    if undoing.workspace:
        return "Nothing to undo: no loss is saved. `fence diff` shows edits, and `fence undo --list` the snapshots."
    if plans.snapshots_concerning(undoing.store, plans.place_to_list(undoing.machine, None)):
        return "Nothing to undo. `fence undo --list` shows every snapshot."
    return "Nothing to undo: nothing is saved for this folder."


def _why_no_changes(undoing: "Undoing", since: float, command: str) -> str:
    if undoing.workspace is None:
        return "Nothing is saved for this folder: no agent has worked here under Fence lately."
    text = f"Agents have changed nothing since {moment(since)}, or it has been taken back."
    if call := undoing.start_of_an_earlier_turn(since):
        text += f" For the turn before: {command} {call.id}"
    return text


def _say_the_outcome(plan: plans.Plan, *, was_restored: bool) -> None:
    if was_restored and not plan.problems:
        say(summary.restored(plan))
    if plan.advice:
        say("The agent also moved git's history, which Fence never rewrites. To move it back and keep the files:")
        for command in plan.advice:
            say(f"  {command}", bold=True)


@app.command()
def diff(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="The last prompt, unless it is given.")] = None,
    patch: Annotated[bool, typer.Option("--patch", "-p", help="Show the changed lines too.")] = False,
    output: Output = Format.TEXT,
) -> None:
    """Show what agents changed, and which call did it. Your own changes are left out.

    WHEN is 13:00, 2h, today, an ISO time or an id.

    \b
    Examples:
      fence diff                       since your last prompt
      fence diff --since 2h --patch src
    """
    from fence.review.undoing import Undoing

    undoing = Undoing(here(restore.SECONDS))
    start, differences = undoing.differences(since, paths or [])
    _warn_if_incomplete(undoing, start)
    records = []
    if differences is not None:
        records = [_record(difference, differences, with_patch=patch) for difference in differences]
    if output is Format.JSON:
        emit_json({"since": start, "changes": records})
        return
    rows = ([record["change"], record["path"], *_last_call(record)] for record in records)
    if_none = "" if records else _why_no_changes(undoing, start, "fence diff --since")
    report(output, records, rows, if_none)
    if patch and output is Format.TEXT:
        _say_patches([record["patch"] for record in records])


def _record(difference: "Difference", differences: "Differences", *, with_patch: bool) -> dict[str, Any]:
    calls = [
        {"id": call.id, "time": call.started, "agent": call.agent, "command": call.command} for call in difference.calls
    ]
    record: dict[str, Any] = {"path": differences.name_of(difference), "change": difference.change, "calls": calls}
    if with_patch:
        record["patch"] = differences.patch(difference)
    return record


def _last_call(record: dict[str, Any]) -> list[str]:
    *earlier, call = record["calls"]
    command = printable(" ".join(call["command"].split()), _LONGEST_CALL)
    if earlier:
        command += f" (and {len(earlier)} before)"
    return [call["id"], call["agent"] or "-", command]


def _say_patches(patches: list[str]) -> None:
    for patch in patches:
        say()
        for line in patch.removesuffix("\n").split("\n"):
            # Tabs stay, so that the indentation is as in the file.
            shown = "\t".join(printable(part, _LONGEST_LINE_OF_A_PATCH) for part in line.split("\t"))
            say_printable(shown, colour=_COLOURS.get(line[:1]))
