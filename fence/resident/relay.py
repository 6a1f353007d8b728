"""The hook's Python client: pass the call to the resident, and print its reply.

native_client.c and the agents' plugins do the same, and must agree with this on the protocol.
Each import here is paid on every tool call; `os`, `socket` and `json` would double the time.
"""

import sys
import time

from fence.system import channel
from fence.system.channel import own

Wire = tuple[list[str], bytes, str, dict[bytes, bytes], str]
"""A call: the hook's arguments, the envelope, the working folder, the environment and an id."""

# A request is its length, then fields that each have an END: PROTOCOL, and `status`, `stop` or `call`. A call goes on
# with its id and its folder, its arguments and an empty field, its variables and an empty field, and the envelope.
# A reply is any number of ALIVE, then ANSWER, the text and END.
PROTOCOL = b"2"
BYTES_OF_LENGTH = 8
ALIVE = b"."
ANSWER = b"="
END = b"\0"

SECONDS_OF_SILENCE = 2
_SECONDS_OF_PATIENCE = 8.2
"""A little more than the resident's own budget for a call."""
_TRIED = "--tried="
"""With this first argument, the native client hands on a call's id and the milliseconds that it has waited."""
_SHORTEST_TIMEOUT = 0.001
"""A timeout of zero would mean not to block at all."""
_SLOTS_OF_A_ROOMY_FRAME = 33_000
"""Python keeps frames in chunks of 16 kB, and maps and unmaps one at every call across a chunk's end. A loop at that
depth cost the cold hook a quarter of its time. A frame this large gets a chunk with room for all the calls below it."""
_PACKAGE = own.folder_of(own.folder_of(__file__))


def socket_path(runtime_folder: str) -> str:
    return channel.address(runtime_folder, _PACKAGE)


def _encoded(request: Wire | str) -> bytes:
    if isinstance(request, str):
        return END.join([PROTOCOL, request.encode(), b""])
    arguments, envelope, cwd, env, request_id = request
    words = [own.as_bytes(word) for word in arguments if word]
    variables = [name + b"=" + value for name, value in env.items()]
    return END.join([PROTOCOL, b"call", request_id.encode(), own.as_bytes(cwd), *words, b"", *variables, b"", envelope])


def exchange(path: str, request: Wire | str, seconds: float = SECONDS_OF_SILENCE) -> bytes | None:
    """The resident's answer; None if it declines, dies or takes too long."""
    if not channel.is_private(own.folder_of(path)):
        return None
    deadline = time.monotonic() + _SECONDS_OF_PATIENCE
    connection = channel.connect(path, seconds)
    try:
        if not connection.is_with_the_same_user():
            return None
        data = _encoded(request)
        connection.sendall(len(data).to_bytes(BYTES_OF_LENGTH) + data)
        return _read_answer(connection, seconds, deadline)
    finally:
        connection.close()


def _read_answer(connection: channel.Connection, seconds_of_silence: float, deadline: float) -> bytes | None:
    received = b""
    while chunk := connection.recv(65536):
        received += chunk
        if received.endswith(END):
            _heartbeats, is_an_answer, answer = received.removesuffix(END).partition(ANSWER)
            return answer if is_an_answer else None
        seconds_left = max(deadline - time.monotonic(), _SHORTEST_TIMEOUT)
        connection.settimeout(min(seconds_of_silence, seconds_left))
    return None


def main(arguments: list[str]) -> None:
    envelope = _read_standard_input()
    try:
        cwd = own.getcwd()
    except OSError:
        cwd = "/"
    request_id, milliseconds = "", ""
    if arguments and arguments[0].startswith(_TRIED):
        request_id, _, milliseconds = arguments.pop(0).removeprefix(_TRIED).partition(",")
    env = own.environment()
    request = (arguments, envelope, cwd, env, request_id or own.urandom(12).hex())
    runtime_folder = env.get(b"XDG_RUNTIME_DIR", b"").decode(errors="surrogateescape")
    path = socket_path(runtime_folder)
    started = time.monotonic() - int(milliseconds or 0) / 1000
    try:
        # Without an id, the call has not been put to the resident yet.
        reply = None if request_id else exchange(path, request)
    except OSError:
        reply = None
    if reply is None:
        _judge_here.__code__ = _judge_here.__code__.replace(co_stacksize=_SLOTS_OF_A_ROOMY_FRAME)
        reply = _judge_here(request, path, time.monotonic() - started)
    _write_standard_output(reply)
    # Tearing the interpreter down takes longer than all of the above.
    own.exit_at_once(0)


def _read_standard_input() -> bytes:
    chunks = []
    while chunk := own.read(0, 1024 * 1024):
        chunks.append(chunk)
    return b"".join(chunks)


def _write_standard_output(data: bytes) -> None:
    while data:
        written = own.write(1, data)
        data = data[written:]


def find_packages() -> None:
    """Makes up for `python -I -S`, which starts fast and finds no package but those beside Fence."""
    if sys.flags.no_site:
        import site

        site.main()


def _judge_here(request: Wire, path: str, waited: float) -> bytes:
    import gc

    gc.disable()  # Importing makes many objects and no garbage.
    try:
        find_packages()
        from fence.system import cache

        # Importing already uses the cache.
        with cache.in_use():
            from fence.resident import launch

            return launch.judge_and_start(request, path, waited).encode()
    # A broken install must say so. A traceback would let the call run unseen, or block every call.
    except Exception as error:
        import json

        notice = f"Fence failed to start ({type(error).__name__}: {error}), so this call was not checked."
        return json.dumps({"systemMessage": notice}).encode()
