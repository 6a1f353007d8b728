"""`with`, and what it is mostly used on: temporary folders, generators, and the mocks of tests."""

from collections.abc import Callable

from fence.programs.code import calling, members, tree
from fence.programs.code.python.translate import WITH
from fence.programs.code.values import Closure, Foreign, Handler, Leave, Model, Record, Use, Value
from fence.system.portable import os

_FIXTURES = ("setUpClass", "setUp", "tearDown", "tearDownClass")


def _temporary(use: Use) -> str:
    folder = use.reader.text(use.option("dir") or "/tmp")
    return use.reader.effects.new_temporary(os.path.join(folder, "tmp"))


class _TemporaryFolder(Model):
    def __init__(self, use: Use) -> None:
        self.path = _temporary(use)

    def get(self, reader: object, name: str) -> Value:
        return self.path


class _Generator(Model):
    """A function under `contextmanager`. Once it is called, it waits for its `with`."""

    def __init__(self, function: Closure, given: Use | None = None) -> None:
        self.function = function
        self.given = given

    def call(self, use: Use) -> Value:
        return use.at(0) if self.given else _Generator(self.function, use)


class _OtherFolder(Model):
    def __init__(self, use: Use) -> None:
        self.path = use.text()


def _with(use: Use) -> Value:
    """Gets the manager, and the body as a function whose parameter is the target of `as`."""
    reader, (manager, body) = use.reader, use.values
    assert isinstance(body, Closure)
    (target,) = body.function.parameters

    def run(value: Value) -> None:
        reader.bind(target, value, body.scope)
        reader.value(body.function.body, body.scope)

    if isinstance(manager, _Generator) and manager.given:
        _inside_generator(manager.function, manager.given, run)
    elif isinstance(manager, _OtherFolder):
        before = reader.call.state.cwd
        reader.effects.change_folder(manager.path)
        run(None)
        reader.effects.change_folder(before)
    elif isinstance(manager, Record) and isinstance(enter := members.get(reader, manager, "__enter__"), Closure):
        run(calling.enter(reader, enter, [], {}, manager))
        calling.apply(reader, members.get(reader, manager, "__exit__"), [None, None, None], {}, manager)
    else:
        run(manager.path if isinstance(manager, _TemporaryFolder) else manager)
    return None


def _inside_generator(function: Closure, given: Use, run: Callable[[Value], None]) -> None:
    reader = given.reader
    outcomes: list[Leave | None] = []

    def on_yield(value: Value) -> None:
        if outcomes:
            return
        outcomes.append(None)
        generator = reader.calls.pop()  # A `return` in the body belongs to the function around the `with`.
        try:
            run(value)
        except Leave as leave:
            outcomes[0] = leave
        finally:
            reader.calls.append(generator)

    calling.enter(reader, function, given.values, given.keywords, on_yield=on_yield)
    if not outcomes:
        run(reader.unknown())
    elif outcomes[0]:
        raise outcomes[0]


def _context_manager(use: Use) -> Value:
    function = use.at(0)
    return _Generator(function) if isinstance(function, Closure) else use.unknown()


def _patch(use: Use) -> Value:
    """What is patched does nothing from here on."""
    reader, owner = use.reader, use.at(0)
    mock = Foreign("unittest.mock.Mock()")
    if use.name.endswith(".dict"):
        if isinstance(owner, members.Environment) or owner == "os.environ":
            members.Environment().call(Use(reader, "update", use.values[1:2], use.keywords))
    elif use.name.endswith(".object"):
        members.put(reader, owner, use.at(1), mock)
    else:
        # `tool.shutil.rmtree` is `shutil.rmtree`.
        names = use.text().split(".")
        reader.constants.update({".".join(names[start:]): mock for start in range(len(names) - 1)})
    return mock


def _run_fixtures(use: Use) -> Value:
    """Tests try harmful calls on purpose, to see them refused. What they set up and clean up is meant."""
    reader = use.reader
    for kind in list(reader.modules.main.names.values()) if reader.modules.main else ():
        if isinstance(kind, Record) and isinstance(kind.parent, Foreign) and kind.parent.name.endswith("TestCase"):
            case = Record(parent=kind)
            for name in _FIXTURES:
                calling.apply(reader, kind.fields.get(name), [], {}, case)
    raise Leave(tree.Exit.END)


FUNCTIONS: dict[str, Handler] = {
    **{f"{module}.patch{kind}": _patch for module in ("unittest.mock", "mock") for kind in ("", ".object", ".dict")},
    **dict.fromkeys(["contextlib.contextmanager", "contextlib.asynccontextmanager"], _context_manager),
    "contextlib.chdir": _OtherFolder,
    "tempfile.mkdtemp": _temporary,
    "tempfile.TemporaryDirectory": _TemporaryFolder,
    "tempfile.NamedTemporaryFile": lambda use: Record({"name": f"{_temporary(use)}/file"}, use.unknown()),
    "unittest.main": _run_fixtures,
    WITH: _with,
}
