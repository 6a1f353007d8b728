"""The variables and the objects of one PowerShell process."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from fence.programs.windows import paths, values
from fence.programs.windows.binding import Argument
from fence.programs.windows.values import FALSE, NULL, TRUE, Value
from fence.programs.windows.walker import Walker
from fence.shell.holes import Hole
from fence.shell.state import Frame, State, Variable
from fence.shell.syntax.powershell_tree import Node, Script
from fence.shell.walk import Walk


class Instance(NamedTuple):
    """An object of .NET, of which only the type is known."""

    type: str


Object = Script | Instance | Mapping[str, Value]
# Assigning to one of these fails, and the statement after it still runs.
_READ_ONLY = frozenset({"home", "true", "false", "null", "pid", "host", "pshome", "error"})
_CONSTANTS: dict[str, Value] = {"true": TRUE, "false": FALSE, "null": NULL, "whatifpreference": FALSE}
_NUMBERS = ("pid", "lastexitcode", "?")
_OUTER_SCOPES = ("global", "script")
_SCOPES = (*_OUTER_SCOPES, "local", "private", "using", "variable")
_PROFILE = "Documents/PowerShell/Microsoft.PowerShell_profile.ps1"


class Scope(Walker, ABC):
    """PowerShell's own variables lie among those of the environment, with a `$` before their names."""

    def __init__(self, walk: Walk, state: State, frame: Frame, *, is_on_windows: bool) -> None:
        super().__init__(walk, state, frame)
        home = self.environment("USERPROFILE") if is_on_windows else self.call.variable("HOME")
        self.home = paths.literal(self.call, home or "/")
        self.process_folder = state.cwd
        """Where .NET looks for a relative path. `Set-Location` does not change it."""
        self.objects: dict[str, Object] = {}
        self.functions: dict[str, Script] = {}
        self.aliases: dict[str, str] = {}
        self.is_trial = False
        """Set while a condition is tried on one file or line. Nothing is run or reported then."""
        self._hidden: dict[str, Variable | None] | None = None

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    @abstractmethod
    def run_script(
        self, script: Script, arguments: Sequence[Argument] = (), piped: Value | None = None, *, dotted: bool = False
    ) -> Value: ...

    @abstractmethod
    def invoke(self, name: str, arguments: list[Argument], piped: Value | None, *, dotted: bool = False) -> Value: ...

    @abstractmethod
    def parse(self, text: str) -> Script: ...

    @abstractmethod
    def for_each(self, variable: str, items: Value, body: Node, *, is_a_block: bool = False) -> Value:
        """With `is_a_block`, a `return` ends only one round."""

    def keep(self, thing: Object, label: str, made_from: str = "") -> str:
        """The hole that stands for an object. It carries the secrets that went into it."""
        (blended,) = self.holes.within(self.unknown(label, made_from))
        character = self.holes.add(blended._replace(serial=self.walk.fresh_number()))
        self.objects[character] = thing
        return character

    def table(self, entries: Mapping[str, Value]) -> str:
        return self.keep(entries, "@{…}", "".join(map(values.text, entries.values())))

    def script_in(self, value: Value) -> Script | None:
        thing = self.objects.get(values.text(value))
        return thing if isinstance(thing, Script) else None

    def table_in(self, value: Value) -> Mapping[str, Value] | None:
        thing = self.objects.get(values.text(value))
        return thing if isinstance(thing, Mapping) else None

    def path(self, word: str, *, wildcards: bool = True) -> str:
        if word == "~" or word.startswith(("~/", "~\\")):
            word = self.home + word[1:]
        if wildcards:
            return paths.pattern(self.call, word, sets=True)
        return paths.literal(self.call, word)

    @property
    def only_pretends(self) -> bool:
        return values.truth(self.get("WhatIfPreference")) is True

    # Variables

    def get(self, written: str) -> Value:
        drive, _, name = written.rpartition(":")
        if drive.lower() == "env":
            found = self.environment(name)
            return self._unset(written) if found is None else found
        name = _plain_name(written)
        variable = self.state.variables.get(f"${name}")
        if variable and variable.shell == self.frame.shell and variable.value is not None:
            return variable.value
        if name in _NUMBERS:
            return self.number(f"${written}")
        automatic = {"home": self.home, "pwd": self.state.cwd, "profile": paths.join(self.home, _PROFILE)}
        return {**automatic, **_CONSTANTS}.get(name, self._unset(written))

    def _unset(self, name: str) -> str:
        return self.holes.add(Hole(self.holes.show(f"${name}"), unset=True))

    def set(self, written: str, value: Value) -> None:
        drive, _, name = written.rpartition(":")
        if drive.lower() == "env":
            self.set_environment(name, values.text(value))
            return
        name = _plain_name(written)
        if name in _READ_ONLY:
            return
        key = f"${name}"
        if self._hidden is not None and drive.lower() not in _OUTER_SCOPES:
            self._hidden.setdefault(key, self.state.variables.get(key))
        self._store(key, Variable(value, shell=self.frame.shell))

    def _store(self, key: str, variable: Variable | None) -> None:
        self.state = self.state._replace(variables=self.state.variables.set(key, variable))

    @contextmanager
    def own_variables(self) -> Iterator[None]:
        """What a function or a script sets is gone when it ends."""
        hidden: dict[str, Variable | None] = {}
        outer, self._hidden = self._hidden, hidden
        try:
            yield
        finally:
            self._hidden = outer
            for key, variable in hidden.items():
                self._store(key, variable)

    @contextmanager
    def keeping(self, name: str) -> Iterator[None]:
        """This variable has its present value again afterwards."""
        before = self.state.variables.get(f"${name}")
        yield
        self._store(f"${name}", before)


def _plain_name(written: str) -> str:
    scope, _, name = written.lower().rpartition(":")
    if scope and scope not in _SCOPES:
        return written.lower()
    return "_" if name == "psitem" else name
