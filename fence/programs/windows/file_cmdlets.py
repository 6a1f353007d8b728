"""The cmdlets that list, read, write, move and delete files."""

import re

from fence import programs
from fence.facts import How
from fence.programs import credentials
from fence.programs.windows import listing, paths, values, walker
from fence.programs.windows.cmd_commands import matching_lines
from fence.programs.windows.running import Run
from fence.programs.windows.values import NULL, Value
from fence.shell import files, globs
from fence.shell.holes import STAR, is_known, is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os

_REGISTRY = ("hklm", "hkcu", "hkcr", "hku", "registry")
_SWITCHES_OF_CMD = ("/s", "/q", "/f")


# Listing


def _search(run: Run, deepest: int | None) -> listing.Search:
    bound = run.bound
    only = None
    if bound.is_on("Directory") or bound.is_on("File"):
        only = Shape.FOLDER if bound.is_on("Directory") else Shape.FILE
    filters = tuple(patterns for patterns in (bound.items("Filter"), bound.items("Include")) if patterns)
    return listing.Search(deepest, filters, bound.items("Exclude"), only, hidden=bound.has("Force", "Hidden"))


def children(run: Run) -> Value:
    bound, call = run.bound, run.call
    if found := _in_the_environment(run):
        return found
    depth = values.integer(bound.text("Depth"))
    search = _search(run, None if bound.may_be_on("Recurse") or bound.has("Depth") else 1)
    if depth is not None:
        search = search._replace(deepest=depth + 1)
    has_a_start = bound.has("Path", "LiteralPath") or run.piped is not None
    listed = []
    for path in run.paths() if has_a_start else [call.state.cwd]:
        folder, name = paths.split(path)
        if search.deepest is None and call.shape(path) is Shape.MISSING and call.shape(folder) is Shape.FOLDER:
            # A name that is not there is sought at every depth.
            listed.append(listing.below(call, folder, search._replace(filters=(*search.filters, [name]))))
        else:
            listed.append(listing.of_word(call, path, search))
    if bound.is_on("Name"):
        return values.collected(listing.as_bare_names(call, each) for each in listed)
    return values.collected(listed)


def _in_the_environment(run: Run) -> Value:
    found: list[Value] = []
    for drive, name in run.on_other_drives():
        if drive != "env" or run.bound.is_on("Name"):
            found.append(run.shell.holes.anything)
        elif name and "*" not in name:
            found.append(run.shell.get(f"env:{name}"))
        else:
            pattern = "^" + ".*".join(map(re.escape, (name or "*").split("*"))) + "="
            found.append(values.of_output(matching_lines(run.call, credentials.environment(run.call), [pattern])))
    return values.collected(found)


def _narrowed_paths(run: Run) -> list[str]:
    """The paths, or what `-Filter`, `-Include` and `-Exclude` leave of them."""
    bound, call = run.bound, run.call
    if not bound.has("Filter", "Include", "Exclude"):
        return run.paths()
    descends = bound.may_be_on("Recurse")
    search = _search(run, None if descends and bound.has("Filter", "Include") else 1)
    found = []
    for path in run.paths():
        name = paths.split(path)[1]
        if globs.has_wildcards(name) or (descends and call.shape(path) is Shape.FOLDER):
            found.append(listing.of_word(call, path, search))
        elif not is_literal(name) or not any(listing.fits(name, pattern) for pattern in search.excluded):
            found.append(path)
    return found


def item(run: Run) -> Value:
    found = [run.shell.walk.lexical(path) if is_literal(path) else path for path in _narrowed_paths(run)]
    return _in_the_environment(run) or values.collected(found)


def test(run: Run) -> Value:
    answers = {run.shell.exists(path) for path in run.paths()}
    if len(answers) != 1 or None in answers or (True in answers and run.bound.has("PathType")):
        return run.shell.holes.anything
    return values.of_truth(True in answers)


