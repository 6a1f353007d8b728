"""PowerShell commands for tests, which only ever judge or parse them."""

import os
import shlex
import shutil
import sys
from pathlib import Path

PWSH = shutil.which("pwsh") or shutil.which("pwsh", path=Path(sys.prefix, "pwsh/bin"))
_EVERYDAY = Path(__file__).with_name("everyday-powershell.txt")


def in_powershell(command):
    """As the PowerShell tool of an agent arrives."""
    return shlex.join(["pwsh", "-Command", command])


def everyday_powershell():
    """Written by a model. Each is one line of the file, in which ⏎ stands for a line break."""
    return [line.replace("⏎", "\n") for line in _EVERYDAY.read_text().splitlines()]


def pwsh_env(home):
    return {
        "HOME": str(home),
        "PATH": os.defpath,
        "DOTNET_ROOT": os.environ.get("DOTNET_ROOT", str(Path(PWSH).parents[1] / "lib/dotnet")),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
