"""An anchor is a file, kept away from the log, that names its newest record. With one, truncation shows."""

from fence.audit import keys, verify
from fence.audit.chain import Checker, Link
from fence.audit.verify import Proof
from fence.errors import FenceError
from fence.system import storage
from fence.system.portable import os

VERSION = 1


def _signed_bytes(link: Link) -> bytes:
    return f"fence-anchor {link.seq} {link.hash}".encode()


def write(path: str, newest: Link, sign_key: str | None) -> None:
    if os.path.exists(path):
        read(path, None)  # It fails for any other file, since only an older anchor may be replaced.
    sign = keys.signer(sign_key, None)
    anchor = {"seq": newest.seq, "hash": newest.hash, "signature": None}
    if sign:
        anchor["signature"] = sign(_signed_bytes(newest))
    storage.write_record(os.path.abspath(path), VERSION, anchor)


def read(path: str, check: Checker | None) -> Link | None:
    """None if there is a `check`, and the signature is missing or fails it."""
    anchor = storage.read_record(path, VERSION)
    if not isinstance(anchor.get("seq"), int) or not isinstance(anchor.get("hash"), str):
        raise FenceError(f"{path} is not an anchor; `fence audit anchor --out FILE` writes one")
    link = Link(anchor["seq"], anchor["hash"])
    if check and not check(str(anchor.get("signature")), _signed_bytes(link)):
        return None
    return link


def verify_log(
    path: str, *, public_key: str | None, hmac_key: str | None, anchor: str | None, anchor_public_key: str | None
) -> Proof:
    """Checks the chain, and holds it against those of the keys and the anchor's file that are given."""
    anchored = None
    if anchor:
        anchored = read(anchor, keys.checker(anchor_public_key, None))
    proof = verify.verify(path, keys.checker(public_key, hmac_key), anchored)
    if anchor and anchored is None and not proof.problem:
        proof.problem = "the anchor has no valid signature"
    return proof
