"""Follows PowerShell's statements without running anything."""

import functools
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

from fence.programs.windows import binding, commands, trials, values
from fence.programs.windows.binding import Argument
from fence.programs.windows.expressions import Evaluator
from fence.programs.windows.signatures import Signature
from fence.programs.windows.values import FALSE, NULL, Value
from fence.shell.call import Call
from fence.shell.holes import is_known
from fence.shell.state import Frame, Jumps, Result, State
from fence.shell.syntax import powershell
from fence.shell.syntax.powershell_tree import (
    Block,
    Chain,
    Command,
    ForEach,
    Function,
    If,
    Jump,
    Literal,
    Loop,
    Node,
    Pipeline,
    Process,
    Redirected,
    Script,
    Switch,
    Try,
    Variable,
    descendants,
)
from fence.shell.syntax.tree import Unread

# A loop over more lines of a file than this goes round once, for any of them.
_MOST_ROUNDS = 200
_NOT_TRIED = (Command, Pipeline, Redirected, Chain, Loop, ForEach, Switch, Try, Function, Jump, Unread)


def follow(call: Call, text: str, cwd: str | None) -> None:
    _in_a_new_process(call, lambda shell: shell.run_script(shell.parse(text), dotted=True), cwd)


def follow_file(call: Call, word: str, arguments: Sequence[str], cwd: str | None) -> None:
    _in_a_new_process(call, lambda shell: commands.script_file(shell, word, binding.of_words(arguments), None), cwd)


def follow_command(call: Call, name: str, words: Sequence[str]) -> None:
    _in_a_new_process(call, lambda shell: shell.invoke(name, binding.of_words(words), None), None)


def _in_a_new_process(call: Call, begin: Callable[["PowerShell"], Value], cwd: str | None) -> None:
    started_as = call.invocation.program if call.invocation else ""

    def run(state: State, frame: Frame) -> Result:
        shell = PowerShell(call.walk, state, frame._replace(jumps=Jumps()), is_on_windows=started_as != "pwsh")
        if frame.stdin:
            shell.set("input", values.of_output(frame.stdin.rest()))
        output = values.lines(begin(shell))
        shell.state = shell.joined(shell.result)
        printing = shell.call
        printing.print(output)
        return Result(printing.state, printing.state)

    call.start(run, cwd=cwd)


