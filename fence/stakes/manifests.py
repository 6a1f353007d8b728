"""Package manifests, in which a script runs on every install."""

from fence.stakes.paths import name_of
from fence.system.regexes import compiled

_INSTALL_SCRIPT = {
    "package.json": compiled(r'"(?:pre|post)?install"\s*:\s*"(?:[^"\\]|\\.)*"'),
    "setup.py": compiled(r"\bcmdclass\b"),
}


def is_manifest(path: str) -> bool:
    return name_of(path) in _INSTALL_SCRIPT


def gains_script(path: str, before: str, after: str) -> bool:
    return not _install_scripts(path, after) <= _install_scripts(path, before)


def _install_scripts(path: str, text: str) -> set[str]:
    """Without white space, so that a script that is only reformatted is not a new one."""
    pattern = _INSTALL_SCRIPT[name_of(path)]
    return {"".join(script.split()) for script in pattern.findall(text)}
