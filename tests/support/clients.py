"""The command lines of the hook's clients."""

import shutil
import subprocess
import sys

import pytest

from support.shared import CHECKOUT

PACKAGE = CHECKOUT / "fence"
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
SANITIZED = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def python_client(*flags, package=PACKAGE):
    return [sys.executable, "-I", "-S", *flags, f"{package}/client.py", "claude-code"]


def native_client(program, python=sys.executable):
    return [str(program), str(python), f"{PACKAGE}/client.py", "claude-code"]


def compile_native_client(folder):
    """With warnings as errors, and under the address sanitizer."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    program = folder / "native_client"
    subprocess.run(["cc", *STRICT, *SANITIZED, "-o", program, PACKAGE / "resident/native_client.c"], check=True)
    return program
