"""Git's way with options: any long one may be shortened, and `--no-` takes it back."""

from collections.abc import Mapping, Sequence, Set

from fence.programs.options import Arguments, Options


class GitOptions:
    """Names the options that matter. After parsing, each goes by its long name."""

    def __init__(
        self,
        *,
        flags: Set[str] = frozenset(),
        values: Set[str] = frozenset(),
        attached: Set[str] = frozenset(),
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self._aliases = aliases or {}
        long_names = {name for name in (*flags, *values, *self._aliases.values()) if name.startswith("--")}
        negations = {_negated(name) for name in long_names}
        short_values = {short for short, long in self._aliases.items() if long in values}
        self._options = Options(
            " ".join((*values, *short_values)),
            attached=" ".join(attached),
            # The shortest first, so that `--force` is not taken for the start of `--force-create`.
            abbreviable=" ".join(sorted(long_names | negations, key=lambda name: (len(name), name))),
        )

    def parse(self, words: Sequence[str]) -> Arguments:
        parsed = self._options.parse(words)
        flags: list[tuple[str, str]] = []
        for written, value in parsed.flags:
            name = self._aliases.get(written, written)
            taken_back = _opposite(name)
            flags = [(earlier, its_value) for earlier, its_value in flags if earlier != taken_back]
            flags.append((name, value))
        parsed.flags = flags
        return parsed


def _negated(name: str) -> str:
    return "--no-" + name[len("--") :]


def _opposite(name: str) -> str:
    if name.startswith("--no-"):
        return "--" + name.removeprefix("--no-")
    return _negated(name)


def revision_at(args: Arguments, index: int) -> str:
    """The operand at this index. Git takes HEAD where it is left out."""
    if index < len(args.operands):
        return args.operands[index]
    return "HEAD"


def spelled_out(revision: str) -> str:
    """`-` is short for the branch that was checked out before."""
    return "@{-1}" if revision == "-" else revision
