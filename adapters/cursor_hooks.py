"""Cursor's `hooks.json`. Each event has a plain list of handlers, where Claude Code's has groups of them."""

from typing import Any

from fence.text import jsonc

from . import hook_table
from .hook_table import Settings

VERSION = 1


def parse(text: str) -> Settings:
    """Raises ValueError unless it is an object with a well-formed `hooks` table."""
    if jsonc.without_comments(text) != text:
        raise ValueError("it has comments, which Cursor is not known to accept")
    settings = hook_table.settings_in(text.strip())
    for event, handlers in settings.get("hooks", {}).items():
        if not isinstance(handlers, list) or not all(map(_is_a_handler, handlers)):
            raise ValueError(f"hooks.{event} must be a list of objects, each with a `command` or a `prompt`")
    return settings


def _is_a_handler(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("command", value.get("prompt")), str)


def parse_if_sound(content: str | None) -> Settings:
    """Empty if there is no file, or a broken one."""
    try:
        return parse((content or "").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}


def has_the_version(settings: Settings) -> bool:
    version = settings.get("version")
    return version == VERSION and not isinstance(version, bool)


def fence_handlers(settings: Settings, event: str) -> list[dict[str, Any]]:
    return list(filter(hook_table.is_fence, settings.get("hooks", {}).get(event, [])))


class HooksFile(hook_table.SettingsFile):
    def parsed(self, text: str) -> Settings:
        return parse(text)

    def set_hook(self, event: str, handler: dict[str, Any], matcher: str | None = None) -> None:
        if fence_handlers(self.settings, event) != [handler]:
            self.settings.setdefault("hooks", {})[event] = [*self._others(event), handler]

    def remove_hook(self, event: str) -> None:
        if not fence_handlers(self.settings, event):
            return
        table = self.settings["hooks"]
        table[event] = self._others(event)
        if not table[event]:
            del table[event]
        if self.settings == {"version": VERSION, "hooks": {}}:
            self.settings = {}

    def _others(self, event: str) -> list[dict[str, Any]]:
        return [each for each in self.settings.get("hooks", {}).get(event, []) if not hook_table.is_fence(each)]
