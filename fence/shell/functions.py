"""Shell functions: defining them, calling them, and knowing a fork bomb."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fence.facts import How, Kill
from fence.shell.call import Call
from fence.shell.state import Frame, Result, State, join_results
from fence.shell.syntax.tree import (
    AndOr,
    Case,
    Command,
    For,
    Function,
    If,
    Node,
    Pipeline,
    Subshell,
    descendants,
    literal,
)
from fence.shell.zsh.options import ZSH

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_MOST_NESTED_CALLS = 2
_RUN_BY_ZSH_AT_EXIT = ("TRAPEXIT", "zshexit")


def define_function(walk: "Walk", function: Function, state: State, frame: Frame) -> Result:
    if _is_fork_bomb(function):
        summary = f"The function {function.name} starts copies of itself without end."
        Call(walk, state, frame).emit(Kill, function.name, How.FORK_BOMB, summary=summary)
    if function.name in _RUN_BY_ZSH_AT_EXIT and ZSH in state.options:
        state = state._replace(traps=(*state.traps, function.name))
    return Result(state._replace(functions=state.functions.set(function.name, function.body)), None)


def call_function(walk: "Walk", name: str, body: Node, arguments: list[str], state: State, frame: Frame) -> Result:
    if frame.calling.count(name) >= _MOST_NESTED_CALLS or not walk.may_enter(frame):
        return Result(state, state)
    inner = frame._replace(
        jumps=replace(frame.jumps, returns=[]),
        calling=(*frame.calling, name),
        depth=frame.depth + 1,
    )
    ended = walk.node(body, state._replace(arguments=tuple(arguments), shadowed=()), inner)
    ok, failed = join_results(walk.holes, [ended, *inner.jumps.returns])
    return Result(_back_in_caller(ok, state), _back_in_caller(failed, state))


def _back_in_caller(after: State | None, caller: State) -> State | None:
    """Brings back the caller's arguments, and the variables that `local` has hidden."""
    if after is None:
        return None
    variables = after.variables
    for name, hidden in reversed(after.shadowed):
        variables = variables.set(name, hidden)
    if "localoptions" in after.options:
        after = after._replace(options=caller.options)
    return after._replace(variables=variables, arguments=caller.arguments, shadowed=caller.shadowed)


def _is_fork_bomb(function: Function) -> bool:
    """Does it start more than one copy of itself, with no test that could stop it?"""
    nodes = list(descendants(function.body))
    if any(isinstance(node, If | Case | For | AndOr) for node in nodes):
        return False
    if _count_calls(function.name, function.body) < 2:
        return False
    return any(_forks(node) and _count_calls(function.name, node) > 0 for node in nodes)


def _forks(node: object) -> bool:
    return isinstance(node, Pipeline) or (isinstance(node, Subshell) and node.background)


def _count_calls(name: str, within: object) -> int:
    count = 0
    for node in descendants(within):
        if isinstance(node, Command) and node.words and literal(node.words[0]) == name:
            count += 1
    return count
