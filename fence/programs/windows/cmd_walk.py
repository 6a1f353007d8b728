"""Follows a line of cmd, or a batch file, without running anything."""

import functools
import re
from collections.abc import Sequence

from fence.programs.windows import cmd_commands, listing, paths
from fence.programs.windows.walker import MOST_ENTRIES, Walker
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import Hole, is_known
from fence.shell.state import Frame, Result, State
from fence.shell.syntax import cmd
from fence.shell.syntax.cmd import Chain, Command, For, Group, If, Label, Node, Pipeline, Redirected
from fence.shell.syntax.tree import Unread
from fence.shell.walk import Walk
from fence.stakes.disk import Shape

_NAME = r"(?P<name>[^\s%!:=\"]+)(?::(?P<edit>[^%!\n]*))?"
_MODIFIED = r"(?:~(?P<modifiers>[fdpnxs]*))?"
_IN_A_FILE = re.compile(rf"%%|%{_MODIFIED}(?P<argument>[\d*])|%{_NAME}%", re.IGNORECASE)
_ON_A_LINE = re.compile(rf"%{_NAME}%")
_DELAYED = re.compile(rf"!{_NAME}!")
_SLICE = re.compile(r"~(-?\d{1,9})(?:,(-?\d{1,9}))?")
_NUMBERS = ("RANDOM", "DATE", "TIME", "ERRORLEVEL")
_END_OF_FILE = "eof"


def follow(call: Call, text: str, *, delays: bool = False) -> None:
    """A new cmd is given this line."""

    def run(state: State, frame: Frame) -> Result:
        shell = Cmd(call.walk, state, frame)
        shell.delays = delays
        shell.print(shell.lines(text))
        return shell.result

    call.start(run)


def follow_file(call: Call, word: str, arguments: Sequence[str]) -> None:
    def run(state: State, frame: Frame) -> Result:
        shell = Cmd(call.walk, state, frame)
        shell.print(shell.batch_file(word, arguments) or "")
        return shell.result

    call.start(run)


