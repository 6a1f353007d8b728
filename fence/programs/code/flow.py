"""Branches, loops and jumps. Where a test has no answer, both branches count."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from fence.programs.code import tree
from fence.programs.code.tree import Exit
from fence.programs.code.values import MOST_ITEMS, Leave, Record, Value
from fence.programs.code.variables import Scope
from fence.shell.state import State, join

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader

_STEPS_PER_LOOP = 15_000
_MOST_WHILE_ROUNDS = 50
# However late it is, a loop over a few names is followed to its end.
_FEW_ITEMS = 12
_STEPS_FOR_FEW_ITEMS = 150_000


def follow_block(reader: "Reader", node: tree.Block, scope: Scope) -> Value:
    if node.has_scope:
        scope = scope.inner(is_block=True)
    value = None
    for inner in node.nodes:
        value = reader.value(inner, scope)
    return value


def follow_jump(reader: "Reader", node: tree.Jump, scope: Scope) -> Value:
    value = reader.value(node.value, scope)
    if node.exit is Exit.RETURN and reader.calls:
        reader.calls[-1].returned.append(value)
    raise Leave(node.exit)


def follow_yield(reader: "Reader", node: tree.Yield, scope: Scope) -> Value:
    value = reader.value(node.value, scope)
    running = reader.calls[-1] if reader.calls else None
    if running and running.on_yield:
        running.on_yield(value)
    elif running and len(running.yielded) < MOST_ITEMS:
        running.yielded.append(value)
        reader.has_grown(running.yielded)
    return reader.unknown()


def follow_if(reader: "Reader", node: tree.If, scope: Scope) -> Value:
    test = reader.value(node.test, scope)
    answer = reader.truth(test)
    if answer is None:
        branches = [lambda: reader.value(node.then, scope), lambda: reader.value(node.otherwise, scope)]
        return _branches(reader, branches, test)
    return reader.value(node.then if answer else node.otherwise, scope)


def follow_logical(reader: "Reader", node: tree.Logical, scope: Scope) -> Value:
    left = reader.value(node.left, scope)
    answer = reader.truth(left)
    if node.operator == "??" and answer is not None:
        answer = not reader.is_unset(left)
    goes_on = node.operator == "and"
    if answer is not None:
        return reader.value(node.right, scope) if answer is goes_on else left

    results: list[Value] = []
    _branches(reader, [lambda: results.append(reader.value(node.right, scope)), lambda: None], left)
    # `unknown and False` is false, and `unknown or True` is true, whatever the unknown is.
    if results and node.operator == "and" and reader.truth(results[0]) is False:
        return False
    if results and node.operator == "or" and results[0] is True:
        return True
    return reader.merge([left, *results])


def _branches(reader: "Reader", branches: list[Callable[[], Value]], test: Value = None) -> Value:
    """What hangs on a script's unread options is not known to be reached, so only a refusal counts there."""
    call = reader.call
    reader.effects.sweeps.doubts += 1
    before = call.state
    is_reached = before.reached and not reader.is_unread_setting(test)
    values, exits, changes, states = [], [], [], []
    for branch in branches:
        call.state = before._replace(output=call.state.output, reached=is_reached)
        with reader.trail.branch() as changed:
            try:
                values.append(branch())
            except Leave as leave:
                exits.append(leave.exit)
                if leave.exit >= Exit.RAISE:
                    continue
        changes.append(changed)
        states.append(call.state)
    reader.trail.join(changes, reader.merge)
    has_changed = any(_differs(state, before) for state in states)
    after = (join(call.holes, *states) if has_changed else None) or before._replace(output=call.state.output)
    may_have_stopped = not is_reached and any(exit is not Exit.RAISE for exit in exits)
    reader.may_have_ended = reader.may_have_ended or (not is_reached and Exit.END in exits)
    call.state = after._replace(reached=before.reached and not may_have_stopped)
    if not values:
        raise Leave(min(exits))
    return reader.merge(values)


def _differs(one: State, other: State) -> bool:
    return one.disk is not other.disk or one.variables is not other.variables or one.cwd != other.cwd


