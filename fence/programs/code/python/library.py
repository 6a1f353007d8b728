"""What the functions of Python's libraries return and do."""

import os
import re
import shlex
import sys
from collections.abc import Callable

from fence.facts import Execute, How, Kill, Unknown
from fence.programs.code import calling, members, methods, paths
from fence.programs.code.patterns import Pattern
from fence.programs.code.python import translate
from fence.programs.code.reader import Reader
from fence.programs.code.sweeps import ANY_DEPTH
from fence.programs.code.values import Closure, Foreign, Handler, Record, Use, Value, end, first, legible
from fence.shell import files, globs
from fence.shell.holes import STAR, Hole, is_literal
from fence.stakes.disk import Shape

_DELETING_CALL = re.compile(r"\b(rmtree|os\.remove|unlink)\s*\(")
_LONGEST_SUBJECT = 200
_LONGEST_RANGE = 12


# Paths


def _join(use: Use) -> Value:
    return os.path.join(*use.texts()) if use.values else "."


def _expand_user(use: Use) -> Value:
    return use.reader.effects.expand_home(use.text())


def _expand_variables(use: Use) -> Value:
    environment = members.Environment()
    return re.sub(r"\$\{?(\w+)\}?", lambda found: use.reader.text(environment.get(use.reader, found[1])), use.text())


def _parents(use: Use) -> Value:
    path = use.text()
    if not is_literal(path):
        return use.unknown()
    names = path.rstrip("/").split("/")
    top = "/" if path.startswith("/") else "."
    return ["/".join(names[:length]) or top for length in range(len(names) - 1, 0 if top == "/" else -1, -1)]


def _stem(use: Use) -> Value:
    name = use.reader.text(paths.name_of(Use(use.reader, "name", use.values[:1])))
    return os.path.splitext(name)[0] if is_literal(name) else use.unknown()


def _with_other_end(use: Use) -> Value:
    if not is_literal(os.path.basename(use.text())):
        return use.unknown()
    if use.name == "with_suffix":
        return os.path.splitext(use.text())[0] + use.text(1)
    return os.path.join(os.path.dirname(use.text()), use.text(1))


def _temporary(use: Use) -> Value:
    folder = use.option("dir")
    return use.reader.effects.new_temporary(os.path.join(use.reader.text(folder or "/tmp"), "tmp"))


def _temporary_object(use: Use) -> Value:
    return Record({"name": _temporary(use), "<is entered by name>": "Directory" in use.name}, use.unknown())


def _entered(use: Use) -> Value:
    """What `with … as name` binds."""
    manager = use.at(0)
    if isinstance(manager, Record) and manager.fields.get("<is entered by name>"):
        return manager.fields["name"]
    if isinstance(manager, list):
        # A generator under `contextmanager` gives what it yields. `os.scandir` gives its entries.
        is_listing = all(isinstance(item, str) for item in manager) and len(manager) != 1
        return manager if is_listing else manager[0]
    return manager


# Listing


def _list_names(use: Use) -> Value:
    return list(use.reader.effects.find(use.text(0, "path") if use.values else ".", STAR))


def _list_paths(use: Use) -> Value:
    folder = use.text() if use.values else "."
    pattern = STAR
    if use.name in ("glob", "rglob"):
        pattern = globs.activate(use.text(1, "pattern"))
    if use.name == "rglob":
        pattern = f"{ANY_DEPTH}/{pattern}"
    return [os.path.join(folder, name) for name in use.reader.effects.find(folder, pattern)]


def _glob(use: Use) -> Value:
    pattern = globs.activate(use.text(0, "pathname"))
    if not use.has("recursive"):
        pattern = pattern.replace(ANY_DEPTH, STAR)
    return list(use.reader.effects.find(use.reader.text(use.option("root_dir") or "."), pattern, hidden=False))


def _walk(use: Use) -> Value:
    top = use.text(0, "top")
    found = use.reader.effects.find(top, f"{ANY_DEPTH}/{STAR}")
    if not is_literal(found[0]):
        return [[f"{top}/{ANY_DEPTH}", [STAR], [STAR]]]
    rounds: dict[str, tuple[list[Value], list[Value]]] = {}
    for relative in found:
        path = os.path.join(top, relative)
        folders, names = rounds.setdefault(os.path.dirname(path), ([], []))
        (folders if use.reader.call.shape(path) is Shape.FOLDER else names).append(os.path.basename(path))
    return [[folder, folders, names] for folder, (folders, names) in rounds.items()]


