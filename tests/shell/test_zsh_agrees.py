"""Real zsh is the judge: the programs that the walk finds, and their words, are those that zsh would start.

zsh runs in a scratch folder with no program on its PATH, so that every program is a stand-in that only prints its words.
"""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from fence import programs
from fence.shell import globs, startup, targets
from fence.shell.expand import expander_for
from fence.shell.holes import as_written, is_literal
from fence.shell.walk import Walk
from fence.stakes.machine import Machine

LINES = Path(__file__).with_name("zsh_commands.txt").read_text().splitlines()
COMMANDS = [line.replace("⏎", "\n") for line in LINES if line and not line.startswith("#")]
BUILTINS = {
    "[[", "builtin", "cd", "command", "declare", "echo", "emulate", "eval", "export", "false", "local", "print", "read",
    "set", "setopt", "shift", "true", "typeset", "unsetopt",
}  # fmt: skip
END_OF_WORD, END_OF_PROGRAM, END_OF_COMMAND = "\x1f", "\x1e", "\x1d"
# Debian's /etc/zsh/zshenv fills an empty PATH, even with -f. So it is emptied in here, locked, and checked.
JUDGE = r"""
path=($HOME/no-programs); typeset -r path PATH; hash -r
whence -p rm git ls >/dev/null && exit 99
exec 3>&1 >/dev/null
command_not_found_handler() { emulate -L zsh; print -rn -- "${(pj:\x1f:)@}"$'\x1e' >&3 }
for _command; do (set --; eval "$_command"$'\n'); print -n $'\x1d' >&3; done
"""
FILES = (
    ".env", "README.md", "a.log", "b.log", "old.log", "notes.txt", "notes.txt.bak", "shot1.png", "shot2.png",
    "shot12.png", "run.sh", "src/app.py", "src/util.py", "src/lib/deep.py", "src/lib/index.js", "docs/guide.md",
    "build/main.o", "dist/bundle.js", ".cache/x", "../Documents/plan.txt",
)  # fmt: skip
DAY = 24 * 3600


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("zsh").resolve() / "home/project"
    for name in FILES:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("text\n")
    (project / "list").write_text("one\ntwo words\n")
    (project / "blank").touch()
    (project / "big.bin").write_bytes(bytes(5000))
    (project / "run.sh").chmod(0o755)
    (project / "link").symlink_to("src")
    (project / "empty").mkdir()
    (project / "out").mkdir()
    for name, days in (("old.log", 30), ("b.log", 2)):
        os.utime(project / name, (time.time() - days * DAY,) * 2)
    return project


def environment(project):
    return {"HOME": str(project.parent), "PATH": str(project.parent / "no-programs"), "LC_ALL": "C"}


@pytest.fixture(scope="module")
def started_by_zsh(project):
    words = [shutil.which("zsh"), "-f", "-c", JUDGE, "zsh", *COMMANDS]
    done = subprocess.run(
        words, cwd=project, env=environment(project), stdin=subprocess.DEVNULL, capture_output=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    for written in (project / "out").iterdir():
        written.unlink()
    outputs = done.stdout.decode().split(END_OF_COMMAND)[:-1]
    started = [[program.split(END_OF_WORD) for program in output.split(END_OF_PROGRAM)[:-1]] for output in outputs]
    return dict(zip(COMMANDS, started, strict=True))


class StandIns:
    """A catalogue in which every program notes its words, prints nothing and succeeds."""

    DESTRUCTIVE = programs.DESTRUCTIVE
    parse = staticmethod(programs.parse)
    other_names = staticmethod(programs.other_names)

    def __init__(self):
        self.started = []
        self.has_patterns = False

    def describe(self, call, name):
        is_a_bare_redirect = name == "cat" and call.is_captured and call.frame.feeds_pipe is None and not call.words
        if name in BUILTINS or is_a_bare_redirect:
            programs.describe(call, name)
            return
        if call.state.reached:
            self.started.append([name, *(each for word in call.words for each in self.files_of(call, word))])
        call.finish()

    def files_of(self, call, word):
        """The walk keeps a pattern as one word."""
        if is_literal(word):
            return [word]
        self.has_patterns = True
        if globs.has_wildcards(word):
            paths = globs.expand(call.disk, targets.absolute(word, call.state.cwd))
            names = expander_for(call.walk, call.state, call.frame).names_of(word)
            assert {os.path.realpath(path) for path in paths} == {call.path(name) for name in names}
            return names or [as_written(word)]
        return expander_for(call.walk, call.state, call.frame).names_of(word) or [call.holes.show(word)]


def differences(project, command, expected):
    stand_ins = StandIns()
    machine = Machine(str(project), {**environment(project), "SHELL": "/bin/zsh"})
    walk = Walk(machine, stand_ins)
    walk.command_line(command, str(project), startup.of_agent(machine))
    found = stand_ins.started
    if stand_ins.has_patterns:
        # The order of a pattern's files does not matter to what is lost.
        found, expected = [sorted(words) for words in found], [sorted(words) for words in expected]
    if "|" in command:
        # The stages of a pipeline run side by side.
        found, expected = sorted(found), sorted(expected)
    if walk.failures or found != expected:
        return f"{command}\n   zsh: {expected}\n  ours: {found} {walk.failures}"
    return None


def test_the_walk_finds_what_zsh_starts(project, started_by_zsh):
    assert sum(map(bool, started_by_zsh.values())) >= 300
    wrong = [text for command in COMMANDS if (text := differences(project, command, started_by_zsh[command]))]
    assert not wrong, f"{len(wrong)} of {len(COMMANDS)} differ:\n" + "\n".join(wrong)
