"""The words in which a held call is put to the person, or refused to the agent."""

from collections.abc import Sequence

from fence.enforce import effects, mutations
from fence.enforce.deciding import ASKS
from fence.enforce.terms import Fate, Ruling
from fence.text import wording
from fence.text.redaction import without_tokens

_LONGEST_NAME = 200


def question(ruling: Ruling) -> str:
    action = ruling.action
    secrets = ruling.secrets
    subject = wording.abridged(without_tokens(action.subject, secrets))
    given = wording.arguments(action, secrets, without_tokens)
    why = ruling.reason.removeprefix(ASKS).strip().split("\n")
    # A line that only restates the arguments would show them twice.
    effect = [line for line in ruling.effect if not line.startswith(effects.RESTATING)]
    return "\n".join([f"{ASKS} {subject}", *given, *_merged(effect, why)])


def refusal(ruling: Ruling) -> str:
    """For the agent, when the call does not run."""
    if ruling.fate is not Fate.PREVIEWED:
        return ruling.reason
    action = ruling.action
    opening = f"Fence previewed this call, and did not run it. Risk: {mutations.risk(action, ruling.verdict)}."
    effect = ruling.effect
    if not effect:
        effect = [
            f"Calls {wording.printable(action.subject, _LONGEST_NAME)}.",
            *wording.arguments(action, ruling.secrets),
        ]
    closing = "Nothing has changed. The person may run it later, so plan on as if it will run, and do not retry."
    why = wording.lines(ruling.verdict)
    return "\n".join([opening, *_merged(effect, why), closing])


def _merged(effect: Sequence[str], reasons: Sequence[str]) -> list[str]:
    """The effect and then the reasons, without the lines of the effect that a reason starts with."""
    lines = []
    for line in effect:
        if not any(reason.startswith(line) for reason in reasons):
            lines.append(line)
    return [*lines, *reasons]
