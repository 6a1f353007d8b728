"""ls, find and fd: programs that stand for a set of files."""

import fnmatch
import functools
import re
from collections.abc import Callable
from itertools import islice, takewhile
from typing import NamedTuple

from fence.facts import Pick
from fence.programs import lists, masking
from fence.programs.find_expression import MOST_DEPTH_DIGITS, RUNS, Action, Expression, Start
from fence.programs.find_tests import Setting
from fence.programs.words import as_number, split_at
from fence.shell import deleting, files, globs, targets
from fence.shell.arguments import Arguments, last_word, word_at
from fence.shell.call import Call
from fence.shell.holes import STAR, Hole, Selection, as_written, is_known, is_literal
from fence.stakes import names
from fence.stakes.disk import Shape, listing
from fence.stakes.paths import below, name_of, within
from fence.system.portable import os

_MOST_STARTS = 500
_MOST_SEARCHED_FOR_LINKS = 300
_MOST_LINKS = 20


class _Search(NamedTuple):
    pick_below: Callable[[str, str], Pick] | None
    """Given a starting point's path and how it is printed, tells which files are found. None if all are."""
    deepest: int | None
    is_disposable: bool
    """It finds only empty or generated files."""
    follows_start: bool = True
    """A starting point that is a link stands for what it leads to."""


def ls(call: Call) -> None:
    args = call.args
    if args.has("-l -R -s -i") or not call.is_captured:
        return
    for word in args.operands or ["."]:
        if args.has("-d") or call.shape(word) is not Shape.FOLDER:
            call.print(word + "\n")
        else:
            entries = Selection(call.path(word), printed_as="", deepest=1)
            call.print_hole(Hole(f"$(ls {call.holes.show(word)})", selection=entries))


def _found_below(call: Call, start: str, search: _Search) -> list[str]:
    """The words that stand for what a search finds below one of its starting points."""
    label = f"$({call.program} {call.holes.show(start)} …)"
    if search.is_disposable:
        nothing = Selection("/", "/", lambda *_: False, disposable=True)
        return [call.holes.add(Hole(label, selection=nothing))]
    path = call.path(start, follow=search.follows_start or start.endswith(("/", "/.")))
    finds_everything = search.pick_below is None
    if call.frame.host or not is_known(path):
        entries = STAR if finds_everything else call.holes.add(Hole("…", plain=True))
        return [f"{start.rstrip('/')}/{entries}"]
    roots = [(path, start)]
    if globs.has_wildcards(path):
        roots = _matching_starts(call, start, path, follows=search.follows_start)
    if finds_everything and start.endswith("/" + STAR):
        return [start]
    words = []
    for root, printed_as in roots:
        pick = search.pick_below(root, printed_as) if search.pick_below else None
        # A line that starts with a link leads elsewhere when it is opened, so the link is given by its own path.
        line_start = root if call.disk.shape(root) is Shape.LINK else printed_as
        words.append(call.holes.add(Hole(label, selection=Selection(root, line_start, pick, search.deepest))))
    return words


def _matching_starts(call: Call, word: str, pattern: str, *, follows: bool) -> list[tuple[str, str]]:
    """Each path that a glob matches, with the word that the shell makes of it."""
    try:
        matches = globs.expand(call.disk, pattern + "/" * word.endswith("/"))[:_MOST_STARTS]
    except globs.TooMany:
        return []
    spelled = targets.known_folder(word) if is_literal(word.partition("/")[0]) else ""
    folder = call.path(spelled or ".")
    starts = []
    for match in matches:
        printed_as = match
        if below(match, folder):
            printed_as = os.path.join(spelled, os.path.relpath(match, folder))
        starts.append((call.disk.resolve(match, follow=follows), printed_as))
    return starts


def _run_on(call: Call, command: list[str], found: str) -> None:
    call.run([word.replace("{}", found) for word in command])


# find


def find(call: Call) -> None:
    leading, starts, words = _find_words(call.words)
    links = last_word([flag for flag in leading if flag in ("-H", "-L", "-P")])
    setting = Setting(functools.partial(_on_todays_disk, call), dialect="egrep" if "-E" in leading else "emacs")
    expression = Expression(words, setting, follows_links=links == "-L")
    call.has_printed = True
    if expression.only_explains:
        return
    if listed := expression.options.get("-files0-from"):
        starts = lists.entries(call, listed)
    for output in expression.outputs:
        files.write(call, output, None)
    follows_starts = links == "-H" or expression.follows_links
    for number, action in enumerate(expression.actions):
        is_followed = action.name.startswith("-print") and call.is_captured
        if is_followed or action.name in ("-delete", *RUNS):
            for start in starts or ["."]:
                for found in _reaching(call, expression, number, start, follows_start=follows_starts):
                    _act(call, action, found)