def _matches(use: Use) -> Value:
    name, pattern = use.text(), use.text(1)
    if not is_literal(name + pattern):
        return use.unknown()
    return globs.matches(name, globs.activate(pattern))


# Files


def _open(use: Use) -> Value:
    given = use.at(1, "mode")
    mode = given if isinstance(given, str) and re.fullmatch(r"[rwaxbt+]+", given) else "r"
    if mode.strip("bt") == "r":
        return use.reader.effects.read(use.text(0, "file"))
    use.reader.effects.write(use.text(0, "file"), mode)
    return use.reader.holes.anything


def _rename_or_replace(use: Use) -> Value:
    """A path's `replace` takes one argument, and that of text takes two."""
    is_a_path = len(use.values) == 2 and not use.keywords and not use.reader.holes.sole(use.text())
    return paths.move(use) if is_a_path else methods.replace(use)


def _load_settings(use: Use) -> Value:
    given = use.at(0, "dotenv_path")
    use.reader.effects.load_settings(given if isinstance(given, str) and is_literal(given) else ".env")
    return True


def _settings(use: Use) -> Value:
    call = use.reader.call
    return call.holes.blend("<settings>", files.read(call, use.text() if use.values else ".env"))


# Processes


def _spawn(use: Use) -> Value:
    reader = use.reader
    given = use.at(0, "args")
    command: str | list[str] = reader.text(given)
    if isinstance(given, list):
        command = [reader.text(word) for word in given]
    elif use.name.endswith("create_subprocess_exec"):
        command = use.texts()
    captures = use.name.endswith(("output", "popen")) or "capture_output" in use.keywords or "stdout" in use.keywords
    folder, variables, piped = use.keywords.get("cwd"), use.keywords.get("env"), use.keywords.get("input")
    env = {}
    if isinstance(variables, Record):
        env = {name: reader.text(value) for name, value in variables.fields.items()}
    cwd = None if folder is None else reader.text(folder)
    stdin = piped if isinstance(piped, str) else ""
    return reader.effects.spawn(command, cwd=cwd, env=env, stdin=stdin, captures=captures)


def _split_words(use: Use) -> Value:
    try:
        return list(shlex.split(use.text()))
    except ValueError:
        return use.unknown()


def _quote(use: Use) -> Value:
    words = use.reader.items(use.at(0)) if use.name == "shlex.join" else use.values
    return shlex.join(map(use.reader.text, words))


def _execute(use: Use) -> Value:
    use.reader.call.executes_unseen(use.text())
    return use.unknown()


def _decoded(use: Use) -> Value:
    return use.reader.holes.add(Hole("<decoded text>", source=How.DECODED))


def _socket(use: Use) -> Value:
    use.reader.effects.is_connected = True
    return Foreign("socket.socket()")


def _duplicate(use: Use) -> Value:
    if use.reader.effects.is_connected and not use.reader.stored:
        use.reader.call.emit(Execute, "a socket", How.SOCKET, summary="Attaches a shell to a socket.")
    return None


def _forks_forever(use: Use) -> Value:
    function = use.at(0)
    if isinstance(function, Foreign) and function.name == "os.fork":
        use.reader.call.emit(Kill, "os.fork", How.FORK_BOMB, summary="Starts copies of itself without end.")
    return None


def _unread(use: Use) -> Value:
    if named := _DELETING_CALL.search(use.text()):
        summary = f"Some of this Python cannot be read, and it calls {named[1]}."
        use.reader.call.emit(Unknown, use.text()[:_LONGEST_SUBJECT], How.SYNTAX, summary=summary)
    return None


# Built-in functions


def _length(use: Use) -> Value:
    return members.get(use.reader, use.at(0), "length") if isinstance(use.at(0), list) else use.unknown()


def _short_range(*bounds: int) -> list[int]:
    numbers = range(*bounds)
    if len(numbers) > _LONGEST_RANGE:
        raise ValueError("one round stands for all of them")
    return list(numbers)


def _truth(use: Use) -> Value:
    return methods.known(use, use.reader.truth(use.at(0)))


def _with_function_first(handler: Handler) -> Handler:
    return lambda use: handler(Use(use.reader, use.name.rpartition(".")[2], [use.at(1), use.at(0)]))


