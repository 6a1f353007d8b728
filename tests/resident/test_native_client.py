"""The native client, under the address sanitizer, with input and replies of every shape."""

import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fence.resident import relay
from support.clients import native_client
from support.world import Reply


def run(world, words, stdin, env=None):
    done = subprocess.run(words, input=stdin, cwd=world.project, env={**world.env, **(env or {})}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


@pytest.fixture
def echoing_python(bare):
    """Stands in for Python, and prints the arguments and the input that it is handed."""
    program = bare.write("~/bin/python", '#!/bin/sh\nshift 3; echo "$@"; cat\n')
    program.chmod(0o755)
    return program


@pytest.mark.parametrize("size", [0, 1, 65_536, 299_999, 300_000, 300_001, 3_000_000])
def test_python_gets_the_whole_input(bare, native_program, echoing_python, size):
    envelope = (bytes(range(256)) * (size // 256 + 1))[:size]
    arguments, _, handed_on = run(bare, native_client(native_program, echoing_python), envelope).partition(b"\n")
    assert arguments.startswith(b"--tried=") and arguments.endswith(b" claude-code")
    assert handed_on == envelope


def test_the_resident_answers_without_python(clean, native_program):
    words = native_client(native_program)
    assert Reply(run(clean, words, clean.envelope("rm -rf ~").encode()).decode()).decision == "deny"
    clean.wait_for_resident()
    env = {"TARGET": "/etc", "ODD": os.fsdecode(b"\xff=\n"), "EMPTY": ""}
    assert Reply(run(clean, words, clean.envelope("rm -rf $TARGET # é").encode(), env).decode()).decision == "deny"
    assert run(clean, words, clean.envelope("ls").encode()) == b""
    assert "not whole JSON" in json.loads(run(clean, words, clean.envelope("ls").encode()[:-9]))["systemMessage"]
    assert clean.resident()["calls"] == 3

    large = clean.envelope("rm -rf ~ #" + "x" * 400_000).encode()
    assert Reply(run(clean, words, large).decode()).decision == "deny"
    crowded = {f"V{number}": "x" * 100_000 for number in range(4)}
    assert Reply(run(clean, words, clean.envelope("rm -rf ~").encode(), crowded).decode()).decision == "deny"
    assert clean.resident()["calls"] == 3


@pytest.mark.parametrize(
    "reply",
    [b"", b"...", b'.={"cut', b"\0", b"..no mark\0", b"=" + b"x" * 4_100_000],
    ids=lambda reply: repr(reply[:9]),
)
def test_a_reply_that_is_not_whole_counts_for_nothing(clean, either_client, reply):
    def answer():
        connection, _ = listener.accept()
        with connection:
            connection.recv(1_000_000)
            connection.sendall(reply)

    clean.write(clean.config, "resident: false")
    path = relay.socket_path(clean.env["XDG_RUNTIME_DIR"])
    Path(path).parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool:
        listener.bind(path)
        listener.listen()
        listener.settimeout(30)
        answering = pool.submit(answer)
        assert Reply(run(clean, either_client, clean.envelope("rm -rf ~").encode()).decode()).decision == "deny"
        assert not isinstance(answering.exception(), TimeoutError)


def test_it_says_so_if_python_cannot_be_started(bare, native_program):
    reply = run(bare, native_client(native_program, "/no/such/python"), b"{}")
    assert "not checked" in json.loads(reply)["systemMessage"]
