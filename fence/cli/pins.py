"""fence mcp pins, approve and forget, and `fence allow` for a held tool."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fence.cli.output import Format, Output, Yes, confirm, here, report, say, warn
from fence.stakes.preview import count

if TYPE_CHECKING:
    from fence.mcp.changes import Change
    from fence.mcp.releasing import Servers

app = typer.Typer()
_WHICH = "Its id from `fence mcp pins`, or a part of its name."
_COLOURS = {"  +": "green", "  -": "red"}


def known_servers() -> "Servers":
    from fence.mcp.releasing import Servers

    servers = Servers(here().folders)
    for problem in servers.problems:
        warn(f"fence: {problem}")
    return servers


@app.command()
def pins(output: Output = Format.TEXT) -> None:
    """List the servers whose tools Fence remembers, and the tools that wait for your review."""
    servers = known_servers()
    records = [servers.as_json(server) for server in servers.all]
    report(output, records, map(_row, records), "No server has listed its tools through a proxy yet.")
    if output is Format.TEXT and any(record["to_review"] for record in records):
        say("To read and approve them: fence mcp approve")


def _row(record: dict[str, Any]) -> list[str]:
    waiting = record["to_review"]
    state = f"{len(waiting)} to review" if waiting else "ok"
    if held := [tool for tool in waiting if tool["state"] == "held"]:
        state += f", {len(held)} held"
    return [record["id"], count(record["tools"], "tool"), state, record["server"]]


@app.command()
def approve(
    server: Annotated[str | None, typer.Argument(help=f"Only this server. {_WHICH}")] = None, yes: Yes = False
) -> None:
    """Show how servers' tools have changed, and accept them. Run this in your own terminal.

    \b
    Example:
      fence mcp approve server-github
    """
    from fence.mcp import releasing

    servers = known_servers()
    chosen = [servers.named(server)] if server else servers.all
    waiting = [change for each in chosen for change in servers.to_review(each)]
    if not waiting:
        say("No tool waits for your review.")
        return
    for change in waiting:
        _show(servers, change)
    confirm(f"Approve {count(len(waiting), 'tool')}?", yes)
    releasing.approve(servers.folders, waiting)
    _say_approved()


@app.command()
def forget(server: Annotated[str, typer.Argument(help=_WHICH)]) -> None:
    """Forget a server's tools. Those that it lists next are accepted, as at its first use."""
    from fence.mcp import pins as stored

    servers = known_servers()
    name = servers.named(server).server
    stored.forget(servers.folders, name)
    say(f"Forgot the tools of {name}.")


def allow(servers: "Servers", change: "Change", *, dry_run: bool) -> None:
    from fence.mcp import releasing

    _show(servers, change)
    if dry_run:
        return
    # The code may have come from the model, so the person has not seen the difference before.
    if sys.stdin.isatty():
        confirm("Approve it?", yes=False, advice="")
    releasing.approve(servers.folders, [change])
    _say_approved()


def held_as_asks() -> list[dict[str, Any]]:
    from fence.mcp import releasing

    return [releasing.as_an_ask(change) for change in known_servers().held()]


def revoke(code: str) -> bool:
    """False if the code is not a tool's."""
    from fence.mcp import releasing

    servers = known_servers()
    change = servers.with_code(code)
    if change is None:
        return False
    releasing.revoke(servers.folders, change)
    say(f"Revoked. {change.tool} counts as changed from its next listing on.")
    return True


def _show(servers: "Servers", change: "Change") -> None:
    say(change.summary, bold=True)
    for line in change.difference:
        say(f"  {line}", colour=_COLOURS.get(line[:3]))
    for warning in servers.warnings(change):
        say(f"Warning: it {warning}.", colour="yellow")


def _say_approved() -> None:
    say("Approved. If your client does not show the tool as it is now, reconnect the server.", colour="green")
