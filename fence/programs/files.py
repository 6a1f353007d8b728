"""Programs that delete, empty or make files, or change who may use them."""

import re

from fence.facts import How
from fence.programs.options import PLAIN, Options, assignments
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import STAR
from fence.stakes.disk import Shape

RM = Options(abbreviable="--recursive")
SHRED = Options("-n -s --iterations --size --random-source", attached="--remove")
TRUNCATE = Options("-s -r --size --reference")
TOUCH = Options("-d -t -r --date --reference")
MKDIR = Options("-m --mode")
_SYMBOLIC_MODE = re.compile(r"([ugoa]*)((?:[-+=][rwxXstugo]*)+)")


def rm(call: Call) -> None:
    args = RM.parse(call.words)
    for word in args.operands:
        files.delete(call, word, recursive=args.has("-r -R --recursive"))
    call.finish(None)


def rimraf(call: Call) -> None:
    for word in PLAIN.parse(call.words).operands:
        files.delete(call, globs.activate(word), recursive=True)
    call.finish(None)


def trash(call: Call) -> None:
    for word in PLAIN.parse(call.words).operands:
        files.move_away(call, word)


def shred(call: Call) -> None:
    args = SHRED.parse(call.words)
    for word in args.operands:
        if args.has("-u --remove"):
            files.delete(call, word)
        else:
            files.write(call, word, "")


def truncate(call: Call) -> None:
    args = TRUNCATE.parse(call.words)
    grows = (args.value("-s --size") or "").startswith(("+", ">", "%"))
    for word in args.operands:
        files.write(call, word, None if grows else "", How.APPEND if grows else How.REPLACE)


def dd(call: Call) -> None:
    settings = assignments(call.words)
    source = settings.get("if", "-")
    text = "" if source in ("/dev/zero", "/dev/random", "/dev/urandom") else files.read(call, source)
    if "of" not in settings:
        call.print(text)
    else:
        keeps_rest = "notrunc" in settings.get("conv", "")
        files.write(call, settings["of"], None if keeps_rest else text, How.EDIT if keeps_rest else How.REPLACE)


def touch(call: Call) -> None:
    for word in TOUCH.parse(call.words).operands:
        if call.shape(word) is Shape.MISSING:
            files.write(call, word, "")
    call.finish(None)


def mkdir(call: Call) -> None:
    for word in MKDIR.parse(call.words).operands:
        files.make_folder(call, word)
    call.finish(None)


def chmod(call: Call) -> None:
    # A mode such as `-x` looks like a flag.
    modes = [word for word in call.words if re.fullmatch(r"-[rwxXst]+(?:,.*)?", word)]
    args = PLAIN.parse([word for word in call.words if word not in modes])
    mode, *operands = [*modes[:1], *([""] if args.has("--reference") else []), *args.operands] or [""]
    manners = {
        How.RECURSIVE: args.has("-R --recursive"),
        How.WORLD_WRITABLE: _lets_anyone_write(mode),
        How.LOCKS_OUT: _locks_the_owner_out(mode),
    }
    how = [manner for manner, holds in manners.items() if holds]
    for word in operands:
        # On a file, -R reaches no further than the file.
        is_file = call.shape(word) is Shape.FILE or (globs.has_wildcards(word) and not word.endswith(STAR))
        files.change_mode(call, word, *(manner for manner in how if not (is_file and manner is How.RECURSIVE)))
    call.finish(None)


def _lets_anyone_write(mode: str) -> bool:
    if re.fullmatch(r"[0-7]{1,5}", mode):
        return bool(int(mode, 8) & 0o002) and not int(mode, 8) & 0o1000
    clauses = (clause for text in mode.split(",") if (clause := _SYMBOLIC_MODE.fullmatch(text)))
    # With no class named, the umask keeps others from writing.
    return any(re.search("[oa]", clause[1]) and re.search(r"[+=][^-+=]*w", clause[2]) for clause in clauses)


def _locks_the_owner_out(mode: str) -> bool:
    if re.fullmatch(r"[0-7]{1,5}", mode):
        return int(mode, 8) & 0o500 != 0o500
    return bool(re.search(r"(?:^|,)(?:[go]*[ua][ugoa]*)?(?:-\w*[rx]|=$)", mode))


def chown(call: Call) -> None:
    args = PLAIN.parse(call.words)
    for word in args.operands[0 if args.has("--reference") else 1 :]:
        files.change_mode(call, word, *([How.RECURSIVE] if args.has("-R --recursive") else []))
    call.finish(None)
