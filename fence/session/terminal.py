"""Asks on the controlling terminal, since standard input and output belong to someone else."""

import math
import threading
import time
from collections.abc import Callable

from fence.enforce.terms import Approval
from fence.system.running import Keyboard

_SECONDS_BETWEEN_LOOKS = 0.1
_one_at_a_time = threading.Lock()


def is_free() -> bool:
    keyboard = Keyboard.if_free()
    if keyboard is None:
        return False
    keyboard.close()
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
    keyboard = Keyboard.if_free()
    try:
        if keyboard is None:
            return Approval.REFUSED
        return _prompt(keyboard, question, reason_to_give_up)
    except OSError:
        return Approval.REFUSED
    finally:
        if keyboard is not None:
            keyboard.close()
        _one_at_a_time.release()


def _prompt(keyboard: Keyboard, question: str, reason_to_give_up: Callable[[], Approval | None]) -> Approval:
    # A yes that was typed before the question does not answer it.
    keyboard.drop_what_was_typed()
    keyboard.show(f"\n{question}\nRun it? [y/N] ")
    while (answer := keyboard.line_within(_SECONDS_BETWEEN_LOOKS)) is None:
        if reason := reason_to_give_up():
            keyboard.show(f"\nNot run: {reason.replace('_', ' ')}.\n")
            return reason
    if answer.strip().lower() in ("y", "yes"):
        return Approval.GRANTED
    return Approval.DECLINED
