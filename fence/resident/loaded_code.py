"""Has Fence's code changed on disk since this process loaded it? The resident is then out of date."""

import threading

from fence.system.folders import PACKAGE, bundled
from fence.system.portable import os
from fence.system.watching import Watcher

_NEVER_LOADED = ("cli", "store", "__pycache__")
_ENDINGS = (".py", ".yaml")


class LoadedCode:
    def __init__(self) -> None:
        self._watcher = Watcher.start(PACKAGE)
        self._folders: list[str] = []
        for root in {PACKAGE, bundled("adapters")}:
            for folder, _, _ in os.walk(root):
                if os.path.basename(folder) in _NEVER_LOADED:
                    continue
                if self._watcher:
                    self._watcher.watch(folder)
                self._folders.append(folder)
        self._first_stamps = self._stamps()
        self._has_changed = False
        self._lock = threading.Lock()

    def has_changed(self) -> bool:
        with self._lock:
            # Looking at every file would be a sixth of a call's time.
            is_quiet = self._watcher is not None and self._watcher.is_complete and self._watcher.changed() == set()
            if not is_quiet and self._stamps() != self._first_stamps:
                self._has_changed = True
            return self._has_changed

    def _stamps(self) -> list[int] | None:
        try:
            files = [entry for folder in self._folders for entry in os.scandir(folder) if entry.name.endswith(_ENDINGS)]
            return [os.stat(PACKAGE).st_ino, *sorted(file.stat().st_ctime_ns for file in files)]
        except OSError:
            return None
