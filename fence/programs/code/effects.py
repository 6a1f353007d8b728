"""What code does to files and processes, in whichever language it is written."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fence.facts import How
from fence.programs import credentials
from fence.programs.code import stored as stored_scripts
from fence.programs.code.sweeps import ANY_DEPTH, Sweeps
from fence.shell import deleting, files, globs, targets
from fence.shell.call import Call
from fence.shell.holes import is_known, is_literal
from fence.shell.state import Sink, join
from fence.stakes.disk import Shape
from fence.system.portable import os

A_FILE = "<a file>"
# Such files may say what a script goes on to do.
_STEERING_FILES = (".json", ".sql", ".txt", ".list", ".toml", ".yaml", ".yml")
_LONGEST_STEERING_FILE = 64_000
_MOST_COVERED_CHANGES = 20


class Effects:
    def __init__(self, call: Call, language: str, *, stored: bool) -> None:
        self._call = call
        self._language = language
        self._stored = stored
        self._files_read: set[str] = set()
        self._covered_changes = 0
        self.sweeps = Sweeps(call)
        self.stored_files: set[str] = set()
        """The project's modules that have been imported."""
        self.loaded_settings = ""
        """What `.env` files have added to the environment."""
        self.settings_files: list[str] = []
        self.is_connected = False

    @contextmanager
    def inside(self, file: str) -> Iterator[None]:
        """Inline code may call into the project, whose code is then weighed as a script on disk is."""
        if self._stored or file not in self.stored_files:
            yield
            return
        self.sweeps.report()
        self._stored = True
        with stored_scripts.sifted(self._call.walk):
            try:
                yield
            finally:
                self.sweeps.report()
                self._stored = False

    @property
    def is_in_stored_code(self) -> bool:
        return self._stored

    # Folders

    def home(self) -> str:
        return self._call.variable("HOME") or self._call.machine.home

    def expand_home(self, path: str) -> str:
        return re.sub(r"^~(?=/|$)", lambda _: self.home(), path)

    def new_temporary(self, prefix: str = "/tmp/tmp") -> str:
        path = f"{prefix}{self._call.walk.fresh_number()}"
        self.make_folder(path)
        return path

    def make_folder(self, word: str) -> None:
        if is_literal(word):
            files.make_folder(self._call, word)

    def change_folder(self, word: str) -> None:
        self._call.state = self._call.state._replace(cwd=self._call.path(word))

    def is_there(self, word: str, shape: Shape | None = None) -> bool | None:
        """What is missing today may yet be made by something that is not followed."""
        found = self._call.shape(word)
        if found in (None, Shape.MISSING):
            return None
        if shape is Shape.LINK:
            return self._call.disk.shape(self._call.path(word, follow=False)) is shape
        return shape is None or found is shape

    def find(self, folder: str, pattern: str, *, hidden: bool = True) -> list[str]:
        """The matches, as they lie below the folder. A pattern that cannot be expanded stands for its matches."""
        call = self._call
        start = targets.absolute(folder or ".", call.state.cwd).removesuffix("/.")
        whole = os.path.join(start, pattern)
        found = None
        if self._stored and self.sweeps.is_spent:
            return [call.holes.anything]
        if not self._is_not_worth_listing(whole):
            found = self.sweeps.find(whole, hidden=hidden)
        if found is None:
            return [pattern]
        if pattern.startswith("/"):
            return [call.holes.admit(path) for path in found]
        return [call.holes.admit(path.removeprefix(start).lstrip("/")) for path in found]

    def _is_not_worth_listing(self, pattern: str) -> bool:
        machine = self._call.machine
        if not self._stored or not pattern.startswith("/"):
            return False
        folder = self._call.path(targets.known_folder(pattern))
        return stored_scripts.is_covered(machine, folder) or (folder == machine.workspace and ANY_DEPTH in pattern)

    # Files

    def _variants(self, word: str) -> Iterator[str]:
        """A script on disk is not judged by a guess, nor slowed by the many files that it makes in the workspace."""
        call = self._call
        for cwd, variant in call.holes.variants([call.state.cwd, word]):
            if cwd != call.state.cwd and variant:
                variant = targets.absolute(variant, cwd)
            if self._stored and not is_known(targets.absolute(variant, cwd)):
                continue
            if not (self._stored and self._is_routine(call.path(variant, follow=False))):
                yield variant

    def _is_routine(self, path: str) -> bool:
        """Hidden files never are, because git's and the agents' own settings are among them."""
        machine = self._call.machine
        if not stored_scripts.is_covered(machine, path) or machine.shorten(path).startswith("."):
            return False
        self._covered_changes += 1
        return globs.has_wildcards(path) or self._covered_changes > _MOST_COVERED_CHANGES

    def delete(self, word: str, *, recursive: bool = False) -> None:
        for path in self._variants(word):
            if not self.sweeps.takes(path, recursive=recursive):
                self.sweeps.report()
                deleting.delete(self._call, path, recursive=recursive)

    def empty(self, folder: str) -> None:
        if folder:
            self.delete(folder + "/", recursive=True)
            self.make_folder(folder)

    def move(self, source: str, destination: str) -> None:
        self._copy(["mv"], source, destination)

    def copy(self, source: str, destination: str) -> None:
        self._copy(["cp", "-r"], source, destination)

    def _copy(self, program: list[str], source: str, destination: str) -> None:
        is_covered = stored_scripts.is_covered(self._call.machine, self._call.path(destination))
        if self._stored and is_covered and not is_literal(source + destination):
            return
        self.spawn([*program, "--", source, destination], via=False)

    def read(self, word: str) -> str:
        call = self._call
        self._files_read.add(word)
        if self._stored and not is_literal(word):
            return call.holes.anything
        content = files.read(call, word)
        if word.endswith(_STEERING_FILES) and is_literal(word) and not call.holes.secrets(content):
            source = files.source_text(call, word)
            if source and len(source[0]) <= _LONGEST_STEERING_FILE:
                return source[0]
        return call.holes.blend(A_FILE, content)

    def write(self, word: str, mode: str = "w", content: str | None = None) -> None:
        if "a" in mode:
            how = How.APPEND
        elif "r" in mode or word in self._files_read:
            how = How.EDIT
        else:
            how = How.REPLACE
        for path in self._variants(word):
            if "x" not in mode or self._call.shape(path) is Shape.MISSING:
                files.write(self._call, path, content, how)

    def load_settings(self, word: str = ".env") -> None:
        """As dotenv does, which leaves alone the variables that are set."""
        call = self._call
        before, opened = call.state.variables, len(call.opened)
        credentials.source_settings(call, word)
        for name, variable in list(call.state.variables.items()):
            earlier = before.get(name)
            if variable is not earlier:
                inherited = call.holes.from_environment(name)
                call.assign(name, earlier.value if earlier else inherited or variable.value, export=True)
        self.settings_files.append(word)
        self.loaded_settings += files.read(call, word)
        del call.opened[opened:]  # A request that follows is not taken to carry the file.

    # Processes

    def show(self, text: str) -> None:
        if self._call.is_captured or not text.isascii():
            self._call.print(self._call.holes.blend("<printed>", text) + "\n")

    def spawn(
        self,
        command: str | list[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        captures: bool = False,
        via: bool = True,
    ) -> str:
        """Returns the command's output, if the code takes it rather than letting it be shown."""
        call = self._call
        self.sweeps.report()
        frame, before = call.frame, call.state
        if captures:
            call.frame = frame._replace(sink=Sink.CAPTURED)
        for name, value in (env or {}).items():
            call.assign(name, value, export=True)
        language = self._language if via else None
        if isinstance(command, str):
            call.shell(command, cwd=cwd, via=language, stdin=stdin, stored=self._stored)
        else:
            for words in call.holes.variants(command):
                call.run(words, cwd=cwd, via=language, stdin=stdin)
        # The code goes on whether or not the command succeeds.
        after = join(call.holes, *call.result) or call.state
        call.state = after._replace(variables=before.variables)
        call.if_failed, call.succeeds, call.frame = None, None, frame
        output = call.state.output[len(before.output) :]
        if captures:
            call.state = call.state._replace(output=before.output)
        return call.holes.blend("<a command's output>", output)
