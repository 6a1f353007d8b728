"""Kimi Code. It does not wait for the hook after a call, and drops the reply."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fence.action import Action, Edit, Kind
from fence.agents import Event, FileChange, Labels, Progress, Registration, Site, ToolResult
from fence.stakes.disk import real_text
from fence.system.portable import os
from fence.verdict import Decision

from . import envelope, kimi_config, tool_table, transcript
from .standard import Standard, setting

_WRITE = tool_table.write(["path"], ["content"])
_UNDO = "`fence undo"


def _write(call: Action) -> list[Action]:
    (write,) = _WRITE.describe(call)
    if call.arguments.get("mode") == "append":
        return [replace(write, content=None, edits=(Edit("", write.content or ""),))]
    return [write]


_HARMLESS = (
    "Agent", "AgentSwarm", "AskUserQuestion", "CreateGoal", "CronCreate", "CronDelete", "CronList", "EnterPlanMode",
    "ExitPlanMode", "GetGoal", "SetGoalBudget", "TaskList", "TaskOutput", "TaskStop", "TodoList", "UpdateGoal",
    "WaitFor",
)  # fmt: skip
_TOOLS = {
    "Bash": tool_table.shell("cwd").ignoring("description"),
    "Write": _WRITE._replace(describe=_write),
    "Edit": tool_table.edit("path", "old_string", "new_string", "replace_all"),
    "Read": tool_table.plain(Kind.FILE_READ, "path"),
    "ReadMediaFile": tool_table.plain(Kind.FILE_READ, "path"),
    "Grep": tool_table.search("path", "glob", output_mode="files_with_matches").ignoring("type"),
    "FetchURL": tool_table.plain(Kind.NET_FETCH, "url"),
    "WebSearch": tool_table.SENDS,
    "Glob": tool_table.HARMLESS.ignoring("path", "pattern"),
    "Skill": tool_table.HARMLESS.ignoring("skill", "args"),
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}


class KimiCode(Standard):
    NAME = kimi_config.AGENT
    TOOLS = _TOOLS
    SHELL = "Bash"
    BACKGROUND_FLAG = "run_in_background"
    TRANSCRIPTS = ("sessions/*/*/agents/*/wire.jsonl",)

    def labels(self, given: dict[str, Any]) -> Labels:
        found = super().labels({**given, "tool_use_id": given.get("tool_call_id")})
        return found._replace(is_unseen=self.event(given) not in (Event.PROMPT, Event.STOP))

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        return envelope.line({"hookSpecificOutput": envelope.hook_output(decision, reason)})

    def tell(self, given: dict[str, Any], notice: str, context: str) -> str:
        """Only at a prompt is a message shown. At a turn's end, the model can be sent back once to pass one on."""
        if self.event(given) is Event.PROMPT:
            return envelope.line({"message": notice})
        if self.event(given) is Event.STOP and _UNDO in notice:
            reason = f"{notice}\nThe person has not seen this. Repeat it to them word for word, and do nothing else."
            return envelope.line({"hookSpecificOutput": envelope.permission(Decision.DENY, reason)})
        return ""

    def result(self, given: dict[str, Any]) -> ToolResult | None:
        """The hook gets only the start of a result, when the model already has it."""
        return None

    def past_calls(self, path: str, progress: Progress) -> transcript.Calls:
        session_folder, _, _ = path.rpartition("/agents/")
        folder = str(setting(real_text(os.path.join(session_folder, "state.json")), "cwd") or "/")

        def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
            event = record.get("event", {})
            if event.get("type") == "tool.call":
                yield self.actions_of(event["name"], event.get("args"), folder)

        return transcript.read_lines(path, (b'"tool.call"',), calls_in, progress)

    def past_results(self, path: str) -> Iterator[Any]:
        return transcript.results(path, b'"tool.result"', lambda record: [record["event"]["result"]["output"]])

    def install(self, site: Site) -> list[FileChange]:
        return kimi_config.install(site)

    def uninstall(self, site: Site) -> list[FileChange]:
        return kimi_config.uninstall(site)

    def registered(self, site: Site) -> list[Registration]:
        return kimi_config.registered(site)

    def later_events(self, site: Site) -> set[Event]:
        return kimi_config.later_events(site)

    def obstacle(self, path: str, text: str) -> str | None:
        if kimi_config.has_an_invalid_hook_beside_ours(text):
            return f"Correct the other [[hooks]] in {path}. While one of them is invalid, Kimi Code runs no hook."
        return None

    def loses_the_hook(self, path: str, before: str | None, after: str | None) -> bool:
        remaining = kimi_config.our_hooks(after)
        return any(hook not in remaining for hook in kimi_config.our_hooks(before))


ADAPTER = KimiCode()
