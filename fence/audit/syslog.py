"""Ships records to a syslog collector (RFC 5424), never while a verdict waits. The log file is the record."""

import socket
import threading
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from fence.system import forking

_FACILITY_LOCAL0 = 16
_WARNING, _NOTICE, _INFORMATIONAL = 4, 5, 6
_SEVERITIES = {"deny": _WARNING, "ask": _NOTICE, "warn": _NOTICE}
_DEFAULT_PORT = 514
_LONGEST_DATAGRAM = 60_000
_SECONDS_TO_SEND = 3
_MOST_WAITING = 10_000

_waiting: deque[tuple[str, bytes]] = deque(maxlen=_MOST_WAITING)
"""Each message after its collector's address."""
_sending = threading.Lock()
in_background = False
"""Set by a process that lives long enough to send from a thread."""


def enqueue(address: str, decision: str, time: str, line: bytes) -> None:
    priority = _FACILITY_LOCAL0 * 8 + _SEVERITIES.get(decision, _INFORMATIONAL)
    header = f"<{priority}>1 {time} {socket.gethostname()} fence - - - "
    _waiting.append((address, header.encode() + line))
    if in_background and not _sending.locked():
        threading.Thread(target=_drain, daemon=True).start()


def _drain() -> None:
    while _waiting and _sending.acquire(blocking=False):
        try:
            for address, messages in _take_waiting().items():
                with suppress(OSError):
                    _send(address, messages)
        finally:
            _sending.release()


def _take_waiting() -> dict[str, list[bytes]]:
    by_address: dict[str, list[bytes]] = {}
    for _ in range(len(_waiting)):
        address, message = _waiting.popleft()
        by_address.setdefault(address, []).append(message)
    return by_address


def _send(address: str, messages: list[bytes]) -> None:
    url = urlsplit(address)
    port = url.port or _DEFAULT_PORT
    if url.scheme == "tcp":
        with socket.create_connection((url.hostname, port), _SECONDS_TO_SEND) as connection:
            connection.sendall(b"".join(messages))
    else:
        family, _type, _protocol, _name, target = socket.getaddrinfo(url.hostname, port, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, socket.SOCK_DGRAM) as sender:
            for message in messages:
                sender.sendto(message.rstrip(b"\n")[:_LONGEST_DATAGRAM], target)


def flush() -> None:
    """For a process that sends in the background, before it exits."""
    if _sending.acquire(timeout=1):
        _sending.release()
        _drain()


def hand_over() -> None:
    """Lets a process that is about to exit leave the sending to a detached child."""
    if _waiting:
        forking.leave_behind(_drain)
        _waiting.clear()
