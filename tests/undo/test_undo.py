"""The hook, then the real command in a scratch project, then `fence undo`."""

import json
import os
import stat
import time

import pytest

from fence.undo.store import Store
from support.acting import files_in
from support.undoing import bytes_stored, destroy, listed, undo

ODD = [
    "odd/with space.txt",
    "odd/new\nline",
    "odd/-rf",
    "odd/ünï*?[x]",
    os.fsdecode(b"odd/bad-\xff-byte"),
    "odd/$(x) 'q'",
]


@pytest.fixture
def odd(dirty):
    for name in ODD[:3]:
        dirty.write(name, "committed")
    dirty.sh("git add odd; git commit -qm odd")
    for name in ODD[1:]:
        dirty.write(name, b"\0\xff unsaved " + os.fsencode(name))
    dirty.path(ODD[2]).chmod(0o751)
    dirty.path("notes.txt").chmod(0o600)
    dirty.path("odd/link").symlink_to("../nowhere")
    dirty.path("odd/empty").mkdir(mode=0o710)
    return dirty


@pytest.mark.parametrize(
    "command",
    [
        "rm notes.txt src/util.py",
        "rm -r odd src",
        "rm -rf ./*",
        "find . -path ./.git -prune -o -type f -name '*n*' -exec rm {} +",
        "find odd -delete",
        "git clean -fdx",
        "git reset --hard",
        "git checkout -- .",
        "> src/app.py",
        "echo other > notes.txt",
        "cp README.md new && mv new notes.txt",
        "rm -r ~/Documents",
        "mv notes.txt src/app.py",
        "git rm -qrf src",
    ],
)
def test_the_same_bytes_and_modes_come_back(odd, command):
    before = files_in(odd.project), files_in(odd.home / "Documents")
    destroy(odd, command)
    assert (files_in(odd.project), files_in(odd.home / "Documents")) != before
    undo(odd)
    assert (files_in(odd.project), files_in(odd.home / "Documents")) == before


@pytest.mark.parametrize("command", ["git stash drop", "git stash clear", "git branch -D unmerged merged"])
def test_tips_come_back_even_after_git_has_collected_them(dirty, command):
    look = "git for-each-ref; git stash list; git show unmerged stash"
    before = dirty.sh(look)
    destroy(dirty, command)
    dirty.sh("git reflog expire --expire-unreachable=now --all; git gc -q --prune=now")
    undo(dirty)
    assert dirty.sh(look) == before


@pytest.mark.parametrize("command", ["tar xf ~/old.tgz", "tar -C src --strip-components 1 -xzf ~/old.tgz src/app.py"])
def test_what_an_archive_lands_on_comes_back(dirty, command):
    dirty.sh("tar czf ~/old.tgz src; echo newer >> src/app.py")
    before = files_in(dirty.project)
    destroy(dirty, command)
    assert files_in(dirty.project) != before
    undo(dirty)
    assert files_in(dirty.project) == before


def test_a_database_among_build_output_is_asked_about_and_saved(clean):
    clean.write("build/app.db", "rows")
    assert "build/app.db" in clean.check("rm -rf build").reason
    destroy(clean, "rm -rf build")
    undo(clean)
    assert [path.name for path in clean.path("build").iterdir()] == ["app.db"]


def test_what_was_staged_comes_back_staged(clean):
    clean.sh("echo staged > README.md; git add README.md; echo later > README.md")
    destroy(clean, "git reset --hard")
    undo(clean)
    assert clean.sh("git show :README.md; cat README.md") == "staged\nlater\n"


def test_a_whole_project_comes_back_with_its_history(dirty):
    before = files_in(dirty.project), dirty.sh("git log --all; git status -s")
    destroy(dirty, "rm -rf ~/project")
    assert dirty.fence("undo", listed(dirty, cwd=dirty.home)[0]["id"], "--yes", cwd=dirty.home).returncode == 0
    assert (files_in(dirty.project), dirty.sh("git log --all; git status -s")) == before


