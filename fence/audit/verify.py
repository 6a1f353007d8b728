"""Checks the chain, its signatures and an anchor, in flat memory."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fence.audit import chain, log
from fence.audit.chain import Checker, Link
from fence.errors import FenceError

_OPENING_OF_THIS_VERSION = b'{"version":%d,' % chain.VERSION
_MOST_FRAGMENTS_IN_A_ROW = 100


@dataclass
class Proof:
    records: int = 0
    """How many were found sound."""
    first: int = 0
    last: Link = field(default_factory=Link)
    torn: int = 0
    """Lines that a crash cut off. They are no sign of tampering."""
    problem: str | None = None
    bad_record: int | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": not self.problem,
            "records": self.records,
            "first": self.first,
            "last": self.last.seq,
            "torn": self.torn,
            "problem": self.problem,
            "bad_record": self.bad_record,
        }


def verify(
    path: str, check: Checker | None = None, anchor: Link | None = None, longest: int = log.LONGEST_LINE
) -> Proof:
    """Stops at the first problem."""
    verifier = _Verifier(check, anchor)
    proof = verifier.proof
    try:
        for file, number, line in log.lines(path, longest):
            verifier.take(f"{file}:{number}", line)
        verifier.finish(path)
    except _BadRecord as bad:
        proof.bad_record = proof.last.seq + 1
        proof.problem = f"record {proof.bad_record} ({bad.where}) {bad.problem}"
    return proof


class _BadRecord(Exception):
    """About the record after the last sound one."""

    def __init__(self, where: str, problem: str) -> None:
        self.where = where
        self.problem = problem


class _Fragment(NamedTuple):
    """A line that a crash may have cut off."""

    where: str
    line: bytes


class _Verifier:
    """Takes the log's lines in order, and builds the proof."""

    def __init__(self, check: Checker | None, anchor: Link | None) -> None:
        self.proof = Proof()
        self._check = check
        self._anchor = anchor
        # The record at which the log itself says that it starts.
        self._oldest = 1
        # Those since the last whole record.
        self._fragments: list[_Fragment] = []

    def take(self, where: str, raw_line: bytes) -> None:
        line = raw_line.removesuffix(b"\n")
        link = chain.link_of(line)
        if link is not None:
            self._take_record(where, line, link)
        elif chain.could_be_torn(line) and len(self._fragments) <= _MOST_FRAGMENTS_IN_A_ROW:
            self._fragments.append(_Fragment(where, raw_line))
        else:
            raise _BadRecord(self._start_of_damage(where), "is not a whole record")

    def _take_record(self, where: str, line: bytes, link: Link) -> None:
        if not chain.is_intact(line, link):
            raise _BadRecord(where, "has been altered")
        if not line.startswith(_OPENING_OF_THIS_VERSION):
            raise FenceError(f"{where} was written by a newer Fence; upgrade Fence")
        notes = _notes_in(line)
        if notes.get("torn") != self._digest_of_fragments():
            raise _BadRecord(self._start_of_damage(where), "is cut short, and not by a crash that the log noted")
        if not self._continues_the_chain(link):
            raise _BadRecord(where, f"does not follow from the one before; record {link.seq} stands here")
        if self._check and not chain.is_signed(line, self._check):
            raise _BadRecord(where, "has no valid signature")
        if self._anchor and link.seq == self._anchor.seq and link.hash != self._anchor.hash:
            raise _BadRecord(where, "differs from the anchor, so it or an earlier one was rewritten")

        proof = self.proof
        proof.records += 1
        if not proof.first:
            proof.first = link.seq
        proof.last = link
        proof.torn += len(self._fragments)
        self._fragments.clear()
        self._oldest = notes.get("oldest", self._oldest)

    def _continues_the_chain(self, link: Link) -> bool:
        if self.proof.records == 0 and link.seq != 1:
            return True  # What came before has been rotated away.
        last = self.proof.last
        return link.seq == last.seq + 1 and link.prev == last.hash

    def _digest_of_fragments(self) -> str | None:
        if not self._fragments:
            return None
        torn = b"".join(fragment.line for fragment in self._fragments)
        return hashlib.sha256(torn.removesuffix(b"\n")).hexdigest()

    def _start_of_damage(self, where: str) -> str:
        if self._fragments:
            return self._fragments[0].where
        return where

    def finish(self, path: str) -> None:
        """Checks that nothing is missing at either end."""
        # A write that was cut off has no line ending.
        if self._fragments and self._fragments[-1].line.endswith(b"\n"):
            raise _BadRecord(self._fragments[0].where, "is not a whole record")
        proof, anchor = self.proof, self._anchor
        proof.torn += len(self._fragments)
        if proof.first > self._oldest:
            proof.bad_record = self._oldest
            proof.problem = f"record {self._oldest} is missing: the log starts at {proof.first}"
        elif anchor and anchor.seq > proof.last.seq:
            raise _BadRecord(path, f"is missing: the log was truncated, since the anchor is at record {anchor.seq}")
        elif anchor and anchor.seq < proof.first:
            proof.problem = (
                f"the anchor's record {anchor.seq} has been rotated away, so it proves nothing; anchor more often"
            )


def _notes_in(line: bytes) -> dict[str, Any]:
    """The record, if it may hold `torn` or `oldest`. Few do, and parsing them all would be slow."""
    if b'"torn":' in line or b'"oldest":' in line:
        return dict(json.loads(line))
    return {}