def _find_words(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The leading flags, the starting points and the expression."""
    leading: list[str] = []
    starts = []
    position = 0
    while re.fullmatch(r"-[HLPEXdsx]+|-O\d+|-[Df-]", word := word_at(words, position)):
        if word == "-f":  # BSD's way to give a starting point.
            starts.append(word_at(words, position + 1))
        leading += [f"-{letter}" for letter in word[1:]]
        position += 2 if word in ("-D", "-f") else 1
    plain_starts = list(takewhile(_is_starting_point, words[position:]))
    return leading, starts + plain_starts, words[position + len(plain_starts) :]


def _is_starting_point(word: str) -> bool:
    return not word.startswith("-") and word not in ("(", "!")


def _on_todays_disk(call: Call, word: str) -> str | None:
    path = call.path(word, follow=False)
    if call.shape(word) is None or call.disk.overlay(path):
        return None
    return path


def _reaching(call: Call, expression: Expression, number: int, start: str, *, follows_start: bool) -> list[str]:
    """The words that stand for the files below one starting point that reach an action."""
    is_disposable = expression.takes_only_disposables(number)
    if expression.actions[number].name == "-delete" and call.shape(start) is Shape.FILE:
        follows_start = False  # Of a link to a file, only the link goes.

    def pick_below(root: str, printed_as: str) -> Pick:
        return expression.pick(number, Start(root, printed_as))

    takes_everything = _takes_everything(expression, number)
    if call.shape(start) is not None and call.disk.shape(call.path(start, follow=follows_start)) is not Shape.FOLDER:
        takes_everything = takes_everything and (start.endswith("/") or not os.path.lexists(call.path(start)))
    search = _Search(None if takes_everything else pick_below, expression.deepest, is_disposable, follows_start)
    found = _found_below(call, start, search)
    if expression.follows_links and not is_disposable and call.shape(start) is Shape.FOLDER:
        for linked in _linked_folders(Start(call.path(start), start)):
            deepest = None if expression.deepest is None else expression.deepest - linked.depth
            selection = Selection(linked.root, linked.root, expression.pick(number, linked), deepest)
            found.append(call.holes.add(Hole(f"$(find {linked.printed_as} …)", selection=selection)))
    return found


def _takes_everything(expression: Expression, number: int) -> bool:
    takes_files, takes_folders = expression.takes_every(number, "f"), expression.takes_every(number, "d")
    if expression.shallowest > 1:
        return False
    if expression.deepest is not None:
        return takes_files and takes_folders and expression.deepest >= expression.shallowest
    return takes_files or (takes_folders and expression.actions[number].name != "-delete")


def _linked_folders(start: Start) -> list[Start]:
    """The folders that `find -L` gets into through links, as far as the nearest few hundred folders show."""
    linked = []
    seen = [start]
    for folder in islice(seen, _MOST_SEARCHED_FOR_LINKS):  # The list grows on the way.
        for name, is_folder in listing(folder.root).items():
            path = os.path.join(folder.root, name)
            inner = Start(path, os.path.join(folder.printed_as, name), folder.depth + 1)
            if is_folder and not names.is_generated_folder(name):
                seen.append(inner)
            elif not is_folder and os.path.isdir(path) and not within(folder.root, os.path.realpath(path)):
                linked.append(inner._replace(root=os.path.realpath(path)))
                seen.append(linked[-1])
    return linked[:_MOST_LINKS]


def _act(call: Call, action: Action, found: str) -> None:
    if action.name == "-delete":
        selection = targets.selection_in(call.holes, call.disk, found, call.state.cwd)
        is_everything = selection is None or (selection.test is None and selection.deepest is None)
        deleting.delete(call, found, recursive=is_everything)
    elif action.name in RUNS:
        _run_on(call, action.command, found)
    else:
        call.print(found + "\n")


# fd


def fd(call: Call) -> None:
    own_words, command = split_at(call.words, "-x", "--exec", "-X", "--exec-batch")
    command = [word for word in command if word != ";"]
    if not command and not call.is_captured:
        return
    has_placeholder = any(re.search(r"\{[/.]*\}", word) for word in command)
    if command and not has_placeholder:
        command.append("{}")
    args = call.args.options.parse(own_words)
    search = _FdFilter(args).as_search()
    for start in args.rest or ["."]:
        for found in _found_below(call, start, search):
            if command:
                _run_on(call, command, found)
            else:
                call.print(found + "\n")


class _FdFilter:
    def __init__(self, args: Arguments) -> None:
        self._args = args
        self._pattern = as_written(args.first)
        self._endings = tuple("." + extension.lstrip(".") for extension in args.values("-e --extension"))
        self._excluded = [as_written(glob) for glob in args.values("-E --exclude")]
        self._is_glob = args.has("-g --glob")
        self._regex = None
        if not self._is_glob:
            self._regex = masking.regex(self._pattern, extended=True, caseless=self._pattern.islower())

    def as_search(self) -> _Search:
        deepest = as_number(self._args.value("-d --max-depth") or "", most_digits=MOST_DEPTH_DIGITS)
        only_generated = all(names.is_generated(name) for name in self._endings or [self._pattern])
        is_narrowed = self._endings or self._excluded or self._pattern not in ("", ".", ".*")
        if not is_narrowed:
            return _Search(None, deepest, only_generated)
        return _Search(lambda root, _: functools.partial(self._selects, root), deepest, only_generated)

    def _selects(self, root: str, path: str, is_folder: bool) -> bool:
        if path == root or any(self._skips(part) for part in path[len(root) :].split("/")):
            return False
        return self._type_fits(is_folder) and self._name_fits(masking.encodable(name_of(path)))

    def _skips(self, name: str) -> bool:
        if name.startswith(".") and not self._args.has("-H --hidden -u"):
            return True
        return any(fnmatch.fnmatchcase(name, glob) for glob in self._excluded)

    def _type_fits(self, is_folder: bool) -> bool:
        types = self._args.values("-t --type")
        if not types:
            return True
        return any(kind.startswith("d") == is_folder for kind in types)

    def _name_fits(self, name: str) -> bool:
        if self._endings and not name.endswith(self._endings):
            return False
        if self._is_glob:
            return fnmatch.fnmatch(name, self._pattern)
        # A pattern that cannot be compiled is taken to match.
        return self._regex is None or bool(self._regex.search(name))
