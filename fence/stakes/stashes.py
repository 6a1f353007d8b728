"""What a stash entry holds that the work tree does not.

An entry is a commit of the files. Its parents are the commit that it was made on (`^`), the index (`^2`)
and, if it has them, the untracked files (`^3`).
"""

import re

from fence.stakes import trees
from fence.stakes.git import Repository

_MOST_FILES_COMPARED = 500
# A line of `--numstat` with any added or removed lines.
_DIFFERENT_CONTENT = re.compile(r"(?m)^(?!0\t0\t).")


def only_in_its_index(repository: Repository, entry: str) -> list[str]:
    """A stash also holds what was staged, which may differ from the files that it holds."""
    staged = trees.present(trees.between(repository, f"{entry}^", f"{entry}^2"))
    if not staged:
        return []
    edited_since = trees.between(repository, f"{entry}^2", entry)
    return [path for path in staged if path in edited_since]


def is_in_work_tree(repository: Repository, entry: str) -> bool:
    """True after an apply or a pop, until the files change again."""
    holds_untracked_files = repository.commit(f"{entry}^3") is not None
    if holds_untracked_files or only_in_its_index(repository, entry):
        return False
    if repository.commit(entry) is None:
        return False
    paths = repository.records("diff-tree", "-r", "-z", "--name-only", f"{entry}^", entry)
    if not paths or len(paths) > _MOST_FILES_COMPARED:
        return False
    specs = [f":(top,literal){path}" for path in paths]
    diff = ("diff-index", "--numstat", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all", entry)
    differences = repository.text(*diff, "--", *specs, reads_files=True)
    return differences is not None and not _DIFFERENT_CONTENT.search(differences)
