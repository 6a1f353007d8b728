"""Calls: of the code's own functions, of methods, and of libraries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fence.programs.code import flow, members, methods, services, tree
from fence.programs.code.tree import Exit
from fence.programs.code.values import NAMELESS, Closure, Foreign, Leave, Model, Record, Use, Value
from fence.programs.code.variables import Scope
from fence.shell.holes import is_literal

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader

_DEEPEST_CALL = 20
_DEEPEST_RECURSION = 5
_MOST_GIVEN = 12
# A library calls a function that it is given under one of these names. Any other may be a handler that never runs.
_CALLS_BACK = {
    "setTimeout", "setInterval", "setImmediate", "nextTick", "queueMicrotask", "Promise", "question",
    "connect", "serialize", "transaction", "$transaction", "begin", "tx", "run_sync", "register", "Thread", "Process",
    "test", "it", "describe", "before", "beforeEach", "beforeAll", "after", "afterEach", "afterAll",
}  # fmt: skip
# Libraries that read a script's options or settings, and whose results are not worked out.
_READS_SETTINGS = (
    "docopt", "optparse", "absl", "configparser", "configargparse", "decouple", "environs", "omegaconf", "hydra",
    "cac", "meow", "arg", "sade", "citty", "nopt", "yargs-parser", "command-line-args", "cosmiconfig", "convict",
    "js-yaml", "yaml",
)  # fmt: skip


@dataclass
class Running:
    function: tree.Function
    returned: list[Value] = field(default_factory=list)
    yielded: list[Value] = field(default_factory=list)
    on_yield: Callable[[Value], None] | None = None


def spread_out(reader: "Reader", nodes: list[tree.Node], scope: Scope) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if isinstance(node, tree.Spread):
            values += reader.items(reader.value(node.value, scope))
        else:
            values.append(reader.value(node, scope))
    return values


def follow_invoke(reader: "Reader", node: tree.Invoke, scope: Scope) -> Value:
    callee = node.function
    name = None
    if isinstance(callee, tree.Member):
        subject = reader.value(callee.owner, scope)
        name = reader.text(reader.value(callee.key, scope))
    else:
        subject = reader.value(callee, scope)
    values = spread_out(reader, node.arguments, scope)
    keywords = reader.value(node.keywords, scope) if node.keywords else None
    fields = keywords.fields if isinstance(keywords, Record) else {}
    if name is None:
        return apply(reader, subject, values, fields)
    return _method(subject, Use(reader, name, values, fields))


def apply(
    reader: "Reader", function: Value, values: list[Value], keywords: dict[str, Value], this: Value = None
) -> Value:
    if isinstance(function, Closure):
        return enter(reader, function, values, keywords, this)
    if isinstance(function, Record) and function.is_class:
        return _construct(reader, function, values, keywords)
    if isinstance(function, Model):
        return function.call(Use(reader, "", values, keywords))
    if not isinstance(function, Foreign):
        function = Foreign(NAMELESS, (function,))
    return _library(function, Use(reader, function.name, values, keywords))


def _method(owner: Value, use: Use) -> Value:
    reader, name = use.reader, use.name
    if name in methods.OF_PROMISES and not reader.language.is_python:
        return methods.OF_PROMISES[name](Use(reader, name, [owner, *use.values]))
    if isinstance(owner, Model):
        return owner.call(use)
    if isinstance(owner, Closure) and name == "call":
        return enter(reader, owner, use.values[1:], use.keywords, use.at(0))

    handler = None
    if isinstance(owner, list):
        handler = methods.OF_LISTS.get(name)
    elif isinstance(owner, str):
        handler = reader.language.text_methods.get(name)
    elif isinstance(owner, Record) and _is_plain_data(owner) and name not in owner.fields:
        handler = methods.OF_RECORDS.get(name)
    elif isinstance(owner, Foreign) and owner.is_result and name in ("unlink", "write_text", "joinpath", "glob"):
        handler, owner = reader.language.text_methods.get(name), reader.text(owner)
    if handler is None and isinstance(owner, str | Foreign) and use.callbacks():
        handler = methods.WITH_EACH_ITEM.get(name)
    if handler:
        return handler(Use(reader, name, [owner, *use.values], use.keywords))
    return apply(reader, members.get(reader, owner, name), use.values, use.keywords, this=owner)


def _is_plain_data(record: Record) -> bool:
    return not record.is_class and not isinstance(record.parent, Record | Foreign)


def _library(function: Foreign, use: Use) -> Value:
    reader = use.reader
    if handler := reader.language.functions.get(function.name):
        return handler(use)
    if not function.is_result and function.name.partition(".")[0] in _READS_SETTINGS:
        function = Foreign(function.name, (reader.unread_setting,))
    given = [*function.given]
    for value in (*use.values, Record(use.keywords)):
        if isinstance(value, Foreign):
            given += value.given
        elif isinstance(value, str) or (isinstance(value, Record) and value.fields):
            given.append(value)
    result = Foreign(function.name + "()", tuple(given[:_MOST_GIVEN]))
    reader.databases.notice(result, use)
    if (response := services.notice(result, use)) is not None:
        return response

    callbacks = use.callbacks()
    for callback in callbacks:
        is_called = function.name.rpartition(".")[2] in _CALLS_BACK or use.at(0) in ("exit", "beforeExit")
        if is_called or not (reader.stored or reader.language.is_python):
            _call_back(callback, result, use)
        else:
            flow.forget(reader, callback.function.body, callback.scope, only_outer=True)
    # A decorator, or a wrapper such as `promisify`, gives a function that does the same.
    if len(use.values) == 1 and callbacks and (reader.language.is_python or function.is_result):
        return callbacks[0]
    return result


def _call_back(callback: Closure, result: Foreign, use: Use) -> None:
    """Its parameters are the library's own objects, such as a transaction."""
    arguments = use.keywords.get("args")
    if not isinstance(arguments, list):
        arguments = [result] * len(callback.function.parameters)
    try:
        enter(use.reader, callback, arguments, {})
    except Leave:
        return  # It may run later, so the code after the call is still reached.


