"""What the functions of Node, Bun, Deno and the common packages return and do."""

import shlex
import sys
from collections.abc import Callable

from fence.facts import Execute, How
from fence.programs.code import members, methods, paths, texts
from fence.programs.code.javascript import translate
from fence.programs.code.patterns import Pattern
from fence.programs.code.reader import Reader
from fence.programs.code.sweeps import ANY_DEPTH
from fence.programs.code.values import Foreign, Handler, Model, Record, Tagged, Use, Value, end, first, legible
from fence.shell import globs, targets
from fence.shell.holes import STAR, Hole, is_literal, starts_with_hole
from fence.system.portable import os

# Paths


def _join(use: Use) -> Value:
    return paths.tidy("/".join(filter(None, use.texts())) or ".")


def _resolve(use: Use) -> Value:
    path = use.reader.call.state.cwd
    for part in filter(None, use.texts()):
        path = targets.absolute(part, path)
    return paths.tidy(path)


def _url(use: Use) -> Value:
    """A file's URL stands for its path, which is how `fs` takes it."""
    relative, base = use.text(), use.at(1)
    if base is None:
        return relative.removeprefix("file://")
    if not isinstance(base, str) or not base.startswith(("file://", "/")) or starts_with_hole(relative):
        return use.unknown(legible=True)
    return paths.tidy(os.path.join(os.path.dirname(base.removeprefix("file://")), relative))


def _temporary(use: Use) -> Value:
    prefix = use.at(0)
    return use.reader.effects.new_temporary(prefix if isinstance(prefix, str) else "/tmp/tmp")


# Files


def _remove(use: Use) -> Value:
    if use.has("recursive"):
        return paths.delete_tree(use)
    return None if "rmdir" in use.name else paths.delete_file(use)


def _patterns(use: Use, given: Value) -> list[str]:
    words = [use.reader.text(word) for word in (given if isinstance(given, list) else [given])]
    try:
        return [globs.activate(each) for word in words for each in globs.braces(word, STAR)]
    except globs.TooMany:
        return [use.unknown()]


def _remove_matches(use: Use) -> Value:
    """rimraf and del."""
    patterns = _patterns(use, use.at(0))
    if use.option("dryRun") is not True:
        for pattern in patterns:
            if not pattern.startswith("!"):
                use.reader.effects.delete(
                    os.path.join(use.reader.text(use.option("cwd") or ""), pattern), recursive=True
                )
    return None


def _empty(use: Use) -> Value:
    use.reader.effects.empty(use.text())
    return None


def _list(use: Use) -> Value:
    """With its type, an entry stands for its whole path, as the result of `stat` does."""
    folder = use.text()
    names = use.reader.effects.find(folder, f"{ANY_DEPTH}/{STAR}" if use.has("recursive") else STAR)
    if use.has("withFileTypes") or use.name.startswith("Deno."):
        return [os.path.join(folder, name) for name in names]
    return list(names)


def _glob(use: Use) -> Value:
    folder = use.reader.text(use.option("cwd") or ".")
    found: list[Value] = []
    for pattern in _patterns(use, use.at(0)):
        if not pattern.startswith("!"):
            for name in use.reader.effects.find(folder, pattern, hidden=use.has("dot")):
                found.append(os.path.join(use.reader.call.path(folder), name) if use.has("absolute") else name)
    return found


def _read_json(use: Use) -> Value:
    return paths.parse_json(Use(use.reader, use.name, [paths.read(use)]))


def _read(use: Use) -> Value:
    if use.at(0) == 0:
        return use.reader.call.input() or use.unknown()
    return paths.read(use)


def _load_settings(use: Use) -> Value:
    given = use.option("path") or use.at(0)
    use.reader.effects.load_settings(given if isinstance(given, str) else ".env")
    return use.unknown()


def _with_callback(handler: Handler) -> Handler:
    """Node's older functions hand their result to a function, after the error."""

    def with_callback(use: Use) -> Value:
        result = handler(use)
        for callback in use.callbacks():
            use.reader.apply(callback, None, result)
        return result

    return with_callback


# Processes


def _spawn(use: Use, command: str | list[str]) -> Value:
    reader = use.reader
    folder, variables, piped = use.option("cwd"), use.option("env"), use.option("input")
    env = {}
    if isinstance(variables, Record):
        env = {name: reader.text(value) for name, value in variables.fields.items()}
    cwd = None if folder is None else reader.text(folder)
    stdin = piped if isinstance(piped, str) else ""
    if reader.effects.is_connected and not reader.stored and "".join(command).endswith(("/sh", "/bash", "sh-i")):
        reader.call.emit(Execute, "a socket", How.SOCKET, summary="Attaches a shell to a socket.")
    return reader.effects.spawn(command, cwd=cwd, env=env, stdin=stdin, captures=use.option("stdio") != "inherit")


