"""A server as a child process, which can be ended with all that it has started."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

from fence.system.windows import jobs, starting

assert sys.platform == "win32"

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class ProcessGroup:
    def __init__(
        self, command: Sequence[str], stdin: int, stdout: int, env: Mapping[str, str] | None, cwd: str | None
    ) -> None:
        """Without a window, it also cannot read the terminal."""
        arguments = starting.arguments_for(command, cwd, env) | starting.UNSEEN
        self.leader: subprocess.Popen[bytes] = subprocess.Popen(**arguments, stdin=stdin, stdout=stdout)
        self._job = jobs.Job(self.leader.pid, with_its_children=True)

    def end(self) -> None:
        self._job.end()
        self.leader.kill()
        self.leader.wait()


class WritingEnd:
    """Of a pipe. Each method returns how much it has written."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def write_at_once(self, _data: bytes) -> int:
        """Any write may block here."""
        return 0

    def wait_and_write(self, data: bytes) -> int:
        return os.write(self._descriptor, data)
