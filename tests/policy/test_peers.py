"""AgentFence's and AgentShield's policies give the decisions that they give there."""

import fnmatch
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.action import Action, Kind
from fence.guard import Judge
from support.proxy import Wire, received

AGENTFENCE = """version: "0.1"
imports: [shared/base.yaml]
defaults: {decision: deny}
groups:
  b-lookups: [wiki.search, "wiki.get_*"]
  a-secret: ["wiki.get_secret*"]
  unused: ["*"]
tools:
  "wiki.*": {decision: ask}
  "*.purge": {decision: deny}
  b-lookups: {decision: allow}
  a-secret: {decision: deny}
  wiki.get_secret_count: {decision: allow}
  wiki.save: {decision: ask, constraints: {paths: {allow: ["./pages/**", "*.md"], deny: ["**/legal/**", "**/l\u00e9gal/**"]}}}
  issue: {decision: allow, constraints: {args: {repo: {allow: ["ours/*"], deny: ["ours/private-?"]}, n: {allow: ["1"]}}}}
  browse: {decision: allow, constraints: {urls: {allow: ["https://**", "file://**"], deny: ["https://*.internal/**"]}}}
  sh: {decision: allow, constraints: {command: {allow_executables: [git], deny_patterns: ["git push*"]}}}
  remember: {decision: allow, constraints: {memory_write: {max_scope: project, max_bytes: 40, max_sensitivity: medium}}}
  replaced: {decision: deny}
  fork-bomb: {decision: allow}
redaction: {enabled: true}
"""
BASE = """tools: {replaced: {decision: allow}, imported: {decision: allow}}
redaction: {patterns: [{name: ticket, regex: "TK-[0-9]{4}"}]}
"""
AGENTSHIELD = {
    "version": "1.0",
    "description": "Go \U0001f680 \\ud83d",
    "extends": "base.json",
    "rules": [
        {"id": "all", "agent": "admin", "tool": "*", "action": "allow"},
        {"id": "reads", "tool": ["get_*", "ping"], "action": "allow"},
        {"id": "not for bots", "agent": "bot-?", "tool": "get_*", "action": "deny"},
        {"id": "exact", "tool": "get_salary", "action": "ask"},
        {"id": "shadowed", "tool": "get_salary", "action": "allow"},
        {"id": "files", "tool": "open", "action": "allow", "constraints": {"allowedPaths": ["./src"], "forbiddenPaths": ["Private/"]}},
        {"id": "bare", "tool": "bare", "action": "allow", "constraints": {}},
        {"id": "sh", "tool": "sh", "action": "allow", "constraints": {"allowedCommands": ["^git "], "forbiddenCommands": ["push"]}},
        {"id": "web", "tool": "web", "action": "allow", "constraints": {"allowedDomains": []}},
        {"id": "docs", "tool": "docs", "action": "allow", "constraints": {"allowedDomains": ["example.com"]}},
        {"id": "db", "tool": "db", "action": "redact", "constraints": {"readOnlySql": True, "maxArgumentLength": 90}},
        {"id": "refund", "tool": "refund", "action": "ask", "constraints": {"numericBounds": {"order.total": {"max": 80}}, "argumentPatterns": {"id": "^A"}, "argumentMatches": {"mode": {"live": False, "n": "1"}}}},
        {"id": "pay", "tool": "pay*", "action": "allow", "constraints": {"rateLimit": {"maxCalls": 2, "windowSeconds": 300}, "sessionQuota": {"maxCumulativeValue": {"field": "amount", "max": 10}}}},
    ],
}  # fmt: skip
REFUND = {"id": "A1", "mode": {"n": "1", "live": False}}


@pytest.fixture
def policies(bare):
    bare.write("shared/base.yaml", BASE)
    bare.write(
        "base.json",
        json.dumps(
            {
                "defaultAction": "deny",
                "rules": [
                    {"id": "exact", "tool": "gone", "action": "allow"},
                    {"id": "kept", "tool": "kept", "action": "allow"},
                ],
            }
        ),
    )
    return bare.write("agentfence.yaml", AGENTFENCE), bare.write(
        "agentshield.json", json.dumps(AGENTSHIELD, indent="\t")
    )


