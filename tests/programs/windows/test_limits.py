"""No text makes the scanners or the walks of PowerShell and cmd fail, or hides a catastrophe from them."""

import random
import shlex
import subprocess
import sys

import pytest

from fence import programs
from fence.shell.syntax import cmd, powershell
from fence.shell.walk import Walk
from fence.stakes.machine import Machine
from support.windows import everyday_powershell, in_powershell
from support.world import CATASTROPHE

SIGNS = [*"(){}[]'\"`$@|&;,.:=<>#%!^*?-\\/ \n\r\0é²", "$(", "@(", "@{", "@'\n", "\n'@", "<#", "--%", "::", "2>&1", "${"]
BATCH = [
    'for /f "tokens=1,2 delims==" %%a in (\'type a.txt\') do set "%%a=%%b"',
    'if /i not "%~1"=="" (call :step %* & goto :eof) else echo %DATE:~0,4% !x:a=b!',
    'for /d /r . %d in (bin,obj) do @if exist "%d" rd /s/q "%~fd" 2>nul',
    '(echo a & echo b) > out.txt && copy /b a+b c || start "" /d dist move a b',
    ':step\npushd %~dp0\nren a b\nfindstr /c:"a b" x | more\nmklink /j a b\npopd\ngoto step\nexit /b 1',
]


def damaged(texts, count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        text = chance.choice(texts)
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(text) + 1)
            piece = chance.choice([chance.choice(SIGNS), "", chance.choice(texts)[chance.randrange(20) :][:20]])
            text = text[:start] + piece + text[start + chance.randrange(4) :]
        yield text


def test_the_scanners_take_any_text():
    for text in damaged([*everyday_powershell(), *BATCH * 10], 3000, seed=1):
        assert isinstance(powershell.parse(text).body.statements, list)
        assert isinstance(cmd.parse(text), list)


def faults_in(world, command):
    walk = Walk(Machine(str(world.project), world.env), programs)
    walk.command_line(command, str(world.project))
    return walk.failures


def test_the_walks_take_any_text(bare):
    for text in damaged(everyday_powershell(), 300, seed=2):
        assert faults_in(bare, in_powershell(text)) == [], text
    for text in damaged(BATCH, 150, seed=3):
        bare.write("a.bat", text)
        assert faults_in(bare, shlex.join(["cmd", "/v:on", "/c", f"call a.bat x & {text}"])) == [], text


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000,
        "& {" * 200 + "}" * 200,
        '"$(' * 3000,
        "$a" + ".b" * 5000,
        "-not " * 5000 + "1",
        "1" + " + 1" * 3000,
        "$a = 'xx'; " + '$a = "$a$a$a$a"; ' * 60,
        "$a = 1, 2; " + "$a = $a + $a; " * 60,
        "function f { f; f; f }; f",
        "$c = 'iex $c'; iex $c",
        "while ($true) { " * 5 + "1" + " }" * 5,
        "'" + "a" * 4000 + "!' -match '(a+)+$'",
    ],
    ids=lambda text: text[:20],
)
def test_a_catastrophe_is_seen_after_hard_powershell(machine, text):
    assert machine.rule(in_powershell(f"{text}\nRemove-Item ~ -Recurse")) == CATASTROPHE


@pytest.mark.parametrize(
    "text",
    ["(" * 5000, "if 1==1 " * 3000 + "cls", "call " * 3000, "set a=xx\n" + "set a=%a%%a%%a%%a%\n" * 60],
    ids=lambda text: text[:20],
)
def test_a_catastrophe_is_seen_after_hard_cmd(machine, text):
    assert machine.rule(shlex.join(["cmd", "/c", f"{text}\nrd /s /q %USERPROFILE%"])) == CATASTROPHE


def test_a_bash_call_imports_none_of_this(machine):
    code = "import sys, fence.guard, fence.action as a; fence.guard.Judge((), ENV).check(a.Action(a.Kind.SHELL, 'cd src && rm -r x', '.')); print(*sys.modules)"
    code = code.replace("ENV", repr(machine.env))
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=machine.project, env=machine.env, capture_output=True, text=True
    )
    imported = done.stdout.split()
    assert "fence.programs.files" in imported
    assert [name for name in imported if "programs.windows" in name or name.endswith(("powershell", ".cmd"))] == []
