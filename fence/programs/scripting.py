"""Node, Ruby, Perl and PHP: the common calls that delete, write or spawn."""

import os
import re

from fence.facts import Execute, How, Kill
from fence.programs import credentials, network, sed, shells
from fence.programs.options import Options
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import Hole, as_written

_OPTIONS = {
    "perl": (Options("-e -E -I", attached="-i -M -m -F", in_front=True), "-e -E"),
    "ruby": (Options("-e -r -I -C", attached="-i -F", in_front=True), "-e"),
    "php": (Options("-r -d -c", in_front=True), "-r"),
}
_NODE = (
    Options("-e -p -pe -r --eval --print --require --import --input-type", in_front=True),
    "-e -p -pe --eval --print",
)
_LITERAL = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1|(?<![^\s;])(?://|#) .*?(?=\n|$)""", re.DOTALL)
_CALL = re.compile(
    r"(?<![\w$])(?:(?P<tree>rm_rf|rm_r|remove_dir|remove_entry(?:_secure)?|rmtree|remove_tree|rimraf(?:\.sync|Sync)?"
    r"|removeSync|emptyDirSync)|(?P<file>rmSync|rmdirSync|unlinkSync|unlink|rm_f|(?<=\.)rm|(?<=File\.)delete"
    r"|(?<=Deno\.)remove)|(?P<spawn>execSync|execFileSync|spawnSync|spawn|system|shell_exec|passthru"
    r"|(?:(?<![.>])|(?<=process\.)|(?<=cp\.)|(?<=\)\.))exec)|(?P<write>writeFileSync|(?<=File\.)write|file_put_contents)"
    r"|(?P<read>readFileSync|(?<=File\.)read|file_get_contents))(?:\s*\(|\s+)"
)
_HOME = re.compile(r"(?:[\w.]+|require\(\0\d+\0\))\.homedir\(\)|homedir\(\)|Dir\.home")
_VARIABLE = re.compile(r"process\.env\.(\w+)|(?:process\.env|\$?ENV|getenv)[\[{(](?:(\w+)|\0(\d+)\0)[\]})]")
_JOIN = re.compile(r"(?:[\w.]+|require\(\0\d+\0\))\.(join|resolve|expand_path)\((.*)\)|(glob)\(?(.*?)\)?", re.DOTALL)
_BINDING = re.compile(r"(?<![\w.$])(\$?\w+)\s*=(?![=>~])\s*([^;\n]+)")
_LOOP = re.compile(r"\b(\w+) of (\[[^\[\]]*\]|\w+)|(\[[^\[\]]*\]|\b\w+)\.(?:forEach|map|each)[({ |]+(\w+)")
_INSERTED = re.compile(r"[$#]\{([^{}]*)\}|(\$ENV\{\w+\})")
_PRINTS = re.compile(r"(?:console\.log|puts|print|echo)[ (]*(?:[\w.]+\(|require\(\0\d+\0\)\.|[\w.]+\.)*$")


def interpret(call: Call) -> None:
    options, code_flags = _OPTIONS.get(call.program, _NODE)
    words = ["-e", *call.words[1:]] if call.program == "deno" and call.words[:1] == ["eval"] else call.words
    args = options.parse(words)
    code = "\n".join(args.values(code_flags))
    if call.program in ("perl", "ruby") and args.has("-i"):
        for word in args.operands:
            sed.edit(call, word, as_written(code), extended=True)
    elif os.path.basename(args.first) in ("artisan", "rails", "rake"):
        call.run([os.path.basename(args.first), *args.operands[1:]])
    elif not args.has(code_flags):
        if args.operands and args.first != "-":
            found = files.source_text(call, args.first)
            code = found[0] if found and not found[1] else ""
        elif call.frame.stdin or args.flags:
            code = call.input() or ""
        else:
            shells.note_interactive(call)
    if code and not call.executes_unseen(code):
        _Script(call, as_written(code)).follow()


class _Script:
    """Code with its string literals set aside, so that text in them is never taken for a call."""

    def __init__(self, call: Call, code: str) -> None:
        self.call = call
        self.literals: list[re.Match[str]] = []
        self.code = _LITERAL.sub(self._set_aside, code)
        self.bindings = dict(_BINDING.findall(self.code))
        for loop in _LOOP.finditer(self.code):
            self.bindings[loop[1] or loop[4]] = loop[2] or loop[3]

    def _set_aside(self, literal: re.Match[str]) -> str:
        self.literals.append(literal)
        return f"\0{len(self.literals) - 1}\0" if literal[1] else ""

    def follow(self) -> None:
        call = self.call
        if re.search(r"\bfork(?:\(\))?\s+while\s+(?:fork|1|true)\b|loop\s*\{\s*fork\s*\}", self.code):
            call.emit(Kill, "fork", How.FORK_BOMB, summary="Starts copies of itself without end.")
        opens_socket = re.search(r"TCPSocket|fsockopen|\bsocket\(|net\.(?:Socket|connect)", self.code)
        if opens_socket and any(re.search(r"/bin/(?:ba)?sh\b", literal[0]) for literal in self.literals):
            call.emit(Execute, "a socket", How.SOCKET, summary="Attaches a shell to a socket.")
        if re.search(r"console\.log\((?:JSON\.stringify\()?process\.env[,)]", self.code):
            if any("dotenv" in literal[0] for literal in self.literals):
                call.print(files.read(call, ".env"))
            call.print(credentials.environment(call))
        for literal in self.literals if call.program in _OPTIONS else ():
            if literal[1] == "`":
                call.shell(self._string(literal), via=call.program)
        for found in _CALL.finditer(self.code):
            arguments = _arguments(self.code[found.end() : found.end() + 2000])
            if arguments and call.walk.may_enter(call.frame):
                self._effect(found, arguments)

    def _effect(self, found: re.Match[str], arguments: list[str]) -> None:
        call = self.call
        call.walk.spend(5)
        first, *rest = (self._value(argument.strip("[] ")) for argument in arguments)
        if found["spawn"]:
            listed = [self._value(item) for item in _arguments(", ".join(arguments[1:]).strip("[ ")) if "{" not in item]
            if listed and " " not in first:
                call.run([first, *listed], via=call.program)
            else:
                call.shell(first, via=call.program)
        elif found["write"]:
            files.write(call, first, None, How.EDIT if "readFile" in self.code else How.REPLACE)
        elif found["read"]:
            urls = (literal[2] for literal in self.literals if re.match("https?://", literal[2] or ""))
            if re.search(r"\bfetch\(|\.(?:post|put|request)\(", self.code) and (url := next(urls, None)):
                network.request(call, [url], files.read(call, first))
            elif _PRINTS.search(self.code[max(found.start() - 80, 0) : found.start()]):
                call.print(call.holes.blend("<a file>", files.read(call, first)))
        else:
            recursive = bool(found["tree"]) or "recursive" in "".join(arguments[1:])
            for path in [first, *rest] if call.program == "perl" and not recursive else [first]:
                for (variant,) in call.holes.variants([path]):
                    files.delete(call, variant, recursive=recursive)

    def _string(self, literal: re.Match[str]) -> str:
        text = re.sub(r"\\(.)", r"\1", literal[2])
        interpolates = literal[1] == "`" or (literal[1] == '"' and self.call.program in _OPTIONS)
        if not interpolates:
            return text
        return _INSERTED.sub(lambda part: self._value(part[1] or part[2] or "", depth=4), text)

    def _value(self, expression: str, depth: int = 0) -> str:
        call, expression = self.call, expression.strip()
        home = call.variable("HOME") or call.machine.home
        if literal := re.fullmatch(r"\0(\d+)\0", expression):
            return self._string(self.literals[int(literal[1])])
        if _HOME.fullmatch(expression):
            return home
        if expression in ("process.cwd()", "Dir.pwd", "__dirname") or expression.endswith(".tmpdir()"):
            return "/tmp" if expression.endswith("tmpdir()") else call.state.cwd
        if "mkdtemp" in expression:
            return f"/tmp/tmp{call.walk.fresh_number()}"
        if variable := _VARIABLE.fullmatch(expression):
            name = variable[1] or variable[2] or self.literals[int(variable[3])][2]
            return call.variable(name) or call.holes.add(Hole(f"${name}", unset=True))
        if depth < 5:
            if expression.startswith("[") and (items := _arguments(expression[1:])):
                return call.holes.either(self._value(item, depth + 1) for item in items)
            if expression in self.bindings:
                return self._value(self.bindings[expression], depth + 1)
            if len(terms := _arguments(expression, "+." if call.program in ("perl", "php") else "+")) > 1:
                return "".join(self._value(term, depth + 1) for term in terms)
            if joined := _JOIN.fullmatch(expression):
                parts = [self._value(part, depth + 1) for part in _arguments(joined[2] or joined[4] or "")]
                path = "/".join(parts)
                path = re.sub(r"^~(?=/|$)", lambda _: home, path) if joined[1] in ("expand_path", None) else path
                return globs.activate(path) if joined[3] else path
        return call.holes.add(Hole("<a computed value>"))


def _arguments(text: str, separators: str = ",") -> list[str]:
    """Splits up to the bracket or the `;` that ends the call."""
    arguments, level = [""], 0
    for character in text:
        level += (character in "([{") - (character in ")]}")
        if level < 0 or (level == 0 and character == ";"):
            break
        if level == 0 and character in separators:
            arguments.append("")
        else:
            arguments[-1] += character
    return [re.split(r"\s(?:or|if|unless)\s|\n(?=\s*\w)", a.strip())[0] for a in arguments if a.strip()]
