"""cmd and PowerShell, as they are reached from WSL or Git Bash."""

import base64
import itertools
import re
from contextlib import suppress

from fence.facts import Execute, How, Tag, Write
from fence.programs.options import Options
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written

_TOKEN = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;&|"',])+|[;&|\n]""")
_DELETES = ("remove-item", "ri", "rm", "rmdir", "rd", "del", "erase")
_FORMATS = ("format", "format-volume", "clear-disk", "remove-partition")
_HOME = re.compile(r"^(?:~|\$home|\$env:(?:userprofile|home)|%userprofile%|%homepath%)(?=/|$)", re.IGNORECASE)
_TEMP = re.compile(r"^(?:\$env:te?mp|%te?mp%)(?=/|$)", re.IGNORECASE)
_DOWNLOADS = re.compile(r"\b(?:iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|curl|wget)\b")


def cmd(call: Call) -> None:
    start = next((n for n, word in enumerate(call.words) if word.lower() in ("/c", "//c", "/k")), None)
    if start is not None:
        _follow(call, " ".join(call.words[start + 1 :]))


def powershell(call: Call) -> None:
    for index, word in enumerate(call.words):
        flag = word.lower()
        if len(flag) > 1 and "-command".startswith(flag):
            text = " ".join(call.words[index + 1 :])
            _follow(call, call.input() or "" if text == "-" else text)
            return
        if flag in ("-e", "-ec", "-enc", "-encodedcommand"):
            call.emit(Execute, "an encoded command", How.DECODED, summary="Runs decoded text as code.")
            with suppress(ValueError):
                _follow(call, call.holes.admit(base64.b64decode("".join(call.words[index + 1 :])).decode("utf-16-le")))
            return
    _follow(call, " ".join(word for word in call.words if not word.lower().startswith("-no")) or call.input() or "")


def taskkill(call: Call) -> None:
    for flag, name in itertools.pairwise(call.words):
        if flag.lower().lstrip("/-") == "im":
            call.run(["killall", name])


def wsl(call: Call) -> None:
    call.shell(" ".join(Options("-d -u --distribution --user --cd", in_front=True).parse(call.words).operands))


def _follow(call: Call, text: str) -> None:
    if call.executes_unseen(text):
        return
    text = as_written(text)
    code = re.sub(r"\"[^\"]*\"|'[^']*'", "", text).lower()
    if re.search(r"\b(?:iex|invoke-expression)\b", code) and _DOWNLOADS.search(code):
        call.emit(Execute, "a download", How.DOWNLOADED, summary="Runs downloaded text as code.")
    words: list[str] = []
    listed: list[str] = []
    for token in [*_TOKEN.findall(text), ";"]:
        if token not in ";&|\n":
            words.append(re.sub("[\"']", "", token))
        elif words:
            listed, words = _command(call, words, listed), []


def _command(call: Call, words: list[str], piped: list[str]) -> list[str]:
    """Returns the paths that the command lists for the next one."""
    name, *rest = words
    flags = [word.lower() for word in rest if re.fullmatch(r"-\w+(?::.*)?|/[a-zA-Z](?::.*)?", word)]
    operands = [_path(call, word) for word in rest if word.lower() not in flags]
    name = name.lower()
    if name in ("get-childitem", "gci", "ls", "dir"):
        is_narrowed = any(flag in ("-filter", "-include") for flag in flags)
        return [call.holes.anything if is_narrowed else globs.activate(f"{(operands or ['.'])[0]}/*")]
    if name in _DELETES and "-whatif" not in flags:
        recursive = any(
            flag == "/s" or (len(flag) > 1 and "-recurse".startswith(flag)) or flag == "-rf" for flag in flags
        )
        for path in operands or piped:
            files.delete(call, path, recursive=recursive)
    elif name in _FORMATS and rest:
        call.emit(Write, " ".join(rest), How.REPLACE, Tag.DEVICE, summary="Erases a drive.")
    elif name in ("get-process", "gps"):
        return operands
    elif name in ("stop-process", "spps"):
        call.run(["killall", *(operands or piped)])
    elif name in ("git", "taskkill"):
        call.run([name, *rest])
    return []


def _path(call: Call, word: str) -> str:
    path = _TEMP.sub("/tmp", _HOME.sub(lambda _: call.machine.home, word.replace("\\", "/")))
    path = re.sub(r"^([A-Za-z]):(?=/|$)", lambda drive: f"/mnt/{drive[1].lower()}", path)
    return globs.activate(re.sub(r"%\w+%|\$[\w:]+", lambda name: call.holes.add(Hole(name[0], unset=True)), path))
