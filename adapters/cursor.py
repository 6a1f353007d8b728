"""Cursor, in its own hooks file and in Claude Code's. Written from its documentation, and untested."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from fence import agents
from fence.action import Action, Kind
from fence.agents import (
    LATER_EVENTS,
    TIMEOUT_SECONDS,
    Dialect,
    Event,
    FileChange,
    Labels,
    Progress,
    Registration,
    Site,
    ToolResult,
)
from fence.errors import FenceError
from fence.hook import wiring
from fence.verdict import Decision

from . import cursor_hooks, envelope, guests, hook_table, tool_table, transcript
from .claude_like import ClaudeLike

NAME = "cursor"
# Some versions refuse a call whose hook prints nothing.
_NO_OPINION = "{}\n"
# Each with Claude Code's name. An ask is documented only for `beforeShellExecution`, and is said not to hold there.
EVENTS = {
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "stop": "Stop",
}
_WRITE = tool_table.write(["file_path", "path"], ["content", "contents"])
_EDIT = tool_table.either(*(tool_table.edit(path, "old_string", "new_string") for path in ("file_path", "path")))


def _write_or_edit(call: Action) -> list[Action]:
    """`Write` stands for every change to a file."""
    if "old_string" in call.arguments or "edits" in call.arguments:
        return _EDIT.describe(call)
    return _WRITE.describe(call)


TOOLS = {
    "Shell": tool_table.shell("working_directory"),
    "Write": tool_table.Tool(_write_or_edit, _WRITE.reads + _EDIT.reads),
    "Delete": tool_table.plain(Kind.FILE_WRITE, "file_path", "path", removes=True),
    "Read": tool_table.plain(Kind.FILE_READ, "file_path", "path"),
    "Grep": tool_table.search("path", "glob"),
    "Task": tool_table.HARMLESS,
}


class _Cursor(ClaudeLike):
    NAME = NAME
    TOOLS = TOOLS
    CALLS_TWICE = True
    OWN_KEYS: ClassVar = {
        "conversation_id": "session_id",
        "generation_id": "turn_id",
        "tool_output": "tool_response",
        "error_message": "error",
        "duration": "duration_ms",
    }
    OWN_EVENTS = EVENTS
    START_VARIABLE = "CURSOR_PROJECT_DIR"

    def reply(self, decision: Decision, reason: str, notice: str, context: str = "") -> str:
        if not decision.stops:
            return _NO_OPINION
        output = envelope.hook_output(Decision.DENY, reason)
        return envelope.line(
            {"permission": "deny", "user_message": reason, "agent_message": reason, "hookSpecificOutput": output}
        )

    def translated(self, given: dict[str, Any]) -> dict[str, Any]:
        call = super().translated(given)
        for key in ("tool_input", "tool_response"):
            # A result comes as JSON text, and so may an MCP tool's arguments.
            with suppress(KeyError, TypeError, ValueError):
                call[key] = json.loads(call[key])
        return call

    def labels(self, given: dict[str, Any]) -> Labels:
        """Only the reply to a call that went well reaches anyone, so news waits for that."""
        is_heard = self.translated(given)["hook_event_name"] == "PostToolUse"
        return super().labels(given)._replace(is_unseen=not is_heard)

    def started_in(self, given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
        """The user's own hooks run in `~/.cursor`, whatever the project."""
        roots: list[str] = given.get("workspace_roots") or [super().started_in(given, env, cwd)]
        return roots[0]

    def tell(self, given: dict[str, Any], notice: str, context: str) -> str:
        if self.labels(given).is_unseen:
            return _NO_OPINION
        return envelope.line({"additional_context": context or notice}) or _NO_OPINION

    def result(self, given: dict[str, Any]) -> ToolResult | None:
        call = self.translated(given)
        if str(call.get("tool_name")).startswith("MCP:") and "tool_response" in call:
            return ToolResult(call["tool_response"])
        return super().result(given)

    def replace_result(self, given: dict[str, Any], value: Any, notice: str, context: str) -> str:
        return envelope.line({"updated_mcp_tool_output": value, "additional_context": context or notice})


