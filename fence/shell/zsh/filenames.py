"""From a pattern of zsh to the words that stand for its files.

A simple pattern stays one word, as in bash. Only for the others is the disk listed here.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fence.facts import Run
from fence.shell import globs, targets
from fence.shell.expand import assigned
from fence.shell.holes import STAR, Hole, Selection, as_written, is_known, is_literal
from fence.shell.zsh import modifiers, patterns, qualifiers
from fence.shell.zsh.qualifiers import Qualifiers
from fence.stakes.disk import Shape
from fence.stakes.paths import within
from fence.system.budget import Look, Unanswered
from fence.system.portable import os

if TYPE_CHECKING:
    from fence.shell.expand import Expander

_MAKE_NO_FILES = frozenset(
    {"zsh", "cd", "pwd", "echo", "print", "export", "set", "setopt", "unsetopt", "[[", "[", "true"}
)
_ANY_DEPTH = ("**", "***")
_MOST_SPELLED_OUT = 1000


@dataclass(frozen=True)
class _Matches:
    """The test of a selection that has been listed."""

    names: tuple[str, ...]
    paths: frozenset[str]

    def __call__(self, path: str, _is_folder: bool) -> bool:
        return path in self.paths


class Filenames:
    def __init__(self, expander: "Expander") -> None:
        self._expander = expander
        self._holes = expander.holes
        self._options = expander.state.options
        self._extended = "extendedglob" in self._options

    def words(self, pattern: str) -> list[str]:
        found = patterns.tokens(pattern)
        if found.count("(") != found.count(")"):
            return [patterns.marked(pattern)]  # zsh refuses it.
        base, given = self._without_qualifiers(pattern)
        if given is None:
            return self._generated(pattern, Qualifiers(), pattern)
        if "nobareglobqual" not in self._options:
            return self._generated(base, given, pattern)
        # Claude Code sets this option, but not in every release, so both readings count.
        given.switches += "N"
        as_a_group = self._generated(pattern, Qualifiers(switches="N"), pattern)
        found = [word for word in as_a_group if self._is_visible(word) and self._may_match(word)]
        return self._generated(base, given, pattern) + found

    def _without_qualifiers(self, pattern: str) -> tuple[str, Qualifiers | None]:
        found = patterns.tokens(pattern)
        if found[-1:] != [")"] or "(" not in found[1:] or not is_known(found[-2]):
            return pattern, None
        start = len(found) - 1 - found[::-1].index("(")
        inside = found[start + 1 : -1]
        if "|" in inside or ")" in inside:
            return pattern, None
        text = patterns.unquoted("".join(inside)).removeprefix("#q")
        return "".join(found[:start]), qualifiers.parse(text)

    def _generated(self, pattern: str, given: Qualifiers, label: str) -> list[str]:
        with_hidden = "D" in given.switches or "globdots" in self._options
        simple = patterns.alternatives(pattern, extended=self._extended)
        if simple and pattern == label and simple == [patterns.marked(pattern)] and not globs.has_wildcards(simple[0]):
            return simple
        wide = simple or self._widened(pattern)
        if with_hidden:
            wide = [each for word in wide for each in globs.with_hidden(word)]
        self._follow_code(given, wide)
        if not self._is_visible(pattern):
            return wide
        if given.takes_all_files and (everything := self._all_of_a_home(pattern, label)):
            return [everything]
        is_caseless = "nocaseglob" in self._options and pattern.lower() != pattern.upper()
        if simple and not (given.picks or is_caseless):
            if len(wide) == 1 and not self._disk_is_settled(pattern):
                return wide
            found = [word for word in wide if self._may_match(word)]
            return sorted(found) or self._without_a_match(wide[:1], pattern, given)
        try:
            return self._listed(pattern, given, label, wide, with_hidden=with_hidden)
        except (Unanswered, patterns.Unreadable, globs.TooMany):
            return wide

    def _listed(self, pattern: str, given: Qualifiers, label: str, wide: list[str], *, with_hidden: bool) -> list[str]:
        state = self._expander.state
        names = given.chosen(state.disk, self._matches(pattern, with_hidden=with_hidden))
        if not names:
            return self._without_a_match([self._selection([], label)], pattern, given)
        if given.modifiers:
            return [modifiers.modified(self._holes, state, label, name, given.modifiers) for name in names]
        # As a pattern, it is known to take all of a folder.
        matching = {word: found for word in wide if (found := self.spelled_out(word))}
        if len(names) > 1 and {name for found in matching.values() for name in found} == set(names):
            return [word for word in matching if self._may_match(word)]
        return self.as_words(names, label)

    def _all_of_a_home(self, pattern: str, label: str) -> str | None:
        """`~/**/*(.)` counts as the whole home, as `find ~ -type f` does."""
        folder = patterns.marked(pattern.removesuffix("**/*"))
        if not pattern.endswith("**/*") or not is_literal(folder):
            return None
        root = self._path(folder)
        if not within(self._expander.walk.machine.home, root):
            return None
        return self._holes.add(Hole(patterns.unquoted(label), selection=Selection(root, root)))

    def _follow_code(self, given: Qualifiers, words: list[str]) -> None:
        walk, frame = self._expander.walk, self._expander.frame
        frame = frame._replace(depth=frame.depth + 1)
        for code in given.code:
            if walk.may_enter(frame):
                state = assigned(walk, self._expander.state, frame, "REPLY", self._holes.either(words))
                walk.capture(walk.parse(code, state), state, frame)

    def _widened(self, pattern: str) -> list[str]:
        """A simple pattern that matches at least as much."""
        kept, *_excluded = self._cut(pattern, "~") if self._extended else [pattern]
        parts = []
        for part in self._cut(kept, "/"):
            simple = patterns.alternatives(part, extended=self._extended)
            if simple and len(simple) == 1:
                parts.append(simple[0])
            else:
                parts.append(self._holes.blend(part, part) if not is_known(part) else "." * part.startswith(".") + STAR)
        return ["/".join(parts)]

    @staticmethod
    def _cut(pattern: str, sign: str) -> list[str]:
        """At each such sign outside of parentheses."""
        pieces: list[list[str]] = [[]]
        level = 0
        found = patterns.tokens(pattern)
        for number, token in enumerate(found, 1):
            level += {"(": 1, ")": -1}.get(token, 0)
            is_a_backup_name = token == "~" and number in (1, len(found))
            if token == sign and not level and not is_a_backup_name:
                pieces.append([])
            else:
                pieces[-1].append(token)
        return ["".join(piece) for piece in pieces]

    # No match

    def _is_visible(self, pattern: str) -> bool:
        expander = self._expander
        is_here = not (expander.frame.host or expander.frame.container)
        return is_here and is_known(pattern) and (pattern.startswith("/") or is_literal(expander.state.cwd))

    def _disk_is_settled(self, pattern: str) -> bool:
        """Would zsh surely find just what Fence finds? Any program that runs earlier may make a file."""
        walk = self._expander.walk
        if walk.has_looped or self._expander.state.disk.entries or "**" in pattern or not pattern.isascii():
            return False
        return all(fact.subject in _MAKE_NO_FILES for fact in walk.facts if isinstance(fact, Run))

    def _may_match(self, word: str) -> bool:
        state = self._expander.state
        try:
            return bool(globs.expand(state.disk, targets.absolute(word, state.cwd)))
        except globs.TooMany:
            return True

    def _without_a_match(self, words: list[str], pattern: str, given: Qualifiers) -> list[str]:
        if not self._disk_is_settled(pattern):
            return words
        if "N" in given.switches or not self._options.isdisjoint({"nullglob", "cshnullglob"}):
            return []
        if "nonomatch" not in self._options:
            self._expander.found_no_match = True
        return words

    # Listing

    def _matches(self, pattern: str, *, with_hidden: bool) -> dict[str, str]:
        """Each match as it is spelled, with its absolute path."""
        state = self._expander.state
        look = Look(state.disk.budget)
        kept, *excluded = self._cut(pattern, "~") if self._extended else [pattern]
        *folders, last = self._cut(kept, "/")
        starts = [""]
        for part in folders:
            if part in _ANY_DEPTH:
                starts = self._with_subfolders(starts, look, with_hidden=with_hidden)
            else:
                starts = [name + "/" for name in self._entries(starts, part, pattern, look, with_hidden=with_hidden)]
        paths = {}
        for name in self._entries(starts, last, pattern, look, with_hidden=with_hidden):
            path = self._path(name)
            shape = state.disk.shape(path)
            exists = shape is Shape.FOLDER if name.endswith("/") else shape is not Shape.MISSING
            if name and exists and not any(self._fits(name, each, pattern) for each in excluded):
                paths[self._holes.admit(name)] = path
        return paths

    def _path(self, name: str) -> str:
        state = self._expander.state
        return state.disk.resolve(targets.absolute(name, state.cwd), follow=name.endswith("/") or not name)

    def _fits(self, name: str, part: str, whole: str) -> bool:
        caseless = "nocaseglob" in self._options or (self._extended and "(#i)" in whole)
        return patterns.Matcher(part, name, extended=self._extended, caseless=caseless).matches()

    def _entries(self, starts: list[str], part: str, whole: str, look: Look, *, with_hidden: bool) -> list[str]:
        simple = patterns.alternatives(part, extended=self._extended)
        if simple and len(simple) == 1 and is_literal(simple[0]):
            return [start + simple[0] for start in starts]
        shows_hidden = with_hidden or part.removeprefix("(#i)").lstrip("(").startswith(".")
        found = []
        for start in starts:
            names = self._expander.state.disk.names(self._path(start), look)
            visible = (name for name in names if shows_hidden or not name.startswith("."))
            found += [start + name for name in visible if self._fits(name, part, whole)]
            if len(found) > globs.MOST_MATCHES:
                raise globs.TooMany
        return found

    def _with_subfolders(self, starts: list[str], look: Look, *, with_hidden: bool) -> list[str]:
        disk = self._expander.state.disk
        found = list(starts)
        for start in found:  # The list grows on the way, so this reaches every depth.
            folder = self._path(start)
            for name in disk.names(folder, look):
                is_skipped = name == "node_modules" or (name.startswith(".") and not with_hidden)
                if not is_skipped and disk.shape(os.path.join(folder, name)) is Shape.FOLDER:
                    found.append(f"{start}{name}/")
            if len(found) > globs.MOST_MATCHES:
                raise globs.TooMany
        return found

    # Between names and words

    def as_words(self, names: list[str], label: str) -> list[str]:
        """The files become one word, since a command that spelled them out would count as having named them."""
        disk = self._expander.state.disk
        folders = [name for name in names if disk.shape(self._path(name)) is Shape.FOLDER]
        if len(folders) > _MOST_SPELLED_OUT:
            folders = []
        spelled = set(folders)
        files = [name for name in names if name not in spelled]
        return [*folders, self._selection(files, label)] if files else folders

    def _selection(self, names: list[str], label: str) -> str:
        paths = frozenset(map(self._path, names))
        folders = {os.path.dirname(path) for path in paths}
        root = os.path.commonpath(folders) if folders else self._path("")
        test = _Matches(tuple(names), paths)
        deepest = max((path.count("/") for path in paths), default=0) - root.rstrip("/").count("/")
        selection = Selection(root, root, test, deepest, disposable=not names)
        return self._holes.add(Hole(self._holes.show(patterns.unquoted(label)), selection=selection))

    def spelled_out(self, word: str) -> list[str] | None:
        """The names that a word stands for. None if they cannot be told."""
        hole = self._holes.sole(word)
        if hole and hole.selection and isinstance(hole.selection.test, _Matches):
            return list(hole.selection.test.names)
        if is_literal(word):
            return [word]
        if not self._is_visible(word):
            return None
        try:
            return sorted(self._matches(as_written(patterns.quoted(word)), with_hidden=False))
        except (Unanswered, patterns.Unreadable, globs.TooMany):
            return None
