"""Deleting, writing and reading, by one set of path rules, whichever program or tool does it."""

import os
import re
from collections.abc import Iterator

from fence.facts import ChangeMode, Delete, How, Loss, Read, Stake, Tag, Write
from fence.shell import globs, targets
from fence.shell.call import Call
from fence.shell.holes import ANY_CHARACTER, HOLE, STAR, Hole, as_written, is_known, is_literal, starts_with_hole
from fence.stakes import assess, manifests, names, secrets
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.stakes.generated import has_generated_part
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of, within
from fence.stakes.places import is_scratch
from fence.system.budget import TOO_MUCH_ON_DISK, Look, Unanswered

_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_SHOWN_OUTPUT = ("/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")
_LONGEST_FOLLOWED = 64_000
_CHARACTERS_TO_TELL_BINARY = 1000
# The model of the disk records no more than this of what one command removes or makes.
_MOST_REMOVALS_RECORDED = 100
_MOST_FOLDERS_RECORDED = 64
_STEPS_PER_DELETE = 20
_STEPS_PER_WRITE = 5
# Stands for a name that is not known, where any ordinary name would do.
_SOME_NAME = "x"
_ALARMING = {Tag.HOME, Tag.VITAL, Tag.DEVICE, Tag.FENCE, Tag.PROJECT_ROOT, Tag.UNSURE, Tag.POLICY}
_UNSAVED = {Tag.UNCOMMITTED, Tag.PRECIOUS, Tag.SWEPT}


# Deleting


def delete(call: Call, word: str, *, recursive: bool = False) -> None:
    if word in ("", call.holes.blank):
        return
    how = (How.RECURSIVE,) if recursive else ()
    target = _target(call, word, recursive=recursive)
    if target is None:
        _delete_unknown(call, targets.absolute(word, call.state.cwd), how)
    else:
        delete_target(call, target, *how)


def delete_target(call: Call, target: Target, *how: How) -> None:
    call.emit(Delete, call.describe(target.shown), *how, stake=_stake_of_delete(call, target), paths=target.paths)
    if not call.frame.host and target.pick is None and len(target.paths) <= _MOST_REMOVALS_RECORDED:
        for gone in target.paths:
            call.disk = call.disk.with_entry(gone, Shape.MISSING)


def move_away(call: Call, word: str) -> None:
    """The content lives on, so only the loss of its place counts."""
    target = _target(call, word, recursive=True)
    if target and target.paths and not call.frame.host:
        shown = call.describe(target.shown)
        stake = assess.of_move(call.machine, call.disk, target)
        call.emit(Delete, shown, How.MOVE, stake=stake, paths=target.paths, summary=f"Moves {shown} away.")


def remove_committed(call: Call, word: str) -> None:
    """A removal that git itself refuses if it would lose work."""
    target = _target(call, globs.activate(word), recursive=True)
    if target and target.paths and not call.frame.host:
        tags = assess.of_move(call.machine, call.disk, target).tags
        tags = (tags - {Tag.NOTHING}) | {Tag.COMMITTED}
        stake = Stake(tags, Loss(target.paths, target.pick))
        call.emit(Delete, call.describe(target.shown), stake=stake, paths=target.paths)


def _target(call: Call, word: str, *, recursive: bool) -> Target | None:
    """None if a hole hides which files the word stands for."""
    if selection := targets.selection_in(call.holes, call.disk, word, call.state.cwd):
        return targets.of_selection(selection, recursive=recursive)
    path = targets.absolute(word, call.state.cwd)
    if not is_known(path):
        return None
    return _known_target(call, path, recursive=recursive)


def _known_target(call: Call, path: str, *, recursive: bool) -> Target:
    if not call.frame.host:
        return targets.of_path(call.disk, path, recursive=recursive)
    path = call.walk.lexical(path)
    if not recursive:
        return Target(path, (as_written(path),))
    # Another machine's disk cannot be listed, so `folder/*` counts as the folder.
    folder = path.removesuffix("/" + STAR) or "/"
    return Target(path, (as_written(folder),), whole=True)


def _stake_of_delete(call: Call, target: Target) -> Stake:
    if not call.frame.host:
        call.walk.spend(_STEPS_PER_DELETE)
        return assess.of_delete(call.machine, call.disk, target)
    if not target.paths:
        return Stake()
    return assess.of_remote(target.paths[0], whole=target.whole, deletes=True)


# Deleting a path that has holes


