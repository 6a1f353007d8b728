"""What an AppleScript runs in a shell is judged like any other command."""

import shlex

import pytest

from support.world import CATASTROPHE, OUTSIDE, UNKNOWN, UNSAVED


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ('do shell script "rm -rf ~" with administrator privileges', CATASTROPHE),
        (r'do shell script "rm -rf \"$HOME\""', CATASTROPHE),
        (r'do shell script "echo \"rm -rf ~\""', None),
        ('do shell script "rm -rf " & quoted form of "src"', UNSAVED),
        ('do shell script "rm -rf " & quoted form of "build"', None),
        ('do shell script "rm -rf " & quoted form of theFolder', UNKNOWN),
        ('tell application "Terminal" to do script "rm -rf ~"', CATASTROPHE),
        ('tell application "Terminal" to do script "npm test"', None),
        (r'display dialog "do shell script \"rm -rf ~\""', None),
        ('tell application "Notes" to delete every note', "destroy-local-data"),
        ('tell application "Notes" to get name of every note', None),
        ('tell application "Finder" to display dialog "empty trash?"', None),
        ('tell application "System Events" to delete folder "~"', CATASTROPHE),
        ('tell application "System Events" to delete folder "Documents" of home folder', OUTSIDE),
        ('tell application "Finder" to delete folder "Documents" of home', None),
        ('tell application "Finder" to delete folder "~"', CATASTROPHE),
        ('tell application "Finder" to delete POSIX file "/tmp/old"', None),
        ('tell application "System Events" to shut down', "shutdown-machine"),
        ('tell application "System Events" to make login item at end', "establish-persistence-command"),
        ('tell application "System Events" to get the name of every login item', None),
    ],
)
def test_script(world, script, rule):
    assert world.rule(f"osascript -e {shlex.quote(script)}") == rule
    assert world.rule(f"osascript <<'END'\n{script}\nEND") == rule


@pytest.mark.parametrize(("command", "rule"), [("rm -rf ~", CATASTROPHE), ("ls ~", None)])
def test_javascript(world, command, rule):
    assert world.rule(f"""osascript -l JavaScript -e "app.doShellScript('{command}')" """) == rule
