"""Grok Build, in Claude Code's hook or in Cursor's. Written from its source, which knows no ask, and untested."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from fence.action import Action, Kind
from fence.calls.arguments import CutShort
from fence.verdict import Decision

from . import envelope, tool_table
from .claude_like import ClaudeLike


def _path(given: str, cwd: str) -> str:
    """It drops the spaces and quotes around a path, and adds a leading slash that was forgotten."""
    path = given.strip()
    is_quoted = path.startswith(("'", '"')) and path.endswith(("'", '"'))
    path = path.strip("'\"").strip()
    while is_quoted and re.fullmatch(r"\\[nrt]", path[-2:]):
        path = path[:-2].rstrip()
    if f"/{path}/".startswith(f"{cwd}/"):
        return f"/{path}"
    return path


def _replacement(call: Action) -> list[Action]:
    """With nothing to search for, it writes the whole file."""
    if call.arguments.get("old_string") == "":
        return _WRITE.describe(call)
    return _EDIT.describe(call)


_WRITE = tool_table.write(["file_path"], ["content", "new_string"]).cleaning(_path, "file_path")
_EDIT = tool_table.edit("file_path", "old_string", "new_string", "replace_all").cleaning(_path, "file_path")
_READ = tool_table.plain(Kind.FILE_READ, "target_file", "file_path").cleaning(_path, "target_file", "file_path")
_HARMLESS = (
    "ask_user_question", "enter_plan_mode", "exit_plan_mode", "get_command_or_subagent_output",
    "kill_command_or_subagent", "list_dir", "scheduler_delete", "scheduler_list", "search_tool", "spawn_subagent",
    "todo_write", "update_goal", "wait_commands_or_subagents",
)  # fmt: skip
TOOLS = {
    **dict.fromkeys(("run_terminal_command", "run_terminal_cmd", "monitor"), tool_table.shell()),
    "write": _WRITE,
    "search_replace": tool_table.Tool(_replacement, _EDIT.reads),
    "hashline_edit": _EDIT,
    "apply_patch": tool_table.patch("patch"),
    **dict.fromkeys(("read_file", "hashline_read"), _READ),
    **dict.fromkeys(("grep", "hashline_grep"), tool_table.search("path", "glob").cleaning(_path, "path")),
    "web_fetch": tool_table.plain(Kind.NET_FETCH, "url"),
    "web_search": tool_table.SENDS,
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}


class Grok(ClaudeLike):
    NAME = "grok"
    TOOLS = TOOLS
    CALLS_TWICE = True
    OWN_KEYS: ClassVar = {
        "hookEventName": "hook_event_name",
        "sessionId": "session_id",
        "promptId": "prompt_id",
        "toolName": "tool_name",
        "toolInput": "tool_input",
        "toolUseId": "tool_use_id",
        "toolResult": "tool_response",
        "durationMs": "duration_ms",
        "subagentType": "agent_id",
    }
    OWN_EVENTS: ClassVar = {
        "session_start": "SessionStart",
        "user_prompt_submit": "UserPromptSubmit",
        "pre_tool_use": "PreToolUse",
        "post_tool_use": "PostToolUse",
        "post_tool_use_failure": "PostToolUseFailure",
        "stop": "Stop",
    }
    START_VARIABLE = "GROK_WORKSPACE_ROOT"
    BACKGROUND_FLAG = "background"

    def actions(self, given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
        if given.get("toolInputTruncated"):
            raise CutShort("Grok Build shows a hook only the first 128 KB of a call")
        return super().actions(given, env, cwd)

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        return envelope.refusal(decision, reason, notice, context)


DIALECT = Grok()
