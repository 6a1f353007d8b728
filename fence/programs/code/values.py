"""What an expression can stand for.

Text may have holes, as in the shell, and a value of which nothing is known is text that is one hole. A path is text.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from fence.programs.code import tree

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader
    from fence.programs.code.variables import Scope

Value: TypeAlias = "str | float | list[Value] | Record | Closure | Foreign | Model | None"
Handler: TypeAlias = "Callable[[Use], Value]"

# In a dotted name, the part that is no name, such as the `rows[0]` of `rows[0].delete`.
NAMELESS = "?"
LONGEST_TEXT = 100_000
MOST_ITEMS = 1000


class Leave(Exception):
    """The code leaves the ordinary flow."""

    def __init__(self, exit: tree.Exit) -> None:
        self.exit = exit


@dataclass(eq=False)
class Record:
    """A dictionary, an object, a class or a module of the project."""

    fields: dict[str, Value] = field(default_factory=dict)
    parent: Value = None
    """Where a missing field is looked for. None if the record is known to have no other fields."""
    is_class: bool = False
    makes_missing: Value = None
    """The function that makes a missing field, as in a `defaultdict`."""
    yields_pairs: bool = False
    """A loop over it gets the values too, as over a `Map`."""


@dataclass(eq=False)
class Closure:
    function: tree.Function
    scope: "Scope"


@dataclass(eq=False)
class Foreign:
    """Something from a library, known by the way to it: `os.remove`, or `pg.Pool().query`."""

    name: str
    given: tuple[Value, ...] = ()
    """The arguments of the calls on that way."""

    @property
    def is_result(self) -> bool:
        return "()" in self.name or self.name.startswith(NAMELESS)


class Model:
    """An object of a library whose behaviour is spelled out, such as a parser of arguments."""

    def get(self, reader: "Reader", name: str) -> Value:
        return reader.unknown()

    def put(self, reader: "Reader", name: str, value: Value) -> None:
        """Most objects have nothing to remember."""

    def call(self, use: "Use") -> Value:
        """`use.name` is the method's, or empty if the object itself is called."""
        return use.unknown()


@dataclass(eq=False)
class Deferred(Model):
    """An import that is read only once its name is used."""

    load: Callable[[], Value]


class Tagged(str):
    """A template that is handed to a function, as in sql`…`. As text it has its values filled in."""

    parts: list[Value]
    """Text and inserted values in turn."""


@dataclass
class Use:
    """One call. The object of a method of text, a list or a record is the first of the values."""

    reader: "Reader"
    name: str
    values: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)

    def at(self, position: int, keyword: str = "") -> Value:
        if position < len(self.values):
            return self.values[position]
        return self.keywords.get(keyword)

    def text(self, position: int = 0, keyword: str = "") -> str:
        return self.reader.text(self.at(position, keyword))

    def texts(self) -> list[str]:
        return [self.reader.text(value) for value in self.values]

    def option(self, name: str) -> Value:
        """A keyword argument, or a field of an object of options."""
        for value in self.values:
            if isinstance(value, Record) and name in value.fields:
                return value.fields[name]
        return self.keywords.get(name)

    def has(self, name: str) -> bool:
        """May this option be switched on?"""
        return self.reader.truth(self.option(name)) is not False

    def callbacks(self) -> list[Closure]:
        return [value for value in (*self.values, *self.keywords.values()) if isinstance(value, Closure)]

    def unknown(self, *, legible: bool = False) -> str:
        """A result that is made from the arguments. With `legible`, a secret among them could be read from it."""
        return self.reader.unknown([*self.values, *self.keywords.values()], legible=legible)


def first(use: Use) -> Value:
    """For a function whose result is, for Fence's purposes, what it is given."""
    return use.at(0)


def legible(use: Use) -> Value:
    return use.unknown(legible=True)


def end(use: Use) -> Value:
    raise Leave(tree.Exit.END)
