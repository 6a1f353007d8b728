"""What a hook's client needs of its own process. Importing `os` would add a quarter to its time."""

import posix
import sys

assert sys.platform != "win32"

exit_at_once = posix._exit
getcwd = posix.getcwd
read = posix.read
urandom = posix.urandom
write = posix.write


def as_bytes(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), errors="surrogateescape")


def environment() -> dict[bytes, bytes]:
    return posix.environ


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]
