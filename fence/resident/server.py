"""The resident judge. Whenever it is in doubt it hangs up, and the client judges for itself."""

import gc
import importlib
import json
import marshal
import os
import socket
import sys
import threading
import time
from contextlib import suppress

from fence import agents, programs
from fence.audit import syslog
from fence.enforce.terms import Abandoned
from fence.hook import answering
from fence.resident import launch, relay
from fence.system.budget import OutOfTime
from fence.system.folders import PACKAGE, bundled
from fence.system.release import RELEASE

IDLE_SECONDS = 1800
_HEARTBEAT_SECONDS = 0.5
# Anything that takes this long has been given up by its client, and may never end.
_LONGEST_REQUEST = 60
# A larger call would take the processor and the memory from all the others.
_MOST_BYTES = 300_000
_SPARE_WORKERS = 4
_NEVER_LOADED = ("cli", "store")
_ALSO_WARM = (
    "enforce.approvals",
    "undo.capture",
    "shell.syntax.scanner",
    "shell.syntax.with_bashlex",
    "shell.syntax.with_tree_sitter",
    "programs.python_code",
    "programs.sql",
)


def _code_files() -> list[tuple[int, str]]:
    """If any of these changes, by an upgrade or an edit, the resident is out of date."""
    files = []
    for root in {PACKAGE, bundled("adapters")}:
        for folder, _, names in os.walk(root):
            sources = [name for name in names if name.endswith(".py")]
            if sources and os.path.basename(folder) not in _NEVER_LOADED:
                descriptor = os.open(folder, os.O_RDONLY)  # It spares each call a walk down the path.
                files += [(descriptor, name) for name in sources]
    return files


def _stamps(files: list[tuple[int, str]]) -> list[int] | None:
    try:
        return [os.stat(PACKAGE).st_ino, *(os.stat(name, dir_fd=folder).st_ctime_ns for folder, name in files)]
    except OSError:
        return None


def _is_open(connection: socket.socket) -> bool:
    try:
        return connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) != b""
    except BlockingIOError:
        return True
    except OSError:
        return False


class Server:
    def __init__(self, path: str) -> None:
        self.path, self.code = path, _code_files()
        self.code_stamps = _stamps(self.code)
        self.listener = socket.socket(socket.AF_UNIX)
        self.inode = 0
        self.started = time.time()
        self.last_call = time.monotonic()
        self.calls = self.idle_workers = 0
        self.waiting: dict[socket.socket, float] = {}
        self.lock = threading.Lock()

    def warm_up(self) -> None:
        for name in (*_ALSO_WARM, *(f"programs.{family}" for family in programs.FAMILIES)):
            importlib.import_module(f"fence.{name}")
        for agent in agents.AGENTS:
            agents.load(agent)
        for name in ("re2", "subprocess", "platformdirs"):
            importlib.import_module(name)
        syslog.in_background = True
        gc.freeze()
        # By default a thread that has made a system call waits 5 ms behind a busy one, each time.
        sys.setswitchinterval(0.0002)

    def listen(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)
        self.listener.bind(self.path)
        self.listener.listen(256)
        self.inode = os.stat(self.path).st_ino
        with suppress(FileNotFoundError):
            os.unlink(self.path + ".starting")
        self._add_worker()

    def _add_worker(self) -> None:
        self.idle_workers += 1
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            connection, _ = self.listener.accept()
            with self.lock:
                self.idle_workers -= 1
                self.waiting[connection] = self.last_call = time.monotonic()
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

    def _serve(self, connection: socket.socket) -> None:
        if not relay.is_same_user(connection):
            return
        size = int.from_bytes(connection.recv(8, socket.MSG_WAITALL))
        if size > _MOST_BYTES:
            return
        wire = marshal.loads(connection.recv(size, socket.MSG_WAITALL))
        # This fails if the client has given up, and its call must then not use up an approval.
        connection.sendall(relay.ALIVE)
        if _stamps(self.code) != self.code_stamps:
            self.retire()
            return
        reply = self._reply(wire, connection)
        with self.lock:
            del self.waiting[connection]
        connection.sendall(relay.ANSWER + reply.encode() + relay.END)

    def _reply(self, wire: launch.Wire | str, connection: socket.socket) -> str:
        if isinstance(wire, str):
            if wire == "stop":
                self.retire()
            return json.dumps({"pid": os.getpid(), "version": RELEASE, "started": self.started, "calls": self.calls})
        request = launch.decode(wire)._replace(is_awaited=lambda: _is_open(connection))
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
        while self.waiting or self.is_reachable():
            time.sleep(_HEARTBEAT_SECONDS)
            with self.lock:
                for connection in self.waiting:
                    with suppress(OSError):
                        connection.send(relay.ALIVE, socket.MSG_DONTWAIT)
                is_stuck = any(time.monotonic() - since > _LONGEST_REQUEST for since in self.waiting.values())
            if is_stuck or time.monotonic() - self.last_call > IDLE_SECONDS:
                self.retire()
                return


def main(path: str) -> None:
    server = Server(path)
    server.warm_up()
    server.listen()
    server.watch()
