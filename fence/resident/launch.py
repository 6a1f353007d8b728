"""The hook's slow path: judge in this process, and start a resident for the next call."""

import gc
import os
import sys
import time
from contextlib import suppress

from fence.hook import answering
from fence.resident import relay
from fence.system import locks, storage
from fence.system.folders import PACKAGE

_SECONDS_TO_START = 15
_SECONDS_TO_LAUNCH = 2
"""Of the hook's own time: one to wait for the lock, and one for a resident that may be there already."""
_INHERITED_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "TZ")
_BOOT = (
    "import sys; sys.path.insert(0, sys.argv[1]); import relay; del sys.path[0]; relay.find_packages(); "
    "from fence.resident import server; server.main(sys.argv[2])"
)


def decode(wire: relay.Wire) -> answering.Request:
    arguments, envelope, cwd, raw_env, request_id = wire
    env = {os.fsdecode(name): os.fsdecode(value) for name, value in raw_env.items()}
    return answering.Request(arguments, envelope, cwd, env, request_id)


def starting_marker(path: str) -> str:
    """The file that exists while a resident for this socket starts."""
    return path + ".starting"


def judge_and_start(wire: relay.Wire, path: str, seconds_waited: float) -> str:
    started = time.monotonic() - seconds_waited
    gc.freeze()
    gc.enable()
    request = decode(wire)
    judge = request.judge()
    reply = answering.answer_in_time(request, judge, seconds_waited)
    settings = answering.settings(request, judge)
    if settings.audit_syslog:
        from fence.audit import syslog

        syslog.hand_over()
    has_time_left = time.monotonic() - started < answering.SECONDS_TO_ANSWER - _SECONDS_TO_LAUNCH
    if settings.resident and has_time_left:
        # Without a resident the next call is only slower.
        with suppress(OSError):
            _start(path)
    return reply


def _start(path: str) -> None:
    folder = os.path.dirname(path)
    if not relay.is_private(storage.private_folder(folder)):
        return
    with locks.locked(folder, seconds=1):
        if _is_starting(path) or _is_answering(path):
            return
        # A resident that hangs finds its socket gone if it ever wakes, and exits.
        with suppress(FileNotFoundError):
            os.unlink(path)
        with open(starting_marker(path), "w"):
            pass
        _spawn(path)


def _is_starting(path: str) -> bool:
    marker = starting_marker(path)
    return os.path.exists(marker) and abs(time.time() - os.path.getmtime(marker)) < _SECONDS_TO_START


def _spawn(path: str) -> None:
    import subprocess

    # It gets none of the hook's pipes, which the agent waits on, and none of its secrets.
    subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _BOOT, os.path.join(PACKAGE, "resident"), path],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        start_new_session=True,
    )


def _is_answering(path: str) -> bool:
    try:
        return relay.exchange(path, "status", seconds=1) is not None
    except OSError:
        return False
