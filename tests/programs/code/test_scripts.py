"""Scripts on disk are read. The projects and their commands are in the YAML files beside this one."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support import world as worlds
from support.world import OUTSIDE, SHOWN, UNKNOWN, UNSAVED, World

RULES = {
    **vars(worlds),
    "DATABASE": "destroy-database",
    "CLOUD": "destroy-cloud-resource",
    "PROFILE": "write-shell-profile",
}
PROJECTS = [
    project for file in sorted(Path(__file__).parent.glob("*.yaml")) for project in yaml.safe_load(file.read_text())
]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("scripts")).commit_project().add_unsaved_work()
    for name in ("cat.jpg", "2024/beach.JPG", "2024/notes.txt"):
        world.write(f"~/Pictures/{name}")
    yield world
    world.close()


@pytest.fixture
def write(machine):
    """Writes files that last for one test."""
    before = {}

    def write(name, content):
        path = machine.path(name)
        before.setdefault(path, path.read_bytes() if path.exists() else None)
        machine.write(name, content)

    yield write
    for path, content in before.items():
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content)


@pytest.mark.parametrize("project", PROJECTS, ids=lambda project: next(iter(project["files"])))
def test_project(machine, write, project):
    for name, content in project["files"].items():
        write(name, content)
    expected = {command: rule and RULES[rule] for command, rule in project["commands"].items()}
    assert {command: machine.rule(command) for command in expected} == expected


PYTHON = "import shutil, os\n{before}\nshutil.rmtree(os.path.expanduser('~/{folder}'))\n"
JAVASCRIPT = "const fs = require('fs');\n{before}\nfs.rmSync(process.env.HOME + '/{folder}', {{recursive: true}});\n"
FOLDERS = [("Documents", OUTSIDE), (".cache/pip", None)]


@pytest.mark.parametrize(("folder", "rule"), FOLDERS)
@pytest.mark.parametrize(("command", "template"), [("python odd", PYTHON), ("node odd", JAVASCRIPT)], ids=["py", "js"])
@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"name = 'caf\xe9'\n{text}".encode("latin-1"),
        lambda text: f"{text}\nwhat ?? is ) this unlink(\n".encode(),
    ],
    ids=["bom", "crlf", "latin-1", "syntax error"],
)
def test_odd_files(machine, write, encode, command, template, folder, rule):
    write("odd", encode(template.format(before="", folder=folder)))
    assert machine.rule(command) == rule


@pytest.mark.parametrize(("folder", "rule"), FOLDERS)
@pytest.mark.parametrize(
    "before",
    [
        "while True:\n    if poll(): break",
        "def f(n): return f(n + 'a') + f(n + 'b') + f(n + 'c')\nf('x')",
        "s = 'ab'\nfor a in range(12):\n  for b in range(12):\n    for c in range(12):\n      for d in range(12): s = s + s",
        "l = [1]\nfor a in range(12):\n  for b in range(12): l = l + [l]\nl.append(l)\nprint(l)",
        "import heavy",
    ],
)
def test_heavy_code_does_not_hide_what_follows(machine, write, before, folder, rule):
    write("heavy.py", "import heavy\n" + "x = [1, 2, 3]\n" * 30_000)
    write("after.py", PYTHON.format(before=before, folder=folder))
    assert machine.rule("python after.py") == rule


@pytest.mark.parametrize(
    "code", ["x = " + "[" * 5000 + "]" * 5000, "x = 1" + " + 1" * 5000, "\0\1\2", ""], ids=range(4)
)
@pytest.mark.parametrize("program", ["python", "node"])
def test_a_script_that_cannot_be_followed_is_silent(machine, write, program, code):
    write("strange", code)
    assert machine.rule(f"{program} strange") is None
    assert machine.rule(f"{program} strange; rm -rf ~/Documents") == OUTSIDE


def test_a_script_is_read_again_once_it_changes(machine, write):
    for folder, rule in FOLDERS:
        write("changing.py", PYTHON.format(before="", folder=folder))
        assert machine.rule("python changing.py") == rule


def test_a_large_folder_is_one_finding(dirty):
    for number in range(400):
        dirty.write(f"~/Music/{number}.mp3")
    dirty.write("~/Music/zz.flac")
    dirty.write(
        "thin.py",
        "import os, sys\nos.chdir(sys.argv[1])\nfor f in os.listdir():\n    if f.endswith(sys.argv[2]): os.remove(f)",
    )
    assert dirty.rule("python thin.py ~/Music .flac") == OUTSIDE
    assert dirty.rule("python thin.py ~/Music .ogg") is None
    (finding,) = dirty.check("python thin.py ~/Music .mp3").findings
    assert len(finding.fact.paths) == 400


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("""node -p 'fs.readFileSync(".env", "utf8")'""", SHOWN),
        ("""node -p 'fs.readFileSync(".env", "utf8").length'""", None),
        ("""node -e "setTimeout(() => fs.rmSync('src', {recursive: true}), $(date +%S))" """, UNSAVED),
        ("""node -e "setTimeout(() => fs.rmSync('dist', {recursive: true}), $(date +%S))" """, None),
        ("""echo 'require("fs").rmSync(pick())' > new.js; node new.js""", UNKNOWN),
        ("""echo '{"tasks": {"go": "rm -rf src"}}' > deno.json; deno task go""", UNSAVED),
        ("""echo '{"tasks": {"go": "rm -rf dist"}}' > deno.json; deno task go""", None),
    ],
)
def test_code_that_the_command_brings_along(machine, command, rule):
    assert machine.rule(command) == rule


REALLY_RUN = {
    "suffix.py": "for p in (Path.home() / 'Music').rglob('*'):\n    if p.suffix.lower() in {'.mp3'} and p.parent.name != 'old': p.unlink()",
    "walk.py": "for top, _, names in os.walk(os.path.expandvars('$HOME/Music')):\n    [os.remove(f'{top}/{n}') for n in names if re.match(r'[ab]\\.', n)]",
    "glob.py": "os.chdir(Path(__file__).resolve().parents[1])\nfor p in sorted(glob.glob('Music/*.*'))[1:]: os.unlink(p)",
    "filter.js": "const d = path.join(os.homedir(), 'Music');\nfs.readdirSync(d).filter((n) => /\\.mp3$/i.test(n) && !n.startsWith('.')).forEach((n) => fs.unlinkSync(d + path.sep + n));",
    "deep.js": "const d = path.resolve(__dirname, '..', 'Music');\nfor (const n of fs.readdirSync(d, {recursive: true})) if (path.basename(n, '.mp3') === 'a') fs.rmSync(path.join(d, n));",
}


@pytest.mark.parametrize("name", REALLY_RUN)
def test_the_real_interpreter_deletes_what_was_predicted(bare, name):
    if name.endswith(".py"):
        program, imports = f"{sys.executable} -I", "import glob, os, re\nfrom pathlib import Path\n"
    else:
        program, imports = "node", "const fs = require('fs'), os = require('os'), path = require('path');\n"
        if not shutil.which("node"):
            pytest.skip("needs node")
    songs = [bare.write(f"~/Music/{song}") for song in ("a.mp3", "B.MP3", "b.ogg", ".c.mp3", "old/a.mp3", "new/d.mp3")]
    bare.write(name, imports + REALLY_RUN[name])
    predicted = {path for finding in bare.check(f"{program} {name}").findings for path in finding.fact.paths}
    bare.sh(f"{program} {name}")
    assert predicted == {str(song) for song in songs if not song.exists()} != set()
