"""The streamable HTTP proxy, as an ASGI application in front of one upstream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, MutableMapping
from typing import Any

import httpx2

from fence.mcp import events, headers, wire
from fence.mcp.events import Event, TooLarge
from fence.mcp.gate import GATED, Gate, Recent
from fence.mcp.headers import SESSION, Door, Headers, Rejected
from fence.mcp.relay import Hold, Relay, ToClient, ToServer
from fence.mcp.requests import Open
from fence.mcp.wire import Malformed, Message
from fence.system.threads import on_a_thread

Asgi = MutableMapping[str, Any]
_MOST_SESSIONS, _MOST_FORGOTTEN = 64, 100_000
_SECONDS_TO_CONNECT = 10
_JSON, _STREAM = "application/json", "text/event-stream"


class Proxy:
    def __init__(self, gate: Gate, upstream: str, door: Door, extra: Headers, most_bytes: int) -> None:
        """`extra` are headers for the upstream alone."""
        self.upstream, self.door, self.extra, self.most_bytes = upstream, door, extra, most_bytes
        self.shared = gate
        """For modern clients, and servers that issue no session id."""
        self.sessions = Recent[str, Relay](_MOST_SESSIONS)
        self.forgotten = Recent[int, bool](_MOST_FORGOTTEN)
        self.sessionless: set[Relay] = set()
        # A bare transport keeps no cookies, follows no redirects and takes no proxy from the environment.
        self.transport = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_connections=None))

    async def __call__(
        self, scope: Asgi, receive: Callable[[], Awaitable[Asgi]], send: Callable[[Asgi], Awaitable[None]]
    ) -> None:
        exchange = Exchange(self, scope, receive, send)
        try:
            await exchange.run()
        except Rejected as problem:
            await exchange.answer(
                wire.error(None, wire.BAD_ENVELOPE, f"Fence refused: {problem.text}."), problem.status
            )
        except Malformed as problem:
            await exchange.answer(problem.reply, 413 if isinstance(problem, wire.TooLarge) else 400)
        await exchange.finish()

    def close(self) -> None:
        for gate in {self.shared, *(relay.gate for relay in self.sessions.values())}:
            gate.close()


class Exchange:
    """One HTTP request and its response."""

    def __init__(
        self, proxy: Proxy, scope: Asgi, receive: Callable[[], Awaitable[Asgi]], send: Callable[[Asgi], Awaitable[None]]
    ) -> None:
        self.proxy, self.scope, self.receive, self.send = proxy, scope, receive, send
        self.headers = headers.of(scope["headers"])
        self.message: Message = {}
        self.relay = Relay(proxy.shared)
        self.request: Open | None = None
        self.is_started = self.is_streaming = self.is_resumable = self.is_gone = False

    @property
    def request_id(self) -> wire.Id | None:
        return wire.id_of_request(self.message)

    async def run(self) -> None:
        proxy, method = self.proxy, self.scope["method"]
        proxy.door.check(self.headers)
        if self.scope["path"].startswith("/.well-known/") or method not in ("POST", "GET", "DELETE"):
            raise Rejected(404 if method == "GET" else 405, "only MCP is served here")
        body = await self._body()
        if method == "POST":
            headers.check_body(self.headers)
            self.message = wire.from_client(body)
            headers.check_agreement(self.headers, self.message)
        self._find_the_session()
        requests = self.relay.requests
        try:
            self.request = requests.claim(self.message)
            step: ToServer | ToClient | Hold | None = ToServer(b"")
            if self.message.get("method") in GATED:
                step = await on_a_thread(self.relay.from_client, self.message, body, self.request)
            elif self.message:
                step = self.relay.from_client(self.message, body, self.request)
            await self._until_the_client_leaves(step)
        finally:
            proxy.sessionless.discard(self.relay)
            if self.request and requests.is_open(self.request) and not requests.stop_if_unsent(self.request.id):
                if self.is_resumable:
                    requests.abandon(self.request.id)
                requests.close(self.request)

    def _find_the_session(self) -> None:
        """Only an id that the server issued counts, or any new one would bring fresh quotas."""
        proxy, method = self.proxy, self.message.get("method")
        named = "" if wire.is_modern(self.message) else self.headers.get(SESSION, "")
        if method == "initialize":
            self.relay = Relay(proxy.shared.another())
        elif known := proxy.sessions.get(named):
            proxy.sessions.put(named, known)
            self.relay = known
        elif proxy.forgotten.get(hash(named)):
            raise Rejected(404, "this session's taint and quotas have been forgotten; start a new one")
        else:
            for relay in list(proxy.sessionless) if method == "notifications/cancelled" else ():
                relay.requests.stop_if_unsent(wire.part(self.message, "params").get("requestId"))
            proxy.sessionless.add(self.relay)

    async def _body(self) -> bytes:
        pieces, size = [], 0
        while True:
            piece = await self.receive()
            pieces.append(piece.get("body", b""))
            if (size := size + len(pieces[-1])) > self.proxy.most_bytes:
                raise wire.too_large(pieces[0], b"", self.proxy.most_bytes)
            if not piece.get("more_body"):
                return b"".join(pieces)

    async def _until_the_client_leaves(self, step: ToServer | ToClient | Hold | None) -> None:
        async def watch() -> None:
            while (await self.receive())["type"] != "http.disconnect":
                pass
            self.is_gone = True
            if isinstance(step, Hold) and self.relay.requests.is_open(step.request):
                self.relay.requests.stop_if_unsent(step.request.id)
            # Closing the stream is how a modern client cancels. A legacy one may come back for the answer.
            if self.is_started or wire.is_modern(self.message) or not self.message:
                work.cancel()

        work, watcher = asyncio.create_task(self._take(step)), asyncio.create_task(watch())
        try:
            await asyncio.wait([work])
            if not work.cancelled():
                work.result()
        finally:
            work.cancel()
            watcher.cancel()

    async def _take(self, step: ToServer | ToClient | Hold | None) -> None:
        if isinstance(step, Hold):
            waiting = on_a_thread(self.relay.wait, step)
            if step.prompt:
                await self._start(200, [(b"content-type", _STREAM.encode())])
                await self.answer(step.prompt)
            withdrawal, step = await waiting
            if withdrawal:
                await self.answer(withdrawal)
        if isinstance(step, ToClient):
            await self.answer(step.message)
        elif step and self.relay.requests.may_send(step.request):
            await self._forward(step)
        elif self.request:
            # It was cancelled, and a request cannot be answered with 202.
            await self._start(200, [(b"content-type", _STREAM.encode())])

    async def _forward(self, step: ToServer) -> None:
        proxy, sent = self.proxy, headers.mirroring(self.headers, step.replaced)
        if proxy.door.token:
            del sent["authorization"]
        request = httpx2.Request(
            self.scope["method"],
            proxy.upstream,
            headers=[*headers.passed_on((sent | proxy.extra).items()), (b"accept-encoding", b"identity")],
            content=step.data or None,
            extensions={"timeout": httpx2.Timeout(None, connect=_SECONDS_TO_CONNECT).as_dict()},
        )
        cause = "the server ended its response without one"
        try:
            response = await proxy.transport.handle_async_request(request)
            try:
                await self._pass_back(response)
            finally:
                await response.aclose()
            if self.is_resumable or not self.is_streaming:
                return
        except TooLarge:
            cause = wire.too_much_from_the_server(proxy.most_bytes)
        except (httpx2.HTTPError, OSError) as error:
            cause = f"the server cannot be reached, or went away ({type(error).__name__})"
        if not self.is_started:
            await self.answer(wire.no_answer(self.request_id, cause), 502)
        elif self.request_id is not None and (unanswered := self.relay.requests.fail(self.request_id, cause)):
            await self.answer(unanswered)

    async def _pass_back(self, response: httpx2.Response) -> None:
        self._note_session(response)
        passed = headers.passed_on(response.headers.multi_items())
        if response.headers.get("content-type", "").lower().startswith(_STREAM):
            await self._start(response.status_code, passed)
            async for event in events.read(response.aiter_bytes(), self.proxy.most_bytes):
                self.is_resumable |= event.has_id and not wire.is_modern(self.message)
                data = event.data
                await self._write(event.with_data(await self._treated(data) or b"" if data.strip() else data))
            return
        body = await _whole(response.aiter_bytes(), self.proxy.most_bytes)
        treated = await self._treated(body) if body.strip() else None
        if self.is_streaming:
            # The response began with the question, so the server's own status can no longer be passed on.
            cause = f"the server answered with HTTP status {response.status_code}"
            unanswered = None if self.request_id is None else self.relay.requests.fail(self.request_id, cause)
            await self._write(Event.of(wire.encode(unanswered) if unanswered else treated or b""))
        elif treated is None and response.is_success and self.request_id is not None and body.strip():
            raise httpx2.DecodingError("not a message")
        else:
            body = treated or self.relay.answers.scrubbed(body)
            await self._start(response.status_code, [*passed, (b"content-length", b"%d" % len(body))])
            await self._write(body)

    async def _treated(self, data: bytes) -> bytes | None:
        # Redacting a large result on the event loop would hold up every other stream.
        treat = self.relay.answers.treat
        return await on_a_thread(treat, data) if len(data) > 50_000 else treat(data)

    def _note_session(self, response: httpx2.Response) -> None:
        if self.message.get("method") == "initialize" and response.is_success:
            if not (issued := response.headers.get(SESSION)):
                self.proxy.shared.can_elicit = self.relay.gate.can_elicit
            elif forgotten := self.proxy.sessions.put(issued, self.relay):
                self.proxy.forgotten.put(hash(forgotten), True)
        is_deleted = self.scope["method"] == "DELETE" and response.is_success
        if is_deleted and (ended := self.proxy.sessions.pop(self.headers.get(SESSION, ""))):
            ended.requests.fail_all("the session has ended", for_good=True)

    async def answer(self, message: Message, status: int = 200) -> None:
        data = wire.encode(message)
        challenge = [(b"www-authenticate", b"Bearer")] if status == 401 else []
        await self._start(
            status, [(b"content-type", _JSON.encode()), (b"content-length", b"%d" % len(data)), *challenge]
        )
        await self._write(Event.of(data) if self.is_streaming else data)

    async def _start(self, status: int, passed: list[tuple[bytes, bytes]]) -> None:
        if not self.is_started:
            self.is_started = True
            self.is_streaming = dict(passed).get(b"content-type", b"").lower().startswith(_STREAM.encode())
            unbuffered = {b"cache-control": b"no-cache", b"x-accel-buffering": b"no"} if self.is_streaming else {}
            added = [pair for pair in unbuffered.items() if pair[0] not in dict(passed)]
            await self.send({"type": "http.response.start", "status": status, "headers": [*passed, *added]})

    async def _write(self, data: bytes) -> None:
        await self.send({"type": "http.response.body", "body": data, "more_body": True})
        if self.is_gone:
            raise asyncio.CancelledError

    async def finish(self) -> None:
        await self._start(202, [])
        await self.send({"type": "http.response.body"})


async def _whole(chunks: AsyncIterator[bytes], most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > most_bytes:
            raise TooLarge
    return bytes(body)
