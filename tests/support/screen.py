"""A real agent on its interactive screen."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

from support.agents import start, starter, without_an_environment
from support.model import PROMPT
from support.starters import INTERACTIVE

_SECONDS_OF_A_BANNER = 5


class Screen:
    """A terminal in a tmux server of its own."""

    def __init__(self, world):
        self.world = world

    def tmux(self, *words):
        socket = os.path.join(self.world.runtime.name, "tmux")
        command = without_an_environment(self.world, [shutil.which("tmux"), "-u", "-f", "/dev/null", "-S", socket], {})
        done = subprocess.run([*command, *words], cwd=self.world.project, capture_output=True, text=True, timeout=30)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def open(self, command):
        self.tmux("new-session", "-d", "-x", "200", "-y", "100", *command, ";", "set", "remain-on-exit", "on")
        self.process = int(self.tmux("display-message", "-p", "#{pane_pid}"))

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process, signal.SIGKILL)
        self.tmux("kill-server")

    def type_the_prompt(self):
        """Kimi Code takes none on its command line, and first asks whether the folder is trusted."""
        self.wait_for("Trust this folder")
        self.tmux("send-keys", "Enter")
        self.wait_for("context:")
        self.tmux("send-keys", PROMPT)
        self.wait_for(PROMPT)
        time.sleep(0.5)  # An Enter that follows at once counts as pasted.
        self.tmux("send-keys", "Enter")

    def text(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, *phrases):
        """Returns the screen once it shows them all, however they are wrapped or framed."""
        deadline = time.monotonic() + 60
        while True:
            shown = self.text()
            words = " ".join(re.findall(r"[!-~]+", shown))
            if all(phrase in words for phrase in phrases):
                return shown
            assert time.monotonic() < deadline, re.sub(r"\s*\n", "\n", shown)
            time.sleep(0.1)

    def outlast_the_banner(self):
        """A toast that is up as OpenCode opens a session lies under the messages, as does each that replaces it."""
        self.wait_for(PROMPT, "Context")
        time.sleep(_SECONDS_OF_A_BANNER + 1)


@contextmanager
def on_screen(agent, world, model, *, bypass=True, flags=(), setup=()):
    """Starts the agent as a person does, with the prompt already typed."""
    (program, _unattended, *rest), own = starter(agent, world, model, bypass)
    words = [program, *INTERACTIVE[agent], *rest, *flags]
    if agent == "kimi-code":
        words.remove(PROMPT)
    for command in setup:
        start(world, command, own)
    screen = Screen(world)
    screen.open(without_an_environment(world, words, {**own, "TERM": "xterm-256color"}))
    try:
        if agent == "kimi-code":
            screen.type_the_prompt()
        yield screen
    finally:
        screen.close()
