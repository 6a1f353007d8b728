"""The path that Windows is given for one of Fence's, and the way back."""

import errno
import ntpath
import os

from fence.system import drives

TEMP_LINK = "/tmp"
"""It is a link to the user's temp folder, as in Git Bash."""
ABOVE_THE_DRIVES = ("/", "/mnt")
_LONGEST_PLAIN_PATH = 240
_shares_in_use: set[str] = set()


def from_native(path: str) -> str:
    """One that is Fence's already stays as it is."""
    if path.startswith("//"):
        path = path.replace("/", "\\")
    return drives.rooted(path) or path.replace("\\", "/")


def native(path: str) -> str:
    if drives.mount_of(path):
        return drives.as_spelled(path)
    if path == TEMP_LINK or path.startswith(TEMP_LINK + "/"):
        return ntpath.normpath(temp_folder() + path.removeprefix(TEMP_LINK))
    if path == "/dev/null":
        return os.devnull
    return path


def temp_folder() -> str:
    return os.environ.get("TEMP") or os.environ.get("TMP") or r"C:\Windows\Temp"


def given(path: str) -> str:
    """For a path that the system or the person has named. From now on Fence may look at its share."""
    own = from_native(path)
    if own != path and own.startswith(drives.SHARES):
        _shares_in_use.add(_share_of(own))
    return own


def _share_of(path: str) -> str:
    return (drives.mount_of(path) or "").lower()


def to_open(path: str) -> str:
    """Merely looking at a share would log in to its server, so one that only a command names is not there."""
    own = from_native(path)
    if own.startswith(drives.SHARES) and _share_of(own) not in _shares_in_use and own == path:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), native(path))
    if own in ABOVE_THE_DRIVES:
        return os.environ.get("SYSTEMDRIVE", "C:") + "\\"
    spelled = native(own)
    if len(spelled) <= _LONGEST_PLAIN_PATH:
        return spelled
    absolute = ntpath.abspath(spelled)
    if absolute.startswith("\\\\"):
        return "\\\\?\\UNC" + absolute[1:]
    return "\\\\?\\" + absolute
