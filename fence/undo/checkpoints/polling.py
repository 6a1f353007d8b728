"""A few files that are looked at in every checkpoint, since a write through mmap or a hard link raises no event."""

from fence.stakes import names
from fence.system.portable import os
from fence.system.stamps import stamp_of

_MOST_OF_EACH_KIND = 32


class Polled:
    def __init__(self) -> None:
        self._likely: dict[str, int] = {}
        """Databases, and files with a second name."""
        self._latest: dict[str, int] = {}
        """The unsaved files that changed last."""

    def add(self, path: str, stamp: int, *, is_hard_linked: bool = False) -> None:
        self._likely.pop(path, None)
        self._latest.pop(path, None)
        is_likely = is_hard_linked or names.is_database(os.path.basename(path))
        stamps = self._likely if is_likely else self._latest
        stamps[path] = stamp
        if len(stamps) > _MOST_OF_EACH_KIND:
            oldest = next(iter(stamps))
            del stamps[oldest]

    def changed(self) -> list[str]:
        """Each is named once, and is polled again only after it has been added again."""
        changed = []
        for stamps in (self._likely, self._latest):
            for path in [path for path, stamp in stamps.items() if _stamp_at(path) != stamp]:
                del stamps[path]
                changed.append(path)
        return changed


def _stamp_at(path: str) -> int | None:
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return None
