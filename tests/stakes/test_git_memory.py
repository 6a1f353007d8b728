"""A process that stays gives git's own answer about a file, and runs git only when that answer may have changed."""

import itertools
import sys
import time

import pytest

from fence.stakes import git_memory
from fence.stakes.git import Repository
from fence.stakes.machine import Machine
from support.acting import Actor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="git is asked each time where nothing can be watched")
_drafts = itertools.count()


@pytest.fixture
def git_runs(monkeypatch):
    runs = []
    output = Repository.output

    def counted(self, *arguments, **options):
        runs.append(arguments[0])
        return output(self, *arguments, **options)

    monkeypatch.setattr(Repository, "output", counted)
    return runs


def let_the_clock_tick():
    time.sleep(0.025)


def status(world, name, *, remembers=True):
    machine = Machine(str(world.project), world.env)
    machine.remembers_git = remembers
    path = str(world.path(name))
    return machine.repository(path).changes_at([path], untracked=True, hidden=False)


def overwrite(world, name):
    world.write(name, f"draft {next(_drafts)}\n")


NEW, EDITED = "docs/new/plan.txt", "src/app.py"
INCLUDE = "git config includeIf.onbranch:main.path ~/more; echo '*.txt' > ~/listed"
IGNORED_BY_INCLUDE = "git config -f ~/more core.excludesFile ~/listed"
COMMITTED_AS_UTF16 = "echo '*.py working-tree-encoding=UTF-16LE' > .gitattributes"
AS_UTF16 = "git show HEAD:src/app.py | iconv -t UTF-16LE > src/app.py"
# The file, what is set up first, and what then happens between two calls.
EVENTS = [
    (NEW, "", "git add -A"),
    (NEW, "", "git add -N docs"),
    (NEW, "", "git add -A; git commit -qm all"),
    (NEW, "", "echo '*.txt' >> .gitignore"),
    (NEW, "", "echo new > docs/.gitignore"),
    (NEW, "echo '*.aaa' > docs/new/.gitignore", "echo '*.txt' > docs/new/.gitignore"),
    (NEW, "echo '*.txt' > docs/new/.gitignore", "rm docs/new/.gitignore"),
    (NEW, "", "echo '*.txt' >> .git/info/exclude"),
    (NEW, "", "mkdir -p ~/.config/git; echo '*.txt' > ~/.config/git/ignore"),
    (NEW, "echo '*.txt' > ~/listed", "git config --global core.excludesFile '~/listed'"),
    (NEW, "git config core.excludesFile '~/link'; ln -s listed ~/link", "echo '*.txt' > ~/listed"),
    (NEW, INCLUDE, IGNORED_BY_INCLUDE),
    (NEW, f"{INCLUDE}; {IGNORED_BY_INCLUDE}; git branch side", "git symbolic-ref HEAD refs/heads/side"),
    (NEW, "", "git init -q docs/new; echo '*' > docs/new/.git/info/exclude"),
    (NEW, "", f"rm {NEW}"),
    (EDITED, "", "git add -A"),
    (EDITED, "", "git commit -qam all"),
    (EDITED, "", "git show HEAD:src/app.py > src/app.py"),
    (EDITED, "", "git update-index --assume-unchanged src/app.py"),
    (EDITED, "", "ln -sf util.py src/app.py"),
    (EDITED, "git commit -qam all", "git update-ref refs/heads/main HEAD~1"),
    (EDITED, "git commit -qam all; git pack-refs --all", "git update-ref HEAD HEAD~1; git pack-refs --all"),
    (EDITED, "git commit -qam all", "git replace HEAD HEAD~2"),
    (EDITED, "git config core.autocrlf true", "printf '# src/app.py\\r\\n' > src/app.py; git add -A"),
    (EDITED, "", f"{COMMITTED_AS_UTF16}; {AS_UTF16}; git add src"),
]


@pytest.mark.parametrize(("name", "setup", "event"), EVENTS)
def test_git_is_spared_until_its_answer_changes(clean, git_runs, name, setup, event):
    overwrite(clean, name)
    clean.sh(setup)
    let_the_clock_tick()
    for _ in range(3):  # An included file has to be found before it can be stamped.
        git_runs.clear()
        overwrite(clean, name)
        before = status(clean, name)
    assert git_runs == []
    assert before == status(clean, name, remembers=False)

    clean.sh(event)
    after = status(clean, name)
    assert after == status(clean, name, remembers=False)
    assert after != before


