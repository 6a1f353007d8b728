"""Android's `repo`, which runs a command in each of many git repositories."""

import re
import shlex

from fence.facts import Tag
from fence.programs import effects
from fence.programs.verbs import Fit
from fence.shell.holes import as_written

# Those repositories are listed in a manifest and are not looked into, so the command's words must decide.
_DISCARDS_WORK = re.compile(
    r"\bgit +(?:reset\b[^;&|]{0,200} --hard"
    r"|clean\b(?![^;&|]{0,200} (?:-[a-z]*n|--dry-run))"
    r"|checkout\b[^;&|]{0,200} (?:-f|--force|\.)(?![^\s;&|])"
    r"|restore +\.|stash +clear)"
)


def forall(fit: Fit) -> None:
    args = fit.args
    flag = next(flag for flag in args.listed if "--command" in flag.spellings)
    # Every word after the value of -c belongs to the command too.
    command = f"{flag.value or ''} {shlex.join(args.words[flag.position + 1 :])}"
    if _DISCARDS_WORK.search(as_written(command)):
        effects.report_loss(fit, Tag.LOCAL_DATA, says="Discards uncommitted work in every project")
    fit.call.shell(command)
