"""Follows a command as the shell would, without running anything, and collects its facts."""

import os
import re
from typing import Protocol

from fence.facts import Fact, How, Invocation, Kill, Run, Unknown
from fence.shell import flow, globs, redirects, targets
from fence.shell.call import Call
from fence.shell.expand import Expander, assigned, lookup
from fence.shell.holes import Holes
from fence.shell.state import Frame, Input, Jumps, Result, Sink, State, join, join_results
from fence.shell.syntax.tree import MAX_DEPTH, Command, Function, Node, Pipeline, Redirected, Subshell, Text, Unread
from fence.stakes.machine import Machine
from fence.system.budget import TOO_MUCH_ON_DISK, TOO_SLOW, OutOfTime, Unanswered, has_passed

MOST_TEXT_BYTES = 1_000_000
# Enough for a megabyte of plain commands, but not for loops that multiply without end.
_MOST_STEPS = 600_000
_STEERING = (
    "PATH LD_PRELOAD LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES BASH_ENV NODE_OPTIONS GIT_EXTERNAL_DIFF GIT_SSH_COMMAND "
    "GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL"
).split()


class Catalogue(Protocol):
    """What the walk needs to know about programs. `fence.programs` is the one that Fence has."""

    DESTRUCTIVE: re.Pattern[str]
    """Finds the name of a destructive program in text that cannot be parsed."""

    def describe(self, call: Call, name: str) -> None:
        """Works out what one run of a program does."""


