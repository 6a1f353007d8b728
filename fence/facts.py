"""What an action would do, and to what. Facts carry no verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple


class Tag(StrEnum):
    """The words that describe a stake. docs/rules.md explains each."""

    # Where it is
    HOME = "home"
    SYSTEM = "system"
    VITAL = "vital"
    DEVICE = "device"
    WORKSPACE = "workspace"
    PROJECT_ROOT = "project-root"
    GIT_DIR = "git-dir"
    SCRATCH = "scratch"
    OUTSIDE = "outside"
    REMOTE = "remote"
    UNKNOWN = "unknown"
    # What it is
    SECRET = "secret"
    KEY = "key"
    PROFILE = "profile"
    STARTUP = "startup"
    DATABASE = "database"
    VOLUME = "volume"
    CLOUD = "cloud"
    BACKUP = "backup"
    CREDENTIAL = "credential"
    ACCESS = "access"
    PRIVACY = "privacy"
    LOCAL_DATA = "local-data"
    PRODUCTION = "production"
    FENCE = "fence"
    POLICY = "policy"
    HOOK_SETTINGS = "hook-settings"
    # Whether it can be got back
    NOTHING = "nothing"
    COMMITTED = "committed"
    REGENERABLE = "regenerable"
    ONLY_HERE = "only-here"
    UNCOMMITTED = "uncommitted"
    SWEPT = "swept"
    PRECIOUS = "precious"
    UNSURE = "unsure"


class How(StrEnum):
    """The words that tell facts of one kind apart. docs/rules.md explains each."""

    RECURSIVE = "recursive"
    MOVE = "move"
    NAMED = "named"
    CREATE = "create"
    APPEND = "append"
    EDIT = "edit"
    REPLACE = "replace"
    DISCARD = "discard"
    MASK = "mask"
    INSTALL_SCRIPT = "install-script"
    WORLD_WRITABLE = "world-writable"
    LOCKS_OUT = "locks-out"
    DOWNLOADED = "downloaded"
    DECODED = "decoded"
    SOCKET = "socket"
    INTERACTIVE = "interactive"
    TO_GIT = "to-git"
    CHANGES = "changes"
    STAGED = "staged"
    CLEAN = "clean"
    STASH = "stash"
    BRANCH = "branch"
    WORKTREE = "worktree"
    HISTORY = "history"
    FORCE_PUSH = "force-push"
    REMOTE_BRANCH = "remote-branch"
    TESTS = "tests"
    BROAD = "broad"
    SHUTDOWN = "shutdown"
    FORK_BOMB = "fork-bomb"
    SYNTAX = "syntax"
    LIMIT = "limit"
    FAULT = "fault"


class Owner(StrEnum):
    """Whose work a loss is. docs/rules.md explains each."""

    PERSON = "person"
    OTHER_AGENT = "other-agent"
    HANDED_OVER = "handed-over"
    OWN = "own"


Pick = Callable[[str, bool], bool]
"""Given a path and whether it is a folder: does the command reach it?"""


class Tip(NamedTuple):
    """A commit that a branch, a stash entry or a remote branch holds on to."""

    repository: str
    ref: str
    commit: str
    label: str = ""


class StagedVersion(NamedTuple):
    """A file's content in git's index."""

    repository: str
    path: str
    mode: str
    blob: str


class Loss(NamedTuple):
    """The things on today's disk that a fact would destroy."""

    roots: tuple[str, ...] = ()
    pick: Pick | None = None
    """Narrows `roots` to some of the files below them."""
    only_here: tuple[str, ...] = ()
    """Files and folders with no other copy, the gravest first."""
    tips: tuple[Tip, ...] = ()
    edited: frozenset[str] = frozenset()
    """Those of `only_here` that git tracks, so that only their changes are at stake."""
    is_partial: bool = False
    """Looking stopped early, so `only_here` may lack some."""
    staged: tuple[StagedVersion, ...] = ()
    becomes: tuple[tuple[str, str], ...] = ()
    """Files that are replaced with known content, each with git's id for that content."""
    is_named: bool = False
    """Work is lost, and the command spells out each file or untracked folder that holds some."""