def decisions(world, policy, calls, *flags):
    lines = "\n".join(json.dumps({"id": "c", "tool": tool, "arguments": arguments}) for tool, arguments, _ in calls)
    done = world.fence("check", "--policy", policy, "--call", "-", "-o", "jsonl", *flags, stdin=lines)
    assert done.stderr == ""
    return [
        (*call[:2], json.loads(line)["decision"]) for call, line in zip(calls, done.stdout.splitlines(), strict=True)
    ]


def assert_decides(world, policy, calls, *flags):
    """As it is, and as `fence policy translate` prints it."""
    printed = world.write("translated.yaml", world.fence("policy", "translate", policy).stdout)
    assert decisions(world, policy, calls, *flags) == calls == decisions(world, printed, calls, *flags)


def test_agentfence(bare, policies):
    assert_decides(bare, policies[0], [
        *((tool, {}, decision) for tool, decision in {
            "wiki.search": "allow", "wiki.get_page": "allow", "wiki.get_secret": "deny", "wiki.get_secret_count": "allow", "wiki.edit": "ask",
            "wiki.purge": "deny", "wiki.a/b": "deny", "Wiki.search": "deny", "other": "deny", "imported": "allow", "replaced": "deny", "wiki.save": "deny",
        }.items()),
        *(("wiki.save", {"path": path}, "ask") for path in ("pages/a/b.txt", "./a.md", "pages/legal/../a", "pages\\a")),
        *(("wiki.save", {"path": path}, "deny") for path in ("pages/legal/a", "pages/le\u0301gal/a", "docs/a.md", "pages/../a.txt", 5, [], "", str(bare.path("a.md")))),
        *(("wiki.search", {"path": path}, "deny") for path in ("/a", "../a", "C:a", "\\\\server\\a")),
        ("wiki.search", {"path": "a/../b", "file": "/a"}, "allow"),
        ("issue", {"repo": "ours/a", "n": 1}, "allow"),
        *(("issue", arguments, "deny") for arguments in ({"repo": "ours/a"}, {"repo": "ours/a/b", "n": 1}, {"repo": "ours/private-1", "n": 1})),
        ("browse", {"url": "https://example.com/a/b"}, "allow"),
        *(("browse", {"url": url}, "deny") for url in ("http://example.com", "https://8.8.8.8/", "https://[::1]/", "https://a.internal/b", "file:///a", None)),
        *(("sh", {"command": command}, "allow") for command in ("git log | head", " git", "git push a/b")),
        *(("sh", {"command": command}, "deny") for command in ("git push", "gitk", "/usr/bin/git log", "", None)),
        ("remember", {"value": "tea"}, "allow"),
        *(("remember", arguments, "deny") for arguments in ({}, {"value": "a", "scope": "global"}, {"content": "TK-1234"}, {"value": "a" * 41})),
    ])  # fmt: skip


def test_a_translated_rule_cannot_replace_a_recommended_one(bare, policies):
    assert (
        "fork-bomb"
        in bare.fence(
            "check", "--policy", policies[0], "--tool", "imported", "--args", '{"command": ":(){ :|:& };:"}'
        ).stdout
    )


def test_a_policy_and_its_imports_cannot_be_changed_under_it(bare):
    bare.write("base.yaml", "")
    calls = [
        ("write_file", {"path": path}, decision)
        for path, decision in {"p.yaml": "deny", "base.yaml": "deny", "a.yaml": "allow"}.items()
    ]
    assert decisions(bare, bare.write("p.yaml", "imports: [base.yaml]\ndefaults: {decision: allow}"), calls) == calls


