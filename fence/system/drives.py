r"""Between a path as Windows spells it and as Fence does, which is WSL's way: `D:\photos` is `/mnt/d/photos`."""

import sys

from fence.system.regexes import compiled

ARE_NATIVE = sys.platform == "win32"
"""Whether this system's own paths start with a drive."""
SHARES = "/mnt/unc"
# A `file:` URL has a slash before the drive, and so have Cursor's paths.
_DRIVE_LETTER = compiled(r"(?:[\\/]{2}[?.][\\/]|/)?([A-Za-z]):(?:[\\/]|$)")
_SHARE = compiled(r"(?i)\\\\(?:\?\\UNC\\)?(?=[\w-][\w.$-]*\\[^\\])")
_MOUNT = compiled(r"/mnt/(?:[a-z]|unc(?:/[^/]+){0,2})(?=/|$)")
_DRIVE_IN_A_SENTENCE = compiled(r"(?<![\w/])/mnt/([a-z])/")


def rooted(word: str) -> str | None:
    """The absolute path for a word that starts with a drive or a share. None for any other word."""
    if found := _DRIVE_LETTER.match(word):
        root = f"/mnt/{found[1].lower()}/"
    elif found := _SHARE.match(word):
        root = SHARES + "/"
    else:
        return None
    return root + word[found.end() :].replace("\\", "/")


def mount_of(path: str) -> str | None:
    """The top of the drive or the share that holds this path."""
    found = _MOUNT.match(path)
    return found[0] if found else None


def as_spelled(path: str) -> str:
    """A path that has a mount, as Windows would show it."""
    if path.startswith(SHARES):
        return "\\" + path.removeprefix(SHARES).replace("/", "\\")
    letter, _, rest = path.removeprefix("/mnt/").partition("/")
    return f"{letter.upper()}:\\" + rest.replace("/", "\\")


def in_a_sentence(text: str) -> str:
    """One of Fence's own, for a person. Where a path ends is not known, so it keeps its slashes, as in `D:/photos`."""
    if not ARE_NATIVE:
        return text
    return _DRIVE_IN_A_SENTENCE.sub(lambda found: f"{found[1].upper()}:/", text)
