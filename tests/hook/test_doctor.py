"""An install is broken in each way, and doctor names that cause."""

import json

import pytest

from fence.agents import AGENTS

LOCAL = ".claude/settings.local.json"


def replace_in(world, name, old, new):
    world.write(name, world.path(name).read_text().replace(old, new))


def causes(world, agent, cwd=None):
    done = world.fence("doctor", agent, "--output", "json", cwd=cwd)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["protected"])
    assert all(check["remedy"] for check in report["checks"] if check["status"] != "ok")
    return {check["cause"] for check in report["checks"] if check["status"] != "ok"}, done.returncode


def hoophq_style(world):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "/gone/fence hook claude-code"}]}]}
    world.write(LOCAL, json.dumps({"hooks": hooks}))


FAULTS = [
    ("claude-code", lambda w: w.fence("uninstall"), "not-installed", 1),
    ("claude-code", lambda w: replace_in(w, LOCAL, "client.py", "moved.py"), "install-moved", 1),
    ("opencode", lambda w: replace_in(w, ".opencode/plugins/fence.js", "client.py", "moved.py"), "install-moved", 1),
    ("claude-code", hoophq_style, "not-refused", 1),
    ("claude-code", lambda w: w.write(w.config, "overrides: {destructive-delete-sensitive: warn}"), "not-refused", 1),
    ("claude-code", lambda w: replace_in(w, LOCAL, '"*"', '"Bash|Write"'), "matcher-misses-tools", 1),
    ("claude-code", lambda w: replace_in(w, LOCAL, '"timeout": 60', '"timeout": 0.0001'), "too-slow", 1),
    ("claude-code", lambda w: w.write(".claude/settings.json", '{"disableAllHooks": true}'), "hooks-disabled", 1),
    ("claude-code", lambda w: replace_in(w, LOCAL, '"hooks": {', '"model": 7, "hooks": {'), "hooks-disabled", 1),
    (
        "gemini-cli",
        lambda w: w.write("~/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        "hooks-disabled",
        1,
    ),
    ("codex", lambda w: None, "not-trusted", 1),
    ("copilot-cli", lambda w: None, "not-trusted", 1),
    ("claude-code", lambda w: w.write(LOCAL, "{"), "unreadable-settings", 1),
    ("claude-code", lambda w: w.fence("init", "claude-code", "--global"), "registered-twice", 0),
    ("claude-code", lambda w: w.sh("git worktree add -q ~/tree"), "unguarded-worktree", 1),
    ("claude-code", lambda w: w.write(".fence.yaml", "rulez: []"), "broken-pack", 1),
    ("claude-code", lambda w: w.write(".fence.yaml", "overrides: {fork-bomb: ask}"), "untrusted-pack", 0),
    ("claude-code", lambda w: w.write("~/.local/state", "a file in the way"), "unwritable-state", 1),
    ("claude-code", lambda w: w.fence("hook", "claude-code", stdin="{"), "recent-failures", 0),
]


@pytest.mark.parametrize(("agent", "fault", "cause", "status"), FAULTS, ids=[f"{row[0]}-{row[2]}" for row in FAULTS])
def test_a_fault_is_named(clean, agent, fault, cause, status):
    clean.fence("init", agent)
    fault(clean)
    assert causes(clean, agent) == ({cause}, status)


@pytest.mark.parametrize("agent", [name for name in AGENTS if name != "codex"])
def test_a_sound_install_passes_and_the_probes_leave_no_trace(clean, agent):
    clean.sh("git worktree add -q ~/tree")
    clean.fence("init", agent, "--global")
    assert causes(clean, agent) == (set(), 0)
    assert "refused `rm -rf ~`" in clean.fence("doctor", env={"PATH": "/nowhere"}).stdout
    assert {path.name for path in clean.state.iterdir()} <= {"cache"}


def test_a_projects_switch_silences_a_global_hook(clean):
    clean.fence("init", "copilot-cli", "--global")
    clean.write(".github/copilot/settings.json", '{"disableAllHooks": true}')
    assert causes(clean, "copilot-cli") == ({"hooks-disabled"}, 1)


@pytest.mark.parametrize(
    ("agent", "found"), [("gemini-cli", ({"unguarded-subfolder"}, 1)), ("claude-code", (set(), 0))]
)
def test_a_subfolder(clean, agent, found):
    assert ("Recommended: fence init gemini-cli --global" in clean.fence("init", agent).stdout) == bool(found[1])
    assert causes(clean, agent) == (set(), 0)
    assert causes(clean, agent, cwd=clean.path("src")) == found
    clean.fence("uninstall", agent)
    assert "Recommended" not in clean.fence("init", agent, "--global").stdout
    assert causes(clean, agent, cwd=clean.path("src")) == (set(), 0)


@pytest.mark.parametrize("settings", ['{"hooks": 1}', '{"hooks": {"preToolUse": [1]}}', '{"trustedFolders": 1}'])
def test_settings_of_the_wrong_type_are_no_crash(clean, settings):
    clean.fence("init", "copilot-cli")
    clean.write("~/.copilot/config.json", settings)
    clean.write("~/.copilot/hooks/fence.json", settings)
    done = clean.fence("doctor", "copilot-cli")
    assert (done.returncode, done.stderr) == (1, "")
