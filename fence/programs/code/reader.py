"""Follows code as its interpreter would, without running anything."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from fence.programs.code import calling, flow, members, operators, tree
from fence.programs.code.data import Databases
from fence.programs.code.effects import Effects
from fence.programs.code.modules import Modules
from fence.programs.code.values import (
    LONGEST_TEXT,
    MOST_ITEMS,
    Closure,
    Deferred,
    Foreign,
    Handler,
    Leave,
    Record,
    Value,
)
from fence.programs.code.variables import Scope, Trail
from fence.shell.call import Call
from fence.shell.holes import HOLE, Hole, is_literal

# Past this many steps no loop goes round again, and no function is followed a second time.
_STEPS_AT_LEISURE = 40_000
_MOST_STEPS = 400_000
_STEPS_BETWEEN_CHECKS = 1000
_STEPS_PER_STEP_OF_THE_SHELL = 10
_ITEMS_PER_STEP = 20
_MOST_PARTS_SEARCHED = 200


class Language(NamedTuple):
    name: str
    translate: Callable[[str, str], tree.Node]
    """Takes the code and its file's ending."""
    find_module: Callable[["Reader", str, str], str | Foreign]
    """Takes the module's name and the importing file. Gives a file of the project, or else the library."""
    open_module: Callable[[Scope, bool], Record]
    """Fills a new scope, given whether it is the main one. The record's `exports` is what importing gives."""
    constants: Mapping[str, Callable[["Reader"], Value]]
    functions: Mapping[str, Handler]
    text_methods: Mapping[str, Handler]
    text_fields: Mapping[str, Handler]
    is_python: bool


