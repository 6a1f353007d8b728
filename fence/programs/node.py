"""Node, Deno, Bun and the runners of TypeScript: which code they are given."""

import json
import re
import shlex
from typing import NamedTuple

from fence.programs import catalogue, shells, tasks
from fence.shell import files
from fence.shell.arguments import Arguments
from fence.shell.call import Call

_SCRIPT = re.compile(r"\.[mc]?[jt]sx?$")


class _Code(NamedTuple):
    text: str
    argv: list[str]
    file: str | None = None
    stored: bool = False


def node(call: Call) -> None:
    args = call.args
    if call.program == "tsx" and args.first == "watch":
        args = args.options.parse(args.rest)
    _run_what_is_given(call, args)


def bun(call: Call) -> bool:
    """Bun takes Node's options. Returns False if it is used as a package manager."""
    options = catalogue.record_of("node").options
    args = options.parse(call.words)
    if args.first == "run":
        args = options.parse([*call.words[: args.positions[0]], *args.rest])
    is_given_code = args.has("--eval --print") or _SCRIPT.search(args.first) is not None
    if is_given_code:
        _run_what_is_given(call, args)
    return is_given_code


def deno(call: Call) -> None:
    verb, args = call.args.first, call.args.sub or call.args
    if verb == "eval":
        _run(call, args, _Code(args.first, ["-e", *args.rest]))
    elif verb == "task":
        _deno_task(call, args)
    elif verb in ("run", "watch", "") or _SCRIPT.search(verb):
        _run_what_is_given(call, args)


def _deno_task(call: Call, args: Arguments) -> None:
    manifest = tasks.nearest(call, ".", ["deno.json"])
    try:
        task = json.loads(manifest.text)["tasks"][args.first] if manifest else None
    except (ValueError, KeyError, TypeError):
        return
    command = task.get("command") if isinstance(task, dict) else task
    if manifest and isinstance(command, str):
        text = f"{call.holes.admit(command)} {shlex.join(args.rest)}"
        tasks.run_task(call, [text], cwd=manifest.folder, via=f"deno task {args.first}")


def _run_what_is_given(call: Call, args: Arguments) -> None:
    if args.has("--eval"):
        flag = "-p" if args.has("--print") else "-e"
        _run(call, args, _Code("\n".join(args.values("--eval")), [flag, *args.operands]))
    elif args.has("--print") and args.operands:
        _run(call, args, _Code(args.first, ["-p", *args.rest]))
    elif args.first.rpartition("/")[2] in ("ace", "ace.js"):
        call.run(["ace", *args.rest])
    elif args.operands and args.first != "-":
        _run_file(call, args)
    elif call.frame.stdin or args.flags:
        _run(call, args, _Code(call.input() or "", ["-", "-", *args.rest]))
    else:
        shells.note_interactive(call)


def _run_file(call: Call, args: Arguments) -> None:
    for ending in ("", ".js", ".ts", "/index.js", "/index.ts"):
        file = args.first + ending
        if source := files.source_text(call, file):
            text, stored = source
            _run(call, args, _Code(text, [file, *args.rest], file, stored))
            return


def _settings_files(call: Call, args: Arguments) -> tuple[str, ...]:
    given = [word or ".env" for word in args.values("--env-file --env-file-if-exists")]
    if call.program == "bun" or "dotenv/config" in args.values("--require --import"):
        given.append(".env")
    return tuple(given)


def _run(call: Call, args: Arguments, code: _Code) -> None:
    if code.text and not call.executes_unseen(code.text):
        from fence.programs.code import running
        from fence.programs.code.javascript.language import JAVASCRIPT

        settings = _settings_files(call, args)
        running.follow(call, JAVASCRIPT, code.text, code.argv, file=code.file, stored=code.stored, settings=settings)
