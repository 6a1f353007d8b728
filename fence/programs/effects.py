"""What a row of a record's `verbs` says that a command does."""

from collections.abc import Callable
from typing import Any

from fence.facts import Connect, DestroyResource, How, Tag, Write
from fence.programs import catalogue, production, verbs
from fence.programs.catalogue.record import Record, listed
from fence.programs.verbs import Fit
from fence.shell import deleting, files
from fence.shell.arguments import Arguments, first_word
from fence.shell.call import Call
from fence.shell.holes import STAR, as_written
from fence.stakes.assess import Target
from fence.stakes.disk import Shape
from fence.stakes.places import is_block_device
from fence.system.regexes import compiled
from fence.text import redaction
from fence.text.secrets.finding import NOTHING_KNOWN

LOSSES = {
    Tag.CLOUD: "Destroys cloud resources and their data",
    Tag.DATABASE: "Destroys a database's tables and rows",
    Tag.VOLUME: "Destroys a volume or a machine, with its data",
    Tag.BACKUP: "Destroys backups",
    Tag.CREDENTIAL: "Destroys keys or secrets",
    Tag.ACCESS: "Cuts off access",
    Tag.PRIVACY: "Makes something private public",
    Tag.LOCAL_DATA: "Destroys data that has no other copy",
}
_LONGEST_SUBJECT = 120
# An address, or rclone's `remote:path`
_STORE = compiled(r"\w+://[^/]*|[\w-]{2,}(?=:)")


def follow_verbs(call: Call, record: Record) -> None:
    fit = verbs.first_fit(call, record)
    if fit is None:
        return
    for key, effect in EFFECTS.items():
        if key in fit.row:
            effect(fit, fit.row[key])


def report_loss(fit: Fit, kind: Tag, what: str = "", says: str = "") -> None:
    """Reports that something is destroyed, unless the target is one to throw away."""
    call, target = fit.call, fit.target
    if fit.is_throwaway or (kind is Tag.DATABASE and target.is_a_local_test_database):
        return
    subject = what or _subject(fit)
    what = what or _as_typed(call)
    tags = [kind, Tag.PRODUCTION] if fit.is_production else [kind]
    summary = f"{says or LOSSES[kind]}: {what}{target.as_an_aside(besides=call.holes.show(what))}."
    call.emit(DestroyResource, subject, *tags, host=target.host, summary=summary)


def _subject(fit: Fit) -> str:
    """People's exceptions hold this, so it must be the same in every spelling of the command, and in every release."""
    args = fit.args
    if template := fit.row.get("subject"):
        names = {"noun": args.first, "first": first_word(fit.rest), "last": args.last, "rest": ", ".join(fit.rest)}
        return " ".join(template.format_map(names).split())
    given = [(args.options.main_name(flag), value) for flag, value in args.flags if value]
    values = sorted(f"{flag}={value}" for flag, value in given if not redaction.takes_a_secret(flag))
    # The operand after an unlisted flag may be its value.
    after_a_secret_flag = {index for index in args.doubtful if redaction.takes_a_secret(_word_before(args, index))}
    operands = [word for index, word in enumerate(args.operands) if index not in after_a_secret_flag]
    return _shortened(fit.call, " ".join([fit.call.program, *operands, *values]))


def _word_before(args: Arguments, operand: int) -> str:
    return args.words[args.positions[operand] - 1]


def _as_typed(call: Call) -> str:
    command = str(call.invocation) if call.invocation else " ".join([call.program, *call.words])
    return _shortened(call, command)


def _shortened(call: Call, command: str) -> str:
    """The secrets go first, since one that is cut short may no longer be known for what it is."""
    runs = [call.invocation] if call.invocation else []
    command = redaction.without_tokens(command, redaction.with_flag_values(NOTHING_KNOWN, runs))
    return " ".join(production.LOGIN.sub("", command).split())[:_LONGEST_SUBJECT]


def _destroys(fit: Fit, kind: str) -> None:
    report_loss(fit, Tag(kind), says=fit.row.get("says", ""))


def _prints_secret(fit: Fit, name: str) -> None:
    fit.call.print(fit.call.holes.token(name) + "\n")


def _connects(fit: Fit, _: str) -> None:
    fit.call.emit(Connect, fit.target.host or "a database", host=fit.target.host)


