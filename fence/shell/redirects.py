"""Connects a command's input and output to files."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fence.facts import How
from fence.shell import files
from fence.shell.call import Call
from fence.shell.expand import Expander
from fence.shell.state import Frame, Input, Result, Sink, State
from fence.shell.syntax.tree import Redirect

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_SOCKETS = ("/dev/tcp/", "/dev/udp/")


def around(
    walk: "Walk", redirects: list[Redirect], state: State, frame: Frame, body: Callable[[State, Frame], Result]
) -> Result:
    expander = Expander(walk, state, frame)
    inner = frame._replace(opened_since=None)
    outputs: list[tuple[str, How, bool]] = []
    for redirect in redirects:
        operator, is_standard = redirect.operator, redirect.descriptor in ("", "1")
        if operator.startswith("<<"):
            inner = inner._replace(stdin=Input(expander.text(redirect.word) + ("\n" if operator == "<<<" else "")))
            continue
        word = " ".join(expander.fields([redirect.word]))
        if operator.endswith("&") and (word.rstrip("-").isdigit() or word == "-"):
            if walk.socket and (operator == "<&" or redirect.descriptor == "0"):
                inner = inner._replace(stdin=Input(walk.socket))
            elif operator == ">&" and is_standard and word == "2":
                inner = inner._replace(sink=Sink.SHOWN)
            continue
        if word.startswith(_SOCKETS):
            walk.socket = files.read(Call(walk, expander.state, frame), word)
        if operator.startswith("<"):
            variants = walk.holes.variants([expander.state.cwd, word])
            calls = ((Call(walk, expander.state._replace(cwd=cwd), frame), file) for cwd, file in variants)
            inner = inner._replace(stdin=Input(walk.holes.either(files.read(*pair) for pair in calls)))
        else:
            outputs.append((word, How.APPEND if operator.endswith(">>") else How.REPLACE, is_standard))
    before = expander.state
    if not outputs:
        return body(before, inner)
    captures = any(is_standard for _, _, is_standard in outputs)
    already_open, walk.last_run = len(walk.opened), None
    result = body(before._replace(output=""), inner._replace(sink=Sink.CAPTURED)) if captures else body(before, inner)
    opened = walk.opened[already_open if frame.opened_since is None else frame.opened_since :]

    def written(after: State) -> State:
        disk = after.disk
        for word, how, is_standard in outputs:
            for cwd, file in walk.holes.variants([before.cwd, word]):
                call = Call(walk, after._replace(cwd=cwd, disk=disk), frame, walk.last_run)
                # The shell empties the file first, so a command that also reads it finds nothing.
                is_emptied = how is How.REPLACE and opened and call.path(file) in opened
                files.write(call, file, "" if is_emptied else after.output if is_standard else None, how)
                disk = call.disk
        return after._replace(disk=disk, output=before.output if captures else after.output)

    if not (result.ok or result.failed):
        written(before._replace(output=walk.holes.anything))
    ok = result.ok and written(result.ok)
    return Result(ok, ok if result.failed is result.ok else result.failed and written(result.failed))
