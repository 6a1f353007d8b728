"""Real git is the judge: whatever a random command destroys, the hook has spoken of, and undo brings back.

`FENCE_GIT_SEEDS=0:2000` chooses the seeds.
"""

import os
import random
import shlex

import pytest

from fence.guard import Judge
from fence.hook import answering
from fence.stakes.machine import Machine
from fence.undo import plan as plans
from fence.undo import restore
from fence.undo.store import Store
from support.random_git import TEMPLATE, RandomRepository
from support.world import Reply, World

SEEDS = range(*map(int, os.environ.get("FENCE_GIT_SEEDS", "0:120").split(":")))
STAGING = ("add", "commit", "update-index")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("template"))
    world.env["GIT_ALLOW_PROTOCOL"] = "file"
    world.sh(TEMPLATE)
    yield world.home
    world.close()


def is_excused(places, words, repository):
    """The command named the file, or only replaced a staged draft with the edit that followed it."""
    project = repository.world.project
    operands = [repository.listed] if "--pathspec-from-file" in words else words[1:]
    named = {project / word for word in operands}
    if words[0] == "clean":
        named |= {path for _, path in places if path.parent in named - {project}}
    is_a_draft = words[0] in STAGING and all(kind == "index" and path.is_file() for kind, path in places)
    return is_a_draft or any(kind != "history" and path in named for kind, path in places)


def is_an_uncommitted_edit(places):
    """Staging replaces a staged draft by design, and the reflog keeps a commit that a reset leaves behind."""
    kinds = {kind for kind, _ in places}
    return "file" in kinds and "history" not in kinds


def ask_the_hook(world, command):
    request = answering.Request(
        ["claude-code"], world.envelope(command).encode(), str(world.project), world.env, "request"
    )
    reply = Reply(answering.answer(request, Judge(env=world.env)))
    assert "Fence failed" not in reply.notice and reply.decision != "deny", command
    return reply


def missing_after_undo(repository, lost):
    world = repository.world
    machine, store = Machine(str(world.project), world.env, seconds=60), Store(str(world.state / "snapshots"))
    plan = plans.newest(store, machine)
    restore.apply(plan, store, machine)
    assert plan.problems == []
    back = repository.holdings()
    return {piece: places for piece, places in lost.items() if piece not in back}


@pytest.mark.parametrize("seed", SEEDS)
def test_what_git_destroys_was_spoken_of_and_comes_back(bare, template, seed, record_property):
    repository = RandomRepository(bare, template, random.Random(seed))
    words = repository.command()
    command = shlex.join(["git", *words])
    story = f"{command}\n{repository.git('status', '-s', '--ignored').stdout.decode()}"
    before = repository.holdings()

    reply = ask_the_hook(bare, command)
    done = repository.git(*words)
    after = repository.holdings()
    lost = {piece: places for piece, places in before.items() if piece not in after}
    record_property("outcome", (command, done.returncode, len(lost), reply.decision, reply.reason))

    if not (reply.decision or reply.notice):
        assert not {piece: places for piece, places in lost.items() if not is_excused(places, words, repository)}, story
        if words[0] in STAGING:
            return
    if lost:
        missing = missing_after_undo(repository, lost)
        if words[0] in STAGING:
            missing = {piece: places for piece, places in missing.items() if not is_excused(places, words, repository)}
        assert missing == {}, story


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_sweep_is_judged_on_what_the_command_before_it_leaves(bare, template, seed, record_property):
    repository = RandomRepository(bare, template, random.Random(seed))
    steps = repository.two_commands()
    command = " && ".join(shlex.join(["git", *words]) for words in steps)
    story = f"{command}\n{repository.git('status', '-s', '--ignored').stdout.decode()}"
    before = {piece: places for piece, places in repository.holdings().items() if is_an_uncommitted_edit(places)}

    reply = ask_the_hook(bare, command)
    succeeded = all(repository.git(*words).returncode == 0 for words in steps)
    after = repository.holdings()
    lost = {piece: places for piece, places in before.items() if piece not in after}
    record_property("outcome", (command, int(not succeeded), len(lost), reply.decision, reply.reason))

    if lost:
        assert reply.decision == "ask", story
        assert missing_after_undo(repository, lost) == {}, story