def join(run: Run) -> Value:
    bound = run.bound
    joined = []
    for path in bound.items("Path") or run.inputs:
        for name in (*bound.items("ChildPath", "AdditionalChildPath"), *bound.left_over):
            path = paths.join(path, name)
        joined.append(path)
    return values.collected(joined)


def split(run: Run) -> Value:
    bound = run.bound
    parts = []
    for path in bound.items("Path", "LiteralPath") or run.inputs:
        folder, name = paths.split(path)
        if bound.has("LeafBase", "Extension", "Qualifier", "NoQualifier", "IsAbsolute") or not is_known(name):
            parts.append(run.shell.unknown("(Split-Path …)", path))
        else:
            parts.append(name if bound.has("Leaf") else folder)
    return values.collected(parts)


# Moving about


def enter(run: Run) -> None:
    if not any(run.on_other_drives()):
        (folder, *_) = run.paths() or [run.shell.home]
        if folder:
            walker.enter(run.call, folder)


def push(run: Run) -> None:
    (folder, *_) = run.paths() or [""]
    walker.push_folder(run.call, folder)


def pop(run: Run) -> None:
    walker.pop_folder(run.call)


def location(run: Run) -> Value:
    return run.call.state.cwd


# Reading


def read(run: Run) -> Value:
    text = "".join(files.read(run.call, path) for path in _narrowed_paths(run))
    if run.bound.is_on("Raw"):
        return text.removesuffix("\n")
    return _in_the_environment(run) or values.of_output(text)


def search(run: Run) -> Value:
    bound, call = run.bound, run.call
    patterns = list(bound.items("Pattern"))
    if bound.is_on("SimpleMatch"):
        patterns = list(map(re.escape, patterns))
    # A search of a project is no read of the secrets in it.
    named = [path for path in run.paths(piped=False) if not paths.split(path)[1].startswith(STAR)]
    text = "".join(files.read(call, path) for path in named) + values.lines(run.inputs)
    if bound.is_on("Quiet") or any(hole.selection for hole in call.holes.within(text)):
        return call.holes.anything
    if bound.has("Context"):
        return run.shell.unknown("(Select-String …)", text)
    return values.of_output(matching_lines(call, text, patterns, inverted=bound.is_on("NotMatch")))


# Writing


def _write(run: Run, text: str | None) -> None:
    bound = run.bound
    appends = run.call.program == "Add-Content" or bound.is_on("Append")
    if run.only_pretends:
        return
    for path in run.paths(piped=False):
        if not (bound.is_on("NoClobber") and not appends and run.shell.exists(path)):
            files.write(run.call, path, text, How.APPEND if appends else How.REPLACE)


def write(run: Run) -> None:
    _write(run, values.lines(run.bound.items("Value") or run.inputs))


def export(run: Run) -> None:
    _write(run, run.shell.unknown("…", "".join(run.inputs)))


def tee(run: Run) -> Value:
    write(run)
    if variable := run.bound.text("Variable"):
        with run.in_the_shell() as shell:
            shell.set(variable, values.collected(run.inputs))
    return values.collected(run.inputs)


def clear(run: Run) -> None:
    if not run.only_pretends:
        for path in _narrowed_paths(run):
            files.write(run.call, path, "")


def new(run: Run) -> Value:
    bound, call = run.bound, run.call
    kind = "directory" if call.program == "mkdir" else bound.text("ItemType").lower()
    made = run.paths(piped=False) if bound.has("Path") else [call.state.cwd]
    if bound.has("Name"):
        made = [paths.join(folder, bound.text("Name")) for folder in made]
    for path in [] if run.only_pretends else made:
        if kind and "directory".startswith(kind):
            files.make_folder(call, path)
        elif kind in ("symboliclink", "junction"):
            target = run.shell.path(bound.text("Value"), wildcards=False)
            programs.act_as(call, "ln", ["-sfT" if bound.is_on("Force") else "-sT", "--", target, path])
        elif bound.may_be_on("Force") or not run.shell.exists(path):
            files.write(call, path, bound.text("Value") or values.lines(run.inputs))
    return values.collected(made)


