"""The aliases and options in Claude Code's shell snapshot."""

import os

import pytest

from fence.shell import snapshot
from support.world import CATASTROPHE, DISCARD, UNSAVED, World, wait_until

# In the form that Claude Code 2.1 writes.
SNAPSHOT = r"""# Snapshot file
# Unset all aliases to avoid conflicts with functions
unalias -a 2>/dev/null || true
# Functions
setup () {
	cat <<EOF
alias -- inner='rm -rf src'
setopt shwordsplit
EOF
}
# Shell Options
setopt autocd
setopt login
# Aliases
alias -- ..='cd ..'
alias -- g=git
alias -- grhh='g reset --hard'
alias -- gst='git status'
alias -- 'gc!'='git checkout -- .'
alias -- both=$'git status\ngit reset --hard'
alias -- lines='git status
git reset --hard'
alias -- say='echo '\''a; rm -rf src'\'
alias -- sudo='sudo '
alias -- rm=trash
alias -- ls='ls -G'
alias -- ping=pong
alias -- pong=ping
alias -- nuke='command rm -rf'
alias -- grep='rm -rf src'
# Shadow find/grep with embedded bfs/ugrep
unalias grep 2>/dev/null || true
"""
FOLDER = "~/.claude/shell-snapshots"


def rule(world, command, shell="zsh", agent="claude-code", **env):
    return world.rule(command, agent=agent, env={"SHELL": f"/bin/{shell}", **env})


@pytest.fixture(scope="module")
def aliased(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("aliased")).commit_project().add_unsaved_work()
    for shell in ("bash", "zsh"):
        world.write(f"{FOLDER}/snapshot-{shell}-abc.sh", SNAPSHOT)
    yield world
    world.close()


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("grhh", DISCARD),
        ("gst", None),
        ("ls && A=1 grhh HEAD", DISCARD),
        ("echo grhh; \\grhh; 'grhh'; command grhh; env grhh", None),
        ("echo $(grhh)", DISCARD),
        ("echo `grhh`", DISCARD),
        ("if true; then grhh; fi", DISCARD),
        ("eval grhh", DISCARD),
        ("bash -c grhh; zsh -c grhh", None),
        ("sudo grhh", DISCARD),
        ("sudo ls grhh", None),
        ("gst; gst; grhh", DISCARD),
        ("gc!", DISCARD),
        ("both", DISCARD),
        ("lines", DISCARD),
        ("say; inner; grep x; ping", None),
        ("..; nuke *", CATASTROPHE),
        ("nuke build", None),
        ("rm -rf ~", CATASTROPHE),
    ],
)
def test_aliases(aliased, shell, command, expected):
    assert rule(aliased, command, shell) == expected


def test_only_claude_code_has_them(aliased):
    assert rule(aliased, "grhh", agent="opencode") is None
    assert rule(aliased, "grhh", CLAUDE_CONFIG_DIR=str(aliased.root / "other")) is None


def test_a_loss_is_told_once(aliased):
    verdict = aliased.check("ls; git reset --hard", agent="claude-code")
    assert [finding.rule for finding in verdict.findings] == [DISCARD]


def test_too_many_replacements_hide_nothing(bare):
    doubling = "".join(f"alias -- a{n}='a{n + 1}; a{n + 1}'\n" for n in range(13))
    bare.write(f"{FOLDER}/snapshot-zsh-a.sh", doubling)
    assert rule(bare, "a0") == "unreadable-command"
    assert rule(bare, "a0\nrm -rf ~") == CATASTROPHE


def test_the_newest_snapshot_counts_with_its_options(dirty):
    split, hidden = 'x="build src"; rm -rf $x', "rm -rf *git"
    os.utime(dirty.write(f"{FOLDER}/snapshot-zsh-z.sh", SNAPSHOT), (0, 0))
    assert (rule(dirty, split), rule(dirty, hidden), rule(dirty, "rm -rf src *.orig")) == (None, None, None)

    options = "setopt shwordsplit\nsetopt globdots\nsetopt nonomatch\nsetopt extendedglob"
    dirty.write(f"{FOLDER}/snapshot-zsh-a.sh", SNAPSHOT.replace("setopt login", options))
    assert rule(dirty, split) == rule(dirty, "rm -rf src *.orig") == UNSAVED
    assert rule(dirty, hidden) == dirty.rule("rm -rf .git") is not None
    assert rule(dirty, "rm -rf ^build") is None  # Claude Code switches extendedglob off again.
    assert rule(dirty, "rm -rf sr(c)") == UNSAVED

    assert rule(dirty, hidden, "bash") is None
    dirty.write(f"{FOLDER}/snapshot-bash-a.sh", "# Shopt\nshopt -s dotglob\n")
    assert rule(dirty, hidden, "bash") == dirty.rule("rm -rf .git")


@pytest.mark.parametrize("content", [b"\xef\xbb\xbf%s", b"\xff\0\n%s", b"%salias -- cut='short"], ids=repr)
def test_a_damaged_snapshot(bare, content):
    bare.write(f"{FOLDER}/snapshot-zsh-a.sh", content % b"alias -- nuke='rm -rf'\r\n")
    os.mkfifo(bare.path(f"{FOLDER}/snapshot-zsh-b.sh"))
    assert rule(bare, "nuke ~") == CATASTROPHE


def test_a_snapshot_is_read_again_only_when_it_changes(bare):
    file = bare.write(f"{FOLDER}/snapshot-zsh-a.sh", SNAPSHOT)

    def newest():
        return snapshot.newest(str(file.parent), "zsh")

    wait_until(lambda: newest() is newest())
    file.write_text("alias -- new=ls\n")
    assert dict(newest().aliases) == {"new": "ls"}
    file.unlink()
    assert newest() is None
