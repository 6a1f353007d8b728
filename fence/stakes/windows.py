r"""From a path as Windows, Git Bash or WSL spells it to a place on this machine.

Every spelling becomes the one that WSL uses, in which `D:\photos` is `/mnt/d/photos`. A drive that is not mounted
there is out of sight, and so is a network share.
"""

import re
from collections.abc import Mapping

from fence.system import drives
from fence.system.folders import home_of
from fence.system.portable import os
from fence.system.regexes import compiled

_SYSTEM_DRIVE = "/mnt/c"
# Later letters are more often made-up Unix paths, such as `/x/y`.
_LETTERS = "a-z" if drives.ARE_NATIVE else "c-h"
_GIT_BASH_DRIVE = compiled(rf"(/[{_LETTERS}]|/cygdrive/[a-z])(?:/|$)", re.IGNORECASE)
# But for the paths that Fence itself has put in place of a variable.
_STARTS_AT_THE_ROOT = compiled(r"/(?!/|mnt/|dev/|tmp\b)")
_RELATIVE_TO_A_DRIVE = compiled(r"([A-Za-z]):(?=[\w.])")
# Elsewhere `v:/data` is more likely two things.
_SURELY_A_DRIVE = "A-Za-z" if drives.ARE_NATIVE else "A-Z"
_COLON_BETWEEN_PATHS = compiled(rf"(?<!^[{_SURELY_A_DRIVE}])(?<!:[{_SURELY_A_DRIVE}]):|:(?![\\/])")
_GIT_BASH_SHARE = compiled(r"/(/\w[\w.-]*)/\w")
_ONLY_IN_A_PROFILE = compiled(r"/(?:AppData|OneDrive)", re.IGNORECASE)
_LINUX_SHARE = compiled(r"\\\\wsl(?:\$|\.localhost)\\[^\\]+\\?", re.IGNORECASE)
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
    if not drives.ARE_NATIVE and (found := _LINUX_SHARE.match(word)):
        return "/" + word[found.end() :].replace("\\", "/")
    return drives.rooted(word)


def in_a_windows_shell(word: str, cwd: str) -> str:
    """There a backslash always parts names, and one at the start stands for the root of the current drive."""
    if path := rooted(word):
        return path
    if found := _RELATIVE_TO_A_DRIVE.match(word):
        drive = f"/mnt/{found[1].lower()}"
        start = cwd if drives.mount_of(cwd) == drive else drive
        word = f"{start}/{word[found.end() :]}"
    elif drives.ARE_NATIVE and _STARTS_AT_THE_ROOT.match(word):
        word = "\\" + word[1:]
    return with_slashes(word, cwd)


def with_slashes(word: str, cwd: str) -> str:
    if word.startswith("\\"):
        word = (drives.mount_of(cwd) or _SYSTEM_DRIVE) + word
    return word.replace("\\", "/")


def split_at_colons(text: str) -> list[str]:
    """A list of paths, such as `PYTHONPATH` or a container's volume. The colon of a drive parts nothing."""
    if drives.ARE_NATIVE:
        text = text.replace(";", ":")
    return list(_COLON_BETWEEN_PATHS.split(text))


def is_out_of_sight(path: str) -> bool:
    mount = drives.mount_of(path)
    return mount is not None and not os.path.isdir(mount)


def on_this_machine(path: str, home: str) -> str:
    """Git Bash's `/c` is a drive, and its `//nas` a server, unless there is such a folder.

    If no drive is mounted, the profile that has the name of this user's home is that home.
    """
    drive = _GIT_BASH_DRIVE.match(path)
    if drive and not os.path.lexists(drive[1]):
        path = f"/mnt/{drive[1][-1].lower()}/{path[drive.end() :]}"
    share = _GIT_BASH_SHARE.match(path)
    if share and not os.path.lexists(share[1]):
        return drives.SHARES + path[1:]
    profile = _PROFILE.match(path)
    if profile and profile[1].lower() == os.path.basename(home).lower() and is_out_of_sight(path):
        in_profile = path[profile.end() :]
        if not _ONLY_IN_A_PROFILE.match(in_profile):
            return home + in_profile
    return path


def _own_profile(env: Mapping[str, str]) -> str:
    """Under WSL it may have another name than the home. WSL puts some of its folders on the PATH."""
    if drives.ARE_NATIVE:
        return home_of(env)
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