def _sql(fit: Fit, selectors: Any) -> None:
    """Also reads the row's `sql_files`, because a client that is given a file leaves its input alone."""
    from fence.programs import databases

    scripts = fit.select(fit.row.get("sql_files"))
    if scripts:
        selectors = [selector for selector in listed(selectors) if selector != "input"]
    databases.run_sql(fit, fit.select(selectors), scripts)


def _sql_files(fit: Fit, _: Any) -> None:
    if "sql" not in fit.row:
        _sql(fit, [])


def _uses_database(fit: Fit, doing: str) -> None:
    from fence.programs import test_runs

    if doing == "tests":
        test_runs.check_tests(fit.call, fit.rest, fit.env_files)
    else:
        test_runs.check_seed(fit.call, fit.env_files)


def _where(fit: Fit) -> dict[str, Any]:
    """The machine and the folder in which a row's command runs."""
    host = None
    if "host" in fit.row:
        host = "".join(fit.select(fit.row["host"])[:1]).rpartition("@")[2] or fit.call.program
    folder = "".join(fit.select(fit.row.get("folder"))[-1:])
    return {"host": host, "cwd": folder or None}


def _runs(fit: Fit, selectors: Any) -> None:
    # What follows `--` is among the operands too, so only the first selector that finds something counts.
    given = (fit.select(selector) for selector in listed(selectors))
    words = next(filter(None, given), [])
    if words[:1] == ["--"]:
        words = words[1:]
    command = [*fit.row.get("program", "").split(), *words]
    if words:
        catalogue.function("wrappers.run_with_settings")(fit.call, command, **_where(fit))


def _shell(fit: Fit, selectors: Any) -> None:
    if text := " ".join(fit.select(selectors)):
        fit.call.shell(text, **_where(fit))


def _deletes(fit: Fit, selectors: Any) -> None:
    for word in fit.select(selectors):
        deleting.delete(fit.call, word, recursive=True)


def _empties(fit: Fit, selectors: Any) -> None:
    """Tools that empty a folder leave its `.git`."""
    call = fit.call
    for folder in fit.select(selectors):
        if call.shape(folder) is Shape.FOLDER:
            path = call.path(folder)
            target = Target(f"{path}/*", (path,), _is_outside_git, whole=True)
            deleting.delete_target(call, target, How.RECURSIVE)
        elif call.frame.host:
            deleting.delete(call, f"{folder}/{STAR}", recursive=True)


def _is_outside_git(path: str, _is_folder: bool) -> bool:
    return ".git" not in path.split("/")


def _overwrites(fit: Fit, selectors: Any) -> None:
    for word in fit.select(selectors):
        if word != "-":
            files.write(fit.call, word, None)


def _erases(fit: Fit, selectors: Any) -> None:
    call = fit.call
    for word in fit.select(selectors):
        path = as_written(call.path(word))
        if is_block_device(path):
            call.emit(Write, path, How.REPLACE, Tag.DEVICE, paths=[path], summary=f"Erases the disk {path}.")
        elif call.holes.sole(word):
            call.emit(DestroyResource, word, Tag.VOLUME, summary=f"Erases {word}, which cannot be worked out.")


def _uploads(fit: Fit, selectors: Any) -> None:
    from fence.programs.copying import without_excluded

    call = fit.call
    destination = call.program
    if "to" in fit.row:
        store = _STORE.match("".join(fit.select(fit.row["to"])[-1:]))
        if store is None:
            return
        destination = store[0]
    sources = [word for word in fit.select(selectors) if not _STORE.match(word)]
    if sources:
        text = "".join(files.read(call, word, recursive=True) for word in sources)
        call.send(without_excluded(call, text, fit.args.values("--exclude")), destination)


def _code(fit: Fit, function: str) -> None:
    catalogue.function(function)(fit)


EFFECTS: dict[str, Callable[[Fit, Any], None]] = {
    "connects": _connects,
    "destroys": _destroys,
    "sql": _sql,
    "sql_files": _sql_files,
    "uses_database": _uses_database,
    "prints_secret": _prints_secret,
    "uploads": _uploads,
    "deletes": _deletes,
    "empties": _empties,
    "overwrites": _overwrites,
    "erases": _erases,
    "runs": _runs,
    "shell": _shell,
    "code": _code,
}
