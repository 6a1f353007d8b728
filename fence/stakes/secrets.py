"""Which files and variables hold secrets."""

import re
from typing import NamedTuple

from fence.facts import Tag
from fence.stakes import names, protection
from fence.stakes.disk import Disk, Shape, real_text
from fence.stakes.generated import has_generated_part
from fence.stakes.machine import Machine
from fence.stakes.paths import below, name_of
from fence.system.portable import os
from fence.system.regexes import compiled
from fence.text.secrets import finding, values
from fence.text.secrets.names import names_a_secret, names_something_public

THE_ENVIRONMENT = "the environment"
_SETTING = compiled(r"[\s#]*(?:export\s+)?([\w.-]+)\s*=\s*(.*)")
_QUOTED = compiled(r"""(["'`])(.*?)(?<!\\)\1(?:\s+#.*)?""")
_SHORTEST_NAMELESS = 20
_SHORTEST_NUMBER = 8
_URL_PASSWORD = compiled(r"://([^/\s:@]*):([^/\s]+)@")
_TEMPLATES = (".env.example", ".env.sample", ".env.template")
_PUBLIC_PEM = compiled(r"(?:ca|cacert|cert|chain|fullchain|.*[-_.](?:ca|cert|crt|pub|public|bundle))\.(?:pem|key)")
_TEST_DATA = compiled(r"/(?:testdata|fixtures|__fixtures__)/")


class Secret(NamedTuple):
    name: str
    path: str | None = None
    is_key: bool = False
    """A key or credential file, which nobody would agree to send anywhere."""
    lines: tuple[str, ...] | None = None
    """The `NAME=value` lines that are secret. None if the whole content is."""
    is_token: bool = False
    """One value, such as an auth header needs."""
    is_a_providers: bool = False
    """Its shape says who has issued it."""


def setting(line: str) -> tuple[str, str] | None:
    """The name and the value of a `NAME=value` line."""
    found = _SETTING.fullmatch(line)
    if not found:
        return None
    name, value = found[1], found[2].strip()
    if quoted := _QUOTED.fullmatch(value):
        return name, quoted[2]
    return name, value.partition(" #")[0].strip().strip("\"'")


def secrets_in_setting(name: str, value: str) -> list[str]:
    """In a file of secrets or in the environment, a telling name is proof enough, and so is a random value."""
    if url := _URL_PASSWORD.search(value):
        user, password = url.groups()
        if password != user and not values.is_placeholder(password):
            return [password]
    inside = [value[found.start : found.end] for found in finding.find(value)]
    if values.is_location(value):
        return inside or _random_parts_of_an_address(name, value)
    is_a_number = value.isdigit() and len(value) < _SHORTEST_NUMBER
    if values.is_placeholder(value) or is_a_number:
        return inside
    if names_a_secret(name):
        return [value]
    if names_something_public(name) or values.is_uuid(value):
        return []
    return [value] if _is_random_word(value) else inside


def _is_random_word(text: str) -> bool:
    is_one_word = len(text) >= _SHORTEST_NAMELESS and re.fullmatch(r"[\w+/=-]+", text) is not None
    return is_one_word and values.has_letters_and_digits(text) and values.looks_random(text)


def _random_parts_of_an_address(name: str, value: str) -> list[str]:
    """Whoever has a webhook's address can post to it."""
    if "://" not in value or not re.search("(?i)hook|dsn|rpc", name) or names_something_public(name):
        return []
    return [part for part in re.split(r"[/@?&=:.]", value) if _is_random_word(part)]


def is_secret_setting(name: str, value: str) -> bool:
    return bool(secrets_in_setting(name, value))


def is_secret_variable(name: str, value: str) -> bool:
    """The environment is full of ids, so a random value alone proves nothing there."""
    if names_a_secret(name) or "://" in value:
        return is_secret_setting(name, value)
    return len(value) >= _SHORTEST_NAMELESS and bool(finding.find_certain(value, finding.NOTHING_KNOWN))


def secret_lines(text: str) -> tuple[str, ...]:
    return tuple(line for line in text.splitlines() if _is_secret_line(line))


def secret_lines_of(path: str, text: str) -> tuple[str, ...]:
    """What was copied from the template beside the file is no secret, unless it looks as if it had slipped in there."""
    folder = os.path.dirname(path)
    template = "".join(real_text(os.path.join(folder, name)) or "" for name in _TEMPLATES)
    copied = {setting(line) for line in template.splitlines()}
    harmless = {each for each in copied if each and not any(map(_is_random_word, secrets_in_setting(*each)))}
    return tuple(line for line in secret_lines(text) if setting(line) not in harmless)


def _is_secret_line(line: str) -> bool:
    name_and_value = setting(line)
    return is_secret_setting(*name_and_value) if name_and_value else bool(finding.find(line))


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
    if text is None and disk.shape(path) is Shape.FILE and not is_profile:
        return Secret(name, origin)
    is_shell_script = is_profile or name_of(origin) == ".envrc"
    return _among_settings(name, origin, text or "", is_shell_script=is_shell_script)


def _among_settings(name: str, origin: str, text: str, *, is_shell_script: bool) -> Secret | None:
    """A shell script counts only if it sets a secret. A file that exists to hold secrets always does."""
    if "PRIVATE KEY" in text or (not is_shell_script and origin.endswith((".json", ".yaml", ".yml"))):
        return Secret(name, origin)
    lines = secret_lines_of(origin, text)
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
