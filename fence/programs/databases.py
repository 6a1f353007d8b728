"""Database clients."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from fence.facts import Connect, DestroyResource, Loss, Tag
from fence.programs.options import Arguments, Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import HOLE, Hole, as_written
from fence.stakes import assess
from fence.stakes.disk import Shape


class Client(NamedTuple):
    """A program that sends SQL to a server."""

    dialect: str
    options: Options
    sql_flags: str
    """The flags whose value is SQL."""
    file_flags: str = ""
    """The flags whose value is a file of SQL."""


PSQL = Options("-c -f -d -h -p -U -v -o -F -P --command --file --dbname --host")
MYSQL = Options("-e -h -u -P -D -S --execute --host --user", attached="-p")
SQLCMD = Options("-Q -q -i -S -U -P -d")
CLICKHOUSE = Options("-q -h --query --host")
CQLSH = Options("-e -f -u -p --execute")
_CLIENTS = {
    "psql": Client("postgres", PSQL, sql_flags="-c --command", file_flags="-f --file"),
    "mysql": Client("mysql", MYSQL, sql_flags="-e --execute"),
    "sqlcmd": Client("tsql", SQLCMD, sql_flags="-Q -q", file_flags="-i"),
    "clickhouse-client": Client("clickhouse", CLICKHOUSE, sql_flags="-q --query"),
    "cqlsh": Client("postgres", CQLSH, sql_flags="-e --execute", file_flags="-f"),
}
SQLITE = Options("-cmd -init -separator -c -s", bundles=False)
MONGO = Options("--eval -f --file -u -p --host --port --username --password")
REDIS = Options("-h -p -a -n -u -s --user --pass --pattern", in_front=True)
DROPDB = Options("-h -p -U -O -T --host --port --username")
_HOST_IN_A_WORD = re.compile(r"\w://(?:[^/]*@)?(?P<in_url>[^/:?,]+)|\bhost=(?P<in_setting>\S+)")
_MAY_DESTROY = re.compile(r"\b(?:drop|truncate|delete|update)\b", re.IGNORECASE)
_MONGO_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*\1""")
_MONGO_LOSS = re.compile(r"\.(?:dropDatabase|drop)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)")


def sql_losses(text: str, dialect: str) -> list[str]:
    if not _MAY_DESTROY.search(text):
        return []
    from fence.programs import sql

    return sql.losses(HOLE.sub("x", as_written(text)), dialect)


def destroys(call: Call, what: str, host: str | None = None, loss: Loss | None = None) -> None:
    call.emit(DestroyResource, what, Tag.DATABASE, host=host, loss=loss, summary=f"Destroys data: {what}.")


def _connect(call: Call, given_host: str | None) -> str | None:
    """Reports the connection, and returns its host if that is known."""
    host = given_host or _implied_host(call)
    call.emit(Connect, host or "a database", host=host)
    return host


def _implied_host(call: Call) -> str | None:
    for word in call.words:
        if found := _HOST_IN_A_WORD.search(word):
            return found["in_url"] or found["in_setting"]
    if call.program == "psql":
        return call.variable("PGHOST")
    return None


def script(call: Call, word: str) -> str:
    """Empty if it cannot be read."""
    if word == "-":
        return call.input() or ""
    source = files.source_text(call, word)
    if source is None:
        return ""
    text, _ = source
    return text


def _sql_to_run(call: Call, given: list[str]) -> str:
    """A client that is given no SQL reads it from its input."""
    if given:
        return ";\n".join(given)
    return call.input() or ""


def client(call: Call) -> None:
    program = _CLIENTS.get(call.program, _CLIENTS["mysql"])
    args = program.options.parse(call.words)
    given = args.values(program.sql_flags) + [script(call, word) for word in args.values(program.file_flags)]
    host = _connect(call, args.value("-h --host -S"))
    for statement in sql_losses(_sql_to_run(call, given), program.dialect):
        destroys(call, statement, host)


def sqlite(call: Call) -> None:
    args = SQLITE.parse(call.words)
    file = _file_to_change(args.first)
    if not file or args.has("-readonly") or call.shape(file) is Shape.MISSING:
        return
    given = args.values("-cmd -c -s") + args.rest
    statements = sql_losses(_sql_to_run(call, given), "sqlite")
    loss = None
    if statements and call.shape(file) is Shape.FILE:
        path = call.path(file)
        stake = assess.of_delete(call.machine, call.disk, assess.Target(path, (path,)))
        if Tag.ONLY_HERE not in stake.tags and Tag.UNSURE not in stake.tags:
            return
        loss = stake.loss
    for statement in statements:
        destroys(call, statement, loss=loss)


def _file_to_change(name: str) -> str | None:
    """SQLite takes a path or a `file:` URI. None for a database in memory, or one that is opened read-only."""
    if name.startswith("file:"):
        address = as_written(name).removeprefix("file:").removeprefix("//localhost")
        path, _, query = address.partition("?")
        if re.search(r"\bmode=(?:ro|memory)\b|\bimmutable=1", query):
            return None
        name = unquote(path)
    if name == ":memory:":
        return None
    return name


def mongo(call: Call) -> None:
    args = MONGO.parse(call.words)
    host = _connect(call, args.value("--host"))
    code_without_strings = _MONGO_STRING.sub("''", as_written(_mongo_code(call, args)))
    found = _MONGO_LOSS.search(code_without_strings)
    if not found:
        return
    method = found[0].strip(".( ")
    if not found[0].endswith(")"):
        method += "()"
    destroys(call, method, host)


def _mongo_code(call: Call, args: Arguments) -> str:
    pieces = args.values("--eval")
    for word in args.operands + args.values("-f --file"):
        if word.endswith(".js"):
            pieces.append(script(call, word))
    code = "\n".join(pieces)
    if code:
        return code
    return call.input() or ""


def redis(call: Call) -> None:
    args = REDIS.parse(call.words)
    host = _connect(call, args.value("-h"))
    every_key = call.holes.add(Hole("<every key>"))
    for line in _redis_lines(call, args):
        name, _, _ = line.strip().partition(" ")
        command = name.upper()
        if command in ("FLUSHALL", "FLUSHDB"):
            destroys(call, command, host)
        elif command in ("DEL", "UNLINK") and every_key in args.operands:
            destroys(call, f"{command} of every key", host)
    if _lists_every_key(args):
        call.print(every_key + "\n")


def _redis_lines(call: Call, args: Arguments) -> list[str]:
    """Each begins with the name of a command."""
    if args.operands:
        return [args.first]
    return (call.input() or "").splitlines()


def _lists_every_key(args: Arguments) -> bool:
    if args.first.upper() == "KEYS":
        patterns = args.rest
    elif args.has("--scan"):
        patterns = args.values("--pattern") or ["*"]
    else:
        return False
    return [as_written(pattern) for pattern in patterns] == ["*"]


def createdb(call: Call) -> None:
    # No variable can have this name. It tells a later dropdb that the database is the command's own.
    call.assign(f"database {DROPDB.parse(call.words).first}", "new")


def dropdb(call: Call) -> None:
    args = DROPDB.parse(call.words)
    if args.operands and not call.variable(f"database {args.first}"):
        destroys(call, f"the database {args.first}", args.value("-h --host"))
