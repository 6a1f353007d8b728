"""The facts of a tool that Fence has never heard of, from its name and its arguments."""

import functools
import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace
from enum import Enum, auto

from fence.action import Action, Edit, Kind
from fence.calls import arguments
from fence.calls.arguments import LONGEST_NAME, own_words, texts, words
from fence.facts import Delete, DestroyResource, Run, Send, Write
from fence.programs import destroying_names
from fence.shell import deleting, file_edits, files
from fence.shell.call import Call
from fence.stakes import secrets
from fence.stakes.disk import Disk
from fence.stakes.machine import Machine
from fence.stakes.paths import below
from fence.tools import command_lines, destroying_tools, known_tools, outgoing

_PATHS = (
    "path",
    "paths",
    "file",
    "files",
    "filename",
    "filepath",
    "file_path",
    "file_paths",
    "relative_path",
    "dir",
    "directory",
    "folder",
    "target",
    "absolute_path",
    "abs_path",
    "full_path",
    "pathname",
    "file_name",
    "target_path",
    "target_file",
)
_SOURCES = ("source", "src", "from", "old_path", "source_path")
_DESTINATIONS = ("destination", "dest", "to", "new_path", "destination_path")
# With one of these, a relative path lies in someone's service and not on this disk.
_ELSEWHERE = {"owner", "repo", "repository", "bucket", "project_id", "drive_id", "branch"}
_ABOUT_COMMANDS = {"command", "shell", "bash", "exec", "terminal", "process"}
_ABOUT_SQL = {"sql", "query", "execute", "exec", "migration", "statement"}
_SQL_WORDS = {"sql", "query", "queries", "statement", "statements", "stmt"}
# `query_id` and `sql_dialect` hold no SQL.
_DETAILS_OF_SQL = {"id", "name", "type", "mode", "timeout", "file", "path", "dialect", "params"}
_CONTENTS = ("content", "contents", "text", "file_text")
_OLD_TEXTS = ("old_text", "old_string", "old_str")
_NEW_TEXTS = ("new_text", "new_string", "new_str")
_EVERYWHERE = ("replace_all", "allow_multiple", "all_occurrences", "allow_multiple_occurrences")
OUTPUTS = ("output_path", "output_file", "out_path", "out_file", "save_path", "save_to", "download_path")
# Printable ASCII that names neither the home, nor standard input, nor a device.
_PLAIN_PATH = re.compile(r"(?!~|-$|/dev/)[ -~]+")


class _Verb(Enum):
    """What a tool does to the files that it is given."""

    DELETE = auto()
    MOVE = auto()
    COPY = auto()
    EDIT = auto()
    WRITE = auto()
    SEND = auto()
    READ = auto()


_SPELLINGS = {
    _Verb.DELETE: {"delete", "remove", "rm", "unlink", "rmdir", "erase"},
    _Verb.MOVE: {"move", "rename", "mv"},
    _Verb.COPY: {"copy", "cp"},
    _Verb.EDIT: {"edit", "replace", "patch", "append", "insert", "update", "modify"},
    _Verb.WRITE: {"write", "create", "save", "put", "overwrite"},
    _Verb.SEND: {"upload", "attach", "send"},
    _Verb.READ: {"read", "cat", "view", "open", "show", "load"},
}
# A tool such as `delete_lines` or `create_chart` edits the file that it is given.
_PARTS_OF_A_FILE = {
    *("line", "code", "symbol", "import", "function", "method", "comment", "breakpoint", "block", "section", "task"),
    *("paragraph", "heading", "footnote", "style", "slide", "cell", "row", "column", "range", "sheet", "worksheet"),
    *("chart", "background", "watermark", "metadata", "layer", "node", "gameobject"),
}


def describe(call: Call, action: Action) -> None:
    found = [(key, text) for key, text in arguments.strings(action.arguments) if text]
    _beyond_files(call, action)
    for path in action.uploads:
        _upload(call, action, known_tools.as_path(call, path))
    if verb := _verb(action.subject[-LONGEST_NAME:]):
        _on_files(call, action, verb, found)
    edits_a_file = verb is _Verb.EDIT and any(isinstance(fact, Write) for fact in call.walk.facts)
    if not edits_a_file and not any(isinstance(fact, Delete | DestroyResource) for fact in call.walk.facts):
        destroying_tools.describe(call, action)
    if not _is_elsewhere(action):
        for key, text in found:
            if key in OUTPUTS:
                files.write(call, known_tools.as_path(call, text), None)
    works_on_this_machine = any(isinstance(fact, Write | Run) for fact in call.walk.facts)
    if not works_on_this_machine:
        for secret in outgoing.secrets_in(action, call.machine):
            call.expose(Send, secret, to=call.holes.admit(action.subject[-LONGEST_NAME:]))


