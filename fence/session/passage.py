"""One held call, and the words in which it is put to the person or the agent."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fence.action import Action
from fence.calls import arguments
from fence.enforce import approvals, effects, mutations
from fence.enforce.enforcement import Answer, Approval, Enforcement, Outcome
from fence.enforce.mutations import Listed, Risk
from fence.policy.settings import Settings
from fence.text import wording
from fence.text.scrubbing import scrub_value, without_tokens
from fence.verdict import Decision, Finding, Verdict


@dataclass
class Passage:
    action: Action
    listed: Listed = field(default_factory=Listed)
    objections: Sequence[Finding] = ()
    """What the entry point itself has against it."""
    is_counted: bool = False
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    outcome: Outcome = Outcome(Decision.DENY, Verdict())  # noqa: RUF009
    is_mutation: bool = True
    is_previewed: bool = False
    redacts: frozenset[str] = frozenset()
    settings: Settings = Settings()  # noqa: RUF009
    effect: Sequence[str] = ()
    owed: Enforcement | None = None
    """Set until a read that is under way has been recorded."""
    failure: str | None = None

    @property
    def runs(self) -> bool:
        return not (self.outcome.decision.stops or self.is_previewed)

    @property
    def waits(self) -> bool:
        return self.outcome.decision is Decision.ASK

    @property
    def risk(self) -> Risk:
        return mutations.risk(self.action, self.outcome.verdict)

    @property
    def question(self) -> str:
        subject = wording.abridged(without_tokens(self.action.subject, self.settings.redact))
        given, (_, *why) = (
            wording.arguments(self.action, self.settings.redact, without_tokens),
            self.outcome.reason.split("\n"),
        )
        # What a request is for stands in its arguments already.
        effect = [line for line in self.effect if not line.startswith(effects.RESTATING)]
        return "\n".join([f"Fence asks: {subject}", *given, *_not_in(why, effect), *why])

    @property
    def refusal(self) -> str:
        """For the agent, when the call does not run."""
        if not self.is_previewed:
            return self.outcome.reason
        opening = f"Fence previewed this call, and did not run it. Risk: {self.risk}."
        effect = self.effect or [
            f"Calls {wording.printable(self.action.subject, 200)}.",
            *wording.arguments(self.action, self.settings.redact),
        ]
        closing = "Nothing has changed. The person may run it later, so plan on as if it will run, and do not retry."
        why = wording.lines(self.outcome.verdict)
        return "\n".join([opening, *_not_in(why, effect), *why, closing])

    def slim(self) -> "Passage":
        """Enough to treat a late result, without the arguments, which may be large."""
        named = arguments.strings({key: self.action.arguments.get(key) for key in ("path", *arguments.URLS)})
        action = replace(self.action, arguments={key: text[:200] for key, text in named}, metadata={})
        return Passage(action, id=self.id, redacts=self.redacts, settings=self.settings)

    def answer(self, approval: Approval) -> Answer:
        return Answer(approval, approvals.digest_of([self.action], self.outcome.verdict))

    def outgoing(self, value: Any, key: str = "") -> Any:
        """Arguments as the tool gets them."""
        return scrub_value(value, self.settings.redact, key) if "arguments" in self.redacts else value


def _not_in(reasons: Sequence[str], effect: Sequence[str]) -> list[str]:
    return [line for line in effect if not any(reason.startswith(line) for reason in reasons)]