@pytest.mark.parametrize(
    ("attribute", "edited", "put_back"),
    [
        ("text", b"a\nb\nd\n", b"a\r\nb\r\n"),
        ("ident", b"$Id$ and\n", b"$Id: 1 $\n"),
        ("working-tree-encoding=UTF-16LE", "b\n".encode("utf-16-le"), "a\n".encode("utf-16-le")),
    ],
)
def test_a_file_that_git_converts_is_seen_to_be_put_back(clean, attribute, edited, put_back):
    clean.write(".gitattributes", f"odd {attribute}\n")
    clean.write("odd", put_back)
    clean.sh("git add -A; git commit -qm odd")
    let_the_clock_tick()
    clean.write("odd", edited)
    assert [change.code for change in status(clean, "odd")] == [" M"]
    clean.write("odd", put_back)
    assert status(clean, "odd") == status(clean, "odd", remembers=False) == []


def test_a_change_within_one_tick_of_the_clock_is_seen(clean):
    overwrite(clean, NEW)
    let_the_clock_tick()
    for pattern, code in [("*.aaa", "??"), ("*.txt", "!!")] * 3:
        clean.write(".gitignore", pattern)
        assert [change.code for change in status(clean, NEW)] == [code]


def test_a_filter_that_is_set_up_between_two_calls_does_not_run(clean):
    clean.write(".gitattributes", "*.py filter=canary\n")
    let_the_clock_tick()
    status(clean, EDITED)
    clean.sh("git config filter.canary.clean 'touch ~/ran; cat'; touch src/app.py")
    assert status(clean, EDITED) == []
    assert not clean.path("~/ran").exists()
    clean.sh("git status")
    assert clean.path("~/ran").exists()


def test_nothing_is_kept_on_a_disk_that_cannot_be_watched(clean, git_runs, monkeypatch):
    monkeypatch.setattr(git_memory, "can_watch", lambda _: False)
    overwrite(clean, NEW)
    let_the_clock_tick()
    assert status(clean, NEW) == status(clean, NEW)
    assert git_runs == ["config", "status"] * 2


@pytest.mark.parametrize("name", [NEW, EDITED])
def test_the_second_overwrite_through_the_resident_starts_no_git(clean, git_runs, name):
    overwrite(clean, name)
    agent = Actor(clean, watches=True)
    agent.prompt()
    let_the_clock_tick()
    agent.write(name, "first")
    assert "status" in git_runs
    git_runs.clear()
    agent.write(name, "second")
    assert git_runs == []


def answer(world, question, *, remembers=True):
    machine = Machine(str(world.project), world.env)
    machine.remembers_git = remembers
    return machine.repository(str(world.project)).text(*question.split())


STAGED = "diff-index --cached HEAD --"
SIDE = "rev-parse --quiet --verify side"
UPSTREAM = "rev-parse --quiet --verify main@{upstream}"
TWO_BRANCHES = "git branch side HEAD~1; git branch other; git branch -u side"
# The question, what is set up first, and what then happens between two calls.
EVENTS_IN_GIT = [
    (STAGED, "", "git rm -q --cached src/app.py"),
    (STAGED, "", "git reset -q --soft HEAD~1"),
    (STAGED, "", "git replace HEAD HEAD~1"),
    ("ls-files -z -v --", "", "git update-index --skip-worktree src/app.py"),
    ("for-each-ref", "git branch a/b/c", "git branch a/b/d"),
    ("for-each-ref", "git branch side; git pack-refs --all", "git branch -D side"),
    (SIDE, "git branch side", "git branch -f side HEAD~1"),
    (SIDE, "git branch side", "git rev-parse HEAD~1 > .git/refs/heads/side"),
    (SIDE, "git branch side", "git tag side HEAD~1"),
    (UPSTREAM, TWO_BRANCHES, "git branch -u other"),
    ("rev-parse --quiet --verify FETCH_HEAD", f"{TWO_BRANCHES}; git fetch -q . side", "git fetch -q . other"),
    ("symbolic-ref --quiet HEAD", "", "git checkout -qb side"),
]


@pytest.mark.parametrize(("question", "setup", "event"), EVENTS_IN_GIT)
def test_git_is_spared_until_a_ref_or_the_index_changes(clean, git_runs, question, setup, event):
    clean.sh(setup)
    let_the_clock_tick()
    for _ in range(2):
        git_runs.clear()
        overwrite(clean, EDITED)
        before = answer(clean, question)
    assert git_runs == []

    clean.sh(event)
    assert before != answer(clean, question) == answer(clean, question, remembers=False)


def test_a_question_about_a_reflog_is_asked_each_time(clean, git_runs):
    let_the_clock_tick()
    for _ in range(2):
        assert answer(clean, "rev-parse --quiet --verify HEAD@{0}")
    assert git_runs.count("rev-parse") == 2