def _delete_unknown(call: Call, path: str, how: tuple[How, ...]) -> None:
    """The known part of a path still counts, but nothing is refused on a guess.

    A guess that is harmless stands. Otherwise the fact says only that the target is unknown.
    """
    recursive = How.RECURSIVE in how
    shown = call.describe(path)
    stake = _guess_stake(call, path, recursive=recursive)
    if call.frame.stored and (stake is None or _is_alarming(stake)):
        stake = _stake_in_stored_script(call, path, recursive=recursive)
    if stake is None or _is_alarming(stake):
        call.emit(Delete, shown, *how, Tag.UNKNOWN, summary=_summary_of_unknown(call, path))
    elif path.startswith("/"):
        call.emit(Delete, shown, *how, stake=stake, paths=[path])
    else:
        call.emit(Delete, shown, *how, stake=stake)


def _guess_stake(call: Call, path: str, *, recursive: bool) -> Stake | None:
    """What the known parts of the path tell of its stake. None if they tell nothing."""
    after_last_hole = HOLE.split(path)[-1]
    tail = as_written(after_last_hole).removesuffix("/*").rstrip("/")
    is_build_output = "/" in tail and name_of(tail) in names.BUILD_OUTPUT
    if has_generated_part(_SOME_NAME + tail, "") or is_build_output:
        return Stake.of(Tag.REGENERABLE)
    if all(hole.blank for hole in call.holes.within(path)):
        return _stake_of_path(call, _with_holes_empty(call, path), recursive=recursive)
    if not path.startswith("/") or ".." in tail:
        return None
    shortest = _fill_holes(call, path, plain=_SOME_NAME, other="").removesuffix(STAR)
    if is_scratch(call.machine, call.walk.lexical(shortest)):
        return Stake.of(Tag.SCRATCH, Tag.REGENERABLE)
    widest = _fill_holes(call, path, plain=ANY_CHARACTER + STAR, other=STAR)
    return _stake_of_path(call, widest, recursive=recursive)


def _stake_in_stored_script(call: Call, path: str, *, recursive: bool) -> Stake:
    """A project's own script knows its variables. What counts there is the slip of an empty one."""
    if_empty = _with_holes_empty(call, path)
    may_be_empty = any(hole.unset or hole.blank for hole in call.holes.within(path))
    could_slip = may_be_empty or if_empty.endswith(STAR)
    if could_slip and is_known(if_empty) and is_known(call.state.cwd):
        return _stake_of_path(call, if_empty, recursive=recursive)
    return Stake()


def _stake_of_path(call: Call, path: str, *, recursive: bool) -> Stake:
    if not path:
        return Stake()
    return _stake_of_delete(call, _known_target(call, path, recursive=recursive))


def _is_alarming(stake: Stake) -> bool:
    is_personal = Tag.ONLY_HERE in stake.tags and Tag.WORKSPACE not in stake.tags
    return is_personal or not stake.tags.isdisjoint(_ALARMING | _UNSAVED)


def _summary_of_unknown(call: Call, path: str) -> str:
    summary = f"Deletes {call.describe(path)}, which cannot be worked out"
    if_empty = _with_holes_empty(call, path)
    if if_empty and is_known(call.state.cwd) and is_known(if_empty):
        summary += f"; if that part is empty, it is {call.describe(call.walk.lexical(if_empty))}"
    return summary + "."


def _with_holes_empty(call: Call, path: str) -> str:
    """The absolute path that is left if every hole is empty; empty itself if nothing is left."""
    rest = HOLE.sub("", path)
    if not rest:
        return ""
    return targets.absolute(rest, call.state.cwd)


def _fill_holes(call: Call, path: str, *, plain: str, other: str) -> str:
    """Puts `plain` for each hole that is never empty and never a path, and `other` for the rest."""

    def filling(found: re.Match[str]) -> str:
        (hole,) = call.holes.within(found[0])
        return plain if hole.plain else other

    return HOLE.sub(filling, path)


# Writing


def write(call: Call, word: str, content: str | None, how: How = How.REPLACE) -> None:
    """`content` is the text appended, or else the file's whole text afterwards. None is unknown."""
    if content is None:
        content = call.holes.anything
    if word in _SHOWN_OUTPUT:
        call.show(content)
    elif socket := _SOCKET.match(word):
        call.send(content, socket[1])
    elif call.frame.host:
        _write_remote_file(call, as_written(call.path(word)), content, how)
    elif word and word != "/dev/null":
        for path in one_by_one(call, word):
            _write_file(call, path, content, how)


