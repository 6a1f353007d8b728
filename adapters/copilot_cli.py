"""GitHub Copilot CLI, in its own dialect and in the one that it speaks to Claude Code's hooks."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from fence.action import Action, Kind
from fence.agents import AGENTS, MARKER, TIMEOUT_SECONDS, FileChange, Progress, Registration, Site
from fence.hook import wiring
from fence.stakes.disk import real_text
from fence.stakes.paths import within
from fence.text import jsonc
from fence.verdict import Decision

from . import envelope, transcript

NAME = "copilot-cli"
HONOURS_ASK = True
_HOOKS = "hooks/fence.json"


def _edit_or_patch(call: Action) -> list[Action]:
    return (envelope.patch("input") if "input" in call.arguments else envelope.edit("path", "old_str", "new_str"))(call)


TOOLS = {
    **dict.fromkeys(("bash", "Bash"), envelope.shell()),
    "powershell": envelope.powershell,
    **dict.fromkeys(("create", "Write"), envelope.write("path", "file_text")),
    **dict.fromkeys(("edit", "Edit", "apply_patch"), _edit_or_patch),
    **dict.fromkeys(("view", "Read"), envelope.plain(Kind.FILE_READ, "path")),
    **dict.fromkeys(("grep", "rg", "Grep"), envelope.search("path", "glob")),
    **dict.fromkeys(("web_fetch", "WebFetch"), envelope.plain(Kind.NET_FETCH, "url")),
}


def event(given: dict[str, Any]) -> str:
    if "hook_event_name" in given:
        return envelope.event(given)
    # Its own dialect does not name the event.
    return "start" if "source" in given else "other" if "toolResult" in given or "hookName" in given else "tool"


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    folder, arguments = given.get("cwd") or cwd, given.get("toolArgs", given.get("tool_input"))
    if isinstance(arguments, str) and arguments.startswith("{"):
        arguments = json.loads(arguments)
    tool, session = given.get("toolName", given.get("tool_name")), given.get("sessionId", given.get("session_id"))
    return envelope.actions(NAME, TOOLS, tool, arguments, folder, folder, session)


def _progress(notice: str) -> str:
    return envelope.line({"type": "progress", "message": notice}) if notice else ""


def reply(decision: Decision, reason: str, notice: str) -> str:
    """Each dialect reads its own half."""
    permission = envelope.permission(decision, reason)
    nested = permission and {"hookEventName": "PreToolUse", **permission}
    return _progress(notice) + envelope.line({**permission, "hookSpecificOutput": nested})


def probe(command: str, cwd: str, session: str) -> dict[str, Any]:
    return {"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "session-state/*/events.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    session = {"cwd": "/"}

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        data = record["data"]
        if record["type"] == "session.start":
            session["cwd"] = data["context"]["cwd"]
        elif record["type"] == "tool.execution_start":
            yield envelope.actions(
                NAME, TOOLS, data["toolName"], data["arguments"], session["cwd"], session["cwd"], None
            )

    return transcript.read_lines(path, (b'"session.start"', b'"tool.execution_start"'), calls_in, progress)


def _is_fence(content: str | None) -> bool:
    return MARKER in (content or "")


def install(site: Site) -> list[FileChange]:
    if_missing = _progress(wiring.NOT_INSTALLED) + json.dumps({"additionalContext": wiring.NOT_INSTALLED})
    handler = {"type": "command", "bash": wiring.hook_line(NAME, if_missing), "timeoutSec": TIMEOUT_SECONDS}
    # No matcher: here "*" matches nothing.
    content = json.dumps({"version": 1, "hooks": {"preToolUse": [handler], "sessionStart": [handler]}}, indent=2) + "\n"
    return wiring.write_own_file(site.file(_HOOKS), content, _is_fence)


def uninstall(site: Site) -> list[FileChange]:
    return wiring.remove_own_file(site.file(_HOOKS), _is_fence)


def _settings(content: str | None) -> dict[str, Any]:
    try:
        settings = json.loads(jsonc.without_comments(content or "{}"))
    except ValueError:
        return {}
    return settings if isinstance(settings, dict) else {}


def registered(site: Site) -> list[Registration]:
    path = site.file(_HOOKS)
    handlers = _settings(real_text(path)).get("hooks", {}).get("preToolUse", ())
    own = (each for each in handlers if _is_fence(each.get("bash")))
    return [
        Registration(path, each["bash"], each.get("matcher", ".*") == ".*", each.get("timeoutSec", 30)) for each in own
    ]


def steps_left(site: Site) -> list[str]:
    user = site._replace(project=None)
    paths = dict.fromkeys(each.file(name) for each in (site, user) for name in AGENTS[NAME].settings)
    settings = {path: _settings(real_text(path)) for path in paths}
    steps = [
        f'Remove "disableAllHooks" from {p}. Until then no hook runs.'
        for p in paths
        if settings[p].get("disableAllHooks")
    ]
    trusted = (folder for each in settings.values() for folder in each.get("trustedFolders", ()))
    if site.project and not any(within(site.project, os.path.realpath(folder)) for folder in trusted):
        steps.append(
            f"Copilot CLI is {wiring.NOT_TRUSTED}. It skips a project's hooks until you trust the folder in it."
        )
    return steps


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    if path.endswith(_HOOKS):
        return _is_fence(before) and after != before
    old, new = _settings(before), _settings(after)
    loses_trust = any(folder not in new.get("trustedFolders", ()) for folder in old.get("trustedFolders", ()))
    return loses_trust or (bool(new.get("disableAllHooks")) and not old.get("disableAllHooks"))
