"""Which row of a record's `verbs` fits a command, and which of the command's words that row means."""

import functools
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase, translate

from fence.programs import catalogue, production
from fence.programs.catalogue.record import Record, Written, listed
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written
from fence.shell.options import Style
from fence.system.regexes import compiled

_ANY_NOUNS = "..."
_MOST_NOUNS = 5
_RELEASE_TRACKS = ("alpha", "beta", "preview")
# `...` stops at these, so that `server describe delete` is not taken for a delete.
_HARMLESS_VERB = compiled(r"(?:help|list|ls|get|show|describe|view|inspect|search|explain|create|add|set|logs?)")
# After a noun, these are followed by a name that people choose, as in `functions deploy purge`.
_TAKES_A_NAME = frozenset({"run", "deploy", "execute", "call", "invoke", "publish", "tail", "pause", "resume", "start"})
_BY_POSITION = {"rest": slice(None), "first": slice(1), "second": slice(1, 2), "last": slice(-1, None),
    "after-first": slice(1, None), "before-last": slice(-1)}  # fmt: skip
# Long enough for any statement that is typed, and short enough that no record's regex is slow.
_MOST_SEARCHED = 20_000


class Fit:
    """A row, and the command that it fits."""

    def __init__(self, call: Call, record: Record, row: Written, args: Arguments, verb_length: int) -> None:
        self.call = call
        self.record = record
        self.row = row
        self.args = args
        self.rest = args.operands[verb_length:]
        """The operands after the verb."""

    @functools.cached_property
    def env_files(self) -> list[str]:
        """The files of settings that the program reads by itself."""
        loads = self.record.written.get("loads")
        if isinstance(loads, dict):
            return catalogue.function(loads["code"])(self.call) or []
        return self.select(loads, all_literals=True)

    @functools.cached_property
    def target(self) -> production.Target:
        sources = {**self.record.written.get("target", {}), **self.row.get("target", {})}
        settings = production.Settings(self.call, self.env_files)
        named = {label: self._first_of(listed(selectors), settings) for label, selectors in sources.items()}
        return production.Target.of(self.call, named)

    def _first_of(self, selectors: list[str], settings: production.Settings) -> str:
        for selector in selectors:
            if selector.startswith("$"):
                value = settings.get(selector.removeprefix("$"))
            elif selector == "kubeconfig":
                value = production.kube_context(self.call, self.args.value("--kubeconfig"))
            else:
                value = "".join(self.select(selector)[-1:])
            if value:
                return value
        return ""

    def select(self, selectors: str | list[str] | None, *, all_literals: bool = False) -> list[str]:
        """The words that the selectors name. The input and literal words count only if nothing else is given."""
        words: list[str] = []
        defaults = []
        for selector in listed(selectors):
            selected = self._given(selector)
            if selected is None:
                defaults.append(selector)
            else:
                words += selected
        if words and not all_literals:
            return words
        return words + [word for default in defaults for word in self._default(default)]

    def _given(self, selector: str) -> list[str] | None:
        if selector == "--":
            return self.args.after_dashes
        starts = ("-", "/") if self.args.options.style is Style.WINDOWS else "-"
        if selector.startswith(starts) and len(selector) > 1:
            return self.args.values(selector.replace("|", " "))
        if selector in _BY_POSITION:
            return self.rest[_BY_POSITION[selector]]
        if selector == "url":
            return [word for word in self.rest if production.is_address(self.call, word)][:1]
        if selector.endswith("="):
            return [word.removeprefix(selector) for word in self.args.operands if word.startswith(selector)]
        return None

    def _default(self, selector: str) -> list[str]:
        if selector == "input":
            # Conditions and effects may both ask, so it is not used up.
            stdin = self.call.frame.stdin
            return [stdin.fork().rest()] if stdin else []
        if selector.startswith("~"):
            return [(self.call.variable("HOME") or "") + selector.removeprefix("~")]
        return [selector]

    def holds(self) -> bool:
        row = self.row
        if "with" in row and not any(map(self._is_given, listed(row["with"]))):
            return False
        if not all(map(self._is_given, listed(row.get("with_all")))):
            return False
        if any(map(self._is_given, listed(row.get("without")))):
            return False
        if "text" in row:
            text = as_written(" ".join(self.select(row["text"]["from"])))
            if not re.search(row["text"]["matches"], text[:_MOST_SEARCHED], re.IGNORECASE | re.DOTALL):
                return False
        return all(map(self._is_the_case, listed(row.get("only"))))

    def _is_given(self, flag: str) -> bool:
        names, has_glob, globs = flag.partition("=")
        names = names.replace("|", " ")
        if not has_glob:
            return self.args.has(names)
        values = [as_written(value).lower() for value in self.args.values(names)]
        return any(fnmatchcase(value, glob) for value in values for glob in globs.lower().split("|"))

    def _is_the_case(self, condition: str) -> bool:
        if condition == "remote":
            return self.call.frame.host is not None and self.call.frame.container is None
        if condition == "elsewhere":
            return self.target.is_elsewhere
        return self.is_production

    @property
    def is_production(self) -> bool:
        return self.target.is_production or any(map(production.mentions_production, self.args.words))

    @property
    def is_throwaway(self) -> bool:
        if self.target.is_production:
            return False
        for label, globs in self.record.written.get("throwaway", {}).items():
            value = self.target.parts.get(label, "").lower()
            is_here = label == "host" or not self.target.is_elsewhere
            if is_here and any(fnmatchcase(value, glob) for glob in listed(globs)):
                return True
        return False


def first_fit(call: Call, record: Record) -> Fit | None:
    args = call.args.flat
    for row in record.verbs:
        for verb in listed(row.get("verb", "")):
            length = _length_of_verb(verb.split(), args, start=0)
            if length is None:
                continue
            fit = Fit(call, record, row, args, length)
            if fit.holds():
                return fit
    return None


def _length_of_verb(patterns: Sequence[str], args: Arguments, start: int) -> int | None:
    """How many operands the verb takes up. One that may be the value of an unlisted flag can be passed over."""
    if not patterns:
        return start
    nouns = 0
    allows_nouns = patterns[0] == _ANY_NOUNS
    if allows_nouns:
        patterns = patterns[1:]
    for index in range(start, len(args.operands)):
        word = as_written(args.operands[index])
        if _word_pattern(patterns[0]).match(word):
            length = _length_of_verb(patterns[1:], args, index + 1)
            if length is not None:
                return length
        if index in args.doubtful and not _HARMLESS_VERB.fullmatch(word):
            continue
        if nouns and word in _TAKES_A_NAME and args.operands[index - 1] not in _RELEASE_TRACKS:
            break
        nouns += 1
        if not allows_nouns or nouns > _MOST_NOUNS or _HARMLESS_VERB.fullmatch(word):
            break
    return None


@functools.cache
def _word_pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, alternatives.split("|"))), re.IGNORECASE)
