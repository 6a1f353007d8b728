"""The controlling terminal, whatever standard input and output are."""

import os
import select
import sys
import termios
from contextlib import suppress

assert sys.platform != "win32"

_LOCAL_MODES = 3
"""Their place in what `tcgetattr` returns."""
_LONGEST_LINE = 1024


class Keyboard:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def if_free(cls) -> "Keyboard | None":
        try:
            terminal = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)
        except OSError:
            return None
        with suppress(OSError, termios.error):
            # A full-screen program has turned line editing off, and would fight over the keys.
            edits_lines = termios.tcgetattr(terminal)[_LOCAL_MODES] & termios.ICANON
            is_in_foreground = os.tcgetpgrp(terminal) == os.getpgrp()
            if edits_lines and is_in_foreground:
                return cls(terminal)
        os.close(terminal)
        return None

    def drop_what_was_typed(self) -> None:
        try:
            termios.tcflush(self._descriptor, termios.TCIFLUSH)
        except termios.error as error:
            raise OSError(*error.args) from error

    def show(self, text: str) -> None:
        with open(self._descriptor, "w", closefd=False, errors="replace") as screen:
            screen.write(text)

    def line_within(self, seconds: float) -> str | None:
        readable, _, _ = select.select([self._descriptor], [], [], seconds)
        return os.read(self._descriptor, _LONGEST_LINE).decode(errors="replace") if readable else None

    def close(self) -> None:
        os.close(self._descriptor)