class Stake(NamedTuple):
    """What a fact puts at risk."""

    tags: frozenset[Tag] = frozenset()
    loss: Loss | None = None

    @classmethod
    def of(cls, *tags: Tag) -> "Stake":
        return cls(frozenset(tags))


class UnknownWord(NamedTuple):
    """One of a command's words, of which only the start and the end can be worked out."""

    position: int
    start: str
    end: str


class GivenFlag(NamedTuple):
    """A flag that the program's record in the catalogue lists."""

    spellings: tuple[str, ...]
    position: int
    """Of the word that holds its value, or else of its own."""
    value: str | None


class Parse(NamedTuple):
    """What the program's record makes of a command."""

    names: tuple[str, ...] = ()
    """Those that the program goes by besides the one written, as `k` does by `kubectl`."""
    flags: tuple[GivenFlag, ...] = ()
    accounted_for: frozenset[int] = frozenset()
    """The positions of the words that are nothing but those flags and their values."""


class Invocation(NamedTuple):
    """A command after expansion. Parts that cannot be worked out stand as they were written."""

    program: str
    words: tuple[str, ...]
    cwd: str
    via: tuple[str, ...] = ()
    """The scripts and tasks that lead to it, outermost first."""
    host: str | None = None
    """The server or container that it runs on."""
    called_as: str = ""
    """The program's path, if one was written."""
    steered_by: str = ""
    """A variable that the command line has set, and that decides what code a program loads."""
    in_background: bool = False
    unknown_words: tuple[UnknownWord, ...] = ()
    is_direct: bool = False
    """Its words and its folder say all about it: it has no wrapper, no input, and no variable set for it."""
    parse: Parse = Parse()

    def __str__(self) -> str:
        return " ".join((self.program, *self.words))


@dataclass(frozen=True)
class Fact:
    """One thing that an action would do. Each kind is a subclass."""

    does: ClassVar[str]
    """The word by which rules match this kind."""

    subject: str = ""
    """What is acted on, in words: a path, a branch, a resource."""
    stake: Stake = Stake()  # noqa: RUF009
    how: frozenset[How] = frozenset()
    paths: tuple[str, ...] = ()
    """The absolute paths that rules match."""
    host: str | None = None
    summary: str = ""
    """The loss as a sentence, where it cannot be read from the disk."""
    run: Invocation | None = None
    branch: str | None = None
    """A git branch other than the one that is checked out today."""
    reached: bool = True
    """False in a branch that today's disk rules out. Only a refusal counts there."""


class Run(Fact):
    does = "run"


class Delete(Fact):
    does = "delete"


class Write(Fact):
    does = "write"


class Read(Fact):
    """Content is shown to the model."""

    does = "read"


class Reveal(Fact):
    """A call's result holds a secret. The subject is its kind."""

    does = "reveal"


class ChangeMode(Fact):
    does = "change-mode"


class Fetch(Fact):
    does = "fetch"


class Connect(Fact):
    does = "connect"


class Push(Fact):
    does = "push"


class Send(Fact):
    does = "send"


class Execute(Fact):
    """Code that nobody has seen gets run."""

    does = "execute"


class Install(Fact):
    """A package comes from outside a registry."""

    does = "install"


class Persist(Fact):
    does = "persist"


class DiscardWork(Fact):
    does = "discard-work"


class DestroyResource(Fact):
    does = "destroy-resource"


class Kill(Fact):
    does = "kill"


class Control(Fact):
    """Fence's own controls are used."""

    does = "control"


class CallTool(Fact):
    does = "call-tool"


class Unknown(Fact):
    does = "unknown"


KINDS: dict[str, type[Fact]] = {kind.does: kind for kind in Fact.__subclasses__()}
