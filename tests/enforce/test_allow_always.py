"""An exception that `fence allow` writes is no wider than what the person was shown."""

import json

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
