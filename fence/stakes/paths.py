"""Questions about absolute, normalised paths that need no disk."""

from collections.abc import Iterator


def within(path: str, folder: str) -> bool:
    """Is `path` the folder, or anything in it?"""
    return path == folder or below(path, folder)


def below(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder if folder == "/" else folder + "/")


def upwards(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while path:
        yield path
        cut = path.rfind("/")
        path = "/" if cut == 0 and path != "/" else path[: max(cut, 0)]


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def rebased(path: str, old: str, new: str) -> str:
    return new + path[len(old) :]
