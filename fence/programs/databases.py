"""Database clients."""

import re
from urllib.parse import unquote

from fence.facts import Connect, DestroyResource, Loss, Tag
from fence.programs.options import Options
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import HOLE, Hole, as_written
from fence.stakes import assess
from fence.stakes.disk import Shape

PSQL = Options("-c -f -d -h -p -U -v -o -F -P --command --file --dbname --host")
# program -> its dialect, its options, and the flags that give SQL and files of SQL
_CLIENTS = {
    "psql": ("postgres", PSQL, "-c --command", "-f --file"),
    "mysql": ("mysql", Options("-e -h -u -P -D -S --execute --host --user", attached="-p"), "-e --execute", ""),
    "sqlcmd": ("tsql", Options("-Q -q -i -S -U -P -d"), "-Q -q", "-i"),
    "clickhouse-client": ("clickhouse", Options("-q -h --query --host"), "-q --query", ""),
    "cqlsh": ("postgres", Options("-e -f -u -p --execute"), "-e --execute", "-f"),
}  # fmt: skip
SQLITE = Options("-cmd -init -separator -c -s", bundles=False)
MONGO = Options("--eval -f --file -u -p --host --port --username --password")
REDIS = Options("-h -p -a -n -u -s --user --pass --pattern", in_front=True)
DROPDB = Options("-h -p -U -O -T --host --port --username")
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


def _connect(call: Call, host: str | None) -> str | None:
    urls = (re.search(r"\w://(?:[^/]*@)?([^/:?,]+)|\bhost=(\S+)", word) for word in call.words)
    host = host or next((url[1] or url[2] for url in urls if url), None)
    host = host or (call.variable("PGHOST") if call.program == "psql" else None)
    call.emit(Connect, host or "a database", host=host)
    return host


def _script(call: Call, word: str) -> str:
    return (call.input() or "") if word == "-" else (files.source_text(call, word) or [""])[0]


def client(call: Call) -> None:
    dialect, options, inline, from_file = _CLIENTS.get(call.program, _CLIENTS["mysql"])
    args = options.parse(call.words)
    texts = args.values(inline) + [_script(call, word) for word in args.values(from_file)]
    host = _connect(call, args.value("-h --host -S"))
    for statement in sql_losses(";\n".join(texts or [call.input() or ""]), dialect):
        destroys(call, statement, host)


def sqlite(call: Call) -> None:
    args = SQLITE.parse(call.words)
    file = _file_to_change(args.first)
    if not file or args.has("-readonly") or call.shape(file) is Shape.MISSING:
        return
    texts = [*args.values("-cmd -c -s"), *args.operands[1:]] or [call.input() or ""]
    statements = sql_losses(";\n".join(texts), "sqlite")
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
        path, _, query = as_written(name).removeprefix("file:").removeprefix("//localhost").partition("?")
        if re.search(r"\bmode=(?:ro|memory)\b|\bimmutable=1", query):
            return None
        name = unquote(path)
    return None if name == ":memory:" else name


def mongo(call: Call) -> None:
    args = MONGO.parse(call.words)
    host = _connect(call, args.value("--host"))
    scripts = [word for word in (*args.operands, *args.values("-f --file")) if word.endswith(".js")]
    code = "\n".join([*args.values("--eval"), *(_script(call, word) for word in scripts)]) or call.input() or ""
    if found := _MONGO_LOSS.search(_MONGO_STRING.sub("''", as_written(code))):
        destroys(call, found[0].strip(".( ") + ("" if found[0].endswith(")") else "()"), host)


def redis(call: Call) -> None:
    args = REDIS.parse(call.words)
    host = _connect(call, args.value("-h"))
    every_key = call.holes.add(Hole("<every key>"))
    lines = [args.first] if args.operands else (call.input() or "").splitlines()
    for command in (line.strip().partition(" ")[0].upper() for line in lines):
        if command in ("FLUSHALL", "FLUSHDB"):
            destroys(call, command, host)
        elif command in ("DEL", "UNLINK") and every_key in args.operands:
            destroys(call, f"{command} of every key", host)
    patterns = (
        args.operands[1:] if args.first.upper() == "KEYS" else (args.values("--pattern") or ["*"]) * args.has("--scan")
    )
    if list(map(as_written, patterns)) == ["*"]:
        call.print(every_key + "\n")


def createdb(call: Call) -> None:
    # No variable can have this name. It tells a later dropdb that the database is the command's own.
    call.assign(f"database {DROPDB.parse(call.words).first}", "new")


def dropdb(call: Call) -> None:
    args = DROPDB.parse(call.words)
    if args.operands and not call.variable(f"database {args.first}"):
        destroys(call, f"the database {args.first}", args.value("-h --host"))
