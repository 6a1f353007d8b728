"""Printing. Text from calls, files and registries never reaches the terminal as anything but text."""

import datetime
import json
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Annotated

import typer

from fence.errors import FenceError
from fence.stakes.machine import Machine
from fence.system.portable import os
from fence.text.wording import printable

_LONGEST_CELL = 200


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"


Output = Annotated[Format, typer.Option("--output", "-o", help="How to print the result.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def here(seconds: float = 60) -> Machine:
    """`seconds` bounds the time for looking at the disk and at git."""
    return Machine(os.getcwd(), dict(os.environ), seconds=seconds)


def _wants_colour() -> bool | None:
    """None leaves it to typer, which colours only on a terminal."""
    if "NO_COLOR" in os.environ:
        return False
    return None


def say(line: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    say_printable(printable(line), colour=colour, bold=bold)


def say_printable(line: str, *, colour: str | None = None, bold: bool = False) -> None:
    """For a line that has been made safe already."""
    # For `bold=False`, typer would print the code that switches bold off.
    typer.secho(line, fg=colour, bold=bold or None, color=_wants_colour())


def warn(line: str) -> None:
    typer.secho(printable(line), fg="yellow", err=True, color=_wants_colour())


def warn_lines(text: str) -> None:
    for line in text.split("\n"):
        warn(line)


def emit_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


class JsonStream:
    """Prints values as they come, one on each line: bare, or as the items of one array."""

    def __init__(self, *, as_array: bool) -> None:
        self._as_array = as_array
        self._is_empty = True

    def add(self, value: object) -> None:
        if self._as_array:
            sys.stdout.write("[" if self._is_empty else ",")
        self._is_empty = False
        emit_json(value)

    def close(self) -> None:
        if self._as_array:
            sys.stdout.write("[]\n" if self._is_empty else "]\n")


def report(output: Format, records: Sequence[object], rows: Iterable[Sequence[object]], if_none: str) -> None:
    """A list: its records as JSON, or its rows as aligned columns."""
    if output is Format.JSON:
        emit_json(records)
    elif output is Format.JSONL:
        for record in records:
            emit_json(record)
    else:
        _say_table(rows, if_none)


def _say_table(rows: Iterable[Sequence[object]], if_none: str) -> None:
    table = [[printable(str(cell), _LONGEST_CELL) for cell in row] for row in rows]
    if not table:
        say(if_none)
        return
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        say("  ".join(padded).rstrip())


def moment(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M:%S")


def agrees(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:
        typer.echo()
        return False


def confirm(question: str, yes: bool, advice: str = " Answer yes, or pass --yes.") -> None:
    if not yes and not agrees(question):
        raise FenceError(f"nothing was changed.{advice}")