def _dictionary(use: Use) -> Value:
    if isinstance(use.at(0), str):
        return use.at(0)
    return methods.update(Use(use.reader, "update", [Record(), *use.values], use.keywords))


def _attribute(use: Use) -> Value:
    owner, name = use.at(0), use.text(1)
    if isinstance(owner, Record) and owner.parent is None and name not in owner.fields:
        return use.at(2)
    return members.get(use.reader, owner, name)


def _has_attribute(use: Use) -> Value:
    owner = use.at(0)
    if isinstance(owner, Record) and (use.text(1) in owner.fields or owner.parent is None):
        return use.text(1) in owner.fields
    return use.unknown()


def _call_with_the_rest(use: Use) -> Value:
    return calling.apply(use.reader, use.at(0), use.values[1:], use.keywords)


def _variable(use: Use) -> Value:
    return members.Environment().call(Use(use.reader, "get", use.values, use.keywords))


def _pattern(use: Use) -> Value:
    flags = use.at(1 if use.name == "re.compile" else 2, "flags")
    is_plain = flags is None or (isinstance(flags, Foreign) and flags.name in ("re.I", "re.IGNORECASE"))
    if not is_plain:
        return use.unknown()
    pattern = Pattern(use.text(), ignores_case=flags is not None)
    if use.name == "re.compile":
        return pattern
    return pattern.call(Use(use.reader, use.name.removeprefix("re."), use.values[1:]))


def _field_default(use: Use) -> Value:
    factory = use.keywords.get("default_factory")
    return use.reader.apply(factory) if isinstance(factory, Closure | Foreign) else use.keywords.get("default")


def _input(reader: Reader) -> Value:
    return reader.call.input() or reader.unknown()


