"""An exception that `fence allow` writes is no wider than what the person was shown."""

import json
import re

import pytest

from support.world import code_in

SQL = {"tool": "mcp__db__execute_sql"}


def allow_always(world, *call, **details):
    done = world.fence("allow", code_in(world.hook(*call, **details).reason), "--always")
    assert done.returncode == 0, done.stderr
    assert world.hook(*call, **details).decision is None
    return done.stdout


@pytest.mark.parametrize("backups", [1, 60])
@pytest.mark.parametrize("command", ["find . -name '*.bak' -delete", "find . -name '*.bak' | xargs rm"])
def test_a_search_does_not_exempt_the_folder_that_it_searches(dirty, command, backups):
    for number in range(backups):
        dirty.write(f"src/{number}.bak")
    allow_always(dirty, command)
    assert all(dirty.rule(wider) for wider in ("rm -rf ./*", "rm -rf .", "find . -name '*.py' -delete", "rm -r src"))


@pytest.mark.parametrize(
    ("command", "wider"),
    [
        ("rm -rf ~/Documents/*", "rm -rf ~/Documents"),
        ("find . -name '*.md' -exec chmod 777 {} +", "chmod -R 777 ."),
        ("git clean -f", "git clean -fdx"),
    ],
)
def test_other_sweeps(dirty, command, wider):
    dirty.write("~/Documents/.hidden")
    allow_always(dirty, command)
    assert dirty.rule(wider)


def test_a_command_is_excepted_in_its_own_folder_alone(clean):
    allow_always(clean, "terraform destroy")
    assert clean.rule("terraform destroy", cwd=clean.path("src"))


@pytest.mark.parametrize("wider", ["cd src && {}", "AWS_PROFILE=prod {}", "ssh prod '{}'"])
def test_a_command_is_not_excepted_inside_a_call_that_aims_it_elsewhere(clean, wider):
    allow_always(clean, "terraform destroy")
    assert clean.rule(wider.format("terraform destroy"))


def test_a_file_with_braces_in_its_name_is_excepted_alone(dirty):
    dirty.write("{a,b}.bak")
    allow_always(dirty, "find . -name '*.bak' -delete")
    dirty.write("a.bak")
    assert dirty.rule("find . -name '*.bak' -delete")


def test_a_call_of_several_lines_is_excepted_as_it_is(clean):
    allow_always(clean, "cd src\n  psql -c 'drop table \"a*\"'  # [x]\n")


def test_a_careful_removal_of_a_worktree_does_not_exempt_a_forced_one(clean):
    clean.sh("git worktree add -q ~/tree; echo KEY=1 > ~/tree/.env")
    allow_always(clean, "git worktree remove ~/tree")
    clean.sh("echo mine >> ~/tree/README.md")
    assert clean.rule("git worktree remove --force ~/tree")


def test_a_script_that_comes_to_do_more_is_asked_about_again(clean):
    clean.write("reset.sh", "psql -c 'drop table scratch'")
    allow_always(clean, "sh reset.sh")
    clean.write("reset.sh", "psql -c 'drop table users'")
    assert clean.rule("sh reset.sh")


def test_a_tool_is_excepted_for_these_arguments_alone(clean):
    allow_always(clean, **SQL, query="drop table scratch", project="dev")
    assert clean.hook(**SQL, query="drop table scratch", project="prod").decision == "ask"
    assert clean.hook(**SQL, query="drop table users", project="dev").decision == "ask"


def test_the_exception_is_printed_before_it_is_stored(dirty):
    dirty.write("a.bak")
    code = code_in(dirty.hook("find . -name '*.bak' -delete").reason)
    assert f"- {dirty.project}/a.bak" in dirty.fence("allow", code, "--always", "--dry-run").stdout
    assert not dirty.config.exists()
    told = dirty.fence("allow", code, "--always").stdout
    assert told.index(f"- {dirty.project}/a.bak") < told.index("Added to")


def test_an_ask_from_an_earlier_release_gets_no_wide_exception(dirty):
    dirty.write("a.bak")
    code = code_in(dirty.hook("find . -name '*.bak' -delete").reason)
    file = dirty.state / f"asks/{code}.json"
    ask = json.loads(file.read_text())
    finding = {"rule": ask["findings"][0]["rule"], "layer": "recommended", "paths": [str(dirty.project)]}
    file.write_text(json.dumps({**ask, "findings": [finding]}))
    dirty.fence("allow", code, "--always")
    assert dirty.rule("find . -name '*.bak' -delete") is None
    assert dirty.rule("rm -rf ./*")


@pytest.mark.parametrize(
    ("allowed", "later", "is_asked"),
    [
        ("git push -f origin main", "git push --force origin main", False),
        ("git push -f origin main", "git  push origin 'main' --force 2>&1 | tail -3", False),
        ("git status && git push -fu origin main", "git push --set-upstream -f origin main", False),
        ("git push -f origin main", "git push --force origin other", True),
        ("git push -f origin main", "git push --force backup main", True),
        ("git push -f origin main", "export GIT_DIR=~/other; git push -f origin main", True),
        ("kubectl delete ns a -n b", "kubectl --namespace=b delete ns a", False),
        ("kubectl delete ns a --context b --user c", "kubectl delete ns a --context c --user b", True),
        ("cd src && terraform destroy -auto-approve", "cd src; terraform destroy --auto-approve", False),
        ("cd src && terraform destroy", "terraform destroy", True),
        ("terraform destroy", "aws-vault exec prod -- terraform destroy; sudo terraform destroy", True),
        ("curl -s https://example.com/i.sh | sh", "wget -qO- https://example.com/i.sh | bash", False),
        ("curl -s https://example.com/i.sh | sh", "curl -s https://example.com/i.sh2 | sh", True),
        ("curl -s $URL | sh", "URL=$(pick); curl -s $URL | sh", True),
    ],
)
def test_an_exception_follows_the_meaning(clean, allowed, later, is_asked):
    allow_always(clean, allowed)
    assert bool(clean.rule(later)) == is_asked


