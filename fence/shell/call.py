"""One run of a program: its words, its streams, and what it may launch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from fence.facts import Delete, DiscardWork, Execute, Fact, How, Invocation, Loss, Read, Send, Stake, Tag
from fence.shell import expand, targets
from fence.shell.holes import Hole, is_literal
from fence.shell.options import PLAIN
from fence.shell.state import Frame, Input, Result, Sink, State, join
from fence.stakes import own_secrets, windows
from fence.stakes.assess import REMOTE_HOME
from fence.stakes.disk import Disk, Mounts, Shape
from fence.stakes.secrets import Secret
from fence.system import drives

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_CAPTURED_CHARACTERS_PER_STEP = 100_000
_MOST_FILES_SEARCHED = 50


class Call:
    def __init__(self, walk: "Walk", state: State, frame: Frame, run: Invocation | None = None) -> None:
        self.walk = walk
        self.state = state
        self.frame = frame
        self.invocation = run
        self.holes = walk.holes
        self.machine = walk.machine
        self.program = ""
        self.words: list[str] = []
        self.args = PLAIN.parse([])
        """The words, as the program's record in the catalogue reads them."""
        self.succeeds: bool | None = None
        """None while it may either succeed or fail."""
        self.if_failed: State | None = None
        """Set when a failure would leave another state than `state`."""
        self.opened: list[str] = []
        """The files that it has read."""
        self.returns = True
        self.has_printed = False

    @property
    def result(self) -> Result:
        if not self.returns:
            return Result(None, None)
        if self.succeeds is True:
            return Result(self.state, None)
        failed = self.if_failed or self.state
        if self.succeeds is False:
            return Result(None, failed)
        return Result(self.state, failed)

    def finish(self, succeeds: bool | None = True) -> None:
        """Ends with no more output, and with this status if it is certain."""
        self.succeeds, self.has_printed = succeeds, True

    def adopt(self, result: Result) -> None:
        """Ends the way that something which it started has ended."""
        self.has_printed = True
        self.returns = bool(result.ok or result.failed)
        self.state = result.ok or result.failed or self.state
        self.if_failed = result.failed
        if result.ok and result.failed:
            self.succeeds = None
        else:
            self.succeeds = result.ok is not None

    # Surroundings

    @property
    def disk(self) -> Disk:
        return self.state.disk

    @disk.setter
    def disk(self, disk: Disk) -> None:
        self.state = self.state._replace(disk=disk)

    def absolute(self, word: str) -> str:
        """With its links and its `..` still in it."""
        path = targets.absolute(word, self.state.cwd)
        if self.frame.host or self.frame.container:
            return path
        return windows.on_this_machine(path, self.machine.home)

    def path(self, word: str, *, follow: bool = True) -> str:
        """Absolute, though it may still hold holes or wildcards."""
        path = self.absolute(word)
        if not path.startswith("/"):
            return path
        if self.frame.host:
            return self.walk.lexical(path)
        return self.disk.resolve(path, follow=follow)

    def shape(self, word: str) -> Shape | None:
        """None if it cannot be seen."""
        path = self.path(word)
        if self.frame.host or not is_literal(path):
            return None
        if windows.is_out_of_sight(path) and self.disk.overlay(path) is None:
            return None
        if not word:
            return Shape.MISSING
        return self.disk.shape(path)

    def describe(self, path: str) -> str:
        shown = self.holes.show(path)
        if self.frame.host:
            return f"{self.frame.host}:{shown.replace(REMOTE_HOME, '~', 1)}"
        if windows.is_out_of_sight(shown):
            return drives.as_spelled(shown)
        return self.machine.shorten(shown)

    def variable(self, name: str) -> str | None:
        value = expand.lookup(self.walk, self.state, self.frame, name)
        return " ".join(value) if isinstance(value, tuple) else value

    def assign(self, name: str, value: str | tuple[str, ...] | None, *, export: bool = False) -> None:
        self.state = expand.assigned(self.walk, self.state, self.frame, name, value, export)

    # Facts

    def emit(
        self,
        kind: type[Fact],
        subject: str = "",
        *marks: How | Tag,
        stake: Stake | None = None,
        loss: Loss | None = None,
        paths: Iterable[str] = (),
        host: str | None = None,
        summary: str = "",
        branch: str | None = None,
    ) -> None:
        """Reports a fact. The tags among `marks`, and `loss`, make up its stake unless `stake` is given."""
        show = self.holes.show
        tags = frozenset(mark for mark in marks if isinstance(mark, Tag))
        stake = stake or Stake(tags, loss)
        how = {mark for mark in marks if isinstance(mark, How)}
        if kind in (Delete, DiscardWork) and stake.loss and stake.loss.is_named:
            how.add(How.NAMED)
        fact = kind(
            subject=show(subject),
            stake=stake,
            how=frozenset(how),
            paths=tuple(map(show, paths)),
            host=show(host) if host else self.frame.host,
            summary=show(summary),
            run=self.invocation,
            branch=branch or self.disk.branch,
            reached=self.state.reached,
        )
        self.walk.facts[fact] = None

    def expose(self, kind: type[Read | Send], secret: Secret, *how: How, to: str | None = None) -> None:
        tags = [Tag.SECRET]
        if secret.is_key:
            tags.append(Tag.KEY)
        if to:
            summary = f"Sends {secret.name} to {to}."
        else:
            summary = f"Shows {secret.name} to the model."
        paths = [secret.path] if secret.path else []
        self.emit(kind, secret.name, *tags, *how, paths=paths, host=to, summary=summary)

    def secrets_in(self, text: str, *, and_opened_files: bool = False) -> list[Secret]:
        """Those that the text carries, whether as holes or spelled out."""
        secrets = self.holes.secrets(text)
        texts = [text]
        if and_opened_files:
            known_by_name = {secret.path for secret in secrets}
            unsuspected = [path for path in self.opened[:_MOST_FILES_SEARCHED] if path not in known_by_name]
            texts += [self.disk.read(path) or "" for path in unsuspected if not self.frame.host]
        spelled_out = [secret for each in texts for secret in own_secrets.spelled_out_in(each, self.machine)]
        return list(dict.fromkeys([*secrets, *spelled_out]))

    def send(self, text: str, host: str) -> None:
        secrets = self.secrets_in(text, and_opened_files=True)
        for secret in secrets:
            self.expose(Send, secret, to=host)
        if not secrets:
            self.emit(Send, host, host=host)

    def executes_unseen(self, code: str) -> bool:
        """Reports code that is, as a whole, something downloaded or decoded."""
        hole = self.holes.sole(code.strip())
        if hole is None or hole.source is None:
            return False
        origin = {How.DECODED: "decoded text", How.SOCKET: "whatever arrives on a socket"}
        summary = f"Runs {origin.get(hole.source, 'downloaded text')} as code."
        self.emit(Execute, hole.label, hole.source, summary=summary)
        return True

    # Streams

    def input(self) -> str | None:
        """All of standard input; None if that is the terminal."""
        return self.frame.stdin.rest() if self.frame.stdin else None

    @property
    def is_captured(self) -> bool:
        return self.frame.sink is Sink.CAPTURED

    def print(self, text: str) -> None:
        self.has_printed = True
        if self.is_captured:
            self.state = self.state._replace(output=self.state.output + text)
            self.walk.spend(len(self.state.output) // _CAPTURED_CHARACTERS_PER_STEP)
        else:
            self.show(text)

    def show(self, text: str) -> None:
        for secret in self.holes.secrets(text, legible=True):
            has_only_harmless_settings = secret.path is not None and secret.lines == ()
            if not has_only_harmless_settings:
                self.expose(Read, secret)

    def print_hole(self, hole: Hole) -> None:
        self.print(self.holes.add(hole) + "\n")

    def print_unknown(self, made_from: str = "", *, legible: bool = True) -> None:
        self.print(self.holes.blend(f"$({self.program} …)", made_from, legible=legible) + "\n")

    # Launching

    def run(
        self,
        words: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str | None] | None = None,
        stdin: str | None = None,
        host: str | None = None,
        via: str | None = None,
    ) -> None:
        """Starts another program."""
        before, state, frame = self._child(cwd, env, stdin, host, via)
        self._return_to(before, self.walk.invoke(list(words), state, frame, functions=False))

    def shell(
        self,
        text: str,
        arguments: Sequence[str] = (),
        *,
        script: str | None = None,
        cwd: str | None = None,
        stdin: str | None = None,
        host: str | None = None,
        via: str | None = None,
        stored: bool = False,
        options: Iterable[str] = (),
    ) -> None:
        """Starts a new shell on this text."""
        before, state, frame = self._child(cwd, None, stdin, host, via)
        state = state._replace(arguments=tuple(arguments), options=frozenset(options), traps=(), shadowed=())
        frame = frame._replace(shell=self.walk.fresh_number(), script=script, stored=stored or frame.stored)
        self._return_to(before, self.walk.program_text(text, state, frame))

    def start(
        self,
        follow: Callable[[State, Frame], Result],
        *,
        cwd: str | None = None,
        host: str | None = None,
        via: str | None = None,
        stored: bool = False,
    ) -> None:
        """Starts a shell that has a language of its own, and so a walk of its own."""
        before, state, frame = self._child(cwd, None, None, host, via)
        frame = frame._replace(shell=self.walk.fresh_number(), stored=stored or frame.stored)
        if self.walk.may_enter(frame):
            self._return_to(before, follow(state, frame))

    def run_in_container(
        self, words: Sequence[str], image: str, mounts: Mounts, cwd: str, env: Mapping[str, str]
    ) -> None:
        """Starts a program that sees only these variables, and of this disk only what is mounted."""
        before, _, frame = self._child(None, None, None, None, None)
        frame = frame._replace(container=self.holes.show(image), shell=self.walk.fresh_number())
        state = State.start(cwd, self.machine.budget)
        state = state._replace(disk=before.disk._replace(mounts=mounts), output=before.output, reached=before.reached)
        for name, value in env.items():
            state = expand.assigned(self.walk, state, frame, name, value, export=True)
        result = self.walk.invoke(list(words), state, frame, functions=False)
        outside = before.disk.mounts
        self._return_to(before, result.map(lambda child: child._replace(disk=child.disk._replace(mounts=outside))))

    def _child(
        self,
        cwd: str | None,
        env: Mapping[str, str | None] | None,
        stdin: str | None,
        host: str | None,
        via: str | None,
    ) -> tuple[State, State, Frame]:
        before = state = join(self.holes, self.state, self.if_failed) or self.state
        frame = self.frame._replace(depth=self.frame.depth + 1, opened_since=None)
        if stdin is not None:
            frame = frame._replace(stdin=Input(stdin))
        if via:
            frame = frame._replace(via=(*frame.via, self.holes.show(via)))
        if host:
            frame = frame._replace(host=self.holes.show(host), shell=self.walk.fresh_number())
            state = State.start(cwd or REMOTE_HOME, self.machine.budget)
            state = state._replace(output=before.output, reached=before.reached)
        elif cwd is not None:
            state = state._replace(cwd=self.path(cwd))
        for name, value in (env or {}).items():
            state = expand.assigned(self.walk, state, frame, name, value, export=True)
        return before, state, frame

    def _return_to(self, before: State, result: Result) -> None:
        def back_in_the_parent(child: State) -> State:
            ran_on_this_machine = child.disk.entries.is_related_to(before.disk.entries)
            if not ran_on_this_machine:
                child = child._replace(disk=before.disk)
            return before.after_child(child)

        if result.ok or result.failed:
            self.adopt(result.map(back_in_the_parent))
        else:
            self.adopt(Result(before, before))
