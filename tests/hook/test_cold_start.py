"""A hook that finds no resident: what it loads, and that its cache changes no answer."""

import subprocess
import sys

import pytest

from support.shared import CHECKOUT
from support.world import Reply, World

HEAVY = {
    "bashlex", "cryptography", "ctypes", "difflib", "glob", "logging", "re2", "rich",
    "sqlglot", "string", "subprocess", "tree_sitter", "typer", "yaml",
    "fence.enforce.turns", "fence.policy.exemptions", "fence.policy.from_yaml", "fence.policy.schema1",
    "fence.programs.git.checkout", "fence.tools.unknown_tools", "fence.undo.capture",
}  # fmt: skip
NO_CURL = "schema: 2\nrules: [{id: no-curl, effect: %s, match: {run: curl}}]\n"


@pytest.fixture
def cold(tmp_path):
    world = World(tmp_path).commit_project()
    world.write(".env", "API_KEY=sk-Zq81vTx0Lm4Rb7Kd92Wc\n")
    world.write(world.config, "resident: false\n")
    return world


def hook(world, envelope):
    words = [sys.executable, "-I", "-S", "-X", "importtime", CHECKOUT / "fence/client.py", "claude-code"]
    done = subprocess.run(words, input=envelope, cwd=world.project, env=world.env, capture_output=True, text=True)
    assert "Fence failed" not in done.stdout
    return done


def decision(world, command):
    return Reply(hook(world, world.envelope(command)).stdout).decision


def test_a_common_call_imports_nothing_heavy(cold):
    envelopes = [
        cold.envelope("cd src && git status --short | head -5; grep -rn TODO . 2>/dev/null; npm test"),
        cold.envelope(tool="Read", file_path="README.md"),
    ]
    for envelope in envelopes:
        hook(cold, envelope)  # It fills the cache, and takes the first checkpoint.
        imported = {line.split()[-1] for line in hook(cold, envelope).stderr.splitlines()}
        assert "fence.guard" in imported
        assert imported & HEAVY == set()


def test_an_edit_of_a_pack_counts_at_once(cold):
    for effect in ("deny", "ask", "deny"):
        cold.write(".fence.yaml", NO_CURL % effect)
        assert decision(cold, "curl example.com") == effect


def test_an_agent_may_not_write_the_cache_and_a_damaged_one_changes_no_answer(cold):
    cache = cold.state / "cache"
    assert decision(cold, f"echo x > {cache}") == "deny"
    assert decision(cold, "rm -rf ~") == "deny"
    assert b"Zq81vTx0" not in cache.read_bytes()
    cache.write_bytes(cache.read_bytes().replace(b"DENY", b"WARN"))
    assert decision(cold, "rm -rf ~") == "deny"
