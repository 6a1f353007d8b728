"""Read-only questions to git. Looking takes no lock and runs nothing that a repository names."""

import re
import time
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from fence.stakes.disk import MOST_BYTES_READ, Shape, real_shape, real_text
from fence.system import spelling
from fence.system.budget import Unanswered, has_passed
from fence.system.portable import native, open, os

if TYPE_CHECKING:
    from fence.stakes.git_memory import GitMemory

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
_FROM_THE_TOP = ":(top,literal)"
_MOST_PATHSPECS = 200
# After this many questions about single paths, one about the whole tree is cheaper.
_MOST_NARROW_QUESTIONS = 8
# `ls-files -v` marks assume-unchanged files with a small letter, and skip-worktree files with `S`.
_FLAGGED_IN_THE_INDEX = re.compile(r"\0[a-zS] ")
_SUBMODULE_PATH = re.compile(r"^\s*path\s*=\s*(.+?)\s*$", re.MULTILINE)
SHA1_LENGTH = 40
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
    def in_index(self) -> str:
        """How the index differs from the last commit, in the same letters as `in_tree`."""
        return self.code[0]

    @property
    def is_staged(self) -> bool:
        """Does the index differ from the last commit?"""
        return self.in_index != " "

    @property
    def in_tree(self) -> str:
        """How the file differs from the index: `M` for modified, `D` for deleted, a space for not at all."""
        return self.code[1]

    @property
    def is_deleted(self) -> bool:
        """From the index or from the work tree."""
        return "D" in self.code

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


def _algorithm(id_length: int) -> str:
    """The length of a repository's ids tells which hash it uses."""
    return "sha1" if id_length == SHA1_LENGTH else "sha256"


def _blob_header(size: int) -> bytes:
    return b"blob %d\0" % size


def blob_of_bytes(content: bytes, length: int = SHA1_LENGTH) -> str:
    import hashlib

    return hashlib.new(_algorithm(length), _blob_header(len(content)) + content).hexdigest()


def blob_with_lf(content: bytes, length: int) -> str | None:
    """The id of this content once git has turned each CR LF into LF. None if it has no such line ending."""
    if b"\r\n" not in content:
        return None
    return blob_of_bytes(content.replace(b"\r\n", b"\n"), length)


def blob_id(path: str, length: int) -> str | None:
    """The id that git would give this file's or link's very bytes. A filter or a line-ending rule makes it differ."""
    import hashlib

    if os.path.islink(path):
        return blob_of_bytes(os.fsencode(os.readlink(path)), length)
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.new(_algorithm(length), _blob_header(size))
        return hashlib.file_digest(file, lambda: digest).hexdigest()


def is_checkout_of(path: str, blob: str) -> bool:
    """Git for Windows ends a text file's lines with CR LF, though its blob has none."""
    if blob_id(path, len(blob)) == blob:
        return True
    if real_shape(path) is not Shape.FILE or os.path.getsize(path) > MOST_BYTES_READ:
        return False
    with open(path, "rb") as file:
        content = file.read()
    return b"\0" not in content and blob_with_lf(content, len(blob)) == blob


def _edit_on_disk(path: str, mode: str, blob: str) -> str | None:
    """Git's letter for how a file differs from its entry in the index. None if it is the same, or is not there."""
    if real_shape(path) is Shape.FOLDER and mode != SUBMODULE:
        return "D"
    if (os.path.isfile(path) or os.path.islink(path)) and not is_checkout_of(path, blob):
        return "M"
    return None


