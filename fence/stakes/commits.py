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
    for namespace in (prefix, "refs/heads/"):
        for name in _USUAL_DEFAULTS:
            if namespace + name in repository.refs:
                return name
    return None


def unmerged(repository: Repository, tip: str, holders: Sequence[str], going: Sequence[str]) -> int:
    """How many commits only `tip` holds; 0 if they were squashed or rebased onto a main line.

    `holders` are the commits that stay, and `going` are the refs that the command deletes.
    """
    lost = repository.count_commits([tip], holders)
    if not lost:
        return 0
    default = default_branch(repository)
    main_lines = (f"refs/remotes/origin/{default}", f"refs/heads/{default}", f"refs/heads/{repository.branch}")
    targets = {repository.refs[ref] for ref in main_lines if ref in repository.refs and ref not in going}
    if any(_was_landed(repository, tip, target) for target in targets):
        return 0
    return lost


def _was_landed(repository: Repository, tip: str, target: str) -> bool:
    """Has `target` taken in the work of `tip` under other commits?"""
    base = repository.line("merge-base", tip, target)
    if base is None or base == target:
        return False
    if _was_rebased(repository, tip, target):
        return True
    paths = _differing_paths(repository, base, tip)
    if not paths:
        return False
    if _was_squashed(repository, base, tip, target, touching=paths[0]):
        return True
    # However it got there, the target may hold each of these files as the branch left it.
    return set(paths).isdisjoint(_differing_paths(repository, tip, target))


def _was_rebased(repository: Repository, tip: str, target: str) -> bool:
    without_a_twin = repository.line("rev-list", "--count", "--cherry-pick", "--right-only", f"{target}...{tip}")
    return without_a_twin == "0"


def _was_squashed(repository: Repository, base: str, tip: str, target: str, *, touching: str) -> bool:
    """Does one commit of `target` make the branch's whole change? Only those `touching` one of its files can."""
    pathspec = f":(top,literal){touching}"
    candidates = repository.output("rev-list", f"--max-count={_MOST_COMPARED}", f"{base}..{target}", "--", pathspec)
    of_the_branch = _patch_ids(repository, repository.output(*_PATCH, base, tip))
    of_the_candidates = _patch_ids(repository, repository.output(*_PATCH, "--stdin", stdin=candidates or b""))
    return not of_the_branch.isdisjoint(of_the_candidates)


def _differing_paths(repository: Repository, old: str, new: str) -> list[str]:
    return repository.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)


def _patch_ids(repository: Repository, patches: bytes | None) -> set[bytes]:
    listing = repository.output("patch-id", "--stable", stdin=patches or b"") or b""
    return {line.split()[0] for line in listing.splitlines()}
