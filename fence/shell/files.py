"""Writing and reading, by one set of path rules, whichever program or tool does it."""

import re
from collections.abc import Iterator

from fence.facts import ChangeMode, How, Read, Stake, Tag, Write
from fence.shell import globs, targets
from fence.shell.call import Call
from fence.shell.holes import STAR, Hole, as_written, is_known, is_literal, starts_with_hole
from fence.stakes import assess, manifests, names, own_secrets, secrets
from fence.stakes.assess import Target
from fence.stakes.disk import Shape, real_text
from fence.stakes.generated import has_generated_part
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.system.budget import TOO_MUCH_ON_DISK, Look, Unanswered
from fence.system.portable import open, os
from fence.text.secrets import finding, masks

_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_SHOWN_OUTPUT = ("/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")
_LONGEST_FOLLOWED = 64_000
_CHARACTERS_TO_TELL_BINARY = 1000
_UTF_16_MARK = "\ufffd\ufffd"  # As it looks when read as UTF-8
# The model of the disk records no more than this of what one command makes.
_MOST_FOLDERS_RECORDED = 64
_STEPS_PER_WRITE = 5
# Stands for a name that is not known, where any ordinary name would do.
SOME_NAME = "x"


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
    if shape is not Shape.MISSING and _masks_a_secret(call, path, text):
        marks.append(How.MASK)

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


def _masks_a_secret(call: Call, path: str, text: str) -> bool:
    """Would a mask come into a file that holds a secret? Of unknown text, the call's own masks may be a part."""
    brought = masks.all_in(text)
    if not is_known(text):
        brought |= call.walk.masks
    if not brought:
        return False
    before = real_text(path) or ""
    is_new = bool(brought - masks.all_in(before))
    return is_new and bool(finding.find(before, own_secrets.known(call.machine)))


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
    target = target_of(call, word, recursive=True)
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
    change = "Lets everyone write to" if How.WORLD_WRITABLE in how else "Changes who may use"
    summary = f"{change} {shown}{reach}."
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


def target_of(call: Call, word: str, *, recursive: bool) -> Target | None:
    """None if a hole hides which files the word stands for."""
    if selection := targets.selection_in(call.holes, call.disk, word, call.state.cwd):
        return targets.of_selection(selection, recursive=recursive)
    path = call.absolute(word)
    if not is_known(path):
        return None
    return known_target(call, path, recursive=recursive)


def known_target(call: Call, path: str, *, recursive: bool) -> Target:
    if not call.frame.host:
        return targets.of_path(call.disk, path, recursive=recursive)
    path = call.walk.lexical(path)
    if not recursive:
        return Target(path, (as_written(path),))
    # Another machine's disk cannot be listed, so `folder/*` counts as the folder.
    folder = path.removesuffix("/" + STAR) or "/"
    return Target(path, (as_written(folder),), whole=True)


def paths(call: Call, word: str, *, whole: bool = False) -> list[str]:
    """The paths that a program given this word would open. See `targets.existing` for `whole`."""
    if call.frame.host:
        return [call.path(word)]
    has_known_start = targets.absolute(word, call.state.cwd).startswith("/")
    # A lone hole may be the result of a search.
    if is_literal(word) or has_known_start or len(word) == 1:
        if is_known(word):
            word = call.absolute(word)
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
    call.opened.extend(found)
    pieces = [_content(call, path, recursive=recursive, alone=len(found) == 1) for path in found]
    return "".join(pieces)


def _content_of_no_match(call: Call, word: str) -> str:
    if globs.has_wildcards(word) and is_known(word):
        # Keys are known by name, so that the answer does not depend on which of them exist.
        example = as_written(call.path(word)).replace("*", SOME_NAME)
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
    if text is not None and text.startswith(_UTF_16_MARK) and path.lower().endswith(".ps1"):
        text = _as_utf_16(call.disk.origin(path) or path)
    if text is None or "\0" in text[:_CHARACTERS_TO_TELL_BINARY]:
        return None
    return call.holes.admit(text), True


def _as_utf_16(path: str) -> str | None:
    """Windows PowerShell saves text so."""
    try:
        with open(path, encoding="utf-16") as file:
            return file.read()
    except (OSError, UnicodeError):
        return None


def _is_installed_software(machine: Machine, path: str) -> bool:
    workspace = machine.workspace
    if workspace and within(path, workspace) and not has_generated_part(path, workspace):
        return False
    if is_scratch(machine, path):
        return False
    is_hidden_in_home = path.startswith(machine.home + "/.")
    return is_hidden_in_home or has_generated_part(path, "/") or path.startswith(names.SYSTEM_PREFIXES)
