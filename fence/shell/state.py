"""What the walk knows at one point of a command."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from fence.shell.holes import Holes
from fence.shell.syntax.tree import Node, Redirect
from fence.stakes.disk import Disk
from fence.stakes.forkable import ForkableMap
from fence.system.budget import Budget
from fence.system.portable import os

_REACH_FURTHER = frozenset({"globdots", "extendedglob", "nonomatch", "nullglob", "shwordsplit", "globsubst"})


class Variable(NamedTuple):
    value: str | tuple[str, ...] | None
    """None once it is unset."""
    exported: bool = False
    shell: int = 0
    """Unless it is exported, only this shell sees it."""


class State(NamedTuple):
    cwd: str
    disk: Disk
    variables: ForkableMap[Variable]
    functions: ForkableMap[Node]
    arguments: tuple[str, ...] | None = None
    """`$1` and so on; None if they are not known."""
    folder_stack: tuple[str, ...] = ()
    shadowed: tuple[tuple[str, Variable | None], ...] = ()
    """What the running function's `local` has hidden."""
    traps: tuple[str, ...] = ()
    options: frozenset[str] = frozenset()
    """The letters given to `set`, and the names that `fence.shell.zsh.options` knows."""
    maps: frozenset[str] = frozenset()
    """zsh's associative arrays. Each holds its keys and values in turn."""
    output: str = ""
    reached: bool = True
    """False in a branch that today's disk rules out."""

    @classmethod
    def start(cls, cwd: str, budget: Budget) -> "State":
        return cls(cwd, Disk.untouched(budget), ForkableMap(), ForkableMap())

    def after_child(self, child: "State") -> "State":
        """A subshell or a program leaves only its files and its output behind."""
        if child.disk is self.disk and child.output is self.output:
            return self
        return self._replace(disk=child.disk, output=child.output)


class Result(NamedTuple):
    """The state after success and after failure; None where that cannot happen."""

    ok: State | None
    failed: State | None

    def map(self, change: Callable[[State], State]) -> "Result":
        """Applies a change to both states; only once if they are the same one."""
        ok = None
        if self.ok:
            ok = change(self.ok)
        if self.failed is self.ok:
            return Result(ok, ok)
        if self.failed:
            return Result(ok, change(self.failed))
        return Result(ok, None)


class Sink(Enum):
    SHOWN = auto()
    CAPTURED = auto()


class Input:
    """Standard input, which the commands that share it use up."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def fork(self) -> "Input":
        return Input(self.text[self.at :])

    def rest(self) -> str:
        start = self.at
        self.at = len(self.text)
        return self.text[start:]

    def line(self) -> str | None:
        if self.at >= len(self.text):
            return None
        start = self.at
        end = self.text.find("\n", start)
        if end < 0:
            return self.rest()
        self.at = end + 1
        return self.text[start:end]


@dataclass
class Jumps:
    """States that have left the ordinary flow, until the construct that they leave collects them."""

    exits: list[Result] = field(default_factory=list)
    returns: list[Result] = field(default_factory=list)
    breaks: list[State] = field(default_factory=list)
    continues: list[State] = field(default_factory=list)


class Frame(NamedTuple):
    """What a command inherits from the constructs around it."""

    jumps: Jumps
    stdin: Input | None = None
    sink: Sink = Sink.SHOWN
    depth: int = 0
    shell: int = 0
    script: str | None = None
    via: tuple[str, ...] = ()
    host: str | None = None
    container: str | None = None
    """The container that this runs in. Unless `host` is set too, its paths lead here, through `Disk.mounts`."""
    calling: tuple[str, ...] = ()
    """The functions that are running, outermost first."""
    opened_since: int | None = None
    """In a pipeline: where its files begin in the walk's list of opened files."""
    stored: bool = False
    """Inside a script that was on disk before the command."""
    in_background: bool = False
    feeds_pipe: list[Redirect] | None = None
    """In a pipeline: the redirects of the stage whose output goes on to the next."""


def join(holes: Holes, *states: State | None) -> State | None:
    """One state that stands for any of these. Those that are not reached count only if none is."""
    joined = None
    for state in states:
        if state is None or state is joined:
            continue
        if joined is None or (state.reached and not joined.reached):
            joined = state
        elif state.reached == joined.reached:
            joined = _join_two(holes, joined, state)
    return joined


def join_results(holes: Holes, results: list[Result]) -> Result:
    if len(results) == 1:
        return results[0]
    if all(result.ok is result.failed for result in results):
        both = join(holes, *(result.ok for result in results))
        return Result(both, both)
    ok = join(holes, *(result.ok for result in results))
    failed = join(holes, *(result.failed for result in results))
    return Result(ok, failed)


def _join_two(holes: Holes, one: State, other: State) -> State:
    return one._replace(
        output=_join_output(holes, one.output, other.output),
        cwd=holes.either([one.cwd, other.cwd]),
        disk=one.disk.join(other.disk),
        variables=one.variables.join(other.variables, functools.partial(_join_variable, holes)),
        functions=one.functions.join(other.functions, lambda _, mine, theirs: mine or theirs),
        arguments=one.arguments if one.arguments == other.arguments else None,
        shadowed=max(one.shadowed, other.shadowed, key=len),
        traps=tuple(dict.fromkeys((*one.traps, *other.traps))),
        options=_join_options(one.options, other.options),
        maps=one.maps | other.maps,
    )


def _join_options(one: frozenset[str], other: frozenset[str]) -> frozenset[str]:
    """Those that only one branch has set are kept if they make a command reach further."""
    if one is other:
        return one
    return (one & other) | ((one | other) & _REACH_FURTHER)


def _join_output(holes: Holes, one: str, other: str) -> str:
    """The whole lines with which both begin, and then either's rest."""
    if one == other:
        return one
    shared = os.path.commonprefix([one, other])
    cut = shared.rfind("\n") + 1
    return one[:cut] + holes.either([one[cut:], other[cut:]])


def _join_variable(holes: Holes, name: str, mine: Variable | None, theirs: Variable | None) -> Variable:
    variables = [variable for variable in (mine, theirs) if variable]
    arrays = [variable.value for variable in variables if isinstance(variable.value, tuple)]
    if arrays:
        items = dict.fromkeys(itertools.chain.from_iterable(arrays))
        return variables[0]._replace(value=tuple(items))
    texts = []
    for variable in variables:
        if isinstance(variable.value, str) and variable.value:
            texts.append(variable.value)
        else:
            texts.append(holes.blank)
    if len(variables) == 1:
        # The branch that did not set it still has the environment's value.
        texts.append(holes.inherited(name))
    return variables[0]._replace(value=holes.either(texts))
