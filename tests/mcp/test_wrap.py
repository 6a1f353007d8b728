"""Wrapping changes the command lines alone, and unwrapping gives the bytes back."""

import json
import tomllib

import pytest

from fence.mcp.configs import jsonc
from support import agents, proxy
from support.world import FENCE

JSON = """{
  // mine
  "mcpServers": {
    "files": {
      "command": "npx", /* why */
      "args": [
        "-y",
        "${HOME}/a \\"b\\"",
      ],
      "env": {"KEY": "${KEY}"}
    },
    "bare": {"command": "s\\u00e9rver"},
    "empty": {"args": [], "command": "server"},
    "far": {"type": "http", "url": "https://example.com/mcp//x"}
  },
  "other": {"command": "stays"}
}"""
TOML = """# mine
model = "x"

[mcp_servers.files]
command = 'npx' # why
args = [
  "-y", # first
  "${HOME}/a \\"b\\"",
]

[mcp_servers.files.env]
KEY = "${KEY}"

[mcp_servers.bare]
command = "sérver"

[other]
command = "stays"

[mcp_servers.empty]
args = []
command = "server"

[mcp_servers.far]
url = "https://example.com/mcp"
"""
ORIGINAL = {"files": ["npx", "-y", '${HOME}/a "b"'], "bare": ["sérver"], "empty": ["server"]}


def command_lines(path):
    text = path.read_bytes().decode("utf-16" if path.read_bytes()[:1] == b"\xff" else "utf-8-sig")
    table = tomllib.loads(text)["mcp_servers"] if path.suffix == ".toml" else jsonc.read(text)["mcpServers"]
    return {name: [entry["command"], *entry.get("args", [])] for name, entry in table.items() if "command" in entry}


@pytest.mark.parametrize(("agent", "file", "data"), [
    ("cursor", "~/.cursor/mcp.json", JSON.encode()),
    ("claude-code", ".mcp.json", JSON.replace("\n", "\r\n").encode("utf-8-sig")),
    ("gemini-cli", ".gemini/settings.json", JSON.encode("utf-16")),
    ("codex", "~/.codex/config.toml", TOML.encode()),
    ("codex", "~/.codex/config.toml", TOML.replace("\n", "\r\n", 1).encode()),
    ("claude-code", "~/.mcp.json", JSON.encode()),
    ("codex", ".codex/config.toml", TOML.rstrip().replace("\n", "\r\n").encode("utf-8-sig")),
], ids=lambda value: value if isinstance(value, str) else "")  # fmt: skip
def test_wrap_and_unwrap(bare, agent, file, data):
    path = bare.write(file, data)
    assert "would write" in bare.fence("mcp", "wrap", agent, "--dry-run").stdout and path.read_bytes() == data
    assert "far is NOT guarded" in bare.fence("mcp", "wrap", agent, "--preview").stderr
    bare.fence("mcp", "wrap", agent, "--taint")
    assert "already wrapped, with: proxy --taint" in bare.fence("mcp", "wrap", agent).stdout
    assert command_lines(path) == {
        name: [FENCE, "proxy", "--taint", "--mask", "--", *words] for name, words in ORIGINAL.items()
    }
    bare.fence("mcp", "unwrap", agent)
    assert path.read_bytes() == data


def test_every_scope_is_wrapped_unless_one_is_named(bare):
    def wrapped():
        own = json.loads(user.read_text())
        tables = [own, own["projects"][str(bare.project)], own["projects"]["/other"], json.loads(project.read_text())]
        return [table["mcpServers"]["a"]["command"] == FENCE for table in tables]

    servers = {"mcpServers": {"a": {"command": "a"}}}
    user = bare.write(
        "~/.claude.json", json.dumps({**servers, "projects": {str(bare.project): servers, "/other": servers}})
    )
    project = bare.write(".mcp.json", json.dumps(servers))
    user.chmod(0o600)
    bare.fence("mcp", "wrap", "claude-code")
    assert wrapped() == [True, True, False, True] and user.stat().st_mode & 0o777 == 0o600
    bare.fence("mcp", "unwrap", "claude-code", "--project")
    assert wrapped() == [True, False, False, False]


@pytest.mark.parametrize("shape", ['{"mcp": %s}', '{"mcp": {"servers": %s}}'])
def test_opencode_has_one_list(bare, shape):
    path = bare.write("opencode.jsonc", shape % '{"a": {"command": ["x", "--"]}, "b": {"command": ["y"]}}')
    bare.fence("mcp", "wrap", "opencode", "--server", "a")
    assert (
        path.read_text()
        == shape % f'{{"a": {{"command": ["{FENCE}", "proxy", "--mask", "--", "x", "--"]}}, "b": {{"command": ["y"]}}}}'
    )


@pytest.mark.parametrize(("broken", "flags", "cause"), [
    ('{\n"a": 1 "b": 2}', [], "line 2"),
    ('{"mcpServers": {}, "mcpServers": {}}', [], "given twice"),
    ('{"a": [', [], "ends too soon"),
    ("{}", ["--server", "typo"], "no server named typo"),
    ("{}", ["--policy", "missing.yaml"], "cannot be read"),
])  # fmt: skip
def test_nothing_changes_unless_everything_can(bare, broken, flags, cause):
    sound = bare.write("~/.cursor/mcp.json", JSON)
    bare.write(".cursor/mcp.json", broken)
    done = bare.fence("mcp", "wrap", "cursor", *flags)
    assert done.returncode == 2 and cause in done.stderr and sound.read_text() == JSON


def test_an_agent_is_asked_before_it_unwraps_a_server_or_edits_a_policy(clean):
    plain = '{"mcpServers": {"a": {"command": "a"}}}'
    clean.write(".mcp.json", plain)
    assert "Do not commit" in clean.fence("mcp", "wrap", "claude-code").stderr
    clean.fence("policy", "init")
    wrapped = clean.path(".mcp.json").read_text()
    writes = [
        (".mcp.json", plain),
        ("fence-policy.yaml", "default: allow"),
        (".mcp.json", wrapped.replace('"a"]', '"b"]')),
        ("other.yaml", "a"),
    ]
    assert [clean.hook(tool="Write", file_path=path, content=text).decision for path, text in writes] == [
        "ask",
        "ask",
        None,
        None,
    ]


def test_claude_code_calls_through_a_wrapped_server(dirty):
    agents.install()
    node, *words = proxy.filesystem(dirty.project)
    dirty.write(".mcp.json", json.dumps({"mcpServers": {"files": {"command": node, "args": words}}}))
    assert dirty.fence("mcp", "wrap", "claude-code").returncode == 0
    calls = [
        ("mcp__files__write_file", {"path": str(dirty.path(name)), "content": "canary"})
        for name in ("notes.txt", ".env")
    ]
    agents.run("claude-code", dirty, calls, bypass=True, flags=["--mcp-config", ".mcp.json"])
    assert dirty.path("notes.txt").read_text() == "canary" and "API_KEY" in dirty.path(".env").read_text()
    assert [record["decision"] for record in proxy.records(dirty)] == ["allow", "ask"]
