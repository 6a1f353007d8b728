"""Starts the proxies and the servers behind them, all on this machine's loopback or on pipes."""

import contextlib
import json
import os
import queue
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading

from mcp import Client, StdioServerParameters

from support import agents
from support.shared import CHECKOUT
from support.world import FENCE, wait_until

SERVERS = CHECKOUT / "tests/mcp/servers"
_PACKAGES = SERVERS / "node_modules/@modelcontextprotocol"
MODERN = "2026-07-28"
VERSION, CAPABILITIES = "io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities"


def filesystem(*folders):
    agents.install(SERVERS)
    return [shutil.which("node"), str(_PACKAGES / "server-filesystem/dist/index.js"), *map(str, folders)]


def everything(transport="stdio"):
    agents.install(SERVERS)
    program = _PACKAGES / "server-everything/dist/index.js"
    return [shutil.which("node"), "--require", str(SERVERS / "loopback.cjs"), str(program), transport]


def script(name, *words):
    return [sys.executable, str(SERVERS / f"{name}.py"), *map(str, words)]


def recorder(world):
    return script("recorder", world.root / "received")


def received(world):
    """The lines that reached the recorder."""
    path = world.root / "received"
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []


def called(world):
    return [
        request["params"]["name"]
        for request in map(json.loads, received(world))
        if request.get("method") == "tools/call"
    ]


def records(world):
    return [json.loads(line) for line in (world.state / "audit.jsonl").read_text().splitlines()]


def text_of(answer):
    return answer["result"]["content"][0]["text"] if isinstance(answer, dict) else answer.content[0].text


def over_stdio(world, server, *flags, cwd=None, **options):
    words = ["proxy", *map(str, flags), "--", *server]
    return Client(StdioServerParameters(command=FENCE, args=words, env=world.env, cwd=cwd or world.project), **options)


@contextlib.contextmanager
def running(world, words, env=None, **streams):
    process = subprocess.Popen(
        words, cwd=world.project, env={**world.env, **(env or {})}, start_new_session=True, **streams
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def upstream(world, words_for):
    """`words_for` takes the port. Yields the URL and the process."""
    port = free_port()

    def is_up():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with running(world, words_for(port), {"PORT": str(port)}, stdout=subprocess.DEVNULL) as process:
        wait_until(is_up)
        yield f"http://127.0.0.1:{port}/mcp", process


def bridged(world, server):
    return upstream(world, lambda port: script("bridge", port, world.root / "headers", *server))


@contextlib.contextmanager
def over_http(world, url, *flags):
    words = [FENCE, "proxy-http", "--upstream", url, "--listen", "127.0.0.1:0", *map(str, flags)]
    log = world.root / "proxy-http.log"
    with log.open("w") as stream, running(world, words, stderr=stream) as process:
        wait_until(lambda: "\n" in log.read_text() or process.poll() is not None)
        yield re.search(r"http://[^,]+", log.read_text())[0]
    assert "Traceback" not in log.read_text()


def request(number, method="tools/call", **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def modern(can_ask=True):
    return {VERSION: MODERN, CAPABILITIES: {"elicitation": {}} if can_ask else {}}


class Wire:
    """`fence proxy`, spoken to byte by byte."""

    def __init__(self, world, *flags, server=None, launcher=()):
        words = [*launcher, FENCE, "proxy", *map(str, flags), "--", *(server or recorder(world))]
        self.errors = world.root / "proxy.log"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with self.errors.open("w") as log:
            self.process = subprocess.Popen(
                words, cwd=world.project, env=world.env, start_new_session=True, stderr=log, **pipes
            )
        self._lines, self._count = queue.SimpleQueue(), 1000
        threading.Thread(
            target=lambda: [*map(self._lines.put, self.process.stdout), self._lines.put(b"")], daemon=True
        ).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        assert "Traceback" not in self.errors.read_text()

    def close(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        return self.process.wait(30)

    def send(self, message):
        self.process.stdin.write((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")
        self.process.stdin.flush()

    def line(self):
        return self._lines.get(timeout=30)

    def read(self):
        return json.loads(self.line())

    def ask(self, method, **params):
        self._count += 1
        self.send(request(self._count, method, **params))
        return self.read()

    def call(self, tool, meta=None, /, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments, **({"_meta": meta} if meta else {}))

    def runs(self, tool, meta=None, /, **arguments):
        return not self.call(tool, meta, **arguments)["result"].get("isError")

    def greet(self, **capabilities):
        self.ask(
            "initialize",
            protocolVersion="2025-11-25",
            capabilities=capabilities,
            clientInfo={"name": "test", "version": "1"},
        )
        return self

    def answer(self, question, approve=True, action="accept"):
        self.send(
            {"jsonrpc": "2.0", "id": question["id"], "result": {"action": action, "content": {"approve": approve}}}
        )
