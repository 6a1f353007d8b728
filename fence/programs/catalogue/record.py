"""What a record says about a program. docs/catalogue.md explains each key."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from fence.shell.arguments import Arguments, last_word
from fence.shell.options import Options, Style

Written = Mapping[str, Any]
_USUAL_HELP = ["--help", "-help"]


def listed(value: str | list[str] | None) -> list[str]:
    """Wherever a record takes a list, it also takes one item."""
    if isinstance(value, str):
        return [value]
    return value or []


class Record:
    def __init__(self, written: Written, options_of: Callable[[str], Options]) -> None:
        self.written = written
        self._options_of = options_of
        self.code: str | None = written.get("code")
        self.verbs: list[Written] = written.get("verbs", [])
        self._dry_run = listed(written.get("dry_run"))
        # BSD's `rm x --help` deletes x, so a program with code must say so if it has such a flag.
        self._has_usual_help = "help" not in written and not self.code
        self._help = _USUAL_HELP if self._has_usual_help else listed(written.get("help"))
        self._subcommands = _by_name(written.get("options", {}).get("subcommands", {}))

    @functools.cached_property
    def options(self) -> Options:
        own = dict(self.written.get("options", {}))
        # A flag that is listed under `options` keeps what is said about it there.
        known = {
            name for key in ("values", "attached", "switches") for flag in own.get(key, ()) for name in flag.split("|")
        }
        unlisted = [flag for flag in (*self._dry_run, *self._help) if known.isdisjoint(flag.split("|"))]
        own["switches"] = [*own.get("switches", ()), *unlisted]
        return self._build(own, inherited={})

    def _build(self, written: Written, inherited: Written) -> Options:
        habits = {key: written.get(key, inherited.get(key)) for key in ("style", "abbreviates", "negates")}
        subcommands: dict[str, Callable[[], Options]] = {}
        for name, inner in _by_name(written.get("subcommands", {})).items():
            if isinstance(inner, str):
                subcommands[name] = functools.partial(self._options_of, inner)
            else:
                subcommands[name] = functools.cache(functools.partial(self._build, inner, habits))
        return Options(
            written.get("values", ()),
            attached=written.get("attached", ()),
            switches=written.get("switches", ()),
            style=Style(habits["style"] or Style.GETOPT),
            abbreviates=habits["abbreviates"] == "true",
            negates=habits["negates"] == "true",
            in_front=written.get("in_front") == "true",
            subcommands=subcommands,
        )

    def handed_to(self, args: Arguments) -> str | None:
        """The program whose record takes over after this subcommand."""
        if args.sub is None:
            return None
        inner = self._subcommands.get(args.last)
        return inner if isinstance(inner, str) else None

    def does_nothing(self, args: Arguments) -> bool:
        """Is it only asked for its help, or for a dry run?"""
        if not self._help and not self._dry_run:
            return False
        flat = args.flat
        if flat.has(" ".join([*self._help, *self._dry_run]).replace("|", " ")):
            return True
        ends_with_h = last_word(flat.words) == "-h" and flat.last != "-h" and "-h" not in flat.options.spellings
        return self._has_usual_help and ends_with_h


def _by_name(subcommands: Written) -> Written:
    return {name: inner for names, inner in subcommands.items() for name in names.split("|")}
