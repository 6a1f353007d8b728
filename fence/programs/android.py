"""adb: reinstalling the app that is being worked on is routine. Any other holds someone's data."""

import re

from fence.facts import Tag
from fence.programs import effects
from fence.programs.verbs import Fit
from fence.shell.call import Call
from fence.shell.holes import as_written

_BUILD_FILES = (
    "app/build.gradle",
    "app/build.gradle.kts",
    "android/app/build.gradle",
    "android/app/build.gradle.kts",
    "app.json",
)
_APPLICATION_ID = re.compile(r"""(?:\bapplicationId|"package")[ =:]+["']([\w.]+)["']""")
_ONE_APP = re.compile(r"(?:pm (?:clear|uninstall) )?(?P<app>[\w.]+)")


def deletes_app_data(fit: Fit) -> None:
    named = _ONE_APP.fullmatch(as_written(" ".join(fit.rest)))
    if named is None or not _is_built_here(fit.call, named["app"]):
        effects.report_loss(fit, Tag.LOCAL_DATA, says="Deletes an app's data from the device")


def _is_built_here(call: Call, app: str) -> bool:
    """A variant adds to the id, as in `com.example.shop.debug`."""
    text = "\n".join(call.disk.read(call.path(file)) or "" for file in _BUILD_FILES)
    return any(f"{app}.".startswith(f"{own}.") for own in _APPLICATION_ID.findall(text))
