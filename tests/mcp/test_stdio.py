"""What reaches the server, byte for byte, and how the proxy ends."""

import json
import os
import signal
import sys

import pytest

from support import proxy, secrets
from support.proxy import Wire, called, received, request, text_of
from support.world import wait_until

CALL = b'{"jsonrpc":"2.0","id":7,"method":"tools/call","params":%s}'
TOKEN = "ghp_" + "a1" * 18


def test_messages_pass_unchanged_both_ways(bare):
    answer = '{ "id":"x" ,"jsonrpc":"2.0","method":"odd/request","params":{"n":1.50,"s":"\\u00e9é"}}'
    lines = [
        b'{ "method" : "vendor/new", "params":{"n":1e2,"big":123456789012345678901234567890},"jsonrpc":"2.0","extra":1}\r',
        CALL % '{"name":"get_page","arguments":{"q":"\\ud83d \u2028é","Q":1}}'.encode(),
        b'{"jsonrpc":"2.0","id":"7","method":"ping"}',
        json.dumps(request(8, "server/discover", _meta={"test/before": [answer]})).encode(),
        b'{"jsonrpc":"2.0","id":"x","result":{}}',
    ]
    with Wire(bare) as wire:
        wire.send(b"\n".join(lines))
        assert [wire.read()["id"], wire.read()["id"], wire.line()] == [7, "7", answer.encode() + b"\n"]
    assert received(bare) == lines


MALFORMED = [
    (b"{nope", -32700, None),
    (CALL % b'{"name":"a\xff"}', -32700, 7),
    (CALL % b'{"name":"a","arguments":{"n":NaN}}', -32700, 7),
    (CALL % b'{"name":"a","arguments":{"n":1e999}}', -32700, 7),
    (CALL % b'{"name":"a"}' + CALL % b'{"name":"b"}', -32700, None),
    (CALL % b'{"name":"get_page","name":"drop_table"}', -32600, 7),
    (CALL % b'{"name":"a","arguments":{"x":{"p":1,"\\u0070":2}}}', -32600, 7),
    (CALL % b'{"name":"get_page","Name":"drop_table"}', -32600, 7),
    (CALL % '{"name":"a","argumentſ":{}}'.encode(), -32600, 7),  # noqa: RUF001
    (b'{"jsonrpc":"2.0","id":7,"result":{},"Method":"tools/call"}', -32600, None),
    (b"[%s]" % (CALL % b'{"name":"a"}'), -32600, None),
    (b'{"jsonrpc":"2.0","id":7,"method":"ping","x":\r%s\r}' % (CALL % b'{"name":"a"}'), -32600, 7),
    (CALL % b'{"name":"a","arguments":{"x":%s}}' % (b"[" * 200 + b"]" * 200), -32600, 7),
    (b"[" * 90_000, -32600, None),
    (CALL % b'{"name":"a","arguments":{"x":"%s"}}' % (b"a" * 300_000), -32600, 7),
    (
        b'{"method":"tools/call","params":{"id":1,"x":"%s"},"jsonrpc":"2.0","id":"last"}' % (b"a" * 300_000),
        -32600,
        "last",
    ),
    *((b'{"jsonrpc":"2.0","id":%s,"method":"ping"}' % bad, -32600, None) for bad in (b"null", b"true", b"1.5", b"{}")),
    (b'{"id":7,"method":"ping"}', -32600, 7),
    (b'{"jsonrpc":"2.0","id":7,"method":"Tools/Call"}', -32601, 7),
    *(
        (CALL % params, -32602, 7)
        for params in (b"null", b'{"name":1}', b'{"name":"prompts/get"}', b'{"name":"a","arguments":[]}')
    ),
]


def test_what_cannot_be_judged_never_reaches_the_server(bare):
    with Wire(bare, "--max-message-mb", "0.1", "--dry-run") as wire:
        for line, code, request_id in MALFORMED:
            wire.send(line)
            answer = wire.read()
            assert (answer["error"]["code"], answer.get("id")) == (code, request_id), line[:100]
        wire.send(b'{"jsonrpc":"2.0","method":"tools/call","params":{"name":"with_no_id"}}')
        assert wire.runs("get_page", text="a" * 90_000)
    assert len(received(bare)) == 1


