"""Removing a system package. Most can be installed again, so only a few count."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from fence.facts import Tag
from fence.programs import effects
from fence.programs.verbs import Fit
from fence.shell.holes import as_written

# Without one of these, the machine does not start, or its package manager cannot put it back.
_NEEDED = (
    "apk-tools", "apt", "base", "base-files", "bash", "busybox", "coreutils", "dbus", "dnf", "dpkg", "glibc",
    "grub-common", "grub-efi-amd64", "grub-pc", "grub2-common", "init", "kernel", "kernel-core", "libc-bin", "libc6",
    "libpam0g", "libssl3", "libstdc++6", "libsystemd0", "linux", "linux-image-amd64", "linux-image-generic", "login",
    "musl", "network-manager", "pacman", "perl-base", "python3", "python3-minimal", "rpm", "sudo", "systemd",
    "systemd-sysv", "util-linux", "yum", "zypper",
)  # fmt: skip
_NEEDED_ON_A_SERVER = ("openssh", "openssh-server", "ssh", "ifupdown", "netplan.io")
# Their packages delete the data folder when they are purged.
_DATABASE_SERVERS = (
    "elasticsearch", "influxdb", "mariadb-common", "mariadb-server", "mongodb", "mongodb-org", "mongodb-org-server",
    "mongodb-server", "mysql-common", "mysql-community-server", "mysql-server", "percona-server-server", "postgresql",
    "postgresql-common", "rabbitmq-server", "redis", "redis-server", "valkey-server",
)  # fmt: skip
_VERSION = re.compile(r"-\d[\d.*]*$")
_LONGEST_NAME = 100


def remove(fit: Fit) -> None:
    needed: Sequence[str] = _NEEDED
    if fit.call.frame.host:
        needed = (*_NEEDED, *_NEEDED_ON_A_SERVER)
    if _names_one_of(fit, needed) or fit.args.has("--allow-remove-essential --force-remove-essential"):
        effects.report_loss(fit, Tag.ACCESS, says="Removes a package that the system needs")


def purge(fit: Fit) -> None:
    remove(fit)
    if _names_one_of(fit, _DATABASE_SERVERS, any_version=True):
        effects.report_loss(fit, Tag.DATABASE, says="Purges a database server, which can delete all its databases")


def _names_one_of(fit: Fit, packages: Sequence[str], *, any_version: bool = False) -> bool:
    """`any_version` also counts a name such as `postgresql-16`."""
    for word in fit.rest:
        pattern = _as_a_glob(as_written(word)[:_LONGEST_NAME])
        if any_version:
            pattern = _VERSION.sub("", pattern).replace("-*", "*")
        if any(fnmatchcase(package, pattern) for package in packages):
            return True
    return False


def _as_a_glob(word: str) -> str:
    """apt also takes a regular expression, and a name with an architecture."""
    name = word.partition(":")[0].replace(".*", "*")
    if name.startswith("^") and not name.endswith("$"):
        name += "*"
    return name.strip("^$")
