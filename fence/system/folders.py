"""Where Fence keeps its files."""

import functools
import sys
import threading
from collections.abc import Mapping
from typing import NamedTuple

from fence.system import accounts
from fence.system.portable import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
_environ_lock = threading.Lock()


class Folders(NamedTuple):
    config: str
    data: str
    state: str

    @staticmethod
    def of(env: Mapping[str, str]) -> "Folders":
        if sys.platform == "win32":
            return _on_windows(env)
        return _ask_platformdirs(tuple(env.get(name) for name in _FOLDER_VARIABLES))

    @property
    def user_config(self) -> str:
        usual = os.path.join(self.config, "config.yaml")
        other = os.path.join(self.config, "config.yml")
        if os.path.exists(other) and not os.path.exists(usual):
            return other
        return usual

    @property
    def packs(self) -> str:
        return os.path.join(self.data, "packs")

    @property
    def pins(self) -> str:
        return os.path.join(self.data, "pins")

    @property
    def snapshots(self) -> str:
        return os.path.join(self.state, "snapshots")

    @property
    def cache(self) -> str:
        """Not under `~/.cache`, where an agent may write."""
        return os.path.join(self.state, "cache")


def home_of(env: Mapping[str, str]) -> str:
    home = env.get("HOME")
    if sys.platform == "win32":
        home = home or env.get("USERPROFILE")
    return os.path.abspath(home or accounts.own_home())


def _on_windows(env: Mapping[str, str]) -> Folders:
    """There platformdirs asks the system, and would take no notice of a caller's environment."""
    local = env.get("LOCALAPPDATA") or f"{home_of(env)}/AppData/Local"
    _home, *variables = _FOLDER_VARIABLES
    return Folders(*(os.path.abspath(env.get(name) or local) + "/fence" for name in variables))


def bundled(package: str) -> str:
    """The folder of a data package. In a checkout these lie beside `fence`, not inside it."""
    inside = os.path.join(PACKAGE, package)
    if os.path.isdir(inside):
        return inside
    return os.path.join(os.path.dirname(PACKAGE), package)


@functools.lru_cache(maxsize=16)
def _ask_platformdirs(values: tuple[str | None, ...]) -> Folders:
    import platformdirs

    # platformdirs reads os.environ alone, and a caller may bring another environment.
    with _environ_lock:
        own = tuple(os.environ.get(name) for name in _FOLDER_VARIABLES)
        _set_environ(values)
        try:
            folders = platformdirs.PlatformDirs("fence")
            return Folders(folders.user_config_dir, folders.user_data_dir, folders.user_state_dir)
        finally:
            _set_environ(own)


def _set_environ(values: tuple[str | None, ...]) -> None:
    for name, value in zip(_FOLDER_VARIABLES, values, strict=True):
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
