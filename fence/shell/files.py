"""Deleting, writing and reading, by one set of path rules, whichever program or tool does it."""

import os
import re
from collections.abc import Iterator

from fence.facts import ChangeMode, Delete, How, Loss, Read, Stake, Tag, Write
from fence.shell import globs, targets
from fence.shell.call import Call
from fence.shell.holes import ANY_CHARACTER, HOLE, STAR, Hole, as_written, is_known, is_literal
from fence.stakes import assess, manifests, names, secrets
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.stakes.generated import has_generated_part
from fence.stakes.paths import name_of, within
from fence.stakes.places import is_scratch
from fence.system.budget import TOO_MUCH_ON_DISK, Look, Unanswered

_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_LONGEST_FOLLOWED = 64_000
_ALARMING = {Tag.HOME, Tag.VITAL, Tag.DEVICE, Tag.FENCE, Tag.PROJECT_ROOT, Tag.UNSURE, Tag.POLICY}
_UNSAVED = {Tag.UNCOMMITTED, Tag.PRECIOUS, Tag.SWEPT}


def delete(call: Call, word: str, *, recursive: bool = False) -> None:
    if word in ("", call.holes.blank):
        return
    how = (How.RECURSIVE,) if recursive else ()
    path = targets.absolute(word, call.state.cwd)
    target = _target(call, word, recursive=recursive)
    if target is None:
        _delete_unknown(call, path, how)
        return
    delete_target(call, target, *how)


def delete_target(call: Call, target: Target, *how: How) -> None:
    call.emit(Delete, call.describe(target.shown), *how, stake=_stake_of_delete(call, target), paths=target.paths)
    if not call.frame.host and target.pick is None and len(target.paths) <= 100:
        for gone in target.paths:
            call.disk = call.disk.with_entry(gone, Shape.MISSING)


def move_away(call: Call, word: str) -> None:
    """The content lives on, so only the loss of its place counts."""
    target = _target(call, word, recursive=True)
    if target and target.paths and not call.frame.host:
        shown, stake = call.describe(target.shown), assess.of_move(call.machine, call.disk, target)
        call.emit(Delete, shown, How.MOVE, stake=stake, paths=target.paths, summary=f"Moves {shown} away.")


def remove_committed(call: Call, word: str) -> None:
    """A removal that git itself refuses if it would lose work."""
    target = _target(call, globs.activate(word), recursive=True)
    if target and target.paths and not call.frame.host:
        tags = assess.of_move(call.machine, call.disk, target).tags - {Tag.NOTHING} | {Tag.COMMITTED}
        call.emit(
            Delete, call.describe(target.shown), stake=Stake(tags, Loss(target.paths, target.pick)), paths=target.paths
        )


def _target(call: Call, word: str, *, recursive: bool) -> Target | None:
    if selection := targets.selection_in(call.holes, call.disk, word, call.state.cwd):
        return targets.of_selection(selection, recursive=recursive)
    path = targets.absolute(word, call.state.cwd)
    return _known_target(call, path, recursive=recursive) if is_known(path) else None


def _known_target(call: Call, path: str, *, recursive: bool) -> Target:
    if not call.frame.host:
        return targets.of_path(call.disk, path, recursive=recursive)
    path = call.walk.lexical(path)
    folder = path.removesuffix("/" + STAR) or "/"
    return Target(path, (as_written(folder if recursive else path),), whole=recursive)


def _stake_of_delete(call: Call, target: Target) -> Stake:
    if call.frame.host:
        return assess.of_remote(target.paths[0], whole=target.whole, deletes=True) if target.paths else Stake()
    call.walk.spend(20)
    return assess.of_delete(call.machine, call.disk, target)


def _is_alarming(stake: Stake) -> bool:
    is_personal = Tag.ONLY_HERE in stake.tags and Tag.WORKSPACE not in stake.tags
    return is_personal or not stake.tags.isdisjoint(_ALARMING | _UNSAVED)


