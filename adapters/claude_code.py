"""Claude Code."""

import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

from fence import agents
from fence.action import Action, Kind
from fence.agents import AGENTS, Dialect, Event, FileChange, Labels, Masking, Progress, Registration, Site, ToolResult
from fence.hook import wiring
from fence.system.portable import os

from . import envelope, guests, hook_table, tool_table, transcript

NAME = "claude-code"
HONOURS_ASK = True
_WORKTREE = re.compile(r"(?P<main>.*)/\.claude/worktrees/(?P<name>[^/]+)")


def _socket(call: Action) -> list[Action]:
    given = replace(call, arguments=tool_table.by_name(call.arguments.get("ws")))
    return [replace(call, kind=Kind.NET_FETCH, subject=tool_table.text(given, "url"))]


def _leaving_a_worktree(call: Action) -> list[Action]:
    """As the commands that do the same. The session cannot `cd` out of its worktree, so the call is made inside it."""
    if call.arguments.get("action") != "remove":
        return []
    discards = call.arguments.get("discard_changes") not in (None, False, "false")
    remove = "git worktree remove --force" if discards else "git worktree remove"
    found = _WORKTREE.match(call.cwd)
    if not found:
        # A hook of the person's has made it, and its branch stays.
        return [replace(call, kind=Kind.SHELL, subject=f'{remove} "$(git rev-parse --show-toplevel)"')]
    command = f"{remove} {shlex.quote(os.path.relpath(found[0], found['main']))}"
    if discards:
        command += f"; git branch -D {shlex.quote('worktree-' + found['name'])}"
    return [replace(call, kind=Kind.SHELL, subject=command, cwd=found["main"])]


def _globs(text: str, _cwd: str) -> list[str]:
    """Spaces part them, and so do commas outside braces."""
    return re.findall(r"(?:\{[^{}\s]*\}|[^,\s])+", text)


_EDIT = tool_table.edit("file_path", "old_string", "new_string", "replace_all")
_SEARCH = tool_table.search("path", "glob", output_mode="files_with_matches")
# The other tools' paths reach the hook absolute and trimmed.
_GREP = _SEARCH.cleaning(lambda path, _: path.strip(), "path")
_HARMLESS = (
    "Agent", "CronList", "DeferredToolPlaceholder", "EnterPlanMode", "ExitPlanMode", "ListAgents", "ProposeGoal",
    "ReadNotifications", "ScheduleWakeup", "SendMessage", "TaskCreate", "TaskGet", "TaskList", "TaskStop", "TaskUpdate",
    "TodoWrite", "ToolSearch",
)  # fmt: skip
# Skill is among them because a skill's file can hold commands, which are not hooked.
_GUESSED = (
    "CronCreate", "CronDelete", "ListMcpResourcesTool", "McpTaskCheck", "PushNotification", "RemoteTrigger", "Skill",
)  # fmt: skip
TOOLS = {
    "Bash": tool_table.shell(),
    "Monitor": tool_table.either(tool_table.shell(), tool_table.Tool(_socket, ("url",))),
    "PowerShell": tool_table.powershell,
    "Write": tool_table.write(["file_path"], ["content"]),
    "Edit": _EDIT,
    "MultiEdit": _EDIT,
    "NotebookEdit": tool_table.edit("notebook_path"),
    "Read": tool_table.plain(Kind.FILE_READ, "file_path").ignoring("pages"),
    "Grep": _GREP.cleaning(_globs, "glob").ignoring("type"),
    "WebFetch": tool_table.plain(Kind.NET_FETCH, "url"),
    "WebSearch": tool_table.SENDS,
    "Artifact": tool_table.upload("file_path"),
    "Projects": tool_table.upload("local_path"),
    "ReadMcpResourceTool": tool_table.guessed("uri"),
    "EnterWorktree": tool_table.guessed().ignoring("name", "path"),
    "ExitWorktree": tool_table.Tool(_leaving_a_worktree, ("action", "discard_changes")),
    "AskUserQuestion": tool_table.HARMLESS.ignoring("source"),
    "Glob": tool_table.HARMLESS.ignoring("path", "pattern"),
    "ReportFindings": tool_table.HARMLESS.ignoring("file"),
    # Its script can only start subagents.
    "Workflow": tool_table.HARMLESS.ignoring("args", "name", "script", "scriptPath"),
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
    **dict.fromkeys(_GUESSED, tool_table.guessed()),
}
INERT_TOOLS = tool_table.inert(TOOLS)
EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "Stop")
reply = envelope.reply
probe = envelope.shell_probe

