"""What the walk knows at one point of a command."""

import os
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from fence.shell.holes import Holes
from fence.shell.syntax.tree import Node
from fence.stakes.disk import Disk
from fence.stakes.forkable import ForkableMap
from fence.system.budget import Budget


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
    """The letters given to `set`."""
    output: str = ""
    reached: bool = True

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


class Sink(Enum):
    SHOWN = auto()
    CAPTURED = auto()


class Input:
    """Standard input, which the commands that share it use up."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def fork(self) -> "Input":
        return Input(self.text[self.at :])

    def rest(self) -> str:
        start, self.at = self.at, len(self.text)
        return self.text[start:]

    def line(self) -> str | None:
        if self.at >= len(self.text):
            return None
        start, end = self.at, self.text.find("\n", self.at)
        self.at = len(self.text) if end < 0 else end + 1
        return self.text[start : self.at].removesuffix("\n")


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
    calling: tuple[str, ...] = ()
    opened_since: int | None = None
    """In a pipeline: where its files begin in the walk's list of opened files."""
    stored: bool = False
    """Inside a script that was on disk before the command."""


def join(holes: Holes, *states: State | None) -> State | None:
    """One state that stands for any of these."""
    joined = None
    for state in states:
        if state is None or state is joined or (joined and joined.reached and not state.reached):
            continue
        joined = state if joined is None or state.reached > joined.reached else _both(holes, joined, state)
    return joined


def join_results(holes: Holes, results: list[Result]) -> Result:
    if len(results) == 1:
        return results[0]
    if all(result.ok is result.failed for result in results):
        both = join(holes, *(result.ok for result in results))
        return Result(both, both)
    return Result(join(holes, *(r.ok for r in results)), join(holes, *(r.failed for r in results)))


def _both(holes: Holes, one: State, other: State) -> State:
    def settle(name: str, mine: Variable | None, theirs: Variable | None) -> Variable | None:
        variables = [variable for variable in (mine, theirs) if variable]
        values = [variable.value for variable in variables]
        if arrays := [value for value in values if isinstance(value, tuple)]:
            return variables[0]._replace(value=tuple(dict.fromkeys(item for array in arrays for item in array)))
        texts = [value if isinstance(value, str) and value else holes.blank for value in values]
        inherited = [holes.inherited(name)] if len(variables) == 1 else []
        return variables[0]._replace(value=holes.either([*texts, *inherited]))

    output = one.output
    if output != other.output:
        shared = os.path.commonprefix([output, other.output])  # noqa: RUF071 - text, not paths
        shared = shared[: shared.rfind("\n") + 1]
        output = shared + holes.either([output[len(shared) :], other.output[len(shared) :]])
    return one._replace(
        cwd=holes.either([one.cwd, other.cwd]),
        disk=one.disk.join(other.disk),
        variables=one.variables.join(other.variables, settle),
        functions=one.functions.join(other.functions, lambda _, mine, theirs: mine or theirs),
        arguments=one.arguments if one.arguments == other.arguments else None,
        shadowed=max(one.shadowed, other.shadowed, key=len),
        traps=tuple(dict.fromkeys((*one.traps, *other.traps))),
        options=one.options & other.options,
        output=output,
    )
