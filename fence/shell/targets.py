"""From a word to the files that it stands for."""

import os
import re

from fence.facts import Pick
from fence.shell import globs
from fence.shell.holes import ANY_CHARACTER, BRACKET, STAR, Holes, Selection, as_written, is_known, is_literal
from fence.stakes.assess import Target
from fence.stakes.disk import Disk, Shape
from fence.stakes.paths import below, upwards, within
from fence.system.budget import Unanswered

_ALL_VISIBLE = re.compile(f"(?:/{STAR}+)+/?$")
_ALL_HIDDEN = re.compile(f"/\\.(?:{BRACKET}[!^]\\.\\]|{ANY_CHARACTER}*){STAR}/?$")
_STEM = re.compile(f"[\\w.-]*\\w[\\w.-]{{2,}}[{STAR}{ANY_CHARACTER}{BRACKET}]")
_MOST_SEARCHED = 500


def absolute(word: str, cwd: str) -> str:
    return word if word.startswith("/") or not is_known(word[:1]) else f"{cwd.rstrip('/')}/{word}"


def of_path(disk: Disk, path: str, *, recursive: bool) -> Target:
    """`path` is absolute and has no holes."""
    if not globs.has_wildcards(path):
        resolved = disk.resolve(path, follow=path.endswith(("/", "/.")))
        is_refused = not recursive and disk.shape(resolved) is Shape.FOLDER
        return Target(resolved, () if is_refused else (resolved,), whole=recursive)
    shown = as_written(os.path.normpath(path))
    try:
        if recursive and (entries := _ALL_VISIBLE.search(path) or _ALL_HIDDEN.search(path)):
            above = path[: entries.start()] + "/"
            folders = globs.expand(disk, above) if globs.has_wildcards(above) else [disk.resolve(above)]
            pick = _entries_of(disk, folders, hidden=entries.re is _ALL_HIDDEN, folders_only=path.endswith("/"))
            return Target(shown, tuple(folders), pick, whole=True, named=not globs.has_wildcards(above))
        found = globs.expand(disk, path)
    except globs.TooMany:
        folder = disk.resolve(known_folder(path))
        pattern = path[len(known_folder(path)) :]
        return Target(shown, (folder,), _matching_below(folder, pattern, recursive=recursive), named=False)
    paths = tuple(match for match in found if recursive or disk.shape(match) is not Shape.FOLDER)
    # `debug-*.png` names its files nearly as well as spelling them out.
    return Target(shown, paths, whole=recursive, named=bool(_STEM.match(os.path.basename(path))))


def _matching_below(folder: str, pattern: str, *, recursive: bool) -> Pick:
    """For a glob that is too wide to expand: each file is held against it instead."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]

    def pick(path: str, _is_folder: bool) -> bool:
        if ".." in parts or not below(path, folder):
            return path != folder
        return globs.leads_to(parts, path[len(folder) :].strip("/").split("/"), or_inside=recursive)

    return pick


def _entries_of(disk: Disk, folders: list[str], *, hidden: bool, folders_only: bool) -> Pick:
    roots = {root for folder in folders for root in (folder, disk.origin(folder))}

    def pick(path: str, is_folder: bool) -> bool:
        for entry in upwards(path):
            if os.path.dirname(entry) in roots:
                fits = not folders_only or is_folder or entry != path
                return fits and os.path.basename(entry).startswith(".") == hidden
        return True

    return pick


def known_folder(path: str) -> str:
    """The part before the first name with a hole or a wildcard in it."""
    parts = path.split("/")
    known = next((index for index, part in enumerate(parts) if not is_literal(part)), len(parts))
    return "/".join(parts[:known]) or "/"


def selection_in(holes: Holes, disk: Disk, word: str, cwd: str) -> Selection | None:
    """The set of files that a word stands for, if it is built around a search's result."""
    inside = holes.within(word)
    if len(inside) != 1 or (selection := inside[0].selection) is None:
        return None
    before, _, after = word.partition(holes.add(inside[0]))
    root = selection.root
    if not selection.printed_as.startswith("/"):
        start = absolute(before + selection.printed_as, cwd)
        if not is_literal(start) or (before and not before.endswith("/")):
            return None
        root = disk.resolve(start)
    elif before:
        return None
    if root == selection.root and not after:
        return selection
    ending = after.removesuffix("/" + STAR).rstrip("/")

    def test(path: str, is_folder: bool) -> bool:
        if not path.endswith(ending):
            return False
        listed = selection.root + path[len(root) : len(path) - len(ending)]
        return os.path.lexists(listed) and selects(selection, listed, is_folder or ending.startswith("/"))

    return Selection(root, selection.printed_as, test) if is_literal(ending) else None


def selects(selection: Selection, path: str, is_folder: bool) -> bool:
    if not within(path, selection.root):
        return False
    depth = path[len(selection.root.rstrip("/")) :].count("/")
    if selection.deepest is not None and depth > selection.deepest:
        return False
    return selection.test is None or selection.test(path, is_folder)


def of_selection(selection: Selection, *, recursive: bool) -> Target:
    root = selection.root
    if selection.disposable:
        return Target(root, ())

    def pick(path: str, is_folder: bool) -> bool:
        if selects(selection, path, is_folder):
            return True
        above = upwards(os.path.dirname(path)) if recursive else ()
        return any(selects(selection, folder, True) for folder in above if within(folder, root))

    if selection.test is None and (recursive or selection.deepest is None):
        return Target(root, (root,), whole=True)
    return Target(f"files in {root}", (root,), pick, named=False)


def existing(holes: Holes, disk: Disk, word: str, cwd: str, *, whole: bool = False) -> list[str]:
    """The paths that a program given this word would open. A large set is cut short.

    A glob's `whole` set is either complete, or else Unanswered is raised.
    """
    if selection := selection_in(holes, disk, word, cwd):
        return _search(disk, selection)
    path = absolute(word, cwd)
    if not globs.has_wildcards(path):
        return [disk.resolve(path)]
    try:
        matches = globs.expand(disk, path)
    except globs.TooMany as error:
        if whole:
            raise Unanswered("it reaches more files than can be looked at") from error
        return []
    return [disk.resolve(match) for match in (matches if whole else matches[:_MOST_SEARCHED])]


def _search(disk: Disk, selection: Selection) -> list[str]:
    seen, found = [selection.root], []
    for path in seen:
        if disk.shape(path) is not Shape.FOLDER:
            found += [path] if selects(selection, path, False) else []
        elif len(seen) < _MOST_SEARCHED and not (below(path, selection.root) and _is_bulk(path)):
            seen += [os.path.join(path, name) for name in disk.names(path)[:_MOST_SEARCHED]]
    return found


def _is_bulk(folder: str) -> bool:
    return os.path.basename(folder) in (".git", "node_modules", ".venv")
