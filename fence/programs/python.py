"""The python command: which code it is given."""

import os
import re

from fence.programs import shells
from fence.programs.options import Options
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
        if args.first == "django":
            call.run(["django-admin", *args.rest])
        elif args.operands:
            call.run(args.operands)
    elif args.has("-c"):
        _run(call, args.first, ["-c", *args.rest])
    elif os.path.basename(args.first) == "manage.py":
        call.run(["manage.py", *args.rest])
    elif args.operands and args.first not in ("-", "/dev/stdin"):
        if (code := shells.new_script(call, args.first)) is not None:
            _run(call, code, args.operands)
    elif (code := call.input()) is not None:
        _run(call, code, args.operands or ["-"])
    elif not args.has("-V --version -h --help"):
        shells.note_interactive(call)


def _run(call: Call, code: str, argv: list[str]) -> None:
    if not call.executes_unseen(code) and _WORTH_READING.search(code):
        from fence.programs import python_code

        python_code.follow(call, code, argv)
