"""Gemini CLI. An ask hangs it when nobody is there, so it is asked only when somebody surely is."""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from fence.action import Action, Kind
from fence.agents import AGENTS, MARKER, Event, FileChange, Labels, Masking, Progress, Registration, Site, ToolResult
from fence.stakes.disk import real_text
from fence.system.portable import os
from fence.verdict import Decision

from . import envelope, gemini_paths, gemini_presence, hook_table, tool_table, transcript

NAME = "gemini-cli"
HONOURS_ASK = False
_EVENT = "BeforeTool"
_MILLISECONDS_PER_SECOND = 1000
_MOST_IDS_REMEMBERED = 500


def _fetches(call: Action) -> list[Action]:
    urls = re.findall(r"\w+://\S+", tool_table.text(call, "prompt", "url"))
    return [replace(call, kind=Kind.NET_FETCH, subject=url.rstrip(".,;)\"'>")) for url in urls]


def _reads(call: Action) -> list[Action]:
    paths = call.arguments.get("include") or call.arguments.get("paths")
    if not isinstance(paths, list):
        return []
    return [replace(call, kind=Kind.FILE_READ, subject=str(path)) for path in paths]


def _replacements(call: Action) -> list[Action]:
    path = tool_table.text(call, "file_path")
    if call.arguments.get("old_string"):
        paths = gemini_paths.to_edit(path, call.cwd)
    else:
        paths = [gemini_paths.of_a_file(path, call.cwd)]
    return [replace(action, subject=each) for action in _EDIT.describe(call) for each in paths]


_EDIT = tool_table.edit("file_path", "old_string", "new_string", "allow_multiple")
_READ = tool_table.plain(Kind.FILE_READ, "file_path", "absolute_path")
_SEARCH = tool_table.search("dir_path", "include_pattern").cleaning(gemini_paths.decoded, "dir_path")
_HARMLESS = (
    "activate_skill", "ask_user", "complete_task", "enter_plan_mode", "invoke_agent", "list_background_processes",
    "read_background_output", "tracker_add_dependency", "tracker_create_task", "tracker_get_task", "tracker_list_tasks",
    "tracker_update_task", "tracker_visualize", "update_topic", "write_todos",
)  # fmt: skip
TOOLS = {
    "run_shell_command": tool_table.shell("dir_path"),
    "write_file": tool_table.write(["file_path"], ["content"]).cleaning(gemini_paths.of_a_file, "file_path"),
    "replace": _EDIT._replace(describe=_replacements).ignoring("instruction"),
    "read_file": _READ.cleaning(gemini_paths.of_a_file, "file_path"),
    "read_many_files": tool_table.Tool(_reads, ("include", "paths")),
    **dict.fromkeys(("grep_search", "search_file_content"), _SEARCH),
    "web_fetch": tool_table.Tool(_fetches, ("prompt", "url")),
    "google_web_search": tool_table.SENDS,
    "list_mcp_resources": tool_table.guessed(),
    "read_mcp_resource": tool_table.guessed("uri"),
    "exit_plan_mode": tool_table.HARMLESS.ignoring("plan_filename"),
    "get_internal_docs": tool_table.HARMLESS.ignoring("path"),
    "glob": tool_table.HARMLESS.ignoring("dir_path", "pattern"),
    "list_directory": tool_table.HARMLESS.ignoring("dir_path", "ignore"),
    **dict.fromkeys(_HARMLESS, tool_table.HARMLESS),
}
INERT_TOOLS = tool_table.inert(TOOLS)
# Even after an ask, it runs the MCP tools of a trusted server, and an edit that did not fit at first.
_ALWAYS_CONFIRMED = ("grep_search", "read_file", "run_shell_command", "web_fetch", "write_file")
EVENTS = (_EVENT, "AfterTool", "BeforeAgent", "AfterAgent")
event = envelope.event
tell = envelope.tell
started_in = envelope.started_in


def honours_ask(given: dict[str, Any]) -> bool:
    if given.get("tool_name") not in _ALWAYS_CONFIRMED:
        return False
    return gemini_presence.is_attended(str(given.get("session_id")), str(given.get("transcript_path")))


def reply(decision: Decision, reason: str, notice: str, context: str = "") -> str:
    if decision is Decision.ASK:
        # Its prompt shows this, and not the `reason`.
        return envelope.line({"decision": "ask", "systemMessage": f"{reason}\n{notice}".strip()})
    return envelope.refusal(decision, reason, notice)


