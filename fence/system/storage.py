"""Writing files so that a crash or a second writer loses nothing."""

import json
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, BinaryIO

from fence.errors import FenceError
from fence.system.portable import native, open, os


class Damaged(FenceError):
    """A file of Fence's is cut short or garbled, as a power cut can leave it."""


def private_folder(path: str) -> str:
    if not os.path.isdir(path):
        private_folder(os.path.dirname(path))
        with suppress(FileExistsError):
            os.mkdir(path, 0o700)
    return path


def _open_new(path: str) -> BinaryIO:
    """Creates a file that only its owner can read. Raises FileExistsError if there is one."""
    return open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")


def write_atomically(path: str, data: bytes | Iterable[bytes], mode: int = 0o600, *, durable: bool = True) -> None:
    """Replace a file's content whole. An existing file keeps its mode, and a symlink stays one."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(os.stat(path).st_mode)
    partial = f"{path}.{os.urandom(4).hex()}.partial"
    try:
        with _open_new(partial) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.chmod(partial, mode)
            if durable:
                os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def keep_private(file: str) -> None:
    if sys.platform == "win32":
        from fence.system.windows import owners

        owners.keep_private(native(file))
    else:
        os.chmod(file, 0o600)


def create_private(path: str, data: bytes) -> None:
    """For a key, which must never replace another."""
    private_folder(os.path.dirname(os.path.abspath(path)))
    try:
        with _open_new(path) as file:
            keep_private(path)
            file.write(data)
    except FileExistsError as error:
        raise FenceError(f"{path} exists, and a key is never overwritten") from error


def read_record(path: str, version: int) -> dict[str, Any]:
    """One of Fence's versioned JSON files; empty if there is none yet."""
    try:
        with open(path, "rb") as file:
            record = json.load(file)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise FenceError(f"{path} cannot be read: {error}") from error
    except (ValueError, RecursionError) as error:
        raise Damaged(f"{path} cannot be read: {error}") from error
    if not isinstance(record, dict) or not isinstance(record.get("version"), int):
        raise Damaged(f"{path} is damaged: it names no format version")
    if record["version"] > version:
        raise FenceError(f"{path} was written by a newer Fence (format {record['version']}); upgrade Fence")
    return record


def write_record(path: str, version: int, record: dict[str, Any], *, durable: bool = True) -> None:
    private_folder(os.path.dirname(path))
    text = json.dumps({**record, "version": version}, indent=1) + "\n"
    write_atomically(path, text.encode(), durable=durable)


def append(path: str, data: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as file:
        file.write(data)


def last_lines(path: str, most_bytes: int) -> list[bytes]:
    """The first may be cut short. A file that cannot be read has none."""
    try:
        with open(path, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - most_bytes, 0))
            return file.read().splitlines()
    except OSError:
        return []