def _write_remote_file(call: Call, path: str, text: str, how: How) -> None:
    stake = assess.of_remote(path, whole=False, deletes=False)
    call.emit(Write, call.describe(path), how, stake=stake, paths=[path])
    call.disk = call.disk.with_entry(path, Shape.FILE, text)


def _write_file(call: Call, path: str, text: str, how: How) -> None:
    disk = call.disk
    shape = disk.shape(path)
    if shape is Shape.FOLDER or path == "/dev/null":
        return
    is_manifest = manifests.is_manifest(path)
    if shape is Shape.MISSING:
        before = ""
    elif how is How.APPEND or is_manifest:
        before = _text_before_write(call, path)
    else:
        before = call.holes.anything  # Nothing depends on it, so the file is not read.
    after = before + text if how is How.APPEND else text

    if shape is Shape.MISSING:
        how = How.CREATE
    elif how is How.REPLACE and _is_blank_or_reverted(call, text):
        how = How.DISCARD
    marks = [how]
    if is_manifest and manifests.gains_script(path, before, after):
        marks.append(How.INSTALL_SCRIPT)

    has_known_start = path.startswith("/") and not starts_with_hole(path.removeprefix("/"))
    if has_known_start:
        call.walk.spend(_STEPS_PER_WRITE)
        known_text = after if is_known(after) else None
        stake = assess.of_write(call.machine, disk, path, how, known_text)
        call.emit(Write, call.describe(path), *marks, stake=stake, paths=[path])

    origin = None
    if how in (How.APPEND, How.EDIT):
        origin = disk.origin(path)  # The work that was in the file is still there.
    call.disk = disk.with_entry(path, Shape.FILE, after, origin)


def _text_before_write(call: Call, path: str) -> str:
    text = call.disk.read(path)
    if text is None:
        return call.holes.anything
    if call.disk.overlay(path):
        return text
    return call.holes.admit(text)


def _is_blank_or_reverted(call: Call, text: str) -> bool:
    """Is the new content nothing at all, or only a version from git's history?"""
    stripped = text.strip()
    if not stripped:
        return True
    hole = call.holes.sole(stripped)
    return hole is not None and hole.reverts


def change_mode(call: Call, word: str, *how: How) -> None:
    target = _target(call, word, recursive=True)
    if target is None:
        path = targets.absolute(word, call.state.cwd)
        call.emit(ChangeMode, call.describe(path), *how, Tag.UNKNOWN)
        return
    if not call.frame.host:
        stake = assess.of_mode_change(call.machine, call.disk, target)
    elif target.paths:
        stake = assess.of_remote(target.paths[0], whole=True, deletes=False)
    else:
        stake = Stake()
    shown = call.describe(target.shown)
    reach = " and all that it holds" if How.RECURSIVE in how else ""
    summary = f"Changes who may use {shown}{reach}."
    call.emit(ChangeMode, shown, *how, stake=stake, paths=target.paths, summary=summary)


def make_folder(call: Call, word: str) -> None:
    """Makes the missing folders above it too."""
    path = call.path(word)
    missing = []
    while path.startswith("/") and path != "/" and call.disk.shape(path) is Shape.MISSING:
        missing.append(path)
        path = os.path.dirname(path)
    for folder in reversed(missing[:_MOST_FOLDERS_RECORDED]):
        call.disk = call.disk.with_entry(folder, Shape.FOLDER)


# Finding and reading


def paths(call: Call, word: str, *, whole: bool = False) -> list[str]:
    """The paths that a program given this word would open. See `targets.existing` for `whole`."""
    if call.frame.host:
        return [call.path(word)]
    has_known_start = targets.absolute(word, call.state.cwd).startswith("/")
    # A lone hole may be the result of a search.
    if is_literal(word) or has_known_start or len(word) == 1:
        return targets.existing(call.holes, call.disk, word, call.state.cwd, whole=whole)
    return [call.disk.resolve(word)]


def one_by_one(call: Call, word: str) -> Iterator[str]:
    """Every path that the word stands for, for as long as the budget lasts. What is left over is asked about."""
    look = Look(call.machine.budget)
    try:
        for path in paths(call, word, whole=True):
            look.count()
            yield path
    except Unanswered:
        call.walk.note_limit(TOO_MUCH_ON_DISK, call.frame)