DIALECT = _Cursor()
HONOURS_ASK = DIALECT.HONOURS_ASK
event = DIALECT.event
labels = DIALECT.labels
started_in = DIALECT.started_in
actions = DIALECT.actions
reply = DIALECT.reply
tell = DIALECT.tell


class _Silent(_Cursor):
    def event(self, given: dict[str, Any]) -> Event:
        return Event.OTHER


def guest(given: dict[str, Any], env: Mapping[str, str]) -> Dialect:
    """Grok Build also runs the hooks in Cursor's file."""
    if guests.module_of(given, env) == "grok":
        return guests.dialect("grok")
    return DIALECT


def in_claude_codes_hook(given: dict[str, Any], env: Mapping[str, str]) -> Dialect:
    """Cursor runs the hooks in both files, so this one keeps silent where Cursor's own surely answers."""
    folder = started_in(given, env, "")
    with suppress(FenceError):
        if folder and _answers(event(given), env, folder):
            return _Silent()
    return DIALECT


def _answers(happening: Event, env: Mapping[str, str], folder: str) -> bool:
    if happening in LATER_EVENTS and happening not in wiring.later_events(NAME, env, folder):
        return False
    if not wiring.is_guarding(NAME, env, folder):
        return False
    # A project's hooks wait until its workspace is trusted, which cannot be seen from here. The user's do not.
    user_site = Site(NAME, None, env)
    return bool(registered(user_site)) or not agents.load("claude-code").registered(Site("claude-code", None, env))


def probe(command: str, cwd: str, session: str) -> dict[str, Any]:
    call = envelope.shell_probe(command, cwd, session, "preToolUse", "Shell")
    return {**call, "conversation_id": session, "cursor_version": "", "workspace_roots": [cwd]}


def _file(site: Site) -> cursor_hooks.HooksFile:
    return cursor_hooks.HooksFile(site.file("hooks.json"))


def install(site: Site) -> list[FileChange]:
    file = _file(site)
    file.settings.setdefault("version", cursor_hooks.VERSION)
    for name in EVENTS:
        # This is the one reply that reaches anyone without stopping a call.
        if_missing = {"additional_context": wiring.NOT_INSTALLED} if name == "postToolUse" else {}
        file.set_hook(name, {"command": wiring.hook_line(NAME, json.dumps(if_missing)), "timeout": TIMEOUT_SECONDS})
    return file.changes("hooked every tool")


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(_file(site))


def registered(site: Site) -> list[Registration]:
    file = _file(site)
    registrations = []
    for handler in cursor_hooks.fence_handlers(file.settings, "preToolUse"):
        covers_every_tool = handler.get("matcher") in (None, "", "*", ".*")
        timeout = handler.get("timeout")
        seconds = timeout if isinstance(timeout, int | float) else TIMEOUT_SECONDS
        registrations.append(Registration(file.path, handler["command"], covers_every_tool, seconds))
    return registrations


def later_events(site: Site) -> set[Event]:
    settings = _file(site).settings
    missing = [name for name in EVENTS if not cursor_hooks.fence_handlers(settings, name)]
    return set(LATER_EVENTS) - {envelope.event_named(EVENTS[name]) for name in missing}


def steps_left(site: Site) -> list[str]:
    file = _file(site)
    if registered(site) and not cursor_hooks.has_the_version(file.settings):
        return [f'Set "version" to {cursor_hooks.VERSION} in {file.path}. Until then Cursor may ignore the file.']
    return []


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    old = cursor_hooks.parse_if_sound(before)
    new = cursor_hooks.parse_if_sound(after)
    ours = [(name, handler) for name in EVENTS for handler in cursor_hooks.fence_handlers(old, name)]
    if ours and cursor_hooks.has_the_version(old) and not cursor_hooks.has_the_version(new):
        return True
    return any(handler not in cursor_hooks.fence_handlers(new, name) for name, handler in ours)


def transcripts(env: Mapping[str, str]) -> list[str]:
    """Cursor documents neither their place nor their format."""
    return []


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    return iter(())
