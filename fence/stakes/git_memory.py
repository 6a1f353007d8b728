"""What git has said about a repository's settings and about single files, kept by a process that stays.

An answer is kept with the stamps of every file that git read for it, or would have read had it been there. It is given
again only while they all hold. Wherever that list cannot be known, git is asked each time.
"""

import stat
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fence.stakes.disk import real_text
from fence.stakes.git import Change, Repository, blob_of_bytes
from fence.stakes.paths import below, downwards
from fence.stakes.ref_memory import RefMemory, can_keep
from fence.system.budget import Unanswered
from fence.system.portable import open, os
from fence.system.stamps import Stamps
from fence.system.watching import can_watch

_MOST_REPOSITORIES = 16
_MOST_FILES = 256
_MOST_BYTES_COMPARED = 1_000_000
_IN_THE_GIT_DIR = ("index", "info/sparse-checkout")
_IN_THE_COMMON_DIR = ("packed-refs", "refs/replace", "objects", "objects/pack", "info/exclude", "info/attributes")
_IN_EACH_FOLDER = (".gitignore", ".gitattributes")
# With these, refs or attributes lie elsewhere than in plain files.
_SETTINGS_NOT_FOLLOWED = ("extensions.refstorage", "attr.tree")
# Before it compares a file, git may change its line endings and take the id out of `$Id: … $`.
_CONVERTED = (b"\r", b"$Id")


class _Settings(NamedTuple):
    values: dict[str, str]
    files: list[str] | None
    """Those that they were read from. None if that is not known."""
    stamps: Stamps


class _Answer(NamedTuple):
    change: Change
    settings: _Settings
    stamps: Stamps
    folder_modes: list[int]


class GitMemory:
    """For one work tree, as git sees it in one environment."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._settings: _Settings | None = None
        self._answers: dict[tuple[str, bool], _Answer] = {}
        self._about_refs = RefMemory()

    def output(self, repository: Repository, arguments: tuple[str, ...]) -> bytes | None:
        if can_keep(arguments):
            return self._about_refs.output(repository, arguments)
        return repository.output(*arguments)

    def config(self, repository: Repository) -> dict[str, str]:
        settings = self._settings
        if settings is None or settings.files is None or not settings.stamps.hold():
            settings = self._read_settings(repository, settings.files if settings else None)
            self._settings = settings
        return settings.values

    def _read_settings(self, repository: Repository, expected: Sequence[str] | None) -> _Settings:
        usual = self._usual_config_files(repository)
        stamped = {*usual, *(expected or ())}
        # An include may depend on the branch.
        stamps = Stamps([*stamped, f"{repository.git_dir}/HEAD", f"{repository.git_dir}/commondir"])
        listed = repository.output("config", "--list", "-z", "--show-origin")
        if listed is None:
            raise Unanswered("git config failed")
        records = os.fsdecode(listed).split("\0")[:-1]
        values = {}
        named: list[str | None] = []
        for origin, record in zip(records[::2], records[1::2], strict=True):
            key, _, value = record.partition("\n")
            values[key] = value
            if origin.startswith("file:"):
                file = os.path.join(repository.root, origin.removeprefix("file:"))
                named.append(file)
                if key.startswith(("include.", "includeif.")) and key.endswith(".path"):
                    named.append(self._file_named(value, os.path.dirname(file)))
        if None in named:
            return _Settings(values, None, stamps)
        files = sorted({*usual, *filter(None, named)})
        if not stamped.issuperset(files):
            stamps.spoil()  # The next reading stamps the newly found files first.
        return _Settings(values, files, stamps)

    def _usual_config_files(self, repository: Repository) -> list[str]:
        files = [f"{repository.common_dir}/config", f"{repository.git_dir}/config.worktree"]
        files.append(self._env.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
        if "GIT_CONFIG_GLOBAL" in self._env:
            files.append(self._env["GIT_CONFIG_GLOBAL"])
        else:
            files += [f"{self._env.get('HOME', '')}/.gitconfig", self._of_the_user("config")]
        return [os.path.join(repository.root, file) for file in files]

    def _of_the_user(self, name: str) -> str:
        folder = self._env.get("XDG_CONFIG_HOME") or f"{self._env.get('HOME', '')}/.config"
        return f"{folder}/git/{name}"

    def _file_named(self, value: str, folder: str) -> str | None:
        """None for the forms that only git can spell out."""
        if value.startswith("~/") and "HOME" in self._env:
            value = self._env["HOME"] + value.removeprefix("~")
        if value.startswith(("~", "%(", ":(")):
            return None
        return os.path.join(folder, value)

    def status(self, repository: Repository, path: str, *, untracked: bool) -> list[Change]:
        """What `Repository.status` says of this path. A repository asks only once, as it keeps git's answer too."""
        config = repository.config
        settings = self._settings
        is_a_file = stat.S_ISREG(_mode_of(path)) and below(path, repository.root)
        # Another thread may have read the settings anew.
        if not is_a_file or settings is None or settings.values is not config:
            return repository.status([repository.pathspec(path)], untracked=untracked)
        folders = downwards(repository.root, os.path.dirname(path))
        folder_modes = [_mode_of(folder) for folder in folders]
        known = self._answers.get((path, untracked))
        is_as_it_was = known and known.settings is settings and known.folder_modes == folder_modes
        if known and is_as_it_was and known.stamps.hold() and _still_applies(repository, known.change):
            return [known.change]

        files = self._files_behind_a_status(repository, settings, folders)
        stamps = Stamps(files or ())
        found = repository.status([repository.pathspec(path)], untracked=untracked)
        if files and len(found) == 1 and _is_worth_keeping(repository, path, found[0]):
            if len(self._answers) >= _MOST_FILES:
                self._answers.clear()
            self._answers[path, untracked] = _Answer(found[0], settings, stamps, folder_modes)
        return found

    def _files_behind_a_status(
        self, repository: Repository, settings: _Settings, folders: Sequence[str]
    ) -> list[str] | None:
        """Beside the settings, and the file itself. None if they cannot all be named."""
        values = settings.values
        if settings.files is None or any(key in values for key in _SETTINGS_NOT_FOLLOWED):
            return None
        ignored = self._file_named(values.get("core.excludesfile", self._of_the_user("ignore")), repository.root)
        attributes = values.get("core.attributesfile", self._of_the_user("attributes"))
        attributes_file = self._file_named(attributes, repository.root)
        head = _files_of_the_branch(repository)
        if ignored is None or attributes_file is None or head is None:
            return None
        files = [ignored, attributes_file, "/etc/gitattributes", *head]
        files += [f"{repository.git_dir}/{name}" for name in _IN_THE_GIT_DIR]
        files += [f"{repository.common_dir}/{name}" for name in _IN_THE_COMMON_DIR]
        files += [f"{folder}/{name}" for folder in (repository.root, *folders) for name in _IN_EACH_FOLDER]
        return files + [f"{folder}/.git" for folder in folders]


