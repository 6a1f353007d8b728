"""The `[[hooks]]` in Kimi Code's `config.toml`.

Only the user has that file. So a project's hooks stand there too, and end at once in any other folder.
"""

import json
import shlex
from collections.abc import Callable
from typing import Any

from fence.agents import LATER_EVENTS, TIMEOUT_SECONDS, Event, FileChange, Registration, Site
from fence.errors import FenceError
from fence.hook import wiring
from fence.system import commands
from fence.system.portable import open, os
from fence.system.regexes import compiled

from . import envelope, hook_table

AGENT = "kimi-code"
Hook = dict[str, Any]
_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop", "SessionStart")
_OTHER_EVENTS = (
    "Interrupt", "Notification", "PermissionRequest", "PermissionResult", "PostCompact", "PreCompact", "SessionEnd",
    "SessionHeartbeat", "StopFailure", "SubagentStart", "SubagentStop", "TaskStarted", "TurnStarted",
    "UserPromptQueued",
)  # fmt: skip
_TYPES = {"event": str, "command": str, "matcher": str, "timeout": int}
_USUAL_TIMEOUT = 30
_LONGEST_TIMEOUT = 600
_HOOK_TABLE = compiled(r"(?m)^\n?[ \t]*\[\[hooks\]\].*\n(?:[ \t]*\w+[ \t]*=.*\n?)+")
_FOLDER_TEST = 'case "$(pwd -P)/" in '


def _path(site: Site) -> str:
    return site.user_site.file("config.toml")


def _only_in(project: str) -> str:
    return f"{_FOLDER_TEST}{shlex.quote(os.path.realpath(project) + '/')}*) ;; *) exit 0 ;; esac; "


def _belongs_to(site: Site, hook: Hook) -> bool:
    if not hook_table.is_fence(hook):
        return False
    if site.project:
        return bool(hook["command"].startswith(_only_in(site.project)))
    return not hook["command"].startswith(_FOLDER_TEST)


def _wanted(site: Site) -> list[Hook]:
    if site.project and not commands.HAS_SH:
        raise FenceError("on Windows, Kimi Code can be hooked only for all projects. Run: fence init kimi --global")
    hooks = []
    for event in _EVENTS:
        if_missing = json.dumps({"message": wiring.NOT_INSTALLED}) if event == "UserPromptSubmit" else "{}"
        command = wiring.hook_line(AGENT, if_missing)
        if site.project:
            command = _only_in(site.project) + command
        hooks.append({"event": event, "command": command, "timeout": TIMEOUT_SECONDS})
    return hooks


def _hooks_in(text: str) -> list[Hook]:
    """Raises ValueError unless it is TOML, with a list of tables as its `hooks`."""
    import tomllib

    hooks = tomllib.loads(text.removeprefix("\ufeff")).get("hooks", [])
    if not isinstance(hooks, list) or not all(isinstance(hook, dict) for hook in hooks):
        raise ValueError("`hooks` must be a list of tables, each headed [[hooks]]")
    return hooks


def _read(site: Site) -> tuple[str, list[Hook]]:
    path = _path(site)
    if not os.path.exists(path):
        return "", []
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            text = file.read()
        return text, _hooks_in(text)
    except (OSError, ValueError) as error:
        raise FenceError(f"{path} cannot be read, so it was left as it is: {error}") from error


def _hooks_of(site: Site) -> list[Hook]:
    _, hooks = _read(site)
    return [hook for hook in hooks if _belongs_to(site, hook)]


def install(site: Site) -> list[FileChange]:
    """The hooks for every folder take the place of those for one project."""
    if _hooks_of(site.user_site):
        site = site.user_site
    description = "hooked every tool, for this project only" if site.project else "hooked every tool"
    return _changes(site, _wanted(site), description)


def uninstall(site: Site) -> list[FileChange]:
    return _changes(site, [], "removed the hook")


def _changes(site: Site, wanted: list[Hook], description: str) -> list[FileChange]:
    def goes(hook: Hook) -> bool:
        return _belongs_to(site, hook) if site.project else hook_table.is_fence(hook)

    text, hooks = _read(site)
    if list(filter(goes, hooks)) == wanted:
        return []
    new_text = _rewritten(text.replace("\r\n", "\n"), goes, wanted)
    if not _has_exactly(new_text, [*(hook for hook in hooks if not goes(hook)), *wanted]):
        raise FenceError(f"Fence's hooks in {_path(site)} have been rearranged. Remove them by hand, and try again.")
    if "\r\n" in text:
        new_text = new_text.replace("\n", "\r\n")
    if not new_text and not os.path.islink(_path(site)):
        return [FileChange(_path(site), None, description)]
    return [FileChange(_path(site), new_text.encode(), description)]


def _has_exactly(text: str, hooks: list[Hook]) -> bool:
    try:
        return _hooks_in(text) == hooks
    except ValueError:
        return False


def _rewritten(text: str, goes: Callable[[Hook], bool], added: list[Hook]) -> str:
    import tomlkit
    from tomlkit.items import Array

    document = tomlkit.parse(text)
    hooks = document.get("hooks")
    if isinstance(hooks, Array):
        for index in reversed([index for index, hook in enumerate(hooks) if goes(hook)]):
            del hooks[index]
        hooks.extend(added)
        return document.as_string()
    # tomlkit would gather tables that stand apart, and drop the comment that follows a removed one.
    text = _HOOK_TABLE.sub(lambda table: "" if any(map(goes, our_hooks(table[0]))) else table[0], text)
    for hook in added:
        if text:
            text = text.removesuffix("\n") + "\n\n"
        text += tomlkit.dumps({"hooks": [hook]})
    return text


def registered(site: Site) -> list[Registration]:
    return [
        Registration(_path(site), hook["command"], hook.get("matcher", "") in ("", ".*"), _seconds_of(hook))
        for hook in _hooks_of(site)
        if hook.get("event") == "PreToolUse"
    ]


def _seconds_of(hook: Hook) -> int:
    timeout = hook.get("timeout")
    return timeout if isinstance(timeout, int) else _USUAL_TIMEOUT


def later_events(site: Site) -> set[Event]:
    hooked = [hook.get("event") for hook in _hooks_of(site)]
    return set(LATER_EVENTS) - {envelope.event_named(name) for name in _EVENTS if name not in hooked}


def our_hooks(text: str | None) -> list[Hook]:
    """None at all in a file that Kimi Code cannot read."""
    try:
        return list(filter(hook_table.is_fence, _hooks_in(text or "")))
    except ValueError:
        return []


def has_an_invalid_hook_beside_ours(text: str) -> bool:
    return bool(our_hooks(text)) and not all(map(_is_valid, _hooks_in(text)))


def _is_valid(hook: Hook) -> bool:
    if any(type(value) is not _TYPES.get(key) for key, value in hook.items()):
        return False
    has_an_event = hook.get("event") in (*_EVENTS, *_OTHER_EVENTS)
    return has_an_event and bool(hook.get("command")) and 1 <= _seconds_of(hook) <= _LONGEST_TIMEOUT
