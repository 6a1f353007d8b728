"""A tool's mark in a folder does not make the work beside it disposable."""

import shutil
import sys

import pytest

from support.undoing import destroy, undo
from support.world import OUTSIDE

SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55\n"


@pytest.mark.parametrize("own", ["src/main.c", "lib/helpers.py", "bin/deploy", "include/api.h", "notes.txt"])
def test_work_beside_a_real_venv(clean, own):
    clean.sh(f"{sys.executable} -m venv --without-pip ~/tool")
    packages = next(clean.path("~/tool/lib").glob("*/site-packages"))
    clean.write(packages / "black-1.dist-info/RECORD", "../../../bin/black,sha256=x,1\n")
    clean.write("~/tool/bin/black")
    assert clean.rule("rm -rf ~/tool") is None
    clean.write(f"~/tool/{own}")
    assert clean.check("rm -rf ~/tool").reason.count(f"1 exists nowhere else: ~/tool/{own}.") == 1
    destroy(clean, "rm -rf ~/tool")
    undo(clean)
    assert [path for path in clean.path("~/tool").rglob("*") if path.is_file()] == [clean.path(f"~/tool/{own}")]


CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.10)
project(demo C)
enable_testing()
configure_file(version.h.in version.h)
add_subdirectory(parts)
add_executable(demo main.c)
"""


@pytest.mark.skipif(
    not all(map(shutil.which, ["cmake", "cc", "make", "ninja"])), reason="needs cmake, cc, make and ninja"
)
@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_work_in_a_real_cmake_build_folder(clean, generator):
    clean.write("CMakeLists.txt", CMAKE_PROJECT)
    clean.write("version.h.in", "#define VERSION 1\n")
    clean.write("main.c", "int main(void) { return 0; }\n")
    clean.write("parts/CMakeLists.txt", "add_library(parts parts.c)\n")
    clean.write("parts/parts.c", "int part;\n")
    clean.sh(f"cmake -G '{generator}' -B ~/tool && cmake --build ~/tool && ctest --test-dir ~/tool")
    assert clean.rule("rm -rf ~/tool") is None
    clean.write("~/tool/notes.md")
    clean.write("~/tool/tries/one.c")
    assert "2 exist nowhere else: ~/tool/notes.md, ~/tool/tries/one.c." in clean.check("rm -rf ~/tool").reason


@pytest.mark.parametrize(
    ("mark", "content", "rule"),
    [
        ("CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=FOLDER\n", OUTSIDE),
        ("CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=FOLDER/src\n", OUTSIDE),
        ("CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere\n", OUTSIDE),
        ("CACHEDIR.TAG", "x", OUTSIDE),
        ("CACHEDIR.TAG", SIGNATURE, None),
    ],
)
def test_other_marks(clean, mark, content, rule):
    clean.write(f"~/tool/{mark}", content.replace("FOLDER", str(clean.path("~/tool"))))
    clean.write("~/tool/src/main.c")
    assert clean.rule("rm -rf ~/tool") == rule


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        ("conf.d/site", OUTSIDE),
        ("notion.so/page", OUTSIDE),
        ("main.d", OUTSIDE),
        ("a.egg-info/x", None),
        ("a.so", None),
    ],
)
def test_an_ending_counts_only_where_it_means_compiled(clean, file, rule):
    clean.write(f"~/code/{file}")
    assert clean.rule(f"rm -rf ~/code/{file.partition('/')[0]}") == clean.rule("rm -rf ~/code") == rule