class PowerShell(Evaluator):
    def parse(self, text: str) -> Script:
        if self.is_trial:
            return powershell.parse("")
        if self.call.executes_unseen(text):
            hole = self.holes.sole(text.strip())
            text = (hole and hole.payload) or ""
        self.charge_for(text)
        return powershell.parse(text)

    def invoke(self, name: str, arguments: list[Argument], piped: Value | None, *, dotted: bool = False) -> Value:
        if self.is_trial:
            return self.holes.anything
        return commands.invoke(self, name, arguments, piped, dotted=dotted)

    def value(self, node: Node) -> Value:
        if self.is_trial and isinstance(node, _NOT_TRIED):
            return self.holes.anything
        match node:
            case Block():
                return self._block(node)
            case Command() | Redirected():
                return self._stage(node, None)
            case Pipeline():
                piped = self.value(node.stages[0])
                for stage in node.stages[1:]:
                    piped = self._stage(stage, piped)
                return piped
            case Chain():
                outputs: list[Value] = []
                self._collect(outputs, node.first)
                for operator, item in node.rest:
                    self.chain(operator, functools.partial(self._collect, outputs, item))
                return values.collected(outputs)
            case If():
                return self._if(node)
            case ForEach():
                return self.for_each(node.variable, self.value(node.items), node.body)
            case Process():
                piped = self.get("input")
                return self.for_each("_", piped or self.holes.blank, node.body, is_a_block=True)
            case Loop():
                return self._loop(node)
            case Switch():
                return self._switch(node)
            case Try():
                return self._try(node)
            case Function():
                self.functions[node.name.lower()] = node.script
                return NULL
            case Jump():
                return self._jump(node)
            case Unread():
                self.unread(node)
                return NULL
        return self.expression(node)

    def _collect(self, outputs: list[Value], node: Node) -> None:
        outputs.append(self.value(node))
        if not isinstance(node, Command | Pipeline | Redirected):
            self.last = Result(self.state, self.state)

    def _block(self, node: Block) -> Value:
        outputs: list[Value] = []
        for statement in node.statements:
            if self.is_trial:
                outputs.append(self.value(statement))
                continue
            self.walk.spend(1)
            with self.guarded():
                outputs.append(self.value(statement))
        return outputs[0] if len(outputs) == 1 else values.collected(outputs)

    def _stage(self, node: Node, piped: Value | None) -> Value:
        if isinstance(node, Command):
            return commands.run(self, node, piped)
        if not isinstance(node, Redirected):
            return self.value(node)
        self.walk.last_run = None
        output = self._stage(node.body, piped)
        for stream, appends, file in node.redirects:
            is_standard = stream in "1*"
            if word := values.text(self.value(file)):
                path = word if word.lower() == "nul" else self.path(word, wildcards=False)
                self.redirect(path, values.lines(output) if is_standard else None, appends=appends)
            if is_standard:
                output = NULL
        return output

    # Scripts and functions

    def run_script(
        self, script: Script, arguments: Sequence[Argument] = (), piped: Value | None = None, *, dotted: bool = False
    ) -> Value:
        jumps = replace(self.frame.jumps, returns=[])
        frame = self.frame._replace(depth=self.frame.depth + 1, jumps=jumps)
        if self.is_trial or not self.walk.may_enter(frame):
            return self.holes.anything
        with self.inside(frame), nullcontext() if dotted else self.own_variables():
            self._bind(script, arguments)
            if piped is not None or not dotted:
                self.set("input", NULL if piped is None else piped)
            output = self.value(script.body)
            self.state = self.joined([self.state, *(result.ok for result in jumps.returns)])
        self.last = Result(self.state, self.state)
        return output

    def _bind(self, script: Script, arguments: Sequence[Argument]) -> None:
        signature = Signature(
            "",
            positional=tuple(each.name for each in script.parameters if not each.is_switch),
            switches=tuple(each.name for each in script.parameters if each.is_switch),
        )
        bound = binding.bind(signature, arguments)
        self.set("args", tuple(bound.left_over if script.parameters else binding.as_words(arguments)))
        if bound.is_on("WhatIf"):
            self.set("WhatIfPreference", values.TRUE)
        for name, is_switch, default in script.parameters:
            if name in bound.named:
                self.set(name, bound.named[name])
            elif default is not None:
                self.set(name, self.value(default))
            else:
                self.set(name, FALSE if is_switch else self.holes.blank)

    def _jump(self, node: Jump) -> Value:
        value = NULL if node.value is None else self.value(node.value)
        jumps = self.frame.jumps
        if node.keyword == "return":
            jumps.returns.append(Result(self.state, None))
            self.jump([])
            return value
        self.jump(jumps.breaks if node.keyword in ("break", "continue") else self.exits)
        return NULL

    # Branches

    def _if(self, node: If) -> Value:
        outputs: list[Value] = []
        ends: list[State] = []
        is_settled = False
        for condition, body in [*node.branches, (Literal(values.TRUE), node.otherwise or Block([]))]:
            holds = False if is_settled else self._truth(self.value(condition))
            if holds is False:
                if not self.is_trial and not self.frame.stored:
                    with self.ruled_out():
                        self.value(body)
                continue
            before = self.state
            if holds is None:
                self._narrow(condition, wanted=True)
            outputs.append(self.value(body))
            ends.append(self.state)
            self.state, is_settled = before, holds is True
            if holds is None:
                self._narrow(condition, wanted=False)
        self.state = self.joined(ends)
        self.last = Result(self.state, self.state)
        return self._one_of(outputs)

    def _truth(self, value: Value) -> bool | None:
        return False if value == self.holes.blank else values.truth(value)

    def _narrow(self, condition: Node, *, wanted: bool) -> None:
        """Inside `if ($file.Name -like '*.tmp')`, a variable that stood for many files stands for fewer."""
        for name in {each.name for each in descendants(condition) if isinstance(each, Variable)}:
            item = self.get(name)
            hole = self.holes.sole(item) if isinstance(item, str) else None
            if hole and (hole.selection or hole.processes) and isinstance(item, str):
                self.set(name, trials.narrowed(self, name, item, condition, wanted=wanted))

    def _one_of(self, outputs: list[Value]) -> Value:
        given = [output for output in outputs if output != NULL]
        if len(given) > 1 and all(isinstance(output, str) for output in given):
            return self.holes.either(map(values.text, given))
        return values.collected(given)

    def _switch(self, node: Switch) -> Value:
        subject = self.value(node.subject)
        written = [label.text.lower() for label, _ in node.arms if isinstance(label, Literal)]
        is_certain = node.is_exact and isinstance(subject, str) and is_known(subject) and len(written) == len(node.arms)
        chosen = values.text(subject).lower() if values.text(subject).lower() in written else "default"
        before = self.state
        ends, outputs = [] if is_certain and chosen in written else [before], []
        for position, (_, body) in enumerate(node.arms):
            if not is_certain or written[position] == chosen:
                self.state = before
                outputs.append(self.for_each("_", subject, body))
                ends.append(self.state)
        self.state = self.joined(ends)
        return self._one_of(outputs)

    def _try(self, node: Try) -> Value:
        before, thrown_earlier = self.state, len(self.exits)
        outputs = [self.value(node.body)]
        ends = [self.state]
        interrupted = self.joined([before, self.state, *self.exits[thrown_earlier:]])
        for handler in node.handlers:
            self.state = interrupted
            outputs.append(self.for_each("_", self.holes.anything, handler))
            ends.append(self.state)
        self.state = self.joined(ends)
        if node.last:
            # It runs even after a `return` or an `exit`.
            is_reached = self.state.reached
            self.state = self.state._replace(reached=before.reached)
            outputs.append(self.value(node.last))
            self.state = self.state._replace(reached=is_reached and self.state.reached)
        return values.collected(outputs)

    # Loops

    def for_each(self, variable: str, items: Value, body: Node, *, is_a_block: bool = False) -> Value:
        if self.is_trial:
            return self.holes.anything
        rounds = values.items(items)
        if len(rounds) > _MOST_ROUNDS:
            rounds = (self.unknown("…", "".join(rounds)),)
        outputs = []
        with self.keeping("_"):
            for item in rounds:
                self.set(variable, item)
                outputs.append(self._round(body, is_a_block=is_a_block))
                if self.walk.is_exhausted(self.frame):
                    break
        return values.collected(outputs)

    def _round(self, body: Node, *, is_a_block: bool = False) -> Value:
        """A round that `break` ends is taken to be followed by the next all the same."""
        jumps = Jumps() if is_a_block else replace(self.frame.jumps, breaks=[])
        with self.inside(self.frame._replace(jumps=jumps)):
            output = self.value(body)
        returned = [result.ok for result in jumps.returns] if is_a_block else []
        self.state = self.joined([self.state, *jumps.breaks, *returned])
        return output

    def _loop(self, node: Loop) -> Value:
        """The second round sees what the first has changed."""
        self.value(node.start)
        outputs = []
        for _ in range(2):
            before = self.state
            outputs.append(self._round(node.body))
            self.state = self.joined([self.state, before])
            if self.walk.is_exhausted(self.frame):
                break
        return outputs[-1]
