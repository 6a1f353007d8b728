"""Tells from a variable's name whether its value is a secret."""

import re

_SECRET_NAME = re.compile(
    r"SECRET|TOKEN(?!S|IZ)|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:API|PRIVATE|ACCESS|AUTH)_?KEY"
    r"|_(?:KEY|PAT|PASS|PWD|DSN)$|^(?:DATABASE|DB|POSTGRES|MONGO\w*|REDIS)_UR[LI]$"
)
# `TOKEN_FILE` and `PUBLIC_KEY` sound like secrets, but hold none.
_ABOUT_A_SECRET = re.compile(
    r"_(?:FILE|PATH|DIR|NAME|ID|ARN|STORE|HELPER|TYPE|TTL|COUNT|LIMIT|LEN|LENGTH|ENDPOINT|BACKEND)$"
    r"|(?:TOKEN|SECRET|KEY)\w*_UR[LI]$|PUBLIC|PUBLISHABLE|(?:CACHE|SORT|PRIMARY|SESSION)_KEY|^STARSHIP"
)


def names_a_secret(variable: str) -> bool:
    name = variable.upper().replace("-", "_")
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)
