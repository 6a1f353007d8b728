"""The facts of tool calls that are not shell commands."""

from dataclasses import replace

from fence.action import Action, Kind
from fence.facts import CallTool, Fetch
from fence.shell import file_edits, files
from fence.shell.call import Call
from fence.stakes.paths import at_home


def describe(call: Call, action: Action) -> None:
    if action.tool_name:
        call.emit(CallTool, call.holes.admit(action.tool_name))
    if action.kind is Kind.FILE_WRITE:
        admit = call.holes.admit
        admitted = action.edits and tuple(
            edit._replace(old=admit(edit.old), new=admit(edit.new)) for edit in action.edits
        )
        content = action.content and admit(action.content)
        moved_from = action.moved_from and as_path(call, action.moved_from)
        file_edits.apply(
            call,
            replace(
                action, subject=as_path(call, action.subject), content=content, edits=admitted, moved_from=moved_from
            ),
        )
    elif action.kind is Kind.FILE_READ:
        _read(call, as_path(call, action.subject), action.pattern)
    elif action.kind is Kind.NET_FETCH:
        fetch(call, call.holes.admit(action.subject))


def as_path(call: Call, path: str) -> str:
    return at_home(call.holes.admit(path.replace("\0", "")), call.machine.home)


def _read(call: Call, path: str, pattern: str | None) -> None:
    if pattern is None:
        call.show(files.read(call, path))
    else:
        from fence.programs import grep

        call.program, call.words = "rg", ["-e", call.holes.admit(pattern), "--", path]
        grep.grep(call)


def fetch(call: Call, url: str) -> None:
    from fence.programs import network

    if url.strip().lower().startswith("file:/"):
        call.show(files.read(call, network.local_path(url)))
    else:
        call.emit(Fetch, url, host=network.host_of(url))
