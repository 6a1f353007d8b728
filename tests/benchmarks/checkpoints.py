"""What a checkpoint costs against `git status`, and what the store and the resident grow to.

The edits are the benchmark's own, in a scratch repository. The commands in its envelopes are never executed.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.timing import seconds_of
from fence.policy.settings import Settings
from fence.resident import relay
from fence.stakes.machine import Machine
from fence.undo.checkpoints import keeper
from fence.undo.checkpoints.activity import OpenCall
from fence.undo.checkpoints.limits import Limits
from fence.undo.checkpoints.observer import observing
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import Caller
from fence.undo.store import Store
from support.world import Reply, World

FILES_IN_A_FOLDER = 10
UNSAVED_FILES = 70
CHANGED_FILES = 20


def name_of(number):
    folder = number // FILES_IN_A_FOLDER
    return f"packages/p{folder // 50}/src/m{folder}/file{number}.py"


def repository(folder, count):
    world = World(folder)
    for number in range(count):
        world.write(name_of(number), f"value_{number} = {number}\n" * 100)
    world.write(".gitignore", "node_modules/\n.env\n")
    world.sh("git init -q; git config gc.auto 0; git add -A; git commit -qm all; git gc -q")
    for number in range(count // 5):
        world.write(f"node_modules/m{number // 10}/f{number}.js")
    world.write(".env", "KEY=1\n")
    edit(world, random.Random(0).sample(range(count), UNSAVED_FILES))
    time.sleep(1.1)  # Git reads a file again that is as new as its index.
    world.sh("git status")
    return world


def edit(world, numbers):
    for number in numbers:
        with open(world.path(name_of(number)), "a") as file:
            file.write(f"edited = {time.time_ns()}\n")


class Checkpoints:
    """All that the hook adds before a call: the locks, the look, the copies, the journal and the open call."""

    def __init__(self, world, store_name, *, watches):
        self.root, self.watches = str(world.project), watches
        self.store = Store(str(world.state / store_name))
        self.machine = Machine(self.root, world.env)

    def observer(self):
        occasion = Occasion(self.store, self.machine, Limits.of(Settings()), time.monotonic() + 60, self.watches)
        return observing(self.root, occasion)

    def prompt(self):
        with self.observer() as observer:
            observer.turn_starts("session")

    def take(self):
        with self.observer() as observer:
            observer.call_starts("session", OpenCall(Caller("id", "claude-code", "session", "make", 0, 0), "key"))

    def end(self):
        with self.observer() as observer:
            observer.call_ends("session", "key")

    def take_in_a_new_process(self):
        keeper.of(self.store, self.root).forget()
        self.take()

    def holds(self, path):
        entry = keeper.of(self.store, self.root).tree.get(str(path))
        return self.store.read(entry.content) == path.read_bytes()


def costs(world, count, rounds):
    def git_status():
        subprocess.run(
            ["git", "status", "--porcelain"], cwd=world.project, env=world.env, capture_output=True, check=True
        )

    watched = Checkpoints(world, "watched", watches=True)
    times = {"the first checkpoint": [seconds_of(watched.prompt)]}
    choices = random.Random(1)
    for _ in range(rounds):
        watched.take()
        times.setdefault("unchanged", []).append(seconds_of(watched.take))
        watched.end()
        numbers = choices.sample(range(count), CHANGED_FILES)
        edit(world, numbers)
        times.setdefault(f"{CHANGED_FILES} changed files", []).append(seconds_of(watched.take))
        assert all(watched.holds(world.path(name_of(number))) for number in numbers)
        edit(world, numbers)
        times.setdefault("the same, with a look for losses", []).append(seconds_of(watched.end))
        world.sh("git checkout -q -- " + " ".join(map(name_of, numbers)) + "; sleep 1.1; git status")
        times.setdefault("git status", []).extend(seconds_of(git_status) for _ in range(3))

    scanned = Checkpoints(world, "scanned", watches=False)
    scanned.prompt()
    times["a scan"] = [seconds_of(scanned.take) for _ in range(5)]
    times["a scan in a new process"] = [seconds_of(scanned.take_in_a_new_process) for _ in range(5)]
    status = statistics.median(times.pop("git status"))
    print(f"{count:,} files; git status takes {status * 1000:.1f} ms. In multiples of that:")
    for name, seconds in times.items():
        print(f"  {name:34}{statistics.median(seconds) / status:8.3f}")


def growth(world, count, calls):
    """Through the real resident. One call in three edits a file, one in fifty commits, and a turn has twenty."""
    pid = world.start_resident()["pid"]
    socket = relay.socket_path(world.env["XDG_RUNTIME_DIR"])
    env = {os.fsencode(name): os.fsencode(value) for name, value in world.env.items()}

    def send(event, **fields):
        envelope = json.dumps({"session_id": "s", "hook_event_name": event, "cwd": str(world.project), **fields})
        request = (["claude-code"], envelope.encode(), str(world.project), env, os.urandom(8).hex())
        reply = Reply(relay.exchange(socket, request).decode())
        assert not (reply.decision or reply.notice), reply.json

    choices = random.Random(2)
    for number in range(calls):
        if number % 20 == 0:
            send("UserPromptSubmit", prompt="Go on.")
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": str(number)}
        send("PreToolUse", **call)
        if number % 3 == 0:
            edit(world, [choices.randrange(count)])
        if number % 50 == 49:
            world.sh("git commit -qam more")
        send("PostToolUse", **call)

    own_files = [path.stat() for path in (world.state / "snapshots").rglob("*") if path.is_file()]
    megabytes = sum(status.st_size for status in own_files if status.st_nlink == 1) / 1e6
    memory = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    now, peak = (int(memory[name].split()[0]) / 1000 for name in ("VmRSS", "VmHWM"))
    print(
        f"  after {calls:,} calls: the store has {megabytes:.1f} MB; the resident {now:.0f} MB, at most {peak:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[5000, 50_000])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--calls", type=int, default=5000)
    args = parser.parse_args()
    for count in args.files:
        with tempfile.TemporaryDirectory() as folder:
            world = repository(folder, count)
            try:
                costs(world, count, args.rounds)
                growth(world, count, args.calls)
            finally:
                world.close()


if __name__ == "__main__":
    main()
