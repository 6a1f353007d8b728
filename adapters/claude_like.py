"""The dialect of an agent whose hook input is Claude Code's, give or take some names."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from fence.action import Action
from fence.agents import Event, Labels, Masking, ToolResult
from fence.verdict import Decision

from . import envelope, tool_table


class ClaudeLike:
    """A subclass fills in the tables."""

    NAME: ClassVar[str]
    TOOLS: ClassVar[Mapping[str, tool_table.Tool]]
    HONOURS_ASK: bool = False
    CALLS_TWICE: ClassVar[bool] = False
    """It may run two of Fence's hooks for one call, and its settings do not tell whether it will."""
    OWN_KEYS: ClassVar[Mapping[str, str]] = {}
    """Its own names for the keys of the input, each with Claude Code's."""
    OWN_EVENTS: ClassVar[Mapping[str, str]] = {}
    """The same for the events."""
    START_VARIABLE: ClassVar[str] = ""
    """Names the folder in which it was started, if its calls may name another."""
    BACKGROUND_FLAG: ClassVar[str] = ""
    """The argument with which a command is left running."""

    @cached_property
    def INERT_TOOLS(self) -> frozenset[str]:
        return tool_table.inert(self.TOOLS)

    def translated(self, given: dict[str, Any]) -> dict[str, Any]:
        renamed = {self.OWN_KEYS[key]: value for key, value in given.items() if key in self.OWN_KEYS}
        translated = {**renamed, **given}
        name = str(translated.get("hook_event_name", "PreToolUse"))
        return {**translated, "hook_event_name": self.OWN_EVENTS.get(name, name)}

    def event(self, given: dict[str, Any]) -> Event:
        return envelope.event(self.translated(given))

    def labels(self, given: dict[str, Any]) -> Labels:
        return envelope.labels(self.translated(given), self.INERT_TOOLS, self.BACKGROUND_FLAG)

    def started_in(self, given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
        return env.get(self.START_VARIABLE) or given.get("cwd") or cwd

    def actions(self, given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
        call = self.translated(given)
        root = self.started_in(given, env, cwd)
        tool, arguments = call.get("tool_name"), call.get("tool_input")
        return self.actions_of(tool, arguments, call.get("cwd") or root, call.get("session_id"), root)

    def actions_of(
        self, tool: object, arguments: object, folder: str, session: object = None, root: str = ""
    ) -> list[Action]:
        return tool_table.actions(
            self.NAME, self.TOOLS, tool, arguments, cwd=folder, started_in=root or folder, session=session
        )

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        return envelope.reply(decision, reason, notice, context)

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
