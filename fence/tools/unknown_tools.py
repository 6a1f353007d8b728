"""The facts of a tool that Fence has never heard of, from its name and its arguments."""

import functools
import re
import shlex
from collections.abc import Collection
from dataclasses import replace

from fence.action import Action, Edit, Kind
from fence.calls import arguments
from fence.calls.arguments import own_words, texts, words
from fence.shell import file_edits, files
from fence.shell.call import Call
from fence.stakes import secrets
from fence.stakes.disk import Disk
from fence.stakes.machine import Machine
from fence.stakes.paths import below
from fence.tools import known_tools

_PATHS = tuple(
    "path paths file files filename filepath file_path file_paths relative_path dir directory folder target "
    "absolute_path abs_path full_path pathname file_name target_path target_file".split()
)
_SOURCES = ("source", "src", "from", "old_path", "source_path")
_DESTINATIONS = ("destination", "dest", "to", "new_path", "destination_path")
# With one of these, a relative path lies in someone's service and not on this disk.
_ELSEWHERE = {"owner", "repo", "repository", "bucket", "project_id", "drive_id", "branch"}
_ABOUT_COMMANDS = {"command", "shell", "bash", "exec", "terminal", "process"}
_ABOUT_SQL = {"sql", "query", "execute", "exec", "migration", "statement"}
OUTPUTS = ("output_path", "output_file", "out_path", "out_file", "save_path", "save_to", "download_path")
_PLAIN_PATH = re.compile(r"(?!~|-$|/dev/)[ -~]+")
_VERBS = {
    spelling: verb
    for verb, spellings in {
        "delete": "delete remove rm unlink rmdir erase",
        "move": "move rename mv",
        "copy": "copy cp",
        "edit": "edit replace patch append insert update modify",
        "write": "write create save put overwrite",
        "send": "upload attach send",
        "read": "read cat view open show load",
    }.items()
    for spelling in spellings.split()
}


def describe(call: Call, action: Action) -> None:
    found = [pair for pair in arguments.strings(action.arguments) if pair[1]]
    _beyond_files(call, action)
    if verb := _verb(action.subject[-200:]):
        _on_files(call, action, verb, found)
    for path in (text for key, text in found if key in OUTPUTS and _ELSEWHERE.isdisjoint(action.arguments)):
        files.write(call, known_tools.as_path(call, path), None)


def is_inert(action: Action, machine: Machine, *, follows_reads: bool) -> bool:
    """A quick, certain yes for the commonest calls, of which `describe` would find nothing to say."""
    verb, workspace = _verb(action.subject[-200:]), machine.workspace
    if verb is not None and (verb != "read" or follows_reads or workspace is None):
        return False
    for key, text in arguments.strings(action.arguments):
        if _is_about_more_than_reading(key):
            return False
        if verb and workspace and key in _PATHS:
            inner = text if text.startswith("/") else f"{action.cwd}/{text}"
            if not below(inner, workspace) or not _PLAIN_PATH.fullmatch(text):
                return False
            disk = Disk.untouched(machine.budget)
            path = disk.resolve(inner[len(workspace) :], start=workspace)
            if secrets.in_file(machine, disk, path):
                return False
    return True


@functools.lru_cache(maxsize=1024)
def _is_about_more_than_reading(key: str) -> bool:
    return key in (*arguments.URLS, *OUTPUTS, "args", "script") or arguments.names_a_command(key) or may_name_sql(key)


@functools.lru_cache(maxsize=1024)
def _verb(tool: str) -> str | None:
    name = own_words(tool)
    verb = next((_VERBS[word] for word in name if word in _VERBS), None)
    return verb or ("read" if "get" in name and "file" in name and "info" not in name else None)


def _beyond_files(call: Call, action: Action) -> None:
    for command in commands_in(action):
        call.walk.command_line(command, call.path(known_tools.as_path(call, folder_of_commands(action))))
    for text in sql_in(action):
        from fence.programs import databases

        for statement in databases.sql_losses(call.holes.admit(text), "postgres"):
            databases.destroys(call, statement)
    for url in texts(action.arguments, arguments.URLS):
        known_tools.fetch(call, call.holes.admit(url))


def commands_in(action: Action, also: Collection[str] = ()) -> list[str]:
    """`also` are further names for a command."""
    name = own_words(action.subject)
    runs_commands = not _ABOUT_COMMANDS.isdisjoint(name) or name == ("run",)
    more = {*also, *(["script"] if runs_commands else [])}
    found = list(arguments.commands(action.arguments, lambda key: key in more or arguments.names_a_command(key)))
    given = action.arguments.get("args")
    return found or ([shlex.join(map(str, given))] if runs_commands and isinstance(given, list) else [])


def folder_of_commands(action: Action) -> str:
    return next(texts(action.arguments, ("cwd", "workdir", "working_directory")), ".")


@functools.lru_cache(maxsize=1024)
def may_name_sql(key: str) -> bool:
    return not {"sql", "query", "queries", "statement", "statements", "stmt"}.isdisjoint(key.split("_")) and (
        key.rpartition("_")[2] not in ("id", "name", "type", "mode", "timeout", "file", "path", "dialect", "params")
    )


def sql_in(action: Action) -> list[str]:
    name = own_words(action.subject)
    is_about_sql = not _ABOUT_SQL.isdisjoint(name) and {"search", "docs"}.isdisjoint(name)
    found = ((key, text) for key, text in arguments.strings(action.arguments) if text and may_name_sql(key))
    return [text for key, text in found if is_about_sql or "sql" in key.split("_")]


def content_of(action: Action) -> str | None:
    keys = ("content", "contents", "text", "file_text")
    return next((text for key, text in arguments.strings(action.arguments) if key in keys), None)


def edits_of(action: Action) -> tuple[Edit, ...]:
    found = list(arguments.strings(action.arguments))
    old, new = (
        [text for key, text in found if key in (f"{age}_text", f"{age}_string", f"{age}_str")] for age in ("old", "new")
    )
    return tuple(map(Edit, old, new))


def _on_files(call: Call, action: Action, verb: str, found: list[tuple[str, str]]) -> None:
    is_elsewhere = not _ELSEWHERE.isdisjoint(action.arguments)

    def paths(keys: tuple[str, ...]) -> list[str]:
        given = [text for key, text in found if key in keys]
        return [known_tools.as_path(call, path) for path in given if not is_elsewhere or path.startswith(("/", "~/"))]

    if verb in ("move", "copy"):
        for destination in paths(_DESTINATIONS)[:1]:
            call.run([*(["mv"] if verb == "move" else ["cp", "-r"]), "--", *paths(_SOURCES + _PATHS), destination])
        return
    admit = call.holes.admit
    # With no program, a read counts as a redirection, and the file's text is fetched for whatever follows.
    call.program = "tool"
    for path in paths(_PATHS):
        if verb == "delete":
            files.delete(call, path, recursive=True)
        elif verb == "read":
            call.show(files.read(call, path))
        elif verb == "send":
            call.send(files.read(call, path, recursive=True), action.subject)
        elif {"directory", "folder"}.isdisjoint(words(action.subject)):
            content = content_of(action)
            edits = tuple(Edit(admit(edit.old), admit(edit.new)) for edit in edits_of(action))
            change = replace(action, kind=Kind.FILE_WRITE, subject=path, content=content and admit(content))
            file_edits.apply(call, replace(change, edits=edits) if verb == "edit" else change)
