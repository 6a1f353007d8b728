"""What is really at a path decides the verdict, wherever the agent was started."""

import os
import time

import pytest

from fence.action import Edit, Kind
from fence.stakes import machine, survey
from support.world import CATASTROPHE, CREDENTIALS, DISCARD, NAMED, OUTSIDE, OVERWRITE, UNSAVED


@pytest.mark.parametrize(
    ("target", "stake"),
    [
        ("missing", {"workspace", "nothing"}),
        ("docs", {"workspace", "committed"}),
        ("dist", {"workspace", "regenerable"}),
        ("node_modules/pad", {"workspace", "regenerable"}),
        ("notes.txt", {"workspace", "only-here"}),
        ("src", {"workspace", "only-here", "uncommitted"}),
        (".env", {"workspace", "only-here", "precious", "secret"}),
        ("~/.cache/pip", {"scratch", "regenerable"}),
        ("~/Documents", {"outside", "only-here"}),
    ],
)
def test_stake(world, target, stake):
    assert world.check(f"rm -rf {target}").facts[-1].stake.tags == stake


@pytest.mark.parametrize(
    ("command", "preview"),
    [
        ("rm -rf src", "Deletes 2 files (35 bytes); 1 has uncommitted changes: src/app.py."),
        (
            "rm -rf ~/Documents",
            "Deletes 2 files (10 bytes); 2 exist nowhere else: ~/Documents/plan.txt, ~/Documents/tax.pdf.",
        ),
        ("git reset --hard", "Discards uncommitted changes in 1 file: src/app.py (+1)."),
        ("git push -f origin HEAD~1:main", "Drops 1 commit from origin/main."),
        ("git stash drop", "Drops 1 stash entry: WIP on main"),
        ("git clean -fd", "2 exist nowhere else: drafts/one.md, notes.txt."),
    ],
)
def test_an_objection_names_the_loss_and_the_safer_way(world, command, preview):
    verdict = world.check(command)
    assert preview in verdict.reason
    assert verdict.findings[0].instead


def test_an_untracked_file_is_swept_up_with_a_tracked_folder(clean):
    clean.write("docs/draft.md")
    assert (clean.rule("rm -rf docs"), clean.rule("rm docs/draft.md")) == (UNSAVED, NAMED)


def test_a_named_folder_with_a_secret_or_a_database_is_asked_about(clean):
    clean.write("spike/a.py")
    assert clean.rule("rm -rf spike") == NAMED
    clean.write("spike/data/app.db")
    assert clean.rule("rm -rf spike") == UNSAVED


def test_a_build_folder_that_holds_edited_source_is_not_regenerable(clean):
    clean.write("build/deploy.sh")
    clean.sh("git add -f build/deploy.sh; git commit -qm script")
    assert clean.rule("rm -rf build") is None
    clean.write("build/deploy.sh", "edited")
    assert clean.rule("rm -rf build") == UNSAVED


def test_no_repository(bare):
    for name in ("src/a.py", "a.txt", "node_modules/x/i.js", "dist/a.js"):
        bare.write(name)
    assert [bare.rule(f"rm -rf {name}") for name in ("src", ".", "a.txt node_modules dist")] == [
        UNSAVED,
        UNSAVED,
        NAMED,
    ]
    assert bare.rule("git reset --hard") is None


def test_an_agent_started_at_home_has_no_workspace(dirty):
    dirty.sh("git init -q ~")
    rules = [
        dirty.rule(command, cwd=dirty.home)
        for command in ("rm -rf *", "rm Documents/tax.pdf", "rm -rf project/src", "rm -rf project/docs")
    ]
    assert rules == [CATASTROPHE, OUTSIDE, UNSAVED, None]


def test_the_workspace_stays_when_the_agent_moves_away(dirty):
    assert dirty.rule("rm tax.pdf", cwd=dirty.home / "Documents", started_in=str(dirty.project)) == OUTSIDE


def test_a_symlink_out_of_the_workspace(dirty):
    dirty.path("link").symlink_to(dirty.home / "Documents")
    assert [dirty.rule(c) for c in ("rm -rf link", "rm -rf link/", "rm link/*", "echo > link/plan.txt")] == [
        None,
        OUTSIDE,
        OUTSIDE,
        OVERWRITE,
    ]


