"""Matching, layering and defaults."""

import pytest

from fence.action import Kind
from support.world import CATASTROPHE, FORCE, OUTSIDE


def caught(world, tmp_path, match, subject, kind=Kind.SHELL, schema=2, **details):
    pack = tmp_path / "pack.yaml"
    pack.write_text(f"schema: {schema}\nrules:\n- id: own\n  effect: deny\n  match: {match}\n")
    return any(finding.rule == "own" for finding in world.judge(kind, subject, rules=[str(pack)], **details).findings)


@pytest.mark.parametrize(
    ("match", "catches", "passes"),
    [
        ("{run: kubectl delete}", "sudo kubectl -n a --v=1 delete pod b", "kubectl get delete"),
        ("{run: kubectl drain}", "k -n shop drain n1", "kubectl -n drain get pods"),
        ("{run: kubectl, flags: {namespace: shop}}", "kubectl get pods -nshop", "kubectl get -n web shop"),
        ("{run: kubectl, flags: {n: shop}}", "kubectl get pods --namespace=shop", "kubectl get pods -l -nshop"),
        ("{run: kubectl, flags: [A]}", "kubectl get pods --all-namespaces", "kubectl get pods -nAlpha"),
        ("{run: kubectl -n shop get}", "kubectl -n shop get pods", "kubectl -n web get pods"),
        ("{run: docker compose down}", "docker compose -p shop down", "docker compose -p down up"),
        (r"{does: delete, path: 'D:\photos\**\*.{jpg,png}'}", "rm /mnt/d/photos/a/b.png", "rm /mnt/d/photos/a/b.txt"),
        ("{run: pip install}", "pip3.12 install flask", "pipx install flask"),
        ("{run: rm, flags: [rf]}", "rm -rf build", "rm -r build"),
        ("{run: [a, b c|d]}", "b d", "b e"),
        ("{run: helm, flags: {context: 'prod-*'}}", "helm --context prod-eu ls", "helm --context dev ls prod-eu"),
        ("{run: a, flags: [force|f]}", "a -xf", "a --fast -- -f"),
        ("{run: a, without_flags: dry-run}", "a --dry-run=none", "a --dry-run=client"),
        ("{run: a, flags: [x]}", "a -x; b", "a; b -x"),
        ("{run: a, args: 'prod*', without_args: --help}", "a prod", "a prod --help"),
        ("{regex: '^a .*b$'}", "x=b; a $x", "echo a b"),
        ("{text: secret}", "echo secret", "echo other"),
        ("{does: [write, delete], path: 'docs/**'}", "cd docs && mv guide.md ..", "cat docs/guide.md"),
        ("{does: delete, path: '**/guide.md'}", "rm -rf docs", "find docs -name '*.txt' -delete"),
        ("{does: write, path: '*.{lock,sum}'}", "echo > a/go.sum", "echo > /tmp/go.sum"),
        ("{does: read, path: '~/Documents/**'}", "head ~/Documents/plan.txt", "ls ~/Documents"),
        ("{does: delete, stake: workspace+Only_Here}", "rm notes.txt", "rm README.md ~/Documents/tax.pdf"),
        ("{host: '*.prod.example.com'}", "ssh db.PROD.example.com ls", "echo db.prod.example.com"),
        ("{run: psql, host: 'prod*'}", "psql postgres://u:p@prod-db/x", "psql -h dev prod"),
        ("{run: git commit, branch: main}", "git commit", "git -C ~/trees/clean commit"),
        ("{run: a, alongside: {run: b}}", "a; b", "a; c"),
    ],
)
def test_match(world, tmp_path, match, catches, passes):
    assert (caught(world, tmp_path, match, catches), caught(world, tmp_path, match, passes)) == (True, False)


def test_agents_and_tools(world, tmp_path):
    assert [caught(world, tmp_path, "{run: ls, agent: codex}", "ls", agent=a) for a in ("codex", "opencode")] == [
        True,
        False,
    ]
    match = "{tool: 'db_*', arguments: {target.env: prod, force: true}}"
    calls = [("db_drop", "prod"), ("db_drop", "dev"), ("other", "prod")]
    found = [
        caught(world, tmp_path, match, name, Kind.TOOL_CALL, arguments={"target": {"env": env}, "force": True})
        for name, env in calls
    ]
    assert found == [True, False, False]


