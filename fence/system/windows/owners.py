"""Who this user is, and how a pipe or a file is kept from everybody else."""

import _winapi
import ctypes
import functools
import sys
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, LPWSTR

from fence.system.windows import api

assert sys.platform == "win32"

_TOKEN_QUERY = 8
_TOKEN_USER = 1
_TOKEN_ELEVATION_TYPE = 18
_FULLY_ELEVATED = 2
_BYTES_OF_A_USER = 256
_KERNEL_OBJECT = 6
_OWNER = 1
_ACCESS_LIST = 4
_ONLY_ELEVATED_PROGRAMS = "S:(ML;;NRNW;;;HI)"
"""A resident runs the git on its caller's PATH, and so would lend its rights to any caller."""


class _Attributes(ctypes.Structure):
    _fields_ = (("length", DWORD), ("descriptor", LPVOID), ("is_inherited", BOOL))


def _fill_from_own_token(buffer: ctypes.Array[ctypes.c_char], question: int) -> None:
    token = HANDLE()
    api.must(api.OpenProcessToken(_winapi.GetCurrentProcess(), _TOKEN_QUERY, byref(token)))
    try:
        api.must(api.GetTokenInformation(token, question, buffer, len(buffer), byref(DWORD())))
    finally:
        _winapi.CloseHandle(token.value or 0)


@functools.cache
def this_user() -> str:
    user = ctypes.create_string_buffer(_BYTES_OF_A_USER)
    _fill_from_own_token(user, _TOKEN_USER)
    return _as_text(LPVOID.from_buffer(user))


def is_elevated() -> bool:
    """Run as administrator, beside programs of the same user that are not."""
    kind = ctypes.create_string_buffer(ctypes.sizeof(DWORD))
    _fill_from_own_token(kind, _TOKEN_ELEVATION_TYPE)
    return DWORD.from_buffer(kind).value == _FULLY_ELEVATED


def of(handle: int) -> str | None:
    owner, descriptor = LPVOID(), LPVOID()
    if api.GetSecurityInfo(handle, _KERNEL_OBJECT, _OWNER, byref(owner), None, None, None, byref(descriptor)):
        return None
    try:
        return _as_text(owner)
    finally:
        api.LocalFree(descriptor)


def _as_text(identifier: LPVOID) -> str:
    text = LPWSTR()
    api.must(api.ConvertSidToStringSidW(identifier, byref(text)))
    try:
        return text.value or ""
    finally:
        api.LocalFree(text)


@functools.cache
def _private_attributes() -> _Attributes:
    """This user is the owner and has every right. Nobody else has any, not even by inheritance."""
    rights = f"O:{this_user()}D:P(A;;GA;;;{this_user()})"
    if is_elevated():
        rights += _ONLY_ELEVATED_PROGRAMS
    descriptor = LPVOID()
    api.must(api.ConvertDescriptor(rights, 1, byref(descriptor), None))
    return _Attributes(ctypes.sizeof(_Attributes), descriptor, False)


def address_of_private_attributes() -> int:
    return ctypes.addressof(_private_attributes())


def keep_private(file: str) -> None:
    api.must(api.SetFileSecurityW(file, _ACCESS_LIST, _private_attributes().descriptor))
