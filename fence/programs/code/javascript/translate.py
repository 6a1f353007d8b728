"""From tree-sitter's syntax tree of JavaScript or TypeScript to the reader's."""

import re
from collections.abc import Callable

from tree_sitter import Node as Syntax

from fence.programs.code import tree
from fence.programs.code.javascript.syntax import (
    NO_CODE,
    children_of,
    parse,
    specifiers,
    string_value,
    text_of,
    unescaped,
)
from fence.programs.code.tree import NOTHING, Exit, Node
from fence.shell.holes import HOLE

PATTERN = "<pattern>"
KEYS = "Object.keys"
META = "<import.meta>"
_UNKNOWN = tree.Opaque([])
_LOGICAL = {"&&": "and", "||": "or", "??": "??"}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")


def translate(code: str, ending: str) -> Node:
    """What cannot be parsed is left out."""
    return _block(parse(code, ending), has_scope=False)


def _node(node: Syntax | None) -> Node:
    if node is None:
        return NOTHING
    if translator := _TRANSLATORS.get(node.type):
        return translator(node)
    if node.type in _CONSTANTS:
        return tree.Constant(_CONSTANTS[node.type])
    return tree.Opaque(_nodes(node))


def _nodes(node: Syntax | None) -> list[Node]:
    return [_node(child) for child in children_of(node)]


def _field(node: Syntax, name: str) -> Node:
    return _node(node.child_by_field_name(name))


def _inner(node: Syntax) -> Node:
    """For brackets, `await`, a cast and the like."""
    children = children_of(node)
    return _node(children[0]) if children else NOTHING


def _call(name: str, *arguments: Node) -> Node:
    return tree.Invoke(tree.Name(name), list(arguments))


# Statements


def _is_hoisted(node: Syntax) -> bool:
    declaration = node.child_by_field_name("declaration") if node.type == "export_statement" else node
    return declaration is not None and declaration.type in (*_FUNCTION_DECLARATIONS, "import_statement")


def _block(node: Syntax, *, has_scope: bool = True) -> Node:
    statements = sorted(children_of(node), key=lambda statement: not _is_hoisted(statement))
    return tree.Block([_node(statement) for statement in statements], has_scope)


def _declaration(node: Syntax) -> Node:
    assignments: list[Node] = []
    for declarator in children_of(node):
        target = _field(declarator, "name")
        assignments.append(tree.Assign(target, _field(declarator, "value"), node.type == "lexical_declaration"))
        if node.type == "variable_declaration" and isinstance(target, tree.Name):
            assignments.insert(0, tree.Declare(target.name))
    return tree.Block(assignments)


def _if(node: Syntax) -> Node:
    return tree.If(_field(node, "condition"), _field(node, "consequence"), _field(node, "alternative"))


def _for(node: Syntax) -> Node:
    condition = node.child_by_field_name("condition")
    test = tree.Constant(True) if condition is None or condition.type == "empty_statement" else _node(condition)
    loop = tree.While(test, _field(node, "body"), _field(node, "increment"))
    return tree.Block([_field(node, "initializer"), loop], has_scope=True)


def _for_each(node: Syntax) -> Node:
    source = _field(node, "right")
    if text_of(node.child_by_field_name("operator")) == "in":
        source = _call(KEYS, source)
    return tree.Block([tree.For(_field(node, "left"), source, _field(node, "body"))], has_scope=True)


def _while(node: Syntax) -> Node:
    test = _UNKNOWN if node.type == "do_statement" else _field(node, "condition")
    return tree.While(test, _field(node, "body"), NOTHING)


def _switch(node: Syntax) -> Node:
    """A chain of tests inside a loop of one round, which a `break` leaves."""
    subject = tree.Name("<subject>")
    cases = children_of(node.child_by_field_name("body"))
    bodies: list[Node] = []
    falls_into: Node = NOTHING
    for case in reversed(cases):
        statements = case.children_by_field_name("body")
        own = [_node(statement) for statement in statements if statement.type not in NO_CODE]
        is_closed = bool(statements) and statements[-1].type in ("break_statement", "return_statement")
        falls_into = tree.Block(own if is_closed else [*own, falls_into])
        bodies.insert(0, falls_into)
    chain = next((body for case, body in zip(cases, bodies, strict=True) if case.type == "switch_default"), NOTHING)
    for case, body in reversed(list(zip(cases, bodies, strict=True))):
        if case.type == "switch_case":
            chain = tree.If(tree.Operation("==", [subject, _field(case, "value")]), body, chain)
    return tree.Block([tree.Assign(subject, _field(node, "value")), tree.Breakable(chain)], has_scope=True)


