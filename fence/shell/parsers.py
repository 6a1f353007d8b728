"""Chooses the parser for an outline."""

from contextlib import suppress

from fence.shell.outline import Outline, Rejected, chain
from fence.shell.tree import Node

# bashlex needs seconds for a long script; tree-sitter-bash does not.
_MOST_TOKENS_FOR_BASHLEX = 400


def lower(outline: Outline, *, flat: bool = False) -> Node:
    if not flat and len(outline.tokens) > 1:
        if len(outline.tokens) <= _MOST_TOKENS_FOR_BASHLEX and "case" not in outline.tokens:
            from fence.shell import with_bashlex

            with suppress(Rejected):
                return with_bashlex.lower(outline)
        from fence.shell import with_tree_sitter

        with suppress(Rejected):
            return with_tree_sitter.lower(outline)
    # Bash runs what comes before a syntax error, and other shells may accept it all.
    return chain(outline.flat)
