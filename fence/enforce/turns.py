"""What happens at the person's prompt, and at the end of the agent's turn."""

from fence.enforce import masking, observing, remembering, tally
from fence.enforce.enforcer import Case
from fence.enforce.memory import Event
from fence.enforce.observing import News


def start(case: Case) -> News:
    # A loss that is found only now belongs to the turn before.
    news = observing.turn_starts(case)
    remembering.turn_starts(case)
    return news


def end(case: Case) -> str:
    """Returns what the person should see. Anything for the model would start it again."""
    lines = [observing.turn_ends(case).for_the_person]
    if case.memory:
        lines += [*masking.untold(case.memory), tally.summary(case.memory)]
        if any(lines):
            case.memory.note(Event.SUMMARY)
    return "\n".join(filter(None, lines))
