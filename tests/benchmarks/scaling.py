"""How judging grows with the length of a command and with the size of a project. Nothing is executed."""

import json
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

from benchmarks.timing import median_seconds
from fence.action import Action, Kind
from fence.audit import chain
from fence.audit.log import Log
from fence.guard import Judge
from fence.system.budget import Budget
from support.world import FENCE, World

PEAK_MEMORY = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:]); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
SHAPES = {
    "commands": lambda n: f"echo line {n} | grep -c x\n",
    "one && list": lambda n: f"v{n}=$HOME/{n} && ",
    "if blocks": lambda n: f"if foo {n}; then x={n}; else bar; fi\n",
    "new files": lambda n: f"echo some text for file {n} > /tmp/fence-benchmark/f{n}\n",
    "one heredoc": lambda n: f"line {n} of $USER's text\n" if n else "cat <<EOF\n",
}


def text_of(shape, size):
    pieces, total = [], 0
    while total < size - 100:
        pieces.append(shape(len(pieces)))
        total += len(pieces[-1])
    return "".join(pieces) + "true"


def cost(world, text):
    def judge():
        # With the usual time limit, the longest texts would be cut short and look faster than they are.
        unhurried = Judge(env=world.env)
        unhurried.budget = Budget(seconds_to_look=600)
        assert unhurried.check(Action(Kind.SHELL, text, str(world.project))).rule is None

    seconds = median_seconds(judge, 1)
    tracemalloc.start()
    judge()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def command_length(world):
    print("1 MB against 100 kB of shell text (linear is 10):")
    world.rule("if a; then b; fi; case a in a) b;; esac")
    for name, shape in SHAPES.items():
        (small_time, small_peak), (time_, peak) = (cost(world, text_of(shape, size)) for size in (100_000, 1_000_000))
        print(
            f"  {name:12} time {time_ / small_time:4.1f}  memory {peak / small_peak:4.1f}  ({time_:.1f} s, {peak / 1e6:.0f} MB)"
        )


def fill(folder, count):
    for number in range(count):
        inner = folder / f"package-{number // 100}"
        inner.mkdir(parents=True, exist_ok=True)
        (inner / f"{number}.js").write_text(str(number))


def project_size(folder):
    small, large = (World(folder / name).commit_project() for name in ("small", "large"))
    fill(small.path("node_modules"), 100)
    fill(large.path("node_modules"), 100_000)
    assert small.rule("rm -rf node_modules") is large.rule("rm -rf node_modules") is None
    few, many = (median_seconds(lambda w=w: w.check("rm -rf node_modules"), 51) for w in (small, large))
    print(f"rm -rf node_modules, 100,000 files against 100: {many / few:.2f}")

    large.sh(
        "mv node_modules source; git add -A; git -c gc.auto=0 commit -qm all; sleep 1; git status; echo x >> README.md"
    )
    assert "README.md" in large.check("git reset --hard").reason
    status = median_seconds(lambda: large.sh("git status"), 9)
    print(
        f"git reset --hard in 100,000 files, against git status: {median_seconds(lambda: large.check('git reset --hard'), 9) / status:.2f}"
    )


def history_size(world):
    """Mostly tool output, as in real transcripts: one call in every 100 kB."""
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "git status | head"}}
    lines = [
        {"type": "assistant", "cwd": str(world.project), "message": {"content": [call]}},
        {"output": "x" * 100_000},
    ]
    block = "".join(json.dumps(line) + "\n" for line in lines).encode() * 100
    peaks = []
    for blocks in (1, 100):
        with open(world.write("~/.claude/projects/p/a.jsonl", ""), "wb") as file:
            file.writelines([block] * blocks)
        words = [sys.executable, "-c", PEAK_MEMORY, FENCE, "history"]
        *report, peak = subprocess.check_output(words, env=world.env, text=True).splitlines()
        assert report[0].startswith(f"{blocks * 100:,} calls")
        peaks.append(int(peak))
    print(f"fence history, memory for 1 GB against 10 MB: {peaks[1] / peaks[0]:.2f}")


def log_size(folder):
    fields = {"action": {"subject": "x" * 400}}
    logs = [Log(str(folder / name), most_bytes=float("inf")) for name in ("empty.jsonl", "long.jsonl")]
    with open(logs[1].path, "wb") as file:
        last = chain.Link()
        for _ in range(1_000_000):
            file.write(line := chain.seal(fields, last, None))
            last = chain.link_of(line[:-1])
    times = [[median_seconds(lambda log=log: log.append(fields), 1) for log in logs] for _ in range(1000)]
    empty, long = map(statistics.median, zip(*times, strict=True))
    print(f"appending 1,000 records to a log of a million, against an empty one: {long / empty:.2f}")
    words = [sys.executable, "-c", PEAK_MEMORY, FENCE, "audit", "verify", "--log"]
    (_, small), (said, large) = (subprocess.check_output([*words, log.path], text=True).splitlines() for log in logs)
    assert said.startswith("OK: 1,001,000")
    print(f"fence audit verify, memory for a million records against 1,000: {int(large) / int(small):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        command_length(World(Path(scratch, "text")).commit_project())
        project_size(Path(scratch))
        history_size(World(Path(scratch, "history")).commit_project())
        log_size(Path(scratch))
