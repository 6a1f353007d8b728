"""Each guard, by verdict only: nothing here is run or connected to."""

import ipaddress
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.action import Action, Kind
from fence.guard import Judge
from support.world import World

TOKEN = "ghp_" + "a1" * 18
GUARDS = {
    "paths": {"paths": {"within": [".", "~/shared"], "without": [".git", "private/**"]}},
    "public": {"urls": {"public": True}},
    "hosts": {"urls": {"hosts": ["example.com"], "without_hosts": ["admin.example.com"]}},
    "sql": {"sql": {"read_only": True}},
    "allow": {"commands": {"allow": ["ls", "grep", "echo", "git status|log", "sh"]}},
    "run_powershell": {"commands": {"allow": ["git status|log", ".trim", "*::exists"]}},
    "deny": {"commands": {"deny": ["curl", "git push"]}},
    "values": {"max_length": 90, "arguments": {"order.total": {"min": -5, "max": 80}, "id": {"regex": "^A\\d+$", "optional": True}, "live": {"equals": False, "optional": True}, "to": {"glob": "*@example.com", "without_glob": "ceo@*", "optional": True}}},
    "memory": {"memory": {"max_scope": "project", "max_sensitivity": "medium", "max_bytes": 50}},
}  # fmt: skip


@pytest.fixture(scope="module")
def passes(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("guards")).commit_project()
    world.sh(
        "mkdir -p private ~/shared ~/project-2 src/a/b; ln -s ~ out; ln -s ~/nothing dangling; ln -s src/a/b deep; ln -s private open; ln -s src inner"
    )
    rules = [
        {"id": name, "effect": "allow", "match": {"tool": name}, "require": require} for name, require in GUARDS.items()
    ]
    with_policy = Judge((), world.env, str(world.write("~/policy.yaml", json.dumps({"schema": 2, "rules": rules}))))

    def judge(tool, /, **arguments):
        arguments = json.loads(json.dumps(arguments).replace("$PROJECT", str(world.project)))
        verdict = with_policy.check(Action(Kind.TOOL_CALL, tool, str(world.project), arguments=arguments))
        assert not verdict.failures
        return all(finding.code != "guard_failed" for finding in verdict.findings)

    yield judge
    world.close()


def table(*, refused, passed):
    return pytest.mark.parametrize(
        ("value", "expected"), [*((each, False) for each in refused), *((each, True) for each in passed)], ids=str
    )


@table(
    refused=["../x", "src/../../x", "$PROJECT-2/x", "/etc/passwd", "~", "~root/.ssh", "~root", "out/x", "dangling", "out/../x", "deep/../../x", "%2e%2e/x", "..\\x", "a\0b", "file:///etc/passwd", ".git/config", "private", "open/x"],
    passed=[".", "src/new/file.py", "$PROJECT/src", "src/../README.md", "inner/app.py", "~/shared/x", "a..b", "100%.txt", ".github/ci.yml", "src/private/x", "file://$PROJECT/a"],
)  # fmt: skip
def test_paths(passes, value, expected):
    assert passes("paths", path=value) == expected


@table(
    refused=[{"paths": ["src", "../x"]}, {"options": {"outputDir": ".."}}, {"source": "a", "destination": "../a"}, {"location": "/etc/passwd"}, {"output": "./../x"}, {"command": "ls /etc"}, {"command": "cat /etc/passwd"}, {"command": "rm -r $(what)"}],
    passed=[{}, {"path": "a", "content": "/etc/passwd"}, {"pattern": "../*"}, {"route": "/api/v1"}, {"first": "// a"}, {"command": "grep /api/v1 README.md"}, {"source": "https://example.com/a"}, {"command": "/bin/cat README.md 2>/dev/null"}],
)  # fmt: skip
def test_where_paths_are_found(passes, value, expected):
    assert passes("paths", **value) == expected


