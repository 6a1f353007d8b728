"""Connects a command's input and output to files."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from fence.facts import How
from fence.shell import files
from fence.shell.call import Call
from fence.shell.expand import Expander, expander_for
from fence.shell.state import Frame, Input, Result, Sink, State
from fence.shell.syntax.tree import Redirect
from fence.shell.zsh.options import ZSH

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_SOCKETS = ("/dev/tcp/", "/dev/udp/")


class _Output(NamedTuple):
    word: str
    how: How
    is_standard: bool
    """Standard output goes there, whose text may be known."""


def around(
    walk: "Walk", redirects: list[Redirect], state: State, frame: Frame, body: Callable[[State, Frame], Result]
) -> Result:
    """Follows `body` with its streams redirected, and then writes the files that its output goes to."""
    expander = expander_for(walk, state, frame)
    inner, outputs = _connect(expander, redirects)
    before = expander.state
    if not outputs:
        return body(before, inner)

    # The files that earlier stages of a pipeline have read count too.
    opened_since = frame.opened_since
    if opened_since is None:
        opened_since = len(walk.opened)
    walk.last_run = None
    captures = any(output.is_standard for output in outputs)
    if captures:
        inner = inner._replace(sink=Sink.CAPTURED)
        result = body(before._replace(output=""), inner)
    else:
        result = body(before, inner)
    opened = walk.opened[opened_since:]
    also_piped = frame.feeds_pipe is redirects and _has_multios(state)

    def with_files_written(after: State) -> State:
        disk = after.disk
        for output in outputs:
            for cwd, file in walk.holes.variants([before.cwd, output.word]):
                call = Call(walk, after._replace(cwd=cwd, disk=disk), frame, walk.last_run)
                files.write(call, file, _content(call, file, output, opened), output.how)
                disk = call.disk
        if captures:
            return after._replace(disk=disk, output=before.output + (after.output if also_piped else ""))
        return after._replace(disk=disk)

    if result.ok is None and result.failed is None:
        # A command that never returns, such as `exit`, has still opened its files.
        with_files_written(before._replace(output=walk.holes.anything))
    return result.map(with_files_written)


def _connect(expander: Expander, redirects: list[Redirect]) -> tuple[Frame, list[_Output]]:
    """The frame in which the command runs, and the files that it writes to."""
    walk = expander.walk
    inner = expander.frame._replace(opened_since=None)
    outputs = []
    inputs: list[str] = []
    for redirect in redirects:
        if redirect.operator.startswith("<<"):
            inner = inner._replace(stdin=Input(_inline_text(expander, redirect)))
            continue
        words = expander.fields([redirect.word])
        word = " ".join(words)
        if not _has_multios(expander.state):
            words, inputs = [word], []
        if redirect.operator.endswith("&") and _names_a_descriptor(word):
            inner = _with_descriptor_copied(walk, redirect, word, inner)
            continue
        if word.startswith(_SOCKETS):
            walk.socket = files.read(Call(walk, expander.state, expander.frame), word)
        if redirect.operator == "<>" and redirect.descriptor not in ("", "0"):
            # It writes over the file's start, and leaves the rest.
            outputs += [_Output(file, How.EDIT, is_standard=False) for file in words]
        elif redirect.operator.startswith("<"):
            inputs += [_file_text(walk, file, expander.state, expander.frame) for file in words]
            inner = inner._replace(stdin=Input("".join(inputs)))
        else:
            how = How.APPEND if redirect.operator.endswith(">>") else How.REPLACE
            outputs += [_Output(file, how, _is_standard_output(redirect)) for file in words]
    return inner, outputs


def _has_multios(state: State) -> bool:
    """zsh reads every input in turn, and writes to every output, a pipe among them."""
    return ZSH in state.options and "nomultios" not in state.options


def _inline_text(expander: Expander, redirect: Redirect) -> str:
    """The text of a heredoc or a here-string."""
    text = expander.text(redirect.word)
    if redirect.operator == "<<<":
        return text + "\n"
    return text


def _file_text(walk: "Walk", word: str, state: State, frame: Frame) -> str:
    texts = []
    for cwd, file in walk.holes.variants([state.cwd, word]):
        texts.append(files.read(Call(walk, state._replace(cwd=cwd), frame), file))
    return walk.holes.either(texts)


def _names_a_descriptor(word: str) -> bool:
    """As in `>&2`, `>&3-` and `>&-`."""
    return word == "-" or word.rstrip("-").isdigit()


def _is_standard_output(redirect: Redirect) -> bool:
    return redirect.descriptor in ("", "1")


def _with_descriptor_copied(walk: "Walk", redirect: Redirect, source: str, frame: Frame) -> Frame:
    """Descriptors are not tracked, so input from any of them is taken to come from the socket, if one is open."""
    is_input = redirect.operator == "<&" or redirect.descriptor == "0"
    if is_input and walk.socket:
        return frame._replace(stdin=Input(walk.socket))
    if redirect.operator == ">&" and _is_standard_output(redirect) and source == "2":
        return frame._replace(sink=Sink.SHOWN)
    return frame


def _content(call: Call, file: str, output: _Output, opened: list[str]) -> str | None:
    """What the command writes to the file; None if that is not known."""
    if output.how is How.REPLACE and opened and call.path(file) in opened:
        # The shell empties the file first, so a command that also reads it finds nothing.
        return ""
    if output.is_standard:
        return call.state.output
    return None
