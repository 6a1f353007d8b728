"""What hooks record, and how people read it."""

import json
import socket
import subprocess

import pytest

from fence.text.redaction import MARK, redact
from support.world import DISCARD, FENCE, code_in

TOKEN = "ghp_" + "a1B2" * 9


def records(world, *words):
    return json.loads(world.fence("log", *words, "--output", "json").stdout)


@pytest.mark.parametrize(
    "template",
    [
        "psql postgres://app:{}@db/shop",
        "curl -H 'Authorization: Basic {}' a",
        'curl -H "X-Api-Key: {}" a',
        "curl -u dev:{} a",
        "curl 'https://a/?access_token={}&b=1'",
        "tool --password {} --verbose",
        "tool --client-secret={}",
        "mysql -u root -p{} shop",
        "docker login -u a -p {}",
        "aws configure set aws_secret_access_key {}",
        "npm config set //r/:_authToken {}",
        "psql -c \"ALTER USER a PASSWORD '{}'\"",
        "echo {} | docker login --password-stdin",
        "gh secret set X --body {}",
        "A=1 DB_PASSWORD='{} two' run",
        'curl -d \'{{"password": "{}"}}\' a',
        "sh -c 'x=1 PGPASSWORD={} psql'",
        "echo sk-ant-{}0123456789abcdef",
        "echo eyJhbGciOiJI.eyJ{}.c2ln",
        "echo '-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----'",
    ],
)
def test_redaction(template):
    text = redact(template.format("hunter2x"))
    assert "hunter2x" not in text and MARK in text and text[:3] == template[:3]


