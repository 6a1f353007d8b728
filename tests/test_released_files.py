"""What each release stored opens whole, and what it printed is still printed."""

import json
import time

import pytest

from support import proxy, released
from support.undoing import undo

COMMITS = sorted(path.name for path in released.FIXTURES.iterdir())


@pytest.fixture(params=COMMITS)
def upgraded(bare, request):
    released.unpack(request.param, bare)
    return bare


def keys_of(value):
    """Every field, by its dotted name."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item)}
    if not isinstance(value, dict):
        return set()
    return {*value, *(f"{key}.{inner}" for key in value for inner in keys_of(value[key]))}


def test_a_snapshot_restores(upgraded):
    undo(upgraded)
    look = "cat README.md src/notes.txt src/link; git show :README.md idea:idea.txt"
    assert upgraded.sh(look).split() == ["later", "notes", "app", "staged", "idea"]


def test_packs_trust_and_exceptions_hold(upgraded):
    assert [upgraded.rule(command) for command in ("deploy", "git push -f", "terraform destroy")] == [
        "team",
        None,
        None,
    ]
    assert json.loads(upgraded.fence("list", "--output", "json").stdout)[0]["state"] == "ok"
    assert upgraded.fence("remove", "team").returncode == upgraded.fence("add", "team", "--yes").returncode == 0


def test_the_log_goes_on_and_matches_its_anchor(upgraded):
    upgraded.hook("pwd")
    assert upgraded.fence("audit", "verify", "--anchor", "../anchor.json").stdout.startswith("OK")
    assert "terraform destroy" in upgraded.fence("log").stdout


def test_a_pending_ask_can_be_allowed(upgraded):
    (file,) = (upgraded.state / "asks").glob("*.json")
    file.write_text(json.dumps({**json.loads(file.read_text()), "time": time.time()}))
    assert released.LOSS in upgraded.fence("allow").stdout
    assert upgraded.fence("allow", file.stem, "--always").returncode == 0


@pytest.mark.parametrize("name", released.PRINTED)
def test_no_field_has_gone(upgraded, name):
    before = json.loads(upgraded.path(f"~/{name}").read_text())
    upgraded.path(f"~/{name}").unlink()
    upgraded.fence(*released.PRINTED[name])
    assert keys_of(before) <= keys_of(json.loads(upgraded.path(f"~/{name}").read_text()))


def test_a_ledger_counters_and_a_plan(bare):
    released.unpack("af64abc", bare)
    assert bare.fence("mcp", "replay", "../calls.ledger", "--yes", "--", *proxy.recorder(bare)).returncode == 0
    assert proxy.called(bare) == ["send_email"]
    counters = json.loads((bare.state / "limits/counters.json").read_text())
    for tally in counters["tallies"].values():
        tally["expires"] = time.time() + 600
    bare.write(bare.state / "limits/counters.json", json.dumps(counters))
    assert [bare.fence("exec", "true").returncode for _ in range(2)] == [0, 1]
    plan = bare.fence("mcp", "plan", "-", "--json", stdin=released.TOOL_CALL).stdout
    assert keys_of(json.loads(bare.path("~/plan.json").read_text())) <= keys_of(json.loads(plan))
