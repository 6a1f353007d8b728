"""git: finds the repository and the subcommand, and hands over to the module that knows it."""

import os
import shlex
from collections.abc import Callable

from fence.facts import DiscardWork, How, Tag
from fence.programs.git import checkout, history, merging, output, push, removing, staging, stash
from fence.programs.git.context import Git
from fence.programs.options import Options
from fence.shell.call import Call
from fence.system.budget import Unanswered

GIT = Options("-C -c --git-dir --work-tree --namespace --config-env", in_front=True)
_SUBCOMMANDS: dict[str, Callable[[Git], None]] = {
    "add": staging.add,
    "am": merging.am,
    "apply": staging.apply,
    "archive": output.archive,
    "bisect": merging.bisect,
    "branch": history.branch,
    "cat-file": output.show,
    "checkout": checkout.checkout,
    "checkout-index": checkout.checkout_index,
    "cherry-pick": merging.cherry_pick,
    "clean": removing.clean,
    "clone": output.clone,
    "commit": staging.commit,
    "config": output.config,
    "credential": output.credential,
    "diff": output.diff,
    "filter-branch": history.rewrite_all,
    "filter-repo": history.rewrite_all,
    "gc": history.gc,
    "init": output.init,
    "ls-files": output.ls_files,
    "merge": merging.merge,
    "mv": removing.mv,
    "prune": history.gc,
    "pull": merging.pull,
    "push": push.push,
    "read-tree": checkout.read_tree,
    "rebase": merging.rebase,
    "reflog": history.reflog,
    "reset": checkout.reset,
    "restore": checkout.restore,
    "rev-parse": output.rev_parse,
    "revert": merging.revert,
    "rm": removing.rm,
    "show": output.show,
    "sparse-checkout": checkout.sparse_checkout,
    "stage": staging.add,
    "stash": stash.stash,
    "submodule": removing.submodule,
    "switch": checkout.switch,
    "tag": history.tag,
    "update-index": staging.update_index,
    "update-ref": history.update_ref,
    "worktree": removing.worktree,
}
# Git ignores an alias that has a built-in's name, so these need no look at its config.
_HARMLESS = frozenset(
    {
        "blame",
        "check-ignore",
        "cherry",
        "count-objects",
        "describe",
        "diff-tree",
        "fetch",
        "for-each-ref",
        "format-patch",
        "fsck",
        "grep",
        "hash-object",
        "help",
        "log",
        "ls-remote",
        "ls-tree",
        "merge-base",
        "name-rev",
        "notes",
        "range-diff",
        "remote",
        "rev-list",
        "shortlog",
        "show-ref",
        "status",
        "symbolic-ref",
        "version",
    }
)


def git(call: Call) -> None:
    args = GIT.parse(call.words)
    name, *words = args.operands or ["help"]
    if name in _HARMLESS or words[:1] in (["--help"], ["-h"]):
        return
    outer = call.state.cwd
    folder = os.path.join(".", *filter(None, args.values("-C")))
    call.state = call.state._replace(cwd=call.path(folder) if args.has("-C") else outer)
    git_dir = args.value("--git-dir") or call.variable("GIT_DIR")
    command = Git(call, words, git_dir, args.value("--work-tree"), args.values("-c"))
    try:
        if name in _SUBCOMMANDS:
            _SUBCOMMANDS[name](command)
        else:
            _alias(command, name)
    except Unanswered as error:
        summary = f"What git {name} would discard could not be established: {error}."
        call.emit(DiscardWork, f"git {name}", How.CHANGES, Tag.UNSURE, summary=summary)
    call.state = call.state._replace(cwd=outer)
    call.if_failed = call.if_failed and call.if_failed._replace(cwd=outer)


def _alias(git: Git, name: str) -> None:
    call, via = git.call, f"git {name}"
    given = dict(git.settings)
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
