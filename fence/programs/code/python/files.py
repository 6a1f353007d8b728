"""Python's libraries for paths, folders and files."""

import re
import tomllib
from contextlib import suppress
from pathlib import PurePosixPath

from fence.programs.code import members, modules, paths, texts
from fence.programs.code.sweeps import ANY_DEPTH
from fence.programs.code.tree import Exit
from fence.programs.code.values import Handler, Leave, Use, Value, first
from fence.shell import files, globs
from fence.shell.holes import STAR, is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os

_LONGEST_SETTINGS = 20_000


# Paths


def _join(use: Use) -> Value:
    return os.path.join(*use.texts()) if use.values else "."


def _expand_user(use: Use) -> Value:
    return use.reader.effects.expand_home(use.text())


def _expand_variables(use: Use) -> Value:
    environment = members.Environment()
    return re.sub(r"\$\{?(\w+)\}?", lambda found: use.reader.text(environment.get(use.reader, found[1])), use.text())


def _parents(use: Use) -> Value:
    path = use.text()
    if not is_literal(path):
        return use.unknown()
    names = path.rstrip("/").split("/")
    top = "/" if path.startswith("/") else "."
    return ["/".join(names[:length]) or top for length in range(len(names) - 1, 0 if top == "/" else -1, -1)]


def _stem(use: Use) -> Value:
    name = use.reader.text(paths.name_of(Use(use.reader, "name", use.values[:1])))
    return os.path.splitext(name)[0] if is_literal(name) else use.unknown()


def _with_other_end(use: Use) -> Value:
    if not is_literal(os.path.basename(use.text())):
        return use.unknown()
    if use.name == "with_suffix":
        return os.path.splitext(use.text())[0] + use.text(1)
    return os.path.join(os.path.dirname(use.text()), use.text(1))


def _relative_to(use: Use) -> Value:
    """Scripts count on its error to keep them inside a folder."""
    path, other = use.text(), use.text(1)
    if not is_literal(path + other) or path.startswith("/") != other.startswith("/"):
        return use.unknown()
    if not PurePosixPath(path).is_relative_to(other):
        raise Leave(Exit.RAISE)
    return str(PurePosixPath(path).relative_to(other))


def _common_path(use: Use) -> Value:
    common = texts.on_literals(lambda *each: os.path.commonpath(each))
    return common(Use(use.reader, use.name, use.reader.items(use.at(0))))


# Listing


def _list_names(use: Use) -> Value:
    return list(use.reader.effects.find(use.text(0, "path") if use.values else ".", STAR))


def _list_paths(use: Use) -> Value:
    folder = use.text() if use.values else "."
    pattern = STAR
    if use.name in ("glob", "rglob"):
        pattern = globs.activate(use.text(1, "pattern"))
    if use.name == "rglob":
        pattern = f"{ANY_DEPTH}/{pattern}"
    return [os.path.join(folder, name) for name in use.reader.effects.find(folder, pattern)]


def _glob(use: Use) -> Value:
    pattern = globs.activate(use.text(0, "pathname"))
    if not use.has("recursive"):
        pattern = pattern.replace(ANY_DEPTH, STAR)
    return list(use.reader.effects.find(use.reader.text(use.option("root_dir") or "."), pattern, hidden=False))


def _walk(use: Use) -> Value:
    top = use.text(0, "top")
    found = use.reader.effects.find(top, f"{ANY_DEPTH}/{STAR}")
    if not is_literal(found[0]):
        return [[f"{top}/{ANY_DEPTH}", [STAR], [STAR]]]
    rounds: dict[str, tuple[list[Value], list[Value]]] = {}
    for relative in found:
        path = os.path.join(top, relative)
        folders, names = rounds.setdefault(os.path.dirname(path), ([], []))
        (folders if use.reader.call.shape(path) is Shape.FOLDER else names).append(os.path.basename(path))
    return [[folder, folders, names] for folder, (folders, names) in rounds.items()]


def _matches(use: Use) -> Value:
    name, pattern = use.text(), use.text(1)
    if not is_literal(name + pattern):
        return use.unknown()
    return globs.matches(name, globs.activate(pattern))


# Files


def _open(use: Use) -> Value:
    given = use.at(1, "mode")
    mode = given if isinstance(given, str) and re.fullmatch(r"[rwaxbt+]+", given) else "r"
    if mode.strip("bt") == "r":
        return use.reader.effects.read(use.text(0, "file"))
    use.reader.effects.write(use.text(0, "file"), mode)
    return use.reader.holes.anything


def _rename_or_replace(use: Use) -> Value:
    """A path's `replace` takes one argument, and that of text takes two."""
    is_a_path = len(use.values) == 2 and not use.keywords and not use.reader.holes.sole(use.text())
    return paths.move(use) if is_a_path else texts.replace(use)


