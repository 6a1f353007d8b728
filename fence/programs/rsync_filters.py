"""rsync's rules for which names are sent, and which are safe from `--delete`."""

import functools
import re
from typing import Any, NamedTuple

from fence.programs import lists, masking
from fence.shell import globs
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known

FLAGS = "--exclude --include --exclude-from --include-from --filter -F --cvs-exclude --old-dirs"
_RULE = re.compile(r"(?:([a-z]{4,}(?:-merge)?)(?:,([^ _]*))?|([-+HSPR.:]),?([^ _]*))[ _](.+)", re.DOTALL)
_LETTERS = {"exclude": "-", "include": "+", "hide": "H", "show": "S", "protect": "P", "risk": "R", "merge": "."}
_CVS_EXCLUDES = [".git/", ".hg/", ".svn/", ".bzr/", "CVS", "RCS", "tags", "core", "*~", "*.old", "*.bak", "*.orig"]
_MOST_RULES = 1000


class _Rule(NamedTuple):
    letter: str
    pattern: str
    modifiers: str = ""

    def fits(self, name: str, is_folder: bool) -> bool:
        regex = _compiled(self.pattern)
        has_the_shape = is_folder or not self.pattern.endswith("/")
        # A folder's own name fits `folder/***` too.
        texts = [name, name + "/"] if is_folder and self.pattern.endswith("/***") else [name]
        matches = has_the_shape and any(regex.search(masking.encodable(text)) for text in texts)
        return matches != ("!" in self.modifiers)


class Filters:
    """The first rule that fits a name decides. A rule that cannot be worked out spares nothing."""

    def __init__(self, call: Call, args: Arguments) -> None:
        self._call = call
        self._ends_with_nul = args.has("--from0")
        rules: list[_Rule] = []
        for flag, value in args.flags:
            rules += self._rules_of(args.options.main_name(flag), as_written(value))
        if args.has("--old-dirs"):
            rules.append(_Rule("-", "/*/*"))
        if args.has("--cvs-exclude"):
            rules += [_Rule("-", pattern) for pattern in _CVS_EXCLUDES]
        rules = [rule for rule in rules[:_MOST_RULES] if is_known(rule.pattern) and _compiled(rule.pattern)]
        self._sending = [rule for rule in rules if rule.letter in "-+HS" and "r" not in rule.modifiers]
        self._receiving = [rule for rule in rules if rule.letter in "-+PR" and "s" not in rule.modifiers]
        if args.has("--delete-excluded"):
            self._receiving = [rule for rule in self._receiving if rule.letter in "PR" or "r" in rule.modifiers]

    @property
    def excluded(self) -> list[str]:
        return [rule.pattern for rule in self._sending if rule.letter in "-H" and "!" not in rule.modifiers]

    def hides(self, name: str, is_folder: bool) -> bool:
        """`name` is a path from the top of the transfer."""
        return _first_letter(self._sending, name, is_folder) in ("-", "H")

    def protects(self, name: str, is_folder: bool) -> bool:
        return _first_letter(self._receiving, name, is_folder) in ("-", "P")

    def _rules_of(self, flag: str, value: str) -> list[_Rule]:
        if flag == "--filter":
            rules = _parsed(value)
            if rules and rules[0].letter == ".":
                return [rule for line in self._lines(rules[0].pattern) for rule in _parsed(line)]
            return rules
        letter = "+" if flag.startswith("--include") else "-"
        if flag in ("--exclude", "--include"):
            return [_with_default(letter, value)]
        if flag in ("--exclude-from", "--include-from"):
            return [_with_default(letter, line) for line in self._lines(value)]
        return []

    def _lines(self, file: str) -> list[str]:
        lines = lists.entries(self._call, file, ends_with_nul=self._ends_with_nul)
        return [line for line in lines if not line.startswith(("#", ";"))]


def _first_letter(rules: list[_Rule], name: str, is_folder: bool) -> str | None:
    return next((rule.letter for rule in rules if rule.fits(name, is_folder)), None)


def _parsed(text: str) -> list[_Rule]:
    found = _RULE.fullmatch(text)
    if found is None:
        return []
    word, modifiers_of_word, letter, modifiers, pattern = found.groups("")
    return [_Rule(letter or _LETTERS.get(word, ":"), pattern, modifiers or modifiers_of_word)]


def _with_default(letter: str, text: str) -> _Rule:
    if text.startswith(("- ", "+ ")):
        return _Rule(text[0], text[2:])
    return _Rule(letter, text)


@functools.lru_cache(maxsize=_MOST_RULES)
def _compiled(pattern: str) -> Any:
    """A leading slash ties a pattern to the top. Any other fits the end of a path."""
    start = "^" if pattern.startswith("/") else "(^|/)"
    body = pattern.strip("/").removeprefix("**/") if start != "^" else pattern.strip("/")
    if not re.search(r"[*?[]", pattern):
        body = body.replace("\\", "\\\\")  # A backslash quotes only in a pattern that has wildcards.
    pieces = ["".join(map(_as_regex, globs.PATTERN_PART.findall(piece))) for piece in re.split(r"\*{2,}", body)]
    return masking.regex(f"{start}{'.*'.join(pieces)}$", extended=True)


def _as_regex(part: str) -> str:
    if part in ("*", "?"):
        return "[^/]*" if part == "*" else "[^/]"
    if part.startswith("[") and part != "[":
        return re.sub(r"^\[[!^]", "[^/", part)
    return re.escape(part[-1])
