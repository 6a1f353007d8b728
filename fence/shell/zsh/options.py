"""The options of zsh that change which words a command gets. A state holds those that differ from the defaults."""

from collections.abc import Iterable

ZSH = "zsh"
"""Among a state's options while zsh is the shell."""
WITH_ALIASES = "aliases"
"""Among them while the shell is the agent's own, which has the user's aliases."""
_OFF_BY_DEFAULT = frozenset(
    {
        *("cshnullglob", "extendedglob", "globdots", "globsubst", "ksharrays", "localoptions", "nullglob"),
        *("rcexpandparam", "shwordsplit", "bsdecho", "a", "e"),
    }
)
_ON_BY_DEFAULT = frozenset({"bareglobqual", "caseglob", "equals", "glob", "multios", "nomatch"})
# The walk knows the first two by their letters, as `set` gives them.
_OTHER_NAMES = {"allexport": "a", "errexit": "e", "dotglob": "globdots"}


def at_their_defaults(options: frozenset[str]) -> frozenset[str]:
    return options & {ZSH, WITH_ALIASES, "localoptions"}


def changed(options: frozenset[str], names: Iterable[str], *, on: bool) -> frozenset[str]:
    """After `setopt` or `unsetopt`. Case and underscores do not count, and `no` in front means the opposite."""
    result = set(options)
    for written in names:
        name = written.lower().replace("_", "").replace("-", "")
        wanted = on
        if name.startswith("no") and name != "nomatch":
            name, wanted = name.removeprefix("no"), not on
        name = _OTHER_NAMES.get(name, name)
        if name in _ON_BY_DEFAULT:
            name, wanted = f"no{name}", not wanted
        elif name not in _OFF_BY_DEFAULT:
            continue
        if wanted:
            result.add(name)
        else:
            result.discard(name)
    return frozenset(result)
