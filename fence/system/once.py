"""Remembers what the person has been told, so that a lasting trouble is not reported at every call."""

import hashlib
from collections.abc import Mapping

from fence.system import accounts, storage
from fence.system.folders import Folders
from fence.system.portable import os

_KEY_LENGTH = 16


def is_first_time(env: Mapping[str, str], about: str) -> bool:
    """The mark is an empty file, for which even a full disk usually has room."""
    name = hashlib.sha256(os.fsencode(about)).hexdigest()[:_KEY_LENGTH]
    runtime_folder = env.get("XDG_RUNTIME_DIR") or "/tmp"
    for folder in (
        os.path.join(Folders.of(env).state, "told"),
        os.path.join(runtime_folder, f"fence-{accounts.own_id()}"),
    ):
        try:
            os.close(os.open(os.path.join(storage.private_folder(folder), name), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        except OSError:
            continue
        return True
    return True
