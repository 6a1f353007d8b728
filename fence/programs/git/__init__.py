"""git: finds the repository and the subcommand, and hands over to the module that knows it."""

import os
import shlex
from collections.abc import Callable

from fence.facts import DiscardWork, How, Tag
from fence.programs.git import changes, history, output, push, stash
from fence.programs.git.context import Git
from fence.programs.options import Options
from fence.shell.call import Call
from fence.stakes.git import Unanswered

GIT = Options("-C -c --git-dir --work-tree --namespace --config-env", in_front=True)
_SUBCOMMANDS: dict[str, Callable[[Git], None]] = {
    "reset": changes.reset, "checkout": changes.checkout, "switch": changes.switch, "restore": changes.restore,
    "clean": changes.clean, "rm": changes.rm, "mv": changes.mv, "checkout-index": changes.checkout_index,
    "read-tree": changes.read_tree, "apply": changes.apply, "submodule": changes.submodule, "add": changes.add,
    "commit": changes.commit, "worktree": changes.worktree, "stash": stash.stash, "push": push.push,
    "branch": history.branch, "update-ref": history.update_ref, "reflog": history.reflog, "gc": history.gc,
    "prune": history.gc, "filter-branch": history.rewrite_all, "filter-repo": history.rewrite_all,
    "rebase": history.rebase, "merge": history.merge,
    "rev-parse": output.rev_parse, "ls-files": output.ls_files, "diff": output.diff,
    "show": output.show, "cat-file": output.show, "clone": output.clone, "init": output.init,
    "credential": output.credential,
    "archive": output.archive, "config": output.config,
}  # fmt: skip
# Git ignores an alias that has a built-in's name, so these need no look at its config.
_HARMLESS = frozenset(
    """status log fetch pull tag remote grep blame describe rev-list merge-base cherry-pick revert ls-
    tree ls-remote for-each-ref show-ref shortlog check-ignore symbolic-ref diff-tree bisect help
    version fsck count-objects hash-object range-diff format-patch am notes cherry name-rev""".split()
)


def git(call: Call) -> None:
    args = GIT.parse(call.words)
    name, *words = args.operands or ["help"]
    if name in _HARMLESS or words[:1] in (["--help"], ["-h"]):
        return
    outer = call.state.cwd
    folder = os.path.join(".", *filter(None, args.values("-C")))
    call.state = call.state._replace(cwd=call.path(folder) if args.has("-C") else outer)
    command = Git(call, words, args.value("--git-dir") or call.variable("GIT_DIR"), args.value("--work-tree"))
    try:
        if name in _SUBCOMMANDS:
            _SUBCOMMANDS[name](command)
        else:
            _alias(command, name, args.values("-c"))
    except Unanswered as error:
        summary = f"What git {name} would discard could not be established: {error}."
        call.emit(DiscardWork, f"git {name}", How.CHANGES, Tag.UNSURE, summary=summary)
    call.state = call.state._replace(cwd=outer)
    call.if_failed = call.if_failed and call.if_failed._replace(cwd=outer)


def _alias(git: Git, name: str, settings: list[str]) -> None:
    call, via = git.call, f"git {name}"
    given = {key.lower(): value for key, _, value in (setting.partition("=") for setting in settings)}
    if (defined := git.noted(f"alias.{name}")) is not None:
        given.setdefault(f"alias.{name}", defined)
    repository = None if git.is_unseen else git.repository
    text = given.get(f"alias.{name}") or (repository.config.get(f"alias.{name}") if repository else None)
    if text and call.holes.show(via) not in call.frame.via:
        text = text if f"alias.{name}" in given else call.holes.admit(text)
        if text.startswith("!"):
            call.shell(f'{text[1:]} "$@"', git.words, cwd=repository.root if repository else None, via=via)
        else:
            call.shell(f"git {text} {shlex.join(git.words)}", via=via)
