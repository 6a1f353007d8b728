"""What is particular to HTTP. Every server here is one that the test started on loopback."""

import asyncio
import json

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.mcp import events
from support import proxy
from support.proxy import called, modern, received, request, text_of
from support.world import wait_until

TOKEN = "ghp_" + "a1" * 18
MODERN = {"mcp-protocol-version": proxy.MODERN, "mcp-method": "tools/call", "mcp-name": "get_page"}


@pytest.fixture
def client():
    with httpx2.Client(trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def upstream(dirty):
    with proxy.bridged(dirty, proxy.recorder(dirty)) as (url, _):
        yield url


def headers_seen(world):
    return [json.loads(line) for line in (world.root / "headers").read_text().splitlines()]


def test_bad_requests_never_reach_the_server(dirty, upstream, client):
    call, new = request(1, name="get_page"), request(1, name="get_page", _meta=modern())
    with proxy.over_http(dirty, upstream, "--max-message-mb", "0.1", "--allow-origin", "https://app.example") as url:
        for body, headers, status in [
            (call, {"origin": "https://evil.example"}, 403),
            (call, {"origin": "http://127.0.0.1:1"}, 403),
            (call, {"origin": "null"}, 403),
            (call, {"host": "127.0.0.1.evil.example"}, 403),
            (call, {"content-type": "text/plain"}, 415),
            (call, {"content-type": "application/json; charset=utf-7"}, 415),
            (call, {"content-encoding": "gzip"}, 415),
            ([call], {}, 400),
            (request(1, name="a" * 200_000), {}, 413),
            (call, {"mcp-name": "drop_table"}, 400),
            (new, {}, 400),
            (new, {**MODERN, "mcp-name": "drop_table"}, 400),
            (new, {**MODERN, "mcp-protocol-version": "2025-11-25"}, 400),
            (request(1, name="run", arguments={"command": "rm -rf ~"}), {}, 200),
            ({"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "no_id"}}, {}, 202),
        ]:
            assert client.post(url, json=body, headers=headers).status_code == status, headers
        assert client.put(url, json=call).status_code == 405
        assert received(dirty) == []
        for body, headers in [
            (call, {"origin": "https://app.example"}),
            (call, {"origin": url.removesuffix("/mcp")}),
            (new, {**MODERN, "mcp-name": "=?base64?Z2V0X3BhZ2U=?="}),
        ]:
            assert text_of(client.post(url, json=body, headers=headers).json()) == "done"


def test_headers_and_statuses_pass_both_ways(dirty, upstream, client):
    policy = dirty.write("p.yaml", "schema: 2\nrules: [{id: r, effect: allow, match: {tool: '*'}, redact: arguments}]")
    sent = {
        "authorization": "Bearer theirs-0123456789",
        "mcp-param-key": TOKEN,
        "mcp-param-region": "eu",
        "last-event-id": "4",
        "x-test-status": "401",
    }
    with proxy.over_http(dirty, upstream, "--policy", policy) as url:
        answer = client.post(
            url,
            json=request(1, name="get_page", arguments={"key": TOKEN, "region": "eu"}),
            headers={**sent, "connection": "x-hop", "x-hop": "1"},
        )
        assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer realm=test")
        assert client.get(url).status_code == client.delete(url).status_code == 405
    seen = headers_seen(dirty)[0]
    assert {name: seen[name] for name in sent} == {**sent, "mcp-param-key": "[REDACTED]"} and "x-hop" not in seen
    assert "theirs" not in (dirty.state / "audit.jsonl").read_text()


def test_the_proxys_own_token_stays_here(dirty, upstream, client):
    with proxy.over_http(dirty, upstream, "--auth-token", "ours", "--header", "X-Key: theirs") as url:
        statuses = [
            client.post(url, json=request(1, "ping"), headers={"authorization": each}).status_code
            for each in ("Bearer other", "Bearer ours")
        ]
    assert statuses == [401, 200]
    assert [(seen.get("authorization"), seen["x-key"]) for seen in headers_seen(dirty)] == [(None, "theirs")]


def test_quotas_belong_to_sessions_that_the_server_issued(dirty, upstream, client):
    def runs(session):
        return (
            "isError"
            not in client.post(url, json=request(9, name="pay"), headers={"mcp-session-id": session}).json()["result"]
        )

    policy = dirty.write("p.yaml", "schema: 2\nrules: [{id: r, effect: allow, match: {tool: pay}, limit: {calls: 1}}]")
    with proxy.over_http(dirty, upstream, "--policy", policy) as url:
        one, other = (
            client.post(url, json=request(number, "initialize")).headers["mcp-session-id"] for number in (1, 2)
        )
        assert list(map(runs, [one, one, other, "invented", "invented-too"])) == [True, False, True, True, False]


def test_a_session_that_was_forgotten_does_not_start_afresh(dirty, upstream, client):
    with proxy.over_http(dirty, upstream) as url:
        sessions = [
            client.post(url, json=request(number, "initialize")).headers["mcp-session-id"] for number in range(65)
        ]
        assert [
            client.post(url, json=request(99, "ping"), headers={"mcp-session-id": each}).status_code
            for each in sessions[:2]
        ] == [404, 200]


def test_a_held_call_ends_with_its_connection(dirty, upstream, client):
    with proxy.over_http(dirty, upstream) as url:
        greeted = client.post(url, json=request(1, "initialize", capabilities={"elicitation": {}}))
        session = {"mcp-session-id": greeted.headers["mcp-session-id"]}
        with client.stream(
            "POST", url, json=request(2, name="write_file", arguments={"path": ".env"}), headers=session
        ) as stream:
            question = json.loads(next(line for line in stream.iter_lines() if line.startswith("data:"))[5:])
        wait_until((dirty.state / "audit.jsonl").exists)
        yes = {"jsonrpc": "2.0", "id": question["id"], "result": {"action": "accept", "content": {"approve": True}}}
        assert client.post(url, json=yes, headers=session).status_code == 202
    assert called(dirty) == [] and proxy.records(dirty)[0]["approval"] == "cancelled"


def test_a_dead_server_gives_an_error(bare, client):
    with (
        proxy.upstream(bare, lambda _: proxy.everything("streamableHttp")) as (upstream, server),
        proxy.over_http(bare, upstream) as url,
    ):
        client.headers["accept"] = "application/json, text/event-stream"
        hello = request(
            1, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "t", "version": "1"}
        )
        client.headers["mcp-session-id"] = client.post(url, json=hello).headers["mcp-session-id"]
        slow = request(
            2,
            name="trigger-long-running-operation",
            arguments={"duration": 100, "steps": 1000},
            _meta={"progressToken": 1},
        )
        with client.stream("POST", url, json=slow) as stream:
            lines = stream.iter_lines()
            next(line for line in lines if "notifications/progress" in line)
            server.kill()
            last = json.loads([line for line in lines if line.startswith("data:")][-1][5:])
        assert (last["id"], last["error"]["code"]) == (2, -32603)
        server.wait()
        answer = client.post(url, json=request(3, "ping"))
        assert (answer.status_code, answer.json()["id"]) == (502, 3)


@pytest.mark.parametrize(("flags", "cause"), [
    (["--upstream", "localhost:1"], "whole URL"),
    (["--upstream", "http://127.0.0.1:1", "--listen", "0.0.0.0:0"], "loopback"),
    (["--upstream", "http://127.0.0.1:1", "--header", "no colon"], "Name: value"),
])  # fmt: skip
def test_bad_setups_fail_at_the_start(bare, flags, cause):
    done = bare.fence("proxy-http", *flags)
    assert done.returncode == 2 and cause in done.stderr


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from([b"\n", b"\r\n", b"\r"]), st.sets(st.integers(1, 80)))
def test_events_are_the_same_however_they_are_cut(ending, cuts):
    stream = b": alive\nid: 1\nretry: 9\ndata:\n\nevent: message\ndata: {\ndata:}\nid: 2\n\n".replace(b"\n", ending)

    async def chunks():
        edges = sorted({0, len(stream), *(cut for cut in cuts if cut < len(stream))})
        for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
            yield stream[start:end]

    async def read():
        return [event async for event in events.read(chunks(), 1000)]

    found = asyncio.run(read())
    assert [event.data for event in found] == [b"", b"", b"{\n}"]
    assert b"".join(event.with_data(event.data) for event in found).splitlines() == stream.splitlines()
    assert found[2].with_data(b"[]").splitlines() == [b"event: message", b"id: 2", b"data: []", b""]
