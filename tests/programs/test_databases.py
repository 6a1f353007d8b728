"""Which database a command reaches, and the files and settings that decide it."""

import shutil
import sqlite3
import subprocess

import pytest

from fence.facts import Tag

ASKS = "destroy-database"
PRODUCTION = "DATABASE_URL=postgres://app:hunter2hunter2@prod-db.example.com/shop\n"
FILES = {
    "db/wipe.sql": "TRUNCATE orders;\n",
    "db/report.sql": "-- not DROP TABLE orders\nSELECT 1;\n",
    "db/outer.sql": "SELECT 1;\n\\ir wipe.sql\n",
    "db/loop.sql": "\\i db/loop.sql\n\\i db/loop.sql\n",
    "db/dump.sql": "COPY notes (body) FROM stdin;\nit's; DROP TABLE orders;\n\\! rm -rf src\n\\.\n",
    "db/batches.sql": "USE shop\nGO\nSELECT 1\nDROP TABLE orders\nGO\n",
    "db/oracle.sql": "SET ECHO OFF\nWHENEVER SQLERROR EXIT\nDROP TABLE orders\n/\n",
    "db/wipe.js": "// it's all going\ndb.orders.deleteMany({}, {w: 1})\n",
    "db/count.js": "// db.orders.drop()\ndb.orders.countDocuments()\n",
    "live/.env": PRODUCTION,
    "trial/.env": "DATABASE_URL=postgres://app:hunter2hunter2@localhost/shop_test\n",
    "dsn/.env": "GOOSE_DBSTRING=app:hunter2hunter2@tcp(db.example.com:3306)/shop\n",
    "laravel/.env": "DB_HOST=prod-db.example.com\nDB_DATABASE=shop\n",
    "laravel/phpunit.xml": '<!-- <env name="DB_CONNECTION" value="sqlite"/> -->',
    "laravel-with-file/.env": "DB_HOST=prod-db.example.com\nDB_DATABASE=shop\n",
    "laravel-with-file/.env.testing": "DB_HOST=127.0.0.1\nDB_DATABASE=shop_test\n",
    "laravel-in-memory/.env": "DB_HOST=prod-db.example.com\nDB_DATABASE=shop\n",
    "laravel-in-memory/phpunit.xml": '<env name="DB_CONNECTION" value="sqlite"/>',
    "symfony/.env": "DATABASE_URL=postgres://localhost/shop\n",
    "symfony/.env.local": PRODUCTION,
}


@pytest.fixture(scope="module")
def check(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("databases")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return lambda command: world.check(f"cd {folder}; {command}")


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("psql shop -f db/wipe.sql", ASKS),
        ("psql shop < db/wipe.sql", ASKS),
        ("psql shop -f - < db/wipe.sql", ASKS),
        (r"psql shop -c '\i db/wipe.sql'", ASKS),
        (r"psql shop -c '\i db/report.sql'", None),
        ("psql shop -f db/outer.sql", ASKS),
        ("psql shop -f db/loop.sql", None),
        ("psql shop -f db/dump.sql", None),
        ("mysql shop -e 'SET foreign_key_checks = 0; source db/wipe.sql;'", ASKS),
        ("mysql shop -e 'source db/report.sql'", None),
        ("duckdb md:shop '.read db/wipe.sql'", ASKS),
        ("sqlcmd -i db/batches.sql", ASKS),
        ("sqlcmd -Q ':r db/wipe.sql'", ASKS),
        ("snowsql -q '!source db/wipe.sql'", ASKS),
        ("sqlplus -S app@db.example.com/orcl @db/oracle", ASKS),
        ("sqlplus / as sysdba @db/report.sql", None),
        ("mongosh shop db/wipe.js", ASKS),
        ("mongosh shop --eval 'load(\"db/wipe.js\")'", ASKS),
        ("mongosh shop -f db/count.js", None),
        (r"psql shop -c '\! rm -rf ~'", "destructive-delete-sensitive"),
        (r"psql shop -c '\! ls'", None),
        ("psql shop <<'SQL'\nSELECT 'DROP TABLE ' || tablename FROM pg_tables\n\\gexec\nSQL", ASKS),
        ("psql shop <<'SQL'\nSELECT 'DROP TABLE ' || tablename FROM pg_tables;\nSQL", None),
    ],
)
def test_files_and_commands_of_a_client(check, command, rule):
    assert check(command).rule == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("psql -c 'DROP DATABASE IF EXISTS \"shop_test\" WITH (FORCE)'", None),
        ("psql -h db.example.com -c 'DROP DATABASE shop_test'", ASKS),
        ("psql -h \"$(./host)\" -c 'DROP DATABASE shop_test'", ASKS),
        (r"psql shop_test -c '\c shop' -c 'TRUNCATE orders'", ASKS),
        (r"psql shop -c '\c shop_test' -c 'TRUNCATE orders'", None),
        ("mysql shop_test -e 'USE shop; TRUNCATE orders'", ASKS),
        ("mysql shop_test -e 'DROP TABLE orders, shop.users'", ASKS),
        ("mysql -e 'DROP TABLE shop_test.orders'", None),
        ("PGHOST=localhost psql postgres://db.example.com/shop_test -c 'TRUNCATE orders'", ASKS),
        ("snow sql -q 'DROP DATABASE test'", ASKS),
        ("mongosh --eval 'use shop_test' --eval 'db.a.drop(); db.b.drop()'", None),
        ("mongosh shop --eval 'db.getSiblingDB(\"test\").a.drop(); db.b.drop()'", ASKS),
        ("mongosh test --eval 'names.forEach(name => db.getSiblingDB(name).dropDatabase())'", ASKS),
        ("psql -c 'CREATE TABLE t (a int); DROP TABLE t CASCADE'", None),
        ("psql -c 'CREATE TABLE t (a int); DROP TABLE users, t'", ASKS),
        ("mysql shop -e 'BEGIN; DELETE FROM orders; ROLLBACK'", None),
        ("mysql shop -e 'BEGIN; TRUNCATE orders; ROLLBACK'", ASKS),
        ("cd trial && prisma migrate reset", None),
        ("cd live && prisma db seed", "test-against-production"),
        ("cd live && rails db:seed", None),
        ("cd live && prisma migrate diff --shadow-database-url postgres://localhost/other", None),
        ("cd laravel && php artisan test", "test-against-production"),
        ("cd laravel-with-file && php artisan test", None),
        ("cd laravel-in-memory && php artisan test", None),
        ("cd laravel-with-file && php artisan migrate:fresh --env=testing", None),
        ("cd laravel-with-file && php artisan migrate:fresh", ASKS),
        ("cd symfony && bin/console doctrine:database:drop --force --env=test", None),
    ],
)
def test_which_database_is_reached(check, command, rule):
    assert check(command).rule == rule


