"""The streamable HTTP proxy, as an ASGI application in front of one upstream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, MutableMapping
from typing import Any

import httpx2

from fence.mcp import events, headers, wire
from fence.mcp.events import Event, TooLarge
from fence.mcp.gate import GATED, Gate
from fence.mcp.headers import SESSION, Door, Headers, Rejected
from fence.mcp.own_listing import SECONDS_FOR_A_PAGE, OwnListing
from fence.mcp.recent import Recent
from fence.mcp.relay import Hold, ListFirst, Relay, Step, ToClient, ToServer
from fence.mcp.requests import Open
from fence.mcp.wire import Malformed, Message
from fence.system.threads import on_a_thread

Asgi = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Asgi]]
Send = Callable[[Asgi], Awaitable[None]]
RawHeaders = list[tuple[bytes, bytes]]

_MOST_SESSIONS = 64
_MOST_FORGOTTEN = 100_000
_MOST_BYTES_TREATED_ON_THE_LOOP = 50_000
_SECONDS_TO_CONNECT = 10
# The client must see these, to log in again or to start a new session.
_STATUSES_FOR_THE_CLIENT = (401, 403, 404)
_JSON = "application/json"
_IS_JSON = (b"content-type", _JSON.encode())
_STREAM = "text/event-stream"
_UNBUFFERED = {b"cache-control": b"no-cache", b"x-accel-buffering": b"no"}


class Proxy:
    def __init__(self, gate: Gate, upstream: str, door: Door, extra: Headers, most_bytes: int) -> None:
        """`extra` are headers for the upstream alone."""
        self.upstream = upstream
        self.door = door
        self.extra = extra
        self.most_bytes = most_bytes
        self.shared = gate
        """For modern clients, and servers that issue no session id."""
        self.sessions = Recent[str, Relay](_MOST_SESSIONS)
        self.forgotten = Recent[int, bool](_MOST_FORGOTTEN)
        """The hashes of the ids that `sessions` had no room for."""
        self.sessionless: set[Relay] = set()
        """One relay for each open exchange that belongs to no session."""
        # A bare transport keeps no cookies, follows no redirects and takes no proxy from the environment.
        self.transport = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_connections=None))

    async def __call__(self, scope: Asgi, receive: Receive, send: Send) -> None:
        exchange = Exchange(self, scope, receive, send)
        try:
            await exchange.run()
        except Rejected as problem:
            error = wire.error(None, wire.BAD_ENVELOPE, f"Fence refused: {problem.text}.")
            await exchange.answer(error, problem.status)
        except wire.TooLarge as problem:
            await exchange.answer(problem.reply, 413)
        except Malformed as problem:
            await exchange.answer(problem.reply, 400)
        await exchange.finish()

    def close(self) -> None:
        for gate in {self.shared, *(relay.gate for relay in self.sessions.values())}:
            gate.close()


class Exchange:
    """One HTTP request and its response."""

    def __init__(self, proxy: Proxy, scope: Asgi, receive: Receive, send: Send) -> None:
        self.proxy = proxy
        self.scope = scope
        self.receive = receive
        self.send = send
        self.headers = headers.of(scope["headers"])
        self.message: Message = {}
        """Empty for a GET or a DELETE."""
        self.relay = Relay(proxy.shared)
        self.request: Open | None = None
        self.is_started = False
        """Whether the response's status and headers have been sent."""
        self.is_streaming = False
        self.is_resumable = False
        """Whether a legacy client can come back for the rest of the stream."""
        self.is_client_gone = False

    @property
    def request_id(self) -> wire.Id | None:
        return wire.id_of_request(self.message)

    async def run(self) -> None:
        body = await self._read_request()
        self._find_the_session()
        try:
            self.request = self.relay.requests.claim(self.message)
            step = await self._decide(body)
            await self._take_until_the_client_leaves(step)
        finally:
            self.proxy.sessionless.discard(self.relay)
            self._release_request()

    async def _read_request(self) -> bytes:
        """Checks the request, sets `message`, and returns the body."""
        method = self.scope["method"]
        self.proxy.door.check(self.headers)
        if self.scope["path"].startswith("/.well-known/") or method not in ("POST", "GET", "DELETE"):
            raise Rejected(404 if method == "GET" else 405, "only MCP is served here")
        body = await self._body()
        if method == "POST":
            headers.check_body(self.headers)
            self.message = wire.from_client(body)
            headers.check_agreement(self.headers, self.message)
        return body

    async def _decide(self, body: bytes) -> Step | Hold:
        if not self.message:
            return ToServer(b"")
        if self.message.get("method") in GATED:
            step = await on_a_thread(self.relay.from_client, self.message, body, self.request)
        else:
            step = self.relay.from_client(self.message, body, self.request)
        if not isinstance(step, ListFirst):
            return step
        for request in self.relay.requests_of(step):
            await self._list(step.listing, request)
        return await on_a_thread(self.relay.after_listing, step)

    async def _list(self, listing: OwnListing, message: Message) -> None:
        request = self._upstream_request(headers.for_a_listing(self.headers), wire.encode(message))
        try:
            async with asyncio.timeout(SECONDS_FOR_A_PAGE):
                response = await self.proxy.transport.handle_async_request(request)
                try:
                    await self._read_listing(listing, response)
                finally:
                    await response.aclose()
        except TooLarge:
            listing.fail(wire.too_much_from_the_server(self.proxy.most_bytes))
        except (httpx2.HTTPError, OSError) as error:
            listing.fail(_unreachable(error))

    async def _read_listing(self, listing: OwnListing, response: httpx2.Response) -> None:
        if not response.is_success:
            listing.fail(f"it answered with HTTP status {response.status_code}")
            if response.status_code in _STATUSES_FOR_THE_CLIENT:
                challenges = [pair for pair in response.headers.multi_items() if pair[0] == "www-authenticate"]
                await self._start(response.status_code, [_IS_JSON, *headers.passed_on(challenges)])
        elif _is_a_stream(response):
            async for event in events.read(response.aiter_bytes(), self.proxy.most_bytes):
                await on_a_thread(self.relay.answers.treat, event.data)
                if listing.answered.is_set():
                    return
        else:
            await on_a_thread(self.relay.answers.treat, await _whole(response.aiter_bytes(), self.proxy.most_bytes))

    def _release_request(self) -> None:
        """For a request that is still open when its exchange ends."""
        requests = self.relay.requests
        if self.request is None or not requests.is_open(self.request):
            return
        if requests.stop_if_unsent(self.request.id):
            return
        if self.is_resumable:
            requests.abandon(self.request.id)
        requests.close(self.request)

    def _find_the_session(self) -> None:
        """Only an id that the server issued counts, or any new one would bring fresh quotas."""
        proxy = self.proxy
        method = self.message.get("method")
        session_id = "" if wire.is_modern(self.message) else self.headers.get(SESSION, "")
        if method == "initialize":
            self.relay = Relay(proxy.shared.for_new_session())
        elif known := proxy.sessions.get(session_id):
            # Putting it again makes it the last to be forgotten.
            proxy.sessions.put(session_id, known)
            self.relay = known
        elif proxy.forgotten.get(hash(session_id)):
            raise Rejected(404, "this session's taint and quotas have been forgotten; start a new one")
        else:
            if method == "notifications/cancelled":
                self._cancel_in_other_exchanges()
            proxy.sessionless.add(self.relay)

    def _cancel_in_other_exchanges(self) -> None:
        """Without a session, nothing says which exchange has the request."""
        request_id = wire.part(self.message, "params").get("requestId")
        for relay in list(self.proxy.sessionless):
            relay.requests.stop_if_unsent(request_id)

    async def _body(self) -> bytes:
        pieces = []
        size = 0
        while True:
            received = await self.receive()
            piece = received.get("body", b"")
            pieces.append(piece)
            size += len(piece)
            if size > self.proxy.most_bytes:
                raise wire.too_large(pieces[0], b"", self.proxy.most_bytes)
            if not received.get("more_body"):
                return b"".join(pieces)

    async def _take_until_the_client_leaves(self, step: Step | Hold) -> None:
        work = asyncio.create_task(self._take(step))
        watcher = asyncio.create_task(self._watch_the_client(step, work))
        try:
            await asyncio.wait([work])
            if not work.cancelled():
                work.result()
        finally:
            work.cancel()
            watcher.cancel()

    async def _watch_the_client(self, step: Step | Hold, work: asyncio.Task[None]) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            pass
        self.is_client_gone = True
        if isinstance(step, Hold) and self.relay.requests.is_open(step.request):
            self.relay.requests.stop_if_unsent(step.request.id)
        # Closing the stream is how a modern client cancels. A legacy one may come back for the answer.
        if self.is_started or wire.is_modern(self.message) or not self.message:
            work.cancel()

    async def _take(self, step: Step | Hold) -> None:
        if isinstance(step, Hold):
            step = await self._wait_for_the_person(step)
        if isinstance(step, ToClient):
            await self.answer(step.message)
        elif isinstance(step, ToServer) and self.relay.requests.may_send(step.request):
            await self._forward(step)
        elif self.request:
            # It was cancelled, and a request cannot be answered with 202.
            await self._start_stream()

    async def _wait_for_the_person(self, hold: Hold) -> Step:
        waiting = on_a_thread(self.relay.wait, hold)
        if hold.prompt:
            await self._start_stream()
            await self.answer(hold.prompt)
        withdrawal, step = await waiting
        if withdrawal:
            await self.answer(withdrawal)
        return step

    async def _forward(self, step: ToServer) -> None:
        request = self._upstream_request(headers.redacted(self.headers, step.replaced), step.data)
        try:
            response = await self.proxy.transport.handle_async_request(request)
            try:
                await self._pass_back(response)
            finally:
                await response.aclose()
        except TooLarge:
            cause = wire.too_much_from_the_server(self.proxy.most_bytes)
        except (httpx2.HTTPError, OSError) as error:
            cause = _unreachable(error)
        else:
            if self.is_resumable or not self.is_streaming:
                return
            cause = "the server ended its response without one"
        if not self.is_started:
            await self.answer(wire.no_answer(self.request_id, cause), 502)
        elif failure := self._fail_if_unanswered(cause):
            await self.answer(failure)

    def _upstream_request(self, sent: Headers, body: bytes) -> httpx2.Request:
        if self.proxy.door.token:
            del sent["authorization"]
        sent.update(self.proxy.extra)
        return httpx2.Request(
            self.scope["method"],
            self.proxy.upstream,
            headers=[*headers.passed_on(sent.items()), (b"accept-encoding", b"identity")],
            content=body or None,
            extensions={"timeout": httpx2.Timeout(None, connect=_SECONDS_TO_CONNECT).as_dict()},
        )

    def _fail_if_unanswered(self, cause: str) -> Message | None:
        """The error for the client, if its request is still open."""
        if self.request_id is None:
            return None
        return self.relay.requests.fail(self.request_id, cause)

    async def _pass_back(self, response: httpx2.Response) -> None:
        self._note_session(response)
        passed = headers.passed_on(response.headers.multi_items())
        if _is_a_stream(response):
            await self._pass_back_events(response, passed)
        else:
            await self._pass_back_body(response, passed)

    async def _pass_back_events(self, response: httpx2.Response, passed: RawHeaders) -> None:
        await self._start(response.status_code, passed)
        async for event in events.read(response.aiter_bytes(), self.proxy.most_bytes):
            if event.has_id and not wire.is_modern(self.message):
                self.is_resumable = True
            data = event.data
            if data.strip():
                data = await self._treated(data) or b""
            await self._write(event.with_data(data))

    async def _pass_back_body(self, response: httpx2.Response, passed: RawHeaders) -> None:
        body = await _whole(response.aiter_bytes(), self.proxy.most_bytes)
        is_blank = not body.strip()
        treated = None
        if not is_blank:
            treated = await self._treated(body)
        if self.is_streaming:
            # The response began with the question, so the server's own status can no longer be passed on.
            if failure := self._fail_if_unanswered(f"the server answered with HTTP status {response.status_code}"):
                treated = wire.encode(failure)
            await self._write(Event.of(treated or b""))
            return
        should_be_a_message = response.is_success and self.request_id is not None and not is_blank
        if should_be_a_message and treated is None:
            raise httpx2.DecodingError("not a message")
        body = treated or self.relay.answers.scrubbed(body)
        await self._start(response.status_code, [*passed, _content_length(body)])
        await self._write(body)

    async def _treated(self, data: bytes) -> bytes | None:
        # Redacting a large result on the event loop would hold up every other stream, and so would the pins' lock.
        if len(data) > _MOST_BYTES_TREATED_ON_THE_LOOP or self.message.get("method") == "tools/list":
            return await on_a_thread(self.relay.answers.treat, data)
        return self.relay.answers.treat(data)

    def _note_session(self, response: httpx2.Response) -> None:
        if not response.is_success:
            return
        if self.message.get("method") == "initialize":
            self._begin_session(response.headers.get(SESSION))
        elif self.scope["method"] == "DELETE":
            ended = self.proxy.sessions.pop(self.headers.get(SESSION, ""))
            if ended:
                ended.requests.fail_all("the session has ended")

    def _begin_session(self, issued_id: str | None) -> None:
        if not issued_id:
            self.proxy.shared.can_elicit = self.relay.gate.can_elicit
            return
        forgotten_id = self.proxy.sessions.put(issued_id, self.relay)
        if forgotten_id:
            self.proxy.forgotten.put(hash(forgotten_id), True)

    async def answer(self, message: Message, status: int = 200) -> None:
        """Sends a message as the whole response, or as one more event if a stream has begun."""
        data = wire.encode(message)
        own_headers = [_IS_JSON, _content_length(data)]
        if status == 401:
            own_headers.append((b"www-authenticate", b"Bearer"))
        await self._start(status, own_headers)
        if self.is_streaming:
            data = Event.of(data)
        await self._write(data)

    async def _start_stream(self) -> None:
        await self._start(200, [(b"content-type", _STREAM.encode())])

    async def _start(self, status: int, given: RawHeaders) -> None:
        """Sends the status and the headers, unless that has been done."""
        if self.is_started:
            return
        self.is_started = True
        by_name = dict(given)
        self.is_streaming = by_name.get(b"content-type", b"").lower().startswith(_STREAM.encode())
        sent = list(given)
        if self.is_streaming:
            sent += [(name, value) for name, value in _UNBUFFERED.items() if name not in by_name]
        await self.send({"type": "http.response.start", "status": status, "headers": sent})

    async def _write(self, data: bytes) -> None:
        await self.send({"type": "http.response.body", "body": data, "more_body": True})
        if self.is_client_gone:
            raise asyncio.CancelledError

    async def finish(self) -> None:
        await self._start(202, [])
        await self.send({"type": "http.response.body"})


def _is_a_stream(response: httpx2.Response) -> bool:
    return response.headers.get("content-type", "").lower().startswith(_STREAM)


def _unreachable(error: Exception) -> str:
    return f"the server cannot be reached, or went away ({type(error).__name__})"


def _content_length(body: bytes) -> tuple[bytes, bytes]:
    return b"content-length", b"%d" % len(body)


async def _whole(chunks: AsyncIterator[bytes], most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > most_bytes:
            raise TooLarge
    return bytes(body)