def rounds(reader: "Reader", source: Value) -> Iterator[Value]:
    """The items to follow. If the steps run out, one unknown item stands for the rest."""
    items = reader.items(source)
    started = reader.steps
    for number, item in enumerate(items):
        is_short = len(items) <= _FEW_ITEMS and reader.steps < _STEPS_FOR_FEW_ITEMS and len(reader.calls) < 2
        is_late = reader.is_hurried or reader.steps - started > _STEPS_PER_LOOP
        if number and is_late and not is_short:
            yield reader.unknown(items[number:], legible=True)
            return
        yield item


def follow_for(reader: "Reader", node: tree.For, scope: Scope) -> Value:
    source = reader.value(node.source, scope)
    outer_doubts, reader.doubts_before_loop = reader.doubts_before_loop, reader.effects.sweeps.doubts
    try:
        for item in rounds(reader, source):
            reader.bind(node.target, item, scope)
            if not _goes_round(reader, node.body, scope):
                break
    finally:
        reader.doubts_before_loop = outer_doubts
    if not isinstance(source, list | Record):
        _forget_counts(reader, node.body, scope)
    return None


def follow_while(reader: "Reader", node: tree.While, scope: Scope) -> Value:
    started = reader.steps
    doubts = reader.effects.sweeps.doubts
    for _ in range(_MOST_WHILE_ROUNDS):
        answer = reader.truth(reader.value(node.test, scope))
        if answer is False or not _goes_round(reader, node.body, scope):
            if answer is not None:
                return None
            break
        reader.value(node.step, scope)
        may_have_left = isinstance(node.test, tree.Constant) and reader.effects.sweeps.doubts > doubts
        if answer is None or may_have_left or reader.is_hurried or reader.steps - started > _STEPS_PER_LOOP:
            break
    forget(reader, node, scope)
    return None


def follow_breakable(reader: "Reader", node: tree.Breakable, scope: Scope) -> Value:
    try:
        reader.value(node.body, scope)
    except Leave as leave:
        if leave.exit is not Exit.BREAK:
            raise
    return None


def _goes_round(reader: "Reader", body: tree.Node, scope: Scope) -> bool:
    try:
        reader.value(body, scope)
    except Leave as leave:
        if leave.exit > Exit.BREAK:
            raise
        return leave.exit is Exit.CONTINUE
    return True


def forget(reader: "Reader", node: tree.Node, scope: Scope, *, only_outer: bool = False) -> None:
    """This code may run in ways that are not followed, so nothing is known of the variables that it sets."""
    for assignment in reader.modules.assignments_in(node):
        if isinstance(assignment.target, tree.Name) and not (only_outer and assignment.declares):
            name = assignment.target.name
            holder = scope.holder(name)
            if holder and isinstance(holder.names[name], str | int | float | None):
                reader.trail.put(holder.names, name, reader.unknown(holder.names[name], legible=True))


def _forget_counts(reader: "Reader", body: tree.Node, scope: Scope) -> None:
    """One round has stood for any number of them."""
    for assignment in reader.modules.assignments_in(body):
        if isinstance(assignment.target, tree.Name):
            name = assignment.target.name
            holder = scope.holder(name)
            if holder and isinstance(holder.names[name], int | float):
                reader.trail.put(holder.names, name, reader.unknown())


def follow_try(reader: "Reader", node: tree.Try, scope: Scope) -> Value:
    try:
        _attempt(reader, node, scope)
    except Leave:
        reader.value(node.final, scope)
        raise
    return reader.value(node.final, scope)


def _attempt(reader: "Reader", node: tree.Try, scope: Scope) -> None:
    try:
        reader.value(node.body, scope)
    except Leave as leave:
        if leave.exit is not Exit.RAISE or node.handler is None:
            raise
        reader.value(node.handler, scope)
        return
    # What a project's script does after an error is not known to be reached.
    if node.handler and not reader.stored:
        handler = node.handler
        _branches(reader, [lambda: reader.value(handler, scope), lambda: None])
