"""Finds the packs that a pack extends: files by path, and installed or shipped ones by name."""

from fence.policy import pack as packs
from fence.policy.document import Problem
from fence.policy.pack import Pack
from fence.policy.shapes import suggest
from fence.system.folders import Folders, bundled
from fence.system.portable import os

RECOMMENDED = os.path.join(bundled("packs"), "recommended.yaml")
SHIPPED = os.path.join(bundled("registry"), "packs")
ENDINGS = (".yaml", ".yml")
_MOST_EXTENDED = 64


def installed(folders: Folders) -> dict[str, str]:
    """Each installed pack's file, by its name. The folder decides what is active."""
    return _packs_in(folders.packs)


def _packs_in(folder: str) -> dict[str, str]:
    if not os.path.isdir(folder):
        return {}
    names = [name for name in sorted(os.listdir(folder)) if name.endswith(ENDINGS)]
    return {os.path.splitext(name)[0]: os.path.join(folder, name) for name in names}


def chain_of(top: Pack, folders: Folders) -> list[Pack]:
    """The pack, after everything that it extends."""
    if "extends" not in top.fields:
        return [top]
    chain: dict[str, Pack] = {}

    def visit(pack: Pack, extending: tuple[str, ...]) -> None:
        problems = []
        for entry in pack.fields.get("extends", ()):
            line = pack.fields.lines["extends"]
            path = _extended_file(entry, pack, folders)
            if path is None:
                hint = _hint_for(entry, folders)
                problems.append(Problem(pack.file, line, f"it extends {entry!r}, which is not installed{hint}"))
            elif path in extending or len(chain) + len(extending) > _MOST_EXTENDED:
                problems.append(Problem(pack.file, line, f"extending {entry!r} goes round in a circle, or too deep"))
            elif not os.path.lexists(path):
                problems.append(Problem(pack.file, line, f"it extends {entry!r}, but there is no {path}"))
            elif path not in chain and path != RECOMMENDED:
                visit(packs.load(path), (*extending, path))
        chain[pack.file] = with_problems(pack, problems)

    visit(top, (os.path.realpath(top.file),))
    return list(chain.values())


def _hint_for(name: str, folders: Folders) -> str:
    names = [*installed(folders), *_packs_in(SHIPPED)]
    import difflib

    if difflib.get_close_matches(name, names):
        return suggest(name, names)
    return f"; run: fence add {name}"


def with_problems(pack: Pack, problems: list[Problem]) -> Pack:
    if not problems:
        return pack
    return pack._replace(problems=(*pack.problems, *problems))


def _extended_file(entry: str, pack: Pack, folders: Folders) -> str | None:
    is_a_path = "/" in entry or "\\" in entry or entry.endswith(ENDINGS)
    if is_a_path:
        relative = entry.replace("\\", "/").replace("\0", "")
        return os.path.realpath(os.path.join(os.path.dirname(pack.file), relative))
    if entry == "recommended":
        return RECOMMENDED
    return installed(folders).get(entry) or _packs_in(SHIPPED).get(entry)
