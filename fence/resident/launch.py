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

Wire = tuple[list[str], bytes, str, dict[bytes, bytes], str]
_SECONDS_TO_START = 15
_BOOT = (
    "import sys; sys.path.insert(0, sys.argv[1]); import relay; del sys.path[0]; relay.find_packages(); "
    "from fence.resident import server; server.main(sys.argv[2])"
)


def decode(wire: Wire) -> answering.Request:
    arguments, envelope, cwd, env, request_id = wire
    return answering.Request(
        arguments, envelope, cwd, {os.fsdecode(k): os.fsdecode(v) for k, v in env.items()}, request_id
    )


def judge_and_start(wire: Wire, path: str, seconds_waited: float) -> str:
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
    if settings.resident and time.monotonic() - started < answering.SECONDS_TO_ANSWER - 2:
        # Without a resident the next call is only slower.
        with suppress(OSError):
            _start(path)
    return reply


def _start(path: str) -> None:
    folder, marker = os.path.dirname(path), path + ".starting"
    if not relay.is_private(storage.private_folder(folder)):
        return
    with locks.locked(folder, seconds=1):
        is_starting = os.path.exists(marker) and abs(time.time() - os.path.getmtime(marker)) < _SECONDS_TO_START
        if is_starting or _answers(path):
            return
        # One that hangs finds its socket gone if it ever wakes, and exits.
        with suppress(FileNotFoundError):
            os.unlink(path)
        with open(marker, "w"):
            pass
        import subprocess

        # It gets none of the hook's pipes, which the agent waits on, and none of its secrets.
        nowhere = subprocess.DEVNULL
        command = [sys.executable, "-I", "-S", "-c", _BOOT, os.path.join(PACKAGE, "resident"), path]
        env = {name: os.environ[name] for name in ("LANG", "LC_ALL", "LC_CTYPE", "TZ") if name in os.environ}
        subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd="/", env=env, start_new_session=True
        )


def _answers(path: str) -> bool:
    try:
        return relay.exchange(path, "status", seconds=1) is not None
    except OSError:
        return False
