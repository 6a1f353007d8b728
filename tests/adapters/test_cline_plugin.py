"""The Cline plugin, with a stand-in for Fence that answers only once the test lets it."""

import json
import shutil
import subprocess
import sys

from fence.agents import load

SLOW_FENCE = """
import json, os, sys, time
given = json.load(sys.stdin)
event = given["hook_event_name"]
with open("events", "a") as events:
    print(event, file=events)
while not os.path.exists(event):
    time.sleep(0.05)
print(json.dumps({"output": {"output": "masked"}} if event == "PostToolUse" else {}))
"""
DRIVER = """
import { writeFileSync } from "node:fs"
import plugin from "./plugin.mjs"
const { beforeRun, beforeTool, afterTool } = plugin.hooks
plugin.setup({}, { cwd: process.cwd(), session: { sessionId: "s" } })
const call = (toolCallId) => ({ snapshot: {}, toolCall: { toolName: "run_commands", toolCallId }, input: ["ls"] })
const held = await beforeTool(call("first"))
writeFileSync("PreToolUse", "")
while (await beforeTool(call("repeat")));
const late = await afterTool({ ...call("repeat"), result: { output: "secret" } })
for (const event of ["PostToolUse", "UserPromptSubmit"]) writeFileSync(event, "")
let told
while (!told) told = (await beforeRun({ snapshot: {} })).appendContext
console.log(JSON.stringify({ held, late, told }))
"""


def test_a_late_verdict_holds_the_call_and_a_late_mask_is_owned_up_to(bare):
    bare.write("plugin.mjs", load("cline").PLUGIN.source([sys.executable, str(bare.write("slow.py", SLOW_FENCE))]))
    words = [shutil.which("node"), bare.write("driver.mjs", DRIVER)]
    seen = json.loads(subprocess.check_output(words, cwd=bare.project, env=bare.env, timeout=120))
    assert seen["held"]["skip"] and "same call again" in seen["held"]["reason"]
    assert bare.path("events").read_text().count("PreToolUse") == 1
    assert seen["late"] == {"result": {"output": "secret"}} and "too late to mask" in seen["told"]
