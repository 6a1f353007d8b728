"""Hears which paths change, so that a scan need not look at the others. Only Linux offers this soundly."""

import errno
import os
import re
import sys

# On a network or shared disk, a change that another machine makes raises no event.
_LOCAL_FILE_SYSTEMS = frozenset({
    "bcachefs", "btrfs", "ecryptfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "jfs", "ntfs3", "overlay", "ramfs",
    "rootfs", "tmpfs", "vfat", "xfs", "zfs",
})  # fmt: skip
_ESCAPED_BYTE = re.compile(rb"\\([0-7]{3})")


class Watcher:
    def __init__(self, root: str) -> None:
        from inotify_simple import INotify, flags

        self._inotify = INotify(nonblocking=True)
        of_an_entry = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        of_content = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
        of_the_folder = flags.DELETE_SELF | flags.MOVE_SELF
        self._mask = int(of_an_entry | of_content | of_the_folder | flags.ONLYDIR | flags.DONT_FOLLOW)
        self._lost_track = int(flags.Q_OVERFLOW | flags.UNMOUNT)
        self._watch_ended = int(flags.IGNORED)
        self._root = root
        self._root_inode = _inode(root)
        self._process = os.getpid()
        self._folders: dict[int, str] = {}
        self.is_complete = True
        """False once the system has refused a watch. It is then of no use."""

    @classmethod
    def start(cls, root: str) -> "Watcher | None":
        """None where changes could go unheard."""
        try:
            return cls(root) if can_watch(root) else None
        except (OSError, ImportError):
            return None

    def watch(self, folder: str) -> None:
        """Call it before listing the folder, so that nothing falls between the two."""
        try:
            self._folders[self._inotify.add_watch(folder, self._mask)] = folder
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                self.is_complete = False

    @property
    def is_this_process(self) -> bool:
        """A forked child shares the queue, and would take the parent's events."""
        return self._process == os.getpid()

    def changed(self) -> set[str] | None:
        """The paths that may have changed since the last call. None if any may have."""
        paths = set()
        is_sure = True
        for descriptor, mask, _, name in self._inotify.read(timeout=0):
            folder = self._folders.get(descriptor)
            if mask & self._lost_track:
                is_sure = False
            elif mask & self._watch_ended:
                self._folders.pop(descriptor, None)
            elif folder is not None:
                paths.add(f"{folder}/{name}" if name else folder)
        # Renaming a folder above the root raises no event.
        inode = _inode(self._root)
        if inode != self._root_inode:
            self._root_inode = inode
            is_sure = False
        return paths if is_sure else None

    def close(self) -> None:
        self._inotify.close()


def can_watch(root: str) -> bool:
    try:
        return sys.platform == "linux" and _is_on_local_disks(root)
    except OSError:
        return False


def _inode(path: str) -> int | None:
    try:
        return os.lstat(path).st_ino
    except OSError:
        return None


def _is_on_local_disks(root: str) -> bool:
    types = {}
    with open("/proc/self/mounts", "rb") as mounts:
        for line in mounts:
            _, mount_point, file_system, *_ = line.split()
            unescaped = _ESCAPED_BYTE.sub(lambda escape: bytes([int(escape[1], 8)]), mount_point)
            types[os.path.join(os.fsdecode(unescaped), "")] = file_system.decode()
    folder = os.path.join(root, "")
    own = max((mount for mount in types if folder.startswith(mount)), key=len, default=None)
    inside = [mount for mount in types if mount.startswith(folder)]
    return own is not None and all(types[mount] in _LOCAL_FILE_SYSTEMS for mount in (own, *inside))
