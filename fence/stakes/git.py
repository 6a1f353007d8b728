"""Read-only questions to git. Looking takes no lock and runs nothing that a repository names."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from fence.stakes.disk import Shape, real_shape, real_text
from fence.system.budget import Unanswered, has_passed

_PASSED_ON = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone would fetch missing objects, through a transport that its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
_BLANKED = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "log.showSignature": "false"}
_MOST_PATHSPECS = 200
# After this many questions about single paths, one about the whole tree is cheaper.
_MOST_NARROW_QUESTIONS = 8
_FLAGGED_IN_THE_INDEX = re.compile(r"\0[a-zS] ")
SUBMODULE = "160000"
"""The mode of a submodule's entry."""


class Hidden(Enum):
    """Why `git status` does not show an edit."""

    ASSUMED_UNCHANGED = auto()
    SKIP_WORKTREE = auto()


class Change(NamedTuple):
    path: str
    code: str
    """The two letters of `git status --porcelain`: index, then work tree."""
    committed: str | None = None
    """Its blob in the last commit."""
    staged: str | None = None
    """Its blob in the index."""
    staged_mode: str = ""
    sides: tuple[str, ...] = ()
    """In a conflict: the blobs that were merged."""
    hidden: Hidden | None = None

    @property
    def is_staged(self) -> bool:
        """Does the index differ from the last commit?"""
        return self.code[0] != " "

    @property
    def in_tree(self) -> str:
        """How the file differs from the index: `M` for modified, `D` for deleted, a space for not at all."""
        return self.code[1]

    @property
    def is_untracked(self) -> bool:
        """Neither tracked nor ignored."""
        return self.code == "??"

    @property
    def is_tracked(self) -> bool:
        return self.code not in ("??", "!!")

    @property
    def is_ignored(self) -> bool:
        return self.code == "!!"

    @property
    def is_conflict(self) -> bool:
        return bool(self.sides)

    @property
    def holds_work(self) -> bool:
        """A deleted file has no content to lose."""
        return self.is_tracked and self.code.strip() != "D"


def blob_or_none(name: str) -> str | None:
    """Git prints zeros where there is no blob."""
    return name if name.strip("0") else None


def blob_of_bytes(content: bytes, length: int = 40) -> str:
    import hashlib

    return hashlib.new("sha1" if length == 40 else "sha256", b"blob %d\0%s" % (len(content), content)).hexdigest()


def blob_id(path: str, length: int) -> str | None:
    """The id that git would give this file's or link's very bytes. A filter or a line-ending rule makes it differ."""
    import hashlib

    if os.path.islink(path):
        return blob_of_bytes(os.fsencode(os.readlink(path)), length)
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        digest = hashlib.new("sha1" if length == 40 else "sha256", b"blob %d\0" % os.fstat(file.fileno()).st_size)
        return hashlib.file_digest(file, lambda: digest).hexdigest()


