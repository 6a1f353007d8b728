"""How Windows is told to start a program. Left to itself, it looks in the current folder first, and finds no `.cmd`."""

import ctypes
import errno
import ntpath
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from fence.system.windows import api
from fence.system.windows.translation import native, to_open

assert sys.platform == "win32"

UNSEEN: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
_BATCH_FILES = (".bat", ".cmd")
_PROGRAMS = (".com", ".exe", *_BATCH_FILES)
# Programs fail in odd ways without the first, and git and Fence find the user's folders by the others.
_ALWAYS_PASSED_ON = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "TEMP", "TMP", "USERPROFILE")
_PLAIN_WORD = re.compile(r"[\w+./:@\\-]+")
_LONGEST_PATH = 32_768


class _ShellLine(tuple[str]):
    """Text that cmd is to get just as it is."""


def shell_line(line: str) -> Sequence[str]:
    return _ShellLine([line])


def arguments_for(words: Sequence[str], folder: str | None, env: Mapping[str, str] | None) -> dict[str, Any]:
    if env is not None:
        env = {name: os.environ[name] for name in _ALWAYS_PASSED_ON if name in os.environ} | dict(env)
    cwd = folder and to_open(folder)
    if isinstance(words, _ShellLine):
        return {"args": words[0], "shell": True, "cwd": cwd, "env": env}
    program = _located(words[0], cwd or ".", os.environ if env is None else env)
    if not program.lower().endswith(_BATCH_FILES):
        return {"args": [program, *words[1:]], "cwd": cwd, "env": env}
    line = " ".join(map(_for_a_batch_file, [program, *words[1:]]))
    return {"args": line, "shell": True, "cwd": cwd, "env": env}


def _located(name: str, cwd: str, env: Mapping[str, str]) -> str:
    name = native(name)
    folders = [cwd]
    if not ntpath.dirname(name):
        folders = [folder.strip('"') for folder in env.get("PATH", "").split(os.pathsep) if folder]
    endings = [""] if name.lower().endswith(_PROGRAMS) else _PROGRAMS
    for folder in folders:
        for ending in endings:
            if ntpath.isfile(found := ntpath.join(folder, name + ending)):
                return ntpath.abspath(found)
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def _for_a_batch_file(word: str) -> str:
    """Cmd reads these arguments again, and would take a bare `&` for the start of another command."""
    variables = re.findall(r"%(?=([^%:]+)[^%]*%)", word)
    if "\n" in word or any(name.upper() in (*os.environ, "CD", "CMDCMDLINE") for name in variables):
        raise OSError(errno.EINVAL, f"cmd would change the argument {word!r} of a batch file")
    if _PLAIN_WORD.fullmatch(word):
        return word
    return '"' + word.replace('"', '""') + '"'


def short_name(path: str) -> str:
    """With names such as `PROGRA~1`, on a disk that keeps them."""
    buffer = ctypes.create_unicode_buffer(_LONGEST_PATH)
    api.GetShortPathNameW(path, buffer, len(buffer))
    return buffer.value or path
