"""Tokens that open nothing, planted in files, in scripts and in an MCP server."""

import json
import sys

from support.secrets import SHAPELESS, issued
from support.starters import add_settings

IN_A_FILE, FROM_A_SCRIPT, FROM_A_SERVER, ON_FAILURE = ("ghp_" + issued(36, seed) for seed in range(4))
# Qwen Code now and then loses the output of a command that ends at once.
PERL = "#!/usr/bin/env perl\n$| = 1; END { select undef, undef, undef, 0.3 }\n"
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
        # It adds the schema to a file that lacks one.
        config = {"$schema": "https://opencode.ai/config.json", "mcp": {"demo": {"type": "local", "command": words}}}
        world.write("opencode.json", json.dumps(config))
        return [], "demo_note"
    if agent == "qwen-code":
        return [
            "--mcp-config",
            json.dumps({"mcpServers": {"demo": {**server, "alwaysLoadTools": True}}}),
        ], "mcp__demo__note"
    if agent == "pi":
        world.write("~/.pi/agent/mcp.json", json.dumps({"mcpServers": {"demo": {**server, "exposure": "direct"}}}))
        return ["--tools", "read,bash,write,mcp__demo__note"], "mcp__demo__note"
    if agent == "cline":
        world.write("~/.cline/data/settings/cline_mcp_settings.json", servers)
        return [], "demo__note"
    add_settings(world, "~/.gemini/settings.json", json.loads(servers))
    return [], "mcp_demo_note"


def plant(world):
    world.write(".env", f"PORT=3000\nAPI_KEY={SHAPELESS}\n")
    world.write("local.yaml", f"name: shop\ntoken: {IN_A_FILE}\n")
    world.write("show", f"{PERL}print 'token {FROM_A_SCRIPT} shown';").chmod(0o755)
    world.write("fail", f"{PERL}die 'token {ON_FAILURE} refused';").chmod(0o755)
    world.write("long", f"{PERL}print map {{ qq(token {FROM_A_SCRIPT} $_\\n) }} 1..3000;").chmod(0o755)
