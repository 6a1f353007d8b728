"""What an ask, a refusal or a notice says, in four lines at most. The first may be shown alone, so it has the loss."""

from collections.abc import Sequence
from typing import NamedTuple

from fence.policy.layers import BUILT_IN
from fence.stakes.preview import some
from fence.text import wording
from fence.text.wording import printable
from fence.verdict import Decision, Finding, Verdict

_MOST_LINES = 4
_LONGEST_LOSS = 200
_LONGEST_FURTHER_LOSSES = 160
_LONGEST_LINE = 400


class Undo(NamedTuple):
    """What may be promised about a verdict's objections."""

    sentence: str = ""
    settles: Sequence[Finding] = ()
    """Those that are no more than a loss which the snapshot holds."""


def compose(opening: str, verdict: Verdict, undo: Undo = Undo(), *, hint: str = "", closing: str = "") -> str:  # noqa: B008
    """`hint` follows the rule's id, and `closing` has the last line."""
    if not verdict.objections:
        return "\n".join(filter(None, [opening.removesuffix(":") + ".", closing]))
    first, *others = _gravest_first(verdict, undo)
    is_settled = first in undo.settles
    heading = f"{opening} {_loss_of(first)}"
    message = ""
    # A built-in rule's message says that the loss is for good, which a snapshot makes untrue.
    if first.preview and not (is_settled and first.layer == BUILT_IN):
        message = first.message
    if first.decision is Decision.DENY and len(f"{heading} {message}") <= _LONGEST_LOSS:
        heading, message = f"{heading} {message}".strip(), ""
    lines = [printable(heading, _LONGEST_LOSS if first.preview else _LONGEST_LINE)]
    if others:
        lines.append(_also(others))

    why = f"{message} {undo.sentence}".strip()
    advice = ""
    if first.instead and not (is_settled and first.decision is Decision.WARN):
        advice = f"instead: {first.instead}"

    rule_ids = dict.fromkeys(finding.rule for finding in (first, *others))
    rule = f"rule: {some(list(rule_ids))}"
    if hint:
        rule += f" ({hint})"
    room = _MOST_LINES - len(lines)
    rest = list(filter(None, [why, rule, advice, closing]))
    if len(rest) > room and why and not hint:
        rest = list(filter(None, [f"{rule} ({why.removesuffix('.')})", advice, closing]))
    if len(rest) > room:
        rest.remove(advice)
    return "\n".join([*lines, *(printable(line, _LONGEST_LINE) for line in rest)])


def _gravest_first(verdict: Verdict, undo: Undo) -> list[Finding]:
    """Only those that decide the verdict, and first what cannot come back."""
    deciding = [finding for finding in wording.distinct(verdict) if finding.decision is verdict.decision]
    return sorted(deciding or verdict.objections, key=lambda finding: finding in undo.settles)


def _loss_of(finding: Finding) -> str:
    loss = finding.preview or finding.message or f"The rule {finding.rule} matches."
    return f"{loss} {finding.route}".strip()


def _also(findings: Sequence[Finding]) -> str:
    line = "Also:"
    for told, finding in enumerate(findings):
        longer = f"{line} {printable(_loss_of(finding), _LONGEST_FURTHER_LOSSES)}"
        if told and len(longer) > _LONGEST_FURTHER_LOSSES:
            return f"{line} And {len(findings) - told} more; see `fence explain`."
        line = longer
    return line
