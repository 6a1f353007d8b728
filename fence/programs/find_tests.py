"""find's tests, such as `-name` and `-size`, tried on a real file."""

import math
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from fence.programs import masking
from fence.shell import globs
from fence.shell.holes import is_known
from fence.stakes.paths import name_of
from fence.system import accounts
from fence.system.portable import os

_DAY = 24 * 60 * 60
_COUNT = re.compile(r"([-+]?)(\d{1,18})([a-zA-Z]?)")
_BYTES_PER_UNIT = {"": 512, "b": 512, "c": 1, "w": 2, "k": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
# Only BSD's find takes a unit after `-mtime`.
_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 60 * 60, "d": _DAY, "w": 7 * _DAY}
_TIMES = {"a": "st_atime", "c": "st_ctime", "m": "st_mtime"}
_NUMBERS = {"-links": "st_nlink", "-inum": "st_ino", "-uid": "st_uid", "-gid": "st_gid"}
_ACCESS = {"-readable": os.R_OK, "-writable": os.W_OK, "-executable": os.X_OK}
_TYPE_LETTERS = {
    stat.S_IFREG: "f",
    stat.S_IFDIR: "d",
    stat.S_IFLNK: "l",
    stat.S_IFIFO: "p",
    stat.S_IFSOCK: "s",
    stat.S_IFBLK: "b",
    stat.S_IFCHR: "c",
}
_CLASS_BITS = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
_RIGHT_BITS = {"r": 0o444, "w": 0o222, "x": 0o111}
_EXTENDED_DIALECTS = ("posix-extended", "egrep", "posix-egrep", "awk", "gnu-awk", "posix-awk")


class Found:
    """One file as find meets it."""

    def __init__(self, path: str, printed: str, *, follows_links: bool) -> None:
        self.path = path
        self.printed = printed
        self.follows_links = follows_links

    @cached_property
    def status(self) -> os.stat_result:
        return _status(self.path, follows_links=self.follows_links)


class Setting(NamedTuple):
    """What the words before a test have said about how to read it."""

    locate: Callable[[str], str | None]
    """The file on today's disk that a word names."""
    dialect: str = "emacs"
    counts_from_midnight: bool = False


Test = Callable[[Found], bool]


def known_test(name: str, value: str, setting: Setting) -> Test | None:
    """None for a test that cannot be worked out. A test raises OSError if its file has gone."""
    if not is_known(value):
        return None
    if re.fullmatch(r"-i?(?:name|path|wholename|lname)", name):
        return _pattern_test(name, value)
    if name in ("-regex", "-iregex"):
        return _regex_test(value, setting.dialect, caseless=name == "-iregex")
    if re.fullmatch(r"-[acm](?:time|min)", name):
        return _age_test(name, value, setting)
    if re.fullmatch(r"-[acm]?newer|-newer[acm][acmt]|-samefile", name):
        return _comparing_test(name, value, setting)
    if name in _NUMBERS:
        return _number_test(_NUMBERS[name], value)
    if name in _ACCESS:
        return lambda found: os.access(found.path, _ACCESS[name])
    make = _MAKERS.get(name)
    return make(value) if make else None


def _status(path: str, *, follows_links: bool) -> os.stat_result:
    if follows_links:
        with suppress(OSError):
            return os.stat(path)
    return os.lstat(path)


def _pattern_test(name: str, pattern: str) -> Test | None:
    caseless = name.startswith("-i")
    if caseless and re.search(r"\[:(?:upper|lower):\]", pattern):
        return None  # Systems differ on what that means.

    def test(found: Found) -> bool:
        text = found.printed
        if name in ("-name", "-iname"):
            text = name_of(found.printed)
        elif name in ("-lname", "-ilname"):
            if not stat.S_ISLNK(found.status.st_mode):
                return False
            text = os.readlink(found.path)
        return globs.fits(text, pattern, caseless=caseless)

    return test


def _regex_test(pattern: str, dialect: str, *, caseless: bool) -> Test | None:
    if dialect == "emacs":  # It is basic, but for `+` and `?`.
        pattern = re.sub(r"\[\^?\]?[^\]]*\]|\\.|[+?]", _from_emacs, pattern)
    regex = masking.regex(pattern, extended=dialect in _EXTENDED_DIALECTS, caseless=caseless)
    if regex is None:
        return None
    return lambda found: bool(regex.fullmatch(masking.encodable(found.printed)))


def _from_emacs(token: re.Match[str]) -> str:
    return "\\" + token[0] if token[0] in ("+", "?") else token[0]


def _compares(sign: str, actual: float, given: float) -> bool:
    if sign == "+":
        return actual > given
    if sign == "-":
        return actual < given
    return actual == given


