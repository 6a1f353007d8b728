"""Word expansion: braces, tilde, variables, substitutions, splitting and wildcards."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from fence.shell import globs, operators, targets
from fence.shell.holes import Hole, is_known, is_literal
from fence.shell.state import Frame, State, Variable
from fence.shell.syntax.tree import Arithmetic, Array, Parameter, Part, Substitution, Text, Word
from fence.shell.zsh.options import ZSH
from fence.stakes.assess import REMOTE_HOME
from fence.stakes.disk import Shape
from fence.system.portable import os
from fence.system.regexes import compiled
from fence.text.secrets.names import names_a_secret

if TYPE_CHECKING:
    from fence.shell.walk import Walk

Value = str | tuple[str, ...]
_TILDE = compiled(r"(?P<assignment>(?:\w+=)?)~(?P<user>[\w.+-]*)(?=[/:]|$)")
_TILDE_VARIABLES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
_SPACES = compiled(r"[ \t\n]+")
_NUMERIC_VARIABLES = frozenset({"$", "!", "?", "RANDOM", "BASHPID", "PPID", "SECONDS", "LINENO", "UID", "EUID"})
_DECLARATIONS = frozenset({"export", "local", "declare", "typeset", "readonly"})
# While braces expand, each quoted part or expansion of the word stands as its index between two of these.
_STAND_IN = "\0"
# A variable that doubles itself would otherwise fill the memory in a few lines.
_LONGEST_VALUE = 2_000_000
_LONGEST_LABEL = 120
_MOST_INDEX_DIGITS = 9
# How much work costs the walk one step.
_JOINED_CHARACTERS_PER_STEP = 1000
_SPLIT_CHARACTERS_PER_STEP = 100
_BRACE_WORDS_PER_STEP = 10


def lookup(walk: "Walk", state: State, frame: Frame, name: str) -> Value | None:
    """None if neither the command nor the hook's environment sets it."""
    variable = state.variables.get(name)
    if variable and (variable.exported or variable.shell == frame.shell):
        return variable.value or ""
    if name == "PWD":
        return state.cwd
    if frame.container and not frame.host:
        return "/root" if name == "HOME" else None
    if name == "HOME":
        return REMOTE_HOME if frame.host else walk.machine.home
    if name == "TMPDIR" and not walk.machine.env.get(name):
        return walk.holes.either([walk.holes.blank, "/tmp"])  # An agent's sandbox may set it.
    if frame.host or name in ("OLDPWD", "_"):
        return None
    return walk.holes.from_environment(name)


def assigned(walk: "Walk", state: State, frame: Frame, name: str, value: Value | None, export: bool = False) -> State:
    """The state after the assignment. A value of None unsets the variable."""
    old = state.variables.get(name)
    was_exported = old.exported if old else name in walk.machine.env
    exports_all = "a" in state.options
    variable = Variable(value, exported=export or exports_all or was_exported, shell=frame.shell)
    if variable.exported and name not in ("PWD", "OLDPWD"):
        walk.has_exported = True
    return state._replace(variables=state.variables.set(name, variable))


def expander_for(walk: "Walk", state: State, frame: Frame) -> "Expander":
    if ZSH in state.options:
        from fence.shell.zsh.words import ZshExpander

        return ZshExpander(walk, state, frame)
    return Expander(walk, state, frame)


