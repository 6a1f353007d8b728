import pytest

from support.world import World


@pytest.fixture(scope="package")
def machine(tmp_path_factory):
    """Like `world`, with more in the home. The user's name is `home`, as that of the folder."""
    world = World(tmp_path_factory.mktemp("windows")).commit_project().add_unsaved_work()
    for name in ("Pictures/trip/1.jpg", "Documents/plan.docx", ".ssh/id_rsa"):
        world.write(f"~/{name}")
    yield world
    world.close()
