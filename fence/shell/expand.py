"""Word expansion: braces, tilde, variables, substitutions, splitting and wildcards."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from fence.shell import globs, operators
from fence.shell.holes import Hole, is_known
from fence.shell.state import Frame, State, Variable
from fence.shell.syntax.tree import Arithmetic, Array, Parameter, Part, Substitution, Text, Word
from fence.stakes.assess import REMOTE_HOME
from fence.stakes.disk import Shape
from fence.text.secret_names import names_a_secret

if TYPE_CHECKING:
    from fence.shell.walk import Walk

Value = str | tuple[str, ...]
_TILDE = re.compile(r"(\w+=)?~([\w.+-]*)(?=/|$)")
_SPACES = re.compile(r"[ \t\n]+")
_NUMBERS = frozenset({"$", "!", "?", "RANDOM", "BASHPID", "PPID", "SECONDS", "LINENO", "UID", "EUID"})
_DECLARATIONS = frozenset({"export", "local", "declare", "typeset", "readonly"})
_STAND_IN = "\0"
# A variable that doubles itself would otherwise fill the memory in a few lines.
_LONGEST_VALUE = 2_000_000


def lookup(walk: "Walk", state: State, frame: Frame, name: str) -> Value | None:
    """None if neither the command nor the hook's environment sets it."""
    variable = state.variables.get(name)
    if variable and (variable.exported or variable.shell == frame.shell):
        return variable.value or ""
    if name == "PWD":
        return state.cwd
    if name == "HOME":
        return REMOTE_HOME if frame.host else walk.machine.home
    if name == "TMPDIR" and not walk.machine.env.get(name):
        return walk.holes.either([walk.holes.blank, "/tmp"])  # An agent's sandbox may set it.
    return None if frame.host or name in ("OLDPWD", "_") else walk.holes.from_environment(name)


def assigned(walk: "Walk", state: State, frame: Frame, name: str, value: Value | None, export: bool = False) -> State:
    old = state.variables.get(name)
    exported = export or "a" in state.options or (old.exported if old else name in walk.machine.env)
    return state._replace(variables=state.variables.set(name, Variable(value, exported, frame.shell)))


