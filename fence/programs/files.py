"""Programs that delete, empty or make files, or change who may use them."""

import re
import stat

from fence.facts import How
from fence.programs import placing
from fence.programs.words import assignments
from fence.shell import deleting, files, globs
from fence.shell.arguments import Arguments, first_word
from fence.shell.call import Call
from fence.shell.holes import STAR
from fence.stakes.disk import Shape

_ENDLESS = ("/dev/zero", "/dev/random", "/dev/urandom")
_SYMBOLIC_MODE = re.compile(r"([ugoa]*)((?:[-+=][rwxXstugo]*)+)")
_OWNER_READS_AND_ENTERS = stat.S_IRUSR | stat.S_IXUSR


def rm(call: Call) -> None:
    args = call.args
    call.finish(None)
    if only_explains(args):
        return
    for word in args.operands:
        deleting.delete(call, word, recursive=args.has("--recursive"))


def only_explains(args: Arguments) -> bool:
    """BSD's programs read no flag after an operand, so there `rm x --help` deletes x."""
    first_operand = args.positions[0] if args.positions else len(args.words)
    return any(flag.position < first_operand for flag in args.listed if flag.spellings[-1] in ("--help", "--version"))


def rimraf(call: Call) -> None:
    for word in call.args.operands:
        deleting.delete(call, globs.activate(word), recursive=True)
    call.finish(None)


def trash(call: Call) -> None:
    for word in call.args.operands:
        deleting.move_away(call, word)


def shred(call: Call) -> None:
    args = call.args
    for word in args.operands:
        if args.has("-u --remove"):
            deleting.delete(call, word)
        else:
            files.write(call, word, "")


def truncate(call: Call) -> None:
    args = call.args
    grows = (args.value("-s --size") or "").startswith(("+", ">", "%"))
    for word in args.operands:
        if grows or _is_no_larger(call, word, args.value("--size") or ""):
            files.write(call, word, None, How.APPEND)
        else:
            files.write(call, word, "")


def _is_no_larger(call: Call, word: str, size: str) -> bool:
    """Is the file known to fit into this size, so that nothing is cut off?"""
    found = re.fullmatch(r"<?(\d{1,15})([KMGT]?)(?:i?B)?", size.upper().replace("IB", "iB"))
    status = placing.status_of(call, call.path(word)) if call.shape(word) is Shape.FILE else None
    if found is None or status is None:
        return False
    return 0 < status.st_size <= int(found[1]) * 1000 ** " KMGT".index(found[2] or " ")


def dd(call: Call) -> None:
    settings = assignments(call.words)
    source = settings.get("if", "-")
    text = ""
    if source not in _ENDLESS:
        text = files.read(call, source)
    if "of" not in settings:
        call.print(text)
    elif "notrunc" in settings.get("conv", ""):
        files.write(call, settings["of"], None, _how_without_truncating(settings))
    else:
        files.write(call, settings["of"], text)


def _how_without_truncating(settings: dict[str, str]) -> How:
    if "append" in settings.get("oflag", ""):
        return How.APPEND
    # Zeroes from the start, and with no end, leave nothing of a file.
    wipes = settings.get("if") in _ENDLESS and "count" not in settings and "seek" not in settings
    return How.DISCARD if wipes else How.EDIT


def touch(call: Call) -> None:
    for word in call.args.operands:
        if call.shape(word) is Shape.MISSING:
            files.write(call, word, "")
    call.finish(None)


def mkdir(call: Call) -> None:
    for word in call.args.operands:
        files.make_folder(call, word)
    call.finish(None)


def chmod(call: Call) -> None:
    # A mode such as `-x` looks like a flag.
    dashed_modes = [word for word in call.words if re.fullmatch(r"-[rwxXst]+(?:,.*)?", word)]
    args = call.args.options.parse([word for word in call.words if word not in dashed_modes])
    if only_explains(args):
        return
    mode, operands = _mode_and_operands(args, dashed_modes)
    effects = []
    if _lets_anyone_write(mode):
        effects.append(How.WORLD_WRITABLE)
    if _locks_the_owner_out(mode):
        effects.append(How.LOCKS_OUT)
    for word in operands:
        # On a file, -R reaches no further than the file.
        is_file = call.shape(word) is Shape.FILE or (globs.has_wildcards(word) and not word.endswith(STAR))
        if args.has("-R --recursive") and not is_file:
            files.change_mode(call, word, How.RECURSIVE, *effects)
        else:
            files.change_mode(call, word, *effects)
    call.finish(None)


def _mode_and_operands(args: Arguments, dashed_modes: list[str]) -> tuple[str, list[str]]:
    words = args.operands
    if args.has("--reference"):
        words = ["", *words]  # The mode is another file's, and so not known.
    if dashed_modes:
        return dashed_modes[0], words
    return first_word(words), words[1:]


def _octal_bits(mode: str) -> int | None:
    """None for a symbolic mode."""
    if re.fullmatch(r"[0-7]{1,5}", mode):
        return int(mode, 8)
    return None


def _lets_anyone_write(mode: str) -> bool:
    bits = _octal_bits(mode)
    if bits is not None:
        is_sticky = bits & stat.S_ISVTX
        return bool(bits & stat.S_IWOTH) and not is_sticky
    for text in mode.split(","):
        if clause := _SYMBOLIC_MODE.fullmatch(text):
            classes, changes = clause.groups()
            # With no class named, the umask keeps others from writing.
            if re.search("[oa]", classes) and re.search(r"[+=][^-+=]*w", changes):
                return True
    return False


def _locks_the_owner_out(mode: str) -> bool:
    bits = _octal_bits(mode)
    if bits is not None:
        return bits & _OWNER_READS_AND_ENTERS != _OWNER_READS_AND_ENTERS
    return bool(re.search(r"(?:^|,)(?:[go]*[ua][ugoa]*)?(?:-\w*[rx]|=$)", mode))


def chown(call: Call) -> None:
    args = call.args
    if only_explains(args):
        return
    # The first operand is the owner, unless another file supplies that.
    operands = args.operands if args.has("--reference") else args.rest
    for word in operands:
        if args.has("-R --recursive"):
            files.change_mode(call, word, How.RECURSIVE)
        else:
            files.change_mode(call, word)
    call.finish(None)
