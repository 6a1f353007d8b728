"""Splits shell text into words and an outline, and hands the outline to the parsers."""

import re
from collections.abc import Callable
from typing import Self

from fence.shell.syntax.aliases import Aliases, Splicer
from fence.shell.syntax.outline import Outline
from fence.shell.syntax.parsers import lower
from fence.shell.syntax.tree import (
    MAX_DEPTH,
    Arithmetic,
    Array,
    Assignment,
    Command,
    Node,
    Redirect,
    Sequence,
    Text,
    Unread,
    Word,
    literal,
)
from fence.shell.syntax.words import TooDeep, Unterminated, WordReader
from fence.system.regexes import compiled

BLANKS = compiled(r"(?:[ \t]+|\\\n)*+(?:#[^\n]*)?")
_ALL_BLANKS = compiled(r"(?:[ \t\n]+|\\\n|#[^\n]*)*+")
_TOKEN = compiled(
    r"(?P<descriptor>\d*|\{\w+\})(?P<redirect><<<|<<-?|&>>?|>>|>\||<>|[<>]&|[<>](?!\())"
    r"|(?P<operator>;;&?|;&|&&|\|[|&]?|[;&()\n])"
)
ENDS_WORD = r"(?=[ \t\n|&;()<>]|\Z)"
_KEYWORD = compiled(
    r"(?:if|then|elif|else|fi|while|until|for|select|do|done|case|esac|function|coproc|[{}!]|\[\["
    rf"|time(?: +-p)?(?= *[({{] ?| +(?:for|while|until|if|case|!|\[\[) )){ENDS_WORD}"
)
_IN = compiled(f"in{ENDS_WORD}")
_ESAC = compiled(f"esac{ENDS_WORD}")
TEST_END = compiled(rf"\]\]{ENDS_WORD}")
_TEST_OPERATOR = compiled(r"&&|\|\||[|&;()]|[<>](?!\()")
ASSIGNMENT = compiled(r"(?P<name>[A-Za-z_][A-Za-z0-9_]*)(?P<subscript>\[[^\]\s]*\])?(?P<plus>\+?)=")
NO_PARAMETERS = compiled(r"[ \t]*\([ \t]*\)")
_COUNTER_NAME = compiled(r"[A-Za-z_]\w*")
_OPENERS = frozenset({"(", "{", "if", "while", "until", "for", "case"})
_CLOSERS = frozenset({")", "}", "fi", "done", "esac"})


def parse(text: str, depth: int = 0, aliases: Aliases | None = None) -> Node:
    """Never fails: what cannot be read becomes an `Unread` node among the rest."""
    if depth > MAX_DEPTH:
        return Unread(text, too_deep=True)
    return Scanner(text, depth, aliases).commands(until_parenthesis=False)