def _try(node: Syntax) -> Node:
    handler, final = node.child_by_field_name("handler"), node.child_by_field_name("finalizer")
    caught = None
    if handler:
        caught = tree.Block([tree.Assign(_field(handler, "parameter"), _UNKNOWN), _field(handler, "body")], True)
    return tree.Try(_field(node, "body"), caught, _field(final, "body") if final else NOTHING)


def _import(node: Syntax) -> Node:
    module = string_value(node.child_by_field_name("source"))
    if any(child.type == "type" for child in node.children):
        return NOTHING
    bindings: list[Node] = []
    for clause in children_of(node):
        if clause.type == "import_require_clause":
            return tree.Assign(_inner(clause), tree.Import(string_value(clause.child_by_field_name("source"))))
        for part in children_of(clause) if clause.type == "import_clause" else ():
            if part.type == "identifier":
                bindings.append(tree.Assign(_node(part), tree.Import(module, "default")))
            elif part.type == "namespace_import":
                bindings.append(tree.Assign(_inner(part), tree.Import(module)))
            else:
                bindings += [tree.Assign(tree.Name(new), tree.Import(module, old)) for old, new in specifiers(part)]
    return tree.Block(bindings or [tree.Import(module)])


def _export(node: Syntax) -> Node:
    exports = tree.Name(tree.EXPORTS)
    declaration, source = node.child_by_field_name("declaration"), node.child_by_field_name("source")
    values: dict[str, Node] = {}
    if declaration:
        declarators = [child for child in children_of(declaration) if child.type == "variable_declarator"]
        for named in declarators or [declaration]:
            name = text_of(named.child_by_field_name("name"))
            is_default = any(child.type == "default" for child in node.children)
            values["default" if is_default else name] = tree.Name(name)
    elif value := node.child_by_field_name("value"):
        values["default"] = _node(value)
    elif clause := next((child for child in node.children if child.type == "export_clause"), None):
        for old, new in specifiers(clause):
            values[new] = tree.Import(string_value(source), old) if source else tree.Name(old)
    elif source:
        return tree.Invoke(tree.member(tree.Name("Object"), "assign"), [exports, tree.Import(string_value(source))])
    assignments = [tree.Assign(tree.member(exports, name), value) for name, value in values.items()]
    return tree.Block([_node(declaration), *assignments])


# Definitions


def _function(node: Syntax) -> tree.Function:
    lone = node.child_by_field_name("parameter")
    parameters = [_node(lone)] if lone else _nodes(node.child_by_field_name("parameters"))
    body = node.child_by_field_name("body")
    code = _node(body)
    if body and body.type != "statement_block":
        code = tree.Jump(Exit.RETURN, code)
    # TypeScript makes a field of a constructor's `private` parameter.
    for parameter in children_of(node.child_by_field_name("parameters")):
        if any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children):
            name = text_of(parameter.child_by_field_name("pattern"))
            code = tree.Block([tree.Assign(tree.member(tree.Name(tree.THIS), name), tree.Name(name)), code])
    signs = {child.type for child in node.children}
    name = text_of(node.child_by_field_name("name"))
    takes_this = node.type != "arrow_function"
    return tree.Function(name, parameters, code, "*" in signs, takes_this, is_getter="get" in signs)


def _parameter(node: Syntax) -> Node:
    if node.child_by_field_name("value"):
        return tree.Default(_field(node, "pattern"), _field(node, "value"))
    return _field(node, "pattern")


def _class(node: Syntax) -> Node:
    body: list[Node] = []
    for part in children_of(node.child_by_field_name("body")):
        name = tree.Name(text_of(part.child_by_field_name("name") or part.child_by_field_name("property")))
        if part.type == "method_definition":
            body.append(tree.Assign(name, _function(part)))
        elif part.type.endswith("field_definition"):
            body.append(tree.Assign(name, _field(part, "value")))
    bases = [_inner(child) for child in node.children if child.type == "class_heritage"]
    return tree.Class(bases, body)


