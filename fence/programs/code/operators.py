"""Sums, comparisons and the like, as far as their operands are known."""

import operator
import re
from typing import TYPE_CHECKING

from fence.programs.code.members import Environment
from fence.programs.code.values import LONGEST_TEXT, MOST_ITEMS, Closure, Foreign, Record, Value
from fence.shell.holes import is_literal
from fence.system.portable import os

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LARGEST_NUMBER = 2**63
_PERCENT_FIELD = re.compile(r"%[sd]")


def is_same(one: Value, other: Value) -> bool:
    if isinstance(one, str | int | float):
        return type(one) is type(other) and one == other
    return one is other


def operate(reader: "Reader", sign: str, operands: list[Value]) -> Value:
    result: Value = None
    match sign, operands:
        case "not", [value]:
            answer = reader.truth(value)
            result = None if answer is None else not answer
        case "==", [left, right]:
            result = equals(reader, left, right)
        case "in", [item, container]:
            result = contains(reader, container, item)
        case "typeof", [value]:
            result = _type_of(reader, value)
        case _, [int() | float() as left, int() | float() as right]:
            result = _calculate(sign, left, right)
        case "+", [list() as left, right]:
            result = [*left, *reader.items(right)][:MOST_ITEMS]
        case "+", [left, list() as right]:
            result = [*reader.items(left), *right][:MOST_ITEMS]
        case "+", [left, right]:
            result = (reader.text(left) + reader.text(right))[:LONGEST_TEXT]
        case "/", [left, right] if reader.language.is_python:
            result = os.path.join(reader.text(left), reader.text(right))[:LONGEST_TEXT]
        case "%", [str() as template, right]:
            result = _fill(reader, template, right)
    if result is None:
        return reader.unknown(operands)
    return result


def _calculate(sign: str, left: float, right: float) -> Value:
    if sign in _ORDERS:
        return bool(_ORDERS[sign](left, right))
    if max(abs(left), abs(right)) > _LARGEST_NUMBER:
        return None
    return {"+": left + right, "-": left - right, "*": left * right}.get(sign)


def _fill(reader: "Reader", template: str, given: Value) -> Value:
    values = given if isinstance(given, list) else [given]
    if not template.count("%") == len(_PERCENT_FIELD.findall(template)) == len(values):
        return None
    texts = map(reader.text, values)
    return _PERCENT_FIELD.sub(lambda _: next(texts), template)[:LONGEST_TEXT]


def _is_unknown(value: Value) -> bool:
    return isinstance(value, Foreign) or (isinstance(value, str) and not is_literal(value))


def equals(reader: "Reader", left: Value, right: Value) -> bool | None:
    if reader.is_unset(right):
        left, right = right, left
    if reader.is_unset(left):
        if reader.is_unset(right):
            return True
        return None if reader.truth(right) is None else False
    if isinstance(left, Foreign) and isinstance(right, Foreign) and left.name == right.name and not left.is_result:
        return True
    if _is_unknown(left) or _is_unknown(right):
        return None
    if left is not right and any(isinstance(side, Record) and side.parent is not None for side in (left, right)):
        return None  # Its class may say what is equal.
    if isinstance(left, list) and isinstance(right, list):
        is_plain = all(isinstance(item, str) and is_literal(item) for item in (*left, *right))
        return left == right if is_plain else None
    if isinstance(left, str) != isinstance(right, str) and str(left) == str(right):
        return None  # JavaScript may convert one of them.
    return left == right


def contains(reader: "Reader", container: Value, item: Value) -> bool | None:
    if isinstance(container, list):
        reader.steps += len(container) // 10
        answers = [equals(reader, item, other) for other in container]
        if True in answers:
            return True
        return None if None in answers else False
    if not isinstance(item, str) or not is_literal(item):
        return None
    if isinstance(container, Environment):
        return not reader.is_unset(container.get(reader, item))
    if isinstance(container, Record) and (item in container.fields or container.parent is None):
        return item in container.fields
    if isinstance(container, str) and (item in container or is_literal(container)):
        return item in container
    return None


def _type_of(reader: "Reader", value: Value) -> str | None:
    if reader.is_unset(value):
        return "undefined"
    if _is_unknown(value):
        return None
    kinds = {str: "string", bool: "boolean", int: "number", float: "number", Closure: "function"}
    return kinds.get(type(value), "object")
