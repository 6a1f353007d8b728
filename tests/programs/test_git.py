"""Each way to lose work in git, beside its harmless twin."""

import pytest

from support.world import DISCARD, FORCE, NAMED, UNSAVED


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git reset --har", DISCARD),
        ("git reset --soft HEAD~1", None),
        ("git -C ~/trees/dirty reset --hard", DISCARD),
        ("git -C ~/trees/clean reset --hard", None),
        ("git -C $SOMEWHERE reset --hard", DISCARD),
        ("git checkout src/app.py", DISCARD),
        ("git checkout unmerged", None),
        ("git checkout HEAD~1 -- '*.py'", DISCARD),
        ("cd docs && git checkout .", None),
        ("cd docs && git restore :/", DISCARD),
        ("git restore . ':!src'", None),
        ("git checkout --theirs src/app.py", DISCARD),
        ("git checkout --theirs README.md", None),
        ("git switch --discard-changes merged", DISCARD),
        ("git switch -c new", None),
        ("git checkout-index -af", DISCARD),
        ("git read-tree --reset -u HEAD", DISCARD),
        ("git diff | git apply -R", DISCARD),
        ("git diff docs | git apply -R", None),
        ("git diff --name-only | xargs git checkout --", DISCARD),
        ("git -c alias.nuke='reset --hard' nuke", DISCARD),
        ("git stash && git reset --hard", None),
        ("git stash -u && git clean -fd", None),
        ("git stash && git clean -fd", DISCARD),
        ("git stash && git stash pop && git reset --hard", DISCARD),
        ("git add -A && git commit -m save && git reset --hard", None),
        ("git commit -am save; git reset --hard", DISCARD),
        ("git add docs && git commit -m save && git reset --hard", DISCARD),
        ("git add -A && git checkout -- .", None),
        ("cp src/app.py /tmp/app.py && git checkout src/app.py", None),
        ("git clone https://example.com/x.git sub && cd sub && git reset --hard", None),
        ("git clean -f", DISCARD),
        ("git clean -f notes.txt", NAMED),
        ("git clean -fd docs", None),
        ("git clean -fd -e notes.txt -e drafts", None),
        ("git clean -fX", DISCARD),
        ("git rm -f docs/guide.md", None),
        ("git mv src lib && git reset --hard", DISCARD),
        ("git commit -am wip && git reset HEAD~1 && git checkout .", DISCARD),
        ("git switch -c tmp && git commit -am t && git switch main && git branch -D tmp", DISCARD),
        ("git switch -c tmp && git commit -am t && git switch main && git merge tmp && git branch -D tmp", None),
        ("git config alias.nuke 'reset --hard' && git nuke", DISCARD),
        ("git diff HEAD | patch -R -p1", DISCARD),
        ("git diff HEAD | patch -p1", None),
        ("git archive HEAD | tar x", DISCARD),
        ("git archive HEAD | tar x -C /tmp/export", None),
        ("yes | git checkout -p", DISCARD),
        ("git ls-files --deleted | xargs git restore", None),
        ("git diff --name-only | grep '\\.md$' | xargs git checkout --", None),
        ("git add -A && git clean -fd", None),
    ],
)
def test_uncommitted_work(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git stash clear", DISCARD),
        ("git stash drop stash@{5}", None),
        ("git stash apply && git stash drop", None),
        ("git stash apply; git stash drop", DISCARD),
        ("git stash && git stash drop", DISCARD),
        ("git --namespace prune gc", None),
        ("git branch -D unmerged", DISCARD),
        ("git branch --delete --force unmerged", DISCARD),
        ("git branch -d unmerged", None),
        ("git branch -D merged missing", None),
        ("git merge unmerged && git branch -D unmerged", None),
        ("git branch | grep -v main | xargs git branch -D", DISCARD),
        ("git branch --merged | grep -v main | xargs git branch -D", None),
        ("git branch -f unmerged main", DISCARD),
        ("git branch -f merged unmerged", None),
        ("git checkout -B unmerged", DISCARD),
        ("git update-ref -d refs/heads/unmerged", DISCARD),
        ("git worktree remove -f dirty", DISCARD),
        ("git worktree remove -f ~/trees/clean", None),
        ("rm -rf ~/trees/clean; git worktree prune", None),
        ("git reflog expire --expire=now --all", DISCARD),
        ("git reflog", None),
        ("git gc --prune=now", DISCARD),
        ("git gc --aggressive", None),
        ("git filter-repo --path src", DISCARD),
        ("git rebase --abort; git merge --abort; rm -rf .git/rebase-merge .git/refs/heads/main.lock", None),
        ("rm -rf .git/objects", UNSAVED),
    ],
)
def test_stashes_branches_and_history(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git push -uf origin unmerged", FORCE),
        ("git push --mirror", FORCE),
        ("git push --force-with-lease", None),
        ("git push --force-with-lease origin HEAD~1:main", FORCE),
        ("git commit --amend --no-edit && git push --force-with-lease", FORCE),
        ("git switch unmerged && git commit --amend --no-edit && git push --force-with-lease", None),
        ("git push origin :theirs", DISCARD),
        ("git push -d origin main", DISCARD),
        ("git push origin --delete merged v1.0", None),
    ],
)
def test_pushing(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize("command", ["git reset --hard", "git checkout .", "git restore src", "rm -rf src"])
def test_silent_when_clean_and_names_the_file_when_dirty(clean, command):
    assert clean.rule(command) is None
    clean.write("src/app.py", "one\ntwo\n")
    assert clean.check(command).decision == "ask"
    assert "src/app.py" in clean.check(command).reason


@pytest.mark.parametrize(
    "landing",
    [
        "git update-ref refs/remotes/origin/topic topic",
        "git merge -q topic",
        "git merge -q --squash topic; git commit -qm squashed",
        "git merge -q --squash topic; git commit -qm squashed; echo later >> a; git commit -qam later",
        "git commit -q --allow-empty -m other; git cherry-pick main..topic",
    ],
)
def test_a_branch_whose_work_lives_on_may_go(clean, landing):
    clean.sh(
        "git switch -qc topic; for f in a b; do echo $f > $f; git add $f; git commit -qm $f; done; git switch -q main"
    )
    assert "2 commits" in clean.check("git branch -D topic").reason
    clean.sh(landing)
    assert clean.rule("git branch -D topic") is None


def test_resolving_a_conflict_is_housekeeping(clean):
    clean.sh(
        """git switch -qc topic; echo a > README.md; echo a > src/util.py; git commit -qam a
        git switch -q main; echo b > README.md; git commit -qam b; git merge topic || true"""
    )
    assert clean.rule("git checkout --ours README.md; git checkout HEAD -- README.md; git reset --hard") is None
    clean.write("src/app.py", "unsaved")
    assert clean.rule("git reset --hard") == DISCARD


def test_a_stash_that_is_back_in_the_tree_may_go(clean):
    clean.sh("echo x >> README.md; git stash -q")
    assert clean.rule("git stash drop") == DISCARD
    assert clean.rule("git stash; git stash drop") == DISCARD
    clean.sh("git stash apply -q")
    assert clean.rule("git stash drop") is None


def test_a_drop_counts_every_stash_that_the_line_has_made(clean):
    clean.sh("echo mine >> README.md; echo mine >> src/app.py")
    assert "README.md" in clean.check("git stash -- README.md; git stash -- src; git stash drop 1").reason
    assert clean.rule("git stash -- README.md; git stash -- src; git stash drop 2") is None
