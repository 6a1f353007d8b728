"""Devin CLI, in Claude Code's hook. Written from its documentation, which knows no ask, and untested."""

from fence.action import Kind
from fence.verdict import Decision

from . import envelope, tool_table
from .claude_like import ClaudeLike

TOOLS = {
    "exec": tool_table.shell("workdir"),
    "write": tool_table.write(["file_path"], ["content"]),
    "edit": tool_table.edit("file_path", "old_string", "new_string", "replace_all"),
    "notebook_edit": tool_table.edit("notebook_path"),
    "apply_patch": tool_table.patch("input", "patch"),
    "read": tool_table.plain(Kind.FILE_READ, "file_path"),
    "grep": tool_table.search("path", "glob"),
    **dict.fromkeys(("get_output", "glob", "read_subagent", "run_subagent", "todo_write"), tool_table.HARMLESS),
}


class Devin(ClaudeLike):
    NAME = "devin"
    TOOLS = TOOLS
    START_VARIABLE = "DEVIN_PROJECT_DIR"

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        if not decision.stops:
            return super().reply(decision, reason, notice, context)
        return envelope.line({"decision": "block", "reason": reason, "systemMessage": notice})


DIALECT = Devin()