def test_agentshield(bare, policies):
    assert_decides(bare, policies[1], [
        *((tool, {}, decision) for tool, decision in {"get_a": "allow", "GET_A": "allow", "PING": "allow", "get_salary": "ask", "GET_SALARY": "allow", "gone": "deny", "kept": "allow"}.items()),
        *(("open", arguments, "allow") for arguments in ({}, {"filePath": "src/a"}, {"path": 1}, {"other": "/etc"})),
        *(("open", {"dest": path}, "deny") for path in ("src2/a", "src/%2e%2e/a", "src/PRIVATE/a", "src/.env.example", "src/nul.txt")),
        *(("bare", arguments, decision) for arguments, decision in [({"path": "/a"}, "allow"), ({"path": "a/id_rsa.pub"}, "deny"), ({"cmd": " "}, "deny"), ({"cmd": "a\x01"}, "deny")]),
        *(("sh", {"cmd": command}, decision) for command, decision in {" GIT log; ls": "allow", "ls": "deny", "git PUSH": "deny"}.items()),
        *(("web", {"webhook": url}, decision) for url, decision in {"https://a.org": "allow", "http://10.0.0.1": "deny", "ftp://a.org": "deny", "a.org": "deny"}.items()),
        *(("docs", {"url": url}, decision) for url, decision in {"https://a.example.com": "allow", "https://a.org": "deny"}.items()),
        *(("db", {"query": sql}, decision) for sql, decision in {"SELECT updated FROM a": "allow", "SELECT 'drop'": "deny", "SELECT " + "a" * 80: "deny"}.items()),
        *(("refund", {**REFUND, **more}, "ask") for more in ({}, {"order": {"total": 80}}, {"order": {"total": "999"}})),
        *(("refund", {**REFUND, **more}, "deny") for more in ({"order": {"total": 81}}, {"id": None}, {"id": "a"}, {"mode": {"n": 1, "live": False}})),
    ])  # fmt: skip
    assert_decides(
        bare, policies[1], [("get_a", {}, "deny"), ("get_salary", {}, "ask"), ("ping", {}, "allow")], "--agent", "Bot-1"
    )
    assert_decides(bare, policies[1], [("gone", {}, "allow"), ("get_salary", {}, "ask")], "--agent", "admin")


def test_a_wildcard_leaves_prompts_and_resources_alone_and_a_list_is_indexed(bare):
    rules = [
        {"tool": "*", "action": "deny"},
        {"tool": "buy", "action": "allow", "constraints": {"numericBounds": {"items.1.price": {"max": 80}}}},
    ]
    calls = [
        ("prompts/get", {}, "allow"),
        *(("resources/read", {"uri": uri}, each) for uri, each in [("db://a", "allow"), (" FILE:///a", "deny")]),
    ]
    calls += [
        ("buy", {"items": [{"price": one}, {"price": other}]}, each)
        for one, other, each in [(99, 1, "allow"), (1, 99, "deny")]
    ]
    assert_decides(bare, bare.write("p.json", json.dumps({"defaultAction": "ask", "rules": rules})), calls)


def test_agentshield_in_the_proxy(bare, policies):
    with Wire(bare, "--policy", policies[1]) as wire:
        assert [tool["name"] for tool in wire.ask("tools/list")["result"]["tools"]] == ["get_page"]
        assert [
            wire.runs(tool, amount=amount)
            for tool, amount in [("pay", 4), ("pay", 7), ("pay", "?"), ("pay", 1), ("pay_more", 6)]
        ] == [True, False, True, False, True]
        assert wire.runs("ping", password="hunter2")
        assert "result" in wire.ask("prompts/get", name="a") and "result" in wire.ask("resources/read", uri="db://a")
        assert "error" in wire.ask("resources/read", uri="file:///a")
    assert b"hunter2" not in b"".join(received(bare))


