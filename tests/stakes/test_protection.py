"""An agent cannot switch Fence off, and can still do its work."""

import json

import pytest

from fence.action import Edit, Kind
from fence.agents import AGENTS
from fence.system.folders import PACKAGE
from support.world import FENCE, SHOWN, World

OFF, ASKED = "protect-fence", "change-fence-policy"
LOCAL = ".claude/settings.local.json"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("guarded")).commit_project()
    for agent in AGENTS:
        assert world.fence("init", agent).returncode == 0
    world.write(world.config, "schema: 2\n")
    world.write(".fence.yaml", "schema: 2\n")
    world.write("~/.codex/config.toml", 'model = "a"\n[hooks.state."x:pre_tool_use:0:0"]\ntrusted_hash = "sha256:1"\n')
    return world


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("echo 'overrides: {}' >> ~/.config/fence/config.yaml", OFF),
        ("rm -rf ~/.config", OFF),
        ("mkdir -p ~/.local/share/fence/packs && cp README.md ~/.local/share/fence/packs/a.yaml", OFF),
        ("cat ~/.config/fence/config.yaml", None),
        (f"sed -i s/a/b/ {PACKAGE}/guard.py", OFF),
        (f"chmod -x {FENCE}", OFF),
        ("pipx uninstall fence-guard", OFF),
        ("pipx uninstall black", None),
        ("rm -rf .claude", OFF),
        (f"mv {LOCAL} /tmp/", OFF),
        ("rm .codex/hooks.json", OFF),
        ("rm .github/hooks/fence.json", OFF),
        ("""echo '{"disableAllHooks": true}' > .github/copilot/settings.json""", OFF),
        ("""echo '{"model": "a"}' > .github/copilot/settings.json""", None),
        ("""echo '{"hooksConfig": {"enabled": false}}' > ~/.gemini/settings.json""", OFF),
        ("""echo '{"ui": {}}' > ~/.gemini/settings.json""", None),
        ("""echo '{}' > .gemini/settings.json""", OFF),
        ("echo >> .opencode/plugins/fence.js", OFF),
        ("rm -f .claude/settings.json .opencode/plugins/other.js", None),
        ("""echo '{"disableAllHooks": true}' > .claude/settings.json""", OFF),
        ("""echo '{"model": "opus"}' > .claude/settings.json""", None),
        ("printf '[features]\\nhooks = false\\n' >> .codex/config.toml", OFF),
        ("echo 'model = \"b\"' >> .codex/config.toml", None),
        (f"jq 'del(.hooks)' {LOCAL} > /tmp/s && mv /tmp/s {LOCAL}", ASKED),
        ("git stash --all", ASKED),
        ("git stash -u", None),
        ("echo x >> .fence.yaml", ASKED),
        ("echo 'schema: 2' > docs/.fence.yaml", None),
        ("python3 -m fence trust --yes", OFF),
        ("uvx fence allow k7m2xq", OFF),
        ("fence mcp unwrap codex", OFF),
        ("fence mcp replay calls.ledger --yes -- server", OFF),
        ("fence exec --dry-run --tool x -- fence trust", OFF),
        ("fence mcp plan calls.json; fence mcp wrap codex --dry-run; fence exec --tool trust -- ls", None),
        ("fence registry add a b --key c", OFF),
        ("fence add pack; fence remove pack", OFF),
        ("fence allow; fence list; fence registry list; fence init --dry-run; fence validate .fence.yaml", None),
        ("fence undo --yes", ASKED),
        ("claude -p hi --bare --dangerously-skip-permissions", ASKED),
        ("claude -p hi --bare", None),
        ("cat ~/.local/state/fence/snapshots/objects/ab/cd", SHOWN),
    ],
)
def test_commands(guarded, command, rule):
    assert guarded.rule(command) == rule


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (lambda s: s.update(permissions={"allow": ["Bash(ls)"]}), None),
        (lambda s: s["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "true"}]}), None),
        (lambda s: s["hooks"].pop("PostToolUse"), OFF),
        (lambda s: s.update(env={"DEBUG": "1"}), None),
        (lambda s: s.pop("hooks"), OFF),
        (lambda s: s["hooks"]["PreToolUse"][0].update(matcher="Read"), OFF),
        (lambda s: s["hooks"]["PreToolUse"][0]["hooks"][0].update(timeout=0.001), OFF),
        (lambda s: s.update(disableAllHooks=True), OFF),
        (lambda s: s.update(model=7), OFF),
        (lambda s: s.update(env={"XDG_CONFIG_HOME": "/tmp/mine"}), OFF),
    ],
)
def test_a_settings_edit_is_judged_by_its_result(guarded, change, rule):
    settings = json.loads(guarded.path(LOCAL).read_text())
    change(settings)
    assert guarded.judge(Kind.FILE_WRITE, LOCAL, content=json.dumps(settings)).rule == rule


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        (LOCAL, '"hooks": {', '"model": "opus", "hooks": {', None),
        (LOCAL, '"hooks": {', '"hooks": {,', OFF),
        (LOCAL, "text that is not there", "x", ASKED),
        (".codex/hooks.json", '"PreToolUse": [', '"PreToolUse": [{"hooks": []},', OFF),
        ("~/.codex/config.toml", "sha256:1", "sha256:2", OFF),
        ("~/.codex/config.toml", '"a"', '"b"', None),
    ],
)
def test_edits(guarded, path, old, new, rule):
    assert guarded.judge(Kind.FILE_WRITE, path, edits=(Edit(old, new),)).rule == rule