def is_inert(action: Action, machine: Machine, *, follows_reads: bool) -> bool:
    """A quick, certain yes for the commonest calls, of which `describe` would find nothing to say."""
    if action.stays_in_the_agent:
        return True
    if action.uploads:
        return False
    verb = _verb(action.subject[-LONGEST_NAME:])
    workspace = machine.workspace
    is_unwatched_read = verb is _Verb.READ and not follows_reads and workspace is not None
    if verb is not None and not is_unwatched_read:
        return False
    if destroying_tools.has_a_destroying_verb(action.subject[-LONGEST_NAME:]):
        return False
    for key, text in arguments.strings(action.arguments):
        if _is_about_more_than_reading(key):
            return False
        is_path_to_read = is_unwatched_read and key in _PATHS
        if is_path_to_read and workspace and not _is_ordinary_file(machine, workspace, action.cwd, text):
            return False
    return not outgoing.secrets_in(action, machine)


def _is_ordinary_file(machine: Machine, workspace: str, cwd: str, given: str) -> bool:
    """Is it a plain path into the workspace that leads to no secret?"""
    path = given if given.startswith("/") else f"{cwd}/{given}"
    if not below(path, workspace) or not _PLAIN_PATH.fullmatch(given):
        return False
    disk = Disk.untouched(machine.budget)
    resolved = disk.resolve(path.removeprefix(workspace), start=workspace)
    return secrets.in_file(machine, disk, resolved) is None


@functools.lru_cache(maxsize=1024)
def _is_about_more_than_reading(key: str) -> bool:
    telling = (*arguments.URLS, *OUTPUTS, *destroying_tools.VERB_KEYS, "args", "script")
    return key in telling or arguments.names_a_command(key) or may_name_sql(key)


@functools.lru_cache(maxsize=1024)
def _verb(tool: str) -> _Verb | None:
    """The first verb in the tool's name."""
    name = own_words(tool)
    for word in name:
        for verb, spellings in _SPELLINGS.items():
            if word not in spellings:
                continue
            changes_files = verb in (_Verb.DELETE, _Verb.MOVE, _Verb.COPY, _Verb.WRITE)
            acts_on = destroying_names.object_of(name, frozenset({word}))
            # What is written may as well be the whole text, as in `write_code`.
            if changes_files and acts_on in _PARTS_OF_A_FILE and word not in ("write", "save", "overwrite", "put"):
                return _Verb.EDIT
            return verb
    if "get" in name and "file" in name and "info" not in name:
        return _Verb.READ
    return None


# Commands, SQL and URLs


def _beyond_files(call: Call, action: Action) -> None:
    for command in commands_in(action):
        folder = known_tools.as_path(call, folder_of_commands(action))
        command_lines.follow_for_a_tool(call.walk, action.subject[-LONGEST_NAME:], command, call.path(folder))
    if not destroying_tools.is_a_dry_run(action):
        _run_sql(call, action)
    for url in texts(action.arguments, arguments.URLS):
        known_tools.fetch(call, call.holes.admit(url))
        for method in texts(action.arguments, ("method",)):
            from fence.programs import api_requests

            api_requests.report(call, method, call.holes.admit(url))


def _run_sql(call: Call, action: Action) -> None:
    for text in sql_in(action):
        from fence.programs import databases

        for statement in databases.sql_losses(call.holes.admit(text), "postgres"):
            databases.destroys(call, statement)


def commands_in(action: Action, also: Collection[str] = ()) -> list[str]:
    """`also` are further names for a command."""
    name = own_words(action.subject)
    runs_commands = not _ABOUT_COMMANDS.isdisjoint(name) or name == ("run",)
    further_keys = set(also)
    if runs_commands:
        further_keys.add("script")

    def holds_a_command(key: str) -> bool:
        return key in further_keys or arguments.names_a_command(key)

    if found := list(arguments.commands(action.arguments, holds_a_command)):
        return found
    args = action.arguments.get("args")
    if runs_commands and isinstance(args, list):
        return [shlex.join(map(str, args))]
    return []


