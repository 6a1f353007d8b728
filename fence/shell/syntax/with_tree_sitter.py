"""Lowers tree-sitter-bash's reading of an outline to the neutral tree."""

from collections.abc import Iterable, Iterator

import tree_sitter
import tree_sitter_bash

from fence.shell.syntax.outline import SEPARATORS, Outline, Rejected, chain
from fence.shell.syntax.tree import Case, For, Function, If, Node, Subshell, While, Word, literal

_BASH = tree_sitter.Language(tree_sitter_bash.language())
Syntax = tree_sitter.Node


def lower(outline: Outline) -> Node:
    root = tree_sitter.Parser(_BASH).parse(outline.text.encode()).root_node
    if root.has_error:
        raise Rejected
    return _block(root.children, outline)


def _block(nodes: Iterable[Syntax], outline: Outline) -> Node:
    return chain(_items(nodes, outline))


def _items(nodes: Iterable[Syntax], outline: Outline) -> Iterator[Node | str]:
    # Lists and pipelines are flattened: their nesting is sometimes wrong, and as deep as they are long.
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        if node.type in ("list", "pipeline", "negated_command", "do_group", "else_clause"):
            pending.extend(reversed(node.children))
        elif node.type in SEPARATORS:
            yield node.type
        elif node.type == "command":
            if node.child_count != 1 or node.start_byte not in outline.slots:
                raise Rejected
            yield outline.slots[node.start_byte]
        elif node.type == "function_definition":
            name = literal(_words(node, outline)[0])
            yield Function(name or "", _block(node.children[-1:], outline))
        elif node.is_named:
            yield outline.redirected(_compound(node, outline), node.end_byte)


def _words(node: Syntax, outline: Outline) -> list[Word]:
    if node.start_byte not in outline.slots:
        raise Rejected
    return outline.slots[node.start_byte].words


def _compound(node: Syntax, outline: Outline) -> Node:
    children = node.children
    match node.type:
        case "subshell":
            return Subshell(_block(children, outline))
        case "compound_statement":
            return _block(children, outline)
        case "while_statement":
            condition, body = _block(children[:-1], outline), _block(children[-1:], outline)
            return While(condition, body, until=children[0].type == "until")
        case "for_statement":
            name, values = literal(_words(children[1], outline)[0]), node.child_by_field_name("value")
            return For(name or "", _words(values, outline) if values else None, _block(children[-1:], outline))
        case "if_statement":
            clauses = [node, *(child for child in children if child.type == "elif_clause")]
            otherwise = [child for child in children if child.type == "else_clause"]
            branches = [_branch(clause, outline) for clause in clauses]
            return If(branches, _block(otherwise, outline) if otherwise else None)
        case "case_statement":
            items = [child for child in children if child.type == "case_item"]
            arms = [(_words(item, outline), _block(item.children[1:], outline)) for item in items]
            falls_through = any(item.children[-1].type in (";&", ";;&") for item in items)
            return Case(_words(children[1], outline)[0], arms, falls_through)
    raise Rejected


def _branch(clause: Syntax, outline: Outline) -> tuple[Node, Node]:
    own = [child for child in clause.children if child.type not in ("elif_clause", "else_clause")]
    then = [child.type for child in own].index("then")
    return _block(own[:then], outline), _block(own[then:], outline)
