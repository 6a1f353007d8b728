"""Checks the chain, its signatures and an anchor, in flat memory."""

import hashlib
import json
from dataclasses import dataclass, field

from fence.audit import chain, log
from fence.audit.chain import Checker, Link, Signer
from fence.errors import FenceError
from fence.system import storage

ANCHOR_VERSION = 1


@dataclass
class Proof:
    records: int = 0
    first: int = 0
    last: Link = field(default_factory=Link)
    torn: int = 0
    """Lines that a crash cut off. They are no sign of tampering."""
    problem: str | None = None
    bad_record: int | None = None


def verify(
    path: str, check: Checker | None = None, anchor: Link | None = None, longest: int = log.LONGEST_LINE
) -> Proof:
    proof, oldest = Proof(), 1
    fragments: list[tuple[str, bytes]] = []

    def fail(where: str, problem: str) -> Proof:
        proof.bad_record = proof.last.seq + 1 if proof.records else proof.first or 1
        proof.problem = f"record {proof.bad_record} ({where}) {problem}"
        return proof

    for file, number, raw in log.lines(path, longest):
        where, line = f"{file}:{number}", raw.removesuffix(b"\n")
        link = chain.link_of(line)
        if link is None:
            if not chain.could_be_torn(line) or len(fragments) > 100:
                return fail(fragments[0][0] if fragments else where, "is not a whole record")
            fragments.append((where, raw))
            continue
        if not chain.is_intact(line, link):
            return fail(where, "has been altered")
        if not line.startswith(b'{"version":%d,' % chain.VERSION):
            raise FenceError(f"{where} was written by a newer Fence; upgrade Fence")
        notes = json.loads(line) if b'"torn":' in line or b'"oldest":' in line else {}
        torn = b"".join(fragment for _, fragment in fragments).removesuffix(b"\n")
        if notes.get("torn") != (hashlib.sha256(torn).hexdigest() if fragments else None):
            return fail(fragments[0][0] if fragments else where, "is cut short, and not by a crash that the log noted")
        if (proof.records or link.seq == 1) and (link.seq, link.prev) != (proof.last.seq + 1, proof.last.hash):
            return fail(where, f"does not follow from the one before; record {link.seq} stands here")
        if check and not chain.is_signed(line, check):
            return fail(where, "has no valid signature")
        if anchor and link.seq == anchor.seq and link.hash != anchor.hash:
            return fail(where, "differs from the anchor, so it or an earlier one was rewritten")
        proof.records, proof.first, proof.last = proof.records + 1, proof.first or link.seq, link
        proof.torn, oldest, fragments = proof.torn + len(fragments), notes.get("oldest", oldest), []
    if fragments and fragments[-1][1].endswith(b"\n"):
        return fail(fragments[0][0], "is not a whole record")
    proof.torn += len(fragments)
    if proof.first > oldest:
        proof.problem, proof.bad_record = f"record {oldest} is missing: the log starts at {proof.first}", oldest
    elif anchor and anchor.seq > proof.last.seq:
        return fail(path, f"is missing: the log was truncated, since the anchor is at record {anchor.seq}")
    elif anchor and anchor.seq < proof.first:
        proof.problem = (
            f"the anchor's record {anchor.seq} has been rotated away, so it proves nothing; anchor more often"
        )
    return proof


def _anchored_bytes(seq: int, digest: str) -> bytes:
    return f"fence-anchor {seq} {digest}".encode()


def write_anchor(path: str, last: Link, sign: Signer | None) -> None:
    signature = sign(_anchored_bytes(last.seq, last.hash)) if sign else None
    storage.write_record(path, ANCHOR_VERSION, {"seq": last.seq, "hash": last.hash, "signature": signature})


def read_anchor(path: str, check: Checker | None) -> Link | None:
    """None if it should be signed and is not, or wrongly."""
    anchor = storage.read_record(path, ANCHOR_VERSION)
    if not isinstance(anchor.get("seq"), int) or not isinstance(anchor.get("hash"), str):
        raise FenceError(f"{path} is not an anchor; `fence audit anchor --out FILE` writes one")
    is_sound = check is None or check(str(anchor.get("signature")), _anchored_bytes(anchor["seq"], anchor["hash"]))
    return Link(anchor["seq"], anchor["hash"]) if is_sound else None
