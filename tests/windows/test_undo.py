"""What is deleted here lies in the test's own folder."""

import sys

import pytest

WIPE = "import shutil, sys\nfor name in open('doomed.txt').read().split():\n    shutil.rmtree(name[::-1])\n"


def contents(person):
    files = [path for path in person.project.rglob("*") if path.is_file() and ".git" not in path.parts]
    return {str(path): path.read_bytes() for path in files}


def wipe(person):
    """By a script whose targets Fence cannot work out."""
    person.write("tidy.py", WIPE)
    person.write("doomed.txt", "seton crs")
    before = contents(person)
    notice = person.as_the_agent("python tidy.py", lambda: person.run([sys.executable, "tidy.py"], check=True))
    assert not (person.project / "notes").exists()
    return before, notice


@pytest.mark.parametrize("has_a_resident", [False, True])
def test_a_scripts_wipe_is_told_and_undone(hooked, has_a_resident):
    if has_a_resident:
        hooked.configure("resident: true")
        hooked.hook("UserPromptSubmit", prompt="Hello.")
        hooked.wait_for_the_resident()
    hooked.hook("UserPromptSubmit", prompt="Tidy up.")
    before, notice = wipe(hooked)
    assert "notes/idée.txt" in notice
    assert "src/Button.tsx" in hooked.fence("diff")
    hooked.fence("undo", "--yes")
    assert contents(hooked) == before


def test_a_turn_is_taken_back(hooked):
    hooked.hook("UserPromptSubmit", prompt="Rename it.")
    before = contents(hooked)
    button = hooked.project / "src" / "Button.tsx"
    hooked.as_the_agent("npm run rename", lambda: button.rename(button.with_name("button.tsx")))
    hooked.as_the_agent("npm run generate", lambda: hooked.write("src/clean.py", "changed"))
    hooked.fence("undo", "--turn", "--yes")
    assert contents(hooked) == before


def test_a_file_that_is_held_open_is_named_and_restored_later(hooked):
    button = hooked.project / "src" / "Button.tsx"
    mine = button.read_bytes()
    assert "Button.tsx" in hooked.as_the_agent("npm run generate", lambda: button.write_bytes(b""))
    with button.open("rb"):  # Python lets nobody delete or replace a file that it has open.
        told = hooked.fence("undo", "--yes", status=1)
    assert "Button.tsx" in told
    assert "another program has it open" in told
    assert [path.name for path in sorted(button.parent.iterdir())] == ["Button.tsx", "clean.py"]
    hooked.fence("undo", "--yes")
    assert button.read_bytes() == mine


def test_a_file_that_nobody_may_read_is_named_and_saved_later(hooked):
    import _winapi

    book = hooked.write("notes/book.xlsx", "figures")
    handle = _winapi.CreateFile(str(book), _winapi.GENERIC_WRITE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        told = hooked.hook("UserPromptSubmit", prompt="Hello.")["systemMessage"]
        assert "notes/book.xlsx: another program has it open" in told
        assert hooked.decision("Bash", command="rm -r notes") == "ask"
    finally:
        _winapi.CloseHandle(handle)
    before, _ = wipe(hooked)
    hooked.fence("undo", "--yes")
    assert contents(hooked) == before
