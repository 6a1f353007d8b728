"""Keeps paths inside folders, however a server may read them."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, Literal
from urllib.parse import unquote

from fence.calls import arguments
from fence.facts import ChangeMode, Delete, DiscardWork, Read, Run, Write
from fence.policy import patterns
from fence.policy.matching import Scene, searches
from fence.stakes.disk import Disk
from fence.stakes.machine import Machine
from fence.stakes.paths import at_home, within
from fence.system.budget import Budget

_NAMES_A_PATH = frozenset(
    "path paths file files filename filenames filepath pathname dir dirs directory directories folder folders "
    "cwd workdir root source src destination dest target".split()
)
_LEAVES_THE_FOLDER = re.compile(r"^(?:~/|(?i:file):/)|^(?:[^\s:]*/)?\.\.(?:/|$)")
_FILE_URL = re.compile(r"file:(?://[^/]*)?", re.IGNORECASE)
# It only resolves paths, which draws on no budget.
_UNTOUCHED = Disk.untouched(Budget())
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_DRIVE = re.compile(r"[A-Za-z]:")


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    given = arguments.texts_at(scene.action.arguments, wanted["from"]) if "from" in wanted else _found(scene)
    for path in dict.fromkeys(given):
        plain = _FILE_URL.sub("", path, 1) if _FILE_URL.match(path) else path
        for spelling in dict.fromkeys([plain, plain.replace("\\", "/"), unquote(plain).replace("\\", "/")]):
            if problem := _problem(spelling, wanted, scene):
                yield f"The path {path[:200]!r} {problem}."


def _found(scene: Scene) -> Iterator[str]:
    for key, text in arguments.strings(scene.action.arguments):
        is_named = key.rpartition("_")[2] in _NAMES_A_PATH and not re.match(r"https?://", text)
        if is_named or (not (arguments.holds_prose(key) or arguments.names_a_command(key)) and _looks_like_one(text)):
            yield text
    for fact in scene.facts:
        if isinstance(fact, Run) and fact.run and not fact.host:
            # What a program does with a path is often unknown, as with `ls /etc`.
            named = (os.path.join(fact.run.cwd, word) for word in fact.run.words if _looks_like_one(word))
            yield from (path for path in named if os.path.exists(path) and path != os.devnull)
        elif isinstance(fact, Read | Write | Delete | ChangeMode | DiscardWork) and not fact.host:
            # A target that cannot be worked out could be anywhere.
            yield from fact.paths or (["/"] if isinstance(fact, Delete) and fact.summary else [])


def _looks_like_one(text: str) -> bool:
    """`/api/v1` and `// a comment` start like paths too, but no such folder is at the top of the disk."""
    if "\n" in text or "\0" in text:
        return False
    top = text.split("/")[1] if text.startswith("/") else None
    return bool(_LEAVES_THE_FOLDER.search(text) or (top and os.path.exists(f"/{top}")) or text == "/")


def _places(path: str, scene: Scene) -> list[str]:
    """The kernel follows a link before `..`, while many servers cancel the two first."""
    absolute = os.path.join(os.path.abspath(scene.action.cwd), at_home(path, scene.machine.home))
    absolute = absolute.encode(errors="replace").decode()
    readings = [absolute, os.path.normpath(absolute)] if ".." in absolute else [absolute]
    return list(dict.fromkeys(map(_UNTOUCHED.resolve, readings)))


def _folders(machine: Machine, base: str, *names: str) -> Iterator[str]:
    for name in names:
        yield os.path.realpath(os.path.join(base, at_home(name.removesuffix("/**"), machine.home)))


def _globs(machine: Machine, base: str, glob: str) -> Iterator[list[str]]:
    """A folder that is off limits takes its contents with it."""
    return ([*names, "**"] for names in patterns.anchored(glob, base, machine.home, any_depth=True))


def _in_both_forms(names: list[str]) -> list[str]:
    """Some disks, and some servers, take an accent that is written apart for the same letter."""
    forms = (unicodedata.normalize(form, name) for name in names if not name.isascii() for form in _FORMS)
    return [*names, *forms]


def _problem(path: str, wanted: Mapping[str, Any], scene: Scene) -> str | None:
    if "\0" in path:
        return "holds a NUL character"
    if re.match(r"~[a-z_][\w-]*(?:/|$)|\$\{?HOME\b", path) and ("within" in wanted or wanted.get("relative")):
        return "may be expanded to a home folder"
    places, cwd = _places(path, scene), scene.machine.remember(_folders, scene.action.cwd, ".")[0]
    cleaned = os.path.normpath(path)
    if wanted.get("relative"):
        if path.startswith("/") or _DRIVE.match(path):
            return "is not relative"
        if cleaned.split("/")[0] == ".." or not all(within(place, cwd) for place in places):
            return "leads out of the working folder"
    if "within" in wanted:
        roots = scene.machine.remember(_folders, scene.base, *wanted["within"])
        for place in places:
            if not any(within(place, root) for root in roots):
                leads = "lies" if place == os.path.join(cwd, cleaned) else f"leads to {place},"
                return f"{leads} outside {', '.join(roots)}"
    written = os.path.normpath(os.path.join(cwd, cleaned))
    linked = [place for place in places if place != written]
    for glob in wanted.get("without", ()):
        globs = scene.machine.remember(_globs, scene.base, glob)
        if any(patterns.path_fits(place, globs) for place in _in_both_forms([written, *linked])):
            return f"matches {glob}, which is off limits"
    names = [
        os.path.normpath(path.replace("\\", "/")),
        *(os.path.relpath(place, cwd) if within(place, cwd) else place for place in linked),
    ]
    for regex in wanted.get("without_regex", ()):
        if any(searches(regex, name) for name in _in_both_forms(names if wanted.get("relative") else [path, *names])):
            return "matches a pattern that is off limits"
    if "regex" in wanted and not all(any(searches(regex, name) for regex in wanted["regex"]) for name in names):
        return "matches none of the patterns that are allowed"
    return None
