"""Runs Fence with a controlling terminal that the test can read and type on."""

import os
import select
import subprocess
import sys
import time

from support.world import FENCE

_TAKES_THE_TERMINAL = "import os, sys; os.open(sys.argv[1], os.O_RDWR); os.execv(sys.argv[2], sys.argv[2:])"


class Terminal:
    def __init__(self):
        self.keyboard, self.screen = os.openpty()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.keyboard)
        os.close(self.screen)

    @property
    def launcher(self):
        """Goes in front of a command that starts a session."""
        return [sys.executable, "-c", _TAKES_THE_TERMINAL, os.ttyname(self.screen)]

    def fence(self, world, *words):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.screen)
        return subprocess.Popen(
            [*self.launcher, FENCE, *map(str, words)],
            cwd=world.project,
            env=world.env,
            start_new_session=True,
            **streams,
        )

    def until(self, text):
        shown, deadline = b"", time.monotonic() + 30
        while text.encode() not in shown:
            assert select.select([self.keyboard], [], [], max(0, deadline - time.monotonic()))[0], shown
            shown += os.read(self.keyboard, 1)
        return shown.decode().replace("\r\n", "\n")

    def type(self, line):
        os.write(self.keyboard, line.encode() + b"\n")
