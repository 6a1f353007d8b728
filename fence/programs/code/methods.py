"""The methods of lists, records and promises. Python's and JavaScript's names stand side by side."""

from fence.programs.code import flow, members, operators
from fence.programs.code.values import (
    LONGEST_TEXT,
    MOST_ITEMS,
    Closure,
    Handler,
    Record,
    Use,
    Value,
    first,
)
from fence.shell.holes import is_literal

_LONGEST_SEPARATOR = 200


def known(use: Use, answer: Value) -> Value:
    return use.unknown() if answer is None else answer


# Lists


def _list(use: Use) -> list[Value]:
    owner = use.at(0)
    return owner if isinstance(owner, list) else use.reader.items(owner)


def _add(use: Use) -> Value:
    items = _list(use)
    added = use.reader.items(use.at(1)) if use.name in ("extend", "update") else use.values[1:]
    position = use.at(1)
    if use.name == "insert":
        items.insert(position if type(position) is int and abs(position) < MOST_ITEMS else 0, use.at(2))
    elif use.name == "unshift":
        items[:0] = added
    else:
        items += added
    del items[MOST_ITEMS:]
    use.reader.has_grown(items)
    return None


def _take(use: Use) -> Value:
    items = _list(use)
    if not use.reader.is_exact(items):
        return use.unknown(legible=True)
    position = 0 if use.name in ("shift", "popleft") else use.at(1)
    if position is None:
        position = -1
    if type(position) is int and -len(items) <= position < len(items):
        return items.pop(position)
    return None


def _remove(use: Use) -> Value:
    items = _list(use)
    items[:] = [item for item in items if not operators.is_same(item, use.at(1))]
    return None


def _scramble(use: Use) -> Value:
    _list(use)[:] = [use.unknown(legible=True)]
    return use.unknown()


def part(use: Use) -> Value:
    """`owner[start:stop]` and `owner.slice(start, stop)`."""
    owner, start, stop = use.at(0), use.at(1), use.at(2)
    if isinstance(start, int | None) and isinstance(stop, int | None):
        if isinstance(owner, list):
            is_any_number = len(owner) == 1 and not use.reader.is_exact(owner)
            return owner if is_any_number else owner[start:stop]
        if isinstance(owner, str) and is_literal(owner):
            return owner[start:stop]
    return use.unknown()


def _position(use: Use) -> Value:
    for position, item in enumerate(_list(use)):
        answer = operators.equals(use.reader, item, use.at(1))
        if answer is not False:
            return position if answer else use.unknown()
    return -1


def _at(use: Use) -> Value:
    items, position = _list(use), use.at(1)
    if type(position) is int and position < 0:
        position += len(items)
    return members.get(use.reader, items, position)


def contains(use: Use) -> Value:
    return known(use, operators.contains(use.reader, use.at(0), use.at(1)))


def _flat(use: Use) -> Value:
    items: list[Value] = []
    for value in use.values if use.name == "concat" else _list(use):
        items += value if isinstance(value, list) else [value]
    return items[:MOST_ITEMS]


def joined(use: Use) -> Value:
    items, separator = use.at(0), use.at(1)
    if use.reader.language.is_python:
        items, separator = separator, items
    glue = "," if separator is None else use.reader.text(separator)
    texts = map(use.reader.text, use.reader.items(items))
    return glue[:_LONGEST_SEPARATOR].join(texts)[:LONGEST_TEXT]


def each(use: Use) -> Value:
    reader = use.reader
    results = [reader.apply(use.at(1), item, number) for number, item in enumerate(flow.rounds(reader, use.at(0)))]
    if use.name == "flatMap":
        return _flat(Use(reader, "flat", [results]))
    return results


