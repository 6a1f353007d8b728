"""fence init and fence uninstall."""

import json
import stat
import subprocess

import pytest

from fence import agents
from fence.hook import wiring

LOCAL = ".claude/settings.local.json"
OTHER = {"type": "command", "command": "other-tool"}


def files(world):
    return {path: path.read_bytes() for path in world.home.rglob("*") if path.is_file()}


def hooks(world, name=LOCAL, event="PreToolUse"):
    return json.loads(world.path(name).read_text())["hooks"].get(event)


@pytest.mark.parametrize("scope", [[], ["--global"]])
@pytest.mark.parametrize("agent", list(agents.AGENTS))
def test_idempotent_and_reversible(clean, agent, scope):
    before = files(clean)
    assert "would write" in clean.fence("init", agent, *scope, "--dry-run").stdout
    assert files(clean) == before
    assert "wrote" in clean.fence("init", agent, *scope).stdout
    installed = files(clean)
    assert clean.sh("git status -s") == ""
    assert "already in place" in clean.fence("init", agent, *scope).stdout
    assert files(clean) == installed != before
    assert clean.fence("uninstall", *scope).returncode == 0
    assert files(clean) == before
    assert "No Fence hook" in clean.fence("uninstall", agent, *scope).stdout


def test_everything_else_in_the_file_is_kept(clean):
    settings = {"näme": "é", "statusLine": OTHER, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [OTHER]}]}}
    real = clean.write("~/dotfiles/settings.json", "\ufeff" + json.dumps(settings, indent="\t").replace("\n", "\r\n"))
    real.chmod(0o640)
    clean.path(".claude").mkdir()
    clean.path(LOCAL).symlink_to(real)
    assert "a banner" in clean.fence("init", "claude-code").stdout
    assert (hooks(clean)[0], hooks(clean)[1]["matcher"], len(hooks(clean, event="SessionStart"))) == (
        settings["hooks"]["PreToolUse"][0],
        "*",
        1,
    )
    assert (clean.path(LOCAL).is_symlink(), stat.S_IMODE(real.stat().st_mode), b'\r\n\t"' in real.read_bytes()) == (
        True,
        0o640,
        True,
    )
    clean.fence("uninstall", "claude-code")
    assert json.loads(real.read_text()) == settings


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "// note\n{}", "[]", '{"hooks": {"PreToolUse": {}}}', '{"a": 1, "a": 2}']
)
def test_a_file_that_cannot_be_parsed_is_never_overwritten(clean, text):
    clean.write(LOCAL, text)
    for command in ("init", "uninstall"):
        done = clean.fence(command, "claude-code")
        assert (done.returncode, "settings.local.json" in done.stderr, clean.path(LOCAL).read_text()) == (2, True, text)


def test_moving_from_hoophq_fence(clean):
    theirs = {"type": "command", "command": "/opt/bin/fence hook claude-code --quiet"}
    status = {"type": "command", "command": "fence hook claude-code statusline"}
    clean.write(
        ".claude/settings.json",
        json.dumps({"statusLine": status, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [theirs, OTHER]}]}}),
    )
    clean.write("~/.fence/packs/old.yaml", "rules: [{id: old, effect: deny, match: {shell: {command_in: [helm]}}}]")
    said = clean.fence("init", "claude-code").stdout
    assert "--import-packs" in said and "new worktrees" in said and "a status line" in said
    assert json.loads(clean.path(".claude/settings.json").read_text()) == {
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [OTHER]}]}
    }
    clean.fence("init", "claude-code", "--import-packs")
    assert clean.rule("helm ls") == "old"


