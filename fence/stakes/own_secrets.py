"""The very values in this workspace's `.env` files, the person's credential files and the environment.

They are only ever kept in this process.
"""

import functools
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from fence.facts import Tag
from fence.stakes import names, secrets
from fence.stakes.disk import real_text
from fence.stakes.machine import Machine
from fence.stakes.paths import name_of
from fence.stakes.secrets import Secret
from fence.system.portable import os
from fence.system.regexes import compiled
from fence.text.secrets import finding, values
from fence.text.secrets.finding import Known, Own
from fence.text.secrets.found import NAMED, OWN, PRIVATE_KEY, Found

_IN_THE_HOME = (
    ".aws/credentials", ".cache/huggingface/token", ".cargo/credentials.toml", ".claude/.credentials.json",
    ".codex/auth.json", ".config/gcloud/application_default_credentials.json", ".config/gh/hosts.yml",
    ".docker/config.json", ".gem/credentials", ".gemini/oauth_creds.json", ".git-credentials", ".kube/config",
    ".local/share/opencode/auth.json", ".my.cnf", ".netrc", ".npmrc", ".pgpass", ".pypirc", ".s3cfg",
    ".ssh/id_ecdsa", ".ssh/id_ed25519", ".ssh/id_rsa", ".terraform.d/credentials.tfrc.json", ".vault-token",
    ".cline/data/settings/providers.json", ".pi/agent/auth.json", ".qwen/oauth_creds.json",
)  # fmt: skip
_MAY_HOLD_SECRETS = compiled(r"env|\.vars|secret|\.npmrc|credentials")
_TEST_DATA = frozenset({"testdata", "fixtures", "__fixtures__"})
# What the general search passes over: `password X` in .netrc, docker's `auth`, .pgpass, and a file that is one token.
_IN_A_CREDENTIAL_FILE = compiled(
    r'(?m)(?:\bpassword\s+|"auth":\s*"|^(?:[^:\s]+:){4}|\A(?=\S+\s*\Z))([^\s"=]\S*?)"?,?(?=\s|$)'
)
_NEVER_ESCAPED = compiled(r"[A-Za-z0-9_.-]+")
_MOST_FOLDERS = 300
_MOST_VALUES = 1000
_SECONDS_A_SEARCH_HOLDS = 5
_searches: dict[str, tuple[float, list[str]]] = {}


def known(machine: Machine, patterns: Sequence[Any] = ()) -> Known:
    """As of this machine's first look."""
    (own,) = machine.remember(_first_look)
    return Known(own, patterns)


def _first_look(machine: Machine) -> Iterator[dict[str, Own]]:
    yield _own(machine)


def known_now(machine: Machine, patterns: Sequence[Any] = ()) -> Known:
    """A call may just have written a new one."""
    return Known(_own(machine), patterns)


def spelled_out_in(text: str, machine: Machine) -> list[Secret]:
    """The secrets in a text that are beyond doubt."""
    if len(text) < values.SHORTEST_DISTINCTIVE:
        return []
    spelled_out = []
    for found in finding.find_certain(text, known(machine)):
        shapes = finding.find_certain(text[found.start : found.end], Known())
        name = described(found, machine)
        if found.kind == OWN and shapes:
            name += f" ({described(shapes[0], machine)})"
        spelled_out.append(Secret(name, is_token=True, is_a_providers=bool(shapes)))
    return spelled_out


def described(found: Found, machine: Machine) -> str:
    if found.kind == OWN:
        return f"{found.name} from {machine.shorten(found.origin) or 'the environment'}"
    if found.kind == NAMED:
        return f"the value of {found.name}"
    article = "an" if found.kind[0] in "aeiou" else "a"
    return f"{article} {found.kind.replace('-', ' ').replace('custom', 'custom secret')}"


def search_again(machine: Machine) -> None:
    _searches.pop(machine.workspace or machine.started_in, None)


def _own(machine: Machine) -> dict[str, Own]:
    stamps = []
    for path in (*_files_of_the_workspace(machine), *(f"{machine.home}/{name}" for name in _IN_THE_HOME)):
        # Most are missing, and this is quicker than an exception.
        if os.access(path, os.R_OK):
            with suppress(OSError):
                status = os.stat(path)
                stamps.append((path, status.st_ctime_ns, status.st_size))
    return _collected(tuple(stamps), tuple(machine.env.items()), machine.home)


