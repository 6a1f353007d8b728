"""Qwen Code. It shows the person a hook's notice only at the end of a turn."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fence.action import Action, Kind
from fence.agents import Event, Labels, Masking, Progress, Site, ToolResult
from fence.stakes.disk import real_text
from fence.system.portable import os
from fence.system.regexes import compiled

from . import envelope, folder_trust, tool_table, transcript
from .standard import WithHookTable, setting

_TRUST_FILE = "trustedFolders.json"
_SWITCHES = ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")
_ON = ("1", "true", "yes", "on")
# These reach the hook, and would point Fence at another config.
_STEERING_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
_ASSIGNMENT = compiled(r"""(?m)^[ \t\ufeff]*(?:export\s+)?(\w+)\s*[=:]\s*["'`]?([^\s"'`#]*)""")


def _exit_worktree(call: Action) -> list[Action]:
    """Without `discard_changes` it keeps a worktree that has any, and it always keeps unmerged commits."""
    if call.arguments.get("action") != "remove" or not call.arguments.get("discard_changes"):
        return tool_table.HARMLESS.describe(call)
    tree = os.path.join(".qwen/worktrees", tool_table.text(call, "name"))
    return [replace(call, kind=Kind.SHELL, subject=shlex.join(["git", "worktree", "remove", "--force", tree]))]


_HARMLESS = (
    "ask_user_question", "create_sub_session", "cron_create", "cron_delete", "cron_list", "enter_plan_mode",
    "exit_plan_mode", "get_goal", "list_agents", "loop_wakeup", "propose_goal", "request_shutdown", "send_message",
    "structured_output", "task_create", "task_list", "task_stop", "task_update", "team_create", "team_delete",
    "team_plan_approval", "todo_write", "tool_search", "update_goal",
)  # fmt: skip
_TOOLS = {
    "run_shell_command": tool_table.shell("directory").ignoring("description"),
    "monitor": tool_table.shell("directory").ignoring("description"),
    "write_file": tool_table.write(["file_path"], ["content"]),
    "edit": tool_table.edit("file_path", "old_string", "new_string", "replace_all"),
    "notebook_edit": tool_table.edit("notebook_path").ignoring("new_source"),
    "read_file": tool_table.plain(Kind.FILE_READ, "file_path").ignoring("pages"),
    "zoom_image": tool_table.plain(Kind.FILE_READ, "file_path"),
    "grep_search": tool_table.search("path", "glob"),
    "web_fetch": tool_table.plain(Kind.NET_FETCH, "url"),
    "exit_worktree": tool_table.Tool(_exit_worktree, ("name", "action")),
    "enter_worktree": tool_table.guessed(),
    "read_mcp_resource": tool_table.guessed("uri"),
    "skill": tool_table.guessed().ignoring("skill", "args"),
    "web_search": tool_table.SENDS,
    "agent": tool_table.HARMLESS.ignoring("working_dir"),
    "glob": tool_table.HARMLESS.ignoring("path", "pattern"),
    "list_directory": tool_table.HARMLESS.ignoring("path"),
    "report_findings": tool_table.HARMLESS.ignoring("file"),
    # The hook gets the call that it carries.
    "tool_call": tool_table.HARMLESS,
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}


class QwenCode(WithHookTable):
    NAME = "qwen-code"
    TOOLS = _TOOLS
    SHELL = "run_shell_command"
    HONOURS_ASK = True
    BACKGROUND_FLAG = "is_background"
    EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "Stop")
    ACCEPTS_COMMENTS = True
    TRANSCRIPTS = ("projects/*/chats/**/*.jsonl", "projects/*/subagents/*/*.jsonl")

    def event(self, given: dict[str, Any]) -> Event:
        found = super().event(given)
        if found is Event.BATCH:
            # Only here can the output of a failed call be replaced.
            return Event.RESULT if _errors_in(given) else Event.OTHER
        if found is Event.PROMPT and not _is_typed(given):
            return Event.OTHER
        return found

    def labels(self, given: dict[str, Any]) -> Labels:
        found = super().labels(given)
        goes_on = found.goes_on or given.get("tool_name") == "monitor"
        return found._replace(goes_on=goes_on, is_unseen=self.event(given) is not Event.STOP)

    def masking(self, given: dict[str, Any]) -> Masking:
        return Masking.ON_SUCCESS

    def result(self, given: dict[str, Any]) -> ToolResult | None:
        if "tool_response" in given:
            return ToolResult(given["tool_response"].get("llmContent"))
        if errors := _errors_in(given):
            is_only_the_last = list(errors) == [len(given["tool_calls"]) - 1]
            return ToolResult(list(errors.values()), can_be_replaced=is_only_the_last)
        return None

    def replace_result(self, given: dict[str, Any], value: Any, notice: str, context: str) -> str:
        """The model gets it as an error, and gets no other context with it."""
        outcome = "ran" if "tool_response" in given else "failed"
        reason = f"The call {outcome}. This is its result, with secrets masked:\n{envelope.as_text(value)}\n{context}"
        return json.dumps({"continue": False, "stopReason": reason.rstrip()}) + "\n"

    def past_calls(self, path: str, progress: Progress) -> transcript.Calls:
        def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
            for call in _parts_of(record, "functionCall"):
                tool, arguments = call["name"], call["args"]
                if tool == "tool_call":
                    tool, arguments = arguments["name"], arguments.get("arguments")
                yield self.actions_of(tool, arguments, record["cwd"])

        return transcript.read_lines(path, (b'"functionCall"',), calls_in, progress)

    def past_results(self, path: str) -> Iterator[Any]:
        return transcript.results(path, b'"functionResponse"', lambda record: _parts_of(record, "functionResponse"))

    def obstacle(self, path: str, text: str) -> str | None:
        if setting(text, "disableAllHooks"):
            return f'Remove "disableAllHooks" from {path}. Until then no hook runs.'
        for name, value in _variables_in(path, text).items():
            if name in _SWITCHES and str(value).lower() in _ON:
                return f"Remove {name} from {path}. Until then no hook runs."
        return None

    def settings_files(self, site: Site) -> Iterator[str]:
        yield from super().settings_files(site)
        if site.project:
            yield os.path.join(site.project, ".env")

    def steps_left(self, site: Site) -> list[str]:
        steps = super().steps_left(site)
        if site.project and _asks_for_trust(real_text(site.user_site.file("settings.json"))):
            decisions = _trust_in(real_text(site.user_site.file(_TRUST_FILE)))
            if not folder_trust.decision_on(site.project, decisions):
                steps.append(folder_trust.step(site))
        return steps

    def loses_the_hook(self, path: str, before: str | None, after: str | None) -> bool:
        if path.endswith(_TRUST_FILE):
            return folder_trust.is_withdrawn(_trust_in(before), _trust_in(after))
        old, new = _variables_in(path, before), _variables_in(path, after)
        if any(new.get(name) not in (None, old.get(name)) for name in _STEERING_VARIABLES):
            return True
        return super().loses_the_hook(path, before, after)


