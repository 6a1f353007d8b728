"""Ships records to a syslog collector (RFC 5424), never while a verdict waits. The log file is the record."""

import os
import socket
import threading
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

_FACILITY_LOCAL0 = 16
_SEVERITY = {"deny": 4, "ask": 5, "warn": 5}
_SECONDS = 3
_waiting: deque[tuple[str, bytes]] = deque(maxlen=10_000)
_sending = threading.Lock()
in_background = False
"""Set by a process that lives long enough to send from a thread."""


def enqueue(address: str, decision: str, time: str, line: bytes) -> None:
    header = f"<{_FACILITY_LOCAL0 * 8 + _SEVERITY.get(decision, 6)}>1 {time} {socket.gethostname()} fence - - - "
    _waiting.append((address, header.encode() + line))
    if in_background and not _sending.locked():
        threading.Thread(target=_drain, daemon=True).start()


def _drain() -> None:
    while _waiting and _sending.acquire(blocking=False):
        try:
            batch = [_waiting.popleft() for _ in range(len(_waiting))]
            for address in {address for address, _ in batch}:
                with suppress(OSError):
                    _send(address, [message for to, message in batch if to == address])
        finally:
            _sending.release()


def _send(address: str, messages: list[bytes]) -> None:
    url = urlsplit(address)
    kind = socket.SOCK_STREAM if url.scheme == "tcp" else socket.SOCK_DGRAM
    if kind is socket.SOCK_STREAM:
        with socket.create_connection((url.hostname, url.port or 514), _SECONDS) as connection:
            connection.sendall(b"".join(messages))
        return
    family, *_, target = socket.getaddrinfo(url.hostname, url.port or 514, type=kind)[0]
    with socket.socket(family, kind) as sender:
        for message in messages:
            sender.sendto(message.rstrip(b"\n")[:60_000], target)


def flush() -> None:
    """For a process that sends in the background, before it exits."""
    if _sending.acquire(timeout=1):
        _sending.release()
        _drain()


def hand_over() -> None:
    """Lets a process that is about to exit leave the sending to a detached child."""
    if _waiting and os.fork() == 0:
        try:
            os.setsid()
            os.closerange(0, 3)
            _drain()
        finally:
            os._exit(0)
    _waiting.clear()
