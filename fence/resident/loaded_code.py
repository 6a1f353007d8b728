"""Has Fence's code changed on disk since this process loaded it? The resident is then out of date."""

import os
import threading

from fence.system.folders import PACKAGE, bundled
from fence.system.watching import Watcher

_NEVER_LOADED = ("cli", "store", "__pycache__")
_ENDINGS = (".py", ".yaml")


class LoadedCode:
    def __init__(self) -> None:
        self._watcher = Watcher.start(PACKAGE)
        self._files: list[str] = []
        for root in {PACKAGE, bundled("adapters")}:
            for folder, _, names in os.walk(root):
                if os.path.basename(folder) in _NEVER_LOADED:
                    continue
                if self._watcher:
                    self._watcher.watch(folder)
                self._files += [os.path.join(folder, name) for name in names if name.endswith(_ENDINGS)]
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
            return [os.stat(PACKAGE).st_ino, *(os.stat(path).st_ctime_ns for path in self._files)]
        except OSError:
            return None
