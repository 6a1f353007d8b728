"""An agent and a person do random things to files and to git, while the real resident is killed now and then.

`FENCE_CHECKPOINT_SEEDS=0:300` chooses the seeds.
"""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from fence.policy.settings import Settings
from fence.review.undoing import Undoing
from fence.stakes.machine import Machine
from fence.system.folders import PACKAGE
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.keeper import Keeper
from fence.undo.checkpoints.limits import Limits
from fence.undo.checkpoints.occasion import Occasion
from fence.undo.checkpoints.steps import net_repositories
from fence.undo.checkpoints.tree import is_in_git_folder
from fence.undo.contents import Contents
from fence.undo.plan import made_up
from fence.undo.saved_items import Items
from fence.undo.store import Store
from support.acting import Actor, files_in

SEEDS = range(*map(int, os.environ.get("FENCE_CHECKPOINT_SEEDS", "0:8").split(":")))
NAMES = ["a", "b c", "src", "docs", "README.md", "app.py", ".env", "data.db", "ünï\n"]
NOT_COVERED = (".git", "node_modules", "dist", "build")
ON_FILES = [
    'mkdir -p "$(dirname "$A")"; { seq 9; echo $TOKEN; } > "$A"',
    'echo $TOKEN >> "$OLD"',
    'echo $TOKEN >> "$OLD"',
    'sed -i "1i $TOKEN" "$OLD"',
    'rm -rf "$OLD"',
    'rm -rf "$FOLDER"',
    ': > "$OLD"',
    'chmod 751 "$OLD"',
    'chmod 750 "$FOLDER"',
    'mkdir -p "$A"',
    'mv -T "$OLD" "$A"',
    'mv -T "$FOLDER" "$A"',
    'mv "$FOLDER" ~/aside$TOKEN; echo $TOKEN > ~/aside$TOKEN/new; mv -T ~/aside$TOKEN "$A"',
    'cp -RT "$FOLDER" "$A"',
    'rm -rf "$A"; ln -s "/nowhere/$TOKEN" "$A"',
    'rm "$OLD"; mkdir "$OLD"; echo $TOKEN > "$OLD/a"',
    "mkdir -p many node_modules; for n in $(seq 80); do echo $n $TOKEN > many/$n; done; echo x > node_modules/$TOKEN",
]
ON_GIT = [
    "git add -A",
    'git add "$OLD"',
    "git commit -qam $TOKEN",
    "git add -A; git commit -qm $TOKEN",
    "git reset -q",
    "git reset -q --hard",
    "git reset -q --hard HEAD~1",
    "git clean -qfd",
    "git stash -q",
    "git stash -qu",
    "git stash pop -q",
    "git stash drop -q",
    "git switch -qc $TOKEN",
    "git switch -q main",
    "git reflog expire --expire-unreachable=now --all; git gc -q --prune=now",
    "rm -rf .git; git init -q; git add -A; git commit -qm $TOKEN",
]


class ThroughTheResident(Actor):
    def __init__(self, world, choices):
        super().__init__(world)
        self.choices = choices

    def deliver(self, envelope):
        """Some kills land in the middle of the call, which the client then judges itself."""
        killer = threading.Timer(self.choices.uniform(0, 0.03), self.kill, [self.world.resident()])
        if self.choices.random() < 0.06:
            killer.start()
        words = [sys.executable, "-I", "-S", f"{PACKAGE}/client.py", "claude-code"]
        done = subprocess.run(words, input=envelope, cwd=self.world.project, env=self.world.env, capture_output=True)
        if killer.is_alive():
            killer.join()
        return done.stdout.decode()

    @staticmethod
    def kill(resident):
        if resident:
            with suppress(ProcessLookupError):
                os.kill(resident["pid"], signal.SIGKILL)


