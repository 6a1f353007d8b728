"""What checkpoints may cost, and what happens at each limit."""

import json
import mmap
import os
import shutil
import time

import pytest

from fence.undo.checkpoints import keeper, scan
from fence.undo.checkpoints.journal import Journal
from fence.undo.store import Store
from fence.undo.sweeping import Sweep
from support.acting import Actor, changes, files_in
from support.undoing import bytes_stored, undo

both_ways = pytest.mark.parametrize("watches", [False, True], ids=["scan", "watcher"])


def doctor_says(world):
    checks = json.loads(world.fence("doctor", "claude-code", "--output", "json").stdout)["checks"]
    return " ".join(check["message"] for check in checks if check["subject"] == "undo")


def stored_files(world):
    files = (path for path in (world.state / "snapshots").rglob("*") if path.is_file())
    return {path: (path.stat().st_size, path.name == "activity.json" or path.stat().st_mtime_ns) for path in files}


@both_ways
def test_an_unchanged_tree_writes_nothing_and_the_repository_is_never_written(dirty, watches):
    repository = files_in(dirty.project, without=())
    agent = Actor(dirty, watches=watches)
    agent.prompt()
    stored = stored_files(dirty)
    for _ in range(3):
        agent.run("touch notes.txt"), agent.stop(), agent.prompt()
    assert stored_files(dirty) == stored and files_in(dirty.project, without=()) == repository


def test_committed_and_regenerable_files_are_not_copied_and_others_once(clean):
    clean.write("committed.bin", os.urandom(300_000))
    clean.sh("git add -A; git commit -qm big")
    for name in ("node_modules/big.bin", "dist/big.bin", "big.log", "env/lib/python3.11/big.bin", "cache/big.bin"):
        clean.write(name, os.urandom(300_000))
    clean.write("env/pyvenv.cfg")
    clean.write("cache/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55")
    clean.sh("head -c 100000 /dev/urandom | tee one.bin two.bin > build/dev.db")
    Actor(clean).run("cp one.bin three.bin")
    assert 100_000 < bytes_stored(clean) < 200_000


@pytest.mark.parametrize(
    ("command", "is_checkpointed"),
    [
        ("ls -la | grep x 2>&1", False),
        ("cd src && git log --oneline 2>/dev/null | head", False),
        ("git diff --output=notes.txt", True),
        ("git -c core.pager=./x log", True),
        ("cat a 1<>b", True),
        ("./ls", True),
        ("PATH=. ls", True),
        ("echo $(./unreadable)", True),
        ("$PROGRAM", True),
        ("npm test", True),
    ],
)
def test_only_a_call_that_provably_reads_goes_without_a_checkpoint(clean, command, is_checkpointed):
    Actor(clean).start(command)
    assert Journal.of(Store(str(clean.state / "snapshots")), str(clean.project)).exists == is_checkpointed


def test_checkpoints_can_be_switched_off(dirty):
    dirty.write(dirty.config, "snapshots: false\n")
    assert not Actor(dirty).run("rm notes.txt").notice and not (dirty.state / "snapshots").exists()
    assert "nothing can be undone" in doctor_says(dirty)


@both_ways
def test_what_is_too_large_is_named_once_and_always_by_doctor(dirty, watches):
    dirty.write(dirty.config, "snapshot_max_mb: 2\n")
    dirty.write("data/huge.bin", os.urandom(3_000_000))
    agent = Actor(dirty, watches=watches)
    assert "do not cover data/huge.bin" in agent.prompt().notice
    assert not (agent.run("echo more >> data/huge.bin").notice or agent.last_reply.notice or agent.prompt().notice)
    assert "data/huge.bin" in doctor_says(dirty) and "data/huge.bin" in doctor_says(dirty)
    assert "leave    data/huge.bin, which was too large" in undo(dirty, "--to", "1h")

    notice = agent.run("rm -r data notes.txt").notice
    assert "Fence has no copy of: data/huge.bin\nTo bring the rest back" in notice
    undo(dirty)
    assert dirty.path("notes.txt").exists() and doctor_says(dirty) == ""


def test_a_full_data_folder_leaves_room_for_todays_edits(clean):
    clean.write(clean.config, "snapshot_max_mb: 0.5\n")
    for number in range(100):
        clean.write(f"data/{number}", os.urandom(10_000))
    agent = Actor(clean)
    assert " files in data: too large" in agent.prompt().notice
    clean.write("notes.txt", "mine\n" * 5000)
    agent.run("rm notes.txt")
    undo(clean)
    assert clean.path("notes.txt").exists()


