"""JavaScript as the reader needs it, with the way in which Node, Bun and Deno find modules."""

import re

from fence.programs.code import tree
from fence.programs.code.javascript import arguments, library, translate
from fence.programs.code.reader import Language, Reader
from fence.programs.code.values import Foreign, Record
from fence.programs.code.variables import Scope
from fence.shell.call import Call
from fence.shell.holes import is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os

_ENDINGS = ("", ".ts", ".js", ".mjs", ".cjs", ".mts", ".tsx", ".json", "/index.ts", "/index.js")
# These have the same functions, or more of them.
_SAME_AS = {
    "fs/promises": "fs", "fs-extra": "fs", "fs-extra/esm": "fs", "graceful-fs": "fs", "@std/fs": "fs",
    "path/posix": "path", "pathe": "path", "@std/path": "path", "bun": "Bun", "fast-glob": "glob", "globby": "glob",
    "tinyglobby": "glob", "cross-spawn": "child_process.spawn", "yargs/yargs": "yargs", "mri": "minimist",
}  # fmt: skip


def find_file(call: Call, path: str) -> str | None:
    """An import may leave out the ending, and in TypeScript it says `.js` for `.ts`."""
    candidates = [path + ending for ending in _ENDINGS] + [re.sub(r"\.([mc]?)js$", r".\1ts", path)]
    return next((file for file in candidates if is_literal(file) and call.shape(file) is Shape.FILE), None)


def _find_module(reader: Reader, name: str, importer: str) -> str | Foreign:
    call = reader.call
    places = []
    if name.startswith((".", "/")):
        places = [os.path.join(os.path.dirname(importer), name)]
    elif name.startswith(("@/", "~/")):
        places = [f"src/{name[2:]}", name[2:]]  # The usual aliases for the project's own code.
    for place in places:
        if file := find_file(call, call.path(place)):
            return file
    if name == "dotenv/config":
        reader.effects.load_settings()
    name = re.sub(r"^(?:node|npm|jsr):|(?<=\w)@[\d^~][^/]*", "", name)
    return Foreign(_SAME_AS.get(name, name))


def _open_module(scope: Scope, is_main: bool) -> Record:
    folder = os.path.dirname(scope.file)
    exports = Record()
    module = Record({tree.EXPORTS: exports, "filename": scope.file, "parent": None if is_main else Record()})
    meta = {"dirname": folder, "dir": folder, "filename": scope.file, "path": scope.file, "url": f"file://{scope.file}"}
    scope.names.update({tree.EXPORTS: exports, "module": module, "__dirname": folder, "__filename": scope.file})
    scope.names[translate.META] = Record({**meta, "main": is_main}, Foreign("process"))
    scope.names["require"] = Record({"main": module if is_main else Record()}, Foreign("require"))
    return module


JAVASCRIPT = Language(
    name="node",
    translate=translate.translate,
    find_module=_find_module,
    open_module=_open_module,
    constants={**library.CONSTANTS, **arguments.CONSTANTS},
    functions={**library.FUNCTIONS, **arguments.FUNCTIONS},
    text_methods=library.TEXT_METHODS,
    text_fields=library.TEXT_FIELDS,
    is_python=False,
)