def test_a_snapshot_outlives_its_worktree(dirty):
    tree = dirty.path("~/trees/dirty")
    before = files_in(tree)
    destroy(dirty, f"git worktree remove --force {tree}")
    undo(dirty)
    assert files_in(tree) == before
    assert dirty.sh("git status -s", cwd=tree) == " M README.md\n"


def test_a_worktree_in_scratch_space_is_saved_beside_one_that_is_gone(clean):
    clean.sh(
        "git worktree add -q ~/.cache/trees/kept; git worktree add -q ~/.cache/trees/gone; rm -r ~/.cache/trees/gone"
    )
    edited = clean.write("~/.cache/trees/kept/README.md", "mine\n")
    destroy(clean, "rm -rf ~/.cache/trees")
    undo(clean)
    assert edited.read_text() == "mine\n"


def test_a_committed_file_whose_bytes_git_changes_is_copied(clean):
    clean.write(".gitattributes", "*.bat text\n")
    clean.write("a.bat", b"one\r\ntwo\r\n")
    clean.sh("git add -A; git commit -qm crlf")
    destroy(clean, "rm a.bat")
    undo(clean)
    assert clean.path("a.bat").read_bytes() == b"one\r\ntwo\r\n"


def test_only_what_git_lacks_is_stored_once_and_owner_only(dirty):
    dirty.write("copy.txt", dirty.path("notes.txt").read_text())
    dirty.hook("rm -rf docs node_modules dist notes.txt copy.txt")
    stored = [path.read_text() for path in (dirty.state / "snapshots/objects").glob("*/*")]
    assert stored.count("ideas\n") == 1 and dirty.path("docs/guide.md").read_text() not in stored
    # A hard link to one of git's objects has git's mode, and lies in a private folder.
    own = [path.stat() for path in dirty.state.rglob("*") if path.is_dir() or path.stat().st_nlink == 1]
    assert not any(stat.S_IMODE(status.st_mode) & 0o077 for status in own)
    dirty.hook("rm -rf node_modules; echo x >> notes.txt")
    dirty.fence("check", "rm notes.txt")
    assert len(listed(dirty)) == 1


def test_an_action_that_never_ran_and_ordinary_edits_are_skipped(dirty):
    destroy(dirty, "rm notes.txt")
    dirty.hook("rm -rf src")
    dirty.hook(tool="Write", file_path=str(dirty.path("drafts/one.md")), content="new")
    dirty.write("drafts/one.md", "new")
    assert "notes.txt" in dirty.fence("undo", "--dry-run").stdout
    assert dirty.fence("undo", stdin="n\n").returncode == 2
    assert not dirty.path("notes.txt").exists()
    undo(dirty)
    assert (dirty.path("notes.txt").read_text(), dirty.path("drafts/one.md").read_text()) == ("ideas\n", "new")
    assert "Nothing to undo" in undo(dirty)
    (edit,) = listed(dirty, "drafts/one.md")
    assert (edit["kind"], edit["agent"]) == ("edit", "claude-code")
    undo(dirty, edit["id"][:6])
    assert dirty.path("drafts/one.md").read_text() == "text\n"


def test_undo_never_destroys(dirty):
    destroy(dirty, "rm -r notes.txt drafts")
    dirty.sh("mkdir notes.txt; echo newer > notes.txt/a; echo file > drafts")
    undo(dirty, listed(dirty)[0]["id"], "notes.txt")
    assert (dirty.path("notes.txt").read_text(), dirty.path("drafts").read_text()) == ("ideas\n", "file\n")
    replaced = listed(dirty)[0]["id"]
    undo(dirty)
    assert dirty.path("drafts/one.md").exists()
    undo(dirty, replaced)
    assert dirty.path("notes.txt/a").read_text() == "newer\n"


