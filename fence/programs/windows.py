"""cmd, PowerShell and the programs of Windows, as they are reached from WSL or Git Bash."""

import base64
import re
from contextlib import suppress
from typing import NamedTuple

from fence import programs
from fence.facts import Delete, Execute, How, Kill, Tag, Write
from fence.programs import catalogue
from fence.programs.verbs import Fit
from fence.shell import deleting, files, globs
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written
from fence.stakes.disk import Shape
from fence.stakes.names import BUILD_OUTPUT
from fence.stakes.paths import name_of

_TOKEN = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;&|"',])+|\|\||[;&|\n]""")
_SEPARATORS = (";", "&", "|", "||", "\n")
_DELETES = ("remove-item", "ri", "rm", "rmdir", "rd", "del", "erase")
_LISTS_FILES = ("get-childitem", "gci", "ls", "dir")
_LISTS_PROCESSES = ("get-process", "gps")
_STOPS_PROCESSES = ("stop-process", "spps", "kill")
_BUILT_IN = (*_DELETES, *_LISTS_FILES, *_LISTS_PROCESSES, *_STOPS_PROCESSES)
# On Windows these names stand for other commands than the ones in the catalogue.
_NOT_THE_UNIX_PROGRAM = frozenset(
    {"cat", "cd", "cp", "echo", "exit", "find", "mv", "ps", "set", "sort", "tee", "time", "timeout", "type"}
)
_HOME = re.compile(r"^(?:~|\$home|\$env:(?:userprofile|home)|%userprofile%|%homepath%)(?=/|$)", re.IGNORECASE)
_TEMP = re.compile(r"^(?:\$env:te?mp|%te?mp%)(?=/|$)", re.IGNORECASE)
_STARTS_LIKE_A_PATH = re.compile(r"[~$%]|\.\.?\\|[A-Za-z]:\\")
_REDIRECTION = re.compile(r"[\d*]?>>?")
_DOWNLOADS = re.compile(r"\b(?:iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|curl|wget)\b")
# diskpart takes the first three letters of a command for the whole.
_ERASING_STEP = re.compile(r"^[ \t]*(?:cle|del|for)[a-z]*\b.*", re.IGNORECASE | re.MULTILINE)


class _Command(NamedTuple):
    words: list[str]
    """Without their quotes."""
    is_piped: bool


def cmd(call: Call) -> None:
    if call.args.has("/c /k"):
        _follow(call, _command_line(call.args.operands))
    else:
        _follow(call, call.input() or "")


def powershell(call: Call) -> None:
    args = call.args
    if encoded := args.value("-EncodedCommand"):
        _follow_encoded(call, encoded)
    elif args.first in ("", "-"):
        _follow(call, call.input() or "")
    elif not args.has("-File"):
        _follow(call, " ".join(args.operands))


def built_in(call: Call) -> None:
    """A command of PowerShell or cmd that is written as if it were a program."""
    _follow_built_in(call, call.program, [as_written(word) for word in call.words], listed=[])


def taskkill(call: Call) -> None:
    for name in call.args.values("/im"):
        call.run(["killall", name])


def wsl(call: Call) -> None:
    args = call.args
    if args.has("--shutdown --terminate"):
        call.emit(Kill, "WSL", How.SHUTDOWN, summary="Shuts down WSL, with every program that runs in it.")
    elif args.has("--exec"):
        call.run(args.operands, cwd=_folder_for_wsl(call))
    else:
        call.shell(_command_line(args.operands), cwd=_folder_for_wsl(call))


def _folder_for_wsl(call: Call) -> str | None:
    folder = call.args.value("--cd")
    return _path(call, folder) if folder else None


def robocopy(call: Call) -> None:
    from fence.programs.copying import mirror

    args = call.args
    if len(args.operands) < 2:
        return
    source, destination = _path(call, args.first), _path(call, args.second)
    if args.has("/mir /purge") and not args.has("/xx"):
        # The names after /xd and /xf are neither copied nor deleted.
        exclusions = [flag.position for flag in args.listed if flag.spellings[-1] in ("-xd", "-xf")]
        start = min(exclusions, default=len(args.words))
        spared = [word for word, position in zip(args.operands, args.positions, strict=True) if position > start]
        if not _is_out_of_sight(call, destination):
            mirror(call, source, destination, spared)
        elif name_of(destination.rstrip("/")) not in BUILD_OUTPUT:
            summary = f"Deletes whatever {args.second} holds and {args.first} lacks, which cannot be worked out."
            call.emit(Delete, args.second, How.RECURSIVE, Tag.UNKNOWN, summary=summary)
    if args.has("/move") and args.has("/e /s /mir"):
        deleting.move_away(call, source)


