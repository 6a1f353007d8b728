"""fence diff, fence undo --turn, --to and PATH."""

import datetime
import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from support.acting import Actor, changes, files_in, git_picture
from support.undoing import undo

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def agent(dirty):
    dirty.write("list.txt", LINES)
    actor = Actor(dirty)
    actor.prompt()
    return actor


def way_back(printed):
    return re.search(r"To take this back: fence undo (\w+)", printed)[1]


def test_a_turn_goes_and_the_rewind_can_be_undone(dirty, agent):
    agent.write("earlier.txt", "of the turn before\n")
    agent.prompt()
    before = files_in(dirty.project), git_picture(dirty)
    agent.write("new/deep/file.py", "new\n")
    agent.run("echo more >> src/app.py; chmod +x README.md; rm -r docs; ln -s list.txt link; git add src new")
    agent.run("mv list.txt renamed.txt; echo again >> src/app.py")
    left = files_in(dirty.project)
    assert changes(dirty) == {
        "README.md": "modified",
        "docs/guide.md": "deleted",
        "link": "added",
        "list.txt": "deleted",
        "new/deep/file.py": "added",
        "renamed.txt": "added",
        "src/app.py": "modified",
    }
    assert changes(dirty, "src", "new") == {"src/app.py": "modified", "new/deep/file.py": "added"}

    assert "remove   new/deep/file.py" in dirty.fence("undo", "--turn", "--dry-run").stdout
    assert dirty.fence("undo", "--turn", stdin="n\n").returncode == 2 and files_in(dirty.project) == left
    printed = undo(dirty, "--turn")
    assert (files_in(dirty.project), git_picture(dirty)) == before
    assert changes(dirty) == {} and "Nothing to undo" in undo(dirty, "--turn")
    undo(dirty, way_back(printed))
    assert files_in(dirty.project) == left
    undo(dirty, "--turn")
    assert files_in(dirty.project) == before[0]


def test_what_the_person_did_between_calls_stays(dirty, agent):
    agent.run("sed -i 's/line 2$/agent/' list.txt; echo agent >> notes.txt; mkdir made; echo a > made/a; echo b > b")
    dirty.sh("sed -i 's/line 15$/person/' list.txt; sed -i s/agent/person/ notes.txt; echo mine | tee -a b > made/mine")
    agent.run("sed -i 's/line 8$/agent/' list.txt")
    dirty.sh("echo mine >> README.md")
    assert set(changes(dirty)) == {"list.txt", "notes.txt", "made/a", "b"}
    assert "person" not in dirty.fence("diff", "--patch", "list.txt").stdout

    printed = undo(dirty, "--turn")
    assert dirty.path("list.txt").read_text() == LINES.replace("line 15", "person")
    assert dirty.sh("cat notes.txt b; ls made; tail -1 README.md") == "ideas\nperson\nb\nmine\nmine\nmine\n"
    assert "merge    list.txt" in printed and "leave    notes.txt, since it has later changes" in printed


def test_a_file_does_not_replace_a_folder_with_the_persons_work(dirty, agent):
    agent.run("rm list.txt; mkdir list.txt")
    dirty.write("list.txt/mine", "mine\n")
    assert "leave    list.txt" in undo(dirty, "--turn")
    assert dirty.path("list.txt/mine").exists()


def test_an_edit_tool_is_only_blamed_for_its_own_file(dirty, agent):
    call = agent.start(tool="Write", file_path=str(dirty.path("new.txt")), content="new")
    dirty.sh("echo new > new.txt; echo mine >> notes.txt")
    agent.end(call)
    assert changes(dirty) == {"new.txt": "added"}