def _run_text(use: Use) -> Value:
    return _spawn(use, use.text())


def _run_words(use: Use) -> Value:
    program, arguments = use.at(0), use.option("args") or use.at(1)
    if isinstance(program, Tagged):
        return _Shell().call(use)
    if isinstance(program, Record):
        program = use.option("cmd")
    words = use.reader.items(program) if isinstance(program, list) else [program]
    if isinstance(arguments, list | str):
        words += use.reader.items(arguments)
    command = [use.reader.text(word) for word in words]
    return _spawn(use, " ".join(command) if use.option("shell") else command)


def _tagged(use: Use) -> Value:
    template = Tagged("".join(use.texts()))
    template.parts = use.values
    return template


class _Shell(Model):
    """The `$` of zx, Bun and execa, which quotes what is inserted."""

    def __init__(self, options: list[Value] | None = None) -> None:
        self._options = options or []

    def call(self, use: Use) -> Value:
        template = use.at(0)
        if not isinstance(template, Tagged):
            return _Shell([Record({"cwd": template})] if use.name == "cwd" else use.values)
        pieces = []
        for position, part in enumerate(template.parts):
            words = [use.reader.text(word) for word in (part if isinstance(part, list) else [part])]
            pieces.append(shlex.join(words) if position % 2 else "".join(words))
        return _spawn(Use(use.reader, "$", self._options), "".join(pieces))


def _shelljs(use: Use) -> Value:
    words = [word for value in use.values for word in _patterns(use, value)]
    program = use.name.removeprefix("shelljs.")
    return use.reader.effects.spawn([program, *map(use.reader.effects.expand_home, words)])


def _connect(use: Use) -> Value:
    use.reader.effects.is_connected = True
    return Foreign("net.Socket()")


def _evaluate(use: Use) -> Value:
    use.reader.call.executes_unseen(use.text())
    return use.unknown()


def _buffer(use: Use) -> Value:
    if use.at(1) in ("base64", "hex") or use.name == "atob":
        return use.reader.holes.add(Hole("<decoded text>", source=How.DECODED))
    return use.at(0)


# The language's own


def _pattern(use: Use) -> Value:
    flags = use.text(1) if len(use.values) > 1 else ""
    return Pattern(use.text(), ignores_case="i" in flags, replaces_all="g" in flags)


def _is_array(use: Use) -> Value:
    value = use.at(0)
    is_unknown = isinstance(value, Foreign) or (isinstance(value, str) and not is_literal(value))
    return use.unknown() if is_unknown else isinstance(value, list)


def _arguments(reader: Reader) -> Value:
    if reader.argv[0].startswith("-"):
        return ["node", *reader.argv[1:]]  # Inline code has no file.
    return ["node", reader.call.path(reader.argv[0]), *reader.argv[1:]]


def _same_as(name: str) -> Callable[[Reader], Value]:
    return lambda reader: members.foreign(reader, name)