def _is_out_of_sight(call: Call, path: str) -> bool:
    """On a network share, or on a drive that is not mounted here."""
    drive = re.match(r"/mnt/[a-z](?=/|$)", path)
    return path.startswith("//") or (drive is not None and call.shape(drive[0]) is Shape.MISSING)


def diskpart(call: Call) -> None:
    script = call.input() or ""
    if (word := call.args.value("/s")) and (found := files.source_text(call, _path(call, word))):
        script, _stored = found
    if step := _ERASING_STEP.search(as_written(script)):
        _erase(call, f"diskpart {step[0].strip()}")


def erases_a_drive(fit: Fit) -> None:
    _erase(fit.call, " ".join(fit.call.words) or fit.call.program)


def _erase(call: Call, what: str) -> None:
    call.emit(Write, what, How.REPLACE, Tag.DEVICE, summary="Erases a drive.")


def _command_line(words: list[str]) -> str:
    """Windows hands a program one line, in which a word with spaces is quoted. A sole word is that line already."""
    if len(words) == 1:
        return words[0]
    return " ".join(f'"{word}"' if " " in word and '"' not in word else word for word in words)


def _follow_encoded(call: Call, encoded: str) -> None:
    call.emit(Execute, "an encoded command", How.DECODED, summary="Runs decoded text as code.")
    with suppress(ValueError):
        text = base64.b64decode(encoded).decode("utf-16-le")
        _follow(call, call.holes.admit(text))


def _follow(call: Call, text: str) -> None:
    if call.executes_unseen(text):
        return
    text = as_written(text)
    code = re.sub(r"\"[^\"]*\"|'[^']*'", "", text).lower()
    if re.search(r"\b(?:iex|invoke-expression)\b", code) and _DOWNLOADS.search(code):
        call.emit(Execute, "a download", How.DOWNLOADED, summary="Runs downloaded text as code.")
    listed: list[str] = []
    printed = ""
    for (written_name, *rest), is_piped in _commands(text):
        name = programs.plain_name(written_name.replace("\\", "/").lstrip("(@"))
        if name in _BUILT_IN:
            listed = _follow_built_in(call, name, rest, listed)
        else:
            listed = []
            _hand_to_the_catalogue(call, name, rest, stdin=printed if is_piped else None)
        printed = " ".join(rest) + "\n" if name in ("echo", "write-output") else ""


def _commands(text: str) -> list[_Command]:
    commands = [_Command([], is_piped=False)]
    for token in _TOKEN.findall(text):
        if token in _SEPARATORS:
            commands.append(_Command([], is_piped=token == "|"))
        else:
            commands[-1].words.append(re.sub(r"\"([^\"]*)\"|'([^']*)'", r"\1\2", token))
    return [command for command in commands if command.words]


def _follow_built_in(call: Call, name: str, words: list[str], listed: list[str]) -> list[str]:
    """Returns the paths or the processes that the command lists for the next one."""
    flags = [word.lower() for word in words if re.fullmatch(r"-\w+(?::.*)?|//?[a-zA-Z](?::.*)?", word)]
    operands = [_path(call, word) for word in words if word.lower() not in flags]
    if name in _LISTS_FILES:
        if "-filter" in flags or "-include" in flags:
            return [call.holes.anything]
        folder = operands[0] if operands else "."
        return [globs.activate(f"{folder}/*")]
    if name in _LISTS_PROCESSES:
        return operands
    if "-whatif" in flags:
        return []
    if name in _STOPS_PROCESSES:
        call.run(["killall", *(operands or listed)])
    else:
        recursive = any(flag in ("/s", "//s", "-rf") or _abbreviates(flag, "-recurse") for flag in flags)
        for path in operands or listed:
            deleting.delete(call, path, recursive=recursive)
    return []


def _abbreviates(flag: str, full_name: str) -> bool:
    return len(flag) > 1 and full_name.startswith(flag)


def _hand_to_the_catalogue(call: Call, name: str, words: list[str], stdin: str | None) -> None:
    if name in _NOT_THE_UNIX_PROGRAM or not catalogue.find(name):
        return
    arguments = []
    for word in words:
        if _REDIRECTION.match(word):
            break
        arguments.append(_path(call, word) if _STARTS_LIKE_A_PATH.match(word) else word)
    call.run([name, *arguments], stdin=stdin)


def _path(call: Call, word: str) -> str:
    """A Windows path as WSL sees it."""
    path = word.replace("\\", "/")
    path = _HOME.sub(lambda _: call.machine.home, path)
    path = _TEMP.sub("/tmp", path)
    path = re.sub(r"^([A-Za-z]):(?=/|$)", lambda drive: f"/mnt/{drive[1].lower()}", path)
    path = re.sub(r"%\w+%|\$[\w:]+", lambda variable: call.holes.add(Hole(variable[0], unset=True)), path)
    return globs.activate(path)
