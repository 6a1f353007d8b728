"""Lists of names or patterns that a program reads from a file."""

import re

from fence.shell import files
from fence.shell.call import Call
from fence.stakes.disk import Shape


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
