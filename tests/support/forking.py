"""Runs the `fence` command in a new process that is forked from one which has it imported.

The tests run it some thousand times, and importing is most of each run.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SERVER = multiprocessing.get_context("forkserver")
_OWN_MODULES = ["fence.cli", "fence.resident.launch", "fence.policy.from_yaml"]
# A child imports the main program again, and typer these two at every run. One that is missing is passed over.
_SERVER.set_forkserver_preload([*_OWN_MODULES, "pytest", "typer._adapters", "pydantic.plugin._loader"])
_SECONDS = 120


def run(words, stdin, cwd, env):
    """As `subprocess.run` with text, in a session of its own."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for path, text in zip(streams, (stdin, "", ""), strict=True):
            path.write_text(text, errors="surrogateescape")
        process = _SERVER.Process(target=_become_fence, args=(words, streams, cwd, env))
        process.start()
        process.join(_SECONDS)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(words, _SECONDS)
        stdout, stderr = (path.read_text(errors="surrogateescape") for path in streams[1:])
    return subprocess.CompletedProcess(words, process.exitcode, stdout, stderr)


def _become_fence(words, streams, cwd, env):
    from fence.__main__ import main

    gc.freeze()  # Looking through what was inherited would copy all its pages.
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, sys.dont_write_bytecode = words, False
    for number, (name, mode) in enumerate((("stdin", "r"), ("stdout", "w"), ("stderr", "w"))):
        os.dup2(os.open(streams[number], os.O_RDWR), number)
        os.set_inheritable(number, True)
        setattr(sys, name, os.fdopen(number, mode, errors="surrogateescape"))
    main()
