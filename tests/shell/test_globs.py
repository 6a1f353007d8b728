"""Which files a pattern reaches. Real bash only prints the words."""

import pytest

from fence.facts import Delete
from support.world import NAMED, UNSAVED, World

NAMES = [".env", ".hidden", ".x", "a.c", "a.h", "ab", "abab", "b.c.bak", "keep", "keep.txt", "x1", "x12", "it!(is)"]
PATTERNS = [
    "*", ".*", ".[!.]*", "*.c", "!(keep)", "!(keep*|*.c)", "!(.env)", "!(*.*)", "*.@(c|h)", "a.!(c)", "+(ab)", "x+([0-9])",
    "keep?(.txt)", "a*(b|a)", "@(.env|keep)", ".!(env)", "!(a)b", "*.!(c|h)", "!(x[0-9])", "@(a|b).*", "'it!(is)'",
]  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("globs")).commit_project()
    for name in NAMES:
        world.write(f"loose/{name}")
    yield world
    world.close()


def lost_by(world, command):
    deletes = [fact for fact in world.check(command).facts if isinstance(fact, Delete)]
    return {path.rpartition("/")[2] for fact in deletes for path in fact.stake.loss.only_here}


@pytest.mark.parametrize("options", ["extglob", "extglob dotglob"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_reaches_the_files_that_bash_finds(folder, pattern, options):
    start = f"shopt -s {options}\ncd loose\n"
    found = set(folder.sh(f"{start}printf '%s\\n' {pattern}").splitlines()) - {".", ".."}
    assert lost_by(folder, f"{start}rm -rf {pattern}") == found


@pytest.mark.parametrize("pattern", ["!($KEEP)", "!('keep')", "!(keep|@(a|b).c)"])
def test_a_group_that_is_not_worked_out_reaches_at_least_as_much(folder, pattern):
    assert lost_by(folder, f"cd loose; rm {pattern}") >= {"ab", "keep.txt", "x1"}


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("rm -rf .*", UNSAVED),
        ("rm -rf .[!.]* .??*", UNSAVED),
        ("rm -rf src/.*", None),
        ("shopt -s extglob dotglob\nrm -rf !(README.md)", UNSAVED),
        ("shopt -s extglob dotglob\nrm -rf !(.git|README.md)", None),
    ],
)
def test_hidden_names_take_in_the_repository(clean, command, rule):
    assert clean.check(command).rule == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("rm -rf drafts/*", NAMED),
        ("cd drafts && rm -r *", NAMED),
        ("rm -rf drafts/.*", None),
        ("rm -rf dist/* docs/*", None),
        ("rm -rf *", UNSAVED),
    ],
)
def test_all_that_is_in_a_folder_counts_as_the_folder(dirty, command, rule):
    assert dirty.check(command).rule == rule