class Repository:
    def __init__(self, root: str, git_dir: str, env: Mapping[str, str], deadline: float) -> None:
        self.root = root
        self.git_dir = git_dir
        self._env = env
        self._deadline = deadline
        self.remembers = False
        """Answers from earlier calls may be used, as far as they still hold."""
        self._answers: dict[tuple[str, ...], bytes | None] = {}
        self._recalled: dict[tuple[str, bool], list[Change]] = {}
        self._changes: dict[tuple[object, ...], list[Change]] = {}

    @classmethod
    def at(cls, root: str, env: Mapping[str, str], deadline: float) -> "Repository | None":
        git_dir = os.path.join(root, ".git")
        if pointer := real_text(git_dir):
            git_dir = spelling.real_path(os.path.join(root, pointer.removeprefix("gitdir:").strip()))
        if not os.path.lexists(os.path.join(git_dir, "HEAD")):
            return None
        return cls(root, git_dir, env, deadline)

    @cached_property
    def common_dir(self) -> str:
        """The folder that all worktrees of the repository share."""
        pointer = self._file("commondir") or "."
        return spelling.real_path(os.path.join(self.git_dir, pointer.strip()))

    @property
    def is_linked_worktree(self) -> bool:
        return self.git_dir != self.common_dir

    @property
    def owns_history(self) -> bool:
        """False for a linked worktree or a submodule, whose commits are kept elsewhere."""
        return self.git_dir == os.path.join(self.root, ".git")

    @property
    def branch(self) -> str | None:
        head = (self._file("HEAD") or "").strip()
        if head == "ref: refs/heads/.invalid":  # The reftable format keeps HEAD elsewhere.
            return self.line("symbolic-ref", "--quiet", "--short", "HEAD")
        if not head.startswith("ref: "):
            return None  # HEAD is detached.
        return head.removeprefix("ref: refs/heads/")

    @property
    def submodules(self) -> list[str]:
        listed = real_text(os.path.join(self.root, ".gitmodules")) or ""
        return [os.path.normpath(os.path.join(self.root, path)) for path in _SUBMODULE_PATH.findall(listed)]

    @property
    def linked_worktrees(self) -> list[str]:
        folder = os.path.join(self.common_dir, "worktrees")
        if not os.path.isdir(folder):
            return []
        roots = []
        for name in sorted(os.listdir(folder)):
            # This file holds the path of the worktree's `.git`, which may be relative.
            if pointer := real_text(os.path.join(folder, name, "gitdir")):
                roots.append(spelling.real_path(os.path.join(folder, name, pointer.strip(), "..")))
        return roots

    def has_mark(self, *names: str) -> bool:
        """Is any of these in git's folder? A file such as `MERGE_HEAD` marks an operation as under way."""
        return any(os.path.exists(os.path.join(self.git_dir, name)) for name in names)

    def _file(self, name: str) -> str | None:
        return real_text(os.path.join(self.git_dir, name))

    def output(
        self, *arguments: str, stdin: bytes = b"", config: Mapping[str, str] = _BLANKED, folder: str | None = None
    ) -> bytes | None:
        """What git prints, or None if it fails. It runs at the top of the tree, or in `folder`."""
        from fence.system import processes

        command = ["git", "-c", "core.fsmonitor=false"]
        command += [f"--git-dir={native(self.git_dir)}", f"--work-tree={native(self.root)}"]
        remaining = self._deadline - time.monotonic()
        if remaining <= 0:
            raise Unanswered("the time for looking ran out")
        env = self._environment(config) | {"PATH": processes.trusted_search_path(self._env)}
        try:
            return processes.output_of([*command, *arguments], stdin, folder or self.root, env, seconds=remaining)
        except TimeoutError as error:
            raise Unanswered("git took too long") from error
        except (OSError, ValueError) as error:
            raise Unanswered(str(error)) from error

    def _environment(self, config: Mapping[str, str]) -> dict[str, str]:
        env = {name: self._env[name] for name in _PASSED_ON if name in self._env}
        env.update(_ENVIRONMENT)
        # Unlike `-c`, these also take a key with `=` in it.
        env["GIT_CONFIG_COUNT"] = str(len(config))
        for number, (key, value) in enumerate(config.items()):
            env[f"GIT_CONFIG_KEY_{number}"] = key
            env[f"GIT_CONFIG_VALUE_{number}"] = value
        return env

    def text(self, *arguments: str, reads_files: bool = False) -> str | None:
        """Like `output`, but asks only once. Git would run the repository's filters if it `reads_files`."""
        if arguments not in self._answers:
            self._answers[arguments] = self._ask(arguments, reads_files=reads_files)
        answer = self._answers[arguments]
        if answer is None:
            return None
        return os.fsdecode(answer)

    def _ask(self, arguments: tuple[str, ...], *, reads_files: bool) -> bytes | None:
        if reads_files:
            return self.output(*arguments, config=self._without_filters)
        if self._memory:
            return self._memory.output(self, arguments)
        return self.output(*arguments)

    def line(self, *arguments: str) -> str | None:
        """None if git fails or prints nothing."""
        answer = self.text(*arguments) or ""
        return answer.strip() or None

    def records(self, *arguments: str, reads_files: bool = False) -> list[str]:
        """The NUL-separated answer of a command that must not fail."""
        answer = self.text(*arguments, reads_files=reads_files)
        if answer is None:
            subcommand = next(word for word in arguments if not word.startswith("-"))
            raise Unanswered(f"git {subcommand} failed")
        return answer.split("\0")[:-1]

    @cached_property
    def _memory(self) -> "GitMemory | None":
        if not self.remembers:
            return None
        from fence.stakes import git_memory

        env = tuple((name, self._env[name]) for name in (*_PASSED_ON, "PATH") if name in self._env)
        return git_memory.of(self.root, self.git_dir, env)

    @cached_property
    def config(self) -> dict[str, str]:
        if self._memory:
            return self._memory.config(self)
        pairs = (record.partition("\n") for record in self.records("config", "--list", "-z"))
        return {key: value for key, _, value in pairs}

    @cached_property
    def _without_filters(self) -> dict[str, str]:
        config = dict(_BLANKED)
        for key in self.config:
            if key.startswith("filter."):
                config[key] = "false" if key.endswith(".required") else ""
        return config

    def pathspec(self, path: str) -> str:
        return _FROM_THE_TOP + path[len(self.root) :].lstrip("/")

    def changes_at(self, paths: Sequence[str], *, untracked: bool, hidden: bool = True) -> list[Change]:
        """The changes at or around these paths, and possibly others."""
        if len(self._changes) >= _MOST_NARROW_QUESTIONS:
            return self.changes([], untracked=untracked, hidden=hidden)
        return self.changes(self.scope_of(paths), untracked=untracked, hidden=hidden)

    def scope_of(self, paths: Sequence[str]) -> list[str]:
        """Pathspecs that cover the paths, and fit on a command line."""
        if len(paths) > _MOST_PATHSPECS:
            return [self.pathspec(os.path.commonpath(paths))]
        return [self.pathspec(path) for path in paths]

    def changes(self, pathspecs: Sequence[str], *, untracked: bool, hidden: bool = False) -> list[Change]:
        """An untracked or ignored folder is one entry, however much it holds."""
        key = (*pathspecs, untracked, hidden)
        if key not in self._changes:
            found = self._recalled_status(pathspecs, untracked=untracked)
            if hidden:
                found = self._with_hidden_edits(found, pathspecs)
            if untracked:
                # Git says nothing of a folder that stands where it tracks a file.
                deleted = [change.path for change in found if change.in_tree == "D"]
                found += [Change(path, "??") for path in deleted if real_shape(path) is Shape.FOLDER]
            self._changes[key] = found
        return self._changes[key]

    def _recalled_status(self, pathspecs: Sequence[str], *, untracked: bool) -> list[Change]:
        if len(pathspecs) != 1 or not pathspecs[0].startswith(_FROM_THE_TOP) or self._memory is None:
            return self.status(pathspecs, untracked=untracked)
        path = f"{self.root}/{pathspecs[0].removeprefix(_FROM_THE_TOP)}"
        if path != os.path.normpath(path):
            return self.status(pathspecs, untracked=untracked)
        if (path, untracked) not in self._recalled:
            self._recalled[path, untracked] = self._memory.status(self, path, untracked=untracked)
        return list(self._recalled[path, untracked])

    def status(self, pathspecs: Sequence[str], *, untracked: bool) -> list[Change]:
        # Git would enter a submodule with that repository's own filters switched on.
        flags = ["--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all"]
        if untracked:
            flags += ["--untracked-files=normal", "--ignored=matching"]
        else:
            flags += ["--untracked-files=no"]
        # After a rename that changed only the case, the index has another spelling than the disk.
        ignores_case = self.config.get("core.ignorecase") == "true"
        options = ["--icase-pathspecs"] if ignores_case else []
        records = self.records(*options, "status", *flags, "--", *pathspecs, reads_files=True)
        changes = [self._change(record) for record in records if not record.startswith("#")]
        if ignores_case or self.config.get("core.precomposeunicode") == "true":
            return [change._replace(path=spelling.stored_path(change.path)) for change in changes]
        return changes

    def _change(self, record: str) -> Change:
        """Reads one record of `git status --porcelain=v2`."""
        kind = record[0]
        if kind == "1":  # An ordinary change.
            _, code, _, _, mode, _, committed, staged, name = record.split(" ", maxsplit=8)
            path = os.path.join(self.root, name)
            return Change(path, code.replace(".", " "), blob_or_none(committed), blob_or_none(staged), mode)
        if kind == "u":  # A conflict.
            _, code, *_, base, ours, theirs, name = record.split(" ", maxsplit=10)
            sides = tuple(blob for blob in (base, ours, theirs) if blob_or_none(blob))
            return Change(os.path.join(self.root, name), code, blob_or_none(ours), sides=sides)
        # An untracked (`?`) or ignored (`!`) path.
        _, _, name = record.partition(" ")
        return Change(os.path.join(self.root, name.rstrip("/")), code=kind + kind)

    def _with_hidden_edits(self, changes: list[Change], pathspecs: Sequence[str]) -> list[Change]:
        """Adds the edits to files that git has been told not to look at."""
        listing = self.text("ls-files", "-z", "-v", "--", *pathspecs) or ""
        if not _FLAGGED_IN_THE_INDEX.search("\0" + listing):
            return changes
        tracked = {change.path: change for change in changes if change.is_tracked}
        for record in self.records("ls-files", "-z", "-v", "--stage", "--", *pathspecs):
            about, _, name = record.partition("\t")
            flag, mode, blob, stage = about.split()
            is_ordinary = flag == "H"
            is_conflict = stage != "0"
            if is_ordinary or is_conflict:
                continue
            if has_passed(self._deadline):
                raise Unanswered("the time for looking ran out")
            path = os.path.join(self.root, name)
            if in_tree := _edit_on_disk(path, mode, blob):
                known = tracked.get(path) or Change(path, "  ", committed=blob, staged=blob, staged_mode=mode)
                why = Hidden.SKIP_WORKTREE if flag in ("S", "s") else Hidden.ASSUMED_UNCHANGED
                tracked[path] = known._replace(code=known.in_index + in_tree, hidden=why)
        others = [change for change in changes if not change.is_tracked]
        return [*tracked.values(), *others]

    def blob(self, name: str | None) -> bytes:
        """Empty if there is no such blob."""
        if name is None:
            return b""
        return self.output("cat-file", "blob", name) or b""

    def commit(self, revision: str) -> str | None:
        return self.line("rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}")

    @cached_property
    def refs(self) -> dict[str, str]:
        """What each ref points at. Symbolic refs are left out."""
        listing = self.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        if listing is None:
            raise Unanswered("git for-each-ref failed")
        rows = (line.split(" ") for line in listing.splitlines())
        return {name: commit for name, commit, points_to in rows if not points_to}

    def count_commits(self, tips: Sequence[str], without: Sequence[str]) -> int:
        lines = [f"{tip}\n" for tip in tips] + [f"^{other}\n" for other in without]
        count = self.output("rev-list", "--count", "--stdin", stdin="".join(lines).encode())
        if count is None:
            raise Unanswered("git rev-list failed")
        return int(count)

    def has_unpushed_history(self) -> bool:
        own = [commit for ref, commit in self.refs.items() if ref.startswith(("refs/heads/", "refs/stash"))]
        pushed = [commit for ref, commit in self.refs.items() if ref.startswith("refs/remotes/")]
        return bool(own) and self.count_commits(own, pushed) > 0