class Scanner(WordReader):
    def __init__(self, text: str, depth: int = 0, aliases: Aliases | None = None) -> None:
        super().__init__(text, depth)
        self.splicer = Splicer(aliases) if aliases else None
        self.heredocs: list[Redirect] = []
        """Those whose body is still to come. Until then, their word is the delimiter."""

    def commands(self, *, until_parenthesis: bool) -> Node:
        if until_parenthesis:
            return self._substitution_body()
        return self._script()

    def _nested(self, text: str) -> Self:
        return type(self)(text, self.depth + 1, self.splicer.aliases if self.splicer else None)

    def expand_alias(self, *, starts_command: bool) -> bool:
        """If an alias stands here, puts its text in its place."""
        if self.splicer is None:
            return False
        spliced = self.splicer.spliced(self.text, self.at, starts_command=starts_command)
        if spliced is None:
            return False
        self.text = spliced
        return True

    def _substitution_body(self) -> Node:
        builder = _OutlineBuilder(self)
        while self.skip(BLANKS):
            if self.text[self.at] == ")" and "(" not in builder.open:
                self.at += 1
                return builder.finish()
            builder.step()
        raise Unterminated

    def _script(self) -> Node:
        builder = _OutlineBuilder(self)
        depth = self.depth
        unread: list[Node] = []
        while self.skip(BLANKS):
            start = self.at
            try:
                builder.step()
            except Unterminated:
                line_start = self.text.rfind("\n", 0, start) + 1
                unread.append(Unread(self.text[line_start:]))
                break
            except TooDeep:
                self.at = self._line_end(start)
                self.depth = depth
                unread.append(Unread(self.text[start : self.at], too_deep=True))
        for redirect in self.heredocs:
            redirect.word = ()  # The text ended before the body began.
        if unread:
            return Sequence([builder.finish(), *unread])
        return builder.finish()

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Moves past the pattern, and tells whether any text is left."""
        self.take(pattern)
        return self.at < len(self.text)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def take_text(self, text: str) -> bool:
        if not self.text.startswith(text, self.at):
            return False
        self.at += len(text)
        return True

    def skip_lines(self) -> bool:
        """Moves past blanks, line breaks and the heredocs after them, and tells whether any text is left."""
        while self.skip(BLANKS) and self.text[self.at] == "\n":
            self.at += 1
            self.read_heredocs()
        return self.at < len(self.text)

    def words_until(self, done: Callable[[], object]) -> list[Word]:
        """Words across lines, in which operators are only text: an array, or a `[[` test."""
        words: list[Word] = []
        while self.skip(_ALL_BLANKS):
            if done():
                return words
            if operator := self.take(_TEST_OPERATOR):
                words.append((Text(operator[0], quoted=True),))
            else:
                words.append(self.word())
        raise Unterminated

    def read_heredocs(self) -> None:
        pending = self.heredocs
        self.heredocs = []
        for redirect in pending:
            is_quoted = any(isinstance(part, Text) and part.quoted for part in redirect.word)
            body = self._heredoc_lines(_unexpanded(redirect.word), strip_tabs=redirect.operator == "<<-")
            if is_quoted:
                redirect.word = (Text(body, quoted=True),)
            else:
                redirect.word = self.heredoc_body(body)

    def _heredoc_lines(self, delimiter: str, *, strip_tabs: bool) -> str:
        lines = []
        while self.at < len(self.text):
            end = self._line_end(self.at)
            line = self.text[self.at : end]
            if strip_tabs:
                line = line.lstrip("\t")
            # In a substitution, the closing parenthesis may follow the delimiter on its line.
            if self.depth and line.startswith(delimiter + ")"):
                self.at = end - len(line) + len(delimiter)
                break
            self.at = end + 1
            if line == delimiter:
                break
            lines.append(line + "\n")
        return "".join(lines)

    def _line_end(self, start: int) -> int:
        end = self.text.find("\n", start)
        if end < 0:
            return len(self.text)
        return end


def _unexpanded(word: Word) -> str:
    """The word without its quotes, and with its expansions as they were written."""
    pieces = []
    for part in word:
        if isinstance(part, Text):
            pieces.append(part.text)
        elif not isinstance(part, Array):
            pieces.append(part.source)
    return "".join(pieces)


class _OutlineBuilder:
    """The outline of one script or substitution, as it is being scanned."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.outline = Outline()
        self.open: list[str] = []
        """The keywords and brackets that are not closed yet."""
        self.command: Command | None = None
        """The simple command that is being read; None between commands."""
        self.after_compound = False
        self.too_deep = False

    def finish(self) -> Node:
        if self.too_deep:
            return Sequence([lower(self.outline, flat=True), Unread("", too_deep=True)])
        return lower(self.outline)

    def step(self) -> None:
        """Reads one token or word."""
        scanner = self.scanner
        if self.command is None and (arithmetic := self._arithmetic()):
            self._current().words.extend([(Text("(("),), (arithmetic,)])
        elif token := scanner.take(_TOKEN):
            if token["redirect"]:
                self._redirect(token["descriptor"], token["redirect"])
            else:
                self._operator(token["operator"])
        elif self.command is None and (keyword := scanner.take(_KEYWORD)):
            self._keyword(keyword[0])
        elif not scanner.expand_alias(starts_command=self.command is None or not self.command.words):
            self._word()

    def _add(self, token: str) -> None:
        self.outline.add(token)
        self.command = None
        self.after_compound = token in _CLOSERS
        if token in _OPENERS:
            self.open.append(token)
            if len(self.open) > MAX_DEPTH:
                self.too_deep = True
        elif token in _CLOSERS and self.open:
            self.open.pop()

    def _current(self) -> Command:
        if self.command is None:
            self.command = self.outline.add_slot(runs=True)
        return self.command

    def _slot(self, *words: Word) -> None:
        self.outline.add_slot(runs=False).words.extend(words)

    def _arithmetic(self) -> Arithmetic | None:
        if not self.scanner.text.startswith("((", self.scanner.at):
            return None
        return self.scanner.arithmetic("((")

    def _redirect(self, descriptor: str, operator: str) -> None:
        self.scanner.skip(BLANKS)
        redirect = Redirect(descriptor, operator, self.scanner.word())
        if operator in ("<<", "<<-"):
            self.scanner.heredocs.append(redirect)
        if self.command is None and self.after_compound:
            self.outline.add_trailing(redirect)
        else:
            self._current().redirects.append(redirect)

    def _operator(self, operator: str) -> None:
        if operator == "\n":
            if self.command is not None or self.after_compound:
                self._add(";")
            self.scanner.read_heredocs()
        elif operator.startswith((";;", ";&")):
            self._add(operator)
            self._case_patterns()
        elif operator == "|&":
            self._add("|")
        else:
            self._add(operator)

    def _word(self) -> None:
        scanner = self.scanner
        start = scanner.at
        head = scanner.take(ASSIGNMENT)
        has_words = self.command is not None and len(self.command.words) > 0
        if head and not has_words:
            self._assignment(head)
        elif head and scanner.take_text("("):
            # As in `local names=(a b)`.
            self._current().words.append((Text(head[0]), self._array()))
        else:
            scanner.at = start
            word = scanner.word()
            if self.command is None and scanner.take(NO_PARAMETERS):
                self._function(word)
            else:
                self._current().words.append(word)

    def _assignment(self, head: re.Match[str]) -> None:
        if self.scanner.take_text("("):
            value: Word = (self._array(),)
        else:
            value = self.scanner.word()
        # Setting one item of an array keeps the others, so it counts as appending.
        appends = bool(head["subscript"] or head["plus"])
        self._current().assignments.append(Assignment(head["name"], value, appends))

    def _array(self) -> Array:
        items = self.scanner.words_until(lambda: self.scanner.take_text(")"))
        return Array(tuple(items))

    def _function(self, name: Word) -> None:
        self._slot(name)
        self.outline.add("(")
        self.outline.add(")")
        self.after_compound = False

    def _next_word(self) -> Word:
        self.scanner.skip(BLANKS)
        return self.scanner.word()

    def _keyword(self, keyword: str) -> None:
        scanner = self.scanner
        if keyword == "[[":
            words = scanner.words_until(lambda: scanner.take(TEST_END))
            self._current().words.extend([(Text("[[", quoted=True),), *words])
        elif keyword == "function":
            self._function(self._next_word())
            scanner.take(NO_PARAMETERS)
        elif keyword in ("for", "select"):
            self._add("for")
            self._for_header()
        elif keyword == "case":
            self._add("case")
            self._slot(self._next_word())
            if scanner.skip_lines() and scanner.take(_IN):
                self._add("in")
                self._case_patterns()
        elif not keyword.startswith(("time", "coproc")):
            self._add(keyword)

    def _for_header(self) -> None:
        scanner = self.scanner
        scanner.skip(BLANKS)
        words: list[Word] | None = None
        if counter := self._arithmetic():
            self._slot((Text(counter_name(counter)),))
            words = [(counter,)]
        else:
            self._slot(scanner.word())
            if scanner.skip_lines() and scanner.take(_IN):
                words = []
                while word := self._next_word():
                    words.append(word)
        if words is not None:
            self._add("in")
            self._slot(*words)
        scanner.skip(BLANKS)
        scanner.take_text(";")
        self._add(";")

    def _case_patterns(self) -> None:
        scanner = self.scanner
        if not scanner.skip_lines() or _ESAC.match(scanner.text, scanner.at):
            return
        scanner.take_text("(")
        patterns = [self._next_word()]
        while scanner.skip(BLANKS) and scanner.take_text("|"):
            patterns.append(self._next_word())
        self._slot(*patterns)
        if scanner.take_text(")"):
            self.outline.add(")")
        elif literal(patterns[0]) != "":
            # With no `)` these were no patterns, and may be a command.
            self._current().words.extend(patterns)


def counter_name(header: Arithmetic) -> str:
    """The `i` of `for ((i = 0; i < 9; i++))`."""
    if name := _COUNTER_NAME.search(header.source):
        return name[0]
    return ""
