"""VS Code's own agent, in Claude Code's hook or in Copilot CLI's. Written from its source, and untested."""

from dataclasses import replace
from typing import ClassVar
from urllib.parse import unquote, urlsplit

from fence.action import Action, Kind
from fence.verdict import Decision

from . import tool_table
from .claude_like import ClaudeLike


def _path(given: str, _cwd: str) -> str:
    if given.lower().startswith("file:"):
        return unquote(urlsplit(given).path)
    return given


def _replacements(call: Action) -> list[Action]:
    """One action for each file, with its edits in their order."""
    parts = call.arguments.get("replacements")
    by_file: dict[str, list[object]] = {}
    for part in parts if isinstance(parts, list) else []:
        by_file.setdefault(str(tool_table.by_name(part).get("filePath")), []).append(part)
    calls = [replace(call, arguments={"filePath": path, "edits": edits}) for path, edits in by_file.items()]
    return [action for each in calls for action in _EDIT.describe(each)]


_EDIT = tool_table.edit("filePath", "oldString", "newString").cleaning(_path, "filePath")
_READ = tool_table.plain(Kind.FILE_READ, "filePath").cleaning(_path, "filePath")
# `memory` has a `command`, which is a verb such as `view` or `delete` for the agent's own notes.
_HARMLESS = (
    "execution_subagent", "file_search", "get_errors", "list_dir", "manage_todo_list", "memory", "runSubagent",
    "search_subagent", "tool_search", "vscode_askQuestions",
)  # fmt: skip
TOOLS = {
    "run_in_terminal": tool_table.shell(),
    "create_file": tool_table.write(["filePath"], ["content"]).cleaning(_path, "filePath"),
    **dict.fromkeys(("replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"), _EDIT),
    "multi_replace_string_in_file": tool_table.Tool(_replacements, ("replacements",)),
    "apply_patch": tool_table.patch("input"),
    **dict.fromkeys(("read_file", "view_image"), _READ),
    "grep_search": tool_table.search("", "includePattern", "query"),
    "fetch_webpage": tool_table.guessed("urls"),
    "create_and_run_task": tool_table.guessed("command", "args"),
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}


class VSCode(ClaudeLike):
    NAME = "vscode"
    TOOLS = TOOLS
    HONOURS_ASK = True
    CALLS_TWICE = True
    # Its manual has had these spellings.
    OWN_KEYS: ClassVar = {"hookEventName": "hook_event_name", "sessionId": "session_id"}
    START_VARIABLE = "CLAUDE_PROJECT_DIR"
    BACKGROUND_FLAG = "isBackground"

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        """It shows the reason to the person, so the model gets it as context."""
        if decision is Decision.DENY:
            context = f"{reason}\n{context}".strip()
        return super().reply(decision, reason, notice, context)


DIALECT = VSCode()
