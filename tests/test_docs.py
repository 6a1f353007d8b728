"""The manual's examples run, and its lists are whole. Run this file to rewrite the lists of rules and programs."""

import json
import re
from pathlib import Path

import pytest
import typer

from fence.cli import app
from fence.facts import KINDS, How, Owner, Tag
from fence.policy import pack, schema
from fence.policy.guard_schema import LIMIT, REQUIRE
from support import programs_page
from support.shared import CHECKOUT
from support.world import FENCE

DOCS = CHECKOUT / "docs"
RULES_PAGE, POLICIES_PAGE, TEAMS_PAGE = ((DOCS / name).read_text() for name in ("rules.md", "policies.md", "teams.md"))
SECRETS_PAGE = (DOCS / "secrets.md").read_text()
CATALOGUE_FOR_USERS = (DOCS / "catalogue.md").read_text().partition("## Writing a record")[0]


def rule_list():
    lines = ["# Built-in rules", "", "`recommended` is always on. `fence add NAME` installs any of the others."]
    for path in [CHECKOUT / "packs/recommended.yaml", *sorted((CHECKOUT / "registry/packs").iterdir())]:
        loaded = pack.load(str(path))
        lines += [
            "",
            f"## {path.stem}",
            "",
            loaded.fields["description"],
            "",
            "| Rule | Effect | About |",
            "|---|---|---|",
        ]
        lines += [f"| `{rule.id}` | {rule.effect} | {rule.description or rule.message} |" for rule in loaded.rules]
    return "\n".join(lines) + "\n"


def test_the_list_of_rules_is_current():
    assert (DOCS / "built-in-rules.md").read_text() == rule_list()


def test_the_list_of_programs_is_current():
    assert (DOCS / "programs.md").read_text() == programs_page.page()


@pytest.mark.parametrize(
    "example",
    re.findall(r"```yaml\n(.*?)```", RULES_PAGE + POLICIES_PAGE + SECRETS_PAGE + CATALOGUE_FOR_USERS, re.DOTALL),
    ids=lambda text: text.split()[2],
)
def test_examples(bare, example):
    done = bare.fence("test", bare.write(".fence.yaml", example))
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("0 passed") == ("tests:" not in example)


def test_the_teams_checks_pass_on_its_policy_and_fail_on_a_broken_one(clean):
    policy = re.findall(r"```yaml\n(.*?)```", TEAMS_PAGE, re.DOTALL)[0]
    (checks,) = re.findall(r"```sh\n(fence validate\ngit .*?)```", TEAMS_PAGE, re.DOTALL)
    clean.env["PATH"] = f"{Path(FENCE).parent}:{clean.env['PATH']}"
    clean.write(".fence.yaml", policy)
    clean.sh(f"git add -A\n{checks}")
    for broken in (policy.replace("prod-*", "live-*"), policy.replace("effect", "efect")):
        clean.write("services/.fence.yaml", broken)
        with pytest.raises(AssertionError):
            clean.sh(f"git add -A\n{checks}")


def test_every_word_of_the_schema_is_explained():
    words = [*KINDS, *How, *Tag, *Owner, *schema.MATCH.schema["properties"]]
    assert [word for word in words if f"`{word}`" not in RULES_PAGE] == []


def test_every_guard_and_limit_is_explained():
    keys = set(
        re.findall(r'"(\w+)": \{"(?:type|anyOf|enum|description)', json.dumps([REQUIRE.schema, LIMIT.schema]))
    ) - {"items", "additionalProperties"}
    assert len(keys) > 30 and [key for key in keys if not re.search(rf"[`{{ ]{key}[`:,}}]", POLICIES_PAGE)] == []


def test_every_link_leads_somewhere():
    def anchors(page):
        return {
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", page.read_text())
        }

    for page in [CHECKOUT / "README.md", *DOCS.iterdir()]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            assert anchor in {"", *anchors(page.parent / (file or page.name))}, (page.name, file, anchor)


def test_every_command_and_setting_is_explained():
    page = (DOCS / "commands.md").read_text()
    names = [*typer.main.get_command(app).commands, *schema.SETTINGS]
    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []


if __name__ == "__main__":
    (DOCS / "built-in-rules.md").write_text(rule_list())
    (DOCS / "programs.md").write_text(programs_page.page())
