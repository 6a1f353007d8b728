"""Fence's own functions, where Windows needs more of them than Linux does."""

import json
import sys
import zipfile

import pytest

from fence.system import processes

WAITS_FOR_A_CHILD = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import time; f = open(\"held\", \"w\"); time.sleep(600)'])"


def test_a_time_limit_also_ends_what_a_launcher_has_started(person):
    with pytest.raises(TimeoutError):
        processes.output_of([sys.executable, "-c", WAITS_FOR_A_CHILD], b"", str(person.project), person.env, seconds=10)
    (person.project / "held").unlink()  # Windows would refuse this while the child lives.


def test_an_archives_members_are_seen(person):
    with zipfile.ZipFile(person.project / "old.zip", "w") as archive:
        archive.writestr("src/Button.tsx", "older")
    facts = person.fence("explain", "Expand-Archive old.zip . -Force")
    assert "write src/Button.tsx" in facts
    assert "clean.py" not in facts


@pytest.mark.parametrize("is_trusted", [True, False])
def test_pis_trust_in_the_project_is_found(person, is_trusted):
    folder = person.home / ".pi" / "agent"
    folder.mkdir(parents=True)
    (folder / "trust.json").write_text(json.dumps({str(person.project): is_trusted}))
    assert ("ACTION NEEDED" in person.fence("init", "pi")) != is_trusted
