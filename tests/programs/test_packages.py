"""Package managers: what they install, and what they run."""

import json

import pytest

from fence.facts import Run
from support.world import SHOWN, UNSAVED, World

UNCHECKED = "install-from-non-registry-source"
PRODUCTION = "postgres://app:pw@prod-db.example.com/shop"
SCRIPTS = {
    "tidy": "turbo run tidy",
    "test": "pytest",
    "test:own": "./check",
    "test:safe": "DATABASE_URL=sqlite:// ./check",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("packages")).commit_project().add_unsaved_work()

    def manifest(folder, **fields):
        world.write(f"{folder}/package.json", json.dumps(fields))

    manifest(".", name="@shop/web_ui", workspaces=["apps/*"], scripts=SCRIPTS)
    manifest("apps/api", name="@shop/api", scripts={"tidy": "rm -rf ../../src"})
    manifest("apps/site", name="site", scripts={"tidy": "rm -rf dist"})
    world.write(".env.live", f"DATABASE_URL={PRODUCTION}\n")
    world.write(".env.test", "DATABASE_URL=postgres://localhost/shop_test\n")
    yield world
    world.close()


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("npm i ./shop-web-ui-1.0.0.tgz", None),
        ("cd /tmp && npm i /tmp/shop-web-ui-1.0.0.tgz", None),
        ("npm i apps/api/shop-api-0.1.0.tgz", None),
        ("npm pack && npm i -g ./*.tgz", None),
        ("python -m build -o /tmp/out && pip install /tmp/out/a-1.0-py3-none-any.whl", None),
        ("npm i ./other-1.0.0.tgz", UNCHECKED),
        ("npm i https://example.com/dist/shop-web-ui-1.0.0.tgz", UNCHECKED),
        ("curl -o dist/a.whl https://example.com/a.whl && pip install dist/a.whl", UNCHECKED),
        ("pip install -e git+https://example.com/a", UNCHECKED),
        ("pip install -f http://example.com/wheels a", UNCHECKED),
        ("export npm_config_registry=http://example.com; npm ci", UNCHECKED),
        ("export npm_config_registry=https://example.com; npm ci", None),
    ],
)
def test_sources(repository, command, rule):
    assert repository.rule(command) == rule


def test_an_index_that_the_person_has_set_is_their_choice(repository):
    assert repository.rule("pip install a", env={"PIP_INDEX_URL": "http://example.com/simple"}) is None


def test_the_ask_names_the_host_of_an_index(repository):
    reason = repository.check("pip install -i http://me:hunter2@example.com/simple a").reason
    assert "from example.com over plain HTTP" in reason


@pytest.mark.parametrize(
    ("command", "started"),
    [
        ("npm create vite@latest . -- --template vue", "create-vite . --template vue"),
        ("npm init -y vite app --force", "create-vite app"),  # npm keeps the flags before `--`.
        ("npm init @shop/app@2 x", "@shop/create-app x"),
        ("npm init @shop@2 x", "@shop/create x"),
        ("pnpm create create-vite . --overwrite", "create-vite . --overwrite"),
        ("yarn create next-app . --help", "create-next-app . --help"),
        ("bun create vite . --overwrite", "create-vite . --overwrite"),
    ],
)
def test_create(repository, command, started):
    last = [fact.run for fact in repository.check(command).facts if isinstance(fact, Run)][-1]
    assert " ".join([last.called_as or last.program, *last.words]) == started


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("npm run tidy", UNSAVED),
        ("npm run tidy -w @shop/api", UNSAVED),
        ("npm run tidy -w apps/site", None),
        ("pnpm -r tidy", UNSAVED),
        ("pnpm --filter api... run tidy", UNSAVED),
        ("pnpm --filter site tidy", None),
        ("yarn workspace @shop/api tidy", UNSAVED),
        ("turbo run tidy --filter=site", None),
        ("turbo run tidy --dry-run=json", None),
    ],
)
def test_workspaces(repository, command, rule):
    assert repository.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "is_production"),
    [
        ("uv run --env-file .env.live pytest", True),
        ("uv run --env-file .env.live --env-file .env.test pytest", False),
        ("DATABASE_URL=sqlite:// uv run --env-file .env.live pytest", False),
        ("dotenv -e .env.live -e .env.test -- pytest", True),
        ("dotenv -c live -- pytest", True),
        ("dotenv -e .env.live -v DATABASE_URL=sqlite:// -- pytest", False),
        ("dotenvx run -f .env.test -f .env.live -- pytest", False),
        ("dotenvx run -f .env.test -f .env.live --overload -- pytest", True),
        ("DATABASE_URL=sqlite:// env-cmd -f .env.live npm test", True),
        ("dotenv -e .env.live -- true; pytest", False),
    ],
)
def test_a_loaded_file_decides_the_database(repository, command, is_production):
    assert (repository.rule(command) is not None) == is_production


@pytest.mark.parametrize(("script", "count"), [("test", 1), ("test:own", 1), ("test:safe", 0)])
def test_a_test_script_is_reported_once_and_may_choose_its_database(repository, script, count):
    assert len(repository.check(f"DATABASE_URL={PRODUCTION} npm run {script}").findings) == count


def test_a_loaded_secret_is_still_one(repository):
    assert repository.rule("dotenv -- sh -c 'echo $API_KEY'") == SHOWN
    assert repository.rule("dotenv -- sh -c 'echo $PORT'") is None
