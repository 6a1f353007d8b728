"""git: finds the repository and the subcommand, and hands over to the module that knows it."""

import shlex

from fence import programs
from fence.facts import DiscardWork, How, Tag
from fence.programs import catalogue
from fence.programs.git.context import Git
from fence.shell.arguments import Arguments, first_word
from fence.shell.call import Call
from fence.shell.options import PLAIN
from fence.system.budget import Unanswered
from fence.system.portable import os

# Each names a function in this folder, so that a call imports only the module that it needs.
SUBCOMMANDS = {
    "add": "staging.add",
    "am": "merging.am",
    "apply": "staging.apply",
    "archive": "output.archive",
    "bisect": "merging.bisect",
    "branch": "branches.branch",
    "cat-file": "output.show",
    "checkout": "checkout.checkout",
    "checkout-index": "checkout.checkout_index",
    "cherry-pick": "merging.cherry_pick",
    "clean": "clean.clean",
    "clone": "output.clone",
    "commit": "staging.commit",
    "config": "settings.config",
    "credential": "output.credential",
    "credential-cache": "output.credential_helper",
    "credential-libsecret": "output.credential_helper",
    "credential-manager": "output.credential_helper",
    "credential-osxkeychain": "output.credential_helper",
    "credential-store": "output.credential_helper",
    "diff": "output.diff",
    "filter-branch": "history.rewrite_all",
    "filter-repo": "history.rewrite_all",
    "gc": "history.gc",
    "init": "output.init",
    "ls-files": "output.ls_files",
    "merge": "merging.merge",
    "mv": "removing.mv",
    "prune": "history.prune",
    "pull": "merging.pull",
    "push": "push.push",
    "read-tree": "checkout.read_tree",
    "rebase": "merging.rebase",
    "reflog": "history.reflog",
    "reset": "checkout.reset",
    "restore": "checkout.restore",
    "rev-parse": "output.rev_parse",
    "revert": "merging.revert",
    "rm": "removing.rm",
    "show": "output.show",
    "sparse-checkout": "sparse.sparse_checkout",
    "stage": "staging.add",
    "stash": "stash.stash",
    "submodule": "worktrees.submodule",
    "switch": "checkout.switch",
    "tag": "branches.tag",
    "update-index": "staging.update_index",
    "update-ref": "branches.update_ref",
    "worktree": "worktrees.worktree",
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
_HELP = ("--help", "-h")
_LEAVE_A_KEPT_INDEX = ("stash", "diff", "show", "ls-files", "rev-parse")


def git(call: Call) -> None:
    args = call.args
    name = args.first
    if not name or name in _HARMLESS or _only_prints_help(args):
        return

    outer_cwd = call.state.cwd
    if args.has("-C"):
        folders = [folder for folder in args.values("-C") if folder]
        call.state = call.state._replace(cwd=call.path(os.path.join(".", *folders)))
    own_args = args.sub or PLAIN.parse(args.rest)
    git_dir = args.value("--git-dir") or call.variable("GIT_DIR")
    _dispatch(Git(call, own_args, git_dir, args.value("--work-tree"), args.values("-c")), name)
    call.state = call.state._replace(cwd=outer_cwd)
    if call.if_failed:
        call.if_failed = call.if_failed._replace(cwd=outer_cwd)


def filter_repo(call: Call) -> None:
    """It is often installed and run by its own name."""
    programs.act_as(call, "git", ["filter-repo", *call.words])


def _only_prints_help(args: Arguments) -> bool:
    if args.sub is None:
        return first_word(args.rest) in _HELP  # An alias may do anything with the words further on.
    # A whole word, because the `h` in a bundle may belong to the value of a flag that the record leaves out.
    own = args.sub.flat
    return any(flag in own.words and own.has(flag) for flag in _HELP)


def _dispatch(git: Git, name: str) -> None:
    if name not in _LEAVE_A_KEPT_INDEX and git.call.disk.index_outlasts_stash:
        git.call.disk = git.call.disk._replace(index_outlasts_stash=False)
    try:
        if name in SUBCOMMANDS:
            catalogue.function(f"git.{SUBCOMMANDS[name]}")(git)
        else:
            _alias(git, name)
    except Unanswered as error:
        summary = f"What git {name} would discard could not be established: {error}."
        git.call.emit(DiscardWork, f"git {name}", How.CHANGES, Tag.UNSURE, summary=summary)


def _alias(git: Git, name: str) -> None:
    call = git.call
    text = _definition(git, f"alias.{name}")
    via = f"git {name}"
    calls_itself = call.holes.show(via) in call.frame.via
    if not text or calls_itself:
        return
    if text.startswith("!"):
        call.shell(f'{text.removeprefix("!")} "$@"', git.words, cwd=git.root, via=via)
    else:
        call.shell(f"git {text} {shlex.join(git.words)}", via=via)


def _definition(git: Git, key: str) -> str | None:
    """An alias comes from `-c`, from a `git config` earlier on the line, or from the repository's config."""
    given = git.settings.get(key, git.noted(key))
    if given or git.repository is None:
        return given
    configured = git.repository.config.get(key)
    if configured and given is None:
        return git.call.holes.admit(configured)
    return configured
