"""Strict, kind loading."""

import json
import re

import jsonschema
import pytest
import yaml

from fence.policy import pack
from fence.policy.schema import json_schema
from support.shared import CHECKOUT, SHARED, needs_shared
from support.world import CATASTROPHE

RULE = "schema: 2\nrules:\n  - id: a\n    effect: deny\n    match:\n      run: make\n"
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefghi", "bcdefghij", strict=True)
)
SHIPPED = [CHECKOUT / "packs/recommended.yaml", *sorted((CHECKOUT / "registry/packs").iterdir())]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RULE + "      flgas: [x]\n", ":7: unknown key 'flgas' in match; did you mean 'flags'?"),
        (RULE.replace("deny", "denny"), ":4: effect must be a known word, not 'denny'; did you mean 'deny'?"),
        (RULE.replace("make", "{a: b}"), ":6: run must be text, not a mapping"),
        (RULE + "      run: b\n", ":7: duplicate key 'run', first given on line 6"),
        (RULE + RULE.partition("rules:\n")[2], ":7: duplicate rule id 'a', first given on line 3"),
        (RULE.replace("run: make", "{}"), ":5: this match is empty"),
        (RULE.replace("run: make", "without_flags: x"), ":5: this match is empty"),
        (RULE.replace("run: make", "flags: {}"), ":5: this match is empty"),
        (RULE.replace(" make", ""), ":6: run is empty"),
        (RULE.replace("run: make", "regex: '(a'"), ":6: regex must be an RE2 regex, not '(a' (missing )"),
        (RULE.replace("    effect: deny\n", ""), ":3: 'effect' is missing"),
        (RULE.replace("    match", "\tmatch"), "indent with spaces"),
        (RULE.replace("make", "*.tf"), "put quotes around"),
        (
            "schema: 2\noverrides: {git-force-psuh: deny}",
            ":2: unknown rule id 'git-force-psuh'; did you mean 'git-force-push'?",
        ),
        ("schema: 2\nexceptions: [{rule: fork-bomb}]", "needs a path or a command"),
        ("schema: 2\nexceptions: [{rule: fork-bomb, path: a, until: 01/02/2030}]", "such as 2030-01-31"),
        ("rules: [{id: a, effect: ask, match: {shell: {comand_in: [a]}}}]", "did you mean 'command_in'?"),
        (RULE.replace("make", "[“make a, b”]"), ":6: run starts with the curly quote “"),
        (RULE.replace("run: make", "regex: “a\\.b”"), ":6: regex starts with the curly quote “"),
        (RULE.replace("make", "“make: all”"), "it has curly quotes"),
        (RULE + "      flags: [\u2014force]\n", ":7: flags has the long dash \u2014"),
        ("schema: 2\nexceptions: [{rule: a, path: a, layer: projekt}]", "no layer is called 'projekt'"),
        ("schema: 3", ":1: schema 3 is not one that this Fence reads"),
        ("extends: pack.yaml", "goes round in a circle"),
        ("extends: our-team", "not installed; run: fence add our-team"),
        ("- a", "must be a mapping"),
        ("name: a\n---\nname: b", ":3: a second YAML document"),
        (b"name: caf\xe9", "save it as UTF-8"),
        (BOMB, "once its aliases are expanded"),
        ("[" * 40 + "]" * 40, "nested more than"),
        ("#" * 2_000_000, "larger than 1 MB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_problem_is_named(bare, text, message):
    done = bare.fence("validate", bare.write("pack.yaml", text))
    assert (done.returncode, "pack.yaml" in done.stderr) == (2, True)
    assert message in done.stderr


@pytest.mark.parametrize(
    "data",
    [
        RULE.encode("utf-8-sig"),
        RULE.replace("\n", "\r\n").encode("utf-16"),
        RULE.replace("deny", "Deny ").encode(),
        RULE.replace("make", "[make]").encode(),
        RULE.replace("make", "“make”").encode(),
        RULE.replace("make", "[\u2018make\u2019, „just“]").replace("deny", "“deny”").encode(),
        RULE.replace("schema: 2\n", "---\n").encode() + b"---\n",
    ],
)
def test_files_as_people_save_them(bare, data):
    bare.write(".fence.yaml", data)
    assert bare.rule("make") == "a"


@pytest.mark.parametrize("data", [b"", b"# only a comment\n", b"schema: 2\nrules:\nexceptions:\noverrides:\n"])
def test_a_file_with_nothing_in_it(data):
    assert pack.parse(data, "a.yaml").problems == ()


def test_a_broken_pack_only_tightens_and_the_person_is_told(bare):
    bare.write(
        bare.config,
        RULE + f"  - {{id: b, effect: deny, match: {{run: ls, flgas: l}}}}\noverrides: {{{CATASTROPHE}: allow}}\n",
    )
    assert [bare.check(command).rule for command in ("make", "ls", "rm -rf ~")] == ["a", None, CATASTROPHE]
    assert re.match(r"Fence failed: .*config.yaml:7: unknown key", bare.hook("ls").notice)
    assert "flgas" in (bare.state / "failures.jsonl").read_text()
    assert [bare.fence("check", command).returncode for command in ("ls", "rm -rf ~")] == [2, 1]


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_every_shipped_rule_has_advice_and_passing_tests(bare, path):
    result = json.loads(bare.fence("test", path, "--output", "json").stdout)
    assert result["failed"] == 0
    for rule in pack.load(str(path)).rules:
        assert rule.instead or not rule.effect.stops
        # A test is a call, and has no result that could reveal anything.
        assert rule.matches[0].kinds == ["reveal"] or (rule.tests["catches"] and rule.tests["passes"])
    jsonschema.validate(yaml.safe_load(path.read_text()), json_schema())


def test_the_json_schema_refuses_what_the_loader_refuses():
    for text in (RULE + "      flgas: [x]\n", RULE.replace("deny", "denny"), RULE.replace("    effect: deny\n", "")):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(text), json_schema())


@needs_shared
def test_the_designs_example(bare):
    example = re.search(r"```yaml\n(.*?)```", (SHARED / "design.md").read_text(), re.DOTALL)[1]
    assert bare.fence("test", bare.write("a.yaml", example)).returncode == 0
    done = bare.fence("test", bare.write("a.yaml", example.replace("prod-eu delete", "prod-eu get")))
    assert (done.returncode, "prod-cluster-delete does not catch" in done.stdout) == (1, True)


def test_curly_quotes_inside_straight_ones_are_text(bare):
    bare.write(".fence.yaml", RULE.replace("run: make", 'args: "“hi”"'))
    assert (bare.rule("echo “hi”"), bare.rule("echo hi")) == ("a", None)


@pytest.mark.parametrize(("example", "status"), [("make", 0), ("ls", 1)])
def test_the_tests_of_an_extended_file_count(bare, example, status):
    bare.write("team/base.yaml", RULE + f"    tests: {{catches: [{example}]}}\n")
    bare.write(".fence.yaml", "schema: 2\nextends: team/base.yaml\nexceptions: [{rule: a, command: make}]\n")
    bare.write("calls.jsonl", '{"command": "true"}\n')
    done = bare.fence("test", ".fence.yaml")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (status, f"{1 - status} passed, {status} failed")
    assert ("base.yaml:3: a does not catch: ls" in done.stdout) == bool(status)
    assert bare.fence("report", "--policy", ".fence.yaml", "--calls", "calls.jsonl").returncode == status