# One value of the wrong type makes Claude Code drop the whole file, hooks and all.
_TYPES = {
    "permissions": dict,
    "env": dict,
    "statusLine": dict,
    "enabledPlugins": dict,
    "sandbox": dict,
    "model": str,
    "outputStyle": str,
    "apiKeyHelper": str,
    "disableAllHooks": bool,
    "includeCoAuthoredBy": bool,
    "enableAllProjectMcpServers": bool,
    "alwaysThinkingEnabled": bool,
    "cleanupPeriodDays": int,
}
# These reach the hook, and would point Fence at another config or switch hooks off.
_STEERING_VARIABLES = {
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SHELL_PREFIX",
}


def guest(given: dict[str, Any], env: Mapping[str, str]) -> Dialect | None:
    """Several other agents also run the hooks in Claude Code's settings."""
    module = guests.module_of(given, env)
    if module is None:
        return cast(Dialect, sys.modules[__name__])
    if module == "cursor":
        from . import cursor

        return cursor.in_claude_codes_hook(given, env)
    if module == "copilot_cli":
        if wiring.is_guarding("copilot-cli", env, given["cwd"]):
            return None
        return agents.load("copilot-cli")
    return guests.dialect(module)


def event(given: dict[str, Any]) -> Event:
    found = envelope.event(given)
    # The turn goes on when the subagent is done. Ending it here would close the call that the subagent is making.
    if found is Event.STOP and _waits_for_a_subagent(given):
        return Event.OTHER
    return found


def _waits_for_a_subagent(given: dict[str, Any]) -> bool:
    tasks = given.get("background_tasks") or []
    return any(task.get("type") == "subagent" and task.get("status") == "running" for task in tasks)


def labels(given: dict[str, Any]) -> Labels:
    found = envelope.labels(given, INERT_TOOLS, "run_in_background")
    found = found._replace(batch=[call.get("tool_use_id") for call in given.get("tool_calls", ())])
    response = given.get("tool_response")
    # A command that outlasts its timeout is moved there unasked.
    is_in_the_background = isinstance(response, dict) and "backgroundTaskId" in response
    if is_in_the_background or given.get("tool_name") == "Monitor":
        return found._replace(goes_on=True)
    return found