def _age_test(name: str, value: str, setting: Setting) -> Test | None:
    count = _COUNT.fullmatch(value)
    if count is None or (count[3] and count[3] not in _SECONDS_PER_UNIT):
        return None
    sign, number, unit = count.groups()
    now = time.time()
    if setting.counts_from_midnight:
        today = time.localtime(now)
        now += _DAY - (today.tm_hour * 3600 + today.tm_min * 60 + today.tm_sec)

    def test(found: Found) -> bool:
        age = now - getattr(found.status, _TIMES[name[1]])
        if unit:
            return _compares(sign, age / _SECONDS_PER_UNIT[unit], int(number))
        if name.endswith("time"):
            return _compares(sign, age // _DAY, int(number))
        return _compares(sign, age / 60 if sign else math.ceil(age / 60), int(number))

    return test


def _comparing_test(name: str, value: str, setting: Setting) -> Test | None:
    own, theirs = "m", "m"
    if spelled_out := re.fullmatch(r"-newer(.)(.)", name):
        own, theirs = spelled_out.groups()
    elif name[1] in _TIMES:
        own = name[1]
    if theirs == "t":
        moment = _moment(value)
        return None if moment is None else lambda found: getattr(found.status, _TIMES[own]) > moment
    path = setting.locate(value)
    if path is None or not os.path.lexists(path):
        return None

    def test(found: Found) -> bool:
        other = _status(path, follows_links=found.follows_links)
        if name == "-samefile":
            return os.path.samestat(found.status, other)
        return bool(getattr(found.status, _TIMES[own]) > getattr(other, _TIMES[theirs]))

    return test


def _moment(date: str) -> float | None:
    for form in ("%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"):
        with suppress(ValueError, OverflowError):
            return time.mktime(time.strptime(date, form))
    return None


def _number_test(field: str, value: str) -> Test | None:
    count = _COUNT.fullmatch(value)
    if count is None:
        return None
    return lambda found: _compares(count[1], getattr(found.status, field), int(count[2]))


def _size_test(value: str) -> Test | None:
    count = _COUNT.fullmatch(value)
    if count is None or count[3] not in _BYTES_PER_UNIT:
        return None
    sign, number, unit = count.groups()
    # Sizes are rounded up, so `-size -1M` finds only what is empty.
    return lambda found: _compares(sign, math.ceil(found.status.st_size / _BYTES_PER_UNIT[unit]), int(number))


def _type_test(letters: str) -> Test:
    return lambda found: _TYPE_LETTERS.get(stat.S_IFMT(found.status.st_mode), "?") in letters


def _other_type_test(letters: str) -> Test:
    """`-xtype` looks at the end of a link that `-type` does not look at."""
    test = _type_test(letters)
    return lambda found: test(Found(found.path, found.printed, follows_links=not found.follows_links))


def _is_empty(found: Found) -> bool:
    """A folder never counts: one that is empty holds nothing to lose."""
    return stat.S_ISREG(found.status.st_mode) and found.status.st_size == 0


def _mode_test(value: str) -> Test | None:
    bits = _mode_bits(value.lstrip("-/+"))
    if bits is None:
        return None
    if value.startswith("-"):
        return lambda found: found.status.st_mode & bits == bits
    if value.startswith(("/", "+")):
        return lambda found: bits == 0 or bool(found.status.st_mode & bits)
    return lambda found: stat.S_IMODE(found.status.st_mode) == bits


def _mode_bits(mode: str) -> int | None:
    if re.fullmatch(r"[0-7]{1,5}", mode):
        return int(mode, 8)
    bits = 0
    for text in mode.split(","):
        clause = re.fullmatch(r"([ugoa]*)[+=]([rwx]*)", text)
        if clause is None:
            return None
        for letter in clause[1] or "a":
            bits |= _CLASS_BITS[letter] & sum(_RIGHT_BITS[right] for right in set(clause[2]))
    return bits


def _owner_test(field: str, name: str, id_of: Callable[[str], int | None]) -> Test | None:
    """What names no user or group is taken for a number."""
    number = id_of(name)
    return _number_test(field, name if number is None else str(number))


_MAKERS: dict[str, Callable[[str], Test | None]] = {
    "-size": _size_test,
    "-type": _type_test,
    "-xtype": _other_type_test,
    "-perm": _mode_test,
    "-user": lambda name: _owner_test("st_uid", name, accounts.user_id),
    "-group": lambda name: _owner_test("st_gid", name, accounts.group_id),
    "-empty": lambda _: _is_empty,
    "-nouser": lambda _: lambda found: not accounts.is_a_user(found.status.st_uid),
    "-nogroup": lambda _: lambda found: not accounts.is_a_group(found.status.st_gid),
}
