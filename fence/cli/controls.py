"""The person's own controls: fence undo, allow and trust."""

import datetime
from collections.abc import Iterable
from typing import Annotated

import typer

from fence.cli.output import Format, Output, Yes, confirm, emit_json, here, moment, report, say, warn
from fence.enforce import allowing, approvals
from fence.errors import FenceError
from fence.policy import loosening, user_config
from fence.policy import trust as trusting
from fence.stakes.machine import Machine
from fence.system.folders import Folders
from fence.undo import plan as plans
from fence.undo import restore, summary
from fence.undo.store import Snapshot, Store

app = typer.Typer()
_LONGEST_COMMAND = 200


@app.command()
def undo(
    snapshot: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A snapshot's id; with --list, a path.")
    ] = None,
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Restore only these.")] = None,
    list_: Annotated[bool, typer.Option("--list", help="List the snapshots of this project, or of a path.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would come back.")] = False,
    yes: Yes = False,
    output: Output = Format.TEXT,
) -> None:
    """Bring back what an agent deleted or discarded.

    \b
    Examples:
      fence undo                       the newest loss in this project
      fence undo --list src/app.py     every snapshot that holds a file
      fence undo 3fa9c1 src/app.py     one file from one snapshot
    """
    machine = here(restore.SECONDS)
    store = Store(machine.folders.snapshots)
    if list_:
        _list_snapshots(store, plans.place_to_list(machine, snapshot), output)
        return
    plan = plans.requested(store, machine, snapshot, paths or [])
    if output is Format.TEXT:
        _show_plan(plan, machine)
    restores = plan.has_work and not dry_run
    if restores:
        confirm("Restore this?", yes)
        restore.apply(plan, store, machine)
    if output is not Format.TEXT:
        emit_json(summary.plan_record(plan, restored=restores))
    elif restores and not plan.problems:
        say(summary.restored(plan))
    for problem in plan.problems:
        warn(f"fence: not restored: {problem}")
    raise typer.Exit(1 if plan.problems else 0)


def _list_snapshots(store: Store, path: str, output: Format) -> None:
    snapshots = plans.snapshots_concerning(store, path)
    records = [summary.snapshot_record(snapshot) for snapshot in snapshots]
    rows = (_snapshot_row(snapshot) for snapshot in snapshots)
    report(output, records, rows, f"No snapshot holds anything at {path}.")
    for damaged in store.damaged:
        warn(f"fence: {damaged} cannot be read, and was skipped")


def _snapshot_row(snapshot: Snapshot) -> list[str]:
    state = "undone" if snapshot.undone else snapshot.kind
    return [snapshot.id, moment(snapshot.time), snapshot.agent or "-", state, snapshot.command]


def _show_plan(plan: plans.Plan, machine: Machine) -> None:
    for line in summary.passed_over(plan):
        say(line)
    if not plan.has_work:
        say(summary.nothing_to_undo(plan))
        return
    snapshot = plan.snapshot
    who = snapshot.agent or "you"
    say(f"Snapshot {snapshot.id}, {moment(snapshot.time)}, {who}: {snapshot.command[:_LONGEST_COMMAND]}", bold=True)
    _say_indented(summary.steps(plan, machine))


def _say_indented(lines: Iterable[str]) -> None:
    for line in lines:
        say(f"  {line}")


@app.command()
def allow(
    code: Annotated[
        str | None, typer.Argument(help="The code in an ask; without one, pending asks are listed.")
    ] = None,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="8h", help="Write an exception that lasts this long.")
    ] = None,
    always: Annotated[bool, typer.Option("--always", help="Write an exception with no end.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the ask and its exception, and allow nothing.")
    ] = False,
    output: Output = Format.TEXT,
) -> None:
    """Let one action that Fence asked about through. Run this in your own terminal.

    \b
    Examples:
      fence allow                   list what is waiting
      fence allow k7m2xq            once, within ten minutes
      fence allow k7m2xq --for 8h   this rule, for this target
    """
    folders = here().folders
    wants_an_exception = bool(duration) or always
    if (duration and always) or (wants_an_exception and code is None):
        raise FenceError("give a code, and at most one of --for and --always")
    if code is None:
        _list_asks(folders, output)
        return
    ask = allowing.find(folders, code)
    until = allowing.end_of(duration)
    say(f"{ask['agent']} in {ask['cwd']}:", bold=True)
    _say_indented(allowing.described(ask))
    if wants_an_exception:
        _allow_by_exception(folders, ask, until, dry_run=dry_run)
    elif not dry_run:
        approvals.grant(folders, ask)
        say("Allowed once, within ten minutes. Tell the agent to repeat the call.", colour="green")


def _list_asks(folders: Folders, output: Format) -> None:
    asks, skipped = allowing.pending(folders)
    report(output, asks, (_ask_row(ask) for ask in asks), "No asks are pending.")
    for cause in skipped:
        warn(f"fence: an ask was skipped, because {cause}")


def _ask_row(ask: allowing.Ask) -> list[str]:
    return [ask["code"], moment(ask["time"]), ask["agent"], ask["findings"][0]["rule"], ", ".join(ask["subjects"])]


def _allow_by_exception(folders: Folders, ask: allowing.Ask, until: datetime.datetime | None, *, dry_run: bool) -> None:
    exceptions = user_config.narrowest(ask, until)
    say("The exception:", bold=True)
    _say_indented(user_config.as_yaml(exceptions).splitlines())
    if not dry_run:
        allowing.add_exceptions(folders, ask, exceptions)
        say(f"Added to {folders.user_config}.", colour="green")


@app.command()
def trust(
    yes: Yes = False, revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False
) -> None:
    """Let this project's .fence.yaml loosen the rules, until its content changes."""
    machine = here()
    for path in loosening.files_to_review(machine):
        if revoke:
            trusting.set_trust(machine, path, None)
            say(f"{machine.shorten(path)} is no longer trusted.")
        else:
            _offer_trust(machine, path, yes=yes)


def _offer_trust(machine: Machine, path: str, *, yes: bool) -> None:
    name = machine.shorten(path)
    review = loosening.review(machine, path)
    if not review.loosenings:
        say(f"{name} loosens nothing, so it needs no trust.")
        return
    say(f"{name} loosens your rules. It:", bold=True)
    _say_indented(review.loosenings)
    confirm("Trust this content?", yes or trusting.is_trusted(machine, path, review.chain))
    trusting.set_trust(machine, path, review.chain)
    say("Trusted, in every worktree of this repository, until the content changes.")
