"""fence resident."""

import json
import os
from typing import Any

import typer

from fence.cli.output import Format, Output, emit_json, moment, say
from fence.errors import FenceError
from fence.resident import relay

app = typer.Typer(help="The background process that keeps the hook fast. It needs no care.", no_args_is_help=True)


def _send(request: str) -> dict[str, Any]:
    """The resident's answer, which is empty if none is running."""
    path = relay.socket_path(os.environ.get("XDG_RUNTIME_DIR", ""))
    try:
        answer = relay.exchange(path, request)
    except TimeoutError as error:
        raise FenceError("the resident does not answer; the next hook call will replace it") from error
    except OSError:
        return {}
    if not answer:
        return {}
    return dict(json.loads(answer))


@app.command()
def status(output: Output = Format.TEXT) -> None:
    """Say whether it is running."""
    found = _send("status")
    if output is not Format.TEXT:
        emit_json({"running": bool(found), **found})
    elif found:
        say(f"Running as process {found['pid']} since {moment(found['started'])}; {found['calls']:,} calls judged.")
    else:
        say("Not running. The next hook call starts it, unless the config says `resident: false`.")


@app.command()
def stop() -> None:
    """Stop it. The next hook call starts a new one, unless the config says `resident: false`."""
    if _send("stop"):
        say("Stopped.")
    else:
        say("It was not running.")