class Walk:
    def __init__(self, machine: Machine, catalogue: Catalogue, *, follows_reads: bool = False) -> None:
        self._catalogue = catalogue
        self.machine, self.holes = machine, Holes(machine.env)
        self.follows_reads = follows_reads
        """Whether reads of ordinary files become facts. Only a team's own rules ask about those."""
        self.facts: dict[Fact, None] = {}
        self.failures: list[str] = []
        self.opened: list[str] = []
        self.socket: str | None = None
        self.last_run: Invocation | None = None
        self._steps_left = _MOST_STEPS
        self._numbers = 0

    def start(self, cwd: str) -> Call:
        return Call(self, State.start(self.holes.admit(cwd), self.machine.budget), Frame(Jumps()))

    def command_line(self, text: str, cwd: str) -> None:
        call = self.start(cwd)
        encoded = text.encode(errors="surrogatepass")
        if len(encoded) > MOST_TEXT_BYTES:
            self.note_limit("It is longer than 1 MB.", call.frame)
            text = encoded[:MOST_TEXT_BYTES].decode(errors="ignore").rpartition("\n")[0]
        self.program_text(self.holes.admit(text.replace("\0", "")), call.state, call.frame)

    def fresh_number(self) -> int:
        self._numbers += 1
        return self._numbers + 100

    @staticmethod
    def lexical(path: str) -> str:
        return "/" + os.path.normpath(path).lstrip("/")

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if has_passed(self.machine.budget.following_ends):
            raise OutOfTime

    def is_exhausted(self, frame: Frame) -> bool:
        """Past this point each command is still judged once, but no loop goes round again."""
        if has_passed(self.machine.budget.looking_ends):
            self.note_limit(TOO_SLOW, frame)
            return True
        return not self.may_enter(frame)

    def may_enter(self, frame: Frame) -> bool:
        """May a script or a function still be followed?"""
        if self._steps_left < 0:
            self.note_limit("Following it takes too many steps.", frame)
        elif frame.depth > MAX_DEPTH:
            self.note_limit(f"It is nested more than {MAX_DEPTH} levels deep.", frame)
        return self._steps_left >= 0 and frame.depth <= MAX_DEPTH

    def note_limit(self, summary: str, frame: Frame) -> None:
        self.facts[Unknown(how=frozenset({How.LIMIT}), summary=summary, host=frame.host)] = None

    # Shells

    def program_text(self, text: str, state: State, frame: Frame) -> Result:
        """A whole script, in a shell of its own."""
        if not self.may_enter(frame):
            return Result(state, state)
        return self.own_process(self.parse(text), state, frame)

    def parse(self, text: str) -> Node:
        from fence.shell.syntax.scanner import parse

        self.spend(len(text) // 10)
        return parse(text)

    def own_process(self, node: Node, state: State, frame: Frame) -> Result:
        frame = frame._replace(jumps=Jumps())
        ended = self.node(node, state._replace(traps=()) if state.traps else state, frame)
        result = join_results(self.holes, [ended, *frame.jumps.exits, *frame.jumps.returns])
        if any(end and end.traps for end in result) and (last := join(self.holes, *result)):
            for trap in last.traps:
                self.program_text(trap, last._replace(traps=()), frame._replace(depth=frame.depth + 1))
        return result if result.ok or result.failed else Result(state, state)

    def subshell(self, node: Node, state: State, frame: Frame) -> Result:
        ok, failed = self.own_process(node, state, frame)
        after = ok and state.after_child(ok)
        return Result(after, after if failed is ok else failed and state.after_child(failed))

    def capture(self, node: Node, state: State, frame: Frame) -> tuple[str, State]:
        """What a subshell prints, and the state after it."""
        inner = frame._replace(sink=Sink.CAPTURED)
        if isinstance(node, Command) and not node.words and [r.operator for r in node.redirects] == ["<"]:
            node = node._replace(words=[(Text("cat"),)])
        ended = join(self.holes, *self.own_process(node, state._replace(output=""), inner)) or state
        return ended.output, state if ended.disk is state.disk else state._replace(disk=ended.disk)

    # Nodes

    def node(self, node: Node, state: State, frame: Frame) -> Result:
        match node:
            case Command():
                return self._guarded(node, state, frame)
            case Pipeline():
                return self._pipeline(node, state, frame)
            case Subshell():
                result = self.subshell(node.body, state, frame)
                return Result(join(self.holes, *result), None) if node.background else result
            case Redirected():
                return redirects.around(self, node.redirects, state, frame, lambda *at: self.node(node.body, *at))
            case Function():
                if flow.is_fork_bomb(node):
                    summary = f"The function {node.name} starts copies of itself without end."
                    Call(self, state, frame).emit(Kill, node.name, How.FORK_BOMB, summary=summary)
                return Result(state._replace(functions=state.functions.set(node.name, node.body)), None)
            case Unread():
                self._unread(node, Call(self, state, frame))
                return Result(state, state)
            case _:
                return flow.follow(self, node, state, frame)

    def _unread(self, node: Unread, call: Call) -> None:
        if node.too_deep:
            self.note_limit(f"It is nested more than {MAX_DEPTH} levels deep.", call.frame)
        elif named := self._catalogue.DESTRUCTIVE.search(node.text):
            summary = f"A quote or bracket is never closed, in text that names {named[0]}."
            call.emit(Unknown, node.text[:200], How.SYNTAX, summary=summary)

    def _pipeline(self, node: Pipeline, state: State, frame: Frame) -> Result:
        *feeders, last = node.stages
        if feeders:
            frame = frame._replace(opened_since=len(self.opened))
        for stage in feeders:
            output, state = self.capture(stage, state, frame)
            frame = frame._replace(stdin=Input(output))
        if not isinstance(last, Command):
            frame = frame._replace(opened_since=None)
        ok, failed = self.subshell(last, state, frame) if feeders else self.node(last, state, frame)
        return Result(failed, ok) if node.negated else Result(ok, failed)

    def _guarded(self, node: Command, state: State, frame: Frame) -> Result:
        try:
            return self._command(node, state, frame)
        except Unanswered:
            self.note_limit(TOO_MUCH_ON_DISK, frame)
            return Result(state, state)
        # A fault in judging one command must not hide what the others do.
        except Exception as error:
            self.failures.append(f"{type(error).__name__}: {error}")
            name = self.holes.show(getattr(node.words[0][0], "text", "")) if node.words and node.words[0] else ""
            summary = f"Fence could not judge {name or 'a part of it'}."
            Call(self, state, frame).emit(Unknown, name, How.FAULT, summary=summary)
            return Result(state, state)

    def _command(self, node: Command, state: State, frame: Frame) -> Result:
        self.spend(1)
        expander = Expander(self, state, frame)
        words = expander.fields(node.words)
        outer = expander.state.variables
        for name, word, appends in node.assignments:
            value = expander.assignment(word)
            if appends:
                old = lookup(self, expander.state, frame, name) or ""
                both_text = isinstance(old, str) and isinstance(value, str)
                value = f"{old}{value}" if both_text else (*_items(old), *_items(value))
            expander.state = assigned(self, expander.state, frame, name, value, export=bool(words))

        def body(state: State, frame: Frame) -> Result:
            if not words:
                return Result(state, state if expander.can_fail else None)
            result = self._each_variant(words, state, frame)
            if not node.assignments:
                return result

            def restored(after: State) -> State:
                variables = after.variables
                for name, _, _ in node.assignments:
                    variables = variables.set(name, outer.get(name))
                return after._replace(variables=variables)

            ok = result.ok and restored(result.ok)
            return Result(ok, ok if result.failed is result.ok else result.failed and restored(result.failed))

        if node.redirects:
            return redirects.around(self, node.redirects, expander.state, frame, body)
        return body(expander.state, frame)

    def _each_variant(self, words: list[str], state: State, frame: Frame) -> Result:
        stdin = frame.stdin
        piped = stdin.text if stdin and stdin.at == 0 and words[0] != "read" else ""
        variants = self.holes.variants([state.cwd, piped, *words])
        if variants == [[state.cwd, piped, *words]]:
            return self.invoke(words, state, frame)
        results = []
        for cwd, text, *chosen in variants:
            self.spend(1)
            inner = frame._replace(stdin=Input(text)) if text != piped else frame._replace(stdin=stdin and stdin.fork())
            results.append(self.invoke(chosen, state._replace(cwd=cwd), inner))
        return join_results(self.holes, results)

    def invoke(self, words: list[str], state: State, frame: Frame, *, functions: bool = True) -> Result:
        """Runs expanded words as a function, a builtin or a program."""
        while words and (hole := self.holes.sole(words[0])) and (hole.unset or hole.blank) and words[1:]:
            words = words[1:]  # As in `$SUDO rm …`.
        if not words or (frame.depth > MAX_DEPTH and not self.may_enter(frame)):
            return Result(state, state)
        name = words[0]
        if functions and (body := state.functions.get(name)) is not None:
            return flow.call_function(self, name, body, words[1:], state, frame)
        if globs.has_wildcards(name) and "/" in name:
            name = next(iter(targets.existing(self.holes, state.disk, name, state.cwd)), name)
        show = self.holes.show
        program = re.sub(r"(?s).*/(?=.)", "", show(name)) if "/" in name else show(name)
        steered_by = next(filter(state.variables.get, _STEERING), "") if state.variables else ""
        how = frame.via, frame.host, show(name) if "/" in name else "", steered_by
        run = Invocation(program, tuple(map(show, words[1:])), show(state.cwd), *how)
        self.facts[Run(program, host=frame.host, run=run, branch=state.disk.branch, reached=state.reached)] = None
        call = Call(self, state, frame, run)
        call.words = words[1:]
        self._catalogue.describe(call, name)
        self.last_run = run
        return call.result


def _items(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return value if isinstance(value, tuple) else (value,) if value else ()
