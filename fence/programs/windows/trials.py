"""Tries PowerShell code on one file or one line at a time, to see which of many get through."""

import copy
from collections.abc import Callable

from fence.programs import masking
from fence.programs.windows import values
from fence.programs.windows.scope import Scope
from fence.programs.windows.values import Value
from fence.shell import files, globs, targets
from fence.shell.holes import Selection, is_known
from fence.shell.syntax.powershell_tree import Node
from fence.stakes.paths import name_of
from fence.stakes.secrets import THE_ENVIRONMENT

_MOST_TRIED_ONE_BY_ONE = 200


def _trial(shell: Scope, variable: str, code: Node) -> Callable[[Value], Value]:
    """The code sees the variables as they are now, however much later it is tried."""
    trial = copy.copy(shell)
    trial.is_trial = True
    state = shell.state

    def attempt(item: Value) -> Value:
        trial.state = state
        with trial.own_variables():
            trial.set(variable, item)
            return trial.value(code)

    return attempt


def narrowed(shell: Scope, variable: str, item: str, condition: Node, *, wanted: bool = True) -> Value:
    """What is left of an item once the condition has come out as `wanted`. What is in doubt stays."""
    attempt = _trial(shell, variable, condition)

    def may_pass(candidate: Value) -> bool:
        return values.truth(attempt(candidate)) in (wanted, None)

    hole = shell.holes.sole(item)
    if hole and hole.selection:
        return shell.holes.add(hole._replace(selection=_some_files(hole.selection, may_pass)))
    if hole and hole.processes:
        return shell.holes.add(hole._replace(processes=_processes_left(shell, hole.processes, attempt)))
    if shell.holes.secrets(item):
        return _through_secrets(shell, item, lambda line, thing: line if may_pass(thing) else "")
    if globs.has_wildcards(item) and is_known(item):
        found = files.paths(shell.call, item)
        if 0 < len(found) <= _MOST_TRIED_ONE_BY_ONE:
            return tuple(filter(may_pass, found))
        return item
    return item if may_pass(item) else values.NULL


def _some_files(selection: Selection, may_pass: Callable[[Value], bool]) -> Selection:
    def test(path: str, is_folder: bool) -> bool:
        if path == selection.root or not targets.selects(selection, path, is_folder):
            return False
        return may_pass(path if selection.printed_as else name_of(path))

    return selection._replace(test=test)


def _processes_left(shell: Scope, name: str, attempt: Callable[[Value], Value]) -> str | None:
    """A condition on anything but the name, such as the path or the port, picks processes narrowly."""
    for candidate in (name, "node", "python", "dotnet", "java", "chrome", "code"):
        process = shell.table({"name": candidate, "processname": candidate})
        if values.truth(attempt(process)):
            return candidate
    return None


def mapped_secrets(shell: Scope, item: str, code: Node) -> str:
    """What stands for the code's output, for each line of a secret file."""
    attempt = _trial(shell, "_", code)

    def output(line: str, thing: Value) -> str:
        printed = values.text(attempt(thing))
        return printed if is_known(printed) else line

    return _through_secrets(shell, item, output)


def _through_secrets(shell: Scope, item: str, apply: Callable[[str, Value], str]) -> str:
    is_environment = any(secret.name == THE_ENVIRONMENT for secret in shell.holes.secrets(item))

    def on_a_line(line: str) -> str:
        name, _, value = line.partition("=")
        return apply(line, shell.table({"name": name, "key": name, "value": value}) if is_environment else line)

    return masking.filtered(shell.call, item, on_a_line).rstrip("\n")
