"""From Python's own syntax tree to the reader's."""

import ast
import re

from fence.programs.code import tree
from fence.programs.code.python import syntax
from fence.programs.code.tree import NOTHING, Exit, Node
from fence.shell.holes import ANY_CHARACTER

WITH = "<with>"
SLICE = "<slice>"
UNREAD = "<unread>"
FORK_BOMB = "<fork bomb>"
# Such an escape would turn into one of the characters that stand for holes.
_ESCAPED_PRIVATE_USE = re.compile(r"\\U00(?:0[fF]|10)[0-9a-fA-F]{4}")
_SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.Is: "==", ast.In: "in",
}  # fmt: skip
_NEGATED_SIGNS = {ast.NotEq: "==", ast.IsNot: "==", ast.NotIn: "in"}
_UNKNOWN = tree.Opaque([])


def translate(code: str, _ending: str) -> Node:
    # The wildcard still finds a file with that character in its name.
    program = syntax.read(_ESCAPED_PRIVATE_USE.sub(ANY_CHARACTER, code))
    unread = [_call(UNREAD, tree.Constant(piece)) for piece in program.unread]
    return tree.Block([*unread, _Translator().block(program.statements)])


def _call(name: str, *arguments: Node) -> Node:
    return tree.Invoke(tree.Name(name), list(arguments))


