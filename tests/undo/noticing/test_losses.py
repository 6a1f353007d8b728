"""A script that Fence cannot read runs between the two hooks. Losses are told and undone, and everyday work is silent."""

import re
import sqlite3
from contextlib import closing

import pytest

from fence.undo.store import Store
from support.acting import Actor, changes, files_in, git_picture
from support.undoing import listed, undo

TEXT = "".join(f"line {number} of the notes\n" for number in range(20))


@pytest.fixture(params=[False, True], ids=["scan", "watcher"])
def agent(dirty, request):
    dirty.write("notes.txt", TEXT)
    actor = Actor(dirty, watches=request.param)
    assert not actor.prompt().notice
    return actor


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("rm notes.txt", "Deleted: notes.txt"),
        (": > .env", "Emptied: .env"),
        ("echo > notes.txt", "Emptied: notes.txt"),
        ("rm notes.txt; seq 0 20 | sed 's/.*/notes the of & line/' > README.md", "Deleted: notes.txt"),
        ("git stash clear; echo formatted >> src/util.py", "Dropped: the stash"),
        ("git checkout -q src/app.py", "Put back to the committed state: src/app.py"),
        ("git show HEAD:src/app.py > new; mv new src/app.py", "Put back to the committed state: src/app.py"),
        ("git clean -qfdx", "Deleted: .env, dev.db, drafts/one.md, notes.txt"),
        ("rm -r src drafts; echo other > README.md; chmod 600 docs/guide.md", "Deleted: drafts/one.md, src/app.py\n"),
        ("rm notes.txt; ln -s README.md notes.txt", "Deleted: notes.txt"),
        ("rm -r drafts; echo file > drafts", "Deleted: drafts/one.md"),
        ("git stash -q; git stash drop -q", "src/app.py"),
        ("git stash clear", 'Dropped: the stash "WIP on main'),
        ("git branch -qD unmerged", "Dropped: the branch unmerged"),
        ("git branch -qD unmerged; git reflog expire --expire=now --all; git gc -q --prune=now", "unmerged"),
        ("rm -rf .git", "Deleted: .git with its history"),
        ("rm -rf .git/objects", "Deleted: .git with its history"),
        ("rm -rf .git; git init -q -b other; git add -A; git commit -qm fresh", "Deleted: .git with its history"),
        ("rm -rf ./* ./.[a-z]*", ".git with its history, .env"),
    ],
)
def test_a_loss_is_told_and_comes_back(dirty, agent, script, named):
    before = files_in(dirty.project), git_picture(dirty)
    reply = agent.run(script)
    assert named in reply.notice and named in reply.context
    assert f"fence undo {listed(dirty)[0]['id']}" in reply.notice
    undo(dirty)
    after = files_in(dirty.project), git_picture(dirty)
    if "reflog expire" in script:  # The script itself has emptied the list of stashes.
        before, after = ((files, re.sub(r".*stash.*\n", "", git)) for files, git in (before, after))
    assert after == before
    dirty.sh("git fsck")
    assert "Nothing to undo" in undo(dirty)


@pytest.mark.parametrize(
    "script",
    [
        "echo more >> notes.txt; sed -i s/unsaved/edited/ src/app.py",
        "sed -i 's/^/    /' notes.txt src/app.py",
        "mv notes.txt docs/notes.md; mv drafts archive",
        "sed 's/notes/ideas/' notes.txt > ideas.txt; rm notes.txt",
        "cat notes.txt >> drafts/one.md; rm notes.txt",
        "sort -r notes.txt > sorted.txt; rm notes.txt",
        "tr '\\n' ' ' < notes.txt | fold -sw 7 > folded.txt; rm notes.txt",
        "gzip notes.txt",
        "git stash pop -q; sed -i 's/^/  /' src/util.py",
        "git add -A; git commit -qm all",
        "git add -A; git commit -qm all; git switch -q unmerged",
        "git add -A; git commit -qm all; git rm -q notes.txt; git commit -qm less",
        "sed -i 's/unsaved/  unsaved;/' src/app.py; git commit -qam formatted",
        "git stash -q",
        "git stash -qu",
        "git stash -q; git switch -q unmerged",
        "git stash pop -q",
        "git switch -q unmerged",
        "git add -A; git reset -q",
        "git branch -qd merged",
        "git branch -m unmerged renamed",
        "git merge -q --ff-only unmerged; git branch -qd unmerged",
        "git commit -q --amend -m reworded",
        "git gc -q",
        "rm -r node_modules dist build run.log docs README.md",
        "echo drafts >> .gitignore; : > .gitignore",
        "rm notes.txt; echo 'line 0 of the notes' > notes.txt",
    ],
)
def test_everyday_work_is_silent(dirty, agent, script):
    reply = agent.run(script)
    assert (reply.notice, reply.context, agent.stop().notice) == ("", "", "")