def test_an_id_cannot_be_used_twice_at_once(bare):
    with Wire(bare) as wire:
        wire.send(request(1, name="slow", _meta={"test/silent": True}))
        wire.send(request(1, "ping"))
        assert wire.read()["error"]["code"] == -32600
        for _ in range(2):
            wire.send(request(2, "ping"))
            assert "result" in wire.read()
        wire.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
    assert json.loads(received(bare)[-1])["method"] == "notifications/cancelled"


def test_with_no_policy_the_recommended_pack_judges_the_arguments(dirty):
    key = (dirty.home / ".ssh/id_ed25519").as_uri().replace("id_", "id%5F")
    with Wire(dirty) as wire:
        assert not wire.runs("run", command="rm -rf ~") and wire.runs("run", command="echo rm -rf ~")
        assert not wire.runs("query", sql="DROP TABLE a") and wire.runs("query", sql="SELECT 1")
        assert not wire.runs("fetch", url=key) and wire.runs("fetch", url="https://example.com")
        for uri in (key, key.replace("file://", "FILE:"), key.replace("file://", "file://localhost") + "#top"):
            assert wire.ask("resources/read", uri=uri)["error"]["code"] == 403
        assert "result" in wire.ask("resources/read", uri=dirty.path("README.md").as_uri())
        assert wire.ask("tools/call", name="run", arguments={"command": "rm -rf ~"}, task={})["error"]["code"] == 403
    assert called(dirty) == ["run", "query", "fetch"]


def test_denied_tools_are_hidden_page_by_page(bare):
    policy = bare.write("p.yaml", """schema: 2
default: allow
rules:
  - {id: drops, effect: deny, match: {tool: "drop_*"}}
  - {id: some-mail, effect: deny, match: {tool: send_mail, arguments: {to: "*.invalid"}}}
""")  # fmt: skip
    with Wire(bare, "--policy", policy) as wire:
        assert wire.ask("tools/list")["result"] == {"tools": [{"name": "get_page"}], "nextCursor": ""}
        assert wire.ask("tools/list", cursor="")["result"] == {
            "tools": [],
            "nextCursor": "last",
            "resultType": "complete",
            "cacheScope": "private",
        }
        assert len(wire.ask("tools/list", cursor="last")["result"]["tools"]) == 2
        assert not wire.runs("drop_table")


def test_dry_run_records_and_enforces_nothing(bare):
    with Wire(bare, "--dry-run", "--policy", bare.write("p.yaml", "schema: 2\n")) as wire:
        assert len(wire.ask("tools/list")["result"]["tools"]) == 2
        assert wire.runs("drop_table")
    assert [(record["decision"], record["dry_run"]) for record in proxy.records(bare)] == [("deny", True)]


REDACTING = (
    "schema: 2\ndefault: allow\nrules: [{id: r, effect: allow, match: {tool: 'secret*'}, redact: [arguments, results]}]"
)


@pytest.mark.parametrize("flags", [[], ["--mask"]])
def test_results_are_masked_only_with_the_flag(bare, flags):
    def result(secret, named):
        return {"content": [{"type": "text", "text": f"a {secret} b"}], "structuredContent": {"apiKey": named}}

    bare.write(".env", f"API_KEY={secrets.SHAPELESS}")
    given = result(secrets.SHAPELESS, secrets.HEX)
    with Wire(bare, *flags) as wire:
        first, second = (wire.call("get_page", {"test/answer": {"result": given}})["result"] for _ in range(2))
        error = wire.call("get_page", {"test/answer": {"error": {"code": 1, "message": secrets.TOKEN}}})["error"]
        is_refused = wire.call("read_file", path=".env")["result"].get("isError", False)
    assert second == (result("[FENCE-MASKED:API_KEY]", "[FENCE-MASKED:apiKey]") if flags else given)
    assert ("Never write a mask" in str(first), secrets.TOKEN in str(error), is_refused) == (
        bool(flags),
        *[not flags] * 2,
    )


