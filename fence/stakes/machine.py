"""The surroundings of one judgement."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from fence.stakes.git import Repository
from fence.stakes.names import SYSTEM_TREES, TEMP_FOLDERS
from fence.stakes.paths import upwards, within
from fence.system.budget import SECONDS_TO_LOOK, Budget
from fence.system.folders import Folders, home_of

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
        self.env, self.agent = env, agent
        self.started_in = os.path.realpath(started_in)
        self.home = os.path.realpath(home_of(env))
        self.budget = budget or Budget(seconds)
        self._repositories: dict[str, Repository | None] = {}
        self._listings: dict[object, list[Any]] = {}

    @property
    def deadline(self) -> float:
        return self.budget.looking_ends

    def again(self, budget: Budget | None = None) -> "Machine":
        """For the next judgement. Only where things lie is kept; git and the disk are asked afresh."""
        _ = self.workspace, self.folders
        fresh = object.__new__(Machine)
        vars(fresh).update(vars(self), budget=budget or self.budget.renewed(), _repositories={})
        return fresh

    @cached_property
    def folders(self) -> Folders:
        return Folders.of(self.env)

    @cached_property
    def temp_folders(self) -> frozenset[str]:
        own = os.path.realpath(self.env.get("TMPDIR") or "/tmp")
        return TEMP_FOLDERS if within(self.home, own) else TEMP_FOLDERS | {own}

    @cached_property
    def workspace(self) -> str | None:
        tree = self.work_tree(self.started_in)
        root = tree.root if tree else self.started_in
        is_too_wide = within(self.home, root) or root in SYSTEM_TREES or root in self.temp_folders
        return None if is_too_wide else root

    def remember(self, listing: Callable[..., Iterable[Item]], *given: Hashable) -> list[Item]:
        """Works a list out once."""
        key = listing, given
        if key not in self._listings:
            self._listings[key] = list(listing(self, *given))
        return self._listings[key]

    def repository(self, path: str) -> Repository | None:
        """The repository that git would use in this folder."""
        for folder in upwards(path):
            if folder not in self._repositories:
                marked = os.path.lexists(os.path.join(folder, ".git"))
                self._repositories[folder] = Repository.at(folder, self.env, self.deadline) if marked else None
            if repository := self._repositories[folder]:
                return repository
        return None

    def work_tree(self, path: str) -> Repository | None:
        """Like `repository`, but dotfiles kept in git do not make the whole home a project."""
        repository = self.repository(path)
        if repository is None or within(self.home, repository.root) or repository.root in SYSTEM_TREES:
            return None
        return repository

    def shorten(self, path: str) -> str:
        """A path as people write it."""
        if self.workspace and path.startswith(self.workspace + "/"):
            return path[len(self.workspace) + 1 :]
        return "~" + path[len(self.home) :] if within(path, self.home) and self.home != "/" else path
