"""Questions about paths that need no disk. All but `at_home` take absolute, normalised ones."""

from collections.abc import Iterator


def within(path: str, folder: str) -> bool:
    """Is `path` the folder, or anything in it?"""
    return path.startswith(folder) and (path == folder or below(path, folder))


def below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder if folder == "/" else folder + "/")


def upwards(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while path:
        yield path
        cut = path.rfind("/")
        path = "/" if cut == 0 and path != "/" else path[: max(cut, 0)]


def at_home(path: str, home: str) -> str:
    return home + path[1:] if path[:2] in ("~", "~/") else path


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def rebased(path: str, old: str, new: str) -> str:
    return new + path[len(old) :]
