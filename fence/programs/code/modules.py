"""The script's own file, and the files of the project that it imports."""

import functools
import json
from typing import TYPE_CHECKING, Any

from fence.programs.code import members, tree
from fence.programs.code.values import MOST_ITEMS, Deferred, Foreign, Leave, Record, Value
from fence.programs.code.variables import Scope
from fence.shell import files
from fence.shell.holes import ANY_CHARACTER, is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os

if TYPE_CHECKING:
    from collections.abc import Callable

    from fence.programs.code.reader import Reader

# A larger file is a bundle or a table of data, and nobody's script.
LONGEST_FILE = 300_000
_MOST_IMPORTED_CHARACTERS = 300_000
_MOST_MODULES = 30
_DEEPEST_IMPORT = 6
_NODES_IN_A_SMALL_FUNCTION = 80
_LAST_STEP = 100_000


@functools.lru_cache(maxsize=64)
def _translated(translate: "Callable[[str, str], tree.Node]", code: str, ending: str) -> tree.Node:
    """Kept by content, so the resident parses a script once, and again as soon as it changes."""
    return translate(code, ending)


def from_json(text: str) -> Value:
    """Raises ValueError if it is none."""
    try:
        return as_value(json.loads(text))
    except RecursionError as error:
        raise ValueError from error


def as_value(data: Any) -> Value:
    if isinstance(data, dict):
        return Record({str(name): as_value(inner) for name, inner in data.items()})
    if isinstance(data, list):
        return [as_value(inner) for inner in data[:MOST_ITEMS]]
    if isinstance(data, str):
        return data if is_literal(data) else ANY_CHARACTER  # An escape must not pose as a hole.
    return data if isinstance(data, int | float | None) else str(data)


class Modules:
    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._loaded: dict[str, Record] = {}
        self._characters = 0
        self._depth = 0
        self._assignments: dict[int, list[tree.Assign]] = {}
        self._sizes: dict[int, int] = {}
        self._trees: list[tree.Node] = []
        """Keeps alive the nodes that are known by their ids."""
        self.main: Scope | None = None

    def run_main(self, code: str, file: str) -> Value:
        """Returns the value of the last statement."""
        self.main = Scope(file)
        self._loaded[file] = self._reader.language.open_module(self.main, True)
        return self.run(code, self.main)

    def run(self, code: str, scope: Scope) -> Value:
        program = _translated(self._reader.language.translate, code, os.path.splitext(scope.file)[1])
        self._trees.append(program)
        return self._reader.value(program, scope)

    def when_needed(self, node: tree.Import, scope: Scope) -> Value:
        """What the script imports is read at once. What that imports in turn is mostly never used."""
        if self.main and scope.file == self.main.file:
            return self.imported(node, scope)
        reader = self._reader
        is_loading = False

        @functools.cache
        def load() -> Value:
            nonlocal is_loading
            if is_loading:
                return reader.unknown()
            is_loading = True
            return self.imported(node, scope)

        return Deferred(load)

    def imported(self, node: tree.Import, scope: Scope) -> Value:
        reader = self._reader
        find = reader.language.find_module
        if node.member and reader.language.is_python:
            inner = find(reader, f"{node.module.removesuffix('.')}.{node.member}", scope.file)
            if isinstance(inner, str):
                return self.load(inner)
        found = find(reader, node.module, scope.file)
        module = members.foreign(reader, found.name) if isinstance(found, Foreign) else self.load(found)
        if node.member == "default" and not (isinstance(module, Record) and "default" in module.fields):
            return module
        if node.member:
            return members.get(reader, module, node.member)
        return module

    def is_file(self, path: str) -> bool:
        return is_literal(path) and self._reader.call.shape(path) is Shape.FILE

    def load(self, path: str) -> Value:
        reader = self._reader
        if path in self._loaded:
            return self._loaded[path].fields[tree.EXPORTS]
        has_room = len(self._loaded) < _MOST_MODULES and self._depth < _DEEPEST_IMPORT
        source = files.source_text(reader.call, path) if has_room else None
        if source is None or self._characters + len(source[0]) > _MOST_IMPORTED_CHARACTERS:
            return reader.unknown()
        code, stored = source
        self._characters += len(code)
        if path.endswith(".json"):
            try:
                return from_json(code)
            except ValueError:
                return reader.unknown()
        if stored:
            reader.effects.stored_files.add(path)
        scope = Scope(path)
        self._loaded[path] = reader.language.open_module(scope, False)
        self._depth += 1
        try:
            with reader.effects.inside(path):
                self.run(code, scope)
        except Leave as leave:
            if leave.exit is tree.Exit.END:
                raise
        finally:
            self._depth -= 1
        return self._loaded[path].fields[tree.EXPORTS]

    def assignments_in(self, node: tree.Node) -> list[tree.Assign]:
        if id(node) not in self._assignments:
            self._assignments[id(node)] = [inner for inner in tree.within(node) if isinstance(inner, tree.Assign)]
        return self._assignments[id(node)]

    def is_small(self, function: tree.Function) -> bool:
        if id(function) not in self._sizes:
            self._sizes[id(function)] = sum(1 for _ in tree.within(function))
        return self._sizes[id(function)] <= _NODES_IN_A_SMALL_FUNCTION and self._reader.steps < _LAST_STEP
