"""Finds the SQL statements that destroy data."""

import itertools
import logging
import re
from collections.abc import Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

# sqlglot warns on stderr about each statement that it only half understands.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
_DROPS = re.compile(r"DROP (?:TABLE|DATABASE|SCHEMA|KEYSPACE|OWNED)\b|TRUNCATE\b|DELETE FROM \S+$", re.IGNORECASE)
_CREATES = re.compile(r"CREATE (?:TEMP(?:ORARY)? )?(?:TABLE|DATABASE|SCHEMA) (?!IF\b)(\w+)", re.IGNORECASE)
_LONGEST_QUOTE = 80


def losses(text: str, dialect: str) -> list[str]:
    """Each destructive statement, shortened for a message."""
    found: list[str] = []
    created_here: set[str] = set()
    found_before_transaction = None
    for statement in _statements(text, dialect):
        verb = statement.partition(" ")[0].upper()
        target = statement.rpartition(" ")[2].lower()
        if verb in ("BEGIN", "START"):
            found_before_transaction = len(found)
        elif verb == "COMMIT":
            found_before_transaction = None
        elif statement.upper() == "ROLLBACK" and found_before_transaction is not None:
            del found[found_before_transaction:]
        elif created := _CREATES.match(statement):
            created_here.add(created[1].lower())
        elif _destroys(statement, dialect) and target not in created_here:
            found.append(statement[:_LONGEST_QUOTE])
    return found


def _statements(text: str, dialect: str) -> Iterator[str]:
    r"""Each on one line, without comments or a client's own commands, such as `\d` and `.tables`."""
    only_sql = re.sub(r"(?m)^\s*[\\.][a-z].*$", "", text)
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
    if not re.match(r"(?:DELETE|UPDATE|ALTER|WITH|EXPLAIN ANALYZE|DO)\b", statement, re.IGNORECASE):
        return False
    try:
        tree = sqlglot.parse_one(re.sub(r"(?i)^EXPLAIN ANALYZE ", "", statement), read=dialect)
    except (SqlglotError, RecursionError):
        tree = None
    if tree is None or isinstance(tree, exp.Command):
        return bool(re.search(r"(?i)\bDROP (?:TABLE|COLUMN|SCHEMA)\b|\bTRUNCATE\b|^DELETE(?!.*\bWHERE\b)", statement))
    if any(str(drop.args.get("kind")).upper() == "COLUMN" for drop in tree.find_all(exp.Drop)):
        return True
    changes = tree.find_all(exp.Delete, exp.Update)
    return any(not change.args.get("limit") and _reaches_every_row(change.args.get("where")) for change in changes)


def _reaches_every_row(where: exp.Where | None) -> bool:
    if where is None:
        return True
    return not where.find(exp.Column) and where.this.sql().upper() not in ("FALSE", "0", "1 = 0")
