"""Standard input, output and error as text."""

import io
import sys


def write_utf8() -> None:
    """Into a pipe or a file, Windows would use a code page that lacks most letters, and end each line with CR LF."""
    if sys.platform == "win32":
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
