"""The OpenCode plugin, given the events that OpenCode sends, with a stand-in for Fence that echoes each one."""

import json
import shutil
import subprocess
import sys

import pytest

from fence.adapters import opencode

ECHO = """
import json, sys
given = json.load(sys.stdin)
said = f"{given['input'].get('type', given['event'])} in {given['session']}"
print(json.dumps({"systemMessage": said, "context": said if given["event"].endswith("after") else ""}))
"""
DRIVER = """
import { Fence } from "./plugin.mjs"
const toasts = []
const client = { tui: { showToast: async ({ body }) => toasts.push(body.message) } }
const hooks = await Fence({ directory: ".", worktree: ".", client })
for (const [name, input, output] of JSON.parse(process.argv[2])) await hooks[name](input, output)
const request = async (sessionID) => {
  const system = []
  await hooks["experimental.chat.system.transform"]({ sessionID }, { system })
  return system
}
const [other, _title, main] = [await request("other"), await request("main"), await request("main")]
console.log(JSON.stringify({ toasts, other, main }))
"""
STARTED = "tool.execute.before in main"
ENDED = "tool.execute.after in main"


@pytest.fixture
def play(bare):
    echo = bare.write("echo.py", ECHO)
    bare.write("plugin.mjs", opencode.PLUGIN.source([sys.executable, str(echo)]))
    bare.write("driver.mjs", DRIVER)

    def run(*steps):
        """Returns the toasts, and what the model of the session `main` is told."""
        words = [shutil.which("node"), "driver.mjs", json.dumps(steps)]
        done = subprocess.run(words, cwd=bare.project, env=bare.env, capture_output=True, text=True, check=True)
        seen = json.loads(done.stdout)
        assert seen["other"] == []
        return seen["toasts"], seen["main"]

    return run


def event(kind, **properties):
    return "event", {"event": {"type": kind, "properties": properties}}


def call(session):
    return {"tool": "edit", "sessionID": session, "callID": "c"}


@pytest.mark.parametrize(
    ("error", "has_ended"),
    [
        ("Could not find oldString in the file.", True),
        ("File dismissed.txt not found", True),
        ("Tool execution aborted", True),
        ("The user has specified a rule which prevents you from using this specific tool call.", True),
        ("The user rejected permission to use this specific tool call.", False),
    ],
)
def test_a_tool_that_throws_has_ended_unless_the_person_declined_it(play, error, has_ended):
    part = {**call("main"), "type": "tool", "state": {"status": "error", "error": error}}
    failed = event("message.part.updated", part=part)
    ends = [ENDED] if has_ended else []
    assert play(("tool.execute.before", call("main"), {}), failed, failed) == ([STARTED, *ends], ends)


def test_a_subagent_works_in_its_parents_turn_and_the_parent_is_told(play):
    assert play(
        event("session.created", sessionID="sub", info={"id": "sub", "parentID": "main"}),
        ("chat.message", {"sessionID": "sub"}, {"parts": [{"text": "Tidy up"}]}),
        ("tool.execute.before", call("sub"), {}),
        ("tool.execute.after", call("sub"), {"output": ""}),
        event("session.idle", sessionID="sub"),
    ) == ([STARTED, ENDED], [ENDED])


def test_the_model_is_told_only_until_the_turn_ends(play):
    assert play(
        ("tool.execute.before", call("main"), {}),
        ("tool.execute.after", call("main"), {}),
        event("session.idle", sessionID="main"),
    ) == ([STARTED, ENDED, "session.idle in main"], [])


@pytest.mark.parametrize(
    ("parts", "toasts"),
    [
        ([{"text": "See @a"}, {"text": "The content of a", "synthetic": True}], ["chat.message in main"]),
        ([{"text": "Background task completed", "synthetic": True}], []),
    ],
)
def test_only_what_the_person_typed_is_a_prompt(play, parts, toasts):
    assert play(("chat.message", {"sessionID": "main"}, {"parts": parts})) == (toasts, [])
