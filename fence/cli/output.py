"""Printing. Text from calls, files and registries never reaches the terminal as anything but text."""

import datetime
import json
import os
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Annotated

import typer

from fence.errors import FenceError
from fence.stakes.machine import Machine
from fence.text.wording import printable


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"


Output = Annotated[Format, typer.Option("--output", "-o", help="How to print the result.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
AuditLog = Annotated[str | None, typer.Option("--audit-log", metavar="FILE", help="Write the records to this log.")]
SignKey = Annotated[str | None, typer.Option("--sign-key", metavar="FILE", help="Sign them with this Ed25519 key.")]


def here(seconds: float = 60) -> Machine:
    return Machine(os.getcwd(), dict(os.environ), seconds=seconds)


def say(line: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    typer.secho(printable(line), fg=colour, bold=bold or None, color=False if "NO_COLOR" in os.environ else None)


def warn(line: str) -> None:
    typer.secho(printable(line), fg="yellow", err=True, color=False if "NO_COLOR" in os.environ else None)


def emit_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def report(output: Format, records: Sequence[object], rows: Iterable[Sequence[object]], if_none: str) -> None:
    """A list, as JSON or as aligned columns."""
    if output is not Format.TEXT:
        for value in [records] if output is Format.JSON else records:
            emit_json(value)
        return
    cells = [[printable(str(cell), 200) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells or [[if_none]]:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths or [0], strict=True)).rstrip())


def moment(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M:%S")


def agrees(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:
        typer.echo()
        return False


def confirm(question: str, yes: bool) -> None:
    if not yes and not agrees(question):
        raise FenceError("nothing was changed. Answer yes, or pass --yes.")
