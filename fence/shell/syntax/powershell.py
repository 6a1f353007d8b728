"""PowerShell's statements and commands. A statement that cannot be read hides none of the others."""

import re

from fence.shell.syntax.powershell_expressions import ACCESS, NUMBER, ExpressionScanner
from fence.shell.syntax.powershell_tree import (
    Assignment,
    Block,
    Chain,
    Command,
    Declared,
    Flag,
    ForEach,
    Function,
    If,
    Jump,
    Literal,
    Loop,
    Node,
    Pipeline,
    Process,
    Redirect,
    Redirected,
    Script,
    Switch,
    Try,
    Variable,
    Verbatim,
)
from fence.shell.syntax.powershell_words import VARIABLE, WORD_END, TooDeep, Unreadable
from fence.shell.syntax.tree import Unread

_KEYWORD = re.compile(
    r"(?::\w+\s+)?(?P<word>if|foreach|for|while|switch|do|try|trap|begin|process|end|clean|function|filter|class|enum"
    r"|using|return|exit|throw|break|continue)(?=[\s({;})]|\Z)",
    re.IGNORECASE,
)
_ELSE = re.compile(r"else(?P<if>if)?\b", re.IGNORECASE)
_HANDLER = re.compile(r"catch\b[^{}]*", re.IGNORECASE)
_FINALLY = re.compile(r"finally\b", re.IGNORECASE)
_LOOP_TEST = re.compile(r"(?:while|until)\b", re.IGNORECASE)
_IN = re.compile(r"in\b", re.IGNORECASE)
_PARAM = re.compile(r"param\s*\(", re.IGNORECASE)
_SWITCH_OPTIONS = re.compile(r"(?:-\w+\s*)*")
_FUNCTION_NAME = re.compile(r"(?:\w+:)?([^\s(){};]+)")
_UP_TO_A_BRACE = re.compile(r"[^{}]*\{")
_CLASS_PART = re.compile(r"""[^{}'"#]+|'[^']*'|"[^"]*"|#[^\n]*|[{}]""")
_REST_OF_STATEMENT = re.compile(r"[^\n;]*")
_STATEMENT_END = re.compile(r"[\n;)}]|\Z")
_COMMAND_END = re.compile(r"[\n;)}|&]|\Z")
_STARTS_AN_EXPRESSION = re.compile(r"""[$(@"'\[{!,+-]""")
_GOES_ON_AS_A_NAME = re.compile(r"[.\\/-]\.?[^\W\d]")
_CALL_OPERATOR = re.compile(r"""&|\.(?=[\s$"'({])""")
_ASSIGNS = re.compile(r"([-+*/%]|\?\?)?=")
_PIPE = re.compile(r"\|(?!\|)")
_AND_OR = re.compile(r"&&|\|\|")
_REDIRECT = re.compile(r"(?P<stream>[1-6*]?)(?:(?P<merges>>&[12])|(?P<arrow>>>?))")
_FLAG = re.compile(r"""[-\u2013-\u2015](?P<name>(?:[^\W\d]|\?)[^\s{}();,|&.\[:'"]*+)(?!['"])(?P<colon>:)?""")
_VERBATIM = re.compile(r'--%(?=\s)((?:[^\n|"]+|"[^\n"]*"?)*+)')
_SPLAT = re.compile(r"@(\w+)")
# Each failure may have read far ahead, so the text after so many of them is given up on.
_MOST_FAILURES = 20


def parse(text: str) -> Script:
    scanner = _Scanner(text)
    return scanner.script("")


