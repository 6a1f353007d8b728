import os
import threading

import pytest

from support import agents
from support.world import World

RUN_LAST = ("mcp", "end_to_end")
"""These folders need packages from npm, which are installed while the other tests run."""


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name in RUN_LAST)


def pytest_collection_finish(session):
    if session.config.option.collectonly or os.environ.get("PYTEST_XDIST_WORKER") != "gw0":
        return
    for folder in {item.path.parent for item in session.items if item.path.parent.name in RUN_LAST}:
        for manifest in [*folder.glob("package.json"), *folder.glob("*/package.json")]:
            threading.Thread(target=agents.install, args=[manifest.parent]).start()


@pytest.fixture
def bare(tmp_path):
    """An empty project folder in an empty home."""
    world = World(tmp_path)
    yield world
    world.close()


@pytest.fixture
def clean(bare):
    """A project in which everything is committed or regenerable."""
    return bare.commit_project()


@pytest.fixture
def dirty(clean):
    return clean.add_unsaved_work()


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """Like `dirty`, but shared: for tests that only judge."""
    world = World(tmp_path_factory.mktemp("world")).commit_project().add_unsaved_work()
    yield world
    world.close()