def test_over_the_limit_a_silent_call_is_asked_about(dirty):
    dirty.write(dirty.config, "snapshot_max_mb: 0.001\n")
    dirty.write("big.bin", b"x" * 2000)
    reply = dirty.hook("rm big.bin")
    assert (reply.decision, "There is no undo" in reply.reason) == ("ask", True)
    assert dirty.hook("rm notes.txt").decision is None
    dirty.write(dirty.config, "snapshots: false\nsnapshot_max_mb: 0.001\n")
    assert dirty.hook("rm big.bin").decision is None


@pytest.mark.parametrize("fault", ["SIG_IGN", "SIG_DFL"], ids=["a write fails", "the process dies"])
def test_a_fault_midway_leaves_earlier_snapshots_whole(dirty, fault):
    dirty.write(dirty.config, "resident: false\n")
    destroy(dirty, "rm notes.txt")
    dirty.write("big.bin", os.urandom(3_000_000))
    done = dirty.hook_with_little_room("rm big.bin", 10**6, fault)
    assert (
        ("There is no undo" in done.stdout and "Fence failed" in done.stdout) if "IGN" in fault else done.returncode < 0
    )
    assert len(listed(dirty)) == 1
    undo(dirty)
    assert dirty.path("notes.txt").read_text() == "ideas\n"
    assert dirty.hook("rm big.bin").decision is None


def test_snapshots_expire_by_size_with_edits_first_and_by_age(dirty):
    dirty.write(dirty.config, "snapshot_max_total_mb: 0.3\n")
    for name in ("deleted", "edited", "last"):
        dirty.write(name, os.urandom(110_000))
        dirty.hook(tool="Write", file_path=name, content="x") if name == "edited" else dirty.hook(f"rm {name}")
    assert [snapshot["command"] for snapshot in listed(dirty)] == ["rm last", "rm deleted"]
    assert [path.stat().st_size for path in (dirty.state / "snapshots/objects").glob("*/*")].count(110_000) == 2
    dirty.write(dirty.config, "snapshot_max_days: 0.0000001\n")
    time.sleep(0.05)
    dirty.hook("rm notes.txt")
    assert [snapshot["command"] for snapshot in listed(dirty)] == ["rm notes.txt"]


def test_damage_is_reported_and_a_newer_store_is_left_alone(dirty):
    destroy(dirty, "rm notes.txt")
    store = Store(str(dirty.state / "snapshots"))
    (digest,) = store.snapshots()[0].objects
    dirty.write(store.object_path(digest), "IDEAS\n")
    dirty.write(dirty.state / "snapshots/manifests/torn.json", '{"version": 1')
    done = dirty.fence("undo", "--yes")
    assert (done.returncode, "damaged" in done.stderr, dirty.path("notes.txt").exists()) == (1, True, False)
    dirty.write(dirty.state / "snapshots/store.json", '{"version": 99}')
    assert "newer Fence" in dirty.fence("undo").stderr
    assert dirty.hook("rm -r drafts").decision == "ask"


@pytest.mark.parametrize("summary", ["", "[]", '{"version": 1, "bytes": "many"}'])
def test_a_damaged_summary_is_worked_out_again(dirty, summary):
    destroy(dirty, "rm notes.txt")
    file = dirty.write(dirty.state / "snapshots/store.json", summary)
    undo(dirty)
    destroy(dirty, "rm -r drafts")
    assert dirty.path("notes.txt").exists()
    assert json.loads(file.read_text())["bytes"] == pytest.approx(bytes_stored(dirty), rel=0.1)


@pytest.mark.parametrize("link", ["current", "~/current"])
@pytest.mark.parametrize("command", ["rm LINK", "ln -sfn elsewhere LINK", "echo x > new; mv new LINK"])
def test_a_link_that_is_named_goes_silently_and_comes_back(dirty, link, command):
    dirty.path(link).symlink_to(dirty.path("src/app.py"))
    assert dirty.rule(command.replace("LINK", link)) is None
    destroy(dirty, command.replace("LINK", link))
    undo(dirty)
    assert dirty.path(link).readlink() == dirty.path("src/app.py")
