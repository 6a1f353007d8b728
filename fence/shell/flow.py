"""Lists and branches. Where a test has no answer, both branches count."""

from typing import TYPE_CHECKING

from fence.shell import globs
from fence.shell.expand import expander_for
from fence.shell.holes import STAR, is_known, is_literal
from fence.shell.state import Frame, Input, Jumps, Result, State, join, join_results
from fence.shell.syntax.tree import AndOr, Case, Command, If, Node, Sequence

if TYPE_CHECKING:
    from fence.shell.walk import Walk

# Joining states is slow, so a list or a loop keeps only so many of those in which it may have ended.
MOST_EARLY_ENDS = 16


def follow_unreached(walk: "Walk", node: Node, state: State, frame: Frame) -> None:
    """Today's disk rules this out, but the disk can change before the command gets there."""
    inner = frame._replace(jumps=Jumps())
    if frame.stdin:
        # It must not use up the input of the commands that do run.
        inner = inner._replace(stdin=Input(""))
    walk.node(node, state._replace(reached=False), inner)


def follow_sequence(walk: "Walk", node: Sequence, state: State, frame: Frame) -> Result:
    result = Result(state, None)
    for index, item in enumerate(node.items):
        result = walk.node(item, state, frame)
        exits_on_failure = "e" in state.options and not isinstance(item, AndOr)
        if result.ok and exits_on_failure:
            state = result.ok
        elif after := join(walk.holes, result.ok, result.failed):
            state = after
        else:
            _follow_after_jump(walk, item, node.items[index + 1 :], state, frame)
            break
    return result


def _follow_after_jump(walk: "Walk", jump: Node, rest: list[Node], state: State, frame: Frame) -> None:
    """What follows an `exit` is still judged. It counts as reached only after a plain one, outside any function."""
    is_plain_exit = isinstance(jump, Command) and not frame.stored and not frame.calling
    for item in rest:
        state = state._replace(reached=state.reached and is_plain_exit)
        result = walk.node(item, state, frame._replace(jumps=Jumps()))
        state = join(walk.holes, result.ok, result.failed) or state


def follow_and_or(walk: "Walk", node: AndOr, state: State, frame: Frame) -> Result:
    # The states in which the list has so far succeeded wait for an `&&`, and the others for an `||`.
    waiting: dict[str, list[State]] = {"&&": [], "||": []}

    def follow(item: Node, before: State) -> None:
        result = walk.node(item, before, frame)
        _keep(waiting["&&"], result.ok)
        _keep(waiting["||"], result.failed)

    follow(node.first, state)
    for operator, item in node.rest:
        if entering := join(walk.holes, *waiting[operator]):
            state = entering
            waiting[operator].clear()
            follow(item, state)
        else:
            follow_unreached(walk, item, state, frame)
    return Result(ok=join(walk.holes, *waiting["&&"]), failed=join(walk.holes, *waiting["||"]))


def _keep(states: list[State], state: State | None) -> None:
    """Of too many states, the earliest and the latest are kept."""
    if state is None or (states and states[-1] is state):
        return
    states.append(state)
    if len(states) > MOST_EARLY_ENDS:
        del states[MOST_EARLY_ENDS // 2]


def follow_if(walk: "Walk", node: If, state: State, frame: Frame) -> Result:
    results = []
    # The state in which every condition so far has failed.
    remaining: State | None = state
    for condition, body in node.branches:
        if remaining is None:
            follow_unreached(walk, Sequence([condition, body]), state, frame)
            continue
        taken, remaining = walk.node(condition, remaining, frame)
        if taken:
            results.append(walk.node(body, taken, frame))
        else:
            follow_unreached(walk, body, state, frame)
    if remaining and node.otherwise:
        results.append(walk.node(node.otherwise, remaining, frame))
    elif remaining:
        results.append(Result(remaining, None))
    elif node.otherwise:
        follow_unreached(walk, node.otherwise, state, frame)
    return join_results(walk.holes, results)


def follow_case(walk: "Walk", node: Case, state: State, frame: Frame) -> Result:
    expander = expander_for(walk, state, frame)
    subject = expander.text(node.word)
    results = []
    has_matched = False
    for words, body in node.arms:
        patterns = [pattern for word in words for pattern in expander.case_patterns(word)]
        is_certain = is_literal(subject) and all(map(is_known, patterns)) and not node.falls_through
        fits = any(globs.matches(subject, pattern) for pattern in patterns)
        if has_matched or (is_certain and not fits):
            follow_unreached(walk, body, expander.state, frame)
        else:
            results.append(walk.node(body, expander.state, frame))
            takes_the_rest = STAR in patterns and not node.falls_through
            has_matched = is_certain or takes_the_rest
    if not has_matched:
        results.append(Result(expander.state, None))
    return join_results(walk.holes, results)
