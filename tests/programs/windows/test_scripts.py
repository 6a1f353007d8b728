"""`.ps1` and `.bat` files on disk. Nothing is run."""

import pytest

from support.windows import in_powershell
from support.world import CATASTROPHE, UNKNOWN, UNSAVED


@pytest.mark.parametrize(
    ("command", "name", "text", "rule"),
    [
        ("./wipe.bat src", "wipe.bat", "@echo off\nrd /s /q %1", UNSAVED),
        ("./wipe.bat dist", "wipe.bat", "@echo off\nrd /s /q %1", None),
        ("./wipe.ps1 src", "wipe.ps1", "Remove-Item $args[0] -Recurse", UNSAVED),
        (
            in_powershell(r".\clean.ps1 -Target $HOME"),
            "clean.ps1",
            "param([string]$Target = 'dist')\nRemove-Item $Target -Recurse -Force",
            CATASTROPHE,
        ),
        (in_powershell(r".\tools\reset.bat"), "tools/reset.bat", '@echo off\nrd /s /q "%BUILD_ROOT%\\"\n', UNKNOWN),
        (in_powershell("Get-Content list.txt | Remove-Item -Recurse"), "list.txt", "dist\nsrc\n", UNSAVED),
        (
            in_powershell(r".\clean.ps1"),
            "clean.ps1",
            "param([string]$Target = 'dist')\nRemove-Item (Join-Path $PSScriptRoot $Target) -Recurse -Force",
            None,
        ),
        (
            in_powershell(r".\build.ps1 -Task test"),
            "build.ps1",
            "param($Task, [switch]$Wipe)\nif ($Wipe) { git clean -fdx }\nif ($Task -eq 'reset') { git reset --hard } else { npm test }",
            None,
        ),
        (
            in_powershell(r".\make.bat html"),
            "make.bat",
            '@echo off\nif "%1" == "clean" goto clean\nsphinx-build docs build\ngoto :eof\n:clean\nrd /s /q src\n',
            None,
        ),
        (
            "cmd //c wipe.cmd",
            "wipe.cmd",
            '@echo off\nsetlocal enabledelayedexpansion\nfor %%d in (dist %USERPROFILE%) do (\n  set "t=%%d"\n  rd /s /q "!t!"\n)',
            CATASTROPHE,
        ),
        ("pwsh -File tidy.ps1 -Path src", "tidy.ps1", "param($Path)\ngci $Path -Recurse | rm -Recurse", UNSAVED),
        ("cmd /c call tidy.bat src", "tidy.bat", 'call :wipe %1\nexit /b\n:wipe\nrd /s /q "%~1"\nexit /b', UNSAVED),
        (
            "cmd //c build.bat",
            "build.bat",
            '@echo off\ncd /d "%~dp0"\nif exist dist (\n  rd /s /q dist\n) else (\n  echo none\n)\nrem rd /s /q src\n:: del /s *\nnpm run build',
            None,
        ),
    ],
)
def test_a_script_on_disk(machine, command, name, text, rule):
    script = machine.write(name, text.replace("\n", "\r\n"))
    try:
        assert machine.rule(command) == rule
    finally:
        script.unlink()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("folder", "rule"), [("src", UNSAVED), ("dist", None)])
def test_a_script_as_windows_saves_it(machine, encoding, folder, rule):
    script = machine.write("saved.ps1", f"Remove-Item {folder} `\r\n  -Recurse # café\r\n".encode(encoding))
    try:
        assert machine.rule("pwsh -File saved.ps1") == rule
    finally:
        script.unlink()