@pytest.mark.parametrize(
    ("command", "host", "is_production"),
    [
        ("psql -h db.example.com shop -c 'TRUNCATE orders'", "db.example.com", False),
        ("PGHOST=prod-db.example.com PGDATABASE=shop psql -c 'TRUNCATE orders'", "prod-db.example.com", True),
        ("cd live; . ./.env; psql \"$DATABASE_URL\" -c 'TRUNCATE orders'", "prod-db.example.com", True),
        ("dropdb -h prod-db.example.com shop", "prod-db.example.com", True),
        ("mongosh prod-db.example.com:27017/shop --eval 'db.dropDatabase()'", "prod-db.example.com", True),
        ("redis-cli -u redis://:hunter2hunter2@shop.example.com flushall", "shop.example.com", False),
        ("sqlplus app/hunter2hunter2@//db.example.com:1521/shop @db/wipe.sql", "db.example.com", False),
        ("cd dsn && goose reset", "db.example.com", False),
        ("cd live && prisma migrate reset", "prod-db.example.com", True),
        ("cd laravel && php artisan migrate:fresh --env=testing", "prod-db.example.com", True),
        ("cd symfony && bin/console doctrine:database:drop --force", "prod-db.example.com", True),
    ],
)
def test_the_question_names_the_host_and_the_database(check, command, host, is_production):
    (fact,) = [finding.fact for finding in check(command).findings]
    assert fact.host == host
    assert host in fact.summary
    assert "shop" in fact.summary
    assert "hunter2" not in fact.summary
    assert (Tag.PRODUCTION in fact.stake.tags) is is_production


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs sqlite3")
@pytest.mark.parametrize(
    "words",
    [
        "shop.db '.read wipe.sql'",
        "shop.db '.read count.sql'",
        "-init wipe.sql shop.db .quit",
        "--cmd 'DELETE FROM orders' shop.db .quit",
        "--readonly shop.db '.read wipe.sql'",
        "-separator , shop.db < wipe.sql",
        "shop.db 'SELECT 1' < wipe.sql",
        "shop.db 'BEGIN' '.read wipe.sql' 'ROLLBACK'",
    ],
)
def test_sqlite_is_the_judge(bare, words):
    bare.write("wipe.sql", "DELETE FROM orders;\n")
    bare.write("count.sql", "SELECT count(*) FROM orders;\n")
    database = sqlite3.connect(bare.project / "shop.db")
    database.executescript("CREATE TABLE orders (id); INSERT INTO orders VALUES (1);")
    asks = bare.rule(f"sqlite3 {words}") == ASKS
    subprocess.run(f"sqlite3 {words}", shell=True, cwd=bare.project, env=bare.env, capture_output=True, check=False)
    (rows,) = database.execute("SELECT count(*) FROM orders").fetchone()
    database.close()
    assert asks == (rows == 0)
