"""Parameters as zsh expands them: whole arrays, subscripts, flags and modifiers."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from fence.shell import operators
from fence.shell.expand import Expander, Value
from fence.shell.holes import Hole, is_known, is_literal
from fence.shell.syntax.tree import Arithmetic, Parameter, Part, Substitution, Text, Word
from fence.shell.syntax.words import TooDeep
from fence.shell.syntax.zsh_grammar import ZshParser
from fence.shell.zsh import editing, modifiers, patterns, qualifiers, subscripts
from fence.shell.zsh.filenames import Filenames
from fence.system.regexes import compiled

_WHOLE = ((Text("@"),), (Text("*"),))
_SEARCH = compiled(r"\((?P<flag>[rRiI])e?\)(?P<pattern>.*)", re.DOTALL)
# Padding, quoting for a pattern, the type of a variable and the like
_FLAGS_NOT_WORKED_OUT = frozenset("lrbtVgDBENSI")
_THIS_SCRIPT = ("%x", "%N")
_LONGEST_MATCHED = 500
_CHARACTERS_PER_STEP = 20


class ParameterExpander(Expander, ABC):
    makes_fields = True
    """False while a word is expanded to one string, as in an assignment."""

    @abstractmethod
    def pattern(self, word: Word) -> str:
        """In the form that `patterns` reads."""

    def _without_tilde(self, word: Word) -> str:
        return self.text((Text("", quoted=True), *word))

    def _parameter(self, part: Parameter) -> Value:
        letters = part.flags.letters
        value = self._named_value(part)
        if "+" in letters:
            return "1" if value else self.holes.add(Hole(part.source, plain=True))
        globbed: set[str] = set()
        if value is not None and self._looks_at_items(part):
            value = self._spelled_out(value, globbed)
        for subscript in part.flags.subscripts:
            value = self._subscripted(part, value, subscript)
        value = self._with_operator(part, value)
        if "#" in letters:
            return self._length(part, value)
        value = self._with_flags(part, self._joined_and_split(part, value))
        self.walk.spend(sum(map(len, as_items(value))) // _CHARACTERS_PER_STEP if letters else 0)
        if globbed and value and not part.flags.inner and globbed.issuperset(as_items(value)):
            return tuple(Filenames(self).as_words(list(as_items(value)), part.source))
        return value

    # Where the value comes from

    def _named_value(self, part: Parameter) -> Value | None:
        """None if it is not known."""
        flags = part.flags
        value = self._inner_value(flags.inner) if flags.inner else self._variable(part)
        if "P" in flags.letters:
            is_a_name = isinstance(value, str) and value.isidentifier()
            return self._lookup(str(value)) if is_a_name else None
        is_a_whole_map = part.name in self.state.maps and all(each in _WHOLE for each in flags.subscripts)
        if is_a_whole_map and isinstance(value, tuple):
            if "k" not in flags.letters:
                return value[1::2]
            return value if "v" in flags.letters else value[::2]
        if "ksharrays" in self.state.options and isinstance(value, tuple) and part.name.isidentifier():
            return value if flags.subscripts else "".join(value[:1])
        return value

    def _variable(self, part: Parameter) -> Value | None:
        name = part.name
        if name in ("*", "argv"):
            return self.state.arguments
        if name == "0" and self.frame.calling:
            return self.frame.calling[-1]
        if name in ("BASH_SOURCE", ""):
            return ""
        if name == "ZSH_VERSION":
            return self.holes.add(Hole(part.source, plain=True))
        variable = self.state.variables.get(name)
        if variable and variable.value == () and variable.shell == self.frame.shell:
            return ()
        if name.isidentifier() and (value := self._lookup(name)) is not None:
            return value
        return self._plain_value(part)

    def _inner_value(self, inner: Word) -> Value:
        if len(inner) > 1:
            return self.text(inner)
        return self.split_value(inner[0])

    def split_value(self, part: Part) -> Value:
        """A command's output is split into words, and a parameter's value is not."""
        value = self._value(part)
        if isinstance(part, Substitution) and not part.quoted:
            return self._at_separators(str(value))
        return value

    def _at_separators(self, text: str) -> tuple[str, ...]:
        """A blank at either end gives an empty item, which parts the word from the text beside it."""
        separators = self._separators()
        self.walk.spend(len(text) // (5 * _CHARACTERS_PER_STEP))
        if not separators:
            return (text,)
        return tuple(re.split(f"[{re.escape(separators)}]+", text))

    def _separators(self) -> str:
        variable = self.state.variables.get("IFS")
        if variable and variable.shell == self.frame.shell and isinstance(variable.value, str):
            return variable.value
        return " \t\n"

    def _looks_at_items(self, part: Parameter) -> bool:
        picks = any(subscript not in _WHOLE for subscript in part.flags.subscripts)
        return picks or bool(part.operator) or not set(part.flags.letters).isdisjoint("#oOj")

    def _spelled_out(self, value: Value, globbed: set[str]) -> Value:
        """An array with the names of the files in place of its patterns. They are also added to `globbed`."""
        if isinstance(value, str) or all(map(is_literal, value)):
            return value
        items = []
        for item in value:
            names = None if is_literal(item) else Filenames(self).spelled_out(item)
            globbed.update(names or ())
            items += names or [item]
        return tuple(items)

    # Subscripts

    def _subscripted(self, part: Parameter, value: Value | None, subscript: Word) -> Value | None:
        if subscript in _WHOLE:
            return value
        match subscript:
            case [Arithmetic(inner=inner)]:
                subscript = inner  # A subscript is a sum anyway.
        index = self._without_tilde(subscript)
        if value is None:
            return None
        if part.name in self.state.maps and isinstance(value, tuple):
            return self._of_map(value, index)
        bounds = [subscripts.number(bound, self._lookup) for bound in index.split(",", 1)]
        first, last = bounds[0], bounds[-1]
        # A hole may stand for any number of items, so it hides which item has which index.
        if first is None or last is None or not all(map(is_literal, as_items(value))):
            return self._any_of(part, value, index)
        if "ksharrays" in self.state.options:
            first, last = first + (first >= 0), last + (last >= 0)
        picked = subscripts.span(value, first, last)
        if isinstance(value, tuple) and len(bounds) == 2:
            return tuple(picked)
        return "".join(picked)

    def _of_map(self, pairs: tuple[str, ...], key: str) -> str:
        if is_literal(key) and all(map(is_literal, pairs[::2])):
            return dict(zip(pairs[::2], pairs[1::2], strict=False)).get(key, "")
        return self.holes.either(pairs[1::2] or [""])

    def _any_of(self, part: Parameter, value: Value, index: str) -> Value:
        search = _SEARCH.fullmatch(index)
        if search and search["flag"] in "iI":
            return self.holes.add(Hole(part.source, plain=True))
        if isinstance(value, str):
            return self.holes.blend(part.source, value)
        if search and all(map(is_literal, [search["pattern"], *value])):
            fitting = [item for item in value if self._fits(item, search["pattern"])]
            return "".join(fitting[:1] if search["flag"] == "r" else fitting[-1:])
        if "," in index:
            return value
        return self.holes.either(value or [""])

    # Operators

    def _with_operator(self, part: Parameter, value: Value | None) -> Value:
        operator = part.operator
        sign = operator.lstrip(":")
        if operator == "::=":
            return self._when_unset(part, sign)
        if sign in ("-", "=", "+", "?"):
            return self._with_default(part, sign, value)
        if value is None or (not value and not self.state.reached):
            # In a branch that cannot run, an empty value is usually the very reason why it cannot.
            self._follow_effects(part.argument)
            return self._unknown(part)
        if not operator:
            return value
        if operator == ":":
            return self._sliced_or_modified(part, value)
        value = self._joined_by_quotes(part, value)
        if operator in (":|", ":*"):
            others = as_items(self._lookup(self.text(part.argument)) or ())
            is_sure = all(map(is_literal, [*others, *as_items(value)]))
            return tuple(item for item in as_items(value) if not is_sure or (item in others) == (operator == ":*"))
        if operator == ":#":
            return self._filtered(value, self.pattern(part.argument), keeps_matches="M" in part.flags.letters)
        return _each(value, self._editor(part))

    def _with_default(self, part: Parameter, sign: str, value: Value | None) -> Value:
        is_unset = value is None or self._counts_as_unset(part, value)
        takes_the_word = is_unset if sign == "-" else sign == "+" and not is_unset
        is_forked = isinstance(value, str) and not is_known(value)
        if takes_the_word and not is_forked and not part.quoted and self.makes_fields:
            words = self.fields([part.argument])
            return words[0] if len(words) == 1 else tuple(words)
        return self._conditional(part, sign, value)

    def _sliced_or_modified(self, part: Parameter, value: Value) -> Value:
        argument = self._without_tilde(part.argument)
        if argument[:1].isalpha():
            value = self._joined_by_quotes(part, value)
            return _each(value, lambda item: modifiers.modified(self.holes, self.state, part.source, item, argument))
        if isinstance(value, str):
            return operators.apply(self.holes, part.source, value, ":", argument)
        bounds = [subscripts.number(bound, self._lookup) for bound in argument.split(":", 1)]
        start = bounds[0]
        if start is None or None in bounds or not all(map(is_literal, value)):
            return value
        if part.name in ("@", "*") and start > 0:
            start -= 1  # `$0` is the first of these.
        return value[start:][: bounds[1] if len(bounds) == 2 else None]

    def _matcher(self, text: str, pattern: str) -> patterns.Matcher:
        self.walk.spend(1 + len(text) * len(pattern) // _CHARACTERS_PER_STEP)
        if len(text) > _LONGEST_MATCHED or not is_known(text + pattern):
            raise patterns.Unreadable
        return patterns.Matcher(pattern, text, extended="extendedglob" in self.state.options)

    def _fits(self, text: str, pattern: str) -> bool | None:
        """None if it cannot be told."""
        try:
            return self._matcher(text, pattern).matches() if is_literal(text) else None
        except patterns.Unreadable:
            return None

    def _filtered(self, value: Value, pattern: str, *, keeps_matches: bool) -> Value:
        kept = tuple(item for item in as_items(value) if self._fits(item, pattern) in (None, keeps_matches))
        return "".join(kept) if isinstance(value, str) else kept

    def _editor(self, part: Parameter) -> Callable[[str], str]:
        """For the operators that trim or replace what a pattern matches."""
        how = editing.replacement_in(part.argument, part.operator) if "/" in part.operator else None
        pattern = self.pattern(how.old if how else part.argument)
        new = self._without_tilde(how.new) if how else ""

        def edited(text: str) -> str:
            hole = self.holes.sole(text)
            if hole and hole.choices:
                return self.holes.either(map(edited, hole.choices))
            try:
                matcher = self._matcher(text, pattern)
            except patterns.Unreadable:
                return operators.apply(self.holes, part.source, text, part.operator, self.holes.anything)
            if how:
                return self._bounded(editing.replaced(matcher, text, how, new, everywhere=part.operator == "//"))
            left, taken = editing.trimmed(matcher, text, part.operator)
            return taken if "M" in part.flags.letters else left

        return edited

    # Flags

    def _length(self, part: Parameter, value: Value) -> str:
        if all(map(is_literal, as_items(value))) and set(part.flags.letters).isdisjoint("cwW"):
            return str(len(value))
        return self.holes.add(Hole(part.source, plain=True))

    def _joined_by_quotes(self, part: Parameter, value: Value) -> Value:
        if isinstance(value, str) or not part.quoted or keeps_items(part) or "#" in part.flags.letters:
            return value
        return self._joined(part, value)

    def _joined(self, part: Parameter, value: Value) -> str:
        glue = part.flags.join_with
        return self._bounded((self._separators()[:1] if glue is None else glue).join(as_items(value)))

    def _joined_and_split(self, part: Parameter, value: Value) -> Value:
        flags = part.flags
        value = self._joined_by_quotes(part, value)
        if flags.join_with is not None:
            value = self._joined(part, value)
        if flags.split_at is not None:
            texts = as_items(value) if keeps_items(part) else [self._joined(part, value)]
            pieces = (text.split(flags.split_at) if flags.split_at else text for text in texts)
            items = itertools.chain.from_iterable(pieces)
            return tuple(item for item in items if item or (part.quoted and keeps_items(part)))
        if "z" in flags.letters or "Z" in flags.letters:
            return tuple(re.findall(r"""(?:\\.|'[^']*'|"[^"]*"|\S)+""", self._joined(part, value)))
        always_splits = "shwordsplit" in self.state.options and not part.quoted and self.makes_fields
        if flags.letters.count("=") == 1 or (always_splits and "==" not in flags.letters):
            return tuple(word for item in as_items(value) for word in self._at_separators(item) if word)
        return value

    def _with_flags(self, part: Parameter, value: Value) -> Value:
        letters = part.flags.letters
        if not letters:
            return value
        if "%" in letters and value in _THIS_SCRIPT and self.frame.script:
            return self.frame.script
        if not _FLAGS_NOT_WORKED_OUT.isdisjoint(letters) or "%" in letters:
            return _each(value, lambda item: self.holes.blend(part.source, item))
        for letter in "LUCqQ":
            if letter in letters:
                value = self._recoded(part, value, letter)
        if "e" in letters:
            value = _each(value, self._expanded_again)
        if isinstance(value, str):
            return value
        items = list(dict.fromkeys(value) if "u" in letters else value)
        if not set(letters).isdisjoint("oOin") and "a" not in letters:
            items.sort(key=lambda item: _sort_key(item, letters))
        return tuple(reversed(items) if "O" in letters else items)

    def _recoded(self, part: Parameter, value: Value, letter: str) -> Value:
        def recode(item: str) -> str:
            if letter in "qQ" or is_known(item):
                return modifiers.recoded(item, letter)
            return self.holes.blend(part.source, item)

        return _each(value, recode)

    def _expanded_again(self, text: str) -> str:
        outer = self.frame
        self.frame = outer._replace(depth=outer.depth + 1)
        try:
            if not self.walk.may_enter(self.frame):
                return self.holes.anything
            self.walk.spend(1 + len(text) // _CHARACTERS_PER_STEP)
            return self.text(ZshParser("").heredoc_body(text))
        except TooDeep:
            self.walk.note_limit("It is nested too deeply.", outer)
            return self.holes.anything
        finally:
            self.frame = outer


def keeps_items(part: Parameter) -> bool:
    """Do an array's items stay apart in double quotes?"""
    return part.name == "@" or "@" in part.flags.letters or (Text("@"),) in part.flags.subscripts


def as_items(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _each(value: Value, change: Callable[[str], str]) -> Value:
    return change(value) if isinstance(value, str) else tuple(map(change, value))


def _sort_key(item: str, letters: str) -> str:
    key = item.lower() if "i" in letters else item
    return qualifiers.by_number(key) if "n" in letters else key
