"""One git command, and the repository as the commands before it have left it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from typing import ParamSpec

from fence.facts import DiscardWork, How, Loss, Tag
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known, is_literal
from fence.stakes.disk import Shape
from fence.stakes.git import Repository
from fence.stakes.paths import upwards, within
from fence.stakes.places import is_scratch, place
from fence.system.budget import Unanswered
from fence.system.portable import os

Given = ParamSpec("Given")

WHOLE_TREE = ":/"
"""The pathspec for every file, from whichever folder git runs in."""
_EXCLUDING = (":!", ":^", ":(exclude)")


def as_far_as_seen(describe: Callable[Given, None]) -> Callable[Given, None]:
    """For a step in which git refuses to lose work in all but rare cases. A look that fails is no reason to ask."""

    @wraps(describe)
    def described(*given: Given.args, **named: Given.kwargs) -> None:
        with suppress(Unanswered):
            describe(*given, **named)

    return described


class Git:
    """One run of git.

    It can leave notes for the later commands on the line. They are kept in the disk's overlay, and so follow
    the line's branches.

        alias.NAME        `git config` has defined this alias. The note holds its text.
        becomes/PATH      Git has replaced this ignore file. The note holds the new blob.
        committed/BRANCH  A commit has been made on this branch.
        index committed   The whole index has gone into a commit.
        index/PATH        This file's entry in the index has been replaced. The note holds the new blob.
        merged/BRANCH     This branch has been merged.
        moved             `git mv` has run.
        pushed/BRANCH     This branch has been pushed.
        refs/heads/NAME   This branch has been deleted.
        reset to          HEAD has been reset. The note holds the revision.
        restaged/PATH     This staged file has been staged again.
        rewritten         A reset, a rebase or an amend has changed history.
    """

    def __init__(
        self,
        call: Call,
        args: Arguments,
        git_dir: str | None = None,
        work_tree: str | None = None,
        settings: Sequence[str] = (),
    ) -> None:
        """`args` are those after the subcommand, and `settings` the values of `-c`."""
        self.call = call
        self.args = args
        self.words = list(args.words)
        self.settings: dict[str, str] = {}
        for setting in settings:
            key, _, value = setting.partition("=")
            self.settings[key.lower()] = value
        self._git_dir = git_dir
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
            if not os.path.exists(os.path.join(git_dir, "HEAD")):
                return None
            return Repository(self.cwd, git_dir, call.machine.env, call.machine.deadline)
        if call.disk.shape(self.cwd) is Shape.MISSING:
            return None
        for folder in upwards(self.cwd):
            marker = os.path.join(folder, ".git")
            if call.disk.shape(marker) is Shape.MISSING:
                continue
            if call.disk.origin(marker) != marker:
                return None
            return call.machine.repository(folder)
        return None

    @property
    def root(self) -> str | None:
        """The top of the work tree."""
        return self.repository.root if self.repository else None

    @property
    def branch(self) -> str | None:
        """The branch that is checked out by the time this command runs."""
        if self.call.disk.branch:
            return self.call.disk.branch
        if self.repository:
            return self.repository.branch
        return None

    def needs_repository(self, how: How, what: str) -> Repository | None:
        """The repository to look at. Where it cannot be seen, the loss is reported as possible."""
        is_temporary = self.cwd.startswith("/") and is_scratch(self.call.machine, self.cwd)
        is_in_a_local_script = self.call.frame.stored and not self.call.frame.host
        if self.is_unseen and not is_temporary and not is_in_a_local_script:
            folder = self.call.describe(self.cwd)
            summary = f"May discard {what} in {folder}, which cannot be looked at."
            self.call.emit(DiscardWork, folder, how, Tag.UNSURE, summary=summary)
        return self.repository

    def discards(self, subject: str, how: How, loss: Loss, *tags: Tag, summary: str = "") -> None:
        where = place(self.call.machine, self.root or self.cwd)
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
        text = self._text_of(source)
        if text is None or not is_literal(text) or '"' in text:
            return [WHOLE_TREE]
        return [line for line in text.replace("\0", "\n").splitlines() if line]

    def _text_of(self, word: str) -> str | None:
        if word == "-":
            return self.call.input()
        return self.call.disk.read(self.call.path(word))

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
        if not pathspecs:
            return False
        listed = self.repository.records("ls-files", "-z", "--", *pathspecs)
        return os.path.relpath(path, self.repository.root) in listed

    def pathspecs(self, words: list[str]) -> list[str]:
        """The words as pathspecs from the top, but for those that lie outside the repository."""
        assert self.repository
        specs = []
        for word in words:
            if spec := self._pathspec(word, self.repository.root):
                specs.append(spec)
        return specs

    def _pathspec(self, word: str, root: str) -> str | None:
        magic = "top"
        for prefix in _EXCLUDING:
            if word.startswith(prefix):
                magic = "top,exclude"
                word = word.removeprefix(prefix)
        if word.startswith(":"):
            return as_written(word)
        if not is_known(word):
            word = "."  # It may be anything in this folder.
        path = self.call.path(as_written(word), follow=False)
        if not within(path, root):
            return None
        return f":({magic}){path[len(root) + 1 :]}"

    # Notes

    def note(self, name: str, text: str = "") -> None:
        if self.repository:
            self.call.disk = self.call.disk.with_entry(self._note_path(name), Shape.FILE, text)

    def forget(self, name: str) -> None:
        if self.is_noted(name):
            self.call.disk = self.call.disk.with_entry(self._note_path(name), Shape.MISSING)

    def noted(self, name: str, *, surely: bool = False) -> str | None:
        """A note's text. With `surely`, one that only some of the line's branches have left does not count."""
        if self.repository is None:
            return None
        entry = self.call.disk.entries.get(self._note_path(name))
        if entry is None or (surely and entry.maybe):
            return None
        return entry.text

    def is_noted(self, name: str, *, surely: bool = False) -> bool:
        return self.noted(name, surely=surely) is not None

    def note_unstaged(self, path: str, blob: str | None) -> None:
        self.note(f"index/{path}", blob or "")
        self.forget(f"restaged/{path}")

    def unstaged_to(self, path: str) -> str | None:
        """The blob that unstaging has put into the index. Empty if it took the file out; None if it did not happen."""
        if self.is_just_added(path):
            return None
        return self.noted(f"index/{path}")

    def is_just_added(self, path: str) -> bool:
        """Has an earlier `git add` on the line staged this path, whether git tracked it or not?"""
        return any(staged.untracked and within(path, staged.path) for staged in self.call.disk.staged)

    def has_left_the_index(self, path: str) -> bool:
        return self.unstaged_to(path) == ""

    def _note_path(self, name: str) -> str:
        assert self.repository
        return f"{self.repository.common_dir}/<notes>/{name}"