class Repository:
    def __init__(self, root: str, git_dir: str, env: Mapping[str, str], deadline: float) -> None:
        self.root, self.git_dir, self._env, self._deadline = root, git_dir, env, deadline
        self._answers: dict[tuple[str, ...], bytes | None] = {}
        self._changes: dict[tuple[object, ...], list[Change]] = {}

    @classmethod
    def at(cls, root: str, env: Mapping[str, str], deadline: float) -> "Repository | None":
        git_dir = os.path.join(root, ".git")
        if pointer := real_text(git_dir):
            git_dir = os.path.realpath(os.path.join(root, pointer.removeprefix("gitdir:").strip()))
        return cls(root, git_dir, env, deadline) if os.path.lexists(os.path.join(git_dir, "HEAD")) else None

    @cached_property
    def common_dir(self) -> str:
        """The folder that all worktrees of the repository share."""
        return os.path.realpath(os.path.join(self.git_dir, (self._file("commondir") or ".").strip()))

    @property
    def owns_history(self) -> bool:
        """False for a linked worktree or a submodule, whose commits are kept elsewhere."""
        return self.git_dir == os.path.join(self.root, ".git")

    @property
    def branch(self) -> str | None:
        head = (self._file("HEAD") or "").strip()
        if head == "ref: refs/heads/.invalid":  # The reftable format keeps HEAD elsewhere.
            return self.line("symbolic-ref", "--quiet", "--short", "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    @property
    def submodules(self) -> list[str]:
        listed = real_text(os.path.join(self.root, ".gitmodules")) or ""
        paths = re.findall(r"^\s*path\s*=\s*(.+?)\s*$", listed, re.MULTILINE)
        return [os.path.normpath(os.path.join(self.root, path)) for path in paths]

    @property
    def linked_worktrees(self) -> list[str]:
        folder = os.path.join(self.common_dir, "worktrees")
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        pointers = ((name, real_text(os.path.join(folder, name, "gitdir"))) for name in names)
        return [os.path.realpath(os.path.join(folder, name, at.strip(), "..")) for name, at in pointers if at]

    def _file(self, name: str) -> str | None:
        return real_text(os.path.join(self.git_dir, name))

    def output(
        self, *arguments: str, stdin: bytes = b"", config: Mapping[str, str] = _BLANKED, folder: str | None = None
    ) -> bytes | None:
        """What git prints, or None if it fails. It runs at the top of the tree, or in `folder`."""
        import subprocess

        env = {name: self._env[name] for name in _PASSED_ON if name in self._env} | _ENVIRONMENT
        # A relative entry on PATH could lead to a `git` that the project ships.
        search = [entry for entry in self._env.get("PATH", "").split(":") if entry.startswith("/")]
        env["PATH"] = ":".join([*search, os.defpath])
        # Unlike `-c`, these also take a key with `=` in it.
        env["GIT_CONFIG_COUNT"] = str(len(config))
        for number, (key, value) in enumerate(config.items()):
            env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
        command = ["git", "-c", "core.fsmonitor=false", f"--git-dir={self.git_dir}", f"--work-tree={self.root}"]
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise Unanswered("the time for looking ran out")
        try:
            done = subprocess.run(
                [*command, *arguments],
                input=stdin,
                cwd=folder or self.root,
                env=env,
                capture_output=True,
                timeout=remaining,
            )
        except subprocess.TimeoutExpired as error:
            raise Unanswered("git took too long") from error
        except (OSError, ValueError) as error:
            raise Unanswered(str(error)) from error
        return None if done.returncode else done.stdout

    def text(self, *arguments: str, reads_files: bool = False) -> str | None:
        if arguments not in self._answers:
            config = self._without_filters if reads_files else _BLANKED
            self._answers[arguments] = self.output(*arguments, config=config)
        answer = self._answers[arguments]
        return None if answer is None else os.fsdecode(answer)

    def line(self, *arguments: str) -> str | None:
        return (self.text(*arguments) or "").strip() or None

    def records(self, *arguments: str, reads_files: bool = False) -> list[str]:
        """The NUL-separated answer of a command that must not fail."""
        answer = self.text(*arguments, reads_files=reads_files)
        if answer is None:
            raise Unanswered(f"git {arguments[0]} failed")
        return answer.split("\0")[:-1]

    @cached_property
    def config(self) -> dict[str, str]:
        pairs = (record.partition("\n") for record in self.records("config", "--list", "-z"))
        return {key: value for key, _, value in pairs}

    @cached_property
    def _without_filters(self) -> dict[str, str]:
        filters = (key for key in self.config if key.startswith("filter."))
        return _BLANKED | {key: "false" if key.endswith(".required") else "" for key in filters}

    def pathspec(self, path: str) -> str:
        return ":(top,literal)" + path[len(self.root) :].lstrip("/")

    def changes_at(self, paths: Sequence[str], *, untracked: bool, hidden: bool = True) -> list[Change]:
        """The changes at or around these paths, and possibly others."""
        if len(self._changes) >= _MOST_NARROW_QUESTIONS:
            return self.changes([], untracked=untracked, hidden=hidden)
        return self.changes(self.scope_of(paths), untracked=untracked, hidden=hidden)

    def scope_of(self, paths: Sequence[str]) -> list[str]:
        """Pathspecs that cover the paths, and fit on a command line."""
        few = paths if len(paths) <= _MOST_PATHSPECS else [os.path.commonpath(paths)]
        return [self.pathspec(path) for path in few]

    def changes(self, pathspecs: Sequence[str], *, untracked: bool, hidden: bool = False) -> list[Change]:
        """An untracked or ignored folder is one entry, however much it holds."""
        key = (*pathspecs, untracked, hidden)
        if key not in self._changes:
            found = self._status(pathspecs, untracked=untracked)
            if hidden:
                found = self._with_hidden_edits(found, pathspecs)
            if untracked:
                # Git says nothing of a folder that stands where it tracks a file.
                deleted = [change.path for change in found if change.code[1] == "D"]
                found += [Change(path, "??") for path in deleted if real_shape(path) is Shape.FOLDER]
            self._changes[key] = found
        return self._changes[key]

    def _status(self, pathspecs: Sequence[str], *, untracked: bool) -> list[Change]:
        scope = ["--untracked-files=normal", "--ignored=matching"] if untracked else ["--untracked-files=no"]
        # Git would enter a submodule with that repository's own filters switched on.
        fixed = ["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all"]
        records = self.records(*fixed, *scope, "--", *pathspecs, reads_files=True)
        return [self._change(record) for record in records if not record.startswith("#")]

    def _change(self, record: str) -> Change:
        kind = record[0]
        if kind == "1":
            _, code, _, _, mode, _, committed, staged, name = record.split(" ", 8)
            path = os.path.join(self.root, name)
            return Change(path, code.replace(".", " "), blob_or_none(committed), blob_or_none(staged), mode)
        if kind == "u":
            _, code, *_, base, ours, theirs, name = record.split(" ", 10)
            sides = tuple(blob for blob in (base, ours, theirs) if blob_or_none(blob))
            return Change(os.path.join(self.root, name), code, blob_or_none(ours), sides=sides)
        return Change(os.path.join(self.root, record[2:].rstrip("/")), kind * 2)

    def _with_hidden_edits(self, changes: list[Change], pathspecs: Sequence[str]) -> list[Change]:
        if not _FLAGGED_IN_THE_INDEX.search("\0" + (self.text("ls-files", "-z", "-v", "--", *pathspecs) or "")):
            return changes
        shown = {change.path: change for change in changes if change.is_tracked}
        for record in self.records("ls-files", "-z", "-v", "--stage", "--", *pathspecs):
            about, _, name = record.partition("\t")
            flag, mode, blob, stage = about.split()
            if flag == "H" or stage != "0":
                continue
            if has_passed(self._deadline):
                raise Unanswered("the time for looking ran out")
            path = os.path.join(self.root, name)
            is_now_a_folder = real_shape(path) is Shape.FOLDER and mode != SUBMODULE
            if is_now_a_folder or blob_id(path, len(blob)) not in (None, blob):
                known = shown.get(path) or Change(path, "  ", blob, blob, mode)
                why = Hidden.SKIP_WORKTREE if flag in "Ss" else Hidden.ASSUMED_UNCHANGED
                shown[path] = known._replace(code=known.code[0] + ("D" if is_now_a_folder else "M"), hidden=why)
        return [*shown.values(), *(change for change in changes if not change.is_tracked)]

    def blob(self, name: str | None) -> bytes:
        """Empty if there is no such blob."""
        if name is None:
            return b""
        return self.output("cat-file", "blob", name) or b""

    def commit(self, revision: str) -> str | None:
        return self.line("rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}")

    @cached_property
    def refs(self) -> dict[str, str]:
        listing = self.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        if listing is None:
            raise Unanswered("git for-each-ref failed")
        rows = (line.split(" ") for line in listing.splitlines())
        return {name: commit for name, commit, points_to in rows if not points_to}

    def count_commits(self, tips: Sequence[str], without: Sequence[str]) -> int:
        revisions = "".join([*(f"{tip}\n" for tip in tips), *(f"^{other}\n" for other in without)])
        count = self.output("rev-list", "--count", "--stdin", stdin=revisions.encode())
        if count is None:
            raise Unanswered("git rev-list failed")
        return int(count)

    def has_unpushed_history(self) -> bool:
        own = [commit for ref, commit in self.refs.items() if ref.startswith(("refs/heads/", "refs/stash"))]
        pushed = [commit for ref, commit in self.refs.items() if ref.startswith("refs/remotes/")]
        return bool(own) and self.count_commits(own, pushed) > 0