def read(call: Call, word: str, *, recursive: bool = False) -> str:
    """A file's content, as text with holes. Reading alone shows nothing to anyone."""
    if word in _STANDARD_INPUT:
        return call.input() or ""
    if socket := _SOCKET.match(word):
        return call.holes.add(Hole(socket[1], source=How.SOCKET))
    if word == "/dev/null":
        return ""
    found = paths(call, word)
    if not found:
        return _content_of_no_match(call, word)
    call.walk.opened.extend(found)
    pieces = [_content(call, path, recursive=recursive, alone=len(found) == 1) for path in found]
    return "".join(pieces)


def _content_of_no_match(call: Call, word: str) -> str:
    if globs.has_wildcards(word) and is_known(word):
        # Keys are known by name, so that the answer does not depend on which of them exist.
        example = as_written(call.path(word)).replace("*", _SOME_NAME)
        secret = secrets.in_file(call.machine, call.disk, example)
        if secret and secret.is_key:
            return _secret_content(call, secret)
    return _unknown_content(call)


def _content(call: Call, path: str, *, recursive: bool, alone: bool) -> str:
    """`alone` says that the word stands for no other file."""
    entry = call.disk.overlay(path)
    if entry and entry.text is not None and entry.origin is None:
        return entry.text
    if call.frame.host:
        return _remote_content(call, path)
    if call.walk.follows_reads:
        call.emit(Read, call.describe(path), stake=assess.of_read(call.machine, path), paths=[path])
    shape = call.disk.shape(path)
    if shape is Shape.FOLDER and not recursive:
        return ""
    if found := _secrets_at(call, path, shape):
        is_absent = shape is Shape.MISSING and is_literal(path) and not path.startswith("/proc/")
        return "".join(_secret_content(call, secret, legible=secret.is_key or not is_absent) for secret in found)
    if entry and entry.text is not None:
        return entry.text
    # Text that is only shown is not worth reading. With no program, it is a redirect's input.
    is_passed_on = call.is_captured or not call.program
    if alone and is_passed_on:
        text = call.disk.read(path)
        if text is not None and len(text) <= _LONGEST_FOLLOWED:
            return call.holes.admit(text)
    return _unknown_content(call)


def _remote_content(call: Call, path: str) -> str:
    nature = names.nature(path, assess.REMOTE_HOME)
    if Tag.SECRET not in nature:
        return _unknown_content(call)
    name = call.describe(path)
    if Tag.KEY in nature:
        return _secret_content(call, secrets.Secret(name, is_key=True))
    # Its settings cannot be read, so filters are tried on one that any such file might hold.
    return _secret_content(call, secrets.Secret(name, lines=("SECRET_KEY=a-value-that-cannot-be-seen",)))


def _secrets_at(call: Call, path: str, shape: Shape) -> list[secrets.Secret]:
    if secret := secrets.in_file(call.machine, call.disk, path):
        return [secret]
    if shape is Shape.FOLDER:
        return secrets.in_folder(call.machine, call.disk, path)
    return []


def _secret_content(call: Call, secret: secrets.Secret, *, legible: bool = True) -> str:
    secret = secret._replace(name=call.holes.show(secret.name))
    return call.holes.add(Hole(f"<{secret.name}>", (secret,), legible)) + "\n"


def _unknown_content(call: Call) -> str:
    return call.holes.anything + "\n"


def source_text(call: Call, word: str) -> tuple[str, bool] | None:
    """A script's text, and whether it was on disk before the command. None if it cannot be read."""
    path = call.path(word)
    entry = call.disk.overlay(path)
    if entry and entry.text is not None:
        return entry.text, False
    if call.frame.host or not is_literal(path):
        return None
    # Installed software is not the project's code, and is often far too large to follow.
    if _is_installed_software(call.machine, path):
        return None
    text = call.disk.read(path)
    if text is None or "\0" in text[:_CHARACTERS_TO_TELL_BINARY]:
        return None
    return call.holes.admit(text), True


def _is_installed_software(machine: Machine, path: str) -> bool:
    workspace = machine.workspace
    if workspace and within(path, workspace) and not has_generated_part(path, workspace):
        return False
    if is_scratch(machine, path):
        return False
    is_hidden_in_home = path.startswith(machine.home + "/.")
    return is_hidden_in_home or has_generated_part(path, "/") or path.startswith(names.SYSTEM_PREFIXES)
