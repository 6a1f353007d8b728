"""One-off commands for many servers at once. Each is judged as the shell command that does the same there."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence

import yaml

from fence.facts import Tag
from fence.programs import production
from fence.programs.effects import report_loss
from fence.programs.verbs import Fit
from fence.shell import files
from fence.shell.arguments import word_at
from fence.shell.call import Call
from fence.shell.holes import as_written

_ANSIBLE_SHELLS = ("command", "shell", "raw")
_SHELL_SETTING = re.compile(r"""(?<!\S)(chdir|creates|removes|executable|warn)=("[^"]*"|'[^']*'|\S*)""")
# By module and `state`
_ANSIBLE_COMMANDS = {
    ("file", "absent"): "rm -rf --",
    ("user", "absent"): "userdel",
    ("apt", "absent"): "apt-get remove -y",
    ("package", "absent"): "apt-get remove -y",
    ("dnf", "absent"): "dnf remove -y",
    ("yum", "absent"): "yum remove -y",
    ("service", "stopped"): "systemctl stop",
    ("systemd", "stopped"): "systemctl stop",
    ("systemd_service", "stopped"): "systemctl stop",
    ("postgresql_db", "absent"): "dropdb",
    ("mysql_db", "absent"): "mysqladmin -f drop",
    ("docker_volume", "absent"): "docker volume rm",
    ("zfs", "absent"): "zfs destroy",
    ("filesystem", "absent"): "wipefs -a",
    ("reboot", ""): "reboot",
    ("shutdown", ""): "poweroff",
}
_CLOUD_MODULES = ("amazon.aws.", "community.aws.", "azure.", "google.cloud.", "hetzner.hcloud.", "openstack.cloud.")
# The settings that name what a module acts on
_SUBJECTS = ("path", "dest", "name", "user", "db", "pkg", "dev", "device")

_SALT_SHELLS = ("cmd.run", "cmd.shell", "cmd.run_all", "cmd.run_stdout", "cmd.run_stderr", "cmd.run_bg", "cmd.retcode")
_SALT_COMMANDS = {
    "file.remove": "rm -rf --",
    "file.absent": "rm -rf --",
    "user.delete": "userdel",
    "user.absent": "userdel",
    "pkg.remove": "apt-get remove -y",
    "pkg.purge": "apt-get purge -y",
    "service.stop": "systemctl stop",
    "service.dead": "systemctl stop",
    "postgres.db_remove": "dropdb",
    "mysql.db_remove": "mysqladmin -f drop",
    "disk.format": "mkfs",
    "disk.wipe": "wipefs -a",
    "system.reboot": "reboot",
    "system.halt": "halt",
    "system.poweroff": "poweroff",
    "system.shutdown": "poweroff",
}
# A name in capitals is more likely a variable at the start of a line of shell.
_SALT_SETTING = re.compile(r"[a-z_]+=")


def ansible(fit: Fit) -> None:
    call, args = fit.call, fit.args
    full_name = args.value("--module-name") or "command"
    module = full_name.rpartition(".")[2]
    text = args.value("--args") or ""
    pattern = as_written(args.last)
    is_here = args.value("--connection") == "local" or production.is_local(pattern)
    host = None if is_here else pattern

    if module in _ANSIBLE_SHELLS:
        line, folder = _ansible_line(text)
        call.shell(line, host=host, cwd=folder)
        return
    settings = _ansible_settings(text)
    state = settings.get("state", "")
    if command := _ANSIBLE_COMMANDS.get((module, state)):
        _run(call, command, _subject(settings), host)
    elif state in ("absent", "terminated") and full_name.startswith(_CLOUD_MODULES):
        report_loss(fit, Tag.CLOUD)
    elif module == "copy" and host and "src" in settings and "remote_src" not in settings:
        source = re.sub(r"^~(?=/|$)", lambda _: call.machine.home, settings["src"])
        call.send(files.read(call, source, recursive=True), host)


def _ansible_line(text: str) -> tuple[str, str | None]:
    """The command among a shell module's arguments, and the folder to run it in."""
    if settings := _json_object(text):
        return settings.get("cmd", ""), settings.get("chdir")
    folder = dict(_SHELL_SETTING.findall(text)).get("chdir", "").strip("\"'")
    return _SHELL_SETTING.sub("", text), folder or None


def _ansible_settings(text: str) -> dict[str, str]:
    if settings := _json_object(text):
        return settings
    try:
        return _settings_among(shlex.split(text))
    except ValueError:
        return {}


def _json_object(text: str) -> dict[str, str]:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(value, dict):
        return {}
    return {name: str(each) for name, each in value.items()}


def salt(fit: Fit) -> None:
    if fit.rest:
        servers, *words = fit.rest
        if fit.args.has("--raw-shell"):
            words.insert(0, "cmd.run")
        _salt_function(fit.call, words, as_written(servers))


def salt_call(fit: Fit) -> None:
    _salt_function(fit.call, fit.rest, host=None)


def _salt_function(call: Call, words: Sequence[str], host: str | None) -> None:
    settings = _settings_among([word for word in words if _SALT_SETTING.match(word)])
    operands = [word for word in words if not _SALT_SETTING.match(word)]
    if operands[:1] == ["state.single"]:
        if settings.get("test", "").lower() == "true":
            return
        operands = operands[1:]
    function, subject = word_at(operands, 0), word_at(operands, 1)
    if function in _SALT_SHELLS:
        line = subject or settings.get("cmd") or settings.get("name", "")
        call.shell(line, host=host, cwd=settings.get("cwd"))
    elif function in _SALT_COMMANDS:
        _run(call, _SALT_COMMANDS[function], subject or _subject(settings), host)


def ssm_command(fit: Fit) -> None:
    """`aws ssm send-command` takes its lines as JSON, as `commands=a,b` or as `commands=["a","b"]`."""
    text = fit.args.value("--parameters") or ""
    host = fit.args.value("--instance-ids") or "the instances"
    fit.call.shell("\n".join(_ssm_lines(text)), host=host)


def _ssm_lines(text: str) -> list[str]:
    if text.startswith("commands="):
        value = text.removeprefix("commands=")
        if not value.startswith(("[", '"', "'")):
            return value.split(",")
        text = f"{{commands: {value}}}"
    try:
        # YAML reads JSON, and also the short form with single quotes or none.
        parameters = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return []
    lines = parameters.get("commands", []) if isinstance(parameters, dict) else []
    if isinstance(lines, str):
        return [lines]
    return [line for line in lines if isinstance(line, str)]


def _settings_among(words: Sequence[str]) -> dict[str, str]:
    return {name: value for name, _, value in (word.partition("=") for word in words)}


def _subject(settings: Mapping[str, str]) -> str:
    return next((settings[name] for name in _SUBJECTS if name in settings), "")


def _run(call: Call, command: str, subject: str, host: str | None) -> None:
    """The modules expand a leading `~`, but no wildcards."""
    words = command.split()
    if subject == "~":
        words.append("~")
    elif subject.startswith("~/"):
        words.append("~/" + shlex.quote(subject.removeprefix("~/")))
    elif subject:
        words.append(shlex.quote(subject))
    call.shell(" ".join(words), host=host)