def _is_typed(given: dict[str, Any]) -> bool:
    """The event also comes each time that results go to the model. A recalled prompt has no `submitted_prompt`."""
    prompt = str(given.get("prompt", "")).strip()
    return "submitted_prompt" in given or not (prompt == "" or prompt.startswith("<"))


def _errors_in(batch: dict[str, Any]) -> dict[int, Any]:
    """What the model is about to read of each call that ran and failed, by the call's position."""
    errors = {}
    for position, call in enumerate(batch.get("tool_calls", ())):
        response = call.get("tool_response", {})
        for part in response.get("response_parts", ()):
            error = part.get("functionResponse", {}).get("response", {}).get("error")
            if error and response.get("error_type") != "execution_denied":
                errors[position] = error
    return errors


def _parts_of(record: dict[str, Any], kind: str) -> list[Any]:
    return [part[kind] for part in record.get("message", {}).get("parts", ()) if kind in part]


def _variables_in(path: str, text: str | None) -> dict[str, object]:
    if path.endswith(".env"):
        return dict(_ASSIGNMENT.findall(text or ""))
    variables = setting(text, "env")
    return variables if isinstance(variables, dict) else {}


def _asks_for_trust(settings: str | None) -> bool:
    return bool(setting(settings, "security", "folderTrust", "enabled"))


def _trust_in(text: str | None) -> folder_trust.Decisions:
    levels = setting(text)
    decisions = {}
    for folder, level in levels.items() if isinstance(levels, dict) else ():
        if level == "TRUST_PARENT":
            folder = os.path.dirname(folder)
        decisions[os.path.realpath(folder)] = level in ("TRUST_FOLDER", "TRUST_PARENT")
    return decisions


ADAPTER = QwenCode()
