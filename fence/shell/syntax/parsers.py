"""Chooses the parser for an outline."""

from contextlib import suppress

from fence.shell.syntax.outline import SEPARATORS, SLOT, Outline, Rejected, chain
from fence.shell.syntax.tree import Node

# bashlex needs seconds for a long script; tree-sitter-bash does not.
_MOST_TOKENS_FOR_BASHLEX = 400
_PLAIN_LIST = SEPARATORS | {SLOT}


def lower(outline: Outline, *, flat: bool = False) -> Node:
    # With no compound command there is no nesting to find, and a cold start is spared a parser.
    if flat or _PLAIN_LIST.issuperset(outline.tokens):
        return chain(outline.flat)
    try:
        return _with_a_parser(outline)
    except Rejected:
        # Bash runs what comes before a syntax error, and other shells may accept it all.
        return chain(outline.flat)


def _with_a_parser(outline: Outline) -> Node:
    suits_bashlex = len(outline.tokens) <= _MOST_TOKENS_FOR_BASHLEX and "case" not in outline.tokens
    if suits_bashlex:
        from fence.shell.syntax import with_bashlex

        with suppress(Rejected):
            return with_bashlex.lower(outline)
    from fence.shell.syntax import with_tree_sitter

    return with_tree_sitter.lower(outline)
