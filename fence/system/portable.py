r"""The `os` and the `open` that the rest of Fence uses. On Linux and macOS they are Python's own.

Inside Fence every path is a POSIX path, and `C:\Users` is `/mnt/c/Users`. On Windows these two translate at the last
moment, and behave as on POSIX where Fence relies on that. Another program, a library or a person gets `native(path)`.
"""

import sys

__all__ = ["from_native", "native", "open", "os"]

if sys.platform == "win32":
    from fence.system.windows import os
    from fence.system.windows.os import open_file as open
    from fence.system.windows.translation import from_native, native
else:
    import os
    from builtins import open

    def native(path: str) -> str:
        return path

    def from_native(path: str) -> str:
        return path
