"""Runs a program so that, to its caller, this process might as well be the program."""

import signal
import subprocess
import sys
from typing import NoReturn

from fence.system.windows import jobs, starting

assert sys.platform == "win32"

_HIGHEST_STATUS = 2**31 - 1


def run(command: list[str]) -> int:
    sys.stderr.flush()
    # The console tells the program of Ctrl-C too, and Fence has to outlast it.
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: None)
    child = subprocess.Popen(**starting.arguments_for(command, None, None), close_fds=False)
    jobs.Job(child.pid, with_its_children=False)
    status: int = child.wait()
    return status


def end_as(status: int) -> NoReturn:
    """Windows' statuses have 32 bits, which Python takes only with a sign."""
    sys.exit(status if status <= _HIGHEST_STATUS else status - 2**32)


def become(command: list[str]) -> NoReturn:
    """No process can turn into another here, so this one waits."""
    end_as(run(command))
