"""Tells from the name of a variable, a key or a flag whether its value is a secret."""

import functools

from fence.calls.arguments import words

CLUES = ("secret", "token", "pass", "key", "credential", "pwd", "_pat", "dsn")
"""Each such name holds one of these."""
_SECRETS = ("secret", "token", "password", "passwd", "passphrase", "apikey", "credential", "credentials", "dsn")
# These name a secret only after another word, as in `db_pass`.
_ABBREVIATIONS = frozenset({"pass", "pwd", "pat"})
_KINDS_OF_KEY = frozenset({
    "access", "account", "admin", "api", "app", "auth", "client", "encryption", "license", "master", "private",
    "secret", "service", "signing", "subscription",
})  # fmt: skip
# As in `next_page_token` and `NEXT_PUBLIC_API_KEY`.
_HARMLESS_KINDS = frozenset({
    "anon", "bos", "cache", "cancellation", "continuation", "cursor", "eos", "idempotency", "next", "pad", "page",
    "partition", "prev", "primary", "progress", "pub", "public", "publishable", "site", "sort", "starship", "sync",
})  # fmt: skip
# As in `SECRET_KEY_BASE` and `API_KEY_PROD`.
_FILLER_WORDS = frozenset({
    "b64", "backup", "base", "base64", "data", "dev", "hex", "live", "local", "new", "old", "prod", "production",
    "staging", "test", "value",
})  # fmt: skip
# As in `GIT_SHA` and `TOKEN_FILE`.
_ABOUT_SOMETHING = frozenset({
    "arn", "checksum", "commit", "digest", "dir", "file", "hash", "id", "name", "path", "rev", "revision", "sha",
    "sha256", "sid", "uuid", "version",
})  # fmt: skip


@functools.lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    telling_words = [word.rstrip("0123456789") for word in words(name) if word not in _FILLER_WORDS]
    telling_words = [word for word in telling_words if word]
    if not telling_words or _is_harmless(telling_words[:-1]):
        return False
    *before, last = telling_words
    if last == "key":
        # As in `STRIPE_KEY`.
        is_key_of_a_service = name.isupper() and len(before) > 0
        return is_key_of_a_service or not _KINDS_OF_KEY.isdisjoint(before)
    if last in _ABBREVIATIONS:
        return len(before) > 0
    # Words may run together, as in `NGROK_AUTHTOKEN`. But `jsonwebtoken` is a package.
    return last in _SECRETS or last.endswith(_SECRETS if name.isupper() else ("password", "authtoken"))


def _is_harmless(qualifiers: list[str]) -> bool:
    if qualifiers[:2] == ["next", "auth"]:
        return False
    return not _HARMLESS_KINDS.isdisjoint(qualifiers) and "secret" not in qualifiers


def names_something_public(name: str) -> bool:
    """Its value is no secret, however random it looks."""
    parts = list(words(name))
    return bool(parts) and (parts[-1] in _ABOUT_SOMETHING or _is_harmless(parts[:-1]))


def names_a_password(name: str) -> bool:
    """People make these up themselves, so they need not look random."""
    return "pass" in name.lower() or "pwd" in name.lower()
