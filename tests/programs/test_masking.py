"""What a filter leaves of a secret whose value and form cannot be read."""

import pytest

from support.world import SHOWN


@pytest.mark.parametrize(
    ("pipeline", "rule"),
    [
        ("grep password", SHOWN),
        ("grep -i -e token -e stripe", SHOWN),
        ("grep '^DATABASE_URL='", SHOWN),
        ("grep -v PORT", SHOWN),
        ("grep -E 'PORT|KEY'", SHOWN),
        ("grep -E '^(PORT|NODE_ENV)='", None),
        ("grep -o 'password.*'", SHOWN),
        ("grep -oE 'sk_live_[a-z0-9]+'", SHOWN),
        ("grep -oE '[0-9a-f]{64}'", SHOWN),
        ("grep -o '^[A-Z_]*='", None),
        ("grep -o DATABASE_URL", None),
        ("grep -c password", None),
        ("grep -q password && echo set", None),
        ("grep KEY | cut -d= -f2", SHOWN),
        ("grep KEY | cut -d= -f1", None),
        ("grep KEY | wc -c", None),
        ("cut -d: -f1", None),
        ("cut -d, -f3", SHOWN),
        ("cut -d'\"' -f4", SHOWN),
        ("cut -c1-8", None),
        ("cut -c1-200", SHOWN),
        ("cut -c50-", SHOWN),
        ("sed -n '/password/p'", SHOWN),
        ("sed -n 's/^password *//p'", SHOWN),
        ("sed 's/password=.*/password=***/'", SHOWN),
        ("sed 's/=.*/=***/'", None),
        ("sed -E 's/(=.{4}).*/\\1.../'", None),
        ("awk '/password/ {print $2}'", SHOWN),
        ("awk -F= '{print $1}'", None),
        ("jq -r .data.password", SHOWN),
        ("jq keys", None),
        ("head -3", SHOWN),
        ("head -c 4", None),
        ("grep password >/dev/null", None),
        ("docker login --password-stdin", None),
    ],
)
def test_output_of_unknown_form(world, pipeline, rule):
    assert world.rule(f"vault kv get secret/app | {pipeline}") == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("echo $GITHUB_TOKEN | grep ghp_", SHOWN),
        ("echo $GITHUB_TOKEN | grep -o '^ghp_'", None),
        ("gh auth token | cut -d= -f1", SHOWN),
        ("gh auth token | cut -c1-4", None),
        ("echo token=$GITHUB_TOKEN | cut -d= -f1", None),
        ("TOKEN=$(vault kv get secret/app | grep password)", None),
        ('ALL=$(vault kv get secret/app); echo "$ALL" | grep password', SHOWN),
    ],
)
def test_one_value(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("pipeline", "rule"),
    [("grep -i stripe", SHOWN), ("sort", SHOWN), ("grep PATH", None), ("cut -d= -f1", None)],
)
def test_an_environment_that_a_vault_has_filled(world, pipeline, rule):
    assert world.rule(f"doppler run -- env | {pipeline}") == rule
