"""Runs a program so that, to its caller, this process might as well be the program."""

import ctypes
import os
import signal
import subprocess
import sys
from typing import NoReturn

assert sys.platform != "win32"

_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_PR_SET_PDEATHSIG = 1


def run(command: list[str]) -> int:
    """Returns its exit status, or minus the signal that ended it."""
    sys.stderr.flush()
    # A signal that comes before the handlers are in place waits for them.
    signal.pthread_sigmask(signal.SIG_BLOCK, _PASSED_ON)
    try:
        child = subprocess.Popen(command, close_fds=False, preexec_fn=_prepare)

        def pass_on(number: int, _frame: object) -> None:
            if not (number in _FROM_THE_KEYBOARD and _has_the_terminal()):
                child.send_signal(number)

        for number in _PASSED_ON:
            signal.signal(number, pass_on)
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _PASSED_ON)
    return child.wait()


def _prepare() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _PASSED_ON)
    if sys.platform == "linux":
        # SIGKILL cannot be passed on, so the kernel is asked to.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _has_the_terminal() -> bool:
    """Then the terminal has sent its signal to the program as well."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def end_as(status: int) -> NoReturn:
    sys.stderr.flush()
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


def become(command: list[str]) -> NoReturn:
    """Fence is gone from here on, so signals and the exit status are the program's own."""
    sys.stderr.flush()
    # Python ignores these two, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)
