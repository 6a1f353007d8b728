"""Binds the HTTP proxy to a loopback port, and runs it."""

import re
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import uvicorn

from fence.audit import syslog
from fence.errors import FenceError
from fence.mcp.http import Proxy

_LOOPBACK_AND_PORT = re.compile(r"(?:(?P<host>localhost|127(?:\.\d{1,3}){3}|\[::1\])?:)?(?P<port>\d{1,5})")
_HIGHEST_PORT = 65535
_VISIBLE_ASCII = re.compile(r"[!-~]+")


def checked_upstream(url: str) -> str:
    if not _is_http_url(url):
        raise FenceError("--upstream must be the server's whole URL, such as http://127.0.0.1:3001/mcp")
    parts = urlsplit(url)
    if parts.username or parts.password:
        raise FenceError("--upstream cannot hold a password; pass --header 'Authorization: …'")
    return url


def _is_http_url(url: str) -> bool:
    if not _VISIBLE_ASCII.fullmatch(url):
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def bind(address: str) -> socket.socket:
    host, port = _host_and_port(address)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # Python repeats the address in brackets.
        cause, _, _ = (error.strerror or str(error)).partition(" (")
        raise FenceError(f"cannot listen on {address}: {cause}") from error
    # Accepted connections inherit it. Without it each small write waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _host_and_port(address: str) -> tuple[str, int]:
    found = _LOOPBACK_AND_PORT.fullmatch(address.strip())
    if not found or int(found["port"]) > _HIGHEST_PORT:
        raise FenceError(f"--listen must be a loopback address and a port, such as 127.0.0.1:8787, not {address!r}")
    port = int(found["port"])
    if found["host"] in (None, "localhost"):
        return "127.0.0.1", port
    return found["host"].strip("[]"), port


def serve(proxy: Proxy, listener: socket.socket, announce: Callable[[str], None]) -> None:
    host, port = listener.getsockname()[:2]
    if ":" in host:
        host = f"[{host}]"
    upstream = urlsplit(proxy.upstream)
    if upstream.netloc in (f"{host}:{port}", f"localhost:{port}"):
        raise FenceError("--upstream is the proxy's own address")
    announce(f"Fence is listening on http://{host}:{port}{upstream.path or '/'}, in front of {upstream.netloc}")

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            proxy.close()
            await super().shutdown(sockets)
            syslog.flush()

    settings = uvicorn.Config(
        proxy,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="critical",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    Server(settings).run([listener])
