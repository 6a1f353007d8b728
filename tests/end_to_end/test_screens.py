"""What the person sees in the real agents. Each command touches only this test's own canaries."""

import json
import threading

import pytest

from support import agents
from support.agents import guard

ASKED = "chmod 777 README.md"


def one_by_one(agent, commands):
    """Each call but the first waits for the test, so that a toast is seen before the next one takes its place."""
    may_go_on = threading.Semaphore(1)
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
    with agents.serving(calls) as model, agents.on_screen(agent, clean, model) as screen:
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
    with agents.serving([agents.shell_call(agent, ASKED)]) as model, agents.on_screen(agent, clean, model) as screen:
        screen.wait_for("Fence asks", "1. Yes")
        screen.tmux("send-keys", "Enter" if says_yes else "Escape")
        is_interrupted = agent == "claude-code" and not says_yes
        screen.wait_for("Interrupted" if is_interrupted else "Fence in this turn: 1 asked")
    (asked,) = json.loads(clean.fence("log", "--output", "json").stdout)
    repeat = {**json.loads(clean.envelope(ASKED)), "session_id": asked["session_id"]}
    assert ("Fence asks" in clean.fence("hook", "claude-code", stdin=json.dumps(repeat)).stdout) != says_yes
