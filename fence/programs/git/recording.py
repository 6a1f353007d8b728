"""The secrets that a commit would record, or that a push would publish."""

import re
from collections.abc import Iterator, Sequence

from fence.facts import How, Send, Tag
from fence.programs.git import moving
from fence.programs.git.context import Git, as_far_as_seen
from fence.shell.holes import is_literal
from fence.stakes import names, own_secrets
from fence.stakes.disk import Saved, Shape, real_shape
from fence.stakes.git import Repository
from fence.stakes.paths import within
from fence.system.portable import os
from fence.text.secrets import finding
from fence.text.secrets.found import OWN, Found

_AS_A_PATCH = ("-p", "-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
_FOR_TESTS = re.compile(r"/(?:tests?|testdata|fixtures|__\w+__|spec|examples?|mocks?)/|[._-](?:test|spec)\.|/test_")
_PATTERN_OR_MAGIC = re.compile(r"[*?[\\:]")
_MOST_COMMITS = 200
_MOST_FILES = 1000
_MOST_CHARACTERS = 10_000_000
_MOST_REPORTED = 5


@as_far_as_seen
def check_commit(git: Git, added: Sequence[Saved], message: str, *, takes_the_index: bool) -> None:
    """`added` are the paths whose files go in as they are on disk."""
    repository = git.repository
    if repository is None:
        return
    for secret in git.call.secrets_in(message):
        git.call.emit(Send, secret.name, How.TO_GIT, Tag.SECRET, summary=f"Puts {secret.name} into a commit message.")
    found = list(_in_added_files(git, repository, added))
    if takes_the_index and moving.has_staged_changes(repository):
        staged = _in_a_patch(git, repository, repository.text("diff", "--cached", *_AS_A_PATCH) or "")
        found += [(path, secret) for path, secret in staged if not any(within(path, each.path) for each in added)]
    _report(git, "Commits", found)


@as_far_as_seen
def check_push(git: Git, source: str) -> None:
    repository = git.repository
    commit = repository and repository.commit(source)
    if repository and commit:
        log = ("log", f"--max-count={_MOST_COMMITS}", "--format=", "--no-show-signature", *_AS_A_PATCH)
        patch = repository.text(*log, commit, "--not", "--remotes", "--") or ""
        _report(git, "Pushes", list(_in_a_patch(git, repository, patch)))


def _report(git: Git, verb: str, found: list[tuple[str, Found]]) -> None:
    machine = git.call.machine
    for path, secret in found[:_MOST_REPORTED]:
        file = machine.shorten(path)
        # As `git add` calls it, so that one yes covers the add, the commit and the push.
        what = file
        if Tag.SECRET not in names.nature(path, machine.home):
            what = f"{own_secrets.described(secret, machine)} in {file}"
        git.call.emit(Send, what, How.TO_GIT, Tag.SECRET, paths=[path], summary=f"{verb} {what}.")


def _in_added_files(git: Git, repository: Repository, added: Sequence[Saved]) -> Iterator[tuple[str, Found]]:
    for path in _added_files(git, repository, added)[:_MOST_FILES]:
        text = git.call.disk.read(path) or ""
        if secrets := _real_secrets(git, path, text):
            committed = os.fsdecode(repository.blob(f"HEAD:{os.path.relpath(path, repository.root)}"))
            yield from ((path, secret) for secret in secrets if text[secret.start : secret.end] not in committed)


def _added_files(git: Git, repository: Repository, added: Sequence[Saved]) -> list[str]:
    paths = []
    doubtful = [each for each in added if within(each.path, repository.root) and not _is_a_clean_file(git, each.path)]
    for takes_untracked in (True, False):
        roots = [each.path for each in doubtful if each.untracked == takes_untracked]
        if roots:
            others = ["--others", "--exclude-standard"] if takes_untracked else []
            listing = ("ls-files", "-z", "--modified", *others, "--", *git.pathspecs(roots))
            paths += [os.path.join(repository.root, name) for name in repository.records(*listing, reads_files=True)]
    # Git knows nothing yet of what earlier commands on the line write.
    for path, entry in git.call.disk.entries.items():
        is_added = any(within(path, each.path) and (each.untracked or git.is_tracked(path)) for each in added)
        if is_added and entry.text and _real_secrets(git, path, entry.text) and not _is_ignored(repository, path):
            paths.append(path)
    return list(dict.fromkeys(paths))


def _is_a_clean_file(git: Git, path: str) -> bool:
    """Most commits name their files, and git need not be asked about one that holds no secret."""
    if not is_literal(path) or _PATTERN_OR_MAGIC.search(path) or real_shape(path) is Shape.FOLDER:
        return False
    return not _real_secrets(git, path, git.call.disk.read(path) or "")


def _is_ignored(repository: Repository, path: str) -> bool:
    return repository.output("check-ignore", "-q", "--", os.path.relpath(path, repository.root)) is not None


def _in_a_patch(git: Git, repository: Repository, patch: str) -> Iterator[tuple[str, Found]]:
    """A secret that a change only moves within its file is not new."""
    for section in ("\n" + patch[:_MOST_CHARACTERS]).split("\ndiff --git ")[1:]:
        heading, _, hunks = section.partition("\n@@")
        _, _, name = heading.rpartition("\n+++ ")
        path = os.path.join(repository.root, name.strip('\t"').removeprefix("b/"))
        lines = hunks.split("\n")
        added = "\n".join(line[1:] for line in lines if line.startswith("+"))
        removed = "\n".join(line[1:] for line in lines if line.startswith("-"))
        for secret in _real_secrets(git, path, added):
            if added[secret.start : secret.end] not in removed:
                yield path, secret


def _real_secrets(git: Git, path: str, text: str) -> list[Found]:
    """Tests are full of made-up tokens, and manuals of made-up passwords."""
    known = own_secrets.known(git.call.machine)
    if _FOR_TESTS.search(path.removeprefix(git.root or "")):
        return [found for found in finding.find_certain(text, known) if found.kind == OWN]
    if path.endswith((".md", ".mdx", ".rst")):
        return finding.find_certain(text, known)
    return [found for found in finding.find(text, known) if found.kind not in finding.OFTEN_PUBLIC]
