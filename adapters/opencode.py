"""OpenCode. It has no command hooks, so a small plugin relays each call."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fence import patch
from fence.action import Action, Edit, Kind
from fence.errors import FenceError
from fence.stakes.disk import real_text
from fence.verdict import Decision

from . import envelope
from .envelope import text

if TYPE_CHECKING:
    from fence.wiring import Change, Site

NAME = "opencode"
HONOURS_ASK = False
_PLUGIN = "plugins/fence.js"


def event(given: dict[str, Any]) -> str:
    name = given.get("event", "tool.execute.before")
    is_start = name == "event" and given.get("input", {}).get("type") == "session.created"
    return "start" if is_start else "tool" if name == "tool.execute.before" else str(name)


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    folder, about = given.get("directory") or cwd, given.get("input", {})
    call = envelope.tool_call(
        NAME, about.get("tool"), given.get("output", {}).get("args"), folder, folder, about.get("sessionID")
    )
    arguments = call.arguments
    match call.tool:
        case "bash":
            workdir = os.path.join(folder, str(arguments.get("workdir") or "."))
            return [replace(call, kind=Kind.SHELL, subject=text(call, "command"), cwd=os.path.normpath(workdir))]
        case "write":
            return [
                replace(
                    call,
                    kind=Kind.FILE_WRITE,
                    subject=text(call, "filePath"),
                    content=str(arguments.get("content", "")),
                )
            ]
        case "edit":
            edit = Edit(text(call, "oldString"), text(call, "newString"), bool(arguments.get("replaceAll")))
            return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, "filePath"), edits=(edit,))]
        case "apply_patch" | "patch":
            return patch.split(text(call, "patchText"), call) or [call]
        case "read":
            return [replace(call, kind=Kind.FILE_READ, subject=text(call, "filePath"))]
        case "grep":
            return envelope.search(call, arguments.get("include"))
        case "webfetch":
            return [replace(call, kind=Kind.NET_FETCH, subject=text(call, "url"))]
    return [call]


def reply(decision: Decision, reason: str, notice: str) -> dict[str, Any]:
    refusal = {"decision": "deny", "reason": reason} if decision.stops else {}
    return {**refusal, **({"systemMessage": notice} if notice else {})}


def _is_fence(plugin: str | None) -> bool:
    """Ours, or the one that hoophq/fence leaves."""
    return plugin is not None and all(word in plugin for word in ("fence", "hook", "opencode"))


def install(site: "Site") -> list["Change"]:
    from fence import wiring

    with open(os.path.join(os.path.dirname(__file__), "opencode_plugin.js")) as template:
        settings = {
            "command": wiring.client_command(),
            "seconds": wiring.TIMEOUT_SECONDS,
            "missing": wiring.NOT_INSTALLED,
        }
        plugin = template.read().replace("__SETTINGS__", json.dumps(settings))
    path = site.file(_PLUGIN)
    if os.path.exists(path) and not _is_fence(real_text(path)):
        raise FenceError(f"{path} is not a Fence plugin, so it was left as it is. Rename it and try again.")
    return [wiring.Change(path, plugin.encode(), "added a plugin for every tool, with a banner at start")] * (
        real_text(path) != plugin
    )


def uninstall(site: "Site") -> list["Change"]:
    from fence import wiring

    return [wiring.Change(site.file(_PLUGIN), None, "removed the plugin")] * _is_fence(real_text(site.file(_PLUGIN)))


def steps_left(site: "Site") -> list[str]:
    return []


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    return _is_fence(before) and after != before
