"""Fetches one of a registry's files, from a folder or over HTTPS."""

import http.client
import ipaddress
import os
import time
import urllib.request
from typing import Any
from urllib.parse import quote, urlsplit

from fence.errors import FenceError
from fence.stakes.paths import below

MOST_BYTES = 5 * 1024 * 1024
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
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _check_transport(url: str) -> None:
    try:
        is_safe = url.lower().startswith("https://") or (url.lower().startswith("http://") and _is_loopback(url))
    except ValueError as error:
        raise FenceError(f"{url} is not a URL: {error}") from error
    if not is_safe:
        raise FenceError(f"{url} is refused: a registry needs https, and plain http is only for loopback")


class _SafeRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        _check_transport(arguments[-1])
        return super().redirect_request(*arguments)


def fetch(location: str, name: str) -> bytes:
    where = f"{location}/{quote(name) if is_url(location) else name}"
    try:
        data = _get(where) if is_url(location) else _read(location, where)
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise FenceError(f"{where} could not be fetched: {getattr(error, 'strerror', None) or error}") from error
    if len(data) > MOST_BYTES:
        raise FenceError(f"{where} is larger than 5 MiB")
    return data


def _read(folder: str, path: str) -> bytes:
    if not below(os.path.realpath(path), os.path.realpath(folder)):
        raise FenceError(f"{path} leads out of the registry")
    with open(path, "rb") as file:
        return file.read(MOST_BYTES + 1)


def _get(url: str) -> bytes:
    proxies = urllib.request.ProxyHandler({} if _is_loopback(url) else None)
    deadline, data = time.monotonic() + _SECONDS, b""
    with urllib.request.build_opener(proxies, _SafeRedirects).open(url, timeout=_SECONDS) as response:
        while len(data) <= MOST_BYTES and (chunk := response.read1(1 << 16)):
            data += chunk
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {_SECONDS} seconds")
        if response.length and len(data) <= MOST_BYTES:
            raise FenceError(f"{url} was cut short, with {response.length} bytes missing")
    return data
