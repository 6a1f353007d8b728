"""From an agent's tool call to Actions, by a table that says what each of its tools does."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from fence.action import Action, Edit, Kind
from fence.errors import FenceError
from fence.system.portable import os

# With one of these, a search shows other lines than those that its regex matches.
_WIDENING = ("-A", "-B", "-C", "after", "before", "context", "fixed_strings", "literal", "multiline")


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

    def cleaning(self, clean: Callable[[str, str], object], *names: str) -> "Tool":
        """For arguments that the agent rewrites before it uses them. `clean` gets the text and the call's folder."""

        def describe(call: Action) -> list[Action]:
            cleaned = dict(call.arguments)
            for name in names:
                if isinstance(value := cleaned.get(name), str):
                    cleaned[name] = clean(value, call.cwd)
            return self.describe(replace(call, arguments=cleaned))

        return self._replace(describe=describe)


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


def _texts(call: Action, name: str) -> list[str]:
    """An argument that is one text, or a list of them."""
    value = call.arguments.get(name)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item and isinstance(item, str)]


def _given(*names: str | None) -> tuple[str, ...]:
    return tuple(filter(None, names))


HARMLESS = Tool(lambda call: [replace(call, stays_in_the_agent=True)], is_inert=True)
"""For a plan, a to-do list, a subagent's task or a list of names. Only a rule that names the tool can stop it."""
SENDS = Tool(lambda call: [call], is_inert=True)
"""For a tool that changes no file, but whose arguments leave the machine, such as a web search."""


def guessed(*reads: str) -> Tool:
    """For a tool that is judged like an MCP tool, by its name and by these arguments' usual names."""
    return Tool(lambda call: [call], reads)


def upload(path: str) -> Tool:
    """For a tool that sends a file to a service. The rest of the call is judged as `guessed` does."""
    return Tool(lambda call: [replace(call, uploads=tuple(_texts(call, path)))], (path,))


def either(*forms: Tool) -> Tool:
    """For a tool that takes its arguments in several forms. The first that fits the call counts."""

    def describe(call: Action) -> list[Action]:
        for form in forms[:-1]:
            with suppress(MissingArgument):
                return form.describe(call)
        return forms[-1].describe(call)

    return Tool(describe, tuple(name for form in forms for name in form.reads))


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


def search(folder: str, glob: str, pattern: str = "pattern", *, output_mode: str = "content") -> Tool:
    """A search shows the matching lines of its paths, and of the files that its globs single out there.

    `output_mode` is the tool's default for the argument of that name. In any other mode it shows no lines.
    """

    def describe(call: Action) -> list[Action]:
        if call.arguments.get("output_mode", output_mode) != "content" or call.arguments.get("names_only") is True:
            return HARMLESS.describe(call)
        searched = _texts(call, folder) or [call.cwd]
        globs = [_below_a_folder(each) for each in _texts(call, glob) if not each.startswith("!")]
        paths = [*searched, *(os.path.join(each, files) for each in searched for files in globs)]
        regex = _lines_shown(call, text(call, pattern))
        return [replace(call, kind=Kind.FILE_READ, subject=path, pattern=regex) for path in paths]

    return Tool(describe, _given(folder, glob, pattern), is_inert=True)


def _below_a_folder(glob: str) -> str:
    """Without its wildcards for folders, since the files are known by their names."""
    *folders, name = glob.split("/")
    return os.path.join(*(folder for folder in folders if "*" not in folder), name)


def _lines_shown(call: Action, regex: str) -> str:
    """As a regex. Agents differ in whether case counts, so it never does."""
    if any(call.arguments.get(name) for name in _WIDENING):
        return f"(?i){regex}|^"
    return f"(?i){regex}"
