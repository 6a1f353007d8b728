"""Reads one word as zsh does: with patterns in parentheses, and parameters with flags, subscripts and modifiers."""

from fence.shell.syntax.scanner import Scanner
from fence.shell.syntax.tree import Flags, Parameter, Part, Text, Word
from fence.shell.syntax.words import Unterminated
from fence.system.regexes import compiled

NUMBER_RANGE = compiled(r"<\d*-\d*>")
_BARE = compiled(r"""(?:[^ \t\n|&;()<>'"\\$`]|<\d*-\d*>)+""")
_IN_GROUP = compiled(r"""[^\n&;()'"\\$`]+""")
_IN_SUBSCRIPT = compiled(r"""[^\][\n'"\\$`]+""")
_IN_BRACES = compiled(r"""[^{}'"\\$`]+""")
_IN_QUOTED_BRACES = compiled(r"""[^}"\\$`]+""")
_UNBRACED = compiled(r"\$(?P<signs>[=~^]*(?:[#+](?=[A-Za-z_]))?)(?P<name>[A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])")
_MODIFIERS = compiled(
    r"(?::(?:[aAcehlPqQrtu]|g?s(?P<sign>[^\w\s\"'])[^\s\"']*?(?P=sign)[^\s\"']*?(?:(?P=sign)|(?=[\s\"']|\Z))))+"
)
_SIGNS = compiled(r"[=~^]*(?:[#+](?=[\w@*$\"]))?")
_NAME = compiled(r"[A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-]")
_OPERATOR = compiled(r"::=|:?[-=?+]|:[#|*/]|##?|%%?|//?|:")
_LONGEST_SUBSCRIPT = 200
_TAKES_TEXT = "sjlrZgI_"
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\n"}


class ZshWordReader(Scanner):
    open_braces = 0
    """How many `{ … }` groups the scanner is in."""

    def word(self) -> Word:
        parts: list[Part] = []
        if self.text.startswith("=(", self.at):
            parts.append(self._substitution(quoted=False))
        groups = 0
        while self.at < len(self.text):
            character = self.text[self.at]
            if bare := self.take(_IN_GROUP if groups else _BARE):
                parts.append(Text(bare[0]))
            elif self.text.startswith(("<(", ">("), self.at):
                parts.append(self._substitution(quoted=False))
            elif (character == "(" and not self.text.startswith("()", self.at)) or (character == ")" and groups):
                groups += 1 if character == "(" else -1
                parts.append(Text(character))
                self.at += 1
            elif not self._special(parts, quoted=False):
                break
        if self.open_braces:
            self._give_back_closing_brace(parts)
        return tuple(parts)

    def _give_back_closing_brace(self, parts: list[Part]) -> None:
        """In `{echo done}`, the last brace ends the group."""
        bare = "".join(part.text for part in parts if isinstance(part, Text) and not part.quoted)
        match parts:
            case [*_, Text(text, quoted=False)] if text.endswith("}") and bare.count("}") > bare.count("{"):
                if self.text.startswith("}", self.at - 1) and (len(parts) > 1 or len(text) > 1):
                    parts[-1] = Text(text.removesuffix("}"))
                    self.at -= 1

    def _expansion(self, *, quoted: bool) -> Part:
        start = self.at
        head = self.take(_UNBRACED)
        if head is None:
            return super()._expansion(quoted=quoted)
        flags = Flags(head["signs"], subscripts=() if head["name"].isdigit() else self._subscripts(quoted=quoted))
        if modifiers := self.take(_MODIFIERS):
            argument = (Text(modifiers[0].removeprefix(":")),)
            return Parameter(self.text[start : self.at], head["name"], quoted, ":", argument, flags=flags)
        return Parameter(self.text[start : self.at], head["name"], quoted, flags=flags)

    def _subscripts(self, *, quoted: bool) -> tuple[Word, ...]:
        subscripts = []
        while self.text.startswith("[", self.at):
            subscript = self._subscript(quoted=quoted)
            if subscript is None:
                break
            subscripts.append(subscript)
        return tuple(subscripts)

    def _subscript(self, *, quoted: bool) -> Word | None:
        """None if the bracket is never closed, which makes it ordinary text."""
        if not _is_closed(self.text, self.at):
            return None
        self._descend()
        self.at += 1
        parts: list[Part] = []
        level = 0
        while level or not self.text.startswith("]", self.at):
            if self.at >= len(self.text):
                raise Unterminated
            if run := self.take(_IN_SUBSCRIPT):
                parts.append(Text(run[0]))
            elif not self._special(parts, quoted=quoted):
                level += {"[": 1, "]": -1}.get(self.text[self.at], 0)
                parts.append(Text(self.text[self.at]))
                self.at += 1
        self.at += 1
        self.depth -= 1
        return tuple(parts)

    def _braced(self, *, quoted: bool) -> Parameter:
        start = self.at
        self.at += 2
        self._descend()
        flags = self._flags() if self.take_text("(") else Flags()
        signs = self.take(_SIGNS)
        name = ""
        inner: list[Part] = []
        if self.text.startswith(("${", "$(", '"', "`"), self.at):
            self._special(inner, quoted=quoted)
        elif found := self.take(_NAME):
            name = found[0]
        letters = flags.letters + (signs[0] if signs else "")
        flags = flags._replace(letters=letters, inner=tuple(inner), subscripts=self._subscripts(quoted=quoted))
        operator = self.take(_OPERATOR)
        argument = self._until_closing_brace(quoted=quoted)
        self.depth -= 1
        source = self.text[start : self.at]
        return Parameter(source, name, quoted, operator[0] if operator else "", argument, flags=flags)

    def _flags(self) -> Flags:
        letters = ""
        texts: dict[str, str] = {}
        while not self.take_text(")"):
            if self.at + 1 >= len(self.text):
                raise Unterminated
            letter = self.text[self.at]
            letters += letter
            self.at += 1
            if letter in _TAKES_TEXT:
                opening = self.text[self.at]
                texts[letter] = self._delimited()
                while letter in "lr" and self.text.startswith(opening, self.at):
                    self._delimited()
        if "p" in letters:
            texts = {letter: _ESCAPES.get(text, text) for letter, text in texts.items()}
        # The walk holds a NUL between two items as a line break.
        split_at = "\n" if "f" in letters or "0" in letters else texts.get("s")
        return Flags(letters, split_at, "\n" if "F" in letters else texts.get("j"))

    def _delimited(self) -> str:
        opening, start = self.text[self.at], self.at + 1
        end = self.text.find(_CLOSING.get(opening, opening), start)
        if end < 0:
            raise Unterminated
        self.at = end + 1
        return self.text[start:end]

    def _until_closing_brace(self, *, quoted: bool) -> Word:
        """Unlike bash, zsh pairs the braces in here, and within double quotes takes a single one for text."""
        parts: list[Part] = []
        level = 0
        while level or not self.text.startswith("}", self.at):
            if self.at >= len(self.text):
                raise Unterminated
            if run := self.take(_IN_QUOTED_BRACES if quoted else _IN_BRACES):
                parts.append(Text(run[0]))
            elif not self._special(parts, quoted=quoted):
                level += 1 if self.text[self.at] == "{" else -1
                parts.append(Text(self.text[self.at]))
                self.at += 1
        self.at += 1
        return tuple(parts)


def _is_closed(text: str, start: int) -> bool:
    line = text[start : start + _LONGEST_SUBSCRIPT].partition("\n")[0]
    return "]" in line
