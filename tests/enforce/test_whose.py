"""An agent session may discard its own work in silence. Everybody else's is asked about, or told."""

import re
import time

import pytest

from fence.enforce.whose import Whose
from support.acting import Actor, files_in, git_picture
from support.undoing import undo
from support.world import Reply


def outcome(reply):
    return reply.decision or ("notice" if reply.notice else "silent")


@pytest.fixture(params=[False, True], ids=["scan", "watcher"])
def agent(clean, request):
    actor = Actor(clean, watches=request.param)
    actor.prompt()
    return actor


EDIT = "echo more >> src/app.py"
BRANCH = "git switch -qc side; echo a > a; git add a; git commit -qm a; git switch -q main"
# The work, the call that discards it, and what that gets once the work is handed over, and if it is the person's.
DISCARDS = [
    (EDIT, "git reset --hard", "ask", "ask"),
    (EDIT, "git checkout .", "ask", "ask"),
    (EDIT, "git checkout -- src", "ask", "ask"),
    (EDIT, "git restore src/app.py", "notice", "ask"),
    (EDIT, "rm src/app.py", "notice", "ask"),
    (EDIT, "rm -r src", "ask", "ask"),
    (EDIT, "git show HEAD:src/app.py > src/app.py", "notice", "ask"),
    (EDIT, "git stash; git stash drop", "ask", "ask"),
    (f"{EDIT}; git add -A", "git reset --hard", "ask", "ask"),
    (f"{EDIT}; git stash -q", "git stash drop", "ask", "ask"),
    ("echo a > a.txt", "git clean -fd", "ask", "ask"),
    ("echo a > a.txt", "git clean -f a.txt", "notice", "notice"),
    ("echo a > a.txt", "rm *.txt", "ask", "ask"),
    ("echo a > a.txt", "rm a.txt", "notice", "notice"),
    ("mkdir try; echo a > try/a.txt", "rm -rf try", "notice", "notice"),
    ("mkdir src/try; cd src/try; seq 1100 | split -l 1", "git clean -fdq", "ask", "ask"),
    ("echo rows > dev.db", "rm dev.db", "notice", "ask"),
    ("echo API_KEY=made > .env", "echo API_KEY=other > .env", "notice", "ask"),
    (BRANCH, "git branch -D side", "ask", "ask"),
    ("git init -q lab; cd lab; echo a > a; git add a; git commit -qm a", "rm -rf lab", "notice", "ask"),
    ("git worktree add -q trees/a; echo more >> trees/a/README.md", "git worktree remove -f trees/a", "ask", "ask"),
    ("git worktree add -q ~/a; echo a > ~/a/a; echo b >> ~/a/README.md", "git worktree remove -f ~/a", "ask", "ask"),
    ("mkdir ~/try; echo a > ~/try/a.txt", "rm -rf ~/try", "notice", "ask"),
    ("echo a > ~/a.txt", "rm ~/a.txt", "notice", "ask"),
]


@pytest.mark.parametrize(("work", "discard", "handed_over", "persons"), DISCARDS)
def test_the_verdict_goes_by_whose_work_it_is(clean, work, discard, handed_over, persons):
    agent, other = Actor(clean), Actor(clean, "other")
    agent.prompt()
    agent.does(work)
    assert outcome(agent.tries(discard)) == "silent"
    assert outcome(other.tries(discard)) == persons
    assert outcome(clean.hook(discard)) == persons
    assert clean.check(discard).decision == persons.replace("notice", "warn")
    agent.prompt()
    assert outcome(agent.tries(discard)) == handed_over


@pytest.mark.parametrize(("work", "discard"), [(work, discard) for work, discard, *_ in DISCARDS[::3]])
def test_undo_still_holds_the_agents_own_work(clean, agent, work, discard):
    agent.does(work)
    before = files_in(clean.home, without=(".git", ".local", "node_modules", "dist", "build")), git_picture(clean)
    assert outcome(agent.does(discard)) == outcome(agent.last_reply) == outcome(agent.stop()) == "silent"
    undo(clean)
    after = files_in(clean.home, without=(".git", ".local", "node_modules", "dist", "build")), git_picture(clean)
    assert after == before


MINE = "person: echo mine >> src/app.py"


