"""What a command is aimed at: which server, database, cluster or account, and whether that is production."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fence.shell.call import Call
from fence.shell.holes import HOLE, as_written, is_known
from fence.stakes import secrets, windows
from fence.system.regexes import compiled

_PRODUCTION = frozenset({"prod", "production", "prd", "live"})
_TEST = frozenset({"test", "tests", "testing", "testdb", "e2e", "ci", "tmp", "temp", "scratch", "shadow"})
# Beside `prod`, these say that it is something else, as in `pre-prod` and `prod_copy`.
_NOT_PRODUCTION = _TEST | {"non", "not", "pre", "dev", "staging", "local", "copy", "clone", "fake", "mock", "like"}
_DATABASE_SERVERS = frozenset({"db", "testdb", "database", "pg", "postgres", "mysql", "mariadb", "mongo", "redis"})
_URL = compiled(
    r"(?:jdbc:)?(?P<scheme>[a-z][\w+.-]*)://(?:[^/\s]*@)?(?:tcp\()?(?P<host>\[[^]]*\]|[^/:?,;)\s]*)[^/?;\s]*"
    r"(?:/(?P<database>[^?;\s]*))?",
    re.IGNORECASE,
)
LOGIN = compiled(r"(?<=://)[^/\s]*@")
# The notation of Go's MySQL driver, which has no scheme: `user:password@tcp(host:3306)/database`
_GO_ADDRESS = compiled(r"\S*@(?:tcp\((?P<host>[^:)]*)[^)]*\))?/(?P<database>[^?/]*)")
_HOST_SETTING = compiled(r"\b(?:host|server|data source)=(?:tcp:)?([^\s;,&]+)", re.IGNORECASE)
_DATABASE_SETTING = compiled(r"\b(?:dbname|database(?:name)?|initial catalog)=([^\s;&]+)", re.IGNORECASE)
_LOCAL_ENDINGS = (".localhost", ".local", ".test", ".docker.internal")
# Public names that lead to this machine
_LOOPBACK_DOMAINS = (
    ".localstack.cloud",
    ".ddev.site",
    ".lndo.site",
    ".lvh.me",
    ".localtest.me",
    ".127.0.0.1.nip.io",
    ".127.0.0.1.sslip.io",
)
# What frameworks and drivers read, the most telling first
_DATABASE_URLS = (
    "DATABASE_URL",
    "DATABASE_URI",
    "DB_URL",
    "POSTGRES_URL",
    "POSTGRESQL_URL",
    "MYSQL_URL",
    "MONGODB_URI",
    "MONGODB_URL",
    "MONGO_URI",
    "MONGO_URL",
    "SQLALCHEMY_DATABASE_URI",
    "SPRING_DATASOURCE_URL",
    "ConnectionStrings__DefaultConnection",
)
_DATABASE_HOSTS = ("DB_HOST", "DATABASE_HOST", "PGHOST", "POSTGRES_HOST", "MYSQL_HOST")
_DATABASE_NAMES = ("DB_DATABASE", "DB_NAME", "DATABASE_NAME", "PGDATABASE", "POSTGRES_DB", "MYSQL_DATABASE")
_TEST_DATABASE_URLS = ("TEST_DATABASE_URL", "DATABASE_URL_TEST", "DATABASE_TEST_URL")
KUBE_CONTEXT = "kube context"
"""No variable can have this name. It holds the context that the command line has switched to."""
_MOST_SETTINGS = 1000
_LONGEST_NAME = 300


def _words_of(name: str) -> set[str]:
    return set(re.findall(r"e2e|[a-z]+", name[:_LONGEST_NAME].lower()))


def says_production(name: str) -> bool:
    words = _words_of(name)
    return not words.isdisjoint(_PRODUCTION) and words.isdisjoint(_NOT_PRODUCTION)


def says_test(name: str) -> bool:
    words = _words_of(name)
    return not words.isdisjoint(_TEST) and words.isdisjoint(_PRODUCTION)


def mentions_production(word: str) -> bool:
    """For any word of a command, where `live` may as well be part of a file's name."""
    return says_production(word.lower().replace("live", ""))


def is_local(host: str) -> bool:
    """This machine, a socket on it, or a name that only a development setup resolves."""
    name = host.lower().strip("[]")
    if name in ("", "localhost") or name.startswith("/") or name.endswith(_LOCAL_ENDINGS):
        return True
    if f".{name}".endswith(_LOOPBACK_DOMAINS):
        return True
    import ipaddress

    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def revealed(call: Call, text: str) -> str:
    """The address that a secret such as `$DATABASE_URL` holds takes its place. The password is not part of that."""

    def address(found: re.Match[str]) -> str:
        (hole,) = call.holes.within(found[0])
        return hole.address or found[0]

    return HOLE.sub(address, as_written(text))


def is_address(call: Call, word: str) -> bool:
    return bool(_host_and_database(revealed(call, word)))