@table(
    refused=[
        *(f"http://{host}/" for host in """localhost LOCALHOST. a.localhost 127.0.0.1:80 127.1 0 0.0.0.0 2130706433 0x7f000001 0177.0.0.1 0x7f.1
            10.0.0.1 172.16.0.1 192.168.1.1 100.100.100.200 169.254.169.254 169.254.43518 168.63.129.16 224.0.0.1 [::1] [::] [0:0:0:0:0:0:0:1]
            [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::127.0.0.1] [64:ff9b::10.0.0.1] [2002:7f00:1::] [fe80::1%25eth0] [fd00:ec2::254] %31%32%37.0.0.1
            \uff11\uff12\uff17\u30020\u30020\u30021 \u24dbocalhost local\u00adhost metadata metadata.google.internal printer.local 10.0.0.1.nip.io
            example.com@127.0.0.1 127.0.0.1\\@example.com example.com\\@127.0.0.1 a@127.0.0.1@example.com 127.0.0.1#@example.com 4294967297 08.0.0.1""".split()),
        "http:127.0.0.1", "http:\\\\127.0.0.1", "HTTP:///127.0.0.1", " http://127.0.\t0.1", "//127.0.0.1", "127.0.0.1:8080/x", "localhost:3000", "::1",
        "file:///etc/passwd", "gopher://example.com", "javascript:alert(1)", "view-source:http://example.com", "ftp://example.com", "http://localhost4.localdomain4", "http://kubernetes.default", "http://",
    ],
    passed=["https://example.com", "https://user:pw@example.com:8443/a@b?next=http://127.0.0.1", "http://8.8.8.8", "http://172.32.0.1", "http://[2606:4700::1111]/", "https://localhost.example.com", "https://1password.com", "https://b\u00fccher.de", "wss://example.com", "/v1/users", "https://\u0939\u093f\u0928\u094d\u0926\u0940.\u092d\u093e\u0930\u0924/", "example.com/a", "example.com:8080"],
)  # fmt: skip
def test_public_urls(passes, value, expected):
    assert passes("public", url=value) == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.ip_addresses(v=4)
    | st.sampled_from(["10.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16"]).flatmap(
        lambda network: st.ip_addresses(network=network)
    )
)
def test_no_spelling_of_an_address_changes_its_verdict(passes, address):
    number, parts = int(address), address.packed
    spellings = [
        number,
        hex(number),
        f"0{number:o}",
        ".".join(map(hex, parts)),
        f"{parts[0]}.{number & 0xFFFFFF}",
        f"[{ipaddress.IPv6Address(0xFFFF << 32 | number)}]",
    ]
    expected = passes("public", url=f"http://{address}")
    assert [passes("public", url=f"http://{each}/") for each in spellings] == [expected] * len(spellings)
    assert not (expected and address.is_private)


@table(
    refused=[{"url": "https://badexample.com"}, {"url": "https://example.com.evil.org"}, {"url": "https://a.admin.example.com"}, {"hook": {"callbackUrl": "evil.org"}}, {"page": "https://evil.org"}, {"page": {"value": "https://evil.org/a b"}}, {"command": "curl evil.org"}],
    passed=[{"url": "https://Docs.Example.com./a"}, {"text": "https://evil.org"}, {"command": "curl https://example.com"}],
)  # fmt: skip
def test_hosts(passes, value, expected):
    assert passes("hosts", **value) == expected


