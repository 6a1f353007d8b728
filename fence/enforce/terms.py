"""The few ways in which the entry points differ, and what they hand in and get back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from fence.action import Action
from fence.agents import Labels, Masking
from fence.policy.settings import Settings
from fence.system.portable import os
from fence.text.secrets.finding import NOTHING_KNOWN, Known
from fence.verdict import Decision, Finding, Verdict

if TYPE_CHECKING:
    from fence.enforce.ledger import Ledger
    from fence.enforce.recording import Record

SECONDS_TO_APPROVE = 120.0


class Asker(Enum):
    """Who puts a question to the person."""

    AGENT = auto()
    """The agent does, and never tells Fence the answer."""
    FENCE = auto()
    """The entry point does, and then hands the call in again with the answer."""
    NOBODY = auto()
    """The call is refused with a code for `fence allow`."""


class Mode(Enum):
    """What becomes of a call that no rule refuses."""

    REAL = auto()
    """It runs, after a yes if a rule asks for one."""
    CONFIRMED = auto()
    """Each change also waits for a yes."""
    PREVIEWED = auto()
    """A change is shown and not run, so there is nothing to ask, save or count."""
    REHEARSED = auto()
    """Every call runs, even a refused one, and its verdict is only recorded."""


class Terms(NamedTuple):
    """How one entry point enforces. They hold for all its calls."""

    source: str
    """Its name in the audit log."""
    asker: Asker
    mode: Mode = Mode.REAL
    hooked_agent: str | None = None
    """Set for a hook, which only advises the agent. Every other entry point holds the call itself."""
    taint: bool = False
    masks: bool = False
    """Secrets in results are masked."""
    approval_timeout: float = SECONDS_TO_APPROVE
    ledger: "Ledger | None" = None
    records_reads_later: bool = False
    """A silent read is recorded while the server works on it, and `after` waits for that."""
    stays: bool = False
    """The process will see more calls, so it pays to watch the workspace."""
    is_embedded: bool = False
    """The process is somebody else's program."""

    @property
    def holds_the_call(self) -> bool:
        """Where Fence holds the call, it also sees the result, and a failure of its own refuses the call."""
        return self.hooked_agent is None


class Approval(StrEnum):
    PROMPTED = "prompted"
    """The question was put, and the answer is not known."""
    GRANTED = "granted"
    REFUSED = "refused"
    """There was nobody to ask."""
    DECLINED = "declined"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"


class Answer(NamedTuple):
    approval: Approval
    digest: str
    """Of the call and the findings that were shown."""


class Listed(NamedTuple):
    """What a server says about a tool. It can make a read a change, and never the reverse."""

    annotations: Mapping[str, object] = {}
    prefix: str = ""
    """A first word that many of the server's tools share."""


def _no_reason_to_doubt() -> Masking:
    return Masking.ALWAYS


def _always() -> bool:
    return True


@dataclass(frozen=True)
class ToolCall:
    """One call, as an entry point hands it in."""

    actions: Sequence[Action]
    """Its parts, such as the files of a patch. It runs whole or not at all."""
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    """The same each time that this call is handed in, so that nothing is recorded or used up twice."""
    listed: Listed = Listed()  # noqa: RUF009
    labels: Labels = Labels()  # noqa: RUF009
    objections: Sequence[Finding] = ()
    """What the entry point itself has against it."""
    answer: Answer | None = None
    is_counted: bool = False
    """Set for a later round of a call that has already been counted against its limits."""
    can_ask_now: Callable[[], bool] = _always
    """Whether a terminal or a form is free, or the agent would show this question."""
    masking: Callable[[], Masking] = _no_reason_to_doubt
    """Whether this call's result will reach the entry point, and can be replaced there."""
    is_awaited: Callable[[], bool] = _always
    """False once another attempt at the call has taken over."""

    @property
    def action(self) -> Action:
        return self.actions[0]


class Abandoned(BaseException):
    """Ends an attempt at a call that another has taken over. Only that one uses up approvals and writes the record."""


class Fate(Enum):
    RUNS = auto()
    ASKED = auto()
    PREVIEWED = auto()
    REFUSED = auto()


class Ruling(NamedTuple):
    """What `before` decides about a call."""

    call: ToolCall
    fate: Fate
    verdict: Verdict
    reason: str = ""
    """Why the call is asked about or refused, for the agent."""
    notice: str = ""
    """For the person."""
    context: str = ""
    """For the model, about a loss that was noticed only now."""
    approval: Approval | None = None
    settings: Settings = Settings()
    secrets: Known = NOTHING_KNOWN
    is_mutation: bool = True
    effect: Sequence[str] = ()
    """What it would do, in concrete terms, where that is shown or kept."""
    redacts: frozenset[str] = frozenset()
    """Where rules want its secrets taken out: `arguments`, `results` or both."""
    owed: "Record | None" = None
    """Set if its record is still to be written."""
    observed_in: Sequence[str] = ()
    """The workspaces in which `after` has to look for losses."""
    told: Sequence[str] = ()
    """The paths and commits of whose loss `notice` speaks."""

    @property
    def action(self) -> Action:
        return self.call.action

    @property
    def runs(self) -> bool:
        return self.fate is Fate.RUNS

    @property
    def waits(self) -> bool:
        return self.fate is Fate.ASKED

    @property
    def decision(self) -> Decision:
        """As an agent's hook is told it."""
        if self.fate is Fate.ASKED:
            return Decision.ASK
        if self.fate is Fate.REFUSED:
            return Decision.DENY
        return Decision.ALLOW

    def answer(self, approval: Approval) -> Answer:
        from fence.enforce import approvals

        return Answer(approval, approvals.digest_of(self.call.actions, self.verdict))

    def answered(self, approval: Approval) -> ToolCall:
        """The call to hand in again, once the person has said something."""
        return replace(self.call, answer=self.answer(approval))