class _Translator:
    """For the code of one function, or of the module itself."""

    def __init__(self, base: ast.expr | None = None) -> None:
        self.base = base
        """The first base of the class around it."""
        self.outer_names: set[str] = set()
        self.yields = False

    def block(self, statements: list[ast.stmt]) -> Node:
        return tree.Block([self.statement(statement) for statement in statements])

    def assign(self, target: ast.expr, value: Node) -> Node:
        if isinstance(target, ast.Subscript) and ast.unparse(target.slice) == ":":
            return tree.Assign(tree.Member(self.expression(target.value), NOTHING), value)
        is_outer = isinstance(target, ast.Name) and target.id in self.outer_names
        return tree.Assign(self.expression(target), value, declares=not is_outer)

    def statement(self, node: ast.stmt) -> Node:
        match node:
            case ast.Expr():
                return self.expression(node.value)
            case ast.Assign(targets=targets):
                value = self.expression(node.value)
                for target in targets:
                    value = self.assign(target, value)
                return value
            case ast.AnnAssign():
                return self.assign(node.target, self.expression(node.value) if node.value else _UNKNOWN)
            case ast.AugAssign():
                return self.assign(node.target, self.expression(ast.BinOp(node.target, node.op, node.value)))
            case ast.Import():
                return tree.Block([_import(alias) for alias in node.names])
            case ast.ImportFrom():
                return tree.Block([_import_from("." * node.level + (node.module or ""), alias) for alias in node.names])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return tree.Assign(tree.Name(node.name), self.decorated(node, self.function(node)))
            case ast.ClassDef():
                body = [_Translator(next(iter(node.bases), None)).member_of_class(statement) for statement in node.body]
                return tree.Assign(tree.Name(node.name), tree.Class(self.expressions(node.bases), body))
            case ast.Global() | ast.Nonlocal():
                self.outer_names.update(node.names)
        return self.control(node)

    def control(self, node: ast.stmt) -> Node:
        match node:
            case ast.If():
                return tree.If(self.expression(node.test), self.block(node.body), self.block(node.orelse))
            case ast.For() | ast.AsyncFor():
                loop = tree.For(self.expression(node.target), self.expression(node.iter), self.block(node.body))
                if not node.orelse:
                    return loop
                return tree.Block([loop, tree.If(_UNKNOWN, self.block(node.orelse), NOTHING)])
            case ast.While(test=ast.Constant(value=True | 1), body=[ast.Expr(ast.Call(func=function))]):
                call = self.block(node.body)
                return tree.Block([_call(FORK_BOMB, self.expression(function)), call])
            case ast.While():
                return tree.While(self.expression(node.test), self.block(node.body), NOTHING)
            case ast.With() | ast.AsyncWith():
                return self.with_items(node)
            case ast.Try() | ast.TryStar():
                handler: Node | None = None
                for clause in reversed(node.handlers):
                    body = self.block(clause.body)
                    handler = tree.If(_UNKNOWN, body, handler) if handler else body
                return tree.Try(self.block([*node.body, *node.orelse]), handler, self.block(node.finalbody))
            case ast.Match():
                return self.match(node)
            case ast.Return():
                return tree.Jump(Exit.RETURN, self.expression(node.value))
            case ast.Raise():
                return tree.Jump(Exit.RAISE, self.expression(node.exc))
            case ast.Break():
                return tree.Jump(Exit.BREAK, NOTHING)
            case ast.Continue():
                return tree.Jump(Exit.CONTINUE, NOTHING)
            case ast.Assert():
                return tree.If(self.expression(node.test), NOTHING, tree.Jump(Exit.RAISE, NOTHING))
        return NOTHING

    def with_items(self, node: ast.With | ast.AsyncWith) -> Node:
        body = self.block(node.body)
        for item in reversed(node.items):
            if re.search(r"suppress|[rR]aises", ast.unparse(item.context_expr)):
                body = tree.Try(body, NOTHING, NOTHING)
            function = tree.Function("", [self.expression(item.optional_vars)], body)
            body = _call(WITH, self.expression(item.context_expr), function)
        return body

    def match(self, node: ast.Match) -> Node:
        subject = tree.Name("<subject>")
        chain: Node = NOTHING
        for case in reversed(node.cases):
            test = self.pattern(case.pattern, subject)
            if case.guard:
                test = tree.Logical("and", test, self.expression(case.guard))
            chain = tree.If(test, self.block(case.body), chain)
        return tree.Block([tree.Assign(subject, self.expression(node.subject)), chain])

    def pattern(self, pattern: ast.pattern, subject: Node) -> Node:
        match pattern:
            case ast.MatchValue():
                return tree.Operation("==", [subject, self.expression(pattern.value)])
            case ast.MatchAs(pattern=None):
                return tree.Block([tree.Assign(tree.Name(pattern.name or "_"), subject), tree.Constant(True)])
            case ast.MatchOr():
                return _chained("or", [self.pattern(inner, subject) for inner in pattern.patterns])
            case ast.MatchSequence(patterns=[first, *_]):
                return self.pattern(first, tree.Member(subject, tree.Constant(0)))
        return _UNKNOWN

    # Definitions

    def decorated(self, node: ast.FunctionDef | ast.AsyncFunctionDef, function: Node) -> Node:
        for decorator in reversed(node.decorator_list):
            function = tree.Invoke(self.expression(decorator), [function])
        return function

    def member_of_class(self, node: ast.stmt) -> Node:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            return self.statement(node)
        function = self.function(node)
        decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
        if any(decorator.endswith((".setter", ".deleter")) for decorator in decorators):
            return NOTHING
        function.is_getter = any(decorator.endswith("property") for decorator in decorators)
        if "staticmethod" not in decorators and function.parameters:
            itself = function.parameters.pop(0)
            function.takes_this = True
            function.body = tree.Block([tree.Assign(itself, tree.Name(tree.THIS)), function.body])
        return tree.Assign(tree.Name(tree.CONSTRUCTOR if node.name == "__init__" else node.name), function)

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> tree.Function:
        inner = _Translator(self.base)
        body = inner.block(node.body)
        hints = {each.arg: ast.unparse(each.annotation) for each in node.args.args if each.annotation}
        return tree.Function(node.name, self.parameters(node.args), body, yields=inner.yields, hints=hints)

    def parameters(self, arguments: ast.arguments) -> list[Node]:
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
        found = [self.parameter(*pair) for pair in zip(positional, defaults, strict=True)]
        if arguments.vararg:
            found.append(tree.Spread(tree.Name(arguments.vararg.arg)))
        found += [self.parameter(*pair) for pair in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]
        if arguments.kwarg:
            found.append(tree.Fields([tree.Spread(tree.Name(arguments.kwarg.arg))]))
        return found

    def parameter(self, parameter: ast.arg, default: ast.expr | None) -> Node:
        name = tree.Name(parameter.arg)
        return tree.Default(name, self.expression(default)) if default else name

    # Expressions

    def expressions(self, nodes: list[ast.expr]) -> list[Node]:
        return [self.expression(node) for node in nodes]

    def expression(self, node: ast.expr | None) -> Node:
        match node:
            case ast.Name():
                return tree.Name(node.id)
            case ast.Constant(value=str() | int() | float() | None as value):
                return tree.Constant(value)
            case ast.Attribute():
                return tree.member(self.expression(node.value), node.attr)
            case ast.Call():
                keywords = [self.entry(each.arg and ast.Constant(each.arg), each.value) for each in node.keywords]
                function, arguments = self.callee(node.func)
                arguments += self.expressions(node.args)
                return tree.Invoke(function, arguments, tree.Fields(keywords) if keywords else None)
            case None:
                return NOTHING
            case ast.Subscript(slice=ast.Slice(lower=lower, upper=upper, step=None)):
                return _call(SLICE, self.expression(node.value), self.expression(lower), self.expression(upper))
            case ast.Subscript():
                return tree.Member(self.expression(node.value), self.expression(node.slice))
            case ast.JoinedStr():
                return tree.Template(self.expressions(node.values))
            case ast.FormattedValue() | ast.Await():
                return self.expression(node.value)
            case ast.List() | ast.Tuple() | ast.Set():
                return tree.Items(self.expressions(node.elts))
            case ast.Starred():
                return tree.Spread(self.expression(node.value))
            case ast.Dict():
                return tree.Fields([self.entry(*pair) for pair in zip(node.keys, node.values, strict=True)])
            case ast.IfExp():
                return tree.If(self.expression(node.test), self.expression(node.body), self.expression(node.orelse))
            case ast.NamedExpr():
                return self.assign(node.target, self.expression(node.value))
            case ast.Lambda():
                return tree.Function("", self.parameters(node.args), tree.Jump(Exit.RETURN, self.expression(node.body)))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self.comprehension(self.expression(node.elt), node.generators)
            case ast.DictComp():
                pair = tree.Items(self.expressions([node.key, node.value]))
                return _call("dict", self.comprehension(pair, node.generators))
            case ast.Yield():
                self.yields = True
                return tree.Yield(self.expression(node.value))
            case ast.YieldFrom():
                self.yields = True
                return tree.For(tree.Name("<item>"), self.expression(node.value), tree.Yield(tree.Name("<item>")))
        return self.operation(node)

    def callee(self, node: ast.expr) -> tuple[Node, list[Node]]:
        """The function, and the arguments that come before those written."""
        match node:
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super"))) if self.base:
                name = tree.CONSTRUCTOR if node.attr == "__init__" else node.attr
                return tree.inherited(tree.member(self.expression(self.base), name))
        return self.expression(node), []

    def operation(self, node: ast.expr) -> Node:
        match node:
            case ast.BinOp():
                return tree.Operation(_SIGNS.get(type(node.op), "?"), self.expressions([node.left, node.right]))
            case ast.BoolOp():
                return _chained("and" if isinstance(node.op, ast.And) else "or", self.expressions(node.values))
            case ast.UnaryOp(op=ast.Not()):
                return tree.Operation("not", [self.expression(node.operand)])
            case ast.UnaryOp(op=ast.USub()):
                return tree.Operation("-", [tree.Constant(0), self.expression(node.operand)])
            case ast.Compare(ops=[sign], comparators=[right]):
                operands = self.expressions([node.left, right])
                if type(sign) in _NEGATED_SIGNS:
                    return tree.Operation("not", [tree.Operation(_NEGATED_SIGNS[type(sign)], operands)])
                return tree.Operation(_SIGNS[type(sign)], operands)
        return tree.Opaque(
            [self.expression(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        )

    def entry(self, key: ast.expr | str | None, value: ast.expr) -> Node:
        if isinstance(key, ast.expr):
            return tree.Pair(self.expression(key), self.expression(value))
        return tree.Spread(self.expression(value))

    def comprehension(self, element: Node, clauses: list[ast.comprehension]) -> Node:
        """As the generator that it stands for."""
        body: Node = tree.Yield(element)
        for clause in reversed(clauses):
            if clause.ifs:
                body = tree.If(_chained("and", self.expressions(clause.ifs)), body, NOTHING)
            body = tree.For(self.expression(clause.target), self.expression(clause.iter), body)
        return tree.Invoke(tree.Function("", [], body, yields=True), [])


def _chained(operator: str, operands: list[Node]) -> Node:
    chain = operands[0]
    for operand in operands[1:]:
        chain = tree.Logical(operator, chain, operand)
    return chain


def _import(alias: ast.alias) -> Node:
    if alias.asname:
        return tree.Assign(tree.Name(alias.asname), tree.Import(alias.name))
    top = alias.name.partition(".")[0]
    return tree.Assign(tree.Name(top), tree.Import(top))


def _import_from(module: str, alias: ast.alias) -> Node:
    member = None if alias.name == "*" else alias.name
    return tree.Assign(tree.Name(alias.asname or alias.name), tree.Import(module, member))
