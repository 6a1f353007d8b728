"""The commands that belong to cmd itself."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from fence import programs
from fence.programs import credentials
from fence.programs.windows import listing, paths, walker
from fence.programs.windows.signatures import UNIX_PROGRAMS
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import as_written, is_literal
from fence.shell.state import Input, Result
from fence.shell.syntax import cmd
from fence.stakes.disk import Shape
from fence.stakes.paths import at_home

if TYPE_CHECKING:
    from fence.programs.windows.cmd_walk import Cmd

# No space is needed in `rd/s`, `cd..`, `cd\` and `echo.`.
_NAME = re.compile(r"(?:cd|chdir)(?=[.\\])|echo(?=[.:(])|[a-z]+(?=[\s/,;=\"]|$)", re.IGNORECASE)
_SWITCHES = re.compile(r"(?://?(?:-?[a-z?]|[aot]:?-?[a-z-]{1,4}(?<!tmp)(?<!opt)))+", re.IGNORECASE)
_DRIVE = re.compile(r"[A-Za-z]:")
_FIRST_WORD = re.compile(r'\s*(?:"[^"]*"?|[^\s"])*\s*')
_WORD_AS_WRITTEN = re.compile(r'(?:"[^"]*"?|[^\s",;=])+')
_START_OPTIONS = re.compile(r'\s*(?:"[^"]*"\s+)?(?:/d\s*(?P<folder>"[^"]*"|\S+)\s+|/\w+\s+)*', re.IGNORECASE)
_CMD_OPTIONS = re.compile(r"((?:/[^ck\s]\S*\s*)*)/[ck]\s*", re.IGNORECASE)
_LONGEST_VALUE = 8191
_WITHOUT_EFFECT = ("title", "cls", "color", "pause", "ver", "vol", "prompt", "endlocal", "break", "shift", "timeout")


class _Line(NamedTuple):
    text: str
    """All that follows the command's name."""
    switches: list[str]
    """In lower case, without the slash."""
    operands: list[str]
    stdin: str | None


def run(shell: "Cmd", text: str, stdin: str | None) -> str:
    """Follows one expanded command, and returns what it prints."""
    text = text.lstrip(" \t@")
    found = _NAME.match(text)
    name = found[0].lower() if found else ""
    line = _sorted(text[len(name) :], stdin)
    if _DRIVE.fullmatch(text.strip()):
        name, line = "cd", _sorted(f"/d {text}", stdin)
    if name in _WITHOUT_EFFECT or (name in _ON_FILES and "?" in line.switches):
        return ""
    if name in _ON_THE_SHELL:
        output = _ON_THE_SHELL[name](shell, line)
        shell.last = Result(shell.state, shell.state)
        return output or ""
    if name in _ON_FILES:
        with shell.command(name, cmd.words(line.text)) as call:
            return _ON_FILES[name](call, line) or ""
    return _program(shell, text, stdin)


def _sorted(text: str, stdin: str | None) -> _Line:
    switches, operands = [], []
    for word in cmd.words(text):
        if _SWITCHES.fullmatch(word):
            switches += re.findall(r"[^/]+", word.lower().replace(":", ""))
        else:
            operands.append(word)
    return _Line(text, switches, operands, stdin)


def _program(shell: "Cmd", text: str, stdin: str | None) -> str:
    words = cmd.arguments(text)
    if not words:
        return ""
    name = words[0]
    rest = _FIRST_WORD.sub("", text, count=1)
    is_batch_file = name.lower().endswith((".bat", ".cmd"))
    for file in [name] if is_batch_file else [f"{name}.bat", f"{name}.cmd"]:
        if (output := shell.batch_file(file, _WORD_AS_WRITTEN.findall(rest))) is not None:
            return output
    if programs.plain_name(paths.split(name)[1]) == "cmd" and (options := _CMD_OPTIONS.match(rest)):
        words = [name, *options[1].split(), "/c", walker.as_cmd_takes_it(rest[options.end() :])]
    elif not is_batch_file and not shell.call.executes_unseen(name):
        if programs.plain_name(name) in UNIX_PROGRAMS:
            # Git for Windows has these, and they expand a `~` themselves.
            words = [at_home(word, shell.call.machine.home) for word in words]
        words = [word if " " in word else globs.activate(word) for word in words]
    return shell.run_program(words, stdin)


# Commands that change the shell


