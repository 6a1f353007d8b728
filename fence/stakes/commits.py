"""Whether a branch's work lives on elsewhere, even as other commits."""

from collections.abc import Sequence

from fence.stakes.git import Repository

_USUAL_DEFAULTS = ("main", "master", "trunk")
_MOST_COMPARED = 300
_PATCH = ("diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv", "--no-renames")


def default_branch(repository: Repository, remote: str = "origin") -> str | None:
    prefix = f"refs/remotes/{remote}/"
    if head := repository.line("symbolic-ref", "--quiet", f"{prefix}HEAD"):
        return head.removeprefix(prefix)
    names = (name for start in (prefix, "refs/heads/") for name in _USUAL_DEFAULTS if start + name in repository.refs)
    return next(names, None)


def unmerged(repository: Repository, tip: str, holders: Sequence[str], going: Sequence[str]) -> int:
    """How many commits only `tip` holds; 0 if they were squashed or rebased onto a main line."""
    lost = repository.count_commits([tip], holders)
    if not lost:
        return 0
    default = default_branch(repository)
    lines = (f"refs/remotes/origin/{default}", f"refs/heads/{default}", f"refs/heads/{repository.branch}")
    targets = {repository.refs[ref] for ref in lines if ref in repository.refs and ref not in going}
    return 0 if any(_was_landed(repository, tip, target) for target in targets) else lost


def _was_landed(repository: Repository, tip: str, target: str) -> bool:
    base = repository.line("merge-base", tip, target)
    if base is None or base == target:
        return False
    if repository.line("rev-list", "--count", "--cherry-pick", "--right-only", f"{target}...{tip}") == "0":
        return True
    paths = repository.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip)
    if not paths:
        return False
    first = f":(top,literal){paths[0]}"
    landed = repository.output("rev-list", f"--max-count={_MOST_COMPARED}", f"{base}..{target}", "--", first)
    whole = _patch_ids(repository, repository.output(*_PATCH, base, tip))
    if whole & _patch_ids(repository, repository.output(*_PATCH, "--stdin", stdin=landed or b"")):
        return True
    differing = repository.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", tip, target)
    return set(paths).isdisjoint(differing)


def _patch_ids(repository: Repository, patches: bytes | None) -> set[bytes]:
    listing = repository.output("patch-id", "--stable", stdin=patches or b"") or b""
    return {line.split()[0] for line in listing.splitlines()}
