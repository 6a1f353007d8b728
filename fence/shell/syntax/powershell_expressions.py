"""PowerShell's expressions."""

import re
from abc import abstractmethod
from collections.abc import Callable

from fence.shell.syntax.powershell_tree import (
    Array,
    Block,
    Cast,
    If,
    Index,
    Literal,
    Member,
    Node,
    Operation,
    Script,
    Table,
    TypeName,
    Unary,
)
from fence.shell.syntax.powershell_words import TooDeep, Unreadable, WordScanner
from fence.shell.syntax.tree import MAX_DEPTH

NUMBER = re.compile(r"(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?|\.\d+)[dl]?(?:[kmgtp]b)?(?!\w)", re.IGNORECASE)
_BINARY = re.compile(r"-[a-z]+|\.\.|\?\?(?!=)|[-+*/%](?!=)", re.IGNORECASE)
_UNARY = re.compile(r"-(?:not|bnot|join|[ci]?split)\b|\+\+|--|[-+!,]", re.IGNORECASE)
# Operators that bind more tightly have a higher number. All the others compare.
_PRECEDENCE = {
    "-and": 1, "-or": 1, "-xor": 1, "-band": 2, "-bor": 2, "-bxor": 2, "??": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6,
    "-f": 7, "..": 8,
}  # fmt: skip
_OF_A_COMPARISON = 3
ACCESS = re.compile(r"(?:\??\.|::)(?=[^\W\d]|['\"$(])|\??\[")
_DOT_AT_LINE_END = re.compile(r"\.[^\S\n]*\n\s*(?=[^\W\d])")
_STEP = re.compile(r"\+\+|--")
_NAME = re.compile(r"\w+")
_KEY = re.compile(r"[\w.-]+")
_TYPE_PART = re.compile(r"""[^\[\]'"]+|'[^']*'|"[^"]*"|[\[\]]""")
_STARTS_AN_OPERAND = re.compile(r"""[^\S\n]*(?:[$@("'\[{\d]|-\d)""")


class ExpressionScanner(WordScanner):
    @abstractmethod
    def statement(self) -> Node: ...

    @abstractmethod
    def script(self, closer: str) -> Script: ...

    def expression(self, *, commas: bool = True) -> Node:
        """Among a method's arguments, a comma makes no array."""
        with self.nested():
            condition = self._operation(0, commas)
            if not self.accept("?"):
                return condition
            self.skip_lines()
            if_true = self.expression(commas=False)
            self.expect(":")
            self.skip_lines()
            return If([(condition, if_true)], self.expression(commas=False))

    def _operation(self, looser: int, commas: bool) -> Node:
        first = self._list() if commas else self._unary()
        rest = []
        while True:
            self.skip_space()
            found = self.peek(_BINARY)
            if found is None or self.sees("*>"):
                break
            operator = found[0].lower()
            precedence = _PRECEDENCE.get(operator, _OF_A_COMPARISON)
            if precedence <= looser:
                break
            self.at = found.end()
            self.skip_lines()
            rest.append((operator, self._operation(precedence, commas)))
        return Operation(first, rest) if rest else first

    def _list(self) -> Node:
        return self._with_commas(self._unary)

    def _with_commas(self, read_item: Callable[[], Node]) -> Node:
        items = [read_item()]
        self.skip_space()
        while self.accept(","):
            self.skip_lines()
            items.append(read_item())
            self.skip_space()
        return Array(items) if len(items) > 1 else items[0]

    def _unary(self) -> Node:
        if operator := self.take(_UNARY):
            self.skip_lines()
            with self.nested():
                return Unary(operator[0].lower(), self._unary())
        if not self.sees("["):
            operand = self.accesses(self.primary())
            if step := self.take(_STEP):
                return Unary(step[0], operand)
            return operand
        name = self.type_name()
        if not self.peek(_STARTS_AN_OPERAND):
            return self.accesses(TypeName(name))
        self.skip_space()
        with self.nested():
            return Cast(name, self._unary())

    def type_name(self) -> str:
        """What stands in square brackets: a type, or an attribute."""
        start = self.at
        open_brackets = 0
        while True:
            part = self.need(_TYPE_PART)[0]
            open_brackets += (part == "[") - (part == "]")
            if not open_brackets:
                return self.text[start + 1 : self.at - 1].strip()

    def primary(self) -> Node:
        if self.accept("(") or self.accept("$("):
            return self.block(")")
        if self.accept("@("):
            return Array([self.block(")")])
        if self.accept("@{"):
            return self._table()
        if self.accept("{"):
            return self.script("}")
        return self.variable() or self.string() or Literal(self.need(NUMBER)[0])

    def _table(self) -> Table:
        pairs: list[tuple[Node, Node]] = []
        while True:
            self.skip_lines()
            if self.accept("}"):
                return Table(pairs)
            if self.accept(";"):
                continue
            with self.nested():
                name = self.take(_KEY)
                key = Literal(name[0]) if name else self._unary()
                self.expect("=")
                self.skip_lines()
                pairs.append((key, self.statement()))

    def accesses(self, target: Node) -> Node:
        """The members and indexes that follow a value."""
        for _ in range(MAX_DEPTH):
            access = self.take(ACCESS) or self.take(_DOT_AT_LINE_END)
            if access is None:
                return target
            if access[0].endswith("["):
                self.skip_lines()
                target = Index(target, self.expression())
                self.expect("]")
            else:
                name = self.take(_NAME)
                target = Member(target, Literal(name[0]) if name else self.primary(), self._method_arguments())
        raise TooDeep

    def _method_arguments(self) -> list[Node] | None:
        if self.accept("{"):
            return [self.script("}")]  # As in `.Where{ … }`
        if not self.accept("("):
            return None
        arguments: list[Node] = []
        self.skip_lines()
        while not self.accept(")"):
            if arguments and not self.accept(","):
                raise Unreadable
            self.skip_lines()
            arguments.append(self.expression(commas=False))
            self.skip_lines()
        return arguments

    def braces(self) -> Block:
        self.expect("{")
        return self.block("}")

    def parentheses(self) -> Block:
        self.expect("(")
        return self.block(")")
