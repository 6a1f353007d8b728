"""The hook's Python client: pass the call to the resident, and print its reply.

native_client.c and OpenCode's plugin do the same, and must agree with this on the socket's path and on the protocol.
Each import here is paid on every tool call; `os`, `socket` and `json` would double the time.
"""

import _socket
import posix
import sys
import time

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
_LONGEST_SOCKET_PATH = 100
_HASH_MODULUS = 2**61 - 31
_TYPE_AND_PERMISSIONS = 0o170777
_FOLDER_FOR_ITS_OWNER_ONLY = 0o040700
_SLOTS_OF_A_ROOMY_FRAME = 33_000
"""Python keeps frames in chunks of 16 kB, and maps and unmaps one at every call across a chunk's end. A loop at that
depth cost the cold hook a quarter of its time. A frame this large gets a chunk with room for all the calls below it."""
_PACKAGE = __file__.rsplit("/", 2)[0]


def socket_path(runtime_folder: str) -> str:
    """One for each user and installation, and for each view of the file system."""
    name = f"/fence-{posix.getuid()}/{_installation_hash():x}"
    is_usable = runtime_folder.startswith("/") and posix.access(runtime_folder, posix.W_OK)
    if is_usable and len(_as_bytes(runtime_folder + name)) < _LONGEST_SOCKET_PATH:
        return runtime_folder + name
    return "/tmp" + name


def _installation_hash() -> int:
    """A remainder serves as the hash, which spares importing `hashlib`."""
    try:
        view = posix.readlink("/proc/self/ns/mnt")
    except OSError:
        view = ""
    identity = _as_bytes(f"{_PACKAGE} {_dirname(sys.executable)} {view}")
    return int.from_bytes(identity) % _HASH_MODULUS


def _as_bytes(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), errors="surrogateescape")


def _dirname(path: str) -> str:
    return path.rpartition("/")[0]


def is_private(folder: str) -> bool:
    status = posix.lstat(folder)
    return status.st_uid == posix.getuid() and status.st_mode & _TYPE_AND_PERMISSIONS == _FOLDER_FOR_ITS_OWNER_ONLY


def is_same_user(connection: _socket.socket) -> bool:
    if sys.platform != "linux":
        return True  # There the folder's mode is the only check.
    # The peer's process, user and group, four bytes each.
    credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[4:8], sys.byteorder) == posix.getuid()


def _encoded(request: Wire | str) -> bytes:
    if isinstance(request, str):
        return END.join([PROTOCOL, request.encode(), b""])
    arguments, envelope, cwd, env, request_id = request
    words = [_as_bytes(word) for word in arguments if word]
    variables = [name + b"=" + value for name, value in env.items()]
    return END.join([PROTOCOL, b"call", request_id.encode(), _as_bytes(cwd), *words, b"", *variables, b"", envelope])


def exchange(path: str, request: Wire | str, seconds: float = SECONDS_OF_SILENCE) -> bytes | None:
    """The resident's answer; None if it declines, dies or takes too long."""
    if not is_private(_dirname(path)):
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    deadline = time.monotonic() + _SECONDS_OF_PATIENCE
    try:
        connection.settimeout(seconds)
        connection.connect(path)
        if not is_same_user(connection):
            return None
        data = _encoded(request)
        connection.sendall(len(data).to_bytes(BYTES_OF_LENGTH) + data)
        return _read_answer(connection, seconds, deadline)
    finally:
        connection.close()


def _read_answer(connection: _socket.socket, seconds_of_silence: float, deadline: float) -> bytes | None:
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
        cwd = posix.getcwd()
    except OSError:
        cwd = "/"
    request_id, milliseconds = "", ""
    if arguments and arguments[0].startswith(_TRIED):
        request_id, _, milliseconds = arguments.pop(0).removeprefix(_TRIED).partition(",")
    request = (arguments, envelope, cwd, posix.environ, request_id or posix.urandom(12).hex())
    runtime_folder = posix.environ.get(b"XDG_RUNTIME_DIR", b"").decode(errors="surrogateescape")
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
    posix._exit(0)


def _read_standard_input() -> bytes:
    chunks = []
    while chunk := posix.read(0, 1024 * 1024):
        chunks.append(chunk)
    return b"".join(chunks)


def _write_standard_output(data: bytes) -> None:
    while data:
        written = posix.write(1, data)
        data = data[written:]


def find_packages() -> None:
    """Makes up for `python -I -S`, which starts fast and finds no installed package."""
    if sys.flags.no_site:
        import site

        site.main()
        # An install with `pip --user` is not among the folders that an isolated Python searches.
        installed_in = _dirname(_PACKAGE)
        if installed_in not in sys.path:
            sys.path.append(installed_in)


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
