"""The secrets that past results have shown to a model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from fence import agents
from fence.calls import arguments
from fence.review.history import Transcript
from fence.stakes import own_secrets
from fence.stakes.machine import Machine
from fence.text.secrets import finding
from fence.text.secrets.found import OWN, PRIVATE_KEY, Found

_MOST_SECRETS = 1000
_MOST_TRANSCRIPTS_NAMED = 5


@dataclass
class Exposed:
    name: str
    kind: str
    results: int = 0
    transcripts: list[str] = field(default_factory=list)


def in_transcripts(transcripts: Sequence[Transcript], machine: Machine) -> list[Exposed]:
    """Those that are still in use on this machine come first."""
    known = own_secrets.known(machine)
    by_value: dict[str, Exposed] = {}
    for agent, path in transcripts:
        adapter = agents.load(agent)
        if not agents.shows_results(adapter):
            continue
        # A transcript that cannot be read has been reported along with its calls.
        with suppress(OSError):
            for result in adapter.past_results(path):
                text = "\n".join(text for _, text in arguments.strings(result))
                # A key is found line by line.
                found = {_identity(text, each): each for each in finding.find(text, known)}
                for value, secret in found.items():
                    if value in by_value or len(by_value) < _MOST_SECRETS:
                        exposed = Exposed(own_secrets.described(secret, machine), secret.kind)
                        _count(by_value.setdefault(value, exposed), path)
    return sorted(by_value.values(), key=lambda exposed: (exposed.kind != OWN, -exposed.results))


def _identity(text: str, found: Found) -> str:
    if found.name == PRIVATE_KEY:
        return found.name + found.origin
    return text[found.start : found.end]


def _count(exposed: Exposed, transcript: str) -> None:
    exposed.results += 1
    if transcript not in exposed.transcripts and len(exposed.transcripts) < _MOST_TRANSCRIPTS_NAMED:
        exposed.transcripts.append(transcript)
