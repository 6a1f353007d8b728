"""Lists, branches, loops and functions. Where a test has no answer, both branches count."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from fence.shell import globs, targets
from fence.shell.expand import Expander, assigned
from fence.shell.holes import is_known, is_literal
from fence.shell.state import Frame, Input, Jumps, Result, State, join, join_results
from fence.shell.syntax.tree import (
    AndOr,
    Case,
    Command,
    For,
    Function,
    If,
    Node,
    Pipeline,
    Sequence,
    Subshell,
    While,
    descendants,
    literal,
)

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_MOST_ROUNDS = 1000
_MOST_NAMES = 100
_MOST_EARLY_ENDS = 16


def follow(walk: "Walk", node: Sequence | AndOr | If | While | For | Case, state: State, frame: Frame) -> Result:
    match node:
        case Sequence():
            return _sequence(walk, node, state, frame)
        case AndOr():
            return _and_or(walk, node, state, frame)
        case If():
            return _if(walk, node, state, frame)
        case While():
            return _while(walk, node, state, frame)
        case For():
            return _for(walk, node, state, frame)
        case Case():
            return _case(walk, node, state, frame)


def _unreached(walk: "Walk", node: Node, state: State, frame: Frame) -> None:
    """Today's disk rules this out, but the disk can change before the command gets there."""
    inner = frame._replace(jumps=Jumps(), stdin=frame.stdin and Input(""))
    walk.node(node, state._replace(reached=False), inner)


def _sequence(walk: "Walk", node: Sequence, state: State, frame: Frame) -> Result:
    result = Result(state, None)
    for index, item in enumerate(node.items):
        result = walk.node(item, state, frame)
        if result.ok and "e" in state.options and not isinstance(item, AndOr):
            state = result.ok
        elif after := join(walk.holes, *result):
            state = after
        else:
            # What follows an `exit` is still judged.
            rest = Sequence(node.items[index + 1 :])
            is_plain_exit = isinstance(item, Command) and not frame.stored and not frame.calling
            for later in rest.items:
                state = state._replace(reached=state.reached and is_plain_exit)
                state = join(walk.holes, *walk.node(later, state, frame._replace(jumps=Jumps()))) or state
            break
    return result