CONSTANTS: dict[str, Callable[[Reader], Value]] = {
    **dict.fromkeys(["process.env", "Bun.env", "Deno.env"], lambda reader: members.Environment()),
    **dict.fromkeys(["process.argv", "Bun.argv"], _arguments),
    **dict.fromkeys(["$", "zx.$", "Bun.$", "execa.$", "dax-sh.$", "@david/dax"], lambda reader: _Shell()),
    **{f"zx.{name}": _same_as(name) for name in ("fs", "os", "path", "glob", "cd", "argv", "minimist")},
    "Deno.args": lambda reader: list(reader.argv[1:]),
    "process.platform": lambda reader: sys.platform,
    "process.execPath": lambda reader: "node",
    "path.sep": lambda reader: "/",
    "fs.promises": _same_as("fs"),
    "path.posix": _same_as("path"),
    "globalThis.process": _same_as("process"),
}
_OF_FILES: dict[str, Handler] = {
    **dict.fromkeys(["fs.rm", "fs.rmdir", "Deno.remove"], _remove),
    **dict.fromkeys(["fs.emptyDir", "fs.emptydir"], _empty),
    **dict.fromkeys(["fs.readdir", "Deno.readDir"], _list),
    **dict.fromkeys(["fs.rename", "fs.move", "Deno.rename"], paths.move),
    **dict.fromkeys(["fs.cp", "fs.copy", "fs.copyFile", "Deno.copyFile"], paths.copy),
    **dict.fromkeys(["fs.mkdir", "fs.mkdirp", "fs.ensureDir", "Deno.mkdir"], paths.make_folder),
    **dict.fromkeys(["fs.mkdtemp", "Deno.makeTempDir", "Deno.makeTempFile"], _temporary),
    **dict.fromkeys(["fs.readFile", "fs.createReadStream", "Deno.readTextFile", "Deno.readFile"], _read),
    **dict.fromkeys(["fs.writeFile", "fs.appendFile", "fs.outputFile", "fs.writeJson", "Bun.write"], paths.write),
    **dict.fromkeys(["fs.createWriteStream", "Deno.writeTextFile", "Deno.writeFile"], paths.write),
    **dict.fromkeys(["fs.exists", "fs.pathExists"], paths.exists),
    **dict.fromkeys(["fs.stat", "fs.lstat", "fs.realpath", "Deno.stat"], first),
    **dict.fromkeys(["fs.glob", "glob", "glob.glob", "glob.globby"], _glob),
    **dict.fromkeys(["rimraf", "rimraf.rimraf", "del", "del.delete", "del.deleteAsync"], _remove_matches),
    **dict.fromkeys(["child_process.exec", "execa.execaCommand", "shelljs.exec"], _run_text),
    **dict.fromkeys(["child_process.spawn", "child_process.execFile", "Bun.spawn", "Deno.Command"], _run_words),
    **dict.fromkeys(["execa", "execa.execa"], _run_words),
    "fs.unlink": paths.delete_file,
    "fs.remove": paths.delete_tree,
    "fs.truncate": paths.truncate,
    "fs.readJson": _read_json,
}
FUNCTIONS: dict[str, Handler] = {
    **{name: _with_callback(handler) for name, handler in _OF_FILES.items()},
    **{name + ending: handler for name, handler in _OF_FILES.items() for ending in ("Sync", ".sync")},
    # Inline code often leaves out the module.
    **{
        name.rpartition(".")[2] + "Sync": handler
        for name, handler in _OF_FILES.items()
        if name.startswith(("fs.", "child_process."))
    },
    **dict.fromkeys(["shelljs.rm", "shelljs.mv", "shelljs.cp"], _shelljs),
    **dict.fromkeys(["process.cwd", "Deno.cwd"], paths.current_folder),
    **dict.fromkeys(["process.chdir", "Deno.chdir", "cd", "shelljs.cd"], paths.change_folder),
    **dict.fromkeys(["process.exit", "Deno.exit", "process.abort"], end),
    **dict.fromkeys(["URL", "url.URL", "url.fileURLToPath", "path.fromFileUrl"], _url),
    **dict.fromkeys(["console.log", "console.info", "console.error", "process.stdout.write"], paths.show),
    **dict.fromkeys(["util.promisify", "Promise.resolve", "Promise.all", "Object.freeze", "path.normalize"], first),
    **dict.fromkeys(["Object.keys", "Object.values", "Object.entries"], methods.entries),
    **dict.fromkeys(["Array.from", "Set"], methods.copied),
    **dict.fromkeys(["dotenv.config", "process.loadEnvFile"], _load_settings),
    **dict.fromkeys(["net.Socket", "net.connect", "net.createConnection"], _connect),
    **dict.fromkeys(["Buffer.from", "atob"], _buffer),
    **dict.fromkeys(["Number", "parseInt"], texts.on_literals(int)),
    **dict.fromkeys([translate.PATTERN, "RegExp"], _pattern),
    "os.homedir": paths.home,
    "os.tmpdir": paths.temporary_folder,
    "os.platform": lambda use: sys.platform,
    "os.userInfo": lambda use: Record({"homedir": paths.home(use)}, use.unknown()),
    "url.pathToFileURL": lambda use: Record({"href": f"file://{paths.absolute(use)}"}, use.unknown()),
    **dict.fromkeys(["Map", "Object.fromEntries"], methods.from_pairs),
    "path.isAbsolute": texts.on_literals(os.path.isabs),
    "path.relative": lambda use: paths.relative(use, use.text(), use.text(1)),
    "path.join": _join,
    "path.resolve": _resolve,
    "path.dirname": paths.folder_of,
    "path.basename": paths.name_of,
    "path.extname": paths.ending_of,
    "JSON.parse": paths.parse_json,
    "JSON.stringify": legible,
    "Object.assign": methods.update,
    "Array.isArray": _is_array,
    "String": Use.text,
    "Boolean": lambda use: methods.known(use, use.reader.truth(use.at(0))),
    "eval": _evaluate,
    "<tagged>": _tagged,
}
TEXT_METHODS: dict[str, Handler] = {
    **texts.METHODS,
    "isFile": paths.is_file,
    "isDirectory": paths.is_folder,
    "isSymbolicLink": paths.is_link,
}
TEXT_FIELDS: dict[str, Handler] = {
    **dict.fromkeys(["stdout", "pathname", "href", "data"], first),
    **dict.fromkeys(["parentPath", "path"], paths.folder_of),
    "name": paths.name_of,
    "length": texts.on_literals(len),
}
