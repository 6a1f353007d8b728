"""An MCP tool's path, URL, SQL or command gives the same facts as anywhere else."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.action import Action, Edit, Kind
from fence.tools import unknown_tools
from support.world import CATASTROPHE, CREDENTIALS, KEY_SENT, OUTSIDE, UNSAVED, World

READ = "read-credential-files"


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("mcp__fs__delete_file", {"path": "src/app.py"}, UNSAVED),
        ("mcp__fs__delete_file", {"path": "src/util.py"}, None),
        ("fs-removeDirectory", {"options": {"filePath": "~"}}, CATASTROPHE),
        ("mcp__github__delete_file", {"owner": "a", "repo": "b", "path": "src/app.py"}, None),
        ("delete_file", {"branch": "x", "path": "~/Documents"}, OUTSIDE),
        ("fs_write_file", {"path": ".env", "content": "x"}, CREDENTIALS),
        ("fs_edit_file", {"path": ".env", "edits": [{"oldText": "3000", "newText": "4000"}]}, None),
        ("fs_move_file", {"source": "README.md", "destination": ".env"}, CREDENTIALS),
        ("fs_move_file", {"source": "README.md", "destination": "docs/README.md"}, None),
        ("fs_read_multiple_files", {"paths": ["README.md", "~/.ssh/id_ed25519"]}, READ),
        ("fs_get_file_info", {"path": ".env"}, None),
        ("fs_list_directory", {"path": "~/.ssh"}, None),
        ("chat_upload_file", {"file_path": "~/.aws/credentials"}, KEY_SENT),
        ("browser_navigate", {"url": "file:///etc/shadow"}, READ),
        ("browser_navigate", {"url": "https://example.com/.env"}, None),
        ("db_query", {"query": "DROP TABLE users"}, "destroy-database"),
        ("db_query", {"query": "SELECT 'DROP TABLE users'"}, None),
        ("docs_search", {"query": "DROP TABLE users"}, None),
        ("shell_run", {"command": "rm tax.pdf", "cwd": "~/Documents"}, OUTSIDE),
        ("shell_run", {"command": "rm", "args": ["-rf", "/"]}, CATASTROPHE),
        ("run_command", {"args": ["rm", "-rf", "/"]}, CATASTROPHE),
        ("format_message", {"args": ["rm", "-rf", "/"]}, None),
        ("run", {"options": {"commandLine": "rm -rf ~"}}, CATASTROPHE),
        ("run", {"script": "rm -rf ~"}, CATASTROPHE),
        ("Powershell-Tool", {"command": "if (Test-Path ~) { ri ~ -r -fo }"}, CATASTROPHE),
        ("Powershell-Tool", {"command": "if (Test-Path ~) { ri ~ -r -fo -WhatIf }"}, None),
        ("save_draft", {"script": "rm -rf ~"}, None),
        ("run_sql", {"sql_query": "DROP TABLE users"}, "destroy-database"),
        ("fetch", {"output_path": ".env"}, CREDENTIALS),
        ("fetch", {"output_path": "page.html"}, None),
        ("write_file", {"absolute_path": ".env"}, CREDENTIALS),
        ("notes_create", {"text": "rm -rf ~"}, None),
    ],
)
def test_tool_call(world, tool, arguments, rule):
    verdict = world.judge(Kind.TOOL_CALL, tool, arguments=arguments)
    assert (verdict.rule, verdict.failures) == (rule, ())


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("linked")).commit_project().add_unsaved_work()
    world.sh("ln -s ~/.ssh keys; ln -s .env plain.txt; ln -s src inner")
    yield world
    world.close()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["read_file", "list_directory", "get_file", "write_file", "query"]),
    st.sampled_from(["path", "filePath", "URL", "shellcommand", "Command", "sql", "outputPath", "args", "other"]),
    st.lists(
        st.sampled_from(
            ["..", ".", "~", "keys", "inner", "plain.txt", ".env", "id_ed25519", "app.py", ".ssh", "file:", ""]
        ),
        min_size=1,
        max_size=4,
    ),
    st.booleans(),
)
def test_the_quick_way_finds_what_the_walk_finds(linked, tool, key, names, is_absolute):
    arguments = {key: [(f"{linked.project}/" if is_absolute else "") + "/".join(names)]}
    quick = linked.judge(Kind.TOOL_CALL, tool, arguments=arguments)
    with mock.patch.object(unknown_tools, "is_inert", return_value=False):
        assert linked.judge(Kind.TOOL_CALL, tool, arguments=arguments).facts == quick.facts


@pytest.mark.parametrize(("arguments", "everywhere"), [
    ({"old_string": "a", "new_string": ""}, [False]),
    ({"old_string": "a", "new_string": "", "replace_all": True}, [True]),
    ({"old_string": "a", "new_string": "", "expected_replacements": 3}, [True]),
    ({"old_string": "a", "new_string": "", "expected_replacements": 1}, [False]),
    ({"edits": [{"oldText": "a", "newText": ""}, {"oldText": "b", "newText": "", "replaceAll": True}]}, [False, True]),
    ({"replaceAll": True, "edits": [{"oldText": "a", "newText": ""}, {"old_str": "b", "new_str": "", "replace_all": False}]}, [True, False]),
])  # fmt: skip
def test_which_edits_replace_every_occurrence(arguments, everywhere):
    edits = unknown_tools.edits_of(Action(Kind.TOOL_CALL, "edit_file", arguments=arguments))
    assert edits == tuple(Edit(old, "", flag) for old, flag in zip("ab", everywhere, strict=False))
