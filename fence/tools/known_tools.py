"""The facts of tool calls that are not shell commands."""

from dataclasses import replace

from fence import programs
from fence.action import Action, Kind
from fence.facts import CallTool, Fetch
from fence.shell import files, globs
from fence.shell.call import Call
from fence.stakes.disk import Shape
from fence.stakes.paths import at_home
from fence.system.portable import from_native, os

_WILDCARDS = frozenset("*?[{")


def describe(call: Call, action: Action) -> None:
    if action.tool_name:
        call.emit(CallTool, call.holes.admit(action.tool_name))
    if action.kind is Kind.FILE_WRITE:
        from fence.shell import file_edits

        file_edits.apply(call, _admitted(call, action))
    elif action.kind is Kind.FILE_READ:
        _read(call, as_path(call, action.subject), action.pattern)
    elif action.kind is Kind.NET_FETCH:
        fetch(call, call.holes.admit(action.subject))


def _admitted(call: Call, action: Action) -> Action:
    """The write with its paths and texts made safe for the walk: none of them can pose as a hole."""
    admit = call.holes.admit
    action = replace(action, subject=as_path(call, action.subject))
    if action.moved_from:
        action = replace(action, moved_from=as_path(call, action.moved_from))
    if action.content:
        action = replace(action, content=admit(action.content))
    if action.edits:
        edits = tuple(edit._replace(old=admit(edit.old), new=admit(edit.new)) for edit in action.edits)
        action = replace(action, edits=edits)
    return action


def as_path(call: Call, path: str) -> str:
    return at_home(call.holes.admit(from_native(path.replace("\0", ""))), call.machine.home)


def _read(call: Call, path: str, pattern: str | None) -> None:
    if pattern is None:
        call.show(files.read(call, path))
    else:
        programs.act_as(call, "rg", ["-e", call.holes.admit(pattern), *_searched(call, path)])


def _searched(call: Call, path: str) -> list[str]:
    """As the words of `rg`. The last part of the path may be a glob."""
    folder, name = os.path.split(path)
    if _WILDCARDS.isdisjoint(name) or call.shape(path) is not Shape.MISSING:
        return ["--", path]
    try:
        names = globs.braces(name, "*")
    except globs.TooMany:
        names = [name]
    return [*(f"--glob={each}" for each in names), "--", folder or "."]


def fetch(call: Call, url: str) -> None:
    from fence.programs import network

    if url.strip().lower().startswith("file:/"):
        call.show(files.read(call, network.local_path(url)))
    else:
        call.emit(Fetch, url, host=network.host_of(url))
        network.report_leaks(call, url)
