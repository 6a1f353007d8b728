"""The JSON settings file with a `hooks` table, as Claude Code and Codex both have it."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fence.agents import AGENTS, LATER_EVENTS, MARKER, TIMEOUT_SECONDS, Event, FileChange, Registration
from fence.errors import FenceError
from fence.hook import wiring
from fence.system.portable import open, os
from fence.system.regexes import compiled
from fence.text import jsonc

from . import envelope

Settings = dict[str, Any]
Group = dict[str, Any]
"""One entry in an event's list: a `matcher` for tools, and handlers under `hooks`."""
PLUGIN_COMMAND = shlex.join(["/bin/sh", os.path.join(os.path.dirname(__file__), "plugin", "hook.sh")])
# hoophq/fence registers `fence hook AGENT`, and so may someone by hand.
_PLAIN_HOOK = compiled(
    r"""(?:"[^"]*/fence"|'[^']*/fence'|(?:\S*/)?fence) +hook +(?:claude-code|codex|gemini-cli|copilot-cli)\b[\w -]*"""
)


class Hook(NamedTuple):
    """One handler, and where it stands among those of its event."""

    group_index: int
    index_in_group: int
    matcher: Any
    handler: Any


def is_fence(handler: object) -> bool:
    if not isinstance(handler, dict):
        return False
    command = handler.get("command")
    if not isinstance(command, str):
        return False
    return f" {MARKER} " in command or _PLAIN_HOOK.fullmatch(command.strip()) is not None


def fence_handler(agent: str, event: str, units_per_second: int = 1) -> dict[str, Any]:
    """`units_per_second` is for an agent that does not count its timeouts in seconds."""
    context = {"hookEventName": event, "additionalContext": wiring.NOT_INSTALLED}
    if_missing = json.dumps({"systemMessage": wiring.NOT_INSTALLED, "hookSpecificOutput": context})
    if envelope.event_named(event) in LATER_EVENTS:
        if_missing = "{}"  # The hook before each call says so.
    return {
        "type": "command",
        "command": wiring.hook_line(agent, if_missing),
        "timeout": TIMEOUT_SECONDS * units_per_second,
    }


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> Settings:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {key!r} is given twice")
    return dict(pairs)


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data))


def settings_in(text: str) -> Settings:
    """Raises ValueError unless it is blank, or a JSON object whose `hooks` is one too."""
    if not text.strip():
        return {}
    settings = json.loads(text, object_pairs_hook=_without_repeated_keys)
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise ValueError("it must be a JSON object, and so must its `hooks`")
    return settings


def parse(text: str, *, comments: bool = False) -> Settings:
    """Raises ValueError unless it is a settings object with a well-formed `hooks` table."""
    bare = jsonc.without_comments(text)
    if bare != text and not comments:
        raise ValueError("it has comments, which this agent does not accept in its settings")
    settings = settings_in(bare)
    for event, groups in settings.get("hooks", {}).items():
        if not isinstance(groups, list) or not all(map(_is_group, groups)):
            raise ValueError(f"hooks.{event} must be a list of objects, each with a `hooks` list")
    return settings


def _is_group(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("hooks"), list)


def parse_if_sound(content: str | None, *, comments: bool = False) -> Settings | None:
    try:
        return parse(content or "", comments=comments)
    except (ValueError, RecursionError):
        return None


def hooks_for(settings: Settings, event: str) -> Iterator[Hook]:
    groups = settings.get("hooks", {}).get(event, [])
    for group_index, group in enumerate(groups):
        for index, handler in enumerate(group["hooks"]):
            yield Hook(group_index, index, group.get("matcher"), handler)


def fence_hooks(settings: Settings, event: str) -> list[Hook]:
    return [hook for hook in hooks_for(settings, event) if is_fence(hook.handler)]


def all_handlers(settings: Settings) -> Iterator[Any]:
    for event in settings.get("hooks", {}):
        for hook in hooks_for(settings, event):
            yield hook.handler


def protection(settings: Settings, events: Sequence[str]) -> list[tuple[str, Any, Any]]:
    """Fence's handlers for these events, each with its event and its matcher, wherever they stand."""
    return [(event, hook.matcher, hook.handler) for event in events for hook in fence_hooks(settings, event)]


def registered(file: "SettingsFile", event: str, units_per_second: int = 1) -> list[Registration]:
    registrations = []
    for hook in fence_hooks(file.settings, event):
        seconds: float = TIMEOUT_SECONDS
        timeout = hook.handler.get("timeout")
        if isinstance(timeout, int | float):
            seconds = timeout / units_per_second
        registrations.append(Registration(file.path, hook.handler["command"], _covers_every_tool(hook), seconds))
    return registrations


def _covers_every_tool(hook: Hook) -> bool:
    return hook.matcher in (None, "", "*", ".*") and "if" not in hook.handler and not hook.handler.get("async")