CONSTANTS: dict[str, Callable[[Reader], Value]] = {
    "os.environ": lambda reader: members.Environment(),
    "sys.argv": lambda reader: list(reader.argv),
    "sys.path": lambda reader: [],
    "sys.stdin": _input,
    "sys.executable": lambda reader: "python3",
    "sys.platform": lambda reader: sys.platform,
    "os.name": lambda reader: os.name,
    "os.sep": lambda reader: "/",
    "os.path.sep": lambda reader: "/",
    "os.pardir": lambda reader: "..",
    "os.curdir": lambda reader: ".",
    "os.devnull": lambda reader: "/dev/null",
    "typing.TYPE_CHECKING": lambda reader: False,
    # Inline code often leaves its import to an earlier line of the shell's history.
    "Path": lambda reader: Foreign("pathlib.Path"),
}
_SPAWNS = [
    "os.system", "os.popen", "pty.spawn", "asyncio.create_subprocess_shell", "asyncio.create_subprocess_exec",
    "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen",
    "subprocess.getoutput", "subprocess.getstatusoutput",
]  # fmt: skip
FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(_SPAWNS, _spawn),
    **dict.fromkeys(["pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "os.path.join"], _join),
    **dict.fromkeys(["pathlib.Path.cwd", "os.getcwd"], paths.current_folder),
    **dict.fromkeys(["os.path.abspath", "os.path.realpath"], paths.absolute),
    **dict.fromkeys(["os.fspath", "os.path.normpath", "asyncio.run", "contextlib.closing", "textwrap.dedent"], first),
    **dict.fromkeys(["list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "tqdm.tqdm"], methods.copied),
    **dict.fromkeys(["os.remove", "os.unlink", "pathlib.Path.unlink"], paths.delete_file),
    **dict.fromkeys(["shutil.rmtree", "distutils.dir_util.remove_tree"], paths.delete_tree),
    **dict.fromkeys(["shutil.move", "os.rename", "os.replace"], paths.move),
    **dict.fromkeys(["shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree"], paths.copy),
    **dict.fromkeys(["os.mkdir", "os.makedirs"], paths.make_folder),
    **dict.fromkeys(["open", "io.open", "codecs.open"], _open),
    **dict.fromkeys(["os.path.exists", "os.path.lexists"], paths.exists),
    **dict.fromkeys(["glob.glob", "glob.iglob"], _glob),
    **dict.fromkeys(["tempfile.TemporaryDirectory", "tempfile.NamedTemporaryFile"], _temporary_object),
    **dict.fromkeys(["print", "pprint.pprint", "sys.stdout.write", "click.echo", "typer.echo"], paths.show),
    **dict.fromkeys(["json.load", "json.loads"], paths.parse_json),
    **dict.fromkeys(["json.dumps", "base64.b64encode", "repr", "format", "yaml.safe_load", "yaml.load"], legible),
    **dict.fromkeys(["base64.b64decode", "bytes.fromhex"], _decoded),
    **dict.fromkeys(["exec", "eval"], _execute),
    **dict.fromkeys(["sys.exit", "exit", "quit", "os._exit", "os.abort"], end),
    **dict.fromkeys(["socket.socket", "socket.create_connection"], _socket),
    **dict.fromkeys(["re.compile", "re.match", "re.search", "re.fullmatch"], _pattern),
    **dict.fromkeys(["shlex.quote", "shlex.join"], _quote),
    **dict.fromkeys(["any", "all"], methods.choose),
    **dict.fromkeys(["asyncio.to_thread", "concurrent.futures.ThreadPoolExecutor().submit"], _call_with_the_rest),
    **dict.fromkeys(["map", "concurrent.futures.ThreadPoolExecutor().map"], _with_function_first(methods.each)),
    "filter": _with_function_first(methods.choose),
    "pathlib.Path.home": paths.home,
    "os.path.expanduser": _expand_user,
    "os.path.expandvars": _expand_variables,
    "os.path.dirname": paths.folder_of,
    "os.path.basename": paths.name_of,
    "os.path.splitext": methods.on_literals(lambda path: list(os.path.splitext(path))),
    "os.path.isfile": paths.is_file,
    "os.path.isdir": paths.is_folder,
    "os.path.islink": paths.is_link,
    "os.chdir": paths.change_folder,
    "os.truncate": paths.truncate,
    "os.listdir": _list_names,
    "os.scandir": _list_paths,
    "os.walk": _walk,
    "os.getenv": _variable,
    "os.dup2": _duplicate,
    "fnmatch.fnmatch": _matches,
    "tempfile.gettempdir": paths.temporary_folder,
    "tempfile.mkdtemp": _temporary,
    "platform.system": lambda use: os.uname().sysname,
    "getpass.getuser": lambda use: use.reader.call.variable("USER") or use.unknown(),
    "dotenv.load_dotenv": _load_settings,
    "dotenv.dotenv_values": _settings,
    "dataclasses.field": _field_default,
    "shlex.split": _split_words,
    "str": lambda use: use.text() if use.values else "",
    "int": methods.on_literals(int),
    "bool": _truth,
    "len": _length,
    "range": methods.on_literals(_short_range),
    "dict": _dictionary,
    "vars": first,
    "enumerate": methods.numbered,
    "getattr": _attribute,
    "hasattr": _has_attribute,
    "__import__": lambda use: Foreign(use.text()),
    "<entered>": _entered,
    translate.SLICE: methods.part,
    translate.UNREAD: _unread,
    translate.FORK_BOMB: _forks_forever,
}
TEXT_METHODS: dict[str, Handler] = {
    **methods.OF_TEXT,
    **dict.fromkeys(["iterdir", "glob", "rglob"], _list_paths),
    **dict.fromkeys(["resolve", "absolute"], paths.absolute),
    **dict.fromkeys(["read_text", "read_bytes"], paths.read),
    **dict.fromkeys(["write_text", "write_bytes"], paths.write),
    **dict.fromkeys(["rename", "replace"], _rename_or_replace),
    **dict.fromkeys(["with_suffix", "with_name"], _with_other_end),
    "readlines": lambda use: methods.OF_TEXT["splitlines"](Use(use.reader, "splitlines", use.values[:1])),
    "as_posix": first,
    "joinpath": _join,
    "expanduser": _expand_user,
    "exists": paths.exists,
    "is_file": paths.is_file,
    "is_dir": paths.is_folder,
    "is_symlink": paths.is_link,
    "unlink": paths.delete_file,
    "mkdir": paths.make_folder,
    "open": _open,
    "walk": _walk,
}
TEXT_FIELDS: dict[str, Handler] = {
    **dict.fromkeys(["text", "content", "stdout", "path", "buffer"], first),
    "parent": paths.folder_of,
    "parents": _parents,
    "name": paths.name_of,
    "suffix": paths.ending_of,
    "stem": _stem,
}