@pytest.mark.parametrize(
    ("steps", "discard", "expected"),
    [
        ([EDIT, EDIT], "git checkout src/app.py", "silent"),
        ([MINE, EDIT], "git checkout src/app.py", "ask"),
        ([EDIT, MINE], "git checkout src/app.py", "ask"),
        ([EDIT, MINE, EDIT], "git checkout src/app.py", "ask"),
        ([EDIT, "person: sed -i s/more/mine/ src/app.py"], "git checkout src/app.py", "ask"),
        ([EDIT, "person: touch src/app.py"], "git checkout src/app.py", "silent"),
        ([MINE, "git commit -qam mine", EDIT], "git reset --hard", "silent"),
        ([MINE, "git stash -q", "git stash pop -q"], "git reset --hard", "ask"),
        ([EDIT, "git stash -q", "git stash pop -q"], "git reset --hard", "silent"),
        ([MINE, "git stash -q"], "git stash drop", "ask"),
        ([MINE, "git switch -qc side; git commit -qam a"], "git switch main && git branch -D side", "ask"),
        ([EDIT, "git switch -qc side; git commit -qam a"], "git switch main && git branch -D side", "silent"),
        (
            [BRANCH, "person: git branch -f side $(git commit-tree -p side -m b side^{tree})"],
            "git branch -D side",
            "ask",
        ),
        (["person: echo mine > a", "mv a src/b"], "git clean -f", "ask"),
        (["person: echo mine > a", "cp a src/b"], "git clean -f src", "silent"),
        (["person: echo mine > ~/a; sleep 0.1", "mv ~/a a"], "git clean -f", "ask"),
        (["person: echo mine > ~/a; sleep 0.1", "cp -p ~/a a"], "git clean -f", "silent"),
        (["person: mkdir lab; echo a > lab/a", "cd lab; git init -q; git add a; git commit -qm a"], "rm -r lab", "ask"),
        (["git init -q lab", "person: git -C lab commit -q --allow-empty -m a"], "rm -rf lab", "ask"),
        (["echo rows > dev.db", "person: echo newer > dev.db-wal"], "rm dev.db", "ask"),
        (["person: echo mine > ~/a", "echo more >> ~/a"], "rm ~/a", "ask"),
        (["person: echo mine > ~/a", "sed -i s/i/o/ ~/a"], "rm ~/a", "ask"),
        (["echo a > ~/a", "person: echo mine >> ~/a", "echo more >> ~/a"], "rm ~/a", "ask"),
        (["mkdir ~/try; echo a > ~/try/a", "person: echo mine > ~/try/b"], "rm -r ~/try", "ask"),
        (["person: echo mine > ~/b", "mkdir ~/try; mv ~/b ~/try"], "rm -r ~/try", "ask"),
        (["git worktree add -q ~/a", "person: echo mine > ~/a/b"], "git worktree remove -f ~/a", "ask"),
        (["git worktree add -q ~/a", "cd ~/a; echo a >> README.md"], "git worktree remove -f ~/a", "silent"),
        ([EDIT], "rm -rf .", "ask"),
        ([EDIT], "rm -rf .git", "ask"),
    ],
)
def test_work_that_the_person_has_had_a_hand_in_is_theirs(clean, agent, steps, discard, expected):
    for step in steps:
        if step.startswith("person: "):
            time.sleep(0.02)  # The clock that stamps files is coarse.
            clean.sh(step.removeprefix("person: "))
        else:
            agent.does(step)
    assert outcome(agent.tries(discard)) == expected


def test_an_ask_names_only_the_work_of_others_and_says_whose_it_is(clean, agent):
    agent.write("README.md", "own\n")
    Actor(clean, "0199aabb-7e57-4c1d-9c2b-1234abcd5678").write("src/app.py", "another's\n")
    first_line = agent.tries("git reset --hard").reason.splitlines()[0]
    assert "in 1 file: src/app.py" in first_line and "README" not in first_line
    assert "another agent session (claude-code abcd5678)" in first_line


def test_what_two_sessions_may_have_made_is_neithers(clean, agent):
    other = Actor(clean, "other")
    other.prompt()
    theirs = other.start()
    agent.run(EDIT)
    agent.write("README.md", "own\n")
    assert outcome(agent.tries("git restore src/app.py")) == "ask"
    other.end(theirs)
    assert outcome(agent.tries("git restore src/app.py")) == outcome(other.tries("git restore src/app.py")) == "ask"
    assert outcome(agent.tries("git restore README.md")) == "silent"


def test_a_fault_in_telling_whose_it_is_leaves_the_ask(clean, agent, monkeypatch):
    agent.does(EDIT)
    monkeypatch.setattr(Whose, "claims_on", None)
    envelope = clean.envelope("git reset --hard").replace('"s"', '"one"')
    reply = Reply(agent.deliver(envelope.encode()))
    assert (reply.decision, "Fence failed" in reply.notice) == ("ask", True)


