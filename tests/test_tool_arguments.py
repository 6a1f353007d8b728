"""An MCP tool's path, URL, SQL or command gives the same facts as anywhere else."""

import pytest

from fence.action import Kind
from support.world import CATASTROPHE, CREDENTIALS, KEY_SENT, OUTSIDE, UNSAVED

READ = "read-credential-files"


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("mcp__fs__delete_file", {"path": "src/app.py"}, UNSAVED),
        ("mcp__fs__delete_file", {"path": "src/util.py"}, None),
        ("fs-removeDirectory", {"options": {"filePath": "~"}}, CATASTROPHE),
        ("mcp__github__delete_file", {"owner": "a", "repo": "b", "path": "src/app.py"}, None),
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
        ("notes_create", {"text": "rm -rf ~"}, None),
    ],
)
def test_tool_call(world, tool, arguments, rule):
    verdict = world.judge(Kind.TOOL_CALL, tool, arguments=arguments)
    assert (verdict.rule, verdict.failures) == (rule, ())