class Expander:
    """Expanding can run commands and set variables, so `state` moves on as it goes."""

    def __init__(self, walk: "Walk", state: State, frame: Frame) -> None:
        self.walk = walk
        self.state = state
        self.frame = frame
        self.holes = walk.holes
        self.can_fail = False
        """Set once a substitution has run, whose status a bare assignment takes."""
        self.found_no_match = False
        """Set once a pattern surely matches nothing, so that zsh does not run the command."""

    def fields(self, words: Iterable[Word]) -> list[str]:
        """The strings that a program given these words would receive."""
        fields: list[str] = []
        for word in words:
            if fields and fields[0] in _DECLARATIONS and _looks_like_assignment(word):
                fields += self._declaration(word)
            else:
                for variant in self._braces(word):
                    fields += self._split(variant)
        if "globdots" in self.state.options and fields[:1] != ["[["]:
            return [pattern for field in fields for pattern in globs.with_hidden(field)]
        return fields

    def text(self, word: Word, *, as_pattern: bool = False) -> str:
        """One string, as in an assignment or a heredoc."""
        pieces = []
        for part in self._with_tilde(word):
            piece = _joined(self._value(part))
            if as_pattern and not _is_quoted(part):
                piece = globs.activate(piece)
            pieces.append(piece)
        return self._bounded("".join(pieces))

    def assignment(self, word: Word) -> Value:
        if word and isinstance(word[0], Array):
            return tuple(self.fields(word[0].items))
        return self.text(word)

    def case_patterns(self, word: Word) -> list[str]:
        return [self.text(word, as_pattern=True)]

    def with_item(self, name: str, subscript: Word, value: Value) -> Value:
        """The variable after `name[subscript]=value`."""
        return (*as_array(self._lookup(name) or ()), *as_array(value))

    def names_of(self, value: str) -> list[str] | None:
        """A glob's matches as the shell would spell them. None if they cannot be listed."""
        state = self.state
        if not (globs.has_wildcards(value) and is_known(value) and is_literal(state.cwd)):
            return None
        try:
            found = globs.expand(state.disk, targets.absolute(value, state.cwd))
        except globs.TooMany:
            return None
        if value.startswith("/"):
            return found
        start = state.disk.resolve(state.cwd)
        return [os.path.relpath(path, start) for path in found]

    def _bounded(self, text: str) -> str:
        self.walk.spend(len(text) // _JOINED_CHARACTERS_PER_STEP)
        if len(text) > _LONGEST_VALUE:
            return self.holes.anything
        return text

    def _lookup(self, name: str) -> Value | None:
        return lookup(self.walk, self.state, self.frame, name)

    def _assign(self, name: str, value: Value) -> None:
        self.state = assigned(self.walk, self.state, self.frame, name, value)

    def _declaration(self, word: Word) -> list[str]:
        """An argument of `export` or its like, which is not split. An array fits no field, so it is assigned here."""
        first, last = word[0], word[-1]
        if isinstance(first, Text) and isinstance(last, Array):
            items = tuple(self.fields(last.items))
            self._assign(first.text.rstrip("+="), items)
            return []
        return [self.text(word)]

    # Braces, tilde and splitting

    def _braces(self, word: Word) -> list[Word]:
        if not _has_unquoted_brace(word):
            return [word]
        any_number = self.holes.add(Hole("{…}", plain=True))
        try:
            variants = globs.braces(_as_template(word), any_number)
        except globs.TooMany:
            self.walk.note_limit("Its braces expand to too many words.", self.frame)
            return [(Text(self.holes.anything),)]
        self.walk.spend(len(variants) // _BRACE_WORDS_PER_STEP)
        return [_from_template(variant, word) for variant in variants]

    def _with_tilde(self, word: Word) -> Word:
        if not word:
            return word
        first = word[0]
        if not isinstance(first, Text) or first.quoted or "~" not in first.text:
            return word
        tilde = _TILDE.match(first.text)
        if not tilde:
            return word
        after_tilde = first.text[tilde.end() :]
        if not after_tilde and len(word) > 1:
            return word  # In `~"name"` or `~$name`, the shell leaves the tilde as it is.
        folder = self._tilde_folder(tilde["user"])
        if folder is None:
            return word
        return (Text(tilde["assignment"] + folder, quoted=True), Text(after_tilde), *word[1:])

    def _tilde_folder(self, user: str) -> str | None:
        """None if there is no such user."""
        home = self.walk.machine.home
        if variable := _TILDE_VARIABLES.get(user):
            value = self._lookup(variable)
            if isinstance(value, str) and value:
                return value
            if variable == "HOME":
                return home
            return self.holes.anything
        if user in (self.walk.machine.env.get("USER"), os.path.basename(home)):
            return home
        folder = os.path.expanduser(f"~{user}")
        if folder.startswith("~"):
            return None
        return folder

    def _split(self, word: Word) -> Iterator[str]:
        """The fields of one word. An empty one counts only if it was quoted."""
        field: str | None = None
        for part in self._with_tilde(word):
            for index, piece in enumerate(self._pieces(part)):
                if index > 0 and field is not None:
                    yield self._bounded(field)
                    field = None
                if piece or _is_quoted(part):
                    field = (field or "") + piece
        if field is not None:
            yield self._bounded(field)

    def _pieces(self, part: Part) -> Sequence[str]:
        """A part's value, cut wherever a new field begins."""
        value = self._value(part)
        if _is_quoted(part):
            if isinstance(value, str):
                return [value]
            return value
        if isinstance(part, Text):
            return [globs.activate(part.text)]
        text = _joined(value)
        self.walk.spend(len(text) // _SPLIT_CHARACTERS_PER_STEP)
        return [globs.activate(piece) for piece in _SPACES.split(text)]

    # The value of one part

    def _value(self, part: Part) -> Value:
        match part:
            case Text():
                return part.text
            case Parameter():
                return self._parameter(part)
            case Substitution():
                return self._substitution(part)
            case Arithmetic():
                self._follow_effects(part.inner)
                return self.holes.add(Hole(part.source, plain=True))
            case Array():
                return tuple(self.fields(part.items))

    def _follow_effects(self, word: Word) -> None:
        """For a word whose value is not needed: the commands in it still run."""
        self.text(word)

    def _substitution(self, part: Substitution) -> str:
        self.can_fail = True
        output, self.state = self.walk.capture(part.body, self.state, self.frame)
        if part.sigil != "$":
            return self._as_file(output)
        if ZSH not in self.state.options:
            output = output.replace("\0", "")
        text = self._without_final_newlines(output)
        hole = self.holes.sole(text)
        if hole and not hole.choices:
            # Messages then show the substitution as it was written.
            return self.holes.add(hole._replace(label=part.source[:_LONGEST_LABEL]))
        return text

    def _as_file(self, output: str) -> str:
        """The path that `<(…)` or `>(…)` turns into."""
        path = f"/dev/fd/{self.walk.fresh_number()}"
        self.state = self.state._replace(disk=self.state.disk.with_entry(path, Shape.FILE, output))
        return path

    def _without_final_newlines(self, output: str) -> str:
        options = [variant.rstrip("\n") for (variant,) in self.holes.variants([output])]
        if len(options) == 1:
            return options[0]
        return self.holes.either(option or self.holes.blank for option in options)

    # Parameters

    def _parameter(self, part: Parameter) -> Value:
        if len(part.name) > 1 and part.name.startswith(("#", "!")):
            self._follow_effects(part.argument)
            return self._length_or_indirect(part)
        value = self._plain_value(part)
        sign = part.operator.lstrip(":")
        if sign in ("-", "=", "+", "?"):
            return self._conditional(part, sign, value)
        if value is None:
            self._follow_effects(part.argument)
            return self._unknown(part)
        if part.operator:
            return self._with_string_operator(part, value)
        if not value and not self.state.reached:
            # In a branch that cannot run, an empty value is usually the very reason why it cannot.
            return self._unknown(part)
        return value

    def _length_or_indirect(self, part: Parameter) -> Value:
        """`${#name}` or `${!name}`."""
        is_length = part.name.startswith("#")
        value = self._lookup(part.name[1:])
        if not is_length and isinstance(value, str) and value.isidentifier():
            return self._parameter(part._replace(name=value))
        return self.holes.add(Hole(part.source, plain=is_length))

    def _with_string_operator(self, part: Parameter, value: Value) -> Value:
        argument = self.text(part.argument, as_pattern=True)
        if isinstance(value, str):
            return operators.apply(self.holes, part.source, value, part.operator, argument)
        return tuple(operators.apply(self.holes, part.source, item, part.operator, argument) for item in value)

    def _unknown(self, part: Parameter) -> str:
        if names_a_secret(part.name) and not part.operator.startswith(":"):
            return self.holes.token(f"${part.name}")
        return self.holes.add(Hole(part.source, unset="?" not in part.operator))

    def _conditional(self, part: Parameter, sign: str, value: Value | None) -> Value:
        """`${name-word}`, or the same with `=`, `+` or `?`; each with or without a colon."""
        hole = None
        if isinstance(value, str):
            hole = self.holes.sole(value)
        if hole and hole.choices:
            return self.holes.either(_joined(self._conditional(part, sign, choice)) for choice in hole.choices)
        if value is None or self._counts_as_unset(part, value):
            return self._when_unset(part, sign)
        if sign == "+":
            return self.text(part.argument)
        if hole:
            self._follow_effects(part.argument)  # It may be empty, and then this runs.
        return value

    def _counts_as_unset(self, part: Parameter, value: Value) -> bool:
        """An empty value does after a colon. So does an empty `$1`, which cannot be told from one not given."""
        is_empty = not value or value == self.holes.blank
        return is_empty and (":" in part.operator or not part.name.isidentifier())

    def _when_unset(self, part: Parameter, sign: str) -> str:
        if sign == "+":
            return ""
        fallback = self.text(part.argument)
        if sign == "?":
            return self._unknown(part)
        if sign == "=":
            self._assign(part.name, fallback)
        return fallback

    def _plain_value(self, part: Parameter) -> Value | None:
        """The value before any operator; None if it is not known."""
        name = part.name
        if name in _NUMERIC_VARIABLES:
            return self.holes.add(Hole(part.source, plain=True))
        if name in ("0", "BASH_SOURCE"):
            return self.frame.script
        if name in ("@", "*", "#") or name.isdigit():
            return _positional(name, self.state.arguments)
        value = self._lookup(name)
        index = "0"
        if part.subscript is not None:
            index = self.text(part.subscript)
        if not isinstance(value, tuple) or index in ("@", "*"):
            return value
        return self._array_item(value, index)

    def _array_item(self, items: tuple[str, ...], index: str) -> str:
        if not items:
            return ""
        # A hole may stand for any number of items, so it hides which item has which index.
        if index.isdecimal() and all(map(is_known, items)):
            return _item_or_empty(items, int(index[:_MOST_INDEX_DIGITS]))
        return self.holes.either(items)


def _positional(name: str, arguments: tuple[str, ...] | None) -> Value | None:
    """`$@`, `$*`, `$#`, or `$1` and so on."""
    if arguments is None:
        return None
    if name == "@":
        return arguments
    if name == "*":
        return " ".join(arguments)
    if name == "#":
        return str(len(arguments))
    return _item_or_empty(arguments, int(name[:_MOST_INDEX_DIGITS]) - 1)


def _item_or_empty(items: tuple[str, ...], index: int) -> str:
    if 0 <= index < len(items):
        return items[index]
    return ""


def as_array(value: Value) -> tuple[str, ...]:
    if isinstance(value, tuple):
        return value
    if value:
        return (value,)
    return ()


def _joined(value: Value) -> str:
    if isinstance(value, str):
        return value
    return " ".join(value)


def _is_quoted(part: Part) -> bool:
    return isinstance(part, Arithmetic | Array) or part.quoted


def _looks_like_assignment(word: Word) -> bool:
    return len(word) > 0 and isinstance(word[0], Text) and "=" in word[0].text


def _has_unquoted_brace(word: Word) -> bool:
    return any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word)


def _as_template(word: Word) -> str:
    """The word as one string, in which only its unquoted text is spelled out."""
    pieces = []
    for index, part in enumerate(word):
        if isinstance(part, Text) and not part.quoted:
            pieces.append(part.text)
        else:
            pieces.append(f"{_STAND_IN}{index}{_STAND_IN}")
    return "".join(pieces)


def _from_template(template: str, original: Word) -> Word:
    parts: list[Part] = []
    for position, piece in enumerate(template.split(_STAND_IN)):
        if not piece:
            continue
        is_index = position % 2 == 1
        if is_index:
            parts.append(original[int(piece)])
        else:
            parts.append(Text(piece))
    return tuple(parts)
