"""The hook's fast path: pass the call to the resident, and print its reply.

Each import here is paid on every tool call; `os`, `socket` and `json` would double the time.
"""

import _socket
import marshal
import posix
import sys
import time

ALIVE, ANSWER, END = b".", b"=", b"\0"
SECONDS_OF_SILENCE = 2
_SECONDS_OF_PATIENCE = 8.2
"""A little more than the resident's own budget for a call."""
_LONGEST_SOCKET_PATH = 100
_PACKAGE = __file__.rsplit("/", 2)[0]


def socket_path(runtime_folder: str) -> str:
    """One for each user and installation, and for each view of the file system."""
    try:
        view = posix.readlink("/proc/self/ns/mnt")
    except OSError:
        view = ""
    identity = f"{_PACKAGE} {sys.executable.rpartition('/')[0]} {view}".encode(errors="replace")
    name = f"/fence-{posix.getuid()}/{int.from_bytes(identity) % (2**61 - 31):x}"
    is_usable = runtime_folder.startswith("/") and posix.access(runtime_folder, posix.W_OK)
    return (runtime_folder if is_usable and len(runtime_folder + name) < _LONGEST_SOCKET_PATH else "/tmp") + name


def is_private(folder: str) -> bool:
    status = posix.lstat(folder)
    return status.st_uid == posix.getuid() and status.st_mode & 0o170777 == 0o040700


def is_same_user(connection: _socket.socket) -> bool:
    if sys.platform != "linux":
        return True  # There the folder's mode is the only check.
    credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[4:8], sys.byteorder) == posix.getuid()


def exchange(path: str, request: object, seconds: float = SECONDS_OF_SILENCE) -> bytes | None:
    """The resident's answer; None if it declines, dies or takes too long."""
    if not is_private(path.rpartition("/")[0]):
        return None
    connection, deadline = _socket.socket(_socket.AF_UNIX), time.monotonic() + _SECONDS_OF_PATIENCE
    try:
        connection.settimeout(seconds)
        connection.connect(path)
        if not is_same_user(connection):
            return None
        data = marshal.dumps(request)  # type: ignore[arg-type]
        connection.sendall(len(data).to_bytes(8) + data)
        received = b""
        while not received.endswith(END):
            if received:
                connection.settimeout(min(seconds, max(deadline - time.monotonic(), 0.001)))
            chunk = connection.recv(65536)
            if not chunk:
                return None
            received += chunk
        return received.partition(ANSWER)[2][:-1]
    finally:
        connection.close()


def main(arguments: list[str]) -> None:
    envelope = b"".join(iter(lambda: posix.read(0, 1 << 20), b""))
    try:
        cwd = posix.getcwd()
    except OSError:
        cwd = "/"
    request = (arguments, envelope, cwd, posix.environ, posix.urandom(12).hex())
    path = socket_path(posix.environ.get(b"XDG_RUNTIME_DIR", b"").decode(errors="surrogateescape"))
    started = time.monotonic()
    try:
        reply = exchange(path, request)
    except OSError:
        reply = None
    if reply is None:
        reply = _judge_here(request, path, time.monotonic() - started)
    while reply:
        reply = reply[posix.write(1, reply) :]
    # Tearing the interpreter down takes longer than all of the above.
    posix._exit(0)


def find_packages() -> None:
    if sys.flags.no_site:
        import site

        site.main()
        # An install with `pip --user` is not among the folders that an isolated Python searches.
        if (home := _PACKAGE.rpartition("/")[0]) not in sys.path:
            sys.path.append(home)


def _judge_here(request: tuple[list[str], bytes, str, dict[bytes, bytes], str], path: str, waited: float) -> bytes:
    import gc

    gc.disable()  # Importing makes many objects and no garbage.
    try:
        find_packages()
        from fence.resident import launch

        return launch.judge_and_start(request, path, waited).encode()
    # A broken install must say so. A traceback would let the call run unseen, or block every call.
    except Exception as error:
        import json

        notice = f"Fence failed to start ({type(error).__name__}: {error}), so this call was not checked."
        return json.dumps({"systemMessage": notice}).encode()
