"""The python command: which code it is given."""

import os
import re

from fence.programs import shells
from fence.programs.options import Options
from fence.shell import files
from fence.shell.call import Call

PYTHON = Options("-W -X", in_front=True)
# Code with none of these words has no effect that Fence knows, and need not be parsed.
_WORTH_READING = re.compile(
    r"rmtree|remove|unlink|system|subprocess|popen|open|write|read_|exec|eval|fork|move|copy|rename|truncate"
    r"|environ|getenv|spawn|stdin|chmod|dup2|dotenv"
)


def python(call: Call) -> None:
    args = PYTHON.parse(call.words)
    if args.has("-m"):
        if args.operands:
            call.run(["django-admin" if args.first == "django" else args.first, *args.operands[1:]])
    elif args.has("-c"):
        _run(call, args.first, ["-c", *args.operands[1:]])
    elif os.path.basename(args.first) == "manage.py":
        call.run(["manage.py", *args.operands[1:]])
    elif args.operands and args.first not in ("-", "/dev/stdin"):
        found = files.source_text(call, args.first)
        # A program that was already on disk is the project's own, with options that cannot be followed.
        if found and not found[1]:
            _run(call, found[0], args.operands)
    elif (code := call.input()) is not None:
        _run(call, code, args.operands or ["-"])
    elif not args.has("-V --version -h --help"):
        shells.note_interactive(call)


def _run(call: Call, code: str, argv: list[str]) -> None:
    if not call.executes_unseen(code) and _WORTH_READING.search(code):
        from fence.programs import python_code

        python_code.follow(call, code, argv)