def labels(given: dict[str, Any]) -> Labels:
    return envelope.labels(given, INERT_TOOLS, "is_background")


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    folder = given.get("cwd") or cwd
    return tool_table.actions(
        NAME,
        TOOLS,
        given.get("tool_name"),
        given.get("tool_input"),
        cwd=folder,
        started_in=folder,
        session=given.get("session_id"),
    )


def probe(command: str, cwd: str, session: str) -> dict[str, Any]:
    return envelope.shell_probe(command, cwd, session, _EVENT, "run_shell_command")


def masking(given: dict[str, Any]) -> Masking:
    return Masking.ALWAYS


def result(given: dict[str, Any]) -> ToolResult | None:
    response = given.get("tool_response")
    return ToolResult(response.get("llmContent")) if isinstance(response, dict) else None


def replace_result(given: dict[str, Any], value: Any, notice: str, context: str) -> str:
    """The model gets it as an error, and gets no other context with it."""
    reason = f"The call ran. This is its result, with secrets masked:\n{envelope.as_text(value)}\n{context}"
    return envelope.line({"decision": "deny", "reason": reason.rstrip(), "systemMessage": notice})


def past_results(path: str) -> Iterator[Any]:
    return transcript.results(path, b'"result"', lambda record: [call.get("result") for call in record["toolCalls"]])


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "tmp/*/chats/**/*.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    folder = _project_of(path)
    # A message is written again each time that it changes.
    recent: deque[str] = deque(maxlen=_MOST_IDS_REMEMBERED)

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        for call in record.get("toolCalls", ()):
            if call["id"] not in recent:
                recent.append(call["id"])
                yield tool_table.actions(NAME, TOOLS, call["name"], call["args"], cwd=folder, started_in=folder)

    return transcript.read_lines(path, (b'"toolCalls"',), calls_in, progress)


def _project_of(transcript_path: str) -> str:
    """A file beside the `chats` folder names it."""
    parent, _, _ = transcript_path.partition("/chats/")
    root = real_text(os.path.join(parent, ".project_root")) or "/"
    return root.strip()


def _settings_file(site: Site) -> hook_table.SettingsFile:
    return hook_table.SettingsFile(site.file("settings.json"), comments=True)


def _parsed(content: str | None) -> dict[str, Any] | None:
    return hook_table.parse_if_sound(content, comments=True)


def install(site: Site) -> list[FileChange]:
    file = _settings_file(site)
    hook_table.hook_events(file, NAME, [*EVENTS, "SessionStart"], _MILLISECONDS_PER_SECOND)
    # Gemini CLI ends each notice with the hook's name, or else with its whole command line.
    for name in (*EVENTS, "SessionStart"):
        for hook in hook_table.fence_hooks(file.settings, name):
            hook.handler["name"] = MARKER
    return file.changes("hooked every tool, with a banner at start")


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(_settings_file(site))


def registered(site: Site) -> list[Registration]:
    return hook_table.registered(_settings_file(site), _EVENT, _MILLISECONDS_PER_SECOND)


def later_events(site: Site) -> set[Event]:
    return hook_table.later_events([_settings_file(site).settings], EVENTS)


def _is_disabled(settings: dict[str, Any]) -> bool:
    config = settings.get("hooksConfig")
    if not isinstance(config, dict):
        return False
    return config.get("enabled") is False or MARKER in str(config.get("disabled"))


def steps_left(site: Site) -> list[str]:
    steps = []
    for path in dict.fromkeys([site.file("settings.json"), site.user_site.file("settings.json")]):
        if _is_disabled(_parsed(real_text(path)) or {}):
            steps.append(f'Switch hooks back on under "hooksConfig" in {path}. Until then Fence does not run.')
    return steps


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    old = _parsed(before) or {}
    new = _parsed(after)
    protection = hook_table.protection(old, EVENTS)
    if new is None:
        # Gemini CLI may make sense of a file that Fence cannot.
        return bool(protection) or "hooksConfig" in (after or "")
    if _is_disabled(new) and not _is_disabled(old):
        return True
    remaining = hook_table.protection(new, EVENTS)
    return any(hook not in remaining for hook in protection)
