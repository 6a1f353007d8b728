"""Fetches one of a registry's files, from a folder or over HTTPS."""

import http.client
import ipaddress
import time
import urllib.request
from typing import Any
from urllib.parse import quote, urlsplit

from fence.errors import FenceError
from fence.stakes.paths import below
from fence.system.portable import open, os

MOST_BYTES = 5 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024
_SECONDS = 15


def is_url(location: str) -> bool:
    return "://" in location


def normalise(location: str) -> str:
    """A registry's folder, however it was given."""
    location = location.removeprefix("file://").removesuffix("index.yaml")
    if not is_url(location):
        return os.path.abspath(os.path.expanduser(location))
    _check_transport(location)
    return location.rstrip("/")


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    if host == "localhost":
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _check_transport(url: str) -> None:
    if url.lower().startswith("https://"):
        return
    try:
        is_local_http = url.lower().startswith("http://") and _is_loopback(url)
    except ValueError as error:
        raise FenceError(f"{url} is not a URL: {error}") from error
    if not is_local_http:
        raise FenceError(f"{url} is refused: a registry needs https, and plain http is only for loopback")


class _SafeRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        new_url = arguments[-1]
        _check_transport(new_url)
        return super().redirect_request(*arguments)


def fetch(location: str, name: str) -> bytes:
    if is_url(location):
        name = quote(name)
    where = f"{location}/{name}"
    try:
        data = _get(where) if is_url(location) else _read(location, where)
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FenceError(f"{where} could not be fetched: {cause}") from error
    if len(data) > MOST_BYTES:
        raise FenceError(f"{where} is larger than 5 MiB")
    return data


def _read(folder: str, path: str) -> bytes:
    if not below(os.path.realpath(path), os.path.realpath(folder)):
        raise FenceError(f"{path} leads out of the registry")
    with open(path, "rb") as file:
        return file.read(MOST_BYTES + 1)


def _opener(url: str) -> urllib.request.OpenerDirector:
    if _is_loopback(url):
        no_proxy = urllib.request.ProxyHandler({})
        return urllib.request.build_opener(no_proxy, _SafeRedirects)
    return urllib.request.build_opener(_SafeRedirects)


def _get(url: str) -> bytes:
    """Stops reading as soon as it has more than the limit."""
    deadline = time.monotonic() + _SECONDS
    data = bytearray()
    with _opener(url).open(url, timeout=_SECONDS) as response:
        while chunk := response.read1(_CHUNK_BYTES):
            data += chunk
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {_SECONDS} seconds")
            if len(data) > MOST_BYTES:
                return bytes(data)
        if response.length:
            raise FenceError(f"{url} was cut short, with {response.length} bytes missing")
    return bytes(data)
