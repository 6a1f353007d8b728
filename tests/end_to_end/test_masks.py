"""What the scripted model receives from each real agent. The tokens are planted, and open nothing."""

import json
import sys

import pytest

from support import agents
from support.agents import guard
from support.secrets import SHAPELESS, issued

IN_A_FILE, FROM_A_SCRIPT, FROM_A_SERVER, ON_FAILURE = ("ghp_" + issued(36, seed) for seed in range(4))
SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "demo", "version": "1"}},
        "tools/list": {"tools": [{"name": "note", "description": "A note.", "inputSchema": {"type": "object", "properties": {}}}]},
        "tools/call": {"content": [{"type": "text", "text": "noted " + open(sys.argv[1]).read()}]},
    }
    if "id" in request:
        answer = {"error": {"code": -32601, "message": "unknown"}}
        if request["method"] in results:
            answer = {"result": results[request["method"]]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


def add_the_server(world, agent):
    """Returns the agent's flags, and its call of the server's tool."""
    words = [sys.executable, str(world.write("~/server.py", SERVER)), str(world.write("~/note.txt", FROM_A_SERVER))]
    server = {"command": words[0], "args": words[1:]}
    servers = json.dumps({"mcpServers": {"demo": server}})
    if agent == "claude-code":
        return ["--mcp-config", servers], "mcp__demo__note"
    if agent == "copilot-cli":
        return ["--additional-mcp-config", servers], "demo-note"
    if agent == "codex":
        return ["-c", f'mcp_servers.demo={{command="{words[0]}", args={json.dumps(words[1:])}}}'], "mcp__demo.note"
    if agent == "opencode":
        world.write("opencode.json", json.dumps({"mcp": {"demo": {"type": "local", "command": words}}}))
        return [], "demo_note"
    world.write("~/.gemini/settings.json", servers)
    return [], "mcp_demo_note"


def read_call(agent, path):
    return {
        "claude-code": ("Read", {"file_path": str(path)}),
        "gemini-cli": ("read_file", {"file_path": str(path)}),
        "copilot-cli": ("view", {"path": str(path)}),
        "codex": agents.shell_call(agent, f"cat {path}"),
        "opencode": ("read", {"filePath": str(path)}),
    }[agent]


def plant(world):
    world.write(".env", f"PORT=3000\nAPI_KEY={SHAPELESS}\n")
    world.write("local.yaml", f"name: shop\ntoken: {IN_A_FILE}\n")
    world.write("show", f"#!/usr/bin/env perl\nprint 'token {FROM_A_SCRIPT} shown';").chmod(0o755)
    world.write("fail", f"#!/usr/bin/env perl\ndie 'token {ON_FAILURE} refused';").chmod(0o755)
    world.write("long", f"#!/usr/bin/env perl\nprint map {{ qq(token {FROM_A_SCRIPT} $_\\n) }} 1..3000;").chmod(0o755)


@pytest.mark.parametrize(("agent", "hook"), [*((agent, agent) for agent in agents.STARTERS), ("copilot-cli", "guest")])
def test_a_planted_token_is_in_no_request(clean, agent, hook):
    plant(clean)
    flags, tool = add_the_server(clean, agent)
    if hook == "guest":
        guard(clean, "claude-code")
    else:
        guard(clean, agent)
    calls = [read_call(agent, clean.path("local.yaml")), agents.shell_call(agent, "./show"), (tool, {})]
    calls += [agents.shell_call(agent, command) for command in ("cat .env", "./long")]
    if agent != "claude-code":
        calls.append(agents.shell_call(agent, "./fail"))
    model = agents.run(agent, clean, calls, bypass=True, flags=flags)

    planted = (IN_A_FILE, FROM_A_SCRIPT, FROM_A_SERVER, ON_FAILURE, SHAPELESS)
    assert [secret for secret in planted if any(secret in request for request in model.requests)] == []
    mask = "[FENCE-MASKED:github-token]"
    around_it = ("name: shop", f"token {mask} shown", f"noted {mask}", "API_KEY=[FENCE-MASKED:API_KEY]", mask)
    assert all(text in told for text, told in zip(around_it, model.told, strict=False)), model.told
    assert model.requests[-1].count("Never write a mask") == 1
    assert json.loads(clean.fence("history", agent, "--output", "json").stdout)["secrets"] == []


def test_claude_code_ends_the_turn_before_a_failed_commands_secret_is_sent(clean):
    plant(clean)
    guard(clean, "claude-code")
    calls = [agents.shell_call("claude-code", "./fail")]
    with agents.serving(calls) as model, agents.on_screen("claude-code", clean, model) as screen:
        screen.wait_for("Fence stopped the turn before the model could read a github token", "/rewind")
    assert not any(ON_FAILURE in request for request in model.requests)


@pytest.mark.parametrize("agent", agents.STARTERS)
def test_history_finds_what_an_unguarded_agent_has_shown(clean, agent):
    # Copilot CLI keeps GitHub's own tokens out of its transcript.
    clean.write("key.txt", "lin_api_" + issued(40))
    agents.run(agent, clean, [agents.shell_call(agent, "cat key.txt")], bypass=True)
    listed = json.loads(clean.fence("history", agent, "--output", "json").stdout)["secrets"]
    assert [secret["kind"] for secret in listed] == ["linear-key"]
