"""Follows a command as the shell would, without running anything, and collects its facts."""

import functools
import re
from typing import Protocol

from fence.facts import Fact, How, Invocation, Parse, Run, Unknown
from fence.shell import flow, globs, loops, redirects, targets
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.expand import Expander, Value, as_array, assigned, expander_for, lookup
from fence.shell.functions import call_function, define_function
from fence.shell.holes import Holes, unknown_among
from fence.shell.startup import BASH, Startup
from fence.shell.state import Frame, Input, Jumps, Result, Sink, State, join, join_results
from fence.shell.syntax.aliases import Aliases
from fence.shell.syntax.tree import (
    MAX_DEPTH,
    AndOr,
    Assignment,
    Case,
    Command,
    For,
    Function,
    If,
    Node,
    Pipeline,
    Redirected,
    Sequence,
    Subshell,
    Text,
    Unread,
    While,
)
from fence.shell.zsh.options import WITH_ALIASES, ZSH
from fence.stakes.machine import Machine
from fence.system.budget import TOO_MUCH_ON_DISK, TOO_SLOW, OutOfTime, Unanswered, has_passed
from fence.system.portable import os

MOST_TEXT_BYTES = 1_000_000
# Enough for a megabyte of plain commands, but not for loops that multiply without end.
_MOST_STEPS = 600_000
_PARSED_CHARACTERS_PER_STEP = 10
# Fresh numbers also name file descriptors, so they stay clear of those that a script opens itself.
_LAST_RESERVED_NUMBER = 100
_LONGEST_UNREAD_SUBJECT = 200
_TOO_DEEP = f"It is nested more than {MAX_DEPTH} levels deep."
_FOLDERS_OF_PATH = re.compile(r".*/(?=.)", re.DOTALL)
# Each of these decides what code a program loads.
_STEERING_VARIABLES = (
    "PATH",
    "LD_PRELOAD",
    "LD_LIBRARY_PATH",
    "DYLD_INSERT_LIBRARIES",
    "BASH_ENV",
    "NODE_OPTIONS",
    "GIT_EXTERNAL_DIFF",
    "GIT_SSH_COMMAND",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
)


class Catalogue(Protocol):
    """What the walk needs to know about programs. `fence.programs` is the one that Fence has."""

    DESTRUCTIVE: re.Pattern[str]
    """Finds the name of a destructive program in text that cannot be parsed."""

    def parse(self, name: str, words: list[str]) -> Arguments:
        """Sorts the words into flags and operands, as this program would."""

    def other_names(self, name: str) -> tuple[str, ...]:
        """What a rule may call this program, besides the name that was written."""

    def describe(self, call: Call, name: str) -> None:
        """Works out what one run of a program does."""


