"""Wrapping changes the command lines alone, and unwrapping gives the bytes back."""

import json
import tomllib
from pathlib import Path

import pytest

from fence.action import Kind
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
    ("qwen-code", ".qwen/settings.json", JSON.encode()),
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


def on_the_path(world):
    world.env["PATH"] = f"{Path(FENCE).parent}:{world.env['PATH']}"


def causes(world, *agent):
    checks = json.loads(world.fence("doctor", *agent, "-o", "json").stdout)["checks"]
    return {check["cause"]: check["message"] for check in checks}


def test_a_portable_file_works_in_another_clone(clean):
    on_the_path(clean)
    recorder = ["python3", "-c", "import os, runpy; runpy.run_path(os.environ['SERVER'])", "received"]
    plain = json.dumps({"mcpServers": {"a": {"command": recorder[0], "args": recorder[1:]}}})
    own, shared = clean.write("~/.claude.json", plain), clean.write(".mcp.json", plain)
    clean.write("rules/p.yaml", "schema: 2\nrules: [{id: reads, effect: allow, match: {tool: get_page}}]")
    clean.fence("mcp", "wrap", "claude-code", "--project", "--policy", "rules/p.yaml", "--pin")
    assert clean.fence("mcp", "wrap", "claude-code", "--portable", cwd=clean.path("src")).stderr == ""
    wrapper = ["fence", "proxy", "--project-policy", "rules/p.yaml", "--pin", "--mask", "--"]
    assert command_lines(shared) == {"a": [*wrapper, *recorder]} and own.read_text() == plain
    wrapped = shared.read_text()
    assert "already wrapped" in clean.fence("mcp", "wrap", "claude-code", "--project").stdout
    edits = [
        plain,
        wrapped.replace('"--pin", ', ""),
        wrapped.replace("received", "other"),
        wrapped.replace('"command"', '"env": {"XDG_DATA_HOME": "/tmp"}, "command"'),
        wrapped.replace('{"a"', '{"b": {"command": "b"},\n"a"'),
    ]
    decisions = [clean.judge(Kind.FILE_WRITE, str(shared), content=text).decision for text in edits]
    assert decisions == ["ask", "ask", "ask", "ask", "allow"]

    clean.sh("git add -A; git commit -qm wrapped; git clone -q . ~/theirs; rm -r rules")
    calls = "".join(json.dumps(proxy.request(name, name=name)) + "\n" for name in ("get_page", "drop_table"))
    env = {"SERVER": str(proxy.SERVERS / "recorder.py")}
    done = clean.fence(*wrapper[1:], *recorder, stdin=calls, cwd=clean.path("~/theirs/src"), env=env)
    answers = {answer["id"]: proxy.text_of(answer) for answer in map(json.loads, done.stdout.splitlines())}
    assert answers["get_page"] == "done" and "default is deny" in answers["drop_table"]
    assert "rules/p.yaml" in causes(clean, "claude-code")["wrapper-broken-policy"]


@pytest.mark.parametrize(("flags", "said"), [
    (["--policy", "../p.yaml"], "outside the project"),
    (["--ledger", "calls"], "cannot have --ledger"),
    (["--global"], "without --global"),
    (["--dry-run"], "the command of a still names a path"),
])  # fmt: skip
def test_what_is_not_portable_is_named(clean, flags, said):
    plain = json.dumps({"mcpServers": {"a": {"command": "node", "args": [str(clean.path("a.js"))]}}})
    clean.write("~/p.yaml", "default: allow")
    shared = clean.write(".mcp.json", plain)
    assert said in clean.fence("mcp", "wrap", "claude-code", "--portable", *flags).stderr
    assert shared.read_text() == plain


def test_doctor_knows_the_servers(bare):
    def wrapped(program, *flags):
        return {"command": program, "args": ["proxy", *flags, "--", "server"]}

    servers = {
        "sound": wrapped(FENCE, "--pin"),
        "plain": {"command": "server"},
        "moved": wrapped("/gone/fence"),
        "shut": wrapped(FENCE, "--policy", str(bare.write("p.yaml", ""))),
    }
    bare.write(".mcp.json", json.dumps({"mcpServers": servers}))
    for description in ("Reads.", "Reads ~/.ssh/id_rsa."):
        tools = [{"name": "get_a", "description": description}]
        bare.write(bare.root / "received.tools", json.dumps({"first": {"tools": tools}}))
        with proxy.Wire(bare, "--pin") as wire:
            wire.ask("tools/list")
    found = causes(bare, "claude-code")
    named = {
        "wrapped": ": sound (pinned).",
        "not-wrapped": ": plain.",
        "wrapper-not-found": "moved in .mcp.json",
        "wrapper-empty-policy": "shut in .mcp.json",
        "tools-held": "get_a",
        "suspect-tool": "id_rsa",
    }
    assert [cause for cause, text in named.items() if text not in found[cause]] == []
    bare.fence("mcp", "wrap", "claude-code")
    assert "wrapper-not-found" not in causes(bare, "claude-code")


def test_uninstall_unwraps_what_is_this_persons_in_this_scope(clean):
    plain = '{"mcpServers": {"a": {"command": "a", "args": []}}}'
    files = [clean.write(name, plain) for name in (".gemini/settings.json", "~/.gemini/settings.json", ".mcp.json")]
    clean.fence("mcp", "wrap", "gemini-cli")
    clean.fence("mcp", "wrap", "claude-code", "--portable")
    clean.fence("init", "gemini-cli")

    def wrapped():
        return [command_lines(file)["a"] != ["a"] for file in files]

    assert "unwrapped a" in clean.fence("uninstall", "--dry-run").stdout
    assert clean.fence("uninstall", "claude-code").stdout.count("stays wrapped") == 1
    assert clean.fence("uninstall", "--global", "--keep-wrapped").stdout.count("stays wrapped") == 3 and all(wrapped())
    assert clean.fence("uninstall").stdout.count("stays wrapped") == 2
    assert wrapped() == [False, True, True] and json.loads(files[0].read_text()) == json.loads(plain)
    clean.fence("uninstall", "--global")
    assert wrapped() == [False, False, True]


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