def started_in(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> str:
    return AGENTS[NAME].started_in(env, cwd)


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    return tool_table.actions(
        NAME,
        TOOLS,
        given.get("tool_name"),
        given.get("tool_input"),
        cwd=given.get("cwd") or cwd,
        started_in=started_in(given, env, cwd),
        session=given.get("session_id"),
    )


def tell(given: dict[str, Any], notice: str, context: str) -> str:
    """After a batch of calls, the only thing to say is why the turn ends there."""
    if notice and envelope.event(given) is Event.BATCH:
        return envelope.line({"decision": "block", "reason": notice})
    return envelope.tell(given, notice, context)


def masking(given: dict[str, Any]) -> Masking:
    return Masking.ON_SUCCESS


def result(given: dict[str, Any]) -> ToolResult | None:
    if "error" in given:
        return ToolResult(given["error"], can_be_replaced=False)
    # The response of an edit holds the whole file, which the model does not get.
    if given.get("tool_name") in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
        return None
    response = given.get("tool_response")
    if isinstance(response, dict) and "stdout" in response:
        return ToolResult({name: response[name] for name in ("stdout", "stderr") if name in response})
    return ToolResult(response)


def replace_result(given: dict[str, Any], value: Any, notice: str, context: str) -> str:
    """It is ignored unless it has the very shape of the response."""
    if isinstance(value, dict):
        value = {**given["tool_response"], **value}
    output = {"hookEventName": "PostToolUse", **envelope.context_output("PostToolUse", context)}
    return envelope.line({"systemMessage": notice, "hookSpecificOutput": {**output, "updatedToolOutput": value}})


def past_results(path: str) -> Iterator[Any]:
    def results_in(record: dict[str, Any]) -> list[Any]:
        return [part.get("content") for part in record["message"]["content"] if part["type"] == "tool_result"]

    return transcript.results(path, b'"tool_result"', results_in)


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "projects/**/*.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    session: dict[str, str] = {}

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        if "cwd" in record:
            session.setdefault("started_in", record["cwd"])
        if record.get("type") != "assistant":
            return
        for part in record["message"]["content"]:
            if isinstance(part, dict) and part.get("type") == "tool_use":
                yield tool_table.actions(
                    NAME, TOOLS, part["name"], part["input"], cwd=record["cwd"], started_in=session["started_in"]
                )

    return transcript.read_lines(path, (b'"tool_use"',), calls_in, progress)


def _paths(site: Site) -> list[str]:
    """The personal file first."""
    if site.project:
        return [site.file("settings.local.json"), site.file("settings.json")]
    return [site.file("settings.json")]


def _files(site: Site) -> list[hook_table.SettingsFile]:
    return [hook_table.SettingsFile(path) for path in _paths(site)]


def install(site: Site) -> list[FileChange]:
    personal, *shared = _files(site)
    for file in shared:
        file.remove_fence()
    user_file = hook_table.SettingsFile(site.user_site.file("settings.json"))
    # There is only one status line, and someone else's is left alone.
    if any(_has_another_status_line(file) for file in (personal, *shared, user_file)):
        changes = _hook_with_a_banner(personal)
    else:
        changes = _hook_with_a_status_line(personal)
    for file in shared:
        changes += file.changes("removed an earlier Fence hook")
    return changes


def _has_another_status_line(file: hook_table.SettingsFile) -> bool:
    return "statusLine" in file.settings and not hook_table.is_fence(file.settings["statusLine"])


def _hook_with_a_banner(file: hook_table.SettingsFile) -> list[FileChange]:
    file.remove_status_line()
    return hook_table.hook_everything(file, NAME, EVENTS)


def _hook_with_a_status_line(file: hook_table.SettingsFile) -> list[FileChange]:
    command = wiring.hook_line(NAME, "Fence is not installed", "status")
    file.settings["statusLine"] = {"type": "command", "command": command}
    hook_table.hook_events(file, NAME, EVENTS)
    file.remove_hook("SessionStart")
    return file.changes("hooked every tool, with a status line")


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(*_files(site))


def registered(site: Site) -> list[Registration]:
    files = _files(site)
    registrations = []
    for file in files:
        registrations += hook_table.registered(file, "PreToolUse")
    for file in files:
        # The plugin runs once, however many files enable it.
        if _plugins(file.settings):
            registrations.append(Registration(file.path, hook_table.PLUGIN_COMMAND, is_plugin=True))
            break
    return registrations


def later_events(site: Site) -> set[Event]:
    return hook_table.later_events([file.settings for file in _files(site)], EVENTS)


def steps_left(site: Site) -> list[str]:
    steps = []
    for path in dict.fromkeys([*_paths(site), site.user_site.file("settings.json")]):
        settings = hook_table.SettingsFile(path).settings
        if settings.get("disableAllHooks"):
            steps.append(f'Remove "disableAllHooks" from {path}. Until then no hook runs.')
        key = _mistyped_key(settings)
        if key and _protection(settings):
            steps.append(f'Correct the type of "{key}" in {path}. Until then Claude Code ignores the whole file.')
    return steps


def _plugins(settings: dict[str, Any]) -> list[str]:
    """Those of Fence's that are enabled."""
    plugins = settings.get("enabledPlugins")
    if not isinstance(plugins, dict):
        return []
    return [name for name, is_enabled in plugins.items() if is_enabled and name.startswith("fence@")]


def _protection(settings: dict[str, Any]) -> list[object]:
    return [*hook_table.protection(settings, EVENTS), *_plugins(settings)]


def _mistyped_key(settings: dict[str, Any]) -> str | None:
    for handler in hook_table.all_handlers(settings):
        if not isinstance(handler, dict) or "type" not in handler:
            return "hooks"
    for key, expected in _TYPES.items():
        if key in settings and not isinstance(settings[key], expected):
            return key
    return None


def _steering(settings: dict[str, Any]) -> dict[str, object]:
    env = settings.get("env")
    if not isinstance(env, dict):
        return {}
    return {name: value for name, value in env.items() if name in _STEERING_VARIABLES}


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    old = hook_table.parse_if_sound(before) or {}
    new = hook_table.parse_if_sound(after)
    protection = _protection(old)
    if new is None:
        return bool(protection) or "disableAllHooks" in (after or "")
    becomes_mistyped = _mistyped_key(new) and not _mistyped_key(old)
    if protection and becomes_mistyped:
        return True
    if new.get("disableAllHooks") and not old.get("disableAllHooks"):
        return True
    if any(_steering(old).get(name) != value for name, value in _steering(new).items()):
        return True
    return any(part not in _protection(new) for part in protection)
