"""Keeps paths inside folders, however a server may read them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from fence.calls import arguments
from fence.facts import ChangeMode, Delete, DiscardWork, Fact, Invocation, Read, Run, Write
from fence.policy import patterns
from fence.policy.matching import Scene, searches
from fence.stakes.disk import Disk
from fence.stakes.machine import Machine
from fence.stakes.paths import at_home, within
from fence.system.budget import Budget
from fence.system.portable import os
from fence.system.spelling import real_path

_NAMES_A_PATH = frozenset(
    {
        "path", "paths", "file", "files", "filename", "filenames", "filepath", "pathname",
        "dir", "dirs", "directory", "directories", "folder", "folders", "cwd", "workdir", "root",
        "source", "src", "destination", "dest", "target",
    }
)  # fmt: skip
_LEAVES_THE_FOLDER = re.compile(r"^(?:~/|(?i:file):/)|^(?:[^\s:]*/)?\.\.(?:/|$)")
_NAMES_A_HOME = re.compile(r"~[a-z_][\w-]*(?:/|$)|\$\{?HOME\b")
_FILE_URL = re.compile(r"file:(?://[^/]*)?", re.IGNORECASE)
_DRIVE = re.compile(r"[A-Za-z]:")
_MOST_SHOWN = 200
# It only resolves paths, which draws on no budget.
_UNTOUCHED = Disk.untouched(Budget())


class _Path(NamedTuple):
    """One spelling of a path, and where it leads."""

    text: str
    cwd: str
    """The working folder, with its symlinks resolved."""
    places: list[str]
    """Where it may end up once symlinks are followed."""

    @property
    def cleaned(self) -> str:
        return os.path.normpath(self.text)

    @property
    def written(self) -> str:
        """Where it would end up if it had no symlinks."""
        return os.path.normpath(os.path.join(self.cwd, self.cleaned))

    @property
    def linked(self) -> list[str]:
        written = self.written
        return [place for place in self.places if place != written]


def violations(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    for path in dict.fromkeys(_paths(wanted, scene)):
        for spelling in _spellings(path):
            if problem := _problem(spelling, wanted, scene):
                yield f"The path {path[:_MOST_SHOWN]!r} {problem}."


def _paths(wanted: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    if "from" in wanted:
        yield from arguments.texts_at(scene.action.arguments, wanted["from"])
        return
    for key, text in arguments.strings(scene.action.arguments):
        if _is_a_path(key, text):
            yield text
    for fact in scene.facts:
        if not fact.host:
            yield from _paths_of(fact)


def _is_a_path(key: str, text: str) -> bool:
    last_word = key.rpartition("_")[2]
    if last_word in _NAMES_A_PATH and not text.startswith(("http://", "https://")):
        return True
    if arguments.holds_prose(key) or arguments.names_a_command(key):
        return False
    return _looks_like_a_path(text)


def _paths_of(fact: Fact) -> Iterator[str]:
    if isinstance(fact, Run) and fact.run:
        yield from _existing_paths_among_words(fact.run)
    elif isinstance(fact, Delete) and not fact.paths and fact.summary:
        # A target that cannot be worked out could be anywhere.
        yield "/"
    elif isinstance(fact, Read | Write | Delete | ChangeMode | DiscardWork):
        yield from fact.paths


def _existing_paths_among_words(run: Invocation) -> Iterator[str]:
    """What a program does with a path is often unknown, as with `ls /etc`."""
    for word in filter(_looks_like_a_path, run.words):
        path = os.path.join(run.cwd, word)
        if os.path.exists(path) and path != os.devnull:
            yield path


def _looks_like_a_path(text: str) -> bool:
    if "\n" in text or "\0" in text:
        return False
    if text == "/" or _LEAVES_THE_FOLDER.search(text):
        return True
    if not text.startswith("/"):
        return False
    # `/api/v1` and `// a comment` start like paths too, but no such folder is at the top of the disk.
    top = text.split("/")[1]
    return bool(top) and os.path.exists(f"/{top}")


def _spellings(path: str) -> list[str]:
    """As it is, with backslashes taken for slashes, and with percent signs decoded too."""
    if scheme := _FILE_URL.match(path):
        path = path[scheme.end() :]
    return list(dict.fromkeys([path, path.replace("\\", "/"), unquote(path).replace("\\", "/")]))


def _places(path: str, scene: Scene) -> list[str]:
    absolute = os.path.join(os.path.abspath(scene.action.cwd), at_home(path, scene.machine.home))
    absolute = absolute.encode(errors="replace").decode()
    readings = [absolute]
    # The kernel follows a link before `..`, while many servers cancel the two first.
    if ".." in absolute:
        readings.append(os.path.normpath(absolute))
    return list(dict.fromkeys(map(_UNTOUCHED.resolve, readings)))


def _folders(machine: Machine, base: str, *names: str) -> Iterator[str]:
    for name in names:
        yield real_path(os.path.join(base, at_home(name.removesuffix("/**"), machine.home)))


def _globs(machine: Machine, base: str, glob: str) -> Iterator[list[str]]:
    """A folder that is off limits takes its contents with it."""
    return ([*names, "**"] for names in patterns.anchored(glob, base, machine.home, any_depth=True))


def _in_both_forms(names: list[str]) -> list[str]:
    """Some disks, and some servers, take an accent that is written apart for the same letter."""
    forms = list(names)
    for name in names:
        if not name.isascii():
            forms += [unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return forms


def _problem(text: str, wanted: Mapping[str, Any], scene: Scene) -> str | None:
    if "\0" in text:
        return "holds a NUL character"
    is_confined = "within" in wanted or wanted.get("relative")
    if is_confined and _NAMES_A_HOME.match(text):
        return "may be expanded to a home folder"
    [cwd] = scene.machine.remember(_folders, scene.action.cwd, ".")
    path = _Path(text, cwd, _places(text, scene))
    return (
        _problem_with_relative(path, wanted)
        or _problem_with_folders(path, wanted, scene)
        or _problem_with_globs(path, wanted, scene)
        or _problem_with_regexes(path, wanted)
    )


def _problem_with_relative(path: _Path, wanted: Mapping[str, Any]) -> str | None:
    if not wanted.get("relative"):
        return None
    if path.text.startswith("/") or _DRIVE.match(path.text):
        return "is not relative"
    climbs_out = path.cleaned.split("/")[0] == ".."
    if climbs_out or not all(within(place, path.cwd) for place in path.places):
        return "leads out of the working folder"
    return None


def _problem_with_folders(path: _Path, wanted: Mapping[str, Any], scene: Scene) -> str | None:
    if "within" not in wanted:
        return None
    roots = scene.machine.remember(_folders, scene.base, *wanted["within"])
    for place in path.places:
        if any(within(place, root) for root in roots):
            continue
        if place == os.path.join(path.cwd, path.cleaned):
            return f"lies outside {', '.join(roots)}"
        return f"leads to {place}, outside {', '.join(roots)}"
    return None


def _problem_with_globs(path: _Path, wanted: Mapping[str, Any], scene: Scene) -> str | None:
    if "without" not in wanted:
        return None
    places = _in_both_forms([path.written, *path.linked])
    for glob in wanted["without"]:
        globs = scene.machine.remember(_globs, scene.base, glob)
        if any(patterns.path_fits(place, globs) for place in places):
            return f"matches {glob}, which is off limits"
    return None


def _problem_with_regexes(path: _Path, wanted: Mapping[str, Any]) -> str | None:
    names = _names_for_regexes(path)
    suspects = names if wanted.get("relative") else [path.text, *names]
    for regex in wanted.get("without_regex", ()):
        if any(searches(regex, name) for name in _in_both_forms(suspects)):
            return "matches a pattern that is off limits"
    if "regex" in wanted:
        for name in names:
            if not any(searches(regex, name) for regex in wanted["regex"]):
                return "matches none of the patterns that are allowed"
    return None


def _names_for_regexes(path: _Path) -> list[str]:
    """The tidied path, and the places that its links lead to: relative, if they are in the working folder."""
    names = [os.path.normpath(path.text.replace("\\", "/"))]
    for place in path.linked:
        if within(place, path.cwd):
            names.append(os.path.relpath(place, path.cwd))
        else:
            names.append(place)
    return names
