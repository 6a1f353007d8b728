"""Finds the SQL statements that destroy data, and tells whether SQL only reads."""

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
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")
_READS = re.compile(r"[\s(]*(?:SELECT|WITH|VALUES|TABLE|SHOW|DESCRIBE|DESC|EXPLAIN|PRAGMA)\b", re.IGNORECASE)
_EXPLAIN = re.compile(r"EXPLAIN\s*(?:\([^()]*\)|(?:(?:ANALY[SZ]E|VERBOSE|QUERY PLAN|FORMAT ?= ?\w+)\b\s*)*)", re.I)
_ONLY_LOOKS = re.compile(
    r"""(?:SHOW|DESCRIBE|DESC|TABLE)\s[\w\s.,*%'"`=]*"""
    r"""|PRAGMA\s+(?:\w+\.)?(?:\w+_(?:x?info|list|check|version|count)\s*(?:\([\w\s'".]*\))?)""",
    re.IGNORECASE,
)
_ACTING_FUNCTION = re.compile(
    r"nextval|setval|set_config|dblink\w*|lo_\w+|load_extension|load_file|(?:read|write)file|sys_e\w+|xp_\w+"
    r"|query_to_xml\w*|openrowset|openquery|pg_(?:terminate|cancel|reload|rotate|promote|switch|create|drop|read|ls"
    r"|file|notify|logical|stat_reset|stat_statements_reset|advisory|backup)\w*",
    re.IGNORECASE,
)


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
    return (" ".join(re.sub(r"(?m)\s--\s.*$", "", statement).split()) for statement in _as_written(text, dialect))


def _as_written(text: str, dialect: str) -> Iterator[str]:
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


def why_not_read_only(text: str) -> str | None:
    """The server's dialect is unknown. One must read the text whole, and none may find more in it than reads."""
    if re.search(r"/\*M?!", text):
        return "it has a comment that MySQL runs"
    problem: str | None = "it cannot be parsed"
    for dialect in _DIALECTS:
        try:
            sqlglot.tokenize(text, read=dialect)
        except SqlglotError:
            if ";" in text.rstrip("; \t\r\n"):
                return "databases disagree on where its statements end"
            continue
        for statement in (statements := list(_as_written(text, dialect))):
            if not _READS.match(statement):
                return f"it has the statement {statement[:60]!r}"
        try:
            if change := next(filter(None, (_change(statement, dialect) for statement in statements)), None):
                return change
            problem = None
        except (SqlglotError, RecursionError):
            continue
    return problem


def _change(statement: str, dialect: str) -> str | None:
    if explained := _EXPLAIN.match(statement):
        statement = statement[explained.end() :]
    if _ONLY_LOOKS.fullmatch(statement) and not re.search(r"(?i)\b(?:INTO|DELETE|UPDATE|INSERT|DROP)\b", statement):
        return None
    tree = sqlglot.parse_one(statement, read=dialect)
    # MySQL takes VALUES for a function.
    is_query = isinstance(tree, exp.Query) or statement[:6].upper() == "VALUES"
    if not is_query or tree.find(exp.Insert, exp.Update, exp.Delete, exp.Merge):
        return f"it has the statement {statement[:60]!r}"
    if tree.find(exp.Into):
        return "SELECT INTO writes"
    acting = (call.name for call in tree.find_all(exp.Anonymous) if _ACTING_FUNCTION.fullmatch(call.name))
    return next((f"it calls {name}" for name in acting), None)