def _echo(_shell: "Cmd", line: _Line) -> str:
    return "" if line.text.strip().lower() in ("on", "off") else line.text[1:] + "\n"


def _set(shell: "Cmd", line: _Line) -> str:
    text = line.text.lstrip()
    is_computed = text.lower().startswith(("/a", "/p"))
    if is_computed:
        text = text[len("/a") :].lstrip()
    if text.startswith('"'):
        text = text[1:].rpartition('"')[0] or text[1:]
    name, assigns, value = text.partition("=")
    if not assigns:
        return _variables_starting_with(shell, name.strip())
    if is_computed:
        value = shell.number() if "a" in line.switches else shell.unknown(f"%{name}%", line.stdin or "")
    shell.set_environment(name, value if len(value) <= _LONGEST_VALUE else shell.holes.anything)
    return ""


def _variables_starting_with(shell: "Cmd", start: str) -> str:
    with shell.command("set") as call:
        everything = credentials.environment(call)
        return matching_lines(call, everything, ["^" + re.escape(start)]) if start else everything


def _setlocal(shell: "Cmd", line: _Line) -> None:
    shell.delays = shell.delays or "enabledelayedexpansion" in line.text.lower()


def _call(shell: "Cmd", line: _Line) -> str:
    text = line.text.strip()
    if text.startswith(":"):
        label, *arguments = _WORD_AS_WRITTEN.findall(text)
        return shell.subroutine(label[1:].lower(), arguments)
    return _nested(shell, text, line.stdin)


def _nested(shell: "Cmd", text: str, stdin: str | None) -> str:
    with shell.inside(shell.frame._replace(depth=shell.frame.depth + 1)):
        return run(shell, text, stdin) if shell.walk.may_enter(shell.frame) else ""


def _start(shell: "Cmd", line: _Line) -> None:
    options = _START_OPTIONS.match(line.text)
    assert options is not None
    cwd = shell.state.cwd
    if options["folder"]:
        shell.state = shell.state._replace(cwd=paths.literal(shell.call, options["folder"].strip('"')))
    _nested(shell, line.text[options.end() :], None)
    shell.state = shell.state._replace(cwd=cwd)


def _goto(shell: "Cmd", line: _Line) -> None:
    if line.operands and shell.arguments is not None:
        shell.goto(line.operands[0].lstrip(":").lower())


def _exit(shell: "Cmd", line: _Line) -> None:
    if "b" in line.switches and shell.arguments is not None:
        shell.goto("eof")
    else:
        shell.jump(shell.exits)


# Commands on files


def _folder(call: Call, line: _Line) -> str:
    """`cd` needs no quotes around a name with spaces."""
    return paths.pattern(call, " ".join(line.operands))


def _cd(call: Call, line: _Line) -> str:
    if not line.operands:
        return call.state.cwd + "\n"
    walker.enter(call, _folder(call, line))
    return ""


def _rd(call: Call, line: _Line) -> None:
    """Without `/s` it removes only an empty folder."""
    if "s" in line.switches:
        for word in line.operands:
            path = paths.pattern(call, word)
            if call.shape(path) is not Shape.FILE:
                listing.delete(call, path, recursive=True)


def _del(call: Call, line: _Line) -> None:
    """Given a folder, it deletes the files in it. With `/s`, a name is sought at every depth."""
    for word in line.operands:
        path = paths.pattern(call, word)
        is_folder = call.shape(path) is Shape.FOLDER or word.endswith("\\")
        if is_folder:
            path = paths.pattern(call, paths.join(word, "*"))
        folder, name = paths.split(path)
        if "s" in line.switches and folder and is_literal(as_written(name)):
            search = listing.Search(None, ([name],), only=Shape.FILE, hidden=False)
            listing.delete(call, listing.below(call, folder, search), recursive=True)
        else:
            listing.delete(call, path, recursive=False)


def _dir(call: Call, line: _Line) -> str:
    if "b" not in line.switches:
        return call.holes.anything + "\n"
    only = None
    if "ad" in line.switches or "a-d" in line.switches:
        only = Shape.FOLDER if "ad" in line.switches else Shape.FILE
    search = listing.Search(None if "s" in line.switches else 1, only=only, hidden=False)
    lines = []
    for word in line.operands or ["."]:
        path = paths.pattern(call, word)
        folder, name = paths.split(path)
        if "s" in line.switches and call.shape(path) is Shape.MISSING:
            lines.append(listing.below(call, folder, search._replace(filters=([name],))))
        elif "s" in line.switches:
            lines.append(listing.of_word(call, path, search))
        else:
            lines.append(listing.as_bare_names(call, listing.of_word(call, path, search)))
    return "".join(f"{each}\n" for each in lines)


