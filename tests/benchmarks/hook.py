"""Times the hook as `fence init` registers it, interleaved with a bare interpreter and with peers.

The commands are only judged, never executed.
"""

import argparse
import collections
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.checkpoints import name_of, repository
from fence.hook import wiring
from fence.resident import relay
from support.shared import CHECKOUT, corpus
from support.world import FENCE, Reply

CC_SAFETY_NET = "cc-safety-net@2.4.5"
BARE = f"exec {shlex.quote(sys.executable)} -I -S -c pass"
OUTPUT = "ok   example.com/shop/orders 0.412s coverage: 81.5% of statements\n" * 30
AGENTS = 8
CATASTROPHE = "rm -rf ~"


def commands(world, count=None):
    rows = corpus()
    rows = random.Random(0).sample(rows, count) if count else rows
    return [
        row["command"].replace(row["cwd"], str(world.project)) if len(row["cwd"]) > 10 else row["command"]
        for row in rows
    ]


def timed(world, line, stdin):
    start = time.perf_counter()
    words = ["/bin/sh", "-c", line]
    done = subprocess.run(words, input=stdin.encode(), cwd=world.project, env=world.env, capture_output=True)
    return time.perf_counter() - start, done


def guarded_world(folder, files, config="schema: 2\n"):
    """A project of so many files, and the line that `fence init` has registered in it."""
    world = repository(folder, files)
    world.sh("git remote add origin https://example.com/shop.git; git update-ref refs/remotes/origin/main HEAD")
    world.write(world.config, config)
    assert world.fence("init", "claude-code").returncode == 0
    settings = json.loads(world.path(".claude/settings.local.json").read_text())
    return world, settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def without_native_client(world, line):
    return world, line.replace(wiring.NATIVE_CLIENT, "absent")


def start_session(world, line):
    for event in ("SessionStart", "UserPromptSubmit"):
        timed(world, line, json.dumps({**json.loads(world.envelope("true")), "hook_event_name": event}))
        world.wait_for_resident()


def envelopes(world, command, number, session="session"):
    """Before a call, and after it."""
    before = {**json.loads(world.envelope(command)), "tool_use_id": f"call-{number}", "session_id": session}
    after = {**before, "hook_event_name": "PostToolUse", "tool_response": {"stdout": OUTPUT, "stderr": ""}}
    return json.dumps(before), json.dumps(after)


def decision(done):
    assert b"Fence failed" not in done.stdout, done.stdout
    return "deny" if done.returncode == 2 else Reply(done.stdout.decode()).decision


def install_peer(folder):
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, CC_SAFETY_NET], check=True)
    return f"exec {folder}/node_modules/.bin/cc-safety-net hook --claude-code"


def time_hooks(contenders, fences, count):
    """Each contender is a world and a command line. Its replies are checked, so that giving up cannot win."""
    seconds = collections.defaultdict(list)
    texts = {name: commands(world, count) for name, (world, _) in contenders.items()}
    for index in range(count):
        decisions = {}
        for name in random.Random(index).sample(list(contenders), len(contenders)):
            world, line = contenders[name]
            before, after = envelopes(world, texts[name][index], index)
            took, done = timed(world, line, before)
            seconds[name].append(took)
            decisions[name] = decision(done)
            if name in fences:
                took_after, done = timed(world, line, after)
                assert b"Fence failed" not in done.stdout, done.stdout
                seconds[f"{name}, before and after"].append(took + took_after)
            if index % 50 == 0 and name != "bare":
                assert decision(timed(world, line, world.envelope(CATASTROPHE))[1]) == "deny", f"{name} gave up"
        assert len({decisions[name] for name in fences}) == 1, (texts["warm"][index], decisions)
    return seconds


def time_many_agents(world, line, count):
    """Each agent calls without a pause. A bare start is timed in the same crowd, which allows for the cores."""
    texts = commands(world, count)

    def one_agent(agent, line):
        times = []
        for index in range(agent, count, AGENTS):
            before, after = envelopes(world, texts[index], index, f"agent-{agent}")
            took, done = timed(world, line, before)
            decision(done)
            times.append((took, took + timed(world, line, after)[0]))
        return times

    def medians(line):
        with ThreadPoolExecutor(AGENTS) as pool:
            times = [each for times in pool.map(one_agent, range(AGENTS), [line] * AGENTS) for each in times]
        return [statistics.median(column) for column in zip(*times, strict=True)]

    bare, _ = medians(BARE)
    return [seconds / bare for seconds in medians(line)]


def time_snapshots(world, line, count):
    """An edit of a file with unsaved work, which is snapshotted every time."""
    seconds = []
    for number in range(count):
        path = world.write(name_of(0), f"version {number}\n" * 500)
        envelope = world.envelope(tool="Edit", file_path=str(path), old_string="version", new_string="v")
        took, done = timed(world, line, envelope)
        assert decision(done) is None
        seconds.append(took)
    assert len(json.loads(world.fence("undo", "--list", name_of(0), "--output", "json").stdout)) >= count
    return seconds


def time_batch(world):
    calls = [json.dumps({"id": n, "command": text}) + "\n" for n, text in enumerate(commands(world))]
    took, done = timed(world, f"{shlex.quote(str(FENCE))} check --call - --output jsonl", "".join(calls))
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
    parser.add_argument(
        "--memory-calls", type=int, default=100_000, help="calls for the memory figure; 0 skips it and the batch"
    )
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND", help="another Claude Code hook")
    args = parser.parse_args()
    for package in ("fence", "adapters"):
        compileall.compile_dir(CHECKOUT / package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        fences = {
            "warm": guarded_world(Path(folder, "warm"), 5_000),
            "warm, 50,000 files": guarded_world(Path(folder, "large"), 50_000),
            "warm, Python client": without_native_client(*guarded_world(Path(folder, "python"), 5_000)),
            "cold": guarded_world(Path(folder, "cold"), 5_000, "resident: false\n"),
        }
        warm, line = fences["warm"]
        contenders = {"bare": (warm, BARE), **fences, "cc-safety-net": (warm, install_peer(f"{folder}/peer"))}
        contenders |= {peer: (warm, peer) for peer in args.peer}
        try:
            for name in fences.keys() - {"cold"}:
                start_session(*fences[name])
            seconds = time_hooks(contenders, fences, args.calls)
            seconds["warm, every call a snapshot"] = time_snapshots(warm, line, args.calls)
            bare = statistics.median(seconds["bare"])
            print(f"A bare interpreter takes {bare * 1000:.1f} ms. In multiples of that:\n{'':40}median     p99")
            for name, times in sorted(seconds.items()):
                median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
                print(f"{name:40}{median / bare:6.2f}{p99 / bare:8.2f}")
            before, both = time_many_agents(warm, line, 4 * args.calls)
            print(f"{AGENTS} agents at once: {before:.2f} before a call, {both:.2f} before and after")
            if not args.memory_calls:
                return
            took, count = time_batch(warm)
            print(f"batch of {count:,} commands: {took / bare:,.0f}")
            for calls, megabytes in resident_megabytes(warm, args.memory_calls):
                print(f"resident after {calls:,} calls: {megabytes:.1f} MB")
        finally:
            for world, _ in fences.values():
                world.close()


if __name__ == "__main__":
    main()
