"""The shells of MongoDB and Redis: which of their commands empty a database."""

import re

from fence.facts import Connect, Tag
from fence.programs import databases, effects, production
from fence.programs.verbs import Fit
from fence.shell.arguments import Arguments
from fence.shell.holes import Hole, as_written

_MONGO_SCRIPTS = (".js", ".mongodb")
_MONGO_LOAD = re.compile(r"""\bload\(\s*["']([^"'\n]+)["']\s*\)""")
# Strings and comments are matched too, so that nothing inside them counts.
_MONGO_CODE = re.compile(
    r"""(?mx)
      (?: ^[ \t]*use[ ]+ | \buse\(["'] ) (?P<used>[\w-]+) ["']?
    | \.(?P<switches>getSiblingDB|getDB)\( (?: ["'] (?P<sibling>[\w-]+) ["'] \) )?
    | \.(?P<drops>dropDatabase|drop)\s*\(
    | \.(?P<empties>deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*[,)]|\))
    | Command\(\s*\{\s*["']?(?P<command>dropDatabase|drop)["']?\s*:
    | (?<!\\) (?: "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' ) | //.*
    """
)
_MOST_LOADED = 20
_LUA_FLUSH = re.compile(r"""(?i)\bp?call\(\s*["'](flushall|flushdb)["']""")


def mongo(fit: Fit) -> None:
    fit = _at_mongo_address(fit)
    fit.call.emit(Connect, fit.target.host or "a database", host=fit.target.host)
    current = reached = fit
    for found in _MONGO_CODE.finditer(_mongo_code(fit)):
        if found["used"]:
            current = reached = databases.aimed_at(fit, database=found["used"])
        elif found["switches"]:
            reached = databases.aimed_at(fit, database=found["sibling"] or fit.call.holes.anything)
        elif method := found["drops"] or found["command"] or found["empties"]:
            _lose(reached, f"{method}({{}})" if found["empties"] else f"{method}()")
            # A sibling may be meant for this one call, or be kept in a variable. Assume the worse.
            if reached.target.is_a_local_test_database:
                reached = current


def _at_mongo_address(fit: Fit) -> Fit:
    """The first operand may be a URL, `host:port/database` or `database`."""
    address = as_written(fit.args.first)
    if not address or address.endswith(_MONGO_SCRIPTS):
        return fit
    if production.is_address(fit.call, address):
        return databases.aimed_at(fit, database=address)
    host, _, database = address.rpartition("/")
    return databases.aimed_at(fit, host=host, database=database)


def _mongo_code(fit: Fit) -> str:
    call = fit.call
    scripts = [word for word in fit.rest if word.endswith(_MONGO_SCRIPTS)] + fit.select("--file")
    pieces = fit.select("--eval") + [databases.script(call, word) for word in scripts]
    code = as_written("\n".join(pieces) or call.input() or "")
    return _MONGO_LOAD.sub(lambda found: f"\n{databases.script(call, found[1])}\n", code, count=_MOST_LOADED)


def redis(fit: Fit) -> None:
    call, args = fit.call, fit.args
    every_key = call.holes.add(Hole("<every key>"))
    commands = [args.operands]
    if args.value("--cluster") == "call":
        fit = databases.aimed_at(fit, host=args.first)
        commands = [args.rest]
    elif args.has("--eval"):
        commands = [["EVAL", databases.script(call, args.value("--eval") or "")]]
    elif not args.operands:
        commands = [line.split() for line in (call.input() or "").splitlines()]
    for name, *words in filter(None, commands):
        command = name.upper()
        if command in ("FLUSHALL", "FLUSHDB"):
            _lose(fit, command)
        elif command in ("DEL", "UNLINK") and every_key in words:
            _lose(fit, f"{command} of every key")
        elif command == "EVAL" and (flush := _LUA_FLUSH.search(" ".join(words))):
            _lose(fit, flush[1].upper())
    if _lists_every_key(args):
        call.print(every_key + "\n")


def _lists_every_key(args: Arguments) -> bool:
    if args.first.upper() == "KEYS":
        patterns = args.rest
    elif args.has("--scan"):
        patterns = args.values("--pattern") or ["*"]
    else:
        return False
    return [as_written(pattern) for pattern in patterns] == ["*"]


def _lose(fit: Fit, what: str) -> None:
    effects.report_loss(fit, Tag.DATABASE, what, says="Destroys data")
