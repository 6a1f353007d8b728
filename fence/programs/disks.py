"""macOS's disk tools, which also take a disk by a name such as `disk2`, or by where it is mounted."""

import re

from fence.facts import How, Tag, Write
from fence.programs.verbs import Fit


def erase_by_name(fit: Fit) -> None:
    words = fit.args.values("--target") or fit.rest
    if not words or "ram://" in fit.call.holes.show(" ".join(words)):
        return
    named = [word for word in words if re.match(r"(/dev/)?r?disk\d|/Volumes/", word)]
    disk = named[0] if named else words[-1]
    fit.call.emit(Write, disk, How.REPLACE, Tag.DEVICE, summary=f"Erases the disk {disk}.")
