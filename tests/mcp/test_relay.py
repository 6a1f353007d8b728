"""Orders of events that a real transport meets only by chance."""

import pytest

from fence.enforce.enforcer import Enforcer
from fence.enforce.terms import Approval, Asker, Mode, Terms
from fence.guard import Judge
from fence.mcp import wire
from fence.mcp.gate import Gate
from fence.mcp.relay import Relay, ToServer
from fence.mcp.watching import Watched
from support.proxy import request

TOKEN = "ghp_" + "a1" * 18
CANCEL = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}


@pytest.fixture
def relay(bare, monkeypatch):
    monkeypatch.chdir(bare.project)
    rules = bare.write("r.yaml", "schema: 2\nrules: [{id: r, effect: allow, match: {tool: '*'}, redact: results}]")
    enforcer = Enforcer(Judge([str(rules)], bare.env), Terms("proxy", Asker.FENCE, Mode.CONFIRMED))
    relay = Relay(Gate(enforcer, "mcp", print, Watched("server", holds=False, told=set())))
    relay.gate.can_elicit = True
    return relay


@pytest.mark.parametrize("moment", ["before judging", "before the yes", "before sending", "after sending"])
def test_a_cancellation_either_stops_its_call_or_follows_it(relay, moment):
    def cancels_at(now):
        return now == moment and relay.from_client(CANCEL, b"cancel", None)

    call = request(1, name="send_mail")
    claimed = relay.requests.claim(call)
    assert not cancels_at("before judging")
    hold = relay.from_client(call, b"call", claimed)
    assert not cancels_at("before the yes")
    hold.question.settle(Approval.GRANTED)
    _, step = relay.wait(hold)
    assert not cancels_at("before sending")
    is_sent = isinstance(step, ToServer) and relay.requests.may_send(step.request)
    assert is_sent == bool(cancels_at("after sending")) == (moment == "after sending")


def test_what_is_no_answer_is_redacted_too(relay):
    call = request(1, name="get_page")
    relay.from_client(call, b"", relay.requests.claim(call))
    assert relay.answers.treat(wire.encode({"detail": TOKEN})) == b'{"detail":"[REDACTED]"}'
    assert relay.answers.scrubbed(f"<p>{TOKEN}</p>".encode()) == b"<p>[REDACTED]</p>"
