"""Binds the HTTP proxy to a loopback port, and runs it."""

import re
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import uvicorn

from fence.audit import syslog
from fence.errors import FenceError
from fence.mcp.http import Proxy


def checked_upstream(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[!-~]+", url):
        raise FenceError("--upstream must be the server's whole URL, such as http://127.0.0.1:3001/mcp")
    if parts.username or parts.password:
        raise FenceError("--upstream cannot hold a password; pass --header 'Authorization: …'")
    return url


def bind(address: str) -> socket.socket:
    found = re.fullmatch(r"(?:(localhost|127(?:\.\d{1,3}){3}|\[::1\])?:)?(\d{1,5})", address.strip())
    if not found or int(found[2]) > 65535:
        raise FenceError(f"--listen must be a loopback address and a port, such as 127.0.0.1:8787, not {address!r}")
    host = "127.0.0.1" if found[1] in (None, "localhost") else found[1].strip("[]")
    try:
        listener = socket.create_server(
            (host, int(found[2])), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise FenceError(f"cannot listen on {address}: {(error.strerror or str(error)).partition(' (')[0]}") from error
    # Accepted connections inherit it. Without it each small write waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(proxy: Proxy, listener: socket.socket, announce: Callable[[str], None]) -> None:
    host, port = listener.getsockname()[:2]
    place, upstream = f"[{host}]:{port}" if ":" in host else f"{host}:{port}", urlsplit(proxy.upstream)
    if upstream.netloc in (place, f"localhost:{port}"):
        raise FenceError("--upstream is the proxy's own address")
    announce(f"Fence is listening on http://{place}{upstream.path or '/'}, in front of {upstream.netloc}")

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            proxy.close()
            await super().shutdown(sockets)
            syslog.flush()

    settings = uvicorn.Config(
        proxy, interface="asgi3", lifespan="off", ws="none", log_level="critical", proxy_headers=False,
        server_header=False, timeout_graceful_shutdown=1,
    )  # fmt: skip
    Server(settings).run([listener])
