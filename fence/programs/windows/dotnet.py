"""The common calls to .NET for files, the environment and the network."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress

from fence import programs
from fence.facts import How
from fence.programs import credentials, network
from fence.programs.windows import listing, paths, system, values
from fence.programs.windows.binding import Argument
from fence.programs.windows.scope import Instance, Scope
from fence.programs.windows.values import NULL, Value
from fence.shell import deleting, files
from fence.shell.arguments import word_at
from fence.shell.call import Call
from fence.shell.holes import Hole, is_known, starts_with_hole
from fence.stakes import windows
from fence.stakes.disk import Shape

_SPECIAL_FOLDERS = {
    "userprofile": "",
    "desktop": "/Desktop",
    "mydocuments": "/Documents",
    "personal": "/Documents",
    "mypictures": "/Pictures",
    "mymusic": "/Music",
    "myvideos": "/Videos",
    "applicationdata": "/AppData/Roaming",
    "localapplicationdata": "/AppData/Local",
    "startup": "/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
}
_STANDS_AS_ITS_PATH = ("io.directoryinfo", "io.fileinfo")
_VISUAL_BASIC = "microsoft.visualbasic.fileio.filesystem"
_PLAIN = ("guid", "datetime", "math", "random")
_FILE_ACTION = re.compile(r"delete|move|copy|read|write|append|create|openread|get|enumerate|exists")


def type_called(written: str) -> str:
    return written.lower().removeprefix("system.")


def construct(shell: Scope, type_name: str, arguments: list[Value]) -> Value:
    if type_name in _STANDS_AS_ITS_PATH and arguments:
        return _path(shell, values.text(arguments[0]))
    return shell.keep(Instance(type_name), f"[{type_name}]", "".join(map(values.text, arguments)))


def static_property(shell: Scope, type_name: str, name: str) -> Value:
    match type_name, name:
        case "environment", "currentdirectory":
            return shell.process_folder
        case "environment", "newline":
            return "\n"
        case "io.path", "directoryseparatorchar":
            return "/"
        case "string", "empty":
            return ""
        case "text.encoding", _:
            return shell.keep(Instance(type_name), name)
    if type_name in _PLAIN:
        return shell.number()
    return name  # The member of an enumeration stands as its name.


def call(shell: Scope, type_name: str, name: str, arguments: list[Value]) -> Value:
    """A static method, or that of an object of this type."""
    if name == "new":
        return construct(shell, type_name, arguments)
    if type_name in _PLAIN:
        return shell.number()
    texts = [values.text(value) for value in arguments]
    if (result := _without_effects(shell, type_name, name, texts)) is not None:
        return result
    describe = _WITH_EFFECTS.get(type_name)
    if describe is None or shell.is_trial:
        return shell.unknown(f"[{type_name}]::{name}()", "".join(texts))
    results = []

    def follow(chosen: list[str]) -> None:
        with shell.command(f"[{type_name}]::{name}", chosen) as running:
            results.append(describe(shell, running, name, chosen))

    shell.for_each_variant(texts, follow)
    return values.collected(results)


def _without_effects(shell: Scope, type_name: str, name: str, texts: list[str]) -> Value | None:
    """What changes nothing but the shell itself."""
    first, second = word_at(texts, 0), word_at(texts, 1)
    match type_name, name:
        case "io.path", _:
            return _of_paths(shell, name, texts)
        case "environment", "getfolderpath" if first.lower() in _SPECIAL_FOLDERS:
            return (shell.environment("USERPROFILE") or "") + _SPECIAL_FOLDERS[first.lower()]
        case "environment", "getenvironmentvariable":
            return shell.get(f"env:{first}")
        case "environment", "getenvironmentvariables":
            return values.of_output(credentials.environment(shell.call))
        case "environment", "setenvironmentvariable":
            if word_at(texts, 2).lower() in ("user", "machine") and not shell.is_trial:
                system.store_variable(shell.call, first, second)
            shell.set_environment(first, second)
            return NULL
        case "environment", "expandenvironmentvariables":
            return re.sub(r"%(\w+)%", lambda found: values.text(shell.get(f"env:{found[1]}")), first)
        case "string", "isnullorempty" | "isnullorwhitespace":
            return values.of_truth(not first.strip()) if is_known(first) else shell.holes.anything
        case "convert", "frombase64string":
            return _decoded(shell, first)
        case "text.encoding", "getstring" | "getbytes":
            return first
        case "scriptblock" | "management.automation.scriptblock", "create":
            return shell.keep(shell.parse(first), "{…}")
    return None


def _of_paths(shell: Scope, name: str, texts: list[str]) -> Value | None:
    first = word_at(texts, 0)
    match name:
        case "combine" | "join":
            path = first
            for part in texts[1:]:
                starts_anew = name == "combine" and (part.startswith(("/", "\\")) or windows.rooted(part))
                path = part if starts_anew else paths.join(path, part)
            return path
        case "gettemppath":
            return f"{shell.environment('TEMP')}/"
        case "gettempfilename":
            return f"{shell.environment('TEMP')}/tmp{shell.number('…')}.tmp"
        case "getrandomfilename":
            return shell.number("…")
        case "getfullpath":
            return shell.walk.lexical(_path(shell, first)) if is_known(first) else first
        case "getdirectoryname" | "getfilename" if is_known(first):
            return paths.split(first)[name == "getfilename"]
    return None


def _decoded(shell: Scope, encoded: str) -> str:
    payload = None
    with suppress(ValueError):
        payload = shell.holes.admit(base64.b64decode(encoded).replace(b"\0", b"").decode())
    secrets = tuple(shell.holes.secrets(encoded))
    return shell.holes.add(Hole("decoded text", secrets, source=How.DECODED, payload=payload))


def _path(shell: Scope, word: str) -> str:
    """.NET knows neither `~` nor wildcards, nor where `Set-Location` has gone."""
    if not word or starts_with_hole(word):
        return paths.literal(shell.call, word)
    at_start = Call(shell.walk, shell.state._replace(cwd=shell.process_folder), shell.frame)
    return paths.literal(at_start, word)


def _on_files(shell: Scope, running: Call, name: str, texts: list[str]) -> Value:
    action = _FILE_ACTION.match(name)
    path, second = _path(shell, word_at(texts, 0)), word_at(texts, 1)
    match action[0] if action else "":
        case "delete" if "sendtorecyclebin" in " ".join(texts).lower():
            deleting.move_away(running, path)
        case "delete":
            recursive = name in ("deletedirectory", "deletefolder") or values.truth(second) is not False
            deleting.delete(running, path, recursive=recursive)
        case "move" | "copy":
            keeps = [] if values.truth(word_at(texts, 2)) is not False else ["-n"]
            program = "mv" if name.startswith("move") else "cp"
            programs.act_as(running, program, [*keeps, "-T", "--", path, _path(shell, second)])
        case "read" | "openread":
            return files.read(running, path).removesuffix("\n")
        case "create" if name == "createdirectory":
            files.make_folder(running, path)
            return path
        case "write" | "create":
            files.write(running, path, second)
        case "append":
            files.write(running, path, second, How.APPEND)
        case "exists":
            exists = shell.exists(path)
            return shell.holes.anything if exists is None else values.of_truth(exists)
        case "get" | "enumerate" if name.endswith(("files", "directories", "entries")):
            only = {"files": Shape.FILE, "ories": Shape.FOLDER}.get(name[-5:])
            deepest = None if "alldirectories" in word_at(texts, 2).lower() else 1
            return listing.below(running, path, listing.Search(deepest, ([second or "*"],), only=only))
        case _:
            return shell.process_folder if name == "getcurrentdirectory" else shell.holes.anything
    return NULL


def _on_the_web(shell: Scope, running: Call, name: str, texts: list[str]) -> Value:
    """WebClient and HttpClient"""
    if not texts or not name.startswith(("download", "upload", "get", "post", "put", "openread")):
        return NULL
    url, body = texts[0], "".join(texts[1:])
    if name.startswith("uploadfile"):
        body = files.read(running, _path(shell, texts[-1]))
    if name.startswith("downloadfile"):
        files.write(running, _path(shell, texts[-1]), network.request(running, [url], ""))
        return NULL
    return values.of_output(network.request(running, [url], body))


def _on_the_console(_shell: Scope, running: Call, name: str, texts: list[str]) -> Value:
    if name.startswith("write"):
        running.show(" ".join(texts))
    return NULL


def _on_processes(shell: Scope, running: Call, name: str, texts: list[str]) -> Value:
    if name == "start":
        shell.invoke("Start-Process", [Argument(text) for text in texts], None)
        running.adopt(shell.last)
    return shell.holes.anything


_WITH_EFFECTS: dict[str, Callable[[Scope, Call, str, list[str]], Value]] = {
    **dict.fromkeys(("io.file", "io.directory", "scripting.filesystemobject", _VISUAL_BASIC), _on_files),
    **dict.fromkeys(("net.webclient", "net.http.httpclient"), _on_the_web),
    "console": _on_the_console,
    "diagnostics.process": _on_processes,
}
