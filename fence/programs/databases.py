"""SQL clients: the scripts that they are given, and which database each statement reaches."""

import copy
import re
from collections.abc import Sequence
from urllib.parse import unquote

from fence.facts import Connect, DestroyResource, Loss, Tag
from fence.programs import effects, production
from fence.programs.verbs import Fit
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import HOLE, as_written
from fence.stakes import assess
from fence.stakes.disk import Shape
from fence.system.portable import os

_MAY_DESTROY = re.compile(r"\b(?:drop|truncate|delete|update|replace)\b", re.IGNORECASE)
# The rows of a dump are neither SQL nor commands, whatever they say.
_COPIED_ROWS = re.compile(r"(?ms)^COPY [^\n]* FROM stdin;$.*?(?:^\\\.$|\Z)")
# What a client does by itself, and does not send to the server
_CLIENT_COMMAND = re.compile(
    r"""(?imx) (?:^|(?<=;)) [ \t]* (?:
        (?: (?P<beside> \\ir[ ] | \\include_relative[ ] | @@ )
          | \\i[ ] | \\include[ ] | \\\.[ ] | [!:]?source[ ] | \.read[ ] | :r[ ] | @ )
        [ \t]* (?P<file> '[^'\n]+' | "[^"\n]+" | [^\s;,=]+ ) [ \t]* (?:;|\r?$)
      | \\c(?:onnect)?[ ]+ (?P<database> [^\s;]+ ) [^\n]*
      | (?: \\! | \.shell[ ] | \.system[ ] ) (?P<shell> [^\n]+ )
    )"""
)
_MOST_INCLUDED = 50
_ORACLE_ADDRESS = re.compile(r".+@(?://)?(?P<host>[\w.-]+)(?::\d+)?(?:[/:](?P<database>[\w.-]+))?")


def sql_losses(text: str, dialect: str) -> list[str]:
    return [statement for statement, _ in _losses(text, dialect)]


def _losses(text: str, dialect: str) -> Sequence[tuple[str, str]]:
    """Each destructive statement, with its database if the text names one."""
    if not _MAY_DESTROY.search(text):
        return []
    from fence.programs import sql

    return sql.losses(HOLE.sub("x", as_written(text)), dialect)


def destroys(call: Call, what: str, host: str | None = None, loss: Loss | None = None) -> None:
    tags = [Tag.DATABASE]
    if production.says_production(host or call.frame.host or ""):
        tags.append(Tag.PRODUCTION)
    call.emit(DestroyResource, what, *tags, host=host, loss=loss, summary=f"Destroys data: {what}.")


def aimed_at(fit: Fit, **named: str) -> Fit:
    """The same command, with these parts of its target replaced."""
    given = production.Target.of(fit.call, named)
    moved = copy.copy(fit)
    moved.target = fit.target._replace(
        parts={**fit.target.parts, **given.parts}, is_known=fit.target.is_known and given.is_known
    )
    return moved


def script(call: Call, word: str) -> str:
    """Empty if it cannot be read."""
    if word == "-":
        return call.input() or ""
    source = files.source_text(call, word)
    if source is None:
        return ""
    text, _ = source
    return text


class _Session:
    """Gathers the SQL that a client sends, and follows the client's own commands on the way."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._files_read = 0

    def sql(self, typed: Sequence[str], scripts: Sequence[str]) -> str:
        return ";\n".join([*map(self._expand, typed), *map(self._read, scripts)])

    def _read(self, word: str) -> str:
        return self._expand(script(self._call, word), os.path.dirname(word))

    def _expand(self, text: str, folder: str = "") -> str:
        return _CLIENT_COMMAND.sub(lambda found: self._follow(found, folder), _COPIED_ROWS.sub("", text))

    def _follow(self, command: re.Match[str], folder: str) -> str:
        """The SQL that stands for one of the client's own commands."""
        if command["database"]:
            return f";\nUSE {command['database']};"
        if command["shell"]:
            self._call.shell(command["shell"], via=self._call.program)
            return ""
        word = command["file"].strip("'\"")
        if command["beside"]:
            word = os.path.join(folder, word)
        # SQL*Plus adds the ending by itself.
        existing = [name for name in (word, f"{word}.sql") if self._call.shape(name) is Shape.FILE]
        if not existing or self._files_read >= _MOST_INCLUDED:
            return f"{command[0]};" if "." in word else command[0]
        self._files_read += 1
        return f";\n{self._read(existing[0])}\n;"


