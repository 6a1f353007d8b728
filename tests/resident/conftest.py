import pytest

from support import clients


@pytest.fixture(scope="session")
def native_program(tmp_path_factory):
    return clients.compile_native_client(tmp_path_factory.mktemp("native"))


@pytest.fixture(params=["python", "native"])
def either_client(request):
    if request.param == "python":
        return clients.python_client()
    return clients.native_client(request.getfixturevalue("native_program"))
