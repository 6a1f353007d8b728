"""Ed25519 keys and signatures. A public key travels as one line of base64."""

import base64
from collections.abc import Callable

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from fence.errors import FenceError
from fence.system import storage
from fence.system.portable import open, os

_MOST_KEY_BYTES = 10_000


def generate(path: str) -> str:
    """Writes a private key, and its public half beside it. Returns the public key."""
    key = Ed25519PrivateKey.generate()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    storage.create_private(path, pem)
    public = _as_line(key.public_key())
    with open(f"{path}.pub", "w") as text:
        text.write(public + "\n")
    return public


def _as_line(key: Ed25519PublicKey) -> str:
    return base64.b64encode(key.public_bytes_raw()).decode()


def public_key(given: str) -> str:
    """From the line itself, or from a file that holds it or a PEM key."""
    data = given.encode()
    if os.path.isfile(given):
        with open(given, "rb") as file:
            data = file.read(_MOST_KEY_BYTES)
    elif given.endswith((".pub", ".pem")):
        raise FenceError(f"there is no key file {given}")
    key = _load_public_key(data)
    if not isinstance(key, Ed25519PublicKey):
        raise FenceError("the key must be an Ed25519 public key: a .pub file from `keygen`, or the line in it")
    return _as_line(key)


def _load_public_key(data: bytes) -> object:
    """A key of any kind; None if the data holds none."""
    try:
        if b"-----BEGIN" in data:
            return serialization.load_pem_public_key(data)
        return Ed25519PublicKey.from_public_bytes(base64.b64decode(data))
    except (ValueError, UnsupportedAlgorithm):
        return None


def signer(key_file: str) -> Callable[[bytes], str]:
    with open(key_file, "rb") as file:
        try:
            key = serialization.load_pem_private_key(file.read(_MOST_KEY_BYTES), password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise FenceError(f"{key_file} is not an unencrypted Ed25519 private key in PEM")
    return lambda data: base64.b64encode(key.sign(data)).decode()


def verifies(key: str, signature: bytes, data: bytes) -> bool:
    try:
        public = Ed25519PublicKey.from_public_bytes(base64.b64decode(key))
        public.verify(base64.b64decode(signature), data)
    except (InvalidSignature, ValueError):
        return False
    return True
