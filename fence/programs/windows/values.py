"""PowerShell's values. Each is text with holes, or a tuple of such texts for an array.

A file stands as its path, and a set of files as a hole. So does a table or a block of code.
"""

from collections.abc import Iterable

from fence.shell.holes import is_known

Value = str | tuple[str, ...]
NULL: Value = ()
TRUE = "True"
FALSE = "False"


def items(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def text(value: Value) -> str:
    return " ".join(items(value))


def lines(value: Value) -> str:
    return "".join(f"{item}\n" for item in items(value))


def collected(values: Iterable[Value]) -> Value:
    """As a pipeline hands its objects over: a single one is no array."""
    found = tuple(item for value in values for item in items(value))
    return found[0] if len(found) == 1 else found


def of_output(output: str) -> Value:
    return collected(output.splitlines())


def of_truth(holds: bool) -> str:
    return TRUE if holds else FALSE


def truth(value: Value) -> bool | None:
    """None if it cannot be worked out."""
    if not is_known(text(value)):
        return None
    return text(value) not in ("", "0", FALSE)


def integer(value: Value) -> int | None:
    digits = text(value).removeprefix("-")
    return int(text(value)) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None
