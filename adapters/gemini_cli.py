"""Gemini CLI. An ask hangs it when nobody is there, and it does not say whether somebody is."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from fence.action import Action, Kind
from fence.agents import AGENTS, MARKER, FileChange, Progress, Registration, Site
from fence.stakes.disk import real_text

from . import envelope, hook_table, transcript

NAME = "gemini-cli"
HONOURS_ASK = False
_EVENT, _PER_SECOND = "BeforeTool", 1000


def _fetches(call: Action) -> list[Action]:
    urls = re.findall(r"\w+://[^\s\"'<>]+", envelope.text(call, "prompt url"))
    return [replace(call, kind=Kind.NET_FETCH, subject=url.rstrip(".,;)")) for url in urls]


def _reads(call: Action) -> list[Action]:
    paths = call.arguments.get("include") or call.arguments.get("paths")
    return [replace(call, kind=Kind.FILE_READ, subject=str(path)) for path in paths] if isinstance(paths, list) else []


TOOLS = {
    "run_shell_command": envelope.shell("dir_path"),
    "write_file": envelope.write("file_path", "content"),
    "replace": envelope.edit("file_path", "old_string", "new_string", "allow_multiple"),
    "read_file": envelope.plain(Kind.FILE_READ, "file_path absolute_path"),
    "read_many_files": _reads,
    "grep_search": envelope.search("dir_path", "include_pattern"),
    "web_fetch": _fetches,
}
event, reply = envelope.event, envelope.refusal


def actions(given: dict[str, Any], env: Mapping[str, str], cwd: str) -> list[Action]:
    folder, call = given.get("cwd") or cwd, (given.get("tool_name"), given.get("tool_input"))
    return envelope.actions(NAME, TOOLS, *call, folder, folder, given.get("session_id"))


def probe(command: str, cwd: str, session: str) -> dict[str, Any]:
    return envelope.shell_probe(command, cwd, session, _EVENT, "run_shell_command")


def transcripts(env: Mapping[str, str]) -> list[str]:
    return transcript.files(AGENTS[NAME].folder(env), "tmp/*/chats/**/*.jsonl")


def past_calls(path: str, progress: Progress) -> transcript.Calls:
    folder = (real_text(os.path.join(path.partition("/chats/")[0], ".project_root")) or "/").strip()
    # A message is written again each time that it changes.
    recent: deque[str] = deque(maxlen=500)

    def calls_in(record: dict[str, Any]) -> Iterator[list[Action]]:
        for call in record.get("toolCalls", ()):
            if call["id"] not in recent:
                recent.append(call["id"])
                yield envelope.actions(NAME, TOOLS, call["name"], call["args"], folder, folder, None)

    return transcript.read_lines(path, (b'"toolCalls"',), calls_in, progress)


def _settings_file(site: Site) -> hook_table.SettingsFile:
    return hook_table.SettingsFile(site.file("settings.json"), comments=True)


def _parsed(content: str | None) -> dict[str, Any] | None:
    return hook_table.parse_if_sound(content, comments=True)


def install(site: Site) -> list[FileChange]:
    return hook_table.hook_everything(_settings_file(site), NAME, _EVENT, _PER_SECOND)


def uninstall(site: Site) -> list[FileChange]:
    return hook_table.unhook(_settings_file(site))


def registered(site: Site) -> list[Registration]:
    return hook_table.registered(_settings_file(site), _EVENT, _PER_SECOND)


def _is_disabled(settings: dict[str, Any] | None) -> bool:
    config = (settings or {}).get("hooksConfig")
    return isinstance(config, dict) and (config.get("enabled") is False or MARKER in str(config.get("disabled")))


def steps_left(site: Site) -> list[str]:
    paths = dict.fromkeys(each.file("settings.json") for each in (site, site._replace(project=None)))
    disabled = (path for path in paths if _is_disabled(_parsed(real_text(path))))
    return [f'Switch hooks back on under "hooksConfig" in {path}. Until then Fence does not run.' for path in disabled]


def switches_off(path: str, before: str | None, after: str | None) -> bool:
    old, new = _parsed(before) or {}, _parsed(after)
    is_removed = any(
        hook not in hook_table.protection(new or {}, _EVENT) for hook in hook_table.protection(old, _EVENT)
    )
    # Gemini CLI may make sense of a file that Fence cannot.
    return (
        is_removed or (_is_disabled(new) and not _is_disabled(old)) or (new is None and "hooksConfig" in (after or ""))
    )