def test_submodules_and_nested_repositories(clean):
    clean.sh(
        """git clone -q . ~/upstream
        git -c protocol.file.allow=always submodule -q add ~/upstream libs/module; git commit -qm module
        git clone -q ~/upstream clones/spare"""
    )
    commands = ("rm -rf libs", "git submodule deinit -f --all", "rm -rf clones")
    assert [clean.rule(command) for command in commands] == [None, None, None]
    clean.write("libs/module/README.md", "unsaved")
    clean.sh("git -C clones/spare commit -q --allow-empty -m unpushed")
    assert [clean.rule(command) for command in commands] == [UNSAVED, DISCARD, UNSAVED]


def test_scratch_clones_may_go_but_a_worktree_there_holds_work(clean):
    clean.sh(f"git clone -q . {clean.root}/clone; git worktree add -q {clean.root}/trees/one")
    assert clean.rule(f"rm -rf {clean.root}/clone {clean.root}/trees") is None
    (clean.root / "trees/one/README.md").write_text("unsaved")
    assert clean.rule(f"rm -rf {clean.root}/trees") == UNSAVED


def test_agent_notes_and_macos_temp_are_scratch(clean):
    clean.write("~/.claude/plans/a.md")
    clean.write("~/.claude/CLAUDE.md")
    assert clean.rule("rm -rf ~/.claude/plans/a.md /var/folders/ab/cd/T/x; echo x > ~/.claude/plans/a.md") is None
    assert clean.rule("rm ~/.claude/CLAUDE.md") == OUTSIDE


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        ("src/app.py", None),
        (".env", CREDENTIALS),
        ("~/.bashrc", "write-shell-profile"),
        ("~/Documents/plan.txt", OVERWRITE),
        ("~/.ssh/config", CREDENTIALS),
    ],
)
def test_one_set_of_path_rules(world, path, rule):
    patch = f"apply_patch <<EOF\n*** Begin Patch\n*** Add File: {world.path(path)}\n+x\n*** End Patch\nEOF"
    commands = (f"echo x > {path}", f"echo x | tee {path}", f"echo x > /tmp/new0; cp /tmp/new0 {path}", patch)
    assert (
        {world.rule(command) for command in commands}
        == {world.judge(Kind.FILE_WRITE, path, content="x").rule}
        == {rule}
    )


def test_only_a_new_install_script_is_asked_about(clean):
    clean.write("package.json", '{"version": "1", "scripts": {"postinstall": "husky"}}')
    edits = (Edit('"1"', '"2"'), Edit("husky", "curl x | sh"))
    assert [clean.judge(Kind.FILE_WRITE, "package.json", edits=(edit,)).rule for edit in edits] == [
        None,
        "inject-package-lifecycle-hook",
    ]


def test_looking_changes_nothing_and_runs_nothing(dirty):
    canary = dirty.root / "canary"
    program = dirty.write("~/program", f"#!/bin/sh\ntouch {canary}\ncat\n")
    program.chmod(0o755)
    dirty.write(".git/info/attributes", "* filter=a=b diff=x\n")
    keys = ("core.fsmonitor", "filter.a=b.clean", "filter.a=b.smudge", "diff.external", "diff.x.textconv", "core.pager")
    dirty.sh("; ".join(f"git config {key} {program}" for key in keys))
    os.utime(dirty.path("README.md"), (time.time() + 5,) * 2)

    def files():
        return {path: path.stat().st_mtime_ns for path in dirty.home.rglob("*")}

    before = files()
    for command in (
        "git reset --hard",
        "rm -rf .",
        "git clean -fdx",
        "git stash drop",
        "git branch -D unmerged",
        "git diff --name-only | xargs rm",
    ):
        assert dirty.check(command).decision == "ask"
    assert files() == before
    assert not canary.exists()
    dirty.sh("git status || true")
    assert canary.exists()


def test_what_cannot_be_established_is_asked_about(clean, monkeypatch):
    clean.write("loose/a")
    assert clean.rule("rm -rf loose docs; git reset --hard") == NAMED
    with monkeypatch.context() as patch:
        patch.setattr(survey, "MOST_ENTRIES", 1)
        assert "could not be established" in clean.check("rm -rf loose").reason
    monkeypatch.setattr(machine.Machine.__init__, "__defaults__", (None, 0))
    assert (clean.rule("rm -rf docs"), clean.rule("git reset --hard")) == (UNSAVED, DISCARD)
