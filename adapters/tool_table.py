"""From an agent's tool call to Actions, by a table that says what each of its tools does."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fence.action import Action, Edit, Kind
from fence.errors import FenceError


class Tool(NamedTuple):
    """One entry of an adapter's `TOOLS`. The functions below make one from the names of the tool's arguments."""

    describe: Callable[[Action], list[Action]]
    reads: tuple[str, ...] = ()
    """The arguments that are judged."""
    ignores: tuple[str, ...] = ()
    """Those that look like a path, a URL or a command, and put nothing at stake."""
    is_inert: bool = False
    """It changes no file by itself. A subagent's own calls are hooked one by one."""

    def ignoring(self, *names: str) -> "Tool":
        return self._replace(ignores=(*self.ignores, *names))


class MissingArgument(FenceError):
    pass


def actions(
    agent: str,
    tools: Mapping[str, Tool],
    tool: object,
    arguments: object,
    *,
    cwd: str,
    started_in: str,
    session: object = None,
) -> list[Action]:
    if not isinstance(tool, str):
        raise FenceError("the hook's input names no tool")
    call = Action(
        Kind.TOOL_CALL,
        tool,
        cwd=os.path.join(started_in, cwd),
        started_in=started_in,
        agent=agent,
        session_id=session if isinstance(session, str) else None,
        tool=tool,
        arguments=by_name(arguments),
    )
    if tool not in tools:
        return [call]
    try:
        return tools[tool].describe(call) or [call]
    except MissingArgument:
        # The agent rejects such a call itself. If it has renamed the argument, the usual names still count.
        return [call]


def inert(tools: Mapping[str, Tool]) -> frozenset[str]:
    return frozenset(name for name, tool in tools.items() if tool.is_inert)


def by_name(arguments: object) -> dict[str, Any]:
    if isinstance(arguments, dict):
        return arguments
    if isinstance(arguments, str):
        return {"input": arguments}
    return {}


def text(call: Action, *names: str) -> str:
    """The first of these arguments that is given as text."""
    value = _optional_text(call, names)
    if value is None:
        raise MissingArgument(f"the {call.tool} call has no {names[0]!r} as text")
    return value


def _optional_text(call: Action, names: Sequence[str]) -> str | None:
    for name in names:
        value = call.arguments.get(name)
        if isinstance(value, str):
            return value
    return None


def _given(*names: str | None) -> tuple[str, ...]:
    return tuple(filter(None, names))


HARMLESS = Tool(lambda call: [replace(call, stays_in_the_agent=True)], is_inert=True)
"""For a plan, a to-do list, a subagent's task or a list of names. Only a rule that names the tool can stop it."""
SENDS = Tool(lambda call: [call], is_inert=True)
"""For a tool that changes no file, but whose arguments leave the machine, such as a web search."""


def guessed(*reads: str) -> Tool:
    """For a tool that is judged like an MCP tool, by its name and by these arguments' usual names."""
    return Tool(lambda call: [call], reads)


def shell(folder: str | None = None, command: Sequence[str] = ("command",)) -> Tool:
    def describe(call: Action) -> list[Action]:
        given_folder = call.arguments.get(folder) if folder else None
        cwd = os.path.normpath(os.path.join(call.cwd, str(given_folder or ".")))
        return [replace(call, kind=Kind.SHELL, subject=_command_line(call, command), cwd=cwd)]

    return Tool(describe, _given(folder, *command))


def _command_line(call: Action, names: Sequence[str]) -> str:
    words = call.arguments.get("command")
    if isinstance(words, list):
        return shlex.join(map(str, words))
    return text(call, *names)


def _powershell(call: Action) -> list[Action]:
    return [replace(call, kind=Kind.SHELL, subject=shlex.join(["pwsh", "-Command", text(call, "command")]))]


powershell = Tool(_powershell, ("command",))


def write(path: Sequence[str], content: Sequence[str]) -> Tool:
    def describe(call: Action) -> list[Action]:
        return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, *path), content=_optional_text(call, content))]

    return Tool(describe, (*path, *content))


def edit(path: str, old: str = "", new: str = "", everywhere: str = "") -> Tool:
    """`old` and `new` stand beside the path, or in each item of a list called `edits`."""

    def describe(call: Action) -> list[Action]:
        parts = call.arguments.get("edits")
        if not isinstance(parts, list):
            parts = [call.arguments]
        edits = []
        for part in parts:
            if old and isinstance(part, dict) and old in part:
                edits.append(Edit(str(part[old]), str(part.get(new, "")), bool(part.get(everywhere))))
        return [replace(call, kind=Kind.FILE_WRITE, subject=text(call, path), edits=tuple(edits))]

    return Tool(describe, _given(path, old, new, everywhere, "edits"))


def plain(kind: Kind, *subject: str, removes: bool = False) -> Tool:
    """For a tool of which only the path or the URL matters."""

    def describe(call: Action) -> list[Action]:
        return [replace(call, kind=kind, subject=text(call, *subject), removes=removes)]

    return Tool(describe, subject)


def patch(*names: str) -> Tool:
    def describe(call: Action) -> list[Action]:
        from fence.calls.patch import split

        return split(text(call, *names), call)

    return Tool(describe, names)


def search(folder: str, glob: str, pattern: str = "pattern") -> Tool:
    """A search shows the matching lines of its path, or list of paths, and of the files that it singles out there."""

    def describe(call: Action) -> list[Action]:
        if call.arguments.get("output_mode", "content") != "content":
            return []
        given = call.arguments.get(folder) or call.cwd
        searched = list(map(str, given)) if isinstance(given, list) else [str(given)]
        paths = list(searched)
        if files := _optional_text(call, [glob]):
            paths += [os.path.join(each, os.path.basename(files)) for each in searched]
        regex = text(call, pattern)
        return [replace(call, kind=Kind.FILE_READ, subject=path, pattern=regex) for path in paths]

    return Tool(describe, (folder, glob, pattern), is_inert=True)
