"""Parses zsh. Its short forms have no place in a grammar of bash, so this builds the tree itself.

It rejects nothing: a stray keyword is passed over, and the end of the text closes whatever is open.
"""

import re

from fence.shell.syntax.aliases import Aliases
from fence.shell.syntax.outline import chain
from fence.shell.syntax.scanner import ASSIGNMENT, BLANKS, ENDS_WORD, NO_PARAMETERS, TEST_END, counter_name
from fence.shell.syntax.tree import (
    Array,
    Assignment,
    Case,
    Command,
    For,
    Function,
    If,
    Node,
    Redirect,
    Redirected,
    Sequence,
    Subshell,
    Text,
    Unread,
    While,
    Word,
    literal,
)
from fence.shell.syntax.words import TooDeep, Unterminated
from fence.shell.syntax.zsh_words import NUMBER_RANGE, ZshWordReader
from fence.system.regexes import compiled

_OPENER = compiled(rf"(?:if|while|until|for|foreach|select|repeat|case|function|\[\[){ENDS_WORD}|[{{(]")
_CLOSER = compiled(rf"(?:then|elif|else|fi|do|done|esac|end|\}}){ENDS_WORD}|\)|;[;&|]")
_PREFIX = compiled(rf"(?:!|time|coproc|nocorrect){ENDS_WORD}")
_JOINER = compiled(r"&&|\|\||\|&?")
_TERMINATOR = compiled(r"&[|!]?|;(?![;&|])")
_ENDS_COMMAND = compiled(r"[\n;|)]|&(?!>)")
_CLOSING_BRACE = compiled(rf"\}}{ENDS_WORD}")
_REDIRECT = compiled(r"(?P<descriptor>\d?|\{\w+\})(?P<operator><<<|<<-?|<>|<&|(?:&>>?|>>?&?)[|!]?|<)")
_PROCESS = compiled(r"[<>]\(")
_IN = compiled(rf"in{ENDS_WORD}")
_ALWAYS = compiled(r"always[ \t]*(?=\{)")
_LOOP_VARIABLE = compiled(rf"(?!(?:in|do){ENDS_WORD})\w+")
_TEST_OPERATOR = compiled(r"&&|\|\||[|&;)]|[<>](?!\()")
_COMPARISONS = ("=", "==", "!=", "=~")
_ANONYMOUS = "(anon)"


def parse(text: str, aliases: Aliases | None = None) -> Node:
    """Never fails: what cannot be read becomes an `Unread` node among the rest."""
    return ZshParser(text, 0, aliases).commands(until_parenthesis=False)