def _delete_unknown(call: Call, path: str, how: tuple[How, ...]) -> None:
    """The known part of a path still counts, but nothing is refused on a guess."""
    holes, shown = call.holes.within(path), call.describe(path)
    if_empty = HOLE.sub("", path)
    if_empty = if_empty and targets.absolute(if_empty, call.state.cwd)
    tail = as_written(HOLE.split(path)[-1]).removesuffix("/*").rstrip("/")

    def stake_of(known: str) -> Stake:
        return _stake_of_delete(call, _known_target(call, known, recursive=bool(how))) if known else Stake()

    stake = None
    if has_generated_part("x" + tail, "") or ("/" in tail and name_of(tail) in names.BUILD_OUTPUT):
        stake = Stake.of(Tag.REGENERABLE)
    elif all(hole.blank for hole in holes):
        stake = stake_of(if_empty)
    elif path.startswith("/") and ".." not in tail:
        filled = HOLE.sub(lambda hole: "x" if call.holes.within(hole[0])[0].plain else "", path).removesuffix(STAR)
        if is_scratch(call.machine, call.walk.lexical(filled)):
            stake = Stake.of(Tag.SCRATCH, Tag.REGENERABLE)
        else:
            stake = stake_of(HOLE.sub(lambda hole: _widest(call, hole[0]), path))
    if call.frame.stored and (stake is None or _is_alarming(stake)):
        # A project's own script knows its variables. What counts there is the slip of an empty one.
        slips = any(hole.unset or hole.blank for hole in holes) or if_empty.endswith(STAR)
        stake = stake_of(if_empty) if slips and is_known(if_empty) and is_known(call.state.cwd) else Stake()
    if stake is not None and not _is_alarming(stake):
        call.emit(Delete, shown, *how, stake=stake, paths=[path] if path.startswith("/") else [])
        return
    summary = f"Deletes {shown}, which cannot be worked out"
    if if_empty and is_known(call.state.cwd) and is_known(if_empty):
        summary += f"; if that part is empty, it is {call.describe(call.walk.lexical(if_empty))}"
    call.emit(Delete, shown, *how, Tag.UNKNOWN, summary=summary + ".")


def _widest(call: Call, hole: str) -> str:
    return ANY_CHARACTER + STAR if call.holes.within(hole)[0].plain else STAR


def write(call: Call, word: str, content: str | None, how: How = How.REPLACE) -> None:
    """`content` is the text appended, or else the file's whole text afterwards. None is unknown."""
    text = call.holes.anything if content is None else content
    if word in ("/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2"):
        call.show(text)
    elif socket := _SOCKET.match(word):
        call.send(text, socket[1])
    elif call.frame.host:
        path = as_written(call.path(word))
        stake = assess.of_remote(path, whole=False, deletes=False)
        call.emit(Write, call.describe(path), how, stake=stake, paths=[path])
        call.disk = call.disk.with_entry(path, Shape.FILE, text)
    elif word and word != "/dev/null":
        for path in one_by_one(call, word):
            _write_file(call, path, text, how)


def _write_file(call: Call, path: str, text: str, how: How) -> None:
    disk, shape = call.disk, call.disk.shape(path)
    if shape is Shape.FOLDER or path == "/dev/null":
        return
    manifest = manifests.is_manifest(path)
    before = "" if shape is Shape.MISSING else disk.read(path) if how is How.APPEND or manifest else None
    before = call.holes.anything if before is None else before if disk.overlay(path) else call.holes.admit(before)
    after = before + text if how is How.APPEND else text
    hole = call.holes.sole(text.strip())
    if shape is Shape.MISSING:
        how = How.CREATE
    elif how is How.REPLACE and (not text.strip() or (hole and hole.reverts)):
        how = How.DISCARD
    marks = [how, How.INSTALL_SCRIPT] if manifest and manifests.gains_script(path, before, after) else [how]
    if path.startswith("/") and is_known(path[:2]):
        call.walk.spend(5)
        stake = assess.of_write(call.machine, disk, path, how, after if is_known(after) else None)
        call.emit(Write, call.describe(path), *marks, stake=stake, paths=[path])
    keeps_work = how in (How.APPEND, How.EDIT)
    call.disk = disk.with_entry(path, Shape.FILE, after, disk.origin(path) if keeps_work else None)