@pytest.mark.parametrize(
    ("edit", "is_told"), [("#   README.md\n", False), ("# 'README.md';\n", False), ("# !\n", True)]
)
def test_a_formatter_may_take_out_an_edit_that_was_only_format(clean, edit, is_told):
    clean.write("README.md", edit)
    assert bool(Actor(clean).run("git checkout -q README.md").notice) == is_told


@pytest.mark.parametrize(("tool", "is_told"), [("Edit", False), ("Write", True)])
def test_an_edit_may_end_at_the_committed_text(dirty, agent, tool, is_told):
    arguments = {"old_string": "unsaved\n", "new_string": ""} if tool == "Edit" else {"content": "# src/app.py\n"}
    call = agent.start(tool=tool, file_path=str(dirty.path("src/app.py")), **arguments)
    dirty.write("src/app.py", "# src/app.py\n")
    assert bool(agent.end(call).notice) == is_told


@pytest.mark.parametrize(
    ("name", "script", "is_told"),
    [
        ("tmp/plan.md", "rm -r tmp", True),
        ("tmp/work/dev.sqlite", "rm -r tmp", True),
        ("tmp/upload.png", "rm -r tmp", False),
        ("static/app-3f2a1b.js", "rm static/*; echo new > static/app-9c8d7e.js", False),
        ("static/3f2a1b.js", "rm static/*; echo new > static/9c8d7e.js", False),
        ("static/mine.js", "rm static/*; echo new > static/app-9c8d7e.js", True),
        ("unignored/app-3f2a1b.js", "rm unignored/*; echo new > unignored/app-9c8d7e.js", True),
        ("app.py___jb_tmp___", "rm app.py*", False),
        ("config.sample", "rm config.sample", True),
    ],
)
def test_what_a_program_makes_again_is_saved_but_not_told(clean, name, script, is_told):
    clean.sh("printf 'tmp/\\nstatic/\\n' >> .gitignore")
    clean.write(name, TEXT)
    assert bool(Actor(clean).run(script).notice) == is_told
    undo(clean, name)
    assert clean.path(name).read_text() == TEXT


@pytest.mark.parametrize(("name", "is_told"), [("reports/a.html", False), ("reports/.env", True), ("a.html", True)])
def test_an_ignored_file_that_another_sessions_command_made_is_nobodys_work(clean, name, is_told):
    clean.sh("echo reports/ >> .gitignore")
    Actor(clean, "earlier").run(f"mkdir reports; echo KEY=made > {name}")
    assert bool(Actor(clean).run(f"rm {name}").notice) == is_told


@pytest.mark.parametrize(
    ("resolved", "is_told"),
    [("true", False), ("echo by hand > README.md", True), ("echo by hand > README.md; git add README.md", True)],
)
@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_aborting_a_merge_loses_only_what_was_resolved(clean, operation, resolved, is_told):
    for branch in ("other", "mine"):
        clean.sh(
            f"git switch -qc {branch} main; echo {branch} | tee README.md {branch}.txt; git add .; git commit -m a"
        )
    clean.sh(f"git {operation} other || true; {resolved}")
    notice = Actor(clean).run(f"git {operation} --abort").notice
    assert (bool(notice), ".txt" in notice) == (is_told, False)


@pytest.mark.parametrize(
    ("made", "is_told"),
    [
        (["git stash -q"], True),
        (["echo more >> src/app.py", "git stash -q"], True),
        (["echo more >> src/app.py; git stash -q"], True),
        (["git stash -qu -- notes.txt"], True),
        (["echo more >> README.md", "git stash -q -- README.md"], False),
        (["echo new > new.txt", "git stash -qu -- new.txt"], False),
        (["git switch -qc side; git add notes.txt; git commit -qm notes", "git switch -q main"], True),
        (["git switch -qc side; echo a > a; git add a; git commit -qm a", "git switch -q main"], False),
        (
            [
                "git switch -q unmerged; git commit -q --allow-empty -m a; git switch -q main",
                "git branch -m unmerged side",
            ],
            True,
        ),
    ],
)
def test_a_stash_or_branch_of_the_agents_may_hold_the_persons_work(dirty, agent, made, is_told):
    for script in made:
        assert not agent.run(script).notice
    assert bool(agent.run("git branch -qD side || git stash drop -q").notice) == is_told