def test_with_no_agent_named_the_installed_ones_are_found(clean):
    assert "no supported agent" in clean.fence("init", env={"PATH": "/nowhere"}).stderr
    clean.write("~/bin/codex").chmod(0o755)
    clean.write("main.tf")
    said = clean.fence("init", env={"PATH": f"{clean.home}/bin"}).stdout
    assert "NOT PROTECTED YET" in said and "fence add terraform-safety" in said and "k8s" not in said
    assert (clean.path(".codex/hooks.json").exists(), clean.path(".claude").exists()) == (True, False)
    assert "--global" in clean.fence("init", "codex", cwd=clean.home).stderr


def test_the_status_line(clean):
    clean.fence("init", "claude-code")
    line = json.loads(clean.path(LOCAL).read_text())["statusLine"]["command"]
    shown = subprocess.run(
        ["sh", "-c", line], input="{}", cwd=clean.project, env=clean.env, capture_output=True, text=True
    )
    assert "is on" in shown.stdout


def test_the_registered_line_stays_as_codex_has_trusted_it(monkeypatch):
    monkeypatch.setattr(wiring, "client_command", lambda: ["/a b/python", "/a b/fence/client.py"])
    script = (
        '[ -x "$1" ] && [ -f "$2" ] && [ -x "$4" ] && exec "$4" "$1" "$2" AGENT; '
        '[ -x "$1" ] && [ -f "$2" ] && exec "$1" -I -S "$2" AGENT; while read -r _; do :; done; echo "$3"'
    )
    words = "fence-hook '/a b/python' '/a b/fence/client.py' gone '/a b/fence/resident/native_client'"
    assert wiring.hook_line("codex", "gone") == f"/bin/sh -c '{script.replace('AGENT', 'codex')}' {words}"
    assert wiring.hook_line("claude-code", "gone") == f"set -- {words}; shift; {script.replace('AGENT', 'claude-code')}"


def test_gits_exclude_list_is_tidied_once_no_worktree_needs_it(clean):
    clean.sh("git worktree add -q ~/tree")
    before = clean.path(".git/info/exclude").read_text()
    for folder in (clean.project, clean.home / "tree"):
        clean.fence("init", "gemini-cli", cwd=folder)
    clean.fence("uninstall")
    assert clean.sh("git status -s", cwd=clean.home / "tree") == ""
    clean.fence("uninstall", cwd=clean.home / "tree")
    assert clean.path(".git/info/exclude").read_text() == before


@pytest.mark.parametrize(
    "text",
    [
        '// mine\n{"theme": "dark"}\n',
        '{\r\n\t"url": "https://a/*b*/", /* why */\r\n\t"theme": "dark" // last\r\n}\r\n',
        "{\n  // nothing yet\n}\n",
        '{\n  "hooks": {\n    "BeforeTool": [\n      // lint\n      {"hooks": [{"type": "command", "command": "lint"}]}\n    ]\n  }\n}\n',
    ],
)
def test_comments_in_geminis_settings_are_kept(clean, text):
    file = clean.write(".gemini/settings.json", text)
    assert clean.fence("init", "gemini-cli").returncode == clean.fence("doctor", "gemini-cli").returncode == 0
    hooked = file.read_text()
    assert "already in place" in clean.fence("init", "gemini-cli").stdout
    edit = {"kind": "file_write", "subject": str(file)}
    assert clean.judge(**edit, content="// new\n" + hooked).rule is None
    assert clean.judge(**edit, content=text).rule == "protect-fence"
    assert clean.fence("uninstall", "gemini-cli").returncode == 0
    assert file.read_bytes() == text.encode()


def test_comments_are_named_where_the_agent_rejects_them(clean):
    clean.write(".claude/settings.local.json", "// mine\n{}\n")
    assert "it has comments" in clean.fence("init", "claude-code").stderr


@pytest.mark.parametrize("is_also_global", [True, False])
def test_uninstall_says_if_the_global_hook_stays(clean, is_also_global):
    clean.fence("init", "claude-code")
    if is_also_global:
        clean.fence("init", "claude-code", "--global")
    assert ("still guards this project" in clean.fence("uninstall", "claude-code").stdout) == is_also_global
