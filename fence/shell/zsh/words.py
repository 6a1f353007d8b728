"""Word expansion in zsh's order: parameters and commands, then braces, then `~` and `=`, then patterns."""

import itertools
from collections.abc import Iterable

from fence.shell import globs
from fence.shell.expand import Value
from fence.shell.holes import is_literal
from fence.shell.syntax.tree import Array, Parameter, Part, Substitution, Text, Word
from fence.shell.zsh import patterns, subscripts
from fence.shell.zsh.filenames import Filenames
from fence.shell.zsh.parameters import ParameterExpander, as_items
from fence.system.regexes import compiled

Field = tuple[Text, ...]
_ANY_SIGN = compiled(r"[{~=*?[(<^#|]")
# A tilde alone, as in `HEAD~1`, makes no pattern.
_GLOB_SIGN = compiled(r"[*?[(<^#|]")
# Such a value may be an end of a range in braces, as in `{1..$count}`.
_PLAIN_VALUE = compiled(r"[\w-]+")
_TILDE = compiled(r"~([\w.+-]*)(?=/|\Z)")
_PROGRAM = compiled(r"=([A-Za-z_][\w.+-]*)")
_NAME_AND_SIGN = compiled(r"[A-Za-z_]\w*\+?=")
_DECLARATIONS = frozenset({"export", "local", "declare", "typeset", "readonly", "integer", "float"})
_COMPARISONS = ("=", "==", "!=")
_RUN_THE_NEXT_WORD = frozenset({"sudo", "command", "exec", "env", "xargs", "nohup", "time", "builtin"})
_MOST_ITEMS = 4096
_WORK_PER_STEP = 16