@functools.lru_cache(maxsize=8)
def _collected(stamps: tuple[tuple[str, int, int], ...], env: tuple[tuple[str, str], ...], home: str) -> dict[str, Own]:
    found = [own for path, *_ in stamps for own in _in_file(path, home)]
    for name, value in env:
        if secrets.is_secret_variable(name, value):
            found += _of_a_setting(name, value, f"{name}={value}", "")
    own: dict[str, Own] = {}
    for sought, secret in found[:_MOST_VALUES]:
        own.setdefault(sought, secret)
    return own


def _files_of_the_workspace(machine: Machine) -> list[str]:
    """Its top is looked at every time, and the folders below it now and then."""
    root = machine.workspace or machine.started_in
    searched_at, below = _searches.get(root, (None, []))
    if searched_at is None or time.monotonic() - searched_at > _SECONDS_A_SEARCH_HOLDS:
        below = _search(root, machine.home, _MOST_FOLDERS if machine.workspace else 1)
        _searches[root] = (time.monotonic(), below)
    names_at_the_top: list[str] = []
    with suppress(OSError):
        names_at_the_top = os.listdir(root)
    return list(dict.fromkeys([*_files_of_secrets(root, names_at_the_top, machine.home), *below]))


def _search(root: str, home: str, most_folders: int) -> list[str]:
    """The folders nearest to the top come first."""
    files: list[str] = []
    folders = [root]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as listing:
            entries = list(listing)
            files += _files_of_secrets(folder, [entry.name for entry in entries], home)
            inner = sorted(entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
            folders += [path for path in inner if _may_hold_settings(name_of(path))][: most_folders - len(folders)]
    return files


def _may_hold_settings(folder: str) -> bool:
    return not (folder == ".git" or folder in _TEST_DATA or names.is_generated_folder(folder))


def _files_of_secrets(folder: str, entries: Iterable[str], home: str) -> list[str]:
    paths = [f"{folder}/{name}" for name in sorted(filter(_MAY_HOLD_SECRETS.search, entries))]
    return [path for path in paths if Tag.SECRET in names.nature(path, home)]


def _in_file(path: str, home: str) -> Iterator[tuple[str, Own]]:
    text = real_text(path) or ""
    is_structured = path.endswith((".json", ".yaml", ".yml", ".toml"))
    if not is_structured and Tag.KEY not in names.nature(path, home) and not path.endswith("credentials"):
        for line in secrets.secret_lines_of(path, text):
            if setting := secrets.setting(line):
                yield from _of_a_setting(*setting, line.strip().removeprefix("export "), path)
        found = [each for each in finding.find(text) if each.kind == PRIVATE_KEY]
    else:
        found = finding.find(text, in_doubt=True)
        found = [each for each in found if each.kind != PRIVATE_KEY] + finding.find_certain(text, Known())
        for value in _IN_A_CREDENTIAL_FILE.findall(text):
            yield from _by_value_alone(name_of(path).strip("."), value, path)
    # The first line of an SSH key is the same for all.
    for each in found:
        if not text.startswith("b3BlbnNzaC1rZXkt", each.start):
            yield from _by_value_alone(each.name, text[each.start : each.end], path)


def _of_a_setting(name: str, value: str, line: str, origin: str) -> Iterator[tuple[str, Own]]:
    for secret in secrets.secrets_in_setting(name, value):
        if values.is_distinctive(secret):
            yield from _by_value_alone(name, secret, origin)
        elif secret == value:
            yield line[: line.rindex(secret) + len(secret)].lstrip("# "), Own(name, origin, secret)
        else:
            yield f":{secret}@", Own(name, origin, secret)


def _by_value_alone(name: str, value: str, origin: str) -> Iterator[tuple[str, Own]]:
    """Also as it stands in JSON or in a URL."""
    if values.is_distinctive(value) and not values.is_placeholder(value):
        for spelling in _spellings(value):
            yield spelling, Own(name, origin, spelling)


def _spellings(value: str) -> list[str]:
    if _NEVER_ESCAPED.fullmatch(value):
        return [value]
    from urllib.parse import quote, unquote

    return list(dict.fromkeys([value, json.dumps(value)[1:-1], quote(value, "", errors="replace"), unquote(value)]))
