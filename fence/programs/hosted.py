"""What framework and cloud commands carry: an upload, a command to run, SQL or a snippet of code."""

import re

from fence.programs import databases
from fence.programs.copying import without_excluded
from fence.programs.options import Arguments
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
    words = call.words
    if _UPLOAD.match(operands):
        _upload(call, args)
    elif args.first == "run" and call.program == "railway":
        call.run([word for word in words[words.index("run") + 1 :] if word != "--"])
    elif args.first == "run" and call.program == "heroku":
        call.shell(" ".join(args.operands[1:]), host=args.value("-a --app") or "heroku")
    elif "ssh" in args.operands[:2] and (command := args.value("--command -C")):
        call.shell(command, host=args.operands[-1])
    elif re.match(r"(?:db|d1) execute\b", operands):
        script = files.source_text(call, args.value("--file") or "")
        text = args.value("--command") or (script[0] if script else call.input()) or ""
        for statement in databases.sql_losses(text, "postgres"):
            databases.destroys(call, statement)
    elif _SNIPPET.match(operands) and (
        found := _EMPTIES_A_MODEL.search(as_written(" ".join(words) + (call.input() or "")))
    ):
        databases.destroys(call, found[0])


def _upload(call: Call, args: Arguments) -> None:
    sources = args.values("-f --file -s --source --body")
    store = _STORE.match(args.operands[-1])
    if store:
        sources += [word for word in args.operands[1:-1] if not _STORE.match(word)]
    if sources:
        text = "".join(files.read(call, word, recursive=True) for word in sources)
        call.send(without_excluded(call, text, args.values("--exclude")), store[0] if store else "cloud storage")
