"""Glob qualifiers, such as the `(.om[1])` that picks the newest plain file."""

import re
import stat
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from fence.shell.zsh import subscripts
from fence.stakes.disk import Disk
from fence.system.portable import os
from fence.system.regexes import compiled

_QUALIFIER = compiled(
    r"(?P<time>[amc])(?P<period>[Mwdhms]?)(?P<age>[-+]?\d{1,12})"
    r"|L(?P<unit>[kKmMgGpP]?)(?P<size>[-+]?\d{1,15})"
    r"|(?P<order>[oO][nLlamcdN])"
    r"|\[(?P<first>-?\d{1,9})(?:,(?P<last>-?\d{1,9}))?\]"
    r"|e(?:\{(?P<braced>.*?)\}|\[(?P<bracketed>.*?)\]|(?P<sign>\W)(?P<code>.*?)(?P=sign))|\+(?P<function>\w+)"
    r"|(?P<unread>[lYugd][-+]?\d+|f[-+=]?[0-7?]+|[ugfP](?P<delimiter>\W).*?(?P=delimiter)|%[bc]?|[UG])"
    r"|:(?P<modifiers>.+)"
    r"|(?P<letter>[-/.@*=pFrwxAIERWXsSt^,DNnMT])",
    re.DOTALL,
)
_KINDS = {"/": stat.S_ISDIR, ".": stat.S_ISREG, "@": stat.S_ISLNK, "=": stat.S_ISSOCK, "p": stat.S_ISFIFO}
_MODE_BITS = {
    "r": 0o400, "w": 0o200, "x": 0o100, "A": 0o040, "I": 0o020, "E": 0o010, "R": 0o004, "W": 0o002, "X": 0o001,
    "s": 0o4000, "S": 0o2000, "t": 0o1000,
}  # fmt: skip
_SECONDS = {"M": 30 * 86400, "w": 7 * 86400, "d": 86400, "": 86400, "h": 3600, "m": 60, "s": 1}
_BYTES = {"": 1, "p": 512, "k": 2**10, "m": 2**20, "g": 2**30}


class _Test(NamedTuple):
    written: re.Match[str]
    negated: bool
    follows_links: bool


@dataclass
class Qualifiers:
    tests: list[list[_Test]] = field(default_factory=lambda: [[]])
    """A file must pass all the tests of one of these lists."""
    switches: str = ""
    """`D` takes hidden files too, `N` allows no match, and `n` sorts numbers by their value."""
    orders: list[str] = field(default_factory=list)
    span: tuple[int, int] | None = None
    modifiers: str = ""
    code: list[str] = field(default_factory=list)
    """Shell text that runs for each file."""
    is_vague: bool = False
    """One of the tests is not worked out, and every file is taken to pass it."""

    @property
    def picks(self) -> bool:
        return bool(any(self.tests) or self.span or self.modifiers)

    @property
    def takes_all_files(self) -> bool:
        written = [("^" * test.negated) + test.written[0] for tests in self.tests for test in tests]
        return written in (["."], ["^/"]) and not (self.span or self.modifiers or self.is_vague)

    def chosen(self, disk: Disk, paths: dict[str, str]) -> list[str]:
        """`paths` holds each match as it is spelled, with its absolute path."""
        names = sorted(paths, key=by_number if "n" in self.switches else None)
        origins = {name: disk.origin(path) or path for name, path in paths.items()}
        names = [name for name in names if any(_passes_all(tests, origins[name]) for tests in self.tests)]
        for order in reversed(self.orders):
            names = _sorted(names, origins, order)
        if self.span and not self.is_vague:
            return list(subscripts.span(names, *self.span))
        return names


def parse(text: str) -> Qualifiers | None:
    """None if these are no qualifiers."""
    found = Qualifiers()
    negated = follows_links = False
    at = 0
    while at < len(text):
        qualifier = _QUALIFIER.match(text, at)
        if qualifier is None:
            return None
        at = qualifier.end()
        match qualifier["letter"]:
            case "^":
                negated = not negated
            case "-":
                follows_links = not follows_links
            case ",":
                found.tests.append([])
                negated = follows_links = False
            case "D" | "N" | "n" | "M" | "T":
                found.switches += "" if negated else qualifier[0]
            case _:
                _add(found, _Test(qualifier, negated, follows_links))
    return found


def _add(found: Qualifiers, test: _Test) -> None:
    written = test.written
    code = written["code"] or written["braced"] or written["bracketed"] or written["function"]
    if written["order"]:
        direction, key = written["order"][0], written["order"][1]
        found.orders.append((direction.swapcase() if test.negated else direction) + key)
    elif written["first"]:
        found.span = int(written["first"]), int(written["last"] or written["first"])
    elif written["modifiers"]:
        found.modifiers = written["modifiers"]
    elif written["letter"] or written["time"] or written["size"]:
        found.tests[-1].append(test)
    else:
        found.is_vague = True
        if code:
            found.code.append(code)


def _status(path: str, *, follows_links: bool = False) -> os.stat_result | None:
    """A link that leads nowhere stands for itself."""
    for follow in (True, False) if follows_links else (False,):
        with suppress(OSError, ValueError):
            return os.stat(path, follow_symlinks=follow)
    return None


def _passes_all(tests: list[_Test], path: str) -> bool:
    for test in tests:
        status = _status(path, follows_links=test.follows_links)
        if status and _holds(test.written, path, status) == test.negated:
            return False
    return True


def _holds(test: re.Match[str], path: str, status: os.stat_result) -> bool:
    if test["time"]:
        age = time.time() - getattr(status, f"st_{test['time']}time")
        return _compares(int(age / _SECONDS[test["period"]]), test["age"])
    if test["size"]:
        whole_units = -(-status.st_size // _BYTES[test["unit"].lower()])
        return _compares(whole_units, test["size"])
    letter = test["letter"]
    if letter == "*":
        return stat.S_ISREG(status.st_mode) and bool(status.st_mode & 0o111)
    if letter == "F":
        return stat.S_ISDIR(status.st_mode) and _has_entries(path)
    if letter in _KINDS:
        return _KINDS[letter](status.st_mode)
    return bool(status.st_mode & _MODE_BITS[letter])


def _compares(number: int, limit: str) -> bool:
    if limit.startswith("+"):
        return number > int(limit)
    if limit.startswith("-"):
        return number < -int(limit)
    return number == int(limit)


def _has_entries(folder: str) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False


def by_number(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _sorted(names: list[str], paths: dict[str, str], order: str) -> list[str]:
    """`names` are in the order of their names already."""
    direction, key = order[0], order[1]
    if key == "n":
        return names[::-1] if direction == "O" else names

    def rank(name: str) -> int:
        status = _status(paths[name])
        if status is None or key in "dN":
            return -name.count("/")
        if key in "amc":
            return -int(getattr(status, f"st_{key}time_ns"))  # The newest comes first.
        return status.st_size if key == "L" else status.st_nlink

    return sorted(names, key=rank, reverse=direction == "O")
