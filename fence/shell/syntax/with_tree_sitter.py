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


def _body(node: Syntax, outline: Outline) -> Node:
    """The body of a function or a loop is its last child."""
    return _block([node.children[-1]], outline)


def _items(nodes: Iterable[Syntax], outline: Outline) -> Iterator[Node | str]:
    # Lists and pipelines are flattened: their nesting is sometimes wrong, and as deep as they are long.
    pending = list(nodes)
    pending.reverse()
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
            names = _slot_words(node, outline)
            if not names:
                raise Rejected  # As in `> file ()`.
            yield Function(literal(names[0]) or "", _body(node, outline))
        elif node.is_named:
            yield outline.redirected(_compound(node, outline), node.end_byte)


def _slot_words(node: Syntax, outline: Outline) -> list[Word]:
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
            condition = _block(children[:-1], outline)
            return While(condition, _body(node, outline), until=children[0].type == "until")
        case "for_statement":
            return _for(node, outline)
        case "if_statement":
            return _if(node, outline)
        case "case_statement":
            return _case(node, outline)
    raise Rejected


def _for(node: Syntax, outline: Outline) -> For:
    name = literal(_slot_words(node.children[1], outline)[0]) or ""
    words = None
    if after_in := node.child_by_field_name("value"):
        words = _slot_words(after_in, outline)
    return For(name, words, _body(node, outline))


def _if(node: Syntax, outline: Outline) -> If:
    clauses = [node, *_children_of_type(node, "elif_clause")]
    branches = [_branch(clause, outline) for clause in clauses]
    if otherwise := _children_of_type(node, "else_clause"):
        return If(branches, _block(otherwise, outline))
    return If(branches, otherwise=None)


def _branch(clause: Syntax, outline: Outline) -> tuple[Node, Node]:
    """The condition and the body of an `if` or an `elif`."""
    own = [child for child in clause.children if child.type not in ("elif_clause", "else_clause")]
    then_at = [child.type for child in own].index("then")
    return _block(own[:then_at], outline), _block(own[then_at:], outline)


def _case(node: Syntax, outline: Outline) -> Case:
    items = _children_of_type(node, "case_item")
    arms = [(_slot_words(item, outline), _block(item.children[1:], outline)) for item in items]
    falls_through = any(item.children[-1].type in (";&", ";;&") for item in items)
    subject = _slot_words(node.children[1], outline)[0]
    return Case(subject, arms, falls_through)


def _children_of_type(node: Syntax, kind: str) -> list[Syntax]:
    return [child for child in node.children if child.type == kind]