class Reader:
    def __init__(self, call: Call, language: Language, argv: list[str], *, stored: bool) -> None:
        self.call = call
        self.holes = call.holes
        self.language = language
        self.argv = argv
        """The script's name, and then its arguments."""
        self.trail = Trail()
        self.effects = Effects(call, language.name, stored=stored)
        self.databases = Databases(self)
        self.modules = Modules(self)
        self.calls: list[calling.Running] = []
        self.followed: set[int] = set()
        """The functions that have been entered."""
        self.constants: dict[str, Value] = {}
        self.steps = 0
        self._next_check = _STEPS_BETWEEN_CHECKS
        self.may_have_ended = False
        """An unread setting may have stopped the script."""
        self.doubts_before_loop: int | None = None
        self._unsure_lists: dict[int, list[Value]] = {}
        self.unread_setting = self.holes.add(Hole("<an option or a setting>"))
        """Stands for all that is made from options or settings which could not be read."""

    @property
    def stored(self) -> bool:
        """Was the code at hand on disk before the command?"""
        return self.effects.is_in_stored_code

    @property
    def is_hurried(self) -> bool:
        return self.steps > _STEPS_AT_LEISURE

    def value(self, node: tree.Node, scope: Scope) -> Value:
        self.steps += 1
        if self.steps >= self._next_check:
            self._check_limits()
        return _FOLLOWERS[type(node)](self, node, scope)

    def _check_limits(self) -> None:
        if self.steps > _MOST_STEPS:
            self.call.walk.note_limit("Following its code takes too many steps.", self.call.frame)
            raise Leave(tree.Exit.END)
        self._next_check = self.steps + _STEPS_BETWEEN_CHECKS
        self.call.walk.spend(_STEPS_BETWEEN_CHECKS // _STEPS_PER_STEP_OF_THE_SHELL)

    def unknown(self, made_from: Value = None, *, legible: bool = False) -> str:
        return self._blend(self._holes_in(made_from), legible=legible)

    def _blend(self, text: str, *, legible: bool) -> str:
        if self.unread_setting in text and not self.holes.secrets(text):
            return self.unread_setting
        return self.holes.blend("<a computed value>", text, legible=legible)

    def is_unread_setting(self, value: Value) -> bool:
        return self.stored and self.unread_setting in self._holes_in(value)

    def has_grown(self, items: list[Value]) -> None:
        """An item that is added after a test with no answer may not be there."""
        is_after_a_doubt = self.doubts_before_loop not in (None, self.effects.sweeps.doubts)
        if is_after_a_doubt or self.trail.is_in_a_branch:
            self.doubt(items)

    def doubt(self, items: list[Value]) -> None:
        self._unsure_lists[id(items)] = items

    def is_exact(self, items: list[Value]) -> bool:
        """False if an item may be missing, or may stand for any number of them."""
        self.steps += len(items) // _ITEMS_PER_STEP
        if id(items) in self._unsure_lists:
            return False
        return all(not isinstance(item, str) or is_literal(item) for item in items)

    def _holes_in(self, value: Value) -> str:
        """What has gone through a library may hold a secret, but not so that it can be read."""
        readable: list[str] = []
        hidden: list[str] = []
        parts = [(value, False)]
        for part, is_hidden in parts:  # The list grows on the way.
            if isinstance(part, members.Environment):
                part = part.text(self)
            if isinstance(part, str) and not part.isascii():
                (hidden if is_hidden else readable).append(part)
            elif len(parts) < _MOST_PARTS_SEARCHED:
                parts += [(inner, is_hidden or isinstance(part, Foreign)) for inner in _parts_of(part)]
        self.steps += len(parts) // _ITEMS_PER_STEP
        if hidden:
            readable.append(self._blend("".join(hidden), legible=False))
        return "".join(readable)

    def text(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if type(value) is int:
            return str(value)
        if isinstance(value, members.Environment):
            return value.text(self)
        return self.unknown(value, legible=True)

    def is_unset(self, value: Value) -> bool:
        """Is it nothing, or a variable that the environment does not have?"""
        hole = self.holes.sole(value) if isinstance(value, str) else None
        return value is None or (hole is not None and hole.unset)

    def truth(self, value: Value) -> bool | None:
        """None if it cannot be told."""
        if self.is_unset(value):
            return False
        if isinstance(value, str):
            if HOLE.sub("", value):
                return True
            return None if value else False
        if isinstance(value, Foreign):
            return None
        if self.language.is_python and isinstance(value, list):
            return bool(value) if self.is_exact(value) else None
        if self.language.is_python and isinstance(value, Record) and isinstance(value.parent, str | None):
            return bool(value.fields) if value.parent is None or value.is_class else None
        return isinstance(value, list) or bool(value)

    def items(self, value: Value) -> list[Value]:
        """What a loop over the value gets. One unknown item stands for any number."""
        if isinstance(value, list):
            return list(value)
        if isinstance(value, Record) and value.yields_pairs:
            return [[name, inner] for name, inner in value.fields.items()]
        if isinstance(value, Record) and value.parent is None:
            return list(value.fields)
        return [self.unknown(value, legible=isinstance(value, str))]

    def merge(self, values: list[Value]) -> Value:
        """One value that stands for any of these."""
        one = values[0]
        if all(operators.is_same(one, other) for other in values[1:]):
            return one
        present = [value for value in values if value is not None and value != []]
        if len(present) == 1 and not isinstance(present[0], str | int | float):
            return present[0]
        if present and all(isinstance(value, Foreign) for value in present):
            return present[0]
        texts = [value for value in values if isinstance(value, str) and not self._is_wholly_unknown(value)]
        if len(texts) == len(values):
            return self.holes.either(texts)
        return self.unknown([value for value in values if isinstance(value, str)], legible=True)

    def _is_wholly_unknown(self, text: str) -> bool:
        hole = self.holes.sole(text)
        return hole is not None and not hole.choices

    def apply(self, function: Value, *values: Value) -> Value:
        return calling.apply(self, function, list(values), {})

    def bind(self, target: tree.Node, value: Value, scope: Scope, *, declares: bool = True) -> None:
        members.bind(self, target, value, scope, declares=declares)


def _parts_of(value: Value) -> Iterable[Value]:
    if isinstance(value, list):
        return value[:_MOST_PARTS_SEARCHED]
    if isinstance(value, Foreign):
        return value.given
    if isinstance(value, Record) and value.parent is None:
        return value.fields.values()
    return ()


def _constant(reader: Reader, node: tree.Constant, scope: Scope) -> Value:
    return node.value


def _name(reader: Reader, node: tree.Name, scope: Scope) -> Value:
    holder = scope.holder(node.name)
    if holder is None:
        return members.foreign(reader, node.name)
    value = holder.names[node.name]
    if isinstance(value, Deferred):
        return value.load()
    return value


def _member(reader: Reader, node: tree.Member, scope: Scope) -> Value:
    return members.get(reader, reader.value(node.owner, scope), reader.value(node.key, scope))


def _template(reader: Reader, node: tree.Template, scope: Scope) -> Value:
    return "".join(reader.text(reader.value(part, scope)) for part in node.parts)[:LONGEST_TEXT]


def _items(reader: Reader, node: tree.Items, scope: Scope) -> Value:
    return calling.spread_out(reader, node.items, scope)[:MOST_ITEMS]


def _fields(reader: Reader, node: tree.Fields, scope: Scope) -> Value:
    record = Record()
    for entry in node.entries:
        if isinstance(entry, tree.Pair):
            key = reader.text(reader.value(entry.key, scope))
            record.fields[key] = reader.value(entry.value, scope)
            if not is_literal(key):
                record.parent = reader.unknown()
        elif isinstance(entry, tree.Spread):
            members.update(reader, record, reader.value(entry.value, scope))
    return record


def _operation(reader: Reader, node: tree.Operation, scope: Scope) -> Value:
    return operators.operate(reader, node.operator, [reader.value(operand, scope) for operand in node.operands])


def _function(reader: Reader, node: tree.Function, scope: Scope) -> Value:
    return Closure(node, scope)


def _class(reader: Reader, node: tree.Class, scope: Scope) -> Value:
    bases = [reader.value(base, scope) for base in node.bases]
    inner = scope.inner()
    for statement in node.body:
        reader.value(statement, inner)
    for value in inner.names.values():
        if isinstance(value, Closure) and value.scope is inner:
            value.scope = scope  # A method does not see the other members by their bare names.
    return Record(inner.names, bases[0] if bases else reader.unknown(), is_class=True)


def _import(reader: Reader, node: tree.Import, scope: Scope) -> Value:
    return reader.modules.imported(node, scope)


def _assign(reader: Reader, node: tree.Assign, scope: Scope) -> Value:
    value: Value
    if isinstance(node.value, tree.Import) and isinstance(node.target, tree.Name) and node.target.name != "*":
        value = reader.modules.when_needed(node.value, scope)
    else:
        value = reader.value(node.value, scope)
    reader.bind(node.target, value, scope, declares=node.declares)
    return value


def _declare(reader: Reader, node: tree.Declare, scope: Scope) -> Value:
    return scope.of_function().names.setdefault(node.name, None)


def _opaque(reader: Reader, node: tree.Opaque, scope: Scope) -> Value:
    return reader.unknown([reader.value(part, scope) for part in node.parts])


def _out_of_place(reader: Reader, node: tree.Node, scope: Scope) -> Value:
    return reader.unknown()


_FOLLOWERS: dict[type[tree.Node], Callable[[Reader, Any, Scope], Value]] = {
    tree.Constant: _constant,
    tree.Name: _name,
    tree.Member: _member,
    tree.Template: _template,
    tree.Items: _items,
    tree.Fields: _fields,
    tree.Operation: _operation,
    tree.Function: _function,
    tree.Class: _class,
    tree.Import: _import,
    tree.Assign: _assign,
    tree.Declare: _declare,
    tree.Opaque: _opaque,
    tree.Breakable: flow.follow_breakable,
    tree.Invoke: calling.follow_invoke,
    tree.Jump: flow.follow_jump,
    tree.Yield: flow.follow_yield,
    tree.Logical: flow.follow_logical,
    tree.Block: flow.follow_block,
    tree.If: flow.follow_if,
    tree.For: flow.follow_for,
    tree.While: flow.follow_while,
    tree.Try: flow.follow_try,
    tree.Spread: _out_of_place,
    tree.Pair: _out_of_place,
    tree.Default: _out_of_place,
}
