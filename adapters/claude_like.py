"""The dialect of an agent whose hook input is Claude Code's, give or take some names."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fence.action import Action
from fence.agents import Event, Labels, Masking, ToolResult

from . import envelope, tool_table


@dataclass
class ClaudeLike:
    name: str
    tools: Mapping[str, tool_table.Tool]
    reply: Callable[..., str] = envelope.refusal
    HONOURS_ASK: bool = False
    CALLS_TWICE: bool = False
    """It may run two of Fence's hooks for one call, and its settings do not tell whether it will."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """Its own names for the keys of the input, each with Claude Code's."""
    events: Mapping[str, str] = field(default_factory=dict)
    """The same for the events."""
    start_variable: str = "CLAUDE_PROJECT_DIR"
    background_flag: str = ""

    def translated(self, given: dict[str, Any]) -> dict[str, Any]:
        renamed = {self.keys[key]: value for key, value in given.items() if key in self.keys}
        translated = {**renamed, **given}
        name = str(translated.get("hook_event_name", "PreToolUse"))
        return {**translated, "hook_event_name": self.events.get(name, name)}

    def event(self, given: dict[str, Any]) -> Event:
        return envelope.event(self.translated(given))

    def labels(self, given: dict[str, Any]) -> Labels:
        return envelope.labels(self.translated(given), tool_table.inert(self.tools), self.background_flag)

    def started_in(self, given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
        return env.get(self.start_variable) or given.get("cwd") or cwd

    def actions(self, given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
        call = self.translated(given)
        root = self.started_in(given, env, cwd)
        return tool_table.actions(
            self.name,
            self.tools,
            call.get("tool_name"),
            call.get("tool_input"),
            cwd=call.get("cwd") or root,
            started_in=root,
            session=call.get("session_id"),
        )

    def tell(self, given: dict[str, Any], notice: str, context: str) -> str:
        return envelope.tell(self.translated(given), notice, context)

    def masking(self, given: dict[str, Any]) -> Masking:
        return Masking.NEVER

    def result(self, given: dict[str, Any]) -> ToolResult | None:
        call = self.translated(given)
        return ToolResult(call.get("tool_response", call.get("error")), can_be_replaced=False)

    def replace_result(self, given: dict[str, Any], value: Any, notice: str, context: str) -> str:
        """It has no way to take another result."""
        return self.tell(given, notice, context)

    def past_results(self, path: str) -> Iterator[Any]:
        return iter(())
