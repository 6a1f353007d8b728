"""Tells a value that was issued or chosen as a secret from a placeholder, a word or a piece of code."""

import functools
import re

from fence.system.regexes import compiled

_PLACEHOLDER_WORDS = (
    "change.?in", "change.?me", "change.?this", "dummy", "example", "fake", "insert", "invalid", "masked", "mock",
    "not.?a?.?real", "placeholder", "redacted", "replace", "sample", "xxxx", "your[-_ ]", "[-_]here", r"\btodo",
)  # fmt: skip
_PLACEHOLDER_SIGNS = compiled(r"\*\*\*|\.\.\.|…|<.*>|\$[{(]|\{\{|%[s(]")
_COMMON = frozenset({
    "admin", "default", "dev", "development", "disabled", "enabled", "false", "guest", "local", "minioadmin", "mysql",
    "no", "none", "null", "off", "on", "pass", "password", "postgres", "redis", "root", "secret", "test", "token",
    "true", "user", "yes",
})  # fmt: skip
_MADE_UP_WORDS = ("abc123", "deadbeef", "demo", "foobar", "passw", "secret", "test", "token")
_UUID = compiled(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LOCATION = compiled(r"[/~]|\.{1,2}/|[A-Za-z]:\\|[a-z][\w+.-]*://|file:|arn:")
_LETTERS = compiled(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_RUN = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MOST_RUNS_IN_A_CHARACTER = 0.36
_UNSPEAKABLE = compiled(r"(?i)[^aeiouy]{4}|[aeiouy]{3}|^[^aeiouy]+$|[jqx]|^[a-f]+$")
_SEQUENCE_LENGTH = 8
_LONGEST_WORD_BY_CHANCE = 5
_MOST_CHARACTERS_LOOKED_AT = 200
_FEWEST_DIFFERENT_CHARACTERS = 6
_MOST_SHARE_OF_WORDS = 0.55
SHORTEST_DISTINCTIVE = 8
_LONGER_THAN_MOST_WORDS = 12
_SHORTEST_PASSPHRASE = 16


@functools.cache
def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    """As people write them. A random value may hold `fAKe` by chance."""
    plain = [word for word in words if word.isalnum()]
    caseless = [f"(?i:{word})" for word in words if word not in plain or len(word) > _LONGEST_WORD_BY_CHANCE]
    return compiled("|".join([*caseless, *plain, *map(str.upper, plain), *map(str.title, plain)]))


def is_placeholder(value: str) -> bool:
    value = value[:_MOST_CHARACTERS_LOOKED_AT]
    if not value or value.startswith("$") or value.lower() in _COMMON:
        return True
    return bool(_any_of(_PLACEHOLDER_WORDS).search(value) or _PLACEHOLDER_SIGNS.search(value))


def is_location(value: str) -> bool:
    """Base64 may start with a slash too."""
    if value.startswith("/") and compiled(r"[A-Za-z0-9+/]{32,}={0,2}").fullmatch(value):
        return not looks_random(value)
    return _LOCATION.match(value) is not None


def is_uuid(value: str) -> bool:
    return _UUID.fullmatch(value) is not None


def is_typed_by_hand(value: str) -> bool:
    """As the tokens in tests and manuals are: `abcdefgh`, `12345678`, `aaaaaaaa`."""
    value = value[:_MOST_CHARACTERS_LOOKED_AT]
    return len(set(value)) < _FEWEST_DIFFERENT_CHARACTERS or _sequences().search(value.lower()) is not None


@functools.cache
def _sequences() -> re.Pattern[str]:
    rows = ("abcdefghijklmnopqrstuvwxyz", "01234567890")
    runs = [row[start : start + _SEQUENCE_LENGTH] for row in rows for start in range(len(row) - _SEQUENCE_LENGTH + 1)]
    return compiled("|".join([*runs, rf"(.)\1{{{_SEQUENCE_LENGTH}}}"]))


def looks_random(value: str) -> bool:
    value = value[:_MOST_CHARACTERS_LOOKED_AT]
    if not value.isascii() or " " in value or value.isdigit() or is_typed_by_hand(value):
        return False
    # People do not change case and put digits in every few characters.
    if len(_RUN.findall(value)) > len(value) * _MOST_RUNS_IN_A_CHARACTER:
        return True
    words = [run for run in _LETTERS.findall(value) if not _UNSPEAKABLE.search(run)]
    return sum(map(len, words)) < len(value) * _MOST_SHARE_OF_WORDS


def is_made_up(value: str) -> bool:
    """For a test or an example."""
    return is_placeholder(value) or _any_of(_MADE_UP_WORDS).search(value[:_MOST_CHARACTERS_LOOKED_AT]) is not None


def has_letters_and_digits(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def is_distinctive(value: str) -> bool:
    """It will not turn up anywhere by chance, so it can be sought without its name."""
    if len(value) < SHORTEST_DISTINCTIVE:
        return False
    if len(value) >= _SHORTEST_PASSPHRASE:
        return True
    has_a_symbol = compiled(r"[^\w .-]").search(value) is not None
    is_mixed = has_letters_and_digits(value) or has_a_symbol or looks_random(value)
    is_long = len(value) >= _LONGER_THAN_MOST_WORDS
    if is_made_up(value):
        return is_mixed and is_long
    return is_mixed or is_long