class ZshParser(ZshWordReader):
    def commands(self, *, until_parenthesis: bool) -> Node:
        if not until_parenthesis:
            return self._whole_text()
        outer_braces, self.open_braces = self.open_braces, 0
        body = self._block(")")
        self.open_braces = outer_braces
        if not self.take_text(")"):
            raise Unterminated
        return body

    def _whole_text(self) -> Node:
        statements = []
        depth = self.depth
        while self.skip_lines():
            start = self.at
            try:
                if not self.take(_CLOSER):
                    statements.append(self._statement())
            except (Unterminated, TooDeep) as error:
                # The outline keeps the commands around the place that cannot be read.
                self.at, self.depth, self.heredocs, self.open_braces = start, depth, [], 0
                statements.append(self._script())
                if isinstance(error, TooDeep):
                    statements.append(Unread("", too_deep=True))
                break
        for redirect in self.heredocs:
            redirect.word = ()  # The text ended before the body began.
        return _in_sequence(statements)

    # Lists

    def _closer(self) -> str:
        found = _CLOSER.match(self.text, self.at)
        return found[0] if found else ""

    def _take_closer(self, closer: str) -> bool:
        return self._closer() == closer and self.take_text(closer)

    def _block(self, *closers: str) -> Node:
        """The commands before one of these closers. A parenthesis ends any block, since it may end a substitution."""
        statements = []
        while self.skip_lines() and self._closer() not in (*closers, ")"):
            if not self.take(_CLOSER):
                statements.append(self._statement())
        return _in_sequence(statements)

    def _closed_by(self, closer: str) -> Node:
        self.open_braces += closer == "}"
        body = self._block(closer)
        self.open_braces -= closer == "}"
        self._take_closer(closer)
        return body

    def _statement(self) -> Node:
        statement = self._and_or()
        terminator = self.take(_TERMINATOR)
        if terminator and terminator[0] != ";":
            return Subshell(statement, background=True)
        return statement

    def _and_or(self) -> Node:
        items: list[Node | str] = []
        while self.skip(BLANKS):
            if prefix := self.take(_PREFIX):
                if prefix[0] == "!":
                    items.append("!")
            elif _OPENER.match(self.text, self.at) or not self.expand_alias(starts_command=True):
                items.append(self._command())
                self.skip(BLANKS)
                joiner = self.take(_JOINER)
                if joiner is None:
                    break
                items.append("|" if joiner[0] == "|&" else joiner[0])
                self.skip_lines()
        return chain(items)

    # Commands

    def _command(self) -> Node:
        opener = _OPENER.match(self.text, self.at)
        if opener is None:
            return self._simple_command()
        self._descend()
        compound = self._compound(opener[0])
        self.depth -= 1
        redirects: list[Redirect] = []
        while self.skip(BLANKS) and self._take_redirect(redirects):
            pass
        return Redirected(compound, redirects) if redirects else compound

    def _compound(self, opener: str) -> Node:
        if self.text.startswith("((", self.at) and (arithmetic := self.arithmetic("((")):
            return Command([], [(Text("((", quoted=True),), (arithmetic,)], [])
        if self.take(NO_PARAMETERS):
            return self._function([])
        self.at += len(opener)
        match opener:
            case "(":
                return Subshell(self._closed_by(")"))
            case "{":
                return self._group()
            case "[[":
                return self._test()
            case "if":
                return self._if()
            case "while" | "until":
                return While(self._condition(), self._loop_body(), until=opener == "until")
            case "repeat":
                rounds = (Text("{1.."), *self._next_word(), Text("}"))
                return For("_", [rounds], self._loop_body())
            case "case":
                return self._case()
            case "function":
                return self._function(self._function_names())
        return self._for(opener)

    def _simple_command(self) -> Node:
        command = Command([], [], [])
        while self.skip(BLANKS) and not self._ends_command():
            if self._take_redirect(command.redirects) or self.expand_alias(starts_command=not command.words):
                continue
            if self.take(NO_PARAMETERS):
                self._descend()
                function = self._function(command.words)
                self.depth -= 1
                return function
            if command.redirects and not command.words and _OPENER.match(self.text, self.at):
                return Redirected(self._command(), command.redirects)
            self._add_word(command)
        return command

    def _ends_command(self) -> bool:
        if self.open_braces and _CLOSING_BRACE.match(self.text, self.at):
            return True
        return _ENDS_COMMAND.match(self.text, self.at) is not None

    def _add_word(self, command: Command) -> None:
        start = self.at
        head = self.take(ASSIGNMENT)
        if head and not command.words:
            command.assignments.append(self._assignment(head))
        elif head and _declares(command) and self.take_text("("):
            command.words.append((Text(head[0]), Array(self._list())))
        else:
            self.at = start
            command.words.append(self.word())

    def _assignment(self, head: re.Match[str]) -> Assignment:
        subscript = None
        if head["subscript"]:
            subscript = self._nested(head["subscript"][1:-1]).word()
        value = (Array(self._list()),) if self.take_text("(") else self.word()
        return Assignment(head["name"], value, bool(head["plus"]), subscript)

    def _list(self) -> tuple[Word, ...]:
        """The words before a closing parenthesis."""
        words: list[Word] = []
        while self.skip_lines():
            if self.take_text(")"):
                return tuple(words)
            if word := self.word():
                words.append(word)
            else:
                self.at += 1
        raise Unterminated

    def _take_redirect(self, redirects: list[Redirect]) -> bool:
        if _PROCESS.match(self.text, self.at) or NUMBER_RANGE.match(self.text, self.at):
            return False
        found = self.take(_REDIRECT)
        if found is None:
            return False
        # `>!` and `>|` only override the option that protects existing files.
        operator = found["operator"].rstrip("|!").replace(">>&", "&>>")
        redirect = Redirect(found["descriptor"], operator, self._next_word())
        if operator in ("<<", "<<-"):
            self.heredocs.append(redirect)
        redirects.append(redirect)
        return True

    def _next_word(self) -> Word:
        self.skip(BLANKS)
        return self.word()

    def _words_of_the_line(self) -> list[Word]:
        words = []
        while self.skip(BLANKS) and not self._ends_command() and (word := self.word()):
            words.append(word)
        return words

    # Compound commands

    def _group(self) -> Node:
        body = self._closed_by("}")
        self.skip(BLANKS)
        if self.take(_ALWAYS):
            return Sequence([body, self._command()])
        return Sequence([body])

    def _test(self) -> Command:
        words: list[Word] = [(Text("[[", quoted=True),)]
        while self.skip_lines():
            if self.take(TEST_END):
                return Command([], words, [])
            starts_a_pattern = literal(words[-1]) in _COMPARISONS
            if not starts_a_pattern and self.take_text("("):
                words.append((Text("(", quoted=True),))
            elif word := self.word():
                words.append(word)
            else:
                operator = self.take(_TEST_OPERATOR)
                self.at += operator is None
                words.append((Text(operator[0] if operator else "(", quoted=True),))
        raise Unterminated

    def _condition(self) -> Node:
        """It ends at `then` or `do`, or where a command follows a test with nothing between them."""
        statements = []
        while self.skip_lines() and not self._closer():
            statements.append(self._and_or())
            is_followed_at_once = self.at < len(self.text) and self.text[self.at] != "\n"
            if not self.take(_TERMINATOR) and is_followed_at_once:
                break
        return _in_sequence(statements)

    def _if(self) -> If:
        branches = []
        while True:
            condition = self._condition()
            is_long = self._take_closer("then")
            if is_long:
                branches.append((condition, self._block("elif", "else", "fi")))
            elif self.take_text("{"):
                branches.append((condition, self._closed_by("}")))
                self.skip(BLANKS)
            else:
                return If([*branches, (condition, self._and_or())], None)
            if not self._take_closer("elif"):
                return If(branches, self._otherwise(is_long=is_long))

    def _otherwise(self, *, is_long: bool) -> Node | None:
        if not self._take_closer("else"):
            if is_long:
                self._take_closer("fi")
            return None
        self.skip_lines()
        if not is_long and self.take_text("{"):
            return self._closed_by("}")
        return self._closed_by("fi")

    def _skip_separators(self) -> None:
        while self.skip_lines() and not self._closer() and self.take_text(";"):
            pass

    def _loop_body(self) -> Node:
        self._skip_separators()
        if self._take_closer("do"):
            return self._closed_by("done")
        if self.take_text("{"):
            return self._closed_by("}")
        if self._closer():
            return Sequence([])
        return self._and_or()

    def _for(self, keyword: str) -> For:
        self.skip(BLANKS)
        if self.text.startswith("((", self.at) and (counter := self.arithmetic("((")):
            return For(counter_name(counter), [(counter,)], self._loop_body())
        names = []
        while self.skip(BLANKS) and (name := self.take(_LOOP_VARIABLE)):
            names.append(name[0])
        words = None
        if self.take_text("("):
            words = list(self._list())
        elif self.skip_lines() and self.take(_IN):
            words = self._words_of_the_line()
        body = self._closed_by("end") if keyword == "foreach" else self._loop_body()
        first, *further = names or [""]
        return For(first, words, body, tuple(further))

    def _case(self) -> Case:
        subject = self._next_word()
        self._skip_separators()
        closer = "}" if self.take_text("{") else "esac"
        self.take(_IN)
        arms = []
        falls_through = False
        while self.skip_lines() and not self._take_closer(closer) and self._closer() != ")":
            patterns = self._patterns()
            arms.append((patterns, self._block(";;", ";&", ";|", closer)))
            if (ending := self._closer()).startswith(";"):
                self.take_text(ending)
                falls_through = falls_through or ending != ";;"
        return Case(subject, arms, falls_through)

    def _patterns(self) -> list[Word]:
        """In `(a|b) …` the parentheses are the arm's own, and in `(a|b)c) …` they are part of its pattern."""
        patterns = [self.word()]
        while self.skip(BLANKS) and self.take_text("|"):
            patterns.append(self._next_word())
        if self.take_text(")"):
            return patterns
        return [tuple(_without_blanks(part) if isinstance(part, Text) else part for part in word) for word in patterns]

    def _function_names(self) -> list[Word]:
        names = []
        while self.skip(BLANKS) and not self.take(NO_PARAMETERS) and not self.text.startswith("{", self.at):
            if not (name := self.word()):
                break
            names.append(name)
        return names

    def _function(self, names: list[Word]) -> Node:
        """One without a name runs at once, on the words that follow it."""
        self._skip_separators()
        body = self._command()
        if names:
            return _in_sequence([Function(literal(name) or "", body) for name in names])
        call = Command([], [(Text(_ANONYMOUS, quoted=True),), *self._words_of_the_line()], [])
        return Sequence([Function(_ANONYMOUS, body), call])


def _in_sequence(statements: list[Node]) -> Node:
    return statements[0] if len(statements) == 1 else Sequence(statements)


def _declares(command: Command) -> bool:
    return literal(command.words[0]) in ("typeset", "local", "declare", "export", "readonly")


def _without_blanks(part: Text) -> Text:
    return part if part.quoted else Text(re.sub(r"[ \t]", "", part.text))
