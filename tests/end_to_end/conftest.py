import pytest

from support import agents


@pytest.fixture(scope="session", autouse=True)
def installed_agents():
    agents.install()