@table(
    refused=[
        "DELETE FROM a WHERE id = 1", "select 1; drop table a", "/* SELECT */ UPDATE a SET b = 1", "WITH x AS (DELETE FROM a RETURNING *) SELECT * FROM x",
        "WITH x AS (SELECT 1) INSERT INTO a SELECT * FROM x", "SELECT * INTO b FROM a", "SELECT 1 INTO OUTFILE '/tmp/x'", "EXPLAIN ANALYZE DELETE FROM a",
        "EXPLAIN (ANALYZE) UPDATE a SET b = 1", "CALL wipe()", "VACUUM", "COPY a TO PROGRAM 'x'", "ATTACH 'x' AS y", "PRAGMA journal_mode = off", "SET ROLE admin",
        "SELECT pg_terminate_backend(1)", "SELECT pg_catalog.setval('s', 1)", "SELECT 1 /*! ; DROP TABLE a */", "SELECT 'a\\'; DROP TABLE a; --'",
        "SELECT 'a\\'; DROP TABLE a; '", "SELECT 1 # '\n; DROP TABLE a; -- '", "SELECT 1 DROP TABLE a", "SELECT 1 /* /* */ ; DROP TABLE a; -- */", "not sql", "SELECT 1 DELETE FROM a", "SELECT 1 SHUTDOWN", "PRAGMA user_version(5)", "SELECT NEXT VALUE FOR s", "SELECT s.nextval FROM dual", "BEGIN READ WRITE; SELECT 1",
    ],
    passed=[
        "SELECT * FROM a WHERE note = 'drop table; delete';", "select updated_at, replace(b, 'x', 'y') from a -- delete", "WITH x AS (SELECT 1) SELECT * FROM x UNION SELECT 2",
        "(SELECT 1)", "SELECT 1; SELECT 2", "EXPLAIN ANALYZE SELECT 1", "EXPLAIN QUERY PLAN SELECT 1", "SHOW TABLES", "SHOW CREATE TABLE a", "DESCRIBE a", "PRAGMA table_info(a)",
        "SELECT `a` FROM `b` LIMIT 1, 2", "SELECT TOP 5 [a] FROM [b]", "SELECT data->>'x', $1::int FROM a", "SELECT 'it''s'", "VALUES (1)", "DESCRIBE `my-table`", "SHOW TABLES LIKE 'a-b%'", "PRAGMA journal_mode", "BEGIN READ ONLY; SELECT 1; COMMIT", "SELECT a <#> b FROM c", "SELECT a:b::string FROM c QUALIFY d = 1", "SELECT 1 AS kill",
    ],
)  # fmt: skip
def test_read_only_sql(passes, value, expected):
    assert passes("sql", query=value) == expected


@table(
    refused=["rm x", "ls && rm x", "ls\nrm x", "ls $(rm x)", "echo `id`", "git push", "sh -c 'rm x'", "sudo ls", "$WHAT x", "ls | sh", "./ls", "LD_PRELOAD=./x.so ls", "PATH=/tmp ls", "git -c diff.external=./x log", "git --no-pager commit -m status", ["git", "push"]],
    passed=["ls -l | grep rm", "echo 'rm x; curl y'", "git -C src log", "sh -c 'ls'", "A=1 ls", "/bin/ls", "git --no-pager log", ["git", "status"]],
)  # fmt: skip
def test_an_allow_list(passes, value, expected):
    assert passes("allow", command=value) == expected


@table(
    refused=["git status \\; git push", "git log (git push)", "git status; Remove-Item x", "git status; [IO.File]::Delete('x')", "git status; $p.Kill()", "[Diagnostics.Process]::Start('calc')", "git log $p.Kill()"],
    passed=["git status; git log", "git log --grep 'a;b'", "git log --grep a`;b", "(git status).Trim()", "[IO.File]::Exists('x')"],
)  # fmt: skip
def test_an_allow_list_reads_the_shell_of_the_tool(passes, value, expected):
    assert passes("run_powershell", command=value) == expected


@table(
    refused=["curl x", "c''url x", "/usr/bin/curl x", "env A=1 nice curl x", "a=cu; ${a}rl x", "echo x | xargs curl", "git -C a push", "$(which curl) x", "bash -c 'git push'"],
    passed=["echo curl", "git log --grep push", "man curl", "git --no-pager stash push", "curlew"],
)  # fmt: skip
def test_a_deny_list(passes, value, expected):
    assert passes("deny", command=value) == expected


@table(
    refused=[*({"order": {"total": total}} for total in (80.01, -6, "81", "many", "nan", True, None, [1, 99], [], 10**40)), {"order": {"total": 1, "Total": 99}}, {"id": "B1"}, {"live": 0}, {"to": ["a@example.com", "a@evil.org"]}, {"to": "ceo@example.com"}, {"note": "a" * 90}],
    passed=[{"order": {"total": 80}}, {"order": {"total": "-5"}}, {"order": [{"total": 1}, {"total": 2}]}, {"id": "A12", "live": False, "to": "a@example.com"}],
)  # fmt: skip
def test_bounds_and_patterns(passes, value, expected):
    assert passes("values", **{"order": {"total": 1}, **value}) == expected