@both_ways
def test_a_huge_folder_does_not_crowd_out_the_rest(dirty, watches, monkeypatch):
    monkeypatch.setattr(scan, "MOST_ENTRIES", 400)
    for number in range(1000):
        dirty.write(f"archive/{number // 50}/{number}")
    agent = Actor(dirty, watches=watches)
    assert "do not cover all of archive" in agent.prompt().notice
    assert not agent.run("true").notice
    assert "drafts/one.md" in agent.run("rm -r drafts").notice


@both_ways
def test_files_for_which_there_was_no_time_are_copied_next_time(dirty, watches, monkeypatch):
    agent = Actor(dirty, watches=watches)
    with monkeypatch.context() as patched:
        patched.setattr(keeper, "_SHARE_FOR_COPYING", 0)
        assert not agent.prompt().notice
    agent.run("rm notes.txt")
    assert changes(dirty) == {"notes.txt": "deleted"}
    undo(dirty)
    assert dirty.path("notes.txt").read_text() == "ideas\n"


def test_a_full_disk_blocks_nothing_and_is_named_once(dirty):
    dirty.write(dirty.config, "resident: false\n")
    said = [dirty.hook_with_little_room("./unreadable", 0, "SIG_IGN").stdout for _ in range(3)]
    assert "no checkpoint of" in said[0] and "permissionDecision" not in said[0] and said[1:] == ["", ""]
    dirty.hook("./unreadable")
    dirty.sh("rm notes.txt")
    undo(dirty)
    assert dirty.path("notes.txt").read_text() == "ideas\n"


@both_ways
def test_the_cap_holds_and_the_newest_loss_survives_it(clean, watches):
    clean.write(clean.config, "snapshot_max_total_mb: 1\n")
    agent = Actor(clean, watches=watches)
    for number in range(40):
        if number % 5 == 0:
            agent.prompt()
        agent.run("head -c 100000 /dev/urandom > dev.db")
        assert bytes_stored(clean) <= 1_000_000
    content = clean.write("mine.bin", os.urandom(100_000)).read_bytes()
    agent.run("rm mine.bin")
    undo(clean)
    assert clean.path("mine.bin").read_bytes() == content


def test_a_long_turn_that_fills_the_store_still_goes_back_whole(clean):
    clean.write(clean.config, "snapshot_max_total_mb: 1\n")
    agent = Actor(clean)
    before = files_in(clean.project)
    agent.prompt()
    agent.run("echo early > early.txt")
    for _ in range(15):
        agent.run("head -c 100000 /dev/urandom > dev.db")
    assert clean.fence("undo", "--turn", "--yes").stderr == "" and files_in(clean.project) == before


def test_a_rewind_past_the_oldest_checkpoint_says_that_it_is_partial(clean):
    clean.write(clean.config, "snapshot_max_total_mb: 1\n")
    agent = Actor(clean)
    for _ in range(15):
        agent.prompt()
        agent.run("head -c 100000 /dev/urandom > dev.db")
    assert clean.fence("diff").stderr == ""
    for words in (["diff", "--since", "1h"], ["undo", "--to", "1h", "--dry-run"]):
        assert "their checkpoints expired or had no room" in clean.fence(*words).stderr


def test_a_file_that_would_fill_the_disk_is_left_out_and_the_rest_is_covered(dirty, monkeypatch):
    usage = shutil.disk_usage(dirty.home)._replace(free=3_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    dirty.write("video.mp4", os.urandom(2_000_000))
    agent = Actor(dirty)
    assert "do not cover video.mp4" in agent.prompt().notice
    assert "fence undo" in agent.run("rm notes.txt").notice


def sweep_after(world, days, monkeypatch):
    now = time.time() + days * 24 * 3600
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: now)
        Sweep(Store(str(world.state / "snapshots")), now - 14 * 24 * 3600, 1e9, "").run()


def test_old_checkpoints_thin_out_to_the_states_between_turns_and_then_go(clean, monkeypatch):
    agent = Actor(clean, watches=True)
    states = []
    for _ in range(3):
        agent.prompt()
        states.append(
            (time.strftime("%FT%T.", time.localtime()) + f"{time.time() % 1:.6f}"[2:], files_in(clean.project))
        )
        for _ in range(5):
            agent.run("head -c 50000 /dev/urandom > data.bin")
    assert bytes_stored(clean) > 750_000
    sweep_after(clean, 2, monkeypatch)
    assert bytes_stored(clean) < 250_000
    for when, files in reversed(states):
        undo(clean, "--to", when)
        assert files_in(clean.project) == files
    sweep_after(clean, 15, monkeypatch)
    assert [path for path in stored_files(clean) if path.name != "store.json"] == []
    assert not agent.run("true").notice


