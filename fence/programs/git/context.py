"""One git command, and the repository as the commands before it have left it."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from typing import ParamSpec

from fence.facts import DiscardWork, How, Loss, Tag
from fence.programs.options import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known, is_literal
from fence.stakes.disk import Shape
from fence.stakes.git import Repository
from fence.stakes.paths import upwards, within
from fence.stakes.places import is_scratch, place
from fence.system.budget import Unanswered

Given = ParamSpec("Given")


def as_far_as_seen(describe: Callable[Given, None]) -> Callable[Given, None]:
    """For a step in which git refuses to lose work in all but rare cases. A look that fails is no reason to ask."""

    @wraps(describe)
    def described(*given: Given.args, **named: Given.kwargs) -> None:
        with suppress(Unanswered):
            describe(*given, **named)

    return described


class Git:
    def __init__(
        self,
        call: Call,
        words: list[str],
        git_dir: str | None = None,
        work_tree: str | None = None,
        settings: Sequence[str] = (),
    ) -> None:
        """`settings` are the values of `-c`."""
        self.call, self.words = call, words
        self.settings = {key.lower(): value for key, _, value in (setting.partition("=") for setting in settings)}
        self._git_dir, self._work_tree = git_dir, work_tree
        self.cwd = call.path(work_tree or ".")

    @property
    def is_unseen(self) -> bool:
        """On another machine, or in a folder that cannot be worked out."""
        return bool(self.call.frame.host) or not is_literal(self.cwd + (self._git_dir or ""))

    @cached_property
    def repository(self) -> Repository | None:
        """None if there is none, or only one that the command itself has made."""
        call = self.call
        if self.is_unseen:
            return None
        if self._git_dir:
            git_dir = call.path(self._git_dir)
            is_real = os.path.exists(os.path.join(git_dir, "HEAD"))
            return Repository(self.cwd, git_dir, call.machine.env, call.machine.deadline) if is_real else None
        if call.disk.shape(self.cwd) is Shape.MISSING:
            return None
        for folder in upwards(self.cwd):
            marker = os.path.join(folder, ".git")
            if call.disk.shape(marker) is not Shape.MISSING:
                return None if call.disk.origin(marker) != marker else call.machine.repository(folder)
        return None

    def needs_repository(self, how: How, what: str) -> Repository | None:
        """The repository to look at. Where it cannot be seen, the loss is reported as possible."""
        is_temporary = self.cwd.startswith("/") and is_scratch(self.call.machine, self.cwd)
        if self.is_unseen and not is_temporary and not (self.call.frame.stored and not self.call.frame.host):
            summary = f"May discard {what} in {self.call.describe(self.cwd)}, which cannot be looked at."
            self.call.emit(DiscardWork, self.call.describe(self.cwd), how, Tag.UNSURE, summary=summary)
        return self.repository

    def discards(self, subject: str, how: How, loss: Loss, *tags: Tag, summary: str = "") -> None:
        where = place(self.call.machine, self.repository.root if self.repository else self.cwd)
        paths = loss.only_here or loss.roots
        self.call.emit(DiscardWork, subject, how, where, *tags, loss=loss, paths=paths, summary=summary)

    def is_set(self, key: str) -> bool:
        """Is this switch on, in the repository's config or on the command line?"""
        value = self.settings.get(key)
        if value is None and self.repository:
            with suppress(Unanswered):
                value = self.repository.config.get(key)
        return value is not None and value.lower() not in ("false", "no", "off", "0")

    def is_answered(self, args: Arguments) -> bool:
        """`--patch` asks before each change, and does nothing unless a program such as `yes` replies."""
        return not args.has("--patch") or self.call.frame.stdin is not None

    def paths_of(self, args: Arguments, operands: list[str]) -> list[str]:
        """The paths on the command line, or in the file that it names. An unknown list may hold any."""
        source = args.value("--pathspec-from-file")
        if source is None:
            return operands
        text = self.call.input() if source == "-" else self.call.disk.read(self.call.path(source))
        if text is None or not is_literal(text) or '"' in text:
            return [":/"]
        return [line for line in text.replace("\0", "\n").splitlines() if line]

    def is_tracked(self, word: str) -> bool:
        """False if git does not say."""
        assert self.repository
        specs = self.pathspecs([word])
        with suppress(Unanswered):
            return bool(specs and self.repository.text("ls-files", "--", *specs))
        return False

    def reaches(self, path: str, pathspecs: list[str]) -> bool:
        """Do the pathspecs take in this tracked path?"""
        assert self.repository
        listed = self.repository.records("ls-files", "-z", "--", *pathspecs) if pathspecs else []
        return os.path.relpath(path, self.repository.root) in listed

    def pathspecs(self, words: list[str]) -> list[str]:
        """The words as pathspecs from the top. One that is unknown may be anything in this folder."""
        assert self.repository
        specs = []
        for word in words:
            magic = "top"
            for prefix in (":!", ":^", ":(exclude)"):
                if word.startswith(prefix):
                    magic, word = "top,exclude", word[len(prefix) :]
            if word.startswith(":"):
                specs.append(as_written(word))
                continue
            path = self.call.path(as_written(word) if is_known(word) else ".", follow=False)
            if within(path, self.repository.root):
                specs.append(f":({magic}){path[len(self.repository.root) + 1 :]}")
        return specs

    # Notes on what earlier commands did to the repository travel with the overlay, through its branches.

    def note(self, name: str, text: str = "") -> None:
        if self.repository:
            self.call.disk = self.call.disk.with_entry(self._note_path(name), Shape.FILE, text)

    def forget(self, name: str) -> None:
        if self.is_noted(name):
            self.call.disk = self.call.disk.with_entry(self._note_path(name), Shape.MISSING)

    def noted(self, name: str, *, surely: bool = False) -> str | None:
        entry = self.call.disk.entries.get(self._note_path(name)) if self.repository else None
        return entry.text if entry and not (surely and entry.maybe) else None

    def is_noted(self, name: str, *, surely: bool = False) -> bool:
        return self.noted(name, surely=surely) is not None

    def note_unstaged(self, path: str, blob: str | None) -> None:
        self.note(f"index/{path}", blob or "")
        self.forget(f"restaged/{path}")

    def unstaged_to(self, path: str) -> str | None:
        """The blob that unstaging has put into the index. Empty if it took the file out; None if it did not happen."""
        is_staged_again = any(within(path, staged.path) and staged.untracked for staged in self.call.disk.staged)
        return None if is_staged_again else self.noted(f"index/{path}")

    def has_left_the_index(self, path: str) -> bool:
        return self.unstaged_to(path) == ""

    def _note_path(self, name: str) -> str:
        assert self.repository
        return f"{self.repository.common_dir}/<notes>/{name}"

    @property
    def branch(self) -> str | None:
        return self.call.disk.branch or (self.repository.branch if self.repository else None)
