"""An index that is kept between calls says what the whole journal says, and reads only what is new."""

import random
import shutil

import pytest

from fence.errors import FenceError
from fence.undo.authorship import Authorship
from fence.undo.checkpoints import index, journal
from fence.undo.checkpoints.journal import Journal
from fence.undo.checkpoints.steps import Caller, History, Step, without_the_first
from fence.undo.checkpoints.tree import FILE, Change, Entry
from fence.undo.store import Store
from support.acting import Actor

PATHS = ["/project/a", "/project/b", "/project/c"]


class Writer:
    """Stands for any process that takes checkpoints."""

    def __init__(self, folder):
        self.store = Store(str(folder))
        self.files = {}
        self.start_anew()

    def start_anew(self):
        self.journal = Journal.of(self.store, "/project")
        shutil.rmtree(self.journal.folder, ignore_errors=True)
        journal.storage.private_folder(self.journal.folder)
        self.files.clear()

    def change(self, path, content):
        before = self.files.get(path)
        self.files[path] = Entry(FILE, 0o644, 1, f"blob {content}", f"digest {content}")
        return Change(path, before, self.files[path])

    def append(self, **fields):
        number = self.journal.last_number + 1
        self.journal.append(Step(number, random.random(), **fields), {})

    def authorship(self):
        return Authorship(self.journal, self.store)


def call(name, session="one"):
    return Caller(name, "agent", session, "command", 0, 0)


@pytest.mark.parametrize("seed", range(8))
def test_it_follows_whatever_happens_to_the_journal(tmp_path, seed):
    chance = random.Random(seed)
    writer = Writer(tmp_path)
    unreported = []
    for number in range(120):
        event = chance.choices(["edit", "report", "compact", "cut", "tear", "remove"], [30, 6, 3, 1, 1, 1])[0]
        if event == "edit":
            caller = call(str(number), chance.choices(["one", "other"], [15, 1])[0])
            paths = chance.sample(PATHS, chance.randint(1, 2))
            changes = [writer.change(path, chance.randrange(40)) for path in paths]
            is_reported = chance.random() < 0.85
            writer.append(changes=changes, calls=[caller], ran=[caller.id] if is_reported else [])
            unreported += [] if is_reported else [caller.id]
        elif event == "report" and unreported:
            writer.append(**chance.choice([{"ran": [unreported[-1]]}, {"lost": {unreported.pop(): PATHS[:2]}}]))
        elif event in ("compact", "cut"):
            writer.journal.compact()
            if event == "cut":
                writer.journal.replace_steps(without_the_first(writer.journal.steps(), 3))
        elif event == "tear":
            journal.storage.append(writer.journal.recent_file, b'\n{"version":1,"num')
        elif event == "remove":
            writer.start_anew()
        if chance.random() < 0.3:
            continue

        history = History(writer.journal.steps())
        kept, authorship = index.of(writer.journal), writer.authorship()
        for path in PATHS:
            steps = [step for step in history.steps if any(change.path == path for change in step.changes)]
            assert [kept.step(each) for each in kept.by_path.get(path, [])] == steps
            assert all(authorship.hand_in(step, path) == history.authors(step, path) for step in steps)
            hands = authorship.of_a_file(path)
            is_own = all(any(author.session == "one" for author in hand) for hand in hands)
            assert authorship.is_all_by("one", path, []) == is_own


def test_a_call_whose_end_is_reported_late_changes_an_earlier_answer(tmp_path):
    writer = Writer(tmp_path)
    writer.append(changes=[writer.change(PATHS[0], 1)], calls=[call("slow")])
    writer.append(changes=[writer.change(PATHS[0], 2)], calls=[call("quick")], ran=["quick"])
    assert not writer.authorship().is_all_by("one", PATHS[0], [])
    writer.append(ran=["slow"])
    assert writer.authorship().is_all_by("one", PATHS[0], [])


def test_a_line_that_was_half_written_counts_once_it_is_whole(tmp_path):
    writer = Writer(tmp_path)
    writer.append(changes=[writer.change(PATHS[0], 1)])
    writer.append(changes=[writer.change(PATHS[1], 2)])
    with open(writer.journal.recent_file, "r+b", buffering=0) as file:
        line = file.read()
        file.truncate(file.seek(40))
        assert not writer.authorship().has_seen(PATHS[1])
        file.write(line[40:])
    assert writer.authorship().has_seen(PATHS[1])


def test_a_step_of_a_newer_fence_is_refused_each_time(tmp_path):
    writer = Writer(tmp_path)
    writer.append(changes=[writer.change(PATHS[0], 1)])
    writer.authorship()
    journal.storage.append(writer.journal.recent_file, b'\n{"version":99}')
    for _ in range(2):
        with pytest.raises(FenceError, match="newer"):
            writer.authorship()


@pytest.fixture
def lines_read(monkeypatch):
    lines = []
    step_in = journal.step_in
    monkeypatch.setattr(journal, "step_in", lambda line: lines.append(line) or step_in(line))
    return lines


def test_the_work_for_an_overwrite_does_not_grow_with_the_journal(clean, lines_read):
    agent = Actor(clean, watches=True)
    agent.prompt()
    counts = []
    for number in range(30):
        lines_read.clear()
        call = agent.start(tool="mcp__files__write_file", path=str(clean.path("notes.txt")), content=f"draft {number}")
        clean.write("notes.txt", f"draft {number}")
        agent.end(call)
        counts.append(len(lines_read))
    assert 0 < counts[-1] <= counts[3]


def test_asking_whose_a_file_is_reads_only_its_own_steps(clean, lines_read):
    agent = Actor(clean, watches=True)
    agent.prompt()
    agent.write("own.txt", "text")
    for number in range(20):
        agent.write("other.txt", f"draft {number}")
    agent.tries("rm own.txt")
    lines_read.clear()
    assert not agent.tries("rm own.txt").notice
    assert len(lines_read) == 1
