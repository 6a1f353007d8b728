"""Tells what a build or an install can make again from the work that lies beside it."""

import math
import re

from fence.stakes import names
from fence.stakes.disk import Shape, listing, real_shape, real_text
from fence.stakes.git import Change
from fence.stakes.paths import name_of, within
from fence.system import subtrees
from fence.system.portable import open, os
from fence.system.regexes import compiled
from fence.system.spelling import real_path

Entries = dict[str, bool]
"""Paths inside a folder, each with whether it is a folder itself."""

# How an ELF file, a Mach-O file and a universal Mach-O file begin.
_MAGIC_NUMBERS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_MAGIC_LENGTH = 4
_CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55"
_MADE_BY_CMAKE = frozenset(
    {
        ".ninja_deps",
        ".ninja_log",
        "CMakeCache.txt",
        "CMakeFiles",
        "CTestTestfile.cmake",
        "Makefile",
        "build.ninja",
        "cmake_install.cmake",
        "compile_commands.json",
    }
)
_CMAKE_BUILD_FILES = ("Makefile", "CMakeFiles/Makefile.cmake", "CMakeFiles/Makefile2", "build.ninja")
_USUAL_IN_A_CMAKE_BUILD = frozenset(
    {".cmake", "_deps", "Testing", "bin", "lib", "include", "generated", "install_manifest.txt", "config.h"}
)
_MADE_BY_VENV = compiled(
    r"pyvenv\.cfg|CACHEDIR\.TAG|\.lock|(?:lib|lib64|Lib|include)/(?:python\d.*|pypy.*|site|site-packages)"
    r"|(?:bin|Scripts)/(?:(?:de)?activate(?:_this)?(?:\.\w+)?|Activate\.ps1|(?:python|pypy|pip|pydoc)[\d.]*(?:\.\w+)?)"
)
_SHARED_WITH_VENV = ("bin", "Scripts", "lib", "lib64", "Lib", "include", "share", "etc", "man")
_INSTALLED_OUTSIDE_LIB = compiled(r"^(?:\.\./)+([^/,]+(?:/[^/,]+)?)", re.MULTILINE)


def own_entries(folder: str, entries: Entries) -> Entries | None:
    """The entries that may be somebody's work. None if the whole folder can be made again.

    `python -m venv .` and `cmake .` leave their marks among the sources, so a mark alone proves nothing.
    """
    if names.is_generated_folder(name_of(folder)):
        return None
    if ".git" in entries:
        return entries
    if "pyvenv.cfg" in entries:
        return _beside_a_venv(folder, entries) or None
    if "CMakeCache.txt" in entries:
        return _beside_a_cmake_build(folder, entries) or None
    if "CACHEDIR.TAG" in entries and _text_of(folder, "CACHEDIR.TAG").startswith(_CACHE_SIGNATURE):
        return None
    return entries


def _text_of(folder: str, name: str) -> str:
    return real_text(f"{folder}/{name}") or ""


def _beside_a_venv(folder: str, entries: Entries) -> Entries:
    candidates: Entries = {}
    for name, is_folder in entries.items():
        if is_folder and name in _SHARED_WITH_VENV:
            for inner, is_inner_folder in listing(f"{folder}/{name}").items():
                candidates[f"{name}/{inner}"] = is_inner_folder
        elif not _is_venv_version_of(folder, name):
            candidates[name] = is_folder
    candidates = {path: is_folder for path, is_folder in candidates.items() if not _MADE_BY_VENV.fullmatch(path)}
    if not candidates:
        return {}
    installed = _installed_by_packages(folder)
    return {path: is_folder for path, is_folder in candidates.items() if path not in installed}


def _is_venv_version_of(folder: str, name: str) -> bool:
    """A project may have entries of these two names as well, so the name alone does not tell."""
    if name == ".gitignore":
        words = _text_of(folder, name).split()
        return bool(words) and words[-1] == "*"
    return name == "lib64" and os.path.islink(f"{folder}/{name}")


def _installed_by_packages(venv: str) -> set[str]:
    """The scripts and data folders that the packages themselves list."""
    installed: set[str] = set()
    packages = "Lib/site-packages" if os.path.isdir(f"{venv}/Scripts") else "lib/*/site-packages"
    for record in subtrees.matching(f"{packages}/*.dist-info/RECORD", venv):
        installed.update(_INSTALLED_OUTSIDE_LIB.findall(_text_of(venv, record)))
    return installed


def _beside_a_cmake_build(folder: str, entries: Entries) -> Entries:
    others = {name: is_folder for name, is_folder in entries.items() if name not in _MADE_BY_CMAKE}
    sources = re.search(r"(?m)^CMAKE_HOME_DIRECTORY:\w+=(.+)", _text_of(folder, "CMakeCache.txt"))
    if sources is None or "CMakeLists.txt" in entries or within(real_path(sources[1]), folder):
        return others
    # The sources lie elsewhere. What the build files name, or name a template for, was made here.
    build_files = "\n".join(_text_of(folder, name) for name in _CMAKE_BUILD_FILES)
    named = {word.removesuffix(".in") for word in re.findall(r"[\w.+-]+", build_files)}
    return {name: is_folder for name, is_folder in others.items() if not _is_built(folder, name, named)}


def _is_built(folder: str, name: str, named: set[str]) -> bool:
    path = f"{folder}/{name}"
    has_a_usual_name = name in _USUAL_IN_A_CMAKE_BUILD or name.endswith(".cmake")
    if has_a_usual_name or is_compiled(path) or os.path.islink(path):
        return True
    if os.path.isdir(path):
        return os.path.isdir(f"{path}/CMakeFiles") or name in named
    # The build files also name every source file, and one of the same name here is none of theirs.
    return name in named and os.path.getmtime(path) >= _configured_at(folder)


def _configured_at(folder: str) -> float:
    """When CMake first ran here, as far as the files that it writes only once can tell."""
    first_written = list(subtrees.matching("CMakeFiles/*/CMakeSystem.cmake", folder))
    return min((os.path.getmtime(f"{folder}/{name}") for name in first_written), default=math.inf)


def _has_a_generated_name(path: str, *, ignored: bool = False) -> bool:
    name = name_of(path)
    if not names.is_generated(name, ignored=ignored):
        return False
    # An ending such as `.d` or `.log` says nothing about a folder.
    return names.is_generated_folder(name, ignored=ignored) or real_shape(path) is not Shape.FOLDER


def has_generated_part(path: str, top: str) -> bool:
    """Is the path, or a folder between it and `top`, always a dependency, a cache or compiled?"""
    if not names.ALWAYS_GENERATED.isdisjoint(_folders_between(top, path)):
        return True
    return path != top and _has_a_generated_name(path)


def _folders_between(top: str, path: str) -> list[str]:
    return path[len(top) :].split("/")[:-1]


def is_output(change: Change, path: str, top: str) -> bool:
    """Is `path`, at or below an untracked entry, regenerable? Names like `build` count only if ignored."""
    if change.is_ignored:
        is_in_build_output = not names.BUILD_OUTPUT.isdisjoint(_folders_between(top, change.path))
        if is_in_build_output or _has_a_generated_name(change.path, ignored=True):
            return True
    return has_generated_part(path, top)


def is_compiled(path: str) -> bool:
    if real_shape(path) is not Shape.FILE or not os.path.isfile(path) or not os.access(path, os.X_OK):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(_MAGIC_LENGTH) in _MAGIC_NUMBERS
    except OSError:
        return False