def _type(call: Call, line: _Line) -> str:
    words = [word for word in line.operands if word.lower() != "nul"]
    if not line.operands:
        return line.stdin or ""
    return "".join(files.read(call, paths.pattern(call, word)) for word in words)


def _find(call: Call, line: _Line) -> str:
    """`find` and `findstr`"""
    phrases = re.findall(r'/c:("[^"]*"|\S+)', line.text, re.IGNORECASE)
    operands = [word for word in line.operands if not word.lower().startswith("/c:")]
    patterns = [re.escape(phrase.strip('"')) for phrase in phrases]
    if operands and not phrases:
        patterns = operands.pop(0).split()
    if "c" in line.switches or "m" in line.switches:
        return call.holes.anything + "\n"
    # A search of many files is no read of the secrets among them.
    named = [word for word in operands if not paths.split(word)[1].startswith("*")]
    text = _type(call, line._replace(operands=named))
    return matching_lines(call, text, patterns, inverted="v" in line.switches)


def matching_lines(call: Call, text: str, patterns: list[str], *, inverted: bool = False) -> str:
    """What stands for the lines that get through, as grep would have it."""
    grep = Call(call.walk, call.state._replace(output=""), call.frame._replace(stdin=Input(text)), call.invocation)
    words = ["-iE", *(f"--regexp={pattern}" for pattern in patterns)]
    programs.act_as(grep, "grep", [*words, "-v"] if inverted else words)
    return grep.state.output


def _copy(call: Call, line: _Line) -> None:
    sources = [word for word in line.operands if word != "+"]
    destination = paths.literal(call, sources.pop() if len(sources) > 1 else ".")
    if [word.lower() for word in sources] == ["nul"]:
        files.write(call, destination, "")
    elif "l" not in line.switches or call.program != "xcopy":
        found = [paths.pattern(call, word) for word in sources]
        contents = [path + "/." if call.shape(path) is Shape.FOLDER else path for path in found]
        programs.act_as(call, "cp", ["-r", "--", *contents, destination])


def _move(call: Call, line: _Line) -> None:
    if len(line.operands) > 1:
        programs.act_as(call, "mv", ["--", *(paths.pattern(call, word) for word in line.operands)])


def _rename(call: Call, line: _Line) -> None:
    if len(line.operands) > 1 and is_literal(path := paths.pattern(call, line.operands[0])):
        programs.act_as(call, "mv", ["-nT", "--", path, paths.join(paths.split(path)[0], line.operands[1])])


def _mkdir(call: Call, line: _Line) -> None:
    for word in line.operands:
        files.make_folder(call, paths.literal(call, word))


def _mklink(call: Call, line: _Line) -> None:
    if len(line.operands) > 1:
        link, target = (paths.literal(call, word) for word in line.operands[:2])
        programs.act_as(call, "ln", ["-sT", "--", target, link])


_ON_THE_SHELL: dict[str, Callable[["Cmd", _Line], str | None]] = {
    "echo": _echo,
    "set": _set,
    "setlocal": _setlocal,
    "call": _call,
    "start": _start,
    "goto": _goto,
    "exit": _exit,
}
_ON_FILES: dict[str, Callable[[Call, _Line], str | None]] = {
    **dict.fromkeys(("cd", "chdir"), _cd),
    "pushd": lambda call, line: walker.push_folder(call, _folder(call, line)),
    "popd": lambda call, _line: walker.pop_folder(call),
    **dict.fromkeys(("rd", "rmdir"), _rd),
    **dict.fromkeys(("del", "erase"), _del),
    "dir": _dir,
    **dict.fromkeys(("type", "more", "sort"), _type),
    **dict.fromkeys(("find", "findstr"), _find),
    **dict.fromkeys(("copy", "xcopy"), _copy),
    "move": _move,
    **dict.fromkeys(("ren", "rename"), _rename),
    **dict.fromkeys(("md", "mkdir"), _mkdir),
    "mklink": _mklink,
}