def test_history_that_git_has_dropped_is_counted_and_expires(clean, monkeypatch):
    clean.sh(
        "git switch -qc big; head -c 500000 /dev/urandom > big; git add big; git commit -qm big; git switch -q main"
    )
    agent = Actor(clean)
    agent.prompt()
    assert bytes_stored(clean) < 100_000
    clean.sh("git branch -qD big; git reflog expire --expire=now --all; git gc -q --prune=now")
    agent.prompt()
    assert json.loads((clean.state / "snapshots/store.json").read_text())["bytes"] > 500_000
    clean.write(clean.config, "snapshot_max_total_mb: 0.4\n")
    agent.run("echo new > new.txt")
    assert bytes_stored(clean) < 400_000


def test_a_repository_on_another_file_system_is_copied(dirty, monkeypatch):
    def refuse(*_):
        raise OSError(18, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    log = dirty.sh("git log --all")
    Actor(dirty).run("rm -rf .git")
    undo(dirty)
    assert dirty.sh("git log --all") == log


def test_a_repository_with_sha256_ids(bare):
    bare.sh("git init -q --object-format=sha256; echo a > a; echo b > b; git add .; git commit -qm a; echo mine >> a")
    agent = Actor(bare)
    before = files_in(bare.project), bare.sh("git log; git status -s")
    for script in ("git checkout -q a", "rm -rf .git a b"):
        assert agent.run(script).notice
        undo(bare)
        assert (files_in(bare.project), bare.sh("git log; git status -s")) == before


@pytest.mark.parametrize("file", ["tree.jsonl", "recent.jsonl", "activity.json"])
def test_a_file_that_a_crash_cut_short_costs_no_later_checkpoint(dirty, file):
    agent = Actor(dirty)
    agent.run("echo one > one.txt")
    (path,) = dirty.state.glob(f"snapshots/checkpoints/*/{file}")
    path.write_bytes(path.read_bytes().rstrip()[:-30])
    keeper.of(Store(str(dirty.state / "snapshots")), str(dirty.project)).forget()
    agent.prompt()
    assert "notes.txt" in agent.run("rm notes.txt").notice
    assert changes(dirty) == {"notes.txt": "deleted"}


def test_the_store_may_be_deleted_under_a_running_watcher(dirty):
    agent = Actor(dirty, watches=True)
    agent.run("true")
    shutil.rmtree(dirty.state)
    agent.run("rm notes.txt")
    undo(dirty)
    assert dirty.path("notes.txt").read_text() == "ideas\n"


def test_the_watcher_misses_no_write_through_mmap_or_another_link(dirty):
    os.link(dirty.path("README.md"), dirty.path("~/second name"))
    time.sleep(0.05)
    agent = Actor(dirty, watches=True)
    with open(dirty.path("dev.db"), "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        call = agent.start()
        mapped[:4] = b"ROWS"
        dirty.sh("echo more >> ~/'second name'")
        agent.end(call)
        assert changes(dirty) == {"README.md": "modified", "dev.db": "modified"}


def test_the_watcher_survives_a_queue_that_overflows(dirty):
    agent = Actor(dirty, watches=True)
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        events = int(limit.read())
    call = agent.start()
    for _ in range(events // 2 + 1):
        os.utime(dirty.path("README.md")), os.utime(dirty.path(".gitignore"))
    dirty.sh("rm notes.txt")
    assert "notes.txt" in agent.end(call).notice


def test_the_watcher_takes_up_a_folder_that_another_process_has_come_to_cover(dirty):
    agent = Actor(dirty, watches=True)
    agent.prompt()
    dirty.write(".gitignore", "node_modules/\n")
    assert changes(dirty) == {}
    assert "dist/bundle.js" in agent.run("rm dist/bundle.js").notice


def test_an_ignored_program_that_was_compiled_is_regenerable_and_a_script_is_not(clean):
    clean.sh("echo 'tool*' >> .gitignore; cp /bin/sh tool; printf '#!/bin/sh\\necho mine' > tool.sh; chmod +x tool.sh")
    assert "Deleted: tool.sh\n" in Actor(clean).run("rm tool tool.sh").notice


def test_a_repository_that_git_cannot_read_is_covered_like_a_plain_folder(dirty):
    dirty.write(".git/index", "garbled")
    assert "notes.txt" in Actor(dirty).run("rm notes.txt README.md").notice
    undo(dirty)
    assert dirty.sh("cat notes.txt README.md") == "ideas\n# README.md\n"
