"""What a proxy knows about one server and one session with it."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from fence.action import Action, Kind
from fence.audit.trail import action_digest
from fence.calls import arguments
from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Answer, Listed, Ruling, ToolCall
from fence.mcp import wire
from fence.mcp.asking import OpenQuestion
from fence.mcp.own_listing import OwnListing
from fence.mcp.recent import Recent
from fence.mcp.watching import Page, Watch, Watched
from fence.mcp.wire import Message
from fence.policy import layers
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.system.portable import os
from fence.system.spelling import real_path
from fence.verdict import Verdict

GATED = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
"""Each method, and the parameter that names what it is about."""
_MOST_TOOLS = 5000
_MOST_REMEMBERED = 1000
_MOST_REQUESTS_FOR_ROOTS = 10
_TOOLS_THAT_MAKE_A_PREFIX = 3
_LONGEST_KEPT_ARGUMENT = 200
_UNLISTED = Listed()
_SECONDS_TO_CLOSE = 0.5
_SECONDS_BETWEEN_LOOKS = 0.01


class Round(NamedTuple):
    """A call that the server answered with a request for input, and that the client will repeat."""

    answer: Answer | None
    deadline: float
    cwd: str
    started_in: str | None


def roots_in(request: Message) -> list[Message]:
    """A modern client sends its roots with the call that the server wanted them for."""
    responses = wire.part(wire.part(request, "params"), "inputResponses").values()
    return [response for response in responses if isinstance(response, dict) and "roots" in response]


def identity_of(call: ToolCall) -> str:
    """The same in each round of a call, though roots may move its folder between two."""
    return action_digest([replace(call.action, cwd="")])


def slimmed(ruling: Ruling) -> Ruling:
    """Enough to treat a late result. Of the arguments, which may be large, only a path and URLs stay."""
    sources = {key: ruling.action.arguments.get(key) for key in ("path", *arguments.URLS)}
    kept = {key: text[:_LONGEST_KEPT_ARGUMENT] for key, text in arguments.strings(sources)}
    action = replace(ruling.action, arguments=kept, metadata={})
    call = ToolCall([action], ruling.call.id)
    slim = Ruling(call, ruling.fate, Verdict(), redacts=ruling.redacts, observed_in=ruling.observed_in)
    return slim._replace(settings=ruling.settings, secrets=ruling.secrets)


class Gate:
    def __init__(
        self, enforcer: Enforcer, agent: str, tell: Callable[[str], None], watched: Watched, cwd: str | None = None
    ) -> None:
        """`cwd` is where the server starts a relative path. Without it, that is the first folder it serves."""
        self.enforcer = enforcer
        self.agent = agent
        self.tell = tell
        self._given_cwd = cwd
        self.id = os.urandom(8).hex()
        self.can_elicit = False
        """For a legacy client, which says so once."""
        self.redacts = False
        """Once a result is to be redacted, so is whatever cannot be tied to a call."""
        self.latest: Ruling | None = None
        self.tasks = Recent[str, Ruling](_MOST_REMEMBERED)
        self.rounds = Recent[str, Round](_MOST_REMEMBERED)
        self.asked_for_roots = Recent[wire.Id, bool](_MOST_REQUESTS_FOR_ROOTS)
        self.questions: dict[str, OpenQuestion] = {}
        self.expired = Recent[str, str](_MOST_REMEMBERED)
        """The refusals for modern clients that answer too late."""
        self.watch = Watch(watched, enforcer, self.action, tell)
        self.own_listings = Recent[str, OwnListing](_MOST_REMEMBERED)
        """By the id of the request that is open."""
        self.announces_changes = False
        """Whether a legacy server has said that it tells the client when its tools change."""
        self._tools: dict[str, Listed] = {}
        self._roots_lock = threading.RLock()
        """Modern clients share one gate, and each call must be judged under the roots that it brought."""
        self._choose_folders()

    def _choose_folders(self) -> None:
        """Sets where relative paths start, and where the workspace is looked for."""
        here = os.getcwd()
        if self._given_cwd:
            self.cwd = self._given_cwd
        elif self.enforcer.served:
            self.cwd = self.enforcer.served[0]
        else:
            self.cwd = here
        self.started_in = here if self._is_in_the_project(here) else self.cwd

    def _is_in_the_project(self, folder: str) -> bool:
        """A desktop app starts its servers in `/` or the home folder, which say nothing about the work."""
        machine = Machine(folder, self.enforcer.judge.env)
        if any(layers.project_files(machine)):
            return True
        # Nothing in a temp folder is saved, unless that folder is the workspace.
        if machine.work_tree(folder) and not is_scratch(machine, self.cwd):
            return True
        return machine.workspace is not None and within(self.cwd, machine.workspace)

    def for_new_session(self) -> "Gate":
        enforcer = Enforcer(self.enforcer.judge, self.enforcer.terms, self.enforcer.counters)
        return Gate(enforcer, self.agent, self.tell, self.watch.watched, self._given_cwd)

    def close(self) -> None:
        """Ends every open question, and waits until each is on record."""
        for question in list(self.questions.values()):
            question.cancel()
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        while self.questions and time.monotonic() < deadline:
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def note_roots(self, roots: object) -> None:
        """A server that asks for the client's roots serves those in place of its own folders."""
        uris = [uri for uri in arguments.texts(roots, ("uri",)) if uri.startswith("file://")]
        paths = [unquote(uri.removeprefix("file://")) for uri in uris]
        folders = [real_path(path) for path in paths if os.path.isdir(path)]
        with self._roots_lock:
            if folders and folders != self.enforcer.served:
                self.enforcer.served = folders
                self._choose_folders()

    def action(self, name: str, given: Message, metadata: Message | None = None) -> Action:
        return Action(
            Kind.TOOL_CALL,
            name,
            cwd=self.cwd,
            started_in=self.started_in,
            agent=self.agent,
            session_id=self.id,
            arguments=given,
            metadata=metadata or {},
        )

    def call_in(self, request: Message) -> ToolCall:
        """The call that a gated request makes."""
        with self._roots_lock:
            if roots := roots_in(request):
                self.note_roots(roots)
            return self._call_in(request)

    def _call_in(self, request: Message) -> ToolCall:
        """For a prompt or a resource, the method stands as the tool."""
        method = request["method"]
        params = wire.part(request, "params")
        naming_key = GATED[method]
        name = params.get(naming_key)
        given = params.get("arguments")
        if not isinstance(name, str) or not name or not isinstance(given, dict | None):
            problem = f"its {naming_key} must be text, and its arguments an object"
            raise wire.Malformed(wire.BAD_PARAMS, problem, request["id"])
        if method != "tools/call":
            about: Message = {naming_key: name}
            if given:
                about["arguments"] = given
            return ToolCall([self.action(method, about)])
        if name in GATED:
            raise wire.Malformed(wire.BAD_PARAMS, "rules could not tell this tool from the method", request["id"])
        action = self.action(name, given or {}, _own_metadata(params))
        return ToolCall([action], listed=self._tools.get(name, _UNLISTED))

    def forget_tools(self) -> None:
        self._tools = {}
        self.watch.forget()

    def visible(self, page: Page) -> list[Any]:
        """Notes one page of tools, and returns it without what is held back or denied outright."""
        annotations = {}
        for tool in page.tools:
            name = wire.name_of(tool)
            if name is not None:
                annotations[name] = wire.part(tool, "annotations")
        self._note_tools(annotations)
        hidden = {name for name in annotations if name and self.enforcer.hides(self.action(name, {}))}
        return [tool for tool in self.watch.shown(page) if wire.name_of(tool) not in hidden]

    def _note_tools(self, page: Mapping[str, Message]) -> None:
        """`page` has each tool's annotations by its name."""
        annotations = {}
        if len(self._tools) < _MOST_TOOLS:
            annotations = {name: listed.annotations for name, listed in self._tools.items()}
        annotations.update(page)
        prefixes = _shared_prefixes(annotations)
        self._tools = {name: Listed(annotations[name], prefixes.get(name, "")) for name in annotations}


def _own_metadata(params: Message) -> Message:
    """What the client sends beside the arguments, without the protocol's keys."""
    metadata = wire.part(params, "_meta")
    return {key: value for key, value in metadata.items() if not key.startswith("io.modelcontextprotocol/")}


def _shared_prefixes(names: Iterable[str]) -> dict[str, str]:
    """The first word of each name, where several names start with that word."""
    first_words = {}
    for name in names:
        if words := arguments.words(name):
            first_words[name] = words[0]
    counts = Counter(first_words.values())
    return {name: word for name, word in first_words.items() if counts[word] >= _TOOLS_THAT_MAKE_A_PREFIX}
