"""Questions about paths that need no disk. All but `at_home` take absolute, normalised ones."""

from collections.abc import Iterator


def within(path: str, folder: str) -> bool:
    """Is `path` the folder, or anything in it?"""
    return path.startswith(folder) and (path == folder or below(path, folder))


def below(path: str, folder: str) -> bool:
    """Is `path` in the folder, at any depth?"""
    if folder == "/":
        return path != "/" and path.startswith("/")
    return path.startswith(folder + "/")


def deeper(path: str, other: str) -> str:
    """Of two paths, one of which holds the other, the one that is further down."""
    return max(path, other, key=len)


def upwards(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while path:
        yield path
        folder, slash, _ = path.rpartition("/")
        if path == "/" or not slash:
            return
        path = folder or "/"


def downwards(top: str, path: str) -> list[str]:
    """Each folder on the way down from `top`, which is left out, and then the path."""
    steps = [step for step in upwards(path) if below(step, top)]
    steps.reverse()
    return steps


def at_home(path: str, home: str) -> str:
    """The path with a leading `~` spelled out."""
    if path == "~" or path.startswith("~/"):
        return home + path.removeprefix("~")
    return path


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def rebased(path: str, old: str, new: str) -> str:
    """Where a path within the folder `old` lies once that folder is at `new`."""
    return new + path[len(old) :]