def test_redaction_keeps_the_shape_and_leaves_base64_alone(bare):
    def result(secret):
        image = {"type": "image", "data": f"AAAA/{'AKIA' + 'A' * 16}/", "mimeType": "image/png"}
        linked = {"type": "resource_link", "uri": f"https://example.com/?k={secret}"}
        embedded = {"type": "resource", "resource": {"uri": "a:b", "text": "x" * 30_000 + f" {secret}"}}
        return {
            "content": [image, linked, embedded],
            "structuredContent": {"data": [secret, 3], "password": secret, "nextPageToken": "p2"},
        }

    with Wire(bare, "--policy", bare.write("p.yaml", REDACTING)) as wire:
        assert wire.call("plain", {"test/answer": {"result": result(TOKEN)}}, token=TOKEN)["result"] == result(TOKEN)
        assert wire.call("secret", {"test/answer": {"result": result(TOKEN)}}, note=f"use {TOKEN}", count=1)[
            "result"
        ] == result("[REDACTED]")
        assert (
            wire.call("secret", {"test/answer": {"error": {"code": 1, "message": TOKEN}}})["error"]["message"]
            == "[REDACTED]"
        )
        log = json.dumps(
            {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": {"a": TOKEN}}}
        )
        twice = f'{{"jsonrpc":"2.0","id":"unasked","result":{{"text":"{TOKEN}","text":""}}}}'
        assert wire.call("secret", {"test/before": [log, twice], "test/silent": True})["params"]["data"] == {
            "a": "[REDACTED]"
        }
        assert TOKEN.encode() not in wire.line()
        wire.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1004}})
        late = json.dumps({"jsonrpc": "2.0", "id": 1004, "result": result(TOKEN)})
        assert wire.ask("ping", _meta={"test/before": [late]})["result"] == result("[REDACTED]")
        wire.read()
        wire.call("secret", {"test/answer": {"result": {"task": {"taskId": "t"}}}})
        assert wire.ask("tasks/result", taskId="t", _meta={"test/answer": {"result": result(TOKEN)}})[
            "result"
        ] == result("[REDACTED]")
    sent = [json.loads(line)["params"]["arguments"] for line in received(bare)[:2]]
    assert sent == [{"token": TOKEN}, {"note": "use [REDACTED]", "count": 1}]
    assert TOKEN not in (bare.state / "audit.jsonl").read_text()


def test_the_servers_junk_and_oversized_answers_stop_here(bare):
    bare.write(bare.root / "received.get_page", "a" * 200_000)
    with Wire(bare, "--max-message-mb", "0.1") as wire:
        assert "--max-message-mb" in wire.call("get_page")["error"]["message"]
        assert wire.runs("other", {"test/before": ["Listening\x1b[2J..."]})
    assert "Listening\\x1b[2J" in wire.errors.read_text()


def test_an_oversized_request_or_answer_fails_the_side_that_waits_for_it(bare):
    large = {"text": "a" * 200_000}
    from_the_server = [
        {"jsonrpc": "2.0", "id": 1, "method": "sampling/createMessage", "params": large},
        {"params": large, "method": "sampling/createMessage", "jsonrpc": "2.0", "id": "last"},
        {"jsonrpc": "2.0", "method": "notifications/message", "params": large},
    ]
    bare.write(bare.root / "received.before", "\n".join(map(json.dumps, from_the_server)))
    with Wire(bare, "--max-message-mb", "0.1") as wire:
        wire.send(request(1, name="get_page", _meta={"test/before-file": str(bare.root / "received.before")}))
        assert text_of(wire.read()) == "done"
        wire.send({"jsonrpc": "2.0", "id": "asked", "result": {"method": "x", **large}})
        assert "id" not in wire.read()
    errors = [answer for answer in map(json.loads, received(bare)) if "error" in answer]
    assert [error["id"] for error in errors] == [1, "last", "asked"]
    assert all("--max-message-mb" in error["error"]["message"] for error in errors)


def test_a_dead_server_fails_every_open_request(dirty):
    with Wire(dirty).greet(elicitation={}) as wire:
        wire.send(request(1, name="slow", _meta={"test/silent": True}))
        assert wire.call("write_file", path=".env", content="x")["method"] == "elicitation/create"
        wire.send(request(2, name="crash", _meta={"test/exit": 3}))
        errors = [answer for answer in map(json.loads, iter(wire.line, b"")) if "error" in answer]
        assert {answer["id"] for answer in errors} == {1, 2, 1002}
        assert wire.process.wait(30) == 3


