"""fence resident."""

import typer

from fence.cli.output import Format, Output, emit_json, moment, say
from fence.resident import control

app = typer.Typer(help="The background process that keeps the hook fast. It needs no care.", no_args_is_help=True)


@app.command()
def status(output: Output = Format.TEXT) -> None:
    """Say whether it is running."""
    found = control.send("status")
    if output is not Format.TEXT:
        emit_json({"running": bool(found), **found})
    elif found:
        say(f"Running as process {found['pid']} since {moment(found['started'])}; {found['calls']:,} calls judged.")
    else:
        say("Not running. The next hook call starts it, unless the config says `resident: false`.")


@app.command()
def stop() -> None:
    """Stop it. The next hook call starts a new one, unless the config says `resident: false`."""
    if control.send("stop"):
        say("Stopped.")
    else:
        say("It was not running.")