@pytest.mark.parametrize(
    "text",
    [
        "git show 3fa9c1d3fa9c1d3fa9c1d3fa9c1d3fa9c1d3fa9c",
        "mkdir -p a; ssh -p 22 git@host",
        "TOKEN=$(gh auth token) MAX_TOKENS=5 a",
        "docker login --password-stdin host",
        "curl https://a:8080/b@c",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


def test_a_record_has_the_whole_story(dirty):
    code = code_in(dirty.hook("git reset --hard", agent="codex").reason)
    dirty.fence("allow", code)
    dirty.hook("git reset --hard", agent="codex")
    dirty.write(".fence.yaml", "name: changed")
    dirty.hook("ls")
    refused, granted, other = records(dirty)
    expected = {
        "agent": "codex",
        "session_id": "s",
        "cwd": str(dirty.project),
        "decision": "ask",
        "rule": DISCARD,
        "reason_code": "rule_match",
    }
    assert expected.items() <= refused.items()
    assert [record["approval"] for record in (refused, granted, other)] == ["refused", "granted", None]
    assert granted["snapshot"] in dirty.fence("undo", "--list").stdout
    assert all(refused[key] == granted[key] != other[key] for key in ("action_digest", "policy_digest"))
    assert (dirty.state / "audit.jsonl").stat().st_mode & 0o777 == 0o600
    assert dirty.fence("audit", "verify").returncode == 0


def test_no_secret_and_no_content_is_stored_or_said(dirty):
    dirty.write(dirty.config, r"redact: 'TK-\d+'")
    reply = dirty.hook(f"rm -rf src; pip install git+https://u:{TOKEN}@example.com/TK-4242")
    dirty.hook(tool="Write", file_path="a.txt", content="PRIVATE-WORDS")
    dirty.hook("cat > a.txt <<'EOF'\nPRIVATE-WORDS\nEOF\nls")
    dirty.hook(tool="mcp__a__b", content="PRIVATE-WORDS", options={"apiKey": "PRIVATE-WORDS", "note": TOKEN})
    stored = reply.reason + "".join(path.read_text() for path in dirty.state.rglob("*.json*"))
    assert not any(secret in stored for secret in (TOKEN, "TK-4242", "PRIVATE-WORDS"))
    assert records(dirty)[2]["action"]["subject"].endswith("EOF\nls")
    dirty.fence("allow", code_in(reply.reason), "--always")
    assert TOKEN not in dirty.config.read_text()
    assert dirty.rule(f"rm -rf src; pip install git+https://u:{TOKEN}@example.com/TK-4242") is None


@pytest.mark.parametrize("fault", ["SIG_IGN", "SIG_DFL"], ids=["the disk is full", "the writer is killed"])
def test_after_a_fault_mid_write_the_next_write_carries_on(clean, fault):
    clean.write(clean.config, "resident: false")
    clean.hook("ls")
    room = (clean.state / "audit.jsonl").stat().st_size + 100
    done = clean.hook_with_little_room("rm -rf ~", room, fault)
    assert ('"deny"' in done.stdout and "Fence failed" in done.stdout) if fault == "SIG_IGN" else done.returncode < 0
    assert clean.hook("rm -rf ~").decision == "deny"
    proof = json.loads(clean.fence("audit", "verify", "--output", "json").stdout)
    assert (proof["ok"], proof["records"], proof["torn"]) == (True, 2, fault == "SIG_DFL")


def test_settings_sign_move_and_switch_off_the_log_but_a_project_needs_trust(clean):
    clean.fence("audit", "keygen", clean.home / "key")
    clean.write(clean.config, "audit_log: ~/logs/a.jsonl\naudit_sign_key: ~/key")
    clean.write(".fence.yaml", "audit: false\nredact: '.+'")
    clean.hook("ls")
    assert clean.fence("audit", "verify", "--pubkey", clean.home / "key.pub").returncode == 0
    clean.fence("trust", "--yes")
    clean.hook("pwd")
    assert [record["action"]["subject"] for record in records(clean, "--log", clean.home / "logs/a.jsonl")] == ["ls"]


@pytest.mark.parametrize("scheme", ["udp", "tcp"])
def test_syslog_cold_and_warm(clean, scheme):
    with socket.socket(type=socket.SOCK_DGRAM if scheme == "udp" else socket.SOCK_STREAM) as collector:
        collector.bind(("127.0.0.1", 0))
        collector.settimeout(30)
        clean.write(clean.config, f"audit_syslog: {scheme}://127.0.0.1:{collector.getsockname()[1]}")
        if scheme == "tcp":
            collector.listen()
        for number in (1, 2):
            assert clean.hook(f"rm -rf ~ {TOKEN}").decision == "deny"
            with collector.dup() if scheme == "udp" else collector.accept()[0] as source:
                message = source.recv(65536).decode()
            assert message.startswith("<132>1 ") and TOKEN not in message
            assert json.loads(message[message.index("{") :])["seq"] == number
            clean.start_resident()
    assert clean.hook("ls").json == {}


def test_reading_the_log(dirty):
    dirty.hook("echo \x1b[2J\x9b")
    dirty.hook("rm -rf ~", agent="codex")
    dirty.hook("ls", cwd=dirty.home)
    filters = (
        ["--decision", "deny,ask"],
        ["--agent", "claude-code"],
        ["--here"],
        ["--since", "1h"],
        ["--since", "2999-01-01"],
        ["-n", "1"],
    )
    assert [[record["seq"] for record in records(dirty, *words)] for words in filters] == [
        [2],
        [1, 3],
        [1, 2],
        [1, 2, 3],
        [],
        [3],
    ]
    table = dirty.fence("log").stdout
    assert r"echo \x1b[2J\x9b" in table and "deny      rm -rf ~" in table
    with open(dirty.state / "audit.jsonl", "a") as log:
        log.write('nonsense\n{"decision": 7}\n')
    summary = json.loads(dirty.fence("audit", "summarize", "--output", "json").stdout)
    assert (summary["total"], summary["malformed"], summary["tools"], summary["decisions"]) == (
        3,
        2,
        {"Bash": 3},
        {"allow": 2, "deny": 1},
    )


def test_follow_goes_on_through_rotations(clean):
    clean.write(clean.config, "audit_max_mb: 0.001")
    clean.hook("echo 0")
    with subprocess.Popen(
        ["timeout", "60", FENCE, "log", "--follow", "--output", "jsonl"], env=clean.env, stdout=subprocess.PIPE
    ) as follower:
        try:
            for number in range(6):
                assert json.loads(follower.stdout.readline())["action"]["subject"] == f"echo {number}"
                clean.hook(f"echo {number + 1}")
        finally:
            follower.terminate()
    assert (clean.state / "audit.jsonl.2").exists()
