"""The logic of Windows' paths, which any system can run. `tests/windows` puts it to use."""

import ast
import ntpath
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.errors import FenceError
from fence.stakes import windows
from fence.system import commands, drives
from fence.system.windows import translation
from support.shared import CHECKOUT
from support.windows import PWSH, pwsh_env


@pytest.mark.parametrize(
    ("spelled", "own"),
    [
        (r"C:\Users\Zoë Test", "/mnt/c/Users/Zoë Test"),
        ("/c:/Users", "/mnt/c/Users"),
        ("d:/photos/a.jpg", "/mnt/d/photos/a.jpg"),
        (r"\\?\C:\long", "/mnt/c/long"),
        (r"\\nas\photos\a", "/mnt/unc/nas/photos/a"),
        (r"\\?\UNC\nas\photos", "/mnt/unc/nas/photos"),
        ("//nas/photos", "/mnt/unc/nas/photos"),
        (r"src\app.py", "src/app.py"),
        ("/mnt/c/Users", "/mnt/c/Users"),
    ],
)
def test_every_spelling_becomes_one(spelled, own):
    assert translation.from_native(spelled) == own


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["C:", "Z:", r"\\nas\photos"]), st.lists(st.text("aBé 1$~-", min_size=1), min_size=1))
def test_the_way_back_is_what_windows_would_spell(top, names):
    path = "/".join([top, *names])
    assert translation.native(translation.from_native(path)) == ntpath.normpath(path)


@pytest.mark.parametrize(
    ("word", "path"),
    [
        ("D:photos", "/mnt/d/code/photos"),
        ("e:photos", "/mnt/e/photos"),
        (r"\photos\a", "/mnt/d/photos/a"),
        ("a.b:c", "a.b:c"),
    ],
)
def test_a_path_may_start_at_a_drives_current_folder(word, path):
    assert windows.in_a_windows_shell(word, "/mnt/d/code") == path


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (r"C:\code:/app:ro", [r"C:\code", "/app", "ro"]),
        ("a:D:/b", ["a", "D:/b"]),
        ("v:/data", ["v", "/data"]),
        ("", [""]),
    ],
)
def test_a_drives_colon_parts_no_list(text, paths):
    assert windows.split_at_colons(text) == paths


def test_tmp_is_the_temp_folder(monkeypatch):
    monkeypatch.setenv("TEMP", r"D:\Scratch")
    assert [translation.native(path) for path in ("/tmp/a/b", "/tmpfiles")] == [r"D:\Scratch\a\b", "/tmpfiles"]


def test_only_a_long_path_gets_the_prefix_that_lifts_the_limit():
    assert translation.to_open("/mnt/c/" + "a" * 100) == "C:\\" + "a" * 100
    assert translation.to_open("/mnt/c/b/../" + "a" * 300) == "\\\\?\\C:\\" + "a" * 300


def test_a_share_that_only_a_command_names_is_never_opened(monkeypatch):
    monkeypatch.setattr(translation, "_shares_in_use", set())
    translation.given(r"\\NAS\work\shop")
    assert translation.to_open("/mnt/unc/nas/work/other") == r"\\nas\work\other"
    with pytest.raises(FileNotFoundError):
        translation.to_open("/mnt/unc/stranger/work/shop")


@pytest.mark.parametrize(("are_native", "shown"), [(True, "C:/a b"), (False, "/mnt/c/a b")])
def test_a_sentence_names_the_drive_only_on_windows(monkeypatch, are_native, shown):
    monkeypatch.setattr(drives, "ARE_NATIVE", are_native)
    assert drives.in_a_sentence("See /mnt/c/a b or x/mnt/d/e.") == f"See {shown} or x/mnt/d/e."


@pytest.mark.parametrize("shell", [["bash", "-c"], [PWSH, "-NoProfile", "-Command"]], ids=["bash", "pwsh"])
def test_real_shells_start_the_hooks_program(tmp_path, shell):
    if shell[0] is None:
        pytest.skip("needs pwsh")
    program = tmp_path / "Program Files (x86)" / "O'Neil & co" / "python"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "started $1"\n')
    program.chmod(0o755)
    line = commands.for_any_shell(str(program).replace("/", "\\")) + " -X"
    done = subprocess.run([*shell, line], env=pwsh_env(tmp_path), capture_output=True, text=True, timeout=120)
    assert done.stdout == "started -X\n", done.stderr


def test_a_path_that_a_shell_would_expand_is_refused():
    with pytest.raises(FenceError, match="plainer name"):
        commands.for_any_shell(r"C:\100%\python.exe")


def test_files_are_opened_only_through_the_portable_open():
    """Python's own would look for `/mnt/c` on Windows. Ruff sees to `os`, but cannot ban a built-in name."""
    offenders = []
    for file in [*CHECKOUT.glob("fence/**/*.py"), *CHECKOUT.glob("adapters/*.py")]:
        text = file.read_text()
        if "open(" not in text or file.is_relative_to(CHECKOUT / "fence/system"):
            continue
        nodes = list(ast.walk(ast.parse(text)))
        is_used = any(isinstance(node, ast.Name) and node.id == "open" for node in nodes)
        is_imported = any(isinstance(node, ast.alias) and node.name == "open" for node in nodes)
        if is_used and not is_imported:
            offenders.append(file.name)
    assert offenders == []
