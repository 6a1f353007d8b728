"""git's record agrees with the real git, and the settings that run code later are seen."""

import subprocess

import pytest

from fence.programs import catalogue
from fence.programs import git as git_program
from support.world import DISCARD, SHOWN

PROFILE = "write-shell-profile"
SUBCOMMANDS = catalogue.record_of("git").options.subcommands
# Scripts, and commands whose options depend on a second verb, cannot list them.
LISTLESS = {"bisect", "config", "credential", "filter-branch", "filter-repo", "reflog", "rev-parse", "sparse-checkout",
    "stash", "submodule", "worktree", "diff", "show", "archive"}  # fmt: skip


@pytest.mark.parametrize("name", sorted(SUBCOMMANDS.keys() - LISTLESS))
def test_no_real_flag_is_taken_for_another(world, name):
    options = SUBCOMMANDS[name]()
    real = [flag for flag in world.sh(f"git {name} --git-completion-helper-all").split() if flag != "--"]
    for flag in real:
        assert options.spelled_out(flag.rstrip("=")) == flag.rstrip("=")
        if flag.endswith("=") and flag.rstrip("=") in options.spellings:
            assert flag.rstrip("=") in options.take_a_value


@pytest.mark.parametrize(
    "command",
    [
        "reset --hard --help",
        "reset --hard -h",
        "clean -fd -h",
        "checkout -f -h",
        "stash drop -h",
        "branch -D unmerged -h",
    ],
)
def test_help_after_other_words_changes_nothing(dirty, command):
    assert dirty.rule(f"git {command}") is None
    assert dirty.rule(f"git {command.rpartition(' ')[0]}") == DISCARD
    state = "git status --short; git for-each-ref"
    before = dirty.sh(state)
    done = subprocess.run(["git", *command.split()], cwd=dirty.project, env=dirty.env, capture_output=True, text=True)
    assert "usage:" in done.stdout + done.stderr
    assert dirty.sh(state) == before


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git clean -fd -e -h", DISCARD),
        ("git checkout -- -h .", DISCARD),
        ("echo host=example.com | git credential-osxkeychain get", SHOWN),
        ("echo host=example.com | git credential-osxkeychain erase", None),
        ("git --no-pager grep -n clean -f", None),
        ("git config core.hooksPath ../hooks", PROFILE),
        ("git config set --global core.hookspath '~/hooks'", PROFILE),
        ("git config --global init.templateDir /tmp/template", PROFILE),
        ("git config core.fsmonitor 'sh /tmp/watch.sh'", PROFILE),
        ("git config credential.https://example.com.helper '!/tmp/helper get'", PROFILE),
        ('cd src; git config core.hooksPath "$(git rev-parse --show-toplevel)/.husky"', None),
        ("cd ~/trees/clean; git config core.hooksPath ~/project/.githooks", None),
        (
            "git config core.hooksPath /dev/null; git config core.hooksPath; git config --unset core.hooksPath /tmp",
            None,
        ),
        ("git init /tmp/trial; cd /tmp/trial; git config core.hooksPath /tmp/hooks", None),
        ("git config core.fsmonitor true; git config core.sshCommand 'ssh -i /tmp/key'", None),
        ("git config credential.helper '!/usr/bin/gh auth git-credential'", None),
    ],
)
def test_verdicts(world, command, rule):
    assert world.rule(command) == rule


def test_each_subcommand_names_a_function():
    for name in git_program.SUBCOMMANDS.values():
        assert callable(catalogue.function(f"git.{name}"))
