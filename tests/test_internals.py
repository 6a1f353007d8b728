"""The examples in docs/internals.md work when they are pasted into the source, and the files that it names exist."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from support.shared import CHECKOUT

PAGE = (CHECKOUT / "docs/internals.md").read_text()
(RECORD,) = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
ADAPTER, AGENT_ENTRY, CONDITION, CHECK = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def add_to_table(file, table, entry):
    file.write_text(re.sub(rf"(?m)^{table}\b.* = {{\n", lambda start: start[0] + entry, file.read_text()))


@pytest.fixture
def extended(clean):
    """Runs a copy of Fence that has the examples in it."""
    package = clean.root / "site/fence"
    shutil.copytree(CHECKOUT / "fence", package)
    for name in ("adapters", "packs", "registry"):
        shutil.copytree(CHECKOUT / name, package / name)
    with open(package / "programs/catalogue/backups.yaml", "a") as family:
        family.write(RECORD)
    (package / "adapters/acme.py").write_text(ADAPTER)
    add_to_table(package / "agents.py", "AGENTS", AGENT_ENTRY)
    add_to_table(package / "policy/schema.py", "_CONDITIONS", CONDITION)
    add_to_table(package / "policy/matching.py", "_CHECKS", CHECK)
    clean.write(clean.config, "resident: false\n")

    def fence(*words, stdin=""):
        env = {**clean.env, "PYTHONPATH": str(package.parent)}
        command = [sys.executable, "-m", "fence", *words]
        return subprocess.run(command, input=stdin, cwd=clean.project, env=env, capture_output=True, text=True)

    return fence


def test_the_program(extended):
    assert extended("check", "sudo bctl -s eu purge nightly").stdout.startswith("ASK")
    assert extended("check", "backupctl purge nightly --dry-run").stdout.startswith("ALLOW")


def test_the_agent(clean, extended):
    assert extended("init", "acme").returncode == 0
    assert extended("check", "rm .acme/settings.json").stdout.startswith("DENY")
    reply = extended("hook", "acme", stdin=clean.envelope("rm -rf ~", tool="terminal"))
    assert json.loads(reply.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert extended("hook", "acme", stdin=clean.envelope("ls", tool="terminal")).stdout == ""
    doctor = extended("doctor", "acme")
    assert doctor.returncode == 0, doctor.stdout
    assert extended("uninstall", "acme").returncode == 0
    assert extended("doctor", "acme").returncode == 1


def test_the_condition(clean, extended):
    clean.write(".fence.yaml", "schema: 2\nrules: [{id: live, effect: deny, match: {host_regex: '^prod'}}]")
    assert extended("check", "ssh prod-1 uptime").stdout.startswith("DENY")
    assert extended("check", "ssh dev-1 uptime").stdout.startswith("ALLOW")


def test_every_file_that_it_names_exists():
    named = set(re.findall(r"`((?:fence|adapters|packs|registry|tests)/[\w./]*)`", PAGE))
    examples = {"adapters/acme.py"}
    assert len(named) > 20 and [name for name in named - examples if not (CHECKOUT / name).exists()] == []
