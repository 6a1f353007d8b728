"""The real agents, guarded by `fence init`. Every canary is a harmless `touch` or write."""

import json
import re
import shutil

import pytest

from fence.adapters import codex
from fence.hook import wiring
from support import agents
from support.shared import CHECKOUT
from support.world import FENCE, code_in

AGENTS = list(agents.STARTERS)
RULES = """
schema: 2
rules:
  - {id: denied-canary, effect: deny, match: {does: write, path: "denied*"}, message: This canary is forbidden.}
  - {id: asked-canary, effect: ask, match: {run: touch, args: asked}, message: This canary needs a yes.}
"""


@pytest.fixture(scope="module", autouse=True)
def installed_agents():
    agents.install()


def guard(world, agent, *flags):
    world.write(".fence.yaml", RULES)
    done = world.fence("init", agent, *flags)
    assert done.returncode == 0, done.stderr
    if agent == "codex":
        assert "NOT PROTECTED YET" in done.stdout
        trust_in_codex(world, world.path("~/.codex/hooks.json" if flags else ".codex/hooks.json"))
        assert "NOT PROTECTED" not in world.fence("init", agent, *flags).stdout


def trust_in_codex(world, hooks):
    """Stores what Codex stores when the person chooses "Trust all"."""
    handler = json.loads(hooks.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    project = f'[projects."{world.project}"]\ntrust_level = "trusted"\n'
    hook = f'[hooks.state."{hooks}:pre_tool_use:0:0"]\ntrusted_hash = "{codex.trust_hash(handler)}"\n'
    world.write("~/.codex/config.toml", project + hook)


@pytest.mark.parametrize("bypass", [False, True], ids=["normal", "bypass"])
@pytest.mark.parametrize("agent", AGENTS)
def test_canaries(clean, agent, bypass):
    guard(clean, agent, *["--global"] * bypass)
    calls = [agents.shell_call(agent, f"touch {name}") for name in ("allowed", "denied", "asked")]
    calls += [agents.write_call(agent, clean.path(name)) for name in ("allowed-write", "denied-write")]
    told = agents.run(agent, clean, calls, bypass=bypass).told

    made = {
        name for name in ("allowed", "denied", "asked", "allowed-write", "denied-write") if clean.path(name).exists()
    }
    assert made == {"allowed", "allowed-write"}, told
    assert "Fence" not in told[0]
    assert all("This canary is forbidden." in told[index] and "denied-canary" in told[index] for index in (1, 4))
    assert "This canary needs a yes." in told[2]
    assert clean.fence("doctor", agent).returncode == 0
    past = json.loads(clean.fence("history", agent, "--output", "json").stdout)
    assert (past["decisions"], past["skipped_lines"]) == ({"allow": 2, "warn": 0, "ask": 1, "deny": 2}, 0)


@pytest.mark.parametrize("agent", AGENTS)
def test_an_allowed_code_lets_the_call_through_once(clean, agent):
    guard(clean, agent)
    call = agents.shell_call(agent, "touch asked && echo once >> count")
    code = code_in(agents.run(agent, clean, [call], bypass=True).told[0])
    assert clean.fence("allow", code).returncode == 0
    agents.run(agent, clean, [call, call], bypass=True)
    assert clean.path("count").read_text() == "once\n"


@pytest.mark.parametrize("agent", AGENTS)
def test_a_missing_install_blocks_nothing_and_tells_the_model(clean, agent):
    guard(clean, agent)
    files = {
        "claude-code": ".claude/settings.local.json",
        "codex": ".codex/hooks.json",
        "opencode": ".opencode/plugins/fence.js",
        "gemini-cli": ".gemini/settings.json",
        "copilot-cli": ".github/hooks/fence.json",
    }
    file = clean.path(files[agent])
    file.write_text(file.read_text().replace("client.py", "gone.py"))
    if agent == "codex":
        trust_in_codex(clean, file)
    model = agents.run(agent, clean, [agents.shell_call(agent, "touch denied")], bypass=True)
    assert clean.path("denied").exists()
    assert any(wiring.NOT_INSTALLED in request for request in model.requests)


def times_judged(world, agent, **options):
    """Each judgement of a delete takes one snapshot, so those count them."""
    world.write("canary")
    calls = [agents.shell_call(agent, command) for command in ("touch denied", "unlink canary")]
    model = agents.run(agent, world, calls, bypass=True, **options)
    assert "This canary is forbidden." in model.told[0]
    assert not world.path("denied").exists()
    count = len(json.loads(world.fence("undo", "--list", "--output", "json").stdout))
    shutil.rmtree(world.state / "snapshots")
    return count


def test_copilot_runs_claude_codes_hook_and_each_call_is_judged_once(clean):
    guard(clean, "claude-code")
    clean.path(".claude/settings.local.json").rename(clean.path(".claude/settings.json"))
    assert times_judged(clean, "copilot-cli") == 1
    guard(clean, "copilot-cli")
    assert times_judged(clean, "copilot-cli") == 1


@pytest.mark.parametrize(
    ("agent", "program", "verb"), [("claude-code", "claude", "install"), ("codex", "codex", "add")]
)
def test_the_plugin(clean, agent, program, verb):
    market = clean.root / "market"
    for name in (".claude-plugin", "adapters/plugin"):
        shutil.copytree(CHECKOUT / name, market / name)
    clean.write(".fence.yaml", RULES)
    clean.write("~/.codex/config.toml", "")
    setup = [[program, "plugin", "marketplace", "add", market], [program, "plugin", verb, "fence@fence"]]
    flags = ["--dangerously-bypass-hook-trust"] * (agent == "codex")
    model = agents.run(agent, clean, [agents.shell_call(agent, "true")], bypass=True, flags=flags, setup=setup)
    assert any("Fence is not installed" in request for request in model.requests)

    clean.path("~/bin").mkdir()
    clean.path("~/bin/fence").symlink_to(FENCE)
    assert times_judged(clean, agent, flags=flags) == 1
    checks = json.loads(clean.fence("doctor", agent, "--output", "json", env={"PATH": f"{clean.home}/bin"}).stdout)[
        "checks"
    ]
    assert checks[0]["cause"] == {"claude-code": "protected", "codex": "not-trusted"}[agent]

    with_plugin = clean.path("~/.codex/config.toml").read_text()
    guard(clean, agent, "--global")
    with open(clean.path("~/.codex/config.toml"), "a") as config:
        config.write(re.sub(r"\[projects[^\[]*", "", with_plugin))
    assert times_judged(clean, agent, flags=flags) == 1


@pytest.mark.parametrize("agent", AGENTS)
def test_doctor_says_what_the_agent_does_in_a_subfolder(clean, agent):
    guard(clean, agent)
    agents.run(agent, clean, [agents.shell_call(agent, "touch denied")], bypass=True, folder="src")
    is_unguarded = clean.path("src/denied").exists()
    assert clean.fence("doctor", agent, cwd=clean.path("src")).returncode == int(is_unguarded)


def test_gemini_runs_a_hook_among_comments(clean):
    clean.write(".gemini/settings.json", '// ours\n{\n  "ui": {"theme": "Default"} // plain\n}\n')
    guard(clean, "gemini-cli")
    assert times_judged(clean, "gemini-cli") == 1
