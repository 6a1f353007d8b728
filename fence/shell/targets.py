"""From a word to the files that it stands for."""

import itertools
import re

from fence.facts import Pick
from fence.shell import globs
from fence.shell.holes import ANY_CHARACTER, BRACKET, STAR, Holes, Selection, as_written, is_literal, starts_with_hole
from fence.stakes import windows
from fence.stakes.assess import Target
from fence.stakes.disk import Disk, Shape
from fence.stakes.paths import below, upwards, within
from fence.system import drives
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.system.regexes import compiled

# `folder/*`
_ALL_VISIBLE = compiled(f"(?:/{STAR}+)+/?$")
# `folder/.*`, `folder/.??*` and `folder/.[!.]*`
_ALL_HIDDEN = compiled(f"/\\.(?:{BRACKET}[!^]\\.\\]|{ANY_CHARACTER}*){STAR}/?$")
# At least three characters of a name before the first wildcard.
_STEM = compiled(f"[\\w.-]*\\w[\\w.-]{{2,}}[{STAR}{ANY_CHARACTER}{BRACKET}]")
_MOST_SEARCHED = 500
_NOT_SEARCHED = frozenset({".git", "node_modules", ".venv"})


def absolute(word: str, cwd: str) -> str:
    """A word that starts with a hole may be absolute already, so it stays as it is."""
    if on_a_drive := windows.rooted(word):
        return on_a_drive
    if drives.ARE_NATIVE:
        word = windows.with_slashes(word, cwd)
    if word.startswith("/") or starts_with_hole(word):
        return word
    return f"{cwd.rstrip('/')}/{word}"


def of_path(disk: Disk, path: str, *, recursive: bool) -> Target:
    """`path` is absolute and has no holes."""
    if not globs.has_wildcards(path):
        return _of_literal_path(disk, path, recursive=recursive)
    shown = as_written(os.path.normpath(path))
    all_entries = _ALL_VISIBLE.search(path) or _ALL_HIDDEN.search(path)
    if windows.is_out_of_sight(path) and not (recursive and all_entries):
        return Target(shown, (shown,), whole=recursive, named=False)  # Nothing there can be listed.
    try:
        if recursive and all_entries:
            return _of_all_entries(disk, path, shown, all_entries)
        return _of_glob(disk, path, shown, recursive=recursive)
    except globs.TooMany:
        known = known_folder(path)
        folder = disk.resolve(known)
        pick = _matching_below(folder, path[len(known) :], recursive=recursive)
        return Target(shown, (folder,), pick, named=False)


def _of_literal_path(disk: Disk, path: str, *, recursive: bool) -> Target:
    resolved = disk.resolve(path, follow=path.endswith(("/", "/.")))
    if not recursive and disk.shape(resolved) is Shape.FOLDER:
        return Target(resolved, ())  # The program refuses a folder.
    return Target(resolved, (resolved,), whole=recursive)


def _of_all_entries(disk: Disk, path: str, shown: str, ending: re.Match[str]) -> Target:
    """`folder/*` and `folder/.*` count as the folder itself, narrowed to its visible or its hidden entries."""
    above = path[: ending.start()] + "/"
    is_named = not globs.has_wildcards(above)
    if is_named or windows.is_out_of_sight(above):
        folders = [disk.resolve(as_written(above))]
    else:
        folders = globs.expand(disk, above)
    pick = _entries_of(disk, folders, hidden=ending[0].startswith("/."), folders_only=path.endswith("/"))
    return Target(shown, tuple(folders), pick, whole=True, named=is_named)


def _of_glob(disk: Disk, pattern: str, shown: str, *, recursive: bool) -> Target:
    paths = globs.expand(disk, pattern)
    if not recursive:
        paths = [path for path in paths if disk.shape(path) is not Shape.FOLDER]
    # `debug-*.png` names its files nearly as well as spelling them out.
    is_named = _STEM.match(os.path.basename(pattern)) is not None
    return Target(shown, tuple(paths), whole=recursive, named=is_named)