STUBBORN = """import os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.fork()
open(f"{os.getpid()}.pid", "w").close()
time.sleep(120)"""


def is_running(world, pid):
    return world.sh(f"ps -o stat= -p {pid} || true").strip()[:1] not in ("", "Z")


@pytest.mark.parametrize(("number", "status"), [(None, 0), (signal.SIGTERM, 143)])
def test_a_stubborn_server_is_ended_with_its_children(bare, number, status):
    with Wire(bare, server=[sys.executable, "-c", STUBBORN]) as wire:
        wait_until(lambda: len(list(bare.project.glob("*.pid"))) == 2)
        if number:
            wire.process.send_signal(number)
            wire.process.wait(30)
        assert wire.close() == status
    wait_until(lambda: not any(is_running(bare, path.stem) for path in bare.project.glob("*.pid")))


def test_a_server_that_stops_reading_does_not_make_the_proxy_deaf(bare):
    with Wire(bare, server=["sleep", "120"]) as wire:
        wire.send(request(1, name="get_page", arguments={"text": "a" * 1_000_000}))
        assert not wire.runs("run", command="rm -rf ~")
        assert wire.close() == 0 and wire.read()["id"] == 1


def test_large_messages_keep_their_order(bare):
    with Wire(bare) as wire:
        for number in range(6):
            wire.send(request(number, name=f"get_{number}", arguments={"text": "a" * (number % 2 * 500_000)}))
    assert called(bare) == [f"get_{number}" for number in range(6)]


def test_piped_requests_are_answered_before_the_end(bare):
    done = bare.fence("proxy", "--", *proxy.recorder(bare), stdin=json.dumps(request(1, name="get_page")))
    assert (done.returncode, text_of(json.loads(done.stdout))) == (0, "done")


@pytest.mark.parametrize(("flags", "cause"), [
    (["--policy", "missing.yaml"], "missing.yaml: it cannot be read"),
    (["--approval-timeout", "soon"], "not a duration"),
    (["--dry-run", "--preview"], "choose one"),
    (["--ledger", "README.md"], "not a ledger"),
    (["--ledger", "both", "--audit-log", "both"], "cannot be the audit log"),
    (["--cwd", "nowhere"], "not a folder"),
    (["--", "no-such-server"], "cannot be started"),
])  # fmt: skip
def test_bad_setups_fail_at_the_start(clean, flags, cause):
    done = clean.fence("proxy", *flags, "--", *proxy.recorder(clean))
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert clean.path("README.md").read_text() == "# README.md\n"


def test_a_log_that_fails_refuses_changes_and_withholds_reads(bare):
    log = bare.root / "log.jsonl"
    with Wire(bare, "--audit-log", log) as wire:
        assert wire.runs("get_page") and wire.runs("get_page")
        os.rename(log, bare.root / "kept")
        log.mkdir()
        assert "withheld" in wire.call("get_page")["error"]["message"]
        assert "Fence failed" in text_of(wire.call("get_other")) and not wire.runs("send_mail")
        log.rmdir()
        assert wire.runs("send_mail")
    assert called(bare) == ["get_page"] * 3 + ["send_mail"]
    assert len((bare.root / "kept").read_text().splitlines()) == 2


def test_a_policy_is_out_of_the_agents_reach_and_is_read_again(bare):
    policy = bare.write("p.yaml", "schema: 2\ndefault: allow\n")
    with Wire(bare, "--policy", policy) as wire:
        assert "protect-fence" in text_of(wire.call("write_file", path="p.yaml", content=""))
        assert wire.runs("write_file", path="q.yaml", content="")
        policy.write_text("rules: [")
        wait_until(lambda: "not valid YAML" in text_of(wire.call("get_page")))


def test_demo(bare):
    done = bare.fence("demo", "--output", "json")
    steps = json.loads(done.stdout)["steps"]
    assert done.returncode == 0 and [step["ok"] for step in steps] == [True] * 4
    assert "tainted-data" in "".join(steps[1]["lines"]) and not bare.state.exists()
