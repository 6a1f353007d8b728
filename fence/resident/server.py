"""The resident judge. Whenever it is in doubt it hangs up, and the client judges for itself."""

import gc
import importlib
import json
import sys
import threading
import time
from contextlib import suppress

from fence import agents, programs
from fence.audit import syslog
from fence.enforce.terms import Abandoned
from fence.hook import answering
from fence.programs import catalogue, git
from fence.resident import launch, relay
from fence.resident.loaded_code import LoadedCode
from fence.system.budget import OutOfTime
from fence.system.channel import Connection, Listener
from fence.system.portable import os
from fence.system.release import RELEASE

IDLE_SECONDS = 1800
_HEARTBEAT_SECONDS = 0.5
# Anything that takes this long has been given up by its client, and may never end.
_MOST_SECONDS_FOR_A_REQUEST = 60
# A larger call would take the processor and the memory from all the others.
_MOST_BYTES = 300_000
_SPARE_WORKERS = 4
# By default a thread that has made a system call waits 5 ms behind a busy one, each time.
_SECONDS_BETWEEN_THREAD_SWITCHES = 0.0002
# A call frees nearly all that it makes, so by default it would be stopped several times to collect nothing.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_COMMON_PROGRAMS = ("git", "gh", "npm", "grep", "find", "curl", "docker", "python", "node", "uv")
_ALSO_WARM = (
    "enforce.approvals",
    "enforce.consent",
    "enforce.masked_reads",
    "enforce.turns",
    "enforce.whose",
    "policy.exemptions",
    "policy.from_yaml",
    "tools.unknown_tools",
    "undo.capture",
    "undo.noticing.review",
    "shell.syntax.scanner",
    "shell.syntax.with_bashlex",
    "shell.syntax.with_tree_sitter",
    "programs.code.running",
    "programs.code.python.language",
    "programs.sql",
    "programs.effects",
    "programs.unknown_programs",
    "stakes.git_memory",
    "system.processes",
)


def _request_in(call: bytes) -> answering.Request:
    request_id, cwd, rest = call.split(relay.END, 2)
    arguments, rest = _list_at_the_start(rest)
    variables, envelope = _list_at_the_start(rest)
    env = {name: value for name, _, value in (variable.partition("=") for variable in variables)}
    return answering.Request(arguments, envelope, os.fsdecode(cwd), env, request_id.decode())


def _list_at_the_start(data: bytes) -> tuple[list[str], bytes]:
    """The fields up to an empty one, and what follows that."""
    fields, _, rest = (relay.END + data).partition(relay.END * 2)
    return os.fsdecode(fields).split("\0")[1:], rest


class Server:
    def __init__(self, path: str) -> None:
        self.path = path
        self.code = LoadedCode()
        self.inode = 0
        """Of its socket file, which a newer resident may replace."""
        self.started = time.time()
        self.last_call = time.monotonic()
        self.calls = 0
        self.idle_workers = 0
        self.waiting: dict[Connection, float] = {}
        """When each client that has no answer yet connected."""
        self.lock = threading.Lock()

    def warm_up(self) -> None:
        gc.disable()  # Importing makes many objects and no garbage.
        for name in _ALSO_WARM:
            importlib.import_module(f"fence.{name}")
        for name in catalogue.modules():
            importlib.import_module(f"fence.programs.{name}")
        for name in git.SUBCOMMANDS.values():
            catalogue.function(f"git.{name}")
        for name in _COMMON_PROGRAMS:
            programs.parse(name, [])
        for agent in agents.AGENTS:
            agents.load(agent)
        for name in ("re2", "platformdirs", "shutil", "ctypes", "urllib.parse"):
            importlib.import_module(name)
        syslog.in_background = True
        gc.freeze()
        gc.enable()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        sys.setswitchinterval(_SECONDS_BETWEEN_THREAD_SWITCHES)

    def listen(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)
        self.listener = Listener(self.path)
        self.inode = os.stat(self.path).st_ino
        with suppress(FileNotFoundError):
            os.unlink(launch.starting_marker(self.path))
        self._add_worker()

    def _add_worker(self) -> None:
        self.idle_workers += 1
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            connection = self.listener.accept()
            with self.lock:
                self.idle_workers -= 1
                self.last_call = time.monotonic()
                self.waiting[connection] = self.last_call
                if not self.idle_workers:
                    self._add_worker()
            with suppress(Exception, Abandoned, OutOfTime):
                self._serve(connection)
            with self.lock:
                self.waiting.pop(connection, None)
                connection.close()
                if self.idle_workers >= _SPARE_WORKERS:
                    return
                self.idle_workers += 1

    def _serve(self, connection: Connection) -> None:
        if not connection.is_with_the_same_user():
            return
        size = int.from_bytes(connection.receive_all(relay.BYTES_OF_LENGTH))
        if size > _MOST_BYTES:
            return
        data = connection.receive_all(size)
        protocol, command, call = data.split(relay.END, 2)
        if len(data) < size or protocol != relay.PROTOCOL:
            return
        # This fails if the client has given up, and its call must then not use up an approval.
        connection.sendall(relay.ALIVE)
        if self.code.has_changed():
            self.retire()
            return
        reply = self._judge(_request_in(call), connection) if command == b"call" else self._control(command.decode())
        with self.lock:
            del self.waiting[connection]
        connection.sendall(relay.ANSWER + reply.encode() + relay.END)

    def _control(self, command: str) -> str:
        """Both `status` and `stop` are answered with the status."""
        if command == "stop":
            self.retire()
        return json.dumps({"pid": os.getpid(), "version": RELEASE, "started": self.started, "calls": self.calls})

    def _judge(self, request: answering.Request, connection: Connection) -> str:
        request = request._replace(is_awaited=connection.is_open, is_resident=True)
        judge = request.judge()
        self.calls += 1
        reply = answering.answer(request, judge)
        if not judge.wants_resident:
            self.retire()
        return reply

    def is_reachable(self) -> bool:
        try:
            return os.stat(self.path).st_ino == self.inode
        except OSError:
            return False

    def retire(self) -> None:
        """No new client finds it; those that are waiting still get their answers."""
        if self.is_reachable():
            os.unlink(self.path)
        self.inode = 0

    def watch(self) -> None:
        """Returns when the process should end."""
        while self.waiting or self.is_reachable():
            time.sleep(_HEARTBEAT_SECONDS)
            with self.lock:
                self._send_heartbeats()
                is_stuck = self._is_stuck()
            is_idle = time.monotonic() - self.last_call > IDLE_SECONDS
            if is_stuck or is_idle:
                self.retire()
                return

    def _send_heartbeats(self) -> None:
        for connection in self.waiting:
            with suppress(OSError):
                connection.send_if_there_is_room(relay.ALIVE)

    def _is_stuck(self) -> bool:
        return any(time.monotonic() - since > _MOST_SECONDS_FOR_A_REQUEST for since in self.waiting.values())


def main(path: str) -> None:
    server = Server(path)
    server.warm_up()
    server.listen()
    server.watch()
