"""A server as a child process, which can be ended with all that it has started."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

assert sys.platform != "win32"

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_SECONDS_TO_TERMINATE = 0.5
_SECONDS_BETWEEN_LOOKS = 0.02


class ProcessGroup:
    def __init__(
        self, command: Sequence[str], stdin: int, stdout: int, env: Mapping[str, str] | None, cwd: str | None
    ) -> None:
        """In a session of its own, it also cannot read the terminal."""
        self.leader = subprocess.Popen(command, stdin=stdin, stdout=stdout, env=env, cwd=cwd, start_new_session=True)

    def end(self) -> None:
        self._signal(signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_TERMINATE
        with suppress(subprocess.TimeoutExpired):
            self.leader.wait(_SECONDS_TO_TERMINATE)
        while self._is_alive() and time.monotonic() < deadline:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        self._signal(signal.SIGKILL)
        self.leader.wait()

    def _is_alive(self) -> bool:
        return self._signal(0)

    def _signal(self, number: int) -> bool:
        try:
            os.killpg(self.leader.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True


class WritingEnd:
    """Of a pipe. Each method returns how much it has written."""

    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self._descriptor = descriptor

    def write_at_once(self, data: bytes) -> int:
        try:
            return os.write(self._descriptor, data)
        except BlockingIOError:
            return 0

    def wait_and_write(self, data: bytes) -> int:
        select.select([], [self._descriptor], [])
        return self.write_at_once(data)
