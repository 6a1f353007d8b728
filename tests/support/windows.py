"""PowerShell commands for tests, which only ever judge or parse them."""

import shlex
from pathlib import Path

_EVERYDAY = Path(__file__).with_name("everyday-powershell.txt")


def in_powershell(command):
    """As the PowerShell tool of an agent arrives."""
    return shlex.join(["pwsh", "-Command", command])


def everyday_powershell():
    """Written by a model. Each is one line of the file, in which ⏎ stands for a line break."""
    return [line.replace("⏎", "\n") for line in _EVERYDAY.read_text().splitlines()]
