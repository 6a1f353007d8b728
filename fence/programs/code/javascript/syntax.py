"""Parses JavaScript and TypeScript with tree-sitter, and reads the text of their nodes."""

import functools
import re

import tree_sitter
from tree_sitter import Node as Syntax

from fence.shell.holes import ANY_CHARACTER, HOLE, is_literal

_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "0": ""}
NO_CODE = {
    "comment", "hash_bang_line", "empty_statement", "type_alias_declaration", "interface_declaration",
    "ambient_declaration", "function_signature", "type_annotation", "type_arguments", "ERROR",
}  # fmt: skip


@functools.cache
def _grammar(name: str) -> tree_sitter.Language:
    if name == "javascript":
        import tree_sitter_javascript

        return tree_sitter.Language(tree_sitter_javascript.language())
    import tree_sitter_typescript

    return tree_sitter.Language(getattr(tree_sitter_typescript, f"language_{name}")())


def parse(code: str, ending: str) -> Syntax:
    """Inline code has no ending, and may be either language."""
    names = {".ts": ["typescript"], ".mts": ["typescript"], ".cts": ["typescript"], ".tsx": ["tsx"]}
    roots = []
    # A hole outside a string stood for a number or a name; inside one it is just a character.
    for text in dict.fromkeys([code, HOLE.sub("_", code)]):
        for name in names.get(ending, ["javascript", "typescript"]):
            roots.append(tree_sitter.Parser(_grammar(name)).parse(text.encode(errors="replace")).root_node)
            if not roots[-1].has_error:
                return roots[-1]
    return roots[0]


def text_of(node: Syntax | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def children_of(node: Syntax | None) -> list[Syntax]:
    return [child for child in node.named_children if child.type not in NO_CODE] if node else []


def unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[4] is not None:
            return _ESCAPED.get(found[4], found[4])
        decoded = chr(int(found[1] or found[2] or found[3], 16))
        # It must not pose as a hole, and half of a pair of surrogates cannot be encoded.
        return decoded if is_literal(decoded) and decoded.isprintable() else ANY_CHARACTER

    return _ESCAPE.sub(character, text)


def string_value(node: Syntax | None) -> str:
    return unescaped(text_of(node)[1:-1])


def specifiers(node: Syntax) -> list[tuple[str, str]]:
    """The two names of each `a as b`."""
    names = [(each.child_by_field_name("name"), each.child_by_field_name("alias")) for each in children_of(node)]
    return [(text_of(name), text_of(alias or name)) for name, alias in names]
