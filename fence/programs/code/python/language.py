"""Python as the reader needs it, with the way in which it finds modules."""

import sys

from fence.programs.code import tree
from fence.programs.code.python import arguments, contexts, files, library, translate
from fence.programs.code.reader import Language, Reader
from fence.programs.code.values import Foreign, Model, Record, Value
from fence.programs.code.variables import Scope
from fence.shell.holes import is_literal
from fence.stakes import windows
from fence.stakes.disk import Shape
from fence.system.portable import os


def _find_module(reader: Reader, name: str, importer: str) -> str | Foreign:
    inner = name.lstrip(".")
    if name.partition(".")[0] in sys.stdlib_module_names:
        return Foreign(name)
    roots = _search_path(reader)
    if levels := len(name) - len(inner):
        roots = [os.path.normpath(importer + "/.." * levels)]
    for root in roots:
        path = os.path.join(root, *inner.split(".")).rstrip("/")
        for file in (f"{path}/__init__.py", f"{path}.py"):
            if reader.modules.is_file(file):
                return file
    return Foreign(name)


def _search_path(reader: Reader) -> list[str]:
    call = reader.call
    added = reader.constants.get("sys.path")
    roots = [root for root in added if isinstance(root, str)] if isinstance(added, list) else []
    if reader.modules.main:
        roots.append(os.path.dirname(reader.modules.main.file))
    # A project is mostly installed in its own environment, so its modules are found from anywhere.
    roots += [*windows.split_at_colons(call.variable("PYTHONPATH") or ""), ".", "src"]
    return list(dict.fromkeys(call.path(root) for root in roots if root and is_literal(root)))


class _Package(Model):
    """Finds the modules in a package, for `import package.module`."""

    def __init__(self, file: str) -> None:
        self._file = file

    def get(self, reader: Reader, name: str) -> Value:
        if self._file.endswith("/__init__.py") and reader.call.shape(self._file) is Shape.FILE:
            found = _find_module(reader, f".{name}", self._file)
            if isinstance(found, str):
                return reader.modules.load(found)
        return reader.unknown()


def _open_module(scope: Scope, is_main: bool) -> Record:
    scope.names["__name__"] = "__main__" if is_main else os.path.basename(scope.file).removesuffix(".py")
    scope.names["__file__"] = scope.file
    return Record({tree.EXPORTS: Record(scope.names, _Package(scope.file))})


PYTHON = Language(
    name="python",
    translate=translate.translate,
    find_module=_find_module,
    open_module=_open_module,
    constants=library.CONSTANTS,
    functions={**library.FUNCTIONS, **files.FUNCTIONS, **arguments.FUNCTIONS, **contexts.FUNCTIONS},
    text_methods=files.TEXT_METHODS,
    text_fields=files.TEXT_FIELDS,
    is_python=True,
)
