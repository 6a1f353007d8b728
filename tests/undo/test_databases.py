"""A SQLite database is saved and restored as one thing with its journals, also while an app has it open."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.undoing import destroy, undo
from support.world import UNSAVED, wait_until

FILL = "create table users(x); insert into users values (1), (2), (3); create table visits(x)"


def app(world, name="app.db", mode="wal"):
    database = sqlite3.connect(world.path(name), isolation_level=None)
    database.execute(f"pragma journal_mode={mode}")
    return closing(database)


def crash_after(world, sql, name="app.db"):
    """Leaves the journal behind, as a killed app does."""
    code = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", code, world.path(name), f"pragma journal_mode=wal; {sql}"], check=True)


def users(database):
    return database.execute("select count(*) from users").fetchone()[0]


@pytest.mark.parametrize("name", ["app.db", "state"])
@pytest.mark.parametrize("afterwards", [None, "create table other(x)"])
def test_rows_in_the_journal_come_back(clean, name, afterwards):
    crash_after(clean, FILL, name)
    destroy(clean, f"rm {name}")
    if afterwards:
        crash_after(clean, afterwards, name)
    undo(clean)
    with app(clean, name) as database:
        assert users(database) == 3


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_an_app_that_has_it_open_sees_its_rows_again(clean, mode):
    with app(clean, mode=mode) as database:
        database.executescript(FILL)
        assert "`fence undo` can bring it back" in clean.hook("sqlite3 app.db 'drop table users'").reason
        database.executescript("drop table users; insert into visits values (1)")
        saved_as = undo(clean).split()[-1]
        assert users(database) == 3
        undo(clean, saved_as)
        assert database.execute("select name from sqlite_master").fetchall() == [("visits",)]
        assert database.execute("select * from visits").fetchall() == [(1,)]


def test_a_database_that_is_kept_locked_is_left_as_it_is(clean):
    with app(clean) as database:
        database.executescript(FILL)
        clean.hook("sqlite3 app.db 'delete from users'")
        database.executescript("delete from users; begin immediate")
        done = clean.fence("undo", "--yes")
        assert (done.returncode, "locked" in done.stderr, users(database)) == (1, True, 0)
        database.execute("commit")
        undo(clean)
        assert users(database) == 3


def test_a_database_that_is_being_written_is_saved_whole(clean):
    writer = """
import sqlite3
db = sqlite3.connect("app.db")
db.executescript("pragma journal_mode=wal; pragma synchronous=off; pragma wal_autocheckpoint=5; create table t(n, pad)")
db.executemany("insert into t values (0, zeroblob(3000))", [()] * 2000)
db.commit()
open("ready", "w")
while True:
    db.execute("update t set n = n + 1, pad = randomblob(3000)")
    db.commit()
"""
    with subprocess.Popen([sys.executable, "-c", writer], cwd=clean.project) as process:
        try:
            wait_until(clean.path("ready").exists)
            assert "can bring it back" in clean.hook("rm app.db").reason
        finally:
            process.kill()
    clean.sh("rm app.db")
    undo(clean)
    with app(clean) as database:
        assert database.execute("pragma integrity_check").fetchone() == ("ok",)
        assert database.execute("select count(*), count(distinct n) from t").fetchone() == (2000, 1)


def test_a_journal_with_rows_is_part_of_the_database(clean):
    crash_after(clean, FILL)
    clean.sh("git add -f app.db; git commit -qm database")
    assert [clean.rule(f"rm app.db{ending}") for ending in ("", "-wal", "-shm")] == [UNSAVED, UNSAVED, None]
    destroy(clean, "rm app.db-wal app.db-shm")
    undo(clean)
    with app(clean) as database:
        assert users(database) == 3
    clean.sh("git commit -qam rows; touch app.db-wal")
    assert clean.rule("rm app.db app.db-wal") is None


@pytest.mark.parametrize("command", ["rm app.db", "sqlite3 app.db 'delete from users'"])
def test_a_declined_call_does_not_take_newer_rows_back(clean, command):
    with app(clean) as database:
        database.executescript(FILL)
        clean.hook(command)
        database.execute("insert into users values (4)")
        assert "seems not to have run" in undo(clean)
        assert users(database) == 4


@pytest.mark.parametrize(
    ("asked", "ran", "is_undone"),
    [
        ("update users set x = 0", "update users set x = 0", True),
        ("update users set x = 0", "update users set x = 0 where x = 1", False),
        ("drop table users", "alter table users add column y; insert into users values (6, 6, 6)", False),
    ],
)
def test_a_few_changed_rows_or_a_new_column(clean, asked, ran, is_undone):
    with app(clean) as database:
        database.executescript(
            "create table users(id, x); insert into users values (1, 1), (2, 2), (3, 0), (4, 0), (5, 0)"
        )
        clean.hook(f"sqlite3 app.db '{asked}'")
        database.executescript(ran)
        assert ("Restored" in undo(clean)) == is_undone


def test_a_diary_is_no_journal(clean):
    clean.write("travel")
    destroy(clean, "rm travel")
    clean.write("travel-journal")
    undo(clean)
    assert {"travel", "travel-journal"} <= set(os.listdir(clean.project))
