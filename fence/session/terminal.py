"""Asks on the controlling terminal, since standard input and output belong to someone else."""

import math
import os
import select
import termios
import threading
import time
from contextlib import suppress

from fence.enforce.terms import Approval

_GLANCE = 0.1
_one_at_a_time = threading.Lock()


def _open() -> int | None:
    try:
        terminal = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)
    except OSError:
        return None
    with suppress(OSError, termios.error):
        # A full-screen program has turned line editing off, and would fight over the keys.
        if termios.tcgetattr(terminal)[3] & termios.ICANON and os.tcgetpgrp(terminal) == os.getpgrp():
            return terminal
    os.close(terminal)
    return None


def is_free() -> bool:
    if (terminal := _open()) is not None:
        os.close(terminal)
    return terminal is not None


def ask(question: str, seconds: float = math.inf, cancelled: threading.Event | None = None) -> Approval:
    deadline = time.monotonic() + seconds

    def ended() -> Approval | None:
        is_late = time.monotonic() > deadline
        return Approval.CANCELLED if cancelled and cancelled.is_set() else Approval.TIMED_OUT if is_late else None

    while not _one_at_a_time.acquire(timeout=_GLANCE):
        if end := ended():
            return end
    terminal = _open()
    try:
        if terminal is None:
            return Approval.REFUSED
        # A yes that was typed before the question does not answer it.
        termios.tcflush(terminal, termios.TCIFLUSH)
        with open(terminal, "w", closefd=False, errors="replace") as screen:
            print(f"\n{question}\nRun it? [y/N] ", end="", file=screen, flush=True)
            while not select.select([terminal], [], [], _GLANCE)[0]:
                if end := ended():
                    print(f"\nNot run: {end.replace('_', ' ')}.", file=screen)
                    return end
        return Approval.GRANTED if os.read(terminal, 1024).strip().lower() in (b"y", b"yes") else Approval.DECLINED
    except (OSError, termios.error):
        return Approval.REFUSED
    finally:
        if terminal is not None:
            os.close(terminal)
        _one_at_a_time.release()
