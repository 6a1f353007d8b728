"""The programs of Windows, and the way into its two shells."""

import base64
import re
from contextlib import suppress

from fence.facts import Delete, DestroyResource, Execute, How, Kill, Tag, Write
from fence.programs.verbs import Fit
from fence.programs.windows import paths, walker
from fence.shell import deleting, files, globs
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.stakes import windows
from fence.stakes.disk import Shape
from fence.stakes.names import BUILD_OUTPUT
from fence.stakes.paths import name_of
from fence.stakes.places import is_scratch
from fence.system.portable import os

# diskpart takes the first three letters of a command for the whole.
_ERASING_STEP = re.compile(r"^[ \t]*(?:cle|del|for)[a-z]*\b.*", re.IGNORECASE | re.MULTILINE)
_CMD_OPTION = re.compile(r"//?(?P<letter>[a-z])(?P<setting>:\w+)?", re.IGNORECASE)


def cmd(call: Call) -> None:
    from fence.programs.windows import cmd_walk

    words = [as_written(word) for word in call.words]
    delays = False
    while words and (option := _CMD_OPTION.match(words[0])):
        attached = words.pop(0)[option.end() :]
        if attached:
            words.insert(0, attached)
        delays = delays or option[0].lower().endswith("v:on")
        if option["letter"].lower() in "ckr":
            break
    if len(words) > 1:
        text = walker.as_cmd_takes_it(walker.command_line(words))
    else:
        text = words[0] if words else call.input() or ""
    if not call.executes_unseen(text):
        cmd_walk.follow(call, text, delays=delays)


def powershell(call: Call) -> None:
    from fence.programs.windows import powershell_walk

    # All that follows `-Command` is the command, even if it starts with a dash.
    starts = [flag.position + 1 for flag in call.args.listed if flag.spellings[-1] == "-command"]
    args = call.args.options.parse([*call.words[: starts[0]], "--", *call.words[starts[0] :]]) if starts else call.args
    folder = args.value("-WorkingDirectory")
    cwd = paths.literal(call, folder) if folder else None
    if encoded := args.value("-EncodedCommand"):
        call.emit(Execute, "an encoded command", How.DECODED, summary="Runs decoded text as code.")
        with suppress(ValueError):
            powershell_walk.follow(call, call.holes.admit(base64.b64decode(encoded).decode("utf-16-le")), cwd)
    elif args.first in ("", "-"):
        powershell_walk.follow(call, call.input() or "", cwd)
    elif args.has("-File") or (not args.has("-Command") and args.first.lower().endswith(".ps1")):
        powershell_walk.follow_file(call, args.first, args.rest, cwd)
    else:
        powershell_walk.follow(call, as_written(" ".join(args.operands)), cwd)


def script(call: Call, word: str) -> None:
    """A `.ps1`, `.bat` or `.cmd` file that a Unix shell starts by its path."""
    from fence.programs.windows import cmd_walk, powershell_walk

    if word.lower().endswith(".ps1"):
        powershell_walk.follow_file(call, word, call.words, None)
    else:
        cmd_walk.follow_file(call, word, [walker.command_line([each]) for each in call.words])


def built_in(call: Call) -> None:
    """A command of PowerShell or cmd that is written as if it were a program."""
    from fence.programs.windows import cmd_walk, powershell_walk

    words = [as_written(word) for word in call.words]
    if call.program == "rd":
        cmd_walk.follow(call, walker.command_line(["rd", *words]))
    else:
        powershell_walk.follow_command(call, call.program, words)


def taskkill(call: Call) -> None:
    for name in call.args.values("/im"):
        call.run(["killall", name])


def wsl(call: Call) -> None:
    args = call.args
    folder = args.value("--cd")
    if folder and folder.startswith("~"):
        folder = call.machine.home + folder.removeprefix("~")
    if args.has("--shutdown --terminate"):
        call.emit(Kill, "WSL", How.SHUTDOWN, summary="Shuts down WSL, with every program that runs in it.")
    elif args.has("--exec"):
        call.run(args.operands, cwd=folder)
    elif len(args.operands) == 1:
        call.shell(as_written(args.first), cwd=folder)
    else:
        call.shell(as_written(walker.command_line(args.operands)), cwd=folder)


