"""One spelling for a command, so that `git push -f` and `git push --force` compare as equal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple


class Flags(NamedTuple):
    """Each short flag with its long name."""

    switches: Mapping[str, str] = {}
    with_a_value: Mapping[str, str] = {}
    has_one_dash: bool = False
    """Its long flags take one dash or two."""


_FORCE = {"-f": "--force"}
_YES = {"-y": "--yes"}
_QUIET = {"-q": "--quiet"}
_VERBOSE = {"-v": "--verbose"}
_RECURSIVE = {"-r": "--recursive", "-R": "--recursive"}
_FILE = {"-f": "--file"}
_ALL = {"-a": "--all"}
_KUBERNETES = Flags({"-A": "--all-namespaces"}, {"-n": "--namespace", "-f": "--filename", "-l": "--selector"})
_TERRAFORM = Flags({"-auto-approve": "--auto-approve"}, has_one_dash=True)
_COMPOSE = Flags({"-v": "--volumes"}, {**_FILE, "-p": "--project-name"})
_POSTGRES = {"-h": "--host", "-p": "--port", "-U": "--username"}
_USUAL = Flags({**_FORCE, **_YES})
# By a program, or by a program and its subcommand.
_FLAGS = {
    "git push": Flags({**_FORCE, **_QUIET, **_VERBOSE, "-d": "--delete", "-u": "--set-upstream"}),
    "git branch": Flags({**_FORCE, **_QUIET, "-d": "--delete", "-D": "--delete --force"}),
    "git tag": Flags({**_FORCE, "-d": "--delete"}),
    "git clean": Flags({**_FORCE, **_QUIET, "-d": "-d", "-x": "-x", "-X": "-X"}, {"-e": "--exclude"}),
    "git": Flags({**_FORCE, **_QUIET}),
    "rm": Flags({**_FORCE, **_RECURSIVE, **_VERBOSE}),
    "chmod": Flags({"-R": "--recursive", **_VERBOSE}),
    "pkill": Flags({"-f": "--full", "-x": "--exact"}),
    "kubectl": _KUBERNETES,
    "oc": _KUBERNETES,
    "helm": Flags(with_a_value={"-n": "--namespace", "-f": "--values"}),
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "docker compose": _COMPOSE,
    "docker-compose": _COMPOSE,
    "docker build": Flags(with_a_value={**_FILE, "-t": "--tag"}),
    "docker": Flags({**_FORCE, **_ALL}),
    "podman": Flags({**_FORCE, **_ALL}),
    "gh api": Flags(with_a_value={"-X": "--method", "-f": "--raw-field", "-F": "--field"}),
    "gh": Flags(_YES, {"-R": "--repo"}),
    "gcloud": Flags(_QUIET),
    "az": Flags(_YES, {"-n": "--name", "-g": "--resource-group"}),
    "psql": Flags(with_a_value={**_POSTGRES, **_FILE, "-d": "--dbname", "-c": "--command"}),
    "dropdb": Flags(_FORCE, _POSTGRES),
    "mysql": Flags(_FORCE, {"-h": "--host", "-u": "--user", "-D": "--database", "-e": "--execute"}),
    "make": Flags(with_a_value={**_FILE, "-C": "--directory"}),
    "curl": Flags(
        {"-f": "--fail", "-s": "--silent", "-S": "--show-error", "-L": "--location"},
        {"-X": "--request", "-d": "--data", "-H": "--header", "-F": "--form"},
    ),
    "npm": Flags({**_FORCE, **_YES, "-g": "--global", "-D": "--save-dev"}),
    "pip": Flags({**_QUIET, "-U": "--upgrade"}, {"-f": "--find-links"}),
}


class _Word(NamedTuple):
    text: str
    is_a_known_flag: bool = False


def spelled_out(program: str, words: Sequence[str]) -> list[str]:
    """With each known flag by its long name, in its own place."""
    return [program, *(word.text for word in _words(program, words))]


def sorted_out(program: str, words: Sequence[str]) -> list[str]:
    """The known flags come first, by name. Any other may take the next word, and so keeps its place."""
    spelled = list(_words(program, words))
    flags = dict.fromkeys(word.text for word in spelled if word.is_a_known_flag)
    # Where a flag is given twice, the order of its values matters.
    by_name = sorted(flags, key=lambda flag: flag.partition("=")[0])
    return [program, *by_name, *(word.text for word in spelled if not word.is_a_known_flag)]


def _flags_of(program: str, words: Sequence[str]) -> Flags:
    for word in words:
        if flags := _FLAGS.get(f"{program} {word}"):
            return flags
    return _FLAGS.get(program, _USUAL)


def _words(program: str, words: Sequence[str]) -> Iterator[_Word]:
    flags = _flags_of(program, words)
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            yield from map(_Word, [word, *remaining])
        elif word.startswith("-"):
            yield from _flag(word, flags, remaining)
        else:
            yield _Word(word)


def _flag(word: str, flags: Flags, remaining: Iterator[str]) -> Iterator[_Word]:
    if flags.has_one_dash:
        word = "--" + word.lstrip("-")
    name, equals_sign, value = word.partition("=")
    long_name = flags.with_a_value.get(name, name)
    bundled = [f"-{letter}" for letter in word[1:]]
    if long_name in flags.with_a_value.values():
        yield _Word(f"{long_name}={value if equals_sign else next(remaining, '')}", is_a_known_flag=True)
    elif word in flags.switches.values():
        yield _Word(word, is_a_known_flag=True)
    elif bundled and all(flag in flags.switches for flag in bundled):
        yield from (_Word(name, is_a_known_flag=True) for flag in bundled for name in flags.switches[flag].split())
    else:
        yield _Word(word)