def _construct(reader: "Reader", kind: Record, values: list[Value], keywords: dict[str, Value]) -> Value:
    if isinstance(kind.parent, Foreign) and kind.parent.name.startswith("enum."):
        return values[0] if values else reader.unknown()  # A member stands for its value.
    instance = Record(parent=kind)
    constructor = members.get(reader, kind, tree.CONSTRUCTOR)
    if isinstance(constructor, Closure):
        enter(reader, constructor, values, keywords, instance)
    else:
        # As a dataclass does.
        names = [name for name, value in kind.fields.items() if not isinstance(value, Closure)]
        instance.fields.update(zip(names, values, strict=False))
        instance.fields.update(keywords)
    return instance


def enter(
    reader: "Reader",
    closure: Closure,
    values: list[Value],
    keywords: dict[str, Value],
    this: Value = None,
    on_yield: Callable[[Value], None] | None = None,
) -> Value:
    function = closure.function
    if not _may_enter(reader, function, values):
        flow.forget(reader, function.body, closure.scope, only_outer=True)
        return reader.unknown(values)
    reader.followed.add(id(function))
    scope = closure.scope.inner()
    if function.takes_this:
        scope.names[tree.THIS] = reader.unknown() if this is None else this
    running = Running(function, on_yield=on_yield)
    reader.calls.append(running)
    was_reached = reader.call.state.reached
    try:
        _bind_parameters(reader, function, values, dict(keywords), scope)
        with reader.effects.inside(scope.file):
            reader.value(function.body, scope)
        running.returned.append(None)
    except Leave as leave:
        if leave.exit > Exit.RETURN and not running.returned:
            raise
    finally:
        reader.calls.pop()
        if was_reached and not reader.call.state.reached and not reader.may_have_ended:
            reader.call.state = reader.call.state._replace(reached=True)
    if function.yields:
        return running.yielded
    return reader.merge(running.returned or [None])


def _may_enter(reader: "Reader", function: tree.Function, values: list[Value]) -> bool:
    if len(reader.calls) >= _DEEPEST_CALL:
        return False
    if reader.is_hurried and id(function) in reader.followed:
        # A small helper, such as one that runs a command, is worth following for each text that it is given.
        return reader.modules.is_small(function) and not any(running.function is function for running in reader.calls)
    depth = sum(running.function is function for running in reader.calls)
    if depth == 0:
        return True
    # Only a walk down a known folder comes to an end that can be seen.
    return depth < _DEEPEST_RECURSION and any(isinstance(value, str) and is_literal(value) for value in values[:1])


def parameter_name(parameter: tree.Node) -> str:
    if isinstance(parameter, tree.Default):
        parameter = parameter.target
    return parameter.name if isinstance(parameter, tree.Name) else ""


def _bind_parameters(
    reader: "Reader", function: tree.Function, values: list[Value], keywords: dict[str, Value], scope: Scope
) -> None:
    is_python = reader.language.is_python
    pending = list(values)
    for parameter in function.parameters:
        name = parameter_name(parameter)
        if isinstance(parameter, tree.Spread):
            reader.bind(parameter.value, pending, scope)
            pending = []
        elif is_python and isinstance(parameter, tree.Fields):
            reader.bind(parameter, Record(keywords), scope)
        elif is_python and (pending or name in keywords):
            scope.names[name] = pending.pop(0) if pending else keywords.pop(name)
        elif is_python and not isinstance(parameter, tree.Default):
            scope.names[name] = reader.unknown()
        else:
            reader.bind(parameter, pending.pop(0) if pending else None, scope)
