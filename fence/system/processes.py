"""Runs a program for what it prints."""

import subprocess
from collections.abc import Mapping, Sequence


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """It is called once the output has ended. With a timeout, Python would sleep a millisecond or more here."""
        return super().wait()


def output_of(
    words: Sequence[str], stdin: bytes, folder: str, env: Mapping[str, str], *, seconds: float
) -> bytes | None:
    """None if it fails. For a program that keeps its output open until it exits, as git does."""
    source = subprocess.PIPE if stdin else subprocess.DEVNULL
    with _Process(words, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=folder, env=env) as process:
        try:
            output, _ = process.communicate(stdin, timeout=seconds)
        except subprocess.TimeoutExpired as error:
            raise TimeoutError from error
        finally:
            process.kill()
    if process.returncode != 0:
        return None
    return output
