"""One option parser for every program."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum

from fence.facts import GivenFlag
from fence.shell.arguments import Arguments
from fence.shell.holes import as_written
from fence.system.regexes import compiled

_OFF = ("false", "none", "0", "no", "off", "$false")
_WINDOWS_FLAG = compiled(r"//?[A-Za-z?][\w-]*(?::.*)?")  # Git Bash needs the slash doubled.


class Style(StrEnum):
    GETOPT = "getopt"
    """`-rf` is `-r -f`, and `-ofile` is `-o file`."""
    COBRA = "cobra"
    """As getopt, and `-o=file` is `-o file` too."""
    GO = "go"
    """Every flag is a whole word, with one dash or two."""
    WORDS = "words"
    """Every flag is a whole word, exactly as it is listed."""
    WINDOWS = "windows"
    """Whole words in any case, after a dash or a slash. A colon may attach the value."""


class Options:
    """How a program reads its words. A flag is listed with all its spellings, as in `-n|--namespace`."""

    def __init__(
        self,
        values: Iterable[str] = (),
        *,
        attached: Iterable[str] = (),
        switches: Iterable[str] = (),
        style: Style = Style.GETOPT,
        abbreviates: bool = False,
        negates: bool = False,
        in_front: bool = False,
        subcommands: Mapping[str, Callable[[], "Options"]] | None = None,
    ) -> None:
        self.style = style
        self.abbreviates = abbreviates
        """Whether the start of a long flag is enough."""
        self.negates = negates
        """Whether `--no-force` takes back an earlier `--force`."""
        self.in_front = in_front
        """Whether the first operand ends the options, as it does for a wrapper."""
        self.subcommands = subcommands or {}
        self.spellings: dict[str, tuple[str, ...]] = {}
        """For each listed spelling, all those of its flag. The last is the main one."""
        self.take_a_value = self._list(values)
        self.may_have_a_value = self._list(attached)
        """Flags whose value is optional, and so must be in the same word."""
        self._list(switches)
        self._inside: dict[Options, Options] = {}

    def _list(self, flags: Iterable[str]) -> set[str]:
        listed: set[str] = set()
        for flag in flags:
            spellings = tuple(map(self.normal, flag.split("|")))
            self.spellings.update(dict.fromkeys(spellings, spellings))
            listed.update(spellings)
        return listed

    def normal(self, flag: str) -> str:
        """Without the differences that this style ignores."""
        if self.style is Style.GO:
            return "-" + flag.lstrip("-")
        if self.style is Style.WINDOWS:
            return "-" + flag.lstrip("-/").lower()
        return flag

    def main_name(self, flag: str) -> str:
        flag = self.normal(flag)
        spellings = self.spellings.get(flag)
        return spellings[-1] if spellings else flag

    def spelled_out(self, flag: str) -> str:
        if not self.abbreviates or flag in self.spellings or len(flag) <= len("--"):
            return flag
        candidates = list(self.spellings)
        if self.negates:
            candidates = candidates + [_opposite(name) for name in candidates if name.startswith("--")]
        fitting = [name for name in candidates if name.startswith(flag)]
        # The shortest, so that `--forc` is not taken for the start of `--force-create`.
        return min(fitting, key=len, default=flag)

    def inside(self, parent: "Options") -> "Options":
        """These options, with those of the parent that they do not list themselves."""
        if parent not in self._inside:
            merged = Options(
                style=self.style,
                abbreviates=self.abbreviates,
                negates=self.negates,
                in_front=self.in_front,
                subcommands=self.subcommands,
            )
            merged.spellings = {**parent.spellings, **self.spellings}
            merged.take_a_value = self.take_a_value | (parent.take_a_value - self.spellings.keys())
            merged.may_have_a_value = self.may_have_a_value | (parent.may_have_a_value - self.spellings.keys())
            self._inside[parent] = merged
        return self._inside[parent]

    def parse(self, words: Sequence[str]) -> Arguments:
        return _Parser(self, words).run()


def _opposite(flag: str) -> str:
    if flag.startswith("--no-"):
        return "--" + flag.removeprefix("--no-")
    return "--no-" + flag.removeprefix("--")


class _Parser:
    def __init__(self, options: Options, words: Sequence[str]) -> None:
        self.options = options
        self.args = Arguments(options, words)
        self.remaining = deque(enumerate(words))
        self.follows_an_unlisted_flag = False

    def run(self) -> Arguments:
        while self.remaining:
            position, word = self.remaining.popleft()
            if word == "--":
                self.args.before_dashes = len(self.args.operands)
                self._only_operands_follow()
            elif not self._is_flag(word):
                self._operand(position, word)
            elif self._is_one_flag(word):
                self._single_flag(position, word)
            else:
                self._bundled_flags(position, word)
        return self.args

    def _is_flag(self, word: str) -> bool:
        if self.options.style is Style.WINDOWS and _WINDOWS_FLAG.fullmatch(as_written(word)):
            return True
        return word.startswith("-") and word != "-"

    def _is_one_flag(self, word: str) -> bool:
        if self.options.style not in (Style.GETOPT, Style.COBRA) or word.startswith("--"):
            return True
        name = word.partition("=")[0]
        if name not in self.options.spellings:
            return False
        return name == word or len(name) > len("-x") or self.options.style is Style.COBRA

    def _only_operands_follow(self) -> None:
        self.args.positions += [position for position, _ in self.remaining]
        self.args.operands += [word for _, word in self.remaining]
        self.remaining.clear()

    def _operand(self, position: int, word: str) -> None:
        args, options = self.args, self.options
        may_be_the_subcommand = len(args.doubtful) == len(args.operands)
        is_doubtful, self.follows_an_unlisted_flag = self.follows_an_unlisted_flag, False
        is_subcommand = may_be_the_subcommand and word in options.subcommands
        if is_doubtful and not is_subcommand:
            args.doubtful.add(len(args.operands))
        args.operands.append(word)
        args.positions.append(position)
        if is_subcommand:
            inner = options.subcommands[word]()
            if not options.in_front:
                inner = inner.inside(options)
            args.sub = inner.parse(args.words[position + 1 :])
            self.remaining.clear()
        elif options.in_front and not (is_doubtful and self._a_subcommand_is_next()):
            self._only_operands_follow()

    def _a_subcommand_is_next(self) -> bool:
        if not self.remaining or not self.options.subcommands:
            return False
        _, word = self.remaining[0]
        return word in self.options.subcommands or word.startswith("-")

    def _single_flag(self, position: int, word: str) -> None:
        separator = ":" if self.options.style is Style.WINDOWS and "=" not in word else "="
        written, has_value, value = word.partition(separator)
        name = self.options.spelled_out(self.options.normal(as_written(written)))
        self._add(name, position, value if has_value else None)
        if name in self.options.spellings:
            self.args.accounted_for.add(position)

    def _bundled_flags(self, position: int, word: str) -> None:
        """The first letter that takes a value takes the rest of the word."""
        options = self.options
        all_are_listed = True
        for index, letter in enumerate(as_written(word[1:]), start=1):
            flag = "-" + letter
            all_are_listed = all_are_listed and flag in options.spellings
            if flag in options.take_a_value or flag in options.may_have_a_value:
                self._add(flag, position, word[index + 1 :] or None)
                break
            self._add(flag, position, None)
        if all_are_listed:
            self.args.accounted_for.add(position)

    def _add(self, flag: str, position: int, value: str | None) -> None:
        args, options = self.args, self.options
        if value is None and flag in options.take_a_value and self.remaining:
            position, value = self.remaining.popleft()
            args.accounted_for.add(position)
        name = options.main_name(flag)
        if options.negates and name.startswith("--"):
            args.flags = [each for each in args.flags if options.main_name(each[0]) != _opposite(name)]
        args.flags.append((flag, value or ""))

        is_a_switch = flag not in options.take_a_value and flag not in options.may_have_a_value
        if is_a_switch and value is not None and value.lower() in _OFF:
            args.switched_off.add(name)
        else:
            args.switched_off.discard(name)

        spellings = options.spellings.get(flag)
        if spellings:
            args.listed.append(GivenFlag(spellings, position, value))
        self.follows_an_unlisted_flag = spellings is None and value is None


PLAIN = Options()
