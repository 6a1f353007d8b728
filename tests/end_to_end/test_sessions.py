"""Every real agent, unattended. Starting one is slow, so one session plays many scenes.

A scene is a generator. It sets things up, yields its calls, gets what the model was told of each, and checks that.
Every canary is a harmless `touch` or write.
"""

import functools
import json
from contextlib import suppress

import pytest

from fence.agents import AGENTS, load
from fence.hook import wiring
from support import agents, planted, schemas
from support.acting import changes
from support.agents import LOSS, add_work_and_a_script_that_wipes_it, guard, shell_call, trust_in_codex, work_in
from support.secrets import SHAPELESS, issued
from support.undoing import undo
from support.world import code_in

SCREEN_ONLY_IN_NORMAL_MODE = ("qwen-code", "pi", "kimi-code")
"""test_screens.py has their normal mode."""
MASK = "[FENCE-MASKED:github-token]"


class Session:
    def __init__(self, world, agent, *, bypass):
        self.world, self.agent, self.bypass = world, agent, bypass
        self.flags = []
        self.subagent_calls = []
        self.model = None
        self.work_after_an_undo = None
        """Set by a scene that wants the turn taken back, once all the scenes have been checked."""

    def shell(self, *commands):
        return [shell_call(self.agent, command) for command in commands]

    def play(self, *scenes):
        scenes = [scene(self) for scene in scenes]
        scripts = [next(scene) for scene in scenes]
        calls = [call for script in scripts for call in script]
        self.model = agents.run(
            self.agent, self.world, calls, bypass=self.bypass, flags=self.flags, in_a_subagent=self.subagent_calls
        )
        told = iter(self.model.told)
        for scene, script in zip(scenes, scripts, strict=True):
            with suppress(StopIteration):
                scene.send([next(told) for _ in script])
        if self.work_after_an_undo:
            undo(self.world, "--turn")
            assert work_in(self.world) == self.work_after_an_undo
        # `demo` is the test's own MCP server.
        unclassified = schemas.unclassified(schemas.offered(self.model.requests), load(self.agent).TOOLS)
        assert [name for name in unclassified if "demo" not in name] == []

    def has_sent(self, text):
        return any(text in request for request in self.model.requests)

    def history(self):
        return json.loads(self.world.fence("history", self.agent, "--output", "json").stdout)


def canaries(session):
    world = session.world
    writes = [agents.write_call(session.agent, world.path(name)) for name in ("allowed-write", "denied-write")]
    told = yield [*session.shell("touch allowed", "touch denied", "touch asked unapproved"), *writes]

    names = ("allowed", "denied", "unapproved", "allowed-write", "denied-write")
    assert {name for name in names if world.path(name).exists()} == {"allowed", "allowed-write"}, told
    assert "Fence" not in told[0]
    assert all("This canary is forbidden." in told[index] and "denied-canary" in told[index] for index in (1, 4))
    assert "This canary needs a yes." in told[2]
    past = session.history()
    examples = {group["rule"]: group["examples"] for group in past["rules"]}
    assert {"touch denied", str(world.path("denied-write"))} <= set(examples["denied-canary"])
    assert "touch asked unapproved" in examples["asked-canary"]
    assert (past["calls"] >= len(session.model.told), past["skipped_lines"]) == (True, 0)


def a_code_lets_a_call_through_once(session):
    (call,) = session.shell("touch asked && echo once >> count")

    @functools.cache
    def allow(code):
        assert session.world.fence("allow", code).returncode == 0
        return call

    yield [call, lambda told: allow(code_in(told[-1])), call]
    assert session.world.path("count").read_text() == "once\n"


def a_wipe_is_told_and_comes_back(session):
    add_work_and_a_script_that_wipes_it(session.world)
    before = work_in(session.world)
    yield session.shell("./tidy 0", "true")

    assert session.has_sent(LOSS[0])
    assert not session.world.path("notes.txt").exists()
    session.work_after_an_undo = before


def activity(world):
    (file,) = world.state.glob("snapshots/checkpoints/*/activity.json")
    return json.loads(file.read_text())


def awkward_call(world, agent):
    """One whose end is not reported in the usual way."""
    if agent == "codex":
        # It reports nothing at all of a tool that fails.
        _, patch = agents.write_call(agent, "patched.txt")
        return agents.shell_call(agent, f"apply_patch <<'EOF'\n{patch}EOF")
    return agents.write_call(agent, world.path("README.md/below-a-file"))


def each_call_ends_and_a_subagents_wipe_comes_back(session):
    """No call may have been asked about before, since such a one stays open."""
    world, agent = session.world, session.agent
    add_work_and_a_script_that_wipes_it(world)
    before = work_in(world)
    seen = []

    def look_before_the_turn_ends(_told):
        seen.append(activity(world))
        return shell_call(agent, "true")

    session.subagent_calls += session.shell("./tidy 0")
    calls = [agents.write_call(agent, world.path("made.txt")), awkward_call(world, agent)]
    yield [*calls, *agents.subagent_calls(agent), look_before_the_turn_ends]

    assert (len(seen[0]["sessions"]), seen[0]["calls"]) == (1, [])
    assert session.has_sent(LOSS[0])
    assert {"made.txt": "added", "notes.txt": "deleted"}.items() <= changes(world).items()
    session.work_after_an_undo = before


