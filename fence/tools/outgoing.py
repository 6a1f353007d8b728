"""The secrets that a tool's arguments would carry to a server, or to a search engine."""

from fence.action import Action
from fence.calls import arguments
from fence.stakes import own_secrets
from fence.stakes.machine import Machine
from fence.stakes.secrets import Secret
from fence.text.secrets.names import names_a_secret


def secrets_in(action: Action, machine: Machine) -> list[Secret]:
    """An argument that exists to take a credential is like an auth header. A URL is judged by its host."""
    texts = [text for key, text in arguments.strings(action.arguments) if not _is_judged_otherwise(key)]
    secrets = own_secrets.spelled_out_in("\n".join(texts), machine)
    return list(dict.fromkeys(secrets))


def _is_judged_otherwise(key: str) -> bool:
    return key in (*arguments.URLS, "authorization") or names_a_secret(key)
