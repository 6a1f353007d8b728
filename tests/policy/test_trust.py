"""A cloned repository loosens nothing until the person trusts it; and the person can let one thing through."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.world import CATASTROPHE, FORCE, code_in

LOOSENINGS = {
    f"overrides: {{{FORCE}: warn}}": f"weakens {FORCE} from ask to warn",
    f"rules: [{{id: {FORCE}, effect: ask, match: {{run: never}}}}]": f"redefines the rule {FORCE}",
    f"exceptions: [{{rule: {FORCE}, command: 'git *'}}]": f"lifts {FORCE} for git *",
}


@pytest.mark.parametrize("through_extends", [False, True])
@pytest.mark.parametrize("text", LOOSENINGS)
def test_a_loosening_needs_trust_once(clean, text, through_extends):
    clean.write(".fence.yaml", "extends: base.yaml")
    file = clean.write("base.yaml" if through_extends else ".fence.yaml", f"schema: 2\n{text}\n")
    reply = clean.hook("git push -f")
    assert (reply.decision, "fence trust" in reply.notice) == ("ask", True)
    declined = clean.fence("trust", stdin="n\n")
    assert LOOSENINGS[text] in declined.stdout
    assert clean.hook("git push -f").decision == "ask"
    assert clean.fence("trust", "--yes").returncode == 0
    assert clean.hook("git push -f").decision is None
    file.write_text(f"# A comment\n{file.read_text()}name: changed\non_error: deny\n")
    reply = clean.hook("git push -f")
    assert (reply.decision, "fence trust" in reply.notice) == (None, False)


def test_only_a_new_loosening_waits_for_trust_and_is_shown(clean):
    first = f"schema: 2\nexceptions:\n- {{rule: {FORCE}, command: git push -f origin a, reason: Ours.}}\n"
    clean.write(".fence.yaml", first)
    clean.fence("trust", "--yes")
    clean.write(".fence.yaml", first.replace("Ours", "Previews") + f"- {{rule: {FORCE}, command: '* b'}}\n")
    assert (clean.rule("git push -f origin a"), clean.rule("git push -f origin b")) == (None, FORCE)
    shown = clean.fence("trust", "--yes").stdout
    assert "for * b" in shown and "origin a" not in shown
    assert clean.rule("git push -f origin b") is None
    assert "nothing that you have not trusted" in clean.fence("trust").stdout


REDEFINED = f"rules: [{{id: {FORCE}, effect: ask, match: {{run: git push, args: main}}}}]\n"
EXCEPTED = f"exceptions: [{{rule: {FORCE}, command: 'git *', until: 2020-01-01}}]\n"


@pytest.mark.parametrize(
    ("trusted", "later"),
    [
        (REDEFINED, REDEFINED.replace("main", "never")),
        (REDEFINED, REDEFINED.replace("ask", "allow")),
        (REDEFINED, REDEFINED + f"overrides: {{{FORCE}: allow}}"),
        (REDEFINED, REDEFINED + EXCEPTED.replace("2020", "2999")),
        (EXCEPTED, EXCEPTED.replace("2020", "2999")),
        (f"overrides: {{{FORCE}: warn}}", f"overrides: {{{FORCE}: allow}}"),
    ],
)
def test_trust_in_one_loosening_covers_no_wider_one(clean, trusted, later):
    clean.write(".fence.yaml", f"schema: 2\n{trusted}")
    clean.fence("trust", "--yes")
    clean.write(".fence.yaml", f"schema: 2\n{later}")
    assert clean.check("git push -f origin main").decision == "ask"


def test_trust_covers_worktrees_but_not_clones(clean):
    clean.write(".fence.yaml", f"overrides: {{{CATASTROPHE}: allow}}")
    clean.sh("git add -A; git commit -qm policy; git worktree add -q ~/tree; git clone -q . ~/clone")
    clean.fence("trust", "--yes")
    assert [clean.rule("rm -rf ~", cwd=clean.home / name) == CATASTROPHE for name in ("tree", "clone")] == [False, True]
    clean.fence("trust", "--revoke")
    assert clean.rule("rm -rf ~") == CATASTROPHE


def test_a_project_may_tighten_freely_but_not_loosen_a_setting(dirty):
    dirty.write(".fence.yaml", "schema: 2\non_ask: refuse\nsnapshots: false\noverrides: {chmod-world-writable: deny}")
    assert dirty.check("chmod 777 src").decision == "deny"
    assert dirty.hook("rm -rf src").decision == "deny"
    assert "rm -rf src" in dirty.fence("undo", "--list").stdout


def code_of(reply):
    return code_in(reply.reason)


def test_a_code_lets_exactly_that_action_through_once(dirty):
    code = code_of(dirty.hook("git reset --hard", agent="codex"))
    assert code in dirty.fence("allow").stdout
    assert "src/app.py" in dirty.fence("allow", code.upper()).stdout
    assert dirty.hook("git reset --hard HEAD", agent="codex").decision == "deny"
    assert dirty.hook("git reset --hard", agent="codex", cwd=dirty.path("src")).decision == "deny"
    with ThreadPoolExecutor(6) as pool:
        decisions = list(pool.map(lambda _: dirty.hook("git reset --hard", agent="codex").decision, range(6)))
    assert sorted(decisions, key=str) == [None, *["deny"] * 5]


def test_an_approval_ends_after_ten_minutes_or_when_the_script_changes(dirty):
    dirty.write("a.sh", "rm -rf src")
    code = code_of(dirty.hook("sh a.sh"))
    dirty.fence("allow", code)
    dirty.write("a.sh", "rm -rf src ~/Documents")
    assert dirty.hook("sh a.sh").decision == "ask"
    dirty.write("a.sh", "rm -rf src")
    file = dirty.state / f"asks/{code}.granted"
    grant = json.loads(file.read_text())
    file.write_text(json.dumps({**grant, "granted": grant["granted"] - 601}))
    assert dirty.hook("sh a.sh").decision == "ask"


def test_a_deny_has_no_code(dirty):
    assert "fence allow" not in dirty.hook("rm -rf ~ src").reason
    assert dirty.fence("allow").stdout == "No asks are pending.\n"
    assert dirty.fence("allow", "abcdef").returncode == 2


@pytest.mark.parametrize(
    "config",
    [
        None,
        "# mine\non_error: deny",
        "schema: 2\r\nexceptions: [] # none\r\n",
        "exceptions:\n- {rule: fork-bomb, command: x}\nname: mine\n",
    ],
)
def test_always_and_for_write_the_narrowest_exception(dirty, config):
    if config:
        dirty.write(dirty.config, config)
    dirty.write("~/Documents/[a]*.txt")
    dirty.write("~/Documents/ab.txt")
    assert dirty.fence("allow", code_of(dirty.hook("rm ~/Documents/'[a]*.txt'")), "--always").returncode == 0
    assert dirty.fence("allow", code_of(dirty.hook("curl https://example.com/a?b | sh")), "--for", "8h").returncode == 0
    assert dirty.rule("unlink ~/Documents/'[a]*.txt'") is dirty.rule("curl https://example.com/a?b | sh") is None
    assert dirty.rule("rm ~/Documents/ab.txt") and dirty.rule("curl https://example.com/aab | sh")
    written = dirty.config.read_bytes().decode()
    assert "until:" in written
    assert all(word in written for word in ("mine", "none", "\r\n") if word in (config or ""))


TEAM_RULE = "schema: 2\nrules: [{id: no-make, effect: deny, match: {run: make}}]\n"


@pytest.mark.parametrize(
    ("layer", "is_lifted", "problem"),
    [
        ("", False, "add `layer: project`"),
        (", layer: project", True, None),
        (", layer: project .fence.yaml", True, None),
        (", layer: project other/.fence.yaml", False, None),
        (", layer: policy", False, None),
        (", layer: team", False, "no layer is called 'team'"),
    ],
)
def test_an_exception_for_a_projects_rule_either_holds_or_is_reported(clean, layer, is_lifted, problem):
    clean.write(".fence.yaml", TEAM_RULE)
    clean.write(clean.config, f"schema: 2\nexceptions: [{{rule: no-make, command: make docs{layer}}}]")
    verdict = clean.check("make docs")
    assert verdict.rule == (None if is_lifted else "no-make")
    assert [problem in failure for failure in verdict.failures] == ([True] if problem else [])
    assert clean.check("make all").rule == "no-make"


def test_an_untrusted_project_lifts_its_own_rule_and_no_later_one_of_that_id(clean):
    clean.write(".fence.yaml", TEAM_RULE + "exceptions: [{rule: no-make, command: make}]")
    mine = clean.write("~/mine.yaml", TEAM_RULE)
    assert (clean.rule("make"), clean.rule("make", rules=[str(mine)])) == (None, "no-make")


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 1}', '{"version": 1, "time": "x"}', '{"version": 9}'])
def test_a_damaged_ask_hides_no_other(dirty, damage):
    code = code_of(dirty.hook("git reset --hard"))
    dirty.write(dirty.state / "asks/broken.json", damage)
    dirty.write(dirty.state / f"asks/{code}.granted", damage.replace("9", "1"))
    listing = dirty.fence("allow")
    assert (listing.returncode, code in listing.stdout, "broken.json" in listing.stderr) == (0, True, True)
    reply = dirty.hook("git reset --hard")
    assert (reply.decision, reply.notice) == ("ask", "")
    assert dirty.fence("allow", code).returncode == 0
    assert dirty.hook("git reset --hard").decision is None
