"""The person's own controls: fence allow and fence trust."""

import datetime
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from fence.cli import pins
from fence.cli.output import Format, Output, Yes, confirm, here, moment, report, say, warn
from fence.enforce import allowing, approvals, exceptions
from fence.errors import FenceError
from fence.policy import loosening, user_config
from fence.policy import trust as trusting
from fence.stakes.machine import Machine
from fence.system.folders import Folders

app = typer.Typer()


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
    lists: Annotated[bool, typer.Option("--list", help="List the exceptions that are in force here.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take back what was allowed under this code or id.")] = False,
    output: Output = Format.TEXT,
) -> None:
    """Let one action that Fence asked about through. Run this in your own terminal.

    The code of an MCP tool that is held back shows what has changed in it, and releases it for good.

    \b
    Examples:
      fence allow                   list what is waiting
      fence allow k7m2xq            once, within ten minutes
      fence allow k7m2xq --for 8h   this rule, for this target
      fence allow --list            the exceptions, each with its id
      fence allow --revoke k7m2xq   ask about it again
    """
    folders = here().folders
    wants_an_exception = bool(duration) or always
    if lists or revoke:
        if wants_an_exception or dry_run or (lists and revoke) or bool(code) != revoke:
            raise FenceError("use `fence allow --list` by itself, or `fence allow --revoke ID`")
        _list_or_revoke(code, output)
        return
    if (duration and always) or (wants_an_exception and code is None):
        raise FenceError("give a code, and at most one of --for and --always")
    if code is None:
        _list_asks(folders, output)
        return
    servers = pins.known_servers()
    if change := servers.with_code(code):
        if duration:
            raise FenceError("a tool is approved until it changes again, so --for does not apply")
        pins.allow(servers, change, dry_run=dry_run)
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


def _list_or_revoke(revoked: str | None, output: Format) -> None:
    if revoked:
        if pins.revoke(revoked):
            return
        for text in exceptions.revoke(here(), revoked):
            say(f"Revoked {text}.")
        return
    records = exceptions.listed(here())
    report(output, records, map(_exception_row, records), "There are no exceptions.")


def _exception_row(record: dict[str, Any]) -> list[str]:
    covers = record["covers"]
    if record["expired"]:
        covers += " (expired)"
    return [record["id"], record["layer"], record["rule"], covers]


def _list_asks(folders: Folders, output: Format) -> None:
    asks, skipped = allowing.pending(folders)
    asks += pins.held_as_asks()
    report(output, asks, (_ask_row(ask) for ask in asks), "No asks are pending.")
    for cause in skipped:
        warn(f"fence: an ask was skipped, because {cause}")


def _ask_row(ask: allowing.Ask) -> list[str]:
    return [ask["code"], moment(ask["time"]), ask["agent"], ask["findings"][0]["rule"], ", ".join(ask["subjects"])]


def _allow_by_exception(folders: Folders, ask: allowing.Ask, until: datetime.datetime | None, *, dry_run: bool) -> None:
    narrowest = user_config.narrowest(ask, until)
    say("The exception:", bold=True)
    _say_indented(user_config.as_yaml(narrowest).splitlines())
    if not dry_run:
        allowing.add_exceptions(folders, ask, narrowest)
        say(f"Added to {folders.user_config}.", colour="green")


@app.command()
def trust(
    yes: Yes = False, revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False
) -> None:
    """Accept what this project's .fence.yaml files loosen. A new loosening needs your trust again."""
    machine = here()
    for path in loosening.files_to_review(machine):
        if revoke:
            trusting.withdraw(machine, path)
            say(f"{machine.shorten(path)} is no longer trusted.")
        else:
            _offer_trust(machine, path, yes=yes)


def _offer_trust(machine: Machine, path: str, *, yes: bool) -> None:
    name = machine.shorten(path)
    loosenings = loosening.review(machine, path)
    new = [each.text for each in loosenings if not each.is_permitted]
    if new:
        heading = "loosens your rules" if len(new) == len(loosenings) else "loosens more than you have trusted"
        say(f"{name} {heading}. It:", bold=True)
        _say_indented(new)
        confirm("Trust this?", yes)
    # What the file no longer loosens loses its trust.
    trusting.grant(machine, path, [each.fingerprint for each in loosenings])
    if new:
        say("Trusted, in every worktree of this repository.")
    elif loosenings:
        say(f"{name} loosens nothing that you have not trusted.")
    else:
        say(f"{name} loosens nothing, so it needs no trust.")
