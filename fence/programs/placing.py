"""Putting a copy of a file or a folder somewhere, by one set of rules, whichever program does it."""

import re
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from fence.facts import How, Write
from fence.shell import deleting, files
from fence.shell.call import Call
from fence.shell.holes import is_known, is_literal
from fence.stakes import assess
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.stakes.paths import below, name_of, rebased, within
from fence.system.portable import os

# When one folder is merged into another, so many entries are followed one by one, the nearest first.
_MOST_MERGED = 300
UNIQUE = ""
"""In place of a suffix, for a backup that gets a new name each time."""


class Manner(NamedTuple):
    """How a program treats what it finds in its way."""

    skips: Callable[[str, str], bool] = lambda _source, _landing: False
    backup_suffix: str | None = None
    follows_links: Callable[[str], bool] = lambda _source: False
    """Is what this link in a source folder leads to copied, and not the link?"""
    writes_through_links: bool = False
    enters_linked_folders: bool = False
    merges_folders: bool = True
    refuses_the_same_file: bool = False
    """It does not put a link in place of the file that the link leads to."""
    replaces_files_with_folders: bool = False
    is_partial: bool = False
    """It may leave out some of a folder, so that the copy is no backup."""
    moves: bool = False


def place(call: Call, source: str, destination: str, manner: Manner) -> None:
    """`source` is an absolute path, and `destination` a word."""
    if call.shape(destination) is None:
        if not is_known(destination) or is_literal(destination):
            files.write(call, destination, files.read(call, source))
        return
    root = call.path(destination, follow=False)
    copies_before = call.disk.copies
    pending = deque([(source, root)])
    for _ in range(_MOST_MERGED):
        if not pending:
            break
        inner, landing = pending.popleft()
        if below(landing, source) and not manner.moves:
            # Whether a file is copied before it is overwritten is a matter of order, so no copy counts as a backup.
            call.disk = call.disk._replace(copies=copies_before)
        # A folder that is copied into itself leaves out its own copy.
        if inner == source or inner != root:
            pending.extend(_place_one(call, inner, landing, manner))
    if below(root, source) and not manner.moves:
        call.disk = call.disk._replace(copies=copies_before)
    if pending and manner.backup_suffix is None:
        _overwrite_the_rest(call, source, call.path(root), manner)


def _place_one(call: Call, source: str, landing: str, manner: Manner) -> list[tuple[str, str]]:
    """Returns the entries that are still to be placed, if a folder meets a folder."""
    if manner.skips(source, landing):
        return []
    disk = call.disk
    if disk.shape(source) is Shape.LINK and manner.follows_links(source):
        source = call.path(source)
    is_folder = disk.shape(source) is Shape.FOLDER
    if is_folder and manner.merges_folders and _is_entered(call, landing, manner):
        if call.path(landing) == source:
            return []
        return [(os.path.join(source, name), os.path.join(landing, name)) for name in disk.names(source)]

    is_plain_file = disk.shape(source) in (Shape.FILE, Shape.MISSING)
    path = call.path(landing, follow=is_plain_file and manner.writes_through_links)
    is_the_same_file = path in (source, call.path(source)) and manner.refuses_the_same_file
    if path == source or is_the_same_file or (not manner.merges_folders and within(path, source)):
        return []
    if _makes_room(call, path, manner, for_a_folder=is_folder):
        _put(call, source, path, manner)
    return []


def _is_entered(call: Call, landing: str, manner: Manner) -> bool:
    return call.disk.shape(call.path(landing, follow=manner.enters_linked_folders)) is Shape.FOLDER


def _makes_room(call: Call, path: str, manner: Manner, *, for_a_folder: bool) -> bool:
    """Takes away what cannot simply be overwritten. False if the program gives up instead."""
    shape = call.disk.shape(path)
    if shape is Shape.MISSING:
        return True
    if shape is Shape.FOLDER:
        fits = for_a_folder and not call.disk.names(path)
    else:
        fits = not for_a_folder or manner.replaces_files_with_folders
    if manner.backup_suffix is not None and (fits or not manner.merges_folders):
        back_up(call, path, manner.backup_suffix)
        return True
    if fits and (for_a_folder or shape is Shape.LINK):
        deleting.delete(call, path, recursive=True)
    return fits


def back_up(call: Call, path: str, suffix: str) -> None:
    """Moves a file out of the way. An earlier backup of the same name is lost."""
    backup = path + (suffix or f".~{call.walk.fresh_number()}~")
    if is_literal(backup) and call.disk.shape(backup) is Shape.FILE:
        files.write(call, backup, None)
    call.disk = call.disk.with_copy(path, backup).with_entry(path, Shape.MISSING)


def _put(call: Call, source: str, path: str, manner: Manner) -> None:
    shape = call.disk.shape(source)
    # A file that an earlier command on the line has deleted counts too.
    replaces = call.disk.shape(path) is not Shape.MISSING or os.path.lexists(path)
    files.write(call, path, _copied_text(call, source, replaces=replaces), _how(call, source, path))
    if shape is Shape.FOLDER and manner.is_partial:
        call.disk = call.disk.with_entry(path, Shape.FOLDER)
        return
    if shape is not Shape.MISSING and not source.startswith("/dev/"):
        call.disk = call.disk.with_copy(source, path)
    if manner.moves:
        call.disk = call.disk.with_entry(source, Shape.MISSING)


def _copied_text(call: Call, source: str, *, replaces: bool) -> str | None:
    """None for a folder. The real text is read only where it replaces a file, whose loss depends on it."""
    text = files.read(call, source)
    is_as_on_disk = not call.disk.overlay(source) and source != "/dev/null"
    if replaces and is_as_on_disk and not call.holes.secrets(text):
        text = call.holes.admit(call.disk.read(source) or text)
    if not text and call.shape(source) is Shape.FOLDER:
        return None
    return text


def _how(call: Call, source: str, destination: str) -> How:
    """A backup or a draft of a file is an edit of it. Another project file simply wipes it out."""
    workspace = call.machine.workspace
    is_project_file = workspace and within(source, workspace) and not call.disk.overlay(source)
    stem = name_of(destination).lstrip(".").partition(".")[0]
    is_draft = stem in name_of(source) or re.search(r"tmp|temp|new|bak|orig", name_of(source))
    if is_project_file and os.path.lexists(source) and not is_draft:
        return How.DISCARD
    return How.REPLACE


def _overwrite_the_rest(call: Call, source: str, root: str, manner: Manner) -> None:
    """One fact for all the files in a large folder that the copy lands on."""
    disk = call.disk

    def is_overwritten(path: str, is_folder: bool) -> bool:
        counterpart = rebased(path, root.rstrip("/"), source.rstrip("/"))
        if is_folder or not within(path, root) or disk.shape(counterpart) not in (Shape.FILE, Shape.LINK):
            return False
        return not manner.skips(counterpart, path)

    stake = assess.of_delete(call.machine, disk, Target(root, (root,), is_overwritten, named=False))
    call.emit(Write, f"files in {call.describe(root)}", How.REPLACE, stake=stake, paths=[root])


def status_of(call: Call, path: str) -> os.stat_result | None:
    """Of a file that is as it is on today's disk. None for any other."""
    if call.disk.overlay(path):
        return None
    try:
        return os.lstat(path)
    except (OSError, ValueError):
        return None


def is_agreed_to(call: Call) -> bool:
    """May a question such as `cp -i` asks get a yes? With no input it gets none."""
    if not call.frame.stdin:
        return False
    answers = call.frame.stdin.fork().rest()
    return not is_known(answers) or bool(re.search(r"(?im)^\s*[ya]", answers))
