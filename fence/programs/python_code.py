"""Reads Python code with `ast`, and follows the values that reach its dangerous calls."""

import ast
import os
import re

from fence.facts import How, Kill, Unknown
from fence.programs import credentials, python_syntax
from fence.programs.python_library import Library, Value, short_name
from fence.shell.call import Call
from fence.shell.holes import ANY_CHARACTER, STAR, as_written, is_literal

# Functions and methods whose result is, for Fence's purposes, what they are given.
_SAME_VALUE = {
    "str", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix", "list", "sorted",
    "strip", "rstrip", "decode", "encode", "read", "readlines", "splitlines", "dict", "items", "values",
}  # fmt: skip
_KEEPS_SECRETS = {"dumps", "load", "loads", "b64encode", "repr", "format", "hex", "safe_load", "replace"}
_SPAWNS = re.compile(r"os\.(?:system|popen)|subprocess\.(?:run|call|check_\w+|Popen|get\w*output)|pty\.spawn")
_DELETING_CALL = re.compile(r"\b(rmtree|os\.remove|unlink)\s*\(")
# Such an escape would turn into one of the characters that stand for holes.
_ESCAPED_PRIVATE_USE = re.compile(r"\\U00(?:0[fF]|10)[0-9a-fA-F]{4}")
_MOST_ROUNDS = 100
_LONGEST_VALUE = 100_000
_LONGEST_SUBJECT = 200
# In a dotted name, the part that is no name, such as the `Path("a")` of `Path("a").unlink`.
_NAMELESS = "?"


def follow(call: Call, code: str, argv: list[str]) -> None:
    # The wildcard still finds a file with that character in its name.
    program = python_syntax.read(_ESCAPED_PRIVATE_USE.sub(ANY_CHARACTER, as_written(code)))
    _Reader(call, argv).block(program.statements)
    for piece in program.unread:
        if named := _DELETING_CALL.search(piece):
            summary = f"Some of this Python cannot be read, and it calls {named[1]}."
            call.emit(Unknown, piece[:_LONGEST_SUBJECT], How.SYNTAX, summary=summary)
    call.finish(None)


def _tested_name(test: ast.expr) -> str | None:
    """The glob for the names that pass a simple test."""
    match test:
        case ast.Call(func=ast.Attribute(attr="endswith"), args=[ast.Constant(value=str(ending))]):
            return STAR + ending
        case ast.Call(func=ast.Attribute(attr="startswith"), args=[ast.Constant(value=str(start))]):
            return start + STAR
        case ast.Compare(ops=[ast.Eq()], comparators=[ast.Constant(value=str(text))]):
            if isinstance(test.left, ast.Attribute) and test.left.attr == "suffix":
                return STAR + text
            return text
        case ast.BoolOp(op=ast.And()):
            for term in test.values:
                if pattern := _tested_name(term):
                    return pattern
    return None


