"""The functions of Windows that Python's own modules lack."""

import ctypes
import sys
from ctypes import POINTER
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID, LPWSTR
from typing import Any

assert sys.platform == "win32"

INVALID_HANDLE = HANDLE(-1).value
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)


def _declared(function: Any, result: Any, *arguments: Any) -> Any:
    function.restype = result
    function.argtypes = arguments
    return function


def last_error() -> OSError:
    return ctypes.WinError(ctypes.get_last_error())


def must(has_succeeded: object) -> None:
    if not has_succeeded:
        raise last_error()


CreateFileW = _declared(_kernel.CreateFileW, HANDLE, LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE)
LockFileEx = _declared(_kernel.LockFileEx, BOOL, HANDLE, DWORD, DWORD, DWORD, DWORD, LPVOID)
GetShortPathNameW = _declared(_kernel.GetShortPathNameW, DWORD, LPCWSTR, LPWSTR, DWORD)
GetConsoleMode = _declared(_kernel.GetConsoleMode, BOOL, HANDLE, POINTER(DWORD))
GetConsoleWindow = _declared(_kernel.GetConsoleWindow, HANDLE)
LocalFree = _declared(_kernel.LocalFree, LPVOID, LPVOID)

CreateJobObjectW = _declared(_kernel.CreateJobObjectW, HANDLE, LPVOID, LPCWSTR)
SetInformationJobObject = _declared(_kernel.SetInformationJobObject, BOOL, HANDLE, ctypes.c_int, LPVOID, DWORD)
AssignProcessToJobObject = _declared(_kernel.AssignProcessToJobObject, BOOL, HANDLE, HANDLE)
TerminateJobObject = _declared(_kernel.TerminateJobObject, BOOL, HANDLE, DWORD)

OpenProcessToken = _declared(_security.OpenProcessToken, BOOL, HANDLE, DWORD, POINTER(HANDLE))
GetTokenInformation = _declared(
    _security.GetTokenInformation, BOOL, HANDLE, ctypes.c_int, LPVOID, DWORD, POINTER(DWORD)
)
ConvertSidToStringSidW = _declared(_security.ConvertSidToStringSidW, BOOL, LPVOID, POINTER(LPWSTR))
ConvertDescriptor = _declared(
    _security.ConvertStringSecurityDescriptorToSecurityDescriptorW, BOOL, LPCWSTR, DWORD, POINTER(LPVOID), LPVOID
)
GetSecurityInfo = _declared(_security.GetSecurityInfo, DWORD, HANDLE, ctypes.c_int, DWORD, *[LPVOID] * 5)
SetFileSecurityW = _declared(_security.SetFileSecurityW, BOOL, LPCWSTR, DWORD, LPVOID)
