"""Which database a script talks to, and whether that is a throwaway."""

import re
from typing import TYPE_CHECKING, NamedTuple

from fence.facts import DestroyResource, Tag
from fence.programs import databases, production
from fence.programs.code import stored
from fence.programs.code.values import Foreign, Record, Value
from fence.shell.holes import as_written, is_literal
from fence.stakes import assess
from fence.stakes.disk import Shape
from fence.system.portable import os

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader

_URL = re.compile(
    r"(?P<scheme>postgres|mysql|mariadb|mongodb|redis|valkey|mssql|sqlserver|oracle|cockroach|libsql|clickhouse)[\w+]*://"
    r"(?:[^/]*@)?(?P<host>[^/:?,;]*)[^/?]*/?(?P<name>[^?;]*)"
)
_SQLITE_URL = re.compile(r"(?:sqlite[\w+]*://(?:/|$)|sqlite:|file:)(?P<file>[^?]*)")
_FILE_DRIVER = re.compile(r"(?i)sqlite|duckdb")
# What a compose file usually calls its services
_CONTAINERS = ("db", "database", "postgres", "mysql", "mongo", "redis")
_THROWAWAY = re.compile(r"(?i)(?<![a-z])(?:test(?:s|ing|db)?|tmp|temp|scratch|ci|e2e|bench(?:mark)?|shadow)(?![a-z])")
# Emptying a local database is what these are for.
_FILLS_A_DATABASE = re.compile(
    r"(?i)seed|fixture|(?<![a-z])(?:tests?|spec|e2e|bench(?:mark)?s?|examples?|demos?)(?![a-z])"
)
_URL_FIELDS = ("connectionString", "url", "uri", "dsn", "datasourceUrl", "connection", "datasources", "db")
_VARIABLES = {"mongo": ("MONGODB_URI", "MONGO_URL", "MONGO_URI"), "redis": ("REDIS_URL",)}
_DEEPEST_OPTIONS = 3


class Address(NamedTuple):
    host: str = ""
    name: str = ""
    file: str | None = None
    """For SQLite; empty if it is in memory."""
    dialect: str = "postgres"


def among(reader: "Reader", result: Foreign) -> Address | None:
    """The address among the arguments that have led to this object."""
    for value in result.given:
        if address := _in_value(reader, value):
            return address
    if _FILE_DRIVER.search(result.name.partition("()")[0]) and "()" in result.name:
        file = result.given[0] if result.given else ""
        if isinstance(file, str) and (" " not in file or "/" in file):
            return _file(reader, file)
        return _file(reader, "")
    return None


def _in_value(reader: "Reader", value: Value, depth: int = 0) -> Address | None:
    if isinstance(value, str):
        return _in_text(reader, production.revealed(reader.call, value))
    if not isinstance(value, Record) or depth > _DEEPEST_OPTIONS:
        return None
    fields = value.fields
    for name in _URL_FIELDS:
        if address := _in_value(reader, fields.get(name), depth + 1):
            return address
    database = fields.get("database") or fields.get("dbname") or fields.get("db")
    file = fields.get("filename") or fields.get("storage")
    if "sqlite" in str(fields.get("type")) or "sqlite" in str(fields.get("dialect")):
        file = file or database or ":memory:"
    if isinstance(file, str) and re.search(r"\.(?:db|sqlite3?)$|^:memory:$", file):
        return _file(reader, file)
    host = fields.get("host")
    if isinstance(host, str) or (isinstance(database, str) and "user" in fields):
        known_host = host if isinstance(host, str) and is_literal(host) else ""
        return Address(known_host, database if isinstance(database, str) else "")
    return None


def _in_text(reader: "Reader", text: str) -> Address | None:
    if found := _URL.match(text):
        dialect = "mysql" if found["scheme"] in ("mysql", "mariadb") else "postgres"
        return Address(found["host"] if is_literal(found["host"]) else "", found["name"], dialect=dialect)
    if found := _SQLITE_URL.match(text):
        is_harmless = re.search(r"\bmode=(?:ro|memory)\b|\bimmutable=1", text)
        return _file(reader, "" if is_harmless else found["file"])
    if name := re.search(r"(?:^| )dbname=(\S+)", text):
        host = re.search(r"\bhost=(\S+)", text)
        return Address(host[1] if host else "", name[1])
    return None


def _file(reader: "Reader", word: str) -> Address:
    if word in ("", ":memory:"):
        return Address(file="", dialect="sqlite")
    return Address(file=reader.call.path(word), dialect="sqlite")


def implied(reader: "Reader", way: str) -> Address:
    """Where a client that is given no address would find one."""
    settings_files = [*reader.effects.settings_files, ".env"]
    settings = production.Settings(reader.call, settings_files)
    names = next((names for kind, names in _VARIABLES.items() if kind in way.lower()), ("DATABASE_URL",))
    if address := _in_value(reader, settings.first(names)):
        return address
    if reader.call.shape("db.sqlite3") is Shape.FILE:
        return _file(reader, "db.sqlite3")
    target = production.database_of(reader.call, settings_files)
    return Address(target.host or "", target.parts.get("database", ""))


def destroy(reader: "Reader", address: Address, what: str) -> None:
    if address.file is not None:
        _destroy_in_file(reader, address.file, what)
    elif not _is_throwaway(reader, address):
        target = production.Target.of(reader.call, {"host": address.host, "database": as_written(address.name)})
        tags = [Tag.DATABASE, Tag.PRODUCTION] if target.is_production else [Tag.DATABASE]
        summary = f"Destroys data: {what}{target.as_an_aside(besides='')}."
        reader.call.emit(DestroyResource, what, *tags, host=target.host, summary=summary)


def _is_throwaway(reader: "Reader", address: Address) -> bool:
    if production.says_production(address.host) or production.says_production(address.name):
        return False
    if _THROWAWAY.search(address.name):
        return True
    if reader.call.frame.host or not (production.is_local(address.host) or address.host in _CONTAINERS):
        return False
    if reader.call.variable("NODE_ENV") == "production":
        return False
    script = reader.call.machine.shorten(reader.call.path(reader.argv[0]))
    return reader.call.variable("NODE_ENV") == "test" or bool(_FILLS_A_DATABASE.search(script))


def _destroy_in_file(reader: "Reader", path: str, what: str) -> None:
    call = reader.call
    shape = call.shape(path) if path else Shape.MISSING
    if shape is None and not reader.stored:
        databases.destroys(call, what)
    if shape is not Shape.FILE or (reader.stored and stored.is_covered(call.machine, path)):
        return
    stake = assess.of_delete(call.machine, call.disk, assess.Target(path, (path,)))
    if Tag.ONLY_HERE in stake.tags or Tag.UNSURE in stake.tags:
        databases.destroys(call, f"{what} in {os.path.basename(path)}", loss=stake.loss)
