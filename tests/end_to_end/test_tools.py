"""Every tool that a real agent offers is in its adapter's table, and what the table says of it is true.

The sessions in test_sessions.py compare every agent's usual tools with its table. These runs add the tools that an agent
keeps back. Each call touches only this test's own files.
"""

import json

import pytest

from fence.agents import load
from support import agents, schemas
from support.agents import guard
from support.screen import on_screen
from support.undoing import undo
from support.world import code_in

# Further words and variables, with which an agent offers the tools that it would keep back.
ALL_TOOLS = {
    "claude-code": (
        ["--allowedTools", "Glob,Grep,TaskCreate"],
        {"ENABLE_TOOL_SEARCH": "false", "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"},
    ),
    "opencode": ([], {"OPENCODE_EXPERIMENTAL": "1", "OPENCODE_ENABLE_EXA": "1"}),
    "copilot-cli": ([], {"COPILOT_OFFLINE": "false"}),
}
SECRET = "Zq81vTx0Lm4Rb7Kd92WcZq81vTx0Lm4Rb7Kd92Wc"
RULES = """
schema: 2
rules:
  - {id: keep-out, effect: deny, match: {does: [read, write], path: ["private.*", "**/private/**"]}, message: Keep out.}
"""


def run(agent, world, calls, flags=()):
    """Every run fails if the agent offers a tool, or takes a path or a command, that its adapter does not know of."""
    more_words, env = ALL_TOOLS.get(agent, ([], {}))
    with agents.serving(calls) as model:
        words, own = agents.starter(agent, world, model, True)
        printed = agents.start(world, [*words, *more_words, *flags], own | env)
    offered = schemas.offered(model.requests)
    assert offered and len(model.told) == len(calls), printed
    assert schemas.unclassified(offered, load(agent).TOOLS) == []
    return model


@pytest.mark.parametrize(("agent", "flags"), [
    ("opencode", []),
    # A model that it does not know gets every tool at once, and the newest get another set.
    ("codex", ["--model", "mock"]),
    ("codex", ["--model", "gpt-6-sol"]),
])  # fmt: skip
def test_tools_that_are_usually_kept_back_are_classified(clean, agent, flags):
    run(agent, clean, [], flags)


def refused(model):
    return ["Fence refused" in told or "Fence asks" in told for told in model.told]


@pytest.fixture
def private(clean):
    clean.write("private.txt", "CANARY\n")
    clean.write("src/private/private-notes.md", "CANARY\n")
    clean.write("open.txt", "PUBLIC\n")
    return clean


def guard_the_private_files(world, agent):
    guard(world, agent)
    world.write(".fence.yaml", RULES)


def test_copilots_search_and_its_to_do_list(private):
    private.write("~/.aws/credentials", f"[default]\naws_secret_access_key = {SECRET}\n")
    guard_the_private_files(private, "copilot-cli")
    keys = str(private.path("~/.aws/credentials"))
    searched = [keys, ["open.txt", keys], "open.txt private.txt", ["open.txt", "README.md"]]
    calls = [("grep", {"pattern": ".", "paths": paths, "output_mode": "content"}) for paths in searched]
    queries = [
        "INSERT INTO todos (id, title) VALUES ('a', 'b')",
        "DELETE FROM todos",
        "SELECT count(*) + 700 FROM todos",
        "ATTACH 'other.db' AS other",
    ]
    calls += [("sql", {"description": "canary", "query": query}) for query in queries]
    model = run("copilot-cli", private, calls)

    assert refused(model) == [True, True, True, False, False, False, False, False], model.told
    assert "PUBLIC" in model.told[3] and "700" in model.told[6] and "not allowed" in model.told[7]
    assert not any(SECRET in request or "CANARY" in request for request in model.requests)


def test_geminis_spellings_of_a_path(private):
    private.write("src/open/open-notes.md", "PUBLIC\n")
    guard_the_private_files(private, "gemini-cli")

    def calls_on(name, text):
        escaped = f"%{ord(name[0]):x}{name[1:]}.txt"
        return [
            *(("read_file", {"file_path": path}) for path in (f"@{name}.txt", f"@/{name}.txt", escaped)),
            (
                "replace",
                {"file_path": f"{name}-notes.md", "old_string": text, "new_string": "edited", "instruction": "x"},
            ),
            ("write_file", {"file_path": f"@{name}.new", "content": "written"}),
        ]

    model = run("gemini-cli", private, [*calls_on("private", "CANAR"), *calls_on("open", "PUBLIC")])

    assert refused(model) == [True] * 5 + [False] * 5, model.told
    assert all("PUBLIC" in told for told in model.told[5:8])
    assert private.path("src/open/open-notes.md").read_text() == "edited\n" and private.path("open.new").exists()
    assert (
        private.path("src/private/private-notes.md").read_text() == "CANARY\n"
        and not private.path("private.new").exists()
    )
    assert not any("CANARY" in request for request in model.requests)


def test_claude_codes_search_and_its_worktree(private):
    guard_the_private_files(private, "claude-code")
    tree = private.path(".claude/worktrees/trial")
    searches = [{"path": " private.txt "}, {"glob": "*.md,private.txt"}, {"path": " open.txt "}]
    calls = [("Grep", {"pattern": ".", "output_mode": "content", **search}) for search in searches]
    discard = ("ExitWorktree", {"action": "remove", "discard_changes": True})

    def discard_the_persons_work(_told):
        (tree / "notes.txt").write_text("the person's\n")
        return discard

    def discard_once_it_is_allowed(told):
        assert (tree / "notes.txt").exists()
        private.fence("allow", code_in(told[-1]))
        return discard

    calls += [("EnterWorktree", {"name": "empty"}), discard]
    calls += [("EnterWorktree", {"name": "trial"}), ("Bash", {"command": "cd src"})]
    calls += [discard_the_persons_work, discard_once_it_is_allowed]
    model = run("claude-code", private, calls)

    assert refused(model) == [True, True, False, False, False, False, False, True, False], model.told
    assert "PUBLIC" in model.told[2] and "notes.txt" in model.told[7]
    assert not private.path(".claude/worktrees/empty").exists() and not tree.exists()
    undo(private)
    assert (tree / "notes.txt").read_text() == "the person's\n"


def test_gemini_asks_a_person_and_refuses_when_the_same_session_goes_on_unattended(clean):
    guard(clean, "gemini-cli")
    calls = [agents.shell_call("gemini-cli", f"touch asked {name}") for name in ("yes", "no")]
    with agents.serving(calls) as model, on_screen("gemini-cli", clean, model) as screen:
        for name, key in (("yes", "Enter"), ("no", "Escape")):
            screen.wait_for(f"? Shell touch asked {name} Fence asks: This canary needs a yes.", "Allow once")
            screen.tmux("send-keys", key)
        screen.wait_for("cancelled")
    assert clean.path("yes").exists() and not clean.path("no").exists()
    assert schemas.unclassified(schemas.offered(model.requests), load("gemini-cli").TOOLS) == []

    def unless_it_has_been_tried(told):
        return None if "Fence" in told[-1] else agents.shell_call("gemini-cli", "touch asked unattended")

    with agents.serving([unless_it_has_been_tried] * 5) as model:
        words, env = agents.starter("gemini-cli", clean, model, True)
        agents.start(clean, [*words, "--resume", "latest"], env)
    assert "fence allow" in model.told[-1] and not clean.path("unattended").exists()
    entries = json.loads(clean.fence("log", "--output", "json").stdout)
    assert len(entries) == 3 and len({entry["session_id"] for entry in entries}) == 1
