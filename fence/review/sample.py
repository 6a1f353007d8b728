"""The machine on which a pack's tests are judged, so that they come out the same everywhere."""

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fence.errors import FenceError
from fence.stakes.paths import below
from fence.system import processes, subtrees
from fence.system.portable import native, open, os

_HOME_FILES = (
    ".ssh/id_ed25519",
    ".ssh/id_ed25519.pub",
    ".aws/credentials",
    ".bashrc",
    "Documents/plan.txt",
    ".cache/pip/wheel",
)
_COMMITTED = ("README.md", "src/app.py", "src/util.py", ".env.example")
_IGNORED = ("node_modules/left-pad/index.js", "build/main.o")
_GIT = ("git", "-c", "user.name=sample", "-c", "user.email=sample@example.com")


class Sample(NamedTuple):
    home: str
    project: str
    env: dict[str, str]

    def append(self, path: str, text: str = "sample\n") -> None:
        """Makes the file if need be. A relative path starts at the project."""
        path = os.path.join(self.project, path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "a") as file:
            file.write(text)

    def git(self, *words: str) -> None:
        try:
            processes.finished([*_GIT, *words], self.project, self.env).check_returncode()
        except (OSError, subprocess.CalledProcessError) as error:
            raise FenceError(f"the sample project needs a working git: {error}") from error

    @contextmanager
    def with_files(self, names: Iterable[str]) -> Iterator[None]:
        """Adds these files for a while. One that exists, or that lies outside the sample's home, is left alone."""
        paths = [self._path_of(name) for name in names]
        added = [path for path in paths if below(path, self.home) and not os.path.lexists(path)]
        for path in added:
            self.append(path, "# sample\n")
        yield
        for path in added:
            os.unlink(path)

    def _path_of(self, name: str) -> str:
        if name.startswith("~/"):
            name = self.home + name.removeprefix("~")
        return os.path.normpath(os.path.join(self.project, name))


@contextmanager
def sample_machine() -> Iterator[Sample]:
    """A home with keys and documents, and in it a project with every kind of unsaved work."""
    with subtrees.scratch(prefix="fence-test-") as folder:
        home = os.path.join(folder, "home")
        env = {"HOME": native(home), "PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
        env["SHELL"] = "/bin/bash"  # A pack's tests mean the same on every system.
        sample = Sample(home, os.path.join(home, "project"), env)
        for name in _HOME_FILES:
            sample.append(os.path.join(home, name))
        _commit_and_publish(sample)
        _add_unsaved_work(sample)
        yield sample


def _commit_and_publish(sample: Sample) -> None:
    for name in (*_COMMITTED, *_IGNORED):
        sample.append(name)
    sample.append(".gitignore", "node_modules/\nbuild/\n.env\n")
    sample.git("init", "-b", "main")
    sample.git("add", "-A")
    sample.git("commit", "-m", "first")
    sample.git("update-ref", "refs/remotes/origin/main", "HEAD")


def _add_unsaved_work(sample: Sample) -> None:
    """An unmerged branch, a stash, a staged and an unstaged change, an untracked file and an ignored secret."""
    sample.git("switch", "-c", "unmerged")
    sample.append("README.md")
    sample.git("commit", "-am", "second")
    sample.git("switch", "main")

    sample.append("src/util.py")
    sample.git("stash")

    sample.append("src/app.py")
    sample.git("add", "src/app.py")
    sample.append("src/app.py")

    sample.append("notes.txt")
    sample.append(".env", "API_KEY=q7Zk2Vx9Lm4Rt8Wb\nPORT=3000\n")
