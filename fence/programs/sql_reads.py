"""Tells whether SQL only reads, whichever database it is for."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from fence.programs.sql import as_written

_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")
_RARER_DIALECTS = ("snowflake", "bigquery", "duckdb", "clickhouse", "oracle")
_READS = re.compile(r"(?i)[\s(]*(?:SELECT|WITH|VALUES|TABLE|SHOW|DESCRIBE|DESC|EXPLAIN|PRAGMA)\b")
_TRANSACTION = re.compile(r"(?i)(?:BEGIN|START|COMMIT|ROLLBACK)(?:\s+(?:TRANSACTION|READ|ONLY))*")
_EXPLAIN = re.compile(r"(?i)EXPLAIN\s*(?:\([^()]*\)|(?:(?:ANALY[SZ]E|VERBOSE|QUERY PLAN|FORMAT ?= ?\w+)\b\s*)*)")
_ONLY_LOOKS = re.compile(
    r"""(?i)(?:SHOW|DESCRIBE|DESC|TABLE)\s(?:[\w\s.,*=]|'[^'\\]*'|"[^"\\]*"|`[^`]*`)*"""
    r"""|PRAGMA\s+(?:\w+\.)?(?:\w+_(?:x?info|list|check)\s*(?:\([\w\s'".-]*\))?"""
    r"|\w+_(?:version|count|size|mode|options)|foreign_keys|encoding|synchronous)"
)
_ACTING_FUNCTION = re.compile(
    r"(?i)nextval|setval|set_config|dblink\w*|lo_\w+|lowrite|load_extension|load_file|(?:read|write)file|sys_e\w+"
    r"|xp_\w+|query_to_xml\w*|openrowset|openquery|pg_(?:terminate|cancel|reload|rotate|promote|switch|create|drop"
    r"|read|ls|file|notify|logical|stat_reset|stat_statements_reset|advisory|backup|start|stop)\w*"
)
# T-SQL needs no semicolon between statements, so a parser takes the second one's verb for an alias.
_VERBS = re.compile(r"(?i)delete|update|insert|drop|truncate|alter|exec|execute|shutdown|kill|dbcc|reconfigure|into")
_LONGEST_QUOTE = 60


def why_not_read_only(text: str) -> str | None:
    """One dialect must read the text whole, and none may find more in it than reads."""
    if re.search(r"/\*M?!", text):
        return "it has a comment that MySQL runs"
    is_understood = False
    for dialect in (*_DIALECTS, *_RARER_DIALECTS):
        if is_understood and dialect in _RARER_DIALECTS:
            break
        try:
            sqlglot.tokenize(text, read=dialect)
        except SqlglotError:
            if ";" in text.rstrip("; \t\r\n"):
                return "databases disagree on where its statements end"
            continue
        try:
            reason = _why_not_in_dialect(text, dialect)
        except (SqlglotError, RecursionError):
            continue
        if reason:
            return reason
        is_understood = True
    if not is_understood:
        return "it cannot be parsed"
    return None


def _why_not_in_dialect(text: str, dialect: str) -> str | None:
    statements = [each for each in as_written(text, dialect) if not _TRANSACTION.fullmatch(each)]
    # The verbs are looked at first, because that needs no parsing, which may fail.
    for statement in statements:
        if not _READS.match(statement):
            return _has_statement(statement)
    for statement in statements:
        if change := _change(statement, dialect):
            return change
    return None


def _has_statement(statement: str) -> str:
    return f"it has the statement {statement[:_LONGEST_QUOTE]!r}"


def _change(statement: str, dialect: str) -> str | None:
    """How a statement that starts like a read would change something."""
    if explained := _EXPLAIN.match(statement):
        statement = statement[explained.end() :]
    if _ONLY_LOOKS.fullmatch(statement) and not any(map(_VERBS.fullmatch, statement.split())):
        return None
    # sqlglot knows only one of pgvector's distances.
    tree = sqlglot.parse_one(re.sub("<[#+~%]>", "<->", statement), read=dialect)
    # MySQL takes VALUES for a function.
    is_query = isinstance(tree, exp.Query) or statement[: len("VALUES")].upper() == "VALUES"
    if not is_query or tree.find(exp.Insert, exp.Update, exp.Delete, exp.Merge):
        return _has_statement(statement)
    if tree.find(exp.Into):
        return "SELECT INTO writes"
    for identifier in tree.find_all(exp.Identifier):
        if _may_be_a_verb(identifier, statement):
            return f"{identifier.name} may start a second statement"
    if tree.find(exp.NextValueFor) or any(map(_is_nextval, tree.find_all(exp.Column))):
        return "it advances a sequence"
    for function in tree.find_all(exp.Anonymous):
        if _ACTING_FUNCTION.fullmatch(function.name):
            return f"it calls {function.name}"
    return None


def _may_be_a_verb(identifier: exp.Identifier, statement: str) -> bool:
    is_bare_alias = isinstance(identifier.parent, exp.Alias | exp.TableAlias) and not identifier.quoted
    if not is_bare_alias or not _VERBS.fullmatch(identifier.name):
        return False
    return bool(re.search(rf"(?i)(?<!\bAS )\b{identifier.name}\b", statement))


def _is_nextval(column: exp.Column) -> bool:
    """Oracle's `sequence.nextval` looks like a table's column."""
    return bool(column.table) and column.name.lower() == "nextval"
