"""What Fence would have said about past calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from fence import agents
from fence.action import Action
from fence.guard import Judge
from fence.stakes import own_secrets
from fence.stakes.machine import Machine
from fence.system.portable import os
from fence.text.redaction import redact
from fence.text.secrets.finding import NOTHING_KNOWN, Known
from fence.verdict import Decision, Verdict

_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 200
_MOST_PROBLEMS = 20


class Transcript(NamedTuple):
    agent: str
    path: str


@dataclass
class Group:
    """The calls that got one verdict by one rule."""

    rule: str
    decision: Decision
    before: Decision | None = None
    """With a draft: what they get without it."""
    count: int = 0
    examples: list[str] = field(default_factory=list)


class Groups:
    def __init__(self, secrets: Known = NOTHING_KNOWN) -> None:
        self._secrets = secrets
        self._groups: dict[tuple[str, Decision, Decision | None], Group] = {}

    def add(self, action: Action, rule: str, decision: Decision, before: Decision | None = None) -> None:
        group = self._groups.setdefault((rule, decision, before), Group(rule, decision, before))
        group.count += 1
        if len(group.examples) < _MOST_EXAMPLES:
            example = redact(action.subject, self._secrets)[:_LONGEST_EXAMPLE]
            if example not in group.examples:
                group.examples.append(example)

    def total(self) -> int:
        return sum(group.count for group in self._groups.values())

    def ranked(self) -> list[Group]:
        """The most severe first, and among those the largest."""
        return sorted(self._groups.values(), key=lambda group: (-group.decision.severity, -group.count))


@dataclass
class Tally:
    transcripts: int
    decisions: Counter[Decision] = field(default_factory=Counter)
    by_agent: Counter[str] = field(default_factory=Counter)
    rules: Groups = field(default_factory=Groups)
    changes: Groups = field(default_factory=Groups)
    """The calls whose decision a draft changes."""
    skipped_lines: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def silent_percent(self) -> float:
        """Rounded down to a tenth, so that only all of the calls make 100."""
        per_thousand = int(1000 * self.decisions[Decision.ALLOW] / self.decisions.total())
        return per_thousand / 10

    def as_json(self) -> dict[str, Any]:
        return {
            "transcripts": self.transcripts,
            "calls": self.decisions.total(),
            "decisions": {decision: self.decisions[decision] for decision in Decision},
            "agents": self.by_agent,
            "skipped_lines": self.skipped_lines,
            "rules": [asdict(group) for group in self.rules.ranked()],
            "changes": [asdict(group) for group in self.changes.ranked()],
        }


def find_transcripts(judge: Judge, agent: str | None) -> list[Transcript]:
    """Of one agent, or of all."""
    names = [agent] if agent else list(agents.AGENTS)
    return [Transcript(name, path) for name in names for path in agents.load(name).transcripts(judge.env)]


def total_bytes(transcripts: Sequence[Transcript]) -> int:
    return sum(os.path.getsize(each.path) for each in transcripts if os.path.exists(each.path))


def replay(transcripts: Sequence[Transcript], judge: Judge, draft: Judge | None, progress: agents.Progress) -> Tally:
    """With a draft, its verdicts are the ones that are counted, and `judge` gives those to compare them with."""
    secrets = own_secrets.known(Machine(os.getcwd(), judge.env))
    tally = Tally(len(transcripts), rules=Groups(secrets), changes=Groups(secrets))
    for agent, actions in _past_calls(transcripts, tally, progress):
        action, verdict = _worst(draft or judge, actions)
        tally.decisions[verdict.decision] += 1
        tally.by_agent[agent] += 1
        if verdict.rule:
            tally.rules.add(action, verdict.rule, verdict.decision)
        if draft:
            _, before = _worst(judge, actions)
            _note_change(tally, action, before, verdict)
        tally.problems += [failure for failure in verdict.failures if failure not in tally.problems]
        del tally.problems[_MOST_PROBLEMS:]
    return tally


def _past_calls(
    transcripts: Sequence[Transcript], tally: Tally, progress: agents.Progress
) -> Iterator[tuple[str, list[Action]]]:
    """Each call's agent and parts. What cannot be read is noted in the tally."""
    for agent, path in transcripts:
        try:
            for actions in agents.load(agent).past_calls(path, progress):
                if actions is None:
                    tally.skipped_lines += 1
                else:
                    yield agent, actions
        except OSError as error:
            tally.problems.append(f"a transcript was skipped: {error}")


def _worst(judge: Judge, actions: list[Action]) -> tuple[Action, Verdict]:
    """The part of a call that gets the most severe verdict."""
    judged = ((action, judge.check(action)) for action in actions)
    return max(judged, key=lambda pair: pair[1].decision.severity)


def _note_change(tally: Tally, action: Action, before: Verdict, after: Verdict) -> None:
    if after.decision is not before.decision:
        stricter = max(before, after, key=lambda verdict: verdict.decision.severity)
        tally.changes.add(action, stricter.rule or "", after.decision, before.decision)