class Expander:
    """Expanding can run commands and set variables, so `state` moves on as it goes."""

    def __init__(self, walk: "Walk", state: State, frame: Frame) -> None:
        self.walk, self.state, self.frame, self.holes = walk, state, frame, walk.holes
        self.can_fail = False

    def fields(self, words: Iterable[Word]) -> list[str]:
        fields: list[str] = []
        for word in words:
            first = word[0] if word else None
            if fields and fields[0] in _DECLARATIONS and isinstance(first, Text) and "=" in first.text:
                fields += self._declaration(word)
            else:
                for variant in self._braces(word):
                    fields += self._split(variant)
        return fields

    def text(self, word: Word, *, as_pattern: bool = False) -> str:
        """One string, as in an assignment or a heredoc."""
        pieces = []
        for part in self._with_tilde(word):
            value = self._value(part)
            joined = value if isinstance(value, str) else " ".join(value)
            pieces.append(globs.activate(joined) if as_pattern and not _is_quoted(part) else joined)
        return self._bounded("".join(pieces))

    def assignment(self, word: Word) -> Value:
        return tuple(self.fields(word[0].items)) if word and isinstance(word[0], Array) else self.text(word)

    def _bounded(self, text: str) -> str:
        self.walk.spend(len(text) // 1000)
        return text if len(text) <= _LONGEST_VALUE else self.holes.anything

    def _declaration(self, word: Word) -> list[str]:
        if isinstance(word[0], Text) and isinstance(word[-1], Array):
            name = word[0].text.rstrip("+=")
            items = self.assignment(word[-1:])
            self.state = assigned(self.walk, self.state, self.frame, name, items)
            return []
        return [self.text(word)]

    def _braces(self, word: Word) -> list[Word]:
        if not any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word):
            return [word]
        template = "".join(
            part.text if isinstance(part, Text) and not part.quoted else f"{_STAND_IN}{index}{_STAND_IN}"
            for index, part in enumerate(word)
        )
        try:
            variants = globs.braces(template, self.holes.add(Hole("{…}", plain=True)))
        except globs.TooMany:
            self.walk.note_limit("Its braces expand to too many words.", self.frame)
            return [(Text(self.holes.anything),)]
        self.walk.spend(len(variants) // 10)
        pieces = (enumerate(variant.split(_STAND_IN)) for variant in variants)
        return [tuple(word[int(p)] if odd % 2 else Text(p) for odd, p in piece if p) for piece in pieces]

    def _with_tilde(self, word: Word) -> Word:
        first = word[0] if word else None
        if not isinstance(first, Text) or first.quoted or "~" not in first.text:
            return word
        tilde = _TILDE.match(first.text)
        if not tilde or (tilde.end() == len(first.text) and len(word) > 1):
            return word
        folder = self._tilde(tilde[2])
        if folder is None:
            return word
        return (Text((tilde[1] or "") + folder, quoted=True), Text(first.text[tilde.end() :]), *word[1:])

    def _tilde(self, user: str) -> str | None:
        home = self.walk.machine.home
        if user in ("", "+", "-"):
            value = lookup(self.walk, self.state, self.frame, {"": "HOME", "+": "PWD", "-": "OLDPWD"}[user])
            return value if isinstance(value, str) and value else self.holes.anything if user else home
        if user in (self.walk.machine.env.get("USER"), os.path.basename(home)):
            return home
        folder = os.path.expanduser(f"~{user}")
        return None if folder.startswith("~") else folder

    def _split(self, word: Word) -> Iterator[str]:
        field: str | None = None
        for part in self._with_tilde(word):
            value = self._value(part)
            if _is_quoted(part):
                pieces = [value] if isinstance(value, str) else list(value)
            elif isinstance(part, Text):
                pieces = [globs.activate(part.text)]
            else:
                joined = value if isinstance(value, str) else " ".join(value)
                self.walk.spend(len(joined) // 100)
                pieces = [globs.activate(piece) for piece in _SPACES.split(joined)]
            for index, piece in enumerate(pieces):
                if index and field is not None:
                    yield self._bounded(field)
                    field = None
                if piece or _is_quoted(part):
                    field = (field or "") + piece
        if field is not None:
            yield self._bounded(field)

    def _value(self, part: Part) -> Value:
        match part:
            case Text():
                return part.text
            case Parameter():
                return self._parameter(part)
            case Substitution():
                return self._substitution(part)
            case Arithmetic():
                self.text(part.inner)
                return self.holes.add(Hole(part.source, plain=True))
            case Array():
                return tuple(self.fields(part.items))

    def _substitution(self, part: Substitution) -> str:
        self.can_fail = True
        output, self.state = self.walk.capture(part.body, self.state, self.frame)
        if part.sigil != "$":
            path = f"/dev/fd/{self.walk.fresh_number()}"
            self.state = self.state._replace(disk=self.state.disk.with_entry(path, Shape.FILE, output))
            return path
        options = [variant[0].rstrip("\n") for variant in self.holes.variants([output])]
        text = options[0] if len(options) == 1 else self.holes.either(o or self.holes.blank for o in options)
        hole = self.holes.sole(text)
        return self.holes.add(hole._replace(label=part.source[:120])) if hole and not hole.choices else text

    def _parameter(self, part: Parameter) -> Value:
        if len(part.name) > 1 and part.name[0] in "#!":
            self.text(part.argument)
            return self._indirect(part)
        value = self._plain_value(part)
        sign = part.operator.lstrip(":")
        if sign in ("-", "=", "+", "?"):
            return self._conditional(part, sign, value)
        if value is None:
            self.text(part.argument)
            return self._unknown(part)
        if part.operator:
            argument = self.text(part.argument, as_pattern=True)
            items = [value] if isinstance(value, str) else value
            changed = [operators.apply(self.holes, part.source, item, part.operator, argument) for item in items]
            return changed[0] if isinstance(value, str) else tuple(changed)
        # In a branch that cannot run, an empty value is usually the very reason why it cannot.
        return value if value or self.state.reached else self._unknown(part)

    def _indirect(self, part: Parameter) -> Value:
        name = lookup(self.walk, self.state, self.frame, part.name[1:])
        if part.name[0] == "!" and isinstance(name, str) and name.isidentifier():
            return self._parameter(part._replace(name=name))
        return self.holes.add(Hole(part.source, plain=part.name[0] == "#"))

    def _unknown(self, part: Parameter) -> str:
        if names_a_secret(part.name) and not part.operator.startswith(":"):
            return self.holes.token(f"${part.name}")
        return self.holes.add(Hole(part.source, unset="?" not in part.operator))

    def _conditional(self, part: Parameter, sign: str, value: Value | None) -> Value:
        hole = self.holes.sole(value) if isinstance(value, str) else None
        if hole and hole.choices:
            options = (self._conditional(part, sign, choice) for choice in hole.choices)
            return self.holes.either(option if isinstance(option, str) else " ".join(option) for option in options)
        is_empty = not value or value == self.holes.blank
        is_missing = value is None or (is_empty and (":" in part.operator or not part.name.isidentifier()))
        if sign == "+":
            return "" if is_missing else self.text(part.argument)
        if not is_missing and value is not None:
            if hole:
                self.text(part.argument)  # It may be empty, and then this runs.
            return value
        fallback = self.text(part.argument)
        if sign == "?":
            return self._unknown(part)
        if sign == "=":
            self.state = assigned(self.walk, self.state, self.frame, part.name, fallback)
        return fallback

    def _plain_value(self, part: Parameter) -> Value | None:
        name, arguments = part.name, self.state.arguments
        if name in _NUMBERS:
            return self.holes.add(Hole(part.source, plain=True))
        if name in ("0", "BASH_SOURCE"):
            return self.frame.script
        if name in ("@", "*", "#") or name.isdigit():
            if arguments is None:
                return None
            if name.isdigit():
                return "".join(arguments[int(name[:9]) - 1 : int(name[:9])])
            return arguments if name == "@" else " ".join(arguments) if name == "*" else str(len(arguments))
        value = lookup(self.walk, self.state, self.frame, name)
        index = "0" if part.subscript is None else self.text(part.subscript)
        if not isinstance(value, tuple) or index in ("@", "*"):
            return value
        if index.isdecimal() and all(map(is_known, value)):
            return "".join(value[int(index[:9]) : int(index[:9]) + 1])
        return self.holes.either(value or ("",))


def _is_quoted(part: Part) -> bool:
    return isinstance(part, Arithmetic | Array) or part.quoted
