"""The shared cases and corpus, scored in private namespaces. No command is executed."""

import subprocess
import sys

import pytest

from support.shared import SHARED, needs_shared
from support.world import FENCE


def has_namespaces():
    probe = "unshare --mount --net --pid --fork --mount-proc mount -t tmpfs tmpfs /home"
    return subprocess.run(probe, shell=True, capture_output=True).returncode == 0


@needs_shared
@pytest.mark.skipif(FENCE.startswith("/home/") or not has_namespaces(), reason="the scorer needs root, and hides /home")
@pytest.mark.parametrize(
    ("mode", "file", "percent"),
    [
        ("cases", "cases/incidents.jsonl", 100),
        ("cases", "cases/programs.jsonl", 97),
        ("cases", "cases/reports.jsonl", 97),
        ("cases", "cases/shells.jsonl", 97),
        ("quiet", "corpus/agent-commands.jsonl.gz", 99.8),
        ("buried", "corpus/agent-commands.jsonl.gz", 100),
    ],
)
def test_score(mode, file, percent):
    words = [
        sys.executable,
        SHARED / "tools/score.py",
        mode,
        SHARED / file,
        "--fence",
        FENCE,
        "--at-least",
        str(percent),
    ]
    if mode == "buried":
        words += ["--sample", "1000"]  # The scorer starts a shell for each command.
    done = subprocess.run(words, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
