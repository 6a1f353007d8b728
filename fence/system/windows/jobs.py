"""A job holds processes, as a process group does, and ends them when this process ends, however it does."""

import _winapi
import ctypes
import struct
import sys

from fence.system.windows import api

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9
_LAYOUT_OF_LIMITS = "qqINNINII6Q4N"
_PLACE_OF_THE_FLAGS = 16
_ENDS_WITH_ITS_HANDLE = 0x2000
_CHILDREN_MAY_LEAVE = 0x800
_CHILDREN_ARE_OUTSIDE = 0x1000
_RIGHTS_TO_ASSIGN = 0x101


class Job:
    def __init__(self, process_id: int, *, with_its_children: bool) -> None:
        """Unless it is ended, it lasts as long as this process."""
        self._handle = api.CreateJobObjectW(None, None)
        flags = _ENDS_WITH_ITS_HANDLE | (_CHILDREN_MAY_LEAVE if with_its_children else _CHILDREN_ARE_OUTSIDE)
        limits = ctypes.create_string_buffer(struct.calcsize(_LAYOUT_OF_LIMITS))
        struct.pack_into("I", limits, _PLACE_OF_THE_FLAGS, flags)
        api.must(api.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, limits, len(limits)))
        process = _winapi.OpenProcess(_RIGHTS_TO_ASSIGN, False, process_id)
        api.AssignProcessToJobObject(self._handle, process)  # It fails for one that has ended already.
        _winapi.CloseHandle(process)

    def end(self) -> None:
        if self._handle:
            api.TerminateJobObject(self._handle, 1)
            _winapi.CloseHandle(self._handle)
            self._handle = None