def folder_of_commands(action: Action) -> str:
    folders = texts(action.arguments, ("cwd", "workdir", "working_directory"))
    return next(folders, ".")


@functools.lru_cache(maxsize=1024)
def may_name_sql(key: str) -> bool:
    key_words = key.split("_")
    return not _SQL_WORDS.isdisjoint(key_words) and key_words[-1] not in _DETAILS_OF_SQL


def sql_in(action: Action) -> list[str]:
    """A `query` counts as SQL only if the tool's name suggests it. A key that says `sql` always does."""
    name = own_words(action.subject)
    is_about_sql = not _ABOUT_SQL.isdisjoint(name) and {"search", "docs"}.isdisjoint(name)
    found = []
    for key, text in arguments.strings(action.arguments):
        if not text or not may_name_sql(key):
            continue
        if is_about_sql or "sql" in key.split("_"):
            found.append(text)
    return found


# Files


def content_of(action: Action) -> str | None:
    for key, text in arguments.strings(action.arguments):
        if key in _CONTENTS:
            return text
    return None


def edits_of(action: Action) -> tuple[Edit, ...]:
    """At any depth, in order. A flag such as `replace_all` holds for the edit beside it, and for those below."""
    edits = []
    pending: list[tuple[object, bool]] = [(action.arguments, False)]
    while pending:
        value, everywhere = pending.pop()
        if isinstance(value, Mapping):
            members = {"_".join(words(str(key))): item for key, item in value.items()}
            everywhere = _replaces_all(members, by_default=everywhere)
            pairs = zip(_texts_among(members, _OLD_TEXTS), _texts_among(members, _NEW_TEXTS), strict=False)
            edits += [Edit(old, new, everywhere) for old, new in pairs]
            value = list(members.values())
        if isinstance(value, list | tuple):
            pending += ((item, everywhere) for item in reversed(value))
    return tuple(edits)


def _texts_among(members: Mapping[str, object], keys: Collection[str]) -> list[str]:
    return [text for key, item in members.items() if key in keys for _, text in arguments.strings(item)]


def _replaces_all(members: Mapping[str, object], *, by_default: bool) -> bool:
    for key in _EVERYWHERE:
        if isinstance(flag := members.get(key), bool):
            return flag
    if expected := arguments.as_number(members.get("expected_replacements")):
        return expected > 1
    return by_default


def _is_elsewhere(action: Action) -> bool:
    return not _ELSEWHERE.isdisjoint(action.arguments)


def _on_files(call: Call, action: Action, verb: _Verb, found: list[tuple[str, str]]) -> None:
    def local_paths(keys: tuple[str, ...]) -> list[str]:
        given = [text for key, text in found if key in keys]
        if _is_elsewhere(action):
            given = [path for path in given if path.startswith(("/", "~/"))]
        return [known_tools.as_path(call, path) for path in given]

    if verb in (_Verb.MOVE, _Verb.COPY):
        program = ["mv"] if verb is _Verb.MOVE else ["cp", "-r"]
        if destinations := local_paths(_DESTINATIONS):
            call.run([*program, "--", *local_paths(_SOURCES + _PATHS), destinations[0]])
        return
    # With no program, a read counts as a redirection, and the file's text is fetched for whatever follows.
    call.program = "tool"
    is_about_folders = not {"directory", "folder"}.isdisjoint(words(action.subject))
    for path in local_paths(_PATHS):
        if verb is _Verb.DELETE:
            deleting.delete(call, path, recursive=True)
        elif verb is _Verb.READ:
            call.show(files.read(call, path))
        elif verb is _Verb.SEND:
            _upload(call, action, path)
        elif not is_about_folders:
            _write_or_edit(call, action, verb, path)


def _upload(call: Call, action: Action, path: str) -> None:
    call.program = "tool"
    call.send(files.read(call, path, recursive=True), action.subject)


def _write_or_edit(call: Call, action: Action, verb: _Verb, path: str) -> None:
    admit = call.holes.admit
    content = content_of(action)
    if content is not None:
        content = admit(content)
    change = replace(action, kind=Kind.FILE_WRITE, subject=path, content=content)
    if verb is _Verb.EDIT:
        edits = tuple(edit._replace(old=admit(edit.old), new=admit(edit.new)) for edit in edits_of(action))
        change = replace(change, edits=edits)
    file_edits.apply(call, change)
