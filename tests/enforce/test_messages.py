"""What the person reads: an ask, a refusal, the end of a turn, the status line and the log."""

import json
import re
import shlex

import pytest

from support.acting import Actor

ASKED = [
    ("git reset --hard", "src/app.py"),
    ("rm .env", ".env"),
    ("git branch -D unmerged", "unmerged"),
    ("rm -r ~/Documents", "2 files"),
    ("terraform destroy", "terraform"),
    ("cat .env", ".env"),
    ("rm .env; git push -f", "push"),
    ("rm .env; git stash drop; git branch -D unmerged; git clean -fd; rm -r ~/Documents; pkill node", "node"),
]


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@pytest.mark.parametrize(("command", "loss"), ASKED)
def test_an_ask_has_four_short_lines_and_starts_with_the_loss(dirty, agent, command, loss):
    reason = dirty.hook(command, agent=agent).reason
    lines = reason.splitlines()
    assert len(lines) <= 4 and max(map(len, lines)) <= 200
    assert loss in lines[0] and "\nrule: " in reason and "fence allow" in reason
    assert not ("can bring it back" in reason and re.search("(?i)git (cannot|does not|keeps no)|only a backup", reason))


def test_a_second_loss_is_not_hidden(dirty):
    assert "\nAlso: Deletes .env" in dirty.hook("rm .env; terraform destroy").reason


def test_a_refusal_starts_with_what_is_refused(dirty):
    assert re.match(
        r"Fence refused: Deletes \d+ files|Fence refused: Deletes ~", dirty.hook("rm .env; rm -rf ~").reason
    )


def test_a_teams_own_message_stays_beside_the_promise(dirty):
    rule = "{id: keep, effect: ask, match: {does: delete, path: README.md}, message: The site is built from it.}"
    dirty.write(".fence.yaml", f"schema: 2\nrules: [{rule}]")
    assert "The site is built from it. A snapshot is saved" in dirty.hook("rm README.md").reason


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("fence undo", "let the person run the undo"),
        ("sed -i s/a/b/ .claude/settings.json", "with the edit tool"),
        ("git branch -D unmerged", "git tag"),
        ("git stash drop", "git stash branch"),
        ("git reset --hard", "git stash -u"),
        ("git push origin :main", "let the person delete it"),
        ("zfs destroy tank/data", "take a snapshot"),
        ("docker compose down -v", "Leave out -v"),
        ("cat ~/.ssh/id_ed25519", "use it where it is"),
    ],
)
def test_advice_fits_the_call(dirty, command, advice):
    dirty.write(".claude/settings.json", "{}")
    assert advice in dirty.hook(command).reason.splitlines()[-1]


def status(world, session):
    return world.fence("hook", "claude-code", "statusline", stdin=json.dumps({"session_id": session})).stdout


def test_a_turn_ends_with_one_line_only_if_something_happened(dirty):
    agent = Actor(dirty, "0199aabb-7e57-4c1d-9c2b-1234abcd5678")
    agent.prompt()
    agent.run("echo more >> README.md")
    assert agent.stop().json == {} and status(dirty, agent.session).endswith("rules")

    agent.prompt()
    agent.tries("rm -rf ~")
    agent.tries("git push -f")
    agent.run("rm notes.txt")
    dirty.hook("terraform destroy")
    (line,) = agent.stop().notice.splitlines()
    assert "1 asked, 1 refused, 1 loss" in line
    log, losses = (dirty.fence(*shlex.split(words)).stdout for words in re.findall("`fence (.*?)`", line))
    assert "rm -rf ~" in log and "terraform" not in log and "./unreadable" in losses
    assert agent.stop().json == {}

    agent.prompt()
    assert agent.stop().json == {}
    agent.prompt()
    agent.does("rm -r drafts")
    assert agent.stop().notice == "Fence in this turn: 1 loss. See `fence undo --list`."
    assert status(dirty, agent.session).endswith("1 asked, 1 refused, 2 losses")
    assert status(dirty, "another").endswith("rules")


def test_a_loss_that_was_foreseen_counts_only_if_the_call_ran(dirty):
    agent = Actor(dirty)
    agent.prompt()
    assert "notes.txt" in agent.tries("rm notes.txt").notice
    assert agent.stop().json == {}
    agent.prompt()
    agent.does("rm notes.txt")
    assert "1 loss" in agent.stop().notice


def test_an_interrupted_turn_is_not_summed_up_with_the_next(clean):
    agent = Actor(clean)
    agent.tries("git push -f")
    agent.prompt()
    assert agent.stop().json == {}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--session", "one"], ["./tidy", "cat src/util.py"]),
        (["--session", "one-more"], ["rm -r docs", "ls"]),
        (["--session", "on"], []),
        (["--path", "src/app.py"], ["./tidy"]),
        (["--path", "src"], ["./tidy", "cat src/util.py"]),
        (["--path", "docs/guide.md"], ["rm -r docs"]),
        (["--path", "src", "--session", "one-more"], []),
        (["--agent", "claude", "-n", "1"], ["ls"]),
    ],
)
def test_the_log_by_session_and_path(clean, flags, expected):
    one, other = Actor(clean, "one"), Actor(clean, "one-more")
    one.run("echo more >> src/app.py", "./tidy")
    one.tries("cat src/util.py")
    other.tries("rm -r docs")
    other.tries("ls")
    records = json.loads(clean.fence("log", *flags, "--output", "json").stdout)
    assert [record["action"]["subject"] for record in records] == expected


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("claude", "Claude Code:"),
        ("Claude Code", "Claude Code:"),
        ("gem", "Gemini CLI:"),
        ("co", "could mean codex or copilot-cli"),
        ("clod", "unknown agent"),
    ],
)
def test_short_names(clean, name, told):
    done = clean.fence("init", name, "--dry-run")
    assert told in done.stdout + done.stderr and (done.returncode == 0) == told.endswith(":")