def test_the_person_works_on_while_a_subagent_or_a_question_is_open(dirty, agent):
    call = agent.start(tool="Agent", prompt="Do it.")
    dirty.sh("echo mine >> notes.txt")
    agent.write("new.txt", "new\n")
    agent.end(call)
    agent.send("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    assert changes(dirty) == {"new.txt": "added"}


def test_what_changed_before_the_person_said_yes_is_theirs(dirty, agent, monkeypatch):
    monkeypatch.setattr("fence.undo.checkpoints.observer._SECONDS_OF_SLACK", 0.2)
    call = agent.start()
    dirty.sh("echo mine >> notes.txt; sleep 1; echo new > src/new.txt")
    agent.end(call, duration_ms=500)
    assert changes(dirty) == {"src/new.txt": "added"}


def test_a_turn_is_one_agents(dirty, agent):
    other = Actor(dirty, "two")
    other.prompt()
    agent.run("sed -i 's/line 2$/one/' list.txt; echo one > one.txt")
    other.run("sed -i 's/line 15$/two/' list.txt; echo two > two.txt")
    calls = agent.start(), other.start()
    dirty.sh("echo either > either.txt")
    agent.end(calls[0]), other.end(calls[1])
    assert set(changes(dirty)) == {"list.txt", "one.txt", "two.txt", "either.txt"}
    assert "leave    either.txt, since another agent's call" in undo(dirty, "--turn")
    assert set(changes(dirty)) == {"list.txt", "one.txt", "either.txt"}
    assert dirty.path("list.txt").read_text() == LINES.replace("line 2\n", "one\n")
    undo(dirty, "--to", "1h")
    assert changes(dirty, "--since", "1h") == {} and dirty.path("list.txt").read_text() == LINES


@pytest.mark.parametrize(
    "script",
    [
        "echo new > new.txt; git add new.txt; git commit -qm new",
        "git switch -qc feature; echo new > new.txt; git add new.txt; git commit -qm new",
        "git switch -q unmerged; echo more >> idea.txt; git commit -qm more idea.txt",
        "git reset -q --keep HEAD~1",
    ],
)
def test_history_is_left_to_the_person_with_the_command_that_moves_it(dirty, agent, script):
    before = files_in(dirty.project), dirty.sh("git status -sb; git rev-parse main unmerged")
    agent.run(script)
    refs = dirty.sh("git for-each-ref; git rev-parse HEAD")
    printed = undo(dirty, "--turn")
    assert (files_in(dirty.project), dirty.sh("git for-each-ref; git rev-parse HEAD")) == (before[0], refs)
    dirty.sh("\n".join(re.findall(r"(?m)^  (git .*)", printed)))
    assert (files_in(dirty.project), dirty.sh("git status -sb; git rev-parse main unmerged")) == before


def test_no_reset_is_advised_over_the_persons_own_commit(dirty, agent):
    agent.run("echo new > new.txt; git add new.txt; git commit -qm new")
    dirty.sh("git commit -qam mine")
    assert "git reset" not in undo(dirty, "--turn")


@pytest.mark.parametrize(
    "script", ["git stash pop -q", "git branch -qD unmerged", "rm -rf .git", "git rm -q README.md"]
)
def test_what_git_held_comes_back(dirty, agent, script):
    before = files_in(dirty.project), git_picture(dirty)
    agent.run(script)
    undo(dirty, "--turn")
    assert (files_in(dirty.project), git_picture(dirty)) == before


def test_a_file_that_only_comes_to_be_covered_was_not_added(dirty, agent):
    agent.run(": > .gitignore")
    assert changes(dirty) == {".gitignore": "modified"}
    undo(dirty, "--turn")
    assert dirty.path("dist/bundle.js").exists() and dirty.path("run.log").exists()


def test_a_database_goes_back_whole_or_not_at_all(clean):
    with closing(sqlite3.connect(clean.path("dev.db"), isolation_level=None)) as app:
        app.executescript("pragma journal_mode = wal; create table t (x); insert into t values (1)")
        agent = Actor(clean)
        for afterwards, rows in [("select 1", [(1,)]), ("insert into t values (3)", [(3,)])]:
            agent.prompt()
            call = agent.start()
            app.executescript("delete from t; pragma wal_checkpoint")
            agent.end(call)
            app.execute(afterwards)
            undo(clean, "--turn")
            assert app.execute("select x from t").fetchall() == rows


def test_every_form_of_when(dirty, agent):
    agent.write("first.txt", "1\n")
    time.sleep(1.1)
    between = datetime.datetime.now()
    agent.run("true", "ls")
    agent.prompt()
    agent.write("second.txt", "2\n")
    (change,) = json.loads(dirty.fence("diff", "--output", "json").stdout)["changes"]
    read = json.loads(dirty.fence("log", "--output", "json").stdout)[1]["request"]
    in_utc = between.astimezone(datetime.UTC).isoformat().replace("+00:00", "Z")
    for when in (between.strftime("%H:%M:%S"), between.isoformat(), in_utc, change["calls"][0]["id"][:6], read):
        assert changes(dirty, "--since", when) == {"second.txt": "added"}, when
        assert "first.txt" not in (logged := dirty.fence("log", "--since", when).stdout) and "second.txt" in logged
    assert len(changes(dirty, "--since", "2h")) == len(changes(dirty, "--since", "yesterday")) == 2
    for words in (["diff", "--since", "soon"], ["undo", "--to", "25:00"], ["log", "--since", "12ab34"]):
        done = dirty.fence(*words)
        assert done.returncode == 2 and "13:00, 2h, today" in done.stderr


def test_one_call_is_taken_back_by_its_id(dirty, agent):
    for name in ("first", "second", "third"):
        agent.run(f"touch {name}")
    undo(dirty, re.search(r"second +(\w+)", dirty.fence("diff").stdout)[1])
    assert set(changes(dirty)) == {"first", "third"}


def test_a_turn_that_changed_nothing_points_to_the_one_before(dirty, agent):
    agent.run("touch first"), agent.run("touch second")
    agent.prompt()
    undo(dirty, "--to", re.search(r"fence undo --to (\w+)", undo(dirty, "--turn"))[1])
    assert changes(dirty, "--since", "1h") == {}


def test_undo_of_a_path(dirty, agent):
    agent.run("echo garbage > list.txt; echo garbage > README.md; rm notes.txt drafts/one.md; echo new > new.txt")
    agent.write("notes.txt", "from memory\n")
    assert dirty.fence("undo", "../list.txt", "--yes", cwd=dirty.path("src")).returncode == 0
    undo(dirty, "notes.txt", "drafts")
    assert dirty.sh("cat list.txt notes.txt drafts/one.md README.md") == LINES + "ideas\ntext\ngarbage\n"
    assert "Nothing to undo" in undo(dirty, "list.txt")
    assert "no earlier version of nowhere is saved" in dirty.fence("undo", "nowhere").stderr
    advice = re.search(r"an agent made new.txt; to remove it: fence undo (.*)", dirty.fence("undo", "new.txt").stderr)
    undo(dirty, *advice[1].split())
    assert not dirty.path("new.txt").exists()


def test_with_nothing_saved_it_says_so(clean):
    assert all("othing is saved" in undo(clean, *flags) for flags in ([], ["--turn"], ["--to", "1h"]))
    assert changes(clean) == {} and not (clean.state / "snapshots/checkpoints").exists()


def test_the_patch_is_one_that_git_applies_and_shows_no_secret_or_escape(dirty, agent):
    before = files_in(dirty.project)
    agent.run(r"sed -i 's/line 3$/\tagent/' list.txt; printf 'no newline' > new.txt; rm docs/guide.md")
    patch = dirty.fence("diff", "--patch").stdout
    subprocess.run(["git", "apply", "-R"], input=patch, text=True, cwd=dirty.project, env=dirty.env, check=True)
    assert files_in(dirty.project) == before

    agent.run(r"echo DEBUG=1 >> .env; printf '\033[2J' > escape.txt; printf '\0' > binary")
    patch = dirty.fence("diff", "--patch").stdout
    assert "sk-0123" not in patch and "+\\x1b[2J" in patch and "Binary file binary differs" in patch


def test_an_old_hook_knows_turns_by_the_prompts_id(dirty):
    agent = Actor(dirty, is_old=True)
    for turn in ("first", "second"):
        agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "./make"}, prompt_id=turn)
        dirty.write(turn)
    assert changes(dirty) == {"second": "added"}
