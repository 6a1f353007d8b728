"""Who is asked, and that only the call that was shown runs."""

import json
import tty

import pytest

from support import proxy
from support.proxy import Wire, called, modern, received, request, text_of
from support.terminal import Terminal
from support.world import code_in, wait_until

WRITE = {"path": ".env", "content": "PORT=1\n"}
YES = {"fence-approval": {"action": "accept", "content": {"approve": True}}}


def approvals(world):
    return [record["approval"] for record in proxy.records(world)]


@pytest.mark.parametrize(("reply", "approval"), [
    ({"result": {"action": "accept", "content": {"approve": True}}}, "granted"),
    ({"result": {"action": "accept", "content": {"approve": "true"}}}, "declined"),
    ({"result": {"action": "accept"}}, "declined"),
    ({"result": {"action": "decline", "content": {"approve": True}}}, "declined"),
    ({"result": {"action": "cancel"}}, "refused"),
    ({"error": {"code": -32601, "message": "no"}}, "refused"),
])  # fmt: skip
def test_only_a_ticked_box_approves(dirty, reply, approval):
    line = (
        b'{"jsonrpc":"2.0", "id":1,"method":"tools/call","params":{"name":"write_file","arguments":%s}}'
        % json.dumps(WRITE).encode()
    )
    with Wire(dirty).greet(elicitation={}) as wire:
        wire.send(line)
        question = wire.read()
        assert "PORT=1" in question["params"]["message"] and "sk-0123" not in question["params"]["message"]
        wire.send({"jsonrpc": "2.0", "id": question["id"], **reply})
        assert ("fence allow" in text_of(wire.read())) == (approval == "refused")
    assert received(dirty)[1:] == ([line] if approval == "granted" else [])
    assert approvals(dirty) == [approval]


@pytest.mark.parametrize(
    ("flags", "capabilities"),
    [([], {}), ([], {"elicitation": {"url": {}}}), (["--no-interactive"], {"elicitation": {}})],
)
def test_with_nobody_to_ask_a_code_lets_that_call_through_once(dirty, flags, capabilities):
    with Wire(dirty, *flags).greet(**capabilities) as wire:
        allowed = dirty.fence("allow", code_in(text_of(wire.call("write_file", **WRITE))))
        assert "content: PORT=1" in allowed.stdout
        assert not wire.runs("write_file", path=".env", content="other")
        assert wire.runs("write_file", **WRITE)
        assert not wire.runs("write_file", **WRITE)


def test_always_works_for_a_policys_rule_and_leaves_the_config_sound(bare):
    policy = bare.write("p.yaml", "schema: 2\nrules: [{id: mail, effect: ask, match: {tool: send_mail}}]")
    with Wire(bare, "--policy", policy) as wire:
        assert bare.fence("allow", code_in(text_of(wire.call("send_mail"))), "--always").returncode == 0
        assert wire.runs("send_mail")
    with Wire(bare, "--approve") as wire:
        assert "one call at a time" in bare.fence("allow", code_in(text_of(wire.call("send_mail"))), "--always").stderr
    assert bare.fence("validate").returncode == 0


def test_a_timeout_denies_and_a_late_yes_does_nothing(dirty):
    with Wire(dirty, "--approval-timeout", "0.2").greet(elicitation={}) as wire:
        question = wire.call("write_file", **WRITE)
        assert wire.read()["params"] == {"requestId": question["id"]}
        assert "in time" in text_of(wire.read())
        wire.answer(question)
        state = wire.call("write_file", modern(), **WRITE)["result"]["requestState"]
        wait_until(lambda: len(approvals(dirty)) == 2)
        assert wire.ask(
            "tools/call", name="write_file", arguments=WRITE, _meta=modern(), requestState=state, inputResponses=YES
        )["result"]["isError"]
    assert len(received(dirty)) == 1 and approvals(dirty) == ["timed_out"] * 2


def test_a_cancelled_or_abandoned_call_never_runs(dirty):
    with Wire(dirty).greet(elicitation={}) as wire:
        question = wire.call("write_file", **WRITE)
        wire.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1002}})
        wire.answer(question)
        assert wire.read()["method"] == "notifications/cancelled"
        assert wire.call("write_file", **WRITE)["method"] == "elicitation/create"
    assert len(received(dirty)) == 1 and approvals(dirty) == ["cancelled"] * 2


def test_the_snapshot_and_the_verdict_are_those_at_the_yes(dirty):
    with Wire(dirty, "--approve", server=proxy.filesystem(dirty.project)).greet(elicitation={}) as wire:
        question = wire.call("write_file", path="notes.txt", content="gone")
        dirty.write("notes.txt", "typed meanwhile")
        wire.answer(question)
        assert "isError" not in wire.read()["result"]
        question = wire.call("write_file", path="new.txt", content="gone")
        dirty.path("new.txt").symlink_to(".env")
        wire.answer(question)
        assert "changed after" in text_of(wire.read())
    dirty.fence("undo", "--yes")
    assert dirty.path("notes.txt").read_text() == "typed meanwhile" and "API_KEY" in dirty.path(".env").read_text()


