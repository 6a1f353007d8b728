"""The name under which a server's tools are remembered. It never comes from the server, which could change it."""

import re
import shlex
from collections.abc import Sequence

from fence.system.portable import native, os
from fence.text.redaction import redact

# Where these are installed says nothing about the server.
_LAUNCHER = re.compile(r"node|python[\d.]*|bunx?|deno|npx|uvx?|pipx|npm|pnpm|yarn|docker|podman|java")
# What these run depends on the project that they are started in.
_PROJECT_RUNNERS = frozenset(
    {"npm", "pnpm", "yarn", "bun", "uv", "poetry", "pdm", "pipenv", "go", "cargo", "dotnet", "bundle", "make", "just"}
)
_ONLY_CONFIRMS = ("-y", "--yes")
_SCRIPT = re.compile(r".+\.(?:[cm]?[jt]s|py|sh|rb|php|jar|dll)")
_RELEASE = r"(?:[~^v]?\d+(?:\.\d+){0,2}(?:[-+.]?[a-z][\w.]*)?|latest|next|beta)"
_PACKAGE_AND_RELEASE = re.compile(rf"(?P<package>@?[\w./\[\],-]+)(?:@|[=~>]=){_RELEASE}")
_IMAGE_AND_TAG = re.compile(rf"(?P<package>[a-z][\w./-]*)(?::{_RELEASE}|@sha256:\w+)")
_FOLDER_OF_A_RELEASE = re.compile(r"(?<=/)v?\d+\.\d+\.\d+(?=/)")


def of_command(command: Sequence[str]) -> str:
    """The command line without secrets, and without releases: an upgrade is just when tools change."""
    program, *given = command
    if _LAUNCHER.fullmatch(os.path.basename(program)):
        program = os.path.basename(program)
    elif "/" in program:
        program = _located(program)
    words = [_lasting_part(word, program) for word in given if word not in _ONLY_CONFIRMS]
    name = redact(shlex.join([program, *words]))
    if _depends_on_the_folder(program, words):
        return f"{name} (in {native(os.getcwd())})"
    return name


def of_url(url: str) -> str:
    return redact(url).rstrip("/")


def _located(path: str) -> str:
    return _FOLDER_OF_A_RELEASE.sub("VERSION", os.path.abspath(path))


def _lasting_part(word: str, program: str) -> str:
    if _SCRIPT.fullmatch(word) and os.path.isfile(word):
        return _located(word)
    pattern = _IMAGE_AND_TAG if program in ("docker", "podman") else _PACKAGE_AND_RELEASE
    if found := pattern.fullmatch(word):
        return found["package"]
    return word


def _depends_on_the_folder(program: str, words: Sequence[str]) -> bool:
    if program.startswith("python") and "-m" in words[:-1]:
        package, _, _ = words[words.index("-m") + 1].partition(".")
        return os.path.isdir(package) or os.path.isfile(f"{package}.py")
    return os.path.basename(program) in _PROJECT_RUNNERS and not any(map(os.path.isabs, words))