def test_a_subagents_work_is_the_sessions(clean, agent):
    call = {"tool_name": "Bash", "tool_input": {"command": "./make"}, "tool_use_id": "sub", "agent_id": "a1"}
    agent.send("PreToolUse", **call)
    clean.sh(EDIT)
    agent.send("PostToolUse", **call)
    assert outcome(agent.tries("git reset --hard")) == "silent"


@pytest.mark.parametrize("is_old", [True, False], ids=["old hook", "declined call"])
def test_a_call_whose_end_is_not_reported_owns_nothing(clean, is_old):
    agent = Actor(clean, is_old=is_old)
    agent.prompt()
    agent.start()
    clean.sh(EDIT)
    agent.run("true")
    assert outcome(agent.tries("git reset --hard")) == "ask"


def test_without_a_hook_for_prompts_the_agents_own_turn_ids_count(clean):
    agent = Actor(clean)

    def call(event, command, turn):
        return agent.send(event, tool_name="Bash", tool_input={"command": command}, tool_use_id=command, prompt_id=turn)

    call("PreToolUse", "./make", "first")
    clean.sh(EDIT)
    call("PostToolUse", "./make", "first")
    turns = ("first", "second", "second")
    assert [outcome(call("PreToolUse", "git reset --hard", turn)) for turn in turns] == ["silent", "ask", "ask"]


def test_without_undo_nothing_is_the_agents_own(clean, agent):
    agent.does(EDIT)
    clean.write(clean.config, "schema: 2\nsnapshots: false")
    assert outcome(agent.tries("git reset --hard")) == "ask"


@pytest.mark.parametrize("damage", ["", "\0\0\0", '\n{"event":"end"}', '\n{"version":9,"event":"prompt","time":9e9}'])
def test_a_damaged_line_in_the_memory_is_passed_over(clean, agent, damage):
    (file,) = (clean.state / "sessions").iterdir()
    file.write_text(file.read_text() + damage)
    agent.does(EDIT)
    assert outcome(agent.tries("git reset --hard")) == "silent"
    file.unlink()
    assert outcome(agent.tries("git reset --hard")) == "ask"


def test_a_named_file_of_the_persons_gets_one_notice_with_its_undo(dirty):
    agent = Actor(dirty)
    agent.prompt()
    after = agent.does("rm -r notes.txt drafts")
    notice = agent.last_reply.notice
    assert "notes.txt" in notice and "drafts/one.md" in notice and not (after.notice or agent.last_reply.decision)
    undo(dirty, re.search(r"fence undo (\w+)", notice)[1])
    assert dirty.sh("cat notes.txt drafts/one.md") == "ideas\ntext\n"


def test_what_else_that_call_destroys_is_still_told(dirty):
    told = Actor(dirty).run("rm notes.txt .env", "rm notes.txt; ./unreadable").notice
    assert "Deleted: .env\n" in told


def test_a_subagents_notice_reaches_the_person(dirty):
    agent = Actor(dirty)
    agent.prompt()
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "rm notes.txt"}, agent_id="a1")
    assert "notes.txt" in agent.stop().notice


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [("a.txt", "a", "notice"), ("a.txt", "", "silent"), ("yarn.lock", "a", "silent"), ("app", "\x7fELF\0", "silent")],
)
def test_only_work_is_worth_a_notice(clean, name, content, expected):
    clean.write(name, content).chmod(0o755)
    assert outcome(clean.hook(f"rm {name}")) == expected


def test_a_rule_can_match_on_whose_work_it_is(clean, agent):
    clean.write(".fence.yaml", "schema: 2\nrules: [{id: hands-off, effect: deny, match: {whose: other-agent}}]")
    agent.write("own.txt", "a")
    Actor(clean, "other").write("theirs.txt", "b")
    assert (outcome(agent.tries("rm own.txt")), outcome(agent.tries("rm theirs.txt"))) == ("silent", "deny")


def test_codex_is_not_refused_its_own_scraps(clean):
    def send(event, command):
        envelope = clean.envelope(command).replace("PreToolUse", event)
        return Reply(clean.fence("hook", "codex", stdin=envelope).stdout)

    send("PreToolUse", "./make")
    clean.sh("echo a > a.txt")
    send("PostToolUse", "./make")
    assert send("PreToolUse", "git clean -f").json == {}
    clean.sh("echo b > b.txt")
    assert send("PreToolUse", "git clean -f").decision == "deny"
