"""Plugins, guests, subagents and losses in the real agents. Every canary is a harmless `touch` or write."""

import json
import re
import shutil
import threading

import pytest

from support import agents
from support.acting import changes
from support.agents import LOSS, RULES, add_work_and_a_script_that_wipes_it, guard, work_in
from support.screen import on_screen
from support.shared import CHECKOUT
from support.undoing import undo
from support.world import FENCE, wait_until

AGENTS = ["claude-code", "codex", "opencode", "gemini-cli", "copilot-cli"]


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


def guard_copilot_as_a_guest(world):
    guard(world, "claude-code")
    world.path(".claude/settings.local.json").rename(world.path(".claude/settings.json"))


def test_copilot_with_its_own_hook_and_claude_codes_judges_each_call_once(clean):
    guard_copilot_as_a_guest(clean)
    guard(clean, "copilot-cli")
    assert times_judged(clean, "copilot-cli") == 1


def plugin_setup(world, agent):
    """The commands that install the plugin, and the flags with which it runs."""
    market = world.root / "market"
    for name in (".claude-plugin", "adapters/plugin"):
        shutil.copytree(CHECKOUT / name, market / name)
    world.write("~/.codex/config.toml", f'[projects."{world.project}"]\ntrust_level = "trusted"\n')
    program, verb = {"claude-code": ("claude", "install"), "codex": ("codex", "add")}[agent]
    setup = [[program, "plugin", "marketplace", "add", market], [program, "plugin", verb, "fence@fence"]]
    return setup, ["--dangerously-bypass-hook-trust"] * (agent == "codex")


def put_fence_on_the_path(world):
    world.path("~/bin").mkdir()
    world.path("~/bin/fence").symlink_to(FENCE)


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_plugin(clean, agent):
    clean.write(".fence.yaml", RULES)
    setup, flags = plugin_setup(clean, agent)
    model = agents.run(agent, clean, [agents.shell_call(agent, "true")], bypass=True, flags=flags, setup=setup)
    assert any("Fence is not installed" in request for request in model.requests)

    put_fence_on_the_path(clean)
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


def wipe_on_the_screen(world, agent, **options):
    """The person and the model hear of the loss before the next call, and both kinds of undo bring it back."""
    add_work_and_a_script_that_wipes_it(world)
    before = work_in(world)
    is_shown = threading.Event()

    def write_once_it_is_shown(_told):
        is_shown.wait(timeout=90)
        return agents.write_call(agent, world.path("made.txt"))

    calls = [agents.shell_call(agent, "./tidy 1"), write_once_it_is_shown]
    with agents.serving(calls) as model, on_screen(agent, world, model, **options) as screen:
        screen.wait_for(*LOSS)
        is_shown.set()
        wait_until(lambda: len(model.told) == len(calls))

    told = next(request for request in model.requests if LOSS[0] in request)
    assert LOSS[1] in told and "made.txt" not in told
    assert changes(world)["made.txt"] == "added"
    made = work_in(world)["made.txt"]
    undo(world)
    assert work_in(world) == {**before, "made.txt": made}
    undo(world, "--turn")
    assert work_in(world) == before


@pytest.mark.parametrize("agent", AGENTS)
def test_what_a_failing_script_wipes_is_shown_and_comes_back(clean, agent):
    guard(clean, agent)
    wipe_on_the_screen(clean, agent)
    checks = json.loads(clean.fence("doctor", agent, "--output", "json").stdout)["checks"]
    assert {check["status"] for check in checks} == {"ok"}, checks


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_plugin_tells_what_a_script_wipes(clean, agent):
    setup, flags = plugin_setup(clean, agent)
    put_fence_on_the_path(clean)
    wipe_on_the_screen(clean, agent, setup=setup, flags=flags)


def test_claude_codes_hook_tells_copilot_what_a_script_wipes(clean):
    guard_copilot_as_a_guest(clean)
    wipe_on_the_screen(clean, "copilot-cli")


# The others show a subagent's notices themselves.
@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot-cli"])
def test_what_a_subagent_wipes_is_shown_to_the_person(clean, agent):
    guard(clean, agent)
    add_work_and_a_script_that_wipes_it(clean)
    serving = agents.serving(agents.subagent_calls(agent), [agents.shell_call(agent, "./tidy 0")])
    with serving as model, on_screen(agent, clean, model) as screen:
        assert "./tidy 0" in screen.wait_for(*LOSS)


def test_a_command_that_claude_code_moves_to_the_background_is_still_watched(clean):
    guard(clean, "claude-code")
    add_work_and_a_script_that_wipes_it(clean)

    def let_it_wipe(_told):
        clean.write("go")
        wait_until(lambda: not clean.path("src/app.py").read_text())
        return agents.shell_call("claude-code", "touch later")

    slow = ("Bash", {"command": "until [ -e go ]; do sleep 0.1; done; ./tidy 0", "timeout": 1000})
    model = agents.run("claude-code", clean, [slow, let_it_wipe], bypass=True)
    assert "moved to the background" in model.told[0]
    assert any(LOSS[0] in request for request in model.requests)