def run_sql(fit: Fit, typed: Sequence[str], scripts: Sequence[str] = ()) -> None:
    """Reports what is lost when the command sends this SQL, and that of these files, to its target."""
    text = _Session(fit.call).sql(typed, scripts)
    # Without a host, a client of a hosted service would seem to drop a database on this machine.
    names_its_server = "connects" in fit.row or "database" in fit.target.parts
    for statement, database in _losses(text, fit.record.written.get("dialect", "postgres")):
        reached = aimed_at(fit, database=database) if database and names_its_server else fit
        effects.report_loss(reached, Tag.DATABASE, statement, says="Destroys data")


def sqlplus(fit: Fit) -> None:
    """Its operands are a logon such as `user/password@host:1521/service`, and then `@script`."""
    call = fit.call
    if address := _ORACLE_ADDRESS.match(as_written(fit.args.first)):
        fit = aimed_at(fit, **address.groupdict(default=""))
    call.emit(Connect, fit.target.host or "a database", host=fit.target.host)
    scripts = [word for word in fit.rest if word.startswith("@")]
    run_sql(fit, [*scripts, call.input() or ""])


def sqlite(fit: Fit) -> None:
    """The first operand is the database, and the others are SQL."""
    typed = fit.select(["--command", "after-first", "input"])
    _change_file(fit, [*fit.select("-cmd"), *typed], fit.select(["-init", "-f"]))


def sqlite_utils(fit: Fit) -> None:
    if fit.args.first == "drop-table":
        _change_file(fit, [f"DROP TABLE {table}" for table in fit.select("second")])
    elif fit.args.has("--truncate"):
        _change_file(fit, [f"DELETE FROM {table}" for table in fit.select("second")])
    else:
        _change_file(fit, fit.select("second"))


def _change_file(fit: Fit, typed: Sequence[str], scripts: Sequence[str] = ()) -> None:
    call = fit.call
    text = _Session(call).sql(typed, scripts)
    file = _file_to_change("".join(fit.select("first")))
    if not file or fit.args.has("-readonly") or call.shape(file) is Shape.MISSING:
        return
    statements = sql_losses(text, fit.record.written["dialect"])
    loss = None
    if statements and call.shape(file) is Shape.FILE:
        path = call.path(file)
        stake = assess.of_delete(call.machine, call.disk, assess.Target(path, (path,)))
        if Tag.ONLY_HERE not in stake.tags and Tag.UNSURE not in stake.tags:
            return
        loss = stake.loss
    for statement in statements:
        destroys(call, f"{statement} in {file}", loss=loss)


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


def print_clean_dump(fit: Fit) -> None:
    """A dump that begins by dropping its tables is harmless until a client is given it."""
    fit.call.print("DROP TABLE each_table_of_the_dump;\n")
    fit.call.print_unknown()


def createdb(fit: Fit) -> None:
    fit.call.assign(_mark_of_a_new_database(fit), "new")


def dropdb(fit: Fit) -> None:
    if fit.rest and not fit.call.variable(_mark_of_a_new_database(fit)):
        effects.report_loss(fit, Tag.DATABASE, f"the database {fit.args.first}", says="Destroys data")


def _mark_of_a_new_database(fit: Fit) -> str:
    """No variable can have this name. It tells a later dropdb that the database is the command's own."""
    host = fit.target.host if fit.target.is_elsewhere else "this machine"
    return f"database {fit.args.first} on {host}"
