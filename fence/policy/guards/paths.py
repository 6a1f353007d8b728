"""Keeps paths inside folders, however a server may read them."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from fence import arguments
from fence.facts import ChangeMode, Delete, DiscardWork, Read, Write
from fence.policy import patterns
from fence.policy.matching import Scene, searches
from fence.stakes.paths import within

_NAMES_A_PATH = frozenset(
    "path paths file files filename filenames filepath dir dirs directory directories folder folders cwd workdir "
    "root source src destination dest target".split()
)
_LOOKS_LIKE_A_PATH = re.compile(r"(?:/|~/|\.\./|(?i:file):/)[^\n]*")
_FILE_URL = re.compile(r"file:(?://[^/]*)?", re.IGNORECASE)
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
        if is_named or (
            _LOOKS_LIKE_A_PATH.fullmatch(text) and not arguments.holds_prose(key) and key not in arguments.COMMANDS
        ):
            yield text
    for fact in scene.facts:
        if isinstance(fact, Read | Write | Delete | ChangeMode | DiscardWork) and not fact.host:
            # A target that cannot be worked out could be anywhere.
            yield from fact.paths or (["/"] if isinstance(fact, Delete) and fact.summary else [])


def _places(path: str, scene: Scene) -> list[str]:
    """The kernel follows a link before `..`, while many servers cancel the two first."""
    absolute = os.path.join(scene.action.cwd, re.sub(r"^~(?=/|$)", lambda _: scene.machine.home, path))
    absolute = absolute.encode(errors="replace").decode()
    return list(dict.fromkeys([os.path.realpath(absolute), os.path.realpath(os.path.normpath(absolute))]))


def _problem(path: str, wanted: Mapping[str, Any], scene: Scene) -> str | None:
    if "\0" in path:
        return "holds a NUL character"
    if re.match(r"~[^/]+/|\$\{?HOME\b", path) and ("within" in wanted or wanted.get("relative")):
        return "may be expanded to a home folder"
    places, cwd = _places(path, scene), os.path.realpath(scene.action.cwd)
    cleaned = os.path.normpath(path)
    if wanted.get("relative"):
        if path.startswith("/") or _DRIVE.match(path):
            return "is not relative"
        if cleaned.split("/")[0] == ".." or not all(within(place, cwd) for place in places):
            return "leads out of the working folder"
    if "within" in wanted:
        home = scene.machine.home
        folders = [re.sub(r"^~(?=/|$)", lambda _: home, folder.removesuffix("/**")) for folder in wanted["within"]]
        roots = [os.path.realpath(os.path.join(scene.base, folder)) for folder in folders]
        for place in places:
            if not any(within(place, root) for root in roots):
                leads = "lies" if place == os.path.join(cwd, cleaned) else f"leads to {place},"
                return f"{leads} outside {', '.join(roots)}"
    for glob in wanted.get("without", ()):
        fitting = patterns.anchored(glob, scene.base, scene.machine.home, any_depth=True)
        below = [[*names, "**"] for names in fitting]
        if any(patterns.path_fits(place, below) for place in [*places, os.path.normpath(os.path.join(cwd, path))]):
            return f"matches {glob}, which is off limits"
    linked = [place for place in places if place != os.path.normpath(os.path.join(cwd, cleaned))]
    names = [cleaned, *(os.path.relpath(place, cwd) if within(place, cwd) else place for place in linked)]
    for regex in wanted.get("without_regex", ()):
        if any(searches(regex, name) for name in (names if wanted.get("relative") else [path, *names])):
            return "matches a pattern that is off limits"
    if "regex" in wanted and not all(any(searches(regex, name) for regex in wanted["regex"]) for name in names):
        return "matches none of the patterns that are allowed"
    return None
