"""What framework and cloud commands carry: an upload, a command to run, SQL or a snippet of code."""

import re

from fence.programs import databases
from fence.programs.copying import without_excluded
from fence.programs.options import Arguments, split_at
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written

_UPLOAD = re.compile(
    r"(?:(?:s3|storage) )?(?:cp|mv|sync|rsync|copy|copyto|move) |storage (?:blob|file) upload|s3api put-object"
)
_STORE = re.compile(r"\w+://[^/]*|[\w-]+(?=:)")
_SNIPPET = re.compile(r"(?:shell|runner|r|tinker)\b")
_EMPTIES_A_MODEL = re.compile(
    r"\w+\.objects\.all\(\)\.delete\(\)|\b[A-Z][\w:]*(?:\.all|\.unscoped)?\.(?:delete_all|destroy_all)\b|\b[A-Z]\w*::truncate\(\)"
)


def follow(call: Call, args: Arguments, operands: str) -> None:
    """`operands` are those of `args`, joined by spaces."""
    ssh_command = args.value("--command -C")
    if _UPLOAD.match(operands):
        _upload(call, args)
    elif args.first == "run" and call.program == "railway":
        _, command = split_at(call.words, "run")
        call.run([word for word in command if word != "--"])
    elif args.first == "run" and call.program == "heroku":
        call.shell(" ".join(args.rest), host=args.value("-a --app") or "heroku")
    elif "ssh" in (args.first, args.second) and ssh_command:
        call.shell(ssh_command, host=args.last)
    elif re.match(r"(?:db|d1) execute\b", operands):
        for statement in databases.sql_losses(_given_sql(call, args), "postgres"):
            databases.destroys(call, statement)
    elif _SNIPPET.match(operands):
        code = as_written(" ".join(call.words) + (call.input() or ""))
        if found := _EMPTIES_A_MODEL.search(code):
            databases.destroys(call, found[0])


def _given_sql(call: Call, args: Arguments) -> str:
    if command := args.value("--command"):
        return command
    if script := files.source_text(call, args.value("--file") or ""):
        text, _stored = script
        return text
    return call.input() or ""


def _upload(call: Call, args: Arguments) -> None:
    sources = args.values("-f --file -s --source --body")
    destination = "cloud storage"
    if store := _STORE.match(args.last):
        destination = store[0]
        sources += [word for word in args.operands[1:-1] if not _STORE.match(word)]
    if sources:
        text = "".join(files.read(call, word, recursive=True) for word in sources)
        call.send(without_excluded(call, text, args.values("--exclude")), destination)