def test_a_pruned_rewrite_is_no_destroyed_repository(clean):
    commit = clean.sh("git update-ref -d refs/remotes/origin/main; git rev-parse HEAD")
    notice = Actor(clean).run("git reset -q HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now").notice
    assert "Dropped: the branch main\n" in notice and ".git" not in notice
    undo(clean)
    assert commit in clean.sh("git rev-parse --branches")


def test_commits_to_a_repository_that_took_the_destroyed_ones_place_stay(clean):
    log = clean.sh("git log main")
    Actor(clean).run("rm -rf .git; git init -q; git add -A; git commit -qm fresh")
    later = clean.sh("git commit -q --allow-empty -m later; git rev-parse HEAD")
    assert f"as the branch main-{later[:10]}" in undo(clean)
    assert clean.sh("git log main") == log and clean.sh(f"git rev-parse main-{later[:10]}") == later


def test_a_loss_of_very_many_files_reads_few_of_them(clean, monkeypatch):
    agent = Actor(clean)
    agent.run("mkdir made; cd made; seq 300 | split -l 1")
    clean.sh("mkdir data; cd data; seq 1000 2999 | split -a 3 -l 1")
    read = []
    monkeypatch.setattr(Store, "read", lambda store, digest, real=Store.read: read.append(1) or real(store, digest))
    assert "and 1,990 more" in agent.run("rm -r data; echo other text > new.txt").notice
    assert len(read) < 600


@pytest.mark.parametrize(
    ("made", "wiped", "is_told"),
    [
        ("echo scrap > scrap.txt", "rm scrap.txt", False),
        ("echo edit >> src/util.py", "git checkout -q src/util.py", False),
        ("echo edit >> src/util.py; git add src/util.py", "git checkout -q HEAD src/util.py", False),
        ("git commit -qam saved; echo edit >> src/app.py", "git checkout -q src/app.py", False),
        ("git branch mine $(git commit-tree -m mine HEAD^{tree})", "git branch -qD mine", False),
        ("git init -q inner; cd inner; echo a > a; git add a; git commit -qm a", "rm -rf inner", False),
        ("cp notes.txt kept.txt", "rm notes.txt", False),
        ("echo edit >> src/app.py", "git checkout -q src/app.py", True),
        ("mv notes.txt moved.txt", "rm moved.txt", True),
        ("git stash pop -q", "git checkout -q src/util.py", True),
    ],
)
def test_only_work_that_the_agent_did_not_make_is_told(dirty, agent, made, wiped, is_told):
    assert not agent.run(made).notice
    before = files_in(dirty.project)
    assert bool(agent.run(wiped).notice) == is_told
    if not made.startswith("cp"):
        undo(dirty)
        assert files_in(dirty.project) == before


def test_the_agents_file_is_the_persons_once_they_have_edited_it(dirty, agent):
    agent.write("plan.md", "the agent's\n")
    dirty.write("plan.md", "the agent's, and mine\n")
    assert "plan.md" in agent.run("rm plan.md").notice


def test_another_sessions_work_is_not_the_agents_own(dirty, agent):
    Actor(dirty, "two").write("plan.md", "of the other agent\n")
    assert "plan.md" in agent.run("rm plan.md").notice


