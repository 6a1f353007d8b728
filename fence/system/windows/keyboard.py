"""The console, whatever standard input and output are."""

import msvcrt
import os
import sys
import time
from ctypes import byref
from ctypes.wintypes import DWORD

from fence.system.windows import api

assert sys.platform == "win32"

_EDITS_LINES = 2


class Keyboard:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._typed = ""

    @classmethod
    def if_free(cls) -> "Keyboard | None":
        # A program that was started without a window has a console too, which nobody sees.
        if not api.GetConsoleWindow():
            return None
        try:
            console = os.open("CONIN$", os.O_RDWR)
        except OSError:
            return None
        mode = DWORD()
        # A full-screen program has turned line editing off, and would fight over the keys.
        if api.GetConsoleMode(msvcrt.get_osfhandle(console), byref(mode)) and mode.value & _EDITS_LINES:
            return cls(console)
        os.close(console)
        return None

    def drop_what_was_typed(self) -> None:
        while msvcrt.kbhit():
            msvcrt.getwch()

    def show(self, text: str) -> None:
        with open("CONOUT$", "w", encoding="utf-8", errors="replace") as screen:
            screen.write(text)

    def line_within(self, seconds: float) -> str | None:
        """Key by key, since a read of a whole line could not be given up."""
        time.sleep(seconds)
        while msvcrt.kbhit():
            key = msvcrt.getwch()
            if key in "\r\n":
                self.show("\n")
                return self._typed
            if key == "\b" and self._typed:
                self._typed = self._typed[:-1]
                self.show("\b \b")
            elif key.isprintable():
                self._typed += key
                self.show(key)
        return None

    def close(self) -> None:
        os.close(self._descriptor)