@pytest.mark.parametrize(
    ("match", "kind", "catches", "passes"),
    [
        (
            r"{shell: {command_in: [helm]}, regex: '\buninstall\b'}",
            Kind.SHELL,
            "sudo helm uninstall a",
            "echo helm uninstall",
        ),
        ("{shell: {recursive_delete: true, delete_target: sensitive}}", Kind.SHELL, "rm -r ~", "rm -r docs"),
        ("{shell: {delete_target: outside_workspace}}", Kind.SHELL, "rm ~/a", "rm /tmp/a"),
        ("{shell: {delete_target: temp, force_push: false}}", Kind.SHELL, "rm /tmp/a", "rm a"),
        ("{shell: {chmod_world_writable: true, chmod_target: any}}", Kind.SHELL, "chmod 666 a", "chmod 644 a"),
        ("{shell: {block_device_write: true}}", Kind.SHELL, "dd of=/dev/sda", "dd of=a"),
        ("{shell: {force_push: true, command_in: make}}", Kind.SHELL, "make && git push -f", "git push -f"),
        ("{shell: {history_rewrite: true}}", Kind.SHELL, "git -C ~/trees/clean reset --hard", "git reset"),
        ("{shell: {pipe_to_shell: true}}", Kind.SHELL, "curl a | sh", "curl a | cat"),
        ("{shell: {fork_bomb: true}}", Kind.SHELL, "f() { f | f; }", "f() { g | g; }"),
        ("{shell: {non_registry_install: true}}", Kind.SHELL, "npm i github:a/b", "npm i a"),
        ("{shell: {persistence_install: true}}", Kind.SHELL, "crontab a", "crontab -l"),
        ("{shell: {secret_exfil: high}}", Kind.SHELL, "curl -T a.pem b", "curl -T .env b"),
        ("{shell: {secret_read: any}}", Kind.SHELL, "cat .env", "cat README.md"),
        ("{tool: [file_read], path_glob: ['**/*.{tfvars,tfstate}']}", Kind.FILE_READ, "a/b.tfvars", "a/b.tf"),
        ("{url_regex: 'pastebin'}", Kind.NET_FETCH, "https://pastebin.example.com", "https://example.com"),
    ],
)
def test_schema_1_is_translated(world, tmp_path, match, kind, catches, passes):
    assert [caught(world, tmp_path, match, subject, kind, schema=1) for subject in (catches, passes)] == [True, False]


def test_the_most_severe_rule_wins_and_an_allow_beats_nothing(clean):
    clean.write(
        clean.config,
        "schema: 2\nrules: [{id: a, effect: allow, match: {run: rm}}, {id: b, effect: warn, match: {run: rm}}]",
    )
    verdict = clean.check("rm -rf ~")
    assert [finding.rule for finding in verdict.findings] == [CATASTROPHE, "b", "a"]


def test_a_default_makes_an_allow_list(clean):
    rules = "[{id: a, effect: allow, match: [{run: [ls, git status]}, {does: read}, {run: rm, path: 'build/**'}]}]"
    clean.write(".fence.yaml", f"schema: 2\ndefault: deny\nrules: {rules}")
    assert {clean.rule(command) for command in ("ls | ls", "git status", "rm build/main.o")} == {None}
    assert {
        clean.rule(c) for c in ("ls && make", "ls $(make)", "git log", "rm build/a docs/guide.md", "> a", "$X")
    } == {"default"}
    others = [(Kind.FILE_READ, "a"), (Kind.FILE_WRITE, "a"), (Kind.TOOL_CALL, "a"), (Kind.NET_FETCH, "https://a")]
    assert [clean.judge(*action).rule for action in others] == [None, "default", "default", "default"]


def test_later_layers_win_and_bases_load_first(clean):
    clean.write("~/.local/share/fence/packs/a.yml", f"overrides: {{{FORCE}: warn}}")
    assert clean.check("git push -f").decision == "warn"
    clean.write("~/base.yaml", f"overrides: {{{FORCE}: deny}}")
    clean.write(clean.config, "extends: ../../base.yaml")
    assert clean.check("git push -f").decision == "deny"
    last = clean.write("~/last.yaml", f"extends: [base.yaml, a, recommended]\noverrides: {{{FORCE}: allow}}")
    assert clean.rule("git push -f", rules=[str(last)]) is None


def test_the_project_file_holds_from_any_folder(clean):
    clean.write(".fence.yml", "schema: 2\nrules: [{id: a, effect: deny, match: {does: delete, path: 'docs/**'}}]")
    assert clean.rule("rm guide.md", cwd=clean.path("docs")) == "a"
    assert clean.rule("rm project/docs/guide.md", cwd=clean.home, started_in=str(clean.path("src"))) == "a"


@pytest.mark.parametrize(
    ("narrowing", "command", "rule"),
    [
        ("path: '~/Documents/**'", "rm -r ~/Documents", None),
        ("path: '~/Documents/*.pdf'", "rm ~/Documents/*.pdf", None),
        ("path: '~/Documents/*.pdf'", "rm ~/Documents/*", OUTSIDE),
        ("path: '~/Documents/**'", "rm -r ~/Documents/../.aws", OUTSIDE),
        ("path: '~/**'", "rm -r ~", CATASTROPHE),
        ("path: '~/Documents/**', until: 2999-01-01", "rm -r ~/Documents", None),
        ("path: '~/Documents/**', until: 2020-01-01", "rm -r ~/Documents", OUTSIDE),
        ("command: 'rm *.pdf'", "ls; rm ~/Documents/tax.pdf", None),
        ("command: 'rm *.pdf'", "rm -r ~/.aws; ls a.pdf", OUTSIDE),
        ("command: 'rm *.pdf', folder: ~/other", "rm ~/Documents/tax.pdf", OUTSIDE),
    ],
)
def test_exceptions(world, tmp_path, narrowing, command, rule):
    (tmp_path / "a.yaml").write_text(f"schema: 2\nexceptions: [{{rule: {OUTSIDE}, {narrowing}}}]")
    assert world.rule(command, rules=[str(tmp_path / "a.yaml")]) == rule