class Story:
    def __init__(self, world, seed):
        self.world, self.choices = world, random.Random(seed)
        self.agent = ThroughTheResident(world, random.Random(seed))
        self.store = Store(str(world.state / "snapshots"))
        self.machine = Machine(str(world.project), world.env, seconds=600)
        self.told, self.checkpoints, self.persons_lines = [], [], {}
        self.agent.prompt()
        world.wait_for_resident()

    def files(self):
        return files_in(self.world.project, without=NOT_COVERED)

    def index(self):
        return self.world.sh("git rev-parse -q --verify HEAD || true; git ls-files --stage")

    def do_something(self):
        """Whatever fails, fails."""
        present = {name: content for name, (_, content) in sorted(self.files().items()) if name != ".gitignore"}
        variables = {
            "TOKEN": f"token{len(self.told)}x",
            "A": "/".join(self.choices.choices(NAMES, k=self.choices.randint(1, 3))),
            "OLD": self.choices.choice([name for name in present if isinstance(present[name], bytes)] or ["a"]),
            "FOLDER": self.choices.choice([name for name in present if present[name] is None] or ["a"]),
        }
        script = self.choices.choice(ON_GIT if self.choices.random() < 0.35 else ON_FILES)
        subprocess.run(
            ["bash", "-c", script], cwd=self.world.project, env=self.world.env | variables, capture_output=True
        )
        self.told.append((script, [value for name, value in variables.items() if f"${name}" in script]))
        return variables["TOKEN"].encode()

    def agent_acts(self):
        started = time.time()
        call = self.agent.start()
        self.checkpoints.append((started, self.journal().last_number, self.files(), self.index()))
        self.told.append("the agent:")
        for _ in range(self.choices.randint(1, 2)):
            self.do_something()
        self.agent.end(call)
        assert self.covered(self.journal().tree) == self.covered(self.scanned()), str(self.told)

    def person_acts(self):
        self.told.append("the person:")
        before = self.files()
        token = self.do_something()
        for name, (_, content) in self.files().items():
            if isinstance(content, bytes) and token in content:
                self.persons_lines[name, token] = True
        now = self.files()
        for name, line in self.persons_lines:
            if holds(before, name, line) and not holds(now, name, line):
                self.persons_lines[name, line] = False

    def journal(self):
        journal = Journal.of(self.store, str(self.world.project))
        journal.catch_up()
        return journal

    def scanned(self):
        """By a keeper that knows nothing."""
        store = Store(str(self.world.root / "scratch store"))
        keeper = Keeper(store, str(self.world.project))
        keeper.look(Occasion(store, self.machine, Limits.of(Settings()), time.monotonic() + 600))
        return keeper.tree

    @staticmethod
    def covered(tree):
        entries = {path: (entry.type, entry.mode, entry.blob or entry.content) for path, entry in tree.entries()}
        return entries, {root: record.state for root, record in tree.repositories.items()}

    def stored_at(self, number):
        """The files as the checkpoint after that step has them, with their stored bytes."""
        journal = self.journal()
        later = journal.steps(after=number)
        entries = dict(journal.tree.entries())
        for step in reversed(later):
            entries.update((change.path, change.before) for change in step.changes)
        items = Items(journal.tree, net_repositories(later))
        contents = Contents(made_up("", ""), self.store, self.machine)
        found = {}
        for path, entry in entries.items():
            if entry and entry.is_held and path != journal.root and not is_in_git_folder(path, journal.root):
                content = contents.read(items.of(path, entry)) if entry.type == "file" else entry.content
                found[os.path.relpath(path, journal.root)] = (entry.mode, content)
        return found

    def rewind(self, moment):
        undoing = Undoing(self.machine)
        plan = undoing.rewind(time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(moment)) + f"{moment % 1:.6f}"[1:], [])
        undoing.apply(plan)
        assert plan.problems == [], str(self.told)
        return plan


def holds(files, name, line):
    _, content = files.get(name, (None, None))
    return isinstance(content, bytes) and line in content


def with_plain_modes(files):
    return {name: (int(mode, 8) & 0o7777, content) for name, (mode, content) in files.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rewind_to_each_checkpoint_gives_the_same_bytes_and_modes(clean, seed):
    story = Story(clean, seed)
    for _ in range(3):
        story.person_acts()
    for _ in range(10):
        story.agent_acts()
    for moment, _, files, index in reversed(story.checkpoints):
        is_at_the_same_commit = story.index().partition("\n")[0] == index.partition("\n")[0]
        plan = story.rewind(moment)
        assert (story.files(), plan.left_alone) == (files, {}), str(story.told)
        if is_at_the_same_commit and not any(" 1\t" in text or " 2\t" in text for text in (index, story.index())):
            assert story.index() == index, str(story.told)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_checkpoint_is_whole_and_the_persons_edits_survive_a_rewind(clean, seed):
    story = Story(clean, seed + 1_000_000)
    for _ in range(20):
        story.choices.choice([story.agent_acts, story.person_acts])()
    story.agent_acts()
    for _, number, files, _ in story.checkpoints:
        assert story.stored_at(number) == with_plain_modes(files), str(story.told)

    before = story.files()
    standing = [
        (name, line) for (name, line), kept in story.persons_lines.items() if kept and holds(before, name, line)
    ]
    plan = story.rewind(story.choices.choice(story.checkpoints)[0])
    after = story.files()
    assert [(name, line) for name, line in standing if not holds(after, name, line)] == [], str(story.told)
    if plan.saved_as:
        assert clean.fence("undo", plan.saved_as, "--yes").returncode == 0
        assert story.files() == before, str(story.told)
