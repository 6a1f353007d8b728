"""Running a program in Fence's place or behind it, and asking the person meanwhile, as this system does it."""

import sys

__all__ = ["ENDING_SIGNALS", "Keyboard", "ProcessGroup", "WritingEnd", "foreground"]

if sys.platform == "win32":
    from fence.system.windows import foreground
    from fence.system.windows.keyboard import Keyboard
    from fence.system.windows.servers import ENDING_SIGNALS, ProcessGroup, WritingEnd
else:
    from fence.system.posix import foreground
    from fence.system.posix.keyboard import Keyboard
    from fence.system.posix.servers import ENDING_SIGNALS, ProcessGroup, WritingEnd
