"""One run of an interpreter, from its first statement to its end."""

from contextlib import nullcontext, suppress

from fence.programs.code import stored as stored_scripts
from fence.programs.code.modules import LONGEST_FILE
from fence.programs.code.reader import Language, Reader
from fence.programs.code.values import Leave
from fence.shell.call import Call
from fence.shell.holes import as_written
from fence.system.portable import os

# How often one script is followed inside itself.
_MOST_ENTRIES = 2


def follow(
    call: Call,
    language: Language,
    code: str,
    argv: list[str],
    *,
    file: str | None = None,
    stored: bool = False,
    settings: tuple[str, ...] = (),
) -> None:
    """`file` is None for inline code. `settings` are the `.env` files that the interpreter loads first.

    `argv` begins with the file, or with the flag that gave the code. Node prints the result after `-p`.
    """
    frame, before = call.frame, call.state
    name = call.holes.show(file or "")
    if (stored and len(code) > LONGEST_FILE) or frame.via.count(name) >= _MOST_ENTRIES:
        return
    path = call.path(file) if file else os.path.join(before.cwd, "<inline>")
    if stored:
        call.frame = frame._replace(via=(*frame.via, name), stored=True)
    reader = Reader(call, language, argv, stored=stored)
    with stored_scripts.sifted(call.walk) if stored else nullcontext():
        try:
            for word in settings:
                reader.effects.load_settings(word)
            with suppress(Leave):
                result = reader.modules.run_main(as_written(code), path)
                if argv[0] == "-p":
                    reader.effects.show(reader.text(result))
        except RecursionError:
            call.walk.note_limit("Its code is nested too deeply.", frame)
        finally:
            reader.effects.sweeps.report()
            call.state = call.state._replace(reached=before.reached)
            reader.databases.report()
    # A process leaves only its files and its output behind.
    call.frame, call.state = frame, before.after_child(call.state)
    if call.is_captured:
        call.print_unknown()
    call.finish(None)
