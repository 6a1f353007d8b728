"""Which files and variables hold secrets."""

import os
import re
from typing import NamedTuple

from fence.facts import Tag
from fence.stakes import names, protection
from fence.stakes.disk import Disk, Shape
from fence.stakes.generated import has_generated_part
from fence.stakes.machine import Machine
from fence.stakes.paths import below, name_of
from fence.text.secret_names import names_a_secret

_SETTING = re.compile(r"\s*(?:export\s+)?([\w.-]+)\s*=\s*(.*?)\s*")
# A URL with a password in it, or a long run of letters and digits.
_LOOKS_ISSUED = re.compile(r"://[^/\s:]*:[^/\s@]+@|(?=[\w+=-]*\d)(?=[\w+=-]*[A-Za-z])[\w+=-]{28,}")
_PUBLIC_PEM = re.compile(r"(?:ca|cacert|cert|chain|fullchain|.*[-_.](?:ca|cert|crt|pub|public|bundle))\.(?:pem|key)")
_TEST_DATA = re.compile(r"/(?:testdata|fixtures|__fixtures__)/")


class Secret(NamedTuple):
    name: str
    path: str | None = None
    is_key: bool = False
    """A key or credential file, which nobody would agree to send anywhere."""
    lines: tuple[str, ...] | None = None
    """The `NAME=value` lines that are secret. None if the whole content is."""
    is_token: bool = False
    """One value, such as an auth header needs."""


def setting(line: str) -> tuple[str, str] | None:
    """The name and the value of a `NAME=value` line."""
    found = _SETTING.fullmatch(line)
    if not found:
        return None
    name, value = found.groups()
    return name, value.strip("\"'")


def is_secret_setting(name: str, value: str) -> bool:
    if not value or value.startswith(("/", "~", "$", "op://")):
        return False
    return names_a_secret(name) or bool(_LOOKS_ISSUED.search(value))


def secret_lines(text: str) -> tuple[str, ...]:
    return tuple(line for line in text.splitlines() if _is_secret_line(line))


def _is_secret_line(line: str) -> bool:
    name_and_value = setting(line)
    return name_and_value is not None and is_secret_setting(*name_and_value)


def in_file(machine: Machine, disk: Disk, path: str) -> Secret | None:
    origin = disk.origin(path)
    if origin is None:
        return None
    name = machine.shorten(origin)
    if origin.startswith("/proc/") and origin.endswith("/environ"):
        return Secret(name, origin)
    if protection.holds_copies_of_secrets(machine, origin):
        return Secret(name, origin, is_key=True)

    nature = names.nature(origin, machine.home)
    if path != origin:
        nature |= names.nature(path, machine.home)
    is_profile = Tag.PROFILE in nature and "/.git/" not in origin
    if Tag.SECRET not in nature and not is_profile:
        return None
    if has_generated_part(origin, "/") or _TEST_DATA.search(origin):
        return None

    text = disk.read(path)
    if Tag.KEY in nature:
        if not _holds_a_key(name_of(origin), text):
            return None
        return Secret(name, origin, is_key=True)
    if disk.shape(path) is Shape.FOLDER:
        return None
    is_shell_script = is_profile or name_of(origin) == ".envrc"
    return _among_settings(name, origin, text or "", is_shell_script=is_shell_script)


def _among_settings(name: str, origin: str, text: str, *, is_shell_script: bool) -> Secret | None:
    """A shell script counts only if it sets a secret. A file that exists to hold secrets always does."""
    if not is_shell_script and origin.endswith((".json", ".yaml", ".yml")):
        return Secret(name, origin)
    lines = secret_lines(text)
    if is_shell_script and not lines:
        return None
    return Secret(name, origin, lines=lines)


def in_folder(machine: Machine, disk: Disk, folder: str) -> list[Secret]:
    """The secrets that an archive or a copy of a whole folder would carry."""
    origin = disk.origin(folder)
    if origin is None:
        return []
    stores = (os.path.join(machine.home, store) for store in names.CREDENTIAL_FOLDERS)
    candidates = [store for store in stores if below(store, origin) and os.path.isdir(store)]
    candidates += [os.path.join(folder, name) for name in disk.names(folder)]
    found = []
    for path in candidates:
        if secret := in_file(machine, disk, path):
            found.append(secret)
    return found


def _holds_a_key(name: str, text: str | None) -> bool:
    if name == ".npmrc":
        return text is not None and bool(re.search(r"_(?:authToken|auth|password)\s*=\s*(?!\$)\S", text))
    if text and "-----BEGIN" in text:
        return "PRIVATE KEY" in text or not re.search(r"BEGIN (?:CERTIFICATE|[A-Z ]*PUBLIC KEY)", text)
    return not _PUBLIC_PEM.fullmatch(name)
