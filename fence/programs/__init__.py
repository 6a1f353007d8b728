"""What programs do. The catalogue describes each, and names the code for those that need some."""

import functools
from typing import TYPE_CHECKING

from fence.programs import catalogue
from fence.programs.catalogue.record import Record
from fence.shell.arguments import Arguments
from fence.shell.options import PLAIN
from fence.system.regexes import compiled

if TYPE_CHECKING:
    from fence.shell.call import Call

DESTRUCTIVE = compiled(
    r"(?<![\w-])(?:rm|shred|dd|mkfs[.\w]*|wipefs|truncate|chmod|chown|rsync|dropdb|-delete"
    r"|git +(?:reset|clean|checkout|restore|push|stash|branch))(?![\w-])"
)
_VARIANT = compiled(r"(python|pypy|pip|ruby|perl|php)[\d.]+|(mkfs|newfs)[._].+")
# As in `npx @railway/cli`
_PACKAGE_OF_A_CLI = compiled(r"@(?:aws-)?([\w-]+)/cli")
_ENDING = compiled(r"\.(?:exe|cmd|bat)$")


def parse(name: str, words: list[str]) -> Arguments:
    record = catalogue.find(plain_name(name))
    options = record.options if record else PLAIN
    return options.parse(words)


def other_names(name: str) -> tuple[str, ...]:
    written = name.rpartition("/")[2]
    program = plain_name(name)
    return tuple(other for other in dict.fromkeys([program, catalogue.main_name(program)]) if other != written)


def describe(call: "Call", name: str) -> None:
    """Works out what the call does."""
    call.program = catalogue.main_name(plain_name(name))
    record = catalogue.find(call.program)
    if hole := call.holes.sole(name):
        if call.executes_unseen(name) and hole.payload:
            call.shell(hole.payload, via="decoded text")
    else:
        is_described = "/" in name and catalogue.function("shells.run_file")(call, name, known=record is not None)
        if record and not is_described:
            _follow(call, record)
        elif call.words and not is_described:
            catalogue.function("unknown_programs.describe")(call)
    if not call.has_printed and call.is_captured:
        call.print_unknown(call.input() or "", legible=False)


def act_as(call: "Call", program: str, words: list[str]) -> None:
    """Gives the call the effects of another command, without that command being run as far as rules can see."""
    call.words, call.args = words, parse(program, words)
    describe(call, program)


def _follow(call: "Call", record: Record) -> None:
    if record.does_nothing(call.args):
        return
    if other := record.handed_to(call.args):
        _hand_on(call, other)
        return
    if record.code:
        catalogue.function(record.code)(call)
    if record.verbs:
        catalogue.function("effects.follow_verbs")(call, record)


def _hand_on(call: "Call", program: str) -> None:
    """As `docker compose` hands its words to docker-compose. The flags before the subcommand still count."""
    outer, inner = call.args, call.args.sub
    assert inner is not None
    inner.flags[:0] = [(outer.options.main_name(flag), value) for flag, value in outer.flags]
    call.program, call.words, call.args = program, list(inner.words), inner
    _follow(call, catalogue.record_of(program))


@functools.lru_cache(maxsize=1000)
def plain_name(name: str) -> str:
    """Without the folder, and without the ending of `python3.12`, `mkfs.ext4` or `git.exe`."""
    program = name.rpartition("/")[2].lower()  # macOS finds programs whatever their case.
    program = _ENDING.sub("", program)
    if package := _PACKAGE_OF_A_CLI.fullmatch(name):
        return package[1]
    variant = _VARIANT.fullmatch(program)
    if variant and not catalogue.find(program):
        interpreter, formatter = variant.groups()
        return interpreter or formatter
    return program
