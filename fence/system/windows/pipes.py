"""The resident's named pipe. Its name is random, and stands in a file where Linux has the socket."""

import _winapi
import binascii
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from fence.system.windows import owners
from fence.system.windows.own_process import as_bytes

assert sys.platform == "win32"

_PREFIX = "\\\\.\\pipe\\fence-"
_BYTES_OF_A_NAME = 16
_BYTES_BUFFERED = 65536
_ONLY_LOCAL_CLIENTS = 8
_CANNOT_ACT_AS_THE_CLIENT = 0x110000
"""Whoever holds the pipe may learn who has connected, but cannot use that user's rights."""
_MILLISECONDS_BETWEEN_TRIES = 20


def address(runtime_folder: str, package: str) -> str:
    """One for each user and installation, and another for what is run as administrator."""
    key = f"{package} {os.path.dirname(sys.executable)} {owners.is_elevated()}"
    installation = binascii.crc32(as_bytes(key.lower()))
    local = os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
    return os.path.join(local, "fence", "resident", f"{installation:x}")


def is_private(folder: str) -> bool:
    """It need not be, since each side checks who owns the pipe or may open it."""
    return os.path.isdir(folder)


class Connection:
    def __init__(self, handle: int, seconds: float | None = None) -> None:
        self._handle = handle
        self._seconds = seconds

    def settimeout(self, seconds: float) -> None:
        self._seconds = seconds

    def is_with_the_same_user(self) -> bool:
        """Nobody else can open this user's pipe. But once its resident has ended, anybody can make one of its name."""
        return owners.of(self._handle) == owners.this_user()

    def recv(self, most: int) -> bytes:
        try:
            reading, _ = _winapi.ReadFile(self._handle, most, overlapped=True)
            _finish(reading, self._seconds)
        except BrokenPipeError:
            return b""
        return reading.getbuffer() or b""

    def receive_all(self, size: int) -> bytes:
        """Less only if the other side hangs up."""
        received = b""
        while len(received) < size and (chunk := self.recv(size - len(received))):
            received += chunk
        return received

    def sendall(self, data: bytes) -> None:
        writing, _ = _winapi.WriteFile(self._handle, data, overlapped=True)
        _finish(writing, self._seconds)

    def send_if_there_is_room(self, data: bytes) -> None:
        writing, _ = _winapi.WriteFile(self._handle, data, overlapped=True)
        _finish(writing, 0)

    def is_open(self) -> bool:
        try:
            _winapi.PeekNamedPipe(self._handle)
        except OSError:
            return False
        return True

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)


def _finish(operation: Any, seconds: float | None) -> None:
    milliseconds = _winapi.INFINITE if seconds is None else round(seconds * 1000)
    is_late = _winapi.WaitForSingleObject(operation.event, milliseconds) == _winapi.WAIT_TIMEOUT
    if is_late:
        operation.cancel()
    operation.GetOverlappedResult(True)
    if is_late:
        raise TimeoutError


def connect(path: str, seconds: float) -> Connection:
    with open(path, encoding="ascii", errors="replace") as file:
        name = _PREFIX + file.read(2 * _BYTES_OF_A_NAME)
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _CANNOT_ACT_AS_THE_CLIENT
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            return Connection(_winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0), seconds)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        with suppress(OSError):
            _winapi.WaitNamedPipe(name, _MILLISECONDS_BETWEEN_TRIES)
    raise TimeoutError


class Listener:
    def __init__(self, path: str) -> None:
        from fence.system import storage

        secret = os.urandom(_BYTES_OF_A_NAME).hex()
        self._name = _PREFIX + secret
        self._waiting = self._new_end(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        self._lock = threading.Lock()
        storage.write_atomically(path, secret.encode(), durable=False)

    def _new_end(self, flags: int = 0) -> int:
        """Each client gets one of its own."""
        mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags
        sizes = (_winapi.PIPE_UNLIMITED_INSTANCES, _BYTES_BUFFERED, _BYTES_BUFFERED)
        private = owners.address_of_private_attributes()
        return _winapi.CreateNamedPipe(self._name, mode, _ONLY_LOCAL_CLIENTS, *sizes, 0, private)

    def accept(self) -> Connection:
        with self._lock:
            # A client that has come and gone already shows as one that hangs up.
            with suppress(OSError):
                _finish(_winapi.ConnectNamedPipe(self._waiting, overlapped=True), None)
            connected, self._waiting = self._waiting, self._new_end()
        return Connection(connected)
