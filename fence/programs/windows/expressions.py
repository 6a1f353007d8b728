"""Works out the value of a PowerShell expression."""

from abc import ABC
from collections.abc import Sequence

from fence.programs.windows import dotnet, members, operators, values
from fence.programs.windows.scope import Scope
from fence.programs.windows.values import NULL, Value
from fence.shell.syntax.powershell_tree import (
    Array,
    Assignment,
    Cast,
    Index,
    Literal,
    Member,
    Node,
    Operation,
    Script,
    Table,
    Template,
    TypeName,
    Unary,
    Variable,
    Verbatim,
)

_LONGEST_LABEL = 80


class Evaluator(Scope, ABC):
    def expression(self, node: Node) -> Value:
        match node:
            case Literal() | Verbatim():
                return node.text
            case Template():
                return "".join(values.text(self.value(part)) for part in node.parts)
            case Variable():
                held = self.get(node.name)
                return held if self.can_afford(len(values.lines(held))) else self.holes.anything
            case Array():
                return values.items(values.collected(map(self.value, node.items)))
            case Table():
                return self.table({values.text(self.value(key)).lower(): self.value(item) for key, item in node.pairs})
            case Script():
                return self.keep(node, self.holes.show(f"{{{node.source[:_LONGEST_LABEL]}}}"))
            case Cast():
                return self._cast(dotnet.type_called(node.type), self.value(node.operand))
            case Member():
                return self._member(node)
            case Index():
                return members.at(self, self.value(node.target), self.value(node.key))
            case Unary():
                return self._unary(node)
            case Operation():
                return self._operation(node)
            case Assignment():
                value = self.value(node.value)
                if node.operator:
                    value = operators.apply(self, node.operator, self.value(node.target), value)
                self._assign(node.target, value)
                return NULL
        return self.holes.anything

    def _cast(self, type_name: str, value: Value) -> Value:
        if type_name == "void":
            return NULL
        if type_name == "bool":
            return operators.negated(self, operators.negated(self, value))
        if type_name == "char" and (code := values.integer(value)) is not None and 0 < code < 128:
            return chr(code)
        if type_name.endswith("[]") or type_name == "array":
            return values.items(value)
        return value

    def _member(self, node: Member) -> Value:
        if isinstance(node.target, TypeName):
            type_name, name = dotnet.type_called(node.target.name), values.text(self.value(node.name)).lower()
            if node.arguments is None:
                return dotnet.static_property(self, type_name, name)
            return dotnet.call(self, type_name, name, self._arguments_of(f"[{type_name}]::{name}", node.arguments))
        target, name = self.value(node.target), values.text(self.value(node.name)).lower()
        if node.arguments is None:
            return members.of(self, target, name)
        return members.call(self, target, name, self._arguments_of(f".{name}", node.arguments))

    def _arguments_of(self, method: str, nodes: Sequence[Node]) -> list[Value]:
        """A method can do all that a program can, so an allow list must see it too."""
        arguments = [self.value(node) for node in nodes]
        self.note_run(method, [values.text(argument) for argument in arguments])
        return arguments

    def _unary(self, node: Unary) -> Value:
        value = self.value(node.operand)
        match node.operator:
            case "!" | "-not":
                return operators.negated(self, value)
            case "++" | "--":
                self._assign(node.operand, self.number())
                return NULL
            case ",":
                return values.items(value)
            case "-join":
                return operators.joined(self, "", values.items(value))
            case "-" | "+":
                return operators.apply(self, node.operator, "0", value)
        return self.unknown("…", values.text(value))

    def _operation(self, node: Operation) -> Value:
        value = self.value(node.first)
        for sign, operand in node.rest:
            is_decided = sign in ("-and", "-or") and values.truth(value) is (sign == "-or")
            if not is_decided:
                value = operators.apply(self, sign, value, self.value(operand))
        return value

    def _assign(self, target: Node, value: Value) -> None:
        match target:
            case Variable():
                self.set(target.name, value)
            case Cast():
                self._assign(target.operand, self._cast(dotnet.type_called(target.type), value))
            case Array():
                for position, each in enumerate(target.items):
                    self._assign(each, members.at(self, value, str(position)))
            case Member(Variable() as holder, key, None) | Index(Variable() as holder, key):
                held = self.value(holder)
                if (table := self.table_in(held)) is not None:
                    self.set(holder.name, self.table({**table, values.text(self.value(key)).lower(): value}))
                elif isinstance(held, tuple):
                    self.set(holder.name, operators.apply(self, "+", held, value))
