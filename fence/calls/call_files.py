"""Call files: JSON Lines of commands and tool calls, judged one at a time."""

import io
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from fence.action import Action, Kind
from fence.system.portable import os

_ONE_A_LINE = "; a call file is JSON Lines, with one whole object on each line"
_BYTES_TO_TELL_ENCODING = 4


class Line(NamedTuple):
    number: int
    id: Any
    action: Action | None
    problem: str = ""


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    encoding = json.detect_encoding(stream.peek(_BYTES_TO_TELL_ENCODING))
    return io.TextIOWrapper(stream, encoding, errors="replace")


def read(stream: io.BufferedReader, cwd: str) -> Iterator[Line]:
    for number, text in enumerate(as_text(stream), 1):
        if text.strip():
            yield _line(number, text, cwd)


def _line(number: int, text: str, cwd: str) -> Line:
    name = f"line-{number}"
    try:
        call = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "nested too deep")
        return Line(number, name, None, f"line {number} is not JSON ({cause}){_ONE_A_LINE}")
    if not isinstance(call, dict):
        return Line(number, name, None, f"line {number} is not a JSON object{_ONE_A_LINE}")
    name = call.get("id", name)
    folder = call.get("cwd") or "."
    arguments = call.get("arguments") or {}
    is_path = isinstance(folder, str) and "\0" not in folder
    if not is_path or not isinstance(arguments, dict):
        return Line(number, name, None, f'line {number}: "cwd" must be a path, and "arguments" an object')
    folder = os.path.join(cwd, os.path.expanduser(folder))
    if isinstance(call.get("command"), str):
        return Line(number, name, Action(Kind.SHELL, call["command"], folder))
    tool = call.get("tool", call.get("name"))
    if isinstance(tool, str):
        return Line(number, name, Action(Kind.TOOL_CALL, tool, folder, arguments=arguments))
    return Line(number, name, None, f'line {number} has neither a "command" nor a "tool" as text')
