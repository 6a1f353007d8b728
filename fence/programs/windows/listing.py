"""The files that `dir`, `Get-ChildItem` and their kin reach."""

from collections.abc import Sequence
from typing import NamedTuple

from fence.programs.windows import paths
from fence.shell import deleting, globs, targets
from fence.shell.call import Call
from fence.shell.holes import STAR, Hole, Selection, as_written, is_known, is_literal
from fence.stakes import windows
from fence.stakes.disk import Shape
from fence.stakes.paths import name_of
from fence.system.portable import os


class Search(NamedTuple):
    deepest: int | None = 1
    """None reaches every depth."""
    filters: tuple[Sequence[str], ...] = ()
    """A name must fit one pattern of each."""
    excluded: Sequence[str] = ()
    only: Shape | None = None
    hidden: bool = True
    """Whether it enters `.git`, which git hides on Windows too."""


def fits(name: str, pattern: str) -> bool:
    """A pattern that is not known may fit anything."""
    if not is_known(pattern) or as_written(pattern) == "*.*":
        return True
    return globs.fits(name, as_written(pattern).replace("\\", "\\\\"), caseless=True)


def of_word(call: Call, path: str, search: Search) -> str:
    """What stands for the entries of a folder, or for those that a pattern's last part matches."""
    folder, name = paths.split(path)
    if globs.has_wildcards(name):
        if search._replace(hidden=True) == Search() and name != STAR:
            return path
        return below(call, folder, search._replace(filters=(*search.filters, [name])))
    if call.shape(path) is Shape.FILE:
        return path
    return below(call, path, search)


def below(call: Call, folder: str, search: Search) -> str:
    filters = [patterns for patterns in search.filters if patterns and not _takes_any_name(patterns)]
    root = call.path(folder)
    is_every_depth = search.deepest is None and not filters
    if not is_literal(root) or call.frame.host or (windows.is_out_of_sight(root) and not is_every_depth):
        return paths.join(folder, globs.activate(filters[0][0]) if filters else STAR)
    root = call.disk.origin(root) or root

    def test(path: str, is_folder: bool) -> bool:
        if path == root or search.only is (Shape.FILE if is_folder else Shape.FOLDER):
            return False
        if not search.hidden and ".git" in path.removeprefix(root).split("/"):
            return False
        name = name_of(path)
        if any(is_known(pattern) and fits(name, pattern) for pattern in search.excluded):
            return False
        return all(any(fits(name, pattern) for pattern in patterns) for patterns in filters)

    takes_every_file = search.only is None or (search.only is Shape.FILE and search.deepest is None)
    is_whole = takes_every_file and not filters and not search.excluded
    selection = Selection(root, root, None if is_whole else test, search.deepest)
    return call.holes.add(Hole(os.path.join(call.describe(root), "…"), selection=selection))


def _takes_any_name(patterns: Sequence[str]) -> bool:
    return any(as_written(pattern) in ("*", "*.*") for pattern in patterns)


def delete(call: Call, word: str, *, recursive: bool) -> None:
    """On Windows, `*` also matches a name that starts with a dot."""
    deleting.delete(call, word, recursive=recursive)
    folder, name = paths.split(word)
    if name == STAR and is_literal(folder) and not windows.is_out_of_sight(folder):
        hidden = paths.join(folder, "." + STAR)
        if targets.existing(call.holes, call.disk, hidden, call.state.cwd):
            deleting.delete(call, hidden, recursive=recursive)


def as_bare_names(call: Call, word: str) -> str:
    """The same files, without their folder."""
    hole = call.holes.sole(word)
    if hole is None:
        return paths.split(word)[1]
    if hole.selection is None:
        return word
    return call.holes.add(hole._replace(selection=hole.selection._replace(printed_as="")))
