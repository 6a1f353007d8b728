"""Ruby, Perl and PHP: the common calls that delete, write or spawn."""

import re
from typing import NamedTuple

from fence.facts import Execute, How, Kill
from fence.programs import network, sed, shells
from fence.shell import deleting, files, globs
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written
from fence.system.portable import os

_FRAMEWORKS = ("artisan", "console", "doctrine", "doctrine-migrations", "drush", "wp", "wp-cli.phar", "rails", "rake")
# A string, or else a comment
_LITERAL = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1|(?<![^\s;])(?://|#) .*?(?=\n|$)""", re.DOTALL)
_CALL = re.compile(
    r"(?<![\w$])(?:(?P<tree>rm_rf|rm_r|remove_dir|remove_entry(?:_secure)?|rmtree|remove_tree)"
    r"|(?P<file>unlink|rm_f|(?<=\.)rm|(?<=File\.)delete)|(?P<spawn>spawn|system|shell_exec|passthru|(?<![.>])exec)"
    r"|(?P<write>(?<=File\.)write|file_put_contents)|(?P<read>(?<=File\.)read|file_get_contents))(?:\s*\(|\s+)"
)
_VARIABLE = re.compile(r"(?:\$?ENV|getenv)[\[{(](?:(\w+)|\0(\d+)\0)[\]})]")
_JOIN = re.compile(r"[\w.]+\.(join|expand_path)\((.*)\)|(glob)\(?(.*?)\)?", re.DOTALL)
_BINDING = re.compile(r"(?<![\w.$])(\$?\w+)\s*=(?![=>~])\s*([^;\n]+)")
_LOOP = re.compile(r"(\[[^\[\]]*\]|\b\w+)\.(?:map|each)[({ |]+(\w+)")
_INSERTED = re.compile(r"[$#]\{([^{}]*)\}|(\$ENV\{\w+\})")
_PRINTS = re.compile(r"(?:puts|print|echo)[ (]*(?:[\w.]+\(|[\w.]+\.)*$")
_LONGEST_ARGUMENTS = 2000
# How far before a read its `puts` may stand.
_PRINT_DISTANCE = 80
_STEPS_PER_CALL = 5
_DEEPEST_VALUE = 5


def interpret(call: Call) -> None:
    args = call.args
    code_flags = "-r" if call.program == "php" else "-e"
    code = "\n".join(args.values(code_flags))
    script_name = os.path.basename(args.first)
    if call.program in ("perl", "ruby") and args.has("-i"):
        for word in args.operands:
            sed.edit(call, word, as_written(code), extended=True)
    elif script_name in _FRAMEWORKS:
        call.run([script_name, *args.rest])
    elif not args.has(code_flags):
        code = _code_from_file_or_input(call, args)
    if code and not call.executes_unseen(code):
        _Script(call, as_written(code)).follow()


def _code_from_file_or_input(call: Call, args: Arguments) -> str:
    if args.operands and args.first != "-":
        return shells.new_script(call, args.first) or ""
    if call.frame.stdin or args.flags:
        return call.input() or ""
    shells.note_interactive(call)
    return ""


class _Literal(NamedTuple):
    source: str
    quote: str
    """Empty for a comment."""
    content: str


class _Script:
    """Code with its string literals set aside, so that text in them is never taken for a call.

    In the place of each stands its number, between two NULs.
    """

    def __init__(self, call: Call, code: str) -> None:
        self.call = call
        self.literals: list[_Literal] = []
        self._being_inserted: set[str] = set()
        self.code = _LITERAL.sub(self._set_aside, code)
        self.bindings = dict(_BINDING.findall(self.code))
        for items, name in _LOOP.findall(self.code):
            self.bindings[name] = items

    def _set_aside(self, found: re.Match[str]) -> str:
        quote, content = found.groups(default="")
        number = len(self.literals)
        self.literals.append(_Literal(found[0], quote, content))
        if not quote:
            return ""
        return f"\0{number}\0"

    def follow(self) -> None:
        self._check_fork_bomb()
        self._check_reverse_shell()
        self._run_backticks()
        for found in _CALL.finditer(self.code):
            arguments = _split(self.code[found.end() : found.end() + _LONGEST_ARGUMENTS])
            if arguments and self.call.walk.may_enter(self.call.frame):
                self._follow_call(found, arguments)

    def _check_fork_bomb(self) -> None:
        if re.search(r"\bfork(?:\(\))?\s+while\s+(?:fork|1|true)\b|loop\s*\{\s*fork\s*\}", self.code):
            self.call.emit(Kill, "fork", How.FORK_BOMB, summary="Starts copies of itself without end.")

    def _check_reverse_shell(self) -> None:
        opens_socket = re.search(r"TCPSocket|fsockopen|\bsocket\(", self.code)
        if opens_socket and any(re.search(r"/bin/(?:ba)?sh\b", literal.source) for literal in self.literals):
            self.call.emit(Execute, "a socket", How.SOCKET, summary="Attaches a shell to a socket.")

    def _run_backticks(self) -> None:
        for literal in self.literals:
            if literal.quote == "`":
                self.call.shell(self._string(literal), via=self.call.program)

    # Calls

    def _follow_call(self, found: re.Match[str], arguments: list[str]) -> None:
        self.call.walk.spend(_STEPS_PER_CALL)
        values = [self._value(argument.strip("[] ")) for argument in arguments]
        if found["spawn"]:
            self._spawn(values[0], arguments[1:])
        elif found["write"]:
            files.write(self.call, values[0], None)
        elif found["read"]:
            self._read(values[0], position=found.start())
        else:
            self._delete(values, recursive=bool(found["tree"]))

    def _spawn(self, command: str, other_arguments: list[str]) -> None:
        items = _split(", ".join(other_arguments).strip("[ "))
        # What has a brace is an object of options, and no word of the command.
        words = [self._value(item) for item in items if "{" not in item]
        if words and " " not in command:
            self.call.run([command, *words], via=self.call.program)
        else:
            self.call.shell(command, via=self.call.program)

    def _read(self, path: str, position: int) -> None:
        """A read matters only where the content is sent or printed."""
        call = self.call
        code_before = self.code[max(position - _PRINT_DISTANCE, 0) : position]
        if url := self._requested_url():
            network.request(call, [url], files.read(call, path))
        elif _PRINTS.search(code_before):
            call.print(call.holes.blend("<a file>", files.read(call, path)))

    def _requested_url(self) -> str | None:
        if re.search(r"\.(?:post|put|request)\(", self.code):
            for literal in self.literals:
                if literal.content.startswith(("http://", "https://")):
                    return literal.content
        return None

    def _delete(self, values: list[str], *, recursive: bool) -> None:
        # Perl's unlink takes any number of files. Elsewhere the other arguments are options.
        takes_many = self.call.program == "perl" and not recursive
        paths = values if takes_many else [values[0]]
        for path in paths:
            for (variant,) in self.call.holes.variants([path]):
                deleting.delete(self.call, variant, recursive=recursive)

    # Values

    def _string(self, literal: _Literal) -> str:
        text = re.sub(r"\\(.)", r"\1", literal.content)
        if literal.quote == "'":
            return text
        return _INSERTED.sub(self._inserted_value, text)

    def _inserted_value(self, inserted: re.Match[str]) -> str:
        """Inside a string, an expression is followed for only one more level."""
        expression = inserted[1] or inserted[2] or ""
        if expression in self._being_inserted or len(self._being_inserted) >= _DEEPEST_VALUE:
            return self.call.holes.add(Hole("<a computed value>"))  # As in a = `${a}/b`.
        self._being_inserted.add(expression)
        value = self._value(expression, depth=_DEEPEST_VALUE - 1)
        self._being_inserted.remove(expression)
        return value

    def _value(self, expression: str, depth: int = 0) -> str:
        expression = expression.strip()
        value = self._simple_value(expression)
        if value is None and depth < _DEEPEST_VALUE:
            value = self._compound_value(expression, depth + 1)
        if value is None:
            return self.call.holes.add(Hole("<a computed value>"))
        return value

    def _home(self) -> str:
        return self.call.variable("HOME") or self.call.machine.home

    def _simple_value(self, expression: str) -> str | None:
        """A string, a well-known folder or a variable of the environment."""
        call = self.call
        if placeholder := re.fullmatch(r"\0(\d+)\0", expression):
            return self._string(self.literals[int(placeholder[1])])
        if expression == "Dir.home":
            return self._home()
        if expression == "Dir.pwd":
            return call.state.cwd
        if expression == "Dir.tmpdir":
            return "/tmp"
        if "mktmpdir" in expression:
            return f"/tmp/tmp{call.walk.fresh_number()}"
        if variable := _VARIABLE.fullmatch(expression):
            bare_key, literal_number = variable.groups()
            name = bare_key or self.literals[int(literal_number)].content
            return call.variable(name) or call.holes.add(Hole(f"${name}", unset=True))
        return None

    def _compound_value(self, expression: str, depth: int) -> str | None:
        """A list, a name that is bound to something, a sum of strings or a joined path."""
        if expression.startswith("[") and (items := _split(expression[1:])):
            return self.call.holes.either(self._value(item, depth) for item in items)
        if expression in self.bindings:
            return self._value(self.bindings[expression], depth)
        operators = "+." if self.call.program in ("perl", "php") else "+"
        terms = _split(expression, operators)
        if len(terms) > 1:
            return "".join(self._value(term, depth) for term in terms)
        if joined := _JOIN.fullmatch(expression):
            return self._joined_path(joined, depth)
        return None

    def _joined_path(self, joined: re.Match[str], depth: int) -> str:
        function, arguments, is_glob, glob_arguments = joined.groups(default="")
        path = "/".join(self._value(part, depth) for part in _split(arguments or glob_arguments))
        if is_glob or function == "expand_path":
            path = re.sub(r"^~(?=/|$)", lambda _: self._home(), path)
        if is_glob:
            return globs.activate(path)
        return path


def _split(text: str, separators: str = ",") -> list[str]:
    """Splits at the separators outside brackets, up to the bracket or the `;` that ends the call."""
    pieces = [""]
    level = 0
    for character in text:
        if character in "([{":
            level += 1
        elif character in ")]}":
            level -= 1
        if level < 0 or (level == 0 and character == ";"):
            break
        if level == 0 and character in separators:
            pieces.append("")
        else:
            pieces[-1] += character
    return [_first_expression(piece.strip()) for piece in pieces if piece.strip()]


def _first_expression(text: str) -> str:
    """Without brackets, an argument runs on into an `or die`, an `if` or the next line."""
    return re.split(r"\s(?:or|if|unless)\s|\n(?=\s*\w)", text)[0]
