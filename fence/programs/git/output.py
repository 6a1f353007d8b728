"""The git commands whose output, or new repository, later commands depend on."""

import functools

from fence.programs import credentials
from fence.programs.git.context import Git
from fence.shell import files
from fence.shell.holes import Hole, Selection, as_written
from fence.stakes.disk import Shape
from fence.stakes.git import Repository
from fence.stakes.paths import name_of, upwards
from fence.system.portable import os

_LISTING_FLAGS = frozenset({
    "-o", "--others", "-i", "--ignored", "-m", "--modified", "-d", "--deleted", "-c", "--cached",
    "--exclude-standard", "--directory",
})  # fmt: skip


def rev_parse(git: Git) -> None:
    repository, call = git.repository, git.call
    if repository and call.is_captured:
        answers = {
            "--show-toplevel": repository.root,
            "--git-dir": repository.git_dir,
            "--absolute-git-dir": repository.git_dir,
            "--git-common-dir": repository.common_dir,
            "--abbrev-ref HEAD": git.branch,
        }
        if answer := answers.get(" ".join(git.words)):
            call.print(call.holes.admit(answer) + "\n")
            call.finish()
            return
    if not any(word.startswith(("--show", "--git", "--abs")) for word in git.words):
        call.print_hole(Hole("$(git rev-parse …)", plain=True))


def _print_files(git: Git, repository: Repository, folder: str, question: list[str]) -> None:
    """Prints the files below `folder` that git lists for `question`. It is asked only if they turn out to matter."""

    @functools.cache
    def listed() -> set[str]:
        answer = repository.records(*question, reads_files=True)
        return {os.path.join(repository.root, path.rstrip("/")) for path in answer}

    def is_listed(path: str, _is_folder: bool) -> bool:
        return any(above in listed() for above in upwards(path))

    selection = Selection(folder, printed_as="", test=is_listed)
    git.call.print_hole(Hole(f"$(git {question[0]} …)", selection=selection))


def ls_files(git: Git) -> None:
    args = git.args
    if git.call.is_captured and git.repository:
        flags = [flag for flag, _ in args.flags if flag in _LISTING_FLAGS]
        flags += [f"--exclude={as_written(pattern)}" for pattern in args.values("--exclude")]
        specs = git.pathspecs(args.operands or ["."])
        _print_files(git, git.repository, git.cwd, ["ls-files", "-z", *flags, "--", *specs])


def diff(git: Git) -> None:
    args, call = git.args, git.call
    if args.has("--no-index") and not args.has("--stat --name-only --quiet"):
        call.run(["diff", *args.operands])
        return
    if not call.is_captured or not git.repository:
        return
    paths = [word for word in args.operands if call.shape(word) is not Shape.MISSING]
    revisions = set(args.operands) - set(paths)
    if revisions - {"HEAD"}:
        return
    if args.has("--name-only"):
        flags = ["-z", "--name-only", "--ignore-submodules=all"]
        flags += [f"--diff-filter={letters}" for letters in args.values("--diff-filter")]
        question = ["diff-index", *flags, "HEAD", "--", *git.pathspecs(paths)]
        _print_files(git, git.repository, git.repository.root, question)
    elif not args.flags:
        call.print_hole(Hole("$(git diff …)", reverts=True, payload="\0".join(paths)))


def show(git: Git) -> None:
    if any(":" in word and not word.startswith("-") for word in git.words):
        git.call.print_hole(Hole("$(git show …)", reverts=True))


def _new_repository(git: Git, folder: str) -> None:
    if git.call.shape(os.path.join(folder, ".git")) is Shape.MISSING:
        files.make_folder(git.call, os.path.join(folder, ".git"))


def clone(git: Git) -> None:
    args = git.args
    if args.rest:
        _new_repository(git, args.second)
    elif args.operands:
        _new_repository(git, name_of(args.first).removesuffix(".git"))


def init(git: Git) -> None:
    folder = git.args.first or "."
    # In a folder with files of its own, those are still at stake afterwards.
    if not git.call.disk.names(git.call.path(folder)):
        _new_repository(git, folder)


def credential(git: Git) -> None:
    # With the helpers reset, only a store that the command itself names can answer.
    if git.args.first == "fill" and "credential.helper=" not in git.call.words:
        credentials.print_token(git.call, "a git password")


def credential_helper(git: Git) -> None:
    if git.args.last == "get" and not git.args.has("--file"):
        credentials.print_token(git.call, "a git password")


def archive(git: Git) -> None:
    git.call.print_hole(Hole("$(git archive …)", reverts=True))
