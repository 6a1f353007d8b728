"""When a call's budget runs out, what was found stands, the rest is asked about, and the call is recorded."""

import json

import pytest

from fence.enforce import before_a_call
from fence.enforce.terms import Abandoned
from fence.guard import Judge
from fence.hook import answering
from fence.policy.engine import Engine
from fence.programs import files
from fence.shell import globs
from fence.stakes import survey
from fence.system import budget
from support.world import CATASTROPHE, DISCARD, Reply


def request_for(world, command, **details):
    envelope = world.envelope(command).encode()
    return answering.Request(["claude-code"], envelope, str(world.project), world.env, "request", **details)


def decisions(world):
    return [record["decision"] for record in json.loads(world.fence("log", "--output", "json").stdout)]


@pytest.fixture
def wide(clean):
    for number in range(400):
        clean.write(f"tree/{number}/a.txt")
        clean.write(f"flat/{number}.txt")
    return clean


@pytest.mark.parametrize(
    "command",
    [
        "for a in 1 2 3; do rm -f tree/**/$a.tmp; done",
        "mv flat/* docs/",
        "cp tree/*/a.txt docs/",
        "truncate -s0 flat/*",
        "find tree -name x -delete",
    ],
)
def test_every_look_draws_on_the_one_budget(wide, monkeypatch, command):
    assert wide.rule(command) is None
    monkeypatch.setattr(budget, "MOST_ENTRIES", 300)
    assert wide.check(command).decision == "ask"
    assert wide.rule(f"{command}; rm -rf ~") == wide.rule(f"{command}; bash -c 'rm -rf {wide.root}/h*'") == CATASTROPHE


def test_every_file_that_a_large_move_lands_on_is_seen(clean):
    for number in range(700):
        clean.write(f"flat/{number:03}.txt")
    clean.write("~/Documents/699.txt", "only copy")
    assert "~/Documents/699.txt" in clean.check("mv flat/* ~/Documents/").reason


def test_a_partial_count_says_so(wide, monkeypatch):
    assert "; 400 exist nowhere else" in wide.check("rm flat/*").reason
    monkeypatch.setattr(survey, "MOST_ENTRIES", 500)
    reason = wide.check("rm -r tree/*").reason
    assert "; at least " in reason and "400 exist" not in reason


def test_an_edited_file_is_not_said_to_exist_nowhere_else(world):
    assert world.check("rm src/app.py").reason.startswith("Deletes src/app.py, with its uncommitted changes (+1).")


def hang(*_, **__):
    while True:
        pass


@pytest.mark.parametrize(("first", "decision"), [("rm -rf ~", "deny"), ("true", "ask")])
@pytest.mark.parametrize("stage", ["following", "matching", "approving"])
def test_a_stage_that_hangs_drops_no_finding_and_no_record(clean, monkeypatch, stage, first, decision):
    clean.check("rm -rf ~; truncate -s0 x")  # Importing is not what is cut short here.
    if stage == "following":
        monkeypatch.setattr(files, "_is_no_larger", hang)
    elif stage == "approving":
        monkeypatch.setattr(before_a_call, "_with_limits", hang)
    else:
        monkeypatch.setattr(Engine, "_of_defaults", lambda *_: iter(hang, None))
    request = request_for(clean, f"{first}; truncate -s0 x")
    assert Reply(answering.answer_in_time(request, request.judge(), seconds_waited=6.5)).decision == decision
    assert decisions(clean) == [decision]


def test_an_attempt_that_was_given_up_leaves_no_record(clean):
    with pytest.raises(Abandoned):
        answering.answer(request_for(clean, "rm -rf ~", is_awaited=lambda: False), Judge(env=clean.env))
    assert not (clean.state / "audit.jsonl").exists()


def test_the_last_record_of_a_call_is_the_reply_that_was_given(clean):
    for _ in range(2):
        answering.answer(request_for(clean, "git reset --hard"), Judge(env=clean.env))
    clean.write("README.md", "edited meanwhile")
    answering.answer(request_for(clean, "git reset --hard"), Judge(env=clean.env))
    assert [json.loads(line)["decision"] for line in (clean.state / "audit.jsonl").open()] == ["allow", "ask"]


def test_a_glob_too_wide_to_expand_still_takes_only_what_it_matches(wide, monkeypatch):
    monkeypatch.setattr(globs, "MOST_MATCHES", 100)
    assert wide.rule("rm -f tree/**/*.tmp") is None
    assert "; 111 exist nowhere else" in wide.check("rm -r tree/**/1*/a.txt").reason


def test_with_a_git_that_does_not_answer_only_what_discards_is_asked_about(dirty):
    dirty.write("~/broken/git", "#!/bin/sh\nexit 1\n").chmod(0o755)
    env = {"PATH": f"{dirty.home}/broken"}
    everyday = "git add -A; git commit -am a; git stash; git switch unmerged; git checkout main; git merge x; git pull; git reset"
    assert (dirty.rule(everyday, env=env), dirty.rule("git reset --hard", env=env)) == (None, DISCARD)
