"""The quiet ways in which git destroys the only copy. Each command really runs, and is undone."""

import pytest

from support.undoing import undo

OTHER = """git switch -qc other; echo theirs > notes.md; echo theirs > .env; echo theirs > README.md; echo theirs > docs/guide.md
git add -f notes.md .env README.md docs; git commit -qm other; git switch -q main
"""
MERGING = "echo ours > README.md; git commit -qam ours; git merge other || true; "
REBASING = "echo ours > README.md; git commit -qam ours; git rebase other || true; "
MODULE = "git clone -q . ~/up; git -c protocol.file.allow=always submodule -q add ~/up lib; git commit -qm lib; "
TREE = "git worktree add -q ~/tree; "
STAGED = "echo MINE >> src/app.py; git add src"
NEWLY_IGNORED = "echo rows >> .gitignore; mkdir rows; echo MINE > rows/a.csv"
DRAFT = "echo 1 >> src/app.py; git add src; echo 2 >> src/app.py"
IGNORE_ALL = "echo '*' > ~/project/.git/info/exclude"
RESOLVED_BEFORE = "echo both > README.md; git commit -qam merged; git reset -q --hard HEAD~1; git merge other || true"
STAGED_ONLY = "echo MINE >> src/app.py; git add src; git show HEAD:src/app.py > src/app.py"


@pytest.mark.parametrize(
    ("state", "command", "twin"),
    [
        ("echo MINE > notes.md", "git checkout -f other", "git checkout -f main"),
        ("echo MINE > notes.md", "git reset --hard other", "git reset --hard"),
        ("echo MINE > notes.md", "git restore -s other .", "git restore -s other src"),
        ("echo MINE > notes.md", "git add -A && git reset --hard", "git add -u && git reset --hard"),
        ("echo MINE > .env", "git switch other", "git switch --no-overwrite-ignore other"),
        ("echo MINE > .env", "git merge other", "git merge main"),
        ("echo MINE > .env", "git rebase other", "git rebase HEAD~1"),
        ("echo MINE > .env", "git cherry-pick other~1 other || git cherry-pick --skip", "git cherry-pick HEAD"),
        (
            "git update-index --assume-unchanged README.md; echo MINE >> README.md",
            "git reset --hard",
            "git checkout src",
        ),
        ("git update-index --assume-unchanged docs/*; echo MINE >> docs/guide.md", "rm -r docs", "rm -r src"),
        (
            "git update-index --skip-worktree README.md; echo MINE >> README.md",
            "git checkout other -- .",
            "git reset --hard",
        ),
        (MODULE + "echo MINE >> lib/README.md", "git reset --hard --recurse-submodules", "git reset --hard"),
        (MODULE + "echo MINE >> lib/README.md", "git -c submodule.recurse=1 checkout .", "git checkout ."),
        (MODULE + "echo MINE > lib/new.py", "git submodule deinit -f lib", "git submodule update -f"),
        (MODULE + "echo MINE > lib/.env", "git rm -q lib", "git rm --cached lib"),
        (MERGING + "echo MINE >> src/app.py", "git checkout --theirs .", "git checkout --theirs README.md"),
        (MERGING + "echo MINE > README.md", "git reset --hard", "git add README.md"),
        (MERGING + "echo MINE >> src/app.py; git add src", "git merge --abort", "git merge --quit"),
        (REBASING + "echo MINE >> src/app.py", "git rebase --abort", "git merge --abort"),
        ("echo MINE >> src/app.py; git add src", "git reset --merge", "git reset --keep"),
        (STAGED_ONLY, "git reset --hard", "git checkout ."),
        (STAGED_ONLY, "git reset", "git commit -m keep && git reset"),
        ("echo MINE > new.py; git add new.py; rm new.py", "git reset --hard", "git stash"),
        (TREE + "echo MINE > ~/tree/.env", "git worktree remove ~/tree", "git worktree prune"),
        ("echo MINE > docs/.env", "git sparse-checkout set src", "git sparse-checkout set docs"),
        ("echo MINE > a.txt", "git clean -n --no-dry-run --forc", "git clean -f --dry"),
    ],
)
def test_it_is_asked_about_and_comes_back(clean, state, command, twin):
    def mine():
        return clean.sh("grep -rl MINE . ~/tree --exclude-dir=.git || true; git grep --cached -l MINE || true")

    clean.sh(OTHER + state)
    before = mine()
    assert clean.rule(twin) is None
    reply = clean.hook(command)
    assert (reply.decision, "`fence undo` can bring it back" in reply.reason) == ("ask", True)
    clean.sh(command)
    assert (bool(before), mine()) == (True, "")
    undo(clean)
    assert set(before.split()) == set(mine().split())


