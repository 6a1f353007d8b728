"""`for` and `while` loops, followed round by round for as long as a round can differ from the last."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from fence.shell import globs, targets
from fence.shell.expand import Expander, assigned
from fence.shell.flow import MOST_EARLY_ENDS, follow_unreached
from fence.shell.holes import is_known, is_literal
from fence.shell.state import Frame, Input, Result, State, join
from fence.shell.syntax.tree import Case, Command, For, Node, Sequence, While, descendants, literal

if TYPE_CHECKING:
    from fence.shell.walk import Walk

_MOST_ROUNDS = 1000
_MOST_NAMES = 100
_TEST_COMMANDS = frozenset({"[", "[[", "test"})
_CHOOSING_OPERATORS = frozenset({"=", "==", "!=", "-s"})


def follow_for(walk: "Walk", node: For, state: State, frame: Frame) -> Result:
    expander = Expander(walk, state, frame)
    values = _values(expander, node)
    before = expander.state
    if not values:
        follow_unreached(walk, node.body, before, frame)
    frame = _in_loop(frame)
    current: State | None = before
    for number, value in enumerate(dict.fromkeys(values)):
        if current is None or (number > 0 and walk.is_exhausted(frame)):
            break
        current = _round(walk, node.body, assigned(walk, current, frame, node.name, value), frame)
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
    has_local_globs = any(map(globs.has_wildcards, values)) and not expander.frame.host
    if not has_local_globs or not _tests_each_name(node.body):
        return values
    names = []
    for value in values:
        names += _matching_names(expander.state, value)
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


def _matching_names(state: State, value: str) -> list[str]:
    """A glob's matches as the shell would spell them. The value itself, if they cannot be listed."""
    can_expand = globs.has_wildcards(value) and is_known(value) and is_literal(state.cwd)
    if not can_expand:
        return [value]
    try:
        found = globs.expand(state.disk, targets.absolute(value, state.cwd))
    except globs.TooMany:
        return [value]
    if not found or len(found) > _MOST_NAMES:
        return [value]
    if value.startswith("/"):
        return found
    start = state.disk.resolve(state.cwd)
    return [os.path.relpath(path, start) for path in found]


def follow_while(walk: "Walk", node: While, state: State, frame: Frame) -> Result:
    """Goes round again only if the condition has read input, or the round has shifted the arguments."""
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
