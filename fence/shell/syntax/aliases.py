"""Replaces an alias by its text while a command is being scanned, as the shell does."""

from collections.abc import Mapping

from fence.shell.syntax.words import TooDeep
from fence.system.regexes import compiled

# A quote or a backslash anywhere in a word keeps it from being an alias. `name()` defines a function.
_PLAIN_WORD = compiled(r"""[^ \t\n|&;()<>'"\\$`=]++(?=[ \t\n|&;)<>]|\Z)(?![ \t]*\(\))""")
_MOST_REPLACEMENTS = 5000


class Aliases:
    """Those of one shell, and the names that have been replaced so far."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self.used: set[str] = set()
        self.replacements_left = _MOST_REPLACEMENTS


class Splicer:
    """Keeps track of the aliases within one text. Places count from its end, which a replacement does not move."""

    def __init__(self, aliases: Aliases) -> None:
        self.aliases = aliases
        self._ends: dict[str, int] = {}
        """Where each alias's text ends. Up to there, its own name is an ordinary word."""
        self._last_start: int | None = None
        """The first word of an alias's text may be an alias itself."""
        self._next_word: int | None = None
        """After a text that ends in a blank, such as `sudo `, the next word may be an alias too."""

    def spliced(self, text: str, at: int, *, starts_command: bool) -> str | None:
        """The text with the alias at this place replaced; None if there is none."""
        left = len(text) - at
        follows_a_blank = self._next_word is not None and left <= self._next_word
        if follows_a_blank:
            self._next_word = None
        may_be_an_alias = starts_command or follows_a_blank or left == self._last_start
        word = _PLAIN_WORD.match(text, at) if may_be_an_alias else None
        if word is None or word[0] not in self.aliases.texts:
            return None
        self._ends = {name: end for name, end in self._ends.items() if end < left}
        if word[0] in self._ends:
            return None
        self.aliases.replacements_left -= 1
        if self.aliases.replacements_left < 0:
            raise TooDeep
        replacement, rest = self.aliases.texts[word[0]], text[word.end() :]
        self.aliases.used.add(word[0])
        self._ends[word[0]] = len(rest)
        self._last_start = len(replacement) + len(rest) if replacement else None
        if replacement.endswith((" ", "\t")):
            self._next_word = len(rest)
        return text[:at] + replacement + rest
