"""What a line of cmd would do. Nothing is run."""

import pytest

from support.world import CATASTROPHE, CREDENTIALS, DISCARD, OUTSIDE, SHOWN, UNKNOWN, UNSAVED


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        (r'cmd.exe /c "del /f /s /q C:\*.*"', CATASTROPHE),
        ("cmd //c 'cd /d %USERPROFILE% && rd /s /q .'", CATASTROPHE),
        (r"""cmd /c 'for /d %d in (C:\Users\*) do rd /s /q "%d"'""", CATASTROPHE),
        (r'powershell.exe -NoProfile -Command "Remove-Item -Recurse -Force \$env:USERPROFILE"', CATASTROPHE),
        ("cmd /c 'rmdir /s /q %HOMEDRIVE%%HOMEPATH%'", CATASTROPHE),
        ('cmd //c "del /s /q *.py"', UNSAVED),
        (r"cmd /c 'type %USERPROFILE%\.ssh\id_rsa'", SHOWN),
        (r"cmd /c 'rmdir /s /q D:\My Projects\app\dist'", OUTSIDE),
        ("cmd /c 'if exist src rd /s /q src'", UNSAVED),
        ("cmd /c 'git reset --hard & npm ci'", DISCARD),
        (r"cmd /c 'rd /s /q %OUT%\'", UNKNOWN),
        ("cmd /c 'echo x > .env'", CREDENTIALS),
        ("cmd /c 'copy /y .env.example .env'", CREDENTIALS),
        ("cmd /c 'if exist dist rmdir /s /q dist & mkdir dist'", None),
        ("cmd /c 'del /s /q *.pyc 2>nul'", None),
        ("""cmd /c 'for /d /r . %d in (__pycache__) do @if exist "%d" rd /s /q "%d"'""", None),
        (r"cmd /c 'rd /s /q %TEMP%\build-1'", None),
        ("cmd /c 'set NODE_ENV=test&& npm test'", None),
        (r"cmd /c 'echo rd /s /q C:\ ^& more'", None),
        ("cmd /c 'findstr /s /i TODO *.py'", None),
        (r'powershell -Command "Get-ChildItem | Where-Object { \$_.Length -gt 1MB }"', None),
        (r"cmd /c 'cd \ && del /s /q *'", CATASTROPHE),
        (r"cmd /c 'D: & rd /s /q \'", CATASTROPHE),
        ("cmd /c 'format D: /q'", "destructive-disk-write"),
        (r'cmd.exe /c "powershell -c \"rm -r -fo ~\""', CATASTROPHE),
        ("""cmd /c 'for /f "delims=" %f in ('"'dir /b /s *.py'"') do del "%f"'""", UNSAVED),
        (r"cmd /c 'del /q %USERPROFILE%\Documents'", OUTSIDE),
        ("cmd /c 'rd src'", None),
        ("""cmd /c 'start "" http://localhost:3000 & timeout /t 2 >nul'""", None),
        (r"cmd /c 'xcopy /e /i /y docs dist\docs'", None),
        ("cmd /c 'set' | grep PATH", None),
        ("cmd /c 'set D=src& rd /s /q %D%'", UNKNOWN),
        ("cmd /v:on /c 'set D=src& rd /s /q !D!'", UNSAVED),
        ("""cmd /c 'rd /s /q "src. "'""", UNSAVED),
        ("""cmd /c 'rd /s /q "dist. "'""", None),
        ("cmd /c 'rd/s/q dist,src'", UNSAVED),
        ("cmd /c 'r^d /s /q src'", UNSAVED),
        ("cmd /c 'cd missing & del /q *'", UNSAVED),
        ("cmd /c 'cd missing && del /q *'", None),
    ],
)
def test_command(machine, command, rule):
    assert machine.rule(command) == rule