def _enumeration(node: Syntax) -> Node:
    members: list[Node] = []
    for number, part in enumerate(children_of(node.child_by_field_name("body"))):
        name = part.child_by_field_name("name")
        members.append(tree.Pair(_node(name or part), _field(part, "value") if name else tree.Constant(number)))
    return tree.Fields(members)


def _named(translator: Callable[[Syntax], Node]) -> Callable[[Syntax], Node]:
    return lambda node: tree.Assign(tree.Name(text_of(node.child_by_field_name("name"))), translator(node))


# Expressions


def _template_parts(node: Syntax) -> list[Node]:
    """Text and inserted values in turn, with text at both ends."""
    source = node.text or b""
    parts: list[Node] = []
    done = 1
    for child in node.named_children:
        if child.type == "template_substitution":
            before = source[done : child.start_byte - node.start_byte].decode(errors="replace")
            parts += [tree.Constant(unescaped(before)), _inner(child)]
            done = child.end_byte - node.start_byte
    return [*parts, tree.Constant(unescaped(source[done:-1].decode(errors="replace")))]


def _number(node: Syntax) -> Node:
    text = text_of(node)
    return tree.Constant(int(text)) if re.fullmatch(r"[0-9]{1,18}", text) else _UNKNOWN


def _name(node: Syntax) -> Node:
    name = text_of(node)
    if name == "undefined":
        return NOTHING
    return _UNKNOWN if HOLE.search(name) else tree.Name(name)


def _object(node: Syntax) -> Node:
    entries: list[Node] = []
    for entry in children_of(node):
        key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
        if entry.type == "method_definition":
            entries.append(tree.Pair(_node(key), _function(entry)))
        elif key:
            entries.append(tree.Pair(_node(key), _field(entry, "value")))
        elif entry.type == "object_assignment_pattern":
            entries.append(tree.Pair(tree.Constant(text_of(entry.child_by_field_name("left"))), _default(entry)))
        elif entry.type.startswith("shorthand"):
            entries.append(tree.Pair(tree.Constant(text_of(entry)), _name(entry)))
        else:
            entries.append(_node(entry))
    return tree.Fields(entries)


def _array(node: Syntax) -> Node:
    """A place may be left empty, as in `[, , first] = process.argv`."""
    items: list[Node] = []
    previous = ""
    for child in node.children:
        if child.type == "," and previous in ("[", ","):
            items.append(NOTHING)
        elif child.is_named and child.type not in NO_CODE:
            items.append(_node(child))
        if child.type != "comment":
            previous = child.type
    return tree.Items(items)


def _default(node: Syntax) -> Node:
    return tree.Default(_field(node, "left"), _field(node, "right"))


def _invoke(node: Syntax) -> Node:
    function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    arguments = node.child_by_field_name("arguments")
    if node.has_error:
        return _UNKNOWN  # A part of a path may be missing.
    if arguments and arguments.type == "template_string":
        return tree.Invoke(_node(function), [_call("<tagged>", *_template_parts(arguments))])
    if text_of(function) in ("require", "import") and [child.type for child in children_of(arguments)] == ["string"]:
        return tree.Import(string_value(children_of(arguments)[0]))
    if function and function.type == "super":
        constructor, first = tree.inherited(tree.member(_base(function), tree.CONSTRUCTOR))
        return tree.Invoke(constructor, first + _nodes(arguments))
    return tree.Invoke(_node(function), _nodes(arguments))


def _base(node: Syntax) -> Node:
    """That of the class around the node."""
    outer: Syntax | None = node
    while outer and outer.type != "class_body":
        outer = outer.parent
    heritage = outer.prev_named_sibling if outer else None
    return _inner(heritage) if heritage and heritage.type == "class_heritage" else _UNKNOWN


def _operation(sign: str, left: Node, right: Node) -> Node:
    if sign in _LOGICAL:
        return tree.Logical(_LOGICAL[sign], left, right)
    if sign in ("!=", "!=="):
        return tree.Operation("not", [tree.Operation("==", [left, right])])
    return tree.Operation("==" if sign == "===" else sign, [left, right])