class _Scanner(ExpressionScanner):
    failures = 0

    def script(self, closer: str) -> Script:
        start = self.at
        parameters = self._param_block()
        body = self.block(closer)
        return Script(self.text[start : self.at - len(closer)], parameters, body)

    def _param_block(self) -> list[Declared]:
        start = self.at
        try:
            self._attributes()
            if self.take(_PARAM):
                return self._parameters()
        except (Unreadable, TooDeep):
            self.failures += 1
            if self.failures > _MOST_FAILURES:
                raise
        self.at = start
        return []

    def _attributes(self) -> list[str]:
        names = []
        self.skip_lines()
        while self.sees("["):
            names.append(self.type_name().lower())
            self.skip_lines()
        return names

    def _parameters(self) -> list[Declared]:
        parameters: list[Declared] = []
        while True:
            attributes = self._attributes()
            if self.accept(")"):
                return parameters
            variable = self.variable()
            if variable is None:
                raise Unreadable
            default = None
            self.skip_lines()
            if self.accept("="):
                self.skip_lines()
                default = self.expression(commas=False)
            parameters.append(Declared(variable.name, "switch" in attributes, default))
            self.skip_lines()
            self.accept(",")

    def block(self, closer: str) -> Block:
        statements: list[Node] = []
        while True:
            self.skip_lines()
            if self.at >= len(self.text):
                if closer:
                    raise Unreadable
                return Block(statements)
            if closer and self.accept(closer):
                return Block(statements)
            if not self.accept(";"):
                statements.append(self.statement() if closer else self._outermost_statement())

    def _outermost_statement(self) -> Node:
        start = self.at
        try:
            return self.statement()
        except (Unreadable, TooDeep) as error:
            self.failures += 1
            gives_up = self.failures > _MOST_FAILURES
            self.at = len(self.text) if gives_up else start + 1
            self.take(_REST_OF_STATEMENT)
            return Unread(self.text[start : self.at], too_deep=isinstance(error, TooDeep))

    # Statements

    def statement(self) -> Node:
        with self.nested():
            if keyword := self.take(_KEYWORD):
                self.skip_space()
                return self._after_keyword(keyword["word"].lower())
            return self._chain()

    def _after_keyword(self, keyword: str) -> Node:
        match keyword:
            case "if":
                return self._if()
            case "foreach":
                return self._foreach()
            case "for":
                header = self.parentheses()
                return Loop(Block(header.statements[:1]), Block([*header.statements[1:], self.braces()]))
            case "while":
                return Loop(Block([]), Block([Assignment(Variable("null"), "", self.parentheses()), self.braces()]))
            case "do":
                body = self.braces()
                self.skip_lines()
                self.need(_LOOP_TEST)
                return Loop(Block([]), Block([body, Assignment(Variable("null"), "", self.parentheses())]))
            case "switch":
                return self._switch()
            case "try":
                return self._try()
            case "trap":
                self.need(_UP_TO_A_BRACE)
                return Try(Block([]), [self.block("}")], None)
            case "process":
                return Process(self.braces())
            case "begin" | "end" | "clean":
                return self.braces()
            case "function" | "filter":
                return self._function(is_filter=keyword == "filter")
            case "class" | "enum":
                return self._type_definition()
            case "using":
                self.take(_REST_OF_STATEMENT)
                return Block([])
            case "break" | "continue":
                if not self.peek(_STATEMENT_END):
                    self.bare_word()  # A label
                return Jump(keyword, None)
        return Jump(keyword, None if self.peek(_STATEMENT_END) else self._chain())

    def _if(self) -> If:
        branches: list[tuple[Node, Node]] = [(self.parentheses(), self.braces())]
        while found := self.take_on_any_line(_ELSE):
            if not found["if"]:
                return If(branches, self.braces())
            branches.append((self.parentheses(), self.braces()))
        return If(branches, None)

    def _foreach(self) -> ForEach:
        self.expect("(")
        self._attributes()
        variable = self.variable()
        if variable is None or not self.take_on_any_line(_IN):
            raise Unreadable
        return ForEach(variable.name, self.block(")"), self.braces())

    def _switch(self) -> Switch:
        options = self.need(_SWITCH_OPTIONS)[0]
        subject = self._argument() if "-file" in options.lower() else self.parentheses()
        self.expect("{")
        arms: list[tuple[Node, Node]] = []
        while True:
            self.skip_lines()
            if self.accept("}"):
                return Switch(subject, arms, is_exact=not options)
            if not self.accept(";"):
                arms.append((self._argument(), self.braces()))

    def _try(self) -> Try:
        body = self.braces()
        handlers: list[Node] = []
        while self.take_on_any_line(_HANDLER):
            handlers.append(self.braces())
        return Try(body, handlers, self.braces() if self.take_on_any_line(_FINALLY) else None)

    def _function(self, *, is_filter: bool) -> Function:
        name = self.need(_FUNCTION_NAME)[1]
        self.skip_lines()
        parameters = self._parameters() if self.accept("(") else []
        self.expect("{")
        script = self.script("}")
        body = Block([Process(script.body)]) if is_filter else script.body
        return Function(name, Script(script.source, parameters or script.parameters, body))

    def _type_definition(self) -> Block:
        """Defining a class runs nothing, and its methods are not followed."""
        self.need(_UP_TO_A_BRACE)
        open_braces = 1
        while open_braces:
            part = self.need(_CLASS_PART)[0]
            open_braces += (part == "{") - (part == "}")
        return Block([])

    # Pipelines

    def _chain(self) -> Node:
        first = self._pipeline()
        rest = []
        while operator := self.take(_AND_OR):
            self.skip_lines()
            rest.append((operator[0], self._pipeline()))
        if not self.accept("&") and not self.peek(_STATEMENT_END):
            raise Unreadable
        return Chain(first, rest) if rest else first

    def _pipeline(self) -> Node:
        if self._starts_an_expression():
            first = self.expression()
            if assigns := self.take(_ASSIGNS):
                self.skip_lines()
                assignment = Assignment(first, assigns[1] or "", self.statement())
                self.skip_space()
                return assignment
            redirects: list[Redirect] = []
            while self._redirect(redirects):
                self.skip_space()
            stages = [Redirected(first, redirects) if redirects else first]
        else:
            stages = [self._command()]
        while self.take_on_any_line(_PIPE):
            self.skip_lines()
            stages.append(self._command())
        return Pipeline(stages) if len(stages) > 1 else stages[0]

    def _starts_an_expression(self) -> bool:
        if number := self.peek(NUMBER):
            return not _GOES_ON_AS_A_NAME.match(self.text, number.end())
        return self.peek(_STARTS_AN_EXPRESSION) is not None

    def _command(self) -> Node:
        operator = self.take(_CALL_OPERATOR)
        self.skip_space()
        name = self._argument() if operator else self.bare_word()
        arguments: list[Node] = []
        redirects: list[Redirect] = []
        takes_flags = True
        self.skip_space()
        while not self.peek(_COMMAND_END):
            if verbatim := self.take(_VERBATIM):
                arguments.append(Verbatim(verbatim[1].strip()))
            elif flag := self.take(_FLAG):
                arguments += self._flag(flag, is_a_word=not takes_flags)
            elif not self._redirect(redirects):
                arguments.append(self._with_commas(self._argument))
                takes_flags = takes_flags and arguments[-1] != Literal("--", quoted=False)
            self.skip_space()
        command = Command(name, arguments, dotted=operator is not None and operator[0] == ".")
        return Redirected(command, redirects) if redirects else command

    def _flag(self, flag: re.Match[str], *, is_a_word: bool) -> list[Node]:
        if is_a_word:
            return [Literal(flag[0], quoted=False)]
        if not flag["colon"]:
            return [Flag(flag["name"])]
        self.skip_space()
        return [Flag(flag["name"], self._with_commas(self._argument))]

    def _redirect(self, redirects: list[Redirect]) -> bool:
        found = self.take(_REDIRECT)
        if found and not found["merges"]:
            self.skip_space()
            redirects.append(Redirect(found["stream"] or "1", found["arrow"] == ">>", self._argument()))
        return found is not None

    def _argument(self) -> Node:
        if splat := self.peek(_SPLAT):
            if WORD_END.match(self.text, splat.end()):
                self.at = splat.end()
                return Variable(splat[1], splats=True)
            return self.bare_word()
        if variable := self.peek(VARIABLE):
            end = variable.end()
            if not WORD_END.match(self.text, end) and not ACCESS.match(self.text, end):
                return self.bare_word()  # As in `$HOME\Documents`
        elif not self.sees(("(", "$(", "@(", "@{", "{", "'", '"', "@'", '@"')):
            return self.bare_word()
        return self.accesses(self.primary())