def paths(call: Call, word: str, *, whole: bool = False) -> list[str]:
    if call.frame.host:
        return [call.path(word)]
    if is_literal(word) or targets.absolute(word, call.state.cwd).startswith("/") or len(word) == 1:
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
    call.walk.opened.extend(found)
    pieces = [_content(call, path, recursive=recursive, alone=len(found) == 1) for path in found]
    if not found and globs.has_wildcards(word) and is_known(word):
        # Keys are known by name, so that the answer does not depend on which of them exist.
        key = secrets.in_file(call.machine, call.disk, as_written(call.path(word)).replace("*", "x"))
        pieces = [_secret(call, key)] if key and key.is_key else []
    return "".join(pieces) if pieces else call.holes.anything + "\n"


def _content(call: Call, path: str, *, recursive: bool, alone: bool) -> str:
    holes, disk = call.holes, call.disk
    entry = disk.overlay(path)
    if entry and entry.text is not None and entry.origin is None:
        return entry.text
    if call.frame.host:
        nature = names.nature(path, assess.REMOTE_HOME)
        # Its settings cannot be read, so filters are tried on one that any such file might hold.
        lines = None if Tag.KEY in nature else ("SECRET_KEY=a-value-that-cannot-be-seen",)
        remote = secrets.Secret(call.describe(path), is_key=Tag.KEY in nature, lines=lines)
        return _secret(call, remote) if Tag.SECRET in nature else holes.anything + "\n"
    if call.walk.follows_reads:
        call.emit(Read, call.describe(path), stake=assess.of_read(call.machine, path), paths=[path])
    shape = disk.shape(path)
    if shape is Shape.FOLDER and not recursive:
        return ""
    found = [secret] if (secret := secrets.in_file(call.machine, disk, path)) else []
    found = found or (secrets.in_folder(call.machine, disk, path) if shape is Shape.FOLDER else [])
    if found:
        is_absent = shape is Shape.MISSING and is_literal(path) and not path.startswith("/proc/")
        return "".join(_secret(call, secret, legible=secret.is_key or not is_absent) for secret in found)
    if entry and entry.text is not None:
        return entry.text
    text = disk.read(path) if alone and (call.is_captured or not call.program) else None
    return holes.admit(text) if text is not None and len(text) <= _LONGEST_FOLLOWED else holes.anything + "\n"


def _secret(call: Call, secret: secrets.Secret, *, legible: bool = True) -> str:
    secret = secret._replace(name=call.holes.show(secret.name))
    return call.holes.add(Hole(f"<{secret.name}>", (secret,), legible)) + "\n"


def source_text(call: Call, word: str) -> tuple[str, bool] | None:
    """A script's text, and whether it was on disk before the command. None if it cannot be read."""
    path = call.path(word)
    entry = call.disk.overlay(path)
    if entry and entry.text is not None:
        return entry.text, False
    if call.frame.host or not is_literal(path):
        return None
    # Installed software is not the project's code, and is often far too large to follow.
    is_installed = has_generated_part(path, "/") or path.startswith(names.SYSTEM_PREFIXES)
    is_installed |= path.startswith(call.machine.home + "/.") and not is_scratch(call.machine, path)
    workspace = call.machine.workspace
    is_own = workspace and within(path, workspace) and not has_generated_part(path, workspace)
    text = call.disk.read(path) if is_own or not is_installed or is_scratch(call.machine, path) else None
    return None if text is None or "\0" in text[:1000] else (call.holes.admit(text), True)


def change_mode(call: Call, word: str, *how: How) -> None:
    path = targets.absolute(word, call.state.cwd)
    target = _target(call, word, recursive=True)
    if target is None:
        call.emit(ChangeMode, call.describe(path), *how, Tag.UNKNOWN)
        return
    if call.frame.host:
        stake = assess.of_remote(target.paths[0], whole=True, deletes=False) if target.paths else Stake()
    else:
        stake = assess.of_mode_change(call.machine, call.disk, target)
    reach = " and all that it holds" if How.RECURSIVE in how else ""
    shown = call.describe(target.shown)
    summary = f"Changes who may use {shown}{reach}."
    call.emit(ChangeMode, shown, *how, stake=stake, paths=target.paths, summary=summary)


def make_folder(call: Call, word: str) -> None:
    path = call.path(word)
    missing = []
    while path.startswith("/") and path != "/" and call.disk.shape(path) is Shape.MISSING:
        missing.append(path)
        path = os.path.dirname(path)
    for folder in reversed(missing[:64]):
        call.disk = call.disk.with_entry(folder, Shape.FOLDER)
