"""What commands look like on this system: their programs' names, and the shells that read them."""

import re
import sys

from fence.errors import FenceError
from fence.system.portable import native

HAS_SH = sys.platform != "win32"
"""Whether hooks and commands go to a POSIX shell as a matter of course."""
ENDING = ".exe" if sys.platform == "win32" else ""
_PLAIN_NAME = r"[\w.~+-]+"
_EXPANDED_EVEN_IN_QUOTES = frozenset('$`%!"')


def for_any_shell(program: str) -> str:
    """A Windows path as the first word of a command, in a form that PowerShell, cmd and Git Bash all run."""
    path = native(program)
    if sys.platform == "win32" and not re.fullmatch(rf".:(\\{_PLAIN_NAME})+", path):
        from fence.system.windows.starting import short_name

        path = short_name(path)
    if not _EXPANDED_EVEN_IN_QUOTES.isdisjoint(path):
        raise FenceError(f"no hook can name {path} in every shell. Install Fence in a folder with a plainer name.")
    # PowerShell would take a word that starts with a quote for a mere string.
    drive, *names = path.split("\\")
    return "/".join([drive, *(_quoted_if_need_be(name) for name in names)])


def _quoted_if_need_be(name: str) -> str:
    return name if not name or re.fullmatch(_PLAIN_NAME, name) else f'"{name}"'
