"""Saves commits and staged content into a snapshot, since git collects an object that nothing refers to."""

from collections.abc import Iterable

from fence.facts import StagedVersion, Tip
from fence.stakes.git import Repository
from fence.system.budget import Unanswered
from fence.system.portable import os
from fence.undo.draft import Draft
from fence.undo.store import SavedTip, Staged


def save_tips(draft: Draft, tips: Iterable[Tip]) -> None:
    for tip in tips:
        repository = draft.machine.repository(tip.repository)
        is_saved = any(saved.ref == tip.ref and saved.commit == tip.commit for saved in draft.snapshot.tips)
        if repository is None or is_saved:
            continue
        pack = _save_pack(draft, repository, tip)
        draft.snapshot.tips.append(SavedTip(tip.repository, tip.ref, tip.commit, tip.label, pack))


def _save_pack(draft: Draft, repository: Repository, tip: Tip) -> str | None:
    """Stores the objects that only this tip leads to, and returns their digest. None if there are none."""
    lasting = _lasting_commits(repository, tip)
    if repository.count_commits([tip.commit], lasting) == 0:
        return None
    revisions = f"{tip.commit}\n" + "".join(f"^{commit}\n" for commit in lasting)
    packed = repository.output("pack-objects", "--revs", "--stdout", "--quiet", stdin=revisions.encode())
    if packed is None:
        raise Unanswered("git could not pack the commits")
    return draft.put(packed)


def _lasting_commits(repository: Repository, tip: Tip) -> list[str]:
    """Commits that git can be expected to keep when the tip is gone."""
    lasting = [
        commit
        for ref, commit in repository.refs.items()
        if ref.startswith(("refs/remotes/", "refs/tags/")) and commit != tip.commit
    ]
    if head := repository.commit("HEAD"):
        lasting.append(head)
    return lasting


def save_staged(draft: Draft, versions: Iterable[StagedVersion]) -> None:
    for version in versions:
        digest = draft.put(_staged_content(draft, version))
        relative_path = os.path.relpath(version.path, version.repository)
        entry = Staged(version.repository, relative_path, version.mode, digest)
        if entry not in draft.snapshot.staged:
            draft.snapshot.staged.append(entry)


def _staged_content(draft: Draft, version: StagedVersion) -> bytes:
    if repository := draft.machine.repository(version.repository):
        content = repository.output("cat-file", "blob", version.blob)
        if content is not None:
            return content
    raise Unanswered("git could not show what is staged")
