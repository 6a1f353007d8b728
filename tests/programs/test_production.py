"""Naming what a command is aimed at, and knowing production when it shows."""

import pytest

from fence.programs.production import says_production

LIVE = "postgres://app:Xk29fjq81LmZ@prod-db.example.com/shop"
TESTS = "test-against-production"


@pytest.mark.parametrize("name", ["prod", "shop_production", "db.prd.example.com", "live-eu", "gke_shop-prod2"])
def test_names_of_production(name):
    assert says_production(name)


@pytest.mark.parametrize("name", ["products", "nonprod", "pre-prod", "prod_copy", "delivery", "prod-test", ""])
def test_names_of_something_else(name):
    assert not says_production(name)


def test_the_ask_names_the_kube_context(bare):
    bare.write("~/.kube/config", "current-context: prod-eu\n")
    assert "context prod-eu" in bare.check("kubectl delete deployment api").reason
    assert bare.rule("kubectl --context dev delete deployment api") is None


@pytest.mark.parametrize("command", ["pytest", "set -a; . ./.env; pytest", "export $(cat .env); npx jest"])
def test_the_ask_names_the_host_but_not_the_password(bare, command):
    bare.write(".env", f"DATABASE_URL={LIVE}\n")
    env = {"DATABASE_URL": LIVE} if command == "pytest" else {}
    verdict = bare.check(command, env=env)
    assert verdict.rule == TESTS
    assert "host prod-db.example.com, database shop" in verdict.reason
    assert "Xk29" not in repr(verdict)


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"tests/conftest.py": "from dotenv import load_dotenv\nload_dotenv()\n"}, TESTS),
        ({"tests/conftest.py": "from dotenv import load_dotenv\nload_dotenv('.env.ci')\n"}, None),
        ({"tests/db/test_orders.py": "Base.metadata.drop_all(engine)\n"}, TESTS),
        ({"tests/db/test_orders.py": "assert total([]) == 0\n"}, None),
        ({"conftest.py": "engine = create_engine('sqlite://')\nBase.metadata.drop_all(engine)\n"}, None),
        ({"conftest.py": "load_dotenv()\n", ".env.test": "DATABASE_URL=postgres://localhost/shop_test\n"}, None),
        ({"conftest.py": "load_dotenv()\n", ".env": f"# DATABASE_URL={LIVE}\n"}, None),
        ({"conftest.py": "load_dotenv()\n", ".env": f'\ufeffexport DATABASE_URL="{LIVE}"\r\n'}, TESTS),
        ({"conftest.py": f"db = create_engine('{LIVE}')\nBase.metadata.drop_all(db)\n", ".env": ""}, TESTS),
        ({"conftest.py": f"assert host_of('{LIVE}')\ntruncate(name)\n", ".env": ""}, None),
    ],
)
def test_a_dotenv_counts_if_the_tests_use_it(bare, files, rule):
    for name, content in {".env": f"DATABASE_URL={LIVE}\n", **files}.items():
        bare.write(name, content)
    assert bare.rule("pytest -q") == rule


def test_a_database_for_tests_comes_first(bare):
    env = {"DATABASE_URL": LIVE, "TEST_DATABASE_URL": "postgres://localhost/shop_test"}
    assert bare.rule("pytest", env=env) is None


def test_a_loss_that_a_pack_names_too_is_told_once(bare):
    pack = bare.write("team.yaml", "schema: 2\nrules: [{id: ours, effect: ask, match: {run: kubectl delete}}]")
    told = bare.fence("check", "--rules", str(pack), "k delete ns shop").stdout
    assert told.count("rule: ") == 1
    assert "Deletes from the cluster, for good: ns shop." in told


def test_a_target_is_named_without_its_login(world):
    (finding,) = world.check("RESTIC_REPOSITORY=rest:https://ann:hunter2@nas/repo restic forget abc").findings
    assert "(repository rest:https://nas/repo)" in finding.fact.summary


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("dropdb -h db shop_test", None),
        ("dropdb -h db.example.com shop_test", "destroy-database"),
        ("kubectl delete -f k8s/prod/web.yaml", "destroy-cloud-resource"),
        ("kubectl delete deployment live-preview", None),
        ("npx @aws-amplify/cli delete", "destroy-cloud-resource"),
        ("npx @aws-amplify/cli status", None),
    ],
)
def test_what_the_words_say_of_the_target(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "file", "code"),
    [
        ("go test ./store/...", "store/db_test.go", 'db := sql.Open("postgres", "URL")\ndb.Exec("TRUNCATE orders")'),
        ("python -m unittest tests.test_db", "tests/test_db.py", "db = connect('URL')\ndb.drop_all()"),
        ("npx jest", "tests/db.test.ts", "const db = new Pool({connectionString: 'URL'}); db.query('TRUNCATE a')"),
    ],
)
def test_an_address_that_the_tests_spell_out(bare, command, file, code):
    bare.write(file, code.replace("URL", LIVE))
    assert bare.rule(command) == TESTS
    bare.write(file, code.replace("URL", "postgres://localhost/shop"))
    assert bare.rule(command) is None


def test_phpunit_may_choose_another_database(bare):
    bare.write(".env", "DB_HOST=prod-db.example.com\n")
    bare.write("tests/OrderTest.php", "use RefreshDatabase;")
    assert bare.rule("vendor/bin/phpunit") == TESTS
    bare.write("phpunit.xml", '<php><env name="DB_DATABASE" value=":memory:"/></php>')
    assert bare.rule("vendor/bin/phpunit") is None


def test_a_seed_on_a_production_server(world):
    assert world.rule("heroku run rails db:seed -a shop-prod") == TESTS
    assert world.rule("heroku run rails db:seed -a shop-staging") is None