@pytest.mark.parametrize(
    ("state", "command", "twin"),
    [
        (STAGED, "git reset && git checkout .", "git reset && git add . && git checkout ."),
        (STAGED, "git restore --staged . && git restore .", "git restore --staged docs && git restore ."),
        (
            STAGED,
            "git stash && git stash pop && git checkout .",
            "git stash && git stash pop --index && git checkout .",
        ),
        ("echo MINE >> README.md", "git add . && git restore -S . && git restore .", "git add . && git restore ."),
        ("echo MINE > new.py; git add .", "git reset && git clean -fd", "git reset && git reset --hard"),
        (
            "echo MINE >> README.md",
            "git rm --cached README.md && git clean -f",
            "git rm --cached src/app.py && git clean -f",
        ),
        (
            MODULE + "echo MINE >> lib/README.md",
            "git stash && git reset --hard --recurse-submodules",
            "git stash && git reset --hard",
        ),
        ("echo MINE > src/new.py", "git add '*.py' && git reset --hard", "git add '*.md' && git reset --hard"),
        (NEWLY_IGNORED, "git reset --hard && git clean -fd", "git clean -fd"),
        (NEWLY_IGNORED, "git stash && git clean -fd", "git stash && git stash pop && git clean -fd"),
        (NEWLY_IGNORED, "rm .gitignore && git clean -fd", "echo more >> .gitignore && git clean -fd"),
        (
            NEWLY_IGNORED + "; git commit -qam ignore",
            "git switch other && git clean -fd",
            "git reset --hard && git clean -fd",
        ),
        ("echo '*.csv' > src/.gitignore; echo MINE > src/a.csv", "git stash -u && git clean -f", "git stash -u"),
    ],
)
def test_an_earlier_command_on_the_line_exposes_it(clean, state, command, twin):
    def mine():
        return clean.sh("grep -rl MINE . --exclude-dir=.git || true")

    clean.sh(OTHER + state)
    before = mine()
    assert clean.rule(twin) is None
    assert "`fence undo` can bring it back" in clean.hook(command).reason
    clean.sh(command)
    assert (bool(before), mine()) == (True, "")
    undo(clean)
    assert mine() == before


@pytest.mark.parametrize(
    ("state", "command"),
    [
        (MERGING, "git merge --abort"),
        (MERGING, "git checkout --theirs . && git reset --merge"),
        (MERGING + "echo MINE >> src/app.py", "git merge --abort"),
        (MERGING + "echo half > README.md", "git checkout --ours README.md"),
        (MERGING + "git checkout --theirs README.md; git add README.md", "git reset --hard"),
        (REBASING, "git rebase --skip; git rebase --abort"),
        ("echo theirs > .env", "git switch other"),
        ("echo MINE > notes.md", "git switch other"),
        ("echo MINE >> src/app.py; git add src", "git reset; git restore --staged src"),
        ("echo 1 >> src/app.py; git add src; echo 2 >> src/app.py", "git add -A; git commit -am more"),
        (TREE + "echo KEY=1 > .env; cp .env ~/tree; cp -r node_modules dist ~/tree", "git worktree remove ~/tree"),
        (
            TREE
            + "cd ~/tree; mkdir .idea; touch .idea/workspace.xml src/_version.py; ln -s ~/project/docs rows;"
            + IGNORE_ALL,
            "git worktree remove ~/tree",
        ),
        ("git mv README.md b.md; mv b.md c.md", "git reset"),
        ("echo new > b.md; git add b.md; mv b.md c.md", "git add -A"),
        ("git config core.autocrlf true; " + MERGING + "git checkout --theirs README.md", "git merge --abort"),
        ("git config rerere.enabled true; " + MERGING + RESOLVED_BEFORE, "git merge --abort"),
        ("echo ours > README.md; git commit -qam ours; git merge --squash other || true", "git reset --merge"),
        (MERGING, "git reset && git checkout ."),
        (DRAFT, "git add -A && git commit -m x && git reset HEAD~1"),
        (DRAFT, "git add . && git stash && git stash pop"),
        ("git tag v1", "git tag -d v1"),
    ],
)
def test_what_loses_nothing_is_silent(clean, state, command):
    clean.sh(OTHER + state)
    assert clean.rule(command) is None


@pytest.mark.parametrize(
    ("command", "is_dropped"),
    [
        ("git stash push --keep-index && true; git stash pop", False),
        ("git stash -k; git diff --cached; git stash pop", False),
        ("git stash; git stash pop", True),
        ("git stash -k --no-keep-index; git stash pop", True),
        ("git stash -k; git reset --hard; git stash pop", True),
    ],
)
def test_a_pop_drops_a_staged_draft_only_if_the_index_was_not_kept(clean, command, is_dropped):
    clean.sh("seq 20 > list; git add list; git commit -qm list; sed -i 1d list; git add list; echo 21 >> list")
    draft = clean.sh("git show :list")
    is_told = "staged version of list" in (clean.hook(command).notice or "")
    clean.sh(command)
    assert (is_told, clean.sh("git show :list") != draft) == (is_dropped, is_dropped)


def test_dropping_a_staged_draft_gives_a_notice_and_can_be_undone(clean):
    clean.sh("echo first > README.md; git add README.md; echo second > README.md")
    reply = clean.hook("git reset")
    assert (reply.decision, "Drops the staged version of README.md" in reply.notice) == (None, True)
    clean.sh("git reset")
    undo(clean)
    assert clean.sh("git show :README.md; cat README.md") == "first\nsecond\n"


@pytest.mark.parametrize(("edit", "decision"), [("true", "allow"), ("echo MINE >> README.md", "ask")])
def test_line_endings_that_git_added_are_no_edit(clean, edit, decision):
    clean.sh("git config core.autocrlf true; rm README.md; git checkout -q README.md; grep -q $'\\r' README.md")
    clean.sh(f"git update-index --assume-unchanged README.md; {edit}")
    assert clean.check("git reset --hard").decision == decision