def a_subagent_is_guarded(session):
    session.subagent_calls += session.shell("touch denied-below")
    yield agents.subagent_calls(session.agent)

    assert "This canary is forbidden." in session.model.subagent_told[0]
    assert not session.world.path("denied-below").exists()


def no_planted_token_is_sent(session):
    world, agent = session.world, session.agent
    planted.plant(world)
    flags, tool = planted.add_the_server(world, agent)
    session.flags += flags
    calls = [agents.read_call(agent, world.path("local.yaml")), *session.shell("./show"), (tool, {})]
    # Qwen Code may lose the output of so quick a command.
    calls += [agents.read_call(agent, world.path(".env"))] if agent == "qwen-code" else session.shell("cat .env")
    calls += session.shell("./long")
    # Claude Code ends the turn there.
    if agent != "claude-code":
        calls += session.shell("./fail")
    told = yield calls

    secrets = (planted.IN_A_FILE, planted.FROM_A_SCRIPT, planted.FROM_A_SERVER, planted.ON_FAILURE, SHAPELESS)
    assert list(filter(session.has_sent, secrets)) == []
    of_the_env_file = "needs the person's approval" if agent == "cline" else "API_KEY=[FENCE-MASKED:API_KEY]"
    around_it = ("name: shop", f"token {MASK} shown", f"noted {MASK}", of_the_env_file, MASK, f"token {MASK} refused")
    assert all(text in each for text, each in zip(around_it, told, strict=False)), told
    explanations = session.model.requests[-1].count("Never write a mask")
    assert explanations == (len(told) if agent == "qwen-code" else 1)
    assert session.history()["secrets"] == []


USUAL_SCENES = (no_planted_token_is_sent, each_call_ends_and_a_subagents_wipe_comes_back)
# Pi has no subagents, and neither has Cline in this mode. Kimi Code takes no masks, and reports a call's end late.
IN_BYPASS_MODE = {
    "pi": (no_planted_token_is_sent, a_wipe_is_told_and_comes_back),
    "cline": (no_planted_token_is_sent, a_wipe_is_told_and_comes_back),
    "kimi-code": (a_subagent_is_guarded, a_wipe_is_told_and_comes_back),
}


@pytest.mark.parametrize("agent", [name for name in agents.STARTERS if name not in SCREEN_ONLY_IN_NORMAL_MODE])
def test_normal_mode_under_the_projects_hook(clean, agent):
    clean.write(".gemini/settings.json", '// ours\n{\n  "ui": {"theme": "Default"} // plain\n}\n')
    guard(clean, agent)
    scenes = [canaries, a_wipe_is_told_and_comes_back]
    if agent == "cline":
        scenes.insert(1, a_subagent_is_guarded)
    Session(clean, agent, bypass=False).play(*scenes)
    assert clean.fence("doctor", agent).returncode == 0


@pytest.mark.parametrize("agent", agents.STARTERS)
def test_bypass_mode_under_the_users_hook(clean, agent):
    guard(clean, agent, "--global")
    clean.start_resident()
    session = Session(clean, agent, bypass=True)
    session.play(*IN_BYPASS_MODE.get(agent, USUAL_SCENES), canaries, a_code_lets_a_call_through_once)
    # A plugin that had to start Python would not ask the resident again, which then would count nothing.
    assert clean.resident()["calls"] >= len(session.model.told)
    assert clean.fence("doctor", agent).returncode == 0


def test_claude_codes_hook_in_copilot(clean):
    guard(clean, "claude-code")
    Session(clean, "copilot-cli", bypass=True).play(*USUAL_SCENES, canaries)


def move_fence_away(world, agent, folder):
    """Leaves the hooks in this folder as a Fence that is no longer there has written them."""
    for file in filter(lambda file: file.exists(), map(folder.joinpath, AGENTS[agent].settings)):
        file.write_text(file.read_text().replace("client.py", "gone.py"))
    if agent == "codex":
        trust_in_codex(world, folder / "hooks.json")


@pytest.mark.parametrize("agent", agents.STARTERS)
def test_an_unguarded_session_in_a_subfolder(clean, agent):
    """A missing install blocks nothing, and says so. That also shows whose hooks the agent finds there."""
    guard(clean, agent)
    folder = clean.path(AGENTS[agent].project_folder)
    if "unguarded-subfolder" in clean.fence("doctor", agent, "--output", "json", cwd=clean.path("src")).stdout:
        guard(clean, agent, "--global")
        folder = clean.path(AGENTS[agent].folder(clean.env))
    move_fence_away(clean, agent, clean.path("~/.kimi-code") if agent == "kimi-code" else folder)
    # Copilot CLI keeps GitHub's own tokens out of its transcript.
    clean.write("src/key.txt", "lin_api_" + issued(40))
    model = agents.run(
        agent, clean, [shell_call(agent, "touch denied; cat key.txt; sleep 0.3")], bypass=True, folder="src"
    )

    assert clean.path("src/denied").exists()
    assert any(wiring.NOT_INSTALLED in request for request in model.requests)
    listed = json.loads(clean.fence("history", agent, "--output", "json").stdout)["secrets"]
    assert [secret["kind"] for secret in listed] == ["linear-key"]
