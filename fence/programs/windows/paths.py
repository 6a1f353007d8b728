"""The words of a Windows program, as paths and patterns that the shared helpers take."""

import re

from fence.shell.call import Call
from fence.shell.holes import ANY_CHARACTER, BRACKET, STAR, as_written, is_literal
from fence.stakes import windows
from fence.stakes.disk import Shape
from fence.system.portable import os

_WILDCARDS = str.maketrans({"*": STAR, "?": ANY_CHARACTER})
_SET = re.compile(r"\[(?=[^\]/]+\])")
# Windows drops the spaces and the dots at the end of a name.
_IGNORED_ENDING = re.compile(r"(?<=\w)\.+$")
_MOST_NAMES_RESPELLED = 40


def literal(call: Call, word: str) -> str:
    """An absolute path, unless it starts with a hole."""
    if not word or call.holes.sole(word):
        return word
    word = _IGNORED_ENDING.sub("", word.rstrip(" ") or word)
    path = call.absolute(windows.in_a_windows_shell(word, call.state.cwd))
    if not path.startswith("/") or call.frame.host:
        return path
    return _with_the_case_on_disk(call, path)


def pattern(call: Call, word: str, *, sets: bool = False) -> str:
    """As `literal`, but with wildcards. Only PowerShell knows `sets` such as `[a-z]`."""
    path = windows.in_a_windows_shell(as_written(word), call.state.cwd)
    path = re.sub(r"(?<![^/])\*\.\*$", "*", path).translate(_WILDCARDS)
    if sets:
        path = _SET.sub(BRACKET, path)
    return literal(call, path)


def _with_the_case_on_disk(call: Call, path: str) -> str:
    """Windows finds `documents` where the disk has `Documents`."""
    names = path.split("/")
    if len(names) > _MOST_NAMES_RESPELLED or os.path.lexists(path):
        return path
    folder = "/"
    for index, name in enumerate(names):
        if not is_literal(name):
            break
        if call.disk.shape(call.disk.resolve(os.path.join(folder, name))) is Shape.MISSING:
            # At the top lie the folders of Unix, which a Windows path does not mean.
            entries = call.disk.names(call.disk.resolve(folder)) if folder != "/" else []
            alike = [entry for entry in entries if entry.lower() == name.lower()]
            if not alike:
                break
            names[index] = alike[0]
        folder = os.path.join(folder, names[index])
    return "/".join(names)


def join(folder: str, name: str) -> str:
    """The folder is kept even if the name starts at the root, as in `Join-Path`."""
    return folder.rstrip("\\/") + "/" + name.lstrip("\\/")


def split(path: str) -> tuple[str, str]:
    """The folder and the last name."""
    folder, slash, name = path.replace("\\", "/").rstrip("/").rpartition("/")
    if slash and (not folder or folder.endswith(":")):
        folder += "/"
    return folder, name
