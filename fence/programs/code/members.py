"""Reading and setting fields, items and variables."""

from typing import TYPE_CHECKING

from fence.programs import credentials
from fence.programs.code import tree
from fence.programs.code.values import NAMELESS, Closure, Deferred, Foreign, Model, Record, Use, Value
from fence.programs.code.variables import Scope
from fence.shell.holes import Hole, is_literal

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader

_LONGEST_NAME = 300


class Environment(Model):
    """`os.environ` and `process.env`."""

    def text(self, reader: "Reader") -> str:
        return credentials.environment(reader.call) + reader.effects.loaded_settings

    def get(self, reader: "Reader", name: str) -> Value:
        if not is_literal(name):
            return reader.unknown()
        value = reader.call.variable(name)
        if value is None:
            return reader.holes.add(Hole(f"${name}", unset=True))
        return value

    def put(self, reader: "Reader", name: str, value: Value) -> None:
        reader.call.assign(name, reader.text(value), export=True)

    def call(self, use: Use) -> Value:
        reader = use.reader
        if use.name in ("get", "setdefault", "pop"):
            value = self.get(reader, use.text())
            default = use.at(1, "default")
            if not reader.is_unset(value) or default is None:
                return value
            if use.name == "setdefault":
                self.put(reader, use.text(), default)
            return default
        if use.name == "update":
            for source in (*use.values, Record(use.keywords)):
                for name, value in source.fields.items() if isinstance(source, Record) else ():
                    self.put(reader, name, value)
        if use.name in ("copy", "toObject"):
            return Record(parent=self)
        return reader.unknown(self, legible=use.name in ("items", "values"))


def foreign(reader: "Reader", name: str, given: tuple[Value, ...] = ()) -> Value:
    if name not in reader.constants:
        make = reader.language.constants.get(name)
        if make is None:
            return Foreign(name if len(name) < _LONGEST_NAME else NAMELESS, given)
        reader.constants[name] = make(reader)
    return reader.constants[name]


def get(reader: "Reader", owner: Value, key: Value) -> Value:
    if isinstance(owner, list):
        return _item(reader, owner, key)
    name = reader.text(key)
    if isinstance(owner, Record):
        return _field(reader, owner, name)
    if isinstance(owner, Model):
        return owner.get(reader, name)
    if isinstance(owner, Foreign):
        if name == "default" and not owner.is_result:
            return owner
        return foreign(reader, f"{owner.name}.{name}", owner.given)
    if isinstance(owner, str):
        if handler := reader.language.text_fields.get(name):
            return handler(Use(reader, name, [owner]))
        if type(key) is int and is_literal(owner) and -len(owner) <= key < len(owner):
            return owner[key]
    if owner is None and not reader.language.is_python:
        return None  # As in `options?.force`.
    return Foreign(f"{NAMELESS}.{name}", (owner,))


def _item(reader: "Reader", items: list[Value], key: Value) -> Value:
    is_exact = reader.is_exact(items)
    if key == "length" and is_exact:
        return len(items)
    if type(key) is not int:
        return reader.unknown([items, key])
    if 0 <= key < len(items) or (reader.language.is_python and -len(items) <= key < 0):
        return items[key]
    if is_exact and not reader.language.is_python:
        return None
    return reader.unknown()


def _field(reader: "Reader", record: Record, name: str) -> Value:
    if name not in record.fields and record.makes_missing:
        record.fields[name] = reader.apply(record.makes_missing)
    if name not in record.fields and not is_literal(name):
        return reader.unknown(name)
    holder: Value = record
    while isinstance(holder, Record):
        if name in holder.fields:
            value = holder.fields[name]
            if isinstance(value, Deferred):
                return value.load()
            if isinstance(value, Closure) and value.function.is_getter:
                from fence.programs.code import calling

                return calling.enter(reader, value, [], {}, this=record)
            return value
        holder = holder.parent
    if holder is None:
        return reader.unknown() if reader.language.is_python else None
    return get(reader, holder, name)


def update(reader: "Reader", record: Record, source: Value) -> None:
    if isinstance(source, Record):
        for name, value in list(source.fields.items()):
            reader.trail.put(record.fields, name, value)
        if source.parent is not None and not isinstance(source.parent, Record):
            record.parent = source.parent
    elif isinstance(source, Environment):
        record.parent = source
    elif source is not None:
        # Any of the fields may have been replaced.
        record.parent = reader.unknown(source)
        for name in record.fields:
            reader.trail.put(record.fields, name, reader.unknown(record.fields[name], legible=True))


def bind(reader: "Reader", target: tree.Node, value: Value, scope: Scope, *, declares: bool) -> None:
    match target:
        case tree.Name("*"):
            _bind_all(reader, value, scope)
        case tree.Name(name):
            holder = scope if declares else scope.holder(name) or scope.of_function()
            reader.trail.put(holder.names, name, value)
        case tree.Default():
            if reader.is_unset(value):
                value = reader.value(target.value, scope)
            bind(reader, target.target, value, scope, declares=declares)
        case tree.Member():
            put(reader, reader.value(target.owner, scope), reader.value(target.key, scope), value)
        case tree.Items():
            for position, inner in enumerate(target.items):
                if isinstance(inner, tree.Spread):
                    rest = value[position:] if isinstance(value, list) else reader.unknown(value)
                    bind(reader, inner.value, rest, scope, declares=declares)
                else:
                    item = _item(reader, value, position) if isinstance(value, list) else reader.unknown(value)
                    bind(reader, inner, item, scope, declares=declares)
        case tree.Fields():
            for entry in target.entries:
                if isinstance(entry, tree.Pair):
                    field = get(reader, value, reader.value(entry.key, scope))
                    bind(reader, entry.value, field, scope, declares=declares)
                elif isinstance(entry, tree.Spread):
                    bind(reader, entry.value, value, scope, declares=declares)


def _bind_all(reader: "Reader", module: Value, scope: Scope) -> None:
    """As `from module import *` does."""
    if isinstance(module, Record):
        scope.names.update({name: value for name, value in module.fields.items() if not name.startswith("_")})
    elif isinstance(module, Foreign):
        for full_name in (*reader.language.functions, *reader.language.constants):
            if full_name.startswith(module.name + "."):
                name = full_name.removeprefix(module.name + ".").partition(".")[0]
                scope.names[name] = foreign(reader, f"{module.name}.{name}")


def put(reader: "Reader", owner: Value, key: Value, value: Value) -> None:
    if isinstance(owner, Record):
        name = reader.text(key)
        reader.trail.put(owner.fields, name, value)
        if owner.parent is None and not is_literal(name):
            owner.parent = reader.unknown()
    elif isinstance(owner, Model):
        owner.put(reader, reader.text(key), value)
    elif isinstance(owner, list) and type(key) is int and 0 <= key < len(owner):
        owner[key] = value
    elif isinstance(owner, list) and key is None:
        owner[:] = reader.items(value)
    elif isinstance(owner, list):
        owner[:] = [reader.unknown([*owner, value], legible=True)]
    elif isinstance(owner, Foreign) and not owner.is_result and isinstance(key, str):
        reader.constants[f"{owner.name}.{key}"] = value  # As in `sys.argv = […]`, or a function that a test replaces.
