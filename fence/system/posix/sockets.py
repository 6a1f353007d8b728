"""The resident's Unix socket. native_client.c and the agents' plugins must agree with this on its path."""

import _socket
import posix
import sys

from fence.system.posix import own_process as own

assert sys.platform != "win32"

_LONGEST_PATH = 100
_HASH_MODULUS = 2**61 - 31
_TYPE_AND_PERMISSIONS = 0o170777
_FOLDER_FOR_ITS_OWNER_ONLY = 0o040700
_BACKLOG = 256


def address(runtime_folder: str, package: str) -> str:
    """One for each user and installation, and for each view of the file system."""
    name = f"/fence-{posix.getuid()}/{_installation_hash(package):x}"
    is_usable = runtime_folder.startswith("/") and posix.access(runtime_folder, posix.W_OK)
    if is_usable and len(own.as_bytes(runtime_folder + name)) < _LONGEST_PATH:
        return runtime_folder + name
    return "/tmp" + name


def _installation_hash(package: str) -> int:
    """A remainder serves as the hash, which spares importing `hashlib`."""
    try:
        view = posix.readlink("/proc/self/ns/mnt")
    except OSError:
        view = ""
    return int.from_bytes(own.as_bytes(f"{package} {own.folder_of(sys.executable)} {view}")) % _HASH_MODULUS


def is_private(folder: str) -> bool:
    status = posix.lstat(folder)
    return status.st_uid == posix.getuid() and status.st_mode & _TYPE_AND_PERMISSIONS == _FOLDER_FOR_ITS_OWNER_ONLY


class Connection(_socket.socket):
    def is_with_the_same_user(self) -> bool:
        if sys.platform != "linux":
            return True  # There the folder's mode is the only check.
        # The peer's process, user and group, four bytes each.
        credentials = self.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
        return int.from_bytes(credentials[4:8], sys.byteorder) == posix.getuid()

    def receive_all(self, size: int) -> bytes:
        """Less only if the other side hangs up."""
        return self.recv(size, _socket.MSG_WAITALL)

    def send_if_there_is_room(self, data: bytes) -> None:
        self.send(data, _socket.MSG_DONTWAIT)

    def is_open(self) -> bool:
        try:
            return self.recv(1, _socket.MSG_PEEK | _socket.MSG_DONTWAIT) != b""
        except BlockingIOError:
            return True
        except OSError:
            return False


def connect(path: str, seconds: float) -> Connection:
    connection = Connection(_socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


class Listener:
    def __init__(self, path: str) -> None:
        import socket

        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(path)
        self._socket.listen(_BACKLOG)

    def accept(self) -> Connection:
        accepted, _ = self._socket.accept()
        return Connection(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, accepted.detach())
