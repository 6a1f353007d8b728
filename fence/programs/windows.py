"""cmd and PowerShell, as they are reached from WSL or Git Bash."""

import base64
import itertools
import re
from contextlib import suppress

from fence.facts import Execute, How, Tag, Write
from fence.programs.options import Options
from fence.shell import deleting, globs
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written

WSL = Options("-d -u --distribution --user --cd", in_front=True)
_TOKEN = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;&|"',])+|[;&|\n]""")
_SEPARATORS = (";", "&", "|", "\n")
_DELETES = ("remove-item", "ri", "rm", "rmdir", "rd", "del", "erase")
_FORMATS = ("format", "format-volume", "clear-disk", "remove-partition")
_HOME = re.compile(r"^(?:~|\$home|\$env:(?:userprofile|home)|%userprofile%|%homepath%)(?=/|$)", re.IGNORECASE)
_TEMP = re.compile(r"^(?:\$env:te?mp|%te?mp%)(?=/|$)", re.IGNORECASE)
_DOWNLOADS = re.compile(r"\b(?:iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|curl|wget)\b")


def cmd(call: Call) -> None:
    for index, word in enumerate(call.words):
        if word.lower() in ("/c", "//c", "/k"):
            _follow(call, " ".join(call.words[index + 1 :]))
            return


def powershell(call: Call) -> None:
    for index, word in enumerate(call.words):
        flag = word.lower()
        if _abbreviates(flag, "-command"):
            text = " ".join(call.words[index + 1 :])
            if text == "-":
                text = call.input() or ""
            _follow(call, text)
            return
        if flag in ("-e", "-ec", "-enc", "-encodedcommand"):
            _follow_encoded(call, "".join(call.words[index + 1 :]))
            return
    # Such as -NoProfile and -NonInteractive
    without_switches = [word for word in call.words if not word.lower().startswith("-no")]
    _follow(call, " ".join(without_switches) or call.input() or "")


def _abbreviates(flag: str, full_name: str) -> bool:
    return len(flag) > 1 and full_name.startswith(flag)


def _follow_encoded(call: Call, encoded: str) -> None:
    call.emit(Execute, "an encoded command", How.DECODED, summary="Runs decoded text as code.")
    with suppress(ValueError):
        text = base64.b64decode(encoded).decode("utf-16-le")
        _follow(call, call.holes.admit(text))


def taskkill(call: Call) -> None:
    for flag, name in itertools.pairwise(call.words):
        if flag.lower().lstrip("/-") == "im":
            call.run(["killall", name])


def wsl(call: Call) -> None:
    call.shell(" ".join(WSL.parse(call.words).operands))


def _follow(call: Call, text: str) -> None:
    if call.executes_unseen(text):
        return
    text = as_written(text)
    code = re.sub(r"\"[^\"]*\"|'[^']*'", "", text).lower()
    if re.search(r"\b(?:iex|invoke-expression)\b", code) and _DOWNLOADS.search(code):
        call.emit(Execute, "a download", How.DOWNLOADED, summary="Runs downloaded text as code.")
    listed: list[str] = []
    for words in _commands(text):
        listed = _command(call, words, piped=listed)


def _commands(text: str) -> list[list[str]]:
    """The words of each command, without their quotes."""
    commands: list[list[str]] = [[]]
    for token in _TOKEN.findall(text):
        if token in _SEPARATORS:
            commands.append([])
        else:
            commands[-1].append(re.sub("[\"']", "", token))
    return [words for words in commands if words]


def _command(call: Call, words: list[str], piped: list[str]) -> list[str]:
    """Returns the paths or the processes that the command lists for the next one."""
    name, rest = words[0].lower(), words[1:]
    flags = [word.lower() for word in rest if re.fullmatch(r"-\w+(?::.*)?|/[a-zA-Z](?::.*)?", word)]
    operands = [_path(call, word) for word in rest if word.lower() not in flags]
    if name in ("get-childitem", "gci", "ls", "dir"):
        if "-filter" in flags or "-include" in flags:
            return [call.holes.anything]
        folder = operands[0] if operands else "."
        return [globs.activate(f"{folder}/*")]
    if name in _DELETES and "-whatif" not in flags:
        recursive = any(flag in ("/s", "-rf") or _abbreviates(flag, "-recurse") for flag in flags)
        for path in operands or piped:
            deleting.delete(call, path, recursive=recursive)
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
    """A Windows path as WSL sees it."""
    path = word.replace("\\", "/")
    path = _HOME.sub(lambda _: call.machine.home, path)
    path = _TEMP.sub("/tmp", path)
    path = re.sub(r"^([A-Za-z]):(?=/|$)", lambda drive: f"/mnt/{drive[1].lower()}", path)
    path = re.sub(r"%\w+%|\$[\w:]+", lambda variable: call.holes.add(Hole(variable[0], unset=True)), path)
    return globs.activate(path)
