"""The JSON settings file with a `hooks` table, as Claude Code and Codex both have it."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from fence.agents import MARKER, TIMEOUT_SECONDS, FileChange, Registration
from fence.errors import FenceError
from fence.hook import wiring
from fence.text import jsonc

Settings = dict[str, Any]
PLUGIN_COMMAND = shlex.join(["/bin/sh", os.path.join(os.path.dirname(__file__), "plugin", "hook.sh")])
# hoophq/fence registers `fence hook AGENT`, and so may someone by hand.
_PLAIN_HOOK = re.compile(
    r"""(?:"[^"]*/fence"|'[^']*/fence'|(?:\S*/)?fence) +hook +(?:claude-code|codex|gemini-cli|copilot-cli)\b[\w -]*"""
)


def is_fence(handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and (f" {MARKER} " in command or bool(_PLAIN_HOOK.fullmatch(command.strip())))


def handler(agent: str, event: str, per_second: int = 1) -> dict[str, Any]:
    context = {"hookEventName": event, "additionalContext": wiring.NOT_INSTALLED}
    if_missing = json.dumps({"systemMessage": wiring.NOT_INSTALLED, "hookSpecificOutput": context})
    return {
        "type": "command",
        "command": wiring.hook_line(agent, if_missing),
        "timeout": TIMEOUT_SECONDS * per_second,
    }


def _no_duplicates(pairs: list[tuple[str, Any]]) -> Settings:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        raise ValueError(f"the key {next(key for key in keys if keys.count(key) > 1)!r} is given twice")
    return dict(pairs)


def parse(content: str | bytes, *, comments: bool = False) -> Settings:
    """Raises ValueError unless it is a settings object with a well-formed `hooks` table."""
    text = content if isinstance(content, str) else content.decode(json.detect_encoding(content))
    bare = jsonc.without_comments(text)
    if bare != text and not comments:
        raise ValueError("it has comments, which this agent does not accept in its settings")
    settings = json.loads(bare, object_pairs_hook=_no_duplicates) if bare.strip() else {}
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise ValueError("it must be a JSON object, and so must its `hooks`")
    for event, groups in settings.get("hooks", {}).items():
        if not isinstance(groups, list) or not all(
            isinstance(g, dict) and isinstance(g.get("hooks"), list) for g in groups
        ):
            raise ValueError(f"hooks.{event} must be a list of objects, each with a `hooks` list")
    return settings


def parse_if_sound(content: str | None, *, comments: bool = False) -> Settings | None:
    try:
        return parse(content or "", comments=comments)
    except (ValueError, RecursionError):
        return None


def handlers(settings: Settings, event: str | None = None) -> Iterator[tuple[tuple[int, int], Any, Any]]:
    """Each handler's position and matcher, and the handler."""
    for name, groups in settings.get("hooks", {}).items():
        for group_index, group in enumerate(groups if event in (None, name) else ()):
            yield from (((group_index, index), group.get("matcher"), each) for index, each in enumerate(group["hooks"]))


def protection(settings: Settings, event: str) -> list[tuple[Any, Any]]:
    """Fence's handlers for an event, each with its matcher."""
    return [(matcher, each) for _, matcher, each in handlers(settings, event) if is_fence(each)]


def registered(file: "SettingsFile", event: str, per_second: int = 1) -> list[Registration]:
    return [
        Registration(
            file.path,
            each["command"],
            matcher in (None, "", "*", ".*") and "if" not in each and not each.get("async"),
            each["timeout"] / per_second if isinstance(each.get("timeout"), int | float) else TIMEOUT_SECONDS,
        )
        for matcher, each in protection(file.settings, event)
    ]


def hook_everything(file: "SettingsFile", agent: str, event: str, per_second: int = 1) -> list[FileChange]:
    file.set_hook(event, handler(agent, event, per_second), "*")
    file.set_hook("SessionStart", handler(agent, "SessionStart", per_second))
    return file.changes("hooked every tool, with a banner at start")


def unhook(*files: "SettingsFile") -> list[FileChange]:
    for file in files:
        file.remove_fence()
    return [change for file in files for change in file.changes("removed the hook")]


class SettingsFile:
    def __init__(self, path: str, *, comments: bool = False) -> None:
        """`comments` tells whether the agent accepts them."""
        self.path, self._raw = path, b""
        try:
            if os.path.exists(path):
                with open(path, "rb") as file:
                    self._raw = file.read()
            self.settings = parse(self._raw, comments=comments)
        except (OSError, ValueError, RecursionError) as error:
            raise FenceError(f"{path} cannot be read, so it was left as it is: {error}") from error

    def set_hook(self, event: str, wanted: dict[str, Any] | None, matcher: str | None = None) -> None:
        """Leaves exactly this one Fence handler for the event, or none."""
        hooks = self.settings.setdefault("hooks", {}) if wanted else self.settings.get("hooks", {})
        groups, is_placed, was_there = [], wanted is None, False
        for group in hooks.get(event, ()):
            kept = []
            for each in group["hooks"]:
                was_there |= is_fence(each)
                if not is_fence(each):
                    kept.append(each)
                # Codex ties its trust in every hook to that hook's position.
                elif not is_placed and (group.get("matcher") == matcher or len(group["hooks"]) == 1):
                    group.update({"matcher": matcher} if matcher else {})
                    kept.append(wanted)
                    is_placed = True
            groups += [{**group, "hooks": kept}] if kept or not group["hooks"] else []
        if not is_placed:
            groups.append({**({"matcher": matcher} if matcher else {}), "hooks": [wanted]})
        if groups:
            hooks[event] = groups
        elif was_there:
            del hooks[event]
            if not hooks:
                del self.settings["hooks"]

    def remove_fence(self) -> None:
        for event in list(self.settings.get("hooks", {})):
            self.set_hook(event, None)
        if is_fence(self.settings.get("statusLine")):
            del self.settings["statusLine"]

    def changes(self, description: str) -> list[FileChange]:
        if self.settings == parse(self._raw, comments=True):
            return []
        before = self._raw.decode(json.detect_encoding(self._raw))
        first_margin = re.search(r'\n([ \t]+)"', before)
        indent = first_margin[1] if first_margin else "  "
        if jsonc.without_comments(before) != before:
            text = jsonc.rewritten(before, self.settings, indent)
        elif not self.settings and not os.path.islink(self.path):
            return [FileChange(self.path, None, description)]
        else:
            text = json.dumps(self.settings, indent=indent, ensure_ascii=False) + "\n"
            text = text.replace("\n", "\r\n") if "\r\n" in before else text
        return [FileChange(self.path, text.encode(errors="backslashreplace"), description)]