class Walk:
    def __init__(self, machine: Machine, catalogue: Catalogue, *, follows_reads: bool = False) -> None:
        self._catalogue = catalogue
        self.machine = machine
        self.holes = Holes(machine.env)
        self.follows_reads = follows_reads
        """Whether reads of ordinary files become facts. Only a team's own rules ask about those."""
        self.facts: dict[Fact, None] = {}
        """A set that keeps its order."""
        self.failures: list[str] = []
        self.has_exported = False
        self.has_looped = False
        """Whether a `while` has begun, whose later rounds may find files that its first does not."""
        self.aliases: Aliases | None = None
        self.masks: set[str] = set()
        """Those that the call spells out, each of which stood for a secret in an earlier result."""
        self.opened: list[str] = []
        """Every file that has been read so far."""
        self.socket: str | None = None
        """What arrives on the socket that a redirect opened last."""
        self.last_run: Invocation | None = None
        self._steps_left = _MOST_STEPS
        self._last_number = _LAST_RESERVED_NUMBER

    def start(self, cwd: str) -> Call:
        return Call(self, State.start(self.holes.admit(cwd), self.machine.budget), Frame(Jumps()))

    def command_line(self, text: str, cwd: str, startup: Startup = BASH) -> None:
        call = self.start(cwd)
        options = startup.options
        if startup.aliases:
            self.aliases = Aliases(startup.aliases)
            options |= {WITH_ALIASES}
        if options:
            call.state = call.state._replace(options=options)
        self.program_text(self.admitted(text, call.frame), call.state, call.frame)

    def admitted(self, text: str, frame: Frame) -> str:
        """As much of a command as is followed."""
        encoded = text.encode(errors="surrogatepass")
        if len(encoded) > MOST_TEXT_BYTES:
            self.note_limit("It is longer than 1 MB.", frame)
            head = encoded[:MOST_TEXT_BYTES].decode(errors="ignore")
            text, _, _cut_line = head.rpartition("\n")
        return self.holes.admit(text.replace("\0", ""))

    def fresh_number(self) -> int:
        self._last_number += 1
        return self._last_number

    @staticmethod
    def lexical(path: str) -> str:
        """The path without `.` and `..`, worked out with no look at the disk."""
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
            return False
        if frame.depth > MAX_DEPTH:
            self.note_limit(_TOO_DEEP, frame)
            return False
        return True

    def note_limit(self, summary: str, frame: Frame) -> None:
        self.facts[Unknown(how=frozenset({How.LIMIT}), summary=summary, host=frame.host)] = None

    # Shells

    def program_text(self, text: str, state: State, frame: Frame) -> Result:
        """A whole script, in a shell of its own."""
        if not self.may_enter(frame):
            return Result(state, state)
        return self.own_process(self.parse(text, state), state, frame)

    def parse(self, text: str, state: State) -> Node:
        self.spend(len(text) // _PARSED_CHARACTERS_PER_STEP)
        aliases = self.aliases if WITH_ALIASES in state.options else None
        if ZSH in state.options:
            from fence.shell.syntax import zsh_grammar

            return zsh_grammar.parse(text, aliases)
        from fence.shell.syntax import scanner

        return scanner.parse(text, aliases=aliases)

    def own_process(self, node: Node, state: State, frame: Frame) -> Result:
        """Follows a node in a process of its own, which an `exit` ends and which has its own traps."""
        frame = frame._replace(jumps=Jumps())
        inner = state
        if state.traps:
            inner = state._replace(traps=())
        ended = self.node(node, inner, frame)
        result = join_results(self.holes, [ended, *frame.jumps.exits, *frame.jumps.returns])
        if result.ok is None and result.failed is None:
            return Result(state, state)
        if any(end and end.traps for end in result):
            self._run_traps(result, frame)
        return result

    def _run_traps(self, result: Result, frame: Frame) -> None:
        if last := join(self.holes, result.ok, result.failed):
            for trap in last.traps:
                self.program_text(trap, last._replace(traps=()), frame._replace(depth=frame.depth + 1))

    def subshell(self, node: Node, state: State, frame: Frame) -> Result:
        return self.own_process(node, state, frame).map(state.after_child)

    def capture(self, node: Node, state: State, frame: Frame) -> tuple[str, State]:
        """What a subshell prints, and the state after it."""
        if isinstance(node, Command) and _only_redirects_input(node):
            node = node._replace(words=[(Text("cat"),)])  # `$(< file)` is short for `$(cat file)`.
        result = self.own_process(node, state._replace(output=""), frame._replace(sink=Sink.CAPTURED))
        ended = join(self.holes, result.ok, result.failed) or state
        if ended.disk is not state.disk:
            state = state._replace(disk=ended.disk)
        return ended.output, state

    # Nodes

    def node(self, node: Node, state: State, frame: Frame) -> Result:
        match node:
            case Command():
                return self._guarded_command(node, state, frame)
            case Pipeline():
                return self._pipeline(node, state, frame)
            case Sequence():
                return flow.follow_sequence(self, node, state, frame)
            case AndOr():
                return flow.follow_and_or(self, node, state, frame)
            case If():
                return flow.follow_if(self, node, state, frame)
            case Case():
                return flow.follow_case(self, node, state, frame)
            case For():
                return loops.follow_for(self, node, state, frame)
            case While():
                return loops.follow_while(self, node, state, frame)
            case Subshell():
                in_background = frame.in_background or node.background
                result = self.subshell(node.body, state, frame._replace(in_background=in_background))
                if node.background:
                    return Result(join(self.holes, result.ok, result.failed), None)
                return result
            case Redirected():
                return redirects.around(self, node.redirects, state, frame, functools.partial(self.node, node.body))
            case Function():
                return define_function(self, node, state, frame)
            case Unread():
                self._unread(node, Call(self, state, frame))
                return Result(state, state)

    def _unread(self, node: Unread, call: Call) -> None:
        if node.too_deep:
            self.note_limit(_TOO_DEEP, call.frame)
        elif named := self._catalogue.DESTRUCTIVE.search(node.text):
            summary = f"A quote or bracket is never closed, in text that names {named[0]}."
            call.emit(Unknown, node.text[:_LONGEST_UNREAD_SUBJECT], How.SYNTAX, summary=summary)

    def _pipeline(self, node: Pipeline, state: State, frame: Frame) -> Result:
        *feeders, last = node.stages
        if feeders:
            frame = frame._replace(opened_since=len(self.opened))
        is_zsh = ZSH in state.options
        for stage in feeders:
            inner = frame
            if is_zsh and isinstance(stage, Command | Redirected):
                inner = frame._replace(feeds_pipe=stage.redirects)
            output, state = self.capture(stage, state, inner)
            frame = frame._replace(stdin=Input(output))
        if not isinstance(last, Command):
            frame = frame._replace(opened_since=None)
        # zsh runs the last stage itself, so what `read` sets there stays.
        follow = self.subshell if feeders and not is_zsh else self.node
        result = follow(last, state, frame)
        if node.negated:
            return Result(ok=result.failed, failed=result.ok)
        return result

    # Simple commands

    def _guarded_command(self, node: Command, state: State, frame: Frame) -> Result:
        try:
            return self._command(node, state, frame)
        except Unanswered:
            self.note_limit(TOO_MUCH_ON_DISK, frame)
            return Result(state, state)
        # A fault in judging one command must not hide what the others do.
        except Exception as error:
            self.failures.append(f"{type(error).__name__}: {error}")
            name = self.holes.show(_name_as_written(node))
            summary = f"Fence could not judge {name or 'a part of it'}."
            Call(self, state, frame).emit(Unknown, name, How.FAULT, summary=summary)
            return Result(state, state)

    def _command(self, node: Command, state: State, frame: Frame) -> Result:
        self.spend(1)
        expander = expander_for(self, state, frame)
        words = expander.fields(node.words)
        if not words and ZSH in state.options and _only_passes_input_on(node, frame):
            words = ["cat"]
        before_assignments = expander.state
        for assignment in node.assignments:
            self._assign(expander, assignment, export=bool(words))

        def body(state: State, frame: Frame) -> Result:
            if not words:
                return Result(state, state if expander.can_fail else None)
            result = self._each_variant(words, state, frame)
            if not node.assignments:
                return result
            return result.map(lambda after: _undo_assignments(node.assignments, before_assignments, after))

        if expander.found_no_match and words:
            unreached = expander.state._replace(reached=False)
            redirects.around(self, node.redirects, unreached, frame._replace(jumps=Jumps()), body)
            return Result(None, before_assignments)
        if node.redirects:
            return redirects.around(self, node.redirects, expander.state, frame, body)
        return body(expander.state, frame)

    def _assign(self, expander: Expander, assignment: Assignment, *, export: bool) -> None:
        value = expander.assignment(assignment.value)
        if assignment.subscript is not None:
            value = expander.with_item(assignment.name, assignment.subscript, value)
        elif assignment.appends:
            old = lookup(self, expander.state, expander.frame, assignment.name)
            value = _appended(old or "", value)
        expander.state = assigned(self, expander.state, expander.frame, assignment.name, value, export=export)

    def _each_variant(self, words: list[str], state: State, frame: Frame) -> Result:
        """Runs the words once for each folder, input and value that earlier branches may have left."""
        stdin = frame.stdin
        piped = ""
        # `read` has to use up the input that it shares with the commands around it, not a copy.
        if stdin and stdin.at == 0 and words[0] != "read":
            piped = stdin.text
        given = [state.cwd, piped, *words]
        variants = self.holes.variants(given)
        if variants == [given]:
            return self.invoke(words, state, frame)
        results = []
        for cwd, chosen_input, *chosen_words in variants:
            self.spend(1)
            inner = frame
            if chosen_input != piped:
                inner = frame._replace(stdin=Input(chosen_input))
            elif stdin:
                inner = frame._replace(stdin=stdin.fork())
            results.append(self.invoke(chosen_words, state._replace(cwd=cwd), inner))
        return join_results(self.holes, results)

    def invoke(self, words: list[str], state: State, frame: Frame, *, functions: bool = True) -> Result:
        """Runs expanded words as a function, a builtin or a program."""
        while len(words) > 1 and self._may_be_empty(words[0]):
            words = words[1:]  # As in `$SUDO rm …`.
        if not words:
            return Result(state, state)
        if frame.depth > MAX_DEPTH and not self.may_enter(frame):
            return Result(state, state)
        name, *arguments = words
        body = state.functions.get(name)
        if functions and body is not None:
            return call_function(self, name, body, arguments, state, frame)
        if globs.has_wildcards(name) and "/" in name:
            name = self._first_match(name, state)
        args = self._catalogue.parse(name, arguments)
        run = self._invocation(name, args, state, frame)
        self.facts[Run(run.program, host=run.host, run=run, branch=state.disk.branch, reached=state.reached)] = None
        call = Call(self, state, frame, run)
        call.words, call.args = arguments, args
        self._catalogue.describe(call, name)
        self.last_run = run
        return call.result

    def _may_be_empty(self, word: str) -> bool:
        hole = self.holes.sole(word)
        return hole is not None and (hole.unset or hole.blank)

    def _first_match(self, pattern: str, state: State) -> str:
        """A pattern that matches nothing stays as it is."""
        if found := targets.existing(self.holes, state.disk, pattern, state.cwd):
            return found[0]
        return pattern

    def _invocation(self, name: str, args: Arguments, state: State, frame: Frame) -> Invocation:
        show = self.holes.show
        arguments = args.words
        program = show(name)
        called_as = ""
        if "/" in name:
            called_as = program
            program = _FOLDERS_OF_PATH.sub("", called_as)
        unknown_words = unknown_among(arguments)
        return Invocation(
            program,
            tuple(map(show, arguments)),
            show(state.cwd),
            via=frame.via,
            host=frame.host or frame.container,
            called_as=called_as,
            steered_by=_steering_variable(state),
            in_background=frame.in_background,
            unknown_words=unknown_words,
            is_direct=not (unknown_words or frame.depth or frame.stdin or frame.host or self.has_exported),
            parse=self._parse_for_rules(name, args.flat),
        )

    def _parse_for_rules(self, name: str, args: Arguments) -> Parse:
        flags = tuple(flag._replace(value=flag.value and self.holes.show(flag.value)) for flag in args.listed)
        return Parse(self._catalogue.other_names(name), flags, frozenset(args.accounted_for))


def _only_redirects_input(node: Command) -> bool:
    return not node.words and [redirect.operator for redirect in node.redirects] == ["<"]


def _only_passes_input_on(node: Command, frame: Frame) -> bool:
    """For redirects with no command, zsh runs `cat` or a pager."""
    if node.words or node.assignments or not node.redirects:
        return False
    return frame.stdin is not None or any(redirect.operator.startswith("<") for redirect in node.redirects)


def _name_as_written(node: Command) -> str:
    """The text with which a command begins; empty if it begins with an expansion."""
    match node.words:
        case [(Text(text), *_), *_]:
            return text
    return ""


def _steering_variable(state: State) -> str:
    """The first of them that the command line has set; empty if none."""
    if state.variables:
        for name in _STEERING_VARIABLES:
            if state.variables.get(name):
                return name
    return ""


def _undo_assignments(assignments: list[Assignment], before: State, after: State) -> State:
    """In `NAME=value program`, the value lasts only as long as the program runs."""
    variables = after.variables
    for assignment in assignments:
        variables = variables.set(assignment.name, before.variables.get(assignment.name))
    return after._replace(variables=variables)


def _appended(old: Value, new: Value) -> Value:
    if isinstance(old, str) and isinstance(new, str):
        return old + new
    return (*as_array(old), *as_array(new))
