"""Packs from the bundled registry, from files, and from a real HTTP server on loopback."""

import functools
import hashlib
import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fence.store import index
from support.shared import CHECKOUT

PACK = "schema: 2\nversion: '{}'\nrules: [{{id: team-rule, effect: deny, match: [{}]}}]\n"
FIRST, SECOND = PACK.format("1", "{run: first}"), PACK.format("2", "{run: first}, {run: second}")


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def copyfile(self, source, output):
        data = source.read()
        output.write(data[:20] if self.path.endswith(self.server.cut) else data)

    def do_GET(self):
        if self.server.redirect:
            self.send_response(302)
            self.send_header("Location", self.server.redirect)
            self.end_headers()
        else:
            super().do_GET()


class Publisher:
    def __init__(self, world):
        self.world, self.folder, self.key = world, world.root / "registry", world.root / "key"
        self.folder.mkdir()
        self.public = world.fence("registry", "keygen", self.key).stdout.split()[-1]
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=self.folder))
        self.server.cut, self.server.redirect = "nothing", None
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def publish(self, text):
        (self.folder / "team.yaml").write_text(text)
        assert self.world.fence("registry", "build", self.folder).returncode == 0
        self.sign()

    def sign(self, key=None):
        assert self.world.fence("registry", "sign", self.folder, "--key", key or self.key).returncode == 0

    def edit_index(self, old, new, *, signed=True):
        path = self.folder / "index.yaml"
        path.write_text(path.read_text().replace(old, new))
        if signed:
            self.sign()


@pytest.fixture
def publisher(bare):
    publisher = Publisher(bare)
    publisher.publish(FIRST)
    assert bare.fence("registry", "add", "team", publisher.url, "--key", publisher.public).returncode == 0
    assert bare.fence("add", "team").returncode == 0
    yield publisher
    publisher.server.shutdown()
    publisher.server.server_close()


def other_key(publisher):
    publisher.world.fence("registry", "keygen", f"{publisher.key}2")
    publisher.sign(f"{publisher.key}2")


FAULTS = {
    "signature": lambda p: p.edit_index("'2'", "'3'", signed=False),
    "does not match the registry's key": other_key,
    "index.yaml.sig could not be fetched": lambda p: (p.folder / "index.yaml.sig").unlink(),
    "checksum": lambda p: (p.folder / "team.yaml").write_text(SECOND + "#"),
    "older than an index seen before": lambda p: p.edit_index("serial: 1", "serial: "),
    "leads out of the registry": lambda p: p.edit_index("path: team", "path: ../team"),
    "name must be a name": lambda p: p.edit_index("name: team", "name: ../team"),
    "newer Fence": lambda p: p.edit_index("schema: 1", "schema: 2"),
    "cut short": lambda p: setattr(p.server, "cut", "team.yaml"),
    "larger than 5 MiB": lambda p: (p.folder / "team.yaml").write_text("#" * 6_000_000),
    # Refused before any connection is made.
    "needs https": lambda p: setattr(p.server, "redirect", "http://registry.invalid/index.yaml"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_installs_nothing_and_leaves_the_old_version_working(bare, publisher, cause):
    publisher.publish(SECOND)
    FAULTS[cause](publisher)
    done = bare.fence("update")
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert (bare.rule("first"), bare.rule("second")) == ("team-rule", None)


def test_update_and_remove(bare, publisher):
    assert "up to date" in bare.fence("update").stdout
    publisher.publish(SECOND)
    assert bare.fence("update", "team").returncode == 0
    assert bare.rule("second") == "team-rule"
    lock = json.loads(bare.path("~/.local/share/fence/packs.lock.json").read_text())["packs"]["team"]
    assert (lock["version"], lock["source"], lock["sha256"]) == (
        "2",
        publisher.url,
        hashlib.sha256(SECOND.encode()).hexdigest(),
    )
    assert bare.fence("registry", "remove", "team").returncode == 0
    assert "signed registry that has been removed" in bare.fence("update").stderr
    assert bare.fence("remove", "team").returncode == 0
    assert (bare.rule("first"), bare.fence("list", "--output", "json").stdout) == (None, "[]\n")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (FIRST + "overrides: {fork-bomb: allow}", "weakens fork-bomb"),
        (FIRST.replace("deny", "warn"), "weakens its rule"),
        ("name: a", "drops its rule"),
    ],
)
def test_what_a_pack_would_loosen_is_shown_and_asked(bare, publisher, text, shown):
    publisher.publish(text)
    done = bare.fence("update")
    assert (done.returncode, shown in done.stdout) == (2, True)
    assert bare.path("~/.local/share/fence/packs/team.yaml").read_text() == FIRST
    assert bare.fence("update", stdin="y\n").returncode == 0
    assert bare.path("~/.local/share/fence/packs/team.yaml").read_text() == text


def test_an_exception_that_widens_is_asked_about_and_one_that_only_moves_is_not(bare, publisher):
    narrow = "exceptions: [{rule: team-rule, command: first, arguments: '{}'}]\n"
    publisher.publish(FIRST + narrow)
    assert bare.fence("update", "--yes").returncode == 0
    publisher.publish(f"{FIRST}\n\n{narrow}")
    assert bare.fence("update").returncode == 0
    publisher.publish(FIRST + narrow.replace(", arguments: '{}'", ""))
    assert "lifts its rule team-rule" in bare.fence("update").stdout


@pytest.mark.parametrize(("default", "is_warned_of"), [("deny", True), ("allow", False)])
def test_a_default_that_comes_to_hold_everywhere_is_warned_of_once(bare, default, is_warned_of):
    bare.write("team.yaml", f"schema: 2\ndefault: {default}\n")
    assert ("in every project" in bare.fence("add", "./team.yaml").stderr) == is_warned_of
    assert bare.fence("add", "./team.yaml").stderr == ""


def test_a_registry_given_on_the_spot_and_a_local_file(bare):
    bare.write("folder/team.yaml", FIRST)
    bare.fence("registry", "build", "folder")
    assert "team" in bare.fence("search", "--registry", "folder").stdout
    assert bare.fence("add", "team", "--registry", "folder/index.yaml").returncode == 0
    assert bare.fence("add", bare.write("mine.yml", SECOND.replace("team-rule", "mine"))).returncode == 0
    assert (bare.rule("first; true"), bare.rule("second")) == ("mine", "mine")
    assert "needs https" in bare.fence("search", "--registry", "http://registry.invalid").stderr


def test_the_bundled_registry(bare, tmp_path):
    offered = json.loads(bare.fence("search", "--output", "json").stdout)
    assert len(offered) >= 10
    assert "did you mean 'k8s-safety'" in bare.fence("add", "k8s-safty").stderr
    assert bare.fence("add", *(pack["name"] for pack in offered)).returncode == 0
    assert bare.fence("validate").returncode == 0
    shutil.copytree(CHECKOUT / "registry", tmp_path / "copy")
    index.build(str(tmp_path / "copy"))
    assert (tmp_path / "copy/index.yaml").read_text() == (CHECKOUT / "registry/index.yaml").read_text(), (
        "run: fence registry build registry"
    )
