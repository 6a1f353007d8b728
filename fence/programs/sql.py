"""Finds the SQL statements that destroy data."""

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


def losses(text: str, dialect: str) -> list[str]:
    """Each destructive statement, shortened for a message."""
    found: list[str] = []
    made: set[str] = set()
    begun = None
    for statement in _statements(re.sub(r"(?m)^\s*[\\.][a-z].*$", "", text), dialect):
        verb = statement.partition(" ")[0].upper()
        if verb in ("BEGIN", "START", "COMMIT"):
            begun = None if verb == "COMMIT" else len(found)
        elif statement.upper() == "ROLLBACK" and begun is not None:
            del found[begun:]
        elif created := _CREATES.match(statement):
            made.add(created[1].lower())
        elif _destroys(statement, dialect) and statement.rpartition(" ")[2].lower() not in made:
            found.append(statement[:80])
    return found


def _statements(text: str, dialect: str) -> Iterator[str]:
    return (" ".join(re.sub(r"(?m)\s--\s.*$", "", statement).split()) for statement in as_written(text, dialect))


def as_written(text: str, dialect: str) -> Iterator[str]:
    try:
        tokens = sqlglot.tokenize(text, read=dialect)
    except SqlglotError:
        yield from text.split(";")
        return
    start = end = None
    for token in [*tokens, None]:
        if token and token.token_type is not sqlglot.TokenType.SEMICOLON:
            start, end = token.start if start is None else start, token.end
        elif start is not None and end is not None:
            yield text[start : end + 1]
            start = None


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
    return where is None or not (where.find(exp.Column) or where.this.sql().upper() in ("FALSE", "0", "1 = 0"))
