"""How a command names a revision."""

from fence.shell.arguments import Arguments


def revision_at(args: Arguments, index: int) -> str:
    """The operand at this index. Git takes HEAD where it is left out."""
    if index < len(args.operands):
        return args.operands[index]
    return "HEAD"


def spelled_out(revision: str) -> str:
    """`-` is short for the branch that was checked out before."""
    return "@{-1}" if revision == "-" else revision