def test_a_call_that_fails_is_looked_at_too(dirty, agent):
    call = agent.start()
    dirty.sh("rm notes.txt")
    reply = agent.end(call, "PostToolUseFailure", error="Exit code 1")
    assert reply.json["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure" and "notes.txt" in reply.context


def test_a_staged_draft_that_is_in_no_file_is_a_loss(clean):
    clean.sh("echo draft > README.md; git add README.md; echo later > README.md")
    agent = Actor(clean)
    assert "the staged version of README.md" in agent.run("git reset -q").notice
    undo(clean)
    assert clean.sh("git show :README.md; cat README.md") == "draft\nlater\n"
    assert not agent.run("git add README.md").notice


@pytest.mark.parametrize("setting", ["* text=auto eol=crlf", "*.md filter=rot"])
def test_a_file_whose_bytes_git_changes_is_copied_and_a_checkout_of_it_is_silent(clean, setting):
    clean.write(".gitattributes", setting + "\n")
    clean.sh("for way in clean smudge; do git config filter.rot.$way 'tr a-zA-Z n-za-mN-ZA-M'; done")
    clean.sh("git add --renormalize .; git add -A; git commit -qm rules; git switch -qc less; git rm -q README.md")
    clean.sh("git commit -qm less; git switch -q main; sleep 1; git status")
    agent = Actor(clean)
    before = files_in(clean.project)
    agent.prompt()
    assert not agent.run("git switch -q less").notice
    undo(clean, "--turn")
    assert files_in(clean.project) == before


def test_tidying_up_does_not_hide_the_loss_before_it(dirty, agent):
    agent.run("rm notes.txt")
    agent.write("scrap.txt", "scrap\n")
    agent.run("rm scrap.txt", "rm scrap.txt")
    assert "Passed over `rm scrap.txt`" in undo(dirty)
    assert (dirty.path("notes.txt").exists(), dirty.path("scrap.txt").exists()) == (True, False)


def test_undo_leaves_later_work_on_a_file_that_the_call_only_edited(dirty, agent):
    agent.run("rm notes.txt; echo generated >> README.md")
    dirty.sh("echo mine >> README.md")
    assert "leave    README.md" in undo(dirty)
    assert dirty.path("README.md").read_text().endswith("mine\n") and dirty.path("notes.txt").exists()


def test_what_the_person_deletes_is_no_loss_but_can_be_had_back_by_name(dirty, agent):
    agent.run("true")
    dirty.sh("rm notes.txt")
    assert not (agent.run("true").notice or agent.last_reply.notice)
    assert "Nothing to undo" in undo(dirty)
    undo(dirty, "notes.txt")
    assert dirty.path("notes.txt").read_text() == TEXT


def test_a_declined_call_is_not_blamed_for_what_the_person_does_next(dirty, agent):
    agent.start("git reset --hard")
    assert agent.last_reply.decision == "ask"
    dirty.sh("rm notes.txt; echo newer >> src/app.py")
    assert not (agent.run("echo more >> README.md").notice or agent.prompt().notice)
    assert "Nothing to undo" in undo(dirty)
    undo(dirty, "--to", "1h")
    assert dirty.sh("git diff --name-only; tail -1 src/app.py") == "src/app.py\nnewer\n"


@pytest.mark.parametrize(("event", "is_told"), [("stop", True), ("prompt", False)])
def test_a_call_whose_end_is_never_reported_may_have_been_declined_or_interrupted(dirty, agent, event, is_told):
    agent.start()
    dirty.sh("rm notes.txt")
    assert ("notes.txt" in getattr(agent, event)().notice) == is_told
    undo(dirty)
    assert dirty.path("notes.txt").exists()


def test_a_dev_server_is_not_blamed_for_what_the_person_does_between_turns(dirty, agent):
    agent.run("echo up > status.txt", "./serve", run_in_background=True)
    agent.stop()
    dirty.sh("rm notes.txt; echo mine >> README.md")
    assert changes(dirty) == {"status.txt": "added"} and not agent.prompt().notice
    undo(dirty, "--to", "1h")
    assert not dirty.path("notes.txt").exists() and "mine" in dirty.path("README.md").read_text()


def test_undo_says_when_it_replaces_later_work(dirty, agent):
    agent.run("rm notes.txt .env")
    dirty.write("notes.txt", "written anew\n")
    assert "restore  .env\n  replace  notes.txt, which has changed since\n" in undo(dirty, listed(dirty)[0]["id"])


def test_a_loss_is_undone_even_if_the_agent_died_in_the_call(dirty, agent):
    agent.start()
    dirty.sh("rm notes.txt")
    undo(dirty)
    assert dirty.path("notes.txt").exists() and not agent.prompt().notice


@pytest.mark.parametrize(
    ("command", "arguments", "is_told"),
    [("./serve", {"run_in_background": True}, True), ("./serve & sleep 1", {}, True), ("./serve && true", {}, False)],
)
def test_a_command_in_the_background_stays_under_suspicion(dirty, agent, command, arguments, is_told):
    agent.run("true", command, **arguments)
    dirty.sh("rm notes.txt; echo mine >> README.md")
    assert ("notes.txt" in agent.stop().notice) == is_told
    undo(dirty)
    assert dirty.path("notes.txt").exists() == is_told and "mine" in dirty.path("README.md").read_text()


def test_parallel_calls_tell_a_loss_once(dirty, agent):
    first, second = agent.start("./one"), agent.start("./two")
    dirty.sh("rm notes.txt")
    notices = [agent.end(second).notice, agent.end(first).notice, agent.stop().notice]
    assert ["notes.txt" in notice for notice in notices] == [True, False, False]


def test_a_file_that_is_missing_only_while_a_call_runs_is_not_lost(dirty, agent):
    slow = agent.start("./slow")
    dirty.sh("mv notes.txt ~/aside")
    assert not agent.write("new.txt", "new\n").notice
    dirty.sh("mv ~/aside notes.txt")
    assert not agent.end(slow).notice


def test_a_predicted_move_out_of_the_workspace_is_no_loss(dirty, agent):
    assert not agent.run("mv notes.txt ~/Documents", "mv notes.txt ~/Documents").notice


def test_an_old_hook_notices_at_the_next_call_and_undo_needs_none(dirty):
    agent = Actor(dirty, is_old=True)
    before = files_in(dirty.project)
    agent.run("rm notes.txt")
    agent.run("true", "ls")
    assert "notes.txt" in agent.last_reply.notice and "notes.txt" in agent.last_reply.context
    undo(dirty)
    agent.run("git clean -qfdx; git checkout -q .")
    undo(dirty)
    assert files_in(dirty.project) == before


def test_a_folder_without_git(bare):
    bare.write("thesis/one.tex", TEXT).chmod(0o640)
    bare.write("node_modules/pad/index.js")
    before = files_in(bare.project)
    assert "Deleted: thesis/one.tex\n" in Actor(bare).run("rm -r ./*").notice
    undo(bare)
    assert files_in(bare.project) == before


def test_the_whole_workspace_comes_back(dirty, agent):
    before = files_in(dirty.project), git_picture(dirty)
    snapshot = re.search(r"fence undo (\w+)", agent.run("rm -rf ~/project").notice)[1]
    assert dirty.fence("undo", snapshot, "--yes", cwd=dirty.home).returncode == 0
    assert (files_in(dirty.project), git_picture(dirty)) == before


def test_a_submodules_work_and_its_repository(clean):
    clean.sh("git init -q ~/lib; cd ~/lib; echo a > a; echo b > b; git add .; git commit -qm a")
    clean.sh("git -c protocol.file.allow=always submodule add -q ~/lib sub; git commit -qm sub; echo mine >> sub/a")
    agent = Actor(clean)
    before = files_in(clean.project), git_picture(clean), git_picture(clean, clean.path("sub"))
    for script in ("git -C sub checkout -q .", "rm -rf sub", "rm -rf sub .git"):
        assert "sub/a" in agent.run(script).notice
        undo(clean)
        assert (files_in(clean.project), git_picture(clean), git_picture(clean, clean.path("sub"))) == before


def test_a_submodule_that_is_only_put_away_has_lost_nothing(clean):
    clean.sh("git init -q ~/lib; cd ~/lib; echo a > a; git add .; git commit -qm a")
    clean.sh("git -c protocol.file.allow=always submodule add -q ~/lib sub; git commit -qm sub")
    agent = Actor(clean)
    agent.prompt()
    clean.sh("echo mine >> sub/a; git -C sub commit -qam mine; git commit -qam newer")
    assert not agent.run("git submodule deinit -q sub").notice


def test_a_call_in_another_worktree_is_covered_there(dirty, agent):
    tree = dirty.path("~/trees/dirty")
    assert "~/trees/dirty/README.md" in agent.run(f"git -C {tree} checkout -q .", f"cd {tree} && ./clean").notice
    assert dirty.fence("undo", "--yes", cwd=tree).returncode == 0
    assert "unsaved" in (tree / "README.md").read_text()


def test_a_linked_worktree_as_the_workspace(dirty):
    dirty.project = dirty.path("~/trees/dirty")
    agent = Actor(dirty, watches=True)
    before = files_in(dirty.project), git_picture(dirty)
    for script in ("git branch -qD unmerged", "rm -rf ~/project/.git", "rm -rf .git ./*"):
        assert agent.run(script).notice
        undo(dirty)
        assert (files_in(dirty.project), git_picture(dirty)) == before


def test_a_database_that_an_app_has_open_comes_back_with_its_newest_rows(clean):
    with closing(sqlite3.connect(clean.path("dev.db"), isolation_level=None)) as app:
        app.executescript("pragma journal_mode = wal; create table t (x); insert into t values (1)")
        agent = Actor(clean, watches=True)
        agent.prompt()
        app.execute("insert into t values (2)")
        assert "Deleted: dev.db\n" in agent.run("rm dev.db*").notice
    undo(clean)
    with closing(sqlite3.connect(clean.path("dev.db"))) as database:
        assert database.execute("select x from t").fetchall() == [(1,), (2,)]


def test_a_database_that_closes_its_journal_has_lost_nothing(clean):
    app = sqlite3.connect(clean.path("dev.db"), isolation_level=None)
    app.executescript("pragma journal_mode = wal; create table t (x); insert into t values (1)")
    agent = Actor(clean)
    call = agent.start()
    app.close()
    assert not clean.path("dev.db-wal").exists() and not agent.end(call).notice


def test_names_stay_text_in_a_notice(dirty, agent):
    dirty.write("odd\x1b[2J\nname", "work\n")
    assert "odd\\x1b[2J\\nname" in agent.run("rm odd*").notice
