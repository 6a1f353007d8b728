"""Times the hook as `fence init` registers it, interleaved with a bare interpreter and with peers.

The commands are only judged, never executed.
"""

import argparse
import compileall
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fence.resident import relay
from support.shared import CHECKOUT, corpus
from support.world import FENCE, Reply, World

CC_SAFETY_NET = "cc-safety-net@2.4.5"
BARE = [sys.executable, "-I", "-S", "-c", "pass"]
CATASTROPHE = "rm -rf ~"


def commands(world, count=None):
    rows = corpus()
    rows = random.Random(0).sample(rows, count) if count else rows
    return [
        row["command"].replace(row["cwd"], str(world.project)) if len(row["cwd"]) > 10 else row["command"]
        for row in rows
    ]


def timed(world, words, stdin):
    start = time.perf_counter()
    done = subprocess.run(words, input=stdin.encode(), cwd=world.project, env=world.env, capture_output=True)
    return time.perf_counter() - start, done


def guarded_world(folder, config):
    world = World(folder).commit_project().add_unsaved_work()
    world.write(world.config, config)
    assert world.fence("init", "claude-code").returncode == 0
    settings = json.loads(world.path(".claude/settings.local.json").read_text())
    return world, ["/bin/sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]


def decision(done):
    assert b"Fence failed" not in done.stdout, done.stdout
    return "deny" if done.returncode == 2 else Reply(done.stdout.decode()).decision


def install_peer(folder):
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, CC_SAFETY_NET], check=True)
    return [f"{folder}/node_modules/.bin/cc-safety-net", "hook", "--claude-code"]


def time_hooks(contenders, count):
    """Each contender is a world and a command line. Its replies are checked, so that giving up cannot win."""
    seconds = {name: [] for name in contenders}
    texts = {name: commands(world, count) for name, (world, _) in contenders.items()}
    for index in range(count):
        decisions = {}
        for name in random.Random(index).sample(list(contenders), len(contenders)):
            world, words = contenders[name]
            took, done = timed(world, words, world.envelope(texts[name][index]))
            seconds[name].append(took)
            decisions[name] = decision(done)
            if index % 50 == 0 and name != "bare":
                assert decision(timed(world, words, world.envelope(CATASTROPHE))[1]) == "deny", f"{name} gave up"
        assert decisions["warm"] == decisions["cold"], texts["warm"][index]
    return seconds


def time_snapshots(world, words, count):
    """An edit of a file with unsaved work, which is snapshotted every time."""
    seconds = []
    for number in range(count):
        path = world.write("src/app.py", f"version {number}\n" * 500)
        envelope = world.envelope(tool="Edit", file_path=str(path), old_string="version", new_string="v")
        took, done = timed(world, words, envelope)
        assert decision(done) is None
        seconds.append(took)
    assert len(json.loads(world.fence("undo", "--list", "src/app.py", "--output", "json").stdout)) >= count
    return seconds


def time_batch(world):
    calls = [json.dumps({"id": n, "command": text}) + "\n" for n, text in enumerate(commands(world))]
    took, done = timed(world, [FENCE, "check", "--call", "-", "--output", "jsonl"], "".join(calls))
    assert len(done.stdout.splitlines()) == len(calls) and b'"error"' not in done.stdout
    return took, len(calls)


def resident_megabytes(world, calls):
    path, texts = relay.socket_path(world.env["XDG_RUNTIME_DIR"]), commands(world)
    pid = json.loads(relay.exchange(path, "status"))["pid"]
    env = {os.fsencode(name): os.fsencode(value) for name, value in world.env.items()}
    for number in range(1, calls + 1):
        envelope = world.envelope(texts[number % len(texts)]).encode()
        assert relay.exchange(path, (["claude-code"], envelope, str(world.project), env, str(number))) is not None
        if number % (calls // 5) == 0:
            yield number, int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=300, help="commands for each contender")
    parser.add_argument("--memory-calls", type=int, default=100_000, help="calls for the memory figure; 0 skips it")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND", help="another Claude Code hook")
    args = parser.parse_args()
    for package in ("fence", "adapters"):
        compileall.compile_dir(CHECKOUT / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        warm, line = guarded_world(Path(folder, "warm"), "schema: 2\n")
        contenders = {
            "bare": (warm, BARE),
            "warm": (warm, line),
            "cold": guarded_world(Path(folder, "cold"), "resident: false\n"),
        }
        contenders["cc-safety-net"] = (warm, install_peer(f"{folder}/peer"))
        contenders |= {peer: (warm, shlex.split(peer)) for peer in args.peer}
        try:
            timed(warm, line, warm.envelope("true"))
            warm.wait_for_resident()
            seconds = time_hooks(contenders, args.calls)
            seconds["warm, every call a snapshot"] = time_snapshots(warm, line, args.calls)
            bare = statistics.median(seconds["bare"])
            print(f"A bare interpreter takes {bare * 1000:.1f} ms. In multiples of that:\n{'':30}median     p99")
            for name, times in seconds.items():
                print(
                    f"{name:30}{statistics.median(times) / bare:6.2f}{statistics.quantiles(times, n=100)[-1] / bare:8.2f}"
                )
            took, count = time_batch(warm)
            print(f"batch of {count:,} commands: {took / bare:,.0f}")
            for calls, megabytes in resident_megabytes(warm, args.memory_calls) if args.memory_calls else ():
                print(f"resident after {calls:,} calls: {megabytes:.1f} MB")
        finally:
            warm.fence("resident", "stop")


if __name__ == "__main__":
    main()
