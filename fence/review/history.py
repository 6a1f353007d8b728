"""What Fence would have said about past calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fence import agents
from fence.action import Action
from fence.guard import Judge
from fence.text.redaction import redact
from fence.verdict import Decision, Verdict

_EXAMPLES = 3


@dataclass
class Group:
    """The calls that got one verdict by one rule."""

    rule: str
    decision: Decision
    before: Decision | None = None
    """With a draft: what they get without it."""
    count: int = 0
    examples: list[str] = field(default_factory=list)


@dataclass
class Tally:
    decisions: Counter[Decision] = field(default_factory=Counter)
    by_agent: Counter[str] = field(default_factory=Counter)
    rules: dict[object, Group] = field(default_factory=dict)
    changes: dict[object, Group] = field(default_factory=dict)
    skipped_lines: int = 0
    problems: list[str] = field(default_factory=list)


def transcripts(judge: Judge, names: Sequence[str]) -> list[tuple[str, str]]:
    return [(name, path) for name in names for path in agents.load(name).transcripts(judge.env)]


def replay(found: Sequence[tuple[str, str]], judge: Judge, draft: Judge | None, progress: agents.Progress) -> Tally:
    tally = Tally()
    for name, actions in _calls(found, tally, progress):
        action, verdict = _worst(draft or judge, actions)
        tally.decisions[verdict.decision] += 1
        tally.by_agent[name] += 1
        if verdict.rule:
            _count(tally.rules, Group(verdict.rule, verdict.decision), action)
        if draft and (before := _worst(judge, actions)[1]).decision is not verdict.decision:
            rule = max(verdict, before, key=lambda each: each.decision.severity).rule or ""
            _count(tally.changes, Group(rule, verdict.decision, before.decision), action)
        tally.problems += [failure for failure in verdict.failures if failure not in tally.problems]
        del tally.problems[20:]
    return tally


def _calls(
    found: Sequence[tuple[str, str]], tally: Tally, progress: agents.Progress
) -> Iterator[tuple[str, list[Action]]]:
    for name, path in found:
        try:
            for actions in agents.load(name).past_calls(path, progress):
                if actions is None:
                    tally.skipped_lines += 1
                else:
                    yield name, actions
        except OSError as error:
            tally.problems.append(f"a transcript was skipped: {error}")


def _worst(judge: Judge, actions: list[Action]) -> tuple[Action, Verdict]:
    return max(((action, judge.check(action)) for action in actions), key=lambda pair: pair[1].decision.severity)


def _count(groups: dict[object, Group], like: Group, action: Action) -> None:
    group = groups.setdefault((like.rule, like.decision, like.before), like)
    group.count += 1
    if len(group.examples) < _EXAMPLES and (example := redact(action.subject)[:200]) not in group.examples:
        group.examples.append(example)