def hook_everything(file: "SettingsFile", agent: str, events: Sequence[str]) -> list[FileChange]:
    hook_events(file, agent, [*events, "SessionStart"])
    return file.changes("hooked every tool, with a banner at start")


def hook_events(file: "SettingsFile", agent: str, events: Sequence[str], units_per_second: int = 1) -> None:
    for event in events:
        is_about_a_tool = envelope.event_named(event) in (Event.TOOL, Event.RESULT)
        handler = fence_handler(agent, event, units_per_second)
        if AGENTS[agent].trusts_each_hook:
            handler = _as_trusted(handler, fence_hooks(file.settings, event))
        file.set_hook(event, handler, "*" if is_about_a_tool else None)


def _as_trusted(handler: dict[str, Any], present: list[Hook]) -> dict[str, Any]:
    """A hook that lacks only the native client stays, since a changed one is skipped until it is trusted again."""
    slower = {**handler, "command": wiring.without_native_client(handler["command"])}
    return slower if any(hook.handler == slower for hook in present) else handler


def later_events(settings: Sequence[Settings], events: Sequence[str]) -> set[Event]:
    """Those for which these files have Fence's hook under each of their names."""
    unhooked = [event for event in events if not any(fence_hooks(each, event) for each in settings)]
    return set(map(envelope.event_named, events)) - set(map(envelope.event_named, unhooked)) - {Event.TOOL}


def unhook(*files: "SettingsFile") -> list[FileChange]:
    changes = []
    for file in files:
        file.remove_fence()
        changes += file.changes("removed the hook")
    return changes


class SettingsFile:
    def __init__(self, path: str, *, comments: bool = False) -> None:
        """`comments` tells whether the agent accepts them."""
        self.path = path
        self._original = ""
        self._accepts_comments = comments
        try:
            if os.path.exists(path):
                with open(path, "rb") as file:
                    self._original = _decoded(file.read())
            self.settings = self.parsed(self._original)
        except (OSError, ValueError, RecursionError) as error:
            raise FenceError(f"{path} cannot be read, so it was left as it is: {error}") from error

    def parsed(self, text: str) -> Settings:
        """An agent with another layout of its `hooks` has its own."""
        return parse(text, comments=self._accepts_comments)

    def set_hook(self, event: str, handler: dict[str, Any], matcher: str | None = None) -> None:
        """Leaves exactly this one Fence handler for the event."""
        table = self.settings.setdefault("hooks", {})
        groups = table.get(event, [])
        _place(handler, matcher, groups)
        table[event] = _without_fence(groups, sparing=handler)

    def remove_hook(self, event: str) -> None:
        """Removes Fence's handlers for the event, and whatever that leaves empty."""
        table = self.settings.get("hooks", {})
        if not table.get(event):
            return
        table[event] = _without_fence(table[event])
        if not table[event]:
            del table[event]
        if not table:
            del self.settings["hooks"]

    def remove_status_line(self) -> None:
        """Only if it is Fence's."""
        if is_fence(self.settings.get("statusLine")):
            del self.settings["statusLine"]

    def remove_fence(self) -> None:
        for event in list(self.settings.get("hooks", {})):
            self.remove_hook(event)
        self.remove_status_line()

    def changes(self, description: str) -> list[FileChange]:
        if self.settings == self.parsed(self._original):
            return []
        return [FileChange(self.path, self._new_content(), description)]

    def _new_content(self) -> bytes | None:
        """In the style of the original. None if the file is to go."""
        first_margin = re.search(r'\n([ \t]+)"', self._original)
        indent = first_margin[1] if first_margin else "  "
        has_comments = jsonc.without_comments(self._original) != self._original
        if has_comments:
            text = jsonc.rewritten(self._original, self.settings, indent)
        elif not self.settings and not os.path.islink(self.path):
            return None
        else:
            text = json.dumps(self.settings, indent=indent, ensure_ascii=False) + "\n"
            if "\r\n" in self._original:
                text = text.replace("\n", "\r\n")
        return text.encode(errors="backslashreplace")


def _place(handler: dict[str, Any], matcher: str | None, groups: list[Group]) -> None:
    """Takes the place of an earlier Fence handler if it can, since Codex ties its trust in a hook to its position."""
    for group in groups:
        # The matcher of a shared group is not Fence's to change.
        if group.get("matcher") != matcher and len(group["hooks"]) > 1:
            continue
        for index, present in enumerate(group["hooks"]):
            if is_fence(present):
                group["hooks"][index] = handler
                if matcher:
                    group["matcher"] = matcher
                return
    if matcher:
        groups.append({"matcher": matcher, "hooks": [handler]})
    else:
        groups.append({"hooks": [handler]})


def _without_fence(groups: list[Group], sparing: object = None) -> list[Group]:
    """A group goes too if it held nothing else."""
    remaining = []
    for group in groups:
        kept = [handler for handler in group["hooks"] if handler is sparing or not is_fence(handler)]
        if kept or not group["hooks"]:
            remaining.append({**group, "hooks": kept})
    return remaining