class ZshExpander(ParameterExpander):
    def fields(self, words: Iterable[Word]) -> list[str]:
        fields: list[str] = []
        globbing = "noglob" not in self.state.options
        outer, self.makes_fields = self.makes_fields, True
        for word in words:
            if fields[:1] == ["[["]:
                fields.append(self._in_a_test(word, fields))
            elif fields and fields[0] in _DECLARATIONS and _is_an_assignment(word):
                self._hide_outer_array(word, fields)
                fields += self._declaration(word)
            elif not fields and word in ((Text("noglob"),), (Text("-"),)):
                globbing = globbing and word == (Text("-"),)
            else:
                is_a_program = not fields or fields[-1] in _RUN_THE_NEXT_WORD
                fields += self._word(word, globbing=globbing, is_a_program=is_a_program)
        self.makes_fields = outer
        return fields

    def text(self, word: Word, *, as_pattern: bool = False) -> str:
        field = self._with_home(self._unsplit(word))
        return self._bounded("".join(part.text for part in field))

    def pattern(self, word: Word) -> str:
        return patterns.of_parts(self._with_home(self._unsplit(word)))

    def case_patterns(self, word: Word) -> list[str]:
        simple = patterns.alternatives(self.pattern(word), extended="extendedglob" in self.state.options)
        return simple or [self.holes.anything]

    def assignment(self, word: Word) -> Value:
        if word and isinstance(word[0], Array):
            items = tuple(itertools.chain.from_iterable(map(self._array_items, word[0].items)))
            # An array that doubles itself would otherwise fill the memory in a few lines.
            return items if len(items) <= _MOST_ITEMS else (self.holes.anything,)
        return self.text(word)

    def with_item(self, name: str, subscript: Word, value: Value) -> Value:
        """The variable after `name[subscript]=value`."""
        key = self.text(subscript)
        items = as_items(self._lookup(name) or ())
        if name in self.state.maps:
            pairs = dict(zip(items[::2], items[1::2], strict=False)) | {key: " ".join(as_items(value))}
            return tuple(itertools.chain.from_iterable(pairs.items()))
        index = subscripts.number(key, self._lookup)
        if index is None or not 0 < abs(index) <= len(items) or not all(map(is_literal, items)):
            return (*items, *as_items(value))
        at = index - 1 if index > 0 else len(items) + index
        return (*items[:at], *as_items(value), *items[at + 1 :])

    def names_of(self, value: str) -> list[str] | None:
        return Filenames(self).spelled_out(value)

    def _array_items(self, word: Word) -> list[str]:
        """`[key]=value` is a key and its value."""
        starts_with_a_key = isinstance(word[0], Text) and not word[0].quoted and word[0].text.startswith("[")
        if starts_with_a_key and any(isinstance(part, Text) and "]=" in part.text for part in word):
            key, _, value = self.text(word).removeprefix("[").partition("]=")
            return [key, self.text((Text(value),))]
        # An empty word in front keeps the item from being taken for a command's name.
        return self.fields([(Text("", quoted=True),), word])[1:]

    def _hide_outer_array(self, word: Word, declaration: list[str]) -> None:
        """An array is assigned before `local` runs, so its outer value must be kept here."""
        is_local = self.frame.calling and declaration[0] in ("local", "typeset", "declare")
        is_global = any(flag.startswith("-") and "g" in flag for flag in declaration)
        if is_local and not is_global and isinstance(word[0], Text) and isinstance(word[-1], Array):
            name = word[0].text.rstrip("+=")
            self.state = self.state._replace(shadowed=(*self.state.shadowed, (name, self.state.variables.get(name))))

    def _declaration(self, word: Word) -> list[str]:
        first, *rest = word
        assert isinstance(first, Text)
        name, _, start = first.text.partition("=")
        if rest and isinstance(rest[-1], Array):
            self._assign(name.rstrip("+"), self.assignment((rest[-1],)))
            # The declaration still has to see the name, since it may make it a map.
            return [f"{name}{self.holes.blank}"]
        return [f"{name}={self.text((Text(start), *rest))}"]

    def _in_a_test(self, word: Word, before: list[str]) -> str:
        """A pattern is given as a simple one that says the same of the word on its left."""
        if before[-1] not in _COMPARISONS:
            return self.text(word)
        pattern = self.pattern(word)
        simple = patterns.alternatives(pattern, extended="extendedglob" in self.state.options)
        if simple and len(simple) == 1:
            return simple[0]
        fits = self._fits(before[-2], pattern)
        if fits is None:
            return self.holes.anything
        return globs.activate("*") if fits else f"not {before[-2]}"

    # One word

    def _word(self, word: Word, *, globbing: bool, is_a_program: bool) -> list[str]:
        match word:
            case [Text(text, quoted)] if quoted or not _ANY_SIGN.search(text):
                return [text] if text or quoted else []
        words = []
        for field in self._substituted(word):
            for variant in self._braces(field):
                parts = self._with_home(tuple(part for part in variant if isinstance(part, Text)))
                words += self._filenames(parts, globbing=globbing, is_a_program=is_a_program)
        return words

    def _filenames(self, field: Field, *, globbing: bool, is_a_program: bool) -> list[str]:
        text = self._bounded("".join(part.text for part in field))
        if field and not field[0].quoted and (program := _PROGRAM.fullmatch(text)):
            return [self._path_of(program[1], is_a_program=is_a_program)]
        if globbing and any(not part.quoted and _GLOB_SIGN.search(part.text) for part in field):
            self.walk.spend(len(text) // _WORK_PER_STEP)
            return Filenames(self).words(patterns.of_parts(field))
        return [text]

    def _path_of(self, program: str, *, is_a_program: bool) -> str:
        """`=rm` is the path of that program. Any other word stays, since it may be a file such as `=1.0`."""
        if is_a_program:
            return program
        import shutil

        path = self._lookup("PATH")
        found = None if self.frame.host else shutil.which(program, path=path if isinstance(path, str) else "")
        return found if found and "noequals" not in self.state.options else f"={program}"

    def _with_home(self, field: Field) -> Field:
        """Unlike bash, zsh looks at the tilde last, so `~$nothing` is the home."""
        field = tuple(itertools.dropwhile(lambda part: part == Text(""), field))
        if not field or field[0].quoted or not field[0].text.startswith("~"):
            return field
        tilde = _TILDE.match("".join(part.text for part in field))
        folder = self._named_folder(tilde[1]) if tilde else None
        if tilde is None or folder is None:
            return field
        rest = []
        skipped = tilde.end()
        for part in field:
            rest.append(part._replace(text=part.text[skipped:]))
            skipped = max(skipped - len(part.text), 0)
        return (Text(folder, quoted=True), *rest)

    def _named_folder(self, name: str) -> str | None:
        """`~name` is also the folder that a variable of that name holds."""
        value = self._lookup(name) if name.isidentifier() else None
        if isinstance(value, str) and value.startswith("/"):
            return value
        return self._tilde_folder(name)

    def _unsplit(self, word: Word) -> Field:
        outer, self.makes_fields = self.makes_fields, False
        field = tuple(self._as_text(part, " ".join(as_items(self._value(part)))) for part in word)
        self.makes_fields = outer
        return field

    def _substituted(self, word: Word) -> list[Field]:
        """The fields that the word's parameters and commands make of it. An empty one counts only if it was quoted."""
        done: list[Field] = []
        growing: list[Field] = [()]
        for part in word:
            value = self.split_value(part)
            items = [self._as_text(part, item) for item in as_items(value)]
            if isinstance(value, str) or self._combines(part):
                if len(growing) * len(items) > max(_MOST_ITEMS, len(items)):
                    self.walk.note_limit("Its arrays combine to too many words.", self.frame)
                    return [(Text(self.holes.anything, quoted=True),)]
                growing = [(*field, item) for field in growing for item in items]
            elif items:
                growing = [(*field, items[0]) for field in growing]
                if len(items) > 1:
                    done += [*growing, *((item,) for item in items[1:-1])]
                    growing = [(items[-1],)]
            self.walk.spend((len(growing) + len(items)) // _WORK_PER_STEP)
        return [field for field in (*done, *growing) if any(part.text or part.quoted for part in field)]

    def _combines(self, part: Part) -> bool:
        """`x${^list}` puts the `x` before each item."""
        if not isinstance(part, Parameter):
            return False
        return part.flags.letters.count("^") == 1 or "rcexpandparam" in self.state.options

    def _as_text(self, part: Part, text: str) -> Text:
        """Unless it asks for that, nothing in a value is a wildcard or a tilde."""
        if isinstance(part, Text):
            return part
        if not isinstance(part, Parameter | Substitution) or part.quoted:
            return Text(text, quoted=True)
        is_active = isinstance(part, Parameter) and part.flags.letters.count("~") == 1
        if is_active or "globsubst" in self.state.options or not text:
            return Text(text)
        return Text(text, quoted=not _PLAIN_VALUE.fullmatch(text))


def _is_an_assignment(word: Word) -> bool:
    return len(word) > 0 and isinstance(word[0], Text) and _NAME_AND_SIGN.match(word[0].text) is not None
