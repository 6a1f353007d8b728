"""What a proxy knows about one server and one session with it."""

import os
import re
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import unquote

from fence.action import Action, Kind
from fence.calls import arguments
from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Answer, Listed, Ruling, ToolCall
from fence.mcp import wire
from fence.mcp.asking import OpenQuestion
from fence.mcp.wire import Message
from fence.policy import layers
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.stakes.places import is_scratch
from fence.verdict import Verdict

GATED = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
"""Each method, and the parameter that names what it is about."""
_MOST_TOOLS = 5000
_SHARED_BY = 3
_UNLISTED = Listed()
_SECONDS_TO_CLOSE = 0.5
_RUNS_A_FOLDER = re.compile(r"node|python[\d.]*|bun|deno|npx|uvx")
Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """A table that forgets its oldest entries."""

    def __init__(self, most: int) -> None:
        self._most, self._entries, self._lock = most, OrderedDict[Key, Value](), threading.Lock()

    def put(self, key: Key, value: Value) -> Key | None:
        """Returns the key that was forgotten to make room."""
        with self._lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
            return self._entries.popitem(last=False)[0] if len(self._entries) > self._most else None

    def get(self, key: Key) -> Value | None:
        return self._entries.get(key)

    def pop(self, key: Key) -> Value | None:
        with self._lock:
            return self._entries.pop(key, None)

    def values(self) -> list[Value]:
        with self._lock:
            return list(self._entries.values())


class Round(NamedTuple):
    """A call that the server answered with a request for input, and that the client will repeat."""

    answer: Answer | None
    deadline: float


def slim(ruling: Ruling) -> Ruling:
    """Enough to treat a late result, without the arguments, which may be large."""
    named = arguments.strings({key: ruling.action.arguments.get(key) for key in ("path", *arguments.URLS)})
    action = replace(ruling.action, arguments={key: text[:200] for key, text in named}, metadata={})
    call = ToolCall([action], ruling.call.id)
    return Ruling(call, ruling.fate, Verdict(), redacts=ruling.redacts, settings=ruling.settings)


def served_folders(command: Sequence[str]) -> list[str]:
    """The folders that a server's command line names, other than the server's own code."""
    program, *words = command or [""]
    operands = [word.partition("=")[2] if word.startswith("--") else word for word in words]
    operands = [os.path.expanduser(word) for word in operands if word and not word.startswith("-")]
    is_launcher = _RUNS_A_FOLDER.fullmatch(os.path.basename(program))
    return [os.path.realpath(word) for word in operands[1 if is_launcher else 0 :] if os.path.isdir(word)]


class Gate:
    def __init__(self, enforcer: Enforcer, agent: str, tell: Callable[[str], None], cwd: str | None = None) -> None:
        """`cwd` is where the server starts a relative path. Without it, that is the first folder it serves."""
        self.enforcer, self.agent, self.tell, self._cwd = enforcer, agent, tell, cwd
        self.id = os.urandom(8).hex()
        self.can_elicit = False
        """For a legacy client, which says so once."""
        self.redacts = False
        """Once a result is to be redacted, so is whatever cannot be tied to a call."""
        self.latest: Ruling | None = None
        self.tasks = Recent[str, Ruling](1000)
        self.rounds = Recent[str, Round](1000)
        self.asked_for_roots = Recent[wire.Id, bool](10)
        self.questions: dict[str, OpenQuestion] = {}
        self.expired = Recent[str, str](1000)
        """The refusals for modern clients that answer too late."""
        self._tools: dict[str, Listed] = {}
        self._place()

    def _place(self) -> None:
        here, served = os.getcwd(), self.enforcer.served
        self.cwd = self._cwd or (served[0] if served else here)
        machine = Machine(here, self.enforcer.judge.env)
        # A desktop app starts its servers in `/` or the home folder, which say nothing about the work.
        # And in a temp folder nothing is saved, unless it is the workspace.
        is_project = any(layers.project_files(machine)) or (
            machine.work_tree(here) and not is_scratch(machine, self.cwd)
        )
        self.started_in = here if is_project or within(self.cwd, machine.workspace or "//") else self.cwd

    def another(self) -> "Gate":
        """For a new session with the same server."""
        enforcer = Enforcer(self.enforcer.judge, self.enforcer.terms, self.enforcer.counters)
        return Gate(enforcer, self.agent, self.tell, self._cwd)

    def close(self) -> None:
        """Ends every open question, and waits until each is on record."""
        for question in list(self.questions.values()):
            question.cancel()
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        while self.questions and time.monotonic() < deadline:
            time.sleep(0.01)

    def note_roots(self, roots: object) -> None:
        """A server that asks for the client's roots serves those in place of its own folders."""
        uris = [uri for uri in arguments.texts(roots, ("uri",)) if uri.startswith("file://")]
        folders = [path for uri in uris if os.path.isdir(path := unquote(uri.removeprefix("file://")))]
        if folders:
            self.enforcer.served = [os.path.realpath(folder) for folder in folders]
            self._place()

    def action(self, name: str, given: Message, metadata: Message | None = None) -> Action:
        place = self.cwd, self.started_in, self.agent, self.id
        return Action(Kind.TOOL_CALL, name, *place, arguments=given, metadata=metadata or {})

    def call_in(self, request: Message) -> ToolCall:
        method, params = request["method"], wire.part(request, "params")
        name, given = params.get(GATED[method]), params.get("arguments")
        if not isinstance(name, str) or not name or not isinstance(given, dict | None):
            problem = f"its {GATED[method]} must be text, and its arguments an object"
            raise wire.Malformed(wire.BAD_PARAMS, problem, request["id"])
        if method == "tools/call" and name in GATED:
            raise wire.Malformed(wire.BAD_PARAMS, "rules could not tell this tool from the method", request["id"])
        metadata = {k: v for k, v in wire.part(params, "_meta").items() if not k.startswith("io.modelcontextprotocol/")}
        if method != "tools/call":
            about = {GATED[method]: name}
            return ToolCall([self.action(method, {**about, "arguments": given} if given else about)])
        return ToolCall([self.action(name, given or {}, metadata)], listed=self._tools.get(name, _UNLISTED))

    def forget_tools(self) -> None:
        self._tools = {}

    def visible(self, tools: list[Any]) -> list[Any]:
        """Notes one page of tools, and returns those that are not denied outright."""
        named = {tool["name"]: tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str)}
        earlier = self._tools if len(self._tools) < _MOST_TOOLS else {}
        hints = {name: listed.annotations for name, listed in earlier.items()}
        hints |= {name: wire.part(tool, "annotations") for name, tool in named.items()}
        first = {name: "".join(arguments.words(name)[:1]) for name in hints}
        shared = {word for word, count in Counter(first.values()).items() if count >= _SHARED_BY}
        self._tools = {name: Listed(hints[name], first[name] if first[name] in shared else "") for name in hints}
        hidden = [name for name in named if name and self.enforcer.hides(self.action(name, {}))]
        return [tool for tool in tools if not (isinstance(tool, dict) and tool.get("name") in hidden)]
