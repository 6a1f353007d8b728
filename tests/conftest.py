import pytest

from support.world import World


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