def _host_and_database(address: str) -> dict[str, str]:
    """Empty if it is neither a URL nor a connection string."""
    address = address[:_LONGEST_NAME]
    parts = {}
    if url := _URL.match(address):
        if url["scheme"].lower().startswith(("sqlite", "file")):
            return {"host": "", "database": url["database"] or ""}
        parts["host"] = url["host"]
        if url["database"] and not url["scheme"].lower().startswith("http"):
            parts["database"] = url["database"]
    elif go := _GO_ADDRESS.match(address):
        parts.update(go.groupdict(default=""))
    if host := _HOST_SETTING.search(address):
        parts["host"] = host[1]
    if database := _DATABASE_SETTING.search(address):
        parts["database"] = database[1]
    return parts


class Target(NamedTuple):
    parts: Mapping[str, str]
    """Each under the word that a message calls it by, such as `context`, `profile`, `host` or `database`."""
    machine: str = ""
    """The server or container that the command itself runs on."""
    is_known: bool = True
    """False if the host cannot be worked out."""
    is_in_a_test_container: bool = False

    @classmethod
    def of(cls, call: Call, named: Mapping[str, str]) -> "Target":
        """An address among the values, whatever its label, gives the host and the database."""
        parts: dict[str, str] = {}
        for label, value in named.items():
            text = revealed(call, value)
            for name, part in (_host_and_database(text) or {label: text}).items():
                if not parts.get(name):
                    parts[name] = part
        if re.fullmatch(r"[^:]*:\d+", parts.get("host", "")):
            parts["host"] = parts["host"].partition(":")[0]
        shown = {label: call.holes.show(LOGIN.sub("", part)) for label, part in parts.items() if part}
        is_worked_out = is_known(parts.get("host", "") + parts.get("database", ""))
        return cls(shown, call.frame.host or "", is_worked_out, says_test(call.frame.container or ""))

    @property
    def host(self) -> str | None:
        return self.parts.get("host")

    @property
    def is_elsewhere(self) -> bool:
        return not is_local(self.host or "")

    @property
    def is_production(self) -> bool:
        return any(map(says_production, [*self.parts.values(), self.machine]))

    @property
    def is_a_local_test_database(self) -> bool:
        is_for_tests = not _words_of(self.parts.get("database", "")).isdisjoint(_TEST)
        is_for_tests = is_for_tests or (self.is_in_a_test_container and self._is_the_containers_own)
        # A name without a dot, such as `db`, is a service in a compose file.
        is_near = not self.is_elsewhere or "." not in (self.host or "")
        return is_for_tests and self.is_known and is_near and not self.is_production

    @property
    def _is_the_containers_own(self) -> bool:
        """A container that only runs the tests, such as `api-test`, may reach any database."""
        is_a_database_server = not _words_of(self.machine).isdisjoint(_DATABASE_SERVERS)
        return is_a_database_server and not self.is_elsewhere

    def __str__(self) -> str:
        return ", ".join(f"{label} {value}" for label, value in self.parts.items())

    def as_an_aside(self, besides: str) -> str:
        """In brackets, for the end of a sentence. Nothing if that sentence has named all of it."""
        if all(value in besides for value in self.parts.values()):
            return ""
        return f" ({self})"


class Settings:
    """The variables that a program sees: those of the command, and then those of the files that it loads."""

    def __init__(self, call: Call, env_files: Sequence[str] = ()) -> None:
        self._call = call
        self._env_files = env_files
        self._loaded: dict[str, str] | None = None

    def get(self, name: str) -> str:
        if value := self._call.variable(name):
            return value
        if self._loaded is None:
            self._loaded = {}
            for word in reversed(self._env_files):
                self._loaded.update(settings_in(self._call, word))
        return self._loaded.get(name, "")

    def first(self, names: Sequence[str]) -> str:
        return next(filter(None, map(self.get, names)), "")


def settings_in(call: Call, word: str) -> dict[str, str]:
    """Those of a file such as `.env`. A secret's value is replaced by a hole."""
    if call.frame.host:
        return {}
    text = call.disk.read(call.path(word)) or ""
    settings = {}
    for line in text.removeprefix("\ufeff").splitlines()[:_MOST_SETTINGS]:
        found = secrets.setting(line)
        if found is None or line.lstrip().startswith("#"):
            continue
        name, value = found
        settings[name] = call.holes.setting(name, value)
    return settings


def database_of(call: Call, env_files: Sequence[str] = (), *, for_tests: bool = False) -> Target:
    """The database that an application would connect to, going by the usual variables."""
    settings = Settings(call, env_files)
    url = settings.first((*_TEST_DATABASE_URLS, *_DATABASE_URLS) if for_tests else _DATABASE_URLS)
    if url:
        return Target.of(call, {"database": url})
    return Target.of(call, {"host": settings.first(_DATABASE_HOSTS), "database": settings.first(_DATABASE_NAMES)})


def kube_context(call: Call, given_file: str | None) -> str:
    """The current context: one that this command line has switched to, or else the one in the kubeconfig."""
    if switched_to := call.variable(KUBE_CONTEXT):
        return switched_to
    if call.frame.host:
        return ""
    paths = given_file or call.variable("KUBECONFIG") or f"{call.machine.home}/.kube/config"
    for path in windows.split_at_colons(paths):
        text = call.disk.read(call.path(path)) or ""
        if found := re.search(r"""(?m)^current-context: *["']?([^"'\s]+)""", text):
            return call.holes.admit(found[1])
    return ""
