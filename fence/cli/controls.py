"""The person's own controls: fence undo, allow and trust."""

import datetime
import os
from typing import Annotated

import typer

from fence.cli.output import Format, Output, Yes, confirm, emit_json, here, moment, report, say, warn
from fence.enforce import approvals
from fence.errors import FenceError
from fence.policy import layers, pack, user_config
from fence.policy import trust as trusting
from fence.policy.document import error_for
from fence.stakes.machine import Machine
from fence.stakes.preview import count
from fence.undo import plan as plans
from fence.undo import restore
from fence.undo.store import Store

app = typer.Typer()
_MOST_LISTED = 20
_MOST_PASSED_OVER = 3


def _real(path: str) -> str:
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(path)))
    return os.path.join(os.path.realpath(folder), name)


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
        _list(store, _real(snapshot) if snapshot else machine.workspace or machine.started_in, output)
        return
    if snapshot:
        plan = plans.of(plans.find(store, snapshot), store, machine, [_real(path) for path in paths or ()])
    else:
        plan = plans.newest(store, machine)
    if output is Format.TEXT:
        _describe(plan, machine)
    if plan.has_work and not dry_run:
        confirm("Restore this?", yes)
        restore.apply(plan, store, machine)
        if output is Format.TEXT and not plan.problems:
            say("Restored." + (f" What it replaced is saved: fence undo {plan.saved_as}" if plan.saved_as else ""))
    if output is not Format.TEXT:
        emit_json(
            {
                "id": plan.snapshot.id or None,
                "paths": [item.path for item in plan.items],
                "refs": [tip.ref for tip in plan.tips],
                "staged": [entry.file for entry in plan.staged],
                "left_alone": [item.path for item in plan.left_alone],
                "passed_over": [each.id for each in plan.passed_over],
                "restored": plan.has_work and not dry_run,
                "saved_as": plan.saved_as,
                "problems": plan.problems,
            }
        )
    for problem in plan.problems:
        warn(f"fence: not restored: {problem}")
    raise typer.Exit(1 if plan.problems else 0)


def _list(store: Store, path: str, output: Format) -> None:
    found = [snapshot for snapshot in store.snapshots() if plans.concerns(snapshot, path)]
    records = [
        {"id": s.id, "time": s.time, "kind": s.kind, "agent": s.agent, "command": s.command, "undone": s.undone,
         "files": sum(item.type != "folder" for item in s.items), "refs": [tip.ref for tip in s.tips]}
        for s in found
    ]  # fmt: skip
    rows = ((s.id, moment(s.time), s.agent or "-", "undone" if s.undone else s.kind, s.command) for s in found)
    report(output, records, rows, f"No snapshot holds anything at {path}.")
    for damaged in store.damaged:
        warn(f"fence: {damaged} cannot be read, and was skipped")


def _describe(plan: plans.Plan, machine: Machine) -> None:
    snapshot = plan.snapshot
    for each in plan.passed_over[:_MOST_PASSED_OVER]:
        say(f"Passed over `{each.command[:80]}`, which seems not to have run. If it did: fence undo {each.id}")
    if plan.passed_over and not plan.has_work:
        say("Nothing to undo. `fence undo --list` shows every snapshot.")
        return
    if not plan.has_work:
        say("Nothing to undo: the disk matches the snapshots. `fence undo --list` shows them.")
        return
    say(
        f"Snapshot {snapshot.id}, {moment(snapshot.time)}, {snapshot.agent or 'you'}: {snapshot.command[:200]}",
        bold=True,
    )
    items = [item for item in plan.items if item.type != "folder"] or plan.items
    for item in items[:_MOST_LISTED]:
        say(f"  {'replace' if os.path.lexists(item.path) else 'restore'}  {machine.shorten(item.path)}")
    if items[_MOST_LISTED:]:
        say(f"  … and {count(len(items) - _MOST_LISTED, 'more file')}")
    for entry in plan.staged[:_MOST_LISTED]:
        say(f"  stage    {machine.shorten(entry.file)}")
    for item in plan.left_alone[:_MOST_LISTED]:
        say(f"  leave    {machine.shorten(item.path)}, which was changed some other way")
    for tip in plan.tips:
        ref = restore.restored_ref(tip, snapshot.id, machine.repository(tip.repository))
        say(f"  restore  {ref.removeprefix('refs/').removeprefix('heads/')} at {tip.commit[:10]} {tip.label}")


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
    if (duration and always) or (code is None and (duration or always)):
        raise FenceError("give a code, and at most one of --for and --always")
    if code is None:
        asks, skipped = approvals.pending(folders)
        rows = (
            (a["code"], moment(a["time"]), a["agent"], a["findings"][0]["rule"], ", ".join(a["subjects"])) for a in asks
        )
        report(output, asks, rows, "No asks are pending.")
        for cause in skipped:
            warn(f"fence: an ask was skipped, because {cause}")
        return
    ask = approvals.find(folders, code)
    until = datetime.datetime.now().astimezone() + user_config.duration(duration) if duration else None
    say(f"{ask['agent']} in {ask['cwd']}:", bold=True)
    subjects = [line for subject in ask["subjects"] for line in subject.split("\n")]
    for line in [*subjects, *ask.get("arguments", ()), *ask["explanation"]]:
        say(f"  {line}")
    if until or always:
        exceptions = user_config.narrowest(ask, until)
        say("The exception:", bold=True)
        for line in user_config.as_yaml(exceptions).splitlines():
            say(f"  {line}")
        if not dry_run:
            user_config.add_exceptions(folders, exceptions)
            approvals.settle(folders, ask)
            say(f"Added to {folders.user_config}.", colour="green")
    elif not dry_run:
        approvals.grant(folders, ask)
        say("Allowed once, within ten minutes. Tell the agent to repeat the call.", colour="green")


@app.command()
def trust(
    yes: Yes = False, revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False
) -> None:
    """Let this project's .fence.yaml loosen the rules, until its content changes."""
    machine = here()
    files = list(layers.project_files(machine))
    if not files:
        raise FenceError("this project has no .fence.yaml")
    for path in files:
        name = machine.shorten(path)
        if revoke:
            trusting.set_trust(machine, path, None)
            say(f"{name} is no longer trusted.")
            continue
        # What is shown and what is trusted come from one reading of the files.
        chain, layer = layers.chain_of(pack.load(path), machine.folders), layers.project_layer(machine, path)
        policy = layers.without(machine, path)
        if problems := policy.add(chain, layer):
            raise error_for(problems)
        loosenings = policy.loosened_by(layer)
        say(
            f"{name} loosens your rules. It:" if loosenings else f"{name} loosens nothing, so it needs no trust.",
            bold=bool(loosenings),
        )
        for loosening in loosenings:
            say(f"  {loosening}")
        if loosenings:
            confirm("Trust this content?", yes or trusting.is_trusted(machine, path, chain))
            trusting.set_trust(machine, path, chain)
            say("Trusted, in every worktree of this repository, until the content changes.")
