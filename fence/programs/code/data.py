"""SQL that code sends to a database, and the calls with which ORMs and drivers empty one."""

import re
from typing import TYPE_CHECKING, NamedTuple

from fence.programs import databases
from fence.programs.code import addresses
from fence.programs.code.addresses import Address
from fence.programs.code.values import Foreign, Record, Use, Value
from fence.shell.holes import HOLE, is_literal

if TYPE_CHECKING:
    from fence.programs.code.reader import Reader

_SENDS_SQL = {
    "execute", "executescript", "executemany", "exec_driver_sql", "execute_sql", "execute_query", "query", "exec",
    "run", "raw", "unsafe", "sql", "none", "any", "command", "batch", "executeMultiple",
    "$executeRaw", "$executeRawUnsafe", "$queryRaw", "$queryRawUnsafe",
}  # fmt: skip
# A client that is itself a tag for templates, as in sql`TRUNCATE users`.
_IS_A_TAG = re.compile(r"(?:postgres|@neondatabase/serverless\.neon|@vercel/postgres\.sql|(?:Bun|bun)\.sql)(?:\(\))*")
_STARTS_LIKE_SQL = re.compile(
    r"(?is)\s*(?:(?:--[^\n]*\n|/\*.*?\*/)\s*)*"
    r"(?:drop|truncate|delete|update|alter|create|begin|start|commit|rollback|set|pragma|with|do|insert|use)\b"
)
# The rest of it may be a condition.
_UNFINISHED = re.compile(rf"(?is)\s*(?:delete\s+from\s+\S+\s+|update\b(?!.*\bwhere\b).*){HOLE.pattern}\s*")
_DRIVER = re.compile(
    r"(?i)sql|psycopg|asyncpg|\bpg\b|pg-promise|postgres|maria|mongo|motor|redis|valkey|prisma|sequelize|knex|typeorm"
    r"|drizzle|kysely|django|peewee|duckdb|odbc|oracle|snowflake|clickhouse|neondatabase|planetscale|supabase"
)
_ONLY_DATABASES = re.compile(
    r"(?:deleteMany|drop_all|dropDatabase|destroy|(?i:flushall|flushdb)|objects\.all\(\)\.delete)$"
)
_IS_FAKE = re.compile(r"(?i)mock|fake|pg-mem|memory-server|testcontainers|pglite")
_MOST_STATEMENTS = 300


class _Wipe(NamedTuple):
    ending: str
    """A pattern for the end of the way to the call."""
    takes_a_filter: bool = False


_WIPES = [
    _Wipe(r"\.(?:deleteMany|delete_many)", takes_a_filter=True),
    _Wipe(r"\.(?:dropDatabase|drop_database|dropCollection|drop_collection|dropSchema|dropAllSchemas|clearDatabase)"),
    _Wipe(r"\.(?:drop_all|drop_tables|dropAllTables|dropTable|dropTableIfExists|truncate|truncate_table)"),
    _Wipe(r"\.(?:flushall|flushAll|flushdb|flushDb)"),
    _Wipe(r"(?i:mongo|motor|sequelize|__table__).*\.drop"),
    _Wipe(r"\.objects\.all\(\)\.delete"),
    _Wipe(r"\.query(?:\(\))?\.delete"),
    _Wipe(r"^knex(?:\.knex)?\(\)\(\)\.(?:del|delete)"),
    _Wipe(r"^typeorm.*Repository\(\)\.clear"),
    _Wipe(r"^drizzle-orm.*\(\)\.delete"),
    # Its client insists on a filter, so a wipe uses one that every row passes.
    _Wipe(r"supabase.*\.delete\(\)\.neq"),
    _Wipe(r"^kysely.*\.deleteFrom\(\)\.execute"),
]
_FLUSHING_COMMANDS = ("flush", "reset_db")