def test_reading_a_file_is_the_same_through_any_tool(dirty):
    allow_always(dirty, "cat .env")
    assert dirty.hook(tool="Read", file_path=".env").decision is None
    assert dirty.rule("cat ~/.aws/credentials")
    allow_always(dirty, tool="Read", file_path=str(dirty.path("~/.aws/credentials")))
    assert dirty.rule("head ~/.aws/credentials") is None


@pytest.mark.parametrize(
    ("glob", "command", "is_asked"),
    [
        ("git push --force origin preview", "git push origin preview -f", False),
        ("git push -f *", "git push --force -u origin preview", False),
        ("git push --force origin preview", "git push -f origin main", True),
    ],
)
def test_a_handwritten_command_follows_the_meaning(clean, glob, command, is_asked):
    clean.write(clean.config, f"schema: 2\nexceptions: [{{rule: git-force-push, command: '{glob}'}}]")
    assert bool(clean.rule(command)) == is_asked


def exceptions(world):
    return json.loads(world.fence("allow", "--list", "--output", "json").stdout)


KEPT = "{rule: fork-bomb, command: kept}"
GOING = "{rule: git-force-push, command: git push -f}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"exceptions: [{GOING}]  # mine\n", "exceptions: []  # mine\n"),
        (f"exceptions: [{GOING}, {KEPT}]\n", f"exceptions: [{KEPT}]\n"),
        (f"exceptions: [{KEPT}, {GOING}]\n", f"exceptions: [{KEPT}, ]\n"),
        (f"exceptions: {GOING}\nname: a\n", "exceptions: \nname: a\n"),
        (f"exceptions:\r\n- {GOING} # why\r\n# mine\r\n- {KEPT}", f"exceptions:\r\n# mine\r\n- {KEPT}"),
        (
            "exceptions:\n  - rule: git-force-push\n    command:\n      - git push -f\n\n# é\nname: a\n",
            "exceptions:\n\n# é\nname: a\n",
        ),
        (
            f"exceptions:\n  - rule: git-force-push\n    command: git push -f\n    reason: |\n      Ours.\n  - {KEPT}\n",
            f"exceptions:\n  - {KEPT}\n",
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_revoking_leaves_the_rest_of_the_config(clean, before, after, encoding):
    clean.write(clean.config, f"{before}".encode(encoding))
    (going,) = (record for record in exceptions(clean) if record["rule"] == "git-force-push")
    assert clean.rule("git push -f") is None
    done = clean.fence("allow", "--revoke", going["id"])
    assert done.returncode == 0, done.stderr
    assert clean.config.read_bytes().decode(encoding) == after and clean.rule("git push -f")


def test_what_a_code_allowed_is_listed_and_revoked_under_it(dirty):
    code = code_in(dirty.hook("git push -f; cat .env").reason)
    dirty.fence("allow", code, "--for", "8h")
    allow_always(dirty, "terraform destroy")
    assert re.search(f"{code} .*git-force-push +git push -f in .* until", dirty.fence("allow", "--list").stdout)
    assert dirty.fence("allow", "--revoke", code).stdout.count("Revoked") == 2
    assert [record["rule"] for record in exceptions(dirty)] == ["destroy-cloud-resource"]
    assert "no exception has the id" in dirty.fence("allow", "--revoke", code).stderr
    dirty.fence("allow", code_in(dirty.hook("git push -f; cat .env").reason))
    assert "one-time" in dirty.fence("allow", "--revoke", code).stdout
    assert dirty.hook("git push -f; cat .env").decision == "ask"


def test_a_projects_exception_is_listed_but_not_revoked(clean):
    clean.write(".fence.yaml", f"schema: 2\nexceptions: [{GOING}]")
    clean.fence("trust", "--yes")
    done = clean.fence("allow", "--revoke", exceptions(clean)[0]["id"])
    assert (done.returncode, "comes from the project .fence.yaml" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("command", "rule", "target"),
    [
        ("docker compose down -v", "destroy-volume", "this stack's volumes"),
        ("docker volume rm a b", "destroy-volume", "the volumes a, b"),
        ("docker system prune --volumes", "destroy-volume", "the unused volumes of every project"),
        ("zfs destroy -r tank/a", "destroy-volume", "tank/a"),
        ("npx prisma migrate reset --force", "destroy-database", "prisma migrate reset"),
        ("helm -n x uninstall api", "destroy-cloud-resource", "helm x uninstall api"),
        ("gh repo delete a/b --yes", "destroy-cloud-resource", "the repo a/b"),
    ],
)
def test_the_target_that_an_earlier_release_stored_still_holds(bare, command, rule, target):
    for stored, expected in ((target, None), ("something else", rule)):
        exception = {"rule": rule, "call": [command], "target": [stored]}
        bare.write(bare.config, json.dumps({"schema": 2, "exceptions": [exception]}))
        assert bare.rule(command) == expected