def _matching_below(folder: str, pattern: str, *, recursive: bool) -> Pick:
    """For a glob that is too wide to expand: each file is held against it instead."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]

    def pick(path: str, _is_folder: bool) -> bool:
        if ".." in parts or not below(path, folder):
            return path != folder
        names = path.removeprefix(folder).strip("/").split("/")
        return globs.leads_to(parts, names, or_inside=recursive)

    return pick


def _entries_of(disk: Disk, folders: list[str], *, hidden: bool, folders_only: bool) -> Pick:
    """Picks whatever is, or lies in, a hidden or a visible entry of these folders."""
    roots = {*folders, *map(disk.origin, folders)}

    def pick(path: str, is_folder: bool) -> bool:
        for entry in upwards(path):
            if os.path.dirname(entry) in roots:
                entry_is_file = entry == path and not is_folder
                if folders_only and entry_is_file:
                    return False
                return os.path.basename(entry).startswith(".") == hidden
        return True

    return pick


def known_folder(path: str) -> str:
    """The part before the first name with a hole or a wildcard in it."""
    known_names = itertools.takewhile(is_literal, path.split("/"))
    return "/".join(known_names) or "/"


def selection_in(holes: Holes, disk: Disk, word: str, cwd: str) -> Selection | None:
    """The set of files that a word stands for, if it is built around a search's result."""
    inside = holes.within(word)
    if len(inside) != 1:
        return None
    hole = inside[0]
    if hole.selection is None:
        return None
    before, _, after = word.partition(holes.add(hole))
    root = _root_after_prefix(disk, hole.selection, before, cwd)
    if root is None:
        return None
    if root == hole.selection.root and not after:
        return hole.selection
    ending = after.removesuffix("/" + STAR).rstrip("/")
    if not is_literal(ending):
        return None
    return _moved(hole.selection, root, ending)


def _root_after_prefix(disk: Disk, selection: Selection, prefix: str, cwd: str) -> str | None:
    """The folder that a search's lines lead into, with `prefix` before each. None if that cannot be told."""
    if selection.printed_as.startswith("/"):
        if prefix:
            return None
        return selection.root
    if prefix and not prefix.endswith("/"):
        return None
    start = absolute(prefix + selection.printed_as, cwd)
    if not is_literal(start):
        return None
    return disk.resolve(start)


def _moved(selection: Selection, root: str, ending: str) -> Selection:
    """The selected names under another root, each with `ending` after it."""

    def test(path: str, is_folder: bool) -> bool:
        if not path.endswith(ending):
            return False
        listed = selection.root + path[len(root) : len(path) - len(ending)]
        listed_is_folder = is_folder or ending.startswith("/")
        return os.path.lexists(listed) and selects(selection, listed, listed_is_folder)

    return Selection(root, selection.printed_as, test)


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
        if not recursive:
            return False
        folders_above = upwards(os.path.dirname(path))
        return any(selects(selection, folder, is_folder=True) for folder in folders_above)

    reaches_every_depth = recursive or selection.deepest is None
    if selection.test is None and reaches_every_depth:
        return Target(root, (root,), whole=True)
    return Target(f"files in {root}", (root,), pick, named=False)


def existing(holes: Holes, disk: Disk, word: str, cwd: str, *, whole: bool = False) -> list[str]:
    """The paths that a program given this word would open. A large set is cut short.

    With `whole`, a glob is never cut short: if it has too many matches, Unanswered is raised.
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
    if not whole:
        matches = matches[:_MOST_SEARCHED]
    return [disk.resolve(match) for match in matches]


def _search(disk: Disk, selection: Selection) -> list[str]:
    """The selected files among the first few hundred entries, nearest first."""
    found = []
    seen = [selection.root]
    for path in seen:  # The list grows on the way.
        if disk.shape(path) is Shape.FOLDER:
            is_skipped = below(path, selection.root) and os.path.basename(path) in _NOT_SEARCHED
            if len(seen) < _MOST_SEARCHED and not is_skipped:
                seen += [os.path.join(path, name) for name in disk.names(path)[:_MOST_SEARCHED]]
        elif selects(selection, path, is_folder=False):
            found.append(path)
    return found