def choose(use: Use) -> Value:
    """`filter`, and the methods that ask about the items which pass a test."""
    reader, test = use.reader, use.at(1)
    passed: list[Value] = []
    answers = []
    for number, item in enumerate(flow.rounds(reader, use.at(0))):
        answer = reader.truth(reader.apply(test, item, number) if isinstance(test, Closure) else item)
        if not isinstance(test, Closure | None) and getattr(test, "name", "") != "Boolean":
            answer = reader.truth(reader.apply(test, item))
        answers.append(answer)
        if answer is not False:
            passed.append(item)
    is_certain = None not in answers
    if not is_certain:
        reader.effects.sweeps.doubts += 1
        reader.doubt(passed)
    if use.name == "filter":
        return passed
    if not is_certain:
        return use.unknown()
    if use.name == "find":
        return passed[0] if passed else None
    if use.name == "findIndex":
        return answers.index(True) if passed else -1
    return all(answers) if use.name in ("every", "all") else any(answers)


def numbered(use: Use) -> Value:
    return [[use.unknown(), item] for item in use.reader.items(use.at(0))]


def copied(use: Use) -> Value:
    if not use.values:
        return []
    return use.reader.items(use.at(0)) if isinstance(use.at(0), list | Record) else use.at(0)


WITH_EACH_ITEM: dict[str, Handler] = {
    **dict.fromkeys(["forEach", "map", "flatMap"], each),
    **dict.fromkeys(["filter", "find", "findIndex", "some", "every"], choose),
}
OF_LISTS: dict[str, Handler] = {
    **WITH_EACH_ITEM,
    **dict.fromkeys(["append", "push", "add", "extend", "update", "insert", "unshift"], _add),
    **dict.fromkeys(["pop", "shift", "popleft"], _take),
    **dict.fromkeys(["remove", "discard", "delete"], _remove),
    **dict.fromkeys(["splice", "clear"], _scramble),
    **dict.fromkeys(["sort", "toSorted", "reverse", "copy", "values"], copied),
    **dict.fromkeys(["index", "indexOf"], _position),
    **dict.fromkeys(["includes", "has"], contains),
    **dict.fromkeys(["flat", "concat"], _flat),
    "slice": part,
    "at": _at,
    "join": joined,
    "entries": numbered,
}


# Records


def _get(use: Use) -> Value:
    if operators.contains(use.reader, use.at(0), use.at(1)) is False:
        return use.at(2)
    value = members.get(use.reader, use.at(0), use.at(1))
    return use.at(2) if use.reader.is_unset(value) else value


def entries(use: Use) -> Value:
    record = use.at(0)
    if isinstance(record, Record) and isinstance(record.parent, members.Environment):
        return use.reader.unknown(record.parent, legible=not use.name.endswith("keys"))
    if not isinstance(record, Record) or not isinstance(record.parent, str | None):
        return use.unknown(legible=use.name.rpartition(".")[2] != "keys")
    if use.name.endswith("keys"):
        return list(record.fields)
    if use.name.endswith("values"):
        return list(record.fields.values())
    return [[name, value] for name, value in record.fields.items()]


def update(use: Use) -> Value:
    record = use.at(0)
    if isinstance(record, Record):
        for source in (*use.values[1:], Record(use.keywords)):
            members.update(use.reader, record, source)
    return record


def _set_default(use: Use) -> Value:
    record = use.at(0)
    assert isinstance(record, Record)
    return record.fields.setdefault(use.text(1), use.at(2))


def _set(use: Use) -> Value:
    members.put(use.reader, use.at(0), use.at(1), use.at(2))
    return use.at(0)


def from_pairs(use: Use) -> Value:
    record = Record(yields_pairs=use.name == "Map")
    for pair in use.reader.items(use.at(0)) if use.values else ():
        key, value = (members.get(use.reader, pair, position) for position in (0, 1))
        members.put(use.reader, record, key, value)
    return record


def _copy(use: Use) -> Value:
    return update(Use(use.reader, "update", [Record(), use.at(0)]))


OF_RECORDS: dict[str, Handler] = {
    **dict.fromkeys(["items", "entries", "keys", "values"], entries),
    **dict.fromkeys(["get", "pop"], _get),
    "update": update,
    "setdefault": _set_default,
    "copy": _copy,
    "set": _set,
    "has": contains,
}


# Promises. A promise stands for its result, and is taken not to fail.


def _then(use: Use) -> Value:
    result = use.reader.apply(use.at(1), use.at(0))
    return result if use.name == "then" else use.at(0)


OF_PROMISES: dict[str, Handler] = {"then": _then, "finally": _then, "catch": first}
