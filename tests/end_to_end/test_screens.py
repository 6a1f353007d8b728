"""What the person sees in the real agents. Each command touches only this test's own canaries."""

import json
import threading

import pytest

from support import agents
from support.agents import LOSS, add_work_and_a_script_that_wipes_it, guard, work_in
from support.planted import ON_FAILURE, plant
from support.screen import on_screen
from support.undoing import undo
from support.world import wait_until

ASKED = "chmod 777 README.md"


def one_by_one(agent, commands):
    """Each call waits for the test, so that a toast is seen before the next one takes its place."""
    may_go_on = threading.Semaphore(0)
    made = {}

    def call(number):
        def make(_told):
            if number not in made:
                made[number] = may_go_on.acquire(timeout=90)
            return agents.shell_call(agent, commands[number]) if number < len(commands) else None

        return make

    return [call(number) for number in range(len(commands) + 1)], may_go_on.release


@pytest.mark.parametrize("agent", ["claude-code", "codex", "opencode"])
def test_a_notice_a_refusal_an_ask_and_the_turns_end(clean, agent):
    guard(clean, agent)
    clean.write("canary.txt")
    calls, go_on = one_by_one(agent, ["rm canary.txt", "touch denied", ASKED])
    with agents.serving(calls) as model, on_screen(agent, clean, model) as screen:
        if agent == "opencode":
            screen.outlast_the_banner()
        go_on()
        screen.wait_for("Deletes canary.txt", "To bring it back, run: fence undo")
        go_on()
        screen.wait_for("Fence refused: Creates denied.", "forbidden.")
        go_on()
        if agent == "claude-code":
            screen.wait_for("Fence asks: Lets everyone write", "rule: chmod-world-writable", "instead: Use 755")
            screen.tmux("send-keys", "Enter")
        else:
            screen.wait_for("Fence needs the person's approval: Lets", "rule: chmod-world-writable", "`fence")
        go_on()
        counts = "1 asked, 1 refused, 1 loss" if agent == "claude-code" else "2 refused, 1 loss"
        screen.wait_for(f"Fence in this turn: {counts}", "fence log", "Deletes canary.txt")
        if agent == "claude-code":
            screen.wait_for(f"rules | {counts}")


@pytest.mark.parametrize("says_yes", [True, False])
@pytest.mark.parametrize("agent", ["claude-code", "copilot-cli"])
def test_only_a_yes_is_remembered(clean, agent, says_yes):
    guard(clean, agent)
    with agents.serving([agents.shell_call(agent, ASKED)]) as model, on_screen(agent, clean, model) as screen:
        screen.wait_for("Fence asks", "1. Yes")
        screen.tmux("send-keys", "Enter" if says_yes else "Escape")
        is_interrupted = agent == "claude-code" and not says_yes
        screen.wait_for("Interrupted" if is_interrupted else "Fence in this turn: 1 asked")
    (asked,) = json.loads(clean.fence("log", "--output", "json").stdout)
    repeat = {**json.loads(clean.envelope(ASKED)), "session_id": asked["session_id"]}
    assert ("Fence asks" in clean.fence("hook", "claude-code", stdin=json.dumps(repeat)).stdout) != says_yes


def test_claude_code_ends_the_turn_before_a_failed_commands_secret_is_sent(clean):
    plant(clean)
    guard(clean, "claude-code")
    calls = [agents.shell_call("claude-code", "./fail")]
    with agents.serving(calls) as model, on_screen("claude-code", clean, model) as screen:
        screen.wait_for("Fence stopped the turn before the model could read a github token", "/rewind")
    assert not any(ON_FAILURE in request for request in model.requests)


@pytest.mark.parametrize("agent", ["qwen-code", "pi", "kimi-code"])
def test_a_turn_in_normal_mode_under_the_projects_hook(clean, agent):
    guard(clean, agent)
    add_work_and_a_script_that_wipes_it(clean)
    before = work_in(clean)
    commands = ["touch allowed", "./tidy 1", "touch denied", "touch asked"]
    calls = [agents.shell_call(agent, command) for command in commands]
    with agents.serving(calls) as model, on_screen(agent, clean, model, bypass=False) as screen:
        if agent == "kimi-code":
            for command in commands[:2]:
                screen.wait_for("Run this command?", f"$ {command}")
                screen.tmux("send-keys", "Enter")
                screen.wait_for(f"Approved: Running: {command}")
            # The scripted model does not repeat what it is told.
            wait_until(lambda: any("Repeat it to them" in request for request in model.requests))
            screen.wait_for("Fence refused: Creates denied.", "Fence needs the person's approval")
        else:
            screen.wait_for("Fence asks", "This canary needs a yes.", "Yes")
            screen.tmux("send-keys", *{"qwen-code": ["Enter"], "pi": ["Down", "Enter"]}[agent])
            screen.wait_for("Fence refused: Creates denied.", "Fence in this turn: 1 asked, 1 refused, 1 loss", *LOSS)

    assert any(LOSS[0] in request for request in model.requests)
    made = {name for name in ("allowed", "denied", "asked") if clean.path(name).exists()}
    assert made == ({"allowed"} if agent == "kimi-code" else {"allowed", "asked"})
    undo(clean, "--turn")
    assert work_in(clean) == before