def _load_settings(use: Use) -> Value:
    given = use.at(0, "dotenv_path")
    use.reader.effects.load_settings(given if isinstance(given, str) and is_literal(given) else ".env")
    return True


def _parse_settings(use: Use) -> Value:
    import yaml

    text = use.text()
    parse = yaml.safe_load if use.name.startswith("yaml") else tomllib.loads
    # With aliases, a small file can stand for a huge value.
    if is_literal(text) and len(text) <= _LONGEST_SETTINGS and not re.search(r"(?<!\S)&\w", text):
        with suppress(ValueError, yaml.YAMLError):
            return modules.as_value(parse(text))
    return paths.unread_settings(use)


def _settings(use: Use) -> Value:
    call = use.reader.call
    return call.holes.blend("<settings>", files.read(call, use.text() if use.values else ".env"))


FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(["pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "os.path.join"], _join),
    **dict.fromkeys(["pathlib.Path.cwd", "os.getcwd"], paths.current_folder),
    **dict.fromkeys(["os.path.abspath", "os.path.realpath"], paths.absolute),
    **dict.fromkeys(["os.fspath", "os.path.normpath", "asyncio.run", "contextlib.closing", "textwrap.dedent"], first),
    **dict.fromkeys(["os.remove", "os.unlink", "pathlib.Path.unlink"], paths.delete_file),
    **dict.fromkeys(["shutil.rmtree", "distutils.dir_util.remove_tree"], paths.delete_tree),
    **dict.fromkeys(["shutil.move", "os.rename", "os.replace"], paths.move),
    **dict.fromkeys(["shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree"], paths.copy),
    **dict.fromkeys(["os.mkdir", "os.makedirs"], paths.make_folder),
    **dict.fromkeys(["open", "io.open", "codecs.open"], _open),
    **dict.fromkeys(["os.path.exists", "os.path.lexists"], paths.exists),
    **dict.fromkeys(["glob.glob", "glob.iglob"], _glob),
    **dict.fromkeys(["print", "pprint.pprint", "sys.stdout.write", "click.echo", "typer.echo"], paths.show),
    **dict.fromkeys(["json.load", "json.loads"], paths.parse_json),
    "pathlib.Path.home": paths.home,
    "os.path.expanduser": _expand_user,
    "os.path.expandvars": _expand_variables,
    "os.path.dirname": paths.folder_of,
    "os.path.basename": paths.name_of,
    "os.path.splitext": texts.on_literals(lambda path: list(os.path.splitext(path))),
    "os.path.isfile": paths.is_file,
    "os.path.isdir": paths.is_folder,
    "os.path.islink": paths.is_link,
    "os.chdir": paths.change_folder,
    "os.truncate": paths.truncate,
    "os.listdir": _list_names,
    "os.scandir": _list_paths,
    "os.walk": _walk,
    "fnmatch.fnmatch": _matches,
    "tempfile.gettempdir": paths.temporary_folder,
    "dotenv.load_dotenv": _load_settings,
    "dotenv.dotenv_values": _settings,
    "os.path.isabs": texts.on_literals(os.path.isabs),
    "os.path.commonpath": _common_path,
    "os.path.relpath": lambda use: paths.relative(
        use, use.text(1, "start") if len(use.values) > 1 else ".", use.text()
    ),
    **dict.fromkeys(["tomllib.load", "tomllib.loads", "tomli.load", "yaml.safe_load", "yaml.load"], _parse_settings),
}
TEXT_METHODS: dict[str, Handler] = {
    **texts.METHODS,
    **dict.fromkeys(["iterdir", "glob", "rglob"], _list_paths),
    **dict.fromkeys(["resolve", "absolute"], paths.absolute),
    **dict.fromkeys(["read_text", "read_bytes"], paths.read),
    **dict.fromkeys(["write_text", "write_bytes"], paths.write),
    **dict.fromkeys(["rename", "replace"], _rename_or_replace),
    **dict.fromkeys(["with_suffix", "with_name"], _with_other_end),
    "readlines": lambda use: texts.METHODS["splitlines"](Use(use.reader, "splitlines", use.values[:1])),
    "as_posix": first,
    "is_absolute": texts.on_literals(os.path.isabs),
    "is_relative_to": texts.on_literals(lambda path, other: PurePosixPath(path).is_relative_to(other)),
    "relative_to": _relative_to,
    "joinpath": _join,
    "expanduser": _expand_user,
    "exists": paths.exists,
    "is_file": paths.is_file,
    "is_dir": paths.is_folder,
    "is_symlink": paths.is_link,
    "unlink": paths.delete_file,
    "mkdir": paths.make_folder,
    "open": _open,
    "walk": _walk,
}
TEXT_FIELDS: dict[str, Handler] = {
    **dict.fromkeys(["text", "content", "stdout", "path", "buffer", "value"], first),
    "parent": paths.folder_of,
    "parents": _parents,
    "name": paths.name_of,
    "suffix": paths.ending_of,
    "stem": _stem,
}
