"""Asks on the controlling terminal, since standard input and output belong to someone else."""

import math
import os
import select
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from fence.enforce.terms import Approval

_SECONDS_BETWEEN_LOOKS = 0.1
_LOCAL_MODES = 3
"""Their place in what `tcgetattr` returns."""
_LONGEST_ANSWER = 1024
_one_at_a_time = threading.Lock()


def _open() -> int | None:
    try:
        terminal = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)
    except OSError:
        return None
    with suppress(OSError, termios.error):
        # A full-screen program has turned line editing off, and would fight over the keys.
        edits_lines = termios.tcgetattr(terminal)[_LOCAL_MODES] & termios.ICANON
        is_in_foreground = os.tcgetpgrp(terminal) == os.getpgrp()
        if edits_lines and is_in_foreground:
            return terminal
    os.close(terminal)
    return None


def is_free() -> bool:
    terminal = _open()
    if terminal is None:
        return False
    os.close(terminal)
    return True


def ask(question: str, seconds: float = math.inf, cancelled: threading.Event | None = None) -> Approval:
    deadline = time.monotonic() + seconds

    def reason_to_give_up() -> Approval | None:
        if cancelled and cancelled.is_set():
            return Approval.CANCELLED
        if time.monotonic() > deadline:
            return Approval.TIMED_OUT
        return None

    while not _one_at_a_time.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
        if reason := reason_to_give_up():
            return reason
    terminal = _open()
    try:
        if terminal is None:
            return Approval.REFUSED
        return _prompt(terminal, question, reason_to_give_up)
    except (OSError, termios.error):
        return Approval.REFUSED
    finally:
        if terminal is not None:
            os.close(terminal)
        _one_at_a_time.release()


def _prompt(terminal: int, question: str, reason_to_give_up: Callable[[], Approval | None]) -> Approval:
    # A yes that was typed before the question does not answer it.
    termios.tcflush(terminal, termios.TCIFLUSH)
    with open(terminal, "w", closefd=False, errors="replace") as screen:
        print(f"\n{question}\nRun it? [y/N] ", end="", file=screen, flush=True)
        while not _has_input(terminal):
            if reason := reason_to_give_up():
                print(f"\nNot run: {reason.replace('_', ' ')}.", file=screen)
                return reason
    answer = os.read(terminal, _LONGEST_ANSWER).strip().lower()
    if answer in (b"y", b"yes"):
        return Approval.GRANTED
    return Approval.DECLINED


def _has_input(terminal: int) -> bool:
    readable, _, _ = select.select([terminal], [], [], _SECONDS_BETWEEN_LOOKS)
    return bool(readable)
