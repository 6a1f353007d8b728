"""Requests that delete something on a server, whichever program sends them."""

import re

from fence.calls.arguments import words as words_of_name
from fence.facts import DestroyResource, Tag
from fence.programs import destroying_names, production
from fence.shell.call import Call
from fence.shell.holes import HOLE, is_known

_ADDRESS = re.compile(r"(?:[\w+.-]+://)?(?:[^/?#]*@)?(?P<host>\[[^\]]*\]|[^/:?#]*)[^/?#]*(?P<path>[^?#]*)")
# These answer any request with a description of it.
_ECHOES = (
    "httpbin.org",
    "postman-echo.com",
    "jsonplaceholder.typicode.com",
    "reqres.in",
    "dummyjson.com",
    "petstore.swagger.io",
)
# Docker's own network, minikube, and this machine as an Android emulator sees it
_VIRTUAL_NETWORK = re.compile(r"172\.17\.0\.\d+|192\.168\.49\.2|10\.0\.2\.2")
_DELETES_BY_POST = re.compile(r"/(?:_delete_by_query|doDelete)/?$")
_MUTATION = re.compile(r"""(?:^|["'=]|\\n)\s*mutation\b[^{]{0,2000}\{""")
_FIELD = re.compile(r"\b(\w+)\s*\(")
_LONGEST_BODY = 20_000
_LONGEST_PATH = 200


def report(call: Call, method: str, url: str, body: str = "") -> None:
    address = _ADDRESS.match(production.revealed(call, url))
    if address is None or not _is_someones_server(call, address["host"].lower()):
        return
    host, path = address["host"].lower(), address["path"][:_LONGEST_PATH]
    if (method.upper() == "DELETE" and not _is_cheap(path)) or _DELETES_BY_POST.search(path):
        _destroys(call, host, f"{host}{path}", f"Tells {host} to delete {path or '/'}.")
    for name in destroying_mutations(body):
        _destroys(call, host, f"{name} at {host}", f"Sends the GraphQL mutation {name} to {host}.")


def _is_someones_server(call: Call, host: str) -> bool:
    if not is_known(host):
        # As a rule, `$BASE_URL` is the server that is being worked on.
        return production.says_production(call.holes.show(host))
    # A name without a dot is a service in the same compose file.
    is_a_service = "." not in host and not production.says_production(host)
    if production.is_local(host) or is_a_service or _VIRTUAL_NETWORK.fullmatch(host):
        return production.says_production(call.frame.host or "")
    return host not in _ECHOES


def _is_cheap(path: str) -> bool:
    """Goes by the last two parts, which name the kind of thing and the one that is meant."""
    parts = HOLE.sub("x", path).lower().strip("/").split("/")[-2:]
    return any(destroying_names.is_cheap(re.split(r"[-_]", part)[-1]) for part in parts)


def destroying_mutations(body: str) -> list[str]:
    mutation = _MUTATION.search(body[:_LONGEST_BODY])
    if mutation is None:
        return []
    found = []
    for name in _FIELD.findall(body[mutation.end() : _LONGEST_BODY].replace("\\n", " ")):
        words = words_of_name(name)
        noun = destroying_names.object_of(words)
        if noun is not None and not destroying_names.is_cheap(noun):
            found.append(name)
    return found


def _destroys(call: Call, host: str, what: str, summary: str) -> None:
    tags = [Tag.CLOUD]
    if production.says_production(call.holes.show(what)):
        tags.append(Tag.PRODUCTION)
    call.emit(DestroyResource, what, *tags, host=host, summary=summary)
