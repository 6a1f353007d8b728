"""Signing and checking records, with an Ed25519 key or a shared HMAC key."""

from fence.audit.chain import Checker, Signer
from fence.errors import FenceError
from fence.system.portable import open, os

_SHORTEST_HMAC_KEY = 16
_LONGEST_HMAC_KEY = 10_000
_RANDOM_BYTES_IN_A_NEW_KEY = 32


def _hmac_signer(key_file: str) -> Signer:
    import hmac

    with open(key_file, "rb") as file:
        key = file.read(_LONGEST_HMAC_KEY).strip()
    if len(key) < _SHORTEST_HMAC_KEY:
        raise FenceError(f"{key_file} is too short for an HMAC key; `fence audit keygen --hmac` makes one")
    return lambda data: "hmac-sha256:" + hmac.new(key, data, "sha256").hexdigest()


def signer(sign_key: str | None, hmac_key: str | None) -> Signer | None:
    if sign_key:
        from fence.system import signatures

        sign = signatures.signer(sign_key)
        return lambda data: "ed25519:" + sign(data)
    if hmac_key:
        return _hmac_signer(hmac_key)
    return None


def checker(public_key: str | None, hmac_key: str | None) -> Checker | None:
    if public_key:
        from fence.system import signatures

        key = signatures.public_key(public_key)
        return lambda signature, data: signatures.verifies(key, signature.removeprefix("ed25519:").encode(), data)
    if hmac_key:
        import hmac

        sign = _hmac_signer(hmac_key)
        return lambda signature, data: hmac.compare_digest(signature.encode(), sign(data).encode())
    return None


def generate_hmac(path: str) -> None:
    from fence.system import storage

    storage.create_private(path, os.urandom(_RANDOM_BYTES_IN_A_NEW_KEY).hex().encode() + b"\n")
