"""The two things for which Fence cares about `fork`, which Windows lacks."""

import os
import sys
import threading
from collections.abc import Callable

_SECONDS_WAITED_ON_WINDOWS = 0.5


def after_a_fork(in_the_child: Callable[[], None]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=in_the_child)


def leave_behind(work: Callable[[], None]) -> None:
    """For a process that is about to exit. On Windows, work that takes more than a moment is cut short."""
    if sys.platform == "win32":
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        thread.join(_SECONDS_WAITED_ON_WINDOWS)
    elif os.fork() == 0:
        try:
            os.setsid()
            # Whoever started the parent waits until its standard streams are closed.
            os.closerange(0, 3)
            work()
        finally:
            os._exit(0)
