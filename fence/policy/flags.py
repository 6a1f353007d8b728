"""Is a flag given, and with what value? The program's record knows some of its flags, and the rest is a guess."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fence.facts import Invocation, UnknownWord
from fence.policy import patterns

_OFF = ("false", "none")

Wanted = Mapping[str, list[str]] | list[str]
"""Globs by a flag's spellings, as in `f|force`. A rule may also list its flags, each as `name` or `name=glob`."""


class _Value(NamedTuple):
    text: str
    follows_an_equals_sign: bool
    unknown: UnknownWord | None
    """Set if it cannot be worked out."""

    @property
    def switches_off(self) -> bool:
        return self.follows_an_equals_sign and self.text.lower() in _OFF


def each_given(wanted: Wanted, run: Invocation, *, guesses: bool) -> Iterator[bool]:
    for names, globs in _globs_by_flag(wanted).items():
        values = [value for name in names.split("|") for value in _values(run, name.lstrip("-"))]
        if globs == ["true"]:
            yield any(not value.switches_off for value in values)
        else:
            yield any(_fits(value, globs, guesses=guesses) for value in values)


def _fits(value: _Value, globs: list[str], *, guesses: bool) -> bool:
    if patterns.fits(value.text, globs):
        return True
    return guesses and value.unknown is not None and patterns.may_fit(value.unknown.start, value.unknown.end, globs)


def _globs_by_flag(wanted: Wanted) -> Mapping[str, list[str]]:
    if isinstance(wanted, Mapping):
        return wanted
    table = {}
    for flag in wanted:
        name, _, glob = flag.partition("=")
        table[name] = [glob or "true"]
    return table


def _values(run: Invocation, name: str) -> Iterator[_Value]:
    """What may be the flag's value, each time that it is given."""
    unknown = {word.position: word for word in run.unknown_words}
    listed = [flag for flag in run.parse.flags if name in (spelling.lstrip("-") for spelling in flag.spellings)]
    if not listed:
        yield from _guessed_values(run, name, unknown)
    for flag in listed:
        value = flag.value or ""
        start = len(run.words[flag.position]) - len(value)
        follows_an_equals_sign = run.words[flag.position][:start].endswith("=")
        part = _from_offset(unknown.get(flag.position), start) if value else None
        yield _Value(value, follows_an_equals_sign, part)


def _guessed_values(run: Invocation, name: str, unknown: Mapping[int, UnknownWord]) -> Iterator[_Value]:
    values_of_others = {flag.position for flag in run.parse.flags if flag.value == run.words[flag.position]}
    for position, (word, next_word) in enumerate(itertools.zip_longest(run.words, run.words[1:], fillvalue="")):
        if position in values_of_others:
            continue
        if word == "--":
            return
        flag, equals_sign, value = word.partition("=")
        if flag in (f"--{name}", f"-{name}"):
            attached = value if equals_sign else None
        elif len(name) == 1 and position not in run.parse.accounted_for and _has_short_flag(word, name):
            equals_sign = ""
            attached = word.partition(name)[2] or None
        else:
            continue
        if attached is None:
            yield _Value(next_word, follows_an_equals_sign=False, unknown=unknown.get(position + 1))
        else:
            yield _Value(attached, bool(equals_sign), _from_offset(unknown.get(position), len(word) - len(attached)))


def _from_offset(word: UnknownWord | None, offset: int) -> UnknownWord | None:
    if word is None:
        return None
    return word._replace(start=word.start[offset:])


def _has_short_flag(word: str, letter: str) -> bool:
    """At its start, as in `-n5`, or among a few others, as in `-rfv`."""
    if word.startswith(f"-{letter}"):
        return True
    return re.fullmatch(rf"-[A-Za-z]{{0,3}}{re.escape(letter)}[A-Za-z]{{0,3}}", word) is not None
