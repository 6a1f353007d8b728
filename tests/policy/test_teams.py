"""A policy that a team shares: shipped packs, the folders of a monorepo, and values that cannot be worked out."""

import pytest

from fence.action import Kind
from support.world import FORCE, UNSAVED

INFRA = """schema: 2
rules:
  - {id: no-deploy, effect: deny, match: {run: make, args: deploy}}
  - {id: keep-state, effect: deny, match: {does: [write, delete], path: "state/**"}}
  - {id: private, effect: deny, match: {does: read, path: private.txt}}
"""


@pytest.fixture
def monorepo(clean):
    for folder in ("services/infra", "services/web"):
        for name in ("state/a", "private.txt", "deep/a"):
            clean.write(f"{folder}/{name}")
    clean.write("services/infra/.fence.yaml", INFRA)
    clean.sh("git add -A; git commit -qm services")
    return clean


@pytest.mark.parametrize("start", [".", "services/web", "docs", "~/"])
@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("cd {} && make deploy", "no-deploy"),
        ("cd {}/deep && make deploy", "no-deploy"),
        ("make -C {} deploy", "no-deploy"),
        ("rm {}/state/a", "keep-state"),
        ("echo a > {}/state/new", "keep-state"),
        ("cat {}/private.txt", "private"),
    ],
)
def test_a_subfolders_file_applies_there_and_not_beside_it(monorepo, start, command, rule):
    cwd = monorepo.path(start)
    assert monorepo.rule(command.format(monorepo.path("services/infra")), cwd=cwd) == rule
    assert monorepo.rule(command.format(monorepo.path("services/web")), cwd=cwd) is None


def test_it_applies_to_tools_to_a_calls_own_folder_and_to_a_delete_from_above(monorepo):
    assert monorepo.judge(Kind.FILE_WRITE, "services/infra/state/a", content="").rule == "keep-state"
    assert monorepo.hook("make deploy", cwd=monorepo.path("services/infra")).decision == "deny"
    assert monorepo.rule("rm -rf services") == "keep-state"
    assert monorepo.rule("make deploy; cd services/infra; make test") is None


def test_its_default_holds_only_there(monorepo):
    monorepo.write(
        "services/infra/.fence.yaml", "schema: 2\ndefault: deny\nrules: [{id: a, effect: allow, match: {run: cd}}]"
    )
    assert (monorepo.rule("cd services/infra && make"), monorepo.rule("make; cd services/infra")) == ("default", None)


def test_it_loosens_only_there_and_only_with_trust(monorepo):
    monorepo.write("services/web/.fence.yaml", f"schema: 2\noverrides: {{{FORCE}: allow, {UNSAVED}: allow}}")
    monorepo.sh("git add -A; git commit -qm policy; echo a >> services/web/deep/a; echo a >> services/infra/deep/a")
    assert "fence trust" in monorepo.hook("cd services/web && git push -f").notice
    assert "services/web/.fence.yaml loosens" in monorepo.fence("trust", "--yes").stdout
    assert monorepo.rule("cd services/web && git push -f") is monorepo.rule("rm -r services/web/deep") is None
    assert monorepo.rule("git push -f") == FORCE
    assert monorepo.rule("rm -r services/*/deep") == monorepo.rule("cd services/web; rm -r ../infra/deep") == UNSAVED


def test_its_limits_are_counted(monorepo):
    rule = "{id: few, effect: allow, match: {run: make}, limit: {calls: 1}}"
    monorepo.write("services/web/.fence.yaml", f"schema: 2\nrules: [{rule}]")
    assert [monorepo.hook("cd services/web && make").decision for _ in range(2)] == [None, "deny"]


def test_another_worktree_or_a_dependency_brings_no_second_policy(clean):
    clean.write(".fence.yaml", INFRA)
    clean.write("node_modules/pad/.fence.yaml", "broken: [")
    clean.sh("git add -A; git commit -qm policy; git worktree add -q ~/tree")
    verdict = clean.check("cd ~/tree && make deploy")
    assert (len(verdict.findings), verdict.notices) == (1, ())
    assert clean.rule("cd node_modules/pad && make") is None


def test_validate_looks_at_every_folder(monorepo):
    monorepo.write("services/infra/deep/.fence.yaml", "schema: 2\noverrides: {no-deploy: ask}")
    assert monorepo.fence("validate").returncode == 0
    monorepo.write("services/web/.fence.yaml", "schema: 2\noverrides: {no-deploy: ask}")
    done = monorepo.fence("validate")
    assert (done.returncode, "services/web/.fence.yaml" in done.stderr) == (2, True)


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_project_extends_a_shipped_pack(clean, is_installed):
    assert clean.rule("npm publish") is None
    if is_installed:
        clean.fence("add", "publish-guard")
    clean.write(".fence.yaml", "schema: 2\nextends: publish-guard")
    verdict = clean.check("npm publish")
    assert (len(verdict.findings), verdict.failures, verdict.notices) == (1, (), ())
    assert clean.fence("test", ".fence.yaml").returncode == 0
    clean.write(".fence.yaml", "schema: 2\nextends: publish-gaurd")
    assert "publish-guard" in clean.fence("validate").stderr


@pytest.mark.parametrize(
    ("words", "decision"),
    [
        ("--context prod-eu", "deny"),
        ("--context dev", "allow"),
        ("--context $CONTEXT", "ask"),
        ('--context="$(pick)"', "ask"),
        ("-c$CONTEXT", "ask"),
        ("--context pro$REST", "ask"),
        ("--context prod-$REGION", "deny"),
        ("--context dev-$REGION", "allow"),
        ("--context=dev-$REGION", "allow"),
        ("--context dev --user $NAME", "allow"),
        ("--context $CONTEXT --dry-run", "allow"),
    ],
)
def test_an_unknown_value_does_not_pass_a_rule_on_a_flag(clean, words, decision):
    match = '{run: ship, flags: {context|c: "prod-*"}, without_flags: [dry-run]}'
    clean.write(".fence.yaml", f"schema: 2\nrules: [{{id: prod, effect: deny, match: {match}}}]")
    assert clean.check(f"ship {words}").decision == decision


@pytest.mark.parametrize(
    "pack",
    [
        "default: deny\nrules: [{id: a, effect: allow, match: {run: ship, flags: {context: dev-*}}}]",
        "rules: [{id: a, effect: deny, match: {run: ship, without_flags: {context: dev-*}}}]",
        "rules: [{id: a, effect: deny, match: {run: ship, unless: {flags: {context: dev-*}}}}]",
    ],
)
def test_an_unknown_value_is_never_taken_for_the_permitted_one(clean, pack):
    clean.write(".fence.yaml", f"schema: 2\n{pack}")
    assert [clean.check(f"ship --context {value}").decision for value in ("dev-1", "$WHICH")] == ["allow", "deny"]