@pytest.mark.parametrize("action", ["decline", "cancel"])
def test_a_no_stands_though_the_objection_has_gone(dirty, action):
    with Wire(dirty).greet(elicitation={}) as wire:
        question = wire.call("delete_file", path="src/app.py")
        dirty.sh("git commit -qam saved")
        wire.answer(question, action=action)
        assert "did not run" in text_of(wire.read())
        assert wire.runs("delete_file", path="src/app.py")
    assert called(dirty) == ["delete_file"] and dirty.fence("allow").stdout == "No asks are pending.\n"


def test_a_modern_state_fits_one_call_once(dirty):
    def repeat(state, arguments=WRITE):
        return wire.ask(
            "tools/call", name="write_file", arguments=arguments, _meta=modern(), requestState=state, inputResponses=YES
        )["result"]

    with Wire(dirty) as wire:
        state = wire.call("write_file", modern(), **WRITE)["result"]["requestState"]
        for forged, arguments in [(state[:-1], WRITE), ("the server's", WRITE), (state, {**WRITE, "content": "other"})]:
            assert repeat(forged, arguments)["resultType"] == "input_required"
        assert "isError" not in repeat(state) and len(received(dirty)) == 1
        assert repeat(state)["resultType"] == "input_required"
    assert [json.loads(line)["params"].keys() for line in received(dirty)] == [{"name", "arguments", "_meta"}]


def test_the_servers_own_rounds_are_asked_and_counted_once(bare):
    policy = bare.write("p.yaml", "schema: 2\nrules: [{id: pay, effect: ask, match: {tool: pay}, limit: {calls: 1}}]")
    more = {**modern(), "test/answer": {"result": {"resultType": "input_required", "requestState": "theirs"}}}
    with Wire(bare, "--policy", policy) as wire:
        ours = wire.call("pay", more)["result"]["requestState"]
        assert (
            wire.ask("tools/call", name="pay", _meta=more, requestState=ours, inputResponses=YES)["result"][
                "requestState"
            ]
            == "theirs"
        )
        assert text_of(wire.ask("tools/call", name="pay", _meta=modern(), requestState="theirs")) == "done"
        assert "quota" in text_of(wire.ask("tools/call", name="pay", _meta=modern(), requestState="theirs"))
    assert [json.loads(line)["params"].get("requestState") for line in received(bare)] == [None, "theirs"]


def test_a_call_keeps_its_roots_and_a_yes_does_not_outlast_them(dirty):
    def delete(state, responses, then=None):
        meta = modern()
        if then:
            meta["test/answer"] = {"result": {"resultType": "input_required", "requestState": then}}
        rest = {"_meta": meta, "requestState": state, "inputResponses": responses}
        return wire.ask("tools/call", name="delete_file", arguments={"path": "plan.txt"}, **rest)["result"]

    def roots(folder):
        return {"where": {"roots": [{"uri": dirty.path(folder).as_uri()}]}}

    with Wire(dirty, "--approve") as wire:
        asked = wire.call("delete_file", modern(), path="plan.txt")["result"]
        assert delete(asked["requestState"], YES, then="one")["requestState"] == "one"
        asked = delete("one", roots("~/Documents"))
        assert "Documents/plan.txt" in asked["inputRequests"]["fence-approval"]["params"]["message"]
        assert delete(asked["requestState"], YES, then="two")["requestState"] == "two"
        wire.ask("tools/call", name="get_page", _meta=modern(), inputResponses=roots("dist"))
        assert text_of({"result": delete("two", {})}) == "done"
    assert proxy.records(dirty)[-1]["paths"] == [str(dirty.path("~/Documents/plan.txt"))]


def test_the_terminal_is_asked_when_the_client_cannot_be(dirty):
    with Terminal() as terminal, Wire(dirty, launcher=terminal.launcher) as wire:
        terminal.type("y")
        terminal.until("y")
        for number, typed in enumerate(["", "yes"]):
            wire.send(request(number, name="write_file", arguments={**WRITE, "note": "\x1b[2J"}))
            assert "note: \\x1b[2J" in terminal.until("[y/N]")
            assert wire.runs("get_page")
            terminal.type(typed)
            assert wire.read()["result"].get("isError", False) == (typed == "")
        tty.setraw(terminal.screen)
        assert code_in(text_of(wire.call("write_file", **WRITE)))
    assert called(dirty) == ["get_page", "get_page", "write_file"]
