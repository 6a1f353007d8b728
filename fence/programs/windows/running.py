"""One run of a cmdlet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fence.programs.windows import values
from fence.programs.windows.binding import Bound
from fence.programs.windows.scope import Scope
from fence.programs.windows.values import NULL, Value
from fence.shell.call import Call

_PROVIDER = re.compile(r"(?:[\w.]+\\)?(?P<drive>[A-Za-z]{2,})::?[\\/]?(?P<rest>.*)", re.DOTALL)


class Run(NamedTuple):
    shell: Scope
    call: Call
    bound: Bound
    piped: Value | None

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.bound.items("InputObject") or values.items(NULL if self.piped is None else self.piped)

    @property
    def only_pretends(self) -> bool:
        return self.bound.is_on("WhatIf") if self.bound.has("WhatIf") else self.shell.only_pretends

    def paths(self, *, piped: bool = True) -> list[str]:
        """The files that it is given. With `piped`, those may come down the pipeline."""
        shell, bound = self.shell, self.bound
        found = [shell.path(word) for word in _files_among(bound.items("Path"))]
        found += [shell.path(word, wildcards=False) for word in _files_among(bound.items("LiteralPath"))]
        if piped and not bound.has("Path", "LiteralPath"):
            found += [shell.path(word) for word in _files_among(self.inputs)]
        return found

    def on_other_drives(self) -> Iterator[tuple[str, str]]:
        """What it is given on drives such as `Env:` and `HKLM:`, each with the drive's name in lower case."""
        for word in self.bound.items("Path", "LiteralPath"):
            found = _PROVIDER.fullmatch(word)
            if found and found["drive"].lower() != "filesystem":
                yield found["drive"].lower(), found["rest"]

    @contextmanager
    def in_the_shell(self) -> Iterator[Scope]:
        """For a cmdlet that runs code or sets variables."""
        self.shell.state = self.call.state
        yield self.shell
        self.call.state = self.shell.state


def _files_among(words: tuple[str, ...]) -> Iterator[str]:
    for word in words:
        found = _PROVIDER.fullmatch(word)
        if found is None:
            yield word
        elif found["drive"].lower() == "filesystem":
            yield word.partition("::")[2]
