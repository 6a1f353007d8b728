"""The properties and methods of PowerShell's values: of text, of files, and of arrays."""

from collections.abc import Callable

from fence.programs.windows import dotnet, listing, operators, paths, trials, values
from fence.programs.windows.binding import Argument
from fence.programs.windows.scope import Instance, Scope
from fence.programs.windows.values import NULL, Value
from fence.shell.holes import is_known, is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os

# Each of these gives the path again, or the text of a download.
_THE_THING_ITSELF = ("fullname", "path", "pspath", "providerpath", "content", "line", "value", "guid")
_NUMBERS = ("count", "length", "statuscode", "exitcode", "linenumber", "lastwritetime", "creationtime")
_ON_TEXT: dict[str, Callable[..., Value]] = {
    "tostring": lambda text, *_: text,
    "tolower": lambda text: text.lower(),
    "toupper": lambda text: text.upper(),
    "trim": lambda text, *characters: text.strip("".join(characters) or None),
    "trimend": lambda text, *characters: text.rstrip(_with_both_slashes(characters)),
    "trimstart": lambda text, *characters: text.lstrip("".join(characters) or None),
    "replace": lambda text, old, new: text.replace(old, new) if old else text,
    "split": lambda text, separator=" ", *_: tuple(text.split(separator or None)),
    "substring": lambda text, start, length=None: text[int(start) :][: length and int(length)],
    "startswith": lambda text, start, *_: values.of_truth(_folded(text).startswith(_folded(start))),
    "endswith": lambda text, end, *_: values.of_truth(_folded(text).endswith(_folded(end))),
    "contains": lambda text, part: values.of_truth(_folded(part) in _folded(text)),
    "equals": lambda text, other, *_: values.of_truth(_folded(text) == _folded(other)),
}
_KEEPS_A_HOLE = ("tostring", "trim", "trimend", "trimstart", "tolower", "toupper")


def _with_both_slashes(characters: tuple[str, ...]) -> str | None:
    return "".join(characters).replace("\\", "\\/") or None


def _folded(text: str) -> str:
    return text.lower().replace("\\", "/")


def of(shell: Scope, target: Value, name: str) -> Value:
    """A property. That of an array is the property of each of its items."""
    if name in ("count", "length") and is_literal(values.text(target)) and isinstance(target, tuple):
        return str(len(target))
    if name in _NUMBERS and shell.table_in(target) is None:
        return shell.number()
    return values.collected(_of_one(shell, item, name) for item in values.items(target))


def _of_one(shell: Scope, item: str, name: str) -> Value:
    if (table := shell.table_in(item)) is not None:
        listed = {"keys": tuple(table), "values": values.collected(table.values())}
        return table.get(name, listed.get(name, shell.holes.anything))
    hole = shell.holes.sole(item)
    if hole and hole.choices:
        return shell.holes.either(values.text(_of_one(shell, choice, name)) for choice in hole.choices)
    if name in _THE_THING_ITSELF or (hole and (hole.plain or hole.processes)):
        return item
    if name == "name" and (hole is None or hole.selection):
        return listing.as_bare_names(shell.call, item)
    if shell.holes.secrets(item) and name in ("name", "key", "keys"):
        return shell.holes.anything
    if is_literal(item) and (found := _of_a_file(shell, item, name)) is not None:
        return found
    return shell.unknown(f"{shell.holes.show(item)}.{name}"[-80:], item)


def _of_a_file(shell: Scope, path: str, name: str) -> Value | None:
    folder, last = paths.split(path)
    stem, ending = os.path.splitext(last)
    match name:
        case "parent" | "directory" | "directoryname" | "psparentpath":
            return folder
        case "basename":
            return stem
        case "extension":
            return ending
        case "psiscontainer":
            return values.of_truth(shell.call.shape(path) is Shape.FOLDER)
    return None


def at(shell: Scope, target: Value, key: Value) -> Value:
    """`$target[$key]`"""
    if shell.table_in(target) is not None:
        return _of_one(shell, values.text(target), values.text(key).lower())
    position = values.integer(key)
    if isinstance(target, tuple) and position is not None and is_literal(values.text(target)):
        return target[position] if -len(target) <= position < len(target) else NULL
    if isinstance(target, tuple) and target:
        return shell.holes.either(some_of(shell, item) for item in target)
    hole = shell.holes.sole(values.text(target))
    if hole and hole.selection:
        return some_of(shell, values.text(target))
    return shell.unknown("…", values.text(target))


def some_of(shell: Scope, item: str) -> str:
    """Some files of a folder are not the whole folder."""
    hole = shell.holes.sole(item)
    if hole is None or hole.selection is None or hole.selection.test is not None:
        return item
    root = hole.selection.root
    return shell.holes.add(hole._replace(selection=hole.selection._replace(test=lambda path, _: path != root)))


def call(shell: Scope, target: Value, name: str, arguments: list[Value]) -> Value:
    """A method."""
    thing = shell.objects.get(values.text(target))
    if isinstance(thing, Instance):
        return dotnet.call(shell, thing.type, name, arguments)
    if (script := shell.script_in(target)) and name.startswith("invoke"):
        return shell.run_script(script, [Argument(value) for value in arguments])
    if arguments and (script := shell.script_in(arguments[0])):
        if name == "foreach":
            return shell.for_each("_", target, script.body, is_a_block=True)
        if name == "where":
            return values.collected(trials.narrowed(shell, "_", item, script.body) for item in values.items(target))
    if name == "contains" and isinstance(target, tuple) and is_literal(values.text(target)):
        return values.of_truth(any(item in arguments for item in target))
    return values.collected(_call_on_one(shell, item, name, arguments) for item in values.items(target))


def _call_on_one(shell: Scope, item: str, name: str, arguments: list[Value]) -> Value:
    texts = [values.text(value) for value in arguments]
    hole = shell.holes.sole(item)
    if name == "kill" and hole and hole.processes:
        return shell.invoke("Stop-Process", [], item)
    # Objects of other kinds have such methods too, and what cannot be worked out may be one of those.
    if name in ("delete", "moveto", "copyto") and (hole is None or hole.selection or hole.choices):
        return dotnet.call(shell, "io.directory" if name == "delete" else "io.file", name, [item, *arguments])
    if hole and (hole.plain or name in _KEEPS_A_HOLE):
        return item
    everything = item + "".join(texts)
    if name in _ON_TEXT and is_known(everything) and len(everything) <= operators.LONGEST_EDITED:
        try:
            return _ON_TEXT[name](item, *texts)
        except (TypeError, ValueError):  # PowerShell would refuse these arguments too.
            return NULL
    if name in ("startswith", "endswith", "contains", "equals", "containskey", "add"):
        return shell.holes.anything
    return shell.unknown(f"….{name}()", everything)