def _and_or(walk: "Walk", node: AndOr, state: State, frame: Frame) -> Result:
    ends: dict[str, list[State]] = {"&&": [], "||": []}

    def note(result: Result) -> None:
        for states, end in zip(ends.values(), result, strict=True):
            if end and not (states and states[-1] is end):
                states.append(end)
                if len(states) > _MOST_EARLY_ENDS:
                    del states[_MOST_EARLY_ENDS // 2]

    note(walk.node(node.first, state, frame))
    for operator, item in node.rest:
        if entering := join(walk.holes, *ends[operator]):
            state, ends[operator] = entering, []
            note(walk.node(item, state, frame))
        else:
            _unreached(walk, item, state, frame)
    return Result(join(walk.holes, *ends["&&"]), join(walk.holes, *ends["||"]))


def _if(walk: "Walk", node: If, state: State, frame: Frame) -> Result:
    results = []
    remaining: State | None = state
    for condition, body in node.branches:
        if remaining is None:
            _unreached(walk, Sequence([condition, body]), state, frame)
            continue
        taken, remaining = walk.node(condition, remaining, frame)
        if taken:
            results.append(walk.node(body, taken, frame))
        else:
            _unreached(walk, body, state, frame)
    if remaining:
        results.append(walk.node(node.otherwise, remaining, frame) if node.otherwise else Result(remaining, None))
    elif node.otherwise:
        _unreached(walk, node.otherwise, state, frame)
    return join_results(walk.holes, results)


def _case(walk: "Walk", node: Case, state: State, frame: Frame) -> Result:
    expander = Expander(walk, state, frame)
    subject = expander.text(node.word)
    results, settled = [], False
    for words, body in node.arms:
        patterns = [expander.text(word, as_pattern=True) for word in words]
        is_certain = is_literal(subject) and not any(map(walk.holes.within, patterns)) and not node.falls_through
        fits = any(globs.matches(subject, pattern) for pattern in patterns)
        if settled or (is_certain and not fits):
            _unreached(walk, body, expander.state, frame)
        else:
            results.append(walk.node(body, expander.state, frame))
            settled = is_certain or (globs.activate("*") in patterns and not node.falls_through)
    return join_results(walk.holes, results if settled else [*results, Result(expander.state, None)])


def _round(walk: "Walk", body: Node, state: State, frame: Frame) -> State | None:
    result = walk.node(body, state, frame)
    continued = frame.jumps.continues[:]
    frame.jumps.continues.clear()
    return join(walk.holes, *result, *continued)


def _in_loop(frame: Frame) -> Frame:
    return frame._replace(jumps=replace(frame.jumps, breaks=[], continues=[]))


def _after_loop(walk: "Walk", frame: Frame, *states: State | None) -> Result:
    after = join(walk.holes, *states, *frame.jumps.breaks[-_MOST_EARLY_ENDS:])
    return Result(after, after)


def _picks_and_chooses(body: Node) -> bool:
    """Does a loop test each name, so that its glob does not stand for all that it matches?"""
    tests = ({literal(word) for word in node.words} for node in descendants(body) if isinstance(node, Command))
    is_tested = any(words & {"[", "[[", "test"} and words & {"=", "==", "!=", "-s"} for words in tests)
    return is_tested or any(isinstance(node, Case) for node in descendants(body))


def _one_by_one(state: State, value: str) -> list[str]:
    if not globs.has_wildcards(value) or not is_known(value + state.cwd) or not is_literal(state.cwd):
        return [value]
    try:
        found = globs.expand(state.disk, targets.absolute(value, state.cwd))
    except globs.TooMany:
        return [value]
    start = state.disk.resolve(state.cwd)
    names = [path if value.startswith("/") else os.path.relpath(path, start) for path in found]
    return names if 0 < len(names) <= _MOST_NAMES else [value]


def _for(walk: "Walk", node: For, state: State, frame: Frame) -> Result:
    expander = Expander(walk, state, frame)
    if node.words is not None:
        values = expander.fields(node.words)
    else:
        values = [walk.holes.anything] if state.arguments is None else list(state.arguments)
    if any(map(globs.has_wildcards, values)) and not frame.host and _picks_and_chooses(node.body):
        values = [each for value in values for each in _one_by_one(expander.state, value)]
    if not values:
        _unreached(walk, node.body, expander.state, frame)
    frame = _in_loop(frame)
    current: State | None = expander.state
    for number, value in enumerate(dict.fromkeys(values)):
        if current is None or (number and walk.is_exhausted(frame)):
            break
        current = _round(walk, node.body, assigned(walk, current, frame, node.name, value), frame)
    # A wildcard or a search may match nothing.
    may_skip = not all(map(is_literal, values))
    return _after_loop(walk, frame, current, expander.state if may_skip else None)


def _while(walk: "Walk", node: While, state: State, frame: Frame) -> Result:
    frame = _in_loop(frame)
    ends: list[State | None] = []
    for number in range(_MOST_ROUNDS):
        read_so_far, arguments = frame.stdin and frame.stdin.at, state.arguments
        entered, ended = walk.node(node.condition, state, frame)[:: -1 if node.until else 1]
        ends = [*ends[-_MOST_EARLY_ENDS:], ended]
        if entered is None:
            if number == 0:
                _unreached(walk, node.body, state, frame)
            break
        has_read = read_so_far != (frame.stdin and frame.stdin.at)
        after = _round(walk, node.body, entered, frame)
        has_shifted = after is not None and after.arguments is not None and after.arguments != arguments
        if after is None or not (has_read or has_shifted) or walk.is_exhausted(frame):
            ends.append(after)
            break
        state = after
    else:
        # The lines that are left stand in as one that is unknown.
        rest = frame._replace(stdin=Input(walk.holes.anything))
        ends += walk.node(Sequence([node.condition, node.body]), state, rest)
    return _after_loop(walk, frame, *ends)


def call_function(walk: "Walk", name: str, body: Node, arguments: list[str], state: State, frame: Frame) -> Result:
    if frame.calling.count(name) >= 2 or not walk.may_enter(frame):
        return Result(state, state)
    inner = frame._replace(
        jumps=replace(frame.jumps, returns=[]), calling=(*frame.calling, name), depth=frame.depth + 1
    )
    ended = walk.node(body, state._replace(arguments=tuple(arguments), shadowed=()), inner)

    def back(after: State | None) -> State | None:
        if after is None:
            return None
        variables = after.variables
        for hidden, variable in reversed(after.shadowed):
            variables = variables.set(hidden, variable)
        return after._replace(variables=variables, arguments=state.arguments, shadowed=state.shadowed)

    return Result(*map(back, join_results(walk.holes, [ended, *inner.jumps.returns])))


def is_fork_bomb(function: Function) -> bool:
    """Does it start more than one copy of itself, with no test that could stop it?"""
    nodes = list(descendants(function.body))
    if any(isinstance(node, If | Case | For | AndOr) for node in nodes):
        return False

    def own_calls(within: object) -> Iterator[Command]:
        for node in descendants(within):
            if isinstance(node, Command) and node.words and literal(node.words[0]) == function.name:
                yield node

    forks = (node for node in nodes if isinstance(node, Pipeline) or (isinstance(node, Subshell) and node.background))
    return len(list(own_calls(function.body))) > 1 and any(any(own_calls(fork)) for fork in forks)
