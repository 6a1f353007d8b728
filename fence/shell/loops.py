"""`for` and `while` loops, followed round by round for as long as a round can differ from the last."""

import itertools
from dataclasses import replace
from typing import TYPE_CHECKING

from fence.shell import globs
from fence.shell.expand import Expander, assigned, expander_for
from fence.shell.flow import MOST_EARLY_ENDS, follow_unreached
from fence.shell.holes import is_literal
from fence.shell.state import Frame, Input, Result, State, join
from fence.shell.syntax.tree import Case, Command, For, Node, Parameter, Sequence, While, descendants, literal
from fence.shell.zsh.options import ZSH

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_MOST_ROUNDS = 1000
_MOST_NAMES = 100
_TEST_COMMANDS = frozenset({"[", "[[", "test"})
_CHOOSING_OPERATORS = frozenset({"=", "==", "!=", "-s"})


def follow_for(walk: "Walk", node: For, state: State, frame: Frame) -> Result:
    expander = expander_for(walk, state, frame)
    values = _values(expander, node)
    before = expander.state
    if expander.found_no_match:
        follow_unreached(walk, node.body, assigned(walk, before, frame, node.name, values[0]), frame)
        return Result(None, before)
    if not values:
        follow_unreached(walk, node.body, before, frame)
    names = (node.name, *node.further_names)
    rounds = itertools.zip_longest(*[iter(values)] * len(names), fillvalue="")
    frame = _in_loop(frame)
    current: State | None = before
    for number, taken in enumerate(dict.fromkeys(rounds)):
        if current is None or (number > 0 and walk.is_exhausted(frame)):
            break
        for name, value in zip(names, taken, strict=True):
            current = assigned(walk, current, frame, name, value)
        current = _round(walk, node.body, current, frame)
    ends = [current]
    if not all(map(is_literal, values)):
        ends.append(before)  # A wildcard or a search may match nothing.
    return _after_loop(walk, ends, frame)


def _values(expander: Expander, node: For) -> list[str]:
    """What the loop's variable holds in each round. A glob stays one value, unless the body tells its files apart."""
    if node.words is not None:
        values = expander.fields(node.words)
    elif expander.state.arguments is not None:
        values = list(expander.state.arguments)
    else:
        values = [expander.holes.anything]
    if expander.frame.host or all(map(is_literal, values)):
        return values
    if ZSH in expander.state.options:
        needs_names = _tests_each_name(node.body) or _reshapes_each_name(node)
    else:
        needs_names = any(map(globs.has_wildcards, values)) and _tests_each_name(node.body)
    if not needs_names:
        return values
    names = []
    for value in values:
        found = expander.names_of(value)
        names += found if found and len(found) <= _MOST_NAMES else [value]
    return names


def _tests_each_name(body: Node) -> bool:
    """If so, the loop may act on only some of the files that its glob matches."""
    for node in descendants(body):
        if isinstance(node, Case):
            return True
        if isinstance(node, Command):
            words = {literal(word) for word in node.words}
            if words & _TEST_COMMANDS and words & _CHOOSING_OPERATORS:
                return True
    return False


def _reshapes_each_name(node: For) -> bool:
    """As zsh's `${file:t:r}` does, which cannot be worked out on a pattern."""
    parameters = (part for part in descendants(node.body) if isinstance(part, Parameter))
    return any(part.name == node.name and (part.operator or part.flags.letters) for part in parameters)


def follow_while(walk: "Walk", node: While, state: State, frame: Frame) -> Result:
    """Goes round again only if the condition has read input, or the round has shifted the arguments."""
    walk.has_looped = True
    frame = _in_loop(frame)
    ends: list[State | None] = []
    for number in range(_MOST_ROUNDS):
        position = _input_position(frame)
        entered, ended = walk.node(node.condition, state, frame)
        if node.until:
            entered, ended = ended, entered
        ends = [*ends[-MOST_EARLY_ENDS:], ended]
        if entered is None:
            if number == 0:
                follow_unreached(walk, node.body, state, frame)
            break
        has_read = _input_position(frame) != position
        after = _round(walk, node.body, entered, frame)
        if after is None:
            break
        has_shifted = after.arguments is not None and after.arguments != state.arguments
        has_moved_on = has_read or has_shifted
        if not has_moved_on or walk.is_exhausted(frame):
            ends.append(after)
            break
        state = after
    else:
        # One unknown line stands for all the lines that are left.
        rest = frame._replace(stdin=Input(walk.holes.anything))
        last = walk.node(Sequence([node.condition, node.body]), state, rest)
        ends += [last.ok, last.failed]
    return _after_loop(walk, ends, frame)


def _input_position(frame: Frame) -> int | None:
    if frame.stdin is None:
        return None
    return frame.stdin.at


def _in_loop(frame: Frame) -> Frame:
    return frame._replace(jumps=replace(frame.jumps, breaks=[], continues=[]))


def _round(walk: "Walk", body: Node, state: State, frame: Frame) -> State | None:
    """The state in which the next round begins; None if every way through the body leaves the loop."""
    result = walk.node(body, state, frame)
    continued = frame.jumps.continues.copy()
    frame.jumps.continues.clear()
    return join(walk.holes, result.ok, result.failed, *continued)


def _after_loop(walk: "Walk", ends: list[State | None], frame: Frame) -> Result:
    after = join(walk.holes, *ends, *frame.jumps.breaks[-MOST_EARLY_ENDS:])
    return Result(after, after)
