"""Tests and seeds empty tables as a matter of course, so it matters which database they would reach."""

import os
import re
from collections.abc import Iterator, Sequence

from fence.facts import DestroyResource, How, Tag
from fence.programs import production
from fence.programs.production import Target
from fence.shell.call import Call
from fence.shell.holes import is_literal
from fence.stakes.disk import Shape

_FOLDERS = ("tests", "test", "spec", "__tests__")
_SETUP = re.compile(r"conftest\.py|pytest\.ini|(?:jest|vitest)\.(?:setup|config)\.\w+|(?:global-?)?setup\.[cm]?[jt]s")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".rb", ".php")
_LOADS_SETTINGS = re.compile(r"dotenv|env_files?\b|loadEnv", re.IGNORECASE)
_ENV_FILE = re.compile(r"""["'/ ](\.env(?:\.\w+)*)(?=["'\s])""")
_WIPES = re.compile(
    r"drop_?(?:all|database|schema|table)|\bDROP (?:TABLE|SCHEMA|DATABASE)|truncate|DELETE FROM|delete_?(?:many|all)"
    r"|force: *true|RefreshDatabase|DatabaseCleaner|migrate[ :](?:reset|fresh)|flush_?(?:db|all)",
    re.IGNORECASE,
)
_DATABASE_URL = re.compile(r"""(?:postgres(?:ql)?|mysql|mariadb|mongodb|mssql|rediss?)(?:\+\w+)?://[^\s"'`]+""")
_OPENS = re.compile(r"(?i)(?:engine|connect\w*|sequelize|client|pool|knex|url|uri|dsn|string)\W{1,12}$")
_OPENER_LENGTH = 40
_MOST_FILES = 30


def check_seed(call: Call, env_files: Sequence[str] = ()) -> None:
    _report(call, "Loads seed data into", production.database_of(call, env_files))


def check_tests(call: Call, operands: Sequence[str], env_files: Sequence[str] = ()) -> None:
    """`env_files` are those that the runner loads by itself."""
    target = production.database_of(call, env_files, for_tests=True)
    if not _is_production(target) and not call.frame.host:
        target = _chosen_by_the_tests(call, operands, is_set=bool(target.parts))
    _report(call, "Runs tests against", target)


def _chosen_by_the_tests(call: Call, operands: Sequence[str], *, is_set: bool) -> Target:
    """The database that their code spells out, or else the one in a `.env` that they evidently use."""
    code = _text_of(call, [*_named_files(call, operands), *_setup_files(call)])
    if _WIPES.search(code):
        for url in _DATABASE_URL.finditer(code):
            is_opened = _OPENS.search(code[max(0, url.start() - _OPENER_LENGTH) : url.start()])
            target = Target.of(call, {"database": call.holes.admit(url[0])})
            if is_opened and _is_production(target):
                return target
    if is_set:
        return Target({})
    loads_settings = _LOADS_SETTINGS.search(code) is not None
    named = _ENV_FILE.findall(code) if loads_settings else []
    target = production.database_of(call, named or [".env.test", ".env.testing", ".env"], for_tests=True)
    if not _is_production(target) or _has_a_database_of_its_own(code):
        return Target({})
    if not any(_named_files(call, operands)):
        code += _text_of(call, list(_files_below(call, operands or _FOLDERS)))
    return target if loads_settings or _WIPES.search(code) else Target({})


def _has_a_database_of_its_own(code: str) -> bool:
    return re.search(r"sqlite:|:memory:|testcontainers|memory-?server|pglite|TEST_DATABASE", code, re.I) is not None


def _named_files(call: Call, operands: Sequence[str]) -> Iterator[str]:
    for operand in operands:
        word = operand.partition("::")[0]  # pytest names one test after the file.
        if word.endswith(_CODE) and is_literal(word):
            yield word


def _setup_files(call: Call) -> Iterator[str]:
    for folder in (".", *_FOLDERS):
        if call.shape(folder) is Shape.FOLDER:
            names = call.disk.names(call.path(folder))
            yield from (os.path.join(folder, name) for name in names if _SETUP.fullmatch(name))


def _files_below(call: Call, words: Sequence[str]) -> Iterator[str]:
    folders = [word for word in words if call.shape(word) is Shape.FOLDER]
    for folder in folders:  # The list grows on the way.
        for name in call.disk.names(call.path(folder)):
            path = os.path.join(folder, name)
            if name.endswith(_CODE):
                yield path
            elif len(folders) < _MOST_FILES and name[0].isalpha() and call.shape(path) is Shape.FOLDER:
                folders.append(path)


def _text_of(call: Call, words: Sequence[str]) -> str:
    return "\n".join(call.disk.read(call.path(word)) or "" for word in words[:_MOST_FILES])


def _is_production(target: Target) -> bool:
    """The name of a server that the tests merely run on says nothing about their database."""
    return any(map(production.says_production, target.parts.values()))


def _report(call: Call, doing: str, target: Target) -> None:
    if _is_production(target):
        summary = f"{doing} what looks like a production database ({target})."
        call.emit(DestroyResource, str(target), Tag.PRODUCTION, How.TESTS, host=target.host, summary=summary)
