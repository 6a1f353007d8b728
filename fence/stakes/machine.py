"""The surroundings of one judgement."""

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from fence.stakes.git import Repository
from fence.stakes.names import SYSTEM_TREES, TEMP_FOLDERS
from fence.stakes.paths import upwards, within
from fence.system.budget import SECONDS_TO_LOOK, Budget
from fence.system.folders import Folders, home_of
from fence.system.portable import native, os
from fence.system.spelling import real_path

if TYPE_CHECKING:
    from fence.stakes.owners import Memory

Item = TypeVar("Item")


class Machine:
    def __init__(
        self,
        started_in: str,
        env: Mapping[str, str],
        agent: str | None = None,
        seconds: float = SECONDS_TO_LOOK,
        *,
        budget: Budget | None = None,
    ) -> None:
        self.env = env
        self.agent = agent
        self.started_in = real_path(started_in)
        self.home = real_path(home_of(env))
        self.budget = budget or Budget(seconds)
        self.memory: Memory | None = None
        """Of the agent session that makes the call."""
        self.remembers_git = False
        """It pays only in a process that will see more calls."""
        self._repositories: dict[str, Repository | None] = {}
        self._listings: dict[object, list[Any]] = {}

    @property
    def deadline(self) -> float:
        return self.budget.looking_ends

    def again(self, budget: Budget | None = None) -> "Machine":
        """For the next judgement. Only where things lie is kept; git and the disk are asked afresh."""
        _ = self.workspace, self.folders  # Worked out before copying, so that every copy has them.
        fresh = copy.copy(self)
        fresh.budget = budget or self.budget.renewed()
        fresh._repositories = {}
        return fresh

    @cached_property
    def folders(self) -> Folders:
        return Folders.of(self.env)

    @cached_property
    def temp_folders(self) -> frozenset[str]:
        own = real_path(self.env.get("TMPDIR") or "/tmp")
        if within(self.home, own):
            return TEMP_FOLDERS
        return TEMP_FOLDERS | {own}

    @cached_property
    def workspace(self) -> str | None:
        tree = self.work_tree(self.started_in)
        root = tree.root if tree else self.started_in
        if self._is_too_wide_for_a_project(root) or root in self.temp_folders:
            return None
        return root

    def _is_too_wide_for_a_project(self, folder: str) -> bool:
        return within(self.home, folder) or folder in SYSTEM_TREES

    def remember(self, listing: Callable[..., Iterable[Item]], *given: Hashable) -> list[Item]:
        """What `listing(machine, *given)` yields. It is called only the first time."""
        key = listing, given
        if key not in self._listings:
            self._listings[key] = list(listing(self, *given))
        return self._listings[key]

    def repository(self, path: str) -> Repository | None:
        """The repository that git would use in this folder."""
        for folder in upwards(path):
            if folder not in self._repositories:
                self._repositories[folder] = self._repository_at(folder)
            if repository := self._repositories[folder]:
                return repository
        return None

    def _repository_at(self, folder: str) -> Repository | None:
        if not os.path.lexists(os.path.join(folder, ".git")):
            return None
        repository = Repository.at(folder, self.env, self.deadline)
        if repository:
            repository.remembers = self.remembers_git
        return repository

    def work_tree(self, path: str) -> Repository | None:
        """Like `repository`, but dotfiles kept in git do not make the whole home a project."""
        repository = self.repository(path)
        if repository is None or self._is_too_wide_for_a_project(repository.root):
            return None
        return repository

    def shorten(self, path: str) -> str:
        """A path as people write it."""
        if self.workspace and path.startswith(self.workspace + "/"):
            return path.removeprefix(self.workspace + "/")
        if within(path, self.home) and self.home != "/":
            return "~" + path.removeprefix(self.home)
        return native(path)
