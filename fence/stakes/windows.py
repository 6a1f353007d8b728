r"""From a path as Windows, Git Bash or WSL spells it to a place on this machine.

Every spelling becomes the one that WSL uses, in which `D:\photos` is `/mnt/d/photos`. A drive that is not mounted
there is out of sight, and so is a network share.
"""

import os
import re
from collections.abc import Mapping

from fence.system.folders import home_of
from fence.system.regexes import compiled

_SHARES = "/mnt/unc"
_SYSTEM_DRIVE = "/mnt/c"
_DRIVE_LETTER = compiled(r"(?:[\\/]{2}[?.][\\/])?([A-Za-z]):(?:[\\/]|$)")
# Later letters are more often made-up Unix paths, such as `/x/y`.
_GIT_BASH_DRIVE = compiled(r"(/[c-h]|/cygdrive/[a-z])(?:/|$)", re.IGNORECASE)
_GIT_BASH_SHARE = compiled(r"/(/\w[\w.-]*)/\w")
_ONLY_IN_A_PROFILE = compiled(r"/(?:AppData|OneDrive)", re.IGNORECASE)
_LINUX_SHARE = compiled(r"\\\\wsl(?:\$|\.localhost)\\[^\\]+\\?", re.IGNORECASE)
_SHARE = compiled(r"\\\\(?:\?\\UNC\\)?(?=[\w-][\w.-]*\\[^\\])", re.IGNORECASE)
_MOUNT = compiled(r"/mnt/(?:[a-z]|unc)(?=/|$)")
_PROFILE = compiled(r"/mnt/[a-z]/Users/(?!Public(?:/|$))([^/]+)", re.IGNORECASE)
_VITAL = compiled(
    r"/mnt/[a-z](?:/Windows(?:/(?:System32(?:/config|/drivers)?|SysWOW64|WinSxS|Boot))?|/Users|/ProgramData"
    r"|/Program Files(?: \(x86\))?)?",
    re.IGNORECASE,
)
_SYSTEM = compiled(r"/mnt/[a-z]/(?:Windows|ProgramData|Program Files(?: \(x86\))?)(?:/|$)", re.IGNORECASE)
_SCRATCH = compiled(
    r"^/mnt/[a-z]/(?:Windows/)?te?mp/.|/AppData/(?:Local/Temp/.|Roaming/npm-cache(?:/|$)"
    r"|Local/(?:npm-cache|pnpm-cache|pnpm/store|go-build|node-gyp|ms-playwright|NuGet/v3-cache|CrashDumps"
    r"|(?:pip|uv|yarn|pypoetry|Cypress|electron)/cache)(?:/|$))",
    re.IGNORECASE,
)
_IN_THE_PROFILE = {
    "USERPROFILE": "",
    "APPDATA": "/AppData/Roaming",
    "LOCALAPPDATA": "/AppData/Local",
    "ONEDRIVE": "/OneDrive",
}
_FIXED = {
    "TEMP": "/tmp",
    "TMP": "/tmp",
    "SYSTEMDRIVE": "C:",
    "HOMEDRIVE": "C:",
    "SYSTEMROOT": r"C:\Windows",
    "WINDIR": r"C:\Windows",
    "COMSPEC": r"C:\Windows\System32\cmd.exe",
    "PROGRAMFILES": r"C:\Program Files",
    "PROGRAMW6432": r"C:\Program Files",
    "PROGRAMFILES(X86)": r"C:\Program Files (x86)",
    "PROGRAMDATA": r"C:\ProgramData",
    "ALLUSERSPROFILE": r"C:\ProgramData",
    "PUBLIC": r"C:\Users\Public",
}
ONLY_ON_WINDOWS = frozenset({*_IN_THE_PROFILE, "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR", "PROGRAMFILES", "PROGRAMDATA"})
"""Variables that mean the same in a Unix shell, where a script might use `TEMP` for something of its own."""


def rooted(word: str) -> str | None:
    """The absolute path for a word that starts with a drive or a share. None for any other word."""
    if found := _DRIVE_LETTER.match(word):
        root = f"/mnt/{found[1].lower()}/"
    elif found := _LINUX_SHARE.match(word):
        root = "/"
    elif found := _SHARE.match(word):
        root = _SHARES + "/"
    else:
        return None
    return root + word[found.end() :].replace("\\", "/")


def in_a_windows_shell(word: str, cwd: str) -> str:
    """There a backslash always parts names, and one at the start stands for the root of the current drive."""
    if path := rooted(word):
        return path
    if word.startswith("\\"):
        drive = _MOUNT.match(cwd)
        word = (drive[0] if drive else _SYSTEM_DRIVE) + word
    return word.replace("\\", "/")


def is_out_of_sight(path: str) -> bool:
    mount = _MOUNT.match(path)
    return mount is not None and not os.path.isdir(mount[0])


def on_this_machine(path: str, home: str) -> str:
    """Git Bash's `/c` is a drive, and its `//nas` a server, unless there is such a folder.

    If no drive is mounted, the profile that has the name of this user's home is that home.
    """
    drive = _GIT_BASH_DRIVE.match(path)
    if drive and not os.path.lexists(drive[1]):
        path = f"/mnt/{drive[1][-1].lower()}/{path[drive.end() :]}"
    share = _GIT_BASH_SHARE.match(path)
    if share and not os.path.lexists(share[1]):
        return _SHARES + path[1:]
    profile = _PROFILE.match(path)
    if profile and profile[1].lower() == os.path.basename(home).lower() and is_out_of_sight(path):
        in_profile = path[profile.end() :]
        if not _ONLY_IN_A_PROFILE.match(in_profile):
            return home + in_profile
    return path


def as_spelled(path: str) -> str:
    """A path that is out of sight, as Windows would show it."""
    if path.startswith(_SHARES):
        return "\\" + path.removeprefix(_SHARES).replace("/", "\\")
    letter, _, rest = path.removeprefix("/mnt/").partition("/")
    return f"{letter.upper()}:\\" + rest.replace("/", "\\")


def _own_profile(env: Mapping[str, str]) -> str:
    """Under WSL it may have another name than the home. WSL puts some of its folders on the PATH."""
    for folder in env.get("PATH", "").split(os.pathsep):
        if profile := profile_holding(folder):
            return profile
    return f"{_SYSTEM_DRIVE}/Users/{os.path.basename(home_of(env))}"


def profile_holding(path: str) -> str | None:
    profile = _PROFILE.match(path)
    return profile[0] if profile else None


def variable(name: str, env: Mapping[str, str]) -> str | None:
    """What Windows sets this variable to, in capitals. Its environment cannot be read from here."""
    if name in _IN_THE_PROFILE:
        return _own_profile(env) + _IN_THE_PROFILE[name]
    if name == "USERNAME":
        return os.path.basename(_own_profile(env))
    if name == "HOMEPATH":
        return "\\Users\\" + os.path.basename(_own_profile(env))
    return _FIXED.get(name)


def is_vital(path: str) -> bool:
    """A whole drive, or one of the system's top folders."""
    return bool(_VITAL.fullmatch(path))


def is_system(path: str) -> bool:
    return bool(_SYSTEM.match(path))


def is_scratch(path: str) -> bool:
    return bool(_SCRATCH.search(path))
