"""What the walks of PowerShell and cmd share: the state, branches, variables of the environment, and programs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from fence import programs
from fence.facts import How, Invocation, Run, Unknown
from fence.programs import catalogue
from fence.programs.windows import paths
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import HOLE, Hole, as_written, is_literal, unknown_among
from fence.shell.options import Style
from fence.shell.state import Frame, Input, Result, Sink, State, join, join_results
from fence.shell.syntax.tree import MAX_DEPTH, Unread
from fence.shell.walk import Walk
from fence.stakes import windows
from fence.stakes.disk import Shape
from fence.system.budget import TOO_MUCH_ON_DISK, Unanswered
from fence.text.secrets.names import names_a_secret

_DESTRUCTIVE = re.compile(
    r"(?<![\w$-])(?:remove-item|rmdir|rd|del|clear-disk|format-volume|diskpart)(?=\s)|::delete\(", re.IGNORECASE
)
_LOOKS_LIKE_A_PATH = re.compile(r"(?:[A-Za-z]:|\\\\[\w$.-]+|[^\\:|'\"=<>^;{\n]+)(?:\\[^\\:|'\"<>^;{\n]*)+")
# As in `--file=`, and in curl's `name=@`
_BEFORE_A_PATH = re.compile(r"(?:[\w-]+=)?@?")
# A backslash means something else to these, or they read their paths themselves.
_TAKE_WORDS_AS_THEY_ARE = frozenset({"wsl", "ssh", "sed", "awk", "jq", "printf"})
_CODE_FOLLOWS = ("-c", "-lc", "-e")
_LONGEST_SUBJECT = 200
_LONGEST_TEXT = 2_000_000
_CHARACTERS_PER_STEP = 10
_COPIED_CHARACTERS_PER_STEP = 200
MOST_ENTRIES = 2
"""How often a function or a script is followed inside itself."""


class Walker:
    """After a jump such as `exit` the walk goes on, with a state that is marked as not reached."""

    def __init__(self, walk: Walk, state: State, frame: Frame) -> None:
        self.walk = walk
        self.holes = walk.holes
        self.state = state
        self.frame = frame
        self.last = Result(state, None)
        """How the last command ended."""
        self.exits: list[State] = []

    @property
    def call(self) -> Call:
        """For looking, and for reporting a fact. What it changes is not kept."""
        return Call(self.walk, self.state, self.frame)

    @property
    def result(self) -> Result:
        ended = self.joined([self.state, *self.exits])
        return Result(ended, ended)

    def joined(self, states: Iterable[State | None]) -> State:
        return join(self.holes, *states) or self.state

    def charge_for(self, code: str) -> None:
        self.walk.spend(len(code) // _CHARACTERS_PER_STEP)

    def bounded(self, text: str) -> str:
        return text if self.can_afford(len(text)) else self.holes.anything

    def can_afford(self, characters: int) -> bool:
        """A variable that doubles itself would otherwise fill the memory."""
        if characters < _COPIED_CHARACTERS_PER_STEP:
            return True
        if characters > _LONGEST_TEXT:
            return False
        self.walk.spend(characters // _COPIED_CHARACTERS_PER_STEP)
        return self.walk.may_enter(self.frame)

    def unknown(self, label: str, made_from: str = "") -> str:
        return self.holes.blend(label, made_from)

    def number(self, label: str = "a number") -> str:
        return self.holes.add(Hole(label, plain=True))

    # The flow

    def jump(self, to: list[State]) -> None:
        to.append(self.state)
        self.state = self.state._replace(reached=False)

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    @contextmanager
    def ruled_out(self) -> Iterator[None]:
        """Today's disk rules this out, but the disk can change before the command gets there."""
        before, last = self.state, self.last
        self.state = before._replace(reached=False)
        yield
        self.state, self.last = before, last

    def chain(self, operator: str, follow: Callable[[], object]) -> None:
        """Follows what comes after `&&` or `||`."""
        ok, failed = self.last
        entering = ok if operator == "&&" else failed
        if entering is None:
            with self.ruled_out():
                follow()
            return
        self.state = entering
        follow()
        skipped = Result(None, failed) if operator == "&&" else Result(ok, None)
        self.ended(join_results(self.holes, [self.last, skipped]))

    def ended(self, result: Result) -> None:
        self.last = result
        self.state = self.joined(result)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A fault in judging one statement must not hide what the others do."""
        try:
            yield
        except Unanswered:
            self.walk.note_limit(TOO_MUCH_ON_DISK, self.frame)
        except RecursionError:
            self._note_too_deep()
        except Exception as error:
            self.walk.failures.append(f"{type(error).__name__}: {error}")
            self.call.emit(Unknown, "", How.FAULT, summary="Fence could not judge a part of it.")

    def _note_too_deep(self) -> None:
        self.walk.note_limit(f"It is nested more than {MAX_DEPTH} levels deep.", self.frame)

    def unread(self, node: Unread) -> None:
        if node.too_deep:
            self._note_too_deep()
        elif named := _DESTRUCTIVE.search(node.text) or programs.DESTRUCTIVE.search(node.text):
            summary = f"A part of it cannot be read, and names {named[0]}."
            self.call.emit(Unknown, node.text[:_LONGEST_SUBJECT], How.SYNTAX, summary=summary)

    # Commands

    def note_run(self, name: str, words: Sequence[str] = ()) -> Invocation:
        """Rules and allow lists see what belongs to the shell itself as they see a program."""
        show, frame, state = self.holes.show, self.frame, self.state
        run = Invocation(
            show(name),
            tuple(map(show, words)),
            show(state.cwd),
            via=frame.via,
            host=frame.host or frame.container,
            unknown_words=unknown_among(words),
        )
        fact = Run(run.program, host=run.host, run=run, branch=state.disk.branch, reached=state.reached)
        self.walk.facts[fact] = None
        return run

    @contextmanager
    def command(self, name: str, words: Sequence[str] = ()) -> Iterator[Call]:
        """One run of a command that belongs to the shell itself."""
        state = self.state
        call = Call(self.walk, state, self.frame._replace(sink=Sink.CAPTURED), self.note_run(name, words))
        call.program = name
        yield call
        self.ended(call.result.map(lambda after: after._replace(output=state.output)))

    def run_program(self, words: list[str], stdin: str | None) -> str:
        """Hands a program to the catalogue, and returns what it prints."""
        name, *arguments = words
        name = windows.in_a_windows_shell(name, self.state.cwd)
        if _has_paths_for_words(programs.plain_name(name)):
            pairs = zip(words, arguments, strict=False)
            arguments = [word if before in _CODE_FOLLOWS else self._as_a_path(word) for before, word in pairs]
        output = self.state.output
        frame = self.frame._replace(sink=Sink.CAPTURED, stdin=None if stdin is None else Input(stdin))
        call = Call(self.walk, self.state._replace(output=""), frame)
        call.run([name, *arguments])
        printed = self.joined(call.result).output
        self.ended(call.result.map(lambda after: after._replace(output=output)))
        return printed

    def _as_a_path(self, word: str) -> str:
        prefix = _BEFORE_A_PATH.match(word)
        start = prefix.end() if prefix else 0
        if not _LOOKS_LIKE_A_PATH.fullmatch(word, start):
            return word
        path = windows.in_a_windows_shell(word[start:], self.state.cwd)
        return word[:start] + windows.on_this_machine(path, self.walk.machine.home)

    def redirect(self, word: str, text: str | None, *, appends: bool) -> None:
        if word.lower() in ("nul", "nul:", "con"):
            return
        for cwd, file in self.holes.variants([self.state.cwd, word]):
            call = Call(self.walk, self.state._replace(cwd=cwd), self.frame, self.walk.last_run)
            files.write(call, paths.literal(call, file), text, How.APPEND if appends else How.REPLACE)
            self.state = self.state._replace(disk=call.disk)
        self.last = Result(self.state, self.state)

    def for_each_variant(self, words: list[str], follow: Callable[[list[str]], object]) -> None:
        """Follows a command once for each folder and value that earlier branches may have left."""
        before = self.state
        results = []
        for cwd, *chosen in self.holes.variants([before.cwd, *words]):
            self.walk.spend(1)
            self.state = before if cwd == before.cwd else before._replace(cwd=cwd)
            self.last = Result(self.state, self.state)
            follow(chosen)
            results.append(self.last)
        self.ended(join_results(self.holes, results))

    # Surroundings

    def environment(self, name: str) -> str | None:
        """A name is the same in any case. None if nothing is known to set it."""
        capitals = name.upper()
        for spelling in (capitals, name):
            variable = self.state.variables.get(spelling)
            if variable and (variable.exported or variable.shell == self.frame.shell):
                return self.call.variable(spelling)
        machine = self.walk.machine
        if capitals not in machine.env and (usual := windows.variable(capitals, machine.env)):
            return self.holes.admit(windows.on_this_machine(usual, machine.home))
        value = self.call.variable(name) or self.call.variable(capitals)
        if value is None and names_a_secret(name):
            return self.holes.token(f"${name}")
        return value

    def set_environment(self, name: str, value: str | None) -> None:
        call = self.call
        for spelling in dict.fromkeys([name, name.upper()]):
            call.assign(spelling, value, export=True)
        self.state = call.state

    def exists(self, path: str) -> bool | None:
        """None if it cannot be seen, or if an earlier branch decides it."""
        call = self.call
        shape = call.shape(path)
        entry = call.disk.overlay(call.path(path))
        if shape is None or (entry and entry.maybe):
            return None
        return shape is not Shape.MISSING


def _has_paths_for_words(program: str) -> bool:
    record = catalogue.find(catalogue.main_name(program))
    reads_them_itself = record is not None and record.options.style is Style.WINDOWS
    return not reads_them_itself and program not in _TAKE_WORDS_AS_THEY_ARE


def enter(call: Call, folder: str) -> None:
    """If the folder may be missing, the commands after it may run where the shell was before."""
    before = call.state
    if globs.has_wildcards(folder) and not HOLE.search(folder):
        folder = next(iter(files.paths(call, folder)), as_written(folder))
    shape = call.shape(folder)
    if folder.startswith("/") and is_literal(folder):
        folder = call.walk.lexical(folder)
    call.state = before._replace(cwd=folder)
    entry = call.disk.overlay(call.path(folder))
    is_there = shape is Shape.FOLDER and not (entry and entry.maybe)
    call.finish(True if is_there or shape is None else None)
    call.if_failed = before


def push_folder(call: Call, folder: str) -> None:
    call.state = call.state._replace(folder_stack=(*call.state.folder_stack, call.state.cwd))
    if folder:
        enter(call, folder)


def pop_folder(call: Call) -> None:
    if stack := call.state.folder_stack:
        call.state = call.state._replace(cwd=stack[-1], folder_stack=stack[:-1])


def command_line(words: Iterable[str]) -> str:
    """Windows hands a program one line. A word with a space is quoted, and for cmd nothing in it is escaped."""
    return " ".join(f'"{word}"' if _has_a_bare_space(word) else word for word in words)


def _has_a_bare_space(word: str) -> bool:
    return not word or any(" " in part or "\t" in part for part in word.split('"')[::2])


def as_cmd_takes_it(line: str) -> str:
    """If the line after `/c` starts with a quote, cmd drops that one and the last, unless they hold a program."""
    names_a_program = re.fullmatch(r'"[^"&<>()@^|]*[\\/][^"&<>()@^|]*\.(?:exe|bat|cmd)"[^"]*', line, re.IGNORECASE)
    if not line.startswith('"') or (names_a_program and windows.rooted(line[1:])):
        return line
    before, quote, after = line[1:].rpartition('"')
    return before + after if quote else after
