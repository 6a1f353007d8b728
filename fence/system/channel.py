"""How a hook reaches the resident: through a Unix socket, or on Windows a named pipe. Only their owner can open them.

Either is found through a file in a private folder. Every hook that starts Python imports this, so it must stay light.
"""

import sys

__all__ = ["Connection", "Listener", "address", "connect", "is_private", "own"]

if sys.platform == "win32":
    from fence.system.windows import own_process as own
    from fence.system.windows.pipes import Connection, Listener, address, connect, is_private
else:
    from fence.system.posix import own_process as own
    from fence.system.posix.sockets import Connection, Listener, address, connect, is_private
