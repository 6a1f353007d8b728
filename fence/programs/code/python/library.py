"""Python's built-in functions, and its libraries for processes."""

import platform
import re
import shlex
import sys
from collections.abc import Callable

from fence.facts import Execute, How, Kill, Unknown
from fence.programs.code import calling, members, methods, texts
from fence.programs.code.patterns import Pattern
from fence.programs.code.python import translate
from fence.programs.code.reader import Reader
from fence.programs.code.values import Closure, Foreign, Handler, Model, Record, Use, Value, end, first, legible
from fence.shell.holes import Hole

_DELETING_CALL = re.compile(r"\b(rmtree|os\.remove|unlink)\s*\(")
_LONGEST_SUBJECT = 200
_LONGEST_RANGE = 12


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


def _zip(use: Use) -> Value:
    return [list(row) for row in zip(*map(use.reader.items, use.values), strict=False)]


def _truth(use: Use) -> Value:
    return methods.known(use, use.reader.truth(use.at(0)))


def _with_function_first(handler: Handler) -> Handler:
    return lambda use: handler(Use(use.reader, use.name.rpartition(".")[2], [use.at(1), use.at(0)]))


def _dictionary(use: Use) -> Value:
    if isinstance(use.at(0), str):
        return use.at(0)
    if isinstance(use.at(0), list):
        return methods.from_pairs(use)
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


class _Partial(Model):
    def __init__(self, given: Use) -> None:
        self._given = given

    def call(self, use: Use) -> Value:
        given = self._given
        return _call_with_the_rest(Use(use.reader, "", given.values + use.values, given.keywords | use.keywords))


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
    "os.name": lambda reader: "nt" if sys.platform == "win32" else "posix",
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
    **dict.fromkeys(["list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "tqdm.tqdm"], methods.copied),
    **dict.fromkeys(["json.dumps", "base64.b64encode", "repr", "format"], legible),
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
    "os.getenv": _variable,
    "os.dup2": _duplicate,
    "platform.system": lambda use: platform.system(),
    "getpass.getuser": lambda use: use.reader.call.variable("USER") or use.unknown(),
    "dataclasses.field": _field_default,
    "shlex.split": _split_words,
    "str": lambda use: use.text() if use.values else "",
    "int": texts.on_literals(int),
    "bool": _truth,
    "len": _length,
    "zip": _zip,
    "range": texts.on_literals(_short_range),
    "dict": _dictionary,
    "collections.defaultdict": lambda use: Record(makes_missing=use.at(0)),
    "functools.partial": _Partial,
    "vars": first,
    "enumerate": methods.numbered,
    "getattr": _attribute,
    "hasattr": _has_attribute,
    "__import__": lambda use: Foreign(use.text()),
    translate.SLICE: methods.part,
    translate.UNREAD: _unread,
    translate.FORK_BOMB: _forks_forever,
}
