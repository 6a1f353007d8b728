"""A bare undo takes back the newest call that really ran, and an ask promises undo only for what is held."""

import pytest

from support.undoing import destroy, listed, undo

PROMISE = "`fence undo` can bring it back"


@pytest.mark.parametrize(
    ("declined", "meanwhile"),
    [
        ("git reset --hard", "echo newer >> src/app.py"),
        ("git reset --hard", "sed -i '$a newer' src/app.py"),
        ("git checkout .", "git commit -qam saved; sed -i s/unsaved/newer/ src/app.py"),
        ("git reset --hard", "git stash -q"),
        ("git clean -fd", "sed -i '$a newer' drafts/one.md"),
        ("git clean -fd", "git stash -qu"),
        ("git clean -fd", "git switch -qc aside; git add drafts; git commit -qm aside; git switch -q -"),
        ("rm .env", "sed -i s/3000/4000/ .env"),
        ("rm -rf src", "rm src/util.py"),
        ("> src/app.py", "echo newer >> src/app.py"),
    ],
)
def test_a_declined_call_is_passed_over(dirty, declined, meanwhile):
    destroy(dirty, "rm notes.txt")
    assert dirty.hook(declined).decision == "ask"
    dirty.sh(meanwhile)
    look = "git diff HEAD; cat .env drafts/one.md || true"
    before = dirty.sh(look)
    assert f"If it did: fence undo {listed(dirty)[0]['id']}" in undo(dirty)
    assert (dirty.path("notes.txt").read_text(), dirty.sh(look)) == ("ideas\n", before)


@pytest.mark.parametrize(
    ("command", "meanwhile", "file"),
    [
        ("git reset --hard", "echo newer >> src/app.py", "src/app.py"),
        ("rm .env", "echo OTHER=1 > .env", ".env"),
        ("rm -rf src", "git checkout src", "src/app.py"),
        ("git show HEAD:src/app.py > src/app.py", "true", "src/app.py"),
    ],
)
def test_a_call_that_ran_is_undone_whatever_came_after(dirty, command, meanwhile, file):
    before = dirty.path(file).read_text()
    destroy(dirty, command)
    dirty.sh(meanwhile)
    undo(dirty)
    assert dirty.path(file).read_text() == before


def test_a_one_line_edit_that_was_declined_and_then_changed_again_stays(clean):
    clean.sh("echo 'timeout = 10' > settings.py; git add .; git commit -qm ten; echo 'timeout = 30' > settings.py")
    assert clean.hook("git reset --hard").decision == "ask"
    clean.write("settings.py", "timeout = 60\n")
    assert "Nothing to undo" in undo(clean)


@pytest.mark.parametrize(("then", "entries"), [("pop", 0), ("drop", 1)])
def test_a_stash_that_was_popped_instead_is_not_made_again(clean, then, entries):
    clean.sh("echo mine >> README.md; git stash -q")
    assert clean.hook("git stash drop").decision == "ask"
    clean.sh(f"git stash {then}")
    undo(clean)
    assert len(clean.sh("git stash list").splitlines()) == entries


SETTINGS = "printf 'A=1\\nB=2\\nC=3\\nAPI_KEY=%s\\n'"


@pytest.mark.parametrize(
    ("state", "command", "meanwhile", "file"),
    [
        (f"{SETTINGS} mine > .env; {SETTINGS} > .env.example", "rm .env && cp .env.example .env", "true", ".env"),
        (f"{SETTINGS} mine > .env; {SETTINGS} other > .env.new", "mv .env.new .env", "true", ".env"),
        ("mkdir d; echo mine > d/a; ln -s a d/link", "find d -type f -delete", "true", "d/a"),
        ("seq 9 > n; git add n; git commit -qm n; seq 5 > n", "git reset --hard", "echo newer >> n", "n"),
    ],
)
def test_a_loss_that_leaves_most_lines_in_place_is_undone(clean, state, command, meanwhile, file):
    clean.sh(state)
    before = clean.path(file).read_text()
    destroy(clean, command)
    clean.sh(meanwhile)
    undo(clean)
    assert clean.path(file).read_text() == before


def test_an_overwrite_with_nearly_the_same_text_is_undone(dirty):
    lines = "".join(f"line {number}\n" for number in range(20))
    plan = dirty.write("~/Documents/plan.txt", lines + "mine\n")
    dirty.write("draft.txt", lines + "theirs\n")
    destroy(dirty, "cp draft.txt ~/Documents/plan.txt")
    undo(dirty)
    assert plan.read_text() == lines + "mine\n"


def test_a_call_that_fence_refused_is_passed_over_but_kept(dirty):
    assert dirty.hook("rm .env", agent="codex").decision == "deny"
    dirty.sh("rm .env")
    assert "Nothing to undo" in undo(dirty)
    undo(dirty, listed(dirty)[0]["id"])
    assert dirty.path(".env").exists()


@pytest.mark.parametrize(
    ("command", "promise"),
    [
        ("git reset --hard", PROMISE),
        ("git branch -D unmerged; rm .env", PROMISE),
        ("rm .env; terraform destroy", "`fence undo` can bring back only .env, and not the rest."),
        ("rm README.md && terraform destroy", None),
        ("rm README.md; git push -f", None),
        ("rm README.md; git reflog expire --expire=now --all", None),
        ("rm README.md; echo x >> ~/.bashrc", None),
        ("rm README.md; chmod 777 src", None),
        ("rm README.md; git switch -c a && git commit -am a && git switch main && git branch -D a", None),
    ],
)
def test_undo_is_promised_for_each_loss_by_itself(dirty, command, promise):
    reply = dirty.hook(command)
    assert reply.decision == "ask"
    assert promise in reply.reason if promise else "`fence undo`" not in reply.reason


def test_the_promise_for_an_edit_names_its_snapshot(dirty):
    reply = dirty.hook(tool="Write", file_path=".env", content="x")
    assert f"`fence undo {listed(dirty)[0]['id']}` can bring it back" in reply.reason


def test_a_rule_on_a_command_promises_undo_only_for_that_commands_files(dirty):
    dirty.write(dirty.config, "schema: 2\nrules: [{id: mine, effect: ask, match: {run: [rm, deploy]}}]")
    assert PROMISE in dirty.hook("rm notes.txt").reason
    assert "can bring back only notes.txt," in dirty.hook("unlink notes.txt; deploy").reason
