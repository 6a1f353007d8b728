"""cmd and PowerShell hand the programs that they run to the catalogue."""

import pytest

from support.world import CATASTROPHE, UNKNOWN, UNSAVED


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("cmd /c rm.exe -rf src", UNSAVED),
        (r"cmd /c 'C:\Windows\System32\vssadmin.exe delete shadows /all >nul 2>&1'", "destroy-backup"),
        (r"cmd /c 'C:\Windows\System32\vssadmin.exe list shadows >nul 2>&1'", None),
        ("""pwsh -c 'psql -c "DROP TABLE orders"'""", "destroy-database"),
        ("""pwsh -c 'psql -c "SELECT 1"'""", None),
        ("cmd /c 'echo DROP TABLE orders | psql'", "destroy-database"),
        ("cmd /c 'echo DROP TABLE orders || psql'", None),
        ("cmd /c '(echo select disk 1 & echo clean) | diskpart'", "destructive-disk-write"),
        ("cmd /c '(echo select disk 1 & echo detail disk) | diskpart'", None),
        ("cmd /c 'wsl rm -rf ~'", CATASTROPHE),
        ("wsl bash -c 'rm -rf ~'", CATASTROPHE),
        ("wsl --cd src rm -rf .", UNSAVED),
        ("wsl --cd build rm -rf .", None),
        ("powershell -nop -w hidden -exec bypass -comm 'rm -r ~'", CATASTROPHE),
        ("echo 'rm -r ~' | pwsh -Command -", CATASTROPHE),
        ("pwsh -c 'kill -Name node'", "kill-by-broad-name"),
        ("pwsh -c 'kill -Name node -WhatIf'", None),
        (r"robocopy dist 'Q:\photos' /MIR", UNKNOWN),
        (r"robocopy dist '\\nas\photos' /MIR", UNKNOWN),
        (r"robocopy src 'Q:\shop\dist' /MIR", None),
        ("robocopy dist src //MIR", UNSAVED),
        ("robocopy dist src /MIR /XF app.py util.py", None),
    ],
)
def test_command(world, command, rule):
    assert world.rule(command) == rule