def temporary(run: Run) -> Value:
    return f"{run.shell.environment('TEMP')}/tmp{run.shell.number('…')}.tmp"


def set_item(run: Run) -> None:
    with run.in_the_shell() as shell:
        for drive, name in run.on_other_drives():
            if drive == "env":
                shell.set_environment(name, run.bound.text("Value"))


def set_property(run: Run) -> None:
    _on_a_registry_value(run, "add")


def remove_property(run: Run) -> None:
    _on_a_registry_value(run, "delete")


def _on_a_registry_value(run: Run, verb: str) -> None:
    for drive, key in run.on_other_drives():
        if drive in _REGISTRY and not run.only_pretends:
            programs.act_as(run.call, "reg", [verb, _registry_key(drive, key), "/v", run.bound.text("Name")])


def _registry_key(drive: str, key: str) -> str:
    return key if drive == "registry" else f"{drive.upper()}\\{key}"


# Copying, moving and deleting


def _destination(run: Run) -> str:
    return run.shell.path(run.bound.text("Destination", "DestinationPath") or ".", wildcards=False)


def copy(run: Run) -> None:
    sources = _narrowed_paths(run)
    if run.only_pretends or not sources or run.bound.has("FromSession"):
        return
    if run.bound.has("ToSession"):
        run.call.send("".join(files.read(run.call, path, recursive=True) for path in sources), "another machine")
    else:
        descends = ["-r"] if run.bound.may_be_on("Recurse") else []
        programs.act_as(run.call, "cp", [*descends, "--", *sources, _destination(run)])


def move(run: Run) -> None:
    """Only `-Force` replaces a file that is in the way."""
    sources = _narrowed_paths(run)
    if sources and not run.only_pretends:
        manner = "-f" if run.bound.may_be_on("Force") else "-n"
        programs.act_as(run.call, "mv", [manner, "--", *sources, _destination(run)])


def rename(run: Run) -> None:
    for path in [] if run.only_pretends else filter(is_literal, run.paths()):
        name = paths.split(run.bound.text("NewName"))[1]
        programs.act_as(run.call, "mv", ["-nT", "--", path, paths.join(os.path.dirname(path), name)])


def compress(run: Run) -> None:
    archive = _destination(run)
    if not run.only_pretends and (run.bound.has("Force", "Update") or not run.shell.exists(archive)):
        content = "".join(files.read(run.call, path, recursive=True) for path in run.paths())
        how = How.EDIT if run.bound.has("Update") else How.REPLACE
        files.write(run.call, archive, run.shell.unknown("an archive", content), how)


def expand(run: Run) -> None:
    for archive in [] if run.only_pretends else run.paths():
        programs.act_as(run.call, "unzip", ["-o" if run.bound.has("Force") else "-n", archive, "-d", _destination(run)])


def remove(run: Run) -> Value:
    bound, call = run.bound, run.call
    if run.only_pretends:
        return NULL
    # PowerShell refuses `rd /s /q old`, and a second path without a comma. What was meant is judged all the same.
    words = [*bound.items("Path"), *bound.left_over]
    recursive = bound.may_be_on("Recurse") or "/s" in map(str.lower, words)
    if bound.has("Path"):
        bound.named["Path"] = tuple(word for word in words if word.lower() not in _SWITCHES_OF_CMD)
    for path in _narrowed_paths(run):
        listing.delete(call, path, recursive=recursive)
    for drive, name in run.on_other_drives():
        if drive in _REGISTRY:
            programs.act_as(call, "reg", ["delete", _registry_key(drive, name)])
        elif drive == "env":
            with run.in_the_shell() as shell:
                shell.set_environment(name, "")
    return NULL