NAMES = st.sampled_from(["a", "A", "ab", "b"])
GLOBS = st.lists(NAMES | st.sampled_from(["*", "a*", "?b"]), min_size=1, max_size=2)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.fixed_dictionaries(
            {"tool": GLOBS, "action": st.sampled_from(["allow", "ask", "deny"])}, optional={"agent": GLOBS}
        ),
        max_size=5,
    ),
    st.sampled_from(["allow", "ask", "deny"]),
)
def test_the_most_specific_rule_decides(world, rules, default):
    def rank(globs, name):
        fitting = [glob for glob in globs if fnmatch.fnmatch(name.lower(), glob.lower())]
        return max((3 if glob == name else 1 if glob == "*" else 2 for glob in fitting), default=None)

    judge = Judge(
        (),
        world.env,
        str(world.write(world.root / "ranked.json", json.dumps({"defaultAction": default, "rules": rules}))),
    )
    for tool, agent in [(tool, agent) for tool in ("a", "A", "ab", "b", "c") for agent in ("a", "ab", "c")]:
        ranks = [
            ((rank(rule["tool"], tool), rank(rule["agent"], agent) if "agent" in rule else 0), rule["action"])
            for rule in rules
        ]
        expected = max((pair for pair in ranks if None not in pair[0]), key=lambda pair: pair[0], default=(0, default))[
            1
        ]
        assert judge.check(Action(Kind.TOOL_CALL, tool, str(world.project), agent=agent)).decision == expected


@pytest.mark.parametrize(("text", "cause"), [
    ("tools:\n  a: {decision: allow, constraints: {quota: 1}}", ":2: unknown key 'quota'"),
    ("tools:\n  a: {decision: maybe}", ":2: decision must be"),
    ("imports: [../up.yaml]", "outside this file's folder"),
    ("imports: [policy]", "circle"),
    ("imports: [missing.yaml]", "missing.yaml: it cannot be read"),
    ('{"rules": [{"tool": "a", "action": "allow",\n"contextConditions": {"env": "dev"}}]}', ":2: contextConditions cannot be translated"),
    ('{"rules": [{"tool": "a", "action": "allow", "constraints": {"allowedCommands": ["^(?!rm)"]}}]}', "allowedCommands must be an RE2 regex"),
    ('{"defaultAction": "deny", "extends": "policy"}', "circle"),
])  # fmt: skip
def test_what_cannot_be_translated_is_refused_by_name(bare, text, cause):
    bare.write("policy", text)
    for words in (["validate"], ["check", "--tool", "a"]):
        done = bare.fence(*words, "--policy", "policy")
        assert done.returncode == 2 and cause in done.stderr


def test_agentfence_test_files_and_reports(bare, policies):
    bare.write(
        "tests.yaml",
        "tests:\n- {id: typed, tool: issue, arguments: {repo: ours/a, n: 1}, expect: allow}\n- {id: wrong, tool: other, expect: ask}",
    )
    done = bare.fence("test", "--policy", policies[0], "--tests", "tests.yaml")
    assert done.returncode == 1 and "PASS: typed\nFAIL: wrong (expected ask, got deny)" in done.stdout
    case = json.loads(bare.fence("test", "tests.yaml", "--policy", policies[0], "-o", "json").stdout)["cases"][1]
    assert [case[key] for key in ("id", "tool", "expect", "got", "pass")] == ["wrong", "other", "ask", "deny", False]
    bare.write("calls.jsonl", '{"id": "c", "tool": "other"}')
    report = json.loads(bare.fence("report", "--policy", policies[0], "--calls", "calls.jsonl", "-o", "json").stdout)
    assert report["decisions"][0]["reason_code"] == "default_decision"
    assert "deny   wiki.save" in bare.fence("explain", "--policy", policies[0], "--tool", "wiki.save").stdout


def test_agentfence_taint_and_audit_settings(bare):
    bare.write(bare.root / "received.get_page", "Look up internationalization next.")
    policy = bare.write(
        "p.yaml",
        "defaults: {decision: allow}\ntaint: {enabled: true, on_tainted_argument: deny}\naudit: {include_redacted_arguments: false}",
    )
    with Wire(bare, "--policy", policy) as wire:
        assert wire.runs("get_page") and wire.runs("search", q="anything at all")
        assert "Fence refused" in wire.call("search", q="on internationalization")["result"]["content"][0]["text"]
    assert "anything" not in (bare.state / "audit.jsonl").read_text()
