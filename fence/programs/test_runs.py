"""Tests and seeds empty tables as a matter of course, so it matters which database they would reach."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from fence.facts import DestroyResource, How, Tag
from fence.programs import frameworks, production
from fence.programs.production import Target
from fence.shell.call import Call
from fence.shell.holes import is_literal
from fence.stakes.disk import Shape
from fence.system.portable import os
from fence.system.regexes import compiled

_FOLDERS = ("tests", "test", "spec", "__tests__")
_SETUP = compiled(r"conftest\.py|pytest\.ini|(?:jest|vitest)\.(?:setup|config)\.\w+|(?:global-?)?setup\.[cm]?[jt]s")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".rb", ".php", "_test.go")
_LOADS_SETTINGS = compiled(r"env_files?\b|loadEnv")
_HAS_ITS_OWN = compiled(r"sqlite:|:memory:|testcontainers|memory-?server|pglite|TEST_DATABASE", re.IGNORECASE)
_ENV_FILE = compiled(r"""["'/ ](\.env(?:\.\w+)*)(?=["'\s])""")
_WIPES = compiled(
    r"drop_?(?:all|database|schema|table)|\bDROP (?:TABLE|SCHEMA|DATABASE)|truncate|DELETE FROM|delete_?(?:many|all)"
    r"|force: *true|RefreshDatabase|DatabaseCleaner|migrate[ :](?:reset|fresh)|flush_?(?:db|all)",
    re.IGNORECASE,
)
_DATABASE_URL = compiled(r"""(?:postgres(?:ql)?|mysql|mariadb|mongodb|mssql|rediss?)(?:\+\w+)?://[^\s"'`]+""")
_OPENS = compiled(r"""(?i)(?:engine|connect\w*|sequelize|client|pool|knex|url|uri|dsn|string|open\("\w+")\W{1,12}$""")
_LONGEST_LINE = 300
_MOST_FILES = 30


def check_seed(call: Call, env_files: Sequence[str] = ()) -> None:
    target = production.database_of(call, env_files)
    if not target.parts and target.machine:
        # As in `heroku run -a shop-prod`, where the server has the address.
        target = Target({"server": target.machine})
    _report(call, "Loads seed data into", target)


def check_tests(call: Call, operands: Sequence[str], env_files: Sequence[str] = ()) -> None:
    """`env_files` are those that the runner loads by itself."""
    target = production.database_of(call, env_files, for_tests=True)
    if not _is_production(target) and not call.frame.host:
        target = _chosen_by_the_tests(call, operands, is_set=bool(target.parts))
    _report(call, "Runs tests against", target)


def _chosen_by_the_tests(call: Call, operands: Sequence[str], *, is_set: bool) -> Target:
    """The database that their code spells out, or else the one in a `.env` that they evidently use."""
    setup = _text_of(call, list(_setup_files(call)))
    tests = _text_of(call, _test_files(call, operands))
    code = f"{setup}\n{tests}"
    spelled_out = next(filter(_is_production, _opened_in(call, code)), None)
    if spelled_out and _WIPES.search(code):
        return spelled_out
    if is_set or frameworks.phpunit_sets_the_database(call):
        return Target({})
    loads_settings = "dotenv" in code.lower() or _LOADS_SETTINGS.search(setup) is not None
    named = _ENV_FILE.findall(code) if loads_settings else []
    target = production.database_of(call, named or [".env.test", ".env.testing", ".env"], for_tests=True)
    if not _is_production(target) or _HAS_ITS_OWN.search(code):
        return Target({})
    return target if loads_settings or _WIPES.search(code) else Target({})


def _opened_in(call: Call, code: str) -> Iterator[Target]:
    """The addresses that the code connects to, and not those that it only tests a parser with."""
    lines = (line for line in code.splitlines() if "://" in line)
    for line in lines:
        for url in _DATABASE_URL.finditer(line[:_LONGEST_LINE]):
            if _OPENS.search(line[: url.start()]):
                yield Target.of(call, {"database": call.holes.admit(url[0])})


def _test_files(call: Call, operands: Sequence[str]) -> list[str]:
    """Those that the command names, or else the first few that it would find."""
    # pytest names one test after the file, Go a tree with three dots, and unittest a module.
    words = [operand.partition("::")[0].removesuffix("/...") for operand in operands if is_literal(operand)]
    modules = [word.replace(".", "/") + ".py" for word in words]
    named = [word for word in (*words, *modules) if word.endswith(_CODE) and call.shape(word) is Shape.FILE]
    if named:
        return named
    folders = [word for word in words if call.shape(word) is Shape.FOLDER]
    return list(islice(_files_below(call, folders or _FOLDERS), _MOST_FILES))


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
            elif len(folders) < _MOST_FILES and _is_searched(name) and call.shape(path) is Shape.FOLDER:
                folders.append(path)


def _is_searched(name: str) -> bool:
    return "." not in name and name not in ("node_modules", "vendor", "__pycache__")


def _text_of(call: Call, words: Sequence[str]) -> str:
    return "\n".join(call.disk.read(call.path(word)) or "" for word in words[:_MOST_FILES])


def _is_production(target: Target) -> bool:
    """The name of a server that the tests merely run on says nothing about their database."""
    return any(map(production.says_production, target.parts.values()))


def _report(call: Call, doing: str, target: Target) -> None:
    if _is_production(target):
        summary = f"{doing} what looks like a production database ({target})."
        call.emit(DestroyResource, str(target), Tag.PRODUCTION, How.TESTS, host=target.host, summary=summary)
