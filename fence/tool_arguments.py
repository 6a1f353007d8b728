"""The facts of a tool that Fence has never heard of, from its name and its arguments."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fence import tools
from fence.action import Action, Edit, Kind
from fence.shell import files
from fence.shell.call import Call

_PATHS = (
    "path paths file files filename filepath file_path file_paths relative_path dir directory folder target".split()
)
_SOURCES, _DESTINATIONS = ["source", "src", "from", "old_path"], ["destination", "dest", "to", "new_path"]
# With one of these, a path lies in someone's service and not on this disk.
_ELSEWHERE = {"owner", "repo", "repository", "bucket", "project_id", "drive_id", "branch"}
_ABOUT_SQL = {"sql", "query", "execute", "exec", "migration", "statement"}
_VERBS = {
    "delete": "delete remove rm unlink rmdir erase",
    "move": "move rename mv",
    "copy": "copy cp",
    "edit": "edit replace patch append insert update modify",
    "write": "write create save put overwrite",
    "send": "upload attach send",
    "read": "read cat view open show load",
}
_DEEPEST = 4


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _texts(value: object, keys: list[str], is_wanted: bool = False, depth: int = 0) -> Iterator[str]:
    """The strings under any of these keys, also in nested objects and lists."""
    if isinstance(value, str) and is_wanted and value:
        yield value
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _texts(item, keys, is_wanted, depth + 1)
    elif isinstance(value, Mapping) and depth < _DEEPEST:
        for key, item in value.items():
            yield from _texts(item, keys, "_".join(_words(str(key))) in keys, depth + 1)


def describe(call: Call, action: Action) -> None:
    arguments, words = action.arguments, _words(action.subject.rpartition("__")[2])
    for command in _commands(arguments):
        cwd = next(_texts(arguments, ["cwd", "workdir", "working_directory"]), ".")
        call.walk.command_line(command, call.path(tools.as_path(call, cwd)))
    is_about_sql = not _ABOUT_SQL.isdisjoint(words) and "search" not in words
    for text in _texts(arguments, ["sql", "query", "statement", "statements"] if is_about_sql else ["sql"]):
        from fence.programs import databases

        for statement in databases.sql_losses(call.holes.admit(text), "postgres"):
            databases.destroys(call, statement)
    for url in _texts(arguments, ["url", "urls", "uri", "endpoint"]):
        tools.fetch(call, call.holes.admit(url))
    verb = next((verb for word in words for verb, spellings in _VERBS.items() if word in spellings.split()), None)
    if _ELSEWHERE.isdisjoint(arguments):
        _on_files(call, action, verb or ("read" if {"get", "file"} <= set(words) and "info" not in words else None))


def _commands(arguments: Mapping[str, object]) -> Iterator[str]:
    for key in ("command", "cmd", "shell_command", "command_line"):
        value, extra = arguments.get(key), arguments.get("args")
        if isinstance(value, list):
            yield shlex.join(map(str, value))
        elif isinstance(value, str):
            yield f"{value} {shlex.join(map(str, extra))}" if isinstance(extra, list) else value


def _on_files(call: Call, action: Action, verb: str | None) -> None:
    def paths(keys: list[str]) -> list[str]:
        return [tools.as_path(call, path) for path in _texts(action.arguments, keys)]

    if verb in ("move", "copy"):
        for destination in paths(_DESTINATIONS)[:1]:
            call.run([*(["mv"] if verb == "move" else ["cp", "-r"]), "--", *paths(_SOURCES + _PATHS), destination])
        return
    for path in paths(_PATHS):
        if verb == "delete":
            files.delete(call, path, recursive=True)
        elif verb == "read":
            call.show(files.read(call, path))
        elif verb == "send":
            call.send(files.read(call, path, recursive=True), action.subject)
        elif verb in ("write", "edit") and {"directory", "folder"}.isdisjoint(_words(action.subject)):
            old, new = (
                _texts(action.arguments, [f"{age}_text", f"{age}_string", f"{age}_str"]) for age in ("old", "new")
            )
            edits = tuple(map(Edit, map(call.holes.admit, old), map(call.holes.admit, new)))
            content = next(map(call.holes.admit, _texts(action.arguments, ["content", "contents", "text"])), None)
            change = replace(action, kind=Kind.FILE_WRITE, subject=path, content=content)
            tools.write(call, replace(change, edits=edits) if verb == "edit" else change)