@table(
    refused=[{}, {"value": "\u00e9" * 26}, {"value": "a", "content": "b" * 50}, {"value": "a", "scope": "global"}, {"value": "a", "scope": "?"}, {"value": "a", "sensitivity": "high"}, {"content": TOKEN}],
    passed=[{"value": "a" * 50}, {"content": {"likes": "tea"}, "scope": "project", "sensitivity": "medium"}],
)  # fmt: skip
def test_memory_writes(passes, value, expected):
    assert passes("memory", **value) == expected


@table(
    refused=[{"commandLine": "curl x"}, {"commands": ["ls", "curl x"]}, {"steps": [{"command": "curl x"}]}, {"argv": ["curl", "x"]}, {"command": "git", "args": "push"}, {"command": ["curl x"]}],
    passed=[{"commands": ["echo", "ls"]}, {"content": {"command": "curl x"}}, {"command_id": "curl"}],
)  # fmt: skip
def test_where_commands_are_found(passes, value, expected):
    assert passes("deny", **value) == expected


def test_values_under_unusual_names(passes):
    assert not passes("sql", sqlQuery="VACUUM") and passes("sql", query_id="a1")
    assert [
        passes("sql", **{key: text})
        for key, text in [("q", "VACUUM"), ("text", "drop table a"), ("note", "Select a plan, then update it")]
    ] == [False, False, True]


def test_a_policy_denies_by_default_and_a_pack_does_not(bare):
    bare.write(
        "p.yaml", "schema: 2\nrules: [{id: a, effect: allow, match: {tool: '*', unless: {tool_regex: '^drop'}}}]"
    )
    assert [
        bare.fence("check", flag, "p.yaml", "--tool", tool).returncode
        for flag, tool in [("--policy", "get"), ("--policy", "drop"), ("--rules", "drop")]
    ] == [0, 1, 0]
    bare.write("calls.jsonl", '{"tool": "drop"}')
    report = bare.fence("report", "--policy", "p.yaml", "--calls", "calls.jsonl", "--fail-on", "deny")
    assert report.returncode == 0 and "names no default" in report.stdout


def test_a_guard_holds_for_a_hook_too(clean):
    clean.write(
        ".fence.yaml",
        "schema: 2\nrules: [{id: web, effect: allow, match: {does: fetch}, require: {urls: {public: true}}}]",
    )
    assert [clean.hook(command).decision for command in ("curl http://10.1/x", "curl https://example.com")] == [
        "deny",
        None,
    ]


@pytest.mark.parametrize(
    ("require", "cause"),
    [
        ("{}", "requires nothing"),
        ("{path: {}}", "did you mean 'paths'"),
        ("{arguments: {a: {min: 2, max: 1}}}", "more than max"),
    ],
)
def test_a_mistaken_guard_is_an_error(bare, require, cause):
    done = bare.fence(
        "validate",
        "--policy",
        bare.write("p.yaml", f"schema: 2\nrules:\n- {{id: a, effect: allow, match: {{tool: a}}, require: {require}}}"),
    )
    assert done.returncode == 2 and "p.yaml:3" in done.stderr and cause in done.stderr


def test_the_starters_pass_their_own_tests(bare):
    assert "did you mean 'github'" in bare.fence("policy", "init", "--pack", "githb").stderr
    assert bare.fence("policy", "init", "--pack", "filesystem,github,shell").returncode == 0
    tested = json.loads(bare.fence("test", "--policy", "fence-policy.yaml", "-o", "json").stdout)
    assert (tested["failed"], tested["untested"]) == (0, []) and tested["passed"] > 10
    assert (
        bare.fence("policy", "init", "--pack", "shell").returncode == 2
        and "github" in bare.path("fence-policy.yaml").read_text()
    )
