"""Finds the SQL statements that destroy data."""

import itertools
import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

# sqlglot warns on stderr about each statement that it only half understands.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
_DROPS = re.compile(
    r"DROP (?:TABLE|(?:PLUGGABLE )?DATABASE|SCHEMA|KEYSPACE|CATALOG|OWNED|MEASUREMENT)\b|TRUNCATE\b|DELETE FROM \S+$"
    r"|DROP USER \S+ CASCADE|DROP TABLESPACE \S+ INCLUDING|DROP SERIES FROM \S+$"
    r"|ALTER TABLE .*\b(?:DROP|TRUNCATE) PARTITION\b|CREATE OR REPLACE (?:DATABASE|SCHEMA)\b"
    r"|(?:BEGIN )?EXEC(?:UTE)? IMMEDIATE '(?:DROP TABLE|TRUNCATE)\b"
    r"|SELECT (?=.*\\gexec$).*'(?:DROP (?:TABLE|SCHEMA|DATABASE)|TRUNCATE)\b"
    # Cypher, with nothing that narrows the match
    r"|MATCH ?\((?!.*(?:\b(?:WHERE|LIMIT)\b|\{ ?\w+ ?:)).*\bDELETE\b",
    re.IGNORECASE,
)
_DROPS_SOMEWHERE = re.compile(r"(?i)\bDROP (?:TABLE|COLUMN|SCHEMA|DATABASE)\b|\bTRUNCATE\b|^DELETE(?!.*\bWHERE\b)")
_CREATES = re.compile(r"CREATE (?:TEMP(?:ORARY)? )?(?:TABLE|DATABASE|SCHEMA) (?!IF\b)([^\s(]+)", re.IGNORECASE)
_NAMES = re.compile(
    r"(?:(?:DROP|ALTER) (?P<kind>\w+)(?: IF EXISTS)?|TRUNCATE(?: TABLE)?|DELETE FROM|UPDATE) "
    r"(?P<names>[^\s,]+(?: ?, ?[^\s,]+)*)",
    re.IGNORECASE,
)
_QUOTES = re.compile(r"""["'`\[\]]""")
_SCHEMA_CHANGES_COMMIT = ("mysql", "clickhouse", "oracle", "snowflake")
# In these, `a.b` is a table of the database `a`. In others, `a` is a schema.
_QUALIFY_BY_DATABASE = ("mysql", "clickhouse")
# What ends a statement without a semicolon
_BREAKS = {
    "tsql": re.compile(r"(?im)^[ \t]*GO[ \t\r]*$|^(?=[ \t]*(?:DROP (?:TABLE|DATABASE)|TRUNCATE|DELETE FROM|USE)\b)"),
    "oracle": re.compile(r"(?im)^[ \t]*(?:/[ \t\r]*|(?:SET \w+ \w|WHENEVER|PROMPT|SPOOL|CONN(?:ECT)? |REM ).*)$"),
}
_LONGEST_QUOTE = 80


class Destructive(NamedTuple):
    statement: str
    """Shortened for a message."""
    database: str
    """Empty if it is the one that the client connected to."""


def losses(text: str, dialect: str) -> list[Destructive]:
    found: list[Destructive] = []
    created_here: set[str] = set()
    found_before_transaction = None
    in_use = ""
    for statement in _statements(text, dialect):
        verb, _, rest = statement.partition(" ")
        verb = verb.upper()
        if _destroys(statement, dialect):
            names = _names_in(statement)
            if not names or not created_here.issuperset(name.lower() for name in names):
                for database in _databases_in(statement, dialect):
                    found.append(Destructive(statement[:_LONGEST_QUOTE], database or in_use))
        elif verb in ("BEGIN", "START"):
            found_before_transaction = len(found)
        elif statement.upper() == "ROLLBACK" and found_before_transaction is not None:
            del found[found_before_transaction:]
        elif verb == "USE":
            in_use = _QUOTES.sub("", rest)
        elif created := _CREATES.match(statement):
            created_here.add(_QUOTES.sub("", created[1]).lower())
        if verb == "COMMIT" or (dialect in _SCHEMA_CHANGES_COMMIT and verb in ("DROP", "TRUNCATE", "ALTER", "CREATE")):
            found_before_transaction = None
    return found


def _names_in(statement: str) -> list[str]:
    """What the statement drops or changes, if it begins by naming that."""
    found = _NAMES.match(statement)
    if found is None:
        return []
    return [_QUOTES.sub("", name).strip() for name in found["names"].split(",")]


def _databases_in(statement: str, dialect: str) -> list[str]:
    """Those that it reaches. An empty name stands for the one in use."""
    names = _names_in(statement)
    kinds = ("DATABASE", "KEYSPACE", "SCHEMA") if dialect == "mysql" else ("DATABASE", "KEYSPACE")
    if statement.upper().startswith(tuple(f"DROP {kind} " for kind in kinds)):
        return names or [""]
    if dialect in _QUALIFY_BY_DATABASE and names:
        return list(dict.fromkeys(name.rpartition(".")[0] for name in names))
    return [""]


def _statements(text: str, dialect: str) -> Iterator[str]:
    r"""Each on one line, without comments or a client's own commands, such as `\d` and `.tables`."""
    only_sql = re.sub(r"(?m)^[ \t]*[\\.](?!gexec)[a-z].*$", "", text)
    only_sql = only_sql.replace(r"\gexec", r"\gexec;")  # With this, psql runs what a query returns.
    if dialect in _BREAKS:
        only_sql = _BREAKS[dialect].sub(";", only_sql)
    for statement in as_written(only_sql, dialect):
        without_comments = re.sub(r"(?m)\s--\s.*$", "", statement)
        yield " ".join(without_comments.split())


def as_written(text: str, dialect: str) -> Iterator[str]:
    """The text of each statement."""
    try:
        tokens = sqlglot.tokenize(text, read=dialect)
    except SqlglotError:
        yield from text.split(";")
        return
    groups = itertools.groupby(tokens, key=lambda token: token.token_type is sqlglot.TokenType.SEMICOLON)
    for is_semicolon, group in groups:
        if not is_semicolon:
            statement = list(group)
            yield text[statement[0].start : statement[-1].end + 1]


def _destroys(statement: str, dialect: str) -> bool:
    if _DROPS.match(statement):
        return True
    if not re.match(r"(?:DELETE|UPDATE|ALTER|WITH|EXPLAIN ANALYZE|DO|IF)\b", statement, re.IGNORECASE):
        return False
    try:
        tree = sqlglot.parse_one(re.sub(r"(?i)^EXPLAIN ANALYZE ", "", statement), read=dialect)
    except (SqlglotError, RecursionError):
        tree = None
    if tree is None or isinstance(tree, exp.Command) or statement.upper().startswith("IF"):
        return bool(_DROPS_SOMEWHERE.search(statement))
    if any(str(drop.args.get("kind")).upper() == "COLUMN" for drop in tree.find_all(exp.Drop)):
        return True
    changes = tree.find_all(exp.Delete, exp.Update)
    return any(not change.args.get("limit") and _reaches_every_row(change.args.get("where")) for change in changes)


def _reaches_every_row(where: exp.Where | None) -> bool:
    if where is None:
        return True
    return not where.find(exp.Column) and where.this.sql().upper() not in ("FALSE", "0", "1 = 0")
