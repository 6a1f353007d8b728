"""Inline code that is odd, or newer than the Python under Fence, is still read."""

import pytest

from support.world import CATASTROPHE, UNSAVED


def python(code):
    return f"python3 - <<'EOF'\nimport os, shutil\n{code}\nEOF"


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("""node -e 'fs.unlinkSync("x"+"")'""", None),
        ("""node -e 'fs.unlinkSync(""+".env")'""", UNSAVED),
        ("""node -e 'fs.unlinkSync("")'""", None),
        ("fdisk -l ''; helm ''", None),
    ],
)
def test_empty_strings(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize("character", ["\\U000f0320", "\\U000f0005", "\\U0010FFFF", "\\U000f0000", "\U000f0320"])
def test_a_private_use_character_is_no_hole(world, character):
    assert world.rule(python(f'print("{character}"); open("/tmp/icons", "w").write("{character}")')) is None
    assert world.rule(python(f'print("{character}"); shutil.rmtree("src")')) == UNSAVED


def test_a_file_with_a_private_use_character_in_its_name(clean):
    clean.write("keys/\U000f0320.db")
    assert clean.rule("cat keys/*; cp keys/* /tmp; for f in keys/*; do [ -s $f ] && echo $f; done") is None
    assert clean.rule("rm keys/*") == clean.rule(python('os.remove("keys/\\U000f0320.db")')) == UNSAVED


NEWER = [
    'd = {"a": 1}\nprint(f"{d["a"]}")\nshutil.rmtree(TARGET)',
    'shutil.rmtree(f"{os.path.join(".", TARGET)}")',
    'print(f"{"\\n".join(["a"])}" f"{1:>{2}}" "x"); shutil.rmtree(TARGET)',
    'for name in [TARGET]:\n    print(f"{\n name # why\n}")\n    shutil.rmtree(name)',
    'def wipe[T](path: T):\n    shutil.rmtree(path)\ndef unused[T]():\n    shutil.rmtree("/")\nwipe(TARGET)',
    "type Path = str\nshutil.rmtree(TARGET)",
    'greeting = t"hi {os.name}"\nshutil.rmtree(TARGET)',
    "try:\n    pass\nexcept OSError, ValueError:\n    shutil.rmtree(TARGET)",
    'print "old"\nshutil.rmtree(TARGET)',
]


@pytest.mark.parametrize("code", NEWER)
@pytest.mark.parametrize(("target", "rule"), [('"src"', UNSAVED), ('"build"', None)])
def test_syntax_of_another_python(world, code, target, rule):
    assert world.rule(python(code.replace("TARGET", target))) == rule


def test_a_catastrophe_inside_a_newer_f_string(world):
    assert world.rule(python('os.system(f"rm -rf {os.environ["HOME"]}")')) == CATASTROPHE


@pytest.mark.parametrize(("code", "rule"), [('shutil.rmtree("a" ?? b)', "unreadable-command"), ("open(a ?? b)", None)])
def test_what_no_parser_reads_is_asked_about_only_if_it_deletes(world, code, rule):
    assert world.rule(python(code)) == rule