def _files_of_the_branch(repository: Repository) -> list[str] | None:
    """The loose ref that HEAD names, if it names one. None if that only leads on to another."""
    head = (real_text(f"{repository.git_dir}/HEAD") or "").strip()
    if not head.startswith("ref:"):
        return []
    ref = head.removeprefix("ref:").strip()
    file = f"{repository.common_dir}/{ref}"
    if not ref.startswith("refs/heads/") or (real_text(file) or "").startswith("ref:"):
        return None
    return [file]


def _mode_of(path: str) -> int:
    try:
        return os.lstat(path).st_mode
    except (OSError, ValueError):
        return 0


def _is_worth_keeping(repository: Repository, path: str, change: Change) -> bool:
    """Only an answer that a further edit leaves as it is."""
    if not change.is_tracked:
        return change.path == path or change.is_ignored
    if change.path != path or change.in_tree != "M" or change.is_conflict or not _still_applies(repository, change):
        return False
    encoding = repository.output("check-attr", "-z", "working-tree-encoding", "--", path)
    return encoding is not None and encoding.endswith(b"\0unspecified\0")


def _still_applies(repository: Repository, change: Change) -> bool:
    """Content makes no difference to an untracked file. A tracked one must surely differ from its staged version."""
    if not change.is_tracked:
        return True
    try:
        status = os.lstat(change.path)
        # Git does not read a file that has the time and size which the index has for it.
        is_newer_than_the_index = status.st_mtime_ns > os.stat(f"{repository.git_dir}/index").st_mtime_ns
        if change.staged is None or status.st_size > _MOST_BYTES_COMPARED or not is_newer_than_the_index:
            return False
        with open(os.open(change.path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            content = file.read()
    except OSError:
        return False
    if any(mark in content for mark in _CONVERTED):
        return False
    return blob_of_bytes(content, len(change.staged)) != change.staged


@lru_cache(_MOST_REPOSITORIES)
def of(root: str, git_dir: str, env: tuple[tuple[str, str], ...]) -> GitMemory | None:
    """None where a watcher would not be trusted either. On a network disk, a stamp may be stale."""
    if can_watch(root) and can_watch(git_dir):
        return GitMemory(dict(env))
    return None
