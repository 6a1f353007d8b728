"""The facts of tool calls that are not shell commands."""

from dataclasses import replace

from fence.action import Action, Edit, Kind
from fence.facts import CallTool, Fetch, How
from fence.shell import files
from fence.shell.call import Call
from fence.stakes.disk import Shape
from fence.stakes.paths import at_home


def describe(call: Call, action: Action) -> None:
    if action.tool_name:
        call.emit(CallTool, call.holes.admit(action.tool_name))
    if action.kind is Kind.FILE_WRITE:
        admit = call.holes.admit
        edits = action.edits and tuple(edit._replace(old=admit(edit.old), new=admit(edit.new)) for edit in action.edits)
        content = action.content and admit(action.content)
        moved_from = action.moved_from and as_path(call, action.moved_from)
        write(
            call,
            replace(action, subject=as_path(call, action.subject), content=content, edits=edits, moved_from=moved_from),
        )
    elif action.kind is Kind.FILE_READ:
        _read(call, as_path(call, action.subject), action.pattern)
    elif action.kind is Kind.NET_FETCH:
        fetch(call, call.holes.admit(action.subject))


def as_path(call: Call, path: str) -> str:
    return at_home(call.holes.admit(path.replace("\0", "")), call.machine.home)


def write(call: Call, action: Action) -> None:
    path = action.subject
    if action.removes:
        files.delete(call, path)
        return
    if action.moved_from:
        call.run(["mv", "--", action.moved_from, path])
    if action.edits is None:
        files.write(call, path, action.content)
    elif action.edits or not action.moved_from:
        before = "" if call.shape(path) is Shape.MISSING else call.disk.read(call.path(path))
        is_own = call.disk.overlay(call.path(path))
        before = before and (before if is_own and is_own.text else call.holes.admit(before))
        files.write(call, path, _edited(call, before, action.edits), How.EDIT)


def _edited(call: Call, text: str | None, edits: tuple[Edit, ...]) -> str:
    """The file after the edits. If they do not fit it, only their new text is known."""
    for edit in edits:
        if text is not None and edit.old and (edit.old in text or edit.old == text + "\n"):
            text = (text if edit.old in text else text + "\n").replace(edit.old, edit.new, -1 if edit.everywhere else 1)
        else:
            text = edit.new if text == "" and not edit.old else None
    return text if text is not None and edits else call.holes.anything + "".join(edit.new for edit in edits)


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
