"""Functions on paths and files that the libraries of both languages have, each under its own name."""

from fence.programs.code.effects import A_FILE
from fence.programs.code.modules import from_json
from fence.programs.code.values import Handler, Use, Value
from fence.shell import targets
from fence.shell.holes import is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os


def home(use: Use) -> Value:
    return use.reader.effects.home()


def current_folder(use: Use) -> Value:
    return use.reader.call.state.cwd


def temporary_folder(use: Use) -> Value:
    return "/tmp"


def change_folder(use: Use) -> Value:
    use.reader.effects.change_folder(use.text())
    return None


def tidy(path: str) -> str:
    """A `..` cannot be taken together with a part that is not known."""
    return os.path.normpath(path) if is_literal(path) else path


def absolute(use: Use) -> Value:
    return tidy(targets.absolute(use.text(), use.reader.call.state.cwd))


def _part(use: Use, index: int) -> Value:
    holes = use.reader.holes
    variants = [path for (path,) in holes.variants([use.text()])]
    if not all(is_literal(os.path.basename(path)) for path in variants):
        return use.unknown()
    if use.name in ("parent", "name") or not use.reader.language.is_python:
        variants = [path.rstrip("/") or path for path in variants]
    return holes.either(os.path.split(path)[index] for path in variants)


def folder_of(use: Use) -> Value:
    folder = _part(use, 0)
    return folder or ("" if use.name == "os.path.dirname" else ".")


def name_of(use: Use) -> Value:
    name, ending = _part(use, 1), use.at(1)
    if isinstance(name, str) and isinstance(ending, str):
        return name.removesuffix(ending)
    return name


def ending_of(use: Use) -> Value:
    name = use.reader.text(_part(use, 1))
    return os.path.splitext(name)[1] if is_literal(name) else use.unknown()


def _tests(shape: Shape | None) -> Handler:
    def test(use: Use) -> Value:
        answer = use.reader.effects.is_there(use.text(), shape)
        return use.reader.unknown() if answer is None else answer

    return test


exists = _tests(None)
is_file = _tests(Shape.FILE)
is_folder = _tests(Shape.FOLDER)
is_link = _tests(Shape.LINK)


def delete_file(use: Use) -> Value:
    use.reader.effects.delete(use.text(0, "path"))
    return None


def delete_tree(use: Use) -> Value:
    use.reader.effects.delete(use.text(0, "path"), recursive=True)
    return None


def make_folder(use: Use) -> Value:
    use.reader.effects.make_folder(use.text())
    return None


def move(use: Use) -> Value:
    use.reader.effects.move(use.text(0, "src"), use.text(1, "dst"))
    return use.at(1, "dst")


def copy(use: Use) -> Value:
    use.reader.effects.copy(use.text(0, "src"), use.text(1, "dst"))
    return use.at(1, "dst")


def read(use: Use) -> Value:
    return use.reader.effects.read(use.text())


def write(use: Use) -> Value:
    flag = use.option("flag") or use.option("flags")
    mode = flag if isinstance(flag, str) else "w"
    if "append" in use.name or use.option("append") is True:
        mode = "a"
    use.reader.effects.write(use.text(), mode, "" if use.at(1) == "" else None)
    return None


def truncate(use: Use) -> Value:
    use.reader.effects.write(use.text(), "w", "")
    return None


def show(use: Use) -> Value:
    use.reader.effects.show("".join(use.texts()))
    return None


def parse_json(use: Use) -> Value:
    text = use.text()
    if is_literal(text):
        try:
            return from_json(text)
        except ValueError:
            pass
    return unread_settings(use)


def unread_settings(use: Use) -> Value:
    """A response, or a command's output, is data. Only a file holds settings."""
    hole = use.reader.holes.sole(use.text())
    is_a_file = hole is None or hole.label == A_FILE
    return use.reader.unknown([use.at(0), use.reader.unread_setting if is_a_file else None], legible=True)


def relative(use: Use, start: str, path: str) -> Value:
    cwd = use.reader.call.state.cwd
    start, path = targets.absolute(start, cwd), targets.absolute(path, cwd)
    return os.path.relpath(path, start) if is_literal(start + path) else use.unknown()
