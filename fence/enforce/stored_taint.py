"""Taint for hooks. Each of their calls may be another process, so digests of what was read are kept on the disk."""

import hashlib
from collections.abc import Iterable, Iterator

from fence.action import Action, Kind
from fence.calls import arguments
from fence.enforce import holding, mutations, reach, taint, tracing
from fence.enforce.enforcer import Case
from fence.facts import Fetch
from fence.guard import facts_of
from fence.policy import patterns
from fence.system import storage
from fence.system.portable import os
from fence.text.redaction import redact
from fence.text.wording import printable
from fence.verdict import Decision, Finding, Verdict

VERSION = 1
_DIGEST_BYTES = 6
_MOST_CHARACTERS_OF_A_RESULT = 500_000
_MOST_BYTES_READ = 8_000_000
_LONGEST_QUOTE = 200


def _digest(piece: str) -> bytes:
    return hashlib.blake2b(piece.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest().encode()


def _file_of(case: Case) -> str | None:
    return case.memory.file_beside(f".taint{VERSION}") if case.memory else None


def _said_by(action: Action) -> list[str]:
    """An agent's `description` of a call goes nowhere, and a path says nothing."""
    data = tracing.data_in(action)
    described = list(arguments.texts(action.arguments, ("description",))) if action.kind is Kind.SHELL else []
    return [text for text in data.others if text not in described]


def remember(case: Case, texts: Iterable[str]) -> None:
    """One line for each result of a fetch or of an MCP tool: its source, a tab, and the digests."""
    action = case.call.action
    file = _file_of(case)
    if file is None or patterns.fits(action.tool_name, list(case.settings.taint_trusted)):
        return
    text = "\n".join(texts)[:_MOST_CHARACTERS_OF_A_RESULT]
    # A command that printed nothing is not worth following again.
    if not text.strip() or not _is_from_outside(case):
        return
    own = {piece for said in _said_by(action) for _, piece in taint.pieces(said, case.settings, is_result=True)}
    pieces = {piece for _, piece in taint.pieces(text, case.settings, is_result=True)} - own
    source = action.tool_name if action.kind is Kind.TOOL_CALL else f"{action.tool_name} {action.subject}"
    name = printable(redact(source, case.secrets), _LONGEST_QUOTE)
    storage.private_folder(os.path.dirname(file))
    storage.append(file, b"\n" + name.encode() + b"\t" + b" ".join(map(_digest, pieces)))


def _is_from_outside(case: Case) -> bool:
    action = case.call.action
    if action.kind is Kind.SHELL:
        facts, _ = facts_of(action, case.machine, follows_reads=False)
        return any(isinstance(fact, Fetch) for fact in facts)
    if action.kind is Kind.TOOL_CALL:
        return not case.call.labels.is_inert or "web" in action.subject.lower()
    return action.kind is Kind.NET_FETCH


def objections(case: Case, verdict: Verdict) -> Iterator[Finding]:
    action = case.call.action
    file = _file_of(case)
    if file is None or not os.path.exists(file) or not _is_in_scope(case, verdict):
        return
    texts = [text for each in case.call.actions for text in _said_by(each)]
    by_digest = {_digest(piece): piece for text in texts for _, piece in taint.pieces(text, case.settings)}
    for line in storage.last_lines(file, _MOST_BYTES_READ):
        source, _, digests = line.partition(b"\t")
        if carried := [by_digest[digest] for digest in by_digest.keys() & digests.split()]:
            data = redact(max(carried, key=len), case.secrets)[:_LONGEST_QUOTE]
            message = f"It carries {data!r}, which came from the result of {source.decode(errors='replace')}."
            yield holding.tainted(action, message, Decision(case.settings.taint))
            return


def _is_in_scope(case: Case, verdict: Verdict) -> bool:
    if case.settings.taint_scope == "everything":
        return True
    if case.call.labels.is_inert or reach.only_reads(case.call.actions, verdict.facts):
        return False
    return mutations.is_mutation(case.call.action, verdict, case.call.listed)
