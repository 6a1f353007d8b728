"""Where an installed package comes from."""

import json
import re
from contextlib import suppress

from fence.facts import Install, Run
from fence.programs import production, tasks
from fence.shell import files
from fence.shell.arguments import Arguments
from fence.shell.call import Call
from fence.shell.holes import as_written, is_known
from fence.system.portable import os

_ADDRESS = re.compile(
    r"(?:[@\w./\[\]-]+ ?@ ?)?(?:git\+|git://|git@|github:|gitlab:|bitbucket:|gist:|https?://|file:(?!\.))"
)
_ARCHIVE = re.compile(r".*\.(?:tgz|tar|tar\.(?:gz|bz2|xz)|whl|zip)$")
_BUILD_FOLDER = re.compile(r"(?:\./)?(?:dist|build|target|wheelhouse)/|file:\.|.*/dist/")
_BUILDING_VERBS = ("pack", "build", "wheel", "bdist_wheel", "sdist")
_PROJECT_NAME = re.compile(r"""(?m)^name *= *["']([^"']+)""")
_PLAIN_HTTP = re.compile(r"http://(?:[^/\s]*@)?(\[[^]]*\]|[^/:\s]+)", re.IGNORECASE)
_INDEX_FLAGS = "--index-url --extra-index-url --find-links --index --default-index --pypi-mirror --registry --pip-args"
PYTHON_INDEXES = (
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "UV_INDEX",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
)
NODE_INDEXES = (
    "npm_config_registry",
    "NPM_CONFIG_REGISTRY",
    "YARN_REGISTRY",
    "YARN_NPM_REGISTRY_SERVER",
    "BUN_CONFIG_REGISTRY",
)


def check_packages(call: Call, words: list[str]) -> None:
    for word in words:
        spec = as_written(word)
        is_an_archive = _ARCHIVE.match(spec) is not None
        if is_an_archive and (spec.startswith("file:") or not _ADDRESS.match(spec)):
            is_unchecked = is_downloaded(call, word) or not _is_built_here(call, spec)
        else:
            is_unchecked = _ADDRESS.match(spec) is not None
        if is_unchecked:
            installs_unchecked(call, spec)


def installs_unchecked(call: Call, word: str) -> None:
    call.emit(Install, word, summary=f"Installs {word}, which no registry has checked.")


def is_downloaded(call: Call, word: str) -> bool:
    """Is it an address, or a file that this command line has fetched?"""
    if "://" in word:
        return True
    # What is already on disk holds no trace of where it came from.
    found = files.source_text(call, word) if call.disk.overlay(call.path(word)) else None
    if found is None:
        return False
    text, _stored = found
    return any(hole.source for hole in call.holes.within(text))


def _is_built_here(call: Call, archive: str) -> bool:
    """Going by its folder, by a build earlier on the line, or by the project that it is named after."""
    if _BUILD_FOLDER.match(archive) or _has_built(call):
        return True
    folder, file_name = os.path.split(archive.removeprefix("file:"))
    folders = {folder or ".", ".", call.machine.workspace or "."}
    names = [name for each in folders for name in _project_names(call, each)]
    return any(re.match(rf"{re.escape(_plain(name))}-v?\d", _plain(file_name)) for name in names)


def _has_built(call: Call) -> bool:
    runs = [fact.run for fact in call.walk.facts if isinstance(fact, Run) and fact.run]
    return any(run.program == "build" or not set(run.words[:2]).isdisjoint(_BUILDING_VERBS) for run in runs)


def _project_names(call: Call, folder: str) -> list[str]:
    names = []
    if manifest := tasks.nearest(call, folder, ["package.json"]):
        with suppress(ValueError, KeyError, TypeError):
            names.append(str(json.loads(manifest.text)["name"]))
    if manifest := tasks.nearest(call, folder, ["pyproject.toml"]):
        names += _PROJECT_NAME.findall(manifest.text)[:1]
    return names


def _plain(name: str) -> str:
    """`@shop/web_ui` is packed as `shop-web-ui`."""
    return re.sub(r"[/_.]", "-", name.lower().removeprefix("@"))


def check_indexes(call: Call, args: Arguments, variables: tuple[str, ...]) -> None:
    """Only a variable that the command line sets counts. One that it inherits is the person's own choice."""
    own = (call.state.variables.get(name) for name in variables)
    settings = [variable.value for variable in own if variable and isinstance(variable.value, str)]
    check_addresses(call, [*args.values(_INDEX_FLAGS), *settings])


def check_addresses(call: Call, texts: list[str]) -> None:
    for host in _PLAIN_HTTP.findall(production.revealed(call, " ".join(texts))):
        if is_known(host) and not production.is_local(host):
            summary = f"Takes packages from {host} over plain HTTP, so anyone on the way can replace them."
            call.emit(Install, f"http://{host}", host=host, summary=summary)
