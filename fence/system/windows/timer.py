"""Windows has no alarm signal, so a thread imitates another. It interrupts Python code, but no system call."""

import _thread
import signal
import sys
import threading
import time

assert sys.platform == "win32"

ALARM = signal.SIGBREAK
_LEAST_SECONDS = 0.001
_timer: threading.Timer | None = None
_rings_at = 0.0


def set_timer(seconds: float) -> float:
    """Zero stops it. Returns the seconds that the earlier one had left, or zero."""
    global _timer, _rings_at
    seconds_left = 0.0
    if _timer and _timer.is_alive():
        _timer.cancel()
        seconds_left = max(_rings_at - time.monotonic(), _LEAST_SECONDS)
    _timer = None
    if seconds:
        _rings_at = time.monotonic() + seconds
        _timer = threading.Timer(seconds, _thread.interrupt_main, [ALARM])
        _timer.daemon = True
        _timer.start()
    return seconds_left