def _binary(node: Syntax) -> Node:
    return _operation(text_of(node.child_by_field_name("operator")), _field(node, "left"), _field(node, "right"))


def _unary(node: Syntax) -> Node:
    sign, operand = text_of(node.child_by_field_name("operator")), _field(node, "argument")
    if sign in ("++", "--"):
        increment = tree.Assign(operand, tree.Operation(sign[0], [operand, tree.Constant(1)]), declares=False)
        if node.children[0].type == sign:
            return increment
        return tree.Operation("-" if sign == "++" else "+", [increment, tree.Constant(1)])
    if sign == "-":
        return tree.Operation("-", [tree.Constant(0), operand])
    return tree.Operation("not" if sign == "!" else sign, [operand])


def _assignment(node: Syntax) -> Node:
    target, value = _field(node, "left"), _field(node, "right")
    if sign := text_of(node.child_by_field_name("operator")).removesuffix("="):
        value = _operation(sign, target, value)
    return tree.Assign(target, value, declares=False)


def _pattern(node: Syntax) -> Node:
    return _call(PATTERN, *(tree.Constant(text_of(node.child_by_field_name(name))) for name in ("pattern", "flags")))


_WRAPPERS = [
    "expression_statement", "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression",
    "non_null_expression", "else_clause", "computed_property_name", "extends_clause",
]  # fmt: skip
_TRANSLATORS: dict[str, Callable[[Syntax], Node]] = {
    **dict.fromkeys(_WRAPPERS, _inner),
    **dict.fromkeys(["identifier", "shorthand_property_identifier_pattern"], _name),
    **dict.fromkeys(["lexical_declaration", "variable_declaration"], _declaration),
    **dict.fromkeys(["if_statement", "ternary_expression"], _if),
    **dict.fromkeys(["while_statement", "do_statement"], _while),
    **dict.fromkeys(["function_expression", "generator_function", "arrow_function"], _function),
    **dict.fromkeys(_FUNCTION_DECLARATIONS, _named(_function)),
    **dict.fromkeys(["class_declaration", "abstract_class_declaration"], _named(_class)),
    **dict.fromkeys(["required_parameter", "optional_parameter"], _parameter),
    **dict.fromkeys(["object", "object_pattern"], _object),
    **dict.fromkeys(["array", "array_pattern"], _array),
    **dict.fromkeys(["spread_element", "rest_pattern"], lambda node: tree.Spread(_inner(node))),
    **dict.fromkeys(["call_expression", "new_expression"], _invoke),
    **dict.fromkeys(["unary_expression", "update_expression"], _unary),
    **dict.fromkeys(["assignment_expression", "augmented_assignment_expression"], _assignment),
    **dict.fromkeys(["property_identifier", "private_property_identifier"], lambda node: tree.Constant(text_of(node))),
    "statement_block": _block,
    "for_statement": _for,
    "for_in_statement": _for_each,
    "switch_statement": _switch,
    "try_statement": _try,
    "import_statement": _import,
    "export_statement": _export,
    "class": _class,
    "enum_declaration": _named(_enumeration),
    "number": _number,
    "regex": _pattern,
    "assignment_pattern": _default,
    "binary_expression": _binary,
    "labeled_statement": lambda node: _field(node, "body"),
    "return_statement": lambda node: tree.Jump(Exit.RETURN, _inner(node)),
    "throw_statement": lambda node: tree.Jump(Exit.RAISE, _inner(node)),
    "break_statement": lambda node: tree.Jump(Exit.BREAK, NOTHING),
    "continue_statement": lambda node: tree.Jump(Exit.CONTINUE, NOTHING),
    "yield_expression": lambda node: tree.Yield(_inner(node)),
    "sequence_expression": lambda node: tree.Block(_nodes(node)),
    "string": lambda node: tree.Constant(string_value(node)),
    "template_string": lambda node: tree.Template(_template_parts(node)),
    "member_expression": lambda node: tree.Member(_field(node, "object"), _field(node, "property")),
    "subscript_expression": lambda node: tree.Member(_field(node, "object"), _field(node, "index")),
    "this": lambda node: tree.Name(tree.THIS),
    "meta_property": lambda node: tree.Name(META),
}
