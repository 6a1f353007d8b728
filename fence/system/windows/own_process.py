"""What a hook's client needs of its own process."""

import os
from ntpath import dirname as folder_of
from os import _exit as exit_at_once
from os import getcwd, read, urandom, write

__all__ = ["exit_at_once", "folder_of", "getcwd", "read", "urandom", "write"]


def as_bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def environment() -> dict[bytes, bytes]:
    """Its names are in capitals."""
    return {as_bytes(name): as_bytes(value) for name, value in os.environ.items()}
