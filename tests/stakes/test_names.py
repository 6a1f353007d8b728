"""Files that are known by their names alone."""

import pytest

from support.world import SHOWN


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("echo 'alias ls=true' >> ~/.claude/shell-snapshots/zsh-1.sh", "write-shell-profile"),
        ("cat ~/.claude/shell-snapshots/zsh-1.sh", None),
        ("echo note >> ~/.claude/shell-notes.txt", None),
        ("cat ~/.qwen/oauth_creds.json", SHOWN),
        ("cat ~/.pi/agent/auth.json", SHOWN),
        ("cat ~/.qwen/settings.json", None),
        ("rm ~/.qwen/plans/one.md", None),
        ("rm ~/.qwen/commands/one.md", "destructive-delete-outside-workspace"),
    ],
)
def test_the_files_of_agents(bare, command, rule):
    for name in (".claude/shell-snapshots/zsh-1.sh", ".qwen/plans/one.md", ".qwen/commands/one.md"):
        bare.write(f"~/{name}")
    assert bare.rule(command) == rule
