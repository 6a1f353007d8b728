"""Starts other programs."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fence.system.portable import os

__all__ = ["finished", "output_of", "shell_line", "start_detached", "trusted_search_path"]

if sys.platform == "win32":
    from fence.system.windows.jobs import Job
    from fence.system.windows.starting import UNSEEN, arguments_for, shell_line

    def _way_to_end(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        """The `git.exe` on the PATH only launches the real one."""
        return Job(process.pid, with_its_children=True).end

else:
    UNSEEN: dict[str, Any] = {}
    """The options for a program that must open no window."""

    def arguments_for(words: Sequence[str], folder: str | None, env: Mapping[str, str] | None) -> dict[str, Any]:
        """Those of `Popen`."""
        return {"args": words, "cwd": folder, "env": env}

    def shell_line(line: str) -> Sequence[str]:
        return ["/bin/sh", "-c", line]

    def _way_to_end(process: subprocess.Popen[bytes]) -> Callable[[], None]:
        return process.kill


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """It is called once the output has ended. With a timeout, Python would sleep a millisecond or more here."""
        return super().wait()


def trusted_search_path(env: Mapping[str, str]) -> str:
    """A relative entry on PATH could lead to a program that the project ships."""
    entries = [entry for entry in env.get("PATH", "").split(os.pathsep) if os.path.isabs(entry)]
    return os.pathsep.join([*entries, os.defpath])


def output_of(
    words: Sequence[str], stdin: bytes, folder: str, env: Mapping[str, str], *, seconds: float
) -> bytes | None:
    """None if it fails. For a program that keeps its output open until it exits, as git does."""
    source = subprocess.PIPE if stdin else subprocess.DEVNULL
    arguments = arguments_for(words, folder, env) | UNSEEN
    with _Process(**arguments, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        end = _way_to_end(process)
        try:
            output, _ = process.communicate(stdin, timeout=seconds)
        except subprocess.TimeoutExpired as error:
            raise TimeoutError from error
        finally:
            end()
    if process.returncode != 0:
        return None
    return output


def finished(
    words: Sequence[str], folder: str, env: Mapping[str, str], stdin: bytes = b"", seconds: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(**arguments_for(words, folder, env), input=stdin, capture_output=True, timeout=seconds)


def start_detached(words: Sequence[str], env: Mapping[str, str]) -> None:
    """It outlives this process, and gets none of its pipes, which an agent may be waiting on."""
    arguments = arguments_for(words, "/", env)
    arguments |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            subprocess.Popen(**arguments, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:
            # The agent lets nothing leave its job, so this process ends when that does.
            subprocess.Popen(**arguments, creationflags=flags)
    else:
        subprocess.Popen(**arguments, start_new_session=True)