class Cmd(Walker):
    def __init__(self, walk: Walk, state: State, frame: Frame) -> None:
        super().__init__(walk, state, frame)
        self.delays = False
        """Whether `!NAME!` is expanded."""
        self.arguments: Sequence[str] | None = None
        """`%0`, `%1` and so on. None outside a batch file."""
        self.script: list[Node] = []
        self.gotos: dict[str, list[State]] = {}
        """The states that are on their way to each label."""
        self._line_began = state
        self._loop_values: dict[str, str] = {}

    def print(self, text: str) -> None:
        call = self.call
        call.print(text)
        self.state = call.state

    # Files and lines

    def lines(self, text: str) -> str:
        self.charge_for(text)
        return self._from_line(cmd.parse(text), 0)

    def batch_file(self, word: str, arguments: Sequence[str]) -> str | None:
        """What it prints. None if there is no such file to read."""
        path = paths.literal(self.call, word)
        found = files.source_text(self.call, path)
        if found is None:
            return None
        text, stored = found
        name = self.holes.show(word)
        if self.call.executes_unseen(text) or self.frame.via.count(name) >= MOST_ENTRIES:
            return ""
        self.charge_for(text)
        with self.inside(self.frame._replace(via=(*self.frame.via, name), stored=stored or self.frame.stored)):
            return self._called(cmd.parse(text), 0, [path, *arguments])

    def subroutine(self, label: str, arguments: Sequence[str]) -> str:
        start = self._line_of(self.script, label)
        if start is None or self.arguments is None or self.frame.calling.count(label) >= MOST_ENTRIES:
            return ""
        with self.inside(self.frame._replace(calling=(*self.frame.calling, label))):
            return self._called(self.script, start, [self.arguments[0], *arguments])

    def _called(self, script: list[Node], start: int, arguments: Sequence[str]) -> str:
        outer = self.script, self.arguments, self.gotos, self._line_began
        self.script, self.arguments, self.gotos = script, arguments, {}
        output = ""
        with self.inside(self.frame._replace(depth=self.frame.depth + 1)):
            if self.walk.may_enter(self.frame):
                output = self._with_jumps_back(script, start)
        self.script, self.arguments, self.gotos, self._line_began = outer
        self.last = Result(self.state, self.state)
        return output

    def _with_jumps_back(self, script: list[Node], start: int) -> str:
        """A label that lies behind a `goto` is followed once more."""
        output = self._from_line(script, start)
        ends = [self.state]
        followed = {_END_OF_FILE}
        while (label := next((name for name in self.gotos if name not in followed), None)) is not None:
            followed.add(label)
            line = self._line_of(script, label)
            if line is not None and not self.walk.is_exhausted(self.frame):
                self.state = self.state._replace(reached=False)
                output += self._from_line(script, line)
                ends.append(self.state)
        self.state = self.joined([*ends, *self.gotos.get(_END_OF_FILE, [])])
        return output

    @staticmethod
    def _line_of(script: list[Node], label: str) -> int | None:
        return next((line for line, node in enumerate(script) if isinstance(node, Label) and node.name == label), None)

    def _from_line(self, script: list[Node], start: int) -> str:
        outputs = []
        for node in script[start:]:
            self.walk.spend(1)
            if isinstance(node, Label):
                self.state = self.joined([self.state, *self.gotos.pop(node.name, [])])
            # In a file, what only a jump leads to has no meaning without the arguments and variables of that jump.
            if self.state.reached or self.arguments is None or not self._line_began.reached:
                self._line_began = self.state
                outputs.append(self.node(node, None))
        return "".join(outputs)

    def goto(self, label: str) -> None:
        is_computed = not is_known(label)
        if is_computed:
            for node in self.script:
                if isinstance(node, Label):
                    self.gotos.setdefault(node.name, []).append(self.state)
        self.jump(self.gotos.setdefault(_END_OF_FILE if is_computed else label, []))

    # Nodes

    def node(self, node: Node, stdin: str | None) -> str:
        """Returns what it prints."""
        outputs = []
        match node:
            case Command():
                with self.guarded():
                    line = self.expanded(node.text)
                    self.for_each_variant([line], lambda chosen: outputs.append(self.run(chosen[0], stdin)))
            case Group():
                outputs = [self.node(item, stdin) for item in node.items]
            case Chain():
                outputs.append(self.node(node.first, stdin))
                for operator, item in node.rest:
                    if operator == "&":
                        outputs.append(self.node(item, stdin))
                    else:
                        self.chain(operator, functools.partial(self._collect, outputs, item))
            case Pipeline():
                for stage in node.stages:
                    stdin = self.node(stage, stdin)
                return stdin or ""
            case Redirected():
                return self._redirected(node, stdin)
            case If():
                return self._if(node)
            case For():
                with self.guarded():
                    return self._for(node)
            case Unread():
                self.unread(node)
        return "".join(outputs)

    def _collect(self, outputs: list[str], node: Node) -> None:
        outputs.append(self.node(node, None))

    def run(self, line: str, stdin: str | None) -> str:
        return cmd_commands.run(self, line, stdin)

    def _redirected(self, node: Redirected, stdin: str | None) -> str:
        named = [(redirect, self.expanded(redirect.file).replace('"', "")) for redirect in node.redirects]
        for redirect, word in named:
            if redirect.operator == "<":
                stdin = "" if word.lower() == "nul" else files.read(self.call, paths.literal(self.call, word))
        output = self.node(node.body, stdin)
        for redirect, word in named:
            if redirect.operator != "<":
                is_standard = redirect.descriptor in ("", "1")
                with self.guarded():
                    self.redirect(word, output if is_standard else None, appends=redirect.operator == ">>")
                if is_standard:
                    output = ""
        return output

    def _if(self, node: If) -> str:
        holds = self._holds(node)
        if holds is not None and node.negated:
            holds = not holds
        before = self.state
        ends, outputs = [], []
        for body, is_possible in ((node.body, holds is not False), (node.otherwise or Group([]), holds is not True)):
            self.state = before
            if is_possible:
                outputs.append(self.node(body, None))
                ends.append(self.state)
            elif self.arguments is None:
                with self.ruled_out():
                    self.node(body, None)
        self.state = self.joined(ends)
        self.last = Result(self.state, self.state)
        return "".join(outputs)

    def _holds(self, node: If) -> bool | None:
        operands = [self.expanded(operand) for operand in node.operands]
        if node.test == "exist":
            return self.exists(paths.pattern(self.call, operands[0].replace('"', "")))
        if node.test == "defined":
            value = self.environment(operands[0])
            return bool(value) if value is not None and is_known(value) else None
        if node.test not in ("==", "equ", "neq") or not all(map(is_known, operands)):
            return None
        left, right = (operand.lower() if node.ignores_case else operand for operand in operands)
        return (left == right) != (node.test == "neq")

    def _for(self, node: For) -> str:
        outer = self._loop_values
        before, outputs = self.state, []
        for value in self._loop_items(node):
            # With `tokens`, the next letters stand for further parts of the line.
            later = [chr(ord(node.variable) + step) for step in (1, 2, 3) if "tokens" in node.option.lower()]
            self._loop_values = {**outer, **dict.fromkeys(later, self.unknown("…", value)), node.variable: value}
            outputs.append(self.node(node.body, None))
            if self.walk.is_exhausted(self.frame):
                break
        self._loop_values = outer
        self.state = self.joined([self.state, before])
        self.last = Result(self.state, self.state)
        return "".join(outputs)

    def _loop_items(self, node: For) -> list[str]:
        items = self.expanded(node.items).strip()
        if "l" in node.switches:
            return [self.number()]
        if "f" in node.switches:
            return self._lines_for_a_loop(items, node.option.lower())
        call = self.call
        only = Shape.FOLDER if "d" in node.switches else Shape.FILE
        if "r" in node.switches:
            folder = paths.literal(call, self.expanded(node.option).replace('"', "") or ".")
            patterns = ["*" if word == "." else word for word in cmd.words(items)]
            return [listing.below(call, folder, listing.Search(None, (patterns,), only=only, hidden=False))]
        found = []
        for word in cmd.words(items):
            path = paths.pattern(call, word)
            search = listing.Search(only=only, hidden=False)
            found.append(listing.of_word(call, path, search) if globs.has_wildcards(path) else word)
        return found

    def _lines_for_a_loop(self, items: str, settings: str) -> list[str]:
        if items.startswith("`" if "usebackq" in settings else "'"):
            script = cmd.parse(re.sub(r"\^(.)", r"\1", items[1:-1]))
            text = "".join(self.node(node, None) for node in script)
        elif items.startswith('"') and "usebackq" not in settings:
            text = items.strip('"')
        else:
            with self.command("for") as call:
                text = "".join(files.read(call, paths.literal(call, word)) for word in cmd.words(items))
        lines = [line for line in text.splitlines() if line]
        if re.search(r'delims="|tokens=\*', settings):
            return lines
        if "delims" in settings or "tokens" in settings:
            return [self.unknown("…", text)]
        return [line.strip().partition(" ")[0] for line in lines]

    # Variables

    def expanded(self, text: str) -> str:
        """`%NAME%` has the value that it had when the line was read, whatever has been set on that line since."""
        now, self.state = self.state, self._line_began
        if self.arguments is None:
            # On a line, `%f` of a loop can look like the start of a name.
            text = _ON_A_LINE.sub(self._variable, self._with_loop_values(text))
        else:
            text = _IN_A_FILE.sub(self._in_a_file, text)
        self.state = now
        text = self._with_loop_values(text)
        if self.delays:
            text = _DELAYED.sub(self._variable, text)
        return text

    def _with_loop_values(self, text: str) -> str:
        for letter, value in self._loop_values.items():
            use = re.compile(rf"%[A-Za-z_]\w+%|%%?{_MODIFIED}(?P<letter>{re.escape(letter)})")
            text = use.sub(functools.partial(self._loop_value, value), text)
        return text

    def _loop_value(self, value: str, use: re.Match[str]) -> str:
        return self._modified(value, use["modifiers"]) if use["letter"] else use[0]

    def _in_a_file(self, found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        if found["name"]:
            return self._variable(found)
        arguments = self.arguments or []
        if found["argument"] == "*":
            return self.bounded(" ".join(arguments[1:]))
        position = int(found["argument"])
        return self._modified(arguments[position] if position < len(arguments) else "", found["modifiers"])

    def _modified(self, value: str, modifiers: str | None) -> str:
        """As in `%~dp0`."""
        value = self.bounded(value)
        if modifiers is None:
            return value
        value, letters = value.strip('"'), set(modifiers.lower())
        if not value or not letters:
            return value
        if not is_known(value):
            return value if letters & {"f", "s"} or letters >= {"n", "x"} else self.unknown("…", value)
        path = self.walk.lexical(paths.literal(self.call, value))
        if letters & {"f", "s"}:
            return path
        folder, name = paths.split(path)
        stem, dot, ending = name.rpartition(".") if "." in name else (name, "", "")
        parts = {"p": folder.rstrip("/") + "\\", "n": stem, "x": dot + ending}
        return "".join(part for letter, part in parts.items() if letter in letters)

    def _variable(self, found: re.Match[str]) -> str:
        name, edit = found["name"], found["edit"]
        if name.upper() in _NUMBERS:
            return self.number(found[0])
        value = self.state.cwd if name.upper() == "CD" else self.environment(name)
        if value is None:
            return self.holes.add(Hole(self.holes.show(found[0]), unset=True))
        if not self.can_afford(len(value) * len(edit or " ")):
            return self.holes.anything
        if not edit:
            return value
        if not is_known(value):
            return self.unknown(self.holes.show(found[0]), value)
        if span := _SLICE.fullmatch(edit):
            return value[int(span[1]) :][: int(span[2]) if span[2] else None]
        old, _, new = edit.partition("=")
        return value.replace(old, new) if old else value