class Databases:
    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._last_address: Address | None = None
        self._statements: dict[Address, list[str]] = {}
        self._wipes: list[tuple[Foreign, Address, str]] = []

    def notice(self, result: Foreign, use: Use) -> None:
        """Looks at one call into a library."""
        way = result.name.removesuffix("()")
        owner, _, method = way.rpartition(".")
        if _IS_FAKE.search(way) or not self._reader.call.state.reached:
            return
        if _DRIVER.search(way):
            self._last_address = addresses.among(self._reader, result) or self._last_address
        if method.lower().startswith(("where", "andwhere")):
            # A builder may be given its filter after the delete.
            if self._wipes and self._wipes[-1][0].name == owner:
                self._wipes.pop()
        elif method == "rollback" and (address := self._address(result)):
            self._roll_back(address)
        elif what := self._wipe(result, use):
            if address := self._address(result, is_certain=bool(_ONLY_DATABASES.search(way))):
                self._wipes.append((result, address, what))
        elif method in _SENDS_SQL or _IS_A_TAG.fullmatch(way):
            self._send(result, self._sql(result, use))

    def _wipe(self, result: Foreign, use: Use) -> str | None:
        way = result.name.removesuffix("()")
        method = way.rpartition(".")[2]
        truth = self._reader.truth
        if method == "sync" and "sequelize" in way.lower() and truth(use.option("force")):
            return "every table, with sync({force: true})"
        if method == "synchronize" and use.at(0) is True:
            return "every table, with synchronize(true)"
        drops_schema = any(isinstance(each, Record) and each.fields.get("dropSchema") is True for each in result.given)
        if method == "initialize" and drops_schema:
            return "every table, with dropSchema"
        if method == "call_command" and use.at(0) in _FLUSHING_COMMANDS:
            return f"every table, with {use.text()}"
        is_unfiltered = _is_no_filter(use.at(0, "filter")) and _is_no_filter(use.option("where"))
        if method == "destroy" and (use.option("truncate") is True or isinstance(use.option("where"), Record)):
            return _shown(way) if is_unfiltered else None
        for wipe in _WIPES:
            if re.search(wipe.ending + "$", way) and (is_unfiltered or not wipe.takes_a_filter):
                return _shown(way)
        return None

    def _sql(self, result: Foreign, use: Use) -> str:
        given = use.at(0)
        if isinstance(given, Record):
            given = use.option("text") or use.option("sql") or use.option("query")
        if isinstance(given, Foreign):
            if re.fullmatch(r"sql(?:alchemy|model)\.(?:\w+\.)*delete\(\)|.*__table__\.delete\(\)", given.name):
                return "DELETE FROM table_"
            given = given.given[-1] if given.given else None  # As in `text("…")`.
        if ".prepare()." in result.name:
            given = next((each for each in result.given if isinstance(each, str) and " " in each), None)
        return given if isinstance(given, str) else ""

    def _send(self, result: Foreign, sql: str) -> None:
        if not _STARTS_LIKE_SQL.match(sql) or (self._reader.stored and _UNFINISHED.fullmatch(sql)):
            return
        if address := self._address(result, is_certain=not self._reader.stored or ".$" in result.name):
            statements = self._statements.setdefault(address, [])
            for (variant,) in self._reader.holes.variants([sql]):
                is_news = not re.match(r"(?i)\s*insert\b[^;]*;?\s*$", variant) and variant not in statements[-5:]
                if is_news and len(statements) < _MOST_STATEMENTS:
                    statements.append(variant)

    def _roll_back(self, address: Address) -> None:
        statements = self._statements.get(address, [])
        if any(statement.strip().upper().startswith("BEGIN") for statement in statements):
            statements.append("ROLLBACK")

    def _address(self, result: Foreign, *, is_certain: bool = False) -> Address | None:
        """None if the object is not known to be a database at all."""
        if address := addresses.among(self._reader, result):
            return address
        if not is_certain and not _DRIVER.search(result.name):
            return None
        return self._last_address or addresses.implied(self._reader, result.name)

    def report(self) -> None:
        for address, statements in self._statements.items():
            for loss in databases.sql_losses(";\n".join(statements), address.dialect):
                addresses.destroy(self._reader, address, loss)
        for _, address, what in self._wipes:
            addresses.destroy(self._reader, address, what)


def _is_no_filter(value: Value) -> bool:
    if not isinstance(value, Record):
        return value is None
    options = {"where", "truncate", "cascade", "force", "restartIdentity", "transaction"}
    return value.parent is None and value.fields.keys() <= options


def _shown(way: str) -> str:
    """The last two steps, such as `user.deleteMany()`."""
    steps = [step for step in way.split(".")[-2:] if is_literal(step) and step != "?"]
    return ".".join(steps) + "()"
