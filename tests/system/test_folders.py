import pytest

from fence.system import folders
from fence.system.folders import Folders


@pytest.mark.parametrize("home", ["/home/you", "/home/you/", "/", "//you", "/home/a b", None])
@pytest.mark.parametrize("moved", [None, "/data", "/data/", "/data ", "/a/../b", "relative", "~/data", ""])
def test_the_folders_are_those_that_platformdirs_names(home, moved):
    values = (home, moved, moved and moved + "2", moved and moved + "3")
    env = {name: value for name, value in zip(folders._FOLDER_VARIABLES, values, strict=True) if value is not None}
    assert Folders.of(env) == folders._ask_platformdirs(values)
