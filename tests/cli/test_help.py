"""`fence --help` lists the commands by job."""

import pytest
import typer

from fence.cli import app
from fence.cli.help import GROUPS


@pytest.fixture(scope="module")
def shown(world):
    """The lines under each heading that follows the options, on a terminal of 80 columns."""
    text = world.fence("--help", env={"COLUMNS": "80"}).stdout
    _options, *groups = text.partition("\nOptions:\n")[2].split("\n\n")
    sections = {}
    for group in groups:
        heading, *lines = group.splitlines()
        sections[heading.removesuffix(":")] = lines
    return sections


def names_in(lines):
    return [line.split()[0] for line in lines]


def test_every_visible_command_is_in_exactly_one_group(shown):
    commands = typer.main.get_command(app).commands
    visible = [name for name, command in commands.items() if not command.hidden]
    listed = [name for lines in shown.values() for name in names_in(lines)]
    assert sorted(listed) == sorted(visible)


def test_the_everyday_group_comes_first(shown):
    first, *_others = shown
    assert first == "Everyday"
    assert {"init", "doctor", "check", "undo", "allow", "log"} <= set(names_in(shown[first]))


def test_exec_and_the_proxies_come_next(shown):
    _first, second, *_others = shown
    assert names_in(shown[second])[:3] == ["exec", "proxy", "proxy-http"]


@pytest.mark.parametrize("heading", GROUPS)
def test_each_summary_stands_whole_on_one_line(shown, heading):
    assert [tuple(line.split(maxsplit=1)) for line in shown[heading]] == list(GROUPS[heading].items())
    assert max(len(line) for line in shown[heading]) <= 80


def test_the_help_of_a_command_is_plain_text(world):
    text = world.fence("check", "--help").stdout
    assert text.startswith("Usage: fence check [OPTIONS]")
    assert "[default: deny]" in text


def test_help_does_not_wait_for_rich(world):
    imports = world.fence("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = [line.split()[-1] for line in imports.splitlines()]
    assert "typer" in modules
    assert "rich" not in modules
