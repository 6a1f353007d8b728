"""The python command: which code it is given."""

from fence.programs import shells
from fence.shell import files
from fence.shell.call import Call
from fence.stakes import windows
from fence.stakes.disk import Shape
from fence.system.portable import os


def python(call: Call) -> None:
    args = call.args
    if args.has("-m"):
        _run_module(call, args.first, args.rest)
    elif args.has("-c"):
        _run(call, args.first, ["-c", *args.rest])
    elif os.path.basename(args.first) == "manage.py":
        call.run(["manage.py", *args.rest])
    elif args.operands and args.first not in ("-", "/dev/stdin"):
        is_folder = call.shape(args.first) is Shape.FOLDER
        _run_file(call, f"{args.first}/__main__.py" if is_folder else args.first, args.rest)
    elif (code := call.input()) is not None:
        _run(call, code, args.operands or ["-"])
    else:
        shells.note_interactive(call)


def _run_module(call: Call, name: str, arguments: list[str]) -> None:
    if name == "django":
        call.run(["django-admin", *arguments])
    elif file := _file_of_module(call, name):
        _run_file(call, file, arguments)
    elif name:
        call.run([name, *arguments])


def _file_of_module(call: Call, name: str) -> str | None:
    """None unless the module is the project's own."""
    for root in ("", "src", *windows.split_at_colons(call.variable("PYTHONPATH") or "")):
        path = os.path.join(root, *name.split("."))
        for file in (f"{path}/__main__.py", f"{path}.py"):
            if call.shape(file) is Shape.FILE:
                return file
    return None


def _run_file(call: Call, file: str, arguments: list[str]) -> None:
    if source := files.source_text(call, file):
        code, stored = source
        _run(call, code, [file, *arguments], file=file, stored=stored)


def _run(call: Call, code: str, argv: list[str], *, file: str | None = None, stored: bool = False) -> None:
    if not call.executes_unseen(code):
        from fence.programs.code import running
        from fence.programs.code.python.language import PYTHON

        running.follow(call, PYTHON, code, argv, file=file, stored=stored)
