"""The hook's slow path: judge in this process, and start a resident for the next call."""

import gc
import sys
import time
from contextlib import suppress

from fence.hook import answering
from fence.resident import relay
from fence.system import channel, locks, storage
from fence.system.folders import PACKAGE
from fence.system.portable import native, open, os

_SECONDS_TO_START = 15
_SECONDS_TO_LAUNCH = 2
"""Of the hook's own time: one to wait for the lock, and one for a resident that may be there already."""
_INHERITED_VARIABLES = ("LANG", "LC_ALL", "LC_CTYPE", "TZ")
_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); from fence.resident import relay; relay.find_packages(); "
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
    if not channel.is_private(native(storage.private_folder(folder))):
        return
    with locks.locked(folder, seconds=1):
        if is_starting(path) or _is_answering(path):
            return
        # A resident that hangs finds its socket gone if it ever wakes, and exits.
        with suppress(FileNotFoundError):
            os.unlink(path)
        with open(starting_marker(path), "w"):
            pass
        _spawn(path)


def is_starting(path: str) -> bool:
    marker = starting_marker(path)
    return os.path.exists(marker) and abs(time.time() - os.path.getmtime(marker)) < _SECONDS_TO_START


def _spawn(path: str) -> None:
    from fence.system import processes

    # It gets none of the hook's secrets.
    env = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    processes.start_detached([sys.executable, "-I", "-S", "-c", _BOOT, native(os.path.dirname(PACKAGE)), path], env)


def _is_answering(path: str) -> bool:
    try:
        return relay.exchange(path, "status", seconds=1) is not None
    except OSError:
        return False
