"""Lists of names or patterns that a program is given, in a file or by a glob."""

import re
from contextlib import suppress

from fence.shell import files, globs, targets
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import is_known
from fence.stakes.disk import Shape
from fence.system.portable import os


def entries(call: Call, file: str, *, ends_with_nul: bool = False) -> list[str]:
    """A list that cannot be read is one entry that cannot be worked out."""
    if call.shape(file) is Shape.FILE and not call.disk.overlay(call.path(file)):
        on_disk = call.disk.read(call.path(file))
        text = call.holes.anything if on_disk is None else call.holes.admit(on_disk)
    else:
        text = files.read(call, file)
    # What an earlier command prints is followed as lines, whatever it ends them with.
    is_followed = bool(call.holes.within(text))
    separator = "\0" if ends_with_nul and not is_followed else "\0|\r?\n"
    return [entry for entry in re.split(separator, text) if entry]


def with_values_expanded(call: Call, args: Arguments) -> Arguments:
    """The shell expands `--exclude *.log` first. One match becomes the value, and the others become operands."""
    words = list(args.words)
    for flag in reversed(args.listed):
        if flag.value == words[flag.position] and globs.has_wildcards(flag.value):
            words[flag.position : flag.position + 1] = _matches(call, flag.value) or [flag.value]
    if words == list(args.words):
        return args
    return args.options.parse(words)


def _matches(call: Call, word: str) -> list[str]:
    pattern = targets.absolute(word, call.state.cwd)
    if is_known(pattern) and not call.frame.host:
        with suppress(globs.TooMany):
            paths = globs.expand(call.disk, pattern)
            return paths if word.startswith("/") else [os.path.relpath(path, call.path(".")) for path in paths]
    return []