class _Reader:
    def __init__(self, call: Call, argv: list[str]) -> None:
        self.call = call
        self.variables: dict[str, Value] = {"sys.argv": argv}
        self.library = Library(call, self.variables)
        self.imported: dict[str, str] = {}
        self.functions: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}
        self.entered: list[str] = []

    def unknown(self, node: ast.AST, made_from: str = "", *, legible: bool = False) -> str:
        label = f"<{node.id}>" if isinstance(node, ast.Name) else "<a computed value>"
        return self.call.holes.blend(label, made_from, legible=legible)

    # Statements

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.call.walk.spend(1)
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import():
                for alias in node.names:
                    if alias.asname:
                        self.imported[alias.asname] = alias.name
            case ast.ImportFrom():
                for alias in node.names:
                    self.imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.functions[node.name] = node
            case ast.Assign():
                value = self.value(node.value)
                for target in node.targets:
                    self.bind(target, value)
            case ast.For():
                self.loop(node.target, node.iter, node.body)
            case ast.With():
                for item in node.items:
                    self.bind(item.optional_vars, self.value(item.context_expr))
                self.block(node.body)
            case ast.While() if self.forks_forever(node):
                self.call.emit(Kill, "os.fork", How.FORK_BOMB, summary="Starts copies of itself without end.")
            case _:
                self.children(node)

    def forks_forever(self, loop: ast.While) -> bool:
        match loop:
            case ast.While(test=ast.Constant(value=True | 1), body=[ast.Expr(ast.Call(func=function))]):
                return self.name(function) == "os.fork"
        return False

    def children(self, node: ast.AST) -> str:
        """Follows all that the node holds, and returns the text of its expressions."""
        texts = []
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self.statement(child)
            elif isinstance(child, ast.expr):
                texts.append(self.text(child))
            else:
                texts.append(self.children(child))
        return "".join(texts)

    def bind(self, target: ast.expr | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = value
        elif isinstance(target, ast.Tuple):
            for inner in target.elts:
                self.bind(inner, self.unknown(inner))

    def loop(self, target: ast.expr, source: ast.expr, body: list[ast.stmt]) -> None:
        if isinstance(source, ast.Call) and self.name(source.func) == "os.walk" and isinstance(target, ast.Tuple):
            self.bind_walk(target, source)
            self.block(body)
            return
        items = self.value(source)
        if isinstance(items, str):
            items = [self.unknown(target, items, legible=True)]
        for item in items[:_MOST_ROUNDS]:
            self.bind(target, self.narrowed(item, target, body))
            self.block(body)
            if self.call.walk.is_exhausted(self.call.frame):
                break

    def bind_walk(self, target: ast.Tuple, walk: ast.Call) -> None:
        """One round of `for folder, folders, files in os.walk(top)` stands for all of them."""
        top = self.text(walk.args[0]) if walk.args else "."
        values: list[Value] = [f"{top}/{STAR}{STAR}", [STAR], [STAR]]
        for name, value in zip(target.elts, values, strict=False):
            self.bind(name, value)

    def narrowed(self, item: str, target: ast.expr, body: list[ast.stmt]) -> str:
        """An `if` in a loop over a folder's entries picks some of them, not the whole folder."""
        if not item.endswith(STAR) or not any(isinstance(statement, ast.If) for statement in body):
            return item
        match body:
            case [ast.If(test=test)] if pattern := _tested_name(test):
                return item.removesuffix(STAR) + pattern
        return self.unknown(target)

    # Expressions

    def name(self, node: ast.expr) -> str:
        """The dotted name, with imports spelled out."""
        match node:
            case ast.Name():
                return self.imported.get(node.id, node.id)
            case ast.Attribute():
                return f"{self.name(node.value)}.{node.attr}"
            case ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))]):
                return module
        return _NAMELESS

    def text(self, node: ast.expr) -> str:
        value = self.value(node)
        if isinstance(value, list):
            return self.unknown(node, "".join(value), legible=True)
        return value

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name() | ast.Attribute() if self.name(node) in self.variables:
                return self.variables[self.name(node)]
            case ast.Name() | ast.Attribute() if self.name(node) == "os.environ":
                return credentials.environment(self.call)
            case ast.Attribute(attr="stdin"):
                return self.call.input() or ""
            case ast.Attribute(attr="parent") if is_literal(inner := self.text(node.value)):
                return os.path.dirname(self.call.path(inner))
            case ast.Attribute(attr="text" | "content" | "stdout"):
                return self.text(node.value)
            case ast.List() | ast.Tuple():
                return [self.text(item) for item in node.elts]
            case ast.JoinedStr():
                return "".join(map(self.text, node.values))
            case ast.FormattedValue():
                return self.text(node.value)
            case ast.BinOp(op=ast.Add() | ast.Div()):
                left, right = self.text(node.left), self.text(node.right)
                joined = left + right if isinstance(node.op, ast.Add) else os.path.join(left, right)
                return joined[:_LONGEST_VALUE]
            case ast.Subscript(slice=ast.Constant(value=str(key))) if self.name(node.value) == "os.environ":
                return self.library.environment_variable(key)
            case ast.Subscript(slice=ast.Constant(value=int(index))):
                items = self.value(node.value)
                if isinstance(items, list) and index < len(items):
                    return items[index]
                return self.unknown(node)
            case ast.ListComp(generators=[clause]) | ast.GeneratorExp(generators=[clause]):
                self.comprehension(node.elt, clause)
                return self.unknown(node)
            case ast.Dict():
                return self.unknown(node, self.children(node), legible=True)
            case ast.Call():
                return self.called(node)
        return self.unknown(node, self.children(node))

    def comprehension(self, element: ast.expr, clause: ast.comprehension) -> None:
        """Follows it as the loop that it stands for."""
        body: ast.stmt = ast.Expr(element)
        if clause.ifs:
            body = ast.If(clause.ifs[0], [body], [])
        self.loop(clause.target, clause.iter, [body])

    # Calls

    def called(self, node: ast.Call) -> Value:
        name = self.name(node.func)
        values = [self.value(argument) for argument in node.args]
        keywords = {keyword.arg: self.text(keyword.value) for keyword in node.keywords}
        if name in self.functions and name not in self.entered and self.call.walk.may_enter(self.call.frame):
            self.bind_parameters(self.functions[name], node, values, keywords)
            self.entered.append(name)
            self.block(self.functions[name].body)
            self.entered.pop()
            return self.unknown(node)
        if _SPAWNS.fullmatch(name) and values:
            captures = name.endswith(("output", "popen")) or "capture_output" in keywords or "stdout" in keywords
            output = self.library.spawn(values[0], keywords.get("cwd"), captures=captures)
            return self.unknown(node, output, legible=True)
        arguments = [*values, *keywords.values()]
        if isinstance(node.func, ast.Attribute) and self.is_method(name):
            arguments.insert(0, self.text(node.func.value))
            name = "." + short_name(name)
        return self.library_result(node, name, arguments)

    def bind_parameters(
        self,
        function: ast.FunctionDef | ast.AsyncFunctionDef,
        node: ast.Call,
        values: list[Value],
        keywords: dict[str | None, str],
    ) -> None:
        parameters = [parameter.arg for parameter in function.args.args]
        positional = dict(zip(parameters, values, strict=False))
        for name in parameters:
            if name in positional:
                self.variables[name] = positional[name]
            elif name in keywords:
                self.variables[name] = keywords[name]
            else:
                self.variables[name] = self.unknown(node)

    def is_method(self, name: str) -> bool:
        """Does the dotted name start at an object, rather than at a module or a class?"""
        root = name.partition(".")[0]
        is_object = root == _NAMELESS or root in self.variables
        return is_object and name != "Path.home"

    def library_result(self, node: ast.Call, name: str, arguments: list[Value]) -> Value:
        if short_name(name) in _SAME_VALUE and arguments:
            return arguments[0]
        texts = []
        for argument in arguments:
            if isinstance(argument, list):
                argument = self.unknown(node, "".join(argument))
            texts.append(argument)
        result = self.library.run(name, texts)
        if result is None:
            return self.unknown(node, "".join(texts), legible=short_name(name) in _KEEPS_SECRETS)
        return result