def robocopy(call: Call) -> None:
    from fence.programs.copying import mirror

    args = call.args
    if len(args.operands) < 2:
        return
    source, destination = paths.literal(call, args.first), paths.literal(call, args.second)
    if args.has("/mir /purge") and not args.has("/xx"):
        # The names after /xd and /xf are neither copied nor deleted.
        exclusions = [flag.position for flag in args.listed if flag.spellings[-1] in ("-xd", "-xf")]
        start = min(exclusions, default=len(args.words))
        spared = [word for word, position in zip(args.operands, args.positions, strict=True) if position > start]
        if not windows.is_out_of_sight(destination):
            mirror(call, None if windows.is_out_of_sight(source) else source, destination, spared)
        elif windows.is_vital(call.path(destination)):
            deleting.delete(call, destination, recursive=True)
        elif name_of(destination) not in BUILD_OUTPUT and not is_scratch(call.machine, destination):
            summary = f"Deletes whatever {args.second} holds and {args.first} lacks, which cannot be worked out."
            call.emit(Delete, args.second, How.RECURSIVE, Tag.UNKNOWN, summary=summary)
    if args.has("/move") and args.has("/e /s /mir"):
        deleting.move_away(call, source)


def forfiles(call: Call) -> None:
    from fence.programs.windows import listing
    from fence.shell.syntax.cmd import arguments

    args = call.args
    mask = args.value("/m") or "*"
    if args.has("/d") and is_known(mask):
        mask = "?" + mask if as_written(mask).startswith("*") else mask  # Only some of the files are that old.
    search = listing.Search(None if args.has("/s") else 1, ([mask],))
    found = listing.below(call, paths.literal(call, args.value("/p") or "."), search)
    command = re.sub(r"@(?:path|file|relpath)\b", lambda _: found, as_written(args.value("/c") or ""), flags=re.I)
    if command:
        call.run(arguments(command))


def change_access(call: Call) -> None:
    """icacls and takeown"""
    args = call.args
    changes = call.program == "takeown" or args.has("/grant /deny /remove /reset /setowner /inheritance")
    path = paths.pattern(call, args.value("/f") or args.first)
    if not changes or not path:
        return
    words = " ".join(call.words).lower()
    how = [How.WORLD_WRITABLE] if args.has("/grant") and re.search(r"everyone:\S*[fmw]\)?(?:\s|$)", words) else []
    if args.has("/t /r") and call.shape(path) is not Shape.FILE and not globs.has_wildcards(path):
        how.append(How.RECURSIVE)
    files.change_mode(call, path, *how)


def sdelete(call: Call) -> None:
    if not call.args.has("/c /z"):  # These wipe only free space.
        for word in call.args.operands:
            deleting.delete(call, paths.pattern(call, word), recursive=call.args.has("/s"))


def setx(call: Call) -> None:
    if len(call.args.operands) > 1:
        store_variable(call, call.args.first, call.args.second)


def store_variable(call: Call, name: str, value: str) -> None:
    """A variable is set for good. The PATH is the one that installers have built up, and that nobody can retype."""
    folders = (call.variable("PATH") or "").split(os.pathsep)
    if name.upper() == "PATH" and is_known(value) and not any(folder and folder in value for folder in folders):
        summary = "Replaces the PATH of Windows for good, and keeps none of its folders."
        call.emit(DestroyResource, "the PATH", Tag.LOCAL_DATA, summary=summary)


def diskpart(call: Call) -> None:
    steps = call.input() or ""
    if (word := call.args.value("/s")) and (found := files.source_text(call, paths.literal(call, word))):
        steps, _stored = found
    if step := _ERASING_STEP.search(as_written(steps)):
        _erase(call, f"diskpart {step[0].strip()}")


def erases_a_drive(fit: Fit) -> None:
    _erase(fit.call, " ".join(fit.call.words) or fit.call.program)


def _erase(call: Call, what: str) -> None:
    call.emit(Write, what, How.REPLACE, Tag.DEVICE, summary="Erases a drive.")
